//! Places a class's members by the Itanium ABI on a 64-bit target.

use super::Layout;
use super::record::{EmptyParts, Record};
use crate::sema::types::Type;

/// Adds the offset of each base, then of each field, to `offsets`. A bit-field counts as at 0.
pub fn place(record: Record, offsets: &mut Vec<u64>) -> Option<Layout> {
    let cap = record
        .own_packing
        .or(record.default_packing)
        .unwrap_or(u64::MAX);
    let mut placement = Placement {
        is_union: record.is_union,
        ..Placement::default()
    };
    let mut empty_parts = record.empty_parts.iter();
    let mut next_empty_parts = || empty_parts.next().map_or(Some(&[][..]), Option::as_deref);
    for base in record.bases {
        let layout = Layout {
            alignment: base.layout.alignment.min(cap),
            ..base.layout
        };
        let empty = next_empty_parts()?;
        offsets.push(match layout.is_empty() {
            // Packing applies to an empty base only where it must leave offset 0.
            true if placement.collides(empty, 0) => placement.place_empty_base(layout, empty)?,
            true => placement.place_empty_base(base.layout, empty)?,
            false => placement.place(layout, layout.data_size, empty)?,
        });
    }
    for field in record.fields {
        let mut layout = field.layout;
        let empty = next_empty_parts()?;
        if let Some(width) = field.bit_width {
            if field.requested_alignment.is_some() {
                return None;
            }
            // A packed bit-field may straddle the storage units of its type.
            let may_straddle = field.is_packed || cap != u64::MAX;
            placement.place_bits(layout, width, may_straddle)?;
            if field.is_named && (cap != u64::MAX || !field.is_packed) {
                placement.alignment = placement.alignment.max(layout.alignment.min(cap));
            }
            offsets.push(0);
            continue;
        }
        let natural = if field.is_packed { 1 } else { layout.alignment };
        layout.alignment = natural.max(field.requested_alignment.unwrap_or(1)).min(cap);
        offsets.push(match field.may_overlap {
            true if layout.is_empty() => placement.place_empty_base(layout, empty)?,
            true => placement.place(layout, layout.data_size, empty)?,
            false => placement.place(layout, layout.size, empty)?,
        });
    }
    placement.alignment = placement
        .alignment
        .max(record.requested_alignment.unwrap_or(1));
    placement.finish(record.is_plain)
}

/// A record whose members are being placed.
#[derive(Default)]
struct Placement {
    bits: u64,
    alignment: u64,
    is_union: bool,
    has_empty_part: bool,
    /// Members may overlap the empty bases, but those of a derived class may not.
    empty_bases_end: u64,
    empty_parts: EmptyParts,
}

impl Placement {
    fn collides(&self, empty: &[(Type, u64)], start: u64) -> bool {
        empty.iter().any(|&(ty, offset)| {
            self.empty_parts
                .contains(&(ty, start.saturating_add(offset)))
        })
    }

    /// The first offset after the data at which no two empty objects of one type meet.
    fn next_offset(&self, alignment: u64, empty: &[(Type, u64)]) -> Option<u64> {
        let first = self.bits.div_ceil(8).checked_next_multiple_of(alignment)?;
        std::iter::successors(Some(first), |start| start.checked_add(alignment))
            .find(|&start| !self.collides(empty, start))
    }

    fn add(&mut self, part: Layout, start: u64, empty: &[(Type, u64)]) {
        self.alignment = self.alignment.max(part.alignment);
        self.has_empty_part |= part.has_empty_part;
        self.empty_parts.extend(
            empty
                .iter()
                .map(|&(ty, offset)| (ty, start.saturating_add(offset))),
        );
    }

    fn place_empty_base(&mut self, base: Layout, empty: &[(Type, u64)]) -> Option<u64> {
        let start = match self.collides(empty, 0) {
            true => self.next_offset(base.alignment, empty)?,
            false => 0,
        };
        self.add(base, start, empty);
        self.empty_bases_end = self.empty_bases_end.max(start.checked_add(base.size)?);
        Some(start)
    }

    /// Places a member, and returns its offset.
    fn place(&mut self, member: Layout, occupied: u64, empty: &[(Type, u64)]) -> Option<u64> {
        let start = match self.is_union {
            true => 0,
            false => self.next_offset(member.alignment, empty)?,
        };
        self.bits = self.bits.max(start.checked_add(occupied)?.checked_mul(8)?);
        self.add(member, start, empty);
        Some(start)
    }

    fn place_bits(&mut self, unit: Layout, width: u64, may_straddle: bool) -> Option<()> {
        let unit_bits = unit
            .size
            .checked_mul(8)
            .filter(|&bits| bits > 0 && width <= bits)?;
        let starts_unit = width == 0 || !may_straddle && self.bits % unit_bits + width > unit_bits;
        let start = match (self.is_union, starts_unit) {
            (true, _) => 0,
            (false, true) => self.bits.checked_next_multiple_of(unit_bits)?,
            (false, false) => self.bits,
        };
        self.bits = self.bits.max(start.checked_add(width)?);

        Some(())
    }

    fn finish(self, is_plain: bool) -> Option<Layout> {
        let (used, alignment) = (self.bits.div_ceil(8), self.alignment.max(1));
        let end = used.max(self.empty_bases_end);
        let size = end.max(1).checked_next_multiple_of(alignment)?;
        let data_size = match used {
            0 => 0,
            _ if is_plain => size,
            _ => end,
        };
        Some(Layout {
            size,
            alignment,
            data_size,
            has_empty_part: self.has_empty_part || used == 0,
            ..Layout::EMPTY
        })
    }
}
