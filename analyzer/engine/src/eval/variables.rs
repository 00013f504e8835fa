//! Local variables and structured bindings.

use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    Bindings, Declaration, ExprKind, Initializer, Symbol, TypeExpr, Variable,
};
use syclcheck_graph::Spelling;
use syclcheck_graph::size::Size;

use super::{Evaluator, categories, declared_types, device_needs};
use crate::machine::Cleanup;
use crate::machine::value::{Operand, Place, Value};
use crate::models::CallSite;
use crate::sema::deduce::Deduction;
use crate::sema::entities::{Constness, Entity, Local};
use crate::sema::overload::Resolution;
use crate::sema::types::{Argument, Type};

/// The current sizes of the graph's tables, which identify the objects that are created from here
/// on.
#[derive(Clone, Copy)]
pub struct FirstUnnamed {
    buffer: usize,
    accessor: usize,
}

impl<'a> Evaluator<'a> {
    pub fn execute_declaration(&mut self, declaration: &'a Declaration) {
        match declaration {
            Declaration::Variable(variable)
                if variable.specifiers.is_static || variable.specifiers.is_extern =>
            {
                let scope = self.scope;
                let entity = self.sema().once_per_instance(variable, scope, |sema| {
                    sema.declare_static(variable, scope);
                    let declared = sema.scopes.get(scope, variable.name.last());
                    declared.cloned().unwrap_or(Entity::Unknown)
                });
                self.sema
                    .scopes
                    .declare(self.scope, variable.name.last(), entity.clone());
                self.note_local_static(&entity);
            }
            Declaration::Variable(variable) => self.declare_variable(variable, None),
            Declaration::Bindings(bindings) => self.declare_bindings(bindings, None),
            Declaration::Unparsed(text) => self.run_unparsed(text),
            other => {
                let own_scope = self.scope;
                self.sema().declare(other, own_scope)
            }
        }
    }

    /// `given` replaces the initializer, as in a range-based `for`.
    pub(super) fn declare_variable(&mut self, variable: &'a Variable, given: Option<Operand>) {
        let (name, first) = (variable.name.last(), self.first_unnamed());
        let (ty, place, constness) = self.initialize_variable(variable, given);
        if device_needs::is_wanted(self) {
            device_needs::watch_variable(self, variable, ty, &place);
        }
        if let Some(cell) = place.cell().filter(|_| !self.sema.types.is_reference(ty)) {
            self.name_objects(
                &self.machine.store[cell].value.clone(),
                name,
                first,
                Some(variable),
            );
        }
        let local = self
            .machine()
            .local(name, ty, place, constness, variable.span);
        self.sema.scopes.declare(self.scope, name, local);
    }

    /// The variable's type and place, and whether it can be used in constant expressions.
    pub(super) fn initialize_variable(
        &mut self,
        variable: &'a Variable,
        given: Option<Operand>,
    ) -> (Type, Place, Constness) {
        let (is_constexpr, is_given) = (variable.specifiers.is_constexpr, given.is_some());
        let start = self.machine.cleanups.len();
        let ((ty, value), constness) =
            self.tracking_initializer(variable, |this| this.variable_value(variable, given));
        let ty = ty.const_if(is_constexpr && !self.sema.types.is_reference(ty));
        let (place, owned) = match value {
            Value::Pointer(place) if self.sema.types.is_reference(ty) => {
                let extended = place.cell().filter(|&cell| self.machine.claim(cell));
                (place, extended)
            }
            _ if self.sema.types.is_reference(ty) => (Place::Unknown, None),
            value => {
                let cell = self.machine().object_cell(ty, value);
                (Place::Cell(cell), Some(cell))
            }
        };
        self.end_lifetimes(start, variable.span);
        self.machine.cleanups.extend(owned.map(|cell| Cleanup {
            cell,
            is_temporary: false,
            is_claimed: false,
        }));
        let is_integral = self.sema.is_scalar(ty)
            && self
                .sema()
                .arithmetic_type(ty)
                .is_some_and(|builtin| builtin.is_integer());
        let constness = match variable.initializer {
            _ if is_constexpr => Constness::Constant,
            Some(_) if ty.is_const() && !ty.is_volatile() && is_integral && !is_given => constness,
            Some(_) if ty.is_unknown() && matches!(variable.ty, TypeExpr::Const(_)) => {
                constness.max(Constness::Unknown)
            }
            _ => Constness::RunTime,
        };
        (ty, place, constness)
    }

    fn variable_value(&mut self, variable: &'a Variable, given: Option<Operand>) -> (Type, Value) {
        if let Some(table) = self.literal_table(variable) {
            return table;
        }
        let written = &variable.ty;
        let (operands, site) = match (&variable.initializer, given) {
            (_, Some(operand)) => (Some(vec![operand]), CallSite::at(variable.span)),
            (Some(Initializer::Copy(expr)), _) => {
                (Some(vec![self.evaluate(expr)]), CallSite::at(variable.span))
            }
            (Some(Initializer::Arguments(arguments)), _) => (
                Some(self.evaluate_all(&arguments.values)),
                CallSite::new(variable.span, arguments),
            ),
            (None, None) => (None, CallSite::at(variable.span)),
        };
        match operands.as_deref() {
            Some(operands)
                if matches!(written, TypeExpr::Array(_, None))
                    && self.may_hide_elements(variable) =>
            {
                operands.iter().for_each(|it| self.models().publish(it));
                (self.resolve_type(written), Value::Unknown)
            }
            Some([only]) if written.holds_auto() => {
                let ty = match written {
                    TypeExpr::DecltypeAuto if let [expr] = variable.initial_values() => {
                        declared_types::of_evaluated(self, expr, only)
                    }
                    TypeExpr::DecltypeAuto if only.is_lvalue() => {
                        self.sema.types.reference(only.ty)
                    }
                    TypeExpr::RvalueReference(_)
                        if let [expr] = variable.initial_values()
                            && let Some(seen) =
                                categories::corrected(self, expr, only, self.scope) =>
                    {
                        self.deduce_auto(written, &seen)
                    }
                    _ => self.deduce_auto(written, only),
                };
                (ty, self.convert(only, ty))
            }
            Some([only])
                if site.brackets.is_none()
                    && !matches!(written, TypeExpr::Array(..))
                    && !self.is_deduced(written) =>
            {
                let ty = self.resolve_type(written);
                (ty, self.convert(only, ty))
            }
            operands => self.initial_value(
                written,
                operands,
                &CallSite {
                    head: Some(variable.type_span),
                    ..site
                },
            ),
        }
    }

    /// Whether one item of its list may stand for several, or give an element's position.
    fn may_hide_elements(&mut self, variable: &Variable) -> bool {
        variable.initial_values().iter().any(|it| match &it.kind {
            ExprKind::Unparsed(_) | ExprKind::Designated(..) => true,
            ExprKind::Name(name) => {
                (name.simple()).is_some_and(|it| self.may_be_unread_macro(it, self.scope))
            }
            _ => false,
        })
    }

    /// Whether the type is a class template without its arguments.
    fn is_deduced(&mut self, written: &'a TypeExpr) -> bool {
        let TypeExpr::Named(name) = written.without_const_reference() else {
            return false;
        };
        let entity = self.lookup(name);
        self.sema.bare_template(&entity, name).is_some()
    }

    pub(super) fn deduce_auto(&mut self, written: &'a TypeExpr, initializer: &Operand) -> Type {
        let mut deduction = Deduction::new(None, self.scope);
        let function = super::result_types::of_function_value(self, initializer);
        self.sema().deduce_from_value(
            written,
            function.unwrap_or(initializer.ty),
            initializer.is_lvalue(),
            &mut deduction,
        );
        let scope = self.scope;
        let ty =
            self.sema()
                .resolve_with_auto(written, deduction.auto.unwrap_or(Type::UNKNOWN), scope);
        if ty.is_invalid() { Type::UNKNOWN } else { ty }
    }

    pub(super) fn first_unnamed(&self) -> FirstUnnamed {
        FirstUnnamed {
            buffer: self.machine.graph.buffers.len(),
            accessor: self.machine.graph.accessors.len(),
        }
    }

    /// Names the objects that an initializer created, and records the statement that declares them.
    pub(super) fn name_objects(
        &mut self,
        value: &Value,
        name: Symbol,
        first: FirstUnnamed,
        variable: Option<&Variable>,
    ) {
        let (known, spelling): (_, &mut Option<Spelling>) = match *value {
            Value::Buffer(id) if id.0 >= first.buffer => {
                let buffer = &mut self.machine.graph[id];
                (&mut buffer.name, &mut buffer.spelling)
            }
            Value::Accessor(id) if id.0 >= first.accessor => {
                let accessor = &mut self.machine.graph[id];
                (&mut accessor.name, &mut accessor.spelling)
            }
            Value::Container(region) => (&mut self.machine.graph[region].name, &mut None),
            _ => return,
        };
        known.get_or_insert_with(|| name.to_string());
        if let (Some(spelling), Some(variable)) = (spelling, variable)
            && (spelling.brackets.file, spelling.brackets.end)
                == (variable.span.file, variable.span.end)
        {
            spelling.statement = variable.statement;
        }
    }

    /// An element of a class that specialises `std::tuple_size`.
    fn call_get(&mut self, whole: &Operand, position: usize) -> Operand {
        let (name, site) = (Symbol::from("get"), CallSite::at(whole.span));
        let explicit = [Argument::Value(Type::SIZE, position as i128)];
        if let Entity::Functions(all) = self.sema().find_in_type(whole.ty, name)
            && all.iter().any(|&id| self.is_template(id))
        {
            return self.call_functions(&all, Some(&explicit), Some(whole), &[], &site);
        }
        let operands = std::slice::from_ref(whole);
        match self.with_associated(None, name, operands).as_slice() {
            [] => self.call_resolved(Resolution::Ambiguous, name, None, operands, &site),
            all => self.call_functions(all, Some(&explicit), None, operands, &site),
        }
    }

    pub(super) fn declare_bindings(&mut self, bindings: &'a Bindings, given: Option<Operand>) {
        let span = bindings.span;
        let source = given
            .or_else(|| {
                bindings
                    .initializer
                    .as_ref()
                    .map(|expr| self.evaluate(expr))
            })
            .unwrap_or(Operand::unknown(span));
        let by_reference = matches!(
            bindings.ty,
            TypeExpr::Reference(_) | TypeExpr::RvalueReference(_)
        );
        let (ty, place) = match source.as_place().filter(|_| by_reference) {
            Some(place) => (source.ty, place),
            None => {
                let value = self.take(&source);
                (
                    source.ty.unqualified(),
                    Place::Cell(
                        self.machine()
                            .temporary_cell(source.ty.unqualified(), value),
                    ),
                )
            }
        };
        let is_const = &mut |it| matches!(it, Node::Type(TypeExpr::Const(_)));
        let ty = ty.const_if(Node::Type(&bindings.ty).any(is_const));
        let mut whole = Operand::place(ty, place, span);
        let is_tuple_like = self.sema().is_tuple_like(ty);
        while !is_tuple_like
            && self
                .sema()
                .body_of(whole.ty)
                .is_some_and(|it| it.fields.is_empty() && it.bases.len() == 1)
        {
            whole = self.machine().tuple_element(&whole, 0, span);
        }
        let bases = self
            .sema()
            .body_of(whole.ty)
            .map_or(0, |body| body.bases.len());
        for (position, &name) in bindings.names.iter().enumerate() {
            let is_array = self.sema.types.is_any_array(ty);
            let part = match is_array {
                true => self.subscript(
                    whole.clone(),
                    Operand::integer(Type::SIZE, Size::from(position as u64), span),
                    span,
                ),
                false if is_tuple_like => self.call_get(&whole, position),
                false => self.machine().tuple_element(&whole, bases + position, span),
            };
            let ty = self.sema.types.reference(part.ty);
            let place = match is_tuple_like {
                true => self.machine().materialize(&part),
                false => part.as_place().unwrap_or(Place::Unknown),
            };
            let mut local = self
                .machine()
                .local(name, ty, place, Constness::RunTime, span);
            if let Entity::Local(local) = &mut local {
                let declared = declared_types::of_binding(self, whole.ty, position, part.ty);
                *local = Rc::new(Local {
                    declared,
                    ..**local
                });
            }
            self.sema.scopes.declare(self.scope, name, local);
        }
    }
}
