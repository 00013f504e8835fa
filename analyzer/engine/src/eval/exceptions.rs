//! `try` and `throw`.
//!
//! A call that may throw is a branch, whose failing arm unwinds to the handlers. Handlers that only
//! report an error don't depend on where it happened, so they get no edges from failures of the
//! device or the system.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Block, Expr, Parameter};
use syclcheck_graph::Event;

use super::Evaluator;
use super::lambdas::collect_names;
use crate::ledger::Metered;
use crate::library::Effect;
use crate::machine::Jump;
use crate::machine::value::{Place, Value};
use crate::models::Throws;
use crate::sema::entities::{Constness, Entity};

/// Each exception edge destroys all live objects, so their number is bounded.
const MAX_EDGES: u32 = 64;

type Handler = (Option<Parameter>, Block);

#[derive(Clone, Copy)]
pub struct Catching {
    /// A handler, of this `try` or of one around it, uses the program's variables or functions.
    uses_state: bool,
    /// A handler of the innermost `try` is written to catch `nd_range_error`.
    pub expects_bad_range: bool,
    edges: u32,
}

fn expects_bad_range((parameter, _): &Handler) -> bool {
    (parameter.iter()).any(|it| Node::Type(&it.ty).any_name(|name| name.last() == "nd_range_error"))
}

impl<'a> Evaluator<'a> {
    pub(super) fn execute_try(&mut self, body: &'a Block, handlers: &'a [Handler], span: Span) {
        if !self.can_unwind() {
            self.execute_block(body);
            return self.run_handlers_after_block(handlers, span);
        }
        let outer = self.catching;
        let uses_state = handlers.iter().any(|handler| self.uses_state(handler));
        self.catching = Some(Catching {
            uses_state: uses_state || outer.is_some_and(|it| it.uses_state),
            expects_bad_range: handlers.iter().any(expects_bad_range),
            edges: 0,
        });
        self.machine().with_target(Jump::EndTry, span, |this| {
            let mut has_edges = false;
            this.machine().with_target(Jump::Throw, span, |this| {
                // This edge represents what throws without a call, such as `new`. A transfer plan
                // ignores failures.
                if uses_state && !this.machine.planning.is_on {
                    this.may_throw(Throws::OnFailure, span);
                }
                this.execute_block(body);
                has_edges = this.catching.is_some_and(|it| it.edges > 0);
                this.catching = outer;
                if has_edges {
                    this.machine().jump(Jump::EndTry, Value::Empty, span);
                }
            });
            match has_edges && !this.machine.path.dead {
                true => this.run_handlers(handlers, span),
                false => this.visit_handlers(handlers),
            }
        });
    }

    pub(super) fn evaluate_thrown(&mut self, thrown: &'a Expr) {
        self.full_expression(thrown.span, |this| {
            let operand = this.evaluate(thrown);
            this.models().apply(Effect::Keep, &operand);
        });
    }

    pub(super) fn throw(&mut self, span: Span) {
        if !self.can_unwind() || self.catching.is_none() {
            return self.machine.stop(true, span);
        }
        self.machine.emit(Event::Failure, span);
        self.catching.iter_mut().for_each(|it| it.edges += 1);
        self.machine().jump(Jump::Throw, Value::Empty, span);
    }

    pub(super) fn may_throw(&mut self, throws: Throws, span: Span) {
        let is_wanted = |it: &Catching| it.uses_state || throws == Throws::OnBadInput;
        let Some(catching) = self
            .catching
            .filter(is_wanted)
            .filter(|_| self.can_unwind())
        else {
            return;
        };
        if catching.edges < MAX_EDGES {
            self.machine().fork(2, span, |this, index| {
                if index == 0 {
                    this.throw(span);
                }
                (Value::Empty, false)
            });
        } else {
            let reason = format!(
                "its `try` block has more than {MAX_EDGES} calls that may throw, so all that is alive counts as unknown"
            );
            self.note_skipped(span, &reason);
            let places =
                Vec::from_iter(self.live_places(0).into_iter().map(|place| (place, false)));
            self.machine().escape_places(&places, span);
        }
    }

    /// Runs `run` with no enclosing `try`, since a destructor that throws ends the program.
    pub(super) fn without_handlers<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.catching.take();
        let result = run(self);
        self.catching = outer;
        result
    }

    fn can_unwind(&self) -> bool {
        let state = &self.machine;
        state.mode.is_live()
            && !state.mode.constant_required
            && !state.path.dead
            && state.command.is_none()
    }

    fn uses_state(&mut self, (parameter, block): &'a Handler) -> bool {
        let mut names = Vec::new();
        block
            .statements
            .iter()
            .for_each(|it| collect_names(Node::Statement(it), &mut names));
        let caught = parameter.as_ref().and_then(|it| it.name);
        names
            .into_iter()
            .filter(|&name| Some(name) != caught)
            .any(|name| match self.find(name) {
                Some(
                    Entity::Local(_)
                    | Entity::Static(_)
                    | Entity::Field(..)
                    | Entity::Functions(_)
                    | Entity::Pack(_),
                ) => true,
                _ => name == "this",
            })
    }

    /// Any handler may catch the exception, and an outer `try` may get what none of them catches.
    fn run_handlers(&mut self, handlers: &'a [Handler], span: Span) {
        let passes_on =
            self.catching.is_some() && handlers.iter().all(|(parameter, _)| parameter.is_some());
        self.machine().fork(
            handlers.len() + usize::from(passes_on),
            span,
            |this, index| {
                match handlers.get(index) {
                    Some(handler) => this.run_handler(handler, span),
                    None => this.throw(span),
                }
                (Value::Empty, false)
            },
        );
    }

    /// In a host task, a handler is a failing path that may follow the whole block.
    fn run_handlers_after_block(&mut self, handlers: &'a [Handler], span: Span) {
        if self.machine.path.dead || !self.machine.mode.is_live() {
            return self.visit_handlers(handlers);
        }
        self.machine()
            .fork(handlers.len() + 1, span, |this, index| {
                handlers
                    .get(index)
                    .into_iter()
                    .for_each(|handler| this.run_handler(handler, span));
                (Value::Empty, false)
            });
    }

    fn visit_handlers(&mut self, handlers: &'a [Handler]) {
        for handler in handlers {
            self.visit_untaken(handler, |this| this.run_handler(handler, handler.1.end));
        }
    }

    fn run_handler(&mut self, (parameter, block): &'a Handler, span: Span) {
        self.machine.emit(Event::Failure, span);
        self.in_block(block.end, |this| {
            if let Some(parameter) = parameter {
                let (ty, name) = (
                    this.resolve_type(&parameter.ty),
                    parameter.name.unwrap_or_default(),
                );
                let place = Place::Cell(
                    this.machine
                        .store
                        .add(this.sema.types.referee(ty), Value::Unknown),
                );
                let local =
                    this.machine()
                        .local(name, ty, place, Constness::RunTime, parameter.span);
                this.sema.scopes.declare(this.scope, name, local);
            }
            this.execute_block(block);
        });
    }
}
