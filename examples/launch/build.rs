//! Turns SYCL files into Rust bindings and SPIR-V.

mod toolchain;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use syclcheck_codegen::{Emit, generate};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=sycl");
    println!("cargo::rerun-if-env-changed=SYCLCHECK");
    if let Ok(program) = std::env::var("SYCLCHECK") {
        println!("cargo::rerun-if-changed={program}");
    }
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> toolchain::Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let named_after = |source: &str, extension| {
        let name = source.rsplit('/').next().unwrap_or(source);
        out.join(name).with_extension(extension)
    };
    // A folder gives one sidecar and one file of bindings for all its translation units.
    for source in ["sycl/kernels.cpp", "sycl/located.cpp", "sycl/library"] {
        let sidecar = toolchain::sidecar(source, &[], &named_after(source, "json"))?;
        let bindings = generate(&sidecar, Emit::Rust)?.strict()?;
        std::fs::write(named_after(source, "rs"), bindings.code)?;

        let units: BTreeSet<_> = sidecar.kernels.iter().flat_map(|it| &it.units).collect();
        for unit in units {
            toolchain::spirv(
                unit,
                &[toolchain::KEEP_SIGNATURE],
                &named_after(unit, "spv"),
            )?;
        }
    }
    Ok(())
}
