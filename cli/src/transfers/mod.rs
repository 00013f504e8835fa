//! `syclcheck transfers`.

mod diagram;
mod dot;
mod html;
mod json;
mod links;
mod max_bytes;
mod placing;
mod planner;
mod svg;
mod text;
mod words;

use std::path::PathBuf;

use syclcheck_analyzer::Session;
use syclcheck_analyzer::source::Sources;
use syclcheck_project::{Error, Outcome};

use crate::arguments::ProjectArguments;
use crate::destination::Destination;
use crate::input::Input;
use crate::render::{self, Results};
use crate::{Status, output};
pub use html::page;
use planner::{Planner, shown};

type Assumption = (String, i64);

#[derive(clap::Args)]
pub struct Arguments {
    /// One program: a source file, a folder or a compile database; - for standard input
    #[arg(value_name = "PATH", required_unless_present = "compile_commands")]
    paths: Vec<PathBuf>,
    /// The program's command line without its name, as in --args "-n 64 in.txt"
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    args: Option<String>,
    /// How to show the copies
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Give a value to an integer variable that is known only at run time
    #[arg(long, value_name = "NAME=VALUE", value_parser = assumption, value_delimiter = ',')]
    assume: Vec<Assumption>,
    /// Exit with 1 unless at most N bytes are proved to go between host and device
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A table
    Text,
    /// For scripts
    Json,
    /// The dataflow graph, for Graphviz
    Dot,
    /// One page with the graph, the table and the source
    Html,
}

fn assumption(text: &str) -> Result<Assumption, String> {
    let (name, value) = text.split_once('=').ok_or("write it as in n=1024")?;
    let (name, value) = (name.trim(), value.trim());
    if name.is_empty() || name.contains(|letter: char| !letter.is_alphanumeric() && letter != '_') {
        return Err(format!("`{name}` is no variable's name"));
    }
    let value = (value.parse()).map_err(|_| format!("`{value}` is no 64-bit integer"))?;
    Ok((name.to_owned(), value))
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let destination = Destination::new("-o", arguments.output.as_deref())?;
    let split = |text: &String| shlex::split(text).ok_or("`--args`: a quote is not closed");
    let command_line = arguments.args.as_ref().map(split).transpose();
    let command_line = command_line.map_err(Error::new)?;
    let database = match &arguments.paths[..] {
        [only] if !arguments.project.has_database() => planner::database_at(only),
        _ => None,
    };
    let paths: &[PathBuf] = match database {
        Some(_) => &[],
        None => &arguments.paths,
    };
    let project = arguments.project.open_with(database)?;
    let mut input = Input::new(&project, paths, arguments.stdin_filename.as_deref())?;
    destination.check_is_no_input(|| input.known_files(&project, paths))?;
    if let Some(failure) = input.failures.pop() {
        return Err(failure);
    }
    let mut planner = Planner {
        session: Session::new(input.overlay, project.working_directory()),
        project,
        files: input.files,
        program_files: Default::default(),
        command_line,
    };
    planner.choose_main()?;
    let mut assumptions: Vec<Assumption> = Vec::new();
    for later in &arguments.assume {
        assumptions.retain(|earlier| earlier.0 != later.0);
        assumptions.push(later.clone());
    }
    let outcome = planner.analyse(&assumptions)?;
    destination.check_is_no_input(|| planner.project.files_read(&planner.session, &outcome))?;
    let (mut plans, sources) = (shown(&outcome), planner.session.sources());
    if outcome.has_unchecked_error() {
        output::tell(&render::unchecked_files(&Results::new(&outcome, sources)));
        return Ok(Status::Findings);
    }
    tell_gaps(&outcome, sources);
    if arguments.args.is_some() && !plans.iter().any(|plan| plan.is_main) {
        output::warning("`--args` changes nothing: there is no `main`");
    }
    planner.tell_idle_assumptions(&assumptions, &plans)?;
    planner.unmark_rules_that_are_off(&mut plans)?;
    let rendered = match arguments.format {
        Format::Text => text::render(&plans, sources),
        Format::Json => json::render(&plans, sources),
        Format::Dot => dot::render(&plans, sources),
        Format::Html => page(&plans, sources),
    };
    match (arguments.format, arguments.output.as_deref()) {
        (Format::Text, None) => output::print_styled(&rendered)?,
        (Format::Text, Some(_)) => destination.write(output::plain(&rendered))?,
        _ => destination.write(rendered)?,
    }
    // A plan tells of its own gaps, but a limit may have cost a function its plan.
    let has_all_plans =
        plans.iter().any(|plan| plan.is_main) || outcome.skipped.iter().all(|it| !it.limit);
    let judge = |limit| max_bytes::judge(&plans, outcome.is_whole() && has_all_plans, limit);
    Ok(arguments.max_bytes.map_or(Status::Clean, judge))
}

fn tell_gaps(outcome: &Outcome, sources: &Sources) {
    for skipped in outcome
        .skipped
        .iter()
        .filter(|it| it.limit || it.whole_unit)
    {
        let place = words::place(sources, skipped.span);
        output::warning(format!("{place}: {}", skipped.reason));
    }
    if outcome.summary.sycl_units == 0 && outcome.is_whole() {
        output::warning(match outcome.files.len() {
            1 => "the file includes no SYCL header",
            _ => "no file includes a SYCL header",
        });
    }
    if let ([_], ways @ 2..) = (&outcome.files[..], outcome.analyses.len()) {
        output::warning(format!(
            "the compile database builds this file in {ways} ways; the first is shown"
        ));
    }
}
