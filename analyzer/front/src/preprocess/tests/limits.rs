use super::*;

fn assert_aborts(files: &[(&str, &str)], limit: &str) {
    let unit = Project::new(files).run();
    assert!(unit.aborted && unit.tokens.is_empty());
    let problem = unit.problems.last().unwrap();
    assert!(
        problem.kind == ProblemKind::Limit && problem.message.contains(limit),
        "{problem:?}"
    );
}

#[test]
fn endless_includes() {
    assert_aborts(
        &[("m.cpp", "#include \"m.cpp\"\n#include \"m.cpp\"")],
        "include depth",
    );
}

#[test]
fn a_long_header_many_times() {
    let main = "#include \"a.h\"\n".repeat(500);
    let line = "#pragma ".to_owned() + &"x ".repeat(10_000);
    assert_aborts(&[("m.cpp", &main), ("a.h", &line)], "translation unit size");
    let guarded = format!("#ifndef A\n#define A\n{line}\na\n#endif");
    assert_eq!(
        Project::new(&[("m.cpp", &main), ("a.h", &guarded)]).text(),
        "a"
    );
}

#[test]
fn text_that_doubles() {
    let definitions = "#define P(x) x##x\n#define D(x) P(x)\n";
    let text = format!("{definitions}{}a{}", "D(".repeat(60), ")".repeat(60));
    assert_aborts(&[("m.cpp", &text)], "macro expansion");
}

/// Passes `words` words through 2^(`levels` + 1) macro calls.
fn rescanning(levels: usize, words: usize) -> String {
    let level = |n| format!("#define E{}(...) E{n}(E{n}(__VA_ARGS__))\n", n + 1);
    let definitions: String = (0..levels).map(level).collect();
    let words = "a ".repeat(words);
    format!("#define E0(...) __VA_ARGS__\n{definitions}E{levels}({words})")
}

#[test]
fn arguments_that_are_rescanned_often() {
    let unit = Project::of(&rescanning(9, 2_500)).run();
    assert!(!unit.aborted);
    assert_eq!(unit.tokens.len(), 2_500);
}

#[test]
fn a_long_token_many_times() {
    let text = format!("#define L {}\n{}", "a".repeat(10_000), "L ".repeat(10_000));
    assert_aborts(&[("m.cpp", &text)], "expanded size");
}

#[test]
fn deep_macros() {
    let nested = format!("#define I(x) x\n{}{}", "I(".repeat(300), ")".repeat(300));
    assert_aborts(&[("m.cpp", &nested)], "nesting");
    let chain: String = (0..2000)
        .map(|n| format!("#define M{n} M{}\n", n + 1))
        .collect();
    assert_aborts(&[("m.cpp", &(chain + "M0"))], "macro depth");
}

#[test]
fn a_deep_condition_is_false() {
    let (_, message) = with_problem(&format!("#if {}1\n#endif", "(!".repeat(5000)));
    assert!(message.contains("nesting limit"), "{message}");
}

/// Random strings of fragments, from a fixed seed.
#[test]
fn any_text_gives_spans_inside_the_file() {
    let fragments: Vec<_> = "\n#define F(a,...) |\n#define G |\n#if |\n#elif |\n#else\n|\n#endif\n|\
        \n#include |\n#pragma pack(|\n|F(|F|G|a|(|)|)|,|#|##|__VA_ARGS__|__VA_OPT__(|defined |\
        __has_include(|_Pragma(|__pragma(|pop|\"|'|R\"(|\\|\\\n|/*|*/|//|<|>|0x|1|/|?|:|é|\u{3000}| "
        .split('|')
        .collect();
    let mut state = 1u64;
    let mut fragment = || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        fragments[(state >> 33) as usize % fragments.len()]
    };
    for _ in 0..3000 {
        let text: String = (0..40).map(|_| fragment()).collect();
        let project = Project::of(&text);
        let unit = project.run();
        let spans = unit.tokens.iter().map(|it| it.span);
        for span in spans.chain(unit.problems.iter().map(|it| it.span)) {
            let spelled = project.sources().spelling(span);
            assert!(!project.sources().slice(span).is_empty(), "{text:?}");
            assert!(!project.sources().slice(spelled).is_empty(), "{text:?}");
        }
    }
}
