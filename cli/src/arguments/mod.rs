//! The command line.

mod clang_style;
mod project;

use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use syclcheck_project::Error;

use crate::{check, codegen, graph, lsp, metadata, transfers};

pub use project::ProjectArguments;

pub const EXAMPLES: &str = "\
Examples:
  syclcheck src/                          check a folder
  syclcheck -I include -DN=64 main.cpp    check a file, with compiler flags
  syclcheck -p build -Werror              check what the build compiles; fail on any finding
  syclcheck --diff src/                   show the fixes; --fix applies them
  syclcheck --write-baseline known.json   accept today's findings
  syclcheck metadata src/ -o k.json       write each kernel's parameters
  syclcheck transfers main.cpp            list every upload and download
  syclcheck explain redundant-copy-in     read about a rule

Exit status: 0 with no error-level finding, 1 with one, 2 for a usage error or a failure.";

/// Check SYCL C++ for bugs and redundant copies, without a SYCL toolchain
#[derive(Parser)]
#[command(
    name = "syclcheck",
    version,
    after_help = EXAMPLES,
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true,
    args_override_self = true
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report findings in files and folders (the default)
    #[command(after_help = EXAMPLES)]
    Check(check::Arguments),
    /// Write each kernel's parameters as a JSON sidecar
    Metadata(metadata::Arguments),
    /// Show the copies that a program will make
    Transfers(transfers::Arguments),
    /// Turn a sidecar into LLVM declarations or Rust launch bindings
    Codegen(codegen::Arguments),
    /// Print a rule's page, or list the rules
    Explain {
        /// A rule or a group of rules
        rule: Option<String>,
    },
    /// Run the language server on standard input and output
    Lsp(lsp::Arguments),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
    /// Print the program graph of each translation unit; the format may change
    #[command(hide = true)]
    Graph(graph::Arguments),
}

/// Rejects a misspelt subcommand, which the default subcommand would take for a path.
fn refuse_misspelt_subcommand(word: &str) -> Result<(), Error> {
    const LEAST_LIKENESS: f64 = 0.8;
    let is_name = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_name || word == "help" || Command::has_subcommand(word) || Path::new(word).exists() {
        return Ok(());
    }
    let command = Cli::command();
    let names = command.get_subcommands().map(|it| it.get_name());
    let likeness = |name: &&str| strsim::jaro_winkler(&word.to_lowercase(), name);
    let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) >= LEAST_LIKENESS) {
        Some(name) => Err(Error::new(format!(
            "{word}: no such file, folder or subcommand; the nearest subcommand is `{name}`"
        ))),
        None => Ok(()),
    }
}

/// Ends the process after `--help`, `--version` or a usage error.
pub fn parse() -> Result<Command, Error> {
    let words = Vec::from_iter(std::env::args_os());
    if let Some(first) = words.get(1).and_then(|word| word.to_str()) {
        refuse_misspelt_subcommand(first)?;
    }
    let cli = Cli::parse_from(clang_style::translate(words)?);
    Ok(cli.command.unwrap_or(Command::Check(cli.check)))
}
