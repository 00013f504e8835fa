use syclcheck_graph::{AccessKind, Kernel, RegionId, RegionKind, Target};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, grouped, words};

pub(super) static RULE: Rule = Rule::new(
    "host-pointer-in-kernel",
    Group::AddressSpaces,
    Level::Error,
    "A kernel dereferences plain host memory.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
Memory from `new`, `malloc`, a standard container or the stack is out of reach of a device, unless it has the
`usm_system_allocations` aspect. The program compiles, and works on a CPU device. An explicit `[this]` captures
such a pointer too. A kernel may hold, test and compare the pointer.
Nothing is reported once the program has asked whether its device has that aspect.",
    bad: "
void scale(sycl::queue &q) {
  float *levels = new float[64]();
  q.parallel_for(64, [=](sycl::id<1> i) { levels[i] = 1.0f; }).wait();
  delete[] levels;
}",
    good: "
void scale(sycl::queue &q) {
  float *levels = sycl::malloc_shared<float>(64, q);
  q.parallel_for(64, [=](sycl::id<1> i) { levels[i] = 1.0f; }).wait();
  sycl::free(levels, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    // Memory that is reached through a bad capture is left to `invalid-capture`.
    for (_, command, kernel) in cx
        .kernels()
        .filter(|(.., k)| k.bad_captures.is_empty() && !k.may_use_host_memory)
    {
        let uses = command
            .accesses
            .iter()
            .filter_map(|access| match access.target {
                Target::Region(id) if access.kind != AccessKind::Unknown => {
                    Some((id, &access.site))
                }
                _ => None,
            });
        for (id, first, others) in grouped(uses.filter(|&(id, _)| is_plain(cx, kernel, id))) {
            let region = &cx.graph[id];
            let name = words::region(cx.graph, id);
            let message = format!(
                "the kernel dereferences {name}, which is plain host memory that a device \
                 can't reach"
            );
            let (origin, help) = match region.kind {
                RegionKind::Heap => (
                    "allocated on the host's heap",
                    "allocate it with `malloc_shared` or a `usm_allocator`, or put it in a buffer",
                ),
                _ => (
                    "a variable of the host",
                    "capture its value (`[*this]` for an object's members), or put it in USM or \
                     a buffer",
                ),
            };
            let finding = Finding::new(first, message).label(region.site.span, origin);
            findings.push(finding.also_at(others).help(help));
        }
    }
    findings
}

fn is_plain(cx: &Context, kernel: &Kernel, id: RegionId) -> bool {
    let region = &cx.graph[id];
    match region.kind {
        RegionKind::Heap => true,
        // A kernel may name a constant global: the device has its own copy.
        RegionKind::Variable => {
            !region.external || kernel.pointers.iter().any(|&(_, held)| held == id)
        }
        RegionKind::Usm(_) | RegionKind::Unknown => false,
    }
}
