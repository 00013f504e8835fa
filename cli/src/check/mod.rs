//! `syclcheck check`, the default command.

mod arguments;
mod diff;
mod fixing;
mod settings;
mod watch;

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::Path;

use syclcheck_analyzer::source::Overlay;
use syclcheck_analyzer::{Edit, Session};
use syclcheck_project::{
    Baseline, Error, Format, Outcome, Preferences, Project, Request, StaleEntry,
};

use crate::destination::Destination;
use crate::input::{self, Input};
use crate::render::{self, Results, counted};
use crate::{Status, output, progress};
pub use arguments::Arguments;

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    if let Some(color) = arguments.color {
        color.write_global();
    }
    if arguments.watch {
        // Waiting for a change would not fix these errors.
        destinations(arguments)?;
        return watch::run(arguments);
    }
    let project = arguments.project.open()?;
    if let Some(file) = &arguments.show_settings {
        return settings::show(&project, file);
    }
    let (status, checked) = Check::new(arguments, &project)?.run()?;
    // Leaked on purpose: the process ends next, which frees the memory sooner.
    let _ = ManuallyDrop::new(checked);
    Ok(status)
}

/// The destinations of `-o` and `--write-baseline`.
fn destinations(arguments: &Arguments) -> Result<[Destination; 2], Error> {
    let report = Destination::new("-o", arguments.output.as_deref())?;
    let baseline = Destination::new("--write-baseline", arguments.write_baseline.as_deref())?;
    baseline.check_apart_from(&report)?;
    Ok([report, baseline])
}

/// One invocation, with the flags and the configuration combined.
struct Check<'a> {
    arguments: &'a Arguments,
    project: &'a Project,
    preferences: Preferences,
    format: Format,
    baseline: Option<Baseline>,
    input: Input,
    report: Destination,
    new_baseline: Destination,
}

/// The findings in one state of the files.
struct Checked {
    session: Session,
    outcome: Outcome,
    stale: Vec<StaleEntry>,
}

impl<'a> Check<'a> {
    fn new(arguments: &'a Arguments, project: &'a Project) -> Result<Self, Error> {
        let [report, new_baseline] = destinations(arguments)?;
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
            report,
            new_baseline,
        })
    }

    fn run(&self) -> Result<(Status, Checked), Error> {
        let destinations = [&self.report, &self.new_baseline];
        let known = || self.input.known_files(self.project, &self.arguments.paths);
        for destination in destinations {
            destination.check_is_no_input(known)?;
        }
        let mut checked = self.check(self.input.overlay.clone())?;
        let read = || self.project.files_read(&checked.session, &checked.outcome);
        for destination in destinations {
            destination.check_is_no_input(read)?;
        }
        let status = if self.arguments.write_baseline.is_some() {
            self.write_baseline(&checked)?
        } else if self.arguments.diff {
            self.show_fixes(&checked)?
        } else if self.arguments.fixes() {
            let fixed = self.fix(&mut checked)?;
            self.report(&Results {
                fixed,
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
        let makes_edits = self.arguments.fixes() || self.arguments.diff;
        let request = Request {
            files: &self.input.files,
            follow_callers: true,
            vet_fixes: makes_edits || hands_out_edits,
            // The search reads the whole project, which a check of one source must not wait for.
            vet_source_fixes: makes_edits && self.input.stdin.is_none(),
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

    fn write_baseline(&self, checked: &Checked) -> Result<Status, Error> {
        let results = checked.results();
        output::tell(&render::unchecked_files(&results));
        output::tell(&render::summary(&results, self.preferences.verbose));
        if results.outcome.has_unchecked_error() || results.status() == Status::Failure {
            output::error("no baseline was written, as it would lack those files' findings");
            return Ok(results.status());
        }
        // Paths start at the baseline's folder, or else at the working directory.
        let file = self.new_baseline.file();
        let path = file.unwrap_or(Path::new("-"));
        let (text, count) = Baseline::record(path, self.project, results.outcome, results.sources)?;
        self.new_baseline.write(text)?;
        let place = file.map_or(String::new(), |it| {
            format!(" in {}", self.project.shown(it))
        });
        let (findings, place) = (counted(count, "finding"), output::printable(&place));
        output::tell(&format!("Recorded {findings}{place}.\n"));
        Ok(Status::Clean)
    }

    fn report(&self, results: &Results) -> Result<Status, Error> {
        let is_for_people = matches!(self.format, Format::Clang | Format::Rich | Format::Short);
        let text = match self.preferences.statistics && is_for_people {
            true => render::statistics(results),
            false => render::findings(self.format, results),
        };
        match &self.arguments.output {
            Some(_) => self.report.write(output::plain(&text))?,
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
