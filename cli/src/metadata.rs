//! `syclcheck metadata`.

use std::cell::LazyCell;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use syclcheck_analyzer::rules::{self, Group};
use syclcheck_analyzer::{Options, Session};
use syclcheck_metadata::Sidecar;
use syclcheck_project::{Error, Format, Outcome, Project, Request};

use crate::arguments::ProjectArguments;
use crate::destination::Destination;
use crate::input::{self, Input};
use crate::render::{self, Results};
use crate::{Status, depfile, output, progress};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, or - for standard input [default: the files of -p, or .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also list the files that were read, for Make and Ninja
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// List the code that was not analysed
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    project: ProjectArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let sidecar = Destination::new("-o", arguments.output.as_deref())?;
    let depfile = Destination::new("--depfile", arguments.depfile.as_deref())?;
    depfile.check_apart_from(&sidecar)?;
    let project = arguments.project.open()?;
    let stdin_filename = arguments.stdin_filename.as_deref();
    let preferences = project.preferences(input::leading_path(&arguments.paths, stdin_filename))?;
    let input = Input::new(&project, &arguments.paths, stdin_filename)?;
    for destination in [&sidecar, &depfile] {
        destination.check_is_no_input(|| input.known_files(&project, &arguments.paths))?;
    }
    // Leaked on purpose: the process ends next, which frees the memory sooner.
    let session = ManuallyDrop::new(Session::new(
        input.overlay.clone(),
        project.working_directory(),
    ));
    let sources = session.sources();
    let request = Request {
        files: &input.files,
        adjust: Some(&for_sidecar),
        ..Request::default()
    };
    let mut outcome = progress::check(&project, &session, request)?;
    outcome.failures.extend(input.failures);
    let read = LazyCell::new(|| project.files_read(&session, &outcome));
    for destination in [&sidecar, &depfile] {
        destination.check_is_no_input(|| (*read).clone())?;
    }
    let rule = match (&arguments.depfile, &arguments.output) {
        (Some(_), Some(target)) => Some(depfile::make_rule(target, &read)?),
        _ => None,
    };
    drop(read);
    // Only these findings can make the sidecar wrong; the others are left to `check`.
    outcome
        .findings
        .retain(|finding| finding.rule.group == Group::Layout || finding.is_unchecked_file());
    let results = Results::new(&outcome, sources);
    output::tell(&render::findings(Format::Clang, &results));
    let status = results.status();
    let written = (status == Status::Clean)
        .then(|| describe(&project, &outcome, &session))
        .transpose()?;
    if let Some(written) = &written {
        rule.map(|rule| depfile.write(rule)).transpose()?;
        sidecar.write(output::printable_json(&written.to_json()))?;
    }
    output::tell(&render::sidecar_summary(
        &results,
        written.as_ref(),
        arguments.verbose || preferences.verbose,
    ));
    Ok(status)
}

fn for_sidecar(options: &mut Options) {
    let others = rules::all()
        .iter()
        .filter(|rule| rule.group != Group::Layout);
    options.idle_rules = others.map(|rule| rule.name).collect();
    options.all_kernels = true;
}

fn describe(project: &Project, outcome: &Outcome, session: &Session) -> Result<Sidecar, Error> {
    let any_file = outcome
        .files
        .first()
        .map_or(Path::new("any.cpp"), PathBuf::as_path);
    let target = project
        .options(any_file)?
        .first()
        .map(|options| options.target);
    outcome.sidecar(session.sources(), target.unwrap_or_default())
}
