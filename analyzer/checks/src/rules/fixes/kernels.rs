//! Edits in and around a launch.

use syclcheck_graph::{Access, Accessor, CommandId, Role, Target};

use super::arguments::{Call, constructs};

use super::statements::{insert_before, statement_around};
use super::tokens::{Code, Tokens, is_name};
use crate::rules::Context;
use crate::{Edit, Fix};

fn accessor_of<'a>(cx: &Context<'a>, access: &Access) -> Option<&'a Accessor> {
    match access.target {
        Target::Accessor(id) => Some(&cx.graph[id]),
        Target::Region(_) => None,
    }
}

/// The position of the accessor's own name at the start of an access.
fn name_position(code: &Code, access: &Access, accessor: &Accessor) -> Option<usize> {
    let start = code.tokens_of(access.site.span)?.start;
    (Some(code.at(start)) == accessor.name.as_deref()).then_some(start)
}

pub(super) fn add_require(cx: &Context, code: &Code, id: CommandId, at: usize) -> Option<Fix> {
    let command = &cx.graph[id];
    let access = command.accesses.get(at)?;
    let accessor = accessor_of(cx, access)?;
    let used_at = name_position(code, access, accessor)?;
    let launch = statement_around(code, code.tokens_of(command.site.span)?.start)?;
    let handler = code.at(launch.start);
    let group = code.opener(launch.start)?;
    // The handler is a parameter of the function or lambda around the launch; a queue has no `require`.
    let is_handler = |at: usize| {
        matches!(code.at(at), "handler" | "auto") && code.words(at + 1..at + 3) == ["&", handler]
    };
    let parameters = code.opener(group.checked_sub(1)?)?..group;
    let is_handlers = parameters.clone().any(is_handler)
        && (code.words(parameters).contains(&"handler") || lies_in_submit(code, group));
    // `require` takes only accessors without compile-time properties.
    let is_plain = accessor.declared.properties().is_empty();
    let statement = format!("{handler}.require({});", code.at(used_at));
    (is_handlers && is_plain && launch.contains(&used_at)).then(|| Fix {
        title: format!("add `{}`", statement.trim_end_matches(';')),
        safe: false,
        edits: vec![insert_before(code, &launch, &statement)],
    })
}

fn lies_in_submit(code: &Code, position: usize) -> bool {
    (code.opener(position)).is_some_and(|call| code.before(call, 1) == "submit")
}

pub(super) fn remove_offset(
    cx: &Context,
    code: &Code,
    id: CommandId,
    positions: &[usize],
) -> Option<Fix> {
    let mut edits: Vec<Edit> = Vec::new();
    for &position in positions {
        let access = cx.graph[id].accesses.get(position)?;
        for edit in remove_from_subscript(code, access, accessor_of(cx, access)?)? {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    Some(Fix {
        title: "leave the offset out of the subscripts".into(),
        safe: false,
        edits,
    })
}

fn remove_from_subscript(code: &Code, access: &Access, accessor: &Accessor) -> Option<Vec<Edit>> {
    let start = name_position(code, access, accessor)?;
    let offset = Call::new(code, accessor.spelling.as_ref()?)?.argument(Role::Offset)?;
    let mut brackets = Vec::new();
    let mut at = start + 1;
    while code.at(at) == "[" && brackets.len() < accessor.offset.len() {
        brackets.push(at + 1..code.closer(at)?);
        at = code.skip(at);
    }
    let components = match constructs(code, &offset, "id") {
        Some(open) => code.split(open + 1..offset.end - 1, ","),
        None if code.at(offset.start) == "{" => code.split(offset.start + 1..offset.end - 1, ","),
        None => Vec::new(),
    };
    let wholes = [
        code.words(offset),
        vec![code.at(start), ".", "get_offset", "(", ")"],
    ];
    let mut edits = Vec::new();
    for (dimension, subscript) in brackets.iter().enumerate() {
        let mut spellings = Vec::new();
        if brackets.len() == 1 {
            spellings.extend(wholes.iter().cloned());
        }
        if brackets.len() == accessor.offset.len() {
            let index = ["0", "1", "2"].get(dimension)?;
            spellings.extend(
                wholes
                    .iter()
                    .map(|whole| [whole, &["[", index, "]"][..]].concat()),
            );
            spellings.extend(
                components
                    .get(dimension)
                    .map(|part| code.words(part.clone())),
            );
        }
        edits.extend(remove_term(code, subscript, &spellings));
    }
    (!edits.is_empty()).then_some(edits)
}

/// Removes one term from a sum, with its `+`.
fn remove_term(code: &Code, sum: &Tokens, spellings: &[Vec<&str>]) -> Option<Edit> {
    let terms = code.split(sum.clone(), "+");
    let is_sum = terms.iter().all(|term| binds_tighter_than_plus(code, term));
    let is_offset = |term: &Tokens| spellings.contains(&code.words(term.clone()));
    let position = terms.iter().position(is_offset).filter(|_| is_sum)?;
    let term = code.bytes(&terms[position]);
    Some(match (position.checked_sub(1), terms.get(position + 1)) {
        (Some(before), _) => code.edit(code.bytes(&terms[before]).end..term.end, ""),
        (None, Some(next)) => code.edit(term.start..code.bytes(next).start, ""),
        (None, None) => return None,
    })
}

fn binds_tighter_than_plus(code: &Code, term: &Tokens) -> bool {
    let outside = std::iter::successors(Some(term.start), |&at| Some(code.skip(at)));
    let mut words = outside
        .take_while(|&at| at < term.end)
        .map(|at| code.at(at));
    let is_tight = |word: &str| {
        is_name(word)
            || word.starts_with(|c: char| c.is_ascii_digit())
            || matches!(
                word,
                "(" | "[" | "{" | "." | "::" | "->" | "*" | "/" | "%" | "-"
            )
    };
    !term.is_empty() && words.all(is_tight)
}
