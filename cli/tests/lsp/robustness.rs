use serde_json::{Value, json};

use crate::editor::{Editor, framed};
use crate::*;

/// Its analysis takes far longer than sending the next message.
fn long_program() -> String {
    let body = SCALE
        .split_once("int main()")
        .unwrap()
        .1
        .replace("<Scale>", "");
    let functions = (0..150).map(|index| format!("int f{index}(){body}"));
    format!("{SCALE}{}", functions.collect::<String>())
}

#[test]
fn half_typed_code_keeps_the_other_findings_and_gains_none() {
    let typed = "void more(sycl::queue &q, std::vector<int> &v) {
  sycl::buffer b{v};
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{b, h};
    h.parallel_for(b.get_range(), [=](sycl::id<1> i) { a[i] += 1; });
  });
}
";
    let mut editor = Editor::new();
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    for end in 1..=typed.len() {
        let below = format!("{SCALE}{}", &typed[..end]);
        editor.replace("a.cpp", end + 1, &below);
        assert_eq!(editor.rules("a.cpp"), [COPY_IN], "after {}", &typed[..end]);
    }
}

#[test]
fn what_a_half_typed_line_causes_is_held_back_until_the_text_is_saved() {
    let mut editor = Editor::new();
    let finished = with_no_init(SCALE);
    editor.open("a.cpp", &finished);
    assert_eq!(editor.rules("a.cpp"), NONE);
    let half = finished.replace("return y[0] != 2;", "retur");
    editor.replace("a.cpp", 2, &half);
    assert_eq!(editor.rules("a.cpp"), NONE);
    let document = json!({ "textDocument": { "uri": editor.uri("a.cpp") } });
    editor.notify("textDocument/didSave", document);
    assert_eq!(editor.rules("a.cpp"), ["redundant-copy-out"]);

    // A finding in what arrives together with a gap is not held back.
    editor.open("b.cpp", "");
    assert_eq!(editor.rules("b.cpp"), NONE);
    editor.replace("b.cpp", 2, &format!("{SCALE}void f() {{ sycl::"));
    assert_eq!(editor.rules("b.cpp"), [COPY_IN]);
}

#[test]
fn a_fragment_anywhere_leaves_the_findings_of_its_own_function_as_they_were() {
    type_fragments_into(SCALE);
}

#[test]
fn a_byte_order_mark_makes_no_difference_to_a_fragment() {
    type_fragments_into(&format!("\u{feff}{SCALE}"));
}

fn type_fragments_into(finished: &str) {
    let mut editor = Editor::new();
    editor.open("a.cpp", finished);
    let line = |published: &Value| published["diagnostics"][0]["range"]["start"]["line"].as_u64();
    let found_at = line(&editor.published("a.cpp")).unwrap();
    let fragments = [
        "sycl::",
        "y",
        "fill(q, y",
        "if (n)",
        "return",
        "int *p = &",
        "{",
        "q.",
    ];
    let lines: Vec<&str> = finished.lines().collect();
    let mut version = 1;
    for at in (1..lines.len()).filter(|&at| lines[at - 1].ends_with(';')) {
        for fragment in fragments {
            let text = [&lines[..at], &[fragment], &lines[at..]]
                .concat()
                .join("\n")
                + "\n";
            version += 1;
            editor.replace("a.cpp", version, &text);
            let published = editor.published("a.cpp");
            assert_eq!(
                published["diagnostics"].as_array().unwrap().len(),
                1,
                "{text}"
            );
            assert_eq!(published["diagnostics"][0]["code"], COPY_IN, "{text}");
            assert_eq!(
                line(&published),
                Some(found_at + u64::from(at as u64 <= found_at))
            );
        }
    }
}

#[test]
fn bad_requests_get_protocol_errors() {
    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(editor.error_code("textDocument/hover", json!({})), -32002);
    assert_eq!(editor.error_code("initialize", json!(7)), -32602);
    let mut editor = editor.initialize(json!({ "capabilities": {} }));
    let document = json!({ "uri": editor.uri("a.cpp") });
    for (method, params, code) in [
        ("initialize", json!({ "capabilities": {} }), -32600),
        ("no/such", json!({}), -32601),
        ("textDocument/hover", json!([1]), -32602),
        (
            "textDocument/hover",
            json!({ "textDocument": document }),
            -32602,
        ),
        (
            "workspace/executeCommand",
            json!({ "command": "other" }),
            -32602,
        ),
        (
            "syclcheck/dataflow",
            json!({ "textDocument": document }),
            -32803,
        ),
    ] {
        assert_eq!(editor.error_code(method, params), code, "{method}");
    }
    for (body, code) in [("{\"id\":", -32700), ("[]", -32600)] {
        editor.send_bytes(framed(body));
        let answer = editor.next(|it| it.get("id") == Some(&Value::Null));
        assert_eq!(answer["error"]["code"], code);
    }
    editor.notify("no/such", json!({}));
    editor.notify("textDocument/didOpen", json!({}));
    editor.replace("closed.cpp", 1, "");
    assert!(
        editor
            .heard("window/logMessage")
            .to_string()
            .contains("didOpen")
    );
    editor.open("a.cpp", SCALE);
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
    let nowhere = json!({ "position": { "line": u32::MAX, "character": u32::MAX } });
    for method in ["hover", "completion"] {
        assert_eq!(
            editor.ask_about("a.cpp", method, nowhere.clone()),
            Value::Null
        );
    }
}

#[test]
fn an_edit_with_half_a_character_is_not_lost() {
    let mut editor = Editor::new();
    let text = format!("{SCALE}// HALF");
    let item =
        json!({ "uri": editor.uri("a.cpp"), "languageId": "cpp", "version": 1, "text": text });
    let message = json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } });
    editor.send_bytes(framed(
        &message
            .to_string()
            .replace("HALF", r"\ud83d\ude00 \\ud83d \ud83d"),
    ));
    assert_eq!(editor.rules("a.cpp"), [COPY_IN]);
}

#[test]
fn a_burst_is_merged_and_each_result_fits_its_version() {
    let (mut editor, last) = (Editor::new(), 100);
    editor.open("a.cpp", &long_program());
    let start = &everything()["start"];
    for version in 2..=last {
        let new_line = json!([{ "range": { "start": start, "end": start }, "text": "\n" }]);
        editor.change("a.cpp", version, new_line);
    }
    let mut versions = Vec::new();
    while versions.last() != Some(&last) {
        let published = editor.published("a.cpp");
        let version = published["version"].as_u64().unwrap() as usize;
        assert_eq!(
            published["diagnostics"][0]["range"]["start"]["line"],
            12 + version
        );
        versions.push(version);
    }
    assert!(versions.is_sorted() && versions.len() < 10, "{versions:?}");
}

#[test]
fn a_waiting_request_can_be_cancelled_or_outdated() {
    let mut editor = Editor::new();
    let params = json!({ "textDocument": { "uri": editor.uri("a.cpp") } });
    editor.open("a.cpp", &long_program());
    let cancelled = editor.send("textDocument/codeLens", params.clone());
    let outdated = editor.send("textDocument/codeLens", params.clone());
    let pulled = editor.send("textDocument/diagnostic", params);
    editor.notify("$/cancelRequest", json!({ "id": cancelled }));
    editor.replace("a.cpp", 2, SCALE);
    assert_eq!(editor.response(cancelled)["error"]["code"], -32800);
    assert_eq!(editor.response(outdated)["error"]["code"], -32801);
    assert_eq!(
        each(&editor.response(pulled)["result"]["items"], "code"),
        [COPY_IN]
    );
    assert_eq!(editor.published("a.cpp")["version"], 2);
    assert!(editor.unread.is_empty(), "{:?}", editor.unread);
}

#[test]
fn the_exit_status_tells_whether_shutdown_came_first() {
    let mut editor = Editor::new();
    editor.ask("shutdown", Value::Null);
    assert_eq!(editor.error_code("textDocument/hover", json!({})), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(0));
    let mut editor = Editor::new();
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn it_ends_with_its_input() {
    let mut editor = Editor::new();
    editor.open("a.cpp", &long_program());
    editor.send_bytes("Content-Length: 99999999999999\r\n\r\n{");
    editor.process.stdin.take();
    assert_eq!(editor.exit_status(), Some(1));
    let mut editor = Editor::new();
    editor.send_bytes("Content-Length: many\r\n\r\n");
    assert_eq!(editor.exit_status(), Some(2));
}

#[cfg(unix)]
#[test]
fn it_ends_with_its_clients_process() {
    let client = Editor::uninitialized(&[]);
    let params = json!({ "capabilities": {}, "processId": client.process.id() });
    let mut editor = Editor::uninitialized(&[]).initialize(params);
    drop(client);
    assert_eq!(editor.exit_status(), Some(1));
}
