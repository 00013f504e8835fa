//! Finds the conditionals in which two builds of a file may differ.

use std::ops::Range;

use super::super::header_names::{HeaderKind, classify};
use super::super::lexed::{Directive, LexedFile, RawToken};
use super::super::resolve::HeaderName;
use super::{DefinitionKind, bytes_of, code, definitions, is_identifier};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conditional {
    /// The bytes from the `#if` to the end of its `#endif`.
    pub bytes: Range<u32>,
    /// One of its branches includes a header that may be the project's.
    pub includes_header: bool,
}

/// Keeps the work for a long chain of `#elif`s linear.
const MAX_HARMLESS_TOKENS: usize = 256;

const DEVICE_PASS: &str = "__SYCL_DEVICE_ONLY__";

/// The words of a statement that only prints literals.
const PRINTING: &str = "std cout cerr clog endl flush printf fprintf puts fflush stdout stderr";

/// The words of a statement that only makes the libraries' namespaces known.
const NAMESPACES: &str = "using namespace std cl sycl";

/// The words around a device selector.
const SELECTING: &str = "auto const cl sycl ext intel INTEL altera";

const SELECTORS: &str = "default_selector cpu_selector gpu_selector accelerator_selector \
    host_selector fpga_selector fpga_emulator_selector fpga_simulator_selector";

pub(super) fn find(lexed: &LexedFile) -> Vec<Conditional> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(opening) = lexed.directives.get(next) {
        let first = next;
        next += 1;
        if !matches!(lexed.line(opening).0, "if" | "ifdef" | "ifndef") {
            continue;
        }
        let last = last_directive(lexed, first);
        if is_decided(lexed, first, last) {
            continue;
        }
        next = last + 1;
        let directives = &lexed.directives[first..=last];
        let tokens = opening.tokens.start..lexed.directives[last].tokens.end;
        let includes_header = directives.iter().any(|it| includes_own_header(lexed, it));
        if may_touch_data(lexed, first, last) {
            let (start, end) = (&lexed.tokens[tokens.start], &lexed.tokens[tokens.end - 1]);
            found.push(Conditional {
                bytes: bytes_of(start).start..bytes_of(end).end,
                includes_header,
            });
        }
    }
    found
}

/// Whether the branch that this directive opens, and those after it, are short and don't touch the
/// program's data.
pub(in crate::preprocess) fn is_harmless(lexed: &LexedFile, first: usize) -> bool {
    let start = lexed.directives[first].tokens.start;
    let is_near = |&index: &usize| {
        (lexed.directives.get(index)).is_some_and(|it| it.tokens.end - start <= MAX_HARMLESS_TOKENS)
    };
    let next =
        |&index: &usize| Some(lexed.directives.get(index)?.branch_end).filter(|&next| next > index);
    let mut branches = std::iter::successors(Some(first), next).take_while(is_near);
    let last = branches.find(|&index| lexed.line(&lexed.directives[index]).0 == "endif");
    last.is_some_and(|last| !may_touch_data(lexed, first, last))
}

/// Whether this directive opens a two-branch conditional, with no directive inside, that defines
/// functions which code may call without naming them: a destructor, a specialization, or an
/// overload that only one branch has.
pub(in crate::preprocess) fn may_define_implicit_callee(lexed: &LexedFile, first: usize) -> bool {
    let keyword = |index| lexed.directives.get(index).map(|it| lexed.line(it).0);
    let (last, has_else) = match [first, first + 1, first + 2].map(keyword) {
        [Some("if" | "ifdef" | "ifndef"), Some("endif"), _] => (first + 1, false),
        [Some("if" | "ifdef" | "ifndef"), Some("else"), Some("endif")] => (first + 2, true),
        _ => return false,
    };
    let (start, end) = (
        lexed.directives[first].tokens.start,
        lexed.directives[last].tokens.start,
    );
    let [from, to] = [start, end].map(|index| bytes_of(&lexed.tokens[index]).start);
    let all = definitions(lexed);
    let declarations = &all[..all.partition_point(|it| it.kind != DefinitionKind::Macro)];
    let before = declarations.partition_point(|it| it.bytes.start < from);
    let mut inside = declarations[before..]
        .iter()
        .take_while(|it| it.bytes.start < to);
    let is_unnamed_callee = |[a, b, c]: &[RawToken; 3]| {
        let words = (a.text.as_str(), b.text.as_str(), c.text.as_str());
        matches!(words, ("~", _, "(") | ("template", "<", ">"))
    };
    inside.any(|it| matches!(it.kind, DefinitionKind::Function(_)))
        && (!has_else
            || lexed.tokens[start..end]
                .array_windows()
                .any(is_unnamed_callee))
}

fn may_touch_data(lexed: &LexedFile, first: usize, last: usize) -> bool {
    let tokens = lexed.directives[first].tokens.start..lexed.directives[last].tokens.end;
    let brings_names = |it: &Directive| {
        matches!(lexed.line(it).0, "define" | "undef") || includes_own_header(lexed, it)
    };
    let inside: Vec<_> = code(lexed, tokens).collect();
    let mut statements = inside.split_inclusive(|token| token.text == ";");
    lexed.directives[first..=last].iter().any(brings_names) || !statements.all(touches_no_data)
}

/// The `#endif`, or where that is missing, the file's last directive.
fn last_directive(lexed: &LexedFile, mut index: usize) -> usize {
    while let Some(branch) = lexed.directives.get(index) {
        if lexed.line(branch).0 == "endif" || branch.branch_end == index {
            return index;
        }
        index = branch.branch_end;
    }
    lexed.directives.len() - 1
}

/// Whether the conditional is an include guard, or a lone test of 0, 1 or the pass. Both passes are
/// analysed.
fn is_decided(lexed: &LexedFile, first: usize, last: usize) -> bool {
    let opening = &lexed.directives[first];
    let words = |tokens: &[RawToken]| Vec::from_iter(tokens.iter().map(|it| it.text.as_str()));
    let (name, operands) = lexed.line(opening);
    let tested = match (name, &words(operands)[..]) {
        (
            "if",
            &["0" | "1" | DEVICE_PASS]
            | &["defined", DEVICE_PASS]
            | &["defined", "(", DEVICE_PASS, ")"]
            | &["!", "defined", "(", DEVICE_PASS, ")"],
        )
        | ("ifdef" | "ifndef", &[DEVICE_PASS]) => {
            let next = lexed.directives.get(opening.branch_end);
            return next.is_some_and(|next| matches!(lexed.line(next).0, "else" | "endif"));
        }
        ("ifndef", &[tested])
        | ("if", &["!", "defined", tested] | &["!", "defined", "(", tested, ")"]) => tested,
        _ => return false,
    };
    let Some(second) = lexed.directives.get(first + 1) else {
        return false;
    };
    let (name, operands) = lexed.line(second);
    let closing = &lexed.directives[last].tokens;
    // `#ifndef N`, `#define N 1` and `#endif` alone give a default, which a build may override.
    name == "define"
        && matches!(words(operands)[..], [defined] | [defined, "1"] if defined == tested)
        && opening.branch_end == last
        && second.tokens.end < closing.start
        && closing.end == lexed.tokens.len()
        && code(lexed, 0..second.tokens.start).next().is_none()
}

fn includes_own_header(lexed: &LexedFile, directive: &Directive) -> bool {
    let (name, operands) = lexed.line(directive);
    matches!(name, "include" | "include_next" | "import") && {
        let written: String = operands.iter().map(|token| token.text.as_str()).collect();
        HeaderName::parse(&written).is_none_or(|it| classify(&it.path) == HeaderKind::Other)
    }
}

/// Whether it is a whole statement that prints literals, names a namespace, or declares a selector.
fn touches_no_data(statement: &[&RawToken]) -> bool {
    let names = || (statement.iter().filter(|it| is_identifier(it))).map(|it| it.text.as_str());
    let is_in = |list: &str, name: &str| list.split_ascii_whitespace().any(|word| word == name);
    let is_selector = |name: &str| is_in(SELECTORS, name.strip_suffix("_v").unwrap_or(name));
    let declares_selector = || {
        let others = names().filter(|name| !is_selector(name) && !is_in(SELECTING, name));
        names().any(is_selector) && others.count() <= 1
    };
    let balance = |token: &&RawToken| i32::from(token.text == "{") - i32::from(token.text == "}");
    statement.last().is_some_and(|last| last.text == ";")
        && statement.first().is_some_and(|first| is_identifier(first))
        && statement.iter().map(balance).sum::<i32>() == 0
        && (names().all(|name| is_in(PRINTING, name))
            || names().all(|name| is_in(NAMESPACES, name))
            || declares_selector())
}
