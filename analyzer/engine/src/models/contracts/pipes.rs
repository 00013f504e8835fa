//! Which pipe a call reads or writes.

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Direction, Note, Pipe, PipeId, PipeUse};

use crate::machine::value::Operand;
use crate::models::{Language, Models};
use crate::sema::types::Type;

/// Keyed by a pipe's identity: whether it is experimental, its name, its data type and its
/// capacity.
pub(super) type Numbering = FxHashMap<(bool, Type, Type, i64), PipeId>;

pub(in crate::models) fn note_pipe<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    pipe: Type,
    method: &str,
    operands: &[Operand],
    span: Span,
) {
    let is_io = (models.types().library_item(pipe)).is_none_or(|it| it.name != "pipe");
    if is_io || !models.mode.is_live() {
        return;
    }
    let may_be_flag = |it: &Operand| it.ty == Type::BOOL || it.ty.is_unknown() && it.is_lvalue();
    let direction = match method {
        "write" => Direction::Write,
        _ if operands.iter().any(may_be_flag) => return,
        _ => Direction::Read,
    };
    let first_range = models.command.as_ref().map_or(0, |it| it.first_range);
    let used = PipeUse {
        pipe: identify(models, pipe),
        direction,
        times: Some(Size::from(1)),
        certain: !models.path.is_narrowed(first_range),
        has_twin: false,
    };
    models.note(Note::Pipe(used), span);
}

fn identify<'a, L: Language<'a>>(models: &mut Models<'_, 'a, L>, pipe: Type) -> Option<PipeId> {
    let types = models.types();
    let [name, data] = [0, 1].map(|position| types.type_argument(pipe, position));
    let capacity = match types.library_arguments(pipe).len() {
        ..=2 => 0,
        _ => types.value_argument(pipe, 2)?,
    };
    if types.is_vague(name) {
        return None;
    }
    let may_be_port = types
        .library_item(pipe)?
        .namespace
        .ends_with("experimental");
    // Data that is only partly known may be spelled in two ways.
    let data = if types.is_vague(data) {
        Type::UNKNOWN
    } else {
        data
    };
    let (key, next) = (
        (may_be_port, name, data, capacity),
        PipeId(models.graph.contracts.pipes.len()),
    );
    let numbering = &mut models.cpp.launches().contracts.pipes;
    let id = *numbering.entry(key).or_insert(next);
    if id == next {
        let name = models.tables().show_type(name);
        (models.graph.contracts.pipes).push(Pipe { name, may_be_port });
    }
    Some(id)
}
