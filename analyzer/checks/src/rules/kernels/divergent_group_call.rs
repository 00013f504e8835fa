use syclcheck_graph::kernel_code::Scope;

use super::witnesses;
use crate::kernels::{Divergence, Witness};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "divergent-group-call",
    Group::Kernels,
    Level::Warning,
    "Only some work-items of a group reach a barrier or a group algorithm.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
All work-items of a group or sub-group must make the same group calls in the same order. Otherwise
the kernel may hang or compute with garbage, though many devices let it pass. The usual causes are
a `return` for the work-items past the end of the data, and a loop whose count differs within the
group.

The message names two work-items that diverge at a condition on their ids. A condition on loaded \
data
is not reported. If the kernel requires no sub-group size, the work-items must diverge with each \
of the sizes 8, 16, 32 and 64.
A function that takes an `nd_item` or a group is checked even if no known launch reaches it.",
    bad: "
void normalize(sycl::queue &q, float *values) {
  q.parallel_for(sycl::nd_range<1>{1024, 64}, [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    if (i >= 1000) return;
    values[i] /= sycl::reduce_over_group(item.get_group(), values[i], sycl::plus<float>());
  });
}",
    good: "
void normalize(sycl::queue &q, float *values) {
  q.parallel_for(sycl::nd_range<1>{1024, 64}, [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    const float mine = i < 1000 ? values[i] : 0.0f;
    const float total = sycl::reduce_over_group(item.get_group(), mine, sycl::plus<float>());
    if (i < 1000) values[i] = mine / total;
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut conditions = rustc_hash::FxHashSet::default();
    let divergences = witnesses::faults(cx).divergences.iter();
    (divergences.filter(|it| conditions.insert(it.fault.condition)))
        .map(|it| describe(cx, it))
        .collect()
}

fn describe(cx: &Context, witness: &Witness<Divergence>) -> Finding {
    let (setting, fault) = (&*witness.setting, &witness.fault);
    let call = &cx.graph.invocations[witness.invocation].code.calls[fault.call as usize];
    let reaches = witnesses::id(setting, fault.reaches, fault.misses);
    let misses = witnesses::id(setting, fault.misses, fault.reaches);
    let (whole, relation) = match call.scope {
        Scope::SubGroup => ("sub-group", " of the same sub-group"),
        _ => ("group", ""),
    };
    let often = if fault.earlier > 0 {
        "more often than"
    } else {
        "but not"
    };
    let message = format!(
        "in {}, work-item {reaches} reaches this `{}`, {often} work-item {misses}{relation}{}",
        witnesses::group(setting, fault.reaches),
        call.name,
        witnesses::sizes(setting, fault.depends_on_input),
    );
    Finding::new(&call.site, message)
        .label(fault.condition, "they part at this condition")
        .help(format!(
            "let the whole {whole} make the call, and keep the condition for the work around it"
        ))
}
