//! One sidecar entry for each kernel that the launches instantiate.

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_metadata::Kernel;

use super::launch_facts::add_launch_facts;
use super::parameters::Builder;
use super::{KernelReport, Signatures, Surroundings};
use crate::ledger::Metered;
use crate::models::{HostFacts, LaunchRecord};
use crate::sema::captures::Gap;

impl<'a> Signatures<'_, 'a> {
    /// `usm_spaces` says that `global_device` and `global_host` are address spaces of their own.
    pub fn kernel_reports(
        &mut self,
        usm_spaces: bool,
        surroundings: &Surroundings<'a>,
    ) -> Vec<KernelReport> {
        self.evaluator.launches.has_hidden |= self.evaluator.has_exported_launcher();
        let mut kernels: Vec<LaunchRecord> = Vec::new();
        let mut positions = FxHashMap::default();
        for (number, mut launch) in std::mem::take(&mut self.evaluator.launches.records)
            .into_iter()
            .enumerate()
        {
            if !self.evaluator.sema.is_own_type(launch.ty) {
                continue;
            }
            if number >= self.evaluator.launches.uninstantiated_from {
                // The compiler has no such kernel, unless an unresolved call instantiates it.
                if !launch
                    .function
                    .is_some_and(|name| self.evaluator.agenda.unresolved.contains(&name))
                {
                    continue;
                }
                (launch.is_doubtful, launch.facts) = (true, None);
            }
            self.order.add(&launch);
            let position = *positions
                .entry((launch.ty, launch.name))
                .or_insert(kernels.len());
            let Some(known) = kernels.get_mut(position) else {
                kernels.push(launch);
                continue;
            };
            known.is_doubtful &= launch.is_doubtful;
            known.shape.intersect(&launch.shape);
            match (&mut known.facts, launch.facts) {
                (Some(facts), Some(more)) => facts.intersect(&more),
                (facts, more) => *facts = facts.take().or(more),
            }
        }
        let mut reports: Vec<_> = kernels
            .iter()
            .map(|launch| self.kernel_report(launch, usm_spaces))
            .collect();
        for (report, symbol) in reports
            .iter_mut()
            .zip(self.kernel_symbols(&kernels, surroundings))
        {
            report.entry.symbol = symbol;
        }
        let entries = reports.iter_mut().map(|report| &mut report.entry);
        add_launch_facts(self.evaluator, surroundings, kernels.iter().zip(entries));
        reports.extend(self.free_function_reports(usm_spaces, surroundings));
        reports
    }

    fn kernel_report(&mut self, launch: &LaunchRecord, usm_spaces: bool) -> KernelReport {
        let span = self
            .evaluator
            .sema()
            .kernel_span(launch.ty)
            .unwrap_or(launch.span);
        let (mut entry, unknown_at) = match self.parameters(launch, span, usm_spaces) {
            Ok(parameters) => (Kernel::complete(parameters), None),
            Err(gap) => (Kernel::incomplete(gap.reason), Some(gap.span)),
        };
        entry.name = self.evaluator.sema.kernel_name(launch.ty, launch.name);
        KernelReport {
            span,
            entry,
            unknown_at,
        }
    }

    /// Why no kernel of the unit can be complete, if there is such a reason.
    pub(super) fn doubt_about_unit(&mut self) -> Option<String> {
        if let Some(flag) = self.evaluator.sema.model.unmodelled.first() {
            let written = &flag.written;
            return Some(format!(
                "`{written}` in its compile command can change its layout"
            ));
        }
        (self.evaluator.gave_up()).then(|| "the evaluator's budget for the file is spent".into())
    }

    fn parameters(
        &mut self,
        launch: &LaunchRecord,
        span: Span,
        usm_spaces: bool,
    ) -> Result<Vec<syclcheck_metadata::Parameter>, Gap> {
        let gap = |reason: &str| {
            Err(Gap {
                reason: reason.into(),
                span: launch.span,
            })
        };
        if let Some(reason) = self.doubt_about_unit() {
            return gap(&reason);
        }
        if launch.has_reduction {
            return gap("it has a reduction, so the library wraps it in a kernel of its own");
        }
        if launch.is_doubtful {
            return gap("whether the compiler instantiates it, and with what, is not known");
        }
        let none = HostFacts::default();
        let facts = launch
            .facts
            .as_ref()
            .filter(|_| !self.evaluator.launches.has_hidden)
            .unwrap_or(&none);
        let mut builder = Builder::new(self.evaluator, usm_spaces, facts, &self.order);
        builder.kernel_object(launch.ty, span)?;
        if launch.takes_kernel_handler {
            builder.specialization_constants();
        }
        Ok(builder.finish())
    }
}
