//! The names that a source file may define for other files, read from its unexpanded tokens.
//!
//! No macro is expanded and every branch of an `#if` counts, so this is only a filter for the
//! analyzer.

use syclcheck_analyzer::preprocess::{RawLexer, Symbol, TokenKind};

#[derive(Debug, Default)]
pub(crate) struct Scan {
    pub names: Vec<Defined>,
    pub main: Main,
    /// The file declares a function or an `extern` variable.
    pub has_prototype: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Main {
    #[default]
    Absent,
    /// A `main` inside an `#if`.
    Conditional,
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Defined {
    /// `operator` for any operator, and the class's name for a destructor.
    pub name: Symbol,
    /// The class or namespace that is written before the name.
    pub qualifier: Option<Symbol>,
    pub is_function: bool,
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    is_name: bool,
}

#[derive(Default)]
struct Scanner<'a> {
    scan: Scan,
    /// The declaration so far. Of each pair of brackets it has only the opening one.
    words: Vec<Word<'a>>,
    /// How many brackets are open, other than those of named namespaces and of `extern "C"`.
    depth: usize,
    /// The `depth` at each open `#if`, which each of its branches starts from.
    conditionals: Vec<usize>,
}

impl Scan {
    pub fn of(text: &str) -> Scan {
        let lexer = RawLexer::new(text);
        let (mut scanner, mut follows_hash) = (Scanner::default(), false);
        for token in lexer.tokens().filter(|token| !token.is_comment()) {
            match token.in_directive {
                true if follows_hash && !token.starts_line => scanner.directive(token.text),
                true => {}
                false => scanner.word(Word {
                    text: token.text,
                    is_name: token.kind == Some(TokenKind::Identifier),
                }),
            }
            follows_hash = token.in_directive && token.starts_line;
        }
        scanner.scan
    }
}

impl<'a> Scanner<'a> {
    fn directive(&mut self, name: &str) {
        match name {
            "if" | "ifdef" | "ifndef" => self.conditionals.push(self.depth),
            "else" | "elif" | "elifdef" | "elifndef" => {
                self.depth = self.conditionals.last().copied().unwrap_or(self.depth)
            }
            "endif" => _ = self.conditionals.pop(),
            _ => {}
        }
    }

    fn word(&mut self, word: Word<'a>) {
        match (word.text, self.depth) {
            ("(" | "[" | "{", 1..) => self.depth += 1,
            (")" | "]" | "}", 1..) => self.depth -= 1,
            (_, 1..) => {}
            ("{", 0) => self.open_brace(word),
            ("(" | "[", 0) => {
                self.words.push(word);
                self.depth = 1;
            }
            ("}", 0) => self.words.clear(),
            (";", 0) => {
                self.words.push(word);
                self.end_declaration();
            }
            _ => self.words.push(word),
        }
    }

    fn has(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.text == text)
    }

    fn open_brace(&mut self, brace: Word<'a>) {
        let last = self.words.last().map_or("", |word| word.text);
        let is_namespace = self.has("namespace");
        if is_namespace || last.starts_with('"') {
            self.depth = usize::from(last == "namespace");
            return self.words.clear();
        }
        self.depth = 1;
        // These braces follow a constructor's first initializer, which had braces too.
        if self.words.first().is_none_or(|word| word.text == ",") {
            return self.words.clear();
        }
        let head = without_template_arguments(&self.words);
        let mut marks = head.iter().map(|word| word.text);
        if marks.find(|text| matches!(*text, "(" | "=")) == Some("(") {
            self.add_functions(&head);
            return self.words.clear();
        }
        // What follows a variable's first braces may be a long list of further ones.
        if self.words.len() > MAX_DECLARATION_WORDS {
            return self.end_declaration();
        }
        self.words.push(brace);
    }

    fn end_declaration(&mut self) {
        let head = without_template_arguments(&self.words);
        let has_value = self.has("=") || self.has("{");
        self.scan.has_prototype |= !has_value && (self.has("(") || self.has("extern"));
        if self.has("default") {
            self.add_functions(&head);
        } else if !["static", "typedef", "using"].iter().any(|it| self.has(it))
            && (has_value || !self.has("extern"))
        {
            self.add_variables(&head);
        }
        self.words.clear();
    }

    /// A macro's call before the function looks like a function too.
    fn add_functions(&mut self, head: &[Word]) {
        if self.has("static") {
            return;
        }
        let count = head.iter().take_while(|word| word.text != ":").count();
        for at in (1..count).filter(|&at| head[at].text == "(" && head[at - 1].is_name) {
            let defined = defined_at(head, at - 1, true);
            if defined.name == "main" && defined.qualifier.is_none() {
                self.scan.main = self.scan.main.max(match self.conditionals.is_empty() {
                    true => Main::Present,
                    false => Main::Conditional,
                });
            }
            self.scan.names.push(defined);
        }
    }

    /// A prototype looks like a variable with arguments.
    fn add_variables(&mut self, head: &[Word]) {
        let mut in_value = false;
        for (at, word) in head.iter().enumerate().skip(1) {
            let ends_name = matches!(word.text, "=" | ";" | "," | "[" | "{" | "(");
            if ends_name && head[at - 1].is_name && !in_value {
                self.scan.names.push(defined_at(head, at - 1, false));
            }
            in_value = word.text == "=" || in_value && word.text != ",";
        }
    }
}

/// Keeps the scan linear in the length of a declaration.
const MAX_DECLARATION_WORDS: usize = 256;

fn defined_at(head: &[Word], at: usize, is_function: bool) -> Defined {
    let qualifier = match head[..at] {
        [.., qualifier, Word { text: "::", .. }] if qualifier.is_name => {
            Some(qualifier.text.into())
        }
        _ => None,
    };
    Defined {
        name: head[at].text.into(),
        qualifier,
        is_function,
    }
}

/// Also drops a destructor's `~`, and what follows `operator`.
fn without_template_arguments<'a>(words: &[Word<'a>]) -> Vec<Word<'a>> {
    let (mut kept, mut depth): (Vec<Word>, usize) = (Vec::new(), 0);
    for &word in words {
        let last = kept.last();
        match word.text {
            text if text != "(" && last.is_some_and(|it| it.text == "operator") => {}
            "<" if depth > 0 || last.is_some_and(|it| it.is_name) => depth += 1,
            ">" | ">>" if depth > 0 => depth = depth.saturating_sub(word.text.len()),
            text if depth > 0 || text == "~" => {}
            _ => kept.push(word),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, is_function: bool) -> Vec<String> {
        let all = Scan::of(text).names.into_iter();
        all.filter(|it| it.is_function == is_function)
            .map(|it| match it.qualifier {
                Some(qualifier) => format!("{qualifier}::{}", it.name),
                None => it.name.to_string(),
            })
            .collect()
    }

    #[test]
    fn functions_are_found_in_namespaces_and_outside_their_classes() {
        let text = "namespace a::b { extern \"C\" { int f(int x) { g(); } } }
            template <class T = int> std::vector<T> C<T>::get() const { return {}; }
            C::C() : a{1}, b(2), c{3} {}  C::~C() = default;  bool C::operator<(C) {}
            template <> void h<int>() {}  void declared();
            static void hidden() {}  namespace { void unnamed() {} }  struct S { void inner() {} };";
        let expected = ["f", "C::get", "C::C", "C::C", "C::operator", "h"];
        assert_eq!(names(text, true), expected);
    }

    #[test]
    fn variables_are_found_unless_static_or_only_declared() {
        let text = "int a, b[2] = {1, c}, *d = &a; sycl::queue gpu::q{x}; extern int e;
            extern const int f = 1; static int g; std::map<int, int> C::h(3);";
        assert_eq!(names(text, false), ["a", "b", "d", "gpu::q", "f", "C::h"]);
    }

    #[test]
    fn each_branch_may_open_the_same_body() {
        let text = "#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}\nvoid g() {}";
        assert_eq!(names(text, true), ["f", "f", "g"]);
    }

    #[test]
    fn a_main_under_a_condition_is_told_apart() {
        let main = |text| Scan::of(text).main;
        assert_eq!(main("int main() {}"), Main::Present);
        assert_eq!(main("#ifdef T\nint main() {}\n#endif"), Main::Conditional);
        assert_eq!(main("// int main() {}\nint App::main() {}"), Main::Absent);
    }
}
