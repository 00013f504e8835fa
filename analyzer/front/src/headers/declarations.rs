//! Picks class declarations out of tokens.
//!
//! It needs no parse, so macros from headers that were not read do no harm.

use rustc_hash::FxHashSet;

use crate::preprocess::{Symbol, Token, TokenKind};
use crate::source::Span;

/// No real class head or template parameter list has more tokens.
const LONGEST_HEAD: usize = 512;
/// Scopes nested deeper than this are not part of a library's interface.
const DEEPEST_SCOPE: usize = 16;

/// A class, class template or alias template; never a specialisation or a friend.
#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub(super) name: Symbol,
    pub(super) span: Span,
    /// The enclosing namespaces, outermost first and without inline ones.
    pub(super) namespaces: Vec<Symbol>,
    pub(super) enclosing_class: Option<Symbol>,
    /// `None` if the declaration is not a template.
    pub(super) parameters: Option<Vec<Parameter>>,
    pub(super) is_definition: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    /// The tokens before `=`. Never empty.
    pub(super) tokens: Vec<Token>,
}

/// `namespace a = b;`, or `using namespace b;` or `using b::queue;` in `a`.
pub(super) struct Link {
    /// `a`, from the outermost namespace.
    pub(super) from: Vec<Symbol>,
    /// `b`, as it is written but for inline namespaces.
    pub(super) to: Vec<Symbol>,
    /// The one name that a using-declaration brings.
    pub(super) only: Option<Symbol>,
    pub(super) is_alias: bool,
    /// The declaration's tokens, without the `;`.
    pub(super) tokens: Vec<Token>,
}

enum Scope {
    /// A namespace body, which opened this many names.
    Namespace(usize),
    Class(Symbol),
}

struct Reader<'a> {
    tokens: &'a [Token],
    scopes: Vec<Scope>,
    namespaces: Vec<Symbol>,
    found: Vec<Declaration>,
    links: Vec<Link>,
    inline_namespaces: FxHashSet<Symbol>,
}

pub(super) fn read(tokens: &[Token]) -> (Vec<Declaration>, Vec<Link>) {
    let mut reader = Reader {
        tokens,
        scopes: Vec::new(),
        namespaces: Vec::new(),
        found: Vec::new(),
        links: Vec::new(),
        inline_namespaces: FxHashSet::default(),
    };
    while !reader.tokens.is_empty() {
        reader.read_member();
    }
    (reader.found, reader.links)
}

impl Reader<'_> {
    /// Reads up to the next `;`, `{` or `}`.
    fn read_member(&mut self) {
        let is_end = |token: &Token| matches!(token.text.as_str(), ";" | "{" | "}");
        let length = self.tokens.iter().position(is_end);
        let (head, rest) = self.tokens.split_at(length.unwrap_or(self.tokens.len()));
        let end = rest.first().map_or("", |token| token.text.as_str());
        self.tokens = rest.get(1..).unwrap_or_default();
        let head = &head[head.len().saturating_sub(LONGEST_HEAD)..];
        let class = self.read_declaration(head, end == "{");
        match (end, class) {
            ("}", _) => {
                if let Some(Scope::Namespace(count)) = self.scopes.pop() {
                    self.namespaces.truncate(self.namespaces.len() - count);
                }
            }
            ("{", _) if self.scopes.len() + self.namespaces.len() >= DEEPEST_SCOPE => {
                self.skip_block()
            }
            ("{", Some(name)) => self.scopes.push(Scope::Class(name)),
            ("{", None) => match namespace_names(head) {
                Some(names) => {
                    let is_inline = head.iter().any(|token| token.text == "inline");
                    let written = head.last().map(|token| token.text);
                    self.inline_namespaces
                        .extend(written.filter(|it| is_inline && !names.contains(it)));
                    self.scopes.push(Scope::Namespace(names.len()));
                    self.namespaces.extend(names);
                }
                None => self.skip_block(),
            },
            _ if matches!(self.scopes.last(), Some(Scope::Class(_))) => {}
            _ => self.links.extend(self.link(head)),
        }
    }

    fn link(&self, head: &[Token]) -> Option<Link> {
        let text = |at: usize| head.get(at).map_or("", |token| token.text.as_str());
        let (start, is_alias, is_whole) = match [0, 1, 2].map(text) {
            ["namespace", _, "="] => (3, true, true),
            ["using", "namespace", _] => (2, false, true),
            ["using", _, "="] => (3, false, false),
            ["using", ..] => (1, false, false),
            _ => return None,
        };
        let names = head[start..]
            .iter()
            .filter(|it| it.kind == TokenKind::Identifier);
        let names = names.map(|token| token.text);
        let mut to: Vec<_> = names
            .filter(|it| !self.inline_namespaces.contains(it))
            .collect();
        let alias = is_alias.then(|| head[1].text);
        Some(Link {
            from: self.namespaces.iter().copied().chain(alias).collect(),
            only: to.pop_if(|_| !is_whole),
            to,
            is_alias,
            tokens: head.to_vec(),
        })
    }

    fn skip_block(&mut self) {
        let mut depth = 1;
        while depth > 0
            && let Some(token) = self.tokens.split_off_first()
        {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        }
    }

    /// Records what `head` declares, and returns its name.
    fn read_declaration(&mut self, head: &[Token], has_body: bool) -> Option<Symbol> {
        let is_keyword =
            |token: &Token| matches!(token.text.as_str(), "class" | "struct" | "using");
        let template = head.iter().position(|token| token.text == "template");
        let template = template.filter(|&at| !head[..at].iter().any(is_keyword));
        let (parameters, rest) = match template {
            Some(at) => {
                template_parameters(&head[at + 1..]).map(|(list, rest)| (Some(list), rest))?
            }
            None => (None, head),
        };
        let keyword = rest.iter().position(is_keyword)?;
        let is_alias = rest[keyword].text == "using";
        let is_other = |token: &Token| matches!(token.text.as_str(), "friend" | "enum" | "typedef");
        if rest[..keyword].iter().any(is_other) || (is_alias && parameters.is_none()) {
            return None;
        }
        let name = declared_name(&rest[keyword + 1..])?;
        self.found.push(Declaration {
            name: name.text,
            span: name.span,
            namespaces: self.namespaces.clone(),
            enclosing_class: match self.scopes.last() {
                Some(Scope::Class(class)) => Some(*class),
                _ => None,
            },
            parameters,
            is_definition: has_body || is_alias,
        });
        Some(name.text)
    }
}

/// The names that `head {` opens, if it opens a namespace or an equally transparent block.
fn namespace_names(head: &[Token]) -> Option<Vec<Symbol>> {
    let Some(keyword) = head.iter().rposition(|token| token.text == "namespace") else {
        let is_linkage = matches!(head, [.., last] if last.kind == TokenKind::String);
        let is_macro = matches!(head, [first, ..] if first.text.contains("NAMESPACE"));
        return (is_linkage || is_macro).then(Vec::new);
    };
    let words = &head[keyword.saturating_sub(1)..];
    let is_inline = words[0].text == "inline";
    let path = head[keyword + 1..].split(|token| token.text == "::");
    let names = path.filter_map(|part| match part {
        _ if is_inline => None,
        [first, ..] if first.text == "inline" => None,
        _ => Some(
            part.iter()
                .find(|it| it.kind == TokenKind::Identifier)?
                .text,
        ),
    });
    Some(names.take(DEEPEST_SCOPE).collect())
}

/// The declared name: the last word before the bases, past attributes and macros. `None` for a
/// specialisation.
fn declared_name(tokens: &[Token]) -> Option<Token> {
    let (mut name, mut depth) = (None, 0);
    for token in tokens {
        match token.text.as_str() {
            "(" | "[" => {
                name = name.filter(|_| token.text == "[");
                depth += 1;
            }
            ")" | "]" => depth -= 1,
            _ if depth > 0 => {}
            ":" | "=" | "final" => break,
            _ if token.kind == TokenKind::Identifier => name = Some(*token),
            _ => return None,
        }
    }
    name
}

/// Splits `< ... >` into parameters, and returns what follows it.
fn template_parameters(tokens: &[Token]) -> Option<(Vec<Parameter>, &[Token])> {
    let inside = tokens.split_first().filter(|(open, _)| open.text == "<")?.1;
    let mut parameters = Vec::new();
    let (mut start, mut equals) = (0, None);
    let (mut angles, mut brackets) = (1, 0);
    for (index, token) in inside.iter().enumerate() {
        let text = token.text.as_str();
        match text {
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets -= 1,
            _ if brackets > 0 => continue,
            "<" => angles += 1,
            ">" | ">>" => angles -= text.len() as i32,
            "=" if angles == 1 => equals = equals.or(Some(index)),
            _ => {}
        }
        if angles <= 0 || (angles == 1 && brackets == 0 && text == ",") {
            let split = equals.take().unwrap_or(index);
            parameters.extend((split > start).then(|| Parameter {
                tokens: inside[start..split].to_vec(),
            }));
            start = index + 1;
        }
        if angles <= 0 {
            return Some((parameters, &inside[start..]));
        }
    }
    None
}

impl Parameter {
    pub(super) fn span(&self) -> Span {
        let spans = self.tokens.iter().map(|token| token.span);
        spans.reduce(Span::to).unwrap_or_default()
    }

    pub(super) fn is_pack(&self) -> bool {
        self.has("...")
    }

    /// Whether this is a type parameter. `typename T::size_type N` is not.
    pub(super) fn is_type(&self) -> bool {
        (self.has("typename") || self.has("class")) && !self.has("template") && !self.has("::")
    }

    pub(super) fn is_integer(&self) -> bool {
        let is_word = |word: &str| {
            let keywords = ["int", "unsigned", "signed", "long", "short", "char", "auto"];
            keywords.contains(&word) || word.ends_with("_t") || word.ends_with("int")
        };
        let of_type = match self.tokens.as_slice() {
            [.., before, _name] if before.text != "::" => &self.tokens[..self.tokens.len() - 1],
            unnamed => unnamed,
        };
        let is_indirect = self.has("*") || self.has("&") || self.has("template");
        of_type.iter().any(|token| is_word(&token.text)) && !is_indirect && !self.has("double")
    }

    fn has(&self, text: &str) -> bool {
        self.tokens.iter().any(|token| token.text == text)
    }
}
