//! A lambda's captures, in Clang's order.
//!
//! Explicit captures come first. A variable is then captured where it is first used. A constant is
//! captured only if it is odr-used, and then at the end of that full expression. In a generic
//! lambda every capture waits for the end of its full expression, and a dependent one captures its
//! constants too.

mod library_operands;
mod needs;
mod odr_use;
mod statements;
mod walker;

use std::rc::Rc;

use syclcheck_front::source::Span;

use crate::eval::Evaluator;
use crate::machine::Execution;
use crate::machine::value::{Operand, Place};
use crate::sema::captures::{CaptureField, Captures, Gap};
use crate::sema::entities::ClosureId;
use crate::sema::scope::ScopeId;
use crate::sema::types::Type;
use walker::Walker;

impl Evaluator<'_> {
    pub fn captures(&mut self, id: ClosureId) -> Result<Vec<CaptureField>, Gap> {
        let captures = self.capture_list(id);
        captures
            .gap
            .clone()
            .map_or_else(|| Ok(captures.fields.clone()), Err)
    }

    /// The closure's captures. Where they are uncertain, the list errs towards more captures.
    pub fn capture_list(&mut self, id: ClosureId) -> Rc<Captures> {
        if let Some(known) = self.memos.captures.get(&id) {
            return known.clone();
        }
        let (lambda, scope, this) = (
            self.sema.entities[id].syntax,
            self.sema.entities[id].scope,
            self.sema.entities[id].this,
        );
        let gap = Some(Gap {
            reason: "the lambda's captures depend on themselves".into(),
            span: lambda.introducer,
        });
        self.memos.captures.insert(
            id,
            Rc::new(Captures {
                fields: Vec::new(),
                gap,
            }),
        );
        let walk = |evaluator: &mut Self| Walker::new(evaluator, lambda, this).run();
        let captures = Rc::new(self.probe(scope, this, walk));
        self.memos.captures.insert(id, captures.clone());
        captures
    }

    fn probe<T>(
        &mut self,
        scope: ScopeId,
        this: Option<Type>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.machine.mode.probing, true);
        let this = this.map(|ty| Operand::place(ty, Place::Unknown, Span::default()));
        let result = self.machine().sandbox(Execution::Unevaluated, |evaluator| {
            evaluator.in_frame_of(this, |evaluator| evaluator.in_scope(scope, run))
        });
        self.machine.mode.probing = outer;
        result
    }
}
