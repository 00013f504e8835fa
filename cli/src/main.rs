//! The `syclcheck` command.

mod arguments;
mod check;
mod codegen;
mod depfile;
mod destination;
mod explain;
mod graph;
mod input;
mod lsp;
mod manual;
mod metadata;
mod output;
mod progress;
mod render;
mod transfers;

use std::process::ExitCode;

use arguments::Command;
use syclcheck_project::Error;

/// The analysis makes many small, short-lived objects.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    /// At least one finding is an error.
    Findings = 1,
    /// A usage error, or an internal failure.
    Failure = 2,
}

fn main() -> ExitCode {
    let status = match std::panic::catch_unwind(|| run(arguments::parse()?)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            output::error(error);
            Status::Failure
        }
        Err(_) => {
            output::error("internal error, which is a bug in syclcheck");
            Status::Failure
        }
    };
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status, Error> {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Metadata(arguments) => metadata::run(&arguments),
        Command::Transfers(arguments) => transfers::run(&arguments),
        Command::Codegen(arguments) => codegen::run(&arguments),
        Command::Explain { rule } => explain::run(rule.as_deref()),
        Command::Lsp(arguments) => lsp::run(&arguments),
        Command::Completions { shell } => manual::completions(shell),
        Command::Graph(arguments) => graph::run(&arguments),
        Command::Man => manual::man_page(),
    }
}
