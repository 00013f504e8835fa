//! Bounds on what is parsed, well above real code. They keep the tree shallow and the parse quick.

/// The deepest nesting of brackets of any kind. Clang stops at the same depth.
pub const MAX_BRACKET_DEPTH: usize = 256;
/// The deepest tree. Each operator of a chain and each `else if` is one level.
pub const MAX_TREE_DEPTH: usize = 1000;
/// The most operands and operators in one expression or declarator. A braced list or a lambda
/// counts as one.
pub const MAX_PHRASE_LENGTH: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Syntax,
    BracketDepth,
    TreeDepth,
    PhraseLength,
}

impl Failure {
    pub fn limit(self) -> Option<&'static str> {
        match self {
            Self::Syntax => None,
            Self::BracketDepth => Some("bracket nesting (256 levels)"),
            Self::TreeDepth => Some("expression and statement depth (1,000 levels)"),
            Self::PhraseLength => Some("expression length (20,000 operands and operators)"),
        }
    }
}

pub type Parsed<T> = Result<T, Failure>;

pub fn require(condition: bool) -> Parsed<()> {
    condition.then_some(()).ok_or(Failure::Syntax)
}
