use serde_json::json;

use crate::editor::Editor;
use crate::*;

/// The items at the `|`.
fn complete(editor: &mut Editor, code: &str) -> Value {
    editor.open("a.cpp", &code.replace('|', ""));
    editor.ask_about(
        "a.cpp",
        "completion",
        json!({ "position": position(code, "|") }),
    )
}

fn accepted(editor: &mut Editor, code: &str, label: &str) -> String {
    let items = complete(editor, code);
    let index = each(&items, "label").iter().position(|it| *it == label);
    let edit = &items[index.expect(label)]["textEdit"];
    applied(&code.replace('|', ""), &json!([edit]))
}

#[test]
fn each_list_offers_its_own_properties() {
    let mut editor = Editor::new();
    let items = complete(&mut editor, "accessor a{b, h, accessor_property_list{|");
    let labels = ["no_init", "no_alias", "no_offset", "buffer_location"];
    assert_eq!(each(&items, "label"), labels);
    let items = complete(&mut editor, "queue q{sycl::property_list{|}};");
    let labels = each(&items, "label");
    assert!(labels.contains(&"in_order") && !labels.contains(&"no_alias"));
    for (code, label, inserted) in [
        (
            "accessor_property_list list{no_a|",
            "no_alias",
            "{sycl::ext::oneapi::no_alias",
        ),
        (
            "accessor_property_list(x<1>, // )\n ext::|",
            "no_alias",
            " ext::oneapi::no_alias",
        ),
        (
            "property_list{f(\");\"), no_i|",
            "no_init",
            " sycl::no_init",
        ),
        (
            "accessor_property_list<|",
            "no_init",
            "<sycl::property::no_init",
        ),
        (
            "property_list p = {sycl::|",
            "in_order",
            "{sycl::property::queue::in_order{}",
        ),
        (
            "properties{|",
            "conduit",
            "{sycl::ext::intel::experimental::conduit",
        ),
    ] {
        let text = accepted(&mut editor, code, label);
        assert!(text.ends_with(inserted), "{text}");
    }
}

#[test]
fn nothing_is_offered_elsewhere() {
    let mut editor = Editor::new();
    for code in [
        "f(|",
        "property_list{no_init}; g(a, |",
        "property_list{f(|",
        "property_list{ // a, |",
        "property_list{a.|",
        "property_list{ /* a, |",
        "puts(\"property_list{|",
        "buffer_location<|",
    ] {
        assert_eq!(complete(&mut editor, code), Value::Null, "{code}");
    }
}

#[test]
fn a_location_offers_the_boards_memories() {
    let mut editor = Editor::new();
    editor.write("syclcheck.toml", "board-spec = 'board_spec.xml'");
    let board = r#"<board><global_mem name="DDR"/><global_mem name="QDR"/></board>"#;
    editor.write("board_spec.xml", board);
    let code = "accessor_property_list{ext::intel::buffer_location<|>}";
    assert_eq!(
        each(&complete(&mut editor, code), "label"),
        ["0 (DDR)", "1 (QDR)"]
    );
    assert_eq!(
        accepted(&mut editor, code, "1 (QDR)"),
        code.replace('|', "1")
    );
}
