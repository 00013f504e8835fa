//! Bounds on one translation unit, far above real code. Past one, the unit is not analysed.

/// The most includes open at once, as in Clang and GCC.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// The most includes executed, whether or not a guard ends them at once.
pub const MAX_INCLUDES: usize = 50_000;
/// The most tokens read from files, counting each time that a file is entered.
pub const MAX_SOURCE_TOKENS: usize = 4_000_000;
/// The most tokens that macros consume and produce, apart from arguments that they have passed on.
pub const MAX_MACRO_TOKENS: usize = 4_000_000;
/// The most tokens of arguments that macros pass on. Those take time but no lasting memory, and
/// recursive macros rescan their arguments hundreds of times.
pub const MAX_RESCANNED_TOKENS: usize = 32_000_000;
/// The most text in all the output tokens.
pub const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// The most macros being expanded at once.
pub const MAX_MACRO_DEPTH: usize = 1024;
/// The deepest nesting of macro calls in macro arguments, and of brackets in `#if`.
pub const MAX_NESTING: usize = 256;
/// Further problems are not recorded. Unlike the other limits, this one ends no analysis.
pub const MAX_PROBLEMS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    IncludeDepth,
    Includes,
    SourceTokens,
    MacroTokens,
    RescannedTokens,
    ExpandedBytes,
    MacroDepth,
    Nesting,
}

impl Limit {
    pub(super) fn message(self) -> String {
        let (name, value, unit) = match self {
            Limit::IncludeDepth => ("include depth", MAX_INCLUDE_DEPTH, "files"),
            Limit::Includes => ("include count", MAX_INCLUDES, "includes"),
            Limit::SourceTokens => ("translation unit size", MAX_SOURCE_TOKENS, "tokens"),
            Limit::MacroTokens => ("macro expansion", MAX_MACRO_TOKENS, "tokens"),
            Limit::RescannedTokens => ("macro rescanning", MAX_RESCANNED_TOKENS, "tokens"),
            Limit::ExpandedBytes => ("expanded size", MAX_EXPANDED_BYTES >> 20, "MiB"),
            Limit::MacroDepth => ("macro depth", MAX_MACRO_DEPTH, "macros"),
            Limit::Nesting => ("preprocessor nesting", MAX_NESTING, "levels"),
        };
        format!("exceeded the {name} limit of {value} {unit}")
    }
}
