//! Places a class's members by Microsoft's ABI on x86-64, as Clang does.

use super::Layout;
use super::record::{Field, Record};

/// A larger `#pragma pack` is ignored.
const LARGEST_PACKING: u64 = 8;

/// icx-cl packs to this by default, but only in the host pass.
const HOST_PACKING: u64 = 16;

struct Placement {
    size: u64,
    alignment: u64,
    required_alignment: u64,
    cap: u64,
    is_union: bool,
    /// The size in bytes of the last field's type and the bits left in it, if that was a bit-field.
    open_unit: Option<(u64, u64)>,
}

/// Adds the offset of each base, then of each field, to `offsets`. A bit-field's offset is
/// meaningless.
pub fn place(record: Record, offsets: &mut Vec<u64>) -> Option<Layout> {
    let own_packing = record.own_packing.filter(|&it| it <= LARGEST_PACKING);
    let packing = own_packing.or(record.default_packing);
    let mut placement = Placement {
        size: 0,
        alignment: 1,
        required_alignment: 1,
        cap: if record.is_packed {
            1
        } else {
            packing.unwrap_or(u64::MAX)
        },
        is_union: record.is_union,
        open_unit: None,
    };
    // A byte of padding may separate a base that ends with an empty class from one that starts with
    // one.
    for [first, second] in record.bases.array_windows() {
        let may_start_empty = second.layout.is_empty() || second.has_bases || second.is_librarys;
        if first.layout.has_empty_part && may_start_empty {
            return None;
        }
    }
    for base in record.bases {
        // The host and device passes disagree on where such a base ends.
        if base.layout.alignment > HOST_PACKING && record.default_packing.is_none() {
            return None;
        }
        offsets.push(placement.place_base(base.layout)?);
    }
    for field in record.fields {
        offsets.push(placement.place_field(field)?);
    }

    let Placement { size, cap, .. } = placement;
    let data_size = size.checked_next_multiple_of(placement.alignment.min(cap))?;
    let required = (placement.required_alignment).max(record.requested_alignment.unwrap_or(1));
    let alignment = placement.alignment.max(required);
    let size = data_size.checked_next_multiple_of(alignment.min(cap).max(required))?;
    let bases = record.bases.iter().map(|base| base.layout);
    let mut parts = bases.chain(record.fields.iter().map(|field| field.layout));
    Some(Layout {
        size: if size == 0 { alignment } else { size },
        alignment,
        data_size,
        has_empty_part: data_size == 0 || parts.any(|part| part.has_empty_part),
        required_alignment: required,
        has_alignas: record.requested_alignment.is_some(),
    })
}

impl Placement {
    fn place_base(&mut self, base: Layout) -> Option<u64> {
        let alignment = base.alignment.min(self.cap);
        self.alignment = self.alignment.max(alignment);
        self.required_alignment = self.required_alignment.max(base.required_alignment);
        self.append(base.data_size, alignment.max(base.required_alignment))
    }

    fn place_field(&mut self, field: &Field) -> Option<u64> {
        let layout = field.layout;
        let of_type = if layout.has_alignas {
            layout.alignment
        } else {
            layout.required_alignment
        };
        let required = of_type.max(field.requested_alignment.unwrap_or(1));
        let natural = if field.is_packed {
            1
        } else {
            layout.alignment.min(self.cap)
        };
        let alignment = natural.max(required);
        let open_unit = self.open_unit.take();
        let size = match (field.bit_width, open_unit) {
            (None, _) => layout.size,
            (Some(_), _) if self.is_union || required > 1 => return None,
            (Some(0), None) => return Some(0),
            (Some(0), Some(_)) => 0,
            // Only bit-fields whose types have equal size share a storage unit.
            (Some(width), Some((size, left))) if size == layout.size && width <= left => {
                self.open_unit = Some((size, left - width));
                return Some(0);
            }
            (Some(width), _) => {
                let left = layout.size.checked_mul(8)?.checked_sub(width)?;
                self.open_unit = Some((layout.size, left));
                layout.size
            }
        };
        self.alignment = self.alignment.max(alignment);
        self.required_alignment = self.required_alignment.max(required);
        self.append(size, alignment)
    }

    /// Appends a member, and returns its offset.
    fn append(&mut self, size: u64, alignment: u64) -> Option<u64> {
        let start = match self.is_union {
            true => 0,
            false => self.size.checked_next_multiple_of(alignment)?,
        };
        self.size = self.size.max(start.checked_add(size)?);
        Some(start)
    }
}
