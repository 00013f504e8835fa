use super::*;

#[test]
fn punctuators_take_the_longest_match() {
    assert_eq!(
        expanded("a+++b<<=c->*d<=>e...f>>g.*h"),
        "a ++ + b <<= c ->* d <=> e ... f >> g .* h"
    );
    assert_eq!(expanded("v<::T> a<:1:> <%%>"), "v < :: T > a [ 1 ] { }");
    assert_eq!(expanded("%:define A(x) x%:%:1\nA(b)"), "b1");
}

#[test]
fn alternative_tokens_become_operators_but_paste_as_words() {
    assert_eq!(expanded("not a and b xor_eq c"), "! a && b ^= c");
    assert_eq!(expanded("#define F(op) fetch_##op\nF(and)"), "fetch_and");
}

#[test]
fn literals_are_one_token() {
    for literal in [
        "1'000'000ull",
        "0x1.8p-3f",
        ".5e+3",
        "10_km",
        r#"u8"a\"//b""#,
        r"L'\''",
        r#""a\\""#,
        r#""text"sv"#,
        "R\"x(a)\"\n#if\n)x\"",
        "größe",
        r"caf\u00e9",
    ] {
        assert_eq!(expanded(&format!("{literal};")), format!("{literal} ;"));
    }
    assert_eq!(expanded("#include <cinttypes>\n\"%\"PRIu64"), r#""%" "lu""#);
}

#[test]
fn comments_are_spaces() {
    assert_eq!(expanded("a/*/ b */c // d \\\n e\nf /* g */"), "a c f");
    assert_eq!(
        expanded("/* a */ # /* b\n */ define A 1 /*\n*/ 2\nA"),
        "1 2"
    );
    assert_eq!(expanded("a\u{a0}b\u{3000}c\u{feff}"), "a b c");
}

#[test]
fn continued_lines_are_joined_with_any_line_end() {
    for end in ["\n", "\r\n", "\r", " \n"] {
        let text = "#def\\$ine A x\\$y +\\$= 1$A lo\\$ng".replace('$', end);
        let project = Project::of(&text);
        assert_eq!(project.text(), "xy += 1 long");
        let last = project.run().tokens[3].span;
        assert_eq!(
            project.sources().slice(last),
            format!("lo\\{end}ng").replace("\rn", "\nn")
        );
    }
}

#[test]
fn an_open_quote_ends_with_its_line() {
    assert_eq!(expanded("#if 0\ndon't\n#endif\na"), "a");
    let kinds: Vec<_> = Project::of("\"open\nb @")
        .run()
        .tokens
        .iter()
        .map(|it| it.kind)
        .collect();
    assert_eq!(
        kinds,
        [TokenKind::Other, TokenKind::Identifier, TokenKind::Other]
    );
}
