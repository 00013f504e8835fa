//! Finds the uses of variables in a lambda's expressions.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use super::needs::need_of;
use super::walker::{Need, Walker};
use crate::eval::unseen::is_macro_like;
use crate::sema::entities::{Constness, Entity, FunctionId};
use crate::sema::types::{Type, TypeKind};

impl<'a> Walker<'_, 'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr, need: Need) {
        // An array's value is its address, and a class is copied from a reference.
        let is_object = need == Need::Value
            && !matches!(expr.kind, ExprKind::List(_) | ExprKind::Designated(..))
            && self.may_be_constant(expr)
            && {
                let ty = self.type_of(expr);
                let item = self.evaluator.sema.types.library_item(ty);
                let is_enum = item.is_some_and(|it| it.underlying_type().is_some());
                !self.evaluator.sema.is_scalar(ty) && !is_enum && !ty.is_unknown()
            };
        self.part(expr, if is_object { Need::Object } else { need });
    }

    /// `need` is the need of the member or element that the expression leads to.
    fn part(&mut self, expr: &'a Expr, need: Need) {
        let outer = self.operation;
        if !matches!(expr.kind, ExprKind::Name(_) | ExprKind::Member { .. }) {
            self.operation = Some(expr);
        }
        self.operands_of(expr, need);
        self.operation = outer;
    }

    fn operands_of(&mut self, expr: &'a Expr, need: Need) {
        match &expr.kind {
            ExprKind::Name(name) => self.name(name, need),
            ExprKind::This => self.use_this(expr.span),
            ExprKind::Lambda(lambda) => self.nested_lambda(lambda),
            ExprKind::Unparsed(text) => self.unparsed(text),
            ExprKind::SizeOf(_) | ExprKind::AlignOf(_) => {}
            ExprKind::Unary(UnaryOperator::AddressOf, inner) => {
                self.expression(inner, Need::Object)
            }
            ExprKind::Binary(BinaryOperator::Comma, left, right) => {
                self.expression(left, Need::Value);
                self.expression(right, need);
            }
            ExprKind::Binary(operator, left, right) => {
                self.operand(left, |this| this.beside(*operator, left, right));
                self.operand(right, |this| this.beside(*operator, right, left));
            }
            ExprKind::Assign(operator, left, right) => {
                self.expression(left, Need::Object);
                self.operand(right, |this| this.assigned(right, left, operator.is_some()));
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expression(condition, Need::Value);
                let is_lvalue = then.simple_name().is_some() && otherwise.simple_name().is_some();
                [then, otherwise].into_iter().for_each(|arm| {
                    self.expression(arm, if is_lvalue { need } else { Need::Value })
                });
            }
            ExprKind::Member { object, arrow, .. } => {
                self.part(object, if *arrow { Need::Value } else { need })
            }
            ExprKind::Subscript(object, index) => {
                let ty = if self.may_be_constant(object) {
                    self.type_of(object)
                } else {
                    Type::UNKNOWN
                };
                let need = match self.evaluator.sema.types.kind(ty) {
                    TypeKind::Array(..) => need,
                    TypeKind::Pointer(_) => Need::Value,
                    _ => Need::Object,
                };
                self.part(object, need);
                self.operand(index, |this| this.as_subscript(object));
            }
            ExprKind::Fold(_, Some(pattern), init) if self.expands(pattern) => {
                init.iter()
                    .for_each(|init| self.expression(init, Need::Value));
                self.reversed = true;
                self.expansion(pattern);
                self.reversed = false;
            }
            ExprKind::Fold(_, init, Some(pattern)) => {
                init.iter()
                    .for_each(|init| self.expression(init, Need::Value));
                self.expansion(pattern);
            }
            ExprKind::Expansion(pattern) => self.expansion(pattern),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Cast(ty, value) => {
                if let TypeExpr::Named(name) = &**ty {
                    self.name(name, Need::Value);
                }
                self.operand(value, |this| {
                    let ty = this.evaluator.resolve_type(ty);
                    this.as_converted(ty, value)
                });
            }
            ExprKind::Construct(ty, arguments) => self.construction(ty, &arguments.values),
            ExprKind::List(arguments) => arguments
                .values
                .iter()
                .for_each(|value| self.expression(value, need)),
            _ => Node::Expr(expr).children(&mut |child| {
                if let Node::Expr(inner) = child {
                    self.expression(inner, Need::Value);
                }
            }),
        }
    }

    fn expands(&mut self, pattern: &'a Expr) -> bool {
        !self.evaluator.packs_in(Node::Expr(pattern)).is_empty()
    }

    /// The pattern is walked only once, so its captures are then sorted into the order of the
    /// pack's elements.
    fn expansion(&mut self, pattern: &'a Expr) {
        let packs = self.evaluator.packs_in(Node::Expr(pattern));
        if packs.iter().any(|(_, elements)| elements.is_empty()) {
            return;
        }
        let (before, first) = (self.captured_names(), self.captures.fields.len());
        self.expression(pattern, Need::Value);
        let has_order_of_its_own = |node| {
            matches!(
                node,
                Node::Expr(Expr {
                    kind: ExprKind::Expansion(_) | ExprKind::Fold(..) | ExprKind::Lambda(_),
                    ..
                })
            )
        };
        if !self.is_generic && !Node::Expr(pattern).any(&mut { has_order_of_its_own }) {
            let (last, reversed) = (
                packs.first().map_or(0, |(_, all)| all.len() - 1),
                self.reversed,
            );
            let turn = |at| {
                if reversed {
                    last.saturating_sub(at)
                } else {
                    at
                }
            };
            return self.captures.fields[first..].sort_by_key(|it| it.element.map_or(0, turn));
        }
        let is_long_pack = |name: &Symbol| {
            packs
                .iter()
                .any(|(pack, elements)| pack == name && elements.len() > 1)
        };
        let after = self.captured_names();
        if after
            .get(before.len()..)
            .and_then(<[_]>::split_last)
            .is_some_and(|(_, earlier)| earlier.iter().any(is_long_pack))
        {
            self.note_gap(pattern.span, || {
                "the order of the captures in this pack expansion is not known".into()
            });
        }
    }

    fn name(&mut self, name: &'a Name, need: Need) {
        if let Some((variable, constness)) = name
            .simple()
            .and_then(|variable| Some((variable, self.outer_variable(variable)?)))
        {
            return self.use_variable(variable, constness, need, name.span);
        }
        match self.evaluator.lookup(name) {
            Entity::Field(..) => self.use_this(name.span),
            Entity::Functions(all) => {
                let is_method = |id: &FunctionId| {
                    self.evaluator.sema.entities[*id].class.is_some()
                        && !self.evaluator.sema.entities[*id]
                            .syntax
                            .specifiers
                            .is_static
                };
                let (any, every) = (all.iter().any(is_method), all.iter().all(is_method));
                if any && !every {
                    self.note_gap(name.span, || {
                        format!("`{}` may or may not need `this`", name.last())
                    });
                }
                if any {
                    self.use_this(name.span);
                }
            }
            Entity::Unparsed => self.note_gap(name.span, || {
                format!(
                    "`{}` may be declared by text that could not be parsed",
                    name.last()
                )
            }),
            Entity::Unknown if name.simple().is_some() && self.has_unknown_base() => {
                self.note_gap(name.span, || {
                    format!("`{}` may be a member of an unknown base class", name.last())
                });
            }
            _ => {}
        }
    }

    fn has_unknown_base(&mut self) -> bool {
        let body = self
            .this
            .and_then(|this| self.evaluator.sema().body_of(this));
        body.is_some_and(|body| body.is_damaged || body.bases.iter().any(|base| base.is_unknown()))
    }

    pub(super) fn type_of(&mut self, expr: &'a Expr) -> Type {
        self.evaluator.unevaluated(expr, self.evaluator.scope).ty
    }

    /// Computes the need only where it matters: for what may be a constant of an enclosing
    /// function.
    fn operand(&mut self, expr: &'a Expr, need: impl FnOnce(&mut Self) -> Need) {
        let need = if self.may_be_constant(expr) {
            need(self)
        } else {
            Need::Value
        };
        self.expression(expr, need);
    }

    fn may_be_constant(&mut self, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => name
                .simple()
                .and_then(|name| self.outer_variable(name))
                .is_some_and(|it| it != Constness::RunTime),
            ExprKind::Member { object: inner, .. }
            | ExprKind::Subscript(inner, _)
            | ExprKind::Designated(_, inner) => self.may_be_constant(inner),
            ExprKind::Conditional(_, then, otherwise) => {
                self.may_be_constant(then) || self.may_be_constant(otherwise)
            }
            ExprKind::List(arguments) => arguments
                .values
                .iter()
                .any(|value| self.may_be_constant(value)),
            _ => false,
        }
    }

    pub(super) fn initializer(&mut self, variable: &'a Variable) {
        match &variable.initializer {
            Some(Initializer::Copy(value)) if variable.ty.holds_auto() => {
                self.expression(value, need_of(&variable.ty))
            }
            Some(Initializer::Copy(value)) => {
                self.construction(&variable.ty, std::slice::from_ref(value))
            }
            Some(Initializer::Arguments(arguments)) => {
                self.construction(&variable.ty, &arguments.values)
            }
            None => {}
        }
    }

    fn construction(&mut self, written: &'a TypeExpr, values: &'a [Expr]) {
        for (position, value) in values.iter().enumerate() {
            self.operand(value, |this| match written {
                TypeExpr::Named(name) => this.as_named_argument(name, values, position),
                _ if written.holds_auto() => need_of(written),
                _ => {
                    let ty = this.evaluator.resolve_type(written);
                    this.as_initializer(ty, values, position)
                }
            });
        }
    }

    fn call(&mut self, callee: &'a Expr, arguments: &'a Arguments) {
        match &callee.kind {
            ExprKind::Member { object, arrow, .. } => {
                self.expression(object, if *arrow { Need::Value } else { Need::Object })
            }
            _ => self.expression(callee, Need::Object),
        }
        if let Some(name) = callee
            .simple_name()
            .filter(|&name| is_macro_like(&name) && self.evaluator.find(name).is_none())
        {
            self.note_gap(callee.span, || {
                format!("`{name}` is not declared, and may be a macro")
            });
        }
        let values = arguments.values.as_slice();
        for (position, value) in values.iter().enumerate() {
            self.operand(value, |this| match &callee.kind {
                ExprKind::Name(name) => this.as_named_argument(name, values, position),
                ExprKind::Member {
                    object,
                    arrow,
                    name,
                } => {
                    let owner = this.type_of(object);
                    this.as_method_argument(
                        if *arrow {
                            this.evaluator.sema.types.element(owner)
                        } else {
                            owner
                        },
                        name,
                        values,
                        position,
                    )
                }
                _ => Need::Unknown,
            });
        }
    }
}
