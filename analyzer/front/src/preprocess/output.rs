//! A translation unit after preprocessing.

use std::path::PathBuf;

use super::{Doubt, Implementation, SyclLibrary, Symbol, Token};
use crate::source::{FileId, Span};

#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    /// Empty when `aborted`.
    pub tokens: Vec<Token>,
    /// A limit was hit, which `problems` names.
    pub aborted: bool,
    /// The unit includes SYCL or a library built on it, or spells `sycl::` or `namespace sycl`.
    pub reaches_sycl: bool,
    /// The passes have different flags, or the unit looked at a macro in which they differ.
    pub depends_on_pass: bool,
    /// Whether the device pass defines `__ENABLE_USM_ADDR_SPACE__`. Both passes report this value.
    pub usm_address_spaces: bool,
    pub sycl_includes: Vec<SyclInclude>,
    /// The headers that a SYCL include led to, and that include.
    pub library: Option<(SyclLibrary, Span)>,
    /// The library that the compiler comes with, for when no headers were found.
    pub assumed_implementation: Implementation,
    /// The headers that were not found, except standard and well-known system headers.
    pub missing_includes: Vec<MissingInclude>,
    /// The unit includes a library such as oneMKL or CUDA, which is not entered.
    pub has_device_kit: bool,
    /// The position of the token after each `#pragma omp parallel` that has no work-sharing loop.
    pub parallel_regions: Vec<usize>,
    /// Each file that was entered, once. The main file is first.
    pub files: Vec<IncludedFile>,
    /// The branches that conditionals left out when each file was first entered.
    pub inactive: Vec<Span>,
    pub problems: Vec<Problem>,
    pub guesses: Vec<Guess>,
    /// The includes of the project's headers in the branches of undecided conditionals.
    pub undecided_includes: Vec<Span>,
    /// The `files` as they are written.
    pub written: Vec<super::WrittenFile>,
    /// Each conditional that was left undecided, with the names that its branches may use. `HOLE`
    /// among them represents a header.
    pub undecided_code: Vec<(Span, Vec<Symbol>)>,
    /// Each `assert`, where `NDEBUG` is defined.
    pub emptied_asserts: Vec<Span>,
}

impl Preprocessed {
    /// What a second pass must doubt, so that its tokens depend on no guess. `None` if this pass
    /// made no guess.
    pub fn doubt(&self) -> Option<Doubt> {
        match (self.problems.iter()).any(|it| it.kind == ProblemKind::ErrorDirective) {
            true => Some(Doubt::HeadersAndFlags),
            false => (!self.guesses.is_empty()).then_some(Doubt::Headers),
        }
    }
}

/// A condition that assumed a macro to be undefined, although an unread header may define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub span: Span,
    pub name: Symbol,
}

/// An include of SYCL, or of a library that comes with it. Such headers are not entered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyclInclude {
    pub span: Span,
    pub name: String,
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingInclude {
    pub span: Span,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IncludedFile {
    pub file: FileId,
    /// The first include that entered the file. `None` for the main file and for `-include`.
    pub included_at: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub kind: ProblemKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// `#error`
    ErrorDirective,
    /// A directive or a macro call that a compiler would reject.
    Malformed,
    /// Text that hides or mixes up the code after it, such as an unclosed comment.
    Damage,
    Unreadable,
    /// A conditional that the compile command doesn't decide. None of its branches was read.
    Undecided,
    Limit,
}
