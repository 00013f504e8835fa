//! Runs statements.

use syclcheck_front::preprocess::HOLE;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Block, Statement, StatementKind, Unparsed};
use syclcheck_graph::{Event, Wait};

use crate::flow::state::Jump;
use crate::flow::value::{Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::{Constness, Entity};
use crate::sema::scope::ScopeKind;

impl<'a> Evaluator<'a> {
    pub(in crate::flow) fn execute_block(&mut self, block: &'a Block) {
        self.in_block(block.end, |this| this.execute_all(&block.statements));
    }

    /// Runs something in a scope of its own, whose variables die at `end`.
    pub(super) fn in_block<T>(&mut self, end: Span, run: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scopes.open(self.scope, ScopeKind::Block);
        self.full_expression(end, |this| this.in_scope(scope, run))
    }

    /// The body of an `if` or a loop.
    pub(super) fn execute_scoped(&mut self, statement: &'a Statement) {
        match statement.kind {
            StatementKind::Declarations(_) => {
                self.in_block(statement.span, |this| this.execute(statement))
            }
            _ => self.execute(statement),
        }
    }

    pub(super) fn execute_all(&mut self, statements: &'a [Statement]) {
        for (position, statement) in statements.iter().enumerate() {
            if self.path.dead {
                let rest = &statements[position..];
                return self.look_through(statement, |this| this.execute_all(rest));
            }
            self.execute(statement);
        }
    }

    /// Code that doesn't run here is compiled all the same, so each instance goes through it once.
    pub(super) fn look_through<T>(&mut self, syntax: &T, run: impl FnOnce(&mut Self)) {
        self.untaken_code += 1;
        let deduces = self
            .frame
            .instance
            .is_some_and(|instance| self.entities[instance].result.is_none());
        let wanted =
            self.command.is_none() && self.mode != Mode::Unevaluated && !self.constant.required;
        if wanted
            && self
                .seen_dead
                .insert(self.scopes.local_key(self.scope, syntax))
        {
            self.sandbox(Mode::Dead, run);
        } else if deduces && !self.path.dead {
            self.sandbox(Mode::Unevaluated, run);
        }
    }

    pub(super) fn execute(&mut self, statement: &'a Statement) {
        if !self.gave_up() {
            self.nested(|this| this.execute_kind(statement));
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
                self.in_block(span, |this| this.execute_range_for(each, span))
            }
            StatementKind::Return(value) => self.execute_return(value.as_ref(), span),
            StatementKind::Break => self.jump(Jump::Break, Value::Empty, span),
            StatementKind::Continue => self.jump(Jump::Continue, Value::Empty, span),
            StatementKind::Goto | StatementKind::Label => self.lose_control(span),
            StatementKind::Try(body, handlers) => self.execute_try(body, handlers, span),
            StatementKind::Unparsed(text) => self.run_unparsed(text),
        }
    }

    /// Control may come from anywhere in the function, or go there.
    fn lose_control(&mut self, span: Span) {
        self.note_skipped(
            span,
            "`goto` is not followed, so the function's variables count as unknown from here",
        );
        self.escape_variables(self.frame.first_cleanup, span);
    }

    /// Those alive, from this position on.
    fn escape_variables(&mut self, first: usize, span: Span) {
        let cells: Vec<_> = self
            .cleanups
            .iter()
            .skip(first)
            .map(|cleanup| cleanup.cell)
            .collect();
        cells
            .into_iter()
            .for_each(|cell| self.escape_place(&Place::Cell(cell), true, span));
        self.lose_track(span);
    }

    pub(super) fn run_unparsed(&mut self, text: &'a Unparsed) {
        self.skip_unparsed(text);
        if text.identifiers.iter().any(|name| *name == HOLE) {
            self.escape_variables(0, text.span);
            self.escape_names(["this".into()], text.span);
            self.pass_over(&["submit".into()], text.span);
        }
        self.taint(Constness::Unknown);
        self.escape_names(text.identifiers.iter().copied(), text.span);
        self.pass_over(&text.identifiers, text.span);
        self.unresolved.extend(&text.identifiers);
        for &name in &text.identifiers {
            if self.find(self.scope, name, false).is_none() {
                self.scopes.declare(self.scope, name, Entity::Unparsed);
            }
        }
        self.lose_track(text.span);
    }

    /// What was skipped may have waited, or have left the kernel.
    pub(super) fn lose_track(&mut self, span: Span) {
        match &mut self.command {
            Some(command) => {
                (
                    command.traces.unknown_accesses,
                    command.traces.unknown_control,
                ) = (true, true)
            }
            None => self.emit(Event::Wait(Wait::Unknown), span),
        }
    }
}
