//! Runs statements.

mod gotos;

use syclcheck_front::preprocess::HOLE;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Block, Statement, StatementKind, Unparsed};

use super::Evaluator;
use super::loops::range_for;
use super::unseen::hidden_copies;
use crate::ledger::Metered;
use crate::machine::value::Value;
use crate::machine::{Execution, Jump};
use crate::sema::entities::Entity;
use crate::sema::scope::ScopeKind;

impl<'a> Evaluator<'a> {
    pub fn execute_block(&mut self, block: &'a Block) {
        self.in_block(block.end, |this| this.execute_all(&block.statements));
    }

    /// Calls `run` in a new scope, whose variables are destroyed at `end`.
    pub(super) fn in_block<T>(&mut self, end: Span, run: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.sema.scopes.open(self.scope, ScopeKind::Block);
        self.full_expression(end, |this| this.in_scope(scope, run))
    }

    /// Executes the body of an `if` or a loop, in a scope of its own.
    pub(super) fn execute_scoped(&mut self, statement: &'a Statement) {
        match statement.kind {
            StatementKind::Declarations(_) => {
                self.in_block(statement.span, |this| this.execute(statement))
            }
            _ => self.execute(statement),
        }
    }

    pub(super) fn execute_all(&mut self, statements: &'a [Statement]) {
        match gotos::first_forward_jump(statements).filter(|_| !self.machine.path.dead) {
            None => self.execute_in_order(statements),
            Some(0) => self.execute_with_labels(statements),
            Some(first) => {
                self.execute_in_order(&statements[..first]);
                self.execute_all(&statements[first..]);
            }
        }
    }

    /// Each label is the target of the jumps before it.
    fn execute_with_labels(&mut self, statements: &'a [Statement]) {
        let mut positions = statements.iter().enumerate().rev();
        let last = positions.find_map(|(at, it)| Some((at, gotos::label_of(it)?)));
        let Some((at, name)) = last else {
            return self.execute_in_order(statements);
        };
        self.machine()
            .with_target(Jump::Goto(name), statements[at].span, |this| {
                this.execute_with_labels(&statements[..at])
            });
        self.execute_in_order(&statements[at + 1..]);
    }

    fn execute_in_order(&mut self, statements: &'a [Statement]) {
        for (position, statement) in statements.iter().enumerate() {
            if self.machine.path.dead {
                let rest = &statements[position..];
                return self.visit_untaken(statement, |this| this.execute_all(rest));
            }
            self.machine().abandon_costly_objects(statement.span);
            self.execute(statement);
        }
    }

    /// Untaken code is still compiled, so each instance visits it once.
    pub(super) fn visit_untaken<T>(&mut self, syntax: &T, run: impl FnOnce(&mut Self)) {
        self.untaken_code += 1;
        let deduces = self
            .frame
            .instance
            .is_some_and(|instance| self.sema.entities[instance].result.is_none());
        let wanted = self.machine.command.is_none()
            && !self.machine.mode.is_unevaluated()
            && !self.machine.mode.constant_required;
        let certainty = self.certainty();
        if wanted
            && self
                .agenda
                .seen_dead
                .insert((self.sema.scopes.local_key(self.scope, syntax), certainty))
        {
            self.machine().sandbox(Execution::Dead, run);
        } else if deduces && !self.machine.path.dead {
            self.machine().sandbox(Execution::Unevaluated, run);
        }
    }

    pub(super) fn execute(&mut self, statement: &'a Statement) {
        if !self.gave_up() {
            let first = self.machine.steps.len();
            self.nested(|this| this.execute_kind(statement));
            if !self.machine.planning.parallel_regions.is_empty() {
                hidden_copies::note_parallel_region(self, statement.span, first);
            }
        }
    }

    fn execute_kind(&mut self, statement: &'a Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Empty => {}
            StatementKind::Expression(expr) => self.discard(expr),
            StatementKind::Declarations(all) => all
                .iter()
                .for_each(|declaration| self.execute_declaration(declaration)),
            StatementKind::Block(block) => self.execute_block(block),
            StatementKind::If(branch) => self.in_block(span, |this| this.execute_if(branch, span)),
            StatementKind::Switch(switch) => {
                self.in_block(span, |this| this.execute_switch(switch, span))
            }
            StatementKind::Loop(repeat) => {
                self.in_block(span, |this| this.execute_loop(repeat, span))
            }
            StatementKind::DoWhile(body, condition) => self.execute_do(body, condition, span),
            StatementKind::RangeFor(each) => {
                self.in_block(span, |this| range_for::execute(this, each, span))
            }
            StatementKind::Return(value) => self.execute_return(value.as_ref(), span),
            StatementKind::Break => self.machine().jump(Jump::Break, Value::Empty, span),
            StatementKind::Continue => self.machine().jump(Jump::Continue, Value::Empty, span),
            &StatementKind::Goto(Some(name)) if self.machine.has_target(Jump::Goto(name)) => {
                self.machine().jump(Jump::Goto(name), Value::Empty, span)
            }
            StatementKind::Goto(_) => {
                hidden_copies::note_goto(self, span);
                self.skip_goto(span)
            }
            StatementKind::Label(_) => self.skip_goto(span),
            StatementKind::Try(body, handlers) => self.execute_try(body, handlers, span),
            StatementKind::Unparsed(text) => self.run_unparsed(text),
        }
    }

    /// Gives up on a `goto`: control may come from, or go to, anywhere in the function.
    fn skip_goto(&mut self, span: Span) {
        self.note_skipped(
            span,
            "this `goto` is not followed, so the function's variables count as unknown from here",
        );
        self.skip_text(&[], self.live_places(self.frame.first_cleanup), span);
    }

    pub(super) fn run_unparsed(&mut self, text: &'a Unparsed) {
        self.sema().skip_unparsed(text);
        if text.identifiers.iter().any(|name| *name == HOLE) {
            self.skip_unread_text(text.span);
        }
        self.skip_text(&text.identifiers, [], text.span);
        self.agenda.unresolved.extend(&text.identifiers);
        self.note_unparsed_code(text);
        for &name in &text.identifiers {
            if self.find(name).is_none() {
                self.sema.scopes.declare(self.scope, name, Entity::Unparsed);
            }
        }
    }
}
