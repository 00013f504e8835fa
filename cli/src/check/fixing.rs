//! `--fix` and `--diff`.

use std::collections::BTreeSet;

use syclcheck_project::{Error, Finding, FixedFile, Fixer, check_fixable, holding_signals};

use super::{Check, Checked, diff};
use crate::render::{self, counted};
use crate::{Status, output};

/// The result of applying the fixes in memory.
#[derive(Default)]
struct Settled {
    files: Vec<FixedFile>,
    /// The check of the fixed text, where anything was fixed.
    checked: Option<Checked>,
}

impl Check<'_> {
    /// Returns how many findings were fixed. `checked` then holds those that are really left, and
    /// the reasons why a file was not fixed.
    pub(super) fn fix(&self, checked: &mut Checked) -> Result<usize, Error> {
        let mut failures = BTreeSet::new();
        let settled = self.settle(checked, &mut failures).unwrap_or_else(|error| {
            failures.insert(error);
            Settled::default()
        });
        let mut written: Vec<&FixedFile> = settled.files.iter().collect();
        match &self.input.stdin {
            Some((_, text)) => output::print(written.first().map_or(text, |file| &file.after))?,
            // One fix may edit several files.
            None => holding_signals(|| {
                written.retain(|file| file.write().map_err(|it| failures.insert(it)).is_ok());
            }),
        }
        if written.len() < settled.files.len() {
            *checked = self.check(self.input.overlay.clone())?;
        } else if let Some(fixed) = settled.checked {
            *checked = fixed;
        }
        checked.outcome.failures.extend(failures);
        Ok(written.iter().map(|file| file.fixes).sum())
    }

    pub(super) fn show_fixes(&self, checked: &Checked) -> Result<Status, Error> {
        let Settled { files, .. } = self.settle(checked, &mut BTreeSet::new())?;
        let destination = self.arguments.output.is_some().then_some(&self.report);
        diff::show(&files, destination)?;
        let results = checked.results();
        output::tell(&render::unchecked_files(&results));
        output::tell(&render::summary(&results, self.preferences.verbose));
        let fixes = counted(files.iter().map(|file| file.fixes).sum(), "finding");
        output::tell(&format!(
            "Would fix {fixes} in {}.\n",
            counted(files.len(), "file")
        ));
        Ok(results.status())
    }

    /// Fixes in memory until nothing is left to fix.
    fn settle(&self, first: &Checked, refusals: &mut BTreeSet<Error>) -> Result<Settled, Error> {
        let mut fixer = Fixer::new(self.input.overlay.clone(), self.preferences.unsafe_fixes);
        let mut latest = None;
        loop {
            let checked = latest.as_ref().unwrap_or(first);
            if !fixer.pass(&self.fixable(checked, refusals), checked.session.sources())? {
                return Ok(Settled {
                    files: fixer.into_files(),
                    checked: latest,
                });
            }
            drop(latest);
            latest = Some(self.check(fixer.overlay())?);
        }
    }

    /// A fix is made in all of its files or in none, so one that can't be written rules it out.
    fn fixable(&self, checked: &Checked, refusals: &mut BTreeSet<Error>) -> Vec<Finding> {
        let writes_files = self.arguments.fixes() && self.input.stdin.is_none();
        let mut findings = checked.outcome.findings.clone();
        findings.retain(|finding| {
            let fixes = finding.diagnostic.fix.iter();
            let made =
                fixes.filter(|fix| writes_files && (fix.safe || self.preferences.unsafe_fixes));
            let mut files = (made.flat_map(|fix| &fix.edits))
                .map(|edit| checked.session.sources().file(edit.span.file));
            let verdict = files.try_for_each(|file| check_fixable(file.path(), file.name()));
            verdict.map_err(|error| refusals.insert(error)).is_ok()
        });
        findings
    }
}
