//! The `.txt` files hold pairs of lines: C++, and after `=>` its printed tree.

mod limits;
mod print;
mod sharing;

use std::path::Path;
use std::sync::Arc;

use super::ast::{Declaration, ExprKind, FunctionBody, Signature, StatementKind, Unit};
use super::{Node, Parser};
use crate::preprocess::{Options, Pass, Preprocessor, Token};
use crate::source::{Overlay, Sources, Span};
use print::join;

fn preprocessor(files: &[(&str, &str)]) -> Preprocessor {
    let mut overlay = Overlay::in_memory();
    for (name, text) in files {
        overlay.insert(Path::new("/p").join(name), *text);
    }
    Preprocessor::new(Arc::new(Sources::new(overlay, "/p")))
}

fn tokens_of(preprocessor: &Preprocessor, name: &str) -> Vec<Token> {
    let file = preprocessor.sources().load(Path::new(name)).unwrap();
    let options = Options::default();
    preprocessor.run(file, &options, Pass::Host).tokens
}

fn tokens(text: &str) -> Vec<Token> {
    tokens_of(&preprocessor(&[("a.cpp", text)]), "a.cpp")
}

fn parse(text: &str) -> Unit {
    Parser::default().parse(&tokens(text))
}

fn printed(text: &str) -> String {
    join(&parse(text).declarations, " ")
}

fn printed_body(text: &str) -> String {
    let function = printed(&format!("void f() {{ {text} }}"));
    let body = function.strip_prefix("fn f() -> Void {");
    let body = body.and_then(|body| body.strip_suffix('}'));
    body.unwrap_or(&function).to_owned()
}

const DECLARATIONS: &str = include_str!("declarations.txt");
const STATEMENTS: &str = include_str!("statements.txt");

fn cases(table: &str) -> Vec<(&str, &str)> {
    let lines = table.lines();
    let lines: Vec<_> = lines
        .filter(|l| !l.is_empty() && !l.starts_with("//"))
        .collect();
    assert!(lines.len() > 1 && lines.len() % 2 == 0);
    let pairs = lines.chunks(2);
    pairs
        .map(|pair| (pair[0], pair[1].strip_prefix("=>").unwrap().trim()))
        .collect()
}

fn check(table: &str, print: fn(&str) -> String) {
    let mut wrong = String::new();
    for (source, expected) in cases(table) {
        let actual = print(source);
        if actual != expected {
            wrong += &format!("\n{source}\n=> {actual}\n   {expected} was expected\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn declarations() {
    check(DECLARATIONS, printed);
}

#[test]
fn statements() {
    check(STATEMENTS, printed_body);
}

#[test]
fn pragma_pack_reaches_the_classes_under_it() {
    let text = "#pragma pack(push, 2)\nstruct A { int a; };\n#pragma pack(pop)\nstruct B {};";
    assert_eq!(printed(text), "class A pack(2) {let a: Int;}; class B {};");
}

#[test]
fn attributes_are_listed_without_parsing_bodies() {
    let unit = parse(
        "[[using intel: a, b(1)]] void f() __attribute__((__c__(d), e)) {
           [[intel::ivdep(x), g]] for (;;) [=]() [[sycl::h(2)]] {};
         }",
    );
    let names: Vec<_> = unit.attributes.iter().map(|a| a.name.as_str()).collect();
    assert_eq!(names, ["a", "b", "c", "e", "ivdep", "g", "h"]);
}

#[test]
fn kernel_attributes_reach_their_functions_and_lambdas() {
    let unit = parse(
        "template <int N> [[sycl::reqd_work_group_size(N, 2 * N)]] void a();
         void b() __attribute__((sycl_explicit_simd)) {}
         void c() { [] [[intel::reqd_sub_group_size(8)]] () [[intel::sycl_explicit_simd]] {}; [] {}; }
         void unclosed() { if (x) {
         [[intel::sycl_explicit_simd]] void d() {}",
    );
    let mut found = Vec::new();
    let mut note = |signature: &Signature| {
        let all = signature.attributes.iter();
        let all: Vec<_> = all
            .map(|it| format!("{}/{}", it.name, it.arguments.len()))
            .collect();
        found.push(all.join(" "));
    };
    for declaration in &unit.declarations {
        let Declaration::Function(function) = &**declaration else {
            panic!("not a function");
        };
        note(&function.signature);
        if let FunctionBody::Present(body) = &function.body {
            for statement in &body.block().statements {
                Node::Statement(statement).walk(&mut |node| {
                    if let Node::Expr(expr) = node
                        && let ExprKind::Lambda(lambda) = &expr.kind
                    {
                        note(&lambda.signature);
                    }
                    true
                });
            }
        }
    }
    let simd = "sycl_explicit_simd/0";
    let both = "reqd_sub_group_size/1 sycl_explicit_simd/0";
    assert_eq!(
        found,
        ["reqd_work_group_size/2", simd, "", both, "", "", simd]
    );
}

#[test]
fn spans_cover_what_was_written() {
    let text = "void f() { static const A<B<int>> *a = (x + y) * z; }";
    let unit = parse(text);
    let Declaration::Function(function) = &*unit.declarations[0] else {
        panic!("no function");
    };
    let FunctionBody::Present(body) = &function.body else {
        panic!("no body");
    };
    let StatementKind::Declarations(declarations) = &body.block().statements[0].kind else {
        panic!("no declaration");
    };
    let Declaration::Variable(variable) = &declarations[0] else {
        panic!("no variable");
    };
    let slice = |span: Span| &text[span.start as usize..span.end as usize];
    let whole = "static const A<B<int>> *a = (x + y) * z;";
    assert_eq!(slice(variable.statement.unwrap()), whole);
    assert_eq!(slice(variable.span), whole.trim_end_matches(';'));
    assert_eq!(slice(variable.type_span), "const A<B<int>>");
    assert_eq!(slice(variable.name.span), "a");
    assert_eq!(slice(body.block().end), "}");
}

/// Every case with any one token dropped or doubled, and cut off after any token.
#[test]
fn damaged_code_never_panics() {
    let parser = Parser::default();
    let bodies = cases(STATEMENTS).into_iter();
    let bodies = bodies.map(|(body, _)| format!("void f() {{ {body} }}"));
    let declarations = cases(DECLARATIONS).into_iter();
    for text in bodies.chain(declarations.map(|(text, _)| text.to_owned())) {
        let tokens = tokens(&text);
        for at in 0..tokens.len() {
            let (before, through) = (&tokens[..at], &tokens[..=at]);
            let dropped = [before, &tokens[at + 1..]].concat();
            let doubled = [through, &tokens[at..]].concat();
            for damaged in [before, &dropped, &doubled] {
                join(&parser.parse(damaged).declarations, "");
            }
        }
    }
}
