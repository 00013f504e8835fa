//! Arrays and containers: regions whose elements are tracked where they are few.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, RegionId, RegionKind};

use super::{CallSite, Language, Models, Origin, Throws, UnseenCall};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::Holds;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// A region of elements. Without operands they are default-initialised.
    pub fn new_elements(
        &mut self,
        kind: RegionKind,
        element: Type,
        count: Size,
        operands: Option<&[Operand]>,
        span: Span,
    ) -> RegionId {
        let initialized = operands.is_some() || !self.sema().is_trivial(element);
        let region = self.machine().allocate(
            kind,
            element.unqualified(),
            Some(count.clone()),
            initialized,
            span,
        );
        let mut rest = operands.unwrap_or_default();
        let is_text = matches!(rest, [only] if only.form == Form::Value(Value::Empty)
            || self.types().is_any_array(only.ty) && matches!(only.form, Form::Value(Value::View(..))));
        if let Some(count) = self
            .machine()
            .tracks(element, &count)
            .filter(|_| !is_text || element.builtin().is_none())
        {
            let mut cells = Vec::with_capacity(count);
            for _ in 0..count {
                self.charge(1);
                let value = match operands {
                    Some(_) if !rest.is_empty() => self.cpp.consume(element, &mut rest, span),
                    Some(_) => self.cpp.construct(element, &[], &CallSite::at(span)),
                    None => self.cpp.default_value(element, span),
                };
                cells.push(self.machine().object_cell(element.unqualified(), value));
            }
            self.track(region, cells);
        } else if rest.is_empty() {
            self.construct_untracked(element, span);
        }
        for operand in rest {
            let value = if operand.list().is_some() {
                self.machine().peek(operand)
            } else {
                self.cpp.take(operand)
            };
            self.machine().escape(&value, span);
        }
        region
    }

    /// Applies the side effects of constructing untracked elements.
    pub(super) fn construct_untracked(&mut self, element: Type, span: Span) {
        if self.mode.is_live()
            && self.tables().class_of(element).is_some()
            && self.sema().holds(element) == Holds::Code
        {
            self.machine().branch(&Value::Unknown, span, |cpp, taken| {
                if taken {
                    let value = cpp.construct(element, &[], &CallSite::at(span));
                    Models::new(cpp).machine().escape(&value, span);
                }
                Value::Empty
            });
        }
    }

    /// Applies the side effects of destroying untracked elements.
    pub fn destroy_untracked(&mut self, element: Type, span: Span) {
        if self.mode.is_live() && self.sema().has_own_destructor(element) {
            self.cpp
                .call_unseen(UnseenCall::new(Origin::Program, "", &[], span));
        }
    }

    /// One object on the heap.
    pub fn new_object(&mut self, kind: RegionKind, ty: Type, value: Value, span: Span) -> RegionId {
        let region = self.machine().allocate(
            kind,
            ty.unqualified(),
            Some(Size::from(1)),
            value != Value::Uninitialized,
            span,
        );
        let cell = self.machine().object_cell(ty.unqualified(), value);
        self.track(region, vec![cell]);
        region
    }

    pub fn copy_elements(&mut self, source: RegionId, span: Span) -> RegionId {
        let (element, count) = (
            self.regions[source.0].element,
            self.machine().length_of(source),
        );
        let kind = self.graph[source].kind;
        self.machine().use_elements(
            &Place::start_of(source),
            AccessKind::Read,
            Some(&count),
            element,
            span,
        );
        let region = self
            .machine()
            .allocate(kind, element, Some(count), true, span);
        self.graph[region].external = false;
        if let Some(cells) = self.tracked_elements(source) {
            let copies = self.deeper(span, Vec::new(), |this| {
                cells
                    .iter()
                    .map(|&cell| this.cpp.copy_cell(cell, false, span))
                    .collect()
            });
            self.track(region, copies);
        }
        region
    }

    /// The target keeps its storage, which a buffer or a pointer may hold.
    pub fn assign_elements(&mut self, target: RegionId, source: RegionId, span: Span) {
        let count = self.machine().length_of(source);
        self.machine().set_length(target, count.clone(), span);
        let element = self.regions[target.0].element;
        self.machine().use_elements(
            &Place::start_of(target),
            AccessKind::Write,
            Some(&count),
            element,
            span,
        );
        match self
            .tracked_elements(source)
            .filter(|_| !self.regions[target.0].volatile)
        {
            Some(cells) => self.track(target, cells.to_vec()),
            None => self.machine().forget_contents(source, span),
        }
    }

    pub(super) fn container_method(
        &mut self,
        class: Class,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (start, count) = self.machine().elements(object)?;
        let element = self.types().element(object.ty);
        let pointer = |this: &mut Self, position: &Size, element: Type| {
            let place = this.machine().advance(&start, position, element, span);
            Operand::value(
                this.types_mut().pointer(element),
                Value::Pointer(place),
                span,
            )
        };
        let position = match (method, operands) {
            ("size", _) => return Some(Operand::integer(Type::SIZE, count, span)),
            ("capacity" | "max_size", _) => return Some(Operand::of_type(Type::SIZE, span)),
            ("empty", _) => {
                let is_empty = self
                    .cpp
                    .truth(&Operand::integer(Type::SIZE, count, span))
                    .negation();
                return Some(Operand::value(Type::BOOL, is_empty, span));
            }
            ("data" | "begin" | "cbegin", _) => {
                return Some(pointer(
                    self,
                    &Size::default(),
                    element.const_if(method == "cbegin"),
                ));
            }
            ("end" | "cend", _) => {
                return Some(pointer(self, &count, element.const_if(method == "cend")));
            }
            ("front", _) => Size::default(),
            ("back", _) => &count - &Size::from(1),
            ("at", [index]) => {
                self.cpp.may_throw(Throws::OnFailure, span);
                self.cpp.integer(index)
            }
            ("swap", [other]) => return self.swap(object, other, span),
            ("fill", [value]) => {
                self.publish(value);
                self.machine()
                    .use_elements(&start, AccessKind::Write, Some(&count), element, span);
                return Some(Operand::void(span));
            }
            ("resize", [count, ..]) if class == Class::Vector => {
                let region = self.storage_after_resize(object, start.region()?, count, span);
                return self.change_vector(region, method, operands, span);
            }
            ("emplace_back", _) if class == Class::Vector => {
                self.change_vector(start.region()?, method, operands, span)?;
                let added = self.container_method(class, object, "back", &[], span);
                return Some(added.unwrap_or(Operand::unknown(span)));
            }
            _ if class == Class::Vector => {
                return self.change_vector(start.region()?, method, operands, span);
            }
            _ => return None,
        };
        let pointer = pointer(self, &position, element);
        Some(self.machine().dereference(&pointer, span))
    }
}
