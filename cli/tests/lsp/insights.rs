use serde_json::json;

use crate::editor::Editor;
use crate::*;

fn assert_hover(text: &str, needle: &str, expected: &[&str]) {
    let mut editor = Editor::new();
    editor.open("a.cpp", text);
    let hover = editor.ask_about(
        "a.cpp",
        "hover",
        json!({ "position": position(text, needle) }),
    );
    let shown = hover["contents"]["value"].as_str().expect(needle);
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in expected {
        assert!(shown.contains(part), "no {part:?} at {needle:?} in {shown}");
    }
}

#[test]
fn hover_on_an_accessor() {
    let facts = [
        "`in` of buffer `xs`",
        "mode: `read`",
        "range: 1000000",
        "space: global",
        "↑ 4 MB",
    ];
    assert_hover(SCALE, "in{xs", &facts);
    assert_hover(SCALE, "in[i]", &facts);
    let arguments = "sycl::range<1>{8}, sycl::id<1>{2}, sycl::read_only,
        sycl::ext::oneapi::accessor_property_list{sycl::ext::intel::buffer_location<3>}";
    let text = SCALE.replace("sycl::read_only", arguments);
    assert_hover(&text, "in{xs", &["range: 8", "offset: 2", "location: 3"]);
}

#[test]
fn hover_on_a_buffer() {
    let life = [
        "**buffer** `ys`",
        "↑ 4 MB at line 14",
        COPY_IN,
        "↓ 4 MB at line 18",
    ];
    assert_hover(SCALE, "ys{y}", &life);
    assert_hover(SCALE, "ys, h", &life);
}

#[test]
fn hover_on_a_kernel() {
    let table = [
        "**kernel** `Scale`",
        "| 0 | `out` | accessor-data | `float` | global pointer |",
        "| 4 | `in` | accessor-data | `float` | global pointer, read-only |",
        "| 7 | `in` | accessor-offset |",
    ];
    for needle in ["[=]", "Scale>", "parallel_for"] {
        assert_hover(SCALE, needle, &table);
    }
}

#[test]
fn hover_on_a_kernel_tells_what_it_needs() {
    let text = "#include <sycl/sycl.hpp>
void run(sycl::queue &q, float *cells, size_t width) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<float, 2> tile{{8, 16}, h};
    h.parallel_for<class Damp>(sycl::nd_range<2>{{64, 64}, {8, 16}},
      [=](sycl::nd_item<2> it) [[sycl::reqd_sub_group_size(16)]] { tile[0][0] = cells[0] * 0.9; });
  });
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> row{width, h};
    h.parallel_for<class Row>(sycl::nd_range<1>{width, width}, [=](sycl::nd_item<1>) { row[0] = 0; });
  });
  q.single_task<class Plain>([=] { cells[0] *= 0.9f; });
}";
    let damp = "Needs aspects: `fp64` · local memory: 512 B · work-group: 8 × 16 · sub-group: 16";
    assert_hover(text, "Damp", &[damp]);
    assert_hover(
        text,
        "Row",
        &["local memory: 4 * width B · work-group: `width`"],
    );
    assert_hover(text, "Plain", &["aspects: none found · local memory: none"]);
}

#[test]
fn hover_tells_what_was_not_analysed_and_is_otherwise_silent() {
    let text = format!("#include \"lost.hpp\"\n{SCALE}");
    assert_hover(&text, "lost", &["Not analysed", "`lost.hpp` was not found"]);
    let mut editor = Editor::new();
    editor.open("a.cpp", SCALE);
    for needle in ["return", "i) {", "q.submit"] {
        let params = json!({ "position": position(SCALE, needle) });
        assert_eq!(editor.ask_about("a.cpp", "hover", params), Value::Null);
    }
}

#[test]
fn hints_stand_where_hidden_copies_happen() {
    let mut editor = Editor::new();
    editor.open("a.cpp", &with_no_init(SCALE));
    let hints = editor.ask_about("a.cpp", "inlayHint", json!({ "range": everything() }));
    assert_eq!(each(&hints, "label"), ["↑ 4 MB", "↓ 4 MB"]);
    assert_eq!(hints[0]["position"]["line"], 12);
    assert_eq!(hints[1]["position"], json!({ "line": 17, "character": 3 }));
    let mut range = everything();
    range["start"]["line"] = 15.into();
    let hints = editor.ask_about("a.cpp", "inlayHint", json!({ "range": range }));
    assert_eq!(each(&hints, "label"), ["↓ 4 MB"]);
}

const USM: &str = "#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  std::vector<float> host(1000);
  float *device = sycl::malloc_device<float>(1000, q);
  int *shared = sycl::malloc_shared<int>(10, q);
  shared[0] = 1;
  q.copy(host.data(), device, 1000).wait();
  q.single_task([=] { device[0] += shared[0]; }).wait();
  q.copy(device, host.data(), 500).wait();
  return host[0];
}
";

#[test]
fn usm_has_hints_and_hovers() {
    let mut editor = Editor::new();
    editor.open("a.cpp", USM);
    let hints = editor.ask_about("a.cpp", "inlayHint", json!({ "range": everything() }));
    assert_eq!(each(&hints, "label"), ["↑ 4 kB", "↑ ≤ 40 B", "↓ 2 kB"]);
    let life = ["device USM", "↑ 4 kB at line 8", "↓ 2 kB at line 10"];
    assert_hover(USM, "device =", &life);
    assert_hover(USM, "device[0]", &life);
}

#[test]
fn kernels_are_symbols() {
    let nested = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
    for (capabilities, range) in [(nested, "/0/range"), (json!({}), "/0/location/range")] {
        let mut editor = Editor::with(json!({ "textDocument": capabilities }));
        editor.open("a.cpp", SCALE);
        let symbols = editor.ask_about("a.cpp", "documentSymbol", json!({}));
        assert_eq!(each(&symbols, "name"), ["Scale"]);
        assert_eq!(
            symbols.pointer(range).unwrap()["start"],
            position(SCALE, "[=]")
        );
    }
}

#[test]
fn a_kernels_lens_opens_the_dataflow_page() {
    let mut editor = Editor::with(json!({ "window": { "showDocument": { "support": true } } }));
    editor.open("a.cpp", SCALE);
    let lenses = editor.ask_about("a.cpp", "codeLens", json!({}));
    assert_eq!(lenses[0]["range"]["start"], position(SCALE, "[=]"));
    assert_eq!(
        lenses[0]["command"]["title"],
        "Scale, 8 parameters: show dataflow"
    );
    editor.ask("workspace/executeCommand", lenses[0]["command"].clone());
    let shown = editor.heard("window/showDocument");
    let path = shown["uri"]
        .as_str()
        .unwrap()
        .strip_prefix("file://")
        .unwrap();
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page.contains("<svg") && page.contains("Scale"), "{page}");
    let params = json!({ "textDocument": { "uri": editor.uri("a.cpp") } });
    assert_eq!(editor.ask("syclcheck/dataflow", params)["html"], page);

    editor.notify("exit", Value::Null);
    editor.exit_status();
    assert!(!std::path::Path::new(path).exists());
}
