use super::{printed, printed_body};

/// Gives `test` a large stack, as the analysis has.
fn with_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{};", open.repeat(depth), close.repeat(depth))
}

#[test]
fn a_limit_is_named_and_the_file_goes_on() {
    with_stack(|| {
        for (open, middle, close, limit) in [
            ("(", "a", ")", "bracket nesting"),
            ("{", "", "}", "bracket nesting"),
            ("f([] {", "", ";})", "bracket nesting"),
            ("struct A {", "", "};", "bracket nesting"),
            ("a<", "b", "> ", "statement depth"),
            ("a + ", "a", "", "statement depth"),
            ("a = ", "a", "", "statement depth"),
            ("!", "a", "", "statement depth"),
            ("throw ", "a", "", "statement depth"),
            ("", "int a", "[1]", "statement depth"),
            ("if (a) b; else ", "c", "", "statement depth"),
            ("a + a + a + a + a + ", "a", "", "expression length"),
        ] {
            let body = nested(open, middle, close, 3000);
            let tree = printed(&format!("void f() {{ {body} }} int next;"));
            assert!(tree.contains(limit), "{open}{middle}{close}");
            assert!(tree.ends_with("let next: Int;"), "{open}{middle}{close}");
        }
        let namespaces = nested("namespace a {", "", "}", 3000);
        assert!(printed(&namespaces).contains("bracket nesting"));
    });
}

#[test]
fn long_real_code_fits() {
    with_stack(|| {
        for text in [
            nested("if (a) b; else ", "c", "", 900),
            nested("a << ", "a", "", 900),
            nested("(", "a", ")", 250),
            format!("int table[] = {{{}}};", "1, -2, {3.0f}, ".repeat(20_000)),
        ] {
            assert!(!printed_body(&text).contains("?["));
        }
    });
}
