//! Does the work that abridged analyses have left out, where a check needs it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syclcheck_analyzer::source::{FileId, Identity, Span};
use syclcheck_analyzer::{Effort, Options, Report};

use super::Run;
use crate::merge::place;
use crate::{Error, parallel};

impl Run<'_> {
    /// A sidecar, a plan and a graph describe everything, so only a check is abridged.
    pub(super) fn effort_for(&self, options: &Options) -> Effort {
        let describes = options.all_kernels || options.transfers || options.graph_dump;
        match describes || self.is_vetting || self.project.flags.thorough {
            _ if options.effort.is_selective() => options.effort.clone(),
            true => Effort::Full,
            false => Effort::Abridged {
                defers_headers: self.outcome.files.len() > 1,
            },
        }
    }

    /// Analyses each function of a header that units have deferred, in the first of those units.
    pub(super) fn analyse_deferred(&mut self) -> Result<(), Error> {
        let (mut taken, mut jobs) = (FxHashSet::default(), Vec::new());
        for (position, analysis) in self.outcome.analyses.iter().enumerate() {
            let mut own = Vec::new();
            for &(file, ref keys) in &analysis.report.omitted.deferred {
                let header = Span {
                    file,
                    ..Span::default()
                };
                if (self.project).reports(
                    &self.outcome,
                    analysis,
                    header,
                    self.session.sources(),
                )? {
                    own.extend(keys.iter().filter(|&&key| taken.insert((file, key))));
                }
            }
            own.sort_unstable();
            jobs.extend((!own.is_empty()).then(|| (position, Effort::Deferred(Arc::from(own)))));
        }
        for (position, report) in self.analyse_again(&jobs) {
            self.outcome.analyses[position].report.add_deferred(report);
        }
        Ok(())
    }

    /// Analyses a unit in full where a fix or a finding may rest on what it has left out.
    pub(super) fn confirm_findings(&mut self) {
        let mut completed = FxHashSet::default();
        loop {
            let mut units = self.with_unconfirmed_findings();
            units.extend(self.with_say_on_fixes());
            units.retain(|&position| {
                // A sidecar's own runs are whole, and an editor's preview is followed by a check.
                let options = &self.outcome.analyses[position].options;
                !options.all_kernels && !options.effort.is_selective() && completed.insert(position)
            });
            if units.is_empty() {
                return;
            }
            let jobs = Vec::from_iter(units.into_iter().map(|it| (it, Effort::Full)));
            for (position, report) in self.analyse_again(&jobs) {
                self.outcome.analyses[position].report = report;
            }
        }
    }

    /// For each finding that only units with omitted calls have, the first of those units.
    fn with_unconfirmed_findings(&self) -> Vec<usize> {
        let reports = self.outcome.analyses.iter().map(|it| &it.report);
        let (abridged, whole): (Vec<_>, Vec<_>) =
            reports.enumerate().partition(|it| it.1.omitted.calls);
        let mut known = FxHashSet::default();
        let mut has_new = |report: &Report| {
            let before = known.len();
            known.extend(
                report
                    .diagnostics
                    .iter()
                    .map(|it| (it.rule, place(it.span))),
            );
            known.len() > before
        };
        whole.into_iter().for_each(|it| _ = has_new(it.1));
        let unconfirmed = abridged.into_iter().filter(|it| has_new(it.1));
        unconfirmed.map(|(position, _)| position).collect()
    }

    /// A fix must suit every use of its code, so each unit that reads its file has a say.
    fn with_say_on_fixes(&self) -> Vec<usize> {
        let edited = self.edited_files();
        let has_say = |report: &Report| {
            !edited.is_empty()
                && !report.omitted.is_empty()
                && (report.all_files()).any(|file| edited.contains(&self.identity(file)))
        };
        let analyses = &self.outcome.analyses;
        Vec::from_iter((0..analyses.len()).filter(|&it| has_say(&analyses[it].report)))
    }

    fn edited_files(&self) -> FxHashSet<Identity> {
        let analyses = self.outcome.analyses.iter();
        let found = analyses.flat_map(|analysis| &analysis.report.diagnostics);
        let edits = found.flat_map(|it| &it.fix).flat_map(|fix| &fix.edits);
        let files: FxHashSet<FileId> = edits.map(|edit| edit.span.file).collect();
        files.into_iter().map(|it| self.identity(it)).collect()
    }

    /// Each job is the position of an analysis, and the effort for its new report.
    fn analyse_again(&mut self, jobs: &[(usize, Effort)]) -> Vec<(usize, Report)> {
        let results = parallel::map(jobs, self.jobs(), |(position, effort)| {
            let analysis = &self.outcome.analyses[*position];
            let (unit, options) = (&analysis.unit, &analysis.options);
            self.report(unit, options, effort, self.neighbours(unit, options))
        });
        let mut reports = Vec::new();
        for (&(position, _), result) in jobs.iter().zip(results) {
            let (files, unit) = (&self.project.files, &self.outcome.analyses[position].unit);
            match result {
                Ok(Ok(mut report)) => {
                    self.excuse_half_typed_text(&mut report);
                    reports.push((position, report));
                }
                Ok(Err(cause)) => self.outcome.failures.push(files.error(unit, &cause)),
                Err(panic) => self.outcome.failures.push(files.error(unit, &panic)),
            }
        }
        reports
    }
}
