use syclcheck_graph::{
    AccessKind, CommandId, CommandKind, ContextId, Deallocator, Event, Graph, RegionId, Site,
    Target,
};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, grouped, words};

pub(super) static RULE: Rule = Rule::new(
    "wrong-context",
    Group::Lifetimes,
    Level::Error,
    "A command or `sycl::free` is given USM of another context.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
USM, including `malloc_host` memory, belongs to the context that it was allocated in. Each \
`sycl::context` that a program builds is a new one, even on the same device. Queues that are \
built without a context share their platform's default one.",
    bad: "
void clear(const sycl::device &device) {
  sycl::queue first{sycl::context{device}, device}, second{sycl::context{device}, device};
  int *cells = sycl::malloc_device<int>(64, first);
  second.fill(cells, 0, 64).wait();
  sycl::free(cells, first);
}",
    good: "
void clear(const sycl::device &device) {
  sycl::queue first{sycl::context{device}, device}, second{first.get_context(), device};
  int *cells = sycl::malloc_device<int>(64, first);
  second.fill(cells, 0, 64).wait();
  sycl::free(cells, first);
}",
};

/// A command or a free.
struct Use<'g> {
    who: &'static str,
    site: &'g Site,
    /// Where a kernel dereferences the pointer.
    access: &'g Site,
}

fn is_foreign(graph: &Graph, region: RegionId, context: Option<ContextId>) -> bool {
    (graph[region].context.zip(context)).is_some_and(|(own, other)| own != other)
}

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let mut uses = Vec::new();
    for &(event, site) in &cx.reached.events {
        match *event {
            Event::Deallocate(ref call) => {
                if matches!(call.by, Deallocator::Sycl(context) if is_foreign(graph, call.region, context))
                {
                    let (who, access) = ("call of `sycl::free`", site);
                    uses.push((call.region, Use { who, site, access }));
                }
            }
            Event::Submit(id) => {
                let context = graph[id].queue.and_then(|queue| graph[queue].context);
                for access in &graph[id].accesses {
                    if let Target::Region(region) = access.target
                        && access.kind != AccessKind::Unknown
                        && is_foreign(graph, region, context)
                        && !is_host_task(graph, id)
                    {
                        let (who, access) = (graph[id].kind.noun(), &access.site);
                        uses.push((region, Use { who, site, access }));
                    }
                }
            }
            _ => {}
        }
    }
    let findings =
        grouped(uses.into_iter())
            .into_iter()
            .map(|(id, first, others)| {
                let name = words::region(graph, id);
                let message = format!(
                    "this {} is given {name}, which belongs to another context",
                    first.who
                );
                Finding::new(first.site, message)
            .label(graph[id].site.span, "allocated in that context")
            .label(first.access.span, "used here")
            .also_at(others.iter().map(|other| other.site))
            .help("build both queues on one context, or copy the data through plain host memory")
            });
    findings.collect()
}

/// A host task is host code, which may use host and shared memory of any context.
fn is_host_task(graph: &Graph, id: CommandId) -> bool {
    matches!(graph[id].kind, CommandKind::HostTask(_))
}
