//! `syclcheck transfers`. The figures follow the copy model, which .ci/transfers holds to the real runtime.

use serde_json::{Value, json};

use super::{FILL, Folder};

/// Five lines, so a body's first line is line 7. `data` is 400 bytes, and `n` is known only at run time.
const PRELUDE: &str = "#include <sycl/sycl.hpp>
using namespace sycl;
void bump(queue &q, buffer<int> &b) { q.submit([&](handler &h) { accessor a{b, h}; h.single_task([=] { a[0]++; }); }); }
int peek(buffer<int> &b) { host_accessor a{b, read_only}; return a[0]; }
void unseen(buffer<int> &b);
";

fn program(body: &str) -> Folder {
    let source = format!(
        "{PRELUDE}int main(int, char **argv) {{ queue q; std::vector<int> data(100); int n = std::atoi(argv[1]);\n\
         {body}\nstd::cout << data[0]; }}\n"
    );
    Folder::new(&[("a.cpp", &source)])
}

fn plan(body: &str) -> Value {
    program(body).run("transfers a.cpp --format json").json()
}

/// With `b` built on `data`. None where the totals are not exact.
fn totals(body: &str) -> Option<(u64, u64)> {
    let plan = plan(&format!("{{ buffer<int> b{{data}}; {body} }}"));
    let totals = plan["upload_bytes"]
        .as_u64()
        .zip(plan["download_bytes"].as_u64());
    assert_eq!(plan["exact"], totals.is_some());
    totals
}

/// Some fields of each event.
pub fn events(plan: &Value, fields: &[&str]) -> Value {
    let pick = |event: &Value| {
        fields
            .iter()
            .map(|field| event[field].clone())
            .collect::<Value>()
    };
    plan["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(pick)
        .collect()
}

#[test]
fn each_copy_has_its_line_size_cause_and_waste() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    let plan = folder.run("transfers a.cpp --format json").json();
    assert_eq!(
        events(&plan, &["kind", "line", "bytes", "cause", "rule"]),
        json!([
            ["upload", 10, 4096, "accessor", "redundant-copy-in"],
            ["download", 13, 4096, "write-back", null]
        ])
    );
    assert_eq!(
        folder.run("transfers a.cpp").out,
        "main (a.cpp:4)
  place     copy        of   bytes  times  cause
  a.cpp:10  ↑ upload    buf   4096      1  accessor `out` of kernel `Fill`  wasted [redundant-copy-in]
  a.cpp:13  ↓ download  buf   4096      1  write-back to `data`
Total: 4096 bytes (4.1 kB) up, 4096 bytes (4.1 kB) down; exact.
Wasted: 4096 bytes (4.1 kB). `syclcheck check` tells how to save it.
"
    );
    let silenced = folder.run("transfers a.cpp -Wno-redundant-copy-in");
    assert!(!silenced.out.contains("asted"), "{}", silenced.out);
}

#[test]
fn a_loop_counts_its_first_turn_apart() {
    let looped = |body: &str| totals(&format!("for (int i = 0; i < 1000; i++) {{ {body} }}"));
    assert_eq!(looped("bump(q, b);"), Some((400, 400)));
    assert_eq!(looped("bump(q, b); peek(b);"), Some((400_000, 400_000)));
    assert_eq!(looped("peek(b); bump(q, b);"), Some((400_000, 400_000)));
    assert_eq!(
        looped("for (int j = 0; j < 500; j++) bump(q, b); peek(b);"),
        Some((400_000, 400_000))
    );
    assert_eq!(
        looped("bump(q, b); if (std::rand()) break;"),
        Some((400, 400))
    );
    assert_eq!(looped("bump(q, b); if (peek(b)) break;"), None);
    assert_eq!(looped("bump(q, b); if (std::rand()) peek(b);"), None);
}

#[test]
fn a_run_time_loop_may_run_no_turn() {
    assert_eq!(totals("for (int i = 0; i < n; i++) bump(q, b);"), None);
    assert_eq!(totals("while (std::rand()) { bump(q, b); break; }"), None);
    assert_eq!(
        totals("for (int i = 0; i < n; i++) bump(q, b); bump(q, b);"),
        Some((400, 400))
    );
    assert_eq!(
        totals("do bump(q, b); while (std::rand());"),
        Some((400, 400))
    );
}

#[test]
fn branches_must_agree_on_every_successful_path() {
    assert_eq!(totals("if (n) bump(q, b);"), None);
    assert_eq!(totals("if (n) return 0; bump(q, b);"), None);
    assert_eq!(totals("bump(q, b); if (n) std::exit(0);"), None);
    assert_eq!(totals("if (n) bump(q, b); bump(q, b);"), Some((400, 400)));
    for failure in ["return 1;", "throw 1;", "std::abort();", "std::exit(2);"] {
        let body = format!("if (n) {failure} bump(q, b);");
        assert_eq!(totals(&body), Some((400, 400)), "{failure}");
    }
    assert_eq!(totals("bump(q, b); throw 1;"), None);
}

#[test]
fn what_is_unseen_makes_the_plan_inexact() {
    let reduction = "buffer<int> sum{range{1}}; q.submit([&](handler &h) { \
        h.parallel_for(range{8}, reduction(sum, h, plus<>()), [=](id<1>, auto &s) { s += 1; }); });";
    let stream =
        "q.submit([&](handler &h) { stream s(99, 9, h); h.single_task([=] { s << 1; }); });";
    for body in ["unseen(b);", "undeclared(q);", reduction, stream] {
        assert_eq!(totals(&format!("bump(q, b); {body}")), None, "{body}");
    }
}

#[test]
fn very_many_paths_are_given_up_soundly() {
    let buffers: String = (0..40)
        .map(|i| format!("buffer<int> b{i}{{data}};"))
        .collect();
    let uses: String = (0..40)
        .map(|i| format!("if (std::rand()) bump(q, b{i});"))
        .collect();
    let plan = plan(&(buffers + &uses));
    assert_eq!(plan["exact"], false);
    assert_eq!(plan["functions"][0]["most_bytes"], Value::Null);
}

#[test]
fn update_host_leaves_nothing_to_write_back_whatever_its_mode() {
    let body = "q.submit([&](handler &h) { accessor a{b, h, write_only}; h.update_host(a); });
        q.submit([&](handler &h) { accessor a{b, h, read_only}; h.single_task([=] { (void)a[0]; }); });";
    assert_eq!(totals(body), Some((400, 0)));
}

#[test]
fn an_empty_range_asks_for_nothing() {
    let body = "q.submit([&](handler &h) { accessor a{b, h, range{0}}; h.single_task([=] { (void)a.size(); }); });";
    assert_eq!(totals(body), Some((0, 0)));
}

#[test]
fn another_queue_may_have_another_context() {
    assert_eq!(totals("queue r; bump(q, b); bump(r, b);"), Some((400, 400)));
    let other = "queue r{context{q.get_device()}, q.get_device()};";
    assert_eq!(totals(&format!("{other} bump(q, b); bump(r, b);")), None);
    assert_eq!(
        totals(&format!("{other} bump(q, b); peek(b); bump(r, b);")),
        Some((800, 800))
    );
}

#[test]
fn a_shared_pointer_that_is_given_up_leaves_the_final_data() {
    let owned = "buffer<int> c{std::shared_ptr<int[]>(new int[8]()), range{8}}; bump(q, c);";
    assert_eq!(totals(owned), Some((32, 0)));
    assert_eq!(
        totals(&format!("{owned} c.set_final_data(data.data());")),
        Some((32, 32))
    );
}

#[test]
fn explicit_copies_move_their_own_range_and_usm_has_a_share() {
    let plan = plan(
        "buffer<int> b{range{100}}; int *d = malloc_device<int>(100, q);
        q.submit([&](handler &h) { accessor a{b, h, range{10}, write_only}; h.copy(data.data(), a); });
        q.memcpy(d, data.data(), 80).wait();",
    );
    assert_eq!(
        events(&plan, &["kind", "cause", "bytes"]),
        json!([["upload", "copy", 40], ["upload", "usm-copy", 80]])
    );
    assert_eq!(plan["upload_bytes"], 120);
    assert_eq!(plan["buffers"]["upload_bytes"], 40);
    assert_eq!(plan["functions"][0]["usm_bytes"], 80);
}

#[test]
fn a_move_between_locations_is_listed_but_is_no_upload() {
    let at = |location: u32| {
        format!(
            "q.submit([&](handler &h) {{ accessor a{{b, h, read_write, ext::oneapi::accessor_property_list{{\
             ext::intel::buffer_location<{location}>}}}}; h.single_task([=] {{ a[0]++; }}); }});"
        )
    };
    let plan = plan(&format!("{{ buffer<int> b{{data}}; {} {} }}", at(0), at(1)));
    assert_eq!(
        events(&plan, &["kind", "rule"]),
        json!([
            ["upload", null],
            ["move", "location-migration"],
            ["download", null]
        ])
    );
    assert_eq!(plan["upload_bytes"], 400);
}

#[test]
fn a_rebuilt_buffer_wastes_all_round_trips_but_one() {
    for turns in [3, 1000] {
        let plan = plan(&format!(
            "for (int i = 0; i < {turns}; i++) {{ buffer<int> b{{data}}; bump(q, b); }}"
        ));
        let event = json!([turns, "redundant-round-trip", 400 * (turns - 1)]);
        assert_eq!(
            events(&plan, &["count", "rule", "wasted_bytes"]),
            json!([event, event])
        );
    }
}

#[test]
fn a_legacy_runtime_uploads_discarded_data() {
    let folder = Folder::new(&[(
        "a.cpp",
        &FILL.replace("write_only", "write_only, sycl::no_init"),
    )]);
    for (runtime, bytes) in [("current", 0), ("legacy", 4096)] {
        let ran = folder.run(&format!(
            "transfers a.cpp --format json --runtime {runtime}"
        ));
        assert_eq!(ran.json()["upload_bytes"], bytes);
    }
}

const SYMBOLIC: &str = "int steps = std::atoi(argv[2]); std::vector<int> v(n); buffer<int> b{v};
    for (int i = 0; i < steps; i++) { bump(q, b); peek(b); }";

#[test]
fn sizes_stay_symbolic_until_they_are_assumed() {
    let folder = program(SYMBOLIC);
    let plan = folder.run("transfers a.cpp --format json").json();
    assert_eq!(
        (&plan["exact"], &plan["upload_bytes"]),
        (&json!(false), &Value::Null)
    );
    assert_eq!(
        events(&plan, &["bytes_expression", "count_expression"]),
        json!([["4 * n", "steps"], ["4 * n", "steps"]])
    );
    assert_eq!(plan["functions"][0]["upload_expression"], "4 * n * steps");
    let ran = folder.run("transfers a.cpp --format json --assume n=1024 --assume steps=500");
    assert_eq!(
        (ran.json()["download_bytes"].as_u64(), &*ran.err),
        (Some(2_048_000), "")
    );
    (folder.run("transfers a.cpp --assume n=1,step=5")).told(
        0,
        "no run-time integer named `step`; they depend on `steps`",
    );
    folder
        .run("transfers a.cpp --assume n=many")
        .told(2, "`many` is no 64-bit integer");
}

#[test]
fn max_bytes_passes_only_what_is_proved() {
    let exact = Folder::new(&[("a.cpp", FILL)]);
    exact.run("transfers a.cpp --max-bytes 8192").told(0, "");
    exact
        .run("transfers a.cpp --max-bytes 8191")
        .told(1, "copies 8192 bytes");
    let bounded = program("buffer<int> b{data}; if (n) bump(q, b);");
    bounded.run("transfers a.cpp --max-bytes 800").told(0, "");
    bounded
        .run("transfers a.cpp --max-bytes 799")
        .told(1, "may copy 800 bytes");
    (program(SYMBOLIC).run("transfers a.cpp --max-bytes 99999"))
        .told(1, "give `n`, `steps` with `--assume`");
}

#[test]
fn a_file_without_main_is_shown_per_function() {
    let source = format!(
        "{PRELUDE}void own(queue &q, int *p, size_t n) {{ buffer<int> b{{p, range{{n}}}}; bump(q, b); }}"
    );
    let plan = Folder::new(&[("a.cpp", &source)])
        .run("transfers a.cpp --format json")
        .json();
    assert_eq!(plan["exact"], false);
    assert_eq!(
        events(&plan, &["function", "kind", "bytes_expression", "certain"]),
        json!([
            ["peek", "download", "4 * ?", false],
            ["own", "upload", "4 * n", true],
            ["own", "download", "4 * n", true]
        ])
    );
}

#[test]
fn source_text_stays_text_in_the_graph_formats() {
    let source = format!("// </pre><script>alert(1)</script>\n{FILL}");
    let folder = Folder::new(&[("a&b.cpp", &source)]);
    let page = folder.run("transfers a&b.cpp --format html").out;
    assert!(page.contains("// &lt;/pre&gt;&lt;script&gt;alert(1)") && !page.contains("a&b"));
    let dot = folder.run("transfers a&b.cpp --format dot").out;
    assert!(
        dot.contains(r#"label="↑ 4.1 kB\na&amp;b.cpp:11\nredundant-copy-in""#),
        "{dot}"
    );
}

#[test]
fn a_wrong_file_is_named() {
    let folder = Folder::new(&[("src/plain.cpp", "int main() {}")]);
    folder
        .run("transfers gone.cpp")
        .told(2, "gone.cpp: no such file");
    folder
        .run("transfers src/plain.cpp")
        .told(0, "includes no SYCL header");
}
