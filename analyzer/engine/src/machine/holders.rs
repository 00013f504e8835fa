//! Who still holds a USM allocation once the run's variables are destroyed.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{Holder, RegionId};

use super::State;
use super::value::{CellId, Operand, Place, Value};

impl State {
    /// A variable of `main` lives until the program ends, so what it holds is not leaked.
    pub fn hold_in_main(&mut self, cell: CellId) {
        if self.store.keeps_undone {
            self.hold(vec![cell], &FxHashMap::default(), Holder::Main);
        }
    }

    /// The run's caller gets this value.
    pub fn give_away(&mut self, value: &Value) {
        let cell = self.external_cell(crate::sema::types::Type::UNKNOWN);
        self.store[cell].value = value.clone();
    }

    /// At the end of a run, marks what a global, the caller or unseen code can reach on any path.
    pub fn hold_outside(&mut self, first_cell: u32, first_region: usize) {
        let mut undone: FxHashMap<CellId, Vec<Value>> = FxHashMap::default();
        for (cell, value) in self.store.take_undone() {
            undone.entry(cell).or_default().push(value);
        }
        if !std::mem::take(&mut self.store.keeps_undone) {
            return;
        }
        let cells = (first_cell..self.store.mark().cells).map(CellId);
        let cells = cells.filter(|&it| self.store[it].external || self.store[it].has_escaped);
        let regions =
            (first_region..self.regions.len()).filter(|&it| self.graph.regions[it].external);
        let roots = cells.chain(regions.map(|it| self.regions[it].contents));
        self.hold(roots.collect(), &undone, Holder::Other);
    }

    fn hold(&mut self, mut open: Vec<CellId>, undone: &FxHashMap<CellId, Vec<Value>>, by: Holder) {
        let (mut seen, mut regions) = (FxHashSet::default(), Vec::new());
        while let Some(cell) = open.pop() {
            if !seen.insert(cell) {
                continue;
            }
            open.extend(self.store[cell].derived);
            let former = undone.get(&cell).into_iter().flatten();
            for value in former.chain([&self.store[cell].value]) {
                self.add_held(value, &mut open, &mut regions);
            }
            for region in regions.drain(..) {
                let state = &self.regions[region.0];
                open.extend(
                    state
                        .deleter
                        .map(|it| it.cell)
                        .into_iter()
                        .chain([state.contents]),
                );
                self.graph[region].holder = self.graph[region].holder.max(by);
            }
        }
    }

    fn add_held(&self, value: &Value, cells: &mut Vec<CellId>, regions: &mut Vec<RegionId>) {
        let mut add = |place: &Place| {
            cells.extend(place.cell());
            regions.extend(place.region());
        };
        match value {
            Value::Pointer(place) | Value::View(place, _) | Value::Reduction(place, _) => {
                add(place)
            }
            &Value::Container(region) | &Value::Owner(region) => regions.push(region),
            Value::Record(parts) => cells.extend(parts.iter()),
            &Value::Wrapped(cell) => cells.push(cell),
            Value::Closure(closure) => {
                for (_, local) in &closure.copies {
                    add(self.place_of(local));
                }
                (closure.this.iter().filter_map(Operand::as_place)).for_each(|this| add(&this));
            }
            _ => {}
        }
    }
}
