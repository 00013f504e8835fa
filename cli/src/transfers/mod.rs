//! `syclcheck transfers`.

mod diagram;
mod dot;
mod html;
mod json;
mod links;
mod max_bytes;
mod placing;
mod svg;
mod text;
mod words;

use std::path::{Path, PathBuf};

use syclcheck_analyzer::rules::{self, Level};
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::Plan;
use syclcheck_analyzer::{Options, Session};
use syclcheck_project::{Error, Outcome, Project, Request, is_header};

use crate::arguments::ProjectArguments;
use crate::destination::Destination;
use crate::input::Input;
use crate::render::{self, Results};
use crate::{Status, output};
pub use html::page;

type Assumption = (String, i64);

#[derive(clap::Args)]
pub struct Arguments {
    /// A source file, or - for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// How to show the copies
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Give a value to an integer variable that is known only at run time
    #[arg(long, value_name = "NAME=VALUE", value_parser = assumption, value_delimiter = ',')]
    assume: Vec<Assumption>,
    /// Exit with 1 unless the buffer traffic is proved to be at most N bytes
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Replace this file instead of printing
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
    let project = arguments.project.open()?;
    if arguments.file.is_dir() {
        let name = arguments.file.to_string_lossy();
        return Err(Error::in_file(name, "is a folder; name one source file"));
    }
    let paths = std::slice::from_ref(&arguments.file);
    let input = Input::new(&project, paths, arguments.stdin_filename.as_deref())?;
    destination.check_is_no_input(|| input.known_files(&project, paths))?;
    let planner = Planner {
        session: Session::new(input.overlay, project.working_directory()),
        project,
        files: input.files,
    };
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

struct Planner {
    project: Project,
    session: Session,
    files: Vec<PathBuf>,
}

impl Planner {
    fn analyse(&self, assumptions: &[Assumption]) -> Result<Outcome, Error> {
        let adjust = |options: &mut Options| {
            options.transfers = true;
            options.assumptions = assumptions.to_vec();
        };
        let request = Request {
            files: &self.files,
            // A header's functions are shown for themselves, not as part of an includer's `main`.
            includers: self.files.iter().all(|file| is_header(file)).then_some(&[]),
            adjust: Some(&adjust),
            ..Request::default()
        };
        let mut outcome = self.project.check(&self.session, request)?;
        match outcome.failures.pop() {
            Some(failure) => Err(failure),
            None => Ok(outcome),
        }
    }

    /// Most likely the name is misspelt, or that of a constant.
    fn tell_idle_assumptions(&self, all: &[Assumption], plans: &[Plan]) -> Result<(), Error> {
        for (position, (name, value)) in all.iter().enumerate() {
            let others = [&all[..position], &all[position + 1..]].concat();
            if shown(&self.analyse(&others)?) == plans {
                let open = words::variables(plans)
                    .map_or(String::new(), |names| format!("; they depend on {names}"));
                output::warning(format!(
                    "`--assume {name}={value}` changes nothing: the copies depend on no run-time \
                     integer named `{name}`{open}"
                ));
            }
        }
        Ok(())
    }

    fn unmark_rules_that_are_off(&self, plans: &mut [Plan]) -> Result<(), Error> {
        for transfer in plans.iter_mut().flat_map(|plan| &mut plan.transfers) {
            let file: &Path = self.session.sources().file(transfer.span.file).path();
            if let Some(rule) = transfer.waste.as_ref().and_then(|it| rules::find(it.rule))
                && self.project.level(rule, file)? == Level::Off
            {
                transfer.waste = None;
            }
        }
        Ok(())
    }
}

/// `main` alone where there is one; else each function that copies, or that may.
fn shown(outcome: &Outcome) -> Vec<Plan> {
    let plans = outcome
        .analyses
        .first()
        .map_or(&[][..], |it| &it.report.plans);
    let has_main = plans.iter().any(|plan| plan.is_main);
    let is_shown = |plan: &&Plan| match has_main {
        true => plan.is_main,
        false => !plan.transfers.is_empty() || !plan.doubts.is_empty(),
    };
    plans.iter().filter(is_shown).cloned().collect()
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
    match outcome.analyses.len() {
        _ if outcome.summary.sycl_units == 0 && outcome.is_whole() => {
            output::warning("the file includes no SYCL header")
        }
        0 | 1 => {}
        ways => output::warning(format!(
            "the compile database builds this file in {ways} ways; the first is shown"
        )),
    }
}
