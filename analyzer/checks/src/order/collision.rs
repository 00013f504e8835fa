//! Whether two accesses to one region, run at once, can meet at a byte.

use syclcheck_graph::{Access, Graph, Interval, RegionId};

use super::{Footprint, whole_region};

/// Symbols from `changed` on may have other values in the second access than in the first. In a loop,
/// the bounds of an access that isn't certain may be those of all turns together.
pub fn collide(
    graph: &Graph,
    region: RegionId,
    accesses: [&Access; 2],
    changed: u32,
    in_loop: bool,
) -> bool {
    let [first, second] = accesses;
    let members_differ = first
        .member
        .iter()
        .zip(&second.member)
        .any(|(a, &b)| a.is_apart_from(b));
    if members_differ || first.atomic && second.atomic {
        return false;
    }
    let whole = whole_region(graph, region);
    let [first, second] = accesses.map(|access| {
        let is_fixed = |footprint: &Footprint| {
            !(footprint.bounds.as_ref()).is_some_and(|bounds| bounds.varies_since(changed))
        };
        let footprint = Some(Footprint::of_access(graph, access)).filter(is_fixed);
        (access, footprint.unwrap_or_default())
    });
    let lies_in = |(inner, part): &(&Access, Footprint), (outer, all): &(&Access, Footprint)| {
        let is_spanned = |bounds: &Interval| part.meets(bounds, whole.as_ref());
        all.solid().is_some_and(is_spanned)
            || (all.bounds.is_some() && all.bounds == part.bounds && (all.tight || !in_loop))
            || (!in_loop && all.bounds.as_ref().is_some_and(is_spanned) && steps_on(outer, inner))
            || (!in_loop
                && !graph[region].external
                && is_scattered(outer)
                && part
                    .solid()
                    .is_some_and(|solid| solid.start.value().is_some()))
    };
    lies_in(&first, &second) || lies_in(&second, &first)
}

/// Whether the positions that one access steps through, gaps and all, include those of another.
fn steps_on(outer: &Access, inner: &Access) -> bool {
    let ([outer], [inner]) = (outer.subscript.as_slice(), inner.subscript.as_slice()) else {
        return false;
    };
    outer.any_variable(&mut |variable| {
        let line = outer.linear_in(variable).filter(|_| variable.iterates());
        line.is_some_and(|(step, rest)| {
            rest.value().is_some() && (inner - &rest).exact_quotient(&step).is_some()
        })
    })
}

/// Whether the data decides where it lands, as in a histogram.
fn is_scattered(access: &Access) -> bool {
    match (access.subscript.as_slice(), access.extent.is_empty()) {
        ([position], true) => position.iterates() && position.fixed_part().is_zero(),
        ([position], false) => access.atomic && !position.iterates() && position.value().is_none(),
        _ => false,
    }
}
