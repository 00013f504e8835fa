//! Queues, command groups and events.

use syclcheck_front::source::Span;
use syclcheck_graph::*;

use super::{CallSite, Language, Models, Throws};
use crate::library::Class;
use crate::machine::value::{Form, Operand, Value};
use crate::sema::types::{Argument, TypeKind};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn add_queue(&mut self, queue: Queue) -> Value {
        self.graph.queues.push(queue);
        Value::Queue(QueueId(self.graph.queues.len() - 1))
    }

    pub(super) fn construct_queue(&mut self, operands: &[Operand], span: Span) -> Value {
        for operand in operands {
            if self.may_use_variables(operand) {
                self.decline_by_value("queue", std::slice::from_ref(operand), span);
            }
        }
        let in_order = match self.given_properties(operands, Owner::Queue, ListKind::Plain, span) {
            Some(list) => list.holds_named("in_order"),
            // An operand of unknown type may be the list, or another queue.
            None if operands.last().is_some_and(|last| {
                last.ty.is_unknown()
                    && (last.is_lvalue() || last.form == Form::Value(Value::Unknown))
            }) =>
            {
                return Value::Unknown;
            }
            None => Some(false),
        };
        let is_default = operands.iter().all(|operand| {
            let class = self.types().library_class(operand.ty);
            matches!(class, Some(Class::Property | Class::PropertyList))
        });
        // An operand of unknown type may be a context too.
        let may_be_context = |operand: &Operand| {
            let item = self.types().library_item(operand.ty);
            operand.ty.is_unknown()
                || self.tables().class_of(operand.ty).is_some()
                || item.is_some_and(|it| it.name == "context")
        };
        let context = match operands {
            [first, _, ..] if may_be_context(first) => self.context_of(first),
            _ => Some(ContextId::Default),
        };
        self.add_queue(Queue {
            context,
            in_order,
            is_default,
            is_global: false,
            external: false,
        })
    }

    /// A selector runs at once. An asynchronous handler runs only after a failure, so it matters only
    /// for what it has captured.
    fn may_use_variables(&mut self, function: &Operand) -> bool {
        let parameter = self.parameter_type(function.ty, false);
        parameter
            .and_then(|ty| self.types().library_item(ty))
            .is_some_and(|it| it.name == "device")
            || matches!(self.types().kind(function.ty).clone(), TypeKind::Closure(id) if !self.cpp.capture_list(id).fields.is_empty())
    }

    /// The groups behind an event, or a vector or list of events.
    pub(super) fn events(&mut self, operand: &Operand) -> Option<Vec<GroupId>> {
        let values = match self.machine().peek(operand) {
            Value::List(elements) => {
                return elements
                    .iter()
                    .map(|element| self.events(element))
                    .collect::<Option<Vec<_>>>()
                    .map(|all| all.concat());
            }
            Value::Container(region) => self
                .tracked_elements(region)?
                .iter()
                .map(|&cell| self.store[cell].value.clone())
                .collect(),
            single => vec![single],
        };
        let groups = values.into_iter().map(|value| {
            if let Value::Event(groups) = value {
                Some(groups.to_vec())
            } else {
                None
            }
        });
        groups.collect::<Option<Vec<_>>>().map(|all| all.concat())
    }

    pub(super) fn is_events(&self, operand: &Operand) -> bool {
        match operand.list() {
            Some(elements) => elements.iter().all(|element| self.is_events(element)),
            None => [operand.ty, self.types().element(operand.ty)]
                .iter()
                .any(|&ty| self.types().library_class(ty) == Some(Class::Event)),
        }
    }

    pub(super) fn depend_on(&mut self, group: GroupId, events: &Operand) {
        let cell = self.group(group).dependencies;
        let value = match (self.events(events), &self.store[cell].value) {
            (Some(more), Value::Event(earlier)) => {
                Value::Event(earlier.iter().copied().chain(more).collect())
            }
            _ => Value::Unknown,
        };
        self.store.set(cell, value);
    }

    pub(super) fn wait_for(&mut self, events: &Operand, span: Span) -> Operand {
        let wait = self.events(events).map_or(Wait::Unknown, Wait::Groups);
        self.emit(Event::Wait(wait), span);
        Operand::void(span)
    }

    /// A member of `event`. `wait` with a list is the static member, which waits only for the list.
    pub(super) fn event_method(
        &mut self,
        event: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let events = operands.first().unwrap_or(event);
        let result =
            matches!(method, "wait" | "wait_and_throw").then(|| self.wait_for(events, span))?;
        if method == "wait_and_throw" {
            self.cpp.may_throw(Throws::OnFailure, span);
        }
        Some(result)
    }

    pub(super) fn queue_method(
        &mut self,
        object: &Operand,
        method: &'static str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let span = site.span;
        let queue = match self.machine().peek(object) {
            Value::Queue(queue) => Some(queue),
            _ => None,
        };
        Some(match method {
            "wait" | "wait_and_throw" => {
                self.emit(Event::Wait(queue.map_or(Wait::Unknown, Wait::Queue)), span);
                if method == "wait_and_throw" {
                    self.cpp.may_throw(Throws::OnFailure, span);
                }
                Operand::void(span)
            }
            "get_device" => {
                Operand::value(self.sema().library("sycl::device", &[]), Value::Empty, span)
            }
            "get_context" => Operand::value(
                self.sema().library("sycl::context", &[]),
                (queue.and_then(|it| self.graph[it].context)).map_or(Value::Empty, Value::Context),
                span,
            ),
            "get_property" => {
                let ty = explicit.first()?.ty();
                (self.types().library_class(ty) == Some(Class::Property))
                    .then(|| Operand::value(ty, self.constant_of_type(ty), span))?
            }
            _ if let Some(result) = self.call_listed(object.ty, method, operands, span) => result,
            "submit" => {
                let function = operands
                    .iter()
                    .find(|operand| !self.is_properties(operand))?;
                self.submit(queue, span, |this, _, handler| {
                    drop(
                        this.cpp
                            .call_object(function, std::slice::from_ref(handler), site),
                    )
                })
            }
            _ => self.submit(queue, span, |this, group, handler| {
                this.shortcut(group, handler, method, explicit, operands, site)
            }),
        })
    }

    /// A queue's member that submits one command.
    fn shortcut(
        &mut self,
        group: GroupId,
        handler: &Operand,
        method: &str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) {
        if matches!(
            method,
            "ext_oneapi_submit_barrier" | "submit_barrier" | "ext_oneapi_barrier"
        ) {
            return drop(self.handler_method(
                handler,
                "ext_oneapi_barrier",
                explicit,
                operands,
                site,
            ));
        }
        let mut rest = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let may_be_events = operand.ty.is_unknown() && operand.list().is_none() && position > 0;
            match self.is_events(operand) {
                true => self.depend_on(group, operand),
                false => rest.push(operand.clone()),
            }
            if may_be_events {
                let dependencies = self.group(group).dependencies;
                self.store.set(dependencies, Value::Unknown);
            }
            if self.tables().accessor_kind(operand.ty).is_some()
                && let Value::Accessor(accessor) = self.machine().peek(operand)
            {
                self.require(group, accessor);
            }
        }
        if self
            .handler_method(handler, method, explicit, &rest, site)
            .is_none()
        {
            // The unknown member may also wait for the queue, or add dependencies for later
            // commands.
            let queue = self.group(group).queue.map_or(Value::Unknown, Value::Queue);
            self.machine().escape(&queue, site.span);
            self.decline_by_value(
                method,
                &[std::slice::from_ref(handler), &rest].concat(),
                site.span,
            );
            self.emit(Event::Wait(Wait::Unknown), site.span);
        }
    }
}
