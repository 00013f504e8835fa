//! What the bounds checks need besides the events: path conditions, and the uses of memory that
//! matter only for their bounds.

use std::rc::Rc;

use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{Access, AccessKind, Condition, Target};

use super::value::{Form, Location, Operand, Value};
use super::{State, Use};

/// Past this many, a kernel's private array accesses and group copies are not recorded.
const MAX_BOUNDED_USES: usize = 256;

impl Value {
    /// What taking a branch on this truth value, or not taking it, adds to a guard.
    pub fn as_condition(&self, holds: bool) -> Condition {
        match self {
            Value::Test(test) if holds => Condition::Passed(test.clone()),
            Value::Test(test) => Condition::Passed(Rc::new(test.negation())),
            _ => Condition::Unknown,
        }
    }
}

impl State {
    /// Adds a condition to the current path.
    pub fn restrict(&mut self, condition: Condition) {
        self.path.guard = self.path.guard.and(condition);
    }

    /// Like `restrict`, for a condition whose failure ends the program, and that so outlasts its
    /// function.
    pub fn restrict_for_good(&mut self, condition: Condition) {
        self.restrict(condition);
        self.control.restrictions += 1;
    }

    /// The operand's value, without reading any memory.
    pub fn known_value<'s>(&'s self, operand: &'s Operand) -> Option<&'s Value> {
        match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => Some(value),
            (_, cell) => cell.map(|cell| &self.store[cell].value),
        }
    }

    /// For a type-punned or multi-dimensional pointer into an accessor, the last element that the
    /// use touches, in the form of [`State::subscript_and_width`].
    fn last_element(&self, location: &Location, how: &Use) -> Option<(Vec<Size>, Size)> {
        let (Target::Accessor(id), None) = (location.target, location.inside) else {
            return None;
        };
        let (accessor, one) = (&self.graph[id], Size::from(1));
        let last = &(location.offset.as_ref()? + how.bytes.as_ref()?) - &one;
        let element = last.quotient(&Size::from(accessor.element_bytes?));
        Some((vec![&element - accessor.offset.first()?], one))
    }

    /// Records a kernel's use of memory that is not an event, unless no bounds check could fail on
    /// it.
    pub fn note_bounded_use(&mut self, location: &Location, how: Use) {
        let wanted = (self.command.as_ref())
            .filter(|it| it.is_kernel && it.bounded_uses.len() < MAX_BOUNDED_USES)
            .filter(|_| how.kind != AccessKind::Unknown && self.mode.is_live() && !self.path.dead);
        let Some(command) = wanted else { return };
        let exact = self.subscript_and_width(location, &how);
        let Some((subscript, width)) = exact.or_else(|| self.last_element(location, &how)) else {
            return;
        };
        let mut is_loaded = |it: &Variable| {
            !it.iterates() && !it.is_pending() && it.number() >= command.first_symbol
        };
        if subscript.iter().any(|it| it.any_leaf(&mut is_loaded)) {
            return;
        }
        if let Target::Region(region) = location.target
            && region.0 >= command.first_region
        {
            let Some(bytes) = &self.graph[region].bytes else {
                return;
            };
            let coverage = self.path.coverage(&subscript, &width, command.first_range);
            let extent = coverage.iter().flat_map(|it| &it.extent).next();
            if extent.is_some_and(|it| it.start.is_never_negative() && it.end.at_most(bytes)) {
                return;
            }
        }
        let access = Access {
            target: location.target,
            kind: how.kind,
            site: self.site(how.span),
            subscript,
            width,
            extent: Vec::new(),
            certain: false,
            dense: false,
            through_pointer: matches!(location.target, Target::Accessor(_)),
            member: location.member.clone(),
            atomic: how.atomic,
        };
        if let Some(command) = &mut self.command {
            command.bounded_uses.push(access);
        }
    }
}
