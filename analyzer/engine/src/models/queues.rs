//! Queues, command groups and events.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::*;

use super::{CallSite, Language, Models};
use crate::library::Class;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn add_queue(&mut self, queue: Queue) -> Value {
        self.graph.queues.push(queue);
        Value::Queue(QueueId(self.graph.queues.len() - 1))
    }

    pub(super) fn construct_queue(&mut self, operands: &[Operand], span: Span) -> Value {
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
        self.add_queue(Queue {
            in_order,
            is_default,
            external: false,
        })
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

    pub(super) fn event_method(
        &mut self,
        event: &Operand,
        method: &str,
        span: Span,
    ) -> Option<Operand> {
        matches!(method, "wait" | "wait_and_throw").then(|| self.wait_for(event, span))
    }

    /// A command of the group, with all that the handler has gathered.
    pub(super) fn new_command(&mut self, group: GroupId, kind: CommandKind, span: Span) -> Command {
        let (requirements, unknown_requirements) = self.requirements(group);
        let state = self.group(group);
        let dependencies = match &self.store[state.dependencies].value {
            Value::Event(groups) => Some(groups.to_vec()),
            _ => None,
        };
        let earlier = match &self.store[state.issued].value {
            Value::Integer(number) => number.value().map(|number| CommandId(number as usize)),
            _ => None,
        };
        let inherited = earlier
            .iter()
            .flat_map(|&earlier| &self.graph[earlier].requirements);
        Command {
            site: self.site(span),
            kind,
            group,
            queue: state.queue,
            requirements: inherited.chain(requirements.iter()).copied().collect(),
            unknown_dependencies: dependencies.is_none(),
            dependencies: dependencies.unwrap_or_default(),
            unknown_requirements: unknown_requirements
                || self.store[state.issued].value == Value::Unknown,
            earlier,
            accesses: Vec::new(),
            unknown_accesses: false,
            synchronizes: false,
        }
    }

    pub(super) fn issue(&mut self, command: Command) {
        let (id, group, span) = (
            CommandId(self.graph.commands.len()),
            command.group,
            command.site.span,
        );
        for access in command
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read)
        {
            if let Target::Region(region) = access.target {
                self.machine().make_volatile(region, span);
            }
        }
        let requirements = self.group(group).requirements;
        self.store.set(
            requirements,
            Value::Requirements(Rc::default(), command.unknown_requirements),
        );
        let issued = self.group(group).issued;
        self.store.set(issued, Value::number(id.0 as i128));
        self.graph.commands.push(command);
        self.emit(Event::Submit(id), span);
    }

    /// Runs a command group function, and gives its event.
    fn submit(
        &mut self,
        queue: Option<QueueId>,
        span: Span,
        run: impl FnOnce(&mut Self, GroupId, &Operand),
    ) -> Operand {
        let (group, handler) = (
            self.open_group(queue),
            self.sema().library("sycl::handler", &[]),
        );
        let handler = Operand::place(
            handler,
            Place::Cell(self.store.add(handler, Value::Handler(group))),
            span,
        );
        self.full_expression(span, |this| run(this, group, &handler));
        let (late, is_open) = self.requirements(group);
        if self.store[self.group(group).issued].value == Value::Null {
            let mut command = self.new_command(
                group,
                if is_open {
                    CommandKind::Unknown
                } else {
                    CommandKind::Nothing
                },
                span,
            );
            command.unknown_accesses = is_open;
            self.issue(command);
        } else {
            // Made after the command, or on a path without one.
            late.iter()
                .for_each(|&accessor| self.machine().escape(&Value::Accessor(accessor), span));
        }
        Operand::value(
            self.sema().library("sycl::event", &[]),
            Value::Event(Rc::new([group])),
            span,
        )
    }

    pub(super) fn queue_method(
        &mut self,
        object: &Operand,
        method: &str,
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
                Operand::void(span)
            }
            "get_device" => {
                Operand::value(self.sema().library("sycl::device", &[]), Value::Empty, span)
            }
            "get_context" => Operand::value(
                self.sema().library("sycl::context", &[]),
                Value::Empty,
                span,
            ),
            "is_in_order" | "has_property" | "is_host" => Operand::of_type(Type::BOOL, span),
            "throw_asynchronous" | "get_backend" | "get_property" => Operand::inert(span),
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
        if method.ends_with("barrier") {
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
            self.cpp.unknown_library_call(
                &[std::slice::from_ref(handler), &rest].concat(),
                false,
                site.span,
            );
            self.emit(Event::Wait(Wait::Unknown), site.span);
        }
    }
}
