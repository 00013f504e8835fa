use syclcheck_graph::{BufferId, BufferSource, HostForm};

use crate::order::{Act, Destination, History, Life, Order, Transfer, Use, owned_memory};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "dangling-host-data",
    Group::Misuse,
    Level::Error,
    "A buffer outlives the host memory that it owns.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
);

const MANUAL: Manual = Manual {
    text: "
A buffer built from a pointer or a container doesn't copy the data: it may read that memory for \
any command, and writes the data back when the buffer is destroyed. Waiting for the queue changes \
nothing about that.
A buffer that must outlive the memory can be built from iterators, which copies, or from a \
`shared_ptr`, which keeps it alive.

A buffer is not reported if the program has cancelled its write-back, has waited for its commands, and doesn't use it again.",
    bad: "
sycl::buffer<int> ones(size_t n) {
  std::vector<int> values(n, 1);
  return sycl::buffer<int>{values.data(), sycl::range<1>{n}};
}

int first_one() {
  sycl::buffer<int> data = ones(64);
  return sycl::host_accessor{data, sycl::read_only}[0];
}",
    good: "
sycl::buffer<int> ones(size_t n) {
  std::vector<int> values(n, 1);
  return sycl::buffer<int>{values.begin(), values.end()};
}

int first_one() {
  sycl::buffer<int> data = ones(64);
  return sycl::host_accessor{data, sycl::read_only}[0];
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Option<Finding> {
    let graph = order.graph;
    if matches!(
        graph[id].source,
        BufferSource::Host {
            form: HostForm::SharedPointer,
            ..
        }
    ) {
        return None;
    }
    let (memory, region) = (order.memory_of(id)?, owned_memory(graph, id)?.region);
    memory.ends().next().filter(|_| history.sees_memory())?;
    let (freed, _) = history.acts().find(|&(touch, act)| {
        matches!(act, Act::Memory(there) if matches!(memory.act(*there), Act::End))
            && history.always(touch, |state| state.life == Life::Alive)
            && !order.outline.fails(history.point(touch))
    })?;
    if is_retired(order, history, freed) {
        return None;
    }
    let writes_back = history.always(freed, |state| {
        state.transfer(&Act::End) == Transfer::Download
    });
    let harm = match writes_back {
        true => format!(
            "its write-back{} goes to freed memory",
            words::bytes_aside(graph[id].bytes().as_ref())
        ),
        false => "the runtime may still use the freed memory".into(),
    };
    let message = format!(
        "{} outlives {}, which it is built on: {harm}",
        words::buffer(graph, id),
        words::region(graph, region)
    );
    let finding = Finding::new(&graph[id].site, message)
        .label(
            history.site(freed).span,
            "the memory ends here, while the buffer lives",
        )
        .help("end the buffer's scope first, or build it from iterators, which copies the data");
    Some(finding.blaming(Cause::Buffer(id)))
}

/// Whether, at this touch, the write-back has been cancelled and all uses of the buffer have
/// finished.
pub(super) fn is_retired(order: &Order, history: &History, touch: usize) -> bool {
    let point = history.point(touch);
    let is_set =
        |(_, act): (usize, &Act)| matches!(act, Act::SetWriteBack(_) | Act::SetFinalData(_));
    let is_over = |(other, used): (usize, &Use)| {
        let start = history.point(other);
        let end = match used.command {
            Some(_) => order.schedule().first_wait(start),
            None => Some(start),
        };
        end.is_some_and(|end| (start..point).contains(&end))
    };
    history.acts().take(touch).any(is_set)
        && history.always(touch, |state| *state.destination() == Destination::Nowhere)
        && history.uses().all(is_over)
}
