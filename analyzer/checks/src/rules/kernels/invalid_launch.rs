use syclcheck_graph::size::Size;
use syclcheck_graph::{Command, Kernel, Launch, NdRange};

use crate::order::product;
use crate::rules::sizes::{Searches, room_in_group, surest_first, when};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};
use crate::witness::{Claim, Witness};

pub(super) static RULE: Rule = Rule::new(
    "invalid-launch",
    Group::Kernels,
    Level::Error,
    "The local range of a launch is zero, doesn't divide the global range, or differs from the \
     kernel's required work-group size.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
SYCL requires each dimension of the global range to be a multiple of the local range. GPU back ends throw an exception
for any other launch. The CPU device runs it, so tests there don't show the bug.
The rule also reports an `nd_range` whose kernel takes an `id` or an `item`, which only older compilers accept.
A work-group size other than the required one is not reported where the program catches `nd_range_error`.

A launch that is invalid only for some [run-time sizes](../limits.md#run-time-sizes) gets a warning, which names such a size.",
    bad: "
void clear(sycl::queue &q, float *pixels) {
  constexpr size_t count = 1000;
  q.parallel_for(sycl::nd_range<1>{count, 64}, [=](sycl::nd_item<1> item) {
    if (item.get_global_id(0) < count) pixels[item.get_global_id(0)] = 0;
  });
}",
    good: "
void clear(sycl::queue &q, float *pixels) {
  constexpr size_t count = 1000;
  q.parallel_for(sycl::nd_range<1>{(count + 63) / 64 * 64, 64}, [=](sycl::nd_item<1> item) {
    if (item.get_global_id(0) < count) pixels[item.get_global_id(0)] = 0;
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let searches = Searches::new(cx);
    let findings = cx.kernels().filter_map(|(_, command, kernel)| {
        let launch = GroupedLaunch {
            searches: &searches,
            command,
            kernel,
            range: (kernel.range.as_ref()).filter(|_| kernel.launch == Launch::WorkGroups)?,
        };
        launch.fault()
    });
    surest_first(findings.collect())
}

struct GroupedLaunch<'l, 'a> {
    searches: &'l Searches<'l, 'a>,
    command: &'l Command,
    kernel: &'l Kernel,
    range: &'l NdRange,
}

impl GroupedLaunch<'_, '_> {
    fn fault(&self) -> Option<Finding> {
        if let Some(class) = self.kernel.wrong_index {
            let message = format!(
                "an `nd_range` gives its kernel an `nd_item`, and this kernel takes an `{class}`"
            );
            let finding = (Finding::new(&self.command.site, message))
                .label(self.kernel.site.span, "the kernel is defined here")
                .help("take an `nd_item`, and call its `get_global_id()`");
            return Some(finding);
        }
        // An empty launch runs nothing, and accepts any local range.
        if self.range.global.iter().any(Size::is_zero) {
            return None;
        }
        let of_dimension = |dimension| self.empty(dimension).or_else(|| self.ragged(dimension));
        let own = (0..self.range.global.len()).filter_map(of_dimension);
        let finding = (own.chain(self.other_than_required())).min_by_key(|it| it.is_conditional)?;
        Some(finding.label(self.kernel.range_span, "the ranges are given here"))
    }

    /// Searches for sizes that make `excess` positive while every size of the launch, except
    /// `spared`, is positive.
    fn witness(&self, excess: Size, spared: Option<&Size>) -> Option<Witness> {
        let room = room_in_group(&self.range.local).filter(|_| spared.is_none());
        // An unknown dimension of the group would add unknown values to the claim.
        let room =
            room.filter(|it| !it.any_leaf(&mut |leaf| !excess.any_leaf(&mut |it| it == leaf)));
        let sizes = (self.range.global.iter().chain(self.range.local.iter())).chain(&room);
        let is_related =
            |size: &&Size| size.any_leaf(&mut |leaf| excess.any_leaf(&mut |it| it == leaf));
        let claim = Claim {
            counts: (sizes
                .filter(|&it| Some(it) != spared)
                .filter(is_related)
                .cloned())
            .collect(),
            excess,
            host: &self.command.site.guard,
            body: None,
            is_narrow: true,
        };
        self.searches.witness(&claim, self.command.site.span)
    }

    fn along(&self, dimension: usize) -> String {
        words::dimension(dimension, self.range.global.len())
    }

    fn found(&self, message: String, witness: &Witness) -> Finding {
        Finding::new(&self.command.site, message + &when(witness))
    }

    fn empty(&self, dimension: usize) -> Option<Finding> {
        let local = &self.range.local[dimension];
        let mut witness = self.witness(&Size::from(1) - local, Some(local))?;
        witness.always &= local.value().is_some();
        (witness.values.of(local)? == 0).then_some(())?;
        let message = format!("the local range is zero{}", self.along(dimension));
        let finding = (self.found(message, &witness))
            .help("SYCL requires a local range of at least 1; the CPU device doesn't check this");
        Some(finding.conditional_if(!witness.always))
    }

    fn ragged(&self, dimension: usize) -> Option<Finding> {
        let (global, local) = (&self.range.global[dimension], &self.range.local[dimension]);
        let rest = global.remainder(local);
        if rest.is_zero() || local.value().is_some_and(|it| it <= 1) {
            return None;
        }
        let modulus = local.value().and_then(|it| u64::try_from(it).ok());
        let is_proved = modulus
            .and_then(|it| global.residue(it))
            .is_some_and(|rest| rest > 0);
        let along = self.along(dimension);
        let describe = |global: Option<String>, local: Option<String>| {
            let (global, local) = (words::aside(global), words::aside(local));
            format!("the global range{global} is no multiple of the local range{local}{along}")
        };
        let is_off_by_one = || {
            let mut neighbours = [1, -1].into_iter().map(|it| global + &Size::constant(it));
            neighbours.any(|it| !it.is_zero() && it.exact_quotient(local).is_some())
        };
        let witness = (!is_proved).then(|| self.witness(rest, None)).flatten();
        let finding = match witness {
            Some(mut witness) => {
                witness.always = false;
                let shown = |size| Some(witness.values.of(size)?.to_string());
                self.found(describe(shown(global), shown(local)), &witness)
            }
            None if is_proved || is_off_by_one() => {
                let message = describe(words::number(global), words::number(local));
                Finding::new(&self.command.site, message)
            }
            None => return None,
        };
        Some(finding.conditional_if(!is_proved).help(
            "SYCL requires a multiple, though the CPU device doesn't check it; round the global \
             range up, and guard the kernel's subscripts",
        ))
    }

    /// Compares the local range with the required size. Old code gives three sizes whatever the
    /// dimensions, and then only the totals are compared.
    fn other_than_required(&self) -> Option<Finding> {
        // Every device throws for this error, so a program that catches exactly that has handled
        // it.
        (!self.kernel.expects_bad_range).then_some(())?;
        let (required, local) = (&self.kernel.required_work_group, &self.range.local);
        let required = Vec::from_iter(required.iter().map(|&size| Size::from(size)));
        let gaps = match required.len() {
            0 => return None,
            count if count == local.len() => {
                (local.iter().zip(&required).map(|(a, b)| a - b)).collect()
            }
            _ => vec![&product(local) - &product(&required)],
        };
        let (mut witness, gap) =
            (gaps.iter()).find_map(|gap| Some((self.witness(gap * gap, None)?, gap)))?;
        witness.always &= gap.value().is_some();
        let value = |size: &Size| witness.values.of(size).map_or(size.clone(), Size::constant);
        let message = format!(
            "the local range{} is not the work-group size that the kernel requires{}",
            words::aside(words::coordinates(&Vec::from_iter(local.iter().map(value)))),
            words::aside(words::coordinates(&required)),
        );
        let finding = (self.found(message, &witness))
            .label(self.kernel.site.span, "this kernel requires it")
            .help("such a launch throws an exception; make both sizes the same");
        Some(finding.conditional_if(!witness.always))
    }
}
