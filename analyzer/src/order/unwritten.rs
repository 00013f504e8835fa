//! Proofs that a read finds bytes that nothing has written.

use super::{Act, Contact, Footprint, Heading, History, Order, Searched, Storage, Use, Visit};
use crate::flow::graph::{AccessKind, AccessorId, BufferSource, Interval};

pub struct Unwritten {
    /// The touch since which they are unwritten: a discarding use, or the storage's start.
    pub origin: usize,
    /// Other bytes have been written since.
    pub partly: bool,
}

impl<'g> Order<'g> {
    /// Of a read at `touch`, or at a buffer's end of a later read of its host memory.
    pub fn unwritten(
        &self,
        history: &History<'g>,
        touch: usize,
        read: &Footprint,
        through: Option<AccessorId>,
    ) -> Option<Unwritten> {
        let mut written = Vec::new();
        if let Act::Access(contact) = history.act(touch) {
            for (other, write) in later_in_folded_loops(history, touch, contact) {
                written.push(self.written_bytes(history, other, write)?);
            }
        }
        let (mut origins, mut elsewhere) = (Vec::new(), false);
        let outcome = history.search(touch, Heading::Backward, |earlier, act| match act {
            // An update can't be the first write.
            Act::Access(contact)
                if matches!(contact.access.kind, AccessKind::Read | AccessKind::Update) =>
            {
                Visit::Pass
            }
            Act::Access(contact) => match self.written_bytes(history, earlier, contact) {
                Some(bytes) if read.is_apart_from(bytes) => {
                    elsewhere = true;
                    Visit::Pass
                }
                Some(bytes)
                    if read.tight
                        && !read
                            .bounds
                            .as_ref()
                            .is_some_and(|read| bytes.contains(read)) =>
                {
                    written.push(bytes);
                    Visit::Pass
                }
                _ => Visit::GiveUp,
            },
            Act::Use(used) if !self.sees_all_of(used) => Visit::GiveUp,
            Act::Use(used) if earlier < touch && self.discards(history, used, read, through) => {
                origins.push(earlier);
                Visit::Stop
            }
            Act::Begin if self.starts_empty(history) => {
                origins.push(earlier);
                Visit::Stop
            }
            Act::Memory(there) => {
                let memory = history.buffer().and_then(|id| self.memory_of(id));
                match memory.is_some_and(|memory| self.preserves(memory.act(*there), None)) {
                    true => Visit::Pass,
                    false => Visit::GiveUp,
                }
            }
            Act::Use(_) | Act::Release(_) | Act::SetWriteBack(_) | Act::SetFinalData(_) => {
                Visit::Pass
            }
            _ => Visit::GiveUp,
        });
        let origin = origins.into_iter().min()?;
        let (start, end) = (history.point(origin), history.point(touch));
        let is_proved = outcome == Searched::Closed
            && (start == end || self.sees_all_during(history, self.outline.between(start, end)))
            && (written.is_empty() || has_end_outside(read, &written));
        is_proved.then_some(Unwritten {
            origin,
            partly: elsewhere || !written.is_empty(),
        })
    }

    /// Whether it is known to start without contents.
    pub fn starts_empty(&self, history: &History<'g>) -> bool {
        match history.storage {
            Storage::Region(id) => !self.graph[id].initialized,
            Storage::Buffer(id) => {
                matches!(self.graph[id].source, BufferSource::Range)
                    || self.starts_unwritten(id, history)
            }
        }
    }

    /// Bounds on a write that hold in every turn of its loops.
    fn written_bytes<'a>(
        &self,
        history: &History,
        touch: usize,
        write: &'a Contact,
    ) -> Option<&'a Interval> {
        // Between the fields that are written, a region may have padding or fields that nobody wants.
        let is_plain = history.buffer().is_some() || write.footprint.dense;
        let bounds = write.footprint.bounds.as_ref()?;
        (write.access.kind == AccessKind::Write
            && is_plain
            && !self.varies(bounds, history.point(touch)))
        .then_some(bounds)
    }

    fn discards(
        &self,
        history: &History,
        used: &Use,
        read: &Footprint,
        through: Option<AccessorId>,
    ) -> bool {
        let bytes = read.bounds.as_ref().into_iter().chain(&history.whole);
        used.discards == Some(true)
            && (through.is_some_and(|id| used.accessors.contains(&id))
                || bytes.into_iter().any(|bytes| self.spans(used, bytes)))
    }
}

/// The writes that are listed after a read, and that another turn or work-item may run before it.
fn later_in_folded_loops<'a, 'g>(
    history: &'a History<'g>,
    touch: usize,
    read: &'a Contact,
) -> impl Iterator<Item = (usize, &'a Contact<'g>)> {
    /// The host's accesses from one loop follow each other.
    const MAX_FOLDED: usize = 256;
    let is_looped = read.command.is_some()
        || !read.access.certain
        || read.access.subscript.iter().any(|index| index.iterates());
    let following =
        (touch + 1..history.touches.len()).map_while(move |later| match history.act(later) {
            Act::Access(contact) if is_looped && contact.command == read.command => {
                Some((later, contact))
            }
            _ => None,
        });
    let limit = if read.command.is_some() {
        usize::MAX
    } else {
        MAX_FOLDED
    };
    following.take(limit).filter(move |(_, write)| {
        let follows_this_read = read.access.certain
            && !read.access.subscript.is_empty()
            && (write.access.target, &write.access.subscript)
                == (read.access.target, &read.access.subscript);
        matches!(write.access.kind, AccessKind::Write | AccessKind::Unknown) && !follows_this_read
    })
}

fn has_end_outside(read: &Footprint, written: &[&Interval]) -> bool {
    let Some(read) = read.bounds.as_ref().filter(|_| read.tight) else {
        return false;
    };
    written
        .iter()
        .all(|bytes| bytes.is_apart_from(read) || bytes.starts_after(read))
        || written
            .iter()
            .all(|bytes| bytes.is_apart_from(read) || bytes.ends_before(read))
}
