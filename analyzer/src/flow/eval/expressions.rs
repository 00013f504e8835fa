//! Evaluates an expression to an operand.

use std::rc::Rc;

use super::CallSite;
use crate::flow::Evaluator;
use crate::flow::graph::RegionKind;
use crate::flow::size::Size;
use crate::flow::value::{Form, Operand, Place, Value};
use crate::library::Kind;
use crate::sema::entities::{Constness, Entity, Local};
use crate::sema::types::{Argument, Type, TypeKind};
use crate::sema::walk::Node;
use crate::source::Span;
use crate::syntax::ast::*;

impl<'a> Evaluator<'a> {
    pub fn evaluate(&mut self, expr: &'a Expr) -> Operand {
        if self.gave_up() {
            return Operand::unknown(expr.span);
        }
        let mut operand = self.nested(|this| this.evaluate_kind(expr));
        operand.span = expr.span;
        operand
    }

    fn evaluate_kind(&mut self, expr: &'a Expr) -> Operand {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Integer(value, builtin) => Operand::integer(
                Type::of(builtin),
                Size::constant(builtin.wrap(value.into())),
                span,
            ),
            &ExprKind::Float(value, builtin) => {
                Operand::value(Type::of(builtin), Value::Float(value), span)
            }
            ExprKind::String(length) => Operand::value(
                self.types
                    .array(Type::of(Builtin::Char).constant(), length.checked_add(1)),
                Value::Empty,
                span,
            ),
            ExprKind::Null => Operand::value(Type::NULL, Value::Null, span),
            ExprKind::This => match self.this_object() {
                Some(this) => self.address_of(&this),
                None => Operand::unknown(span),
            },
            ExprKind::Name(name) => self.evaluate_name(name),
            ExprKind::Parenthesized(inner) | ExprKind::Expansion(inner) => self.evaluate(inner),
            ExprKind::Unary(operator, inner) => {
                let operand = match operator {
                    UnaryOperator::Plus | UnaryOperator::Minus | UnaryOperator::Complement => {
                        self.evaluate_promoted(inner)
                    }
                    _ => self.evaluate(inner),
                };
                self.unary(*operator, operand, span)
            }
            ExprKind::Binary(
                operator @ (BinaryOperator::And | BinaryOperator::Or),
                left,
                right,
            ) => {
                let left = self.evaluate(left);
                self.logical(*operator, left, right, self.scope)
            }
            ExprKind::Binary(operator, left, right) => {
                let evaluate = match operator {
                    BinaryOperator::Comma => Self::evaluate,
                    _ => Self::evaluate_promoted,
                };
                let (left, right) = (evaluate(self, left), evaluate(self, right));
                self.binary(*operator, left, right, span)
            }
            ExprKind::Assign(operator, left, right) => {
                let right = self.evaluate(right);
                self.assign_to(*operator, left, right, span)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], span)
            }
            ExprKind::Call(callee, arguments) => self.evaluate_call(callee, arguments, span),
            ExprKind::Construct(ty, arguments) => {
                let (ty, operands) = (
                    self.resolve_type(ty, self.scope),
                    self.evaluate_all(&arguments.values),
                );
                self.construct_temporary(ty, &operands, &CallSite::new(span, arguments))
            }
            ExprKind::Member {
                object,
                arrow,
                name,
            } => self.evaluate_member(object, *arrow, name),
            ExprKind::Subscript(object, index) => {
                let (object, index) = (self.evaluate(object), self.evaluate(index));
                self.subscript(object, index, span)
            }
            ExprKind::Cast(ty, value) => self.evaluate_cast(ty, value, span),
            ExprKind::SizeOf(operand) | ExprKind::AlignOf(operand) => {
                let ty = self.measured_type(operand);
                let wants_size = matches!(expr.kind, ExprKind::SizeOf(_));
                let bytes = self
                    .layout(self.types.referee(ty))
                    .map(|it| if wants_size { it.size } else { it.alignment });
                Operand::integer(
                    Type::SIZE,
                    bytes.map_or_else(Size::unknown_count, Size::from),
                    span,
                )
            }
            ExprKind::SizeOfPack(name) => {
                let length = self.pack_length(*name, self.scope);
                Operand::integer(
                    Type::SIZE,
                    length.map_or_else(Size::unknown_count, |length| Size::from(length as u64)),
                    span,
                )
            }
            ExprKind::New(new) => self.evaluate_new(new, span),
            ExprKind::Delete(pointer) => {
                let pointer = self.evaluate(pointer);
                self.delete(&pointer, span)
            }
            ExprKind::Throw(thrown) => {
                thrown.iter().for_each(|thrown| self.discard(thrown));
                self.stop(true, span);
                Operand::void(span)
            }
            ExprKind::Lambda(lambda) => self.make_closure(lambda, span),
            ExprKind::List(arguments) => Operand::value(
                Type::UNKNOWN,
                Value::List(self.evaluate_all(&arguments.values).into()),
                span,
            ),
            ExprKind::Designated(name, value) => Operand::value(
                Type::UNKNOWN,
                Value::Designated(*name, Rc::new(self.evaluate(value))),
                span,
            ),
            ExprKind::Fold(operator, left, right) => {
                self.fold_expression(*operator, left.as_deref(), right.as_deref(), span)
            }
            ExprKind::Opaque => {
                self.taint(Constness::Unknown);
                Operand::unknown(span)
            }
            ExprKind::Unparsed(text) => {
                self.run_unparsed(text);
                Operand::unknown(span)
            }
        }
    }

    fn assign_to(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr,
        value: Operand,
        span: Span,
    ) -> Operand {
        let ExprKind::Conditional(condition, then, otherwise) = &target.kind else {
            let target = self.evaluate(target);
            return self.assign(operator, target, value, span);
        };
        let condition = self.condition(condition);
        self.branch(&condition, span, |this, taken| {
            this.assign_to(
                operator,
                if taken { then } else { otherwise },
                value.clone(),
                span,
            );
            Value::Empty
        });
        Operand::unknown(span)
    }

    /// With packs expanded.
    pub(in crate::flow) fn evaluate_all(&mut self, exprs: &'a [Expr]) -> Vec<Operand> {
        let mut operands = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let scopes = match &expr.kind {
                ExprKind::Expansion(pattern) => {
                    self.expansion_scopes(Node::Expr(pattern), self.scope)
                }
                _ => None,
            };
            match scopes {
                Some(scopes) => operands.extend(
                    scopes
                        .into_iter()
                        .map(|scope| self.in_scope(scope, |this| this.evaluate(expr))),
                ),
                None => operands.push(self.evaluate(expr)),
            }
        }
        operands
    }

    /// A full expression whose value isn't used.
    pub(in crate::flow) fn discard(&mut self, expr: &'a Expr) {
        self.full_expression(expr.span, |this| {
            let operand = this.evaluate(expr);
            if operand.list().is_some() {
                this.escape_operand(&operand);
            }
        });
    }

    pub fn evaluate_name(&mut self, name: &'a Name) -> Operand {
        let entity = self.lookup(name, self.scope);
        self.entity_operand(entity, name)
    }

    pub(in crate::flow) fn entity_operand(&mut self, entity: Entity, name: &'a Name) -> Operand {
        let span = name.span;
        let known = |ty, value: Option<i128>| {
            Operand::value(ty, value.map_or(Value::Unknown, Value::number), span)
        };
        match entity {
            Entity::Local(local) => {
                if local.serial < self.constant.first_serial {
                    self.taint_by(&local);
                }
                if let Some(command) = &mut self.command {
                    command.note_variable(&local);
                }
                Operand::place(self.types.referee(local.ty), local.place.clone(), span)
            }
            Entity::Static(id) => {
                let arguments = self.explicit_arguments(name);
                let Some(local) = self.static_variable(id, arguments.as_deref(), span) else {
                    self.taint(Constness::Unknown);
                    return Operand::unknown(span);
                };
                self.taint_by(&local);
                self.note_static(&local);
                Operand::place(self.types.referee(local.ty), local.place.clone(), span)
            }
            Entity::Field(class, position) => match self.this_object() {
                Some(this) => self.field(&this, class, position, span),
                None => self.field(
                    &Operand::place(self.entities[class].ty, Place::Unknown, span),
                    class,
                    position,
                    span,
                ),
            },
            Entity::Constant(ty, value) => {
                known(ty, value.filter(|_| self.is_scalar(ty) || ty.is_unknown()))
            }
            Entity::Enumerator(id, position) => known(
                self.types.intern(TypeKind::Enum(id)),
                self.enumerator_value(id, position),
            ),
            Entity::Functions(all) => Operand::value(
                Type::UNKNOWN,
                Value::Functions(all, self.explicit_arguments(name).map(Rc::from)),
                span,
            ),
            Entity::Library(item, _) if matches!(item.kind, Kind::Trait) => {
                let arguments = self.explicit_arguments(name).unwrap_or_default();
                let (ty, value) = self
                    .trait_value(item, &arguments)
                    .unwrap_or((Type::UNKNOWN, None));
                known(ty, value)
            }
            Entity::Library(item, _) => self.library_object(item, name),
            Entity::Missing => Operand::of_type(Type::INVALID, span),
            _ => {
                self.taint(Constness::Unknown);
                Operand::unknown(span)
            }
        }
    }

    /// Naming a variable ends a constant expression, unless only its type can matter.
    fn taint_by(&mut self, local: &Local) {
        use crate::library::Class::{Array, IntegralConstant};
        match self.types.library_class(self.types.referee(local.ty)) {
            Some(Array | IntegralConstant) if self.types.is_reference(local.ty) => {
                self.taint(local.constness.min(Constness::Unknown))
            }
            Some(Array | IntegralConstant) => {}
            _ if local.constness == Constness::RunTime
                && self.layout(local.ty).is_some_and(|it| it.is_empty()) => {}
            _ if local.ty.is_unknown() => self.taint(local.constness.min(Constness::Unknown)),
            _ => self.taint(local.constness),
        }
    }

    pub(in crate::flow) fn explicit_arguments(&mut self, name: &'a Name) -> Option<Vec<Argument>> {
        name.last_arguments()
            .map(|written| self.resolve_arguments(written, self.scope))
    }

    pub(in crate::flow) fn this_object(&mut self) -> Option<Operand> {
        if self.depth() == self.constant.depth {
            self.taint(Constness::RunTime);
        }
        self.frame.this.clone()
    }

    fn measured_type(&mut self, operand: &'a TemplateArgument) -> Type {
        match &operand.kind {
            TemplateArgumentKind::Expression(expr) => self.unevaluated(expr, self.scope).ty,
            TemplateArgumentKind::Type(TypeExpr::Named(name))
                if self.lookup(name, self.scope).is_value() =>
            {
                self.tracking_constness(false, |this| this.evaluate_name(name).ty)
                    .0
            }
            TemplateArgumentKind::Type(ty) => self.resolve_type(ty, self.scope),
        }
    }

    fn evaluate_cast(&mut self, written: &'a TypeExpr, value: &'a Expr, span: Span) -> Operand {
        if let TypeExpr::Named(name) = written
            && self.lookup(name, self.scope).is_value()
        {
            let left = self.evaluate_name(name);
            return match misread_as_cast(value) {
                Some((operator, right)) => {
                    let right = self.evaluate(right);
                    self.binary(operator, left, right, span)
                }
                None => {
                    let argument = self.evaluate(value);
                    self.call_object(&left, &[argument], &CallSite::at(span))
                }
            };
        }
        let (ty, operand) = (self.resolve_type(written, self.scope), self.evaluate(value));
        self.cast(operand, ty, span)
    }

    fn evaluate_new(&mut self, new: &'a New, span: Span) -> Operand {
        self.taint(Constness::RunTime);
        let placement = self.evaluate_all(&new.placement);
        let count = new
            .count
            .as_ref()
            .map(|count| self.evaluate(count))
            .map(|count| self.integer(&count));
        let operands = new
            .arguments
            .as_ref()
            .map(|arguments| self.evaluate_all(&arguments.values));
        let site = new
            .arguments
            .as_ref()
            .map_or(CallSite::at(span), |arguments| {
                CallSite::new(span, arguments)
            });
        let (ty, place) = match count {
            Some(count) => {
                let ty = self.resolve_type(&new.ty, self.scope);
                (
                    ty,
                    Place::start_of(self.new_elements(
                        RegionKind::Heap,
                        ty,
                        count,
                        operands.as_deref(),
                        span,
                    )),
                )
            }
            None => {
                let (ty, value) = self.initial_value(&new.ty, operands.as_deref(), &site);
                (ty, Place::start_of(self.new_object(ty, value, span)))
            }
        };
        let pointer = self.types.pointer(ty);
        match placement
            .iter()
            .find(|operand| self.types.is_pointer(operand.ty))
        {
            Some(storage) => {
                self.escape_place(&place, true, span);
                let storage = self.pointer(storage);
                self.escape_place(&storage, true, span);
                Operand::value(pointer, Value::Pointer(storage), span)
            }
            None => Operand::value(pointer, Value::Pointer(place), span),
        }
    }

    fn delete(&mut self, pointer: &Operand, span: Span) -> Operand {
        match self.pointer(pointer) {
            place if let Some(region) = place.region() => self.destroy_region(region, span),
            place => self.escape_place(&place, true, span),
        }
        Operand::void(span)
    }

    fn fold_expression(
        &mut self,
        operator: BinaryOperator,
        left: Option<&'a Expr>,
        right: Option<&'a Expr>,
        span: Span,
    ) -> Operand {
        let mut parts = Vec::new();
        for side in left.into_iter().chain(right) {
            let scopes = self
                .expansion_scopes(Node::Expr(side), self.scope)
                .unwrap_or_else(|| vec![self.scope]);
            parts.extend(scopes.into_iter().map(|scope| (side, scope)));
        }
        let from_right =
            left.is_some_and(|left| !self.packs_in(Node::Expr(left), self.scope).is_empty());
        if from_right
            && !matches!(
                operator,
                BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Comma
            )
        {
            let operands: Vec<_> = parts
                .into_iter()
                .map(|(expr, scope)| self.in_scope(scope, |this| this.evaluate(expr)))
                .collect();
            let folded = operands
                .into_iter()
                .rev()
                .reduce(|right, left| self.binary(operator, left, right, span));
            return folded.unwrap_or(Operand::unknown(span));
        }
        let mut result: Option<Operand> = None;
        for (expr, scope) in parts {
            result = Some(match result {
                Some(left) if matches!(operator, BinaryOperator::And | BinaryOperator::Or) => {
                    self.logical(operator, left, expr, scope)
                }
                earlier => {
                    let right = self.in_scope(scope, |this| this.evaluate(expr));
                    match earlier {
                        Some(left) => self.binary(operator, left, right, span),
                        None => right,
                    }
                }
            });
        }
        result.unwrap_or(Operand {
            ty: Type::BOOL,
            form: Form::Value(Value::boolean(operator == BinaryOperator::And)),
            span,
        })
    }
}

/// In `(a) - b` and its kin, the operator and right operand that were parsed as the operand of a cast.
fn misread_as_cast(value: &Expr) -> Option<(BinaryOperator, &Expr)> {
    let ExprKind::Unary(operator, right) = &value.kind else {
        return None;
    };
    let operator = match operator {
        UnaryOperator::Plus => BinaryOperator::Add,
        UnaryOperator::Minus => BinaryOperator::Subtract,
        UnaryOperator::Dereference => BinaryOperator::Multiply,
        UnaryOperator::AddressOf => BinaryOperator::BitAnd,
        _ => return None,
    };
    Some((operator, right))
}
