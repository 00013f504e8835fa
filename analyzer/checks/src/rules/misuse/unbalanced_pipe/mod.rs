mod ordering;
mod traffic;
mod turns;

use syclcheck_graph::size::Size;
use syclcheck_graph::{Direction, Pipe};

use crate::order::Order;
use crate::rules::sizes::{Searches, when};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, geometry, words};
use crate::witness::Claim;
use traffic::{Passage, traffic};

pub(super) static RULE: Rule = Rule::new(
    "unbalanced-pipe",
    Group::Misuse,
    Level::Warning,
    "A blocking read of a pipe between kernels can never finish.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
A blocking `read()` waits until another kernel has written a value. The program hangs if

- no kernel writes the pipe;
- the kernels read more values than they write; or
- the writer can't start until the reader has ended, because of an in-order queue, an event, a wait or a buffer.

Two pipes with one name are different pipes if their data types or capacities differ.

The rule needs the whole program: a `main`, and no unanalysed code that may launch a kernel or \
that runs inside one. I/O pipes and pipes that the host uses are not checked. Nor is an \
`experimental::pipe` that no kernel writes, as it may be a port of the design.",
    bad: "
using Samples = sycl::ext::intel::pipe<class SamplesId, int, 4>;

int main() {
  sycl::queue q;
  q.single_task([] { for (int i = 0; i < 8; ++i) Samples::write(i); });
  q.single_task([] { for (int i = 0; i <= 8; ++i) Samples::read(); });
  q.wait();
}",
    good: "
using Samples = sycl::ext::intel::pipe<class SamplesId, int, 4>;

int main() {
  sycl::queue q;
  q.single_task([] { for (int i = 0; i < 8; ++i) Samples::write(i); });
  q.single_task([] { for (int i = 0; i < 8; ++i) Samples::read(); });
  q.wait();
}",
};

/// A pipe with more reads and writes than this is not checked, as each pair is compared.
const MAX_PASSAGES: usize = 256;

fn check(cx: &Context) -> Vec<Finding> {
    let pipes = &cx.graph.contracts.pipes;
    let main = cx.orders.iter().find(|order| order.run.is_main);
    let Some(order) = main.filter(|_| !pipes.is_empty()) else {
        return Vec::new();
    };
    let searches = Searches::new(cx);
    let judged = pipes.iter().zip(traffic(cx, order).unwrap_or_default());
    judged
        .filter(|(_, passages)| passages.len() <= MAX_PASSAGES)
        .filter_map(|(pipe, passages)| judge(&searches, order, pipe, &passages))
        .collect()
}

fn judge(searches: &Searches, order: &Order, pipe: &Pipe, passages: &[Passage]) -> Option<Finding> {
    let (reads, writes): (Vec<_>, Vec<_>) =
        (passages.iter()).partition(|it| it.direction == Direction::Read);
    let name = format!("pipe `{}`", pipe.name);
    if writes.is_empty() {
        let message = format!("no kernel writes {name}, so this read never finishes");
        let finding = Finding::new(reads.first().filter(|_| !pipe.may_be_port)?.site, message)
            .help("launch the kernel that writes it, with the same name, data type and capacity");
        return Some(finding.also_at(reads.iter().map(|it| it.site)));
    }
    reads.iter().find_map(|read| {
        // The reads that have happened, or are waiting too, whenever this read's kernel runs.
        let is_due =
            |it: &&Passage| it.point == read.point || order.outline.dominates(it.point, read.point);
        let due = Vec::from_iter(reads.iter().copied().filter(is_due));
        shortage(searches, &name, read, &due, &writes)
            .or_else(|| late_writer(order, &name, read, &due, &writes))
    })
}

fn sum(counts: impl Iterator<Item = Option<Size>>) -> Option<Size> {
    counts
        .into_iter()
        .try_fold(Size::default(), |sum, count| Some(&sum + &count?))
}

/// `last` is one of `reads`, and the other reads' kernels are launched whenever its kernel is.
fn shortage(
    searches: &Searches,
    name: &str,
    last: &Passage,
    reads: &[&Passage],
    writes: &[&Passage],
) -> Option<Finding> {
    let mut wanted = sum(reads.iter().map(|it| Some(it.at_least())))?;
    let mut written = sum(writes.iter().map(|it| it.at_most()))?;
    let mut sizes = String::new();
    if !geometry::exceeds(&wanted, &written) {
        // A negative count means no iterations.
        let counts = (reads.iter().map(|it| it.at_least()))
            .chain(writes.iter().filter_map(|it| it.at_most()))
            .filter(|it| !it.is_zero());
        let claim = Claim {
            excess: &wanted - &written,
            counts: counts.collect(),
            host: last.host,
            body: None,
            is_narrow: true,
        };
        let witness = searches.witness(&claim, last.site.span)?;
        sizes = when(&witness);
        let [read, sent] = [&wanted, &written].map(|it| witness.values.of(it).map(Size::constant));
        (wanted, written) = (read?, sent?);
    }
    let counts = match (words::counted(&wanted, "value"), words::number(&written)) {
        (Some(wanted), Some(written)) => {
            format!("kernels read {wanted} from {name} and write at most {written}")
        }
        _ => format!("kernels read more values from {name} than they write"),
    };
    let mut counted = reads.iter().rev().filter(|it| !it.at_least().is_zero());
    let message = format!("{counts}{sizes}, so a read never finishes");
    let finding = Finding::new(counted.next()?.site, message)
        .help("make the counts agree, or read with the non-blocking `read(success)`");
    Some(with_writes(finding, writes, "written here").also_at(counted.map(|it| it.site)))
}

fn late_writer(
    order: &Order,
    name: &str,
    read: &Passage,
    due: &[&Passage],
    writes: &[&Passage],
) -> Option<Finding> {
    let mut reason = None;
    let (late, timely): (Vec<&Passage>, Vec<_>) = writes.iter().copied().partition(|write| {
        let found = ordering::reason(order, read.point, write.point);
        reason = reason.or(found);
        found.is_some()
    });
    let reason = reason?;
    let wanted = sum(due.iter().map(|it| Some(it.least.clone())))?;
    let written = sum(timely.iter().map(|it| it.at_most()))?;
    // In a loop, a conditional read may be waiting for a later iteration's write.
    let starves = timely.is_empty() && (read.is_launched_once() || !wanted.is_zero());
    if !starves && !geometry::exceeds(&wanted, &written) {
        return None;
    }
    let writes = match timely.is_empty() {
        true => "writes",
        false => "writes the missing values to",
    };
    let message = format!(
        "this read never finishes: the kernel that {writes} {name} starts only after this kernel \
         has ended, as {reason}"
    );
    let finding = Finding::new(read.site, message).help(
        "let both kernels run at once: submit them to an out-of-order queue, and wait afterwards",
    );
    Some(with_writes(finding, &late, "this write comes too late"))
}

fn with_writes(finding: Finding, writes: &[&Passage], label: &str) -> Finding {
    match writes.split_first() {
        Some((first, others)) => {
            (finding.label(first.site.span, label)).also_at(others.iter().map(|it| it.site))
        }
        None => finding,
    }
}
