//! Runs a function's or lambda's body with its arguments.

use std::rc::Rc;
use std::sync::LazyLock;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Block, Function, FunctionBody, TypeExpr};
use syclcheck_graph::Call;

use super::entry_points::repeats;
use super::following::MAX_RECURSION;
use super::instantiation::implicit;
use super::loops::repetition;
use super::{Evaluator, entry_points};
use crate::ledger::{Budget, Metered};
use crate::machine::value::{ClosureValue, Operand, Value};
use crate::machine::{Execution, Jump};
use crate::sema::entities::{Callee, Certainty, Constness, FunctionId, InstanceId};
use crate::sema::overload::Candidate;
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::Type;

#[derive(Default)]
pub struct Frame<'a> {
    pub this: Option<Operand>,
    pub instance: Option<InstanceId>,
    /// The written return type, while it is still to be deduced.
    pub deducing: Option<&'a TypeExpr>,
    /// How many `if constexpr` with an unknown condition enclose the current statement.
    pub open_choices: u32,
    /// The type of the `return`s inside those, which is unknown if they differ.
    pub possible_result: Option<Type>,
    /// The index of the function's first variable among the cleanups.
    pub first_cleanup: usize,
    pub is_main: bool,
    /// Inside the operand of `decltype` or `sizeof`, where a name means the variable itself and
    /// not a lambda's copy.
    pub names_originals: bool,
    /// The value that an entry point is about to return to its unknown caller.
    pub given_away: Option<Value>,
}

impl<'a> Evaluator<'a> {
    pub fn invoke(
        &mut self,
        chosen: &Candidate,
        object: Option<&Operand>,
        closure: Option<&ClosureValue>,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.charge(4 + operands.len());
        if self.sema.is_watching() {
            self.sema.judge(self.sema.call_validity(chosen, self.scope));
        }
        let mut instance = self.sema().instance_of(chosen);
        if self.only_ends_the_run(chosen, instance) {
            let result =
                self.without_handlers(|this| this.skip_call(instance, object, operands, span));
            self.machine.stop(true, span);
            return result;
        }
        let declared = instance;
        if self.machine.mode.is_live() {
            instance = self.link(declared, chosen);
        }
        let linked_at = (instance != declared).then(|| self.steps_used());
        let operands = self.with_default_arguments(chosen, operands);
        let (receiver, is_constexpr) = match (self.sema.entities[instance].callee, closure) {
            (Callee::Function(id), _) => {
                // Only the declaration in the class says `static`.
                let is_static = matches!(chosen.callee, Callee::Function(declared)
                    if self.sema.entities[declared].syntax.specifiers.is_static);
                let object = object.filter(|_| !is_static);
                (
                    self.receiver(id, object),
                    self.sema.entities[id].syntax.specifiers.is_constexpr,
                )
            }
            (Callee::Closure(_), closure) => {
                (closure.and_then(|closure| closure.this.clone()), true)
            }
        };
        if !is_constexpr {
            self.machine.taint(Constness::RunTime);
        }
        let is_function = closure.is_none();
        // Recursion ends only where its arguments are known.
        let may_end = self.sema.entities[instance].active < MAX_RECURSION
            || operands
                .iter()
                .all(|it| self.machine.is_concrete(it) || it.ty.builtin().is_none());
        let computes = is_constexpr
            && may_end
            && (self.machine.mode.constant_required
                || is_function
                    && receiver.is_none()
                    && operands.iter().all(|it| self.machine.is_concrete(it)));
        let result = self.declared_result(instance);
        self.note_call(instance, result.is_none());
        result
            .into_iter()
            .for_each(|ty| implicit::note_destruction(self, ty));
        if let (Callee::Function(id), Some(result), false) = (chosen.callee, result, computes)
            && let Some(value) =
                self.replace_by_description(id, instance, receiver.as_ref(), &operands, span)
        {
            return self.as_declared(value, result);
        }
        if !computes
            && result.is_some()
            && (repeats::omits_call(self, instance, &operands, span)
                || entry_points::leave_to_own_run(self, instance, &operands, span))
            || !repetition::follows_recursion(self, instance, &operands)
                && !self.should_follow(instance, computes, result.is_none(), span)
        {
            return self.skip_call(instance, receiver.as_ref(), &operands, span);
        }
        let may_be_idle = !computes && self.may_be_idle(instance, receiver.as_ref());
        if may_be_idle && self.sema.entities[instance].is_idle {
            return self.skip_idle_call(instance, &operands, span);
        }
        let (outer_call, first_step) = (self.machine.call.clone(), self.ledger.budgets.spent());
        if let (Callee::Function(id), Execution::Live) = (
            self.sema.entities[instance].callee,
            self.machine.mode.execution,
        ) {
            self.machine.call = Some(self.describe_call(id, instance, span));
        }
        let (before, required) = (
            self.machine.constant.constness,
            self.machine.mode.constant_required,
        );
        let run = |this: &mut Self| {
            this.deeper(span, Value::Unknown, |this| {
                this.run_instance(instance, receiver.clone(), closure, Some(&operands), span)
            })
        };
        let value = match computes && !required {
            true => {
                let (value, constness) = self.tracking_constness(true, run);
                self.machine.constant.constness = before.max(constness);
                value
            }
            false if self.is_plain_helper(instance, &operands) => self.within_helper_budget(run),
            false if self.is_host_work(instance, &operands) => self.within(Budget::HostWork, run),
            false if may_be_idle => self.run_and_note_idleness(instance, run),
            false => run(self),
        };
        self.machine.call = outer_call;
        repeats::count_call(self, instance, &operands, first_step);
        if let Some(steps) = linked_at {
            self.note_linked_call(declared, steps);
        }
        let ty = self.sema.entities[instance].result.unwrap_or(Type::UNKNOWN);
        self.machine().returned(ty, value, span)
    }

    /// Whether the callee is declared `[[noreturn]]` and defined elsewhere, like the function that
    /// reports a failed assertion. A transfer plan needs to know whether it exits with success.
    fn only_ends_the_run(&self, chosen: &Candidate, instance: InstanceId) -> bool {
        let entities = &self.sema.entities;
        let (Callee::Function(declared), Callee::Function(found)) =
            (chosen.callee, entities[instance].callee)
        else {
            return false;
        };
        let mut attributes = entities[declared].syntax.signature.attributes.iter();
        attributes.any(|it| it.name == "noreturn")
            && matches!(entities[found].syntax.body, FunctionBody::Absent)
            && self.machine.mode.is_live()
            && !self.machine.planning.is_on
    }

    fn within_helper_budget(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        self.machine.mode.in_helper = true;
        let value = self.within(Budget::Helper, run);
        self.machine.mode.in_helper = false;
        value
    }

    fn describe_call(&mut self, id: FunctionId, instance: InstanceId, span: Span) -> Rc<Call> {
        let (function, entry) = (self.sema.entities[id], &self.sema.entities[instance]);
        let callee = entry.shown.clone().unwrap_or_else(|| {
            let arguments = self.sema.show_arguments(&entry.arguments);
            format!("{}{arguments}", function.syntax.name.last()).into()
        });
        let is_template = !entry.arguments.is_empty()
            || function
                .class
                .is_some_and(|class| !self.sema.entities[class].arguments.is_empty());
        self.sema.entities[instance].shown = Some(callee.clone());
        Rc::new(Call {
            callee,
            is_template,
            site: self.machine.site(span),
        })
    }

    /// Calls `run` in a new frame, outside any constant expression or command.
    pub fn in_frame_of<T>(&mut self, this: Option<Operand>, run: impl FnOnce(&mut Self) -> T) -> T {
        let frame = std::mem::replace(
            &mut self.frame,
            Frame {
                this,
                ..Frame::default()
            },
        );
        let outer = (
            self.machine.constant,
            self.machine.mode,
            self.machine.command.take(),
        );
        self.machine.mode.constant_required = false;
        let result = run(self);
        (
            self.machine.constant,
            self.machine.mode,
            self.machine.command,
        ) = outer;
        self.frame = frame;
        result
    }

    pub fn body(&self, instance: InstanceId) -> Option<&'a Block> {
        static NOTHING: LazyLock<Block> = LazyLock::new(Block::default);
        match self.sema.entities[instance].callee {
            Callee::Closure(id) => Some(&self.sema.entities[id].syntax.body),
            Callee::Function(_) if self.instantiation.external.contains(&instance) => None,
            Callee::Function(id) => match &self.sema.entities[id].syntax.body {
                FunctionBody::Present(body) => Some(body.block()),
                FunctionBody::Defaulted
                    if self.sema.entities[id]
                        .syntax
                        .signature
                        .parameters
                        .is_empty() =>
                {
                    Some(&NOTHING)
                }
                _ => None,
            },
        }
    }

    /// A scope with the instance's template parameters bound.
    pub fn call_scope(&mut self, instance: InstanceId, closure: Option<&ClosureValue>) -> ScopeId {
        let (head, _, home) = self.sema.callee_parts(self.sema.entities[instance].callee);
        let scope = self.sema.scopes.open(
            closure.map_or(home, |closure| closure.scope),
            ScopeKind::Call(instance),
        );
        head.into_iter().for_each(|head| {
            let arguments = self.sema.entities[instance].arguments.clone();
            self.sema().bind_parameters(head, &arguments, scope)
        });
        scope
    }

    /// Without operands, the arguments are unknown values from an outside caller.
    pub fn run_instance(
        &mut self,
        instance: InstanceId,
        this: Option<Operand>,
        closure: Option<&ClosureValue>,
        operands: Option<&[Operand]>,
        span: Span,
    ) -> Value {
        let Some(body) = self.body(instance) else {
            return Value::Unknown;
        };
        let (callee, parameters) = (
            self.sema.entities[instance].callee,
            self.sema.entities[instance].parameters.clone(),
        );
        let (_, signature, _) = self.sema.callee_parts(callee);
        let function = match callee {
            Callee::Function(id) => Some(self.sema.entities[id].syntax),
            Callee::Closure(id) => {
                self.sema.entities[id].called |= self.certainty() > Certainty::No;
                None
            }
        };
        let deducing = self
            .declared_result(instance)
            .is_none()
            .then(|| signature.result.as_ref().unwrap_or(&TypeExpr::Auto));
        let is_main =
            operands.is_none() && function.is_some_and(|function| function.name.last() == "main");
        let (scope, first_cleanup) = (
            self.call_scope(instance, closure),
            self.machine.cleanups.len(),
        );
        if let Some(function) = function.filter(|_| self.machine.mode.is_live()) {
            if self.sema.is_own(scope) {
                (self.agenda.run_bodies).insert(std::ptr::from_ref(function) as usize);
            } else if !self.sema.entities[instance].ran {
                self.census.add_imported(function);
            }
        }
        if function.is_none() && self.machine.mode.is_live() {
            self.machine.graph.coverage.lambda_calls.insert(span);
        }
        self.note_visit(instance);
        let entry = &mut self.sema.entities[instance];
        entry.ran |= self.machine.mode.is_live();
        entry.active += 1;
        // The arguments are converted in the caller's context, and their temporaries outlive the
        // call.
        let call = self.machine.call.clone();
        self.machine.call = call
            .as_ref()
            .filter(|_| function.is_some() && self.machine.mode.is_live())
            .map_or(call.clone(), |call| call.site.call.clone());
        let arguments = operands.map(|operands| self.pass_arguments(operands, &parameters));
        self.machine.call = call;
        let frame = Frame {
            this,
            instance: Some(instance),
            deducing,
            first_cleanup,
            is_main,
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        // A body is not in the immediate context of the substitution that calls it.
        let validity = self.sema.validity.take();
        let value = self.machine().with_target(Jump::Return, span, |this| {
            closure
                .into_iter()
                .for_each(|closure| this.declare_copies(closure, scope));
            match arguments {
                Some(places) => {
                    this.declare_parameters(&signature.parameters, &parameters, places, scope)
                }
                None => this.declare_unknown_parameters(&signature.parameters, &parameters, scope),
            }
            this.in_scope(scope, |this| this.run_body(function, body));
        });
        let possible_result = self.frame.possible_result;
        (self.frame, self.sema.validity) = (outer, validity);
        let entry = &mut self.sema.entities[instance];
        entry.active -= 1;
        entry.result =
            (entry.result.or(possible_result)).or(Some(Type::VOID).filter(|_| entry.active == 0));
        value
    }

    /// `function` is `None` for a lambda.
    fn run_body(&mut self, function: Option<&'a Function>, body: &'a Block) {
        let constructor_or_destructor = function.filter(|it| it.signature.result.is_none());
        let object = self.frame.this.as_ref().and_then(Operand::cell);
        let Some((function, cell)) = constructor_or_destructor.zip(object) else {
            return self.execute_block(body);
        };
        let outer = std::mem::replace(&mut self.machine.store[cell].is_incomplete, true);
        if !function.name.last().starts_with('~') {
            self.run_member_initializers(function, cell);
        }
        self.execute_block(body);
        self.machine.store[cell].is_incomplete = outer;
    }
}
