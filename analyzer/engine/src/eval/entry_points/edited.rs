//! Runs only the function that an editor has changed, for a quick first answer.

use std::ops::Range;

use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::FunctionBody;

use crate::eval::Evaluator;
use crate::sema::entities::{Callee, Certainty, FunctionId};

#[derive(Clone, Copy, Debug)]
pub struct EditedFunction {
    pub body: Span,
    /// A whole analysis runs it only as an entry point too, and so finds the same in it.
    pub is_entry_point: bool,
}

/// None where no function's body holds the bytes, or that of `main`, which would take as long as
/// the whole unit.
pub fn run(evaluator: &mut Evaluator, own: FileId, bytes: &Range<u32>) -> Option<EditedFunction> {
    let mut functions = evaluator.sema.entities.functions.iter().enumerate();
    let (id, body) = functions.find_map(|(id, function)| {
        let FunctionBody::Present(body) = &function.syntax.body else {
            return None;
        };
        let body = body.tokens().first()?.span.to(body.tokens().last()?.span);
        let holds = body.file == own && body.start < bytes.start && bytes.end < body.end;
        (holds && body.expansion.is_none()).then_some((FunctionId(id), body))
    })?;
    let function = evaluator.sema.entities[id];
    let name = Some(function.syntax.name.last()).filter(|&it| it != "main")?;
    let works = evaluator.relevance.may_work(name);
    let is_entry_point = works
        && !evaluator.relevance.is_mentioned(name)
        && !evaluator.is_template(id)
        && function.class.is_none();
    if works {
        let instance = evaluator.instance_with_unknowns(Callee::Function(id));
        evaluator.agenda.entry_points.has_known_caller = !is_entry_point;
        super::run(evaluator, instance, Certainty::Surely);
    }
    Some(EditedFunction {
        body,
        is_entry_point,
    })
}
