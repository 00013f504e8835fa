//! The objects that dpct, syclcompat and oneDPL keep: default queues, policies and device variables.

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, Object, QueueId, RegionId, RegionKind, UsmKind};

use crate::library::{self, Class, Effect, GlobalQueue};
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::models::indices::product;
use crate::models::{CallSite, Language, Models};
use crate::sema::types::{Argument, Type};

/// The state of those objects in one run.
#[derive(Default)]
pub struct Toolkits {
    /// Indexed by `GlobalQueue`.
    queues: [Option<(CellId, Value)>; 3],
    /// The program has replaced the default queue.
    pub(super) has_own_default: bool,
    /// The device variables whose first use uploads their initial values.
    with_initial_values: FxHashSet<RegionId>,
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// A new queue that its library can wait for at any time.
    pub(super) fn new_library_queue(&mut self, in_order: Option<bool>, span: Span) -> Operand {
        let ty = self.sema().library("sycl::queue", &[]);
        let value = self.library_stand_in(Class::Queue, ty, true, span);
        if let Value::Queue(id) = value {
            let queue = &mut self.graph[id];
            (queue.in_order, queue.is_global, queue.external) = (in_order, true, false);
        }
        Operand::place(ty, Place::Cell(self.store.add(ty, value)), span)
    }

    /// Returns the same queue at each call. Any queue from outside the run may alias it.
    pub(super) fn global_queue(&mut self, which: GlobalQueue, span: Span) -> Operand {
        let ty = self.sema().library("sycl::queue", &[]);
        let toolkits = &self.cpp.launches().toolkits;
        let is_replaced = toolkits.has_own_default && which == GlobalQueue::InOrder;
        let known = toolkits.queues[which as usize].clone();
        if is_replaced || self.command.is_some() {
            return Operand::place(ty, Place::Cell(self.store.add(ty, Value::Empty)), span);
        }
        if let Some((cell, value)) = known {
            // Code that was given a reference to the queue is assumed not to assign it.
            self.store.overwrite(cell, value);
            return Operand::place(ty, Place::Cell(cell), span);
        }
        let in_order = (which != GlobalQueue::Default).then_some(which == GlobalQueue::InOrder);
        let mark = self.store.mark();
        let queue = self.new_library_queue(in_order, span);
        self.store.backdate(mark, 0, true);
        let made = queue
            .cell()
            .map(|cell| (cell, self.store[cell].value.clone()));
        if let Some((_, Value::Queue(id))) = made {
            self.graph[id].external = true;
        }
        self.cpp.launches().toolkits.queues[which as usize] = made;
        queue
    }

    pub(super) fn global_queue_id(&mut self, which: GlobalQueue, span: Span) -> Option<QueueId> {
        let queue = self.global_queue(which, span);
        match self.machine().peek(&queue) {
            Value::Queue(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn default_queue(&mut self, span: Span) -> Value {
        let id = self.global_queue_id(GlobalQueue::InOrder, span);
        id.map_or(Value::Unknown, Value::Queue)
    }

    pub(super) fn address_of_queue(&mut self, queue: &Operand) -> Operand {
        let place = queue.as_place().unwrap_or(Place::Unknown);
        let ty = self.types_mut().pointer(queue.ty);
        Operand::value(ty, Value::Pointer(place), queue.span)
    }

    /// `dpcpp_default`, or a policy that is constructed from a queue or another policy.
    pub(in crate::models) fn construct_policy(
        &mut self,
        operands: &[Operand],
        span: Span,
    ) -> Value {
        let queue = match operands {
            [] => self.global_queue(GlobalQueue::Default, span),
            [given, ..] => given.clone(),
        };
        match self.machine().peek(&queue) {
            queue @ Value::Queue(_) => queue,
            _ => Value::Unknown,
        }
    }

    /// A member that the tables describe, under its class's path.
    pub(in crate::models) fn toolkit_method(
        &mut self,
        class: Type,
        method: &'static str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let class = (self.types().library_item(class)).filter(|it| it.is_toolkit())?;
        let overloads = self.summaries_of(library::find(class.path(), method)?, operands)?;
        Some(self.call_toolkit(method, overloads, explicit, operands, site))
    }

    pub(in crate::models) fn policy_method(
        &mut self,
        policy: &Operand,
        method: &str,
        span: Span,
    ) -> Option<Operand> {
        let ty = self.sema().library("sycl::queue", &[]);
        (method == "queue").then(|| Operand::value(ty, self.machine().peek(policy), span))
    }

    /// Constructs `global_memory<T, Dimensions>` and similar classes from their sizes or a range,
    /// then initial values.
    pub(in crate::models) fn construct_device_memory(
        &mut self,
        kind: UsmKind,
        ty: Type,
        operands: &[Operand],
        span: Span,
    ) -> Value {
        let is_queue = |it: &&Operand| self.types().library_class(it.ty) == Some(Class::Queue);
        let operands = Vec::from_iter(operands.iter().filter(|it| !is_queue(it)).cloned());
        let is_number = |it: &Operand| it.ty.builtin().is_some();
        let (sides, values) = match (self.types().value_argument(ty, 1), &operands[..]) {
            (Some(0), values) | (_, values @ []) => (Some(Vec::new()), values),
            (_, sides) if sides.iter().all(is_number) => {
                let sides = sides.iter().map(|it| self.cpp.integer(it));
                (Some(sides.collect()), &[][..])
            }
            (_, [range, values @ ..]) => match self.machine().peek(range) {
                Value::Index(sides) => (Some(sides.to_vec()), values),
                _ => (None, values),
            },
        };
        self.apply_to_all(Effect::Read, values);
        let length = sides.map_or_else(Size::unknown_count, |it: Vec<Size>| product(&it));
        let element = self.types().type_argument(ty, 0);
        let region =
            (self.machine()).add_region(RegionKind::Usm(kind), element, Some(length), span);
        if !values.is_empty() {
            let toolkits = &mut self.cpp.launches().toolkits;
            toolkits.with_initial_values.insert(region);
        }
        // A local one's destructor waits, which the graph doesn't show. A global's events are
        // dropped.
        self.emit(Event::Escape(Object::Region(region)), span);
        Value::Container(region)
    }

    pub(in crate::models) fn device_memory_method(
        &mut self,
        object: &Operand,
        method: &str,
        span: Span,
    ) -> Option<Operand> {
        let Value::Container(region) = self.machine().peek(object) else {
            self.emit(Event::UnseenWork, span);
            return None;
        };
        let toolkits = &self.cpp.launches().toolkits;
        if toolkits.with_initial_values.contains(&region) {
            self.emit(Event::UnseenWork, span);
        }
        let start = Value::Pointer(Place::start_of(region));
        Some(match method {
            "init" => Operand::void(span),
            "get_size" => Operand::count(self.graph[region].bytes.clone(), span),
            "get_ptr" => {
                let element = self.types().type_argument(object.ty, 0);
                Operand::value(self.types_mut().pointer(element), start, span)
            }
            "get_access" => {
                self.machine().escape(&start, span);
                Operand::unknown(span)
            }
            _ => return None,
        })
    }
}
