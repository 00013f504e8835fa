use syclcheck_graph::{Event, PointerCast, RegionKind, Site, UsmKind};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "address-space-mismatch",
    Group::AddressSpaces,
    Level::Error,
    "A host allocation is cast to `device_ptr`, or a device allocation to `host_ptr`.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`device_ptr` and `host_ptr` promise an FPGA compiler where the memory is, and it then builds a load-store unit
that reaches only that memory. Nothing checks the promise, and a CPU device or the emulator runs the wrong cast
without harm. Shared allocations are not reported.",
    bad: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_host<int>(64, q);
  q.single_task([=] {
    sycl::ext::intel::device_ptr<int> fast(cells);
    fast[0] = 0;
  }).wait();
  sycl::free(cells, q);
}",
    good: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_host<int>(64, q);
  q.single_task([=] {
    sycl::ext::intel::host_ptr<int> fast(cells);
    fast[0] = 0;
  }).wait();
  sycl::free(cells, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let on_host = (cx.reached.events.iter()).filter_map(|&(event, site)| match event {
        Event::Cast(cast) => Some((cast, site)),
        _ => None,
    });
    let in_kernels = (cx.kernels())
        .flat_map(|(_, _, kernel)| &kernel.casts)
        .map(|(cast, site)| (cast, site));
    (on_host.chain(in_kernels))
        .filter_map(|(cast, site)| judge(cx, cast, site))
        .collect()
}

fn judge(cx: &Context, cast: &PointerCast, site: &Site) -> Option<Finding> {
    let region = &cx.graph[cast.region];
    let (actual, claimed) = match (region.kind, cast.to_device) {
        (RegionKind::Usm(UsmKind::Host), true) => ("host", "device"),
        (RegionKind::Usm(UsmKind::Device), false) => ("device", "host"),
        _ => return None,
    };
    let name = words::region(cx.graph, cast.region);
    let message = format!(
        "{name} is a {actual} allocation cast to `{claimed}_ptr`, so an FPGA looks for it in the \
         wrong memory"
    );
    let finding = Finding::new(site, message)
        .label(region.site.span, format!("allocated in {actual} memory"))
        .help(format!(
            "cast it to `{actual}_ptr`, or allocate it with `malloc_{claimed}`"
        ));
    Some(finding)
}
