use super::*;

fn guessed_names(text: &str) -> Vec<&'static str> {
    let guesses = Project::of(text).run().guesses;
    guesses.iter().map(|guess| guess.name.as_str()).collect()
}

/// The tokens of a second pass that makes no guesses, with `HOLE` as `?`.
fn without_guesses(text: &str) -> String {
    let mut project = Project::of(text);
    project.options.doubt = project.run().doubt();
    joined(&project.run()).replace(&format!("@ {HOLE}"), "?")
}

#[test]
fn a_name_is_guessed_only_where_an_unread_header_may_define_it() {
    for (header, name, is_guessed) in [
        ("\"config.h\"", "DEBUG", true),
        ("\"config.h\"", "SYCL_EXT_ONEAPI_GRAPH", true),
        ("\"config.h\"", "__CUDACC__", false),
        ("\"config.h\"", "WIN32", false),
        ("<sycl/sycl.hpp>", "DEBUG", false),
        ("<sycl/sycl.hpp>", "M_TILE", false),
        ("<sycl/sycl.hpp>", "MAX", false),
        ("<sycl/sycl.hpp>", "O_CLOEXEC", false),
        ("<sycl/sycl.hpp>", "SYCL_IMPLEMENTATION_ACPP", false),
        ("<sycl/sycl.hpp>", "CL_VERSION_2_0", true),
        ("<version>", "__cpp_lib_span", true),
        ("<fcntl.h>", "O_CLOEXEC", true),
        ("<fcntl.h>", "LOG_LEVEL", false),
        ("<sys/param.h>", "MAX", true),
        ("<oneapi/mkl.hpp>", "__INTEL_MKL__", true),
        ("<linux/version.h>", "KERNEL_VERSION", true),
    ] {
        let text = format!("#include {header}\n#ifdef {name}\nrun();\n#endif");
        let expected = Vec::from_iter(is_guessed.then_some(name));
        assert_eq!(guessed_names(&text), expected, "{header} {name}");
    }
}

#[test]
fn no_guess_is_needed_where_the_missing_header_changes_nothing() {
    for text in [
        "#ifdef A\nrun();\n#endif\n#include \"config.h\"",
        "#include \"config.h\"\n#undef A\n#ifdef A\nrun();\n#endif",
        "#include \"config.h\"\n#if defined(A) && defined(_WIN32)\nrun();\n#endif",
        "#include \"config.h\"\n#ifndef GUARD\n#define GUARD\nrun();\n#endif",
        "#include \"config.h\"\n#if A\nputs(\"a\");\n#elif B\nputs(\"b\");\n#endif",
    ] {
        assert_eq!(guessed_names(text), [""; 0], "{text}");
    }
}

#[test]
fn a_guessed_branch_is_read_unless_it_is_doubted() {
    for (branches, after, guessed, doubted) in [
        ("a.f(1);\n#else\nb++;", "", "b ++ ;", "@ ( @ a f b ) ;"),
        ("SYNC;\n#else\nb++;", "", "b ++ ;", "? ;"),
        (
            "#else\n#define N (2 * 4)",
            "N",
            "( 2 * 4 )",
            "__unknown_value",
        ),
        ("#else\n#define REAL float", "REAL", "float", "REAL"),
        (
            "#define DO(x) x\n#else\n#define DO(x)",
            "DO(a);",
            ";",
            "? DO ( a ) ;",
        ),
    ] {
        let text = format!("#include \"config.h\"\n#if VERSION >= 3\n{branches}\n#endif\n{after}");
        assert_eq!(joined(&Project::of(&text).run()), guessed, "{text}");
        assert_eq!(without_guesses(&text), doubted, "{text}");
    }
}

#[test]
fn a_reached_error_puts_the_flags_in_doubt() {
    let text = "#if MODE == 1\na++;\n#endif\n#ifndef MODE\n#error no mode\n#endif";
    assert_eq!(without_guesses(text), "@ ( @ a ) ;");
    assert_eq!(without_guesses("f() {\n#error no\n}"), "f ( ) { ? ; }");
}
