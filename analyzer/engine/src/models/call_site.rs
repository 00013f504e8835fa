//! How a call or construction is written.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Arguments, Expr, TemplateArgument};

#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub span: Span,
    /// None where the call is implicit.
    pub brackets: Option<Span>,
    pub arguments: &'a [Expr],
    pub template_arguments: &'a [TemplateArgument],
    /// The expression before the dot, or a declaration's type.
    pub head: Option<Span>,
    pub is_braced: bool,
    /// The class's template arguments were deduced.
    pub is_deduced: bool,
    /// A virtual call is dispatched to its override.
    pub dispatches: bool,
}

impl<'a> CallSite<'a> {
    pub fn at(span: Span) -> Self {
        CallSite {
            span,
            brackets: None,
            arguments: &[],
            template_arguments: &[],
            head: None,
            is_braced: false,
            is_deduced: false,
            dispatches: true,
        }
    }

    pub fn new(span: Span, arguments: &'a Arguments) -> Self {
        CallSite {
            brackets: Some(arguments.span),
            arguments: &arguments.values,
            is_braced: arguments.braced,
            ..CallSite::at(span)
        }
    }

    pub fn braced(span: Span) -> Self {
        CallSite {
            brackets: Some(span),
            is_braced: true,
            ..CallSite::at(span)
        }
    }

    pub fn without_dispatch(self) -> Self {
        CallSite {
            dispatches: false,
            ..self
        }
    }
}
