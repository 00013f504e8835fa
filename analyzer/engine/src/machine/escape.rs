//! Escape analysis: what happens to the objects that unseen code can reach.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use syclcheck_front::source::Span;
use syclcheck_graph::{
    AccessKind, BufferSource, Event, Object, ObstacleKind, RegionId, RegionKind, Target, Wait,
};

use super::value::{CellId, ClosureValue, Form, Operand, Place, Value};
use super::{CommandContext, Driver, Machine, State, Use};
use crate::library::Class;

/// A worklist of what escapes. It replaces recursion, since objects may form cycles.
#[derive(Default)]
struct Reach {
    values: SmallVec<[Value; 2]>,
    /// Each cell, with whether it may be written.
    cells: SmallVec<[(CellId, bool); 4]>,
    seen: FxHashSet<(CellId, bool)>,
    /// A command leaves the value where the host and later commands can find it.
    outlives_command: bool,
    /// What escapes includes a function or closure that can reach the globals.
    calls_code: bool,
}

impl State {
    /// Marks what the value holds as reachable by the run's caller once the run ends.
    pub fn mark_external(&mut self, value: &Value, span: Span) {
        match value {
            Value::Pointer(place) | Value::View(place, _) => place
                .region()
                .into_iter()
                .for_each(|id| self.graph[id].external = true),
            &Value::Container(region) | &Value::Owner(region) => {
                self.graph[region].external = true;
                let elements = self.tracked_elements(region).unwrap_or_default();
                self.mark_cells_external(&elements, span);
            }
            &Value::Buffer(buffer) => {
                let root = self.graph.root(buffer);
                self.graph[root].external = true;
            }
            Value::Record(parts) => self.mark_cells_external(parts, span),
            _ => self.escape_waits(value, span),
        }
    }

    fn mark_cells_external(&mut self, cells: &[CellId], span: Span) {
        for &cell in cells {
            // Only an owner can form a cycle, and the mark on its region ends the recursion.
            match self.store[cell].value.clone() {
                Value::Owner(region) if self.graph[region].external => {}
                value => self.mark_external(&value, span),
            }
        }
    }

    /// Unseen code may from now on wait for the queue or event.
    fn escape_waits(&mut self, value: &Value, span: Span) {
        match value {
            &Value::Queue(queue) => {
                self.kept.own_queue |= !self.graph[queue].external;
                self.emit(Event::Escape(Object::Queue(queue)), span)
            }
            Value::Event(groups) => groups
                .iter()
                .for_each(|&group| self.emit(Event::Escape(Object::Group(group)), span)),
            _ => return,
        }
        self.kept.handles = true;
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Unseen code gets a copy of the value.
    pub fn escape(&mut self, value: &Value, span: Span) {
        self.lose(value);
        if !matches!(
            value,
            Value::Unknown
                | Value::Empty
                | Value::Integer(_)
                | Value::Float(_)
                | Value::Test(_)
                | Value::Index(_)
        ) {
            self.drain(
                Reach {
                    values: smallvec![value.clone()],
                    ..Reach::default()
                },
                span,
            );
        }
    }

    /// The value is left where any later code may find it: in memory that isn't tracked, or in a pipe.
    pub fn publish(&mut self, value: &Value, span: Span) {
        self.lose(value);
        if !matches!(value, Value::Unknown | Value::Integer(_) | Value::Float(_)) {
            let reach = Reach {
                values: smallvec![value.clone()],
                outlives_command: true,
                ..Reach::default()
            };
            self.drain(reach, span);
        }
    }

    /// Unseen code gets a reference to the place.
    pub fn escape_place(&mut self, place: &Place, writable: bool, span: Span) {
        self.escape_places(&[(place.clone(), writable)], span);
    }

    /// Each place comes with whether it may be written.
    pub fn escape_places(&mut self, places: &[(Place, bool)], span: Span) {
        let mut reach = Reach::default();
        for (place, writable) in places {
            self.reach_place(place, *writable, &mut reach, span);
        }
        self.drain(reach, span);
    }

    /// Unseen code gets the operand, by value or by reference.
    pub fn escape_operand(&mut self, operand: &Operand) {
        match &operand.form {
            Form::Value(value) => {
                self.escape_choice(operand);
                self.escape(value, operand.span)
            }
            // A kernel's callee has nowhere to keep a reference, so it uses the number in place.
            Form::Place(place @ Place::Memory(_))
                if self.command.as_ref().is_some_and(|it| it.is_kernel)
                    && self.tables().is_scalar(operand.ty)
                    && self.sema().is_plain_data(operand.ty) =>
            {
                let kind = if operand.ty.is_const() {
                    AccessKind::Read
                } else {
                    AccessKind::Unknown
                };
                self.touch_object(place, operand.ty, kind, operand.span);
                if kind == AccessKind::Unknown {
                    self.replace(place, operand.ty, Value::Unknown, operand.span);
                }
            }
            _ => self.escape_place(
                &operand.as_place().unwrap_or(Place::Unknown),
                !operand.ty.is_const(),
                operand.span,
            ),
        }
    }

    /// A pointer that moves off a number may reach those beside it, as `(&point.x)[1]` does.
    pub(super) fn escape_neighbours(&mut self, cell: CellId, span: Span) {
        let own = &self.store[cell];
        let members = match own.member_of.map(|whole| &self.store[whole].value) {
            Some(Value::Record(parts)) if own.ty.builtin().is_some() => &parts[..],
            _ => &[],
        };
        let alike =
            (members.iter().copied()).filter(|&it| it != cell && self.store[it].ty == own.ty);
        let reached = alike.chain(own.component_of.map(|(whole, _)| whole));
        for neighbour in Vec::from_iter(reached) {
            self.escape_place(&Place::Cell(neighbour), true, span);
        }
    }

    /// Gives the cell an unknown value.
    pub fn clobber(&mut self, cell: CellId, span: Span) {
        match self.store[cell].value.clone() {
            Value::Unknown => {}
            Value::Record(parts) => parts.iter().for_each(|&part| self.clobber(part, span)),
            old => {
                self.store.set(cell, Value::Unknown);
                self.escape(&old, span);
            }
        }
    }

    /// Applies the effects of unseen program code, which may change any global.
    pub fn unseen_code_runs(&mut self, span: Span) {
        self.note_blind_spot(ObstacleKind::UnseenCall, "", span);
        // Evaluating a template argument runs nothing.
        let is_live = self.mode.is_live();
        match &mut self.command {
            Some(command) => command.traces.unknown_accesses |= is_live,
            None => {
                self.forget_kept_cells(span);
                self.driver.clobber_statics(span);
            }
        }
        self.emit(Event::UnknownCall, span);
    }

    /// Applies the effects of unseen library code, which may use what unseen code was given
    /// earlier.
    pub fn unseen_library_runs(&mut self, span: Span) {
        if self.kept.code {
            return self.unseen_code_runs(span);
        }
        if self.command.is_none() {
            self.forget_kept_cells(span);
        }
        self.emit(Event::Wait(Wait::Reachable), span);
    }

    /// An untracked pointer may point to any variable that has escaped.
    pub(super) fn may_overwrite_kept(&mut self, written: &Place, span: Span) {
        let is_unknown = *written == Place::Unknown
            || written
                .region()
                .is_some_and(|it| self.graph[it].kind == RegionKind::Unknown);
        if is_unknown && self.command.is_none() {
            self.forget_kept_cells(span);
        }
    }

    fn forget_kept_cells(&mut self, span: Span) {
        if self.mode.is_live() {
            let cells = self
                .store
                .take_refilled()
                .into_iter()
                .map(|cell| (cell, true))
                .collect();
            self.drain(
                Reach {
                    cells,
                    ..Reach::default()
                },
                span,
            );
        }
    }

    fn drain(&mut self, mut reach: Reach, span: Span) {
        if !self.mode.is_live() && !self.mode.constant_required {
            return;
        }
        loop {
            if let Some(value) = reach.values.pop() {
                self.reach_value(value, &mut reach, span);
            } else if let Some((cell, writable)) = reach.cells.pop() {
                if reach.seen.insert((cell, writable)) {
                    self.reach_cell(cell, writable, &mut reach, span);
                }
            } else {
                break;
            }
        }
        // Done last, so that the code can reach all that has escaped with it.
        if reach.calls_code {
            self.kept.code |= self.command.as_ref().is_none_or(|it| !it.is_kernel);
            self.unseen_code_runs(span);
        }
    }

    fn reach_cell(&mut self, cell: CellId, writable: bool, reach: &mut Reach, span: Span) {
        let (value, ty) = (self.store[cell].value.clone(), self.store[cell].ty);
        let writable = writable && !ty.is_const();
        let may_change = writable && !self.types().is_reference(ty);
        self.store[cell].has_escaped |= self.command.is_none();
        self.store[cell].is_kept |= may_change && self.command.is_none();
        if let Some(region) = self.store[cell].region {
            self.reach_region(region, writable, reach, span);
        }
        reach
            .cells
            .extend(self.store[cell].derived.map(|whole| (whole, writable)));
        match &value {
            Value::Record(parts) => {
                let body = (!writable).then(|| self.sema().body_of(ty)).flatten();
                let is_mutable = |position: usize| {
                    let field = body
                        .as_ref()
                        .and_then(|it| it.fields.get(position.checked_sub(it.bases.len())?));
                    field.is_some_and(|it| it.syntax.specifiers.is_mutable)
                };
                let parts = parts.iter().enumerate();
                return (reach.cells)
                    .extend(parts.map(|(at, &part)| (part, writable || is_mutable(at))));
            }
            &Value::Container(region) => {
                self.reach_region(region, writable, reach, span);
                // A vector may grow, or hand its storage to another. An array stays where it is.
                if may_change && self.types().library_class(ty) == Some(Class::Vector) {
                    self.graph[region].bytes = None;
                    self.store.set(cell, Value::Unknown);
                }
                return;
            }
            // One stand-in for a queue from outside the run is as good as another.
            &Value::Queue(queue)
                if self.graph[queue].external
                    && self.graph[queue].in_order.is_none()
                    && !self.kept.own_queue => {}
            // The cell may hold any queue from now on, unlike a stand-in for a caller's queue.
            Value::Queue(_) if may_change => self.store.set(cell, Value::Empty),
            Value::Empty if self.types().library_class(ty) == Some(Class::Queue) => {}
            // Neither a handler nor a closure can be assigned.
            Value::Handler(_) | Value::Closure(_) | Value::Unknown => {}
            Value::Accessor(_) if self.command.is_some() => {}
            _ if may_change => self.store.set(cell, Value::Unknown),
            _ => {}
        }
        reach.values.push(value);
    }

    fn reach_place(&mut self, place: &Place, writable: bool, reach: &mut Reach, span: Span) {
        match place {
            Place::Cell(cell) => reach.cells.push((*cell, writable)),
            Place::Memory(location) => match location.target {
                Target::Region(region) => self.reach_region(region, writable, reach, span),
                Target::Accessor(accessor) => {
                    self.touch_anywhere(Target::Accessor(accessor), writable, span)
                }
            },
            Place::Unknown => self.touch(place, Use::new(AccessKind::Unknown, None, span)),
        }
    }

    fn reach_region(&mut self, region: RegionId, writable: bool, reach: &mut Reach, span: Span) {
        let cells = self.element_cells(region).into_iter();
        reach.cells.extend(cells.map(|cell| (cell, writable)));
        self.regions[region.0].is_kept |= writable && self.command.is_none();
        if let Some(command) = &self.command {
            // A kernel's read of host memory would be a finding, so it must not be recorded as a
            // known read.
            let is_out_of_reach = command.is_kernel
                && region.0 < command.first_region
                && matches!(
                    self.graph[region].kind,
                    RegionKind::Heap | RegionKind::Variable
                );
            self.touch_anywhere(Target::Region(region), writable || is_out_of_reach, span);
        }
        let is_shared = |command: &CommandContext| {
            region.0 < command.first_region && (reach.outlives_command || !command.is_kernel)
        };
        if self.command.as_ref().is_none_or(is_shared) {
            self.emit(Event::Escape(Object::Region(region)), span);
        }
    }

    fn touch_anywhere(&mut self, target: Target, writable: bool, span: Span) {
        let kind = match writable {
            true => AccessKind::Unknown,
            false => AccessKind::Read,
        };
        self.touch(&Place::at(target, None), Use::new(kind, None, span));
    }

    fn reach_value(&mut self, value: Value, reach: &mut Reach, span: Span) {
        match value {
            Value::Pointer(place) | Value::View(place, _) | Value::Reduction(place, _) => {
                self.reach_place(&place, true, reach, span)
            }
            Value::Record(parts) => reach.cells.extend(parts.iter().map(|&part| (part, false))),
            Value::Wrapped(cell) => reach.cells.push((cell, false)),
            Value::Container(region) => self.reach_region(region, true, reach, span),
            Value::Owner(region) => {
                let owners = self.regions[region.0].owners;
                self.store.set(owners, Value::Unknown);
                let deleter = self.regions[region.0].deleter;
                reach.cells.extend(deleter.map(|it| (it.cell, false)));
                self.reach_region(region, true, reach, span);
            }
            Value::List(elements) => elements
                .iter()
                .for_each(|element| self.escape_operand(element)),
            Value::Designated(_, element) => self.escape_operand(&element),
            Value::Closure(closure) => self.reach_closure(&closure, reach, span),
            Value::Functions(functions, _) => {
                self.driver.skip_functions(&functions, span);
                reach.calls_code = true;
            }
            Value::Accessor(accessor) | Value::Row(accessor, _) if self.command.is_some() => {
                self.touch_anywhere(Target::Accessor(accessor), true, span);
            }
            Value::Accessor(accessor) | Value::Row(accessor, _) => {
                self.emit(Event::Escape(Object::Accessor(accessor)), span);
                self.forget_accessor_count(accessor);
                reach
                    .values
                    .extend(self.graph[accessor].buffer.map(Value::Buffer));
            }
            Value::Buffer(buffer) => {
                let root = self.graph.root(buffer);
                self.emit(Event::Escape(Object::Buffer(root)), span);
                self.forget_buffer_count(root);
                if let BufferSource::Host {
                    view: Some(view), ..
                } = &self.graph[root].source
                {
                    self.reach_region(view.region, true, reach, span);
                }
            }
            Value::Handler(group) => self.escape_handler(group),
            Value::Requirements(accessors, _) => reach
                .values
                .extend(accessors.iter().copied().map(Value::Accessor)),
            other => {
                self.lose(&other);
                self.escape_waits(&other, span)
            }
        }
    }

    fn reach_closure(&mut self, closure: &ClosureValue, reach: &mut Reach, span: Span) {
        for (_, local) in &closure.copies {
            self.reach_place(&self.place_of(local).clone(), true, reach, span);
        }
        let uses = self.driver.skip_closure(closure, span);
        for (place, writable) in &uses.places {
            self.reach_place(place, *writable, reach, span);
        }
        if uses.goes_further {
            reach.calls_code = true;
        }
    }
}
