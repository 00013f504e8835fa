//! The members of objects, and their construction.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, Initializer};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::sema::entities::{ClassBody, ClassId};
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

impl<'a> Recorder<'_, 'a> {
    /// The base, member or lane at this position, whose declared type is `ty`.
    pub(super) fn part_of(&mut self, whole: &Term, position: usize, ty: Type, span: Span) -> Term {
        let part = whole.object().and_then(|object| object.part(position));
        let form = match (&whole.form, part) {
            (_, Some(Object::Reference(form))) => Form::clone(&form),
            _ if self.types().is_reference(ty) => Form::Memory(OPAQUE),
            (&Form::Memory(pointer), _) => {
                let offset = self.offset_of(whole.ty, position, ty);
                let offset = offset.map_or(OPAQUE, |it| self.out.constant(it as i64));
                let one = self.out.constant(1);
                Form::Memory(self.out.advance(pointer, offset, one))
            }
            (Form::Value(_), Some(part)) => Form::Value(part),
            (_, Some(part)) => Form::Variable(part),
            (_, None) => return self.unknown_part(whole, ty, span),
        };
        let ty = match self.types().referee(ty) {
            referee if referee != ty => referee,
            _ if whole.ty.is_volatile() => ty.volatile(),
            _ => ty.const_if(whole.ty.is_const()),
        };
        Term::new(ty, form, span)
    }

    /// An unidentified part of the object, which may be assigned.
    pub(super) fn unknown_part(&mut self, whole: &Term, ty: Type, span: Span) -> Term {
        if let (Form::Variable(object), false) = (&whole.form, whole.ty.is_const()) {
            self.escape(object);
        }
        Term::new(self.types().referee(ty), Form::Memory(OPAQUE), span)
    }

    fn offset_of(&mut self, whole: Type, position: usize, part: Type) -> Option<u64> {
        self.cpp.sema().layout(whole)?;
        match self.cpp.sema.class_of(whole) {
            Some(class) => self.cpp.sema.entities[class].offsets.get(position).copied(),
            None if matches!(self.class(whole), Some(Class::Pair | Class::Tuple)) => None,
            None => Some(self.cpp.sema().size_of(part)? * position as u64),
        }
    }

    /// None unless `base` is a proper base of the term's class, with one way to it.
    pub(super) fn as_base(&mut self, term: &Term, base: Type) -> Option<Term> {
        self.cpp.sema.class_of(term.ty)?;
        let path = self.cpp.sema().base_path(term.ty, base)?;
        (!path.is_empty() && self.cpp.sema().is_only_path(term.ty, &path, base)).then_some(())?;
        let mut part = term.clone();
        for position in path {
            let ty = *self.cpp.sema().body_of(part.ty)?.bases.get(position)?;
            part = self.part_of(&part, position, ty, term.span);
        }
        Some(part)
    }

    /// The term's library base class, or the term itself if it has none.
    pub(super) fn as_library_base(&mut self, term: &Term) -> Term {
        let body = self.cpp.sema().body_of(term.ty);
        let mut bases = body.iter().flat_map(|body| body.bases.iter().copied());
        let base = bases.find(|&base| self.class(base).is_some());
        base.and_then(|base| self.as_base(term, base))
            .unwrap_or_else(|| term.clone())
    }

    pub(super) fn field(
        &mut self,
        object: &Term,
        class: ClassId,
        position: usize,
        span: Span,
    ) -> Term {
        let body = self.cpp.sema().class_body(class);
        let Some((body, field)) =
            (body.as_ref()).and_then(|it| Some((it, it.fields.get(position)?)))
        else {
            return self.unknown_part(object, Type::UNKNOWN, span);
        };
        let owner = self.cpp.sema.entities[class].ty;
        let whole = match self.as_base(object, owner) {
            Some(base) => base,
            None if object.ty.unqualified() == owner.unqualified() => object.clone(),
            None => return self.unknown_part(object, field.ty, span),
        };
        match field.syntax.bit_width {
            Some(_) => Term::new(field.ty, Form::Memory(OPAQUE), span),
            None => self.part_of(&whole, body.bases.len() + position, field.ty, span),
        }
    }

    /// `T(terms)` or `T{terms}`.
    pub(super) fn construct(&mut self, ty: Type, terms: &[Term], span: Span) -> Term {
        let is_scalar = self.cpp.sema.is_scalar(ty);
        match (self.types().kind(ty), terms) {
            (_, [only]) if is_scalar || self.types().is_reference(ty) => self.cast(only, ty, span),
            (_, [only]) if ty.is_unknown() && self.cpp.sema.is_scalar(only.ty) => {
                Term::value(only.ty, self.load(only), span)
            }
            (_, [only]) if only.ty.unqualified() == ty.unqualified() => {
                Term::new(ty, Form::Temporary(self.take(only)), span)
            }
            (_, []) if is_scalar => Term::scalar(ty, self.out.constant(0), span),
            _ if self.types().is_any_array(ty) => {
                terms.iter().for_each(|term| self.give_away(term));
                Term::new(ty, Form::Temporary(self.make_object(ty, None, span)), span)
            }
            (TypeKind::Class(_), _) => self.construct_class(ty, Some(terms), span),
            (TypeKind::Library(..), _) => self.construct_library(ty, terms, span),
            _ => {
                terms.iter().for_each(|term| self.give_away(term));
                Term::opaque(ty, span)
            }
        }
    }

    /// Reads the term, and lets what it refers to escape.
    pub(super) fn give_away(&mut self, term: &Term) {
        match &term.form {
            Form::List(elements) => elements.iter().for_each(|it| self.give_away(it)),
            _ => {
                let object = self.load(term);
                self.escape_referents(&object);
            }
        }
    }

    /// An object without an initializer.
    pub(super) fn default_object(&mut self, ty: Type, span: Span) -> Object {
        let made = match self.class(ty) {
            _ if self.cpp.sema.class_of(ty).is_some() => self.construct_class(ty, None, span),
            Some(Class::Id) => self.construct(ty, &[], span),
            _ => return self.make_object(ty, None, span),
        };
        self.take(&made)
    }

    fn construct_class(&mut self, ty: Type, terms: Option<&[Term]>, span: Span) -> Term {
        let object = match self.part_types(ty) {
            Some(parts) => Object::record(parts.iter().map(|_| Object::Empty)),
            None => Object::Empty,
        };
        let this = Term::new(ty.unqualified(), Form::Variable(object.clone()), span);
        self.deeper((), |recorder| recorder.construct_in(&this, terms));
        Term::new(ty, Form::Temporary(object), span)
    }

    fn construct_in(&mut self, this: &Term, terms: Option<&[Term]>) {
        let (given, span) = (terms.unwrap_or_default(), this.span);
        let Some(body) = self.cpp.sema().body_of(this.ty) else {
            return drop(self.call_unseen(given, Type::VOID, span));
        };
        let operands = self.operands(given);
        match (self.cpp.sema()).resolve_overload(&body.constructors, None, None, &operands) {
            Resolution::Chosen(chosen) => drop(self.invoke(&chosen, Some(this), None, given, span)),
            Resolution::NoneViable if body.inherits_constructors && !given.is_empty() => self
                .initialize_parts(this, &mut |recorder, position, ty| {
                    (position == 0).then(|| recorder.construct(ty, given, span))
                }),
            Resolution::NoneViable if given.is_empty() || self.cpp.sema.is_aggregate(&body) => {
                self.initialize_aggregate(this, &body, terms)
            }
            _ => drop(self.call_unseen(given, Type::VOID, span)),
        }
    }

    fn initialize_aggregate(&mut self, this: &Term, body: &ClassBody<'a>, terms: Option<&[Term]>) {
        let mut rest = terms.unwrap_or_default();
        // After brace elision, it is unknown which part an element initializes.
        let mut is_lost = false;
        self.initialize_parts(this, &mut |recorder, position, ty| {
            let field = (position.checked_sub(body.bases.len())).and_then(|it| body.fields.get(it));
            let Some((first, after)) = rest.split_first().filter(|_| !is_lost) else {
                let has_default = field.is_some_and(|it| it.syntax.initializer.is_some());
                return match terms {
                    _ if is_lost => Some(recorder.digested(ty, OPAQUE, this.span)),
                    Some(_) if !has_default => Some(recorder.construct(ty, &[], this.span)),
                    _ => None,
                };
            };
            let value = match &first.form {
                Form::Designated(name, _) if field.is_none_or(|it| it.name != *name) => {
                    return None;
                }
                Form::Designated(_, value) => Term::clone(value),
                _ => first.clone(),
            };
            let is_aggregate = recorder.types().is_any_array(ty)
                || (recorder.cpp.sema().body_of(ty)).is_some_and(|it| it.constructors.is_empty());
            is_lost = is_aggregate && recorder.cpp.sema.is_scalar(value.ty);
            rest = after;
            Some(match is_lost {
                true => recorder.digested(ty, OPAQUE, this.span),
                false => value,
            })
        });
    }

    /// Initialises each base and member from what `given` has for it, or else by its default.
    fn initialize_parts(
        &mut self,
        this: &Term,
        given: &mut dyn FnMut(&mut Self, usize, Type) -> Option<Term>,
    ) {
        let (Some(body), Some(types), Some(Object::Record(parts))) = (
            self.cpp.sema().body_of(this.ty),
            self.part_types(this.ty),
            this.object(),
        ) else {
            return;
        };
        for (position, (part, ty)) in parts.iter().zip(types).enumerate() {
            let field = (position.checked_sub(body.bases.len())).and_then(|it| body.fields.get(it));
            let initializer = field.and_then(|it| it.syntax.initializer.as_ref());
            let value = given(self, position, ty).or_else(|| {
                let initializer = initializer?;
                Some(self.with_this(Some(this.clone()), |recorder| {
                    recorder.in_scope(body.scope, |it| it.initial_value(initializer, ty))
                }))
            });
            let object = match value.map(|value| self.initialized(&value, ty).form) {
                Some(form) if self.types().is_reference(ty) => Object::Reference(Rc::new(form)),
                Some(Form::Variable(object)) => object,
                _ => self.default_object(ty, this.span),
            };
            part.replace(object);
        }
    }

    pub(super) fn initial_value(&mut self, initializer: &'a Initializer, ty: Type) -> Term {
        match initializer {
            Initializer::Copy(expr) => self.expression(expr),
            Initializer::Arguments(arguments) => self.construct_from(ty, arguments),
        }
    }

    fn construct_from(&mut self, ty: Type, arguments: &'a ast::Arguments) -> Term {
        match &self.expressions(&arguments.values)[..] {
            [only] if self.types().is_reference(ty) || ty.is_unknown() => only.clone(),
            terms => self.construct(ty, terms, arguments.span),
        }
    }

    /// The member initializers of a constructor, in the scope of its parameters.
    pub(super) fn initialize_members(&mut self, syntax: &'a ast::Function, this: &Term) {
        let Some(body) = self.cpp.sema().body_of(this.ty) else {
            return;
        };
        let mut targets = Vec::new();
        for (name, arguments) in &syntax.member_initializers {
            let field = (body.fields.iter()).position(|it| Some(it.name) == name.simple());
            if let Some(position) = field {
                targets.push((Some(body.bases.len() + position), arguments));
                continue;
            }
            let entity = self.cpp.lookup(name);
            let named = self.cpp.named_type(entity, name).unqualified();
            if named == this.ty.unqualified() {
                let terms = self.expressions(&arguments.values);
                return self.construct_in(this, Some(&terms));
            }
            targets.push((body.bases.iter().position(|&it| it == named), arguments));
        }
        self.initialize_parts(this, &mut |recorder, position, ty| {
            let (_, arguments) = targets.iter().find(|it| it.0 == Some(position))?;
            Some(recorder.construct_from(ty, arguments))
        });
    }
}
