use syclcheck_graph::{AccessorKind, Command, CommandKind, Launch};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "invalid-command-group",
    Group::Misuse,
    Level::Error,
    "One group issues two commands, or a launch without work-groups uses a local accessor.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
A command group issues at most one kernel, copy, fill or host task; different paths through it may issue
different ones. Local memory belongs to a work-group, so `single_task` and `parallel_for` on a plain `range` have
none. Both mistakes compile, and `submit` throws.",
    bad: "
void mark(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells{data, h};
    h.fill(cells, 0);
    h.single_task([=] { cells[0] = 1; });
  });
}",
    good: "
void mark(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells{data, h, sycl::write_only, sycl::no_init};
    h.fill(cells, 0);
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells{data, h};
    h.single_task([=] { cells[0] = 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let commands = cx.reached.commands.iter().map(|&id| &cx.graph[id]);
    commands
        .filter_map(|command| second_command(cx, command).or_else(|| local_memory(cx, command)))
        .collect()
}

fn second_command(cx: &Context, command: &Command) -> Option<Finding> {
    let earlier = &cx.graph[command.earlier?];
    let message = "this command group has already issued a command, so `submit` throws";
    let finding = Finding::new(&command.site, message)
        .label(earlier.site.span, "the first command")
        .help("submit each command in a group of its own");
    Some(finding)
}

fn local_memory(cx: &Context, command: &Command) -> Option<Finding> {
    let CommandKind::Kernel(kernel) = &command.kind else {
        return None;
    };
    let launch = match kernel.launch {
        Launch::SingleTask => "`single_task`",
        Launch::Range => "`parallel_for` on a `range`",
        Launch::WorkGroups | Launch::Unknown => return None,
    };
    let mut held = kernel.accessors.iter().map(|&id| &cx.graph[id]);
    // A local accessor that was built without a handler is empty, and may be passed to any kernel.
    let local = held.find(|held| held.kind == AccessorKind::Local && held.group.is_some())?;
    let name = words::named("local accessor", local.name.as_deref());
    let message =
        format!("{launch} has no work-groups, and its kernel holds {name}, so `submit` throws");
    let finding = Finding::new(&command.site, message)
        .label(local.site.span, "local memory is asked for here")
        .help("launch it on an `nd_range`, or use an array inside the kernel");
    Some(finding)
}
