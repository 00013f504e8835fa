//! Reads SYCL C++ and says what is proved about it. See docs/architecture.md for the code map.

mod census;
mod coverage;
mod evaluation;
mod guesses;
mod imports;
mod kernels;
mod parsed_unit;
mod pass;
mod report;
mod session;

pub use imports::{Definer, Imports, Searched, Surrounding, named_kernels};
pub use report::*;
pub use session::Session;
pub use syclcheck_checks::{Diagnostic, Edit, Fix, Label, insights, rules, transfers};
pub use syclcheck_engine::{
    Cancel, EditedFunction, KernelGap, KernelReport, STACK_BYTES, Wanted, check_description,
};
pub use syclcheck_front::options::*;
pub use syclcheck_front::{command, data_model, preprocess, source};
pub use syclcheck_graph::{CommandPlace, Skipped, Verdict};
