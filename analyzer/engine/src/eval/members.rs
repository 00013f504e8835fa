//! Member access.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Builtin, Expr, ExprKind, Name, Symbol};

use super::Evaluator;
use crate::library::Class;
use crate::machine::value::Operand;
use crate::sema::entities::{ClassId, Entity};
use crate::sema::types::Type;

/// How many `operator->` calls one arrow may go through.
const MAX_ARROWS: usize = 8;
/// The deepest nesting of anonymous unions and structs.
const MAX_ANONYMOUS_DEPTH: usize = 8;

impl<'a> Evaluator<'a> {
    /// The object before the dot, or the one that the pointer before the arrow points to.
    pub(super) fn member_owner(&mut self, object: &'a Expr, arrow: bool) -> Operand {
        let mut operand = self.evaluate(object);
        if !arrow {
            return operand;
        }
        for _ in 0..MAX_ARROWS {
            match self
                .sema
                .class_of(operand.ty)
                .and_then(|_| self.overloaded("->", std::slice::from_ref(&operand), object.span))
            {
                Some(pointer) => operand = pointer,
                None => break,
            }
        }
        self.machine().dereference(&operand, object.span)
    }

    pub(super) fn member_entity(&mut self, owner: Type, name: &'a Name) -> Entity {
        match name.segments.len() {
            1 => self.sema().find_in_type(owner, name.last()),
            _ => self.lookup(name),
        }
    }

    pub(super) fn evaluate_member(
        &mut self,
        object: &'a Expr,
        arrow: bool,
        name: &'a Name,
    ) -> Operand {
        let before = self.machine.constant.constness;
        let owner = self.member_owner(object, arrow);
        let entity = self.member_entity(owner.ty, name);
        if let (&Entity::Field(class, position), true) = (&entity, self.sema.is_watching()) {
            let scope = self.scope;
            let verdict = self.sema().field_access(class, position, scope);
            self.sema.judge(verdict);
        }
        if matches!(
            entity,
            Entity::Static(_) | Entity::Constant(..) | Entity::Enumerator(..)
        ) {
            self.machine.constant.constness = before;
        }
        self.member_operand(&owner, entity, name)
    }

    pub(super) fn member_operand(
        &mut self,
        owner: &Operand,
        entity: Entity,
        name: &'a Name,
    ) -> Operand {
        match (
            entity,
            self.sema.types.library_class(owner.ty),
            name.last().as_str(),
        ) {
            (Entity::Field(class, position), ..) => self.field(owner, class, position, name.span),
            (_, Some(Class::Pair), "first") => self.machine().tuple_element(owner, 0, name.span),
            (_, Some(Class::Pair), "second") => self.machine().tuple_element(owner, 1, name.span),
            (
                entity @ (Entity::Static(_)
                | Entity::Constant(..)
                | Entity::Enumerator(..)
                | Entity::Missing),
                ..,
            ) => self.entity_operand(entity, name),
            _ => (self.anonymous_member(owner, name))
                .unwrap_or_else(|| self.machine().unknown_part(owner, &[], name.span)),
        }
    }

    /// A member of an anonymous union or struct in the owner's class.
    pub(super) fn anonymous_member(&mut self, owner: &Operand, name: &Name) -> Option<Operand> {
        let path = self.anonymous_path(owner.ty, name.simple()?, MAX_ANONYMOUS_DEPTH)?;
        let member =
            |whole: Operand, (class, position)| self.field(&whole, class, position, name.span);
        Some(path.into_iter().rev().fold(owner.clone(), member))
    }

    /// The fields that lead to the member, innermost first.
    fn anonymous_path(
        &mut self,
        ty: Type,
        name: Symbol,
        depth: usize,
    ) -> Option<Vec<(ClassId, usize)>> {
        let (class, body) = (self.sema.class_of(ty)?, self.sema().body_of(ty)?);
        body.fields
            .iter()
            .enumerate()
            .find_map(|(position, field)| {
                let mut path = match field.name {
                    own if own == name => Vec::new(),
                    own if own.is_empty() => {
                        self.anonymous_path(field.ty, name, depth.checked_sub(1)?)?
                    }
                    _ => return None,
                };
                path.push((class, position));
                Some(path)
            })
    }

    pub(super) fn field(
        &mut self,
        object: &Operand,
        class: ClassId,
        position: usize,
        span: Span,
    ) -> Operand {
        let (owner, Some(body)) = (self.sema.entities[class].ty, self.sema().class_body(class))
        else {
            return Operand::unknown(span);
        };
        let Some(field) = body.fields.get(position) else {
            return Operand::unknown(span);
        };
        let whole = self.machine().materialize(object);
        let whole = self.machine().view_as(whole, object.ty, owner);
        let place = self
            .machine()
            .part(&whole, owner, body.bases.len() + position, span);
        if let Some(cell) = place.cell().filter(|_| self.machine.planning.is_on) {
            self.machine.name_member(whole.cell(), cell, field.name);
        }
        let ty = if body.syntax.union {
            field.ty.volatile()
        } else {
            field.ty
        };
        let mut member = self.machine().member_at(object, place, ty, span);
        if field.syntax.specifiers.is_mutable {
            member.ty = member.ty.without_const();
        }
        if let Some(width) = &field.syntax.bit_width {
            self.last_bit_field = Some((span, self.constant_integer(width, body.scope)));
        }
        if body.syntax.union || field.syntax.bit_width.is_some() {
            member.ty = field.ty.const_if(object.ty.is_const());
            // What one member of a union holds can be read through any other.
            let overlaid = if body.syntax.union {
                whole.cell()
            } else {
                member.cell()
            };
            overlaid
                .into_iter()
                .for_each(|cell| self.machine().clobber(cell, span));
        }
        member
    }

    /// Evaluates an operand of arithmetic, promoting a bit-field that fits in `int`.
    pub(super) fn evaluate_promoted(&mut self, expr: &'a Expr) -> Operand {
        let operand = self.evaluate(expr);
        let (ExprKind::Name(name) | ExprKind::Member { name, .. }) = &expr.kind else {
            return operand;
        };
        let Some((_, width)) = self.last_bit_field.take().filter(|it| it.0 == name.span) else {
            return operand;
        };
        let ty = match (operand.ty.builtin(), width) {
            (None, _) | (_, Some(33..)) => return operand,
            (_, None) => Type::UNKNOWN,
            (Some(builtin), Some(32)) if builtin.is_unsigned() => Type::of(Builtin::UnsignedInt),
            _ => Type::INT,
        };
        self.cast(operand, ty, expr.span)
    }
}
