use syclcheck_graph::{Event, Note, PointerCast, RegionKind, Site, Space, UsmKind};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "address-space-mismatch",
    Group::AddressSpaces,
    Level::Error,
    "A `device_ptr`, `host_ptr` or `atomic_ref` names an address space that its memory is not in.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`device_ptr` and `host_ptr` promise an FPGA compiler where the memory is, and it then builds a load-store unit
that reaches only that memory. Nothing checks the promise, and a CPU device or the emulator runs the wrong cast
without harm. Shared allocations are not reported.

An `atomic_ref` with `global_space` or `local_space` likewise promises where its object is. If \
that is wrong, DPC++ fails to
build the kernel, or the atomic works on other memory. `generic_space` fits every object.",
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
    let notes = cx.kernels().flat_map(|(_, _, it)| &it.contract.notes);
    (on_host.chain(in_kernels))
        .filter_map(|(cast, site)| judge(cx, cast, site))
        .chain(notes.filter_map(|(note, site)| atomic(note, site)))
        .collect()
}

fn atomic(note: &Note, site: &Site) -> Option<Finding> {
    let &Note::MisplacedAtomic { named, actual } = note else {
        return None;
    };
    let word = |space| match space {
        Space::Global => "global",
        Space::Local => "local",
        Space::Private => "private",
    };
    let message = format!(
        "this atomic names `{}_space`, and its object lies in {} memory",
        word(named),
        word(actual)
    );
    let help = match actual {
        Space::Private => "no other work-item can reach the object, so it needs no atomic".into(),
        _ => format!("name `{}_space`, or `generic_space`", word(actual)),
    };
    Some(Finding::new(site, message).help(help))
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
