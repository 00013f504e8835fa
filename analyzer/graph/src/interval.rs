//! Intervals of bytes or elements with symbolic bounds, and proofs about pairs of them.

use crate::size::Size;

/// From `start` up to, but not including, `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: Size,
    pub end: Size,
}

/// A predicate's `false` means only "not proved".
impl Interval {
    pub fn whole(range: &[Size]) -> Vec<Interval> {
        range
            .iter()
            .map(|end| Interval {
                start: Size::default(),
                end: end.clone(),
            })
            .collect()
    }

    pub fn sized(start: &Size, length: &Size) -> Interval {
        Interval {
            start: start.clone(),
            end: start + length,
        }
    }

    pub fn length(&self) -> Size {
        &self.end - &self.start
    }

    pub fn shifted(&self, by: &Size) -> Interval {
        Interval {
            start: &self.start + by,
            end: &self.end + by,
        }
    }

    pub fn contains(&self, other: &Interval) -> bool {
        self.start.at_most(&other.start) && other.end.at_most(&self.end)
    }

    pub fn is_apart_from(&self, other: &Interval) -> bool {
        self.end.at_most(&other.start) || other.end.at_most(&self.start)
    }

    /// A length that is known only at run time is taken to be above zero.
    pub fn overlaps(&self, other: &Interval) -> bool {
        let starts_in = |a: &Interval, b: &Interval| {
            a.start == b.start || (b.start.at_most(&a.start) && a.start.less_than(&b.end))
        };
        !self.is_apart_from(other)
            && (starts_in(self, other)
                || starts_in(other, self)
                || self.contains(other)
                || other.contains(self))
    }

    /// Whether `other` extends past the end of this interval, assuming that run-time lengths are
    /// positive.
    pub fn ends_before(&self, other: &Interval) -> bool {
        self.end.less_than(&other.end)
            || (self.end.value().is_none() && (&self.end + &self.end).at_most(&other.end))
    }

    /// Whether `other` starts before this interval, assuming that run-time lengths are positive.
    pub fn starts_after(&self, other: &Interval) -> bool {
        let lead = &self.start - &other.start;
        other.start.less_than(&self.start)
            || (lead.value().is_none()
                && !lead.iterates()
                && (lead == self.length() || lead == other.length().quotient(&Size::from(2))))
    }

    pub fn varies_since(&self, first_symbol: u32) -> bool {
        self.start.has_symbol_since(first_symbol) || self.end.has_symbol_since(first_symbol)
    }

    pub fn is_covered_by(&self, parts: &[&Interval]) -> bool {
        let mut unused = parts.to_vec();
        let mut reached = &self.start;
        while let Some(position) = (unused.iter()).position(|part| {
            part.start.at_most(reached) && (reached.at_most(&part.end) || part.start == *reached)
        }) {
            reached = &unused.swap_remove(position).end;
            if self.end.at_most(reached) {
                return true;
            }
        }
        false
    }
}
