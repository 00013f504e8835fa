use std::sync::Arc;

use super::{Parser, join, preprocessor, tokens_of};

#[test]
fn a_header_is_parsed_once_for_each_expansion() {
    let files = preprocessor(&[
        ("h.hpp", "int same() { return 1; }\nint differs = N;"),
        ("a.cpp", "#define N 1\n#include \"h.hpp\"\nint a;"),
        ("b.cpp", "#define N 2\n#include \"h.hpp\"\nint b;"),
    ]);
    let parser = Parser::default();
    let parse = |name| parser.parse(&tokens_of(&files, name)).declarations;
    let (a, b) = (parse("a.cpp"), parse("b.cpp"));
    assert!(Arc::ptr_eq(&a[0], &b[0]));
    assert_eq!(join(&a[1..], " "), "let differs: Int = 1; let a: Int;");
    assert_eq!(join(&b[1..], " "), "let differs: Int = 2; let b: Int;");
    assert_eq!(Arc::strong_count(&a[2]), 1, "a main file is not kept");
}
