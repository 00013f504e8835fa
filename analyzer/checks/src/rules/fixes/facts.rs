//! What the builders ask of the whole graph, found in one pass.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{AccessorId, BufferId, Event, Target};

use crate::rules::Context;

#[derive(Default)]
pub(in crate::rules) struct Facts {
    /// The accessors that a macro's body uses.
    pub used_in_macros: FxHashSet<AccessorId>,
    /// The buffers that get a `set_write_back` or `set_final_data`.
    pub redirected: FxHashSet<BufferId>,
    /// The position of each buffer's creation in the reached events.
    pub created_at: FxHashMap<BufferId, usize>,
}

impl Facts {
    pub fn of<'a>(cx: &'a Context) -> &'a Facts {
        cx.fix_facts.get_or_init(|| Facts::gather(cx))
    }

    fn gather(cx: &Context) -> Facts {
        let mut facts = Facts::default();
        for access in cx.accesses() {
            if let Target::Accessor(id) = access.target
                && !cx.sources.is_editable(access.site.span)
            {
                facts.used_in_macros.insert(id);
            }
        }
        for (position, &(event, _)) in cx.reached.events.iter().enumerate() {
            match *event {
                Event::CreateBuffer(id) => {
                    facts.created_at.entry(id).or_insert(position);
                }
                Event::SetWriteBack(id, _) | Event::SetFinalData(id, _) => {
                    facts.redirected.insert(id);
                }
                _ => {}
            }
        }
        facts
    }
}
