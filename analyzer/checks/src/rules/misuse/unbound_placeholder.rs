use rustc_hash::FxHashSet;
use syclcheck_graph::{AccessorId, AccessorKind, Target};

use crate::rules::{
    Cause, Context, Cure, Finding, FixScope, Group, Level, Manual, Rule, grouped, words,
};

pub(super) static RULE: Rule = Rule::new(
    "unbound-placeholder",
    Group::Misuse,
    Level::Error,
    "A kernel uses an accessor that was built without a handler and never `require`d.",
    MANUAL,
    check,
)
.fixing(FixScope::Accesses);

const MANUAL: Manual = Manual {
    text: "
An accessor that is built without a handler is a placeholder, as is the result of `get_access()` with neither
arguments nor a mode. Each command group that uses it must `require` it. DPC++ otherwise throws
`errc::kernel_argument`, and the specification leaves the behaviour undefined.

The fix adds the `require`. It is unsafe, as the kernel then runs.",
    bad: "
void bump(sycl::queue &q, sycl::buffer<int> &data) {
  sycl::accessor cells{data, sycl::read_write};
  q.submit([&](sycl::handler &h) {
    h.single_task([=] { cells[0] += 1; });
  });
}",
    good: "
void bump(sycl::queue &q, sycl::buffer<int> &data) {
  sycl::accessor cells{data, sycl::read_write};
  q.submit([&](sycl::handler &h) {
    h.require(cells);
    h.single_task([=] { cells[0] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    // An accessor from an unknown caller has no known group either, but does not count as a
    // placeholder.
    let is_placeholder = |&id: &AccessorId| {
        let accessor = &graph[id];
        accessor.kind == AccessorKind::Device
            && accessor.group.is_none()
            && accessor.buffer.is_some()
    };
    let made = cx.reached.accessors.iter().copied();
    let placeholders: FxHashSet<AccessorId> = made.filter(is_placeholder).collect();
    let mut findings = Vec::new();
    for (id, command, _) in cx.kernels().filter(|(_, c, _)| !c.unknown_requirements) {
        let accesses = command.accesses.iter().enumerate();
        let uses = accesses.filter_map(|(position, access)| match access.target {
            Target::Accessor(used)
                if placeholders.contains(&used) && !command.requirements.contains(&used) =>
            {
                Some((used, (position, &access.site)))
            }
            _ => None,
        });
        for (used, (position, site), others) in grouped(uses) {
            let name = words::named("placeholder", graph[used].name.as_deref());
            let message = format!(
                "the kernel uses {name}, which its command group never `require`d, so the \
                 launch throws"
            );
            let finding = Finding::new(site, message)
                .label(command.site.span, "launched here")
                .label(graph[used].site.span, "built without a handler")
                .also_at(others.iter().map(|&(_, site)| site))
                .help(
                    "pass it to `handler::require` before the launch, or build it with the handler",
                )
                .blaming(Cause::Place(graph[used].site.span))
                .risky_cure(Cure::AddRequire(id, position));
            findings.push(finding);
        }
    }
    findings
}
