//! Which deduced template arguments are surely the compiler's.
//!
//! The evaluator keeps an expression's type as far as values need it. A name needs all of it.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Parameter, Symbol, TypeExpr};

use super::Namer;
use crate::library::{Class, Item, Kind};
use crate::sema::entities::InstanceId;
use crate::sema::types::{Argument, Type, TypeKind};

impl Namer<'_, '_> {
    /// Whether the evaluator's type for an expression of this class is the compiler's in every argument.
    pub fn is_exact(&self, item: &Item, arguments: &[Argument]) -> bool {
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        let types = &self.evaluator.sema.types;
        match item.kind {
            // Which kind of item a kernel is given depends on its launch.
            Kind::Class(Class::Item) => false,
            // DPC++'s default mode is not the standard's here.
            Kind::Class(Class::HostAccessor) => !first.is_const(),
            Kind::Class(Class::Tuple) => !arguments.iter().any(|it| types.is_reference(it.ty())),
            // A trait such as `is_same<A, B>` is taken for its base class.
            Kind::Class(Class::IntegralConstant) => first != Type::BOOL,
            _ => true,
        }
    }

    pub fn is_surely_deduced(&self, instance: InstanceId) -> bool {
        let instance = &self.evaluator.sema.entities[instance];
        let (head, signature, _) = self.evaluator.sema.callee_parts(instance.declared);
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
                        !matches!(it, Argument::Type(_)) || self.is_sure(it.ty(), forwards)
                    })
            })
    }

    /// A forwarding reference also deduces the value category, which is kept only for whole objects.
    fn is_sure(&self, ty: Type, forwards: bool) -> bool {
        let types = &self.evaluator.sema.types;
        let ty = types.referee(ty);
        match (types.kind(ty), types.library_class(ty)) {
            (_, Some(Class::Handler)) => true,
            (TypeKind::Closure(_) | TypeKind::Class(_), _) => true,
            (
                _,
                Some(
                    Class::Queue
                    | Class::Buffer
                    | Class::Vector
                    | Class::Accessor
                    | Class::LocalAccessor,
                ),
            ) => true,
            _ => !forwards,
        }
    }
}

fn mentions(parameter: &Parameter, name: Option<Symbol>) -> bool {
    name.is_some()
        && Node::Type(&parameter.ty)
            .any(&mut |node| matches!(node, Node::Name(it) if it.first() == name))
}
