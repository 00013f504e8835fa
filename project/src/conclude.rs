//! From the reports of many units to one list of findings.

use rustc_hash::FxHashSet;
use syclcheck_analyzer::rules::{self, Level, Rule};
use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_analyzer::{Diagnostic, Report, Skipped};

use crate::aliases::unify_names;
use crate::levels::level_of;
use crate::merge::{merged, place};
use crate::outcome::order;
use crate::program::UnseenCallers;
use crate::suppress::Suppressions;
use crate::{Analysis, Error, Finding, Outcome, Project, Summary};

impl Project {
    /// Fills in an outcome's findings, skipped regions and summary from its analyses.
    pub fn conclude(&self, sources: &Sources, outcome: &mut Outcome) -> Result<(), Error> {
        unify_names(outcome, sources);
        let mut suppressions = Suppressions::new(sources);
        let (mut findings, mut suppressed) = (Vec::new(), 0);
        let census = self.census(outcome, sources)?;
        let unchecked = (census.0.iter())
            .filter_map(|&(unit, it)| Some((unit, rules::unchecked_command::diagnostic(it)?)));
        let duplicates = self.duplicate_kernel_names(outcome, sources);
        let all = merged(outcome, sources).into_iter().chain(duplicates);
        for (analysis, mut diagnostic) in all.chain(unchecked) {
            // Even a finding whose rule is off counts as using its suppression.
            let is_silenced = suppressions.silence(&diagnostic);
            if !self.reports(outcome, analysis, diagnostic.span, sources)? {
                continue;
            }
            for edit in diagnostic.fix.clone().iter().flat_map(|fix| &fix.edits) {
                if !sources.is_editable(edit.span)
                    || !self.reports(outcome, analysis, edit.span, sources)?
                {
                    diagnostic.fix = None;
                }
            }
            let included_from = include_chain(&analysis.report, diagnostic.span.file);
            match self.finding(diagnostic, included_from, sources)? {
                Some(_) if is_silenced => suppressed += 1,
                finding => findings.extend(finding),
            }
        }
        let damaged = outcome.analyses.iter().filter(|it| it.report.is_damaged());
        let damaged: FxHashSet<FileId> = damaged
            .flat_map(|analysis| analysis.report.files.iter().map(|&(file, _)| file))
            .collect();
        let callers = UnseenCallers::new(self, outcome, sources);
        for diagnostic in suppressions.unused(outcome) {
            // A rule that is off may not have run.
            let path = sources.file(diagnostic.span.file).path();
            let is_idle = rules::find(sources.slice(diagnostic.span))
                .is_some_and(|rule| self.is_idle(rule, path));
            if !is_idle && !damaged.contains(&diagnostic.span.file) && !callers.may_reach(path) {
                findings.extend(self.finding(diagnostic, Vec::new(), sources)?);
            }
        }
        findings.extend(self.unchecked_files(outcome, sources)?);
        findings
            .sort_by_key(|finding| (order(finding.diagnostic.span, sources), finding.rule.name));
        blame_each_header_once(&mut findings, sources);
        findings.sort_by_key(|finding| sources.file(finding.diagnostic.span.file).name());
        let (commands, commands_checked) = (census.0.len(), census.checked());
        outcome.commonest_cause = census.commonest_cause();
        outcome.findings = findings;
        outcome.skipped = skipped(outcome, sources);
        outcome.summary = Summary {
            commands,
            commands_checked,
            ..summary(outcome, sources, suppressed)
        };
        Ok(())
    }

    /// Whether findings at this span are reported. Library headers and excluded files are not the
    /// user's to change.
    pub(crate) fn reports(
        &self,
        outcome: &Outcome,
        analysis: &Analysis,
        span: Span,
        sources: &Sources,
    ) -> Result<bool, Error> {
        if outcome.was_asked_for(span, sources) {
            return Ok(true);
        }
        let path = sources.file(span.file).path();
        Ok(!analysis.is_context && !analysis.is_library(path) && !self.is_excluded(path)?)
    }

    fn finding(
        &self,
        diagnostic: Diagnostic,
        included_from: Vec<Span>,
        sources: &Sources,
    ) -> Result<Option<Finding>, Error> {
        let unknown = || Error::new(format!("internal error: no rule `{}`", diagnostic.rule));
        let rule: &'static Rule = rules::find(diagnostic.rule).ok_or_else(unknown)?;
        let file = sources.file(diagnostic.span.file).path();
        let mut level = self.level(rule, file)?;
        if diagnostic.is_conditional {
            let all_errors = self.config(file)?.warnings_as_errors;
            level = level.min(level_of(
                rule,
                Level::Warning,
                all_errors,
                &self.flags.warnings,
            ));
        }
        Ok((level != Level::Off).then_some(Finding {
            rule,
            level,
            diagnostic,
            included_from,
        }))
    }
}

/// This rule points at an `#include`, but is about the header under its first label. The finding
/// with the first absolute path is kept, so that the choice doesn't depend on the working
/// directory.
fn blame_each_header_once(findings: &mut Vec<Finding>, sources: &Sources) {
    findings.sort_by_key(|it| sources.file(it.diagnostic.span.file).path().as_os_str());
    let mut blamed = FxHashSet::default();
    findings.retain(|finding| match finding.diagnostic.labels.first() {
        Some(header) if finding.rule.name == "third-party-header" => {
            blamed.insert(header.span.file)
        }
        _ => true,
    });
}

pub(crate) fn include_chain(report: &Report, file: FileId) -> Vec<Span> {
    let included_at = |file| report.files.iter().find(|&&(id, _)| id == file)?.1;
    let steps = std::iter::successors(included_at(file), |span| included_at(span.file));
    let mut chain: Vec<Span> = steps.take(report.files.len()).collect();
    chain.reverse();
    chain
}

fn skipped(outcome: &Outcome, sources: &Sources) -> Vec<Skipped> {
    let mut skipped: Vec<&Skipped> = outcome.unread.iter().collect();
    for analysis in &outcome.analyses {
        let regions = analysis.report.skipped.iter();
        skipped.extend(regions.filter(|region| outcome.heeds(analysis, region.span, sources)));
    }
    skipped.sort_by_key(|region| (order(region.span, sources), &region.reason));
    skipped.dedup_by_key(|region| (place(region.span), &region.reason));
    skipped.into_iter().cloned().collect()
}

fn summary(outcome: &Outcome, sources: &Sources, suppressed: usize) -> Summary {
    let with_sycl = outcome
        .analyses
        .iter()
        .filter(|analysis| analysis.report.uses_sycl);
    let units: FxHashSet<_> = with_sycl.map(|analysis| &analysis.unit).collect();
    let kernels = outcome.all_kernels(sources);
    Summary {
        files: outcome.files.len(),
        sycl_units: units.len(),
        kernels: kernels.len(),
        kernels_incomplete: kernels.iter().filter(|kernel| !kernel.complete).count(),
        regions_skipped: outcome.skipped.len(),
        suppressed,
        ..Summary::default()
    }
}
