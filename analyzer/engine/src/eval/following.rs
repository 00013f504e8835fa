//! Whether a call is followed into its body, and what its effects are if not.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Function, FunctionBody, Symbol};
use syclcheck_graph::Event;

use super::unlisted::hidden_calls;
use super::{Evaluator, described};
use crate::ledger::Metered;
use crate::library::{Class, Item};
use crate::machine::Execution;
use crate::machine::value::{Operand, Value};
use crate::models::CallSite;
use crate::sema::entities::{Callee, Certainty, FunctionId, InstanceId};
use crate::sema::types::{Argument, Type, TypeKind};

/// The most active calls of one function, outside constant expressions.
pub(super) const MAX_RECURSION: u32 = 2;
/// The most open `if constexpr` with an unknown condition. A recursion such as `f<N + 1>` has no end
/// under them.
const MAX_DOUBT: u32 = 48;

impl<'a> Evaluator<'a> {
    pub(super) fn should_follow(
        &mut self,
        instance: InstanceId,
        computes: bool,
        deduces: bool,
        span: Span,
    ) -> bool {
        let (callee, active) = (
            self.sema.entities[instance].callee,
            self.sema.entities[instance].active,
        );
        let is_defined = match callee {
            Callee::Function(id) => !matches!(
                self.sema.entities[id].syntax.body,
                FunctionBody::Absent | FunctionBody::Deleted
            ),
            Callee::Closure(_) => true,
        };
        if let Callee::Function(id) = callee
            && (self.memos.marked).is_weak(self.sema.entities[id].syntax.name.last())
            && self.machine.mode.is_live()
            && self.machine.command.is_none()
            && !deduces
        {
            self.machine.emit(Event::UnseenWork, span);
            self.note_unfollowed(&[self.sema.entities[id].syntax.name.last()], span);
            return false;
        }
        let wanted = match self.machine.mode.execution {
            _ if self.machine.mode.doubt > MAX_DOUBT => false,
            _ if computes && !self.out_of_budget() => true,
            _ if deduces && active == 0 => true,
            Execution::Live => active < MAX_RECURSION && !self.out_of_budget(),
            Execution::Dead => {
                matches!(callee, Callee::Closure(_))
                    && active == 0
                    && self.sema.entities[instance].visited
                        < self.certainty().max(Certainty::Perhaps)
            }
            Execution::Unevaluated => false,
        };
        if let (false, Callee::Function(id)) = (is_defined, callee) {
            self.note_missing_definition(id, span);
        }
        if !is_defined || wanted {
            return is_defined && self.body(instance).is_some() && self.can_go_deeper(span);
        }
        self.leave_unfollowed(instance, computes, span);
        false
    }

    fn leave_unfollowed(&mut self, instance: InstanceId, computes: bool, span: Span) {
        if computes && self.machine.mode.constant_required {
            self.note_out_of_budget(span);
        }
        if self.machine.mode.is_live() && self.machine.command.is_none() {
            let names = match self.sema.entities[instance].callee {
                Callee::Function(id) => vec![self.sema.entities[id].syntax.name.last()],
                Callee::Closure(id) => self.names_in_closure(id),
            };
            self.note_unfollowed(&names, span);
            match self.out_of_budget() {
                true => self.note_out_of_budget(span),
                false => self.note_skipped(
                    span,
                    "recursion is not followed further, \
                     so what this call is given counts as unknown",
                ),
            }
        }
    }

    /// Whether the callee is a host function that neither names nor is passed anything that could
    /// do SYCL work.
    pub(super) fn is_plain_helper(&mut self, instance: InstanceId, operands: &[Operand]) -> bool {
        let Callee::Function(id) = self.sema.entities[instance].callee else {
            return false;
        };
        let function = self.sema.entities[id];
        let is_data = |operand: &Operand| {
            !operand.ty.is_unknown()
                && !matches!(
                    self.sema.types.kind(operand.ty),
                    TypeKind::Class(_) | TypeKind::Closure(_)
                )
                && self.sema.types.library_class(operand.ty) != Some(Class::Function)
        };
        self.machine.command.is_none()
            && !self.machine.mode.in_helper
            && !self.machine.mode.constant_required
            && function.class.is_none()
            && !self.may_work(&[function.syntax.name.last()])
            && operands.iter().all(is_data)
    }

    /// Whether the callee is a host function that neither names nor is passed code that launches a
    /// kernel. An image loader, say, must not use up the budget of the run that it only prepares.
    pub(super) fn is_host_work(&self, instance: InstanceId, operands: &[Operand]) -> bool {
        let Callee::Function(id) = self.sema.entities[instance].callee else {
            return false;
        };
        let (types, mode) = (&self.sema.types, self.machine.mode);
        let is_code = |operand: &Operand| {
            matches!(types.kind(operand.ty), TypeKind::Closure(_))
                || types.library_class(operand.ty) == Some(Class::Function)
        };
        self.machine.command.is_none()
            && mode.is_live()
            && !mode.in_helper
            && !mode.constant_required
            && !self.may_launch(&[self.sema.entities[id].syntax.name.last()])
            && !operands.iter().any(is_code)
    }

    /// A call of a function that syclcheck.toml describes. `path` has its innermost name first.
    pub(super) fn call_described(
        &mut self,
        path: impl Iterator<Item = Symbol> + Clone,
        explicit: Option<&[Argument]>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let (name, options) = (path.clone().next()?, self.options);
        let overloads = described::overloads(&options.functions, path);
        let explicit = explicit.unwrap_or_default();
        (self.models()).call_summarized(&name, &overloads, explicit, operands, site)
    }

    /// Applies the description of a declared function, also in a project's copy of dpct. The
    /// function's body is still instantiated.
    pub(super) fn replace_by_description(
        &mut self,
        id: FunctionId,
        instance: InstanceId,
        this: Option<&Operand>,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let may_be_copy = self.agenda.has_own_compat && self.machine.command.is_none();
        if self.options.functions.is_empty() && !may_be_copy || !self.machine.mode.is_live() {
            return None;
        }
        let path = described::path_of(&self.sema, id);
        let with_object = Vec::from_iter(this.into_iter().chain(operands).cloned());
        let arguments = self.sema.entities[instance].arguments.clone();
        let site = CallSite::at(span);
        let result =
            self.call_described(path.iter().copied(), Some(&arguments), &with_object, &site);
        let result = result.or_else(|| {
            let overloads = described::of_copied_compat(&path).filter(|_| may_be_copy)?;
            let result = (self.models())
                .call_summarized(&path[0], overloads, &arguments, operands, &site)?;
            // A copy of dpct has its own classes for devices.
            let is_device = self
                .sema
                .types
                .library_item(result.ty)
                .is_some_and(Item::is_toolkit);
            Some(if is_device {
                Operand::unknown(span)
            } else {
                result
            })
        })?;
        self.launches.has_hidden |= self.may_launch(&path[..1]);
        Some(result)
    }

    /// Converts a description's result to the type that the function declares.
    pub(super) fn as_declared(&mut self, given: Operand, declared: Type) -> Operand {
        let span = given.span;
        match declared.is_unknown() {
            true => given,
            false if given.ty.is_unknown() => self.machine().unknown_result(declared, span),
            false => {
                let value = self.convert(&given, declared);
                self.machine().returned(declared, value, span)
            }
        }
    }

    /// A call whose body isn't evaluated. Its parameter types decide what it may do.
    pub(super) fn skip_call(
        &mut self,
        instance: InstanceId,
        this: Option<&Operand>,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let (parameters, result) = (
            self.sema.entities[instance].parameters.clone(),
            self.sema.entities[instance].result.unwrap_or(Type::UNKNOWN),
        );
        if let (Some(this), [source], Callee::Function(id)) =
            (this, operands, self.sema.entities[instance].callee)
            && matches!(self.sema.entities[id].syntax.body, FunctionBody::Defaulted)
            && self.sema.entities[id].syntax.name.last() != "operator=="
        {
            match self.sema.entities[id].syntax.name.last() == "operator=" {
                true => self.assign_by_default(this, source, span),
                false => self.store_into(this, source, span),
            }
            return this.clone();
        }
        let function = match self.sema.entities[instance].callee {
            Callee::Function(id) => Some(self.sema.entities[id].syntax),
            Callee::Closure(_) => None,
        };
        // A defaulted comparison compares the members.
        if function.is_some_and(|it| {
            matches!(it.body, FunctionBody::Defaulted) && it.signature.result.is_some()
        }) {
            hidden_calls::note_operators(self, operands, span);
        }
        if function.is_some_and(|it| matches!(it.body, FunctionBody::Absent))
            || self.instantiation.external.contains(&instance)
        {
            self.machine.emit(Event::UnseenWork, span);
        }
        let mut passed = Vec::from_iter(this.cloned());
        for (position, operand) in operands.iter().enumerate() {
            let ty = parameters
                .get(position)
                .copied()
                .unwrap_or_else(|| self.sema.types.decay(operand.ty));
            let mut given = self.as_parameter(operand, ty);
            if self.sema.types.library_class(given.ty) == Some(Class::Queue)
                && function.is_some_and(|it| leaves_parameter(it, position))
            {
                given.ty = given.ty.constant();
            }
            passed.push(given);
        }
        let name = function.map_or("", |it| it.name.last().as_str());
        self.unknown_call(name, &passed, result, span)
    }

    /// What the parameter receives of the operand: a copy, or the place that it may access.
    fn as_parameter(&mut self, operand: &Operand, parameter: Type) -> Operand {
        if parameter.is_unknown() {
            return operand.clone();
        }
        let (types, span) = (&self.sema.types, operand.span);
        let (referee, element) = (types.referee(parameter), types.element(parameter));
        match self.convert(operand, parameter) {
            Value::Pointer(place) if referee != parameter => Operand::place(referee, place, span),
            // The type is left unknown, so that the pointer covers all the elements around it.
            Value::Pointer(place) => {
                Operand::place(Type::UNKNOWN.const_if(element.is_const()), place, span)
            }
            value => Operand::value(parameter, value, span),
        }
    }
}

/// Whether the function has a body that doesn't visibly assign the parameter.
fn leaves_parameter(function: &Function, position: usize) -> bool {
    let parameter = function.signature.parameters.get(position);
    let (FunctionBody::Present(body), Some(name)) =
        (&function.body, parameter.and_then(|it| it.name))
    else {
        return false;
    };
    let mut pairs = body.tokens().windows(2);
    !pairs.any(|it| it[0].text == name && it[1].text == "=" || it[0].text == "swap")
}
