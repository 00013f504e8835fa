use serde_json::json;

use crate::editor::Editor;
use crate::*;

#[test]
fn the_unsaved_text_is_checked_on_open_and_on_each_edit() {
    let mut editor = Editor::new();
    editor.write("a.cpp", "int main() {}");
    editor.open("a.cpp", SCALE);
    let published = editor.published("a.cpp");
    assert_eq!(published["version"], 1);
    assert_eq!(each(&published["diagnostics"], "code"), [COPY_IN]);
    let found = &published["diagnostics"][0];
    assert_eq!(found["source"], "syclcheck");
    assert_eq!(found["severity"], 2);
    assert_eq!(found["range"]["start"]["line"], 13);
    let related = found["relatedInformation"].as_array().unwrap();
    let buffer = related.iter().map(|it| &it["location"]);
    let buffer: Vec<_> = buffer
        .filter(|it| it["range"]["start"]["line"] == 10)
        .collect();
    assert_eq!(buffer[0]["uri"], editor.uri("a.cpp"));

    let at = position(SCALE, "};\n      h.parallel_for");
    let after = json!({ "line": 13, "character": at["character"].as_u64().unwrap() + 2 });
    let insert = |at: &Value, text| json!({ "range": { "start": at, "end": at }, "text": text });
    let changes = json!([insert(&at, ", "), insert(&after, "sycl::no_init")]);
    editor.change("a.cpp", 7, changes);
    let published = editor.published("a.cpp");
    assert_eq!(published["version"], 7);
    assert_eq!(published["diagnostics"], json!([]));

    editor.replace("a.cpp", 8, SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    editor.close("a.cpp");
    assert_eq!(editor.rules("a.cpp"), NONE);
}

#[test]
fn unused_things_are_faded() {
    let mut editor = Editor::new();
    editor.open("a.cpp", &SCALE.replace("2 * in[i]", "2"));
    let found = editor.published("a.cpp")["diagnostics"].take();
    assert_eq!(each(&found, "code"), ["unused-accessor", COPY_IN]);
    assert_eq!(found[0]["tags"], json!([1]));
    assert_eq!(found[1]["tags"], json!(null));
}

#[test]
fn positions_follow_the_agreed_encoding() {
    let plain = {
        let mut editor = Editor::new();
        editor.open("a.cpp", SCALE);
        editor.published("a.cpp")["diagnostics"][0]["range"]["start"]["character"].as_u64()
    };
    let text = SCALE.replace(
        "      sycl::accessor out",
        "/*é😀*/      sycl::accessor out",
    );
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (offered, agreed, width) in [("utf-8", "utf-8", 10), ("utf-32", "utf-16", 7)] {
        let mut editor = Editor::with(json!({ "general": { "positionEncodings": [offered] } }));
        assert_eq!(editor.capabilities["positionEncoding"], agreed);
        editor.open("a.cpp", &text);
        let start = editor.published("a.cpp")["diagnostics"][0]["range"]["start"].take();
        assert_eq!(
            start,
            json!({ "line": 13, "character": plain.unwrap() + width })
        );
        let at = json!({ "line": 13, "character": 49 + width - 1 });
        let range = json!({ "start": at, "end": at });
        editor.change(
            "a.cpp",
            2,
            json!([{ "range": range, "text": ", sycl::no_init" }]),
        );
        assert_eq!(editor.rules("a.cpp"), NONE);
        let hover = json!({ "position": { "line": 13, "character": 22 + width } });
        let hover = editor.ask_about("a.cpp", "hover", hover);
        assert!(hover["contents"].to_string().contains("no_init"), "{hover}");
    }
}

#[test]
fn a_client_that_pulls_gets_no_push_and_is_told_when_to_pull_again() {
    let mut editor = Editor::with(json!({
        "textDocument": { "diagnostic": {} },
        "workspace": { "diagnostics": { "refreshSupport": true } },
    }));
    assert_eq!(
        editor.capabilities["diagnosticProvider"]["interFileDependencies"],
        true
    );
    editor.write("fill.hpp", FILL_HEADER);
    editor.open("a.cpp", FILL_SOURCE);
    let report = editor.ask_about("a.cpp", "diagnostic", json!({}));
    assert_eq!(report["kind"], "full");
    assert_eq!(each(&report["items"], "code"), [COPY_IN]);
    editor.open("fill.hpp", &with_no_init(FILL_HEADER));
    editor.heard("workspace/diagnostic/refresh");
    let report = editor.ask_about("a.cpp", "diagnostic", json!({}));
    assert_eq!(report["items"], json!([]));
    let is_push = |it: &Value| it["method"] == "textDocument/publishDiagnostics";
    assert!(!editor.unread.iter().any(is_push));
}

#[test]
fn editing_a_header_updates_the_open_files_that_include_it() {
    let mut editor = Editor::new();
    editor.write("fill.hpp", FILL_HEADER);
    editor.open("a.cpp", FILL_SOURCE);
    let found = editor.published("a.cpp")["diagnostics"][0].take();
    assert_eq!(found["range"]["start"], position(FILL_SOURCE, "\"fill.hpp"));
    let place = &found["relatedInformation"][0]["location"];
    assert_eq!(place["uri"], editor.uri("fill.hpp"));
    assert_eq!(place["range"]["start"]["line"], 3);

    // The includer was never saved, so only its being open makes it known.
    editor.open("fill.hpp", FILL_HEADER);
    assert_eq!(editor.rules("fill.hpp"), [COPY_IN]);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    editor.replace("fill.hpp", 2, &with_no_init(FILL_HEADER));
    assert_eq!(editor.rules("a.cpp"), NONE);
    editor.close("fill.hpp");
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    editor.write("fill.hpp", &with_no_init(FILL_HEADER));
    assert_eq!(editor.rules("a.cpp"), NONE);
}

#[test]
fn a_header_opened_alone_is_analysed_through_its_includers() {
    let mut editor = Editor::new();
    editor.open("lonely/fill.hpp", FILL_HEADER);
    assert_eq!(editor.rules("lonely/fill.hpp"), NONE);
    editor.write("used/fill.hpp", FILL_HEADER);
    editor.write("used/a.cpp", FILL_SOURCE);
    editor.open("used/fill.hpp", FILL_HEADER);
    assert_eq!(editor.rules("used/fill.hpp"), [COPY_IN]);
    editor.open("lonely/a.cpp", FILL_SOURCE);
    assert_eq!(editor.rules("lonely/fill.hpp"), [COPY_IN]);
}

#[cfg(unix)]
#[test]
fn a_header_opened_through_a_link_is_the_same_header() {
    let mut editor = Editor::new();
    editor.write("real/fill.hpp", FILL_HEADER);
    std::os::unix::fs::symlink(editor.path("real"), editor.path("link")).unwrap();
    editor.open("real/a.cpp", FILL_SOURCE);
    assert_eq!(editor.rules("real/a.cpp"), [COPY_IN]);
    editor.open("link/fill.hpp", &with_no_init(FILL_HEADER));
    assert_eq!(editor.rules("real/a.cpp"), NONE);
}

#[test]
fn any_name_of_a_document_works() {
    let mut editor = Editor::new();
    editor.write("é [1]/fill.hpp", FILL_HEADER);
    editor.open("untitled:Untitled-1", SCALE);
    assert_eq!(editor.rules("untitled:Untitled-1"), [COPY_IN]);
    editor.open("é%20[1]/a.cpp", FILL_SOURCE);
    let found = editor.published("%C3%A9%20[1]/a.cpp")["diagnostics"][0].take();
    let header = &found["relatedInformation"][0]["location"]["uri"];
    assert_eq!(*header, editor.uri("%C3%A9%20%5B1%5D/fill.hpp"));
}
