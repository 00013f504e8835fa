//! `sycl::buffer`.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::*;

use super::indices::product;
use super::{CallSite, Language, Models};
use crate::library::Class;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn deduce_buffer(&mut self, operands: &[Operand]) -> Vec<Argument> {
        let first = operands.first().map_or(Type::UNKNOWN, |first| first.ty);
        if self.types().library_class(first) == Some(Class::Buffer) {
            return self.types().library_arguments(first).to_vec();
        }
        let dimensions = match operands.get(1).filter(|second| !self.is_properties(second)) {
            Some(second)
                if !self.tables().points(second.ty)
                    && self.types().library_class(second.ty) != Some(Class::Empty) =>
            {
                self.dimensions_given(second)
            }
            _ => usize::from(!first.is_unknown()),
        };

        let allocator = operands
            .iter()
            .skip(1)
            .find(|it| self.types().library_class(it.ty) == Some(Class::Empty));
        let element = Argument::Type(self.types().element(first).unqualified());
        [element, Argument::dimensions(dimensions)]
            .into_iter()
            .chain(allocator.map(|it| Argument::Type(it.ty.unqualified())))
            .collect()
    }

    pub(super) fn buffer_dimensions(&self, ty: Type) -> usize {
        self.types()
            .value_argument(ty, 1)
            .and_then(|count| usize::try_from(count).ok())
            .filter(|&count| count <= 3)
            .unwrap_or(0)
    }

    fn add_buffer(
        &mut self,
        ty: Type,
        source: BufferSource,
        range: Vec<Size>,
        span: Span,
    ) -> BufferId {
        let element = self.types().element(ty);
        let buffer = Buffer {
            name: None,
            site: self.site(span),
            source,
            range,
            element_bytes: self.sema().size_of(element),
            element_type: (!self.types().is_vague(element))
                .then(|| self.tables().show_type(element)),
            use_host_ptr: false,
            external: false,
            spelling: None,
        };
        self.graph.buffers.push(buffer);
        BufferId(self.graph.buffers.len() - 1)
    }

    pub(super) fn unknown_buffer(&mut self, ty: Type, from_caller: bool, span: Span) -> Value {
        let range = self
            .unknown_index(self.buffer_dimensions(ty))
            .unwrap_or_default();
        let buffer = self.add_buffer(ty, BufferSource::Unknown, range.to_vec(), span);
        self.graph[buffer].external = true;
        if !from_caller {
            self.emit(Event::Escape(Object::Buffer(buffer)), span);
        }
        Value::Buffer(buffer)
    }

    pub(super) fn construct_buffer(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Value {
        let span = site.span;
        let properties = self.given_properties(operands, Owner::Buffer, ListKind::Plain, span);
        let is_extra = |operand: &Operand| {
            self.is_properties(operand)
                || operand.list().is_some_and(<[_]>::is_empty)
                || matches!(
                    self.types().library_class(operand.ty),
                    Some(Class::Empty | Class::Inert)
                )
        };
        let main: Vec<Operand> = operands
            .iter()
            .filter(|operand| !is_extra(operand))
            .cloned()
            .collect();
        let Some((source, range, roles)) = self.buffer_source(ty, &main, span) else {
            self.decline_construction(ty, operands, span);
            return self.unknown_buffer(ty, false, span);
        };
        let buffer = self.add_buffer(ty, source, range, span);
        let role =
            |operand: &Operand| match main.iter().position(|other| other.span == operand.span) {
                Some(position) => roles.get(position).copied().unwrap_or(Role::Other),
                None if self.is_properties(operand) => Role::Properties,
                None => Role::Other,
            };
        let arguments = operands
            .iter()
            .map(|operand| (role(operand), operand.span))
            .collect();
        self.graph[buffer].spelling = spelling(site, arguments);
        self.graph[buffer].use_host_ptr =
            properties.is_some_and(|list| list.holds_named("use_host_ptr") == Some(true));
        self.count_buffer(buffer);
        self.emit(Event::CreateBuffer(buffer), span);
        Value::Buffer(buffer)
    }

    fn buffer_source(
        &mut self,
        ty: Type,
        operands: &[Operand],
        span: Span,
    ) -> Option<(BufferSource, Vec<Size>, &'static [Role])> {
        let dimensions = self.buffer_dimensions(ty);
        let class = |this: &Self, operand: &Operand| this.types().library_class(operand.ty);
        match operands {
            [parent, offset, range] if class(self, parent) == Some(Class::Buffer) => {
                let Value::Buffer(parent) = self.machine().peek(parent) else {
                    return None;
                };
                let (offset, range) = (
                    self.sizes(offset, dimensions).to_vec(),
                    self.sizes(range, dimensions).to_vec(),
                );
                Some((
                    BufferSource::Sub { parent, offset },
                    range,
                    &[Role::Buffer, Role::Offset, Role::Range],
                ))
            }
            [first, last] if self.tables().points(first.ty) && self.tables().points(last.ty) => {
                let (start, end) = (self.machine().pointer(first), self.machine().pointer(last));
                let element = self.types().element(first.ty);
                let count = self.machine().distance(&start, &end, element);
                self.machine().use_elements(
                    &start,
                    AccessKind::Read,
                    count.as_ref(),
                    element,
                    span,
                );
                let source = BufferSource::Host {
                    view: self.machine().host_view(&start, span),
                    form: HostForm::Iterators,
                };
                Some((
                    source,
                    vec![count.unwrap_or_else(Size::unknown_count)],
                    &[Role::HostData, Role::HostData],
                ))
            }
            [data, range]
                if self.tables().points(data.ty)
                    || matches!(
                        class(self, data),
                        Some(Class::SharedPointer | Class::UniquePointer)
                    ) =>
            {
                let (source, roles): (_, &[Role]) = match data.ty == Type::NULL {
                    true => (BufferSource::Range, &[Role::Other, Role::Range]),
                    false => (
                        self.pointed_memory(data, span)?,
                        &[Role::HostData, Role::Range],
                    ),
                };
                Some((source, self.sizes(range, dimensions).to_vec(), roles))
            }
            [range]
                if range.list().is_some()
                    || class(self, range) == Some(Class::Range)
                    || self.sema().arithmetic_type(range.ty).is_some() =>
            {
                Some((
                    BufferSource::Range,
                    self.sizes(range, dimensions).to_vec(),
                    &[Role::Range],
                ))
            }
            [container] => {
                let (start, count) = self.machine().elements(container)?;
                Some((
                    self.owned_memory(
                        &start,
                        HostForm::Container,
                        self.types().element(container.ty),
                        span,
                    ),
                    vec![count],
                    &[Role::HostData],
                ))
            }
            _ => None,
        }
    }

    /// The host memory behind a raw or smart pointer. None for a null raw pointer.
    fn pointed_memory(&mut self, data: &Operand, span: Span) -> Option<BufferSource> {
        let (start, form) = match self.types().library_class(data.ty) {
            Some(Class::SharedPointer | Class::UniquePointer) => match self.cpp.take(data) {
                Value::Owner(region) => (Place::start_of(region), HostForm::SharedPointer),
                _ => (Place::Unknown, HostForm::SharedPointer),
            },
            _ if self.machine().peek(data) == Value::Null => return None,
            _ => (self.machine().pointer(data), HostForm::Pointer),
        };
        Some(self.owned_memory(&start, form, self.types().element(data.ty), span))
    }

    fn owned_memory(
        &mut self,
        start: &Place,
        form: HostForm,
        element: Type,
        span: Span,
    ) -> BufferSource {
        let view = self.machine().host_view(start, span);
        match &view {
            Some(view) if !element.is_const() => self.machine().make_volatile(view.region, span),
            Some(_) => {}
            None => self.machine().escape_place(start, true, span),
        }
        BufferSource::Host {
            view,
            form: if element.is_const() && form != HostForm::SharedPointer {
                HostForm::Const
            } else {
                form
            },
        }
    }

    pub(super) fn buffer_method(
        &mut self,
        object: &Operand,
        method: &str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let span = site.span;
        if let "get_access" | "get_host_access" = method {
            return Some(self.get_access(
                object,
                method == "get_host_access",
                explicit,
                operands,
                site,
            ));
        }
        let Value::Buffer(buffer) = self.machine().peek(object) else {
            return matches!(method, "size" | "get_count" | "byte_size" | "get_size")
                .then(|| Operand::of_type(Type::SIZE, span));
        };
        let range = self.graph[buffer].range.clone();
        let count = |size| Operand::count(size, span);
        Some(match method {
            "size" | "get_count" => count((!range.is_empty()).then(|| product(&range))),
            "byte_size" | "get_size" => count(self.graph[buffer].bytes()),
            "get_range" => self.index_result(
                "sycl::range",
                Some(range.as_slice().into()),
                range.len(),
                &[],
                span,
            ),
            "is_sub_buffer" | "has_property" => Operand::of_type(Type::BOOL, span),
            "get_property" | "get_allocator" => Operand::inert(span),
            "set_write_back" => {
                let flag = operands
                    .first()
                    .map_or(Some(true), |flag| self.cpp.truth(flag).known());
                self.emit(Event::SetWriteBack(buffer, flag), span);
                Operand::void(span)
            }
            "set_final_data" => {
                let destination = operands.first().map_or(FinalData::Nowhere, |destination| {
                    self.final_data(destination)
                });
                let root = self.graph.root(buffer);
                self.handles.redirected.insert(root);
                self.emit(Event::SetFinalData(buffer, destination), span);
                Operand::void(span)
            }
            "reinterpret" => self.reinterpret(object, buffer, explicit, operands, span),
            _ => return None,
        })
    }

    fn final_data(&mut self, destination: &Operand) -> FinalData {
        if !self.tables().points(destination.ty) {
            self.machine().escape_operand(destination);
            return FinalData::Unknown;
        }
        if self.machine().peek(destination) == Value::Null {
            return FinalData::Nowhere;
        }
        let place = self.machine().pointer(destination);
        let view = self.machine().host_view(&place, destination.span);
        view.iter()
            .for_each(|view| self.machine().make_volatile(view.region, destination.span));
        view.map_or(FinalData::Unknown, FinalData::Host)
    }

    fn reinterpret(
        &mut self,
        object: &Operand,
        parent: BufferId,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let own = self
            .types()
            .library_arguments(object.ty)
            .get(1)
            .cloned()
            .unwrap_or(Argument::Unknown);
        let given = operands
            .first()
            .and_then(|range| self.dimensions_of(range.ty))
            .map(|count| Argument::Value(Type::INT, count as i128));
        let element = explicit.first().cloned().unwrap_or(Argument::Unknown);
        let ty = self.sema().library(
            "sycl::buffer",
            &[
                element.clone(),
                explicit.get(1).cloned().or(given).unwrap_or(own),
            ],
        );
        let dimensions = self.buffer_dimensions(ty);
        let range = match (
            operands.first(),
            self.graph[parent]
                .bytes()
                .zip(self.sema().size_of(element.ty())),
        ) {
            (Some(range), _) => self.sizes(range, dimensions).to_vec(),
            (None, Some((bytes, each))) if dimensions == 1 => {
                vec![bytes.quotient(&Size::from(each))]
            }
            _ => self.graph[parent].range.clone(),
        };
        let buffer = self.add_buffer(ty, BufferSource::Reinterpreted { parent }, range, span);
        self.count_buffer(buffer);
        self.emit(Event::CreateBuffer(buffer), span);
        self.machine().temporary(ty, Value::Buffer(buffer), span)
    }
}

pub(super) fn spelling(site: &CallSite<'_>, arguments: Vec<(Role, Span)>) -> Option<Spelling> {
    let template_arguments = site
        .template_arguments
        .iter()
        .map(|argument| argument.span)
        .collect();
    Some(Spelling {
        form: match site.is_deduced {
            true => SpellingForm::Deduced,
            false => SpellingForm::Typed,
        },
        template_arguments,
        brackets: site.brackets?,
        arguments,
        head: site.head,
        statement: None,
    })
}
