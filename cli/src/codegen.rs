//! `syclcheck codegen`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use syclcheck_codegen::Emit;
use syclcheck_metadata::Sidecar;
use syclcheck_project::Error;

use crate::destination::Destination;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The output of `syclcheck metadata`, or - for standard input
    sidecar: PathBuf,
    /// What to generate
    #[arg(long, value_parser = emit())]
    emit: Emit,
    /// Fail where a kernel would be left out or may be missing, or there is none
    #[arg(long)]
    strict: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn emit() -> impl TypedValueParser<Value = Emit> {
    PossibleValuesParser::new(["llvm", "rust"]).try_map(|name| name.parse::<Emit>())
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let destination = Destination::new("-o", arguments.output.as_deref())?;
    destination.check_is_no_input(|| [arguments.sidecar.clone()])?;
    let sidecar = match arguments.sidecar.as_os_str() == "-" {
        true => Sidecar::from_reader(std::io::stdin().lock()),
        false => Sidecar::read(&arguments.sidecar),
    };
    let generated = syclcheck_codegen::generate(&sidecar.map_err(Error::new)?, arguments.emit);
    let mut generated = generated.map_err(Error::new)?;
    if arguments.strict {
        generated = generated.strict().map_err(Error::new)?;
    }
    generated.gaps.iter().for_each(output::warning);
    generated.left_out.iter().for_each(output::warning);
    destination.write(generated.code)?;
    Ok(Status::Clean)
}
