//! What the graph leaves out. A claim that something never happens holds only if no gap can hide
//! it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use syclcheck_front::source::{FileId, Span, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub gaps: Vec<Gap>,
    /// An undeclared name may belong to a library that uses a device, such as oneMKL.
    pub has_device_kit: bool,
    /// The first token of each statement that all the threads of an OpenMP region run.
    pub parallel_regions: Vec<Span>,
    /// The commands in the source, including those that no run reaches.
    pub commands: Vec<crate::CommandPlace>,
    /// The lambda calls that a run has followed. Function calls are recorded in
    /// [`Site`](crate::Site)s.
    pub lambda_calls: BTreeSet<Span>,
    /// For a unit with `main`: its functions that the program's other sources may call.
    pub called_elsewhere: FxHashSet<Symbol>,
    pub omitted: Omitted,
}

/// What an abridged analysis has left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Omitted {
    /// Calls or instantiations of functions that are analysed elsewhere in the unit or the program.
    pub calls: bool,
    /// The host pass, which only confirms the findings of the device pass.
    pub host_pass: bool,
    /// For each header, the keys of its uncalled functions that another unit is to analyse.
    pub deferred: Vec<(FileId, Vec<u64>)>,
}

impl Omitted {
    pub fn is_empty(&self) -> bool {
        !self.calls && !self.host_pass && self.deferred.is_empty()
    }

    pub fn add(&mut self, other: Omitted) {
        self.calls |= other.calls;
        self.host_pass |= other.host_pass;
        for header in other.deferred {
            if !self.deferred.contains(&header) {
                self.deferred.push(header);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapKind {
    /// A header that was not found, or text that could not be read.
    UnreadHeader,
    /// A macro whose definition is not known, or a conditional that depends on one.
    UnknownMacro,
    /// An `#error` was reached, so no real build takes the branches that were read.
    ErrorDirective,
    /// Text that another build may compile differently: from an `#if` to its `#endif`, or an `assert`
    /// under `NDEBUG`.
    Conditional,
    /// A conditional that includes a header of the project.
    ConditionalHeader,
    /// Code that was not parsed, or not followed.
    NotUnderstood,
    /// Where a limit stopped the analysis. An empty span stands for the whole unit.
    SpentBudget,
    /// The name of a function that may have callers which no run shows.
    UnseenCaller,
}

impl Coverage {
    pub fn add(&mut self, kind: GapKind, span: Span) {
        self.gaps.push(Gap { kind, span });
    }
}

impl Gap {
    /// Whether the gap affects only the code at its span, and the code that uses it.
    pub fn is_local(&self) -> bool {
        match self.kind {
            GapKind::UnreadHeader
            | GapKind::UnknownMacro
            | GapKind::ErrorDirective
            | GapKind::ConditionalHeader => false,
            GapKind::SpentBudget => self.span.start < self.span.end,
            GapKind::Conditional | GapKind::NotUnderstood | GapKind::UnseenCaller => true,
        }
    }

    /// Whether an undeclared name may be a macro that the gap hides.
    pub fn may_hide_macros(&self) -> bool {
        matches!(self.kind, GapKind::UnreadHeader | GapKind::ErrorDirective)
    }

    /// Whether the gap affects only builds other than the analysed one. A finding is about the
    /// analysed build, while a fix must hold for every build.
    pub fn is_of_other_builds(&self) -> bool {
        matches!(self.kind, GapKind::Conditional | GapKind::ConditionalHeader)
    }
}
