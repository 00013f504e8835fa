//! Cells and their values, with a log of writes so that a branch can be undone.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::RegionId;

use super::given_elements::{ElementMark, GivenElement};
use super::value::{CellId, Value};
use crate::sema::types::Type;

pub struct Cell {
    pub value: Value,
    pub ty: Type,
    pub name: Option<Symbol>,
    pub declared: Option<Span>,
    /// The number of cells that existed when this cell's object was created. A part that is created
    /// on demand is as old as its whole.
    pub born: u32,
    /// For a base class subobject, the derived object.
    pub derived: Option<CellId>,
    /// For a member that has been named, its object.
    pub member_of: Option<CellId>,
    /// A constructor or the destructor is running, so virtual calls stop at this subobject.
    pub is_incomplete: bool,
    /// For `index[d]`: the `range` or `id` that an assignment changes, and the dimension where known.
    pub component_of: Option<(CellId, Option<u8>)>,
    /// The cell stands for one of several variables (`choices.rs`).
    pub is_choice: bool,
    /// Set once a command or buffer can see the cell: from then on its uses are events.
    pub region: Option<RegionId>,
    /// The value came from outside the run, so its dynamic type and its history are unknown.
    pub external: bool,
    /// Unseen code has the cell's address, and may write it whenever it runs.
    pub is_kept: bool,
    /// Unseen code may hold the cell's address, if only to read it.
    pub has_escaped: bool,
    /// Set for an element of an array from outside the run.
    pub element: Option<ElementMark>,
}

#[derive(Default)]
pub struct Store {
    cells: Vec<Cell>,
    /// Each write, with the value that it replaced.
    log: Vec<(CellId, Value)>,
    /// The kept cells that have been assigned since unseen code last ran.
    refilled: Vec<CellId>,
    /// The cell of each write, and of each undo of a write.
    journal: Vec<CellId>,
    /// Whether `undone` is wanted, which it is once the run has allocated USM.
    pub keeps_undone: bool,
    /// The values that cells had on undone paths, if those values refer to memory.
    undone: Changes,
    /// Oldest first.
    pub(super) given_elements: Vec<GivenElement>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub cells: u32,
    log: usize,
}

pub type Changes = Vec<(CellId, Value)>;

impl Store {
    pub fn add(&mut self, ty: Type, value: Value) -> CellId {
        let born = self.cells.len() as u32;
        self.cells.push(Cell {
            value,
            ty,
            name: None,
            declared: None,
            born,
            derived: None,
            member_of: None,
            is_incomplete: false,
            component_of: None,
            is_choice: false,
            region: None,
            external: false,
            is_kept: false,
            has_escaped: false,
            element: None,
        });
        CellId(born)
    }

    pub fn set(&mut self, id: CellId, value: Value) {
        if let Some((whole, dimension)) = self[id].component_of {
            let changed = with_component(&self[whole].value, dimension, &value);
            self.set(whole, changed.unwrap_or_default());
        }
        let old = self.overwrite(id, value);
        self.log.push((id, old));
        self.journal.push(id);
    }

    /// The cell's value. A component's is taken from its whole, which may have changed.
    pub fn current(&self, id: CellId) -> Value {
        let Some((whole, Some(dimension))) = self[id].component_of else {
            return self[id].value.clone();
        };
        match &self[whole].value {
            Value::Index(sizes) if let Some(size) = sizes.get(usize::from(dimension)) => {
                Value::Integer(size.clone())
            }
            Value::Unknown => Value::Unknown,
            _ => self[id].value.clone(),
        }
    }

    /// Writes a cell without logging it, so that no branch undoes the write.
    pub fn overwrite(&mut self, id: CellId, value: Value) -> Value {
        if self[id].is_kept && value != Value::Unknown {
            self.refilled.push(id);
        }
        std::mem::replace(&mut self[id].value, value)
    }

    pub fn take_refilled(&mut self) -> Vec<CellId> {
        std::mem::take(&mut self.refilled)
    }

    pub fn take_undone(&mut self) -> Changes {
        std::mem::take(&mut self.undone)
    }

    pub fn mark(&self) -> Mark {
        Mark {
            cells: self.cells.len() as u32,
            log: self.log.len(),
        }
    }

    /// Makes the cells added since the mark as old as `born`.
    pub fn backdate(&mut self, since: Mark, born: u32, external: bool) {
        for cell in &mut self.cells[since.cells as usize..] {
            cell.born = born.min(cell.born);
            cell.external |= external;
        }
        // The new cells' initial values are not writes to be undone.
        let newer = self.log.split_off(since.log);
        self.log
            .extend(newer.into_iter().filter(|(id, _)| id.0 < since.cells));
    }

    /// The current values of the cells that are older than the mark and were written since.
    pub fn changes(&self, since: Mark) -> Changes {
        self.values_of(self.log[since.log..].iter().map(|(id, _)| *id), since)
    }

    pub fn journal_length(&self) -> usize {
        self.journal.len()
    }

    /// Like `changes`, for the cells that may have changed since the journal had this length.
    pub fn changes_after(&self, journal_length: usize, mark: Mark) -> Changes {
        self.values_of(self.journal[journal_length..].iter().copied(), mark)
    }

    fn values_of(&self, cells: impl Iterator<Item = CellId>, older_than: Mark) -> Changes {
        let mut seen = FxHashSet::default();
        cells
            .filter(|&id| self[id].born < older_than.cells && seen.insert(id))
            .map(|id| (id, self[id].value.clone()))
            .collect()
    }

    /// Undoes the writes since the mark. Younger cells keep their values, since only younger
    /// objects can reach them.
    pub fn undo(&mut self, to: Mark) {
        while let Some(young) = self.given_elements.pop_if(|it| it.cell.0 >= to.cells) {
            if let Some(mark) = &mut self[young.cell].element {
                mark.has_ended = true;
            }
        }
        for (id, old) in self.log.drain(to.log..).rev() {
            let cell = &mut self.cells[id.0 as usize];
            if cell.born < to.cells {
                self.refilled.extend(cell.is_kept.then_some(id));
                let new = std::mem::replace(&mut cell.value, old);
                if self.keeps_undone
                    && (new.owns() || matches!(new, Value::Pointer(_) | Value::View(..)))
                {
                    self.undone.push((id, new));
                }
                self.journal.push(id);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
            + size_of_val(&self.log[..])
            + size_of_val(&self.journal[..])
            + size_of_val(&self.undone[..])
    }
}

fn with_component(whole: &Value, dimension: Option<u8>, component: &Value) -> Option<Value> {
    let (Value::Index(sizes), Value::Integer(component)) = (whole, component) else {
        return None;
    };
    let mut sizes = sizes.to_vec();
    *sizes.get_mut(usize::from(dimension?))? = component.clone();
    Some(Value::Index(sizes.into()))
}

impl Index<CellId> for Store {
    type Output = Cell;
    fn index(&self, id: CellId) -> &Cell {
        &self.cells[id.0 as usize]
    }
}

impl IndexMut<CellId> for Store {
    fn index_mut(&mut self, id: CellId) -> &mut Cell {
        &mut self.cells[id.0 as usize]
    }
}
