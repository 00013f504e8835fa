//! The members of a lambda's closure type.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::*;

use super::types::Type;

#[derive(Default)]
pub struct Captures {
    pub fields: Vec<CaptureField>,
    /// Why the list may be wrong.
    pub gap: Option<Gap>,
}

#[derive(Clone)]
pub struct CaptureField {
    pub name: Symbol,
    /// The capture's index in a pack.
    pub element: Option<usize>,
    /// The type of the closure's member.
    pub ty: Type,
    pub by_reference: bool,
    pub is_explicit: bool,
    pub has_initializer: bool,
    pub is_certain: bool,
    /// The first use.
    pub span: Span,
}

/// What was unknown, and where.
#[derive(Clone, Debug)]
pub struct Gap {
    pub reason: String,
    pub span: Span,
}
