//! Property tests on rewritten and truncated fixtures. See docs/testing.md.

mod prefixes;
mod rewrites;
mod rewriting;
mod text;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use crate::fixtures;
use crate::program::{Analysis, Program};

fn programs() -> Vec<Program> {
    let paths: Vec<PathBuf> = [fixtures("cases"), fixtures("rules")].concat();
    paths.iter().map(|path| Program::read(path)).collect()
}

/// `None` where the analyzer panics.
fn try_analyse(program: &Program) -> Option<Analysis> {
    panic::catch_unwind(AssertUnwindSafe(|| program.analyse())).ok()
}

/// Gives the same choices on every run, unless `TROUBLE_SEED` is set.
fn random() -> fastrand::Rng {
    let seed = std::env::var("TROUBLE_SEED").map_or(0, |seed| seed.parse().unwrap());
    fastrand::Rng::with_seed(seed)
}
