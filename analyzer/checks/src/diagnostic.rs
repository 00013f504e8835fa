//! A finding, as a rule reports it.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::{Span, StaticText, static_text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    #[serde(deserialize_with = "static_text")]
    pub rule: StaticText,
    pub message: String,
    pub span: Span,
    /// The related source locations.
    pub labels: Vec<Label>,
    /// The calls and instantiations that led to `span`, innermost first.
    pub trace: Vec<Label>,
    /// What to write instead.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// Only some run-time sizes trigger the bug, so it is a warning even if its rule gives errors.
    pub is_conditional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    /// The fix can't change what the program computes.
    pub safe: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub span: Span,
    /// Uses `\n` for line ends, whatever the file uses.
    pub replacement: String,
}
