//! The bytes of a region or root buffer that an access, an accessor or a buffer reaches.

use syclcheck_graph::size::Size;
use syclcheck_graph::{
    Access, AccessorId, BufferId, BufferSource, Graph, HostView, Interval, RegionId, Target,
};

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// None if the access may be anywhere.
    pub bounds: Option<Interval>,
    /// The access certainly reaches both ends of `bounds`.
    pub tight: bool,
    /// The access certainly reaches every byte in `bounds`.
    pub dense: bool,
}

impl Footprint {
    pub fn of_access(graph: &Graph, access: &Access) -> Footprint {
        let exact = match (access.target, access.extent.as_slice()) {
            (Target::Region(_), [bytes]) => Some((bytes.clone(), true)),
            (Target::Region(_), _) => None,
            (Target::Accessor(id), _) => subscripted(graph, id, access),
        };
        match (exact, access.target) {
            (Some((bounds, contiguous)), _) => Footprint {
                bounds: Some(bounds),
                tight: access.certain,
                dense: access.dense && contiguous,
            },
            (None, Target::Accessor(id)) if !access.through_pointer => Footprint {
                bounds: Footprint::of_accessor(graph, id).bounds,
                ..Footprint::default()
            },
            (None, _) => Footprint::default(),
        }
    }

    /// All the bytes that the accessor gives access to.
    pub fn of_accessor(graph: &Graph, id: AccessorId) -> Footprint {
        let accessor = &graph[id];
        let sides = accessor.offset.iter().zip(&accessor.range);
        let sides: Vec<Interval> = sides.map(|(at, side)| Interval::sized(at, side)).collect();
        match accessor
            .buffer
            .and_then(|buffer| in_root(graph, buffer, &sides))
        {
            Some((bounds, dense)) => Footprint {
                bounds: Some(bounds),
                tight: true,
                dense,
            },
            None => Footprint::default(),
        }
    }

    /// The bounds, if every byte in them is certainly reached.
    pub fn solid(&self) -> Option<&Interval> {
        self.bounds.as_ref().filter(|_| self.dense)
    }

    pub fn is_empty(&self) -> bool {
        (self.bounds.as_ref()).is_some_and(|bounds| bounds.length().is_zero())
    }

    pub fn is_apart_from(&self, bytes: &Interval) -> bool {
        (self.bounds.as_ref()).is_some_and(|bounds| bounds.is_apart_from(bytes))
    }

    /// Whether the access overlaps `bytes` whenever it runs. `whole` is all of the storage.
    pub fn meets(&self, bytes: &Interval, whole: Option<&Interval>) -> bool {
        whole.is_some_and(|whole| bytes.contains(whole))
            || self.bounds.as_ref().is_some_and(|bounds| {
                (self.dense && bounds.overlaps(bytes))
                    || (self.tight && bounds.start == bytes.start)
                    || bytes.contains(bounds)
            })
    }
}

/// All of a root buffer. Where the size of its element is unknown, an element counts as one byte.
pub fn whole_buffer(graph: &Graph, root: BufferId) -> Option<Interval> {
    let buffer = &graph[root];
    let length = &product(&buffer.range) * &Size::from(buffer.element_bytes.unwrap_or(1));
    (!buffer.range.is_empty()).then(|| Interval::sized(&Size::default(), &length))
}

pub(super) fn whole_region(graph: &Graph, id: RegionId) -> Option<Interval> {
    Some(Interval::sized(&Size::default(), graph[id].bytes.as_ref()?))
}

/// The bytes of `view`'s region that a buffer there takes up.
pub fn bytes_at(graph: &Graph, root: BufferId, view: &HostView) -> Option<Interval> {
    Some(Interval::sized(
        view.offset.as_ref()?,
        &graph[root].bytes()?,
    ))
}

pub fn product(sides: &[Size]) -> Size {
    sides
        .iter()
        .fold(Size::from(1), |product, side| &product * side)
}

/// The byte bounds of an access through an accessor, and whether its extent fills them without
/// gaps.
fn subscripted(graph: &Graph, id: AccessorId, access: &Access) -> Option<(Interval, bool)> {
    let accessor = &graph[id];
    let buffer = accessor.buffer?;
    if !access.through_pointer {
        let sides = access.extent.iter().zip(&accessor.offset);
        let sides: Vec<Interval> = sides.map(|(side, offset)| side.shifted(offset)).collect();
        return in_root(graph, buffer, &sides)
            .filter(|_| access.extent.len() == accessor.offset.len());
    }
    // A pointer starts at the buffer's first element, and an iterator at the accessor's.
    let starts_alike = accessor.offset.iter().all(Size::is_zero);
    let rows_alike = accessor.range.get(1..) == graph[buffer].range.get(1..);
    match access.extent.as_slice() {
        _ if !starts_alike || !rows_alike => None,
        [elements] => Some((elements_in_root(graph, buffer, elements)?, true)),
        sides => in_root(graph, buffer, sides),
    }
}

/// The byte bounds of a box of a buffer's elements, and whether the box fills them without gaps.
fn in_root(graph: &Graph, buffer: BufferId, sides: &[Interval]) -> Option<(Interval, bool)> {
    let range = &graph[buffer].range;
    if sides.is_empty() || sides.len() != range.len() {
        return None;
    }
    let one = Size::from(1);
    let first = linear(sides.iter().map(|side| side.start.clone()), range);
    let last = linear(sides.iter().map(|side| &side.end - &one), range);
    let mut inner = sides
        .iter()
        .zip(range)
        .skip_while(|(side, _)| side.length() == one)
        .skip(1);
    let contiguous = inner.all(|(side, full)| side.start.is_zero() && side.end == *full);
    let elements = Interval {
        start: first,
        end: &last + &one,
    };
    Some((elements_in_root(graph, buffer, &elements)?, contiguous))
}

/// The row-major index of a position in a box of elements.
pub fn linear(position: impl Iterator<Item = Size>, range: &[Size]) -> Size {
    (position.zip(range)).fold(Size::default(), |outer, (index, side)| {
        &(&outer * side) + &index
    })
}

fn elements_in_root(graph: &Graph, mut buffer: BufferId, elements: &Interval) -> Option<Interval> {
    let element = |id: BufferId| Size::from(graph[id].element_bytes.unwrap_or(1));
    let mut bytes = Interval {
        start: &elements.start * &element(buffer),
        end: &elements.end * &element(buffer),
    };
    loop {
        buffer = match &graph[buffer].source {
            BufferSource::Sub { parent, offset } => {
                let range = &graph[*parent].range;
                if offset.is_empty() || offset.len() != range.len() {
                    return None;
                }
                bytes =
                    bytes.shifted(&(&linear(offset.iter().cloned(), range) * &element(*parent)));
                *parent
            }
            BufferSource::Reinterpreted { parent } => {
                graph[buffer]
                    .element_bytes
                    .and(graph[*parent].element_bytes)?;
                *parent
            }
            _ => return Some(bytes),
        };
    }
}
