//! Which deduced template arguments are surely the compiler's.
//!
//! The evaluator keeps an expression's type as far as values need it. A name needs all of it.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Parameter, Symbol, TypeExpr};

use super::Namer;
use crate::library::{Class, Item, Kind};
use crate::sema::entities::InstanceId;
use crate::sema::types::{Argument, Type, TypeKind};

/// Whether the evaluator's type for an expression of this class is the compiler's in every argument.
pub fn is_exact(item: &Item, arguments: &[Argument]) -> bool {
    match item.kind {
        Kind::Class(
            Class::Accessor
            | Class::HostAccessor
            | Class::LocalAccessor
            | Class::Item
            | Class::Tuple,
        ) => false,
        // A trait such as `is_same<A, B>` is taken for its base class.
        Kind::Class(Class::IntegralConstant) => {
            arguments.first() != Some(&Argument::Type(Type::BOOL))
        }
        _ => true,
    }
}

impl Namer<'_, '_> {
    pub fn is_surely_deduced(&self, instance: InstanceId) -> bool {
        let instance = &self.evaluator.sema.entities[instance];
        let (head, signature, _) = self.evaluator.sema.callee_parts(instance.callee);
        let named = head.iter().flat_map(|head| &head.parameters).map(|it| {
            let users = signature.parameters.iter();
            users
                .filter(|user| mentions(user, it.name))
                .collect::<Vec<_>>()
        });
        let autos = signature.parameters.iter().filter(|it| it.ty.holds_auto());
        let users = named.chain(autos.map(|it| vec![it]));
        users
            .zip(instance.arguments.iter())
            .all(|(users, argument)| {
                let forwards = users
                    .iter()
                    .any(|it| matches!(it.ty, TypeExpr::RvalueReference(_)));
                let elements = Argument::flatten(std::slice::from_ref(argument));
                users.is_empty()
                    || elements.iter().all(|it| {
                        matches!(it, Argument::Value(..)) || self.is_sure(it.ty(), forwards)
                    })
            })
    }

    /// A forwarding reference also deduces the value category, which is kept only for whole objects.
    fn is_sure(&self, ty: Type, forwards: bool) -> bool {
        let types = &self.evaluator.sema.types;
        let ty = types.referee(ty);
        match (types.kind(ty), types.library_class(ty)) {
            (_, Some(Class::Handler)) => true,
            _ if self.outline.wraps_references => false,
            (TypeKind::Closure(_) | TypeKind::Class(_), _) => true,
            (_, Some(Class::Queue | Class::Buffer | Class::Vector)) => true,
            _ => !forwards,
        }
    }
}

fn mentions(parameter: &Parameter, name: Option<Symbol>) -> bool {
    name.is_some()
        && Node::Type(&parameter.ty)
            .any(&mut |node| matches!(node, Node::Name(it) if it.first() == name))
}
