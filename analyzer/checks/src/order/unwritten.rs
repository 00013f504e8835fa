//! Proofs that a read finds bytes that nothing has written.

use syclcheck_graph::{AccessKind, AccessorId, BufferSource, Interval};

use super::{
    Act, Contact, Footprint, Heading, History, MAX_EVENTS, Order, Searched, Storage, Use, Visit,
};

pub struct Unwritten {
    /// The touch since which the bytes are unwritten: a discarding use, or the storage's creation.
    pub origin: usize,
    /// Other bytes have been written since.
    pub partly: bool,
}

/// The writes that follow a read in its own command or folded loop.
enum OwnWrites<'a> {
    /// Another iteration or work-item may write these bytes before the read. The flag says that the
    /// list is cut off.
    MayComeFirst(Vec<&'a Interval>, bool),
    /// A work-item reaches each of the writes only after the read, so none of them can be the first
    /// write.
    Follow,
}

impl<'g> Order<'g> {
    /// Proves that the read at `touch` finds unwritten bytes. If `touch` is a buffer's destruction,
    /// `read` is a later read of its host memory.
    pub fn unwritten(
        &self,
        history: &History<'g>,
        touch: usize,
        read: &Footprint,
        through: Option<AccessorId>,
    ) -> Option<Unwritten> {
        let search = |own| self.search_writes(history, touch, read, through, own);
        let follow = || precedes_own_writes(history, touch).then_some(OwnWrites::Follow);
        (self.written_meanwhile(history, touch))
            .and_then(|(written, is_cut_off)| search(OwnWrites::MayComeFirst(written, is_cut_off)))
            .or_else(|| search(follow()?))
    }

    fn search_writes<'a>(
        &self,
        history: &'a History<'g>,
        touch: usize,
        read: &Footprint,
        through: Option<AccessorId>,
        own: OwnWrites<'a>,
    ) -> Option<Unwritten> {
        let (mut written, is_cut_off, own_follow) = match own {
            OwnWrites::MayComeFirst(written, is_cut_off) => (written, is_cut_off, false),
            OwnWrites::Follow => (Vec::new(), false, true),
        };
        let is_own = |other: usize| other >= touch && history.point(other) == history.point(touch);
        let keeps = through.is_none_or(|id| self.graph[id].no_init == Some(false));
        let is_served = |earlier: usize, other: &Footprint| {
            keeps
                && history.served_reads.borrow().contains(&earlier)
                && (&other.bounds, other.tight) == (&read.bounds, read.tight)
        };
        let leaves_some = |bytes: &Interval| {
            read.tight && !(read.bounds.as_ref()).is_some_and(|read| bytes.contains(read))
        };
        let (mut origins, mut elsewhere) = (Vec::new(), false);
        let is_first = self.is_read_in_first_turn(history, touch, read);
        let outcome = history.search(touch, Heading::Backward, |earlier, act| match act {
            _ if is_first && earlier >= touch => Visit::Stop,
            Act::Access(_) if own_follow && is_own(earlier) => Visit::Pass,
            Act::Access(contact) if is_served(earlier, &contact.footprint) => Visit::GiveUp,
            // An update can't be the first write.
            Act::Access(contact) if contact.reads() => Visit::Pass,
            Act::Access(contact) => match self.written_bytes(history, earlier, contact) {
                Some(bytes) if read.is_apart_from(bytes) => {
                    elsewhere = true;
                    Visit::Pass
                }
                Some(bytes) if leaves_some(bytes) => {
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
            Act::Memory(there) if self.preserves_memory(history, *there) => Visit::Pass,
            Act::Use(_) | Act::Release(_) | Act::SetWriteBack(_) | Act::SetFinalData(_) => {
                Visit::Pass
            }
            _ => Visit::GiveUp,
        });
        let end = history.point(touch);
        if outcome == Searched::GaveUp && self.outline.first_turn_symbol(end).is_none() {
            history.served_reads.borrow_mut().insert(touch);
        }
        let origin = origins.into_iter().min()?;
        let start = history.point(origin);
        // Storage that escapes later in the first iteration can't have been written before this
        // read.
        let escapes_later = is_first
            && !history.external
            && history.first_escape.is_some_and(|escape| escape > end);
        let is_proved = outcome == Searched::Closed
            && (written.is_empty() || !own_follow && has_end_outside(read, &written))
            && (start == end
                || escapes_later
                || self.sees_all_during(history, self.outline.between(start, end)));
        if is_proved && is_cut_off {
            self.cutoffs.record(MAX_EVENTS, history.site(touch).span);
        }
        (is_proved && !is_cut_off).then_some(Unwritten {
            origin,
            partly: elsewhere || !written.is_empty(),
        })
    }

    /// Whether the first iteration of a loop makes this same read, so that later iterations can be
    /// ignored.
    fn is_read_in_first_turn(&self, history: &History, touch: usize, read: &Footprint) -> bool {
        let point = history.point(touch);
        history.buffer().is_none()
            && read.tight
            && (read.bounds.as_ref()).is_some_and(|bytes| !self.varies(bytes, point))
            && self.outline.runs_in_first_turn(history.point(0), point)
    }

    /// What other iterations or work-items may write before a read, and whether the list is cut
    /// off.
    fn written_meanwhile<'a>(
        &self,
        history: &'a History<'g>,
        touch: usize,
    ) -> Option<(Vec<&'a Interval>, bool)> {
        let mut written = Vec::new();
        let Act::Access(read) = history.act(touch) else {
            return Some((written, false));
        };
        for (position, (other, write)) in rest_of_folded_loops(history, touch, read).enumerate() {
            // A command's accesses are bounded by its own budget.
            if read.command.is_none() && position == MAX_EVENTS.count {
                return Some((written, true));
            }
            if may_come_first(write, read) {
                written.push(self.written_bytes(history, other, write)?);
            }
        }
        Some((written, false))
    }

    fn preserves_memory(&self, history: &History, touch: usize) -> bool {
        let memory = history.buffer().and_then(|id| self.memory_of(id));
        memory.is_some_and(|memory| self.preserves(memory.act(touch), None))
    }

    /// Whether the storage is known to start without contents.
    pub fn starts_empty(&self, history: &History<'g>) -> bool {
        match history.storage {
            Storage::Region(id) => !self.graph[id].initialized,
            Storage::Buffer(id) => {
                matches!(self.graph[id].source, BufferSource::Range)
                    || self.starts_unwritten(id, history)
            }
        }
    }

    /// Bounds on a write that hold in every iteration of its loops.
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

/// The accesses that are listed after a read, and may be of the same loop or kernel.
fn rest_of_folded_loops<'a, 'g>(
    history: &'a History<'g>,
    touch: usize,
    read: &'a Contact,
) -> impl Iterator<Item = (usize, &'a Contact<'g>)> {
    let is_looped = read.command.is_some()
        || !read.access.certain
        || read.access.subscript.iter().any(|index| index.iterates());
    (touch + 1..history.touches.len()).map_while(move |later| match history.act(later) {
        Act::Access(contact) if is_looped && contact.command == read.command => {
            Some((later, contact))
        }
        _ => None,
    })
}

/// Whether the read's command writes the storage, and only on paths that have made the read.
fn precedes_own_writes(history: &History, touch: usize) -> bool {
    let Act::Access(read) = history.act(touch) else {
        return false;
    };
    if read.command.is_none() || read.access.subscript.is_empty() {
        return false;
    }
    let later = rest_of_folded_loops(history, touch, read);
    let own = later.take_while(|&(other, _)| history.point(other) == history.point(touch));
    let mut writes = own.filter(|(_, it)| !it.reads()).peekable();
    writes.peek().is_some()
        && writes.all(|(_, write)| write.access.site.guard.extends(&read.access.site.guard))
}

/// Whether another iteration or work-item may make this write before the read.
fn may_come_first(write: &Contact, read: &Contact) -> bool {
    let (write, read) = (write.access, read.access);
    let follows_this_read = read.certain
        && !read.subscript.is_empty()
        && (write.target, &write.subscript) == (read.target, &read.subscript);
    matches!(write.kind, AccessKind::Write | AccessKind::Unknown) && !follows_this_read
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
