//! The parts of a lambda, a struct or an array, and whether they are passed one by one.

use syclcheck_front::data_model::StandardLibrary;

use super::special::Special;
use super::{Builder, MAX_PARAMETERS, Member};
use crate::library::Class;
use crate::sema::captures::Gap;
use crate::sema::types::{Argument, Type, TypeKind};

impl Builder<'_, '_> {
    pub(super) fn members(&mut self, whole: &Member) -> Result<Vec<Member>, Gap> {
        let member = |name: &str, ty, span| {
            let path = if whole.path.is_empty() {
                name.to_owned()
            } else {
                format!("{}.{name}", whole.path)
            };
            Member {
                name: name.to_owned(),
                path,
                ty,
                span,
                is_direct: whole.path.is_empty(),
            }
        };
        let element = self.evaluator.sema.types.element(whole.ty);
        let elements = |name: &str, length: u64| {
            let one = |at| Member {
                name: name.to_owned(),
                path: format!("{}[{at}]", whole.path),
                ty: element,
                span: whole.span,
                is_direct: false,
            };
            (0..length.min(MAX_PARAMETERS as u64 + 1))
                .map(one)
                .collect()
        };
        match (
            self.evaluator.sema.types.kind(whole.ty).clone(),
            self.evaluator.sema.types.value_argument(whole.ty, 1),
        ) {
            (TypeKind::Closure(id), _) => Ok(self
                .evaluator
                .captures(id)?
                .iter()
                .map(|it| member(&it.name, it.ty, it.span))
                .collect()),
            (TypeKind::Array(_, Some(length)), _) => Ok(elements(&whole.name, length)),
            _ if self.evaluator.sema.types.library_class(whole.ty) == Some(Class::Tuple) => {
                let parts = (self.tuple_parts(whole))
                    .ok_or_else(|| whole.gap("is a tuple whose parts are not known"))?;
                Ok(parts
                    .into_iter()
                    .map(|(name, ty)| member(name, ty, whole.span))
                    .collect())
            }
            (_, Some(length))
                if self.evaluator.sema.types.library_class(whole.ty) == Some(Class::Array) =>
            {
                match self.evaluator.sema.model.standard_library {
                    StandardLibrary::Libstdcxx => Ok(elements("_M_elems", length.unsigned_abs())),
                    StandardLibrary::Other => {
                        Err(whole.gap("is a `std::array` of another library than libstdc++"))
                    }
                }
            }
            _ => {
                let body = self
                    .evaluator
                    .sema()
                    .body_of(whole.ty)
                    .filter(|body| !body.is_damaged && !body.is_dynamic && !body.syntax.union);
                let reason = format!(
                    "the members of `{}` are not all known",
                    self.evaluator.sema.show_type(whole.ty)
                );
                let body = body.ok_or(Gap {
                    reason,
                    span: whole.span,
                })?;
                if let Some(field) = body
                    .fields
                    .iter()
                    .find(|field| field.syntax.bit_width.is_some())
                {
                    return Err(
                        member(&field.name, field.ty, field.syntax.span).gap("is a bit-field")
                    );
                }
                let bases = body
                    .bases
                    .iter()
                    .map(|&base| member("_base", base, body.syntax.span));
                Ok(bases
                    .chain(
                        body.fields
                            .iter()
                            .map(|field| member(&field.name, field.ty, field.syntax.span)),
                    )
                    .collect())
            }
        }
    }

    /// The bases and members that libstdc++ makes a tuple of. The later elements
    /// are a base that comes first, and a base that is not split is passed whole.
    fn tuple_parts(&mut self, whole: &Member) -> Option<Vec<(&'static str, Type)>> {
        let sema = &mut self.evaluator.sema;
        (sema.model.standard_library == StandardLibrary::Libstdcxx).then_some(())?;
        let all = sema.tuple_elements(whole.ty)?;
        let (&first, rest) = all.split_first()?;
        let mut tuple = |types: &[Type]| {
            sema.library(
                "std::tuple",
                &Vec::from_iter(types.iter().copied().map(Argument::Type)),
            )
        };
        let mut parts = Vec::from_iter((!rest.is_empty()).then(|| ("_base", tuple(rest))));
        let own = tuple(&[first]);
        let head = Member {
            ty: first,
            ..whole.clone()
        };
        parts.push(match self.is_split(&head).ok()? {
            true => ("_M_head_impl", first),
            false => ("_base", own),
        });
        Some(parts)
    }

    pub(super) fn is_earlier_kernel(&self, member: &Member) -> Result<bool, Gap> {
        (self.order.is_launched_before(member.ty, self.kernel)).ok_or_else(|| {
            member.gap("is also launched as a kernel, and is passed in parts if the compiler builds that one first")
        })
    }

    /// A struct, array or lambda that holds one of the special classes is passed in parts.
    pub(super) fn is_split(&mut self, member: &Member) -> Result<bool, Gap> {
        let ty = member.ty;
        match (
            self.evaluator.sema.types.kind(ty).clone(),
            self.evaluator.sema.types.library_class(ty),
        ) {
            _ if Special::of(&self.evaluator.sema.types, ty).is_some() => Ok(true),
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => self.is_split(&Member {
                ty: self.evaluator.sema.types.element(ty),
                ..member.clone()
            }),
            (_, Some(Class::Tuple)) => {
                let parts = self.evaluator.sema.tuple_elements(ty).unwrap_or_default();
                parts.into_iter().try_fold(false, |found, ty| {
                    Ok(found
                        || self.is_split(&Member {
                            ty,
                            ..member.clone()
                        })?)
                })
            }
            (TypeKind::Class(_) | TypeKind::Closure(_), _)
                if self.evaluator.sema().layout(ty).is_none() =>
            {
                let parts = self.members(member)?;
                let too_deep = member.path.len() > MAX_PARAMETERS;
                parts
                    .iter()
                    .filter(|_| !too_deep)
                    .try_fold(false, |found, part| Ok(found || self.is_split(part)?))
            }
            _ => Ok(false),
        }
    }
}
