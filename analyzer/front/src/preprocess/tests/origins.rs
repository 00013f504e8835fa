use super::*;
use crate::source::Span;

const TEXT: &str = "#define INNER(x) [x]
#define OUTER(a, b) INNER(a) + b
#include <climits>
plain OUTER(one + two, three) INT_MAX";

fn span_of(project: &Project, text: &str) -> Span {
    let tokens = project.run().tokens;
    tokens.iter().find(|token| token.text == text).unwrap().span
}

#[test]
fn a_body_token_points_at_the_use_and_knows_its_spelling() {
    let project = Project::of(TEXT);
    let (sources, bracket) = (project.sources(), span_of(&project, "["));
    assert_eq!(sources.slice(bracket), "OUTER(one + two, three)");
    let spelled = sources.position(sources.spelling(bracket));
    assert_eq!((spelled.line, spelled.column), (1, 18));
    let chain = sources.macro_chain(bracket);
    let steps: Vec<_> = chain
        .iter()
        .map(|it| (it.name, sources.slice(it.place)))
        .collect();
    assert_eq!(steps, [("OUTER", "INNER"), ("INNER", "[")]);
    assert!(!sources.is_editable(bracket));
}

#[test]
fn an_argument_keeps_its_place_and_is_editable_by_itself() {
    let project = Project::of(TEXT);
    let sources = project.sources();
    let [plain, one, two, three] = ["plain", "one", "two", "three"].map(|it| span_of(&project, it));
    assert_eq!(sources.slice(sources.spelling(one)), "one");
    assert_eq!(sources.slice(one.to(two)), "one + two");
    assert!(sources.is_editable(plain) && sources.is_editable(one.to(two)));
    assert!(!sources.is_editable(one.to(three)));
}

#[test]
fn a_predefined_macro_is_spelled_at_its_use() {
    let project = Project::of(TEXT);
    let (sources, number) = (project.sources(), span_of(&project, "2147483647"));
    assert_eq!(sources.slice(sources.spelling(number)), "INT_MAX");
    assert_eq!(sources.macro_chain(number), []);
}

#[test]
fn runs_agree_and_copies_of_an_argument_differ() {
    let project = Project::of("#define TWICE(x) x x\nTWICE(a)");
    let tokens = project.run().tokens;
    assert_eq!(tokens, project.run_pass(Pass::Device).tokens);
    assert_ne!(tokens[0].span, tokens[1].span);
}

#[test]
fn copies_of_a_header_keep_their_own_places() {
    let project = Project::new(&[
        ("main.cpp", "#include \"a.h\"\nM\n#include \"b.h\"\nM"),
        ("a.h", "#define M x"),
        ("b.h", "#define M x"),
    ]);
    let sources = project.sources();
    let spelled_in = |token: &Token| sources.file(sources.spelling(token.span).file).name();
    assert_eq!(
        project
            .run()
            .tokens
            .iter()
            .map(spelled_in)
            .collect::<Vec<_>>(),
        ["a.h", "b.h"]
    );
}
