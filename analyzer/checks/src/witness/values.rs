//! An assignment of numbers to some variables.

use syclcheck_graph::size::{Size, Test, Variable};

#[derive(Clone, Debug, Default)]
pub(crate) struct Values(Vec<(Variable, i128)>);

impl Values {
    pub fn get(&self, variable: &Variable) -> Option<i128> {
        let found = self.0.iter().find(|(known, _)| known == variable);
        found.map(|&(_, value)| value)
    }

    pub fn set(&mut self, variable: &Variable, value: i128) {
        match self.0.iter_mut().find(|(known, _)| known == variable) {
            Some((_, old)) => *old = value,
            None => self.0.push((variable.clone(), value)),
        }
    }

    pub fn of(&self, size: &Size) -> Option<i128> {
        size.evaluate(&mut |variable| self.get(variable))
    }

    pub(super) fn pass(&self, test: &Test) -> bool {
        test.evaluate(&mut |variable| self.get(variable)) == Some(true)
    }

    pub(super) fn variables(&self) -> Vec<Variable> {
        self.0.iter().map(|(it, _)| it.clone()).collect()
    }

    /// The chosen values that the sizes depend on, by the program's names. An unnamed one takes the
    /// name of the value that is computed from it.
    pub(super) fn named<'s>(
        &self,
        chosen: &[Variable],
        sizes: impl Iterator<Item = &'s Size>,
    ) -> Vec<(String, i128)> {
        let mut shown: Vec<Variable> = Vec::new();
        for size in sizes {
            // A choice reads only one of its sides.
            let mut read = Vec::new();
            size.evaluate(&mut |leaf| {
                read.extend(chosen.contains(leaf).then(|| leaf.clone()));
                self.get(leaf)
            });
            size.any_variable(&mut |variable| {
                Size::from(variable.clone()).any_leaf(&mut |leaf| {
                    let named = [leaf, variable].into_iter().find(is_telling);
                    shown.extend(named.filter(|_| read.contains(leaf)).cloned());
                    false
                })
            });
        }
        shown.sort();
        shown.dedup();
        let entry = |it: Variable| Some((it.name()?.to_string(), self.of(&it.into())?));
        let mut entries = Vec::from_iter(shown.into_iter().filter_map(entry));
        entries.dedup();
        entries
    }
}

fn is_telling(variable: &&Variable) -> bool {
    variable.name().is_some_and(|name| name != "argc")
}
