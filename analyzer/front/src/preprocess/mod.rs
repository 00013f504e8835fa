//! Includes, macros and conditionals. Every token keeps its origin.

mod builtin;
mod condition;
mod damage;
mod directive;
mod expand;
mod folders;
mod guesses;
mod header_macros;
mod header_names;
mod holes;
mod implementation;
mod include;
mod lexed;
mod lexer;
mod limits;
mod macros;
mod mentions;
mod options;
mod output;
mod pragma;
mod predefined;
mod preprocessor;
mod replacement;
mod resolve;
mod scan;
mod skim;
mod substitute;
#[cfg(test)]
mod tests;
mod token;
mod undecided;
mod unit;
mod written;

pub use holes::HOLE;
pub use implementation::{Implementation, SyclLibrary};
pub use lexer::raw::{RawLexer, RawToken, comments};
pub use options::{Doubt, MacroFlag, Options, Pass, Target};
pub use output::{
    Guess, IncludedFile, MissingInclude, Preprocessed, Problem, ProblemKind, SyclInclude,
};

pub use preprocessor::{IncludedFiles, Preprocessor};
pub use scan::has_computed_include;
pub(crate) use scan::includes as scan_includes;
pub use token::{Symbol, Token, TokenKind};
pub use written::{Conditional, Definition, DefinitionKind, Function, WrittenFile};
