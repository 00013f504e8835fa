//! What users of Clang, clang-tidy and ruff type.

use super::*;

fn guarded(condition: &str) -> String {
    format!("#if {condition}\n{FILL}#endif\n")
}

#[test]
fn all_is_the_default_rules_and_extra_is_the_others() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    let plain = folder.findings("a.cpp");
    assert_eq!(folder.findings("a.cpp -Wall"), plain);
    let extra = folder.findings("a.cpp -Wall -Wextra");
    assert!(extra.contains(&plain[0]) && extra.len() > 1, "{extra:?}");
    assert_eq!(extra, folder.findings("a.cpp -Weverything"));
}

#[test]
fn compiler_flags_count_before_and_after_the_dashes() {
    let folder = Folder::new(&[("a.cpp", &guarded("!defined __OPTIMIZE__ && ON"))]);
    for (flags, count) in [
        ("-DON -fsycl", 0),
        ("-DON -fsycl -O0 -g -pthread -c -x c++ -stdlib=libc++", 1),
        ("-DON --extra-arg -O0", 1),
        (
            "-- -fsycl -O0 -D ON -std=c++20 -isystem . -o a.o -MF a.d",
            1,
        ),
        ("-- -O0 -DON -Wshadow -Werror -w --unheard-of", 1),
        ("-O0 -- -DON -O3", 0),
    ] {
        let ran = folder
            .run(&format!("--format json a.cpp {flags}"))
            .told(0, "");
        assert_eq!(
            ran.json()["diagnostics"].as_array().unwrap().len(),
            count,
            "{flags}"
        );
    }
    assert!(!folder.path("a.o").exists());
    let sidecar = folder.run("metadata a.cpp -- -DON -O0 -fsycl-targets=nvptx64-nvidia-cuda");
    assert_eq!(sidecar.json()["target"], "nvptx64");
}

#[test]
fn compiler_flags_are_added_to_a_databases_command() {
    let folder = Folder::new(&[
        (
            "a.cpp",
            &format!(
                "#include \"on.h\"\n{}",
                guarded("!defined __OPTIMIZE__ && ON && OWN")
            ),
        ),
        ("near/on.h", "#define ON 0"),
        ("far/away/on.h", "#define ON 1"),
        (
            "build/compile_commands.json",
            r#"[{"directory": ".", "file": "../a.cpp", "command": "icpx -fsycl -DOWN -c -- ../a.cpp"}]"#,
        ),
    ]);
    assert_eq!(folder.findings("a.cpp -iquote far/away").len(), 0);
    assert_eq!(folder.findings("a.cpp -O0 -iquote far/away").len(), 1);
}

#[test]
fn a_file_after_the_dashes_is_checked_whatever_its_name() {
    let folder = Folder::new(&[("-O.cpp", FILL), ("b.cpp", FILL)]);
    folder.run("-- -O.cpp -O0 b.cpp").told(0, "2 warnings");
}

#[test]
fn a_misspelt_subcommand_gets_the_nearest() {
    let folder = Folder::new(&[("a.cpp", FILL), ("checks/b.cpp", FILL)]);
    folder
        .run("metdata a.cpp")
        .told(2, "subcommand is `metadata`");
    folder
        .run("codgen k.json --emit rust")
        .told(2, "subcommand is `codegen`");
    folder.run("chekc").told(2, "subcommand is `check`");
    assert!(
        !folder
            .run("src")
            .told(2, "src: no such file")
            .err
            .contains("subcommand")
    );
    folder.run("checks").told(0, "1 warning");
}

#[test]
fn a_hidden_configuration_is_read_unless_a_plain_one_lies_beside_it() {
    let folder = Folder::new(&[
        ("syclcheck.toml", "[rules]\ncopies = 'off'"),
        ("src/.syclcheck.toml", "[rules]\ncopies = 'error'"),
        ("src/a.cpp", FILL),
    ]);
    folder.run("src").told(1, "1 error");
    folder.write("src/syclcheck.toml", "");
    folder.run("src").told(0, "1 warning");
}

#[test]
fn a_header_folder_that_does_not_exist_is_told() {
    let config = "include-dir = ['inclde', '.']";
    let folder = Folder::new(&[("syclcheck.toml", config), ("a.cpp", FILL), ("b.cpp", FILL)]);
    let ran = folder
        .run(". -I gone")
        .told(0, "gone: no such folder, given with `-I`");
    let told = "inclde: no such folder, given as `include-dir` in syclcheck.toml";
    assert_eq!(ran.err.matches(told).count(), 1, "{}", ran.err);
    assert_eq!(ran.err.matches("no such folder").count(), 2);
}

#[test]
fn each_shown_setting_names_its_origin() {
    let folder = Folder::new(&[
        (
            "syclcheck.toml",
            "define = ['A=1']\nstd = 'c++20'\n[rules]\ncopies = 'error'",
        ),
        ("src/a.cpp", FILL),
        (
            "compile_commands.json",
            r#"[{"file": "src/a.cpp", "command": "icpx -fsycl -DB -Igen -std=c++17 src/a.cpp"}]"#,
        ),
    ]);
    let ran = folder
        .run("--show-settings src/a.cpp -I src -Wno-unused-buffer")
        .told(0, "");
    let lines = ran
        .out
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let lines = Vec::from_iter(lines);
    for line in [
        "config syclcheck.toml # the search above the file",
        "include-dir src # the command line",
        "define A=1 # syclcheck.toml",
        "std c++20 # syclcheck.toml",
        "define B # compile_commands.json",
        "include-dir gen (does not exist) # compile_commands.json",
        "target spir64 # default",
        "redundant-copy-in error # syclcheck.toml",
        "unused-buffer off # the command line",
        "missing-wait warning # default",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line}\n{}", ran.out);
    }
    assert!(!ran.out.contains("c++17"));
    folder
        .run("--show-settings b.cpp")
        .told(2, "b.cpp: no such file");
}

#[test]
fn a_rule_that_is_off_for_a_source_still_runs_for_its_header() {
    let config = "[[overrides]]\npaths = ['a.cpp']\nrules = { copies = 'off' }";
    let folder = Folder::new(&[
        ("syclcheck.toml", config),
        ("a.cpp", &includer(1024)),
        ("fill.hpp", HEADER),
    ]);
    assert_eq!(
        folder.findings("a.cpp"),
        ["fill.hpp:4 warning redundant-copy-in"]
    );
}

#[test]
fn a_fault_makes_a_fix_unsafe_even_where_its_rule_is_off() {
    let stale = FILL.replace("    q.submit", "    data[0] = 7;\n    q.submit");
    let folder = Folder::new(&[("a.cpp", &stale)]);
    assert!(
        folder
            .findings("a.cpp")
            .iter()
            .any(|it| it.ends_with("stale-host-data"))
    );
    let patch = folder.run("a.cpp --diff --unsafe-fixes -Wno-misuse").out;
    assert!(patch.contains("no_init"), "{patch}");
    assert_eq!(folder.run("a.cpp --diff -Wno-misuse").out, "");
}
