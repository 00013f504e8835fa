//! Code that may copy without its events being part of the run. A transfer plan reports it, and is
//! not exact.

use syclcheck_front::preprocess::TokenKind;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{FunctionBody, Symbol};
use syclcheck_graph::{Event, Step};

use crate::eval::Evaluator;
use crate::machine::value::Value;
use crate::sema::entities::{Callee, FunctionId};

/// A pseudo-name that represents a call of a member `memcpy` or `copy` in a list of names.
pub const MEMBER_COPY: &str = ".memcpy";

pub const COPYING: &[&str] = &[
    "memcpy",
    "copy",
    "submit",
    "parallel_for",
    "single_task",
    "host_accessor",
    "get_host_access",
    "get_access",
];

/// Whether one of the functions that have been declared is a destructor that may copy.
#[derive(Default)]
pub struct Destructors {
    functions_read: usize,
    may_copy: bool,
}

pub fn may_copy(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Event(event, _) => matches!(event, Event::Submit(_) | Event::UnseenWork),
        Step::Branch(branch) => branch.arms.iter().any(|arm| may_copy(arm)),
        Step::Loop(repeat) => may_copy(&repeat.body),
        Step::Scope(_, body) => may_copy(body),
        Step::Leave(_) | Step::Stop => false,
    })
}

/// Notes that destructors of the program's classes run without being evaluated.
pub fn note_destructors(cpp: &mut Evaluator, span: Span) {
    if !cpp.machine.planning.is_on {
        return;
    }
    let count = cpp.sema.entities.functions.len();
    let first = std::mem::replace(&mut cpp.memos.destructors.functions_read, count);
    let found = (first..count).any(|id| is_copying_destructor(cpp, FunctionId(id)));
    cpp.memos.destructors.may_copy |= found;
    if cpp.memos.destructors.may_copy {
        cpp.machine.emit(Event::UnseenWork, span);
    }
}

fn is_copying_destructor(cpp: &Evaluator, id: FunctionId) -> bool {
    let syntax = cpp.sema.entities[id].syntax;
    let copies = |name: Symbol| COPYING.contains(&name.as_str()) || cpp.may_work(&[name]);
    syntax.name.last().starts_with('~')
        && matches!(&syntax.body, FunctionBody::Present(body)
            if body.tokens().iter().any(|it| it.kind == TokenKind::Identifier && copies(it.text)))
}

/// A `goto` may skip the copies after it, or repeat those before it.
pub fn note_goto(cpp: &mut Evaluator, span: Span) {
    let callee = (cpp.frame.instance).map(|instance| cpp.sema.entities[instance].callee);
    let matters = match callee {
        Some(Callee::Function(id)) => cpp.may_work(&[cpp.sema.entities[id].syntax.name.last()]),
        _ => true,
    };
    if cpp.machine.planning.is_on && cpp.machine.command.is_none() && matters {
        cpp.machine.emit(Event::UnseenWork, span);
        cpp.machine().fork(2, span, |cpp, arm| {
            if arm == 0 {
                cpp.machine.stop(false, span);
            }
            (Value::Empty, false)
        });
    }
}

/// Each thread of an OpenMP region makes the copies of its statement, whose steps begin at `first`.
pub fn note_parallel_region(cpp: &mut Evaluator, statement: Span, first: usize) {
    let is_start = |it: &Span| (it.file, it.start) == (statement.file, statement.start);
    if cpp.machine.planning.parallel_regions.iter().any(is_start)
        && may_copy(cpp.machine.steps.get(first..).unwrap_or_default())
    {
        cpp.machine.emit(Event::UnseenWork, statement);
    }
}
