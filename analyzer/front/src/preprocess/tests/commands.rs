//! What a compile command changes.

use super::*;
use crate::command::{Command, SearchFolders, UNKNOWN_VALUE};
use crate::data_model::Abi;

impl Project {
    fn command(&mut self) -> &mut Command {
        Arc::make_mut(&mut self.options.command)
    }
}

/// The folders that an include searches, given those of `-iquote`, `-I`, `-isystem` and
/// `-idirafter`, each as one letter.
fn order(include: &str, folders: [&str; 4]) -> String {
    let name = &include[1..include.len() - 1];
    let header = |folder| {
        (
            format!("{folder}/{name}"),
            format!("{folder}\n#include_next <{name}>"),
        )
    };
    let (main, headers) = (
        format!("#include {include}"),
        ["a", "b", "c", "d"].map(header),
    );
    let mut files = vec![("main.cpp", main.as_str())];
    files.extend(headers.iter().map(|(path, text)| (&**path, &**text)));
    let mut project = Project::new(&files);
    let [quoted, angled, system, after] =
        folders.map(|letters| letters.chars().map(|it| it.to_string().into()).collect());
    project.command().host.flags.folders = SearchFolders {
        quoted,
        angled,
        system,
        after,
        external: Vec::new(),
    };
    project.text().replace(' ', "")
}

#[test]
fn folders_are_searched_in_clangs_order() {
    assert_eq!(order("\"x.h\"", ["d", "c", "b", "a"]), "dcba");
    assert_eq!(order("<x.h>", ["d", "c", "b", "a"]), "cba");
    assert_eq!(order("<x.h>", ["", "abac", "a", "b"]), "cab");
    assert_eq!(order("<x.h>", ["", "", "ab", "ca"]), "abc");
    assert_eq!(order("\"x.h\"", ["aa", "ba", "", ""]), "aba");
    assert_eq!(order("<math.h>", ["a", "b", "c", "d"]), "bc");
}

#[test]
fn the_users_flags_win_over_the_commands() {
    let mut project = Project::new(&[
        ("main.cpp", "#include <x.h>\nX __cplusplus"),
        ("user/x.h", "user"),
        ("command/x.h", "command"),
    ]);
    let flags = &mut project.command().host.flags;
    flags.folders.angled = vec!["command".into()];
    flags.macros = vec![MacroFlag::Define("X=command".into())];
    flags.standard = Some("c++23".into());
    assert_eq!(project.text(), "command command 202302L");
    project.options.include_dirs = vec!["user".into()];
    project.options.macros = vec![MacroFlag::Define("X=user".into())];
    project.options.standard = Some("c++20".into());
    assert_eq!(project.text(), "user user 202002L");
}

#[test]
fn a_macro_file_comes_first_and_leaves_only_macros() {
    let mut project = Project::new(&[
        ("main.cpp", "#include \"first.h\"\nmain"),
        ("macros.h", "#define M 1\ndropped"),
        ("first.h", "M"),
    ]);
    let flags = &mut project.command().host.flags;
    flags.forced_includes = vec!["first.h".into()];
    flags.macro_files = vec!["macros.h".into()];
    assert_eq!(project.text(), "1 1 main");
    assert!(project.run().depends_on_pass);
}

#[test]
fn an_implied_macro_needs_a_second_pass_only_where_it_is_used() {
    for (text, depends) in [("_OPENMP", true), ("__linux__", false)] {
        let mut project = Project::of(text);
        project.command().host.implied_macros = vec![MacroFlag::Define("_OPENMP".into())];
        assert_eq!(
            (project.text(), project.run().depends_on_pass),
            ("1".into(), depends)
        );
    }
}

#[test]
fn windows_has_its_own_macros_headers_and_search() {
    let mut project = Project::new(&[
        (
            "src/main.cpp",
            "#include <cstdint>\n_WIN32 __linux__ LONG_MAX INT64_C(1)\n\
             #if __has_include(<windows.h>) && !__has_include(<unistd.h>)\n#include <a.h>\n#endif",
        ),
        ("lib/a.h", "#include \"b.h\""),
        ("src/b.h", "beside"),
        ("lib/more/b.h", "flagged"),
    ]);
    project.options.include_dirs = vec!["lib".into(), "lib/more".into()];
    project.command().data_model.abi = Abi::Microsoft;
    assert_eq!(project.text(), "1 __linux__ 2147483647L 1LL beside");
}

/// With `HOLE` as `?`, where `__AVX2__` may be defined and `VERSION` has an unknown value.
fn undecided(text: &str) -> String {
    let mut project = Project::of(text);
    let host = &mut project.command().host;
    host.unknown_macros = vec!["__AVX*"];
    host.implied_macros = vec![MacroFlag::Define(format!("VERSION={UNKNOWN_VALUE}"))];
    joined(&project.run()).replace(&format!("@ {HOLE}"), "?")
}

#[test]
fn a_condition_is_unknown_only_where_an_unknown_macro_decides_it() {
    for (condition, expected) in [
        ("defined(__AVX2__)", "? ;"),
        ("!__AVX2__ && 1", "? ;"),
        ("1 / VERSION ? 1 : 0", "? ;"),
        ("defined(VERSION)", "yes ;"),
        ("__AVX2__ || __linux__", "yes ;"),
        ("VERSION > 3 && defined(_WIN32)", "no ;"),
        ("0 ? VERSION : 0", "no ;"),
    ] {
        let text = format!("#if {condition}\nyes;\n#else\nno;\n#endif");
        assert_eq!(undecided(&text), expected, "{condition}");
    }
}

#[test]
fn no_branch_of_an_unknown_condition_is_read() {
    for (branches, after, expected) in [
        (
            "#define N 8\n#else\n#define N 4",
            "N\n#ifndef N\nx;\n#endif",
            "N ? ;",
        ),
        ("#define N 8", "#undef N\n#ifndef N\nx;\n#endif", "x ;"),
        (
            "#include <immintrin.h>\n#pragma simd\n#error no",
            "NULL",
            "nullptr",
        ),
        ("#include \"fast.h\"", "x", "? ; x"),
        ("if (a) {\n#else\nif (b) {", "}", "? { }"),
        ("alignas(32)", "int x;", "? int x ;"),
        ("#define SYNC q.wait()", "SYNC;", "? SYNC ;"),
        (
            "#define FAST(x) inline x __attribute__((hot))",
            "FAST(y)",
            "FAST ( y )",
        ),
        ("#pragma pack(1)", "", "__pragma_pack ( 255 )"),
    ] {
        let text = format!("#if 0\n#elif __AVX2__\n{branches}\n#endif\n{after}");
        assert_eq!(undecided(&text), expected, "{text}");
    }
}

#[test]
fn unseen_flags_may_define_any_macro_but_a_guard() {
    let mut project = Project::of(
        "#ifndef GUARD\n#define GUARD 1\n#ifndef N\n#define N 8\n#endif\n\
         #if !defined(_WIN32) && !defined(INNER)\n#endif\nN\n#endif",
    );
    project.command().has_unseen_flags = true;
    let unit = project.run();
    let kinds: Vec<_> = unit.problems.iter().map(|problem| problem.kind).collect();
    assert_eq!(
        (joined(&unit), kinds),
        ("N".into(), vec![ProblemKind::Undecided])
    );
}
