//! Which regions can be sub-buffers.

use syclcheck_graph::size::Size;
use syclcheck_graph::{BufferId, BufferSource, Graph, Object};

use super::last_turns::LastTurns;
use crate::order::linear;
use crate::rules::geometry::exceeds;
use crate::rules::words;

/// A box of elements in a buffer. All three slices have one entry for each dimension.
pub(super) struct Part<'a> {
    pub offset: &'a [Size],
    pub range: &'a [Size],
    pub whole: &'a [Size],
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Alignment {
    Aligned,
    /// Misaligned in at least one loop iteration.
    Misaligned,
    Unknown,
}

impl<'a> Part<'a> {
    pub fn new(offset: &'a [Size], range: &'a [Size], whole: &'a [Size]) -> Option<Self> {
        (!whole.is_empty() && offset.len() == whole.len() && range.len() == whole.len()).then_some(
            Part {
                offset,
                range,
                whole,
            },
        )
    }

    pub fn of_sub_buffer(graph: &'a Graph, id: BufferId) -> Option<Self> {
        let BufferSource::Sub { parent, offset } = &graph[id].source else {
            return None;
        };
        Part::new(offset, &graph[id].range, &graph[*parent].range)
    }

    /// A message, if the part provably ends past the buffer, at least in the last iteration of its
    /// loops.
    pub fn describe_excess(
        &self,
        (turns, object): (&LastTurns, Object),
        name: &str,
        parent: &str,
    ) -> Option<String> {
        self.excess(name, parent).or_else(|| {
            let [offset, range, whole] =
                [self.offset, self.range, self.whole].map(|sizes| turns.settle(object, sizes));
            let excess = Part::new(&offset, &range, &whole)?.excess(name, parent)?;
            Some(format!("in the loop's last turn, {excess}"))
        })
    }

    fn excess(&self, name: &str, parent: &str) -> Option<String> {
        let count = self.whole.len();
        let past = |&d: &usize| exceeds(&(&self.offset[d] + &self.range[d]), &self.whole[d]);
        let d = (0..count).find(past)?;
        let along = words::dimension(d, count);
        Some(
            match (
                words::counted(&self.range[d], "element"),
                words::number(&self.offset[d]),
                words::number(&self.whole[d]),
            ) {
                (Some(range), Some(offset), Some(whole)) => {
                    format!(
                        "{name} takes {range} from offset {offset}{along}, and {parent} has {whole}"
                    )
                }
                _ => format!("{name} ends past {parent}{along}"),
            },
        )
    }

    /// Whether DPC++ accepts the part as contiguous: if the last non-zero offset is in dimension
    /// `d`, the dimensions before `d` must have one element and those after it must be full.
    pub fn is_accepted(&self) -> Option<bool> {
        let mut verdicts = Vec::new();
        for last in (0..self.whole.len()).rev() {
            let offset = &self.offset[last];
            if last > 0 && offset.is_zero() {
                continue;
            }
            let single = (0..last).map(|d| are_equal(&self.range[d], &Size::from(1)));
            let full =
                (last + 1..self.whole.len()).map(|d| are_equal(&self.range[d], &self.whole[d]));
            verdicts.push(all_hold(single.chain(full)));
            if Size::default().less_than(offset) {
                break;
            }
        }
        let first = *verdicts.first()?;
        first.filter(|_| verdicts.iter().all(|&verdict| verdict == first))
    }

    /// Whether the part is contiguous in memory: every dimension after the first with several
    /// elements is full.
    pub fn is_contiguous(&self) -> Option<bool> {
        let pairs = (1..self.whole.len()).flat_map(|inner| (0..inner).map(move |d| (d, inner)));
        all_hold(pairs.map(|(outer, inner)| {
            let single = are_equal(&self.range[outer], &Size::from(1));
            match (single, are_equal(&self.range[inner], &self.whole[inner])) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                (Some(false), Some(false)) => Some(false),
                _ => None,
            }
        }))
    }

    /// The linear index of the part's first element.
    pub fn origin(&self) -> Size {
        linear(self.offset.iter().cloned(), self.whole)
    }
}

fn are_equal(a: &Size, b: &Size) -> Option<bool> {
    match a == b {
        true => Some(true),
        false => (exceeds(a, b) || exceeds(b, a)).then_some(false),
    }
}

fn all_hold(mut facts: impl Iterator<Item = Option<bool>> + Clone) -> Option<bool> {
    match facts.clone().any(|fact| fact == Some(false)) {
        true => Some(false),
        false => facts.all(|fact| fact.is_some()).then_some(true),
    }
}

pub(super) fn alignment(origin_bytes: &Size, required: u64) -> Alignment {
    match origin_bytes.residue(required) {
        Some(0) => Alignment::Aligned,
        Some(_) => Alignment::Misaligned,
        // If the fixed step is not a multiple of the alignment, two consecutive iterations can't
        // both be aligned.
        None if steps(origin_bytes).any(|step| step.residue(required).is_some_and(|r| r != 0)) => {
            Alignment::Misaligned
        }
        None => Alignment::Unknown,
    }
}

/// What a size grows by in one iteration, for each loop counter that it is linear in.
pub(super) fn steps(size: &Size) -> impl Iterator<Item = Size> {
    let mut counters = Vec::new();
    size.any_variable(&mut |variable| {
        counters.extend(variable.iterates().then(|| variable.clone()));
        false
    });
    (counters.into_iter()).filter_map(|counter| Some(size.linear_in(&counter)?.0))
}

/// The sub-buffer that `id` is, or is a reinterpretation of.
pub(super) fn sub_buffer_behind(graph: &Graph, mut id: BufferId) -> Option<BufferId> {
    while let BufferSource::Reinterpreted { parent } = graph[id].source {
        id = parent;
    }
    matches!(graph[id].source, BufferSource::Sub { .. }).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether DPC++ accepts the part, and whether it is contiguous, in a buffer with 8 elements in
    /// each dimension.
    fn judge(offset: &[u64], range: &[u64]) -> (Option<bool>, Option<bool>) {
        let sizes = |sides: &[u64]| {
            sides
                .iter()
                .map(|&side| Size::from(side))
                .collect::<Vec<_>>()
        };
        let (offset, range, whole) = (
            sizes(offset),
            sizes(range),
            vec![Size::from(8); range.len()],
        );
        let part = Part::new(&offset, &range, &whole).unwrap();
        (part.is_accepted(), part.is_contiguous())
    }

    #[test]
    fn dpcpp_is_stricter_than_the_specification() {
        let (good, refused, broken) = (
            (Some(true), Some(true)),
            (Some(false), Some(true)),
            (Some(false), Some(false)),
        );
        assert_eq!(judge(&[3], &[2]), good);
        assert_eq!(judge(&[2, 2], &[1, 4]), good);
        assert_eq!(judge(&[2, 0], &[3, 8]), good);
        assert_eq!(judge(&[1, 1, 0], &[1, 2, 8]), good);
        assert_eq!(judge(&[2, 0], &[1, 4]), refused);
        assert_eq!(judge(&[1, 0, 0], &[1, 2, 8]), refused);
        assert_eq!(judge(&[1, 1, 0], &[1, 1, 4]), refused);
        assert_eq!(judge(&[4, 4], &[4, 4]), broken);
        assert_eq!(judge(&[0, 0, 0], &[2, 1, 8]), broken);
    }

    #[test]
    fn a_run_time_column_decides_nothing_unless_both_cases_agree() {
        let whole = [Size::from(8), Size::from(8)];
        let offset = [Size::from(2), Size::unknown_count()];
        let accepted = |rows: u64| {
            let range = [Size::from(rows), Size::from(4)];
            Part::new(&offset, &range, &whole).unwrap().is_accepted()
        };
        assert_eq!(accepted(1), None);
        assert_eq!(accepted(2), Some(false));
    }
}
