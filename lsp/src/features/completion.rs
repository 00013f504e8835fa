//! Completion inside property lists. Everything else is left to clangd.
//!
//! The list is unfinished while the user types in it, so it is found in the text, not in a tree.

use lsp_types::*;
use syclcheck_project::comments;

use super::properties::{self, Property};
use crate::client::Client;
use crate::text::{Text, is_word};

/// How far back the list's opening bracket is looked for.
const MAX_LIST_BYTES: usize = 4096;

pub fn complete(
    text: &Text,
    position: Position,
    client: Client,
    memories: impl FnOnce() -> Option<Vec<String>>,
) -> Option<Vec<CompletionItem>> {
    let offset = text.offset(position);
    let code = code_before(text.as_str(), offset)?;
    let before_word = code.trim_end_matches(is_word);
    let before_name = before_word.trim_end_matches(|it| is_word(it) || it == ':');
    let qualifier = &before_word[before_name.len()..];
    let before_item = before_name.trim_end();
    if !before_item.ends_with(['(', '{', '<', ',']) {
        return None;
    }
    let replaced = text.range(text.word(offset).start..offset);
    let (head, bracket) = enclosing(before_item)?;
    if takes_location(head) && qualifier.is_empty() {
        let memories = memories()?.into_iter().enumerate();
        return Some(memories.map(|it| memory(it, replaced)).collect());
    }
    let list = list(head, bracket)?.iter();
    let item = |it| property(it, qualifier, replaced, client.takes_snippets);
    Some(list.filter_map(item).collect())
}

/// The text that leads up to an offset, with blanks for comments. `None` inside a comment.
fn code_before(text: &str, offset: usize) -> Option<String> {
    let start = text.floor_char_boundary(offset.saturating_sub(MAX_LIST_BYTES));
    let mut code = text[start..offset].to_string();
    for comment in comments(&text[..offset]) {
        if comment.end == offset && !text[comment.clone()].ends_with("*/") {
            return None;
        }
        let range = comment.start.saturating_sub(start)..comment.end.saturating_sub(start);
        code.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    Some(code)
}

/// The innermost open bracket of the statement, with the text before it.
fn enclosing(code: &str) -> Option<(&str, char)> {
    let mut depth = 0_usize;
    for (at, character) in code.char_indices().rev() {
        match character {
            ';' => return None,
            '>' if code[..at].ends_with('-') => {}
            ')' | '}' | '>' => depth += 1,
            '(' | '{' | '<' if depth == 0 => return Some((code[..at].trim_end(), character)),
            '(' | '{' | '<' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn takes_location(head: &str) -> bool {
    let head = head.strip_suffix("::instance").unwrap_or(head);
    last_word(head).1 == "buffer_location"
}

/// The list may be a temporary, `property_list{`, or a variable, `property_list name = {`.
fn list(head: &str, bracket: char) -> Option<&'static [Property]> {
    let (before, last) = last_word(head.strip_suffix('=').unwrap_or(head));
    let of_type = |name| match (name, bracket) {
        ("accessor_property_list", '<') => Some(properties::ACCESSOR_TYPES),
        (_, '<') => None,
        ("accessor_property_list", _) => Some(properties::ACCESSOR),
        ("property_list", _) => Some(properties::RUN_TIME),
        ("properties", _) => Some(properties::EXPERIMENTAL),
        _ => None,
    };
    of_type(last_word(before).1).or_else(|| of_type(last))
}

fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.split_at(text.trim_end_matches(is_word).len())
}

/// `None` where it is not in the namespace that has been typed.
fn property(
    &(spelling, detail): &Property,
    qualifier: &str,
    replaced: Range,
    as_snippet: bool,
) -> Option<CompletionItem> {
    let whole = format!("::sycl::{spelling}");
    let (_, rest) = whole.split_once(&format!("::{}", qualifier.trim_start_matches(':')))?;
    let path = spelling.split(['<', '{', '(']).next()?;
    let name = last_word(path.trim_end_matches("::instance")).1;
    let is_snippet = as_snippet && rest.contains("$1");
    let new = match is_snippet {
        true => rest.to_string(),
        false => rest.replace("$1", ""),
    };
    Some(CompletionItem {
        label: name.into(),
        kind: Some(CompletionItemKind::PROPERTY),
        detail: Some(detail.into()),
        insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(replaced, new).into()),
        ..CompletionItem::default()
    })
}

fn memory((index, name): (usize, String), replaced: Range) -> CompletionItem {
    CompletionItem {
        label: format!("{index} ({name})"),
        kind: Some(CompletionItemKind::ENUM_MEMBER),
        detail: Some(format!("the board's memory {name}")),
        sort_text: Some(format!("{index:06}")),
        text_edit: Some(TextEdit::new(replaced, index.to_string()).into()),
        ..CompletionItem::default()
    }
}
