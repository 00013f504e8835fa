//! Two arguments of a `kernel_args_restrict` kernel that touch the same bytes.

use syclcheck_graph::{Access, AccessKind, AccessorId, Command, Kernel, Target, Trace, Traced};

use crate::order::Footprint;
use crate::rules::sizes::{Searches, surest_first, when};
use crate::rules::{Cause, Context, Finding, words};
use crate::witness::{Claim, Witness};

/// The most accesses through one argument that are compared.
const MAX_ACCESSES: usize = 128;

pub(super) fn violations(cx: &Context) -> Vec<Finding> {
    let (searches, mut findings) = (&Searches::new(cx), Vec::new());
    for (_, command, kernel) in cx.kernels().filter(|(.., it)| it.contract.is_restrict) {
        let launch = Launch {
            searches,
            command,
            kernel,
        };
        findings.extend(pairs(&kernel.contract.traces).find_map(|(a, b)| launch.pointers(a, b)));
        let mut held = kernel.accessors.clone();
        held.sort();
        held.dedup();
        findings.extend(pairs(&held).filter_map(|(&a, &b)| launch.accessors([a, b])));
    }
    surest_first(findings)
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    (items.iter().enumerate()).flat_map(|(at, a)| items[at + 1..].iter().map(move |b| (a, b)))
}

struct Launch<'l, 'a> {
    searches: &'l Searches<'l, 'a>,
    command: &'l Command,
    kernel: &'l Kernel,
}

/// Two overlapping accesses through different arguments, at least one of which writes.
struct Clash<'c> {
    accesses: [&'c Access; 2],
    /// None if the overlap is proved for all sizes.
    witness: Option<Witness>,
}

impl Launch<'_, '_> {
    fn pointers(&self, a: &Trace, b: &Trace) -> Option<Finding> {
        let Traced::Restricted(region) = a.pointer else {
            return None;
        };
        if a.pointer != b.pointer {
            return None;
        }
        let clash = self.clash([a, b].map(|it| Vec::from_iter(&it.accesses)))?;
        let names = [a, b].map(|it| words::named("pointer", it.name.as_deref()));
        Some(self.describe(
            &names,
            &words::region(self.searches.cx.graph, region),
            clash,
        ))
    }

    fn accessors(&self, both: [AccessorId; 2]) -> Option<Finding> {
        let graph = self.searches.cx.graph;
        let [first, second] = both.map(|id| graph[id].buffer.map(|it| graph.root(it)));
        let root = first.filter(|_| first == second)?;
        let through =
            |id| (self.command.accesses.iter()).filter(move |it| it.target == Target::Accessor(id));
        let clash = self.clash(both.map(|id| through(id).collect()))?;
        let names = both.map(|id| words::accessor(graph, id));
        let mut finding = self.describe(&names, &words::buffer(graph, root), clash);
        for (id, name) in both.into_iter().zip(names) {
            let span = graph[id].site.span;
            finding =
                (finding.label(span, format!("{name} is made here"))).blaming(Cause::Place(span));
        }
        Some(finding)
    }

    fn describe(&self, names: &[String; 2], memory: &str, clash: Clash) -> Finding {
        let [first, second] = names;
        let sizes = clash.witness.as_ref().map(when).unwrap_or_default();
        let message = format!(
            "this kernel has `kernel_args_restrict`, and {first} and {second} touch the same bytes of \
             {memory}{sizes}; one of them writes, so its result is undefined"
        );
        let mut finding = Finding::new(&self.kernel.site, message).help(
            "leave out `kernel_args_restrict`, use one argument for both, or keep the data apart",
        );
        for (name, access) in names.iter().zip(clash.accesses) {
            let verb = if writes(access) { "written" } else { "read" };
            finding = finding.label(access.site.span, format!("{verb} through {name}"));
        }
        finding.conditional_if(clash.witness.is_some_and(|it| !it.always))
    }

    fn clash<'c>(&self, sides: [Vec<&'c Access>; 2]) -> Option<Clash<'c>> {
        let [first, second] = sides.map(|side| {
            let known = side.into_iter().filter(|it| it.kind != AccessKind::Unknown);
            let placed = known.map(|it| (it, Footprint::of_access(self.searches.cx.graph, it)));
            Vec::from_iter(placed.take(MAX_ACCESSES))
        });
        let mut rivals = Vec::new();
        for (a, at_a) in &first {
            let others = second.iter().filter(|(b, _)| may_clash(a, b));
            rivals.extend(others.map(|(b, at_b)| ([*a, *b], [at_a, at_b])));
        }
        let proved = rivals.iter().find(|&&(accesses, [a, b])| {
            lies_in(a, b) || lies_in(b, a) || run_alike(accesses, [a, b])
        });
        match proved {
            Some(&(accesses, _)) => Some(Clash {
                accesses,
                witness: None,
            }),
            None => rivals.iter().find_map(|&(accesses, footprints)| {
                let witness = Some(self.overlapping_sizes(footprints)?);
                Some(Clash { accesses, witness })
            }),
        }
    }

    fn overlapping_sizes(&self, [a, b]: [&Footprint; 2]) -> Option<Witness> {
        let (a, b) = (a.solid()?, b.solid()?);
        let claim = Claim {
            excess: &a.end.smaller(&b.end) - &a.start.larger(&b.start),
            counts: vec![a.length(), b.length()],
            host: &self.command.site.guard,
            body: None,
            is_narrow: true,
        };
        self.searches.witness(&claim, self.command.site.span)
    }
}

fn writes(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Write | AccessKind::Update)
}

fn may_clash(a: &Access, b: &Access) -> bool {
    let mut members = a.member.iter().zip(&b.member);
    (writes(a) || writes(b)) && !members.any(|(a, &b)| a.is_apart_from(b))
}

/// Whether `inner` overlaps `outer` whenever it runs.
fn lies_in(inner: &Footprint, outer: &Footprint) -> bool {
    outer.solid().is_some_and(|bytes| inner.meets(bytes, None))
}

/// Whether both accesses start at one byte, or use the same subscript on the same bytes.
fn run_alike([a, b]: [&Access; 2], [at_a, at_b]: [&Footprint; 2]) -> bool {
    let (Some(first), Some(second)) = (&at_a.bounds, &at_b.bounds) else {
        return false;
    };
    let is_same_element = first == second && !a.subscript.is_empty() && a.subscript == b.subscript;
    at_a.tight && at_b.tight && first.start == second.start
        || is_same_element && (a.certain || b.certain)
}
