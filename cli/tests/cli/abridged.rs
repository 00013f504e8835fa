//! A check of a large library leaves out repeated work, and reports nothing that rests on that.

use super::*;

/// Statements that cost about 4,000 steps.
fn ballast() -> String {
    format!("  int ballast = 0;\n{}", "  ballast += 1;\n".repeat(1000))
}

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("{arguments} --format json")).out).unwrap()
}

fn findings(report: &Value) -> Vec<String> {
    let all = report["diagnostics"].as_array().unwrap().iter();
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    all.map(|it| format!("{} {}", text(&it["file"]), text(&it["rule"])))
        .collect()
}

/// Twenty instantiations of `f<N>`, whose body ends with these statements.
fn instantiations(statements: &str) -> String {
    let each = (0..20).map(|n| format!("template void f<{n}>(sycl::queue &);\n"));
    let (ballast, each) = (ballast(), String::from_iter(each));
    format!(
        "#include <sycl/sycl.hpp>\ntemplate <int N> void f(sycl::queue &q) {{\n{ballast}{statements}}}\n{each}"
    )
}

#[test]
fn later_instantiations_are_told_as_skipped_unless_the_check_is_thorough() {
    let faulty =
        "int *p = sycl::malloc_shared<int>(4, q);\nsycl::free(p, q);\nif (N == 19) p[0] = 1;\n";
    let folder = Folder::new(&[("a.cpp", &instantiations(faulty))]);
    let note = "a.cpp:2:23: note: not analysed: several instantiations of this template";
    folder.run("a.cpp --verbose").told(0, note);
    assert_eq!(
        findings(&json(&folder, "a.cpp --thorough")),
        ["a.cpp use-after-free"]
    );
}

#[test]
fn the_sidecar_has_every_instantiation() {
    let folder = Folder::new(&[("a.cpp", &instantiations("q.single_task([=] {}).wait();\n"))]);
    let sidecar: Value = serde_json::from_str(&folder.run("metadata a.cpp").out).unwrap();
    assert_eq!(sidecar["kernels"].as_array().unwrap().len(), 20);
}

#[test]
fn an_instantiation_that_was_left_out_still_has_its_say_on_a_fix() {
    let fill = |count: &str| {
        instantiations(&format!(
            "int data[64] = {{}};\nsycl::buffer<int> buf{{data, 64}};\nq.submit([&](sycl::handler &h) {{
  sycl::accessor out{{buf, h, {ACCESSOR}
  h.parallel_for(sycl::range<1>({count}), [=](sycl::id<1> i) {{ out[i] = 1; }});\n}});
sycl::host_accessor result{{buf}};\nstd::printf(\"%d\", result[63]);\n"
        ))
    };
    for (count, is_fixed) in [("64", true), ("N == 19 ? 32 : 64", false)] {
        let folder = Folder::new(&[("a.cpp", &fill(count))]);
        folder.run("a.cpp --fix --unsafe-fixes");
        assert_eq!(
            folder.read("a.cpp").contains("no_init"),
            is_fixed,
            "{count}"
        );
    }
}

#[test]
fn every_uncalled_function_of_a_shared_header_is_analysed_with_each_body_that_it_gets() {
    let function = |name: &str, last: &str| {
        let ballast = ballast();
        format!(
            "inline void {name}(sycl::queue &q) {{\n{ballast}  int *p = sycl::malloc_shared<int>(4, q);\n  sycl::free(p, q);\n{last}\n}}\n"
        )
    };
    let header = [
        "#include <sycl/sycl.hpp>\n".to_owned(),
        function("first", ""),
        function("second", "  p[0] = 1;"),
        function("third", "#ifdef TWICE\n  sycl::free(p, q);\n#endif"),
    ];
    let folder = Folder::new(&[
        ("lib.hpp", &header.concat()),
        ("a.cpp", "#include \"lib.hpp\"\n"),
        ("b.cpp", "#define TWICE\n#include \"lib.hpp\"\n"),
    ]);
    let (abridged, thorough) = (json(&folder, "."), json(&folder, ". --thorough"));
    assert_eq!(findings(&abridged).len(), 2, "{abridged}");
    assert_eq!(abridged["diagnostics"], thorough["diagnostics"]);
    assert_eq!(abridged["summary"], thorough["summary"]);
}

#[test]
fn a_suppression_that_only_a_skipped_instantiation_needs_is_not_unused() {
    let faulty = "int *p = sycl::malloc_shared<int>(4, q);\nsycl::free(p, q);
if (N == 19) p[0] = 1; // NOLINT(use-after-free)\n";
    let folder = Folder::new(&[("a.cpp", &instantiations(faulty))]);
    assert!(findings(&json(&folder, "a.cpp -Wunused-suppression")).is_empty());
}

#[test]
fn a_long_run_still_follows_a_helper_that_only_shares_a_name_with_a_launcher() {
    let launcher = |n| {
        let ballast = ballast();
        format!(
            "static void step{n}(sycl::queue &q) {{\n{ballast}q.single_task([] {{}}).wait();\n}}\n"
        )
    };
    let launchers = String::from_iter((0..20).map(launcher));
    let calls = String::from_iter((0..20).map(|n| format!("step{n}(q);\n")));
    let text = format!(
        "#include <sycl/sycl.hpp>\n#include <vector>\n{launchers}
struct Pool {{ void resize(sycl::queue &q) {{ q.single_task([] {{}}).wait(); }} }};
static void prepare(std::vector<int> &rows) {{ rows.resize(8); }}
void upload(sycl::queue &q, int *device) {{\n{calls}
std::vector<int> rows;\nprepare(rows);\nq.memcpy(device, rows.data(), 32);\n}}\n"
    );
    let folder = Folder::new(&[("a.cpp", &text)]);
    assert_eq!(findings(&json(&folder, "a.cpp")), ["a.cpp missing-wait"]);
}
