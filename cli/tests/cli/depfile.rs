//! Odd names in a depfile. `.ci/integrations` gives them to Make and Ninja.

use super::*;

fn run_on(name: &str) -> (Folder, Ran) {
    let folder = Folder::new(&[(name, FILL), ("out.json", "earlier")]);
    let ran = folder.run("metadata . -o out.json --depfile out.d");
    (folder, ran)
}

#[test]
fn a_name_is_escaped() {
    let (folder, ran) = run_on("a: b#$.cpp");
    ran.told(0, "");
    let rule = folder.read("out.d");
    assert!(rule.ends_with("/a\\:\\ b\\#$$.cpp:\n"), "{rule}");
}

#[test]
fn a_name_with_no_escape_is_refused_and_nothing_is_written() {
    for (name, cause) in [
        ("a;b.cpp", "with `;`"),
        ("a|b.cpp", "with `|`"),
        ("a=b/c.cpp", "with `=`"),
        ("a\\ b.cpp", "with `\\ `"),
        ("a\nb.cpp", "control character"),
    ] {
        let (folder, ran) = run_on(name);
        ran.told(2, cause);
        assert_eq!(folder.read("out.json"), "earlier");
        assert!(!folder.path("out.d").exists());
    }
}
