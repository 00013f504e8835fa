//! The state of a walk through a lambda, and how a use of a variable becomes a capture.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use crate::eval::Evaluator;
use crate::machine::value::Place;
use crate::sema::captures::{CaptureField, Captures, Gap};
use crate::sema::entities::{Callee, Constness, Entity, Local};
use crate::sema::scope::ScopeKind;
use crate::sema::types::Type;

/// Whether a use needs the variable itself (an odr-use), or only its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Value,
    Object,
    Unknown,
}

pub(super) struct Pending {
    pub name: Symbol,
    pub span: Span,
    pub need: Need,
    pub constness: Constness,
    /// Before it instantiated the enclosing generic lambda, Clang saw that only the value is
    /// needed.
    pub settled: Option<bool>,
}

pub(super) struct Walker<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub lambda: &'a Lambda,
    pub this: Option<Type>,
    pub captures: Captures,
    /// Locals with this serial number or a later one are the lambda's own.
    pub first_serial: u32,
    /// The uses that wait for the end of the full expression.
    pub pending: Vec<Pending>,
    pub is_generic: bool,
    /// The names that depend on a generic lambda's parameters.
    pub dependent: Vec<Symbol>,
    pub expression_depends: bool,
    /// The walk is inside a right fold, which Clang expands from its last element.
    pub reversed: bool,
    /// The innermost operation around the current expression.
    pub operation: Option<&'a Expr>,
    /// How many arms of an `if constexpr` with an unknown condition enclose the current statement.
    pub doubt: u32,
    /// The position of the first attribute that hasn't been passed yet.
    pub next_attribute: usize,
}

impl<'e, 'a> Walker<'e, 'a> {
    pub(super) fn new(
        evaluator: &'e mut Evaluator<'a>,
        lambda: &'a Lambda,
        this: Option<Type>,
    ) -> Self {
        let start = (lambda.introducer.file, lambda.introducer.start);
        let is_earlier = |it: &&Attribute| (it.span.file, it.span.start) < start;
        Walker {
            first_serial: evaluator.sema.scopes.serial(),
            next_attribute: evaluator.attributes.partition_point(is_earlier),
            evaluator,
            lambda,
            this,
            captures: Captures::default(),
            pending: Vec::new(),
            is_generic: false,
            dependent: Vec::new(),
            expression_depends: false,
            reversed: false,
            operation: None,
            doubt: 0,
        }
    }

    pub(super) fn run(mut self) -> Captures {
        self.explicit_captures();
        self.lambda_body(self.lambda);
        self.captures
    }

    fn explicit_captures(&mut self) {
        for capture in &self.lambda.captures {
            let first = self.captures.fields.len();
            self.add(capture.name, capture.mode, capture.span, true);
            for field in &mut self.captures.fields[first..] {
                (field.is_explicit, field.has_initializer) = (true, capture.initializer.is_some());
            }
        }
    }

    fn add(&mut self, name: Symbol, mode: CaptureMode, span: Span, is_certain: bool) {
        if let Some(earlier) = self
            .captures
            .fields
            .iter_mut()
            .find(|field| field.name == name)
        {
            earlier.is_certain |= is_certain;
            return;
        }
        let by_reference = mode == CaptureMode::Reference;
        let types: Vec<(Option<usize>, Type)> = match self.evaluator.find(name) {
            _ if name == "this" => vec![(None, self.this.unwrap_or(Type::UNKNOWN))],
            Some(Entity::Pack(elements)) => elements
                .iter()
                .map(local_type)
                .enumerate()
                .map(|(at, ty)| (Some(at), ty))
                .collect(),
            entity => vec![(None, entity.as_ref().map_or(Type::UNKNOWN, local_type))],
        };
        let in_order: Vec<_> = if self.reversed {
            types.into_iter().rev().collect()
        } else {
            types
        };
        for (element, ty) in in_order {
            let ty = match (by_reference, name == "this") {
                (true, true) => self.evaluator.sema.types.pointer(ty),
                (true, false) => self.evaluator.sema.types.reference(ty),
                (false, _) => self.evaluator.sema.types.referee(ty),
            };
            let field = CaptureField {
                name,
                element,
                ty,
                by_reference,
                is_explicit: false,
                has_initializer: false,
                is_certain,
                span,
            };
            self.captures.fields.push(field);
        }
    }

    /// The names that are captured or about to be, in order.
    pub(super) fn captured_names(&self) -> Vec<Symbol> {
        let mut names = Vec::new();
        let waiting = self
            .pending
            .iter()
            .filter(|it| it.constness == Constness::RunTime)
            .map(|it| it.name);
        for name in self
            .captures
            .fields
            .iter()
            .map(|field| field.name)
            .chain(waiting)
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub(super) fn note_gap(&mut self, span: Span, reason: impl FnOnce() -> String) {
        self.captures.gap.get_or_insert_with(|| Gap {
            reason: reason(),
            span,
        });
    }

    pub(super) fn capture(&mut self, name: Symbol, span: Span, is_certain: bool) {
        let is_new = self.lambda.default.is_some()
            && self.captures.fields.iter().all(|field| field.name != name);
        if is_new && self.doubt > 0 {
            self.note_gap(span, || {
                format!("`{name}` is used under an `if constexpr` whose condition is unknown")
            });
        } else if is_new && !is_certain {
            self.note_gap(span, || {
                format!("whether this use of the constant `{name}` captures it is unknown")
            });
        }
        if let Some(mode) = self.lambda.default {
            self.add(
                name,
                if name == "this" {
                    CaptureMode::Reference
                } else {
                    mode
                },
                span,
                is_certain && self.doubt == 0,
            );
        }
    }

    pub(super) fn in_block(&mut self, run: impl FnOnce(&mut Self)) {
        let (outer, dependent) = (self.evaluator.scope, self.dependent.len());
        self.evaluator.scope = self.evaluator.sema.scopes.open(outer, ScopeKind::Block);
        run(self);
        self.evaluator.scope = outer;
        self.dependent.truncate(dependent);
    }

    fn lambda_body(&mut self, lambda: &'a Lambda) {
        let outer = (
            std::mem::take(&mut self.pending),
            self.is_generic,
            self.expression_depends,
        );
        self.in_block(|this| {
            let scope = this.evaluator.scope;
            for name in lambda
                .template
                .iter()
                .flat_map(|head| &head.parameters)
                .filter_map(|parameter| parameter.name)
            {
                this.evaluator.sema.scopes.declare(
                    scope,
                    name,
                    Entity::Constant(Type::UNKNOWN, None),
                );
                this.dependent.push(name);
                this.is_generic = true;
            }
            for parameter in &lambda.signature.parameters {
                if parameter.ty.holds_auto() || this.depends(Node::Type(&parameter.ty)) {
                    this.dependent.extend(parameter.name);
                    this.is_generic = true;
                }
                let ty = this.evaluator.sema().resolve_type(&parameter.ty, scope);
                this.declare(parameter.name.unwrap_or_default(), ty, parameter.span);
            }
            let first = lambda
                .body
                .statements
                .first()
                .map_or(lambda.body.end, |first| first.span);
            this.attributes_before(first, true);
            lambda
                .body
                .statements
                .iter()
                .for_each(|statement| this.statement(statement));
        });
        (self.pending, self.is_generic, self.expression_depends) = outer;
    }

    pub(super) fn declare(&mut self, name: Symbol, ty: Type, span: Span) {
        let serial = self.evaluator.sema.scopes.serial();
        let local = Local {
            ty,
            declared: ty,
            is_const_copy: false,
            storage: self.evaluator.machine.add_storage(Place::Unknown),
            constness: Constness::RunTime,
            span,
            serial,
        };
        self.evaluator.sema.scopes.declare(
            self.evaluator.scope,
            name,
            Entity::Local(Rc::new(local)),
        );
    }

    pub(super) fn depends(&self, node: Node<'a>) -> bool {
        let is_dependent =
            |name: &Name| name.first().is_some_and(|it| self.dependent.contains(&it));
        !self.dependent.is_empty() && node.any_name(is_dependent)
    }

    pub(super) fn nested_lambda(&mut self, lambda: &'a Lambda) {
        self.expression_depends |= self.is_generic;
        self.in_block(|this| {
            for capture in &lambda.captures {
                match &capture.initializer {
                    Some(value) => {
                        this.expression(
                            value,
                            if capture.mode == CaptureMode::Copy {
                                Need::Value
                            } else {
                                Need::Object
                            },
                        );
                        let ty = this.evaluator.unevaluated(value, this.evaluator.scope).ty;
                        this.declare(capture.name, ty, capture.span);
                    }
                    None if capture.name == "this"
                        || this.outer_variable(capture.name).is_some() =>
                    {
                        this.capture(capture.name, capture.span, true)
                    }
                    None => {}
                }
            }
            this.lambda_body(lambda);
        });
    }

    /// The variable's constness, if the name belongs to an enclosing function.
    pub(super) fn outer_variable(&mut self, name: Symbol) -> Option<Constness> {
        match self.evaluator.find(name)? {
            Entity::Local(local) if local.serial < self.first_serial => Some(local.constness),
            Entity::Pack(elements) => match elements.first()? {
                Entity::Local(local) if local.serial < self.first_serial => {
                    Some(Constness::RunTime)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn use_variable(
        &mut self,
        name: Symbol,
        constness: Constness,
        need: Need,
        span: Span,
    ) {
        if self.reversed && self.is_generic {
            self.note_gap(span, || {
                format!("the order of the captures of `{name}` in this fold is not known")
            });
        }
        match constness {
            Constness::RunTime if !self.is_generic => self.capture(name, span, true),
            _ => {
                let settled = if need == Need::Value {
                    self.is_settled(name)
                } else {
                    Some(false)
                };
                self.pending.push(Pending {
                    name,
                    span,
                    need,
                    constness,
                    settled,
                });
            }
        }
    }

    /// Whether the constant lies outside an enclosing generic lambda, and the operation that it is an
    /// operand of depends on no lambda's parameters.
    fn is_settled(&mut self, name: Symbol) -> Option<bool> {
        let evaluator = &*self.evaluator;
        let is_generic_lambda = |&scope: &_| match evaluator.sema.scopes.kind(scope) {
            ScopeKind::Call(id) => {
                let instance = &evaluator.sema.entities[id];
                matches!(instance.callee, Callee::Closure(_)) && !instance.arguments.is_empty()
            }
            _ => false,
        };
        let Some(enclosing) = evaluator
            .sema
            .scopes
            .outwards(evaluator.scope)
            .find(is_generic_lambda)
            .filter(|_| self.is_generic)
        else {
            return Some(false);
        };
        let inside = evaluator.sema.scopes.opened_at(enclosing)..self.first_serial;
        let mut is_inside = |name| match self.evaluator.find(name) {
            Some(Entity::Local(local)) => inside.contains(&local.serial),
            _ => false,
        };
        if is_inside(name) {
            return Some(false);
        }
        let operation = Node::Expr(self.operation?);
        // A variable of the enclosing lambda may or may not have had a dependent type.
        let is_open = operation.any_name(|name| name.first().is_some_and(&mut is_inside));
        if self.depends(operation) {
            Some(false)
        } else {
            (!is_open).then_some(true)
        }
    }

    pub(super) fn use_this(&mut self, span: Span) {
        if self.this.is_some() {
            self.use_variable("this".into(), Constness::RunTime, Need::Object, span);
        }
    }

    pub(super) fn full_expression(&mut self, node: Node<'a>, run: impl FnOnce(&mut Self)) {
        self.expression_depends = self.depends(node);
        run(self);
        for Pending {
            name,
            span,
            need,
            constness,
            settled,
        } in std::mem::take(&mut self.pending)
        {
            match (constness, need) {
                (Constness::RunTime, _) => self.capture(name, span, true),
                _ if self.expression_depends && settled != Some(true) => {
                    self.capture(name, span, settled.is_some())
                }
                (Constness::Constant, Need::Value) => {}
                // Unless the variable is a constant, even its position in the capture order is
                // unknown.
                (constness, need) => self.capture(
                    name,
                    span,
                    constness == Constness::Constant && need == Need::Object,
                ),
            }
        }
    }
}

fn local_type(entity: &Entity) -> Type {
    match entity {
        Entity::Local(local) => local.ty,
        _ => Type::UNKNOWN,
    }
}
