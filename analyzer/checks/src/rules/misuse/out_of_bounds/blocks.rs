//! Copies, fills and buffers that exceed their memory.

use syclcheck_graph::size::Size;
use syclcheck_graph::{
    BufferId, BufferSource, CommandId, CommandKind, CopySide, HostForm, HostView, Site,
};

use crate::rules::sizes::{Searches, when};
use crate::rules::{Cause, Cure, Finding, geometry, words};
use crate::witness::Claim;

/// A range of bytes in some memory.
struct Block<'g> {
    name: String,
    /// Where the memory gets its size.
    sized_at: &'g Site,
    start: Size,
    length: &'g Size,
    room: Size,
}

pub(super) fn in_command(searches: &Searches, id: CommandId) -> Option<Finding> {
    let graph = searches.cx.graph;
    let (sides, length) = match &graph[id].kind {
        CommandKind::Copy { from, to, bytes } => (vec![("writes", to), ("reads", from)], bytes),
        CommandKind::Fill { to, bytes } => (vec![("writes", to)], bytes),
        _ => return None,
    };
    let length = length.as_ref().filter(|length| !length.is_zero())?;
    let findings = sides.into_iter().filter_map(|(verb, side)| {
        let block = match side {
            CopySide::Memory(view) => Block::in_region(searches, view, length)?,
            &CopySide::Accessor(accessor) => Block {
                name: words::accessor(graph, accessor),
                sized_at: &graph[accessor].site,
                start: Size::default(),
                length,
                room: geometry::accessor_bytes(&graph[accessor])?,
            },
            CopySide::Unknown => return None,
        };
        let finding = block.overrun(searches, &graph[id].site, &format!("this {verb}"))?;
        let times = length.exact_quotient(&block.room).and_then(|it| it.value());
        Some(match times.filter(|_| block.start.is_zero()) {
            Some(2..) => finding.risky_cure(Cure::MendUnits(id, block.sized_at.span)),
            _ => finding,
        })
    });
    let finding = findings.min_by_key(|finding| finding.is_conditional)?;
    Some(finding.help("`fill` and `copy` count elements, and `memset` and `memcpy` count bytes"))
}

pub(super) fn in_buffer(searches: &Searches, id: BufferId) -> Option<Finding> {
    let buffer = &searches.cx.graph[id];
    let BufferSource::Host {
        view: Some(view),
        form: HostForm::Pointer | HostForm::Const | HostForm::SharedPointer,
    } = &buffer.source
    else {
        return None;
    };
    let length = buffer.bytes()?;
    let subject = format!("{} takes", words::buffer(searches.cx.graph, id));
    let finding =
        Block::in_region(searches, view, &length)?.overrun(searches, &buffer.site, &subject)?;
    Some(
        (finding.blaming(Cause::Buffer(id)))
            .help("a buffer's range counts elements, in all its dimensions"),
    )
}

impl<'g> Block<'g> {
    fn in_region(searches: &Searches<'_, 'g>, view: &HostView, length: &'g Size) -> Option<Self> {
        let graph = searches.cx.graph;
        Some(Block {
            name: words::region(graph, view.region),
            sized_at: &graph[view.region].site,
            start: view.offset.clone()?,
            length,
            room: graph[view.region].bytes.clone()?,
        })
    }

    /// `subject` starts the message, as in "this reads".
    fn overrun(&self, searches: &Searches, site: &Site, subject: &str) -> Option<Finding> {
        let end = &self.start + self.length;
        let sizes = [&self.start, self.length, &self.room];
        let past = || format!("{subject} past the end of {}", self.name);
        let finding = if geometry::index_exceeds(&end, &self.room) {
            Finding::new(site, self.describe(subject, sizes).unwrap_or_else(past))
        } else if end.at_most(&self.room) {
            return None;
        } else {
            let claim = Claim {
                excess: &end - &self.room,
                counts: vec![self.length.clone(), self.room.clone()],
                host: &site.guard,
                body: None,
                is_narrow: false,
            };
            let witness = searches.overrun(&claim, &self.room, site.span)?;
            let exact = witness.always && !end.iterates() && !self.room.iterates();
            let message = (self.describe(subject, sizes).filter(|_| exact)).or_else(|| {
                let value = |size| witness.values.of(size).map(Size::constant);
                let [start, length, room] = sizes.map(value);
                let numbers = self.describe(subject, [&start?, &length?, &room?]);
                Some(numbers.filter(|_| witness.is_concrete).unwrap_or_else(past) + &when(&witness))
            });
            Finding::new(site, message?).conditional_if(!witness.always)
        };
        Some(finding.label(self.sized_at.span, "its size is set here"))
    }

    /// None where a part of a size has no name.
    fn describe(&self, subject: &str, [start, length, room]: [&Size; 3]) -> Option<String> {
        let from = match start.is_zero() {
            true => String::new(),
            false => format!(" from byte {}", words::number(start)?),
        };
        let (length, room) = (words::bytes(length)?, words::bytes(room)?);
        Some(format!(
            "{subject} {length}{from}, and {} has {room}",
            self.name
        ))
    }
}
