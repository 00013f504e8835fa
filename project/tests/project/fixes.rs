use syclcheck_analyzer::Label;
use syclcheck_analyzer::source::Overlay;
use syclcheck_project::{FixedFile, Fixer};

use super::*;

fn one_pass(tree: &Tree, diagnostics: Vec<Diagnostic>) -> FixedFile {
    let mut fixer = Fixer::new(Overlay::on_disk(), false);
    let outcome = tree.outcome(vec![("a.cpp", report(diagnostics))]);
    assert!(fixer.pass(&outcome.findings, &tree.sources).unwrap());
    fixer.into_files().remove(0)
}

#[test]
fn a_fix_that_overlaps_or_undermines_another_waits() {
    let tree = Tree::new(&[("a.cpp", "one two three four five")]);
    let fix = |text| fixable(tree.span("a.cpp", text), "X");
    let labels = vec![Label {
        message: "repeats this".into(),
        span: tree.span("a.cpp", "one"),
    }];
    let mut risky = fix("five");
    risky.fix.as_mut().unwrap().safe = false;
    let file = one_pass(
        &tree,
        vec![
            fix("one"),
            fix("ne tw"),
            Diagnostic {
                labels,
                ..fix("three")
            },
            fix("four"),
            risky,
        ],
    );
    assert_eq!(
        (&*String::from_utf8_lossy(&file.after), file.fixes),
        ("X two three X five", 2)
    );
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let tree = Tree::new(&[("a.cpp", "old")]);
    let file = one_pass(&tree, vec![fixable(tree.span("a.cpp", "old"), "new")]);
    tree.write("a.cpp", "typed since");
    assert!(file.write().unwrap_err().message.contains("changed"));
    assert_eq!(
        std::fs::read_to_string(tree.root.join("a.cpp")).unwrap(),
        "typed since"
    );
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_bytes_its_mode_and_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let tree = Tree::new(&[]);
    let real = tree.root.join("real.txt");
    tree.write("real.txt", b"// caf\xe9\r\nold");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o750)).unwrap();
    symlink(&real, tree.root.join("a.cpp")).unwrap();
    one_pass(&tree, vec![fixable(tree.span("a.cpp", "old"), "x\ny")])
        .write()
        .unwrap();
    assert_eq!(std::fs::read(&real).unwrap(), b"// caf\xe9\r\nx\r\ny");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(tree.root.join("a.cpp").is_symlink());
    assert_eq!(tree.root.read_dir().unwrap().count(), 2);
}

#[test]
fn fixes_that_never_settle_are_an_error() {
    let tree = Tree::new(&[("a.cpp", "old")]);
    let outcome = tree.outcome(vec![(
        "a.cpp",
        report([fixable(tree.span("a.cpp", "old"), "new")]),
    )]);
    let mut fixer = Fixer::new(Overlay::on_disk(), false);
    let error = (0..100).find_map(|_| fixer.pass(&outcome.findings, &tree.sources).err());
    assert!(error.unwrap().message.contains("did not settle"));
}
