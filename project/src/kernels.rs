//! From the kernels of many units to one sidecar.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;
use syclcheck_analyzer::KernelReport;
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_metadata::{Gap, Kernel, Sidecar, Target};

use crate::{Analysis, Error, Outcome};

impl Outcome {
    /// A sidecar is for one target: the first that every unit with a kernel is compiled for.
    /// `fallback` is for an outcome without kernels.
    pub fn sidecar(&self, sources: &Sources, fallback: Target) -> Result<Sidecar, Error> {
        let targets = self.targets_by_unit();
        let common = |target: &Target| targets.values().all(|own| own.contains(target));
        let target = match targets.values().next() {
            None => fallback,
            Some(first) => first.iter().copied().find(common).ok_or_else(|| {
                let mut names: Vec<_> = targets
                    .values()
                    .flatten()
                    .map(|target| target.name())
                    .collect();
                names.sort_unstable();
                names.dedup();
                Error::new(format!(
                    "the files are compiled for different targets ({}), and a sidecar is for one; \
                     choose it with --target",
                    names.join(", ")
                ))
            })?,
        };
        let kernels = self.kernels(sources, |analysis| analysis.options.target == target);
        let mut sidecar = Sidecar::new(target, kernels);
        sidecar.gaps = self.gaps(sources, target);
        Ok(sidecar)
    }

    fn gaps(&self, sources: &Sources, target: Target) -> Vec<Gap> {
        let targets = self.targets_by_unit();
        let mut places: Vec<_> = (self.unread.iter())
            .map(|it| (it.span, &it.reason))
            .collect();
        for analysis in &self.analyses {
            // A unit without kernels doesn't affect the target.
            if analysis.options.target != target && targets.contains_key(analysis.unit.as_path()) {
                continue;
            }
            let report = &analysis.report;
            let of_kernels = report.kernel_gaps.iter().map(|it| (it.span, &it.reason));
            // If the unit could be read, its own gaps say what a limit has cost.
            let unread = report.unchecked().filter(|_| report.kernels.is_empty());
            let all = of_kernels.chain(unread.map(|it| (it.span, &it.reason)));
            places.extend(all.filter(|&(span, _)| self.heeds(analysis, span, sources)));
        }
        let locate = |(span, reason): (Span, &String)| {
            let line = sources.position(span).line;
            Gap::new(sources.file(span.file).name(), line, reason)
        };
        let gaps: BTreeSet<_> = places.into_iter().map(locate).collect();
        gaps.into_iter().collect()
    }

    /// All kernels, each for the first target of its unit.
    pub fn all_kernels(&self, sources: &Sources) -> Vec<Kernel> {
        let targets = self.targets_by_unit();
        self.kernels(sources, |analysis| {
            let own = targets.get(analysis.unit.as_path());
            own.and_then(|own| own.first()) == Some(&analysis.options.target)
        })
    }

    fn targets_by_unit(&self) -> BTreeMap<&Path, Vec<Target>> {
        let mut targets: BTreeMap<&Path, Vec<Target>> = BTreeMap::new();
        for analysis in self
            .analyses
            .iter()
            .filter(|analysis| !analysis.report.kernels.is_empty())
        {
            targets
                .entry(&analysis.unit)
                .or_default()
                .push(analysis.options.target);
        }
        targets
    }

    fn kernels(&self, sources: &Sources, wanted: impl Fn(&Analysis) -> bool) -> Vec<Kernel> {
        let mut kernels: Vec<Kernel> = Vec::new();
        let count = self.analyses.iter().map(|it| it.report.kernels.len()).sum();
        let mut indices: FxHashMap<(Kernel, usize), usize> = FxHashMap::default();
        indices.reserve(count);
        for analysis in self.analyses.iter().filter(|analysis| wanted(analysis)) {
            let unit = sources.display_path(&analysis.unit);
            // Instantiations without a symbol may look alike, and are still different kernels.
            let mut look_alikes: FxHashMap<Kernel, usize> = FxHashMap::default();
            let reports = analysis.report.kernels.iter();
            for report in reports.filter(|report| self.heeds(analysis, report.span, sources)) {
                let kernel = located(report, sources);
                let mut signature = kernel.clone();
                signature.forget_optional_facts();
                let number = match kernel.symbol {
                    Some(_) => 0,
                    None => *look_alikes
                        .entry(signature.clone())
                        .and_modify(|it| *it += 1)
                        .or_insert(1),
                };
                let index = *indices.entry((signature, number)).or_insert(kernels.len());
                match kernels.get_mut(index) {
                    Some(known) => known.keep_agreed_facts(&kernel),
                    None => kernels.push(kernel),
                }
                kernels[index].units.push(unit.clone());
            }
        }
        for kernel in &mut kernels {
            kernel.units.sort();
            kernel.units.dedup();
        }
        kernels.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        kernels
    }
}

fn sort_key(kernel: &Kernel) -> impl Ord {
    (
        &kernel.file,
        kernel.line,
        kernel.column,
        &kernel.name,
        &kernel.symbol,
    )
}

fn located(report: &KernelReport, sources: &Sources) -> Kernel {
    let mut kernel = report.entry.clone();
    let spelled = sources.spelling(report.span);
    let position = sources.position(spelled);
    kernel.file = sources.file(spelled.file).name().to_string();
    (kernel.line, kernel.column) = (position.line, position.column);
    if let (Some(reason), Some(span)) = (&mut kernel.reason, report.unknown_at) {
        let (file, at) = (sources.file(span.file).name(), sources.position(span));
        *reason = format!("{reason} (at {file}:{}:{})", at.line, at.column);
    }
    kernel
}
