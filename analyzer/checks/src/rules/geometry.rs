//! Proofs about ranges, offsets and subscripts. `false` and `None` mean only "not proved".

use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, Accessor};

use crate::order::product;

/// Whether `end` lies past `limit`, for sizes and offsets. The case of a zero `limit` is ignored,
/// so that `4 * n` exceeds `n`.
pub(super) fn exceeds(end: &Size, limit: &Size) -> bool {
    limit.less_than(end) || vanishes_only_with(&(end - limit), limit)
}

/// Like [`exceeds`], but a signed variable in `end` may be negative.
pub(super) fn index_exceeds(end: &Size, limit: &Size) -> bool {
    let excess = end - limit;
    (&excess - &Size::from(1)).is_never_negative() || vanishes_only_with(&excess, limit)
}

/// Whether `size` is positive unless `whole` is zero.
pub(super) fn vanishes_only_with(size: &Size, whole: &Size) -> bool {
    let zero = Size::default();
    if size.value().is_some() || whole.value().is_some() || !zero.at_most(size) {
        return false;
    }
    let is_multiple = |times: Size| zero.less_than(&times);
    whole.exact_quotient(size).is_some() || size.exact_quotient(whole).is_some_and(is_multiple)
}

/// The size of the accessor's range, in bytes.
pub(super) fn accessor_bytes(accessor: &Accessor) -> Option<Size> {
    let element = accessor.element_bytes?;
    (!accessor.range.is_empty()).then(|| &product(&accessor.range) * &Size::from(element))
}

/// An out-of-range subscript that an access certainly reaches.
pub(super) struct Overrun {
    pub dimension: usize,
    pub index: Size,
    pub length: Size,
}

pub(super) fn overrun(accessor: &Accessor, access: &Access) -> Option<Overrun> {
    let (extent, one) = (&access.extent, Size::from(1));
    if !access.certain
        || access.through_pointer
        || extent.len() != accessor.range.len()
        || extent.iter().any(|side| side.end.at_most(&side.start))
    {
        return None;
    }
    let mut sides = extent.iter().zip(&accessor.range).enumerate();
    sides.find_map(|(dimension, (side, length))| {
        let index = if index_exceeds(&side.end, length) {
            &side.end - &one
        } else if (&-&side.start - &one).is_never_negative() {
            side.start.clone()
        } else {
            return None;
        };
        Some(Overrun {
            dimension,
            index,
            length: length.clone(),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiple_exceeds_its_factor() {
        let (n, m) = (Size::unknown_count(), Size::unknown_count());
        let area = &n * &m;
        assert!(exceeds(&(&n * &Size::from(4)), &n));
        assert!(exceeds(&(&area + &m), &area));
        assert!(!exceeds(&n, &n));
        assert!(!exceeds(&(&n + &m), &n));
        assert!(!exceeds(&area, &n));
        assert!(!exceeds(&n, &(&n * &Size::from(2))));
    }

    #[test]
    fn a_signed_index_may_be_negative() {
        let n = Size::unknown_count();
        let end = &(&n + &Size::unknown()) + &Size::from(1);
        assert!(exceeds(&end, &n));
        assert!(!index_exceeds(&end, &n));
    }
}
