//! What the analysis of one translation unit hands to the command line and the editor.

use crate::insights::Insights;
use crate::source::{FileId, Span};
use crate::transfers::Plan;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub message: String,
    pub span: Span,
    /// The other places involved.
    pub labels: Vec<Label>,
    /// The calls and instantiations that led to `span`, innermost first.
    pub trace: Vec<Label>,
    /// What to write instead.
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// It can't change what the program computes.
    pub safe: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    /// With `\n` for a line end, whatever the file uses.
    pub replacement: String,
}

/// One instantiation of a kernel.
#[derive(Clone, Debug)]
pub struct KernelReport {
    /// Where the lambda's `[` or the functor's name is spelled.
    pub span: Span,
    /// `file`, `line`, `column` and `units` are left for the caller, who knows how paths are shown.
    pub entry: syclcheck_metadata::Kernel,
    /// Where the unknown that makes it incomplete was met; the caller adds it to `reason`.
    pub unknown_at: Option<Span>,
}

/// Something that was not analysed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub span: Span,
    pub reason: String,
    /// A stated limit was hit, which is told even without `--verbose`.
    pub limit: bool,
}
