//! Whether a fix that is right for the runs in the graph is right for every caller and every build.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_graph::{BufferId, Gap, Role};

use super::{Cure, Fixer, Subject, lambdas};
use crate::order::owned_memory;
use crate::rules::reach::{Affected, Calls};
use crate::rules::{Context, Finding, Rule};

/// Facts that are computed once for all of a unit's fixes.
#[derive(Default)]
pub(super) struct Doubts {
    misses_text: OnceCell<bool>,
    affected: OnceCell<Affected>,
    calls: OnceCell<Calls>,
    /// The root buffers that the program misuses. The program may work by luck, which any edit may
    /// end.
    misused: FxHashSet<BufferId>,
    /// The definitions of functions whose unknown callers are the only reason that a fix is unsafe.
    pub open_functions: FxHashSet<Span>,
}

impl Doubts {
    pub fn new(cx: &Context, found: &[(&'static Rule, Vec<Finding>)]) -> Doubts {
        let faults = found.iter().filter(|(rule, _)| rule.finds_faults());
        let mut places = FxHashSet::default();
        for finding in faults.flat_map(|(_, findings)| findings) {
            places.extend(finding.labels.iter().map(|label| label.span));
            places.insert(finding.site.span);
        }
        let graph = cx.graph;
        let buffers = (cx.reached.buffers.iter()).map(|&id| (graph[id].site.span, Some(id)));
        let accessors =
            (cx.reached.accessors.iter()).map(|&id| (graph[id].site.span, graph[id].buffer));
        let blamed = buffers
            .chain(accessors)
            .filter(|(span, _)| places.contains(span));
        Doubts {
            misused: blamed.filter_map(|(_, id)| Some(graph.root(id?))).collect(),
            ..Doubts::default()
        }
    }
}

impl Fixer<'_> {
    pub(super) fn is_misused(&self, subject: Subject) -> bool {
        (self.buffer_of(subject)).is_some_and(|root| self.doubts.misused.contains(&root))
    }

    /// Why something that the graph leaves out may make the cure wrong at this location, if
    /// anything may.
    pub fn doubt(&mut self, cure: &Cure, place: Span) -> Option<&'static str> {
        let (cx, graph) = (self.cx, self.cx.graph);
        let gaps = &graph.coverage.gaps;
        let is_everywhere = |gap: &Gap| !gap.is_local() && !gap.is_of_other_builds();
        if *self
            .doubts
            .misses_text
            .get_or_init(|| gaps.iter().any(is_everywhere))
        {
            return Some("some of the code was not read");
        }
        if rests_on_spelling_alone(cx, cure) {
            return None;
        }
        let calls = self.doubts.calls.get_or_init(|| Calls::new(cx));
        let (root, files) = (self.buffer_of(cure.subject()), &mut self.files);
        let callers = calls.leading_to(place, &cx.definitions, |span, function| {
            lambdas::calls_around(cx, super::code_of(files, cx, span.file)?, span, function)
        });
        // Code that no run calls, such as a global's destructor, may use a global.
        let memory = root.and_then(|root| owned_memory(graph, root));
        let is_global = memory.is_some_and(|view| graph[view.region].external);
        let affected = (self.doubts.affected).get_or_init(|| Affected::by(gaps, &cx.definitions));
        if is_global && !affected.is_nothing()
            || callers.functions.iter().any(|&id| affected.includes(id))
        {
            return Some("it may depend on code that `#if` or the analysis leaves out");
        }
        if !callers.is_unknown {
            self.doubts.open_functions.extend(&callers.open);
        }
        (callers.is_unknown || !callers.open.is_empty())
            .then_some("it may be wrong for a caller that was not seen")
    }

    pub fn into_open_functions(self) -> Vec<Span> {
        let mut spans = Vec::from_iter(self.doubts.open_functions);
        spans.sort();
        spans
    }

    fn buffer_of(&self, subject: Subject) -> Option<BufferId> {
        let graph = self.cx.graph;
        match subject {
            Subject::Accessor(id) => Some(graph.root(graph[id].buffer?)),
            Subject::Buffer(id) => Some(graph.root(id)),
            Subject::Access(..) | Subject::Command(_) | Subject::Statement(_) => None,
        }
    }
}

/// An accessor that is given no offset has none, whoever calls its function.
fn rests_on_spelling_alone(cx: &Context, cure: &Cure) -> bool {
    let &Cure::AddNoOffset(id) = cure else {
        return false;
    };
    let mut arguments = cx.graph[id].spelling.iter().flat_map(|it| &it.arguments);
    !arguments.any(|(role, _)| matches!(role, Role::Offset | Role::Other))
}
