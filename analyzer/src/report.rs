//! What the analysis of one translation unit hands to the command line and the editor.

use syclcheck_checks::Diagnostic;
use syclcheck_checks::insights::Insights;
use syclcheck_checks::transfers::Plan;
use syclcheck_engine::KernelReport;
use syclcheck_front::source::{FileId, Span};
use syclcheck_graph::Skipped;

#[derive(Debug, Default)]
pub struct Report {
    /// The findings of every rule, those that are off by default too.
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<KernelReport>,
    pub skipped: Vec<Skipped>,
    /// Every file that was read, the unit first, each with the `#include` that first reached it.
    pub files: Vec<(FileId, Option<Span>)>,
    /// The branches that `#if` left out.
    pub inactive: Vec<Span>,
    pub uses_sycl: bool,
    /// Places where a buffer or accessor is made that a finding's fix would be wrong for: this unit
    /// runs them without that finding. A fix is dropped when any unit vetoes its rule and span.
    pub vetoes: Vec<(&'static str, Span)>,
    /// With `Options::transfers`: `main` first, where there is one; then each function that nothing calls.
    pub plans: Vec<Plan>,
    /// With `Options::insights`.
    pub insights: Insights,
}
