//! Whether two concurrent accesses to one region can overlap.

use syclcheck_graph::{Access, Graph, Interval, RegionId};

use super::{Footprint, whole_region};

/// Symbols from `changed` on may have different values in the two accesses. In a loop, the bounds
/// of an uncertain access may cover all iterations together.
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

/// Whether the strided positions of `outer` include those of `inner`.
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

/// Whether loaded data decides the access's position, as in a histogram.
fn is_scattered(access: &Access) -> bool {
    match (access.subscript.as_slice(), access.extent.is_empty()) {
        ([position], true) => position.iterates() && position.fixed_part().is_zero(),
        ([position], false) => access.atomic && !position.iterates() && position.value().is_none(),
        _ => false,
    }
}
