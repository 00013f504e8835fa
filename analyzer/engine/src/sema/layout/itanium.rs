//! Places a class's members by the Itanium ABI on a 64-bit target.

use super::Layout;
use super::record::Record;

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
    let (mut has_empty_base, mut may_collide) = (false, false);
    for base in record.bases {
        let layout = Layout {
            alignment: base.layout.alignment.min(cap),
            ..base.layout
        };
        let is_leaf = layout.is_empty() && !base.has_bases;
        if layout.has_empty_part && (may_collide || !is_leaf && has_empty_base) {
            return None;
        }
        may_collide |= layout.has_empty_part && !is_leaf;
        if layout.is_empty() {
            has_empty_base = true;
            placement.alignment = placement.alignment.max(base.layout.alignment);
            placement.empty_base_size = placement.empty_base_size.max(layout.size);
            placement.has_empty_part = true;
            offsets.push(0);
        } else {
            offsets.push(placement.place(layout, layout.data_size)?);
        }
    }
    for field in record.fields {
        let mut layout = field.layout;
        if layout.has_empty_part && placement.bits == 0 && has_empty_base {
            return None;
        }
        if let Some(width) = field.bit_width {
            if field.requested_alignment.is_some() {
                return None;
            }
            // A packed bit-field may straddle the units of its type.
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
        offsets.push(placement.place(layout, layout.size)?);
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
    /// The largest. Members may overlap it, but those of a derived class may not.
    empty_base_size: u64,
}

impl Placement {
    /// Returns the member's offset.
    fn place(&mut self, member: Layout, occupied: u64) -> Option<u64> {
        let start = if self.is_union {
            0
        } else {
            self.bits
                .div_ceil(8)
                .checked_next_multiple_of(member.alignment)?
        };
        self.bits = self.bits.max(start.checked_add(occupied)?.checked_mul(8)?);
        self.alignment = self.alignment.max(member.alignment);
        self.has_empty_part |= member.has_empty_part;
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
        let end = used.max(self.empty_base_size);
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
