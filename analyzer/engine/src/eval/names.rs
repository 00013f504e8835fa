//! Evaluates names to operands.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Kind;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::models::Concrete;
use crate::sema::entities::{Callee, Constness, Entity, FunctionId, InstanceId, Local, StaticId};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Referent, Type, TypeKind};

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
        if self.machine.planning.is_on
            && self.is_left_to_library(&entity)
            && let Some(operand) =
                Concrete::of(self).and_then(|mut it| it.variable(&name.last(), span))
        {
            self.machine.taint(Constness::Unknown);
            return operand;
        }
        match entity {
            Entity::Local(local) => {
                if local.serial < self.machine.constant.first_serial {
                    self.taint_by(&local);
                }
                self.machine.note_variable(&local);
                let ty = match local.is_const_copy && self.frame.names_originals {
                    true => local.ty.without_const(),
                    false => self.sema.types.referee(local.ty),
                };
                Operand::place(ty, self.machine.place_of(&local).clone(), span)
            }
            Entity::Static(id) if self.sema.entities[id].syntax.specifiers.is_concept => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let verdict = self.sema().concept_value(id, &arguments);
                self.verdict_operand(verdict, span)
            }
            Entity::Static(id) => {
                let arguments = self.explicit_arguments(name);
                self.static_operand(id, arguments.as_deref(), span)
            }
            Entity::Address(ty, referent) => self.address_operand(ty, &referent, span),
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
            Entity::Functions(all) => {
                Operand::value(Type::UNKNOWN, self.named_functions(all, name), span)
            }
            Entity::Library(item, _) if matches!(item.kind, Kind::Trait) => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let (ty, value) = self
                    .sema()
                    .trait_value(item, &arguments)
                    .unwrap_or((Type::UNKNOWN, None));
                known(ty, value)
            }
            Entity::Library(item, _) => {
                // An invalid argument fails a substitution.
                if self.sema.is_watching() && matches!(item.kind, Kind::Function(_)) {
                    self.explicit_arguments(name);
                }
                self.models().library_object(item, name)
            }
            Entity::Missing => Operand::of_type(Type::INVALID, span),
            Entity::Unknown
                if let Some(this) = self.frame.this.clone()
                    && let Some(member) = self.anonymous_member(&this, name) =>
            {
                self.this_object();
                member
            }
            _ => {
                self.skip_if_unread_macro(name);
                self.machine.taint(Constness::Unknown);
                Operand::unknown(span)
            }
        }
    }

    fn is_left_to_library(&self, entity: &Entity) -> bool {
        match *entity {
            Entity::Static(id) => self.sema.entities[id].syntax.specifiers.is_extern,
            Entity::Unknown | Entity::LibraryMember(..) => true,
            _ => false,
        }
    }

    fn static_operand(
        &mut self,
        id: StaticId,
        arguments: Option<&[Argument]>,
        span: Span,
    ) -> Operand {
        let Some(local) = self.static_variable(id, arguments, span) else {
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

    /// Naming a variable makes the expression non-constant, unless only the variable's type can
    /// matter.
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
        let arguments = self.sema().resolve_arguments(name.last_arguments()?, scope);
        // The library's templates are modelled without parameter types that could choose the
        // overload.
        for argument in &arguments {
            if let Argument::Address(_, Referent::Overloads(all, explicit)) = argument
                && let Some(instance) = self.sema().only_function(all, explicit.as_deref())
            {
                self.note_use(instance, self.certainty());
            }
        }
        Some(arguments)
    }

    pub fn this_object(&mut self) -> Option<Operand> {
        if self.depth() == self.machine.constant.depth {
            self.machine.taint(Constness::RunTime);
        }
        self.frame.this.clone()
    }
}

/// Functions and addresses as values.
impl<'a> Evaluator<'a> {
    /// If the name is overloaded, the type that it is later converted to chooses the function.
    fn named_functions(&mut self, all: Rc<Vec<FunctionId>>, name: &'a Name) -> Value {
        let explicit = self.explicit_arguments(name);
        match self.sema().only_function(&all, explicit.as_deref()) {
            Some(instance) => self.function_value(instance),
            None => {
                self.note_open_name(name);
                Value::Functions(all, explicit.map(Rc::from))
            }
        }
    }

    /// Chooses the overload that fits the type, which points or refers to a function.
    pub(super) fn choose_function(&mut self, value: Value, target: Type, span: Span) -> Value {
        let Value::Functions(all, explicit) = &value else {
            return value;
        };
        match (self.sema()).function_of_type(all, explicit.as_deref(), target) {
            Some(instance) => {
                self.close_names_in(span);
                self.function_value(instance)
            }
            None => value,
        }
    }

    /// Taking a function's address uses it, as a call does.
    fn function_value(&mut self, instance: InstanceId) -> Value {
        self.note_use(instance, self.certainty());
        let entry = &self.sema.entities[instance];
        let Callee::Function(id) = entry.declared else {
            return Value::Unknown;
        };
        let arguments = (self.sema.entities[id].head).map(|_| Argument::flatten(&entry.arguments));
        Value::Functions(Rc::new(vec![id]), arguments.map(Rc::from))
    }

    /// None unless both are known functions.
    pub(super) fn is_same_function(&mut self, left: &Operand, right: &Operand) -> Option<bool> {
        let [left, right] = [left, right].map(|operand| match &operand.form {
            Form::Value(Value::Functions(all, explicit)) => {
                let instance = self.sema().only_function(all, explicit.as_deref());
                instance.filter(|&it| !self.sema().has_vague_arguments(it))
            }
            _ => None,
        });
        Some(left? == right?)
    }

    /// The value of a template parameter that is a pointer or a reference.
    fn address_operand(&mut self, ty: Type, referent: &Referent, span: Span) -> Operand {
        let is_reference = self.sema.types.is_reference(ty);
        match *referent {
            Referent::Null => Operand::value(ty, Value::Null, span),
            Referent::Function(instance) => {
                let ty = if is_reference { Type::UNKNOWN } else { ty };
                Operand::value(ty, self.function_value(instance), span)
            }
            Referent::Variable(id) if is_reference => {
                let variable = self.static_operand(id, None, span);
                let place = variable.as_place().unwrap_or(Place::Unknown);
                Operand::place(self.sema.types.referee(ty), place, span)
            }
            Referent::Variable(id) => {
                let (variable, _) =
                    self.tracking_constness(false, |this| this.static_operand(id, None, span));
                let pointer = match self.sema.types.kind(variable.ty) {
                    TypeKind::Array(..) => variable,
                    _ => self.machine().address_of(&variable),
                };
                Operand::value(ty, self.convert(&pointer, ty), span)
            }
            Referent::Overloads(..) => Operand::unknown(span),
        }
    }

    /// The template argument as an address, where it may be one. `operand` is its value.
    pub(super) fn address_argument(
        &mut self,
        written: &'a TemplateArgument,
        operand: &Operand,
    ) -> Option<Argument> {
        let is_pointer = operand.ty.is_unknown() || self.sema.types.is_pointer(operand.ty);
        let value = match &operand.form {
            Form::Value(value) => value.clone(),
            _ if is_pointer => self.machine().peek(operand),
            _ => Value::Unknown,
        };
        let (name, ty) = match (value, &written.kind) {
            (Value::Null, _) => return Some(Argument::Address(operand.ty, Referent::Null)),
            (Value::Functions(all, explicit), _) => {
                let function = super::result_types::of_function_value(self, operand);
                let pointer = match function.unwrap_or(Type::UNKNOWN) {
                    Type::UNKNOWN if self.sema.types.is_pointer(operand.ty) => {
                        operand.ty.unqualified()
                    }
                    function => self.sema.types.pointer(function),
                };
                return Some(Argument::Address(
                    pointer,
                    Referent::Overloads(all, explicit),
                ));
            }
            (_, TemplateArgumentKind::Type(TypeExpr::Named(name))) => {
                (name, self.sema.types.reference(operand.ty))
            }
            (_, TemplateArgumentKind::Expression(expr))
                if let ExprKind::Unary(UnaryOperator::AddressOf, inner) = &expr.kind
                    && let ExprKind::Name(name) = &inner.kind =>
            {
                (name, operand.ty)
            }
            _ => return None,
        };
        // A constant number, or a reference, denotes something other than this variable's address.
        let is_value = self.sema.types.is_reference(ty)
            && operand.ty.is_const()
            && self.sema.is_scalar(operand.ty);
        match self.lookup(name) {
            Entity::Static(id)
                if name.last_arguments().is_none()
                    && !is_value
                    && !self.sema.types.is_vague(ty)
                    && !matches!(self.sema.entities[id].syntax.ty, TypeExpr::Reference(_)) =>
            {
                Some(Argument::Address(ty, Referent::Variable(id)))
            }
            _ => None,
        }
    }
}

/// `Sema`'s queries, made from the current scope.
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
