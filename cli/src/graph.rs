//! `syclcheck graph`: what the evaluator makes of each unit, for those who work on syclcheck.

use std::path::PathBuf;

use syclcheck_analyzer::{Options, Session};
use syclcheck_project::{Error, Request};

use crate::arguments::ProjectArguments;
use crate::input::Input;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    project: ProjectArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let project = arguments.project.open()?;
    let input = Input::new(&project, &arguments.paths, None)?;
    let session = Session::new(input.overlay, project.working_directory());
    let request = Request {
        files: &input.files,
        adjust: Some(&|options: &mut Options| options.graph_dump = true),
        ..Request::default()
    };
    let mut outcome = project.check(&session, request)?;
    for analysis in &outcome.analyses {
        let unit = project.shown(&analysis.unit);
        output::print_styled(&format!("unit {unit}\n{}", analysis.report.graph_dump))?;
    }
    outcome.failures.pop().map_or(Ok(Status::Clean), Err)
}
