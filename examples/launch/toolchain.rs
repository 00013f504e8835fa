//! Runs syclcheck and DPC++, for the build script and the tests.

use std::path::Path;
use std::process::Command;

use syclcheck_codegen::Sidecar;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Keeps each kernel's signature equal to the sidecar's.
pub const KEEP_SIGNATURE: &str = "-fno-sycl-dead-args-optimization";

/// The sidecar of `source`, which is also left in `output`.
pub fn sidecar(source: &str, flags: &[&str], output: &Path) -> Result<Sidecar> {
    let program = std::env::var_os("SYCLCHECK").unwrap_or("syclcheck".into());
    let mut command = Command::new(program);
    command.args(["metadata", source]).args(flags);
    run(command.arg("-o").arg(output))?;
    Ok(Sidecar::read(output)?)
}

/// Compiles the kernels of `source` to SPIR-V that needs no SYCL runtime.
pub fn spirv(source: &str, flags: &[&str], output: &Path) -> Result<()> {
    let mut command = Command::new("icpx");
    command.args([
        "-fsycl",
        "-fsycl-device-only",
        "-fsycl-device-obj=spirv",
        "-fno-sycl-instrument-device-code",
        "-fsycl-range-rounding=disable",
    ]);
    run(command.args(flags).args([source, "-o"]).arg(output))?;
    Ok(())
}

/// The standard output of a command that succeeds.
pub fn run(command: &mut Command) -> Result<String> {
    let done = command.output();
    let done = done.map_err(|error| format!("can't run {:?}: {error}", command.get_program()))?;
    let stdout = String::from_utf8_lossy(&done.stdout);
    if !done.status.success() {
        let stderr = String::from_utf8_lossy(&done.stderr);
        return Err(format!("{command:?} failed:\n{stdout}{stderr}").into());
    }
    Ok(stdout.into_owned())
}
