use syclcheck_graph::{AccessKind, Command, Kernel, RegionId, RegionKind, Target, UsmKind};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, grouped};

pub(super) static RULE: Rule = Rule::new(
    "unannotated-usm-pointer",
    Group::AddressSpaces,
    Level::Off,
    "A kernel dereferences a raw pointer that always comes from `malloc_device`, or always from \
     `malloc_host`.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
A device compiler never sees the host code, so a raw pointer may point anywhere. `device_ptr` or `host_ptr` tells
an FPGA compiler which memory it is, and it can then build a simpler load-store unit. Other devices gain nothing.",
    bad: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_device<int>(64, q);
  q.single_task([=] { cells[0] = 0; }).wait();
  sycl::free(cells, q);
}",
    good: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_device<int>(64, q);
  q.single_task([=] {
    sycl::ext::intel::device_ptr<int> on_device(cells);
    on_device[0] = 0;
  }).wait();
  sycl::free(cells, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let launches = (cx.kernels()).map(|(_, command, kernel)| (kernel.site.span, (command, kernel)));
    let mut findings = Vec::new();
    for (_, (command, kernel), others) in grouped(launches) {
        for (name, id) in &kernel.pointers {
            let region = &cx.graph[*id];
            let space = match region.kind {
                RegionKind::Usm(UsmKind::Device) => "device",
                RegionKind::Usm(UsmKind::Host) => "host",
                _ => continue,
            };
            let agrees = |(_, other): &(&Command, &Kernel)| {
                let mut held = other.pointers.iter();
                held.any(|(held, id)| held == name && cx.graph[*id].kind == region.kind)
            };
            if !is_used_raw(command, kernel, *id) || !others.iter().all(agrees) {
                continue;
            }
            let message = format!(
                "`{name}` always comes from `malloc_{space}`, but as a raw pointer it needs a \
                 load-store unit that reaches every memory"
            );
            let finding = Finding::new(&kernel.site, message)
                .label(region.site.span, format!("`{name}` is in {space} memory"))
                .help(format!(
                    "in the kernel, use it through an `ext::intel::{space}_ptr`"
                ));
            findings.push(finding);
        }
    }
    findings
}

fn is_used_raw(command: &Command, kernel: &Kernel, id: RegionId) -> bool {
    let mut accesses = command.accesses.iter();
    accesses.any(|access| access.target == Target::Region(id) && access.kind != AccessKind::Unknown)
        && kernel.casts.iter().all(|(cast, _)| cast.region != id)
}
