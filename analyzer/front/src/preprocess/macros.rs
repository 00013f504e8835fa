//! Macro definitions.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builtin::Builtin;
use super::lexed::{RawToken, tokenize};
use super::{Symbol, TokenKind};
use crate::source::FileId;

/// A macro as one unit knows it. Copies of a file share their `Macro`s.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) shared: Arc<Macro>,
    /// `None` for a predefined macro, and for `-D`.
    pub(super) file: Option<FileId>,
}

impl From<Macro> for Definition {
    fn from(in_no_file: Macro) -> Definition {
        Definition {
            shared: Arc::new(in_no_file),
            file: None,
        }
    }
}

impl Deref for Definition {
    type Target = Macro;

    fn deref(&self) -> &Macro {
        &self.shared
    }
}

#[derive(Debug)]
pub(super) struct Macro {
    pub(super) name: Symbol,
    /// `None` for an object-like macro. Counts `...` too.
    pub(super) parameter_count: Option<usize>,
    pub(super) is_variadic: bool,
    pub(super) body: Vec<Part>,
    /// Set if the preprocessor computes the value itself.
    pub(super) builtin: Option<Builtin>,
}

#[derive(Debug)]
pub(super) struct Part {
    pub(super) token: RawToken,
    pub(super) role: Role,
    /// The part follows `#`.
    pub(super) is_stringified: bool,
    /// The part precedes `##`.
    pub(super) is_pasted: bool,
}

#[derive(Debug)]
pub(super) enum Role {
    Literal,
    Parameter(usize),
    /// `__VA_OPT__` and what it encloses.
    Optional(Vec<Part>),
}

impl Macro {
    /// Parses the tokens after `#define`.
    pub(super) fn parse(tokens: &[RawToken]) -> Result<Macro, &'static str> {
        let (name, mut rest) = match tokens {
            [name, rest @ ..] if name.kind == TokenKind::Identifier => (name.text, rest),
            _ => return Err("the macro's name is missing"),
        };
        let mut parameters = None;
        if let [open, after @ ..] = rest
            && open.text == "("
            && !open.after_space
        {
            let close = after.iter().position(|token| token.text == ")");
            let close = close.ok_or("the macro's parameters lack their ')'")?;
            parameters = Some(Parameters::parse(&after[..close])?);
            rest = &after[close + 1..];
        }
        let is_variadic = parameters.as_ref().is_some_and(|list| list.is_variadic);
        Ok(Macro {
            name,
            parameter_count: parameters.as_ref().map(|list| list.indices.len()),
            is_variadic,
            body: parse_body(rest, parameters.as_ref(), is_variadic)?,
            builtin: None,
        })
    }

    /// Parses the value of `-D`.
    pub(super) fn from_flag(flag: &str) -> Result<Macro, &'static str> {
        let (name, value) = flag.split_once('=').unwrap_or((flag, "1"));
        Macro::parse(&tokenize(&format!("{name} {value}")))
    }

    pub(super) fn from_builtin(name: Symbol, builtin: Builtin) -> Macro {
        Macro {
            name,
            parameter_count: builtin.takes_argument().then_some(1),
            is_variadic: builtin.takes_argument(),
            body: Vec::new(),
            builtin: Some(builtin),
        }
    }
}

#[derive(Default)]
struct Parameters {
    indices: FxHashMap<Symbol, usize>,
    is_variadic: bool,
}

impl Parameters {
    fn parse(tokens: &[RawToken]) -> Result<Parameters, &'static str> {
        let mut list = Parameters::default();
        if tokens.is_empty() {
            return Ok(list);
        }
        for (index, parameter) in tokens.split(|token| token.text == ",").enumerate() {
            let (name, is_variadic) = match parameter {
                _ if list.is_variadic => return Err("a macro's parameter follows '...'"),
                [dots] if dots.text == "..." => ("__VA_ARGS__".into(), true),
                [name, dots] if dots.text == "..." => (name.text, true),
                [name] if name.kind == TokenKind::Identifier => (name.text, false),
                _ => return Err("a macro's parameter is not a name"),
            };
            if list.indices.insert(name, index).is_some() {
                return Err("two of the macro's parameters have one name");
            }
            list.is_variadic = is_variadic;
        }
        Ok(list)
    }
}

fn parse_body(
    mut tokens: &[RawToken],
    parameters: Option<&Parameters>,
    allows_optional: bool,
) -> Result<Vec<Part>, &'static str> {
    let mut parts: Vec<Part> = Vec::with_capacity(tokens.len());
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        if token.text == "##" && !rest.is_empty() {
            let left = parts.last_mut().ok_or("the macro starts with '##'")?;
            left.is_pasted = true;
            continue;
        }
        let role = match parameters.and_then(|list| list.indices.get(&token.text)) {
            Some(&index) => Role::Parameter(index),
            None if allows_optional && token.text == "__VA_OPT__" => {
                let close = closing_bracket(rest).ok_or("'__VA_OPT__' lacks its brackets")?;
                tokens = &rest[close + 1..];
                Role::Optional(parse_body(&rest[1..close], parameters, false)?)
            }
            None => Role::Literal,
        };
        let is_operand = !matches!(role, Role::Literal);
        let is_hash = |part: &mut Part| part.token.text == "#" && !part.is_stringified;
        let hash = parts.pop_if(|before| is_operand && is_hash(before));
        parts.push(Part {
            is_stringified: hash.is_some(),
            token: hash.map_or(*token, |hash| hash.token),
            role,
            is_pasted: false,
        });
    }
    Ok(parts)
}

/// Where the `(` that `tokens` start with is closed.
fn closing_bracket(tokens: &[RawToken]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    close.filter(|&close| close > 0)
}
