//! Turns a sidecar into LLVM declarations or typed Rust launch bindings.
//!
//! In a `build.rs`:
//!
//! ```no_run
//! use syclcheck_codegen::{Emit, Sidecar, generate};
//!
//! let sidecar = Sidecar::read("kernels.json")?;
//! let bindings = generate(&sidecar, Emit::Rust)?.strict()?;
//! std::fs::write(std::env::var("OUT_DIR")? + "/kernels.rs", bindings.code)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod error;
mod llvm;
mod names;
mod rust;
mod select;
mod type_names;
mod types;

use std::str::FromStr;

pub use error::{Error, LeftOut};
pub use syclcheck_metadata::Sidecar;

/// The language to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// LLVM IR with a declaration for each kernel.
    Llvm,
    /// Rust with a launch binding for each kernel, on the `opencl3` crate.
    Rust,
}

impl FromStr for Emit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "llvm" => Ok(Self::Llvm),
            "rust" => Ok(Self::Rust),
            _ => Err(Error::unknown_language(name)),
        }
    }
}

/// The result of [`generate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generated {
    /// The text of the file.
    pub code: String,
    /// The kernels that `code` lacks, in the sidecar's order.
    pub left_out: Vec<LeftOut>,
    /// One line for each place where the sidecar itself may lack kernels.
    pub gaps: Vec<String>,
    has_no_kernels: bool,
}

impl Generated {
    /// Makes it an error that a kernel was left out or may be missing, or that there is none.
    pub fn strict(self) -> Result<Self, Error> {
        if !self.left_out.is_empty() || !self.gaps.is_empty() {
            Err(Error::not_whole(&self.left_out, &self.gaps))
        } else if self.has_no_kernels {
            Err(Error::no_kernels())
        } else {
            Ok(self)
        }
    }
}

/// Generates code for each kernel whose symbol and signature are known.
///
/// Fails if the sidecar is inconsistent, or if two different kernels have one symbol.
pub fn generate(sidecar: &Sidecar, emit: Emit) -> Result<Generated, Error> {
    sidecar.validate().map_err(Error::inconsistent)?;
    let kernels = select::merge_repeats(&sidecar.kernels)?;
    let gaps: Vec<_> = sidecar.gaps.iter().map(error::gap).collect();
    let warnings = |left_out: &[LeftOut]| {
        let left_out = left_out.iter().map(LeftOut::to_string);
        gaps.iter().cloned().chain(left_out).collect::<Vec<_>>()
    };
    let (code, left_out) = match emit {
        Emit::Llvm => {
            let declare = |kernel| llvm::Declaration::new(kernel, sidecar.target);
            let (declarations, left_out) = select::select(&kernels, declare);
            let code = llvm::module(sidecar.target, &declarations, &warnings(&left_out))?;
            (code, left_out)
        }
        Emit::Rust => {
            let (bindings, left_out) = select::select(&kernels, rust::Binding::new);
            let code = rust::module(sidecar.target, &kernels, &bindings, &warnings(&left_out));
            (code, left_out)
        }
    };
    Ok(Generated {
        code,
        left_out,
        gaps,
        has_no_kernels: sidecar.kernels.is_empty(),
    })
}
