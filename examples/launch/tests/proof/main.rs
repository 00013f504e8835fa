//! The generated code, checked by a device, by the compilers' output, and by LLVM's and Rust's tools.

mod awkward;
mod declarations;
mod gpus;
mod library;
mod runs;
mod spirv;
#[path = "../../toolchain.rs"]
mod toolchain;

use std::path::{Path, PathBuf};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}
