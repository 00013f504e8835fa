//! Resolves calls, and inlines the program's own functions and lambdas.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::*;
use syclcheck_graph::Call;
use syclcheck_graph::kernel_code::{self as code, Label};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::machine::value::{ClosureValue, Value};
use crate::models::CallSite;
use crate::sema::entities::{Callee, Entity, FunctionId, InstanceId};
use crate::sema::overload::{Candidate, Resolution};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type, TypeKind};

/// A function that is being inlined.
#[derive(Default)]
pub struct Frame {
    pub this: Option<Term>,
    pub call: Option<Rc<Call>>,
    /// The name of the function's `nd_item` parameter.
    pub item: Option<Symbol>,
    pub break_to: Option<Label>,
    pub continue_to: Option<Label>,
    /// The labels that a `goto` here can jump forward to.
    pub labels: Vec<(Symbol, Label)>,
    return_to: Option<Label>,
    /// The declared result type, or `None` if it is deduced.
    result_type: Option<Type>,
    result: Option<Term>,
}

impl<'a> Recorder<'_, 'a> {
    pub(super) fn call(&mut self, callee: &'a Expr, arguments: &'a Arguments, span: Span) -> Term {
        let (object, arrow, name) = match &callee.kind {
            ExprKind::Name(name) => return self.call_name(name, arguments, span),
            ExprKind::Member {
                object,
                arrow,
                name,
            } => (object, *arrow, name),
            _ => {
                let (object, terms) =
                    (self.expression(callee), self.expressions(&arguments.values));
                return self.call_object(&object, &terms, span);
            }
        };
        let owner = self.member_owner(object, arrow);
        let (explicit, terms) = (
            self.cpp.explicit_arguments(name),
            self.expressions(&arguments.values),
        );
        let entity = self.cpp.member_entity(owner.ty, name);
        match entity {
            Entity::Field(..) | Entity::Static(_) => {
                let member = self.member(&owner, entity, name);
                self.call_object(&member, &terms, span)
            }
            Entity::Functions(all) => {
                self.call_functions(&all, explicit.as_deref(), Some(&owner), &terms, span)
            }
            _ if name.last() == "operator()" => self.call_object(&owner, &terms, span),
            _ => {
                let owner = self.as_library_base(&owner);
                self.call_library_method(&owner, name.last(), explicit.as_deref(), &terms, span)
            }
        }
    }

    fn call_name(&mut self, name: &'a Name, arguments: &'a Arguments, span: Span) -> Term {
        let (entity, terms) = (self.cpp.lookup(name), self.expressions(&arguments.values));
        if entity.is_type() {
            let deduced = self.deduced_class(name, &terms);
            let ty = deduced.unwrap_or_else(|| self.cpp.named_type(entity, name));
            return self.construct(ty, &terms, span);
        }
        if matches!(
            entity,
            Entity::Local(_)
                | Entity::Static(_)
                | Entity::Field(..)
                | Entity::Constant(..)
                | Entity::Address(..)
        ) {
            let object = self.named(entity, name);
            return self.call_object(&object, &terms, span);
        }
        let (explicit, operands) = (self.cpp.explicit_arguments(name), self.operands(&terms));
        let (explicit, this) = (explicit.as_deref(), self.frame.this.clone());
        let functions = self.cpp.callable_functions(&entity, name, &operands);
        let receiver = this.as_ref().map(|it| it.ty);
        let resolution =
            (self.cpp.sema()).resolve_overload(&functions, explicit, receiver, &operands);
        match (
            resolution,
            self.cpp.library_callee(&entity, name, &operands),
        ) {
            (Resolution::Chosen(chosen), item)
                if item.is_none() || chosen.is_plausible_beside_library() =>
            {
                self.invoke(&chosen, this.as_ref(), None, &terms, span)
            }
            (_, None) if !functions.is_empty() => {
                self.call_functions(&functions, explicit, this.as_ref(), &terms, span)
            }
            (_, item) => {
                let is_library = item.is_some()
                    || matches!(entity, Entity::UnlistedLibrary | Entity::LibraryMember(..));
                let explicit = explicit.unwrap_or_default();
                self.call_library(name.last(), item, explicit, &terms, span)
                    .unwrap_or_else(|| match is_library {
                        true => self.call_unmodelled(item, explicit, &terms, span),
                        false => self.call_unseen(&terms, Type::UNKNOWN, span),
                    })
            }
        }
    }

    /// Class template argument deduction. None unless the name is a class template without
    /// arguments.
    pub(super) fn deduced_class(&mut self, name: &'a Name, terms: &[Term]) -> Option<Type> {
        let entity = self.cpp.lookup(name);
        let template = self.cpp.sema.bare_template(&entity, name)?;
        let (operands, site) = (self.operands(terms), CallSite::at(name.span));
        Some(self.cpp.construct_deduced(template, &operands, &site).0)
    }

    pub(super) fn call_functions(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        object: Option<&Term>,
        terms: &[Term],
        span: Span,
    ) -> Term {
        let (operands, receiver) = (self.operands(terms), object.map(|it| self.operand(it)));
        let mut sema = self.cpp.sema();
        let receiver = receiver.map(|it| sema.object_type(&it));
        let chosen = match sema.resolve_overload(functions, explicit, receiver, &operands) {
            Resolution::Chosen(chosen) => Some(chosen),
            Resolution::NoneViable => sema.only_possibility(functions, explicit, &operands),
            Resolution::Ambiguous => None,
        };
        match chosen {
            Some(chosen) => self.invoke(&chosen, object, None, terms, span),
            None => {
                let is_member = |&id: &FunctionId| self.cpp.sema.entities[id].class.is_some();
                let object = object.filter(|_| functions.iter().any(is_member));
                let all: Vec<Term> = object.into_iter().chain(terms).cloned().collect();
                self.call_unseen(&all, Type::UNKNOWN, span)
            }
        }
    }

    /// `object(terms)`.
    pub(super) fn call_object(&mut self, object: &Term, terms: &[Term], span: Span) -> Term {
        if let Some(class) = self.cpp.sema.class_of(object.ty)
            && let Entity::Functions(all) =
                self.cpp.sema().find_in_class(class, "operator()".into())
        {
            return self.call_functions(&all, None, Some(object), terms, span);
        }
        let operands = self.operands(terms);
        match object.object() {
            Some(Object::Closure(closure, this))
                if let Some(chosen) =
                    self.cpp
                        .sema()
                        .candidate(Callee::Closure(closure.id), &[], &operands) =>
            {
                self.invoke(&chosen, this.as_deref(), Some(closure), terms, span)
            }
            Some(Object::Functions(all, explicit)) => {
                self.call_functions(all, explicit.as_deref(), None, terms, span)
            }
            _ if self.class(object.ty) == Some(Class::Empty) && !terms.is_empty() => {
                let digest = self.digest_all(terms);
                self.digested(terms[0].ty.unqualified(), digest, span)
            }
            _ => self.call_unseen(
                &[std::slice::from_ref(object), terms].concat(),
                Type::UNKNOWN,
                span,
            ),
        }
    }

    /// Whether code that is passed the term can call a barrier with it.
    pub(super) fn may_hold_group(&mut self, term: &Term) -> bool {
        let is_class = matches!(
            self.types().kind(term.ty),
            TypeKind::Class(_) | TypeKind::Closure(_)
        );
        term.ty.is_unknown()
            || self.is_work_item(term.ty)
            || is_class && !self.cpp.sema().is_plain_data(term.ty)
            || is_class && self.cpp.sema().size_of(term.ty) == Some(1)
    }

    /// Records a call of unseen code, which may take any argument by reference.
    pub(super) fn call_unseen(&mut self, terms: &[Term], result: Type, span: Span) -> Term {
        let may_wait = terms.is_empty() || terms.iter().any(|it| self.may_hold_group(it));
        for term in terms {
            match (&term.form, term.object()) {
                (Form::Variable(object), _) if !term.ty.is_const() => self.clobber(object),
                (_, Some(object)) => self.escape_referents(object),
                _ => {}
            }
        }
        if may_wait {
            self.out.push(code::Statement::Unseen);
        }
        match self.types().referee(result) {
            referee if referee != result => Term::new(referee, Form::Memory(OPAQUE), span),
            _ => self.digested(result, OPAQUE, span),
        }
    }

    pub(super) fn invoke(
        &mut self,
        chosen: &Candidate,
        object: Option<&Term>,
        closure: Option<&ClosureValue>,
        terms: &[Term],
        span: Span,
    ) -> Term {
        let instance = self.cpp.sema().instance_of(chosen);
        let instance = self.cpp.sema().linked_instance(instance, chosen);
        self.cpp.absorb_joined_units();
        let terms = self.with_default_arguments(chosen, terms);
        let function = match self.cpp.sema.entities[instance].callee {
            Callee::Function(id) => Some(self.cpp.sema.entities[id]),
            Callee::Closure(_) => None,
        };
        let this = match function {
            None => object.cloned(),
            Some(function) => function.class.zip(object).map(|(class, object)| {
                let ty = self.cpp.sema.entities[class].ty;
                let base = self.as_base(object, ty).unwrap_or_else(|| object.clone());
                let ty = base
                    .ty
                    .unqualified()
                    .const_if(function.syntax.signature.is_const);
                Term::new(ty, self.bind(&base), object.span)
            }),
        };
        if let (Some(function), Some(this), [source]) = (function, &this, &terms[..])
            && matches!(function.syntax.body, FunctionBody::Defaulted)
            && function.syntax.name.last() != "operator=="
        {
            let source = self.convert(source, this.ty);
            let value = self.take(&source);
            match (function.syntax.signature.result.is_none(), this.object()) {
                (true, Some(Object::Record(parts))) => parts
                    .iter()
                    .zip(value.parts())
                    .for_each(|(to, from)| drop(to.replace(from))),
                _ => self.store(this, &value),
            }
            return this.clone();
        }
        let parameters = self.cpp.sema.entities[instance].parameters.clone();
        let arguments: Vec<Term> = (terms.iter().zip(parameters.iter()))
            .map(|(term, &ty)| self.initialized(term, ty))
            .collect();
        if self.cpp.body(instance).is_none() || self.active.contains(&instance) {
            let result = self.cpp.declared_result(instance).unwrap_or(Type::UNKNOWN);
            let all: Vec<Term> = this.into_iter().chain(arguments).collect();
            return self.call_unseen(&all, result, span);
        }
        let call = match function {
            Some(function) if !self.active.is_empty() => Some(Rc::new(Call {
                callee: function.syntax.name.last().as_str().into(),
                is_template: false,
                site: self.site(span),
            })),
            _ => self.frame.call.clone(),
        };
        self.inline(instance, this, closure, arguments, call, span)
    }

    /// `arguments` are the parameters' objects.
    pub(super) fn inline(
        &mut self,
        instance: InstanceId,
        this: Option<Term>,
        closure: Option<&ClosureValue>,
        arguments: Vec<Term>,
        call: Option<Rc<Call>>,
        span: Span,
    ) -> Term {
        let Some(body) = self.cpp.body(instance) else {
            return Term::opaque(Type::UNKNOWN, span);
        };
        let callee = self.cpp.sema.entities[instance].callee;
        let function = match callee {
            Callee::Function(id) => Some(self.cpp.sema.entities[id].syntax),
            Callee::Closure(_) => None,
        };
        self.inlined.extend(function.map(std::ptr::from_ref));
        let (_, signature, _) = self.cpp.sema.callee_parts(callee);
        let scope = self.cpp.call_scope(instance, closure);
        closure
            .into_iter()
            .for_each(|it| self.cpp.declare_copies(it, scope));
        let is_item = |(_, term): &(&Parameter, &Term)| self.class(term.ty) == Some(Class::NdItem);
        let item = signature.parameters.iter().zip(&arguments).find(is_item);
        let frame = Frame {
            call,
            item: item.and_then(|(parameter, _)| parameter.name),
            result_type: self.cpp.declared_result(instance),
            ..Frame::default()
        };
        self.declare_parameters(&signature.parameters, arguments, scope);
        let outer = std::mem::replace(&mut self.frame, frame);
        self.active.push(instance);
        self.with_this(this.clone(), |recorder| {
            recorder.in_scope(scope, |recorder| {
                if let Some((constructor, this)) = function
                    .filter(|it| it.signature.result.is_none())
                    .zip(this)
                {
                    recorder.initialize_members(constructor, &this);
                }
                recorder.labelled(false, span, |recorder, end| {
                    recorder.frame.return_to = Some(end);
                    recorder.block(body);
                })
            })
        });
        self.active.pop();
        match std::mem::replace(&mut self.frame, outer).result {
            Some(Term {
                ty,
                form: Form::Temporary(object),
                ..
            }) => self.end_result(ty, object, span),
            Some(result) => Term { span, ..result },
            None => Term::void(span),
        }
    }

    fn with_default_arguments(&mut self, chosen: &Candidate, terms: &[Term]) -> Vec<Term> {
        let mut all = terms.to_vec();
        let (head, signature, home) = self.cpp.sema.callee_parts(chosen.callee);
        let missing = signature.parameters.iter().skip(terms.len());
        for default in missing.filter_map(|it| it.default.as_ref()) {
            let scope = self.cpp.sema.scopes.open(home, ScopeKind::Parameters);
            if let Some(head) = head {
                self.cpp
                    .sema()
                    .bind_parameters(head, &chosen.arguments, scope);
            }
            all.push(self.in_scope(scope, |this| this.expression(default)));
        }
        all
    }

    fn declare_parameters(
        &mut self,
        written: &'a [Parameter],
        arguments: Vec<Term>,
        scope: ScopeId,
    ) {
        let pack_length = (arguments.len() + 1).saturating_sub(written.len());
        let mut given = arguments.into_iter();
        for parameter in written {
            let name = parameter.name.unwrap_or_default();
            let local = |term| self.local(name, term, None, parameter.span);
            let entity = match parameter.pack {
                true => Entity::Pack(given.by_ref().take(pack_length).map(local).collect()),
                false => given.next().map_or(Entity::Unknown, local),
            };
            self.cpp.sema.scopes.declare(scope, name, entity);
        }
    }

    pub(super) fn return_statement(&mut self, returned: Option<&'a Expr>) {
        if let Some(expr) = returned {
            let term = self.expression(expr);
            let earlier = self.frame.result.take();
            let declared = self.frame.result_type.unwrap_or(Type::UNKNOWN);
            let referee = self.types().referee(declared);
            let is_value = referee == declared
                || referee.is_const()
                    && self.cpp.sema.is_scalar(referee)
                    && !matches!(term.form, Form::Memory(_));
            self.frame.result = Some(match is_value {
                true => self.return_value(&term, referee, earlier),
                false => self.return_reference(&term, referee, earlier),
            });
        }
        self.frame
            .return_to
            .into_iter()
            .for_each(|end| self.out.leave(end));
    }

    fn return_value(&mut self, term: &Term, ty: Type, earlier: Option<Term>) -> Term {
        let converted = self.initialized(term, ty);
        match earlier {
            None => Term::new(
                converted.ty,
                Form::Temporary(self.make_result(&converted)),
                term.span,
            ),
            Some(earlier) if matches!(earlier.form, Form::Temporary(_)) => {
                let value = self.load(&converted);
                self.store(&earlier, &value);
                earlier
            }
            Some(earlier) => self.unknown_part(&earlier, ty, term.span),
        }
    }

    fn return_reference(&mut self, term: &Term, ty: Type, earlier: Option<Term>) -> Term {
        let referent = self.referent(term, ty);
        match (earlier, &referent.form) {
            (None, &Form::Memory(pointer)) => Term {
                form: Form::Memory(self.out.result(pointer)),
                ..referent
            },
            (None, _) => referent,
            (Some(earlier), &Form::Memory(from)) if let Form::Memory(to) = earlier.form => {
                self.out.assign(to, from);
                earlier
            }
            (Some(earlier), _) => {
                self.unknown_part(&earlier, ty, term.span);
                self.unknown_part(&referent, ty, term.span)
            }
        }
    }

    pub(super) fn lambda(&mut self, lambda: &'a Lambda, span: Span) -> Term {
        let made = self.cpp.make_closure(lambda, span);
        let Value::Closure(closure) = self.cpp.machine().peek(&made) else {
            return Term::opaque(made.ty, span);
        };
        for copies in closure.copies.chunk_by(|a, b| a.0 == b.0) {
            let name = copies[0].0;
            let capture = lambda.captures.iter().find(|it| it.name == name);
            let sources: Vec<Option<Term>> = match (
                capture.and_then(|it| it.initializer.as_ref()),
                self.cpp.find(name),
            ) {
                (Some(initializer), _) => vec![Some(self.expression(initializer))],
                (None, Some(Entity::Pack(elements))) => elements
                    .iter()
                    .map(|it| self.variable_of(it, span))
                    .collect(),
                (None, entity) => vec![entity.and_then(|it| self.variable_of(&it, span))],
            };
            for ((_, copy), source) in copies.iter().zip(sources) {
                if let Some(source) = source {
                    let form = self.initialized(&source, copy.ty).form;
                    self.variables.insert(copy.storage.0, form);
                }
            }
        }
        let this = self.frame.this.clone().map(|this| match closure.owns_this {
            true => self.initialized(&this, this.ty),
            false => this,
        });
        Term::new(
            made.ty,
            Form::Temporary(Object::Closure(closure, this.map(Rc::new))),
            span,
        )
    }

    pub(super) fn variable_of(&self, entity: &Entity, span: Span) -> Option<Term> {
        let Entity::Local(local) = entity else {
            return None;
        };
        let form = self.variables.get(&local.storage.0)?.clone();
        Some(Term::new(self.types().referee(local.ty), form, span))
    }

    /// Unseen code may call the lambda, and so write the variables that it captures by reference.
    pub(super) fn escape_captures(&mut self, closure: &ClosureValue) {
        for name in self.cpp.names_in_closure(closure.id) {
            let entity = self.cpp.sema().find(closure.scope, name, false);
            if let Some(term) = entity.and_then(|it| self.variable_of(&it, Span::default()))
                && let Form::Variable(object @ (Object::Scalar(_) | Object::Record(_))) = &term.form
                && !term.ty.is_const()
                && closure.copies.iter().all(|(copied, _)| *copied != name)
            {
                self.escape(object);
            }
        }
    }
}
