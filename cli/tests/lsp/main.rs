//! The language server, through the protocol, against the real binary.

mod actions;
mod capabilities;
mod completion;
mod diagnostics;
mod editor;
#[cfg(target_os = "linux")]
mod huge;
mod insights;
mod preview;
mod programs;
mod robustness;
mod unchecked;
mod workspace;

use serde_json::{Value, json};

/// One finding: `out` lacks `no_init`.
const SCALE: &str = include_str!("../../../editors/sample/scale.cpp");
const COPY_IN: &str = "redundant-copy-in";
const NONE: [&str; 0] = [];

/// The same finding in a header, and a source that calls it.
const FILL_HEADER: &str = "#include <sycl/sycl.hpp>
template <class Buffer> void fill(sycl::queue &q, Buffer &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only};
    h.parallel_for(sycl::range<1>{64}, [=](sycl::id<1> i) { out[i] = 1; });
  });
}
";
const FILL_SOURCE: &str = "#include <vector>
#include \"fill.hpp\"
int main() {
  std::vector<int> values(64);
  sycl::queue q;
  { sycl::buffer data{values}; fill(q, data); }
  return values[0];
}
";

fn with_no_init(text: &str) -> String {
    text.replace("write_only}", "write_only, sycl::no_init}")
}

/// Where `needle` starts, in UTF-16.
fn position(text: &str, needle: &str) -> Value {
    let before = &text[..text.find(needle).expect(needle)];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({ "line": before.matches('\n').count(), "character": column })
}

fn everything() -> Value {
    json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } })
}

/// One text field of each item.
fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    let items = items.as_array().unwrap_or_else(|| panic!("{items}")).iter();
    items.map(|it| it[field].as_str().unwrap_or("")).collect()
}

/// The text after edits with UTF-16 positions.
fn applied(text: &str, edits: &Value) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n');
        let before = lines.take(at["line"].as_u64().unwrap() as usize);
        before.flat_map(str::encode_utf16).count() + at["character"].as_u64().unwrap() as usize
    };
    let mut edits = edits.as_array().unwrap().clone();
    edits.sort_by_key(|edit| offset(&edit["range"]["start"]));
    for edit in edits.iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
