//! All that a kernel's accesses depend on, in a form that two launches can be compared by.

use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, Launch, RegionId, Target};

use super::{Language, Models};
use crate::machine::Assumptions;
use crate::machine::value::{CellId, ClosureValue, Location, NdRange, Operand, Place, Value};
use crate::sema::types::Type;

/// Past this, comparing launches would cost more than it saves.
const MAX_PARTS: usize = 256;

pub(super) struct Inputs {
    /// The accessors and regions that the kernel captures. `parts` refers to them by their index
    /// here.
    pub targets: Vec<Target>,
    parts: Vec<Part>,
    assumptions: Option<Assumptions>,
    /// Some size differs between the iterations of a host loop.
    iterates: bool,
}

/// One element of the flattened kernel object.
#[derive(PartialEq)]
enum Part {
    Launch(Launch, Type),
    Number(Option<u64>),
    Size(Size),
    Type(Type),
    /// A value that holds no size, cell or object.
    Value(Value),
    Target(usize),
    /// A list of this many following parts.
    List(usize),
    Flag(bool),
}

impl Inputs {
    pub fn matches(&self, other: &Inputs) -> bool {
        self.parts == other.parts && self.assumptions == other.assumptions
    }

    fn add_sizes<'s>(&mut self, sizes: impl IntoIterator<Item = &'s Size>) {
        let before = self.parts.len();
        for size in sizes {
            self.iterates |= size.iterates();
            self.parts.push(Part::Size(size.clone()));
        }
        self.parts.push(Part::List(self.parts.len() - before));
    }

    fn add_target(&mut self, target: Target) {
        let known = self.targets.iter().position(|&other| other == target);
        self.parts
            .push(Part::Target(known.unwrap_or(self.targets.len())));
        self.targets.extend(known.is_none().then_some(target));
    }
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// None where the kernel holds something whose state can't be compared.
    pub(super) fn kernel_inputs(
        &mut self,
        kernel: &Operand,
        launch: Launch,
        range: Option<&NdRange>,
    ) -> Option<Inputs> {
        let mut inputs = Inputs {
            targets: Vec::new(),
            parts: vec![Part::Launch(launch, kernel.ty)],
            assumptions: None,
            iterates: false,
        };
        if let Some(range) = range {
            inputs.add_sizes(range.global.iter().chain(range.offset.iter()));
            inputs.add_sizes(range.local.iter().filter(|_| launch == Launch::WorkGroups));
        }
        self.add_cell(kernel.cell()?, &mut inputs)?;
        inputs.assumptions = Some(self.path.assumptions(inputs.iterates));
        Some(inputs)
    }

    fn add_cell(&mut self, cell: CellId, inputs: &mut Inputs) -> Option<()> {
        if inputs.parts.len() > MAX_PARTS {
            return None;
        }
        inputs.parts.push(Part::Type(self.store[cell].ty));
        match self.store[cell].value.clone() {
            plain @ (Value::Unknown
            | Value::Uninitialized
            | Value::Empty
            | Value::Null
            | Value::Float(_)) => inputs.parts.push(Part::Value(plain)),
            Value::Integer(size) => inputs.add_sizes([&size]),
            Value::Fraction(parts) => inputs.add_sizes(parts.iter()),
            Value::Index(sizes) => inputs.add_sizes(sizes.iter()),
            Value::Test(test) => {
                inputs.parts.push(Part::Flag(test.negated));
                inputs.add_sizes(&test.at_least_zero);
            }
            Value::Accessor(accessor) => self.add_accessor_shape(accessor, inputs),
            Value::Pointer(Place::Memory(location)) => self.add_pointer(&location, inputs)?,
            Value::Record(cells) => self.add_cells(&cells, inputs)?,
            Value::Container(region) => self.add_array(region, inputs)?,
            Value::Closure(closure) => self.add_closure(&closure, inputs)?,
            _ => return None,
        }
        Some(())
    }

    fn add_cells(&mut self, cells: &[CellId], inputs: &mut Inputs) -> Option<()> {
        inputs.parts.push(Part::List(cells.len()));
        cells
            .iter()
            .try_for_each(|&cell| self.add_cell(cell, inputs))
    }

    fn add_array(&mut self, region: RegionId, inputs: &mut Inputs) -> Option<()> {
        self.add_cell(self.regions[region.0].length, inputs)?;
        self.add_cells(&self.tracked_elements(region).unwrap_or_default(), inputs)
    }

    fn add_closure(&mut self, closure: &ClosureValue, inputs: &mut Inputs) -> Option<()> {
        let captures = self.cpp.capture_list(closure.id);
        if captures.fields.iter().any(|capture| capture.by_reference) {
            return None;
        }
        let this = closure.this.iter().filter(|_| closure.owns_this);
        let copies = closure
            .copies
            .iter()
            .map(|(_, local)| self.place_of(local).cell());
        let cells = copies.chain(this.map(|this| this.cell()));
        self.add_cells(&cells.collect::<Option<Vec<_>>>()?, inputs)
    }

    fn add_accessor_shape(&self, id: AccessorId, inputs: &mut Inputs) {
        let accessor = &self.graph[id];
        inputs.add_target(Target::Accessor(id));
        inputs.parts.push(Part::Number(accessor.element_bytes));
        inputs.add_sizes(accessor.range.iter().chain(&accessor.offset));
        if let Some(buffer) = accessor.buffer.map(|buffer| &self.graph[buffer]) {
            inputs.parts.push(Part::Number(buffer.element_bytes));
            inputs.add_sizes(&buffer.range);
        }
    }

    fn add_pointer(&self, location: &Location, inputs: &mut Inputs) -> Option<()> {
        let Target::Region(region) = location.target else {
            return None;
        };
        if location.cell.is_some()
            || !location.member.is_empty()
            || self.tracked_elements(region).is_some()
        {
            return None;
        }
        let state = &self.regions[region.0];
        inputs.add_target(location.target);
        inputs.add_sizes(&location.offset);
        let (element, maybe_null) = (Part::Type(state.element), Part::Flag(state.maybe_null));
        inputs
            .parts
            .extend([element, maybe_null, Part::Number(location.inside)]);
        Some(())
    }
}
