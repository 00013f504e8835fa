//! Evaluates a syntax tree to the program graph and the kernels' signatures. It knows no rule.
//!
//! Each module imports only those before it: `ledger`, `library`, `sema`, `machine`, `models`,
//! `eval`, `signature`. What a lower one needs from `eval` is a trait in its `interface.rs`.

mod eval;
mod ledger;
mod library;
mod machine;
mod models;
mod sema;
mod signature;

pub use eval::described::check_description;
pub use eval::{EditedFunction, Evaluator, SharedSurveys, command_words};
pub use ledger::{Cancel, STACK_BYTES};
pub use sema::linking::{Importer, OtherUnit, Wanted, defines_main};
pub use signature::{KernelGap, KernelReport, Signatures, Surroundings};
