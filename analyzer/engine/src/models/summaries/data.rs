//! The memory that a described function uses: on the host, in a kernel, or in a command of its own.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessKind, AccessMode, CommandKind, Event, GroupId, Launch, QueueId, RegionKind, Target,
    UsmKind,
};

use super::Call;
use crate::library::{Effect, Gives, GlobalQueue, Role, Waits};
use crate::machine::Use;
use crate::machine::value::{Operand, Place, Value};
use crate::models::command_bodies::Body;
use crate::models::holdings::Holdings;
use crate::models::{Language, Models};
use crate::sema::types::Type;

struct Data {
    role: Role,
    start: Place,
    /// None where only the start is known to be used.
    bytes: Option<Size>,
    span: Span,
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Applies the call's data accesses, and returns the event of the command that it submits, if
    /// any.
    pub(super) fn use_data(
        &mut self,
        call: &Call<'_, 'a>,
        queue: Option<QueueId>,
    ) -> Option<Operand> {
        let span = call.site.span;
        for (_, pointer) in call.with(|it| it == Role::Atomic) {
            let element = self.types().element(pointer.ty);
            let place = self.machine().pointer(pointer);
            let referent = Operand::place(element, place, span);
            self.atomic_access(&referent, AccessKind::Update, true, span);
        }
        call.with(Role::is_data).next()?;
        if call.summary.has_queue() && self.command.is_none() {
            // A result comes back from the device.
            if call.summary.waits == Waits::Command && call.the(Role::In).is_some() {
                let writes = call.with(|it| it.is_data() && it != Role::In).count() > 0;
                if !writes || call.summary.gives == Gives::Unknown {
                    self.emit(Event::UnseenWork, span);
                }
            }
            return Some(self.submit(queue, span, |this, group, _| {
                for (_, events) in call.with(|it| it == Role::Events) {
                    this.depend_on(group, events);
                }
                let data = this.locate_data(call, Some(group));
                this.issue_library_kernel(call, group, &data);
            }));
        }
        let (all, on_host) = (self.locate_data(call, None), self.command.is_none());
        let (on_device, others): (Vec<_>, Vec<_>) = (all.into_iter()).partition(|it| {
            on_host && self.kind_of(&it.start) == Some(RegionKind::Usm(UsmKind::Device))
        });
        others.iter().for_each(|data| self.touch_data(data));
        // A library that is given device memory and no queue, as MPI is, has a queue of its own.
        if !on_device.is_empty() {
            self.emit(Event::UnseenWork, span);
            let queue = self.global_queue_id(GlobalQueue::Default, span);
            let event = self.submit(queue, span, |this, group, _| {
                this.issue_library_kernel(call, group, &on_device)
            });
            self.wait_for(&event, span);
        }
        None
    }

    fn kind_of(&self, place: &Place) -> Option<RegionKind> {
        place.region().map(|region| self.graph[region].kind)
    }

    /// How many elements each range has, where the call says so.
    fn range_length(&mut self, call: &Call<'_, 'a>) -> Option<Size> {
        if let Some(count) = call.the(Role::Count) {
            return Some(self.cpp.integer(count));
        }
        let at = call
            .arguments
            .iter()
            .position(|it| it.0.role == Role::End)?;
        let (first, last) = (call.arguments[at.checked_sub(1)?].1, call.arguments[at].1);
        if !self.tables().points(first.ty) || !self.tables().points(last.ty) {
            return None;
        }
        let (start, end) = (self.machine().pointer(first), self.machine().pointer(last));
        let element = self.types().element(first.ty);
        self.machine().distance(&start, &end, element)
    }

    /// `group` is the command group that uses the data.
    fn locate_data(&mut self, call: &Call<'_, 'a>, group: Option<GroupId>) -> Vec<Data> {
        let length = self.range_length(call);
        let mut all = Vec::new();
        for (role, operand) in call.with(Role::is_data) {
            let element = self.types().element(operand.ty);
            let Some(start) = self.start_of_data(role, operand, element, group) else {
                continue;
            };
            let each = self.sema().size_of(element).map(Size::from);
            let bytes = match call
                .with(|it| matches!(it, Role::Bytes | Role::Size))
                .count()
            {
                0 => length
                    .as_ref()
                    .zip(each)
                    .map(|(length, each)| length * &each),
                _ => self.bytes_given(call),
            };
            all.push(Data {
                role,
                start,
                bytes,
                span: operand.span,
            });
        }
        // What is read comes first, as an output may be an input too.
        all.sort_by_key(|it| it.role != Role::In);
        all
    }

    /// None if the operand is not memory, or has been given to the library to keep.
    fn start_of_data(
        &mut self,
        role: Role,
        operand: &Operand,
        element: Type,
        group: Option<GroupId>,
    ) -> Option<Place> {
        let span = operand.span;
        if self.tables().points(operand.ty) {
            let place = self.machine().pointer(operand);
            if !self.sema().is_plain_data(element) {
                self.escape_copied_pointers(&place, element, span);
            }
            let is_reachable = matches!(
                self.kind_of(&place),
                Some(RegionKind::Usm(_) | RegionKind::Unknown)
            );
            if group.is_none() || is_reachable {
                return Some(place);
            }
        } else if self.sema().is_plain_data(operand.ty) || self.is_inert(operand) {
            self.apply(Effect::Value, operand);
            return None;
        } else if let (Some(group), Value::Buffer(buffer)) = (group, self.machine().peek(operand)) {
            let mode = match role {
                Role::In => AccessMode::Read,
                _ => AccessMode::ReadWrite,
            };
            let accessor = self.hidden_accessor(buffer, group, mode, span);
            return Some(Place::at(Target::Accessor(accessor), None));
        }
        // The library wraps plain host memory in a buffer, and an unknown iterator may lead anywhere.
        self.apply(Effect::Keep, operand);
        group?;
        self.emit(Event::UnseenWork, span);
        Some(Place::Unknown)
    }

    fn issue_library_kernel(&mut self, call: &Call<'_, 'a>, group: GroupId, data: &[Data]) {
        let (span, nothing) = (call.site.span, Operand::void(call.site.span));
        let mut kernel = self.describe_kernel(&nothing, Holdings::default(), Launch::Unknown, None);
        kernel.name = Some(call.name.into());
        let effects = self.run_command(&nothing, Body::OtherKernel, span, |this, _| {
            data.iter().for_each(|data| this.touch_data(data));
        });
        self.issue_body(group, CommandKind::Kernel(kernel), effects, span);
    }

    /// Whether the place lies past the start of a region whose size is known.
    fn is_past_start(&self, place: &Place) -> bool {
        place.region().is_some_and(|region| {
            let is_start =
                matches!(place, Place::Memory(it) if it.offset.as_ref().is_some_and(Size::is_zero));
            self.graph[region].bytes.is_some() && !is_start
        })
    }

    fn touch_data(&mut self, data: &Data) {
        let (sure, elsewhere) = match data.role {
            Role::In => (Some(AccessKind::Read), AccessKind::Read),
            Role::Out => (Some(AccessKind::Write), AccessKind::Write),
            Role::InOut if data.bytes.is_some() => (Some(AccessKind::Update), AccessKind::Unknown),
            // BLAS doesn't read an output that it scales by zero.
            Role::InOut => (Some(AccessKind::Write), AccessKind::Unknown),
            _ => (None, AccessKind::Unknown),
        };
        let is_buffer = data.start.region().is_none() && data.start.cell().is_none();
        // A part of unknown length may be an empty one at the end of its allocation.
        let may_be_empty = data.bytes.is_none() && self.is_past_start(&data.start);
        let sure = sure.filter(|_| !is_buffer && !may_be_empty);
        if sure.is_none() || data.bytes.is_none() {
            (self.machine()).use_range(&data.start, elsewhere, None, data.span);
        }
        if let Some(kind) = sure {
            let bytes = data.bytes.clone().unwrap_or(Size::from(1));
            (self.machine()).use_range_as(&data.start, Use::new(kind, Some(bytes), data.span));
        }
    }

    pub(super) fn pointer_into_data(&mut self, call: &Call<'_, 'a>) -> Operand {
        let output = call.with(|it| it.is_data() && it != Role::In).last();
        let span = call.site.span;
        match output.or(call.with(Role::is_data).next()) {
            Some((_, data)) if self.tables().points(data.ty) => {
                let start = self.machine().pointer(data);
                let place = match self.machine().in_memory(&start, span) {
                    Place::Memory(location) => Place::at(location.target, None),
                    _ => Place::Unknown,
                };
                Operand::value(self.types_mut().decay(data.ty), Value::Pointer(place), span)
            }
            _ => Operand::unknown(span),
        }
    }
}
