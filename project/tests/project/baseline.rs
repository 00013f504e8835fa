use syclcheck_project::{Baseline, ReportRoot, StaleEntry, fingerprints};

use super::*;

/// A checkout with one file, where each `bad(..)` is a finding.
fn checked(text: &str) -> (Tree, Outcome) {
    let tree = Tree::new(&[("src/a.cpp", text)]);
    let ends = tree.spans("src/a.cpp", ")");
    let calls = tree
        .spans("src/a.cpp", "bad")
        .into_iter()
        .zip(ends)
        .map(|(start, end)| found(start.to(end)));
    let outcome = tree.outcome(vec![("src/a.cpp", report(calls))]);
    (tree, outcome)
}

/// Records `old`, and applies that to `new` in another folder.
fn after_change(old: &str, new: &str) -> (Vec<String>, Vec<StaleEntry>) {
    let path = Path::new("baseline.json");
    let (first, outcome) = checked(old);
    let (text, _) = Baseline::record(path, &first.project(), &outcome, &first.sources).unwrap();
    let (second, mut outcome) = checked(new);
    second.write("baseline.json", text);
    // The baseline also applies from a subfolder.
    let project = Project::new(second.root.join("src"), Flags::default());
    let baseline = Baseline::read(Path::new("../baseline.json"), &project).unwrap();
    let stale = baseline.apply(&project, &mut outcome, &second.sources);
    (second.listed(&outcome), stale)
}

#[test]
fn entries_survive_moved_lines_and_reformatting() {
    let (old, new) = ("bad(a, b);", "int x;\r\n\r\n\tbad (\r\n a, // why\r\n b );");
    assert_eq!(after_change(old, new), (vec![], vec![]));
    let ids = [old, new].map(checked).map(|(tree, outcome)| {
        fingerprints(
            &outcome.findings,
            &tree.sources,
            &ReportRoot::of(&[], &tree.root),
        )
    });
    assert_eq!(ids[0], ids[1]);
}

#[test]
fn of_two_identical_findings_the_new_one_is_reported() {
    let old = format!("{} bad(a);", "old; ".repeat(20));
    let (findings, _) = after_change(&old, &format!("bad(a);\n{old}"));
    assert_eq!(findings, ["src/a.cpp:1 redundant-copy-in"]);
    let (tree, outcome) = checked("bad(a); bad(a);");
    let ids = fingerprints(
        &outcome.findings,
        &tree.sources,
        &ReportRoot::of(&[], &tree.root),
    );
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn an_entry_that_no_longer_occurs_is_reported() {
    let (findings, stale) = after_change("bad(a); bad(b);", "bad(a); bad(c);");
    assert_eq!(findings.len(), 1);
    assert_eq!(
        stale,
        [StaleEntry {
            file: "a.cpp".into(),
            rule: RULE.into(),
            code: "bad(b)".into()
        }]
    );
}

#[test]
fn a_newer_or_damaged_file_is_refused() {
    for (text, cause) in [
        (r#"{"version": 2, "other": 1}"#.to_string(), "version 2"),
        (
            "{\"version\": 1,\n\"findings\": [{}]}".to_string(),
            "b.json:2: not a baseline",
        ),
        ("[".repeat(100_000), "not a baseline"),
    ] {
        let tree = Tree::new(&[("b.json", &text)]);
        let error = Baseline::read(Path::new("b.json"), &tree.project())
            .err()
            .unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
