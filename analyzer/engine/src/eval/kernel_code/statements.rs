//! Records statements and declarations.

use syclcheck_front::preprocess::HOLE;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, *};
use syclcheck_graph::kernel_code::{self as code, BarrierPlace, Label, Register, Source};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::machine::value::{Place, Value};
use crate::sema::entities::{Constness, Entity};
use crate::sema::scope::ScopeKind;
use crate::sema::types::{Type, TypeKind};

impl<'a> Recorder<'_, 'a> {
    /// Records at the end of another statement list, and returns that list.
    pub(super) fn apart<T>(
        &mut self,
        list: Vec<code::Statement>,
        record: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<code::Statement>, T) {
        let outer = self.out.switch_to(list);
        let result = record(self);
        (self.out.switch_to(outer), result)
    }

    pub(super) fn branch(
        &mut self,
        condition: Register,
        span: Span,
        mut arm: impl FnMut(&mut Self, bool),
    ) {
        if let Some(value) = self.out.known(condition) {
            return arm(self, value != 0);
        }
        let mark = self.out.mark();
        let arms = [true, false].map(|taken| self.apart(Vec::new(), |this| arm(this, taken)).0);
        self.out.end_if(mark, condition, arms, span);
    }

    pub(super) fn labelled(
        &mut self,
        repeats: bool,
        span: Span,
        record: impl FnOnce(&mut Self, Label),
    ) {
        let (mark, label) = (self.out.mark(), self.out.label());
        let (body, ()) = self.apart(Vec::new(), |this| record(this, label));
        self.out.end_block(mark, label, repeats, body, span);
    }

    fn scoped(&mut self, record: impl FnOnce(&mut Self)) {
        let scope = self.cpp.sema.scopes.open(self.cpp.scope, ScopeKind::Block);
        self.in_scope(scope, record)
    }

    pub(super) fn block(&mut self, block: &'a Block) {
        self.scoped(|this| this.sequence(&block.statements))
    }

    /// The statements before a label form a block that `goto` exits. No jump passes a declaration.
    fn sequence(&mut self, statements: &'a [Statement]) {
        let is_declaration = |it: &Statement| matches!(it.kind, StatementKind::Declarations(_));
        for run in statements.chunk_by(|before, _| !is_declaration(before)) {
            let label = |(at, it): (usize, &Statement)| match it.kind {
                StatementKind::Label(name) => Some((at, name, it.span)),
                _ => None,
            };
            let mut rest = run;
            if let Some((at, name, span)) = run.iter().enumerate().rev().find_map(label) {
                self.labelled(false, span, |this, end| {
                    this.frame.labels.push((name, end));
                    this.deeper((), |this| this.sequence(&run[..at]));
                    this.frame.labels.pop();
                });
                rest = &run[at..];
            }
            rest.iter().for_each(|it| self.statement_in_braces(it));
        }
    }

    /// Records the statement, and marks the position before it for a barrier if it accesses memory.
    fn statement_in_braces(&mut self, statement: &'a Statement) {
        let Some(item) = self.frame.item else {
            return self.statement(statement);
        };
        let (position, accesses) = (self.out.position(), self.out.code.accesses.len());
        let id = self.out.code.places.len() as u32;
        let (span, outer) = (statement.span, self.place.replace(id));
        self.out
            .code
            .places
            .push(BarrierPlace { span, item, outer });
        self.statement(statement);
        self.place = outer;
        match self.out.code.accesses.len() > accesses {
            true => self.out.insert(position, code::Statement::Place(id)),
            false => self.out.code.places.truncate(id as usize),
        }
    }

    fn statements(&mut self, statements: impl IntoIterator<Item = &'a Statement>) {
        statements.into_iter().for_each(|it| self.statement(it));
    }

    fn statement(&mut self, statement: &'a Statement) {
        if !self.out.has_left() && self.charge() {
            self.deeper((), |this| this.statement_kind(statement));
        }
    }

    fn statement_kind(&mut self, statement: &'a Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Empty | StatementKind::Label(_) => {}
            // A statement that is just a name is a macro from a header that was not read.
            StatementKind::Expression(Expr {
                kind: ExprKind::Name(_),
                ..
            }) => self.out.push(code::Statement::Unseen),
            StatementKind::Expression(expr) => drop(self.expression(expr)),
            StatementKind::Declarations(all) => all.iter().for_each(|it| self.declaration(it)),
            StatementKind::Block(block) => self.block(block),
            StatementKind::If(branch) => self.scoped(|this| this.if_statement(branch)),
            StatementKind::Switch(switch) => self.scoped(|this| this.switch(switch, span)),
            StatementKind::Loop(repeat) => self.scoped(|this| {
                this.statements(&repeat.init);
                this.labelled(true, span, |this, end| {
                    this.statements(&repeat.test_declaration);
                    repeat.condition.iter().for_each(|it| this.test(it, end));
                    this.loop_body(&repeat.body, end);
                    repeat.step.iter().for_each(|it| drop(this.expression(it)));
                })
            }),
            StatementKind::DoWhile(body, condition) => {
                let repeats = !matches!(condition.kind, ExprKind::Integer(0, _));
                self.labelled(repeats, span, |this, end| {
                    this.loop_body(body, end);
                    this.test(condition, end);
                })
            }
            StatementKind::RangeFor(each) => self.scoped(|this| this.range_for(each, span)),
            StatementKind::Return(value) => self.return_statement(value.as_ref()),
            StatementKind::Break if let Some(label) = self.frame.break_to => self.out.leave(label),
            StatementKind::Continue if let Some(label) = self.frame.continue_to => {
                self.out.leave(label)
            }
            StatementKind::Goto(Some(name))
                if let Some(&(_, label)) = self.frame.labels.iter().find(|it| it.0 == *name) =>
            {
                self.out.leave(label)
            }
            StatementKind::Unparsed(text) => self.unparsed(text),
            _ => self.out.push(code::Statement::Stop),
        }
    }

    /// Unparsed text may contain a barrier, and change all that it names. Control can't be followed
    /// past a jump in it.
    pub(super) fn unparsed(&mut self, text: &Unparsed) {
        if text.has_jump || text.limit.is_some() || text.identifiers.iter().any(|it| *it == HOLE) {
            return self.out.push(code::Statement::Stop);
        }
        for &name in &text.identifiers {
            let named = match self.cpp.find(name) {
                Some(Entity::Field(..) | Entity::Functions(_)) => self.frame.this.clone(),
                _ if name == "this" => self.frame.this.clone(),
                entity => entity.and_then(|it| self.variable_of(&it, text.span)),
            };
            match named.as_ref().map(|it| (it.ty.is_const(), it.object())) {
                Some((false, Some(object))) => self.clobber(object),
                Some((true, Some(object))) => self.escape_referents(object),
                _ => {}
            }
        }
        self.out.push(code::Statement::Unseen);
    }

    fn if_statement(&mut self, branch: &'a If) {
        self.statements(&branch.init);
        let constant = (branch.is_constexpr).then(|| {
            self.cpp
                .constant_condition(&branch.condition, self.cpp.scope)
        });
        let condition = match constant {
            Some(Some(value)) => self.out.constant(value.into()),
            _ => self.condition(&branch.condition),
        };
        self.branch(condition, branch.condition.span, |this, taken| {
            let arm = if taken {
                Some(&branch.then)
            } else {
                branch.otherwise.as_ref()
            };
            this.scoped(|this| this.statements(arm));
        });
    }

    fn test(&mut self, expr: &'a Expr, end: Label) {
        let condition = self.condition(expr);
        self.leave_unless(condition, end, expr.span);
    }

    fn leave_unless(&mut self, condition: Register, end: Label, span: Span) {
        self.branch(condition, span, |this, holds| {
            if !holds {
                this.out.leave(end);
            }
        });
    }

    fn loop_body(&mut self, body: &'a Statement, end: Label) {
        let outer = (self.frame.break_to, self.frame.continue_to);
        self.labelled(false, body.span, |this, next| {
            (this.frame.break_to, this.frame.continue_to) = (Some(end), Some(next));
            this.scoped(|this| this.statement(body));
        });
        (self.frame.break_to, self.frame.continue_to) = outer;
    }

    fn range_for(&mut self, each: &'a RangeFor, span: Span) {
        self.statements(&each.init);
        let range = self.expression(&each.range);
        let range = Term::new(range.ty, self.bind(&range), range.span);
        let length = match *self.types().kind(range.ty) {
            TypeKind::Array(_, length) => length.map(|it| it as i64),
            _ if self.types().is_any_array(range.ty) => self.types().value_argument(range.ty, 1),
            _ => None,
        };
        let [zero, one] = [0, 1].map(|it| self.out.constant(it));
        let count = length.map_or(OPAQUE, |it| self.out.constant(it));
        let index = self.out.variable(zero);
        self.labelled(true, span, |this, end| {
            let goes_on = this.out.binary(BinaryOperator::Less, index, count);
            this.leave_unless(goes_on, end, range.span);
            let element = match length {
                Some(_) => {
                    this.subscript(&range, &Term::scalar(Type::SIZE, index, span), range.span)
                }
                None => this.unknown_part(&range, Type::UNKNOWN, span),
            };
            match &each.element {
                Declaration::Variable(variable) => this.variable(variable, Some(element)),
                Declaration::Bindings(bindings) => this.bindings(bindings, &element),
                _ => {}
            }
            this.loop_body(&each.body, end);
            let next = this.out.binary(BinaryOperator::Add, index, one);
            this.out.assign(index, next);
        });
    }

    fn switch(&mut self, switch: &'a Switch, span: Span) {
        self.statements(&switch.init);
        let value = self.expression(&switch.value);
        let value = self.integer(&value);
        let zero = self.out.constant(0);
        let (mut any, mut matches) = (zero, Vec::new());
        for (label, _) in &switch.cases {
            matches.push(label.as_ref().map(|label| {
                let label = self.expression(label);
                let label = self.integer(&label);
                let is_equal = self.out.binary(BinaryOperator::Equal, value, label);
                any = self.out.binary(BinaryOperator::BitOr, any, is_equal);
                is_equal
            }));
        }
        let none = self.out.binary(BinaryOperator::Equal, any, zero);
        let outer = self.frame.break_to;
        self.labelled(false, span, |this, end| {
            this.frame.break_to = Some(end);
            let mut entered = zero;
            for ((_, statements), matched) in switch.cases.iter().zip(matches) {
                entered = this
                    .out
                    .binary(BinaryOperator::BitOr, entered, matched.unwrap_or(none));
                this.branch(entered, switch.value.span, |this, taken| {
                    this.statements(statements.iter().filter(|_| taken))
                });
            }
        });
        self.frame.break_to = outer;
    }

    fn declaration(&mut self, declaration: &'a Declaration) {
        match declaration {
            Declaration::Variable(variable)
                if !variable.specifiers.is_static && !variable.specifiers.is_constexpr =>
            {
                self.variable(variable, None)
            }
            Declaration::Bindings(bindings) if let Some(initializer) = &bindings.initializer => {
                let whole = self.expression(initializer);
                self.bindings(bindings, &whole)
            }
            Declaration::Unparsed(text) => self.unparsed(text),
            other => self.cpp.execute_declaration(other),
        }
    }

    /// `given` replaces the initializer, as in a range-based `for`.
    fn variable(&mut self, variable: &'a Variable, given: Option<Term>) {
        let (written, span) = (&variable.ty, variable.span);
        let is_table =
            matches!(written, TypeExpr::Array(_, Some(_))) && has_only_literals(variable);
        let terms = match given {
            Some(term) => vec![term],
            None if is_table => Vec::new(),
            None => self.expressions(variable.initial_values()),
        };
        let ty = match (&terms[..], written.without_const_reference()) {
            ([only], _) if written.holds_auto() => {
                let operand = self.operand(only);
                self.cpp.deduce_auto(written, &operand)
            }
            (_, TypeExpr::Named(name)) if let Some(ty) = self.deduced_class(name, &terms) => ty,
            _ => self.cpp.resolve_type(written),
        };
        let is_direct = matches!(variable.initializer, Some(Initializer::Arguments(_)));
        let value = match &terms[..] {
            [] if variable.initializer.is_none() => {
                Term::new(ty, Form::Temporary(self.default_object(ty, span)), span)
            }
            [only] if !is_direct || written.holds_auto() || self.types().is_reference(ty) => {
                only.clone()
            }
            terms => self.construct(ty, terms, span),
        };
        let is_integer = ty.is_const() && !ty.is_unknown() && self.integer_type(ty).is_some();
        let constant = is_integer
            .then(|| self.constant_initializer(variable, &value, ty))
            .flatten();
        let initialized = match constant {
            Some(value) => Term::new(
                ty,
                Form::Variable(Object::Scalar(self.out.constant(value))),
                span,
            ),
            None => self.initialized(&value, ty),
        };
        let name = variable.name.last();
        if let Form::Memory(address) | Form::Variable(Object::Array(address)) = initialized.form {
            self.name_memory(address, name);
        } else if let Some(&Object::Scalar(address)) = value.object() {
            self.name_memory(address, name);
        }
        let entity = self.local(name, initialized, constant, span);
        self.cpp.sema.scopes.declare(self.cpp.scope, name, entity);
    }

    /// Asks the evaluator for a constant's value: types may depend on it, and the recorder doesn't
    /// fold calls.
    fn constant_initializer(
        &mut self,
        variable: &'a Variable,
        value: &Term,
        ty: Type,
    ) -> Option<i64> {
        let known = match (value.object(), variable.initial_values()) {
            (Some(&Object::Scalar(register)), _) if self.out.known(register).is_some() => {
                self.integer_type(value.ty)?;
                self.out.known(register)?.into()
            }
            (
                _,
                [
                    call @ Expr {
                        kind: ExprKind::Call(callee, _),
                        ..
                    },
                ],
            ) if matches!(callee.kind, ExprKind::Name(_)) && !self.names_variable(call) => {
                self.cpp.constant_integer(call, self.cpp.scope)?
            }
            _ => return None,
        };
        Some(self.integer_type(ty)?.wrap(known) as i64)
    }

    fn names_variable(&mut self, expr: &'a Expr) -> bool {
        let mut names = Vec::new();
        crate::eval::lambdas::collect_names(Node::Expr(expr), &mut names);
        names.into_iter().any(|name| {
            matches!(self.cpp.find(name), Some(Entity::Local(it)) if it.constness != Constness::Constant)
        })
    }

    fn name_memory(&mut self, address: Register, name: Symbol) {
        if let Source::Address(id) = self.out.source(address) {
            let memory = &mut self.out.code.memories[id.0 as usize];
            memory.name.get_or_insert_with(|| name.to_string());
        }
    }

    /// The entity for a variable. The evaluator sees its type, and its value if that is a constant.
    pub(super) fn local(
        &mut self,
        name: Symbol,
        term: Term,
        constant: Option<i64>,
        span: Span,
    ) -> Entity {
        let (value, constness) = match constant {
            Some(value) => (Value::number(value.into()), Constness::Constant),
            None => (Value::Unknown, Constness::RunTime),
        };
        let place = Place::Cell(self.cpp.machine.store.add(term.ty, value));
        let entity = self
            .cpp
            .machine()
            .local(name, term.ty, place, constness, span);
        if let Entity::Local(local) = &entity {
            self.variables.insert(local.storage.0, term.form);
        }
        entity
    }

    fn bindings(&mut self, bindings: &'a ast::Bindings, whole: &Term) {
        let span = bindings.span;
        let form = match bindings.ty {
            TypeExpr::Reference(_) | TypeExpr::RvalueReference(_) => self.bind(whole),
            _ => Form::Variable(self.take(whole)),
        };
        let whole = Term::new(whole.ty, form, span);
        let types = self
            .part_types(whole.ty)
            .filter(|it| it.len() == bindings.names.len());
        for (position, &name) in bindings.names.iter().enumerate() {
            let part = match &types {
                Some(types) => self.part_of(&whole, position, types[position], span),
                None => self.unknown_part(&whole, Type::UNKNOWN, span),
            };
            let part = Term::new(part.ty, self.bind(&part), span);
            let entity = self.local(name, part, None, span);
            self.cpp.sema.scopes.declare(self.cpp.scope, name, entity);
        }
    }
}

fn has_only_literals(variable: &Variable) -> bool {
    (variable.initial_values().iter()).all(|it| !Node::Expr(it).any_name(|_| true))
}
