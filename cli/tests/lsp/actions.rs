use serde_json::json;

use crate::editor::Editor;
use crate::*;

fn actions(editor: &mut Editor, name: &str, only: Value) -> Value {
    let params = json!({ "range": everything(), "context": { "diagnostics": [], "only": only } });
    editor.ask_about(name, "codeAction", params)
}

#[test]
fn a_quick_fix_and_silencing_each_end_the_finding() {
    let mut editor = Editor::new();
    let uri = editor.uri("a.cpp");
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    let offered = actions(&mut editor, "a.cpp", json!(["quickfix"]));
    assert_eq!(each(&offered, "kind"), ["quickfix", "quickfix"]);
    assert_eq!(offered[0]["isPreferred"], true);
    assert_eq!(offered[0]["diagnostics"][0]["code"], COPY_IN);
    let [fixed, silenced] = [0, 1].map(|it| applied(SCALE, &offered[it]["edit"]["changes"][&uri]));
    assert_eq!(fixed, with_no_init(SCALE));
    let comment = "write_only}; // NOLINT(redundant-copy-in)\n";
    assert_eq!(silenced, SCALE.replace("write_only};\n", comment));
    for (version, text) in [(2, fixed), (3, silenced)] {
        editor.replace("a.cpp", version, &text);
        assert_eq!(editor.rules("a.cpp"), NONE);
    }
}

#[test]
fn nothing_is_offered_away_from_a_finding() {
    let mut editor = Editor::new();
    editor.open("a.cpp", SCALE);
    let at = position(SCALE, "return");
    let params = json!({ "range": { "start": at, "end": at }, "context": { "diagnostics": [] } });
    assert_eq!(editor.ask_about("a.cpp", "codeAction", params), json!([]));
}

#[test]
fn fix_all_does_what_the_command_line_does() {
    let text = SCALE.replace("2 * in[i]", "2").replace('\n', "\r\n");
    let mut editor = Editor::with(json!({
        "workspace": { "workspaceEdit": { "documentChanges": true } },
        "textDocument": { "codeAction": { "dataSupport": true, "resolveSupport": { "properties": ["edit"] } } },
    }));
    editor.write("fixed.cpp", &text);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_syclcheck"));
    command
        .arg("--fix")
        .arg(editor.path("fixed.cpp"))
        .output()
        .unwrap();
    let expected = std::fs::read_to_string(editor.path("fixed.cpp")).unwrap();
    assert!(expected.contains("no_init") && !expected.contains("accessor in"));

    editor.open("a.cpp", &text);
    let on_save = actions(&mut editor, "a.cpp", json!(["source.fixAll"]));
    let in_menu = actions(&mut editor, "a.cpp", Value::Null);
    let mut in_menu = in_menu.as_array().unwrap().iter();
    let lazy = in_menu
        .find(|it| it["kind"] == "source.fixAll.syclcheck")
        .unwrap();
    assert!(lazy["edit"].is_null());
    for action in [&on_save[0], &editor.ask("codeAction/resolve", lazy.clone())] {
        let change = &action["edit"]["documentChanges"][0];
        assert_eq!(change["textDocument"]["version"], 1);
        assert_eq!(applied(&text, &change["edits"]), expected);
    }
}

#[test]
fn a_fix_in_a_header_has_to_hold_for_every_includer() {
    let mut editor = Editor::new();
    editor.write("fill.hpp", FILL_HEADER);
    editor.open("a.cpp", FILL_SOURCE);
    let offered = actions(&mut editor, "a.cpp", json!(["quickfix"]));
    let edits = &offered[0]["edit"]["changes"][editor.uri("fill.hpp")];
    assert_eq!(applied(FILL_HEADER, edits), with_no_init(FILL_HEADER));
    assert_eq!(
        actions(&mut editor, "a.cpp", json!(["source.fixAll"])),
        json!([])
    );

    // This one keeps half of its buffer, and is past the includers that are analysed while typing.
    let mut editor = Editor::new();
    editor.write("fill.hpp", FILL_HEADER);
    for name in ["a.cpp", "b.cpp", "c.cpp", "d.cpp", "e.cpp"] {
        editor.write(name, FILL_SOURCE);
    }
    editor.write("z.cpp", &FILL_SOURCE.replace("values(64)", "values(128)"));
    editor.open("fill.hpp", FILL_HEADER);
    editor.open("a.cpp", FILL_SOURCE);
    let offered = actions(&mut editor, "fill.hpp", json!(["quickfix"]));
    assert_eq!(
        each(&offered, "title"),
        ["Silence redundant-copy-in on this line"]
    );
    assert_eq!(
        actions(&mut editor, "a.cpp", json!(["quickfix"])),
        json!([])
    );
    assert_eq!(
        actions(&mut editor, "fill.hpp", json!(["source.fixAll"])),
        json!([])
    );
}
