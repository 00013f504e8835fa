//! Reads and writes: of tracked cells, and of memory, where each is an event.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, AccessKind, Event, Interval, Target};

use super::value::{CellId, Form, Location, Operand, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::types::Type;

/// One use of memory, before it is related to the loops around it.
#[derive(Clone)]
pub struct Use {
    pub kind: AccessKind,
    /// None if the use may reach any bytes from the place on, or none.
    pub bytes: Option<Size>,
    pub atomic: bool,
    /// The use may stop before it has reached all those bytes.
    pub may_stop: bool,
    pub span: Span,
}

impl Use {
    pub fn new(kind: AccessKind, bytes: Option<Size>, span: Span) -> Use {
        Use {
            kind,
            bytes,
            atomic: false,
            may_stop: false,
            span,
        }
    }
}

impl State {
    fn record_access(&mut self, location: &Location, how: Use) {
        let (first_region, first_range) = self
            .command
            .as_ref()
            .map_or((usize::MAX, 0), |it| (it.first_region, it.first_range));
        if matches!(location.target, Target::Region(region) if region.0 >= first_region) {
            return self.note_bounded_use(location, how);
        }
        let mut access = Access {
            target: location.target,
            kind: how.kind,
            site: self.site(how.span),
            subscript: Vec::new(),
            width: Size::default(),
            extent: Vec::new(),
            certain: how.kind != AccessKind::Unknown
                && !how.may_stop
                && (how.bytes.is_some() || !location.subscript.is_empty()),
            dense: false,
            through_pointer: matches!(location.target, Target::Accessor(_))
                && location.subscript.is_empty(),
            member: location.member.clone(),
            atomic: how.atomic,
        };
        if let Some(whole) = self.whole_accessor(location, &how) {
            (access.extent, access.dense) = (whole, access.certain);
        } else if let Some((subscript, width)) = self.subscript_and_width(location, &how) {
            if let Some(coverage) = self.path.coverage(&subscript, &width, first_range) {
                // A read that starts in a later iteration may follow a write that is listed after
                // it.
                access.certain &=
                    coverage.tight && (how.kind == AccessKind::Write || !coverage.starts_late);
                access.dense = access.certain && coverage.dense && location.inside.is_none();
                access.extent = coverage.extent;
            }
            (access.subscript, access.width) = (subscript, width.clone());
            if !self.sees_own_write(&mut access, width, location.inside.is_none()) {
                return;
            }
        } else if access.through_pointer {
            self.note_bounded_use(location, how.clone());
        }
        self.emit(Event::Access(access), how.span);
    }

    /// Records a write, or drops the reading half of an access to what was just written. Returns
    /// false if nothing is left of the access.
    fn sees_own_write(&mut self, access: &mut Access, width: Size, is_whole: bool) -> bool {
        if self.command.is_none() && self.path.range_count() == 0 || access.atomic {
            return true;
        }
        // Any later command may have written the element again.
        let commands = Size::from(self.graph.commands.len() as u64);
        let key: Vec<Size> = access
            .subscript
            .iter()
            .cloned()
            .chain([width, commands])
            .collect();
        let written = self.path.has_written(access.target, &key);
        match access.kind {
            AccessKind::Read => return !written,
            AccessKind::Update if written => access.kind = AccessKind::Write,
            AccessKind::Write if is_whole && !written => {
                self.path.note_written(access.target, &key)
            }
            _ => {}
        }
        true
    }

    pub(super) fn subscript_and_width(
        &self,
        location: &Location,
        how: &Use,
    ) -> Option<(Vec<Size>, Size)> {
        if !location.subscript.is_empty() {
            let stays_inside =
                how.bytes.is_some() || location.inside.is_some() || how.kind != AccessKind::Unknown;
            let element = self.element_bytes(location.target).map(Size::from);
            let is_one = location.inside.is_some() || element.is_none() || how.bytes == element;
            return (stays_inside && is_one).then(|| (location.subscript.clone(), Size::from(1)));
        }
        let (offset, width) = (
            location.offset.clone()?,
            location.inside.map(Size::from).or(how.bytes.clone())?,
        );
        let Target::Accessor(id) = location.target else {
            return Some((vec![offset], width));
        };
        let ([origin], element) = (
            self.graph[id].offset.as_slice(),
            Size::from(self.graph[id].element_bytes?),
        ) else {
            return None;
        };
        Some((
            vec![&offset.exact_quotient(&element)? - origin],
            width.exact_quotient(&element)?,
        ))
    }

    fn element_bytes(&self, target: Target) -> Option<u64> {
        match target {
            Target::Accessor(id) => self.graph[id].element_bytes,
            Target::Region(_) => None,
        }
    }

    /// The extent of a use of a whole multi-dimensional accessor through its pointer.
    fn whole_accessor(&self, location: &Location, how: &Use) -> Option<Vec<Interval>> {
        let Target::Accessor(id) = location.target else {
            return None;
        };
        let accessor = &self.graph[id];
        let from_start = location.subscript.is_empty() && location.offset.as_ref()?.is_zero();
        let unranged =
            accessor.range.len() > 1 && self.graph[accessor.buffer?].range == accessor.range;
        (from_start
            && unranged
            && how.bytes.is_some()
            && how.bytes == self.graph[accessor.buffer?].bytes())
        .then(|| Interval::whole(&accessor.range))
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Reads the operand's value without taking ownership.
    pub fn peek(&mut self, operand: &Operand) -> Value {
        match &operand.form {
            Form::Value(Value::Unknown) => self.stand_in(operand.ty, false, operand.span),
            Form::Value(value) => value.clone(),
            Form::Temporary(cell) => self.cell_value(*cell, operand.span),
            Form::Place(place) | Form::Expiring(place) => {
                self.touch_object(place, operand.ty, AccessKind::Read, operand.span);
                self.value_at(place, operand.ty, operand.span)
            }
        }
    }

    /// The value at the place, without emitting a read event.
    pub fn value_at(&mut self, place: &Place, ty: Type, span: Span) -> Value {
        let tracked = self.tracked_cell(place, ty);
        // The pointer that was stored there may come back as an unknown one.
        if let Some(cell) = place.cell()
            && (tracked.is_none() || ty.is_volatile())
            && matches!(self.store[cell].value, Value::Pointer(_))
        {
            let stored = self.store[cell].value.clone();
            self.escape(&stored, span);
        }
        match tracked {
            Some(cell) if self.is_outdated_choice(cell) => self.stand_in(ty, false, span),
            Some(cell) if let Some((whole, _)) = self.store[cell].component_of => {
                self.cell_value(whole, span);
                match self.store.current(cell) {
                    Value::Unknown => self.stand_in(ty, false, span),
                    value => value,
                }
            }
            Some(cell) if !ty.is_volatile() && self.store[cell].value != Value::Uninitialized => {
                self.cell_value(cell, span)
            }
            Some(_) if !self.tables().is_scalar(ty) || self.types().is_pointer(ty) => Value::Empty,
            None if let Some(either) = self.any_pointer_in(place, ty, span) => either,
            _ => {
                self.lose_contents(place);
                // A read at an unknown index gives the element a second name, so the elements can
                // no longer be tracked.
                if let Some(region) = place
                    .region()
                    .filter(|_| place.cell().is_none() && !self.sema().is_plain_data(ty))
                {
                    if let Some(pointer) = self.any_pointer_of(region, ty, span) {
                        return pointer;
                    }
                    self.forget_contents(region, span);
                }
                self.stand_in(ty, false, span)
            }
        }
    }

    /// The cell behind the place, if its value is still valid for this type.
    pub fn tracked_cell(&self, place: &Place, ty: Type) -> Option<CellId> {
        let cell = place.cell()?;
        let volatile = place
            .region()
            .or(self.store[cell].region)
            .is_some_and(|region| self.regions[region.0].volatile);
        if matches!(place, Place::Memory(_))
            && self.element_mark(cell).is_some_and(|it| it.has_ended)
        {
            return None;
        }
        let held = self.store[cell].ty;
        let punned = held.unqualified() != ty.unqualified()
            && (held.builtin().is_some() || ty.builtin().is_some());
        let changeable = !self.store[cell].value.owns() && self.tables().class_of(held).is_none()
            || matches!(place, Place::Memory(_));
        (!(punned || volatile && changeable)).then_some(cell)
    }

    /// Stores a value that the place then owns, and returns the old one.
    pub fn write(&mut self, place: &Place, ty: Type, value: Value, span: Span) -> Value {
        self.touch_object(place, ty, AccessKind::Write, span);
        self.replace(place, ty, value, span)
    }

    /// Like `write`, without emitting a write event.
    pub fn replace(&mut self, place: &Place, ty: Type, value: Value, span: Span) -> Value {
        if let Some(cell) = self.tracked_cell(place, ty) {
            let old = self.store[cell].value.clone();
            // Code outside the run can reach whatever is stored there.
            if self.store[cell].external {
                self.mark_external(&value, span);
            }
            // Once the element's cell has ended, the value is found under another name.
            if self.element_mark(cell).is_some() {
                self.publish(&value, span);
            }
            self.store.set(cell, value);
            return old;
        }
        match (place.cell(), place.region()) {
            (Some(cell), _) => self.clobber(cell, span),
            (None, Some(region)) => self.forget_contents(region, span),
            (None, None) => {}
        }
        self.may_overwrite_kept(place, span);
        let first_region = self.command.as_ref().map_or(0, |it| it.first_region);
        match place.cell().is_some() || place.region().is_some_and(|it| it.0 >= first_region) {
            true => self.escape(&value, span),
            false => self.publish(&value, span),
        }
        Value::Empty
    }

    pub fn touch_object(&mut self, place: &Place, ty: Type, kind: AccessKind, span: Span) {
        if let (Place::Memory(location), Some(region)) = (place, place.region())
            && kind != AccessKind::Read
            && self.regions[region.0].is_given
        {
            self.forget_other_names(region, location, span);
        }
        if self.mode.is_live()
            && !matches!(place, &Place::Cell(cell) if self.store[cell].region.is_none())
        {
            let bytes = self.sema().size_of(ty).map(Size::from);
            // Programs poll a volatile flag as they do an atomic one.
            let atomic = ty.is_volatile();
            self.touch(
                place,
                Use {
                    atomic,
                    ..Use::new(kind, bytes, span)
                },
            );
        }
    }

    pub fn touch(&mut self, place: &Place, how: Use) {
        if !self.mode.is_live() || self.path.dead {
            return;
        }
        match place {
            Place::Memory(location) => self.record_access(location, how),
            &Place::Cell(cell) if self.store[cell].region.is_none() => {}
            Place::Cell(_) => {
                let position = self.in_memory(place, how.span);
                self.touch(&position, how);
            }
            Place::Unknown => {
                self.note_blind_spot(syclcheck_graph::ObstacleKind::UnknownMemory, "", how.span);
                if let Some(command) = &mut self.command {
                    command.traces.unknown_accesses = true;
                }
            }
        }
    }
}
