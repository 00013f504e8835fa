use syclcheck_analyzer::Skipped;
use syclcheck_analyzer::source::Overlay;
use syclcheck_project::Fixer;

use super::*;

/// What is reported where each `BAD` is a finding, as `line rule`.
fn reported(text: &str) -> Vec<String> {
    let tree = Tree::new(&[("a.cpp", text)]);
    let outcome = tree.outcome(vec![(
        "a.cpp",
        report(tree.spans("a.cpp", "BAD").into_iter().map(found)),
    )]);
    tree.listed(&outcome)
        .iter()
        .map(|line| line.replace("a.cpp:", ""))
        .collect()
}

#[test]
fn comments_silence_as_in_clang_tidy() {
    for text in [
        "BAD // NOLINT",
        "BAD // NOLINT: why",
        "/* NOLINT(redundant-copy-in) */ BAD",
        "BAD // NOLINT(misc-x, redundant-copy-in ): why",
        "BAD // NOLINT(copies)",
        "BAD // NOLINT(*)",
        "BAD // NOLINT(red*-copy-*)",
        "BAD // NOLINT(red**in)",
        "// NOLINTNEXTLINE(redundant-copy-in)\r\nBAD",
        "// NOLINTBEGIN(redundant-copy-in)\nBAD\nBAD\n// NOLINTEND(redundant-copy-in)",
        "// NOLINTBEGIN\n// NOLINTBEGIN(misc-x)\n// NOLINTEND(misc-x)\nBAD\n// NOLINTEND",
    ] {
        assert_eq!(reported(text), [""; 0], "{text}");
    }
}

#[test]
fn other_comments_silence_nothing() {
    for text in [
        "BAD // NOLINT(bugprone-*, misc-unused)",
        "BAD // NOLINT()",
        "BAD // NOLINT(*, -redundant-*)",
        "BAD // NOLINT(re?undant-*, [r]*, {*})",
        "BAD // NOLINT(redundant-copy-in",
        "BAD // NOLINTED",
        "BAD \"// NOLINT\"",
        "BAD // NOLINTNEXTLINE",
        "BAD\n// NOLINT",
    ] {
        assert_eq!(reported(text), ["1 redundant-copy-in"], "{text}");
    }
}

#[test]
fn a_rule_of_ours_that_silences_nothing_is_reported() {
    assert_eq!(
        reported("BAD // NOLINT(redundant-copy-in, unused-buffer)"),
        ["1 unused-suppression"]
    );
    assert_eq!(
        reported("// NOLINTBEGIN(redundant-copy-in)\nBAD"),
        ["1 unused-suppression", "2 redundant-copy-in"]
    );
    assert_eq!(
        reported("// NOLINT(unused-buffer, unused-suppression)"),
        [""; 0]
    );
}

#[test]
fn a_comment_is_not_called_unused_where_its_code_was_not_analysed() {
    let tree = Tree::new(&[(
        "a.cpp",
        "off // NOLINT(unused-buffer)\nodd // NOLINT(unused-buffer)\n// NOLINT(unused-buffer)",
    )]);
    let gaps = Report {
        inactive: tree.spans("a.cpp", "off"),
        skipped: vec![Skipped {
            span: tree.span("a.cpp", "odd"),
            reason: "unparsed".into(),
            limit: false,
            is_call: false,
            whole_unit: false,
        }],
        ..report([])
    };
    assert_eq!(
        tree.listed(&tree.outcome(vec![("a.cpp", gaps)])),
        ["a.cpp:3 unused-suppression"]
    );
}

#[test]
fn the_fix_removes_no_more_than_the_suppression() {
    for (before, after) in [
        ("a;  // NOLINT(unused-buffer): why\r\nb;", "a;\r\nb;"),
        ("a;\n  // NOLINTNEXTLINE(unused-buffer)\nb;", "a;\nb;"),
        (
            "a; // NOLINT(unused-buffer, misc-x)",
            "a; // NOLINT(misc-x)",
        ),
        (
            "a; // NOLINT(misc-x, unused-buffer)",
            "a; // NOLINT(misc-x)",
        ),
        ("a; // keep NOLINT(unused-buffer)", "a; // keep "),
        ("int/*NOLINT(unused-buffer)*/a;", "int/**/a;"),
        (
            "// NOLINTBEGIN(unused-buffer)\na;\n// NOLINTEND(unused-buffer)\n",
            "a;\n",
        ),
    ] {
        let tree = Tree::new(&[("a.cpp", before)]);
        let mut fixer = Fixer::new(Overlay::on_disk(), true);
        fixer
            .pass(
                &tree.outcome(vec![("a.cpp", report([]))]).findings,
                &tree.sources,
            )
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&fixer.into_files()[0].after), after);
    }
}
