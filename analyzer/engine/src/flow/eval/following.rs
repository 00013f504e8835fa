//! Whether a call is followed into its body, and what it does where it is not.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::FunctionBody;
use syclcheck_graph::Event;

use crate::flow::value::{Operand, Value};
use crate::flow::{Evaluator, Mode};
use crate::library::Class;
use crate::sema::entities::{Callee, Constness, InstanceId};
use crate::sema::types::{Type, TypeKind};

/// How many calls of one function may be under way at once, outside constant expressions.
pub(super) const MAX_RECURSION: u32 = 2;

impl Evaluator<'_> {
    pub(super) fn should_follow(
        &mut self,
        instance: InstanceId,
        computes: bool,
        deduces: bool,
        span: Span,
    ) -> bool {
        let (callee, active) = (
            self.entities[instance].callee,
            self.entities[instance].active,
        );
        let is_defined = match callee {
            Callee::Function(id) => !matches!(
                self.entities[id].syntax.body,
                FunctionBody::Absent | FunctionBody::Deleted
            ),
            Callee::Closure(_) => true,
        };
        let wanted = match self.mode {
            _ if computes && !self.out_of_budget() => true,
            _ if deduces && active == 0 => true,
            Mode::Live => active < MAX_RECURSION && !self.out_of_budget(),
            Mode::Dead => {
                matches!(callee, Callee::Closure(_))
                    && active == 0
                    && !self.entities[instance].visited
            }
            Mode::Unevaluated => false,
        };
        if !is_defined || wanted {
            return is_defined && self.body(instance).is_some() && self.can_go_deeper(span);
        }
        self.leave_unfollowed(instance, computes, span);
        false
    }

    fn leave_unfollowed(&mut self, instance: InstanceId, computes: bool, span: Span) {
        if computes && self.constant.required {
            self.note_out_of_budget(span);
        }
        if self.mode != Mode::Unevaluated && !self.probing && self.command.is_none() {
            self.deferred.push(instance);
        }
        if self.mode == Mode::Live && self.command.is_none() {
            let names = match self.entities[instance].callee {
                Callee::Function(id) => vec![self.entities[id].syntax.name.last()],
                Callee::Closure(id) => self.names_in_closure(id),
            };
            self.pass_over(&names, span);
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

    /// Whether it is a host function that neither names nor is handed anything that could do SYCL work.
    pub(super) fn is_plain_helper(&mut self, instance: InstanceId, operands: &[Operand]) -> bool {
        let Callee::Function(id) = self.entities[instance].callee else {
            return false;
        };
        let function = self.entities[id];
        let is_data = |operand: &Operand| {
            !operand.ty.is_unknown()
                && !matches!(
                    self.types.kind(operand.ty),
                    TypeKind::Class(_) | TypeKind::Closure(_)
                )
                && self.types.library_class(operand.ty) != Some(Class::Function)
        };
        self.command.is_none()
            && !self.in_helper
            && !self.constant.required
            && function.class.is_none()
            && !self.may_work(&[function.syntax.name.last()])
            && operands.iter().all(is_data)
    }

    /// A call whose body isn't run: its parameters' types say what it may do.
    pub(super) fn skip_call(
        &mut self,
        instance: InstanceId,
        this: Option<&Operand>,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let (parameters, result) = (
            self.entities[instance].parameters.clone(),
            self.entities[instance].result.unwrap_or(Type::UNKNOWN),
        );
        if let (Some(this), [source], Callee::Function(id)) =
            (this, operands, self.entities[instance].callee)
            && matches!(self.entities[id].syntax.body, FunctionBody::Defaulted)
            && self.entities[id].syntax.name.last() != "operator=="
        {
            self.store_into(this, source, span);
            return this.clone();
        }
        self.taint(Constness::Unknown);
        if let Callee::Function(id) = self.entities[instance].callee
            && matches!(self.entities[id].syntax.body, FunctionBody::Absent)
        {
            self.emit(Event::UnseenWork, span);
        }
        this.into_iter().for_each(|this| self.escape_operand(this));
        for (position, operand) in operands.iter().enumerate() {
            let ty = parameters
                .get(position)
                .copied()
                .unwrap_or_else(|| self.types.decay(operand.ty));
            self.pass_unseen(operand, ty);
        }
        self.unseen_code_runs(span);
        self.unknown_result(result, span)
    }

    fn pass_unseen(&mut self, operand: &Operand, parameter: Type) {
        match self.convert(operand, parameter) {
            _ if parameter.is_unknown() => self.escape_operand(operand),
            Value::Pointer(place) if self.types.is_reference(parameter) => {
                let referee = self.types.referee(parameter);
                self.escape_operand(&Operand::place(referee, place, operand.span));
            }
            Value::Pointer(place) => {
                let writable = !self.types.element(parameter).is_const();
                self.escape_place(&place, writable, operand.span);
            }
            value => self.escape(&value, operand.span),
        }
    }
}
