//! A call of a function that a table or the user's configuration describes.

mod compat;
mod data;

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Deallocator, Event, QueueId, RegionKind, Wait};

use super::{CallSite, Language, Models, Origin, UnseenCall};
use crate::library::{
    self, Class, Effect, Gives, Item, Kind, Parameter, Role, Summary, Waits, Words,
};
use crate::machine::value::{Operand, Place, Value};
use crate::sema::entities::Constness;
use crate::sema::types::{Argument, Type};

pub use compat::Toolkits;

/// A call, with the overload that fits it.
struct Call<'c, 'a> {
    name: &'c str,
    summary: Summary,
    arguments: Vec<(Parameter, &'c Operand)>,
    explicit: &'c [Argument],
    site: &'c CallSite<'a>,
}

impl<'c> Call<'c, '_> {
    fn with(&self, is: impl Fn(Role) -> bool) -> impl Iterator<Item = (Role, &'c Operand)> {
        let all = self
            .arguments
            .iter()
            .map(|&(it, operand)| (it.role, operand));
        all.filter(move |&(role, _)| is(role))
    }

    fn the(&self, role: Role) -> Option<&'c Operand> {
        self.with(|it| it == role)
            .next()
            .map(|(_, operand)| operand)
    }
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Calls a function of the built-in tables. An overload that they don't describe may do
    /// anything.
    pub(super) fn call_toolkit(
        &mut self,
        name: &str,
        overloads: &[Words],
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let result = self.call_summarized(name, overloads, explicit, operands, site);
        result.unwrap_or_else(|| self.call_undescribed(name, operands, site.span))
    }

    /// Calls an undescribed function of C, MPI, oneMKL or oneDPL. None of those assigns a pointer
    /// or queue argument.
    pub fn call_undescribed(&mut self, name: &str, operands: &[Operand], span: Span) -> Operand {
        let effect = |it: &Operand| {
            let is_queue = self.types().library_class(it.ty) == Some(Class::Queue);
            match is_queue || self.types().is_pointer(it.ty) {
                true => Effect::Keep,
                false => Effect::Any,
            }
        };
        let effects = &Vec::from_iter(operands.iter().map(effect));
        self.emit(Event::UnseenWork, span);
        self.cpp.call_unseen(UnseenCall {
            effects,
            ..UnseenCall::new(Origin::Program, name, operands, span)
        });
        Operand::unknown(span)
    }

    /// The tables' overloads for `item`, including a `std` algorithm with a device policy.
    pub(super) fn summaries_of(
        &self,
        item: &'static Item,
        operands: &[Operand],
    ) -> Option<&'static [Words<'static>]> {
        let is_policy = |it: &Operand| self.types().library_class(it.ty) == Some(Class::Policy);
        let item = match item.namespace == "std" && operands.first().is_some_and(is_policy) {
            true => library::find("oneapi::dpl", item.name)?,
            false => item,
        };
        match item.kind {
            Kind::Function(library::Function::Summarized(overloads)) => Some(overloads),
            _ => None,
        }
    }

    /// None if no overload fits, in which case nothing was changed.
    pub fn call_summarized(
        &mut self,
        name: &str,
        overloads: &[Words],
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let call = overloads.iter().find_map(|&words| {
            let summary = Summary::parse(words).ok()?;
            let parameters = summary.parameters_for(operands.len())?;
            let arguments = Vec::from_iter(parameters.into_iter().zip(operands));
            let fits = arguments
                .iter()
                .all(|(it, given)| self.fits(it.role, given));
            fits.then_some(Call {
                name,
                summary,
                arguments,
                explicit,
                site,
            })
        })?;
        self.taint(Constness::Unknown);
        Some(self.carry_out(&call))
    }

    fn fits(&mut self, role: Role, operand: &Operand) -> bool {
        let (ty, types) = (operand.ty, self.types());
        let (class, points) = (types.library_class(ty), self.tables().points(ty));
        let is_queue = [ty, types.element(ty)].map(|it| types.library_class(it));
        match role {
            Role::Policy => class == Some(Class::Policy),
            _ if ty.is_unknown() => true,
            Role::Queue | Role::QueueOrDefault => is_queue.contains(&Some(Class::Queue)),
            Role::To | Role::From | Role::Free | Role::End => points,
            Role::Atomic => points || class == Some(Class::MultiPtr),
            Role::Bytes | Role::Count | Role::Size => self.sema().arithmetic_type(ty).is_some(),
            Role::Out | Role::InOut => points || class.is_some(),
            _ => true,
        }
    }

    fn carry_out(&mut self, call: &Call<'_, 'a>) -> Operand {
        let (summary, span) = (&call.summary, call.site.span);
        let queue = self.queue_of(call);
        match summary.waits {
            Waits::GlobalQueues => self.emit(Event::Wait(Wait::Reachable), span),
            Waits::Everything => self.emit(Event::Wait(Wait::Unknown), span),
            _ => {}
        }
        self.apply_plain_roles(call);
        let event = match call.the(Role::To) {
            Some(to) => Some(self.submit_transfer(call, to, queue)),
            None => self.use_data(call, queue),
        };
        if let Some(pointer) = call.the(Role::Free) {
            self.deallocate(pointer, Deallocator::Sycl(None), span);
        }
        match (summary.waits, &event) {
            (Waits::Command, Some(event)) => drop(self.wait_for(event, span)),
            (Waits::Queue, _) => {
                self.emit(Event::Wait(queue.map_or(Wait::Unknown, Wait::Queue)), span)
            }
            _ => {}
        }
        let may_return = |it: Role| summary.gives == Gives::Unknown && it.is_data();
        for (parameter, operand) in &call.arguments {
            if parameter.is_kept || may_return(parameter.role) {
                self.apply(Effect::Keep, operand);
            }
        }
        self.result(call, queue, event)
    }

    fn apply_plain_roles(&mut self, call: &Call<'_, 'a>) {
        let (mut operands, mut effects) = (Vec::new(), Vec::new());
        for &(parameter, operand) in &call.arguments {
            match parameter.role {
                Role::Plain(effect) => effects.push(effect),
                Role::NewDefault => {
                    self.cpp.launches().toolkits.has_own_default = true;
                    effects.push(Effect::Keep);
                }
                _ => continue,
            }
            operands.push(operand.clone());
        }
        // A function that keeps a queue or memory, and waits by itself, may copy too.
        if call.summary.gives == Gives::Unknown && call.summary.waits == Waits::GlobalQueues {
            self.emit(Event::UnseenWork, call.site.span);
        }
        self.cpp.call_unseen(UnseenCall {
            effects: &effects,
            ..UnseenCall::new(Origin::Library, call.name, &operands, call.site.span)
        });
    }

    /// The call's queue. None if it has none, or the queue is unknown.
    fn queue_of(&mut self, call: &Call<'_, 'a>) -> Option<QueueId> {
        let value = match call.with(Role::is_queue).next() {
            Some((_, given)) if self.tables().points(given.ty) => {
                let (ty, place) = (
                    self.types().element(given.ty),
                    self.machine().pointer(given),
                );
                let place = self.machine().pointee(&place, ty);
                self.machine().value_at(&place, ty, given.span)
            }
            Some((_, given)) => self.machine().peek(given),
            None if call.summary.has(Role::QueueOrDefault) => self.default_queue(call.site.span),
            None => return None,
        };
        match value {
            Value::Queue(queue) => Some(queue),
            _ => None,
        }
    }

    /// The element type that `count` or `size` counts.
    fn counted_element(&self, call: &Call<'_, 'a>, role: Role) -> Type {
        let first_pointer = call.with(|it| it == Role::To || it.is_data()).next();
        match (role, call.explicit.first(), call.the(Role::Pattern)) {
            (Role::Count | Role::Size, Some(element), _) => element.ty(),
            (Role::Count, None, Some(pattern)) => pattern.ty,
            (Role::Count, ..) => {
                first_pointer.map_or(Type::UNKNOWN, |it| self.types().element(it.1.ty))
            }
            _ => Type::VOID,
        }
    }

    fn bytes_given(&mut self, call: &Call<'_, 'a>) -> Option<Size> {
        let (role, length) = call.with(Role::is_length).next()?;
        let element = self.counted_element(call, role);
        let each = Size::from(self.sema().size_of(element)?);
        Some(&self.cpp.integer(length) * &each)
    }

    /// Submits a copy or fill, like the queue's own `memcpy` or `memset`.
    fn submit_transfer(
        &mut self,
        call: &Call<'_, 'a>,
        to: &Operand,
        queue: Option<QueueId>,
    ) -> Operand {
        let span = call.site.span;
        let mut sources = call.with(|it| matches!(it, Role::From | Role::Pattern));
        let (role, source) = sources.next().unwrap_or((Role::From, to));
        let bytes = Operand::count(self.bytes_given(call), span);
        let method = if role == Role::From {
            "memcpy"
        } else {
            "memset"
        };
        let operands = [to.clone(), source.clone(), bytes];
        self.submit(queue, span, |this, group, handler| {
            for (_, events) in call.with(|it| it == Role::Events) {
                this.depend_on(group, events);
            }
            if (this.handler_method(handler, method, &[], &operands, call.site)).is_none() {
                let all = [std::slice::from_ref(handler), &operands].concat();
                this.decline_by_value(call.name, &all, span);
            }
        })
    }

    fn result(
        &mut self,
        call: &Call<'_, 'a>,
        queue: Option<QueueId>,
        event: Option<Operand>,
    ) -> Operand {
        let span = call.site.span;
        match call.summary.gives {
            Gives::Unknown => Operand::unknown(span),
            Gives::Data => match call.the(Role::Atomic) {
                Some(pointer) => {
                    Operand::of_type(self.types().element(pointer.ty).unqualified(), span)
                }
                None => Operand::inert(span),
            },
            Gives::Event => event
                .unwrap_or_else(|| Operand::of_type(self.sema().library("sycl::event", &[]), span)),
            Gives::Memory(kind) => self.allocate_summarized(call, kind),
            Gives::Pointer => self.pointer_into_data(call),
            Gives::Like(position) => {
                let like = call.arguments.get(position).map(|it| it.1.ty.unqualified());
                Operand::of_type(like.unwrap_or(Type::UNKNOWN), span)
            }
            Gives::Queue(which) => self.global_queue(which, span),
            Gives::QueuePointer(which) => {
                let queue = self.global_queue(which, span);
                self.address_of_queue(&queue)
            }
            Gives::NewInOrderQueuePointer => {
                let queue = self.new_library_queue(Some(true), span);
                self.address_of_queue(&queue)
            }
            Gives::Object(class) if matches!(class.kind, Kind::Class(Class::Policy)) => {
                let ty = self.sema().library(class.path(), call.explicit);
                Operand::value(ty, queue.map_or(Value::Unknown, Value::Queue), span)
            }
            Gives::Object(class)
                if let Kind::Class(
                    Class::Item | Class::NdItem | Class::Group | Class::SubGroup,
                ) = class.kind =>
            {
                self.this_work_item(class.path(), call.explicit, span)
            }
            Gives::Object(class) => {
                Operand::value(self.sema().library(class.path(), &[]), Value::Empty, span)
            }
        }
    }

    fn allocate_summarized(&mut self, call: &Call<'_, 'a>, kind: RegionKind) -> Operand {
        let span = call.site.span;
        let Some((role, length)) = call.with(Role::is_length).next() else {
            return Operand::unknown(span);
        };
        let (element, count) = (self.counted_element(call, role), self.cpp.integer(length));
        let unit = match element == Type::VOID {
            true => Type::of(syclcheck_front::syntax::ast::Builtin::Char),
            false => element,
        };
        let region = self
            .machine()
            .allocate(kind, unit, Some(count), call.summary.is_filled, span);
        if matches!(kind, RegionKind::Usm(_)) {
            self.watch_for_leak(region);
        }
        let ty = self.types_mut().pointer(element);
        Operand::value(ty, Value::Pointer(Place::start_of(region)), span)
    }
}
