//! What commands and the host do with a buffer.

use rustc_hash::FxHashMap;
use syclcheck_graph::{AccessMode, AccessorId, AccessorKind, BufferId, CommandKind, CopySide};

use crate::order::{Act, History, Life, Order, Side, Use};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    Unused,
    OnlyRead,
    /// The accessor is written, or its use is unknown.
    Other,
}

/// How each accessor of one buffer is used, over all the commands that require it.
pub(super) struct Usages(FxHashMap<AccessorId, Usage>);

impl Usages {
    pub fn new(order: &Order, history: &History) -> Usages {
        let mut usages = FxHashMap::default();
        for (touch, used) in history.uses() {
            for &id in &used.accessors {
                let known = usages.entry(id).or_insert(Usage::Unused);
                *known = usage(order, history, touch, used, id).max(*known);
            }
        }
        Usages(usages)
    }

    pub fn of(&self, id: AccessorId) -> Usage {
        self.0.get(&id).copied().unwrap_or(Usage::Other)
    }

    /// Whether the buffer's destructor downloads it although no accessor has changed it.
    pub fn write_back_is_needless(&self, order: &Order, history: &History) -> bool {
        let changes = |(&id, &usage): (&AccessorId, &Usage)| {
            usage == Usage::Other && order.graph[id].mode != Some(AccessMode::Read)
        };
        history.first_escape.is_none()
            && !self.0.iter().any(changes)
            && (history.ends())
                .any(|end| !order.outline.fails(history.point(end)) && history.downloads_at(end))
    }
}

fn usage(order: &Order, history: &History, touch: usize, used: &Use, id: AccessorId) -> Usage {
    let accessor = &order.graph[id];
    let Some(command) = used.command.filter(|_| order.sees_all_of(used)) else {
        return Usage::Other;
    };
    let is_operand =
        |operand: &CopySide| [CopySide::Accessor(id), CopySide::Unknown].contains(operand);
    let is_held = match &order.graph[command].kind {
        _ if accessor.kind == AccessorKind::Reduction || accessor.mode.is_none() => {
            return Usage::Other;
        }
        CommandKind::Kernel(kernel) => kernel.accessors.contains(&id),
        CommandKind::HostTask(task) => task.accessors.contains(&id),
        CommandKind::Copy { from, to, .. } if !is_operand(to) => is_operand(from),
        CommandKind::Fill { to, .. } if !is_operand(to) => false,
        CommandKind::Nothing => false,
        _ => return Usage::Other,
    };
    let mut contacts = history
        .contacts_beside(touch)
        .filter(|contact| contact.accessor() == Some(id))
        .peekable();
    match contacts.peek().copied() {
        None if !is_held => Usage::Unused,
        None => Usage::Other,
        Some(_) if !used.on_device() || accessor.no_init != Some(false) => Usage::Other,
        Some(_) if contacts.any(|contact| contact.may_write()) => Usage::Other,
        Some(_) => Usage::OnlyRead,
    }
}

/// Whether the host reads the result, or frees the memory, while the buffer is alive. Other rules
/// report that.
pub(super) fn host_uses_it_early(order: &Order, id: BufferId, history: &History) -> bool {
    let Some(memory) = order.memory_of(id) else {
        return false;
    };
    history.acts().any(|(touch, act)| {
        let Act::Memory(there) = *act else {
            return false;
        };
        match memory.act(there) {
            Act::Access(contact) if contact.may_read() => !history.always(touch, |state| {
                !state.modified || state.data == Some(Side::Host)
            }),
            Act::End => !history.always(touch, |state| state.life != Life::Alive),
            _ => false,
        }
    })
}
