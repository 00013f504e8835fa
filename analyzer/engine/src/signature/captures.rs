//! A lambda's captures, in Clang's order.
//!
//! Explicit captures come first. A variable is then captured where it is first used. A constant is
//! captured only if it is odr-used, and then at the end of that full expression. In a generic
//! lambda every capture waits for the end of its full expression, and a dependent one captures its
//! constants too.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::*;

use super::Gap;
use super::walker::Walker;
use crate::flow::value::{Operand, Place};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::ClosureId;
use crate::sema::scope::ScopeId;
use crate::sema::types::Type;

#[derive(Default)]
pub struct Captures {
    pub fields: Vec<CaptureField>,
    /// Why the list may be wrong.
    pub gap: Option<Gap>,
}

#[derive(Clone)]
pub struct CaptureField {
    pub name: Symbol,
    /// Its position in a pack.
    pub element: Option<usize>,
    /// Of the closure's member.
    pub ty: Type,
    pub by_reference: bool,
    pub is_explicit: bool,
    pub has_initializer: bool,
    pub is_certain: bool,
    /// The first use.
    pub span: Span,
}

impl<'a> Evaluator<'a> {
    pub fn captures(&mut self, id: ClosureId) -> Result<Vec<CaptureField>, Gap> {
        let captures = self.capture_list(id);
        captures
            .gap
            .clone()
            .map_or_else(|| Ok(captures.fields.clone()), Err)
    }

    /// Where there is a gap, it errs towards more captures.
    pub fn capture_list(&mut self, id: ClosureId) -> Rc<Captures> {
        if let Some(known) = self.captures.get(&id) {
            return known.clone();
        }
        let (lambda, scope, this) = (
            self.entities[id].syntax,
            self.entities[id].scope,
            self.entities[id].this,
        );
        let gap = Some(Gap {
            reason: "the lambda's captures depend on themselves".into(),
            span: lambda.introducer,
        });
        self.captures.insert(
            id,
            Rc::new(Captures {
                fields: Vec::new(),
                gap,
            }),
        );
        let walk = |evaluator: &mut Self| Walker::new(evaluator, lambda, this).run();
        let captures = Rc::new(self.probe(scope, this, walk));
        self.captures.insert(id, captures.clone());
        captures
    }

    fn probe<T>(
        &mut self,
        scope: ScopeId,
        this: Option<Type>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.probing, true);
        let this = this.map(|ty| Operand::place(ty, Place::Unknown, Span::default()));
        let result = self.sandbox(Mode::Unevaluated, |evaluator| {
            evaluator.in_frame_of(this, |evaluator| evaluator.in_scope(scope, run))
        });
        self.probing = outer;
        result
    }
}
