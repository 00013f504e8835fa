//! Compares the address space that an `atomic_ref` names with that of its object.

use syclcheck_front::source::Span;
use syclcheck_graph::{AccessorKind, Guard, Note, RegionKind, Space, Target};

use crate::library::space;
use crate::machine::State;
use crate::machine::value::Place;
use crate::models::{Language, Models};
use crate::sema::types::Type;

/// The most atomics of a kernel that are compared with each other.
const MAX_BRANCHED: usize = 256;

struct Atomic {
    object: Place,
    span: Span,
    guard: Guard,
    fits: bool,
}

/// The running kernel's atomics that lie behind an unknown condition.
#[derive(Default)]
pub(super) struct BranchedAtomics(Vec<Atomic>);

impl BranchedAtomics {
    /// Whether another path has the right atomic for its object. The condition may then test the
    /// object's address space.
    pub fn has_fitting_twin(&self, span: Span) -> bool {
        self.0
            .iter()
            .filter(|it| it.span == span && !it.fits)
            .any(|wrong| {
                (self.0.iter())
                    .any(|it| it.fits && it.object == wrong.object && !it.guard.is(&wrong.guard))
            })
    }
}

pub(in crate::models) fn check_atomic<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    atomic: Type,
    object: &Place,
    span: Span,
) {
    let named = match models.types().value_argument(atomic, 3) {
        Some(space::GLOBAL | space::DEVICE | space::HOST) => Space::Global,
        Some(space::LOCAL) => Space::Local,
        _ => return,
    };
    let made_at = object.region().map(|id| models.graph[id].site.span);
    let log = &models.cpp.launches().contracts.aspects;
    let actual = match made_at.is_some_and(|it| log.is_local_array(it)) {
        true => Some(Space::Local),
        false => space_of(models, object),
    };
    let Some(actual) = actual else { return };
    if actual != named {
        models.note(Note::MisplacedAtomic { named, actual }, span);
    }
    let guard = models.site(span).guard;
    let branched = &mut models.cpp.launches().contracts.branched_atomics;
    if branched.0.len() < MAX_BRANCHED && guard.unknown_conditions() > 0 {
        branched.0.push(Atomic {
            object: object.clone(),
            span,
            guard,
            fits: actual == named,
        });
    }
}

/// None outside a kernel.
fn space_of(state: &State, place: &Place) -> Option<Space> {
    let kernel = state.command.as_ref().filter(|it| it.is_kernel)?;
    let target = match place {
        Place::Memory(location) => location.target,
        // A cell that nothing declares only stands in for an unknown object.
        &Place::Cell(cell) => {
            let is_own = cell.0 >= kernel.first_cell && state.store[cell].declared.is_some();
            return is_own.then_some(Space::Private);
        }
        Place::Unknown => return None,
    };
    match target {
        Target::Accessor(id) => match state.graph[id].kind {
            AccessorKind::Local => Some(Space::Local),
            AccessorKind::Device => Some(Space::Global),
            _ => None,
        },
        Target::Region(id) => match (state.graph[id].kind, id.0 >= kernel.first_region) {
            (RegionKind::Usm(_) | RegionKind::Unknown, false) => Some(Space::Global),
            (RegionKind::Variable, true) => Some(Space::Private),
            _ => None,
        },
    }
}
