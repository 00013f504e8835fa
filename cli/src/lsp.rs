//! `syclcheck lsp`.

use std::io;

use syclcheck_lsp::{Ending, Services};
use syclcheck_project::Error;

use crate::arguments::ProjectArguments;
use crate::{Status, transfers};

#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing; some clients pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    project: ProjectArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let project = arguments.project.open()?;
    let services = Services {
        page: transfers::page,
        release_memory: || mimalloc::collect(true),
    };
    let ending = syclcheck_lsp::serve(project, services, io::stdin(), io::stdout());
    Ok(match ending.map_err(Error::new)? {
        Ending::Orderly => Status::Clean,
        // The protocol asks for exit status 1.
        Ending::Abandoned => Status::Findings,
    })
}
