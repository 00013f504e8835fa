//! Splits a file into its macros and declarations by brackets alone, so that every `#if` branch is
//! covered.
//!
//! Where the text is unclear, a definition gets too many names or none, and is not treated as a
//! function.

use std::ops::Range;

use super::super::Symbol;
use super::super::lexed::{LexedFile, RawToken};
use super::{bytes_of, code, is_identifier};

/// Scopes that nest deeper are not split.
const MAX_DEPTH: usize = 64;

/// The keywords that may stand where a declared name does.
const KEYWORDS: &str = "__attribute__ __declspec alignas auto bool catch char class const decltype \
    double enum explicit final float int long noexcept override requires short signed sizeof struct \
    throw try typename union unsigned void volatile";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub bytes: Range<u32>,
    /// The names that the definition may declare. If there are none, code may use it without naming
    /// it.
    pub names: Vec<Symbol>,
    /// The offsets of the names that have parameters, and so are declared here, not used.
    pub declarators: Vec<u32>,
    /// The index of the enclosing class among the file's definitions.
    pub class: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    /// A `#define` or an `#undef`.
    Macro,
    /// A function with a body.
    Function(Function),
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// Only code that contains this definition can call it: it is `static`, `inline`, a template,
    /// in an unnamed namespace or defined in its class.
    pub is_private: bool,
    pub is_template: bool,
    pub is_in_class_template: bool,
    pub is_virtual: bool,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    depth: usize,
    class: Option<usize>,
    is_private: bool,
    is_template: bool,
}

/// What has been seen of one declaration.
#[derive(Default)]
struct Head {
    function: Function,
    is_class: bool,
    is_enum: bool,
    is_operator: bool,
    /// An explicit instantiation, which uses its template.
    is_instantiation: bool,
    has_parameters: bool,
    /// The scan is after a variable's `=`.
    in_value: bool,
    /// The scan is after the `:` of a constructor or a class.
    in_list: bool,
}

struct Splitter<'a> {
    tokens: Vec<&'a RawToken>,
    /// For each token, the position after it, or after the brackets that it opens.
    after: Vec<usize>,
    found: Vec<Definition>,
}

pub(super) fn find(lexed: &LexedFile) -> Vec<Definition> {
    let tokens: Vec<_> = code(lexed, 0..lexed.tokens.len()).collect();
    let mut found = match pair_brackets(&tokens) {
        Some(after) => {
            let (found, all) = (Vec::new(), 0..tokens.len());
            let mut splitter = Splitter {
                tokens,
                after,
                found,
            };
            splitter.split(all, Scope::default());
            splitter.found
        }
        None => vec![Definition::unnamed(0..u32::MAX, None)],
    };
    for directive in &lexed.directives {
        if let ("define" | "undef", [name, ..]) = lexed.line(directive) {
            let last = &lexed.tokens[directive.tokens.end - 1];
            found.push(Definition {
                kind: DefinitionKind::Macro,
                bytes: bytes_of(name).start..bytes_of(last).end,
                names: vec![name.text],
                declarators: vec![bytes_of(name).start],
                class: None,
            });
        }
    }
    found
}

/// None where a bracket has no partner, as when two branches each open a body.
fn pair_brackets(tokens: &[&RawToken]) -> Option<Vec<usize>> {
    let (mut after, mut open) = (Vec::from_iter(1..=tokens.len()), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => after[open.pop()?] = at + 1,
            _ => {}
        }
    }
    open.is_empty().then_some(after)
}

impl Definition {
    fn unnamed(bytes: Range<u32>, class: Option<usize>) -> Definition {
        Definition {
            kind: DefinitionKind::Other,
            bytes,
            names: Vec::new(),
            declarators: Vec::new(),
            class,
        }
    }
}

impl Splitter<'_> {
    fn text(&self, at: usize) -> &'static str {
        self.tokens.get(at).map_or("", |token| token.text.as_str())
    }

    fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| {
            is_identifier(token) && !KEYWORDS.split_ascii_whitespace().any(|it| token.text == it)
        })
    }

    fn split(&mut self, tokens: Range<usize>, scope: Scope) {
        let mut at = tokens.start;
        while at < tokens.end {
            at = match (self.text(at), self.text(at + 1)) {
                (";", _) => at + 1,
                ("public" | "protected" | "private", ":") => at + 2,
                _ => self.declaration(at..tokens.end, scope),
            };
        }
    }

    fn split_body(&mut self, open: usize, scope: Scope) {
        let depth = scope.depth + 1;
        self.split(open + 1..self.after[open] - 1, Scope { depth, ..scope });
    }

    /// Adds the first declaration of these tokens, and returns the position after it.
    fn declaration(&mut self, tokens: Range<usize>, scope: Scope) -> usize {
        let index = self.found.len();
        self.found.push(Definition::unnamed(0..0, scope.class));
        let mut head = Head::default();
        let mut at = tokens.start;
        while at < tokens.end && self.text(at) != ";" {
            if let Some(open) = self.namespace_body(at).filter(|_| scope.depth < MAX_DEPTH) {
                let is_private = scope.is_private || self.text(open - 1) == "namespace";
                // What precedes the namespace, such as a macro, remains a definition of its own.
                self.found[index].bytes =
                    bytes_of(self.tokens[tokens.start]).start..bytes_of(self.tokens[at]).start;
                self.split_body(
                    open,
                    Scope {
                        is_private,
                        ..scope
                    },
                );
                return self.after[open];
            }
            if self.text(at) == "{" && self.is_function_body(at, &head) {
                at = self.after_handlers(self.after[at]);
                head.function.is_private |= scope.is_private || head.function.is_template;
                head.function.is_in_class_template |= scope.is_template;
                self.found[index].kind = DefinitionKind::Function(head.function);
                break;
            }
            at = self.read(at..tokens.end, index, &mut head, scope);
        }
        let at = at.min(tokens.end);
        let end = at + usize::from(self.text(at) == ";" && at < tokens.end);
        let definition = &mut self.found[index];
        definition.bytes =
            bytes_of(self.tokens[tokens.start]).start..bytes_of(self.tokens[end - 1]).end;
        if head.is_operator {
            definition.names.clear();
        }
        end
    }

    /// Consumes the first of these tokens, and returns the next position.
    fn read(&mut self, tokens: Range<usize>, index: usize, head: &mut Head, scope: Scope) -> usize {
        let at = tokens.start;
        match self.text(at) {
            "," if !head.in_list => head.in_value = false,
            _ if head.in_value => {}
            "template" if self.text(at + 1) == "<" => {
                head.function.is_template = true;
                return self.after_angles(at + 1..tokens.end);
            }
            "template" => head.is_instantiation = true,
            "operator" => {
                head.is_operator = true;
                let open = (at + 1..tokens.end).find(|&open| matches!(self.text(open), "(" | ";"));
                return open.unwrap_or(tokens.end);
            }
            "static" | "inline" => head.function.is_private = true,
            "virtual" | "override" | "final" => head.function.is_virtual = true,
            "class" | "struct" | "union" => head.is_class = true,
            "enum" => head.is_enum = true,
            "=" => head.in_value = true,
            ":" => head.in_list = true,
            "(" => head.has_parameters |= head.is_operator,
            "{" if head.is_enum => {
                let names = (at..self.after[at]).filter(|&inner| self.is_name(inner));
                let names: Vec<_> = names.map(|inner| self.tokens[inner].text).collect();
                self.found[index].names.extend(names);
            }
            "{" if head.is_class && !head.has_parameters && scope.depth < MAX_DEPTH => {
                let members = Scope {
                    class: Some(index),
                    is_private: true,
                    is_template: scope.is_template || head.function.is_template,
                    ..scope
                };
                self.split_body(at, members);
                head.in_list = false;
            }
            _ if self.is_name(at) && !head.in_list => return self.read_name(tokens, index, head),
            _ => {}
        }
        self.after[at]
    }

    fn read_name(&mut self, tokens: Range<usize>, index: usize, head: &mut Head) -> usize {
        let at = tokens.start;
        let has_arguments = self.text(at + 1) == "<";
        let next = match has_arguments {
            true => self.after_angles(at + 1..tokens.end),
            false => at + 1,
        };
        let (token, follower) = (self.tokens[at], self.text(next));
        head.function.is_in_class_template |=
            has_arguments && follower == "::" && head.function.is_template;
        if matches!(follower, "(" | "=" | "{" | ";" | "," | "[" | ":" | "final") {
            self.found[index].names.push(token.text);
        }
        if follower == "(" && !head.is_instantiation {
            head.has_parameters = true;
            self.found[index].declarators.push(bytes_of(token).start);
        }
        next
    }

    fn is_function_body(&self, open: usize, head: &Head) -> bool {
        let starts_initializer =
            || self.is_name(open - 1) || matches!(self.text(open - 1), ">" | ">>");
        head.has_parameters && !head.in_value && !(head.in_list && starts_initializer())
    }

    /// The `{` of a namespace or of `extern "C"` that starts here.
    fn namespace_body(&self, at: usize) -> Option<usize> {
        let open = match self.text(at) {
            "namespace" => {
                (at + 1..).find(|&next| !self.is_name(next) && self.text(next) != "::")?
            }
            "extern" if self.text(at + 1).starts_with('"') => at + 2,
            _ => return None,
        };
        (self.text(open) == "{").then_some(open)
    }

    /// Skips the `catch` clauses of a function's `try` block.
    fn after_handlers(&self, mut at: usize) -> usize {
        while self.text(at) == "catch"
            && self.text(at + 1) == "("
            && self.text(self.after[at + 1]) == "{"
        {
            at = self.after[self.after[at + 1]];
        }
        at
    }

    /// The position after the `>` that closes the first token, or else of the next `;` or `{`.
    fn after_angles(&self, tokens: Range<usize>) -> usize {
        let (mut at, mut depth) = (tokens.start, 0);
        while at < tokens.end && !matches!(self.text(at), ";" | "{") {
            depth += match self.text(at) {
                "<" => 1,
                ">" => -1,
                ">>" => -2,
                _ => 0,
            };
            at = self.after[at];
            if depth <= 0 {
                break;
            }
        }
        at
    }
}
