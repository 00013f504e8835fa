//! Which `goto`s can be followed: those that jump forward, to a label of an enclosing block.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Statement, StatementKind, Symbol};

/// Each label nests the evaluation one level deeper.
const MAX_LABELS: usize = 16;

pub(super) fn label_of(statement: &Statement) -> Option<Symbol> {
    match statement.kind {
        StatementKind::Label(name) => Some(name),
        _ => None,
    }
}

/// The first statement that jumps to a label among these. None unless each label has a jump, and
/// all jumps go forward and pass no declaration.
pub(super) fn first_forward_jump(statements: &[Statement]) -> Option<usize> {
    let positions = statements.iter().enumerate();
    let labels = positions.filter_map(|(at, statement)| Some((at, label_of(statement)?)));
    let labels: Vec<(usize, Symbol)> = labels.collect();
    let &(last, _) = labels.last().filter(|_| labels.len() <= MAX_LABELS)?;
    let mut first = last;
    for (at, name) in labels {
        let jumps = |statement: &Statement| jumps_to(statement, name);
        if statements[at..].iter().any(jumps) {
            return None;
        }
        first = first.min(statements[..at].iter().position(jumps)?);
    }
    let declares = |it: &Statement| matches!(it.kind, StatementKind::Declarations(_));
    (!statements[first..last].iter().any(declares)).then_some(first)
}

fn jumps_to(statement: &Statement, label: Symbol) -> bool {
    Node::Statement(statement).any(&mut |node| match node {
        Node::Statement(it) => matches!(it.kind, StatementKind::Goto(Some(name)) if name == label),
        _ => false,
    })
}
