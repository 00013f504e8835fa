//! Gathers what the host promises a kernel, and what the kernel does with those promises.

mod annotations;
mod aspects;
mod atomics;
mod built;
mod local_memory;
mod pipes;
mod tracing;

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::{Contract, Event, Note, Site, Space, Step};

use super::command_bodies::Effects;
use super::{Language, Models};
use crate::library::Class;
use crate::machine::value::{CellId, Operand, Value};

pub(super) use annotations::annotate;
use aspects::AspectLog;
pub use aspects::{Seen, Width};
pub(super) use atomics::check_atomic;
pub(super) use built::{
    construct_allocator, note_allocation, note_allocator, note_built, note_query,
};
pub(super) use local_memory::group_local_memory;
pub(super) use pipes::note_pipe;
pub(super) use tracing::pointer_of_accessor;

#[derive(Default)]
pub struct Contracts {
    pub aspects: AspectLog,
    branched_atomics: atomics::BranchedAtomics,
    pipes: pipes::Numbering,
    stand_ins: tracing::StandIns,
}

/// A pointer that a kernel captures: its member path from the capture, and its cell.
pub(super) type HeldPointer = (String, CellId);

/// The notes among a body's steps, and whether it runs unseen code.
#[derive(Clone, Default)]
pub(super) struct BodyNotes {
    notes: Vec<(Note, Site)>,
    runs_unseen_code: bool,
}

impl BodyNotes {
    pub fn add(&mut self, step: &Step) {
        match step {
            Step::Event(Event::Note(note), site) => {
                self.notes.push(((**note).clone(), site.clone()))
            }
            Step::Event(Event::UnknownCall, _) => self.runs_unseen_code = true,
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }
}

/// A kernel that has just been run.
pub(super) struct Launched<'k> {
    pub kernel: &'k Operand,
    pub pointers: &'k [HeldPointer],
    pub is_hierarchical: bool,
    /// The ranges, and then the reductions.
    pub others: &'k [&'k Operand],
}

/// `run` calls the kernel again, as `run_command` takes it.
pub(super) fn of_launch<'v, 'a, L: Language<'a>>(
    models: &mut Models<'v, 'a, L>,
    launched: &Launched,
    effects: &mut Effects,
    run: &impl Fn(&mut Models<'v, 'a, L>, &Operand),
) -> Contract {
    let kernel = launched.kernel.ty.unqualified();
    let BodyNotes {
        mut notes,
        runs_unseen_code,
    } = std::mem::take(&mut effects.notes);
    let branched = std::mem::take(&mut models.cpp.launches().contracts.branched_atomics);
    notes.retain(|(note, site)| match *note {
        // The variables of a work-group's own scope lie in local memory.
        Note::MisplacedAtomic {
            actual: Space::Private,
            ..
        } if launched.is_hierarchical => false,
        Note::MisplacedAtomic { .. } => !branched.has_fitting_twin(site.span),
        _ => true,
    });
    let signatures = models.call_signatures(kernel);
    // It is unknown which overload is the kernel, so they must all have the attribute.
    let attribute = |name: &str| {
        let mut found = signatures.iter().map(|&(signature, _)| {
            signature
                .attributes
                .iter()
                .find(|it| it.name.ends_with(name))
        });
        found.next()?.filter(|_| found.all(|it| it.is_some()))
    };
    let mut needs = models.cpp.launches().contracts.aspects.end_kernel(kernel);
    for argument in attribute("device_has").iter().flat_map(|it| &it.arguments) {
        let is_named = |it: &Aspect| Node::Expr(argument).any_name(|name| name.last() == it.name());
        let aspect = Aspect::ALL.into_iter().find(is_named);
        (needs.aspects).extend(aspect.map(|it| (it, models.site(argument.span))));
    }
    for reduction in launched.others {
        let types = models.types();
        if types.library_class(reduction.ty) == Some(Class::Reducer)
            && types.type_argument(reduction.ty, 0).builtin() == Some(Builtin::Double)
        {
            (needs.aspects).push((Aspect::Fp64, models.site(reduction.span)));
        }
    }
    let hierarchical_group = match *launched.others {
        [_, sides] if launched.is_hierarchical => (models.dimensions_of(sides.ty))
            .map(|dimensions| models.sizes(sides, dimensions).to_vec()),
        _ => None,
    };
    let located = launched.pointers.iter().filter_map(|&(_, cell)| {
        let Value::Pointer(place) = &models.store[cell].value else {
            return None;
        };
        let promise = annotations::promise_of(models.types(), models.store[cell].ty);
        Some((place.region()?, promise.location?))
    });
    let mut contract = Contract {
        located: located.collect(),
        notes,
        runs_unseen_code,
        hierarchical_group,
        is_restrict: attribute("kernel_args_restrict").is_some(),
        traces: Vec::new(),
        aspects: needs.aspects,
        local_arrays: needs.local_arrays.into_values().collect(),
        sub_group_attribute: attribute("reqd_sub_group_size")
            .and_then(|it| Some(it.arguments.first()?.span)),
    };
    contract.traces = tracing::traces(models, launched, &contract, effects, run);
    let contracts = &mut models.cpp.launches().contracts;
    contracts.aspects.discard();
    contracts.branched_atomics = Default::default();
    contract
}
