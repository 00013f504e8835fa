//! The source text of the call that constructs a buffer or an accessor.

use syclcheck_front::preprocess::Token;
use syclcheck_graph::{Role, Spelling, SpellingForm};

use super::tokens::{Code, Tokens, is_name, modifies};
use crate::Edit;
use crate::rules::Context;

pub(super) struct Call<'a> {
    pub code: &'a Code<'a>,
    pub spelling: &'a Spelling,
    pub open: usize,
    pub close: usize,
    pub arguments: Vec<(Role, Tokens)>,
}

impl<'a> Call<'a> {
    /// None if a macro, a pack or an `#if` affects the argument list.
    pub fn new(code: &'a Code<'a>, spelling: &'a Spelling) -> Option<Self> {
        let brackets = code.tokens_of(spelling.brackets)?;
        let (open, close) = (brackets.start, code.closer(brackets.start)?);
        if close + 1 != brackets.end || code.is_conditional(&brackets) {
            return None;
        }
        // Commas also occur in template arguments, so only a comma that a known argument follows is
        // a separator.
        let mut starts = spelling.arguments.iter().peekable();
        let mut arguments: Vec<(Role, Tokens)> = Vec::new();
        for part in code.split(open + 1..close, ",") {
            let bytes = code.bytes(&part);
            match starts.next_if(|(_, span)| bytes.contains(&(span.start as usize))) {
                Some((role, _)) => arguments.push((*role, part)),
                None => arguments.last_mut()?.1.end = part.end,
            }
        }
        let is_pack = |(_, tokens): &(Role, Tokens)| code.slice(tokens).ends_with("...");
        (starts.next().is_none() && !arguments.iter().any(is_pack)).then_some(Call {
            code,
            spelling,
            open,
            close,
            arguments,
        })
    }

    pub fn form(&self) -> SpellingForm {
        self.spelling.form
    }

    pub fn argument(&self, role: Role) -> Option<Tokens> {
        let mut arguments = self.arguments.iter();
        Some(arguments.find(|(other, _)| *other == role)?.1.clone())
    }

    pub fn template_argument(&self, position: usize) -> Option<Tokens> {
        (self.code).tokens_of(*self.spelling.template_arguments.get(position)?)
    }

    pub fn head(&self) -> Option<Tokens> {
        self.code.tokens_of(self.spelling.head?)
    }

    pub fn append(&self, text: &str) -> Option<Edit> {
        let (_, last) = self.arguments.last()?;
        Some(self.code.insert_after(last.end - 1, format!(", {text}")))
    }

    /// Removes an argument with the comma before it, so it can't remove the first.
    pub fn remove(&self, role: Role) -> Option<Edit> {
        let position = self
            .arguments
            .iter()
            .position(|(other, _)| *other == role)?;
        let before = self.code.bytes(&self.arguments[position.checked_sub(1)?].1);
        let argument = self.code.bytes(&self.arguments[position].1);
        Some(self.code.edit(before.end..argument.end, ""))
    }

    /// The opening bracket and the class of a property list that is constructed inline with deduced
    /// types.
    pub fn inline_list(&self) -> Option<(usize, &'a str)> {
        let list = self.argument(Role::Properties)?;
        let open = self
            .code
            .opener(list.end - 1)
            .filter(|&at| at > list.start)?;
        let class = self.code.before(open, 1);
        (class.ends_with("property_list") && is_path(self.code, list.start..open))
            .then_some((open, class))
    }

    /// Adds a property at the front of an [`Call::inline_list`].
    pub fn add_to_list(&self, open: usize, property: &str) -> Edit {
        let is_empty = self.code.closer(open) == Some(open + 1);
        let comma = if is_empty { "" } else { ", " };
        self.code.insert_after(open, format!("{property}{comma}"))
    }
}

/// Whether the tokens are just a name, qualified or not.
pub(super) fn is_path(code: &Code, tokens: Tokens) -> bool {
    let words = code.words(tokens);
    !words.is_empty() && words.iter().all(|&word| word == "::" || is_name(word))
}

/// Whether the expression can be dropped, repeated or moved: it calls only functions without side
/// effects.
pub(super) fn is_pure(cx: &Context, code: &Code, tokens: Tokens) -> bool {
    const HARMLESS: [&str; 11] = [
        "range",
        "id",
        "size",
        "data",
        "get_range",
        "begin",
        "end",
        "get",
        "sizeof",
        "min",
        "max",
    ];
    let macros = cx.definitions.macro_bodies(code.symbols(tokens.clone()));
    let calls = |pair: &[Token]| is_name(&pair[0].text) && pair[1].text == "(";
    if macros.iter().any(|token| modifies(&token.text)) || macros.windows(2).any(calls) {
        return false;
    }
    let is_harmless =
        |callee: &str| HARMLESS.contains(&callee) && !cx.definitions.defines(callee.into());
    tokens.clone().all(|at| match code.at(at) {
        word if modifies(word) || word == "new" => false,
        "(" if at > tokens.start => match code.before(at, 1) {
            ">" => matches!(code.before(at, 4), "range" | "id" | "static_cast"),
            callee if is_name(callee) => is_harmless(callee),
            other => !matches!(other, ")" | "]"),
        },
        _ => true,
    })
}

/// The opening bracket, if the tokens visibly construct a `range` or an `id`.
pub(super) fn constructs(code: &Code, tokens: &Tokens, class: &str) -> Option<usize> {
    let open = (code.opener(tokens.end.checked_sub(1)?)).filter(|&at| at > tokens.start)?;
    let name_end = if code.before(open, 1) == ">" {
        open.checked_sub(3)?
    } else {
        open
    };
    (code.before(name_end, 1) == class && is_path(code, tokens.start..name_end)).then_some(open)
}
