use syclcheck_front::options::{Aspect, Device};
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorKind, Command, CommandKind, Event, Kernel, Question};

use crate::order::product;
use crate::rules::surroundings::Surroundings;
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "unsupported-on-device",
    Group::Kernels,
    Level::Warning,
    "A kernel needs an aspect, a size or an amount of local memory that a named device lacks.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
Such a kernel compiles, and throws when it is submitted to that device. The rule runs only with
[`--device`](../configuration.md#devices), and checks

- the aspects `fp64`, `fp16` and `atomic64`;
- the sub-group size that the kernel requires;
- the work-group size of the launch, or the one that the kernel requires; and
- the local memory of all the kernel's local accessors and `group_local_memory` calls together.

A `float` kernel needs `fp64` as soon as a `double` literal or function widens a computation. The common uses that
`icpx -O2` removes are not reported:

| needs `fp64` | does not |
|---|---|
| `x * 0.1`, `x < 0.1` | `float y = x * 2.0`, `x < 0.5`: one operation, on a constant that a `float` holds exactly |
| `x * 0.5 + 1.0`, `i * 0.5`, `x / 3.0` | `float y = 0.1`, `x * float(2 * M_PI)` |
| `std::pow(x, i)` | `std::pow(x, 2)` |

A struct with a `double` member can make a kernel need `fp64` even if the kernel never uses that member. The rule
doesn't find this.

A launch is not reported if it may depend on the answer to `has(aspect)` or to a query of that limit, or if such
an answer may have picked its device, as in a selector. For code under `#ifdef __NVPTX__` and the like, also give the device's `--target`.",
    bad: "
// flags: --device intel-arc-a
void damp(sycl::queue &q, float *cells) {
  q.parallel_for(64, [=](sycl::id<1> i) { cells[i] *= 0.9; }).wait();
}",
    good: "
// flags: --device intel-arc-a
void damp(sycl::queue &q, float *cells) {
  q.parallel_for(64, [=](sycl::id<1> i) { cells[i] *= 0.9f; }).wait();
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in cx
        .graph
        .runs
        .iter()
        .filter(|_| !cx.options.devices.is_empty())
    {
        Surroundings::walk(run, &mut |event, _, around| {
            if let Event::Submit(id) = event
                && let command = &cx.graph[*id]
                && let CommandKind::Kernel(kernel) = &command.kind
            {
                let launch = Launch {
                    cx,
                    command,
                    kernel,
                    around,
                };
                findings.extend(Aspect::ALL.into_iter().filter_map(|it| launch.aspect(it)));
                findings.extend(launch.sub_group());
                findings.extend(launch.limits());
            }
        });
    }
    findings
}

struct Launch<'l, 'a> {
    cx: &'l Context<'a>,
    command: &'l Command,
    kernel: &'l Kernel,
    around: &'l Surroundings<'a>,
}

impl Launch<'_, '_> {
    /// What each insufficient device has, as one clause. None if the program guards the launch with
    /// this query.
    fn shortfall(
        &self,
        question: Question,
        has: impl Fn(&Device) -> Option<String>,
    ) -> Option<String> {
        let is_relevant = |asked: &Question| {
            *asked == question
                || *asked == Question::Identity
                || *asked == Question::Aspect(None) && matches!(question, Question::Aspect(_))
        };
        let queue = self.command.queue;
        let picks_device = queue.is_none_or(|id| {
            let queue = &self.cx.graph[id];
            !queue.is_default && !queue.external
        });
        let is_guarded = self.around.is_guarded_by(is_relevant)
            || picks_device && self.around.precedes(queue, is_relevant);
        let mut clauses: Vec<String> = Vec::new();
        for device in &self.cx.options.devices {
            let clause = has(device).map(|it| format!("`{}` {it}", device.name));
            clauses.extend(clause.filter(|it| !clauses.contains(it)));
        }
        (!is_guarded && !clauses.is_empty()).then(|| clauses.join(" and "))
    }

    fn aspect(&self, aspect: Aspect) -> Option<Finding> {
        let uses = self
            .kernel
            .contract
            .aspects
            .iter()
            .filter(|(it, _)| *it == aspect);
        let mut sites = uses.map(|(_, site)| site);
        let first = sites.next()?;
        let shortfall = self.shortfall(Question::Aspect(Some(aspect)), |device| {
            (!device.aspects.as_ref()?.contains(&aspect)).then(|| "lacks it".into())
        })?;
        let cure = match aspect {
            Aspect::Fp64 => "compute in `float`, with literals such as `0.1f`",
            Aspect::Fp16 => "use `float` in place of `half`",
            Aspect::Atomic64 => "use atomics of 32 bits",
        };
        let name = aspect.name();
        let message = format!("this makes its kernel need `{name}`, and {shortfall}");
        let finding = Finding::new(first, message).help(format!(
            "{cure}, or launch the kernel only if `device.has(aspect::{name})`"
        ));
        Some(
            finding
                .also_at(sites)
                .label(self.kernel.site.span, "in this kernel"),
        )
    }

    fn sub_group(&self) -> Option<Finding> {
        let size = self.kernel.required_sub_group?;
        let shortfall = self.shortfall(Question::SubGroupSize, |device| {
            let sizes = device
                .sub_group_sizes
                .as_ref()
                .filter(|it| !it.contains(&size))?;
            let sizes = Vec::from_iter(sizes.iter().map(u64::to_string));
            Some(format!("has only {{{}}}", sizes.join(", ")))
        })?;
        let mut site = self.command.site.clone();
        site.span = self
            .kernel
            .contract
            .sub_group_attribute
            .unwrap_or(site.span);
        let message = format!("this kernel requires sub-groups of {size}, and {shortfall}");
        let help = "require a size from `info::device::sub_group_sizes`, or none";
        Some(Finding::new(&site, message).help(help))
    }

    /// Checks the work-group size and the local memory. Both are reported at the launch, so they
    /// share a finding.
    fn limits(&self) -> Option<Finding> {
        let items = self.kernel.work_group().map(|sides| product(&sides));
        let too_many = items.and_then(|items| {
            let limit = |it: &Device| it.max_work_group_size;
            self.excess(Question::WorkGroupSize, &items, "work-item", limit)
        });
        let (bytes, _) = self.kernel.local_bytes(self.cx.graph);
        let too_large = self.excess(Question::LocalMemory, &bytes, "byte", |it| {
            it.local_mem_size
        });
        let clauses = [
            too_many.map(|(items, limits)| format!("a work-group has {items}, and {limits}")),
            (too_large.as_ref()).map(|(bytes, limits)| {
                format!("a work-group takes {bytes} of local memory, and {limits}")
            }),
        ];
        let message = clauses
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}; {b}"))?;
        let mut finding = Finding::new(&self.command.site, message)
            .help("make it smaller, or take the limit from the device's `get_info`");
        for &id in self.kernel.accessors.iter().filter(|_| too_large.is_some()) {
            let accessor = &self.cx.graph[id];
            if accessor.kind == AccessorKind::Local {
                finding = finding.label(accessor.site.span, "this takes local memory");
            }
        }
        Some(finding)
    }

    /// The amount in words, and the limits that it exceeds.
    fn excess(
        &self,
        question: Question,
        amount: &Size,
        unit: &str,
        limit: impl Fn(&Device) -> Option<u64>,
    ) -> Option<(String, String)> {
        let shortfall = self.shortfall(question, |device| {
            let limit = limit(device).filter(|&it| Size::from(it).less_than(amount))?;
            Some(format!("allows {limit}"))
        })?;
        let amount = words::counted(amount, unit).unwrap_or(format!("too many {unit}s"));
        Some((amount, shortfall))
    }
}
