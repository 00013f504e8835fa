//! Huge documents and messages, with 2 GB of address space.

use serde_json::json;

use crate::editor::{Editor, framed};
use crate::*;

/// Writes the message directly, since an unoptimised JSON encoder takes long over it.
fn open_repeated(editor: &mut Editor, name: &str, start: &str, escaped: &str, count: usize) {
    let text = format!("{start}REST");
    let item = json!({ "uri": editor.uri(name), "languageId": "cpp", "version": 1, "text": text });
    let message = json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } });
    let message = message.to_string().replace("REST", &escaped.repeat(count));
    editor.send_bytes(framed(&message));
}

fn replace_lines(editor: &mut Editor, version: usize, lines: [usize; 2], text: &str) {
    let [start, end] = lines.map(|line| json!({ "line": line, "character": 0 }));
    let change = json!([{ "range": { "start": start, "end": end }, "text": text }]);
    editor.change("a.cpp", version, change);
}

#[track_caller]
fn assert_told(editor: &mut Editor, name: &str, cause: &str) {
    let found = editor.published(name)["diagnostics"].take();
    assert!(
        matches!(each(&found, "message")[..], [one] if one.contains(cause)),
        "{found}"
    );
}

#[test]
fn a_document_past_the_file_limit_is_told_and_checked_once_it_fits() {
    let mut editor = Editor::in_two_gigabytes();
    open_repeated(&mut editor, "a.cpp", SCALE, "\\n", 34_000_000);
    for version in 2..5 {
        assert_told(&mut editor, "a.cpp", "32 MiB");
        replace_lines(&mut editor, version, [100, 100], "\n");
    }
    assert_told(&mut editor, "a.cpp", "32 MiB");
    replace_lines(&mut editor, 5, [1_000_000, 40_000_000], "");
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);

    let context = json!({ "diagnostics": [], "only": ["source.fixAll"] });
    let params = json!({ "range": everything(), "context": context });
    let offered = editor.ask_about("a.cpp", "codeAction", params);
    let edits = &offered[0]["edit"]["changes"][editor.uri("a.cpp")];
    assert_eq!(applied(SCALE, edits), with_no_init(SCALE));
}

#[test]
fn a_text_past_the_message_limit_is_dropped_until_it_comes_whole_again() {
    let mut editor = Editor::in_two_gigabytes();
    open_repeated(&mut editor, "a.cpp", "", "\\u0020", 17 << 20);
    assert_told(&mut editor, "a.cpp", "96 MiB");
    replace_lines(&mut editor, 2, [0, 0], SCALE);
    assert_told(&mut editor, "a.cpp", "96 MiB");
    editor.replace("a.cpp", 3, SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}

#[test]
#[ignore = "slow without optimisation; .ci/limits runs it"]
fn the_largest_document_makes_room_for_the_others() {
    let mut editor = Editor::in_two_gigabytes();
    open_repeated(&mut editor, "a.cpp", "", "\\n", 34_000_000);
    assert_told(&mut editor, "a.cpp", "32 MiB");
    open_repeated(&mut editor, "b.cpp", "", " ", 40 << 20);
    assert_told(&mut editor, "b.cpp", "32 MiB");
    assert_told(&mut editor, "a.cpp", "192 MiB");
    editor.open("c.cpp", SCALE);
    assert_eq!(editor.rules("c.cpp"), [COPY_IN]);
}

#[test]
#[ignore = "slow without optimisation; .ci/limits runs it"]
fn millions_of_continued_lines_are_analysed() {
    let mut editor = Editor::in_two_gigabytes();
    open_repeated(&mut editor, "a.cpp", SCALE, r"\\\n", 16_000_000);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}

#[test]
fn a_request_with_millions_of_values_is_refused() {
    let mut editor = Editor::in_two_gigabytes();
    let values = r#"{"a":0},"#.repeat(4_000_000);
    let request =
        format!(r#"{{"params":{{"x":[{values}0]}},"method":"textDocument/hover","id":99}}"#);
    editor.send_bytes(framed(&request));
    assert_eq!(editor.response(99)["error"]["code"], -32600);
    // Commas in a text are no values.
    editor.open("a.cpp", &format!("{SCALE}// \"{}", ",".repeat(600_000)));
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}
