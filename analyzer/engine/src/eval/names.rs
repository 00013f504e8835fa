//! What a name stands for, as an operand.

use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Kind;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::entities::{Constness, Entity, Local};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub fn evaluate_name(&mut self, name: &'a Name) -> Operand {
        let entity = self.lookup(name);
        self.entity_operand(entity, name)
    }

    pub fn entity_operand(&mut self, entity: Entity, name: &'a Name) -> Operand {
        let span = name.span;
        let known = |ty, value: Option<i128>| {
            Operand::value(ty, value.map_or(Value::Unknown, Value::number), span)
        };
        match entity {
            Entity::Local(local) => {
                if local.serial < self.machine.constant.first_serial {
                    self.taint_by(&local);
                }
                self.machine.note_variable(&local);
                Operand::place(
                    self.sema.types.referee(local.ty),
                    self.machine.place_of(&local).clone(),
                    span,
                )
            }
            Entity::Static(id) if self.sema.entities[id].syntax.specifiers.is_concept => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let verdict = self.sema().concept_value(id, &arguments);
                self.verdict_operand(verdict, span)
            }
            Entity::Static(id) => {
                let arguments = self.explicit_arguments(name);
                let Some(local) = self.static_variable(id, arguments.as_deref(), span) else {
                    self.machine.taint(Constness::Unknown);
                    return Operand::unknown(span);
                };
                self.taint_by(&local);
                self.machine.note_static(&local);
                Operand::place(
                    self.sema.types.referee(local.ty),
                    self.machine.place_of(&local).clone(),
                    span,
                )
            }
            Entity::Field(class, position) => match self.this_object() {
                Some(this) => self.field(&this, class, position, span),
                None => self.field(
                    &Operand::place(self.sema.entities[class].ty, Place::Unknown, span),
                    class,
                    position,
                    span,
                ),
            },
            Entity::Constant(ty, value) => known(
                ty,
                value.filter(|_| self.sema.is_scalar(ty) || ty.is_unknown()),
            ),
            Entity::Enumerator(id, position) => known(
                self.sema.types.intern(TypeKind::Enum(id)),
                self.sema().enumerator_value(id, position),
            ),
            Entity::Functions(all) => Operand::value(
                Type::UNKNOWN,
                Value::Functions(all, self.explicit_arguments(name).map(Rc::from)),
                span,
            ),
            Entity::Library(item, _) if matches!(item.kind, Kind::Trait) => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let (ty, value) = self
                    .sema()
                    .trait_value(item, &arguments)
                    .unwrap_or((Type::UNKNOWN, None));
                known(ty, value)
            }
            Entity::Library(item, _) => self.models().library_object(item, name),
            Entity::Missing => Operand::of_type(Type::INVALID, span),
            _ => {
                self.skip_if_unread_macro(name);
                self.machine.taint(Constness::Unknown);
                Operand::unknown(span)
            }
        }
    }

    /// Naming a variable ends a constant expression, unless only its type can matter.
    fn taint_by(&mut self, local: &Local) {
        use crate::library::Class::{Array, IntegralConstant};
        match self
            .sema
            .types
            .library_class(self.sema.types.referee(local.ty))
        {
            Some(Array | IntegralConstant) if self.sema.types.is_reference(local.ty) => {
                self.machine.taint(local.constness.min(Constness::Unknown))
            }
            Some(Array | IntegralConstant) => {}
            _ if local.constness == Constness::RunTime
                && self.sema().layout(local.ty).is_some_and(|it| it.is_empty()) => {}
            _ if local.ty.is_unknown() => {
                self.machine.taint(local.constness.min(Constness::Unknown))
            }
            _ => self.machine.taint(local.constness),
        }
    }

    pub fn explicit_arguments(&mut self, name: &'a Name) -> Option<Vec<Argument>> {
        let scope = self.scope;
        Some(self.sema().resolve_arguments(name.last_arguments()?, scope))
    }

    pub fn this_object(&mut self) -> Option<Operand> {
        if self.depth() == self.machine.constant.depth {
            self.machine.taint(Constness::RunTime);
        }
        self.frame.this.clone()
    }
}

/// `Sema`'s questions, asked from the current scope.
impl<'a> Evaluator<'a> {
    pub(super) fn lookup(&mut self, name: &'a Name) -> Entity {
        let scope = self.scope;
        self.sema().lookup(name, scope)
    }

    pub(super) fn find(&mut self, name: Symbol) -> Option<Entity> {
        let scope = self.scope;
        self.sema().find(scope, name, false)
    }

    pub(super) fn resolve_type(&mut self, written: &'a TypeExpr) -> Type {
        let scope = self.scope;
        self.sema().resolve_type(written, scope)
    }

    pub(super) fn named_type(&mut self, entity: Entity, name: &'a Name) -> Type {
        let scope = self.scope;
        self.sema().named_type(entity, name, scope)
    }

    pub(super) fn packs_in(&mut self, pattern: Node<'a>) -> Vec<(Symbol, Rc<[Entity]>)> {
        let scope = self.scope;
        self.sema().packs_in(pattern, scope)
    }

    pub(super) fn expansion_scopes(&mut self, pattern: Node<'a>) -> Option<Vec<ScopeId>> {
        let scope = self.scope;
        self.sema().expansion_scopes(pattern, scope)
    }
}
