//! Facts about the whole graph that the fix builders need, gathered in one pass.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::FileId;
use syclcheck_graph::{AccessKind, AccessorId, BufferId, Event, FinalData, Target};

use super::waits;
use crate::rules::Context;

#[derive(Default)]
pub(in crate::rules) struct Facts {
    /// The accessors that a macro's body uses.
    pub(super) used_in_macros: FxHashSet<AccessorId>,
    /// The start of each expression that loads an accessor's element.
    pub(super) loads: FxHashSet<(AccessorId, FileId, u32)>,
    /// The position of each buffer's creation in the reached events.
    pub(super) created_at: FxHashMap<BufferId, usize>,
    /// Keyed by root buffer.
    settings: FxHashMap<BufferId, Vec<Setting>>,
    /// The root buffers whose waits may protect more than their own data.
    relied_on: FxHashSet<BufferId>,
    /// The buffers of `main`'s run, which has no callers with pending work.
    of_main: FxHashSet<BufferId>,
}

/// A call of `set_write_back` or `set_final_data`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    NoWriteBack,
    /// `set_final_data` with known host memory.
    FinalData,
    Other,
}

impl Facts {
    pub(super) fn of<'a>(cx: &'a Context) -> &'a Facts {
        cx.fix_facts.get_or_init(|| Facts::gather(cx))
    }

    pub(super) fn settings(&self, root: BufferId) -> &[Setting] {
        self.settings.get(&root).map_or(&[], Vec::as_slice)
    }

    /// Whether an accessor, or its write mode, may matter although its command doesn't use it: it
    /// orders other work, or causes the copy to a destination from `set_final_data`.
    pub(super) fn needs_every_accessor(&self, root: BufferId) -> bool {
        self.relied_on.contains(&root)
            || self
                .settings(root)
                .iter()
                .any(|&it| it != Setting::NoWriteBack)
    }

    /// Whether the program's results stay unchanged if the buffer's destructor doesn't wait.
    pub(super) fn may_lose_final_wait(&self, root: BufferId) -> bool {
        self.of_main.contains(&root) && !self.relied_on.contains(&root)
    }

    fn gather(cx: &Context) -> Facts {
        let mut facts = Facts::default();
        for access in cx.accesses() {
            let (Target::Accessor(id), span) = (access.target, access.site.span) else {
                continue;
            };
            if !cx.sources.is_editable(span) {
                facts.used_in_macros.insert(id);
            } else if access.kind == AccessKind::Read && !access.atomic {
                facts.loads.insert((id, span.file, span.start));
            }
        }
        for (position, &(event, _)) in cx.reached.events.iter().enumerate() {
            let (id, setting) = match *event {
                Event::CreateBuffer(id) => {
                    facts.created_at.entry(id).or_insert(position);
                    continue;
                }
                Event::SetWriteBack(id, Some(false))
                | Event::SetFinalData(id, FinalData::Nowhere) => (id, Setting::NoWriteBack),
                Event::SetFinalData(id, FinalData::Host(_)) => (id, Setting::FinalData),
                Event::SetWriteBack(id, _) | Event::SetFinalData(id, _) => (id, Setting::Other),
                _ => continue,
            };
            facts
                .settings
                .entry(cx.graph.root(id))
                .or_default()
                .push(setting);
        }
        for order in &cx.orders {
            facts.relied_on.extend(waits::relied_on(order));
            if order.run.is_main {
                facts.of_main.extend(order.buffers().map(|(id, _)| id));
            }
        }
        facts
    }
}
