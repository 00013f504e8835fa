//! Finds where one more barrier removes a race, by executing the kernel with that barrier.

use syclcheck_graph::kernel_code::{BarrierPlace, Invocation};

use super::races::{self, Cause, Race};
use super::runner::Runner;
use super::search::Witness;

const MAX_PROPOSALS: usize = 6;

/// Tries the statements that enclose either access and that the whole group reaches. Adds its work
/// to `steps`.
pub fn barrier_for(
    invocation: &Invocation,
    race: &Witness<Race>,
    steps: &mut u64,
) -> Option<BarrierPlace> {
    let (code, setting, fault) = (&*invocation.code, &*race.setting, &race.fault);
    (fault.cause == Cause::NoBarrier).then_some(())?;
    let place = |id: Option<u32>| code.places.get(id? as usize).copied();
    let around = |site: u32| {
        std::iter::successors(place(code.accesses[site as usize].place), move |it| {
            place(it.outer)
        })
    };
    let (first, second) = fault.sites();
    // A barrier outside a loop is cheaper than one inside it.
    let mut places: Vec<_> = around(first).chain(around(second)).collect();
    places.reverse();
    let mut items = setting.samples_of_group(true);
    items.extend([fault.write.0, fault.other.0]);
    items.sort_unstable();
    items.dedup();
    let spans = |race: &Race| race.spans(code);
    let remains = |other: &Race| spans(fault).iter().all(|it| spans(other).contains(it));
    places.into_iter().take(MAX_PROPOSALS).find(|place| {
        let mut runner = Runner::new(invocation, setting);
        runner.proposed_barrier = Some(place.span);
        let traces: Vec<_> = items.iter().map(|&it| runner.run(it)).collect();
        *steps += runner.steps;
        !traces.iter().any(|it| it.is_invalid)
            && !races::find(invocation, setting, &traces)
                .iter()
                .any(remains)
    })
}
