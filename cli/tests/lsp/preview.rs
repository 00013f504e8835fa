//! A file that is slow to check gets a preview of each edit, and then a whole check.

use crate::editor::Editor;
use crate::*;

const FREED: &str = "use-after-free";
const LEAK: &str = "usm-leak";

/// `leak` has a finding, `entry` and `helper` have none, and `main` makes the check slow.
fn library() -> String {
    let use_memory =
        "  int *p = sycl::malloc_shared<int>(4, q);\n  p[0] = 1;\n  sycl::free(p, q);\n";
    format!(
        "#include <sycl/sycl.hpp>
void entry(sycl::queue &q) {{\n{use_memory}  // entry\n}}
void helper(sycl::queue &q) {{\n{use_memory}  // helper\n}}
void leak(sycl::queue &q) {{\n  helper(q);\n  int *p = sycl::malloc_shared<int>(4, q);\n  p[0] = 1;\n}}
constexpr int sum(int n) {{ int s = 0; for (int i = 0; i < n; i++) s += i; return s; }}
int main() {{ constexpr int a = sum(9000), b = sum(9001), c = sum(9002); return a + b + c; }}
"
    )
}

fn opened(mut editor: Editor) -> Editor {
    editor.open("a.cpp", &library());
    assert_eq!(editor.rules("a.cpp"), [LEAK]);
    editor
}

/// Replaces the text, and returns the rules of a preview that the whole check confirms.
fn previewed(editor: &mut Editor, version: usize, text: &str) -> Vec<String> {
    editor.replace("a.cpp", version, text);
    let (preview, whole) = (editor.published("a.cpp"), editor.published("a.cpp"));
    assert_eq!(preview, whole);
    let rules = each(&preview["diagnostics"], "code");
    rules.into_iter().map(String::from).collect()
}

#[test]
fn a_preview_has_the_findings_of_the_edit_and_moves_the_others() {
    let mut editor = opened(Editor::new());
    let faulty = library().replace("// entry", "\n\np[1] = 2;");
    assert_eq!(previewed(&mut editor, 2, &faulty), [FREED, LEAK]);
    assert_eq!(previewed(&mut editor, 3, &library()), [LEAK]);
}

#[test]
fn a_finding_that_callers_may_lead_to_is_left_to_the_whole_check() {
    let mut editor = opened(Editor::new());
    editor.replace("a.cpp", 2, &library().replace("// helper", "p[1] = 2;"));
    for _preview_and_whole in 0..2 {
        assert_eq!(editor.rules("a.cpp"), [FREED, LEAK]);
    }
    editor.replace("a.cpp", 3, &library());
    assert_eq!(editor.rules("a.cpp"), [LEAK]);
    editor.replace("a.cpp", 4, &format!("{}\n", library()));
    assert_eq!(editor.published("a.cpp")["version"], 4);
}

#[test]
fn a_half_typed_statement_brings_no_new_finding() {
    let mut editor = opened(Editor::new());
    let text = library().replace("  sycl::free(p, q);\n  // entry", "  sycl::fr\n");
    editor.replace("a.cpp", 2, &text);
    assert_eq!(editor.rules("a.cpp"), [LEAK]);
}

#[test]
fn a_client_that_pulls_is_told_to_pull_again_after_a_preview() {
    let mut editor = Editor::with_only(json!({
        "textDocument": { "diagnostic": {} },
        "workspace": { "diagnostics": { "refreshSupport": true } },
    }));
    editor.open("a.cpp", &library());
    let first = editor.ask_about("a.cpp", "diagnostic", json!({}));
    assert_eq!(each(&first["items"], "code"), [LEAK]);
    editor.replace("a.cpp", 2, &library().replace("// entry", "p[1] = 2;"));
    let preview = editor.ask_about("a.cpp", "diagnostic", json!({}));
    assert_eq!(each(&preview["items"], "code"), [FREED, LEAK]);
    editor.heard("workspace/diagnostic/refresh");
    assert_eq!(editor.ask_about("a.cpp", "diagnostic", json!({})), preview);
}
