use syclcheck_graph::{
    Access, AccessKind, AccessMode, AccessorId, CommandKind, CopySide, Direction, Site, Target,
    Trace, Traced,
};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "invalid-access-mode",
    Group::Misuse,
    Level::Error,
    "An accessor or an annotated pointer is used in a way that its mode forbids.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
| mistake | DPC++ |
|---|---|
| `no_init` on a read-only accessor | throws `errc::invalid` |
| a write, `fill` or `copy` to a read-only accessor | mostly a compile error; otherwise the write may never reach the host |
| `copy` from a write-only accessor | compile error |
| a write through `read_write_mode_read`, or a read through `read_write_mode_write` | compiles; an FPGA port of that mode has no wires for it |

Reading an element of a plain `write_only` accessor is allowed: it keeps the old data.",
    bad: "
void twice(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{from, h, sycl::read_only, sycl::no_init};
    sycl::accessor out{to, h, sycl::write_only, sycl::no_init};
    h.parallel_for(to.get_range(), [=](sycl::id<1> i) { out[i] = 2 * in[i]; });
  });
}",
    good: "
void twice(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{from, h, sycl::read_only};
    sycl::accessor out{to, h, sycl::write_only, sycl::no_init};
    h.parallel_for(to.get_range(), [=](sycl::id<1> i) { out[i] = 2 * in[i]; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let read_only = |id: AccessorId| graph[id].mode == Some(AccessMode::Read);
    let mut findings: Vec<Finding> = (cx.reached.accessors.iter())
        .filter(|&&id| read_only(id) && graph[id].no_init == Some(true))
        .map(|&id| discards_what_it_reads(cx, id))
        .collect();
    for access in cx.accesses() {
        if let Target::Accessor(id) = access.target
            && read_only(id)
            && matches!(access.kind, AccessKind::Write | AccessKind::Update)
        {
            findings.push(written(cx, id, &access.site));
        }
    }
    for command in cx.reached.commands.iter().map(|&id| &graph[id]) {
        if let CommandKind::Copy {
            from: CopySide::Accessor(id),
            ..
        } = command.kind
            && matches!(
                graph[id].mode,
                Some(AccessMode::Write | AccessMode::DiscardWrite)
            )
        {
            findings.push(copied_from(cx, id, &command.site));
        }
    }
    let traces = cx.kernels().flat_map(|(_, _, it)| &it.contract.traces);
    findings.extend(traces.filter_map(against_its_direction));
    findings
}

fn against_its_direction(trace: &Trace) -> Option<Finding> {
    let (wrong, mode, verb) = match trace.pointer {
        Traced::Directed(Direction::Read) => (AccessKind::Write, "read", "writes"),
        Traced::Directed(Direction::Write) => (AccessKind::Read, "write", "reads"),
        _ => return None,
    };
    // In `a[0] = a[1] = x`, the value of the inner assignment is not loaded again.
    let is_assigned_value = |read: &Access| {
        trace.accesses.iter().any(|write| {
            let (outer, inner) = (read.site.span, write.site.span);
            write.kind == AccessKind::Write
                && outer.file == inner.file
                && outer.start <= inner.start
                && inner.end < outer.end
        })
    };
    let uses = trace.accesses.iter().filter(|it| match it.kind {
        AccessKind::Read if wrong == AccessKind::Read => !is_assigned_value(it),
        kind => kind == wrong || kind == AccessKind::Update,
    });
    let mut sites = uses.map(|it| &it.site);
    let name = words::named("pointer", trace.name.as_deref());
    let message = format!("this {verb} through {name}, which has `read_write_mode_{mode}`");
    let finding = Finding::new(sites.next()?, message).help("give it `read_write_mode_readwrite`");
    Some(finding.also_at(sites))
}

fn discards_what_it_reads(cx: &Context, id: AccessorId) -> Finding {
    let accessor = &cx.graph[id];
    let name = words::accessor(cx.graph, id);
    let message = format!("{name} is read-only and has `no_init`, so its constructor throws");
    let finding = Finding::new(&accessor.site, message)
        .help("leave out `no_init`, which discards the data that is to be read");
    match &accessor.given {
        Some(list) => finding.label(list.site.span, "`no_init` is given here"),
        None => finding,
    }
}

fn written(cx: &Context, id: AccessorId, site: &Site) -> Finding {
    let name = words::accessor(cx.graph, id);
    let message = format!("{name} is read-only, and is written through");
    Finding::new(&cx.graph[id].site, message)
        .label(site.span, "written here")
        .help("make it `read_write`, or `write_only` if nothing reads it")
}

fn copied_from(cx: &Context, id: AccessorId, site: &Site) -> Finding {
    let name = words::accessor(cx.graph, id);
    let message = format!("{name} is write-only, and is the source of a `copy`");
    Finding::new(&cx.graph[id].site, message)
        .label(site.span, "copied from here")
        .help("make it `read_only`; `copy` takes the source first, then the destination")
}
