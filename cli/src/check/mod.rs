//! `syclcheck check`, the default command.

mod arguments;
mod diff;
mod watch;

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::Path;

use syclcheck_analyzer::source::Overlay;
use syclcheck_analyzer::{Edit, Session};
use syclcheck_project::{
    Baseline, Error, FixedFile, Fixer, Format, Outcome, Preferences, Project, Request, StaleEntry,
};

use crate::input::{self, Input};
use crate::render::{self, Results, counted};
use crate::{Status, output, progress};
pub use arguments::Arguments;

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    if let Some(color) = arguments.color {
        color.write_global();
    }
    if arguments.watch {
        return watch::run(arguments);
    }
    let project = arguments.project.open()?;
    let (status, checked) = Check::new(arguments, &project)?.run()?;
    // The process ends next, which frees it sooner.
    let _ = ManuallyDrop::new(checked);
    Ok(status)
}

/// One run, with the flags and the configuration put together.
struct Check<'a> {
    arguments: &'a Arguments,
    project: &'a Project,
    preferences: Preferences,
    format: Format,
    baseline: Option<Baseline>,
    input: Input,
}

/// The findings in one state of the files.
struct Checked {
    session: Session,
    outcome: Outcome,
    stale: Vec<StaleEntry>,
}

impl<'a> Check<'a> {
    fn new(arguments: &'a Arguments, project: &'a Project) -> Result<Self, Error> {
        let stdin_filename = arguments.stdin_filename.as_deref();
        let configured =
            project.preferences(input::leading_path(&arguments.paths, stdin_filename))?;
        let preferences = arguments.over(configured);
        let on_terminal = arguments.output.is_none() && std::io::stdout().is_terminal();
        let baseline = preferences
            .baseline
            .as_ref()
            .filter(|_| arguments.write_baseline.is_none());
        Ok(Check {
            arguments,
            project,
            format: preferences.format.unwrap_or(if on_terminal {
                Format::Rich
            } else {
                Format::Clang
            }),
            baseline: baseline
                .map(|path| Baseline::read(path, project))
                .transpose()?,
            input: Input::new(project, &arguments.paths, stdin_filename)?,
            preferences,
        })
    }

    fn run(&self) -> Result<(Status, Checked), Error> {
        let mut checked = self.check(self.input.overlay.clone())?;
        let status = if let Some(path) = &self.arguments.write_baseline {
            self.write_baseline(path, &checked)?
        } else if self.arguments.diff {
            self.show_fixes(&checked)?
        } else if self.arguments.fixes() {
            let (files, fixed) = self.settle(&checked)?;
            checked = fixed.unwrap_or(checked);
            let count = self.write_fixes(&files, &mut checked.outcome.failures)?;
            self.report(&Results {
                fixed: count,
                ..checked.results()
            })?
        } else {
            self.report(&checked.results())?
        };
        Ok((status, checked))
    }

    fn check(&self, files: Overlay) -> Result<Checked, Error> {
        let session = Session::new(files, self.project.working_directory());
        let hands_out_edits = matches!(self.format, Format::Json | Format::Sarif);
        let request = Request {
            files: &self.input.files,
            vet_fixes: self.arguments.fixes() || self.arguments.diff || hands_out_edits,
            ..Request::default()
        };
        let mut outcome = progress::check(self.project, &session, request)?;
        outcome.failures.extend(self.input.failures.iter().cloned());
        if let Some((path, _)) = self.input.stdin.as_ref().filter(|_| self.arguments.fixes()) {
            // Only the text that came in goes out again.
            let is_elsewhere = |edit: &Edit| session.sources().file(edit.span.file).path() != path;
            for finding in &mut outcome.findings {
                finding
                    .diagnostic
                    .fix
                    .take_if(|fix| fix.edits.iter().any(is_elsewhere));
            }
        }
        let stale = self
            .baseline
            .as_ref()
            .map(|baseline| baseline.apply(self.project, &mut outcome, session.sources()));
        Ok(Checked {
            session,
            outcome,
            stale: stale.unwrap_or_default(),
        })
    }

    /// Fixes in memory until nothing is left to fix. The second result is the check after that.
    fn settle(&self, first: &Checked) -> Result<(Vec<FixedFile>, Option<Checked>), Error> {
        let mut fixer = Fixer::new(self.input.overlay.clone(), self.preferences.unsafe_fixes);
        let mut latest = None;
        loop {
            let checked = latest.as_ref().unwrap_or(first);
            if !fixer.pass(&checked.outcome.findings, checked.session.sources())? {
                return Ok((fixer.into_files(), latest));
            }
            drop(latest);
            latest = Some(self.check(fixer.overlay())?);
        }
    }

    /// Returns how many findings were fixed.
    fn write_fixes(&self, files: &[FixedFile], failures: &mut Vec<Error>) -> Result<usize, Error> {
        if let Some((_, unchanged)) = &self.input.stdin {
            output::print(files.first().map_or(unchanged, |file| &file.after))?;
            return Ok(files.iter().map(|file| file.fixes).sum());
        }
        let written = files
            .iter()
            .filter(|file| file.write().map_err(|error| failures.push(error)).is_ok());
        Ok(written.map(|file| file.fixes).sum())
    }

    fn show_fixes(&self, checked: &Checked) -> Result<Status, Error> {
        let (files, _) = self.settle(checked)?;
        diff::show(&files, self.arguments.output.as_deref())?;
        let results = checked.results();
        output::tell(&render::summary(&results, self.preferences.verbose));
        let fixes = counted(files.iter().map(|file| file.fixes).sum(), "finding");
        output::tell(&format!(
            "Would fix {fixes} in {}.\n",
            counted(files.len(), "file")
        ));
        Ok(results.status())
    }

    fn write_baseline(&self, path: &Path, checked: &Checked) -> Result<Status, Error> {
        let results = checked.results();
        output::tell(&render::summary(&results, self.preferences.verbose));
        if results.status() == Status::Failure {
            return Err(Error::new(
                "no baseline was written, as it would lack those files' findings",
            ));
        }
        Baseline::write(
            path,
            self.project,
            &checked.outcome,
            checked.session.sources(),
        )?;
        let findings = counted(checked.outcome.findings.len(), "finding");
        output::tell(&format!(
            "Recorded {findings} in {}.\n",
            output::printable(&self.project.shown(path))
        ));
        Ok(Status::Clean)
    }

    fn report(&self, results: &Results) -> Result<Status, Error> {
        let is_for_people = matches!(self.format, Format::Clang | Format::Rich | Format::Short);
        let text = match self.preferences.statistics && is_for_people {
            true => render::statistics(results),
            false => render::findings(self.format, results),
        };
        match &self.arguments.output {
            Some(path) => output::deliver(Some(path), output::plain(&text))?,
            // Standard output holds the fixed text.
            None if self.arguments.fixes() && self.input.stdin.is_some() => output::tell(&text),
            None => output::print_styled(&text)?,
        }
        if self.preferences.statistics && !is_for_people {
            output::tell(&render::statistics(results));
        }
        output::tell(&render::summary(results, self.preferences.verbose));
        Ok(results.status())
    }
}

impl Checked {
    fn results(&self) -> Results<'_> {
        Results {
            stale: &self.stale,
            ..Results::new(&self.outcome, self.session.sources())
        }
    }
}
