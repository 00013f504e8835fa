//! Turns each SYCL file into Rust bindings and SPIR-V.

mod toolchain;

use std::path::PathBuf;
use std::process::ExitCode;

use syclcheck_codegen::{Emit, generate};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=sycl");
    println!("cargo::rerun-if-env-changed=SYCLCHECK");
    if let Ok(program) = std::env::var("SYCLCHECK") {
        println!("cargo::rerun-if-changed={program}");
    }
    match ["kernels", "located"].into_iter().try_for_each(build) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build(name: &str) -> toolchain::Result<()> {
    let source = format!("sycl/{name}.cpp");
    let out = PathBuf::from(std::env::var("OUT_DIR")?).join(name);

    let sidecar = toolchain::sidecar(&source, &[], &out.with_extension("json"))?;
    let bindings = generate(&sidecar, Emit::Rust)?.strict()?;
    std::fs::write(out.with_extension("rs"), bindings.code)?;

    toolchain::spirv(
        &source,
        &[toolchain::KEEP_SIGNATURE],
        &out.with_extension("spv"),
    )
}
