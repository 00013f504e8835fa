//! Creates closures.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{CaptureMode, ExprKind, Lambda, StatementKind, Symbol};

use super::Evaluator;
use super::unseen::hidden_copies::MEMBER_COPY;
use crate::machine::value::{ClosureValue, Operand, Place, Value};
use crate::sema::entities::{Certainty, Closure, ClosureId, Constness, Entity, Local};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub(super) fn make_closure(&mut self, lambda: &'a Lambda, span: Span) -> Operand {
        let scope = self.sema.scopes.open(self.scope, ScopeKind::Block);
        let closure = Closure {
            syntax: lambda,
            scope,
            this: self.frame.this.as_ref().map(|it| it.ty),
            made: Certainty::No,
            called: false,
        };
        let entity = self.sema().once_per_instance(lambda, scope, |sema| {
            let id = sema.entities.add_closure(closure);
            let vague = Vec::from_iter(sema.is_vague_scope(scope).then_some(Argument::Unknown));
            Entity::Type(sema.types.intern_with_parts(TypeKind::Closure(id), &vague))
        });
        let Entity::Type(ty) = entity else {
            return Operand::unknown(span);
        };
        let TypeKind::Closure(id) = *self.sema.types.kind(ty) else {
            return Operand::unknown(span);
        };
        self.note_closure(id);
        let mut closure = ClosureValue {
            id,
            scope,
            copies: Vec::new(),
            this: self.frame.this.clone(),
            owns_this: false,
        };
        self.capture_initializers(lambda, &mut closure);
        // A lambda that captures nothing by copy needs no list: its names are looked up in its
        // defining scope.
        if lambda.default == Some(CaptureMode::Copy)
            || lambda
                .captures
                .iter()
                .any(|it| it.mode == CaptureMode::Copy)
        {
            self.copy_captures(&mut closure);
        }
        self.machine()
            .temporary(ty, Value::Closure(Rc::new(closure)), span)
    }

    fn capture_initializers(&mut self, lambda: &'a Lambda, closure: &mut ClosureValue) {
        for (capture, initializer) in lambda
            .captures
            .iter()
            .filter_map(|it| Some((it, it.initializer.as_ref()?)))
        {
            let operand = self.evaluate(initializer);
            let (ty, place) = match capture.mode {
                CaptureMode::Reference => (
                    self.sema.types.reference(operand.ty),
                    self.machine().materialize(&operand),
                ),
                CaptureMode::Copy => {
                    let ty = self.sema.types.decay(operand.ty);
                    let value = self.convert(&operand, ty);
                    (ty, Place::Cell(self.machine().object_cell(ty, value)))
                }
            };
            if let Entity::Local(local) =
                self.machine()
                    .local(capture.name, ty, place, Constness::RunTime, capture.span)
            {
                self.sema
                    .scopes
                    .declare(closure.scope, capture.name, Entity::Local(local.clone()));
                closure.copies.push((capture.name, local));
            }
        }
    }

    fn copy_captures(&mut self, closure: &mut ClosureValue) {
        let captures = self.capture_list(closure.id);
        let mut fields = captures.fields.clone();
        if fields.iter().any(|it| it.element.is_some()) {
            // A pack's elements may be captured apart, and in any order.
            let first = |name| captures.fields.iter().position(|it| it.name == name);
            fields.sort_by_cached_key(|it| (first(it.name), it.element));
        }
        for capture in fields
            .iter()
            .filter(|it| !it.by_reference && !it.has_initializer)
        {
            let source = match (
                self.sema().find(closure.scope, capture.name, false),
                capture.element,
            ) {
                _ if capture.name == "this" => {
                    let Some(this) = closure.this.clone() else {
                        continue;
                    };
                    let value = self.take(&this);
                    closure.this = Some(Operand::place(
                        this.ty,
                        Place::Cell(self.machine().object_cell(this.ty, value)),
                        this.span,
                    ));
                    closure.owns_this = true;
                    continue;
                }
                (Some(Entity::Pack(elements)), Some(position)) => elements.get(position).cloned(),
                (entity, _) => entity,
            };
            if let Some(Entity::Local(local)) = source {
                let ty = self.sema.types.referee(local.ty);
                let value = self.take(&Operand::place(
                    ty,
                    self.machine.place_of(&local).clone(),
                    capture.span,
                ));
                let cell = self.machine().object_cell(ty, value);
                self.machine.store[cell].name = Some(capture.name);
                closure.copies.push((
                    capture.name,
                    Rc::new(Local {
                        ty,
                        storage: self.machine.add_storage(Place::Cell(cell)),
                        ..*local
                    }),
                ));
            }
        }
    }

    /// Declares the closure's own copies in the scope of one of its calls.
    pub(super) fn declare_copies(&mut self, closure: &ClosureValue, scope: ScopeId) {
        let is_const = self.sema.entities[closure.id].syntax.signature.is_const;
        for same_name in closure.copies.chunk_by(|a, b| a.0 == b.0) {
            let name = same_name[0].0;
            let seen_inside = |(_, local): &(Symbol, Rc<Local>)| {
                let ty: Type = local
                    .ty
                    .const_if(is_const && !self.sema.types.is_reference(local.ty));
                Entity::Local(Rc::new(Local {
                    ty,
                    is_const_copy: local.is_const_copy || ty != local.ty,
                    ..**local
                }))
            };
            let mut locals: Vec<Entity> = same_name.iter().map(seen_inside).collect();
            let entity = match self.sema().find(closure.scope, name, false) {
                Some(Entity::Pack(_)) => Entity::Pack(locals.into()),
                _ => locals.pop().unwrap_or(Entity::Unknown),
            };
            self.sema.scopes.declare(scope, name, entity);
        }
    }

    /// Every name that the lambda's body may refer to, including members.
    pub fn names_in_closure(&self, id: ClosureId) -> Vec<Symbol> {
        let mut names = Vec::new();
        self.sema.entities[id]
            .syntax
            .body
            .statements
            .iter()
            .for_each(|statement| collect_names(Node::Statement(statement), &mut names));
        names.sort_unstable_by_key(|name| name.as_str());
        names.dedup();
        names
    }
}

pub fn collect_names(node: Node<'_>, names: &mut Vec<Symbol>) {
    node.walk(&mut |node| {
        match node {
            Node::Name(name) => {
                names.extend(name.segments.iter().map(|segment| segment.identifier))
            }
            Node::Statement(statement) if let StatementKind::Unparsed(text) = &statement.kind => {
                names.extend(&text.identifiers)
            }
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Member { name, .. } => {
                    names.push(name.last());
                    if name.last().contains("memcpy") || name.last() == "copy" {
                        names.push(MEMBER_COPY.into());
                    }
                }
                ExprKind::This => names.push("this".into()),
                ExprKind::Unparsed(text) => names.extend(&text.identifiers),
                _ => {}
            },
            _ => {}
        }
        true
    });
}
