//! Initialises the bases and members of an object.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Initializer};

use super::Evaluator;
use crate::ledger::Metered;
use crate::machine::value::{CellId, Form, Operand, Place, Value};
use crate::models::CallSite;
use crate::sema::entities::{ClassBody, Field};
use crate::sema::types::{Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub(super) fn initialize_aggregate(
        &mut self,
        cell: CellId,
        body: &ClassBody<'a>,
        operands: Option<&[Operand]>,
        site: &CallSite<'a>,
    ) {
        let mut rest = operands.unwrap_or_default();
        self.initialize_parts(cell, &mut |this, position, part| {
            let field = position
                .checked_sub(body.bases.len())
                .and_then(|position| body.fields.get(position));
            let ty = this.machine.store[part].ty;
            let value = match rest.first().map(|first| &first.form) {
                Some(Form::Value(Value::Designated(name, _)))
                    if field.is_none_or(|field| field.name != *name) =>
                {
                    return false;
                }
                Some(Form::Value(Value::Designated(_, value))) => {
                    rest = &rest[1..];
                    this.convert(value, ty)
                }
                Some(_) => this.consume(ty, &mut rest, site.span),
                None if operands.is_some()
                    && field.is_none_or(|field| field.syntax.initializer.is_none()) =>
                {
                    this.construct(ty, &[], site)
                }
                None => return false,
            };
            this.machine.store.set(part, value);
            this.machine().adopt_bases(part);
            true
        });
        rest.iter()
            .for_each(|extra| self.machine().escape_operand(extra));
    }

    /// Initialises a member from the front of the operands. An aggregate without braces takes several.
    pub fn consume(&mut self, ty: Type, rest: &mut &[Operand], span: Span) -> Value {
        let Some((first, after)) = rest.split_first() else {
            return Value::Unknown;
        };
        if !self.elides_braces(ty, first) {
            *rest = after;
            return self.convert(first, ty);
        }
        let (taken, after) = rest.split_at(self.operands_taken(ty, rest).max(1));
        *rest = after;
        self.construct(ty, taken, &CallSite::braced(span))
    }

    /// Whether the operand initialises only the first part of an aggregate of this type.
    fn elides_braces(&mut self, ty: Type, operand: &Operand) -> bool {
        let is_aggregate = self.sema.types.is_any_array(ty)
            || (self.sema().body_of(ty))
                .is_some_and(|body| body.constructors.is_empty() && !body.inherits_constructors);
        // A string literal initialises a whole array of characters.
        let is_text = matches!(self.sema.types.kind(operand.ty), TypeKind::Array(..))
            && self.sema.types.element(ty).builtin().is_some();
        is_aggregate
            && operand.list().is_none()
            && !is_text
            && (self.sema.is_scalar(operand.ty) || self.sema().rank(operand, ty).is_none())
    }

    /// How many of the operands a member of this type takes.
    fn operands_taken(&mut self, ty: Type, operands: &[Operand]) -> usize {
        if operands
            .first()
            .is_none_or(|first| !self.elides_braces(ty, first))
        {
            return operands.len().min(1);
        }
        let element = self.sema.types.element(ty);
        let parts = match (self.sema().size_of(ty), self.sema().part_types(ty)) {
            (Some(_), Some(parts)) => parts,
            (bytes, _) => {
                let length = bytes.zip(self.sema().size_of(element));
                let length = length.and_then(|(all, each)| all.checked_div(each));
                vec![element; length.map_or(1, |it| operands.len().min(it as usize))]
            }
        };
        let is_union = self.sema().body_of(ty).is_some_and(|it| it.syntax.union);
        let initialised = if is_union { 1 } else { parts.len() };
        let add = |taken, part| taken + self.operands_taken(part, &operands[taken..]);
        parts.into_iter().take(initialised).fold(0, add)
    }

    /// Offers each base and member to `custom`, and default-initializes those that it declines.
    pub(super) fn initialize_parts(
        &mut self,
        cell: CellId,
        custom: &mut dyn FnMut(&mut Self, usize, CellId) -> bool,
    ) {
        let ty = self.machine.store[cell].ty;
        let (Some(body), Value::Record(parts)) = (
            self.sema().body_of(ty),
            self.machine.store[cell].value.clone(),
        ) else {
            return;
        };
        let span = body.syntax.span;
        for (position, &part) in parts.iter().enumerate() {
            let field = position
                .checked_sub(body.bases.len())
                .and_then(|position| body.fields.get(position));
            let first = self.first_unnamed();
            if !custom(self, position, part) {
                let outer = self
                    .frame
                    .this
                    .replace(Operand::place(ty, Place::Cell(cell), span));
                self.in_scope(body.scope, |this| {
                    this.initialize_default(part, field, span)
                });
                self.frame.this = outer;
            }
            if let Some(field) = field {
                self.name_objects(
                    &self.machine.store[part].value.clone(),
                    field.name,
                    first,
                    None,
                );
            }
        }
        // The members of a union share their bytes, so none of them keeps a value.
        if body.syntax.union {
            parts
                .iter()
                .for_each(|&part| self.machine().clobber(part, span));
            parts.iter().for_each(|&part| {
                self.machine.store[part].ty = self.machine.store[part].ty.volatile()
            });
        }
    }

    fn initialize_default(&mut self, part: CellId, field: Option<&Field<'a>>, span: Span) {
        let span = field.map_or(span, |field| field.syntax.span);
        self.full_expression(span, |this| {
            match field.and_then(|field| field.syntax.initializer.as_ref()) {
                Some(Initializer::Copy(expr)) => {
                    let operand = this.evaluate(expr);
                    let value = this.convert(&operand, this.machine.store[part].ty);
                    this.machine.store.set(part, value);
                }
                Some(Initializer::Arguments(arguments)) => {
                    let operands = this.evaluate_all(&arguments.values);
                    this.construct_part(part, Some(&operands), &CallSite::new(span, arguments));
                }
                None => this.construct_part(part, None, &CallSite::at(span)),
            }
        });
    }

    pub(super) fn construct_part(
        &mut self,
        part: CellId,
        operands: Option<&[Operand]>,
        site: &CallSite<'a>,
    ) {
        let ty = self.machine.store[part].ty;
        let copies = matches!(operands, Some([only]) if only.ty.unqualified() == ty.unqualified());
        if self.sema.class_of(ty).is_some() && !copies {
            let record = self.machine().blank_record(ty, Value::Uninitialized);
            self.machine.store.set(part, record);
            self.machine().adopt_bases(part);
            return self.deeper(site.span, (), |this| {
                this.construct_in(part, operands, site)
            });
        }
        let value = match operands {
            Some(operands) => self.construct(ty, operands, site),
            None => self.default_value(ty, site.span),
        };
        self.machine.store.set(part, value);
        self.machine().adopt_bases(part);
    }

    /// The member initializers of a constructor, in the scope of its parameters.
    pub(super) fn run_member_initializers(&mut self, syntax: &'a ast::Function, cell: CellId) {
        let ty = self.machine.store[cell].ty;
        let Some(body) = self.sema().body_of(ty) else {
            return;
        };
        if !matches!(self.machine.store[cell].value, Value::Record(_))
            && !self.instantiation.launchers.is_empty()
        {
            // The object is a caller's, whose members are unknown. Their initializers are still compiled.
            self.visit_untaken(syntax, |this| {
                let record = this.machine().blank_record(ty, Value::Uninitialized);
                if matches!(record, Value::Record(_)) {
                    let cell = this.machine().object_cell(ty, record);
                    this.run_member_initializers(syntax, cell);
                }
            });
        }
        let mut targets = Vec::new();
        let mut initializers = Vec::new();
        for (name, arguments) in &syntax.member_initializers {
            let is_field = body
                .fields
                .iter()
                .any(|field| Some(field.name) == name.simple());
            let (pattern, scope) = (Node::Name(name), self.scope);
            let each = (!is_field)
                .then(|| {
                    self.sema()
                        .joint_expansion_scopes(pattern, &arguments.values, scope)
                })
                .flatten();
            initializers.extend(
                each.unwrap_or(vec![scope])
                    .into_iter()
                    .map(|scope| (name, arguments, scope)),
            );
        }
        for (name, arguments, scope) in initializers {
            let position = match body
                .fields
                .iter()
                .position(|field| Some(field.name) == name.simple())
            {
                Some(position) => Some(body.bases.len() + position),
                None => {
                    let entity = self.sema().lookup(name, scope);
                    let named = self.sema().named_type(entity, name, scope).unqualified();
                    if named == ty.unqualified() {
                        return self.full_expression(name.span, |this| {
                            let operands = this.evaluate_all(&arguments.values);
                            this.construct_in(
                                cell,
                                Some(&operands),
                                &CallSite::new(name.span, arguments),
                            );
                        });
                    }
                    body.bases.iter().position(|&base| base == named)
                }
            };
            targets.push((position, name.span.to(arguments.span), arguments, scope));
        }
        self.initialize_parts(cell, &mut |this, position, part| {
            let Some(&(_, span, arguments, scope)) =
                targets.iter().find(|target| target.0 == Some(position))
            else {
                return false;
            };
            this.full_expression(span, |this| {
                let operands = this.in_scope(scope, |this| this.evaluate_all(&arguments.values));
                this.construct_part(part, Some(&operands), &CallSite::new(span, arguments));
            });
            true
        });
        for (_, span, arguments, scope) in targets.into_iter().filter(|target| target.0.is_none()) {
            let operands = self.in_scope(scope, |this| this.evaluate_all(&arguments.values));
            self.unknown_call("", &operands, Type::VOID, span);
        }
    }
}
