//! The rule `unchecked-file`.

use std::collections::BTreeMap;
use std::path::Path;

use syclcheck_analyzer::rules::{Level, UNCHECKED_FILE};
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::{Diagnostic, Report, Skipped};

use crate::conclude::include_chain;
use crate::outcome::order;
use crate::{Error, Finding, Outcome, Project};

/// One cause, and the units that it kept from being checked.
struct Cause<'a> {
    region: &'a Skipped,
    /// The report of the first unit. None for a file that was not read.
    report: Option<&'a Report>,
    units: Vec<&'a Path>,
    level: Level,
}

impl Project {
    /// One finding for each cause, even one in an excluded header, since the whole unit is lost.
    pub(crate) fn unchecked_files(
        &self,
        outcome: &Outcome,
        sources: &Sources,
    ) -> Result<Vec<Finding>, Error> {
        let path_of = |region: &Skipped| sources.file(region.span.file).path();
        let unread = outcome.unread.iter().map(|it| (it, None, path_of(it)));
        let analysed = outcome.analyses.iter().flat_map(|analysis| {
            let regions = analysis.report.unchecked();
            (regions.filter(|region| outcome.heeds(analysis, region.span, sources)))
                .map(|region| (region, Some(&analysis.report), &*analysis.unit))
        });
        let mut causes = BTreeMap::new();
        for (region, report, unit) in unread.chain(analysed) {
            let level = self.level(&UNCHECKED_FILE, unit)?;
            let level = level.min(self.level(&UNCHECKED_FILE, path_of(region))?);
            if level == Level::Off {
                continue;
            }
            let cause = causes.entry(order(region.span, sources)).or_insert(Cause {
                region,
                report,
                units: Vec::new(),
                level,
            });
            cause.level = cause.level.max(level);
            cause.units.push(unit);
        }
        Ok(causes.into_values().map(|it| it.finding(sources)).collect())
    }
}

impl Cause<'_> {
    fn finding(mut self, sources: &Sources) -> Finding {
        let span = self.region.span;
        // A header that is also analysed alone is no further loss.
        self.units.dedup();
        if self.units.len() > 1 {
            (self.units).retain(|&unit| unit != sources.file(span.file).path());
        }
        let subject = match &self.units[..] {
            [unit] if *unit != sources.file(span.file).path() => {
                format!("`{}` was", sources.display_path(unit))
            }
            [] | [_] => "this file was".into(),
            [first, ..] => format!(
                "{} sources, such as `{}`, were",
                self.units.len(),
                sources.display_path(first)
            ),
        };
        let chain = self.report.map(|report| include_chain(report, span.file));
        Finding {
            rule: &UNCHECKED_FILE,
            level: self.level,
            diagnostic: Diagnostic {
                rule: UNCHECKED_FILE.name,
                is_conditional: false,
                message: format!("{subject} not analysed: {}", self.region.reason),
                span,
                labels: Vec::new(),
                trace: Vec::new(),
                help: (self.region.limit || self.report.is_none()).then(|| {
                    "to leave a source out on purpose, add it to `exclude` in syclcheck.toml".into()
                }),
                fix: None,
            },
            included_from: chain.unwrap_or_default(),
        }
    }
}

impl Finding {
    pub fn is_unchecked_file(&self) -> bool {
        self.rule.name == UNCHECKED_FILE.name
    }
}

impl Outcome {
    /// Whether every unit was analysed as a whole, whatever the level of `unchecked-file`.
    pub fn is_whole(&self) -> bool {
        self.failures.is_empty() && !self.skipped.iter().any(|region| region.whole_unit)
    }

    /// Whether an error says that a unit was not analysed. Nothing is then written from the outcome.
    pub fn has_unchecked_error(&self) -> bool {
        let is_error = |it: &Finding| it.is_unchecked_file() && it.level == Level::Error;
        self.findings.iter().any(is_error)
    }
}
