//! Which definitions a gap in the coverage may change.

use rustc_hash::FxHashSet;
use syclcheck_graph::{Gap, GapKind};

use super::{DefinitionId, Definitions};

/// The definitions that contain a gap, and those that name one of them, directly or not.
#[derive(Default)]
pub(in crate::rules) struct Affected {
    is_everything: bool,
    definitions: FxHashSet<DefinitionId>,
}

impl Affected {
    pub fn by<'a>(gaps: impl IntoIterator<Item = &'a Gap>, all: &Definitions) -> Affected {
        let (mut affected, mut open, mut skipping) = (Affected::default(), Vec::new(), Vec::new());
        for gap in gaps {
            affected.is_everything |= !gap.is_local();
            match gap.kind {
                // The graph says what skipped code may do, but not which calls it makes.
                GapKind::NotUnderstood | GapKind::SpentBudget => {
                    skipping.extend(all.around(gap.span))
                }
                _ => open.extend(all.touching(gap.span)),
            }
        }
        let mut names = FxHashSet::default();
        while let Some(id) = open.pop().filter(|_| !affected.is_everything) {
            let definition = all.get(id);
            if !affected.definitions.insert(id) || definition.bytes.is_empty() {
                continue;
            }
            // An operator or a `using namespace` takes effect without being named. In a class, the
            // class's name represents it.
            affected.is_everything |= definition.names.is_empty() && definition.class.is_none();
            for &name in definition.names.iter().filter(|&&name| names.insert(name)) {
                open.extend(all.mentions(name).iter().flat_map(|&span| all.around(span)));
            }
        }
        affected.definitions.extend(skipping);
        affected
    }

    pub fn is_nothing(&self) -> bool {
        !self.is_everything && self.definitions.is_empty()
    }

    pub fn includes(&self, id: DefinitionId) -> bool {
        self.is_everything || self.definitions.contains(&id)
    }
}
