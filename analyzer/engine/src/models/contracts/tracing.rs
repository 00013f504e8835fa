//! Finds which pointer each access of a kernel goes through.
//!
//! An access names only its memory. So where the pointer matters, the kernel runs once more in a
//! trial, with each such pointer aimed at a region of its own.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, Contract, Note, RegionId, RegionKind, Target, Trace, Traced};

use super::Launched;
use super::annotations::promise_of;
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::models::command_bodies::{Body, Effects};
use crate::models::{Language, Models};
use crate::sema::types::Type;

/// The most pointers of a kernel that are compared with each other.
const MAX_POINTERS: usize = 256;

/// The targets for the pointers that the kernel creates itself, while it is traced.
#[derive(Default)]
pub(super) struct StandIns(Vec<(Traced, Place)>);

impl StandIns {
    pub fn get(&self, pointer: Traced) -> Option<Place> {
        let found = self.0.iter().find(|(traced, _)| *traced == pointer);
        found.map(|(_, place)| place.clone())
    }
}

/// A pointer to trace.
struct Subject {
    pointer: Traced,
    /// None for a pointer that the kernel creates itself.
    held: Option<(String, CellId)>,
    offset: Option<Size>,
}

/// The result of `get_pointer` and `get_multi_ptr`.
pub(in crate::models) fn pointer_of_accessor<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    id: AccessorId,
    span: Span,
) -> Place {
    let in_kernel = models.command.as_ref().is_some_and(|it| it.is_kernel);
    if in_kernel && !models.graph[id].offset.iter().all(Size::is_zero) {
        models.note(Note::OffsetPointer(id), span);
    }
    let stand_ins = &models.cpp.launches().contracts.stand_ins;
    (stand_ins.get(Traced::OfAccessor(id))).unwrap_or_else(|| models.accessor_pointer(id, span))
}

/// `real` is what the kernel's real run did.
pub(super) fn traces<'v, 'a, L: Language<'a>>(
    models: &mut Models<'v, 'a, L>,
    launched: &Launched,
    contract: &Contract,
    real: &Effects,
    run: &impl Fn(&mut Models<'v, 'a, L>, &Operand),
) -> Vec<Trace> {
    let mut placed = made_in_kernel(contract, |note| match *note {
        Note::OffsetPointer(id) => Some((Traced::OfAccessor(id), Some(Size::default()))),
        _ => None,
    });
    if contract.is_restrict {
        placed.extend(sharing_a_region(models, launched));
    }
    let mut traces = trace(models, launched.kernel, placed, run);
    // A kernel that compares its pointers takes extra paths once they differ, so keep only the real
    // run's accesses.
    for trace in &mut traces {
        trace.accesses.retain(|it| {
            let mut made = real.accesses.iter().chain(&real.bounded_uses);
            made.any(|made| made.site.span == it.site.span)
        });
    }

    // These pointers get no offset, so that no read is dropped for following a write of its
    // element.
    let mut directed = made_in_kernel(contract, |note| match note {
        Note::Annotation(it) => Some((Traced::Directed(it.promise.direction?), None)),
        _ => None,
    });
    directed.extend(launched.pointers.iter().filter_map(|(name, cell)| {
        let promise = promise_of(models.types(), models.store[*cell].ty);
        Some(Subject {
            pointer: Traced::Directed(promise.direction?),
            held: Some((name.clone(), *cell)),
            offset: None,
        })
    }));
    traces.extend(trace(models, launched.kernel, directed, run));
    traces
}

fn made_in_kernel(
    contract: &Contract,
    pick: impl Fn(&Note) -> Option<(Traced, Option<Size>)>,
) -> Vec<Subject> {
    let mut subjects: Vec<Subject> = Vec::new();
    for (pointer, offset) in contract.notes.iter().filter_map(|(note, _)| pick(note)) {
        if subjects.iter().all(|it| it.pointer != pointer) {
            subjects.push(Subject {
                pointer,
                held: None,
                offset,
            });
        }
    }
    subjects
}

fn sharing_a_region<'a, L: Language<'a>>(
    models: &Models<'_, 'a, L>,
    launched: &Launched,
) -> Vec<Subject> {
    let aimed = launched.pointers.iter().filter_map(|(name, cell)| {
        let Value::Pointer(place @ Place::Memory(location)) = &models.store[*cell].value else {
            return None;
        };
        let offset = location
            .offset
            .clone()
            .filter(|_| location.inside.is_none());
        Some(Subject {
            pointer: Traced::Restricted(place.region()?),
            held: Some((name.clone(), *cell)),
            offset: Some(offset?),
        })
    });
    let mut subjects = Vec::from_iter(aimed.take(MAX_POINTERS));
    let all = Vec::from_iter(subjects.iter().map(|it| it.pointer));
    subjects.retain(|it| all.iter().filter(|&&other| other == it.pointer).count() > 1);
    subjects
}

fn trace<'v, 'a, L: Language<'a>>(
    models: &mut Models<'v, 'a, L>,
    kernel: &Operand,
    subjects: Vec<Subject>,
    run: &impl Fn(&mut Models<'v, 'a, L>, &Operand),
) -> Vec<Trace> {
    if subjects.is_empty() {
        return Vec::new();
    }
    let start = models.begin_trial();
    let regions = Vec::from_iter(subjects.iter().map(|it| aim(models, it, kernel.span)));
    let effects = models.run_command(kernel, Body::OtherKernel, kernel.span, run);
    models.cpp.launches().contracts.stand_ins.0.clear();
    models.end_trial(&start);
    models.discard_jumps(&start);
    let trace = |(subject, region): (Subject, RegionId)| Trace {
        pointer: subject.pointer,
        name: subject.held.map(|(name, _)| name),
        accesses: (effects.accesses.iter().chain(&effects.bounded_uses))
            .filter(|it| it.target == Target::Region(region))
            .cloned()
            .collect(),
    };
    subjects.into_iter().zip(regions).map(trace).collect()
}

/// Aims the pointer at a new region.
fn aim<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    subject: &Subject,
    span: Span,
) -> RegionId {
    let region = (models.machine()).add_region(RegionKind::Heap, Type::UNKNOWN, None, span);
    let place = Place::at(Target::Region(region), subject.offset.clone());
    match subject.held {
        Some((_, cell)) => models.store.set(cell, Value::Pointer(place)),
        None => (models.cpp.launches().contracts.stand_ins.0).push((subject.pointer, place)),
    }
    region
}
