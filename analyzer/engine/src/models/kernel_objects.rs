//! A kernel's captured values at its launch, kept for recording its code once the runs have ended.

use std::rc::Rc;

use syclcheck_graph::size::{Size, Test};
use syclcheck_graph::{AccessorId, CommandId, Target};

use crate::machine::State;
use crate::machine::value::{CellId, ClosureValue, Operand, Place, Value};
use crate::sema::types::Type;

/// The members of a kernel past this many are unknown.
const MAX_PARTS: usize = 512;

pub struct KernelObject {
    pub command: CommandId,
    pub ty: Type,
    pub held: Held,
    /// The types of the properties that the launch gives.
    pub property_lists: Vec<Type>,
    pub reducers: usize,
    pub takes_kernel_handler: bool,
}

pub enum Held {
    Number(Size),
    Truth(Rc<Test>),
    /// A target and a byte offset into it.
    Pointer(Target, Option<Size>),
    Accessor(AccessorId),
    Parts(Vec<Held>),
    /// A closure with its copies, followed by its copy of `*this`.
    Closure(Rc<ClosureValue>, Vec<Held>),
    Unknown,
}

impl Held {
    pub fn of(kernel: &Operand, state: &State) -> Held {
        Held::in_cell(kernel.cell(), state, &mut { MAX_PARTS })
    }

    pub fn part(&self, position: usize) -> &Held {
        match self {
            Held::Parts(parts) | Held::Closure(_, parts) if position < parts.len() => {
                &parts[position]
            }
            _ => &Held::Unknown,
        }
    }

    fn in_cell(cell: Option<CellId>, state: &State, left: &mut usize) -> Held {
        let Some(cell) = cell.filter(|_| *left > 0) else {
            return Held::Unknown;
        };
        *left -= 1;
        let mut part = |cell| Held::in_cell(cell, state, left);
        match &state.store[cell].value {
            Value::Integer(size) => Held::Number(size.clone()),
            Value::Null => Held::Number(Size::default()),
            Value::Test(test) => Held::Truth(test.clone()),
            Value::Index(sizes) => Held::Parts(sizes.iter().cloned().map(Held::Number).collect()),
            Value::Pointer(Place::Memory(at)) | Value::View(Place::Memory(at), _) => {
                Held::Pointer(at.target, at.offset.clone().filter(|_| at.inside.is_none()))
            }
            &Value::Accessor(id) => Held::Accessor(id),
            Value::Record(cells) => Held::Parts(cells.iter().map(|&it| part(Some(it))).collect()),
            Value::Closure(closure) => {
                let copies = (closure.copies.iter()).map(|(_, it)| state.place_of(it).cell());
                let this = closure.this.iter().filter(|_| closure.owns_this);
                let parts = copies.chain(this.map(Operand::cell)).map(part);
                Held::Closure(closure.clone(), parts.collect())
            }
            _ => Held::Unknown,
        }
    }
}
