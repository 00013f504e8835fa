//! Walks a lambda's statements in the order that Clang collects captures.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use super::walker::{Need, Walker};
use crate::sema::entities::Constness;
use crate::sema::types::Type;

impl<'a> Walker<'_, 'a> {
    pub(super) fn value(&mut self, expr: &'a Expr) {
        self.full_expression(Node::Expr(expr), |this| this.expression(expr, Need::Value));
    }

    fn scoped(&mut self, statement: &'a Statement) {
        self.in_block(|this| this.statement(statement));
    }

    /// Outside templates, Clang captures even a constant that is an attribute's whole argument.
    pub(super) fn attributes_before(&mut self, place: Span, on_lambda: bool) {
        let is_passed =
            |it: &&&Attribute| it.span.file == place.file && it.span.start <= place.start;
        while let Some(&attribute) = self
            .evaluator
            .attributes
            .get(self.next_attribute)
            .filter(is_passed)
        {
            self.next_attribute += 1;
            let is_instantiated = self.evaluator.sema.is_in_template(self.evaluator.scope);
            for &name in &attribute.operands {
                match self.outer_variable(name) {
                    Some(Constness::RunTime) => {
                        self.capture(name, attribute.span, !self.is_generic)
                    }
                    Some(_) if is_instantiated || self.is_generic && on_lambda => {}
                    Some(_) => self.capture(
                        name,
                        attribute.span,
                        !self.is_generic && attribute.span.start < place.start,
                    ),
                    None => {}
                }
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) {
        self.attributes_before(statement.span, false);
        match &statement.kind {
            StatementKind::Declarations(all) => all
                .iter()
                .for_each(|declaration| self.declaration(declaration)),
            StatementKind::If(branch) if branch.is_constexpr => {
                self.in_block(|this| this.if_constexpr(branch))
            }
            StatementKind::RangeFor(each) => self.in_block(|this| {
                each.init.iter().for_each(|init| this.statement(init));
                this.full_expression(Node::Expr(&each.range), |this| {
                    this.expression(&each.range, Need::Object)
                });
                let range = this
                    .evaluator
                    .unevaluated(&each.range, this.evaluator.scope)
                    .ty;
                this.loop_element(
                    &each.element,
                    this.evaluator.sema.types.element(range),
                    this.depends(Node::Expr(&each.range)),
                );
                this.scoped(&each.body);
            }),
            StatementKind::Switch(switch) if self.depends(Node::Expr(&switch.value)) => self
                .in_block(|this| {
                    switch.init.iter().for_each(|init| this.statement(init));
                    this.value(&switch.value);
                    for (label, statements) in &switch.cases {
                        // The label can't be converted to the switch's type yet, and so counts as
                        // an odr-use.
                        label.iter().for_each(|label| {
                            this.full_expression(Node::Expr(label), |this| {
                                this.expression(label, Need::Object)
                            })
                        });
                        statements
                            .iter()
                            .for_each(|statement| this.statement(statement));
                    }
                }),
            StatementKind::Unparsed(text) => self.unparsed(text),
            _ => self.in_block(|this| {
                Node::Statement(statement).children(&mut |child| match child {
                    Node::Expr(expr) => this.value(expr),
                    Node::Statement(inner) => this.statement(inner),
                    _ => {}
                });
            }),
        }
    }

    pub(super) fn unparsed(&mut self, text: &'a Unparsed) {
        // An `asm` statement uses its operands in the order written.
        let is_assembly = text
            .identifiers
            .first()
            .is_some_and(|first| first.trim_matches('_') == "asm");
        if !is_assembly {
            self.note_gap(text.span, || {
                "part of the kernel could not be parsed".into()
            });
        }
        for &name in &text.identifiers {
            match self.outer_variable(name) {
                Some(constness) => self.capture(
                    name,
                    text.span,
                    is_assembly && constness == Constness::RunTime,
                ),
                None if self.this.is_some() => {
                    self.note_gap(text.span, || "an `asm` statement may use `this`".into())
                }
                None => {}
            }
        }
    }

    fn loop_element(&mut self, element: &'a Declaration, ty: Type, depends: bool) {
        match element {
            Declaration::Variable(variable) => {
                let scope = self.evaluator.scope;
                let ty =
                    self.evaluator
                        .sema()
                        .resolve_with_auto(&variable.ty, ty.unqualified(), scope);
                self.declare(variable.name.last(), ty, variable.span);
                self.dependent
                    .extend((depends && variable.ty.holds_auto()).then(|| variable.name.last()));
            }
            other => self.evaluator.execute_declaration(other),
        }
    }

    fn if_constexpr(&mut self, branch: &'a If) {
        branch.init.iter().for_each(|init| self.statement(init));
        let scope = self.evaluator.scope;
        // A generic lambda outside any template is first compiled with both arms.
        let keeps_both = self.depends(Node::Expr(&branch.condition))
            || self.is_generic && !self.evaluator.sema.is_in_template(scope);
        let taken = if keeps_both {
            None
        } else {
            self.evaluator.constant_condition(&branch.condition, scope)
        };
        if self.depends(Node::Expr(&branch.condition)) {
            self.value(&branch.condition);
        }
        let doubted = u32::from(taken.is_none() && !keeps_both);
        self.doubt += doubted;
        for (arm, condition) in [
            (Some(&branch.then), true),
            (branch.otherwise.as_ref(), false),
        ] {
            arm.into_iter()
                .filter(|_| taken != Some(!condition))
                .for_each(|arm| self.scoped(arm));
        }
        self.doubt -= doubted;
    }

    fn declaration(&mut self, declaration: &'a Declaration) {
        let node = Node::Declaration(declaration);
        let depends = self.depends(node);
        match declaration {
            Declaration::Variable(variable) => {
                self.full_expression(node, |this| this.initializer(variable));
                let is_constant =
                    variable.specifiers.is_constexpr || matches!(variable.ty, TypeExpr::Const(_));
                let inherits = variable.ty.holds_auto()
                    || is_constant
                    || self.depends(Node::Type(&variable.ty));
                self.dependent.retain(|&name| name != variable.name.last());
                self.dependent
                    .extend((depends && inherits).then(|| variable.name.last()));
            }
            Declaration::Bindings(bindings) => {
                bindings.initializer.iter().for_each(|value| {
                    self.full_expression(node, |this| this.expression(value, Need::Object))
                });
                self.dependent
                    .extend(bindings.names.iter().filter(|_| depends));
            }
            Declaration::Alias(alias) => self.dependent.extend(depends.then_some(alias.name)),
            Declaration::Unparsed(text) => return self.unparsed(text),
            _ => {}
        }
        self.evaluator.execute_declaration(declaration);
    }
}
