//! What a name stands for, as an operand.

use std::rc::Rc;

use syclcheck_front::syntax::ast::*;

use crate::flow::Evaluator;
use crate::flow::value::{Operand, Place, Value};
use crate::library::Kind;
use crate::sema::entities::{Constness, Entity, Local};
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub fn evaluate_name(&mut self, name: &'a Name) -> Operand {
        let entity = self.lookup(name, self.scope);
        self.entity_operand(entity, name)
    }

    pub(in crate::flow) fn entity_operand(&mut self, entity: Entity, name: &'a Name) -> Operand {
        let span = name.span;
        let known = |ty, value: Option<i128>| {
            Operand::value(ty, value.map_or(Value::Unknown, Value::number), span)
        };
        match entity {
            Entity::Local(local) => {
                if local.serial < self.constant.first_serial {
                    self.taint_by(&local);
                }
                if let Some(command) = &mut self.command {
                    command.note_variable(&local);
                }
                Operand::place(self.types.referee(local.ty), local.place.clone(), span)
            }
            Entity::Static(id) => {
                let arguments = self.explicit_arguments(name);
                let Some(local) = self.static_variable(id, arguments.as_deref(), span) else {
                    self.taint(Constness::Unknown);
                    return Operand::unknown(span);
                };
                self.taint_by(&local);
                self.note_static(&local);
                Operand::place(self.types.referee(local.ty), local.place.clone(), span)
            }
            Entity::Field(class, position) => match self.this_object() {
                Some(this) => self.field(&this, class, position, span),
                None => self.field(
                    &Operand::place(self.entities[class].ty, Place::Unknown, span),
                    class,
                    position,
                    span,
                ),
            },
            Entity::Constant(ty, value) => {
                known(ty, value.filter(|_| self.is_scalar(ty) || ty.is_unknown()))
            }
            Entity::Enumerator(id, position) => known(
                self.types.intern(TypeKind::Enum(id)),
                self.enumerator_value(id, position),
            ),
            Entity::Functions(all) => Operand::value(
                Type::UNKNOWN,
                Value::Functions(all, self.explicit_arguments(name).map(Rc::from)),
                span,
            ),
            Entity::Library(item, _) if matches!(item.kind, Kind::Trait) => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let (ty, value) = self
                    .trait_value(item, &arguments)
                    .unwrap_or((Type::UNKNOWN, None));
                known(ty, value)
            }
            Entity::Library(item, _) => self.library_object(item, name),
            Entity::Missing => Operand::of_type(Type::INVALID, span),
            _ => {
                self.taint(Constness::Unknown);
                Operand::unknown(span)
            }
        }
    }

    /// Naming a variable ends a constant expression, unless only its type can matter.
    fn taint_by(&mut self, local: &Local) {
        use crate::library::Class::{Array, IntegralConstant};
        match self.types.library_class(self.types.referee(local.ty)) {
            Some(Array | IntegralConstant) if self.types.is_reference(local.ty) => {
                self.taint(local.constness.min(Constness::Unknown))
            }
            Some(Array | IntegralConstant) => {}
            _ if local.constness == Constness::RunTime
                && self.layout(local.ty).is_some_and(|it| it.is_empty()) => {}
            _ if local.ty.is_unknown() => self.taint(local.constness.min(Constness::Unknown)),
            _ => self.taint(local.constness),
        }
    }

    pub(in crate::flow) fn explicit_arguments(&mut self, name: &'a Name) -> Option<Vec<Argument>> {
        name.last_arguments()
            .map(|written| self.resolve_arguments(written, self.scope))
    }

    pub(in crate::flow) fn this_object(&mut self) -> Option<Operand> {
        if self.depth() == self.constant.depth {
            self.taint(Constness::RunTime);
        }
        self.frame.this.clone()
    }
}
