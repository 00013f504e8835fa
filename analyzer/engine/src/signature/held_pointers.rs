//! Where the pointers lie in a value that a kernel takes as bytes.

use rustc_hash::FxHashMap;

use crate::eval::Evaluator;
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};

/// A value with more pointers than this is larger than any device's arguments.
const MAX_POINTERS: usize = 4096;

/// The pointers' byte offsets, ascending. `None` if some part may or may not be a pointer.
pub fn pointer_offsets(evaluator: &mut Evaluator<'_>, ty: Type) -> Option<Vec<u64>> {
    let known = FxHashMap::default();
    Search { evaluator, known }.offsets(ty)
}

struct Search<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    /// Memoized, since nested classes can contain one type exponentially often.
    known: FxHashMap<Type, Option<Vec<u64>>>,
}

impl Search<'_, '_> {
    fn offsets(&mut self, ty: Type) -> Option<Vec<u64>> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let found = self.search(ty);
        self.known.insert(ty, found.clone());
        found
    }

    fn search(&mut self, ty: Type) -> Option<Vec<u64>> {
        let types = &self.evaluator.sema.types;
        match (types.kind(ty).clone(), types.library_class(ty)) {
            (TypeKind::Pointer(to), _) if matches!(types.kind(to), TypeKind::Function(..)) => {
                Some(Vec::new())
            }
            (TypeKind::Pointer(_) | TypeKind::Reference(_) | TypeKind::RvalueReference(_), _)
            | (_, Some(Class::MultiPtr | Class::Span)) => Some(vec![0]),
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => self.in_elements(ty),
            (TypeKind::Class(_) | TypeKind::Closure(_), _) | (_, Some(Class::Pair)) => {
                self.in_parts(ty)
            }
            (TypeKind::Library(_, elements), Some(Class::Tuple)) => {
                let is_free = |ty| self.offsets(ty).is_some_and(|found| found.is_empty());
                elements
                    .iter()
                    .map(|it| it.ty())
                    .all(is_free)
                    .then(Vec::new)
            }
            (TypeKind::Library(item, _), _) if item.name == "reference_wrapper" => Some(vec![0]),
            (TypeKind::Library(item, _), _) if item.name == "optional" => {
                self.offsets(types.element(ty)).filter(Vec::is_empty)
            }
            (TypeKind::Library(item, _), _) if item.name.starts_with("string") => None,
            (TypeKind::Unknown | TypeKind::Invalid, _) => None,
            // The library's other classes of known size hold only numbers.
            _ => self.evaluator.sema().size_of(ty).map(|_| Vec::new()),
        }
    }

    fn in_elements(&mut self, array: Type) -> Option<Vec<u64>> {
        let element = self.evaluator.sema.types.element(array);
        let inner = self.offsets(element)?;
        if inner.is_empty() {
            return Some(inner);
        }
        let stride = self.evaluator.sema().size_of(element)?;
        let length = self.evaluator.sema().size_of(array)?.checked_div(stride)?;
        let all = (0..length).flat_map(|index| inner.iter().map(move |at| index * stride + at));
        let found: Vec<u64> = all.take(MAX_POINTERS + 1).collect();
        (found.len() <= MAX_POINTERS).then_some(found)
    }

    fn in_parts(&mut self, whole: Type) -> Option<Vec<u64>> {
        let mut found = Vec::new();
        for (part, start) in self.evaluator.sema().placed_parts(whole)? {
            found.extend(self.offsets(part)?.iter().map(|at| start + at));
            if found.len() > MAX_POINTERS {
                return None;
            }
        }
        // Which member of a union holds the value is known only at run time.
        let body = self.evaluator.sema().body_of(whole);
        (found.is_empty() || body.is_none_or(|body| !body.syntax.union)).then_some(found)
    }
}
