//! Finds the aggregates that consist of one number, which AMD's kernels take as that number.

use syclcheck_front::syntax::ast::Builtin;

use crate::eval::Evaluator;
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};

/// The number's type, or the innermost aggregate that is not such a wrapper. `None` if unknown.
pub fn unwrapped(evaluator: &mut Evaluator<'_>, mut ty: Type) -> Option<Type> {
    let size = evaluator.sema().size_of(ty)?;
    loop {
        let types = &evaluator.sema.types;
        let parts = match (types.kind(ty), types.library_class(ty)) {
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => vec![types.element(ty)],
            (_, Some(Class::Marray | Class::Vec)) => vec![types.type_argument(ty, 0)],
            (_, Some(Class::Range | Class::Id)) => vec![Type::SIZE],
            (_, Some(Class::Number(_))) => match types.library_item(ty)?.name {
                "half" => vec![Type::of(Builtin::Float16)],
                "bfloat16" => vec![Type::of(Builtin::UnsignedShort)],
                _ => return None,
            },
            (TypeKind::Class(_) | TypeKind::Closure(_), _) | (_, Some(Class::Pair)) => {
                let placed = evaluator.sema().placed_parts(ty)?;
                placed.into_iter().map(|(part, _)| part).collect()
            }
            (_, Some(_)) if size.is_power_of_two() && size <= 16 => return None,
            _ => return Some(ty),
        };
        let mut filled = Vec::new();
        for part in parts {
            let layout = evaluator.sema().layout(part)?;
            filled.extend((!layout.is_empty()).then_some((part, layout.size)));
        }
        match filled[..] {
            [(only, bytes)] if bytes == size => ty = only,
            _ => return Some(ty),
        }
    }
}
