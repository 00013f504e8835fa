use syclcheck_graph::{BufferId, BufferSource, HostForm};

use crate::order::{Act, History, Life, Order, Transfer, owned_memory};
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
any command, and writes it at its end. Waiting for the queue changes nothing about that.
A buffer that must outlive the memory can be built from iterators, which copies, or from a \
`shared_ptr`, which keeps it alive.",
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
    })?;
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
