//! Two arguments of a `kernel_args_restrict` kernel that touch the same bytes.

use syclcheck_graph::{
    Access, AccessKind, AccessorId, Command, Graph, Kernel, Target, Trace, Traced,
};

use crate::order::Footprint;
use crate::rules::{Cause, Context, Finding, words};

/// The most accesses through one argument that are compared.
const MAX_ACCESSES: usize = 128;

pub(super) fn violations(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, command, kernel) in cx.kernels().filter(|(.., it)| it.contract.is_restrict) {
        let of_pointers =
            pairs(&kernel.contract.traces).find_map(|(a, b)| pointers(cx, kernel, a, b));
        let mut held = kernel.accessors.clone();
        held.sort();
        held.dedup();
        let of_accessors =
            pairs(&held).filter_map(|(&a, &b)| accessors(cx, command, kernel, [a, b]));
        findings.extend(of_pointers.into_iter().chain(of_accessors));
    }
    findings
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    (items.iter().enumerate()).flat_map(|(at, a)| items[at + 1..].iter().map(move |b| (a, b)))
}

fn pointers(cx: &Context, kernel: &Kernel, a: &Trace, b: &Trace) -> Option<Finding> {
    let Traced::Restricted(region) = a.pointer else {
        return None;
    };
    if a.pointer != b.pointer {
        return None;
    }
    let clash = clash(cx.graph, [a, b].map(|it| Vec::from_iter(&it.accesses)))?;
    let names = [a, b].map(|it| words::named("pointer", it.name.as_deref()));
    Some(describe(
        kernel,
        &names,
        &words::region(cx.graph, region),
        clash,
    ))
}

fn accessors(
    cx: &Context,
    command: &Command,
    kernel: &Kernel,
    both: [AccessorId; 2],
) -> Option<Finding> {
    let graph = cx.graph;
    let [first, second] = both.map(|id| graph[id].buffer.map(|it| graph.root(it)));
    let root = first.filter(|_| first == second)?;
    let through =
        |id| (command.accesses.iter()).filter(move |it| it.target == Target::Accessor(id));
    let clash = clash(graph, both.map(|id| through(id).collect()))?;
    let names = both.map(|id| words::accessor(graph, id));
    let mut finding = describe(kernel, &names, &words::buffer(graph, root), clash);
    for (id, name) in both.into_iter().zip(names) {
        let span = graph[id].site.span;
        finding = (finding.label(span, format!("{name} is made here"))).blaming(Cause::Place(span));
    }
    Some(finding)
}

fn describe(kernel: &Kernel, names: &[String; 2], memory: &str, clash: [&Access; 2]) -> Finding {
    let [first, second] = names;
    let message = format!(
        "this kernel has `kernel_args_restrict`, and {first} and {second} touch the same bytes of \
         {memory}; one of them writes, so its result is undefined"
    );
    let mut finding = Finding::new(&kernel.site, message).help(
        "leave out `kernel_args_restrict`, use one argument for both, or keep the data apart",
    );
    for (name, access) in names.iter().zip(clash) {
        let verb = if writes(access) { "written" } else { "read" };
        finding = finding.label(access.site.span, format!("{verb} through {name}"));
    }
    finding
}

fn writes(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Write | AccessKind::Update)
}

/// An access of each side that share a byte, and of which one writes.
fn clash<'a>(graph: &Graph, sides: [Vec<&'a Access>; 2]) -> Option<[&'a Access; 2]> {
    let [first, second] = sides.map(|side| {
        let known = side.into_iter().filter(|it| it.kind != AccessKind::Unknown);
        let placed = known.map(|it| (it, Footprint::of_access(graph, it)));
        Vec::from_iter(placed.take(MAX_ACCESSES))
    });
    let mut pairs = first
        .iter()
        .flat_map(|a| second.iter().map(move |b| (a, b)));
    let (a, b) = pairs.find(|((a, at_a), (b, at_b))| {
        let members_differ = a
            .member
            .iter()
            .zip(&b.member)
            .any(|(a, &b)| a.is_apart_from(b));
        (writes(a) || writes(b))
            && !members_differ
            && (lies_in(at_a, at_b) || lies_in(at_b, at_a) || run_alike([a, b], [at_a, at_b]))
    })?;
    Some([a.0, b.0])
}

/// Whether the first touches a byte of the second, if it runs at all.
fn lies_in(inner: &Footprint, outer: &Footprint) -> bool {
    outer.solid().is_some_and(|bytes| inner.meets(bytes, None))
}

/// Whether both start at one byte, or the same subscript takes one of them wherever the other goes.
fn run_alike([a, b]: [&Access; 2], [at_a, at_b]: [&Footprint; 2]) -> bool {
    let (Some(first), Some(second)) = (&at_a.bounds, &at_b.bounds) else {
        return false;
    };
    let is_same_element = first == second && !a.subscript.is_empty() && a.subscript == b.subscript;
    at_a.tight && at_b.tight && first.start == second.start
        || is_same_element && (a.certain || b.certain)
}
