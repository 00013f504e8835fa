//! Clients that lack what most editors have.

use serde_json::json;

use crate::editor::Editor;
use crate::*;

fn actions(editor: &mut Editor) -> Value {
    let params = json!({ "range": everything(), "context": { "diagnostics": [] } });
    editor.ask_about("a.cpp", "codeAction", params)
}

#[test]
fn without_action_literals_a_fix_is_a_command_that_sends_its_edit() {
    let mut editor = Editor::with_only(json!({ "workspace": { "applyEdit": true } }));
    assert_eq!(editor.capabilities["codeActionProvider"], true);
    editor.open("a.cpp", SCALE);
    let offered = actions(&mut editor);
    let (edit, page) = ("syclcheck.applyEdit", "syclcheck.openDataflow");
    assert_eq!(each(&offered, "command"), [edit, edit, edit, page]);
    let commands = &editor.capabilities["executeCommandProvider"]["commands"];
    assert_eq!(*commands, json!([page, edit]));
    for fix in [&offered[0], &offered[2]] {
        editor.ask("workspace/executeCommand", fix.clone());
        let sent = editor.heard("workspace/applyEdit");
        let edits = &sent["edit"]["changes"][editor.uri("a.cpp")];
        assert_eq!(applied(SCALE, edits), with_no_init(SCALE));
    }
    editor.replace("a.cpp", 2, &format!("\n{SCALE}"));
    let late = editor.error_code("workspace/executeCommand", offered[0].clone());
    assert_eq!(late, -32803);
}

#[test]
fn a_client_that_can_take_no_edit_is_offered_none() {
    let mut editor = Editor::with_only(json!({}));
    editor.open("a.cpp", SCALE);
    assert_eq!(
        each(&actions(&mut editor), "command"),
        ["syclcheck.openDataflow"]
    );
}

#[test]
fn without_related_information_the_message_names_the_other_places() {
    let mut editor = Editor::with_only(json!({}));
    editor.open("a.cpp", &SCALE.replace("2 * in[i]", "2"));
    let found = editor.published("a.cpp")["diagnostics"].take();
    assert_eq!(each(&found, "code"), ["unused-accessor", COPY_IN]);
    assert_eq!(found[0].get("tags"), None);
    assert_eq!(found[1].get("relatedInformation"), None);
    let message = found[1]["message"].as_str().unwrap();
    assert!(message.contains("\nnote: line 11: "), "{message}");
}

#[test]
fn without_markdown_hovers_and_hints_are_plain_text() {
    let prefers_plain = json!({ "hover": { "contentFormat": ["plaintext", "markdown"] } });
    for capabilities in [json!({}), json!({ "textDocument": prefers_plain })] {
        let mut editor = Editor::with_only(capabilities);
        editor.open("a.cpp", SCALE);
        for (needle, start) in [
            ("[=]", "kernel `Scale`"),
            ("ys{y}", "buffer `ys`"),
            ("out{", "accessor `out`"),
        ] {
            let at = json!({ "position": position(SCALE, needle) });
            let contents = editor.ask_about("a.cpp", "hover", at)["contents"].take();
            assert_eq!(contents["kind"], "plaintext");
            let text = contents["value"].as_str().unwrap();
            assert!(
                text.starts_with(start) && !text.contains(['*', '|']),
                "{text}"
            );
        }
        let hints = editor.ask_about("a.cpp", "inlayHint", json!({ "range": everything() }));
        assert!(
            each(&hints, "tooltip")
                .iter()
                .any(|it| it.contains("; avoidable ("))
        );
    }
}

#[test]
fn a_client_that_cannot_be_told_to_pull_again_gets_pushes() {
    let both = json!({ "diagnostic": {}, "publishDiagnostics": {} });
    let mut editor = Editor::with_only(json!({ "textDocument": both }));
    assert_eq!(editor.capabilities["diagnosticProvider"], Value::Null);
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}
