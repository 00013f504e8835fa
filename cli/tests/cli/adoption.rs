use super::*;

#[test]
fn a_header_is_reported_once_through_its_includers() {
    let folder = Folder::new(&[
        ("a.cpp", &includer(1024)),
        ("b.cpp", &includer(1024)),
        ("inc/fill.hpp", HEADER),
    ]);
    for arguments in [".", "a.cpp", "inc", "inc/fill.hpp"] {
        assert_eq!(
            folder.findings(arguments),
            ["inc/fill.hpp:4 warning redundant-copy-in"],
            "{arguments}"
        );
    }
    assert!(
        folder
            .run(".")
            .out
            .starts_with("In file included from a.cpp:1:\n")
    );
    assert_eq!(folder.run(". -j1").out, folder.run(". -j4").out);
}

#[test]
fn a_file_compiled_twice_is_checked_both_ways() {
    let database = r#"[{"directory": ".", "file": "../a.cpp", "command": "icpx -c ../a.cpp"},
                       {"directory": ".", "file": "../a.cpp", "command": "ccache icpx -DGPU -c ../a.cpp"},
                       {"directory": ".", "file": "../a.cpp", "command": "icpx -DGPU -DX -c ../a.cpp"}]"#;
    let folder = Folder::new(&[
        ("a.cpp", &format!("#ifdef GPU\n{FILL}#endif\n")),
        ("unbuilt.cpp", FILL),
        ("build/compile_commands.json", database),
    ]);
    for arguments in ["a.cpp", "-p build"] {
        assert_eq!(
            folder.findings(arguments),
            ["a.cpp:11 warning redundant-copy-in"]
        );
    }
}

#[test]
fn the_configuration_holds_flags_and_flags_win() {
    let config = "format = 'short'\nwarnings-as-errors = true\nexclude = ['old']";
    let folder = Folder::new(&[
        ("syclcheck.toml", config),
        ("a.cpp", FILL),
        ("old/b.cpp", FILL),
    ]);
    assert_eq!(folder.run(".").told(1, "1 error").out.lines().count(), 1);
    assert_eq!(
        folder.findings(". -Wno-error"),
        ["a.cpp:10 warning redundant-copy-in"]
    );
    assert_eq!(folder.findings("old/b.cpp").len(), 1);
    assert_eq!(folder.findings("old/b.cpp --force-exclude").len(), 0);
}

#[test]
fn a_comment_silences_a_finding_and_is_reported_when_that_is_gone() {
    let silenced = FILL.replace(
        ACCESSOR,
        &format!("{ACCESSOR} // NOLINT(redundant-copy-in)"),
    );
    let folder = Folder::new(&[("a.cpp", &silenced)]);
    folder.run("a.cpp -Werror").told(0, "1 silenced by NOLINT");
    assert_eq!(folder.findings("a.cpp -Wno-copies"), [""; 0]);
    folder.write(
        "a.cpp",
        silenced.replace("write_only", "write_only, sycl::no_init"),
    );
    assert_eq!(
        folder.findings("a.cpp"),
        ["a.cpp:10 warning unused-suppression"]
    );
}

#[test]
fn a_baseline_lets_only_new_findings_through() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    folder
        .run(". -Werror --write-baseline known.json")
        .told(0, "Recorded 1 finding in known.json.");
    let check = ". -Werror --baseline known.json";
    folder.write("a.cpp", format!("\n\n{}", FILL.replace(", ", ",\n\t")));
    folder.run(check).told(0, "1 in the baseline");
    let second = FILL
        .replace("int main", "int again")
        .replace("Fill", "Again");
    folder.write("a.cpp", format!("{FILL}{second}"));
    assert_eq!(folder.findings(check), ["a.cpp:25 error redundant-copy-in"]);
    folder.write("a.cpp", "");
    folder.run(check).told(0, "no longer occurs");
}

#[test]
fn a_rule_that_is_on_for_a_header_alone_runs_for_its_includer() {
    let folder = Folder::new(&[("a.cpp", &includer(1024)), ("inc/fill.hpp", HEADER)]);
    let is_found = || {
        let findings = folder.findings("a.cpp");
        findings.contains(&"inc/fill.hpp:4 warning zero-offset-argument".into())
    };
    assert!(!is_found());
    folder.write(
        "inc/syclcheck.toml",
        "[rules]\nzero-offset-argument = 'warning'",
    );
    assert!(is_found());
}
