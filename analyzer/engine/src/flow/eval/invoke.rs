//! Runs a function's or lambda's body with its arguments.

use std::rc::Rc;
use std::sync::LazyLock;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Block, Function, FunctionBody, TypeExpr};
use syclcheck_graph::Call;

use super::following::MAX_RECURSION;
use crate::flow::evaluator::HELPER_BUDGET;
use crate::flow::state::Jump;
use crate::flow::value::{ClosureValue, Operand, Value};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::{Callee, Constness, FunctionId, InstanceId};
use crate::sema::overload::Candidate;
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::Type;

#[derive(Default)]
pub struct Frame<'a> {
    pub this: Option<Operand>,
    pub instance: Option<InstanceId>,
    /// The written return type, while it is still to be deduced.
    pub deducing: Option<&'a TypeExpr>,
    /// The position of its first variable among the cleanups.
    pub first_cleanup: usize,
    pub is_main: bool,
    /// What a function that nothing calls is about to return.
    pub given_away: Option<Value>,
}

impl<'a> Evaluator<'a> {
    pub(in crate::flow) fn invoke(
        &mut self,
        chosen: &Candidate,
        object: Option<&Operand>,
        closure: Option<&ClosureValue>,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.charge(4 + operands.len());
        let instance = self.instance_of(chosen);
        let operands = self.with_default_arguments(chosen, operands);
        let (receiver, is_constexpr) = match (self.entities[instance].callee, closure) {
            (Callee::Function(id), _) => {
                // Only the declaration in the class says `static`.
                let is_static = matches!(chosen.callee, Callee::Function(declared)
                    if self.entities[declared].syntax.specifiers.is_static);
                let object = object.filter(|_| !is_static);
                (
                    self.receiver(id, object),
                    self.entities[id].syntax.specifiers.is_constexpr,
                )
            }
            (Callee::Closure(_), closure) => {
                (closure.and_then(|closure| closure.this.clone()), true)
            }
        };
        if !is_constexpr {
            self.taint(Constness::RunTime);
        }
        let is_function = closure.is_none();
        // Recursion ends only where its arguments are known.
        let may_end = self.entities[instance].active < MAX_RECURSION
            || operands
                .iter()
                .all(|it| self.is_concrete(it) || it.ty.builtin().is_none());
        let computes = is_constexpr
            && may_end
            && (self.constant.required
                || is_function
                    && receiver.is_none()
                    && operands.iter().all(|it| self.is_concrete(it)));
        let result = self.declared_result(instance);
        if !self.should_follow(instance, computes, result.is_none(), span) {
            return self.skip_call(instance, receiver.as_ref(), &operands, span);
        }
        let may_be_idle = !computes && self.may_be_idle(instance, receiver.as_ref());
        if may_be_idle && self.entities[instance].is_idle {
            return self.pass_over_idle(instance, &operands, span);
        }
        let outer_call = self.call.clone();
        if let (Callee::Function(id), Mode::Live) = (self.entities[instance].callee, self.mode) {
            self.call = Some(self.describe_call(id, instance, span));
        }
        let (before, required) = (self.constant.constness, self.constant.required);
        let run = |this: &mut Self| {
            this.deeper(span, Value::Unknown, |this| {
                this.run_instance(instance, receiver.clone(), closure, Some(&operands), span)
            })
        };
        let value = match computes && !required {
            true => {
                let (value, constness) = self.tracking_constness(true, run);
                self.constant.constness = before.max(constness);
                value
            }
            false if self.is_plain_helper(instance, &operands) => self.within_helper_budget(run),
            false if may_be_idle => self.run_and_note_idleness(instance, run),
            false => run(self),
        };
        self.call = outer_call;
        let ty = self.entities[instance].result.unwrap_or(Type::UNKNOWN);
        self.returned(ty, value, span)
    }

    fn within_helper_budget(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let limit = self.work_limit;
        (self.work_limit, self.in_helper) = (limit.min(self.work + HELPER_BUDGET), true);
        let value = run(self);
        (self.work_limit, self.in_helper) = (limit, false);
        value
    }

    fn describe_call(&mut self, id: FunctionId, instance: InstanceId, span: Span) -> Rc<Call> {
        let (function, entry) = (self.entities[id], &self.entities[instance]);
        let callee = entry.shown.clone().unwrap_or_else(|| {
            let arguments = self.show_arguments(&entry.arguments);
            format!("{}{arguments}", function.syntax.name.last()).into()
        });
        let is_template = !entry.arguments.is_empty()
            || function
                .class
                .is_some_and(|class| !self.entities[class].arguments.is_empty());
        self.entities[instance].shown = Some(callee.clone());
        Rc::new(Call {
            callee,
            is_template,
            site: self.site(span),
        })
    }

    /// Runs something as part of a function of its own, outside any constant expression or command.
    pub fn in_frame_of<T>(&mut self, this: Option<Operand>, run: impl FnOnce(&mut Self) -> T) -> T {
        let frame = std::mem::replace(
            &mut self.frame,
            Frame {
                this,
                ..Frame::default()
            },
        );
        let (constant, command) = (self.constant, self.command.take());
        self.constant.required = false;
        let result = run(self);
        (self.frame, self.constant, self.command) = (frame, constant, command);
        result
    }

    pub(in crate::flow) fn body(&self, instance: InstanceId) -> Option<&'a Block> {
        static NOTHING: LazyLock<Block> = LazyLock::new(Block::default);
        match self.entities[instance].callee {
            Callee::Closure(id) => Some(&self.entities[id].syntax.body),
            Callee::Function(id) => match &self.entities[id].syntax.body {
                FunctionBody::Present(body) => Some(body.block()),
                FunctionBody::Defaulted
                    if self.entities[id].syntax.signature.parameters.is_empty() =>
                {
                    Some(&NOTHING)
                }
                _ => None,
            },
        }
    }

    /// A scope with the instance's template parameters bound.
    pub(in crate::flow) fn call_scope(
        &mut self,
        instance: InstanceId,
        closure: Option<&ClosureValue>,
    ) -> ScopeId {
        let (head, _, home) = self.callee_parts(self.entities[instance].callee);
        let scope = self.scopes.open(
            closure.map_or(home, |closure| closure.scope),
            ScopeKind::Call(instance),
        );
        head.into_iter().for_each(|head| {
            self.bind_parameters(head, &self.entities[instance].arguments.clone(), scope)
        });
        scope
    }

    /// Without operands, the arguments are unknown and come from outside.
    pub(in crate::flow) fn run_instance(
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
            self.entities[instance].callee,
            self.entities[instance].parameters.clone(),
        );
        let (_, signature, _) = self.callee_parts(callee);
        let function = match callee {
            Callee::Function(id) => Some(self.entities[id].syntax),
            Callee::Closure(id) => {
                self.entities[id].called |= self.mode != Mode::Unevaluated;
                None
            }
        };
        let deducing = self
            .declared_result(instance)
            .is_none()
            .then(|| signature.result.as_ref().unwrap_or(&TypeExpr::Auto));
        let is_main =
            operands.is_none() && function.is_some_and(|function| function.name.last() == "main");
        let (scope, first_cleanup) = (self.call_scope(instance, closure), self.cleanups.len());
        self.run_bodies.extend(
            function
                .filter(|_| self.mode == Mode::Live)
                .map(|function| std::ptr::from_ref(function) as usize),
        );
        let entry = &mut self.entities[instance];
        entry.visited |= self.mode != Mode::Unevaluated && !self.probing;
        entry.ran |= self.mode == Mode::Live;
        entry.active += 1;
        // The arguments are converted where the call stands, and their temporaries outlive the call.
        let call = self.call.clone();
        self.call = call
            .as_ref()
            .filter(|_| function.is_some() && self.mode == Mode::Live)
            .map_or(call.clone(), |call| call.site.call.clone());
        let arguments = operands.map(|operands| self.pass_arguments(operands, &parameters));
        self.call = call;
        let frame = Frame {
            this,
            instance: Some(instance),
            deducing,
            first_cleanup,
            is_main,
            given_away: None,
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let value = self.with_target(Jump::Return, span, |this| {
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
        self.frame = outer;
        let entry = &mut self.entities[instance];
        entry.active -= 1;
        entry.result = entry
            .result
            .or(Some(Type::VOID).filter(|_| entry.active == 0));
        value
    }

    /// `function` is none for a lambda.
    fn run_body(&mut self, function: Option<&'a Function>, body: &'a Block) {
        let is_constructor =
            |it: &&Function| it.signature.result.is_none() && !it.name.last().starts_with('~');
        if let Some(constructor) = function.filter(is_constructor)
            && let Some(this) = &self.frame.this
            && let Some(cell) = this.cell()
        {
            self.run_member_initializers(constructor, cell);
        }
        self.execute_block(body);
    }
}
