//! Programs of many files: which files belong together, and what comes of following them.

use super::*;

/// It reads `host` on line 9, right after `fetch`.
const MAIN: &str = "#include <sycl/sycl.hpp>
#include \"fetch.hpp\"
int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *device = sycl::malloc_device<int>(64, q);
  q.single_task<class Fill>([=] { for (int i = 0; i < 64; ++i) device[i] = i; });
  int host[64];
  fetch(q, host, device);
  const int first = host[1];
  q.wait();
  sycl::free(device, q);
  return first;
}
";
const FETCH: &str = "#pragma once
#include <sycl/sycl.hpp>
void fetch(sycl::queue &q, int *host, const int *device);
";
const PENDING: &str = "#include \"fetch.hpp\"
void fetch(sycl::queue &q, int *host, const int *device) {
  q.copy(device, host, 64);
}
";
const NONE: [&str; 0] = [];

fn waiting() -> String {
    PENDING.replace("64);", "64).wait();")
}

fn program(more: &[(&str, &str)]) -> Folder {
    Folder::new(&[&[("main.cpp", MAIN), ("fetch.hpp", FETCH)], more].concat())
}

/// The files that a finding names, by its place and its labels.
fn places(folder: &Folder, arguments: &str) -> Vec<String> {
    let json = folder.run(&format!("{arguments} --format json")).json();
    let mut places = Vec::new();
    for found in json["diagnostics"].as_array().unwrap() {
        let labels = found["labels"].as_array().unwrap().iter();
        places.extend(
            labels
                .chain([found])
                .map(|it| it["file"].as_str().unwrap().to_string()),
        );
    }
    places.sort();
    places.dedup();
    places
}

fn rules(folder: &Folder, arguments: &str) -> Vec<String> {
    let findings = folder.findings(arguments).into_iter();
    findings
        .map(|it| it.rsplit(' ').next().unwrap().into())
        .collect()
}

#[test]
fn one_file_finds_the_others_and_the_finding_is_given_once() {
    let folder = program(&[("copy.cpp", PENDING)]);
    let alone = folder.findings("main.cpp");
    assert_eq!(rules(&folder, "main.cpp"), ["missing-wait"]);
    assert_eq!(places(&folder, "main.cpp"), ["copy.cpp", "main.cpp"]);
    for arguments in [". -j1", ". -j4", "main.cpp copy.cpp", "copy.cpp main.cpp"] {
        assert_eq!(folder.findings(arguments), alone, "{arguments}");
    }
    folder.write("copy.cpp", waiting());
    assert_eq!(folder.findings("."), NONE);
}

#[test]
fn a_definition_in_utf_16_is_found() {
    let folder = program(&[]);
    let text = format!("\u{feff}{}", PENDING.replace('\n', "\r\n"));
    folder.write(
        "copy.cpp",
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(rules(&folder, "main.cpp"), ["missing-wait"]);
}

#[test]
fn of_two_definitions_none_is_guessed() {
    for other in ["b.cpp", "variants/b.cpp", "b.c"] {
        let folder = program(&[("a.cpp", PENDING), (other, &waiting())]);
        assert_eq!(folder.findings("."), NONE, "{other}");
    }
    // Each has its own class behind the handle.
    let handle = |text: &str| text.replace("*device)", "*device, State *state)");
    let header = handle(FETCH).replace("void", "struct State;\nvoid");
    let defined = |text: &str| handle(text).replace("void", "struct State { int n; };\nvoid");
    let folder = Folder::new(&[
        (
            "main.cpp",
            &MAIN.replace("host, device)", "host, device, nullptr)"),
        ),
        ("fetch.hpp", &header),
        ("a.cpp", &defined(PENDING)),
    ]);
    assert_eq!(rules(&folder, "main.cpp"), ["missing-wait"]);
    folder.write("b.cpp", defined(&waiting()));
    assert_eq!(folder.findings("main.cpp"), NONE);
}

#[test]
fn what_cannot_be_linked_is_no_rival() {
    let with_main = format!("{}int main() {{}}\n", waiting());
    for (name, text) in [
        ("bench.cpp", with_main),
        ("off.cpp", format!("#ifdef BLOCKING\n{}#endif\n", waiting())),
        (
            "local.cpp",
            waiting().replace(
                "#include \"fetch.hpp\"\n",
                "#include <sycl/sycl.hpp>\nstatic ",
            ),
        ),
        (
            "inner.cpp",
            waiting().replace("void", "namespace other { void") + "}",
        ),
        ("floats.cpp", waiting().replace("int *", "float *")),
        ("copy.cu", waiting()),
    ] {
        let folder = program(&[("copy.cpp", PENDING), (name, &text)]);
        assert_eq!(rules(&folder, "main.cpp"), ["missing-wait"], "{name}");
    }
}

#[test]
fn a_sibling_program_lends_no_definition() {
    let folder = Folder::new(&[
        ("a-sycl/main.cpp", MAIN),
        ("a-sycl/fetch.hpp", FETCH),
        ("b-sycl/main.cpp", "int main() {}"),
        ("b-sycl/fetch.hpp", FETCH),
        ("b-sycl/copy.cpp", PENDING),
    ]);
    assert_eq!(folder.findings("."), NONE);
    folder.write("a-sycl/copy.cpp", PENDING);
    assert_eq!(places(&folder, "."), ["a-sycl/copy.cpp", "a-sycl/main.cpp"]);
}

#[test]
fn a_shared_header_leads_into_another_folder() {
    let folder = Folder::new(&[
        ("tests/test.cpp", MAIN),
        ("include/fetch.hpp", FETCH),
        ("src/main.cpp", "int main() {}"),
        ("src/copy.cpp", PENDING),
    ]);
    assert_eq!(
        places(&folder, "tests/test.cpp"),
        ["src/copy.cpp", "tests/test.cpp"]
    );
}

#[test]
fn the_back_end_whose_header_the_driver_has_is_its_own() {
    let with_context = |text: &str| format!("#include \"context.hpp\"\n{text}");
    let folder = Folder::new(&[
        ("driver/main.cpp", &with_context(MAIN)),
        ("driver/fetch.hpp", FETCH),
        ("src/async/context.hpp", "struct Context { int a; };"),
        ("src/async/copy.cpp", &with_context(PENDING)),
        ("src/blocking/context.hpp", "struct Context { int b; };"),
        ("src/blocking/copy.cpp", &with_context(&waiting())),
    ]);
    assert_eq!(folder.findings("driver"), NONE);
    let ran = folder.run("driver -v");
    assert!((ran.out + &ran.err).contains("`fetch` has several possible definitions"));
    assert_eq!(folder.findings("driver -Isrc/blocking"), NONE);
    assert_eq!(rules(&folder, "driver -Isrc/async"), ["missing-wait"]);
}

#[test]
fn a_back_end_may_get_its_header_through_the_driver() {
    let header = FETCH.replace("void", "#include \"context.hpp\"\nvoid");
    let folder = Folder::new(&[
        ("driver/main.cpp", MAIN),
        ("driver/fetch.hpp", &header),
        ("src/async/context.hpp", "struct Context { int a; };"),
        ("src/async/copy.cpp", PENDING),
        ("src/blocking/context.hpp", "struct Context { int b; };"),
        ("src/blocking/copy.cpp", &waiting()),
    ]);
    assert_eq!(rules(&folder, "driver -Isrc/async"), ["missing-wait"]);
    folder.write("src/blocking/copy.cpp", "");
    assert_eq!(folder.findings("driver -Isrc/blocking"), NONE);
}

#[test]
fn the_nearer_of_two_back_ends_is_not_guessed() {
    let folder = Folder::new(&[
        ("app/main.cpp", MAIN),
        ("app/fetch.hpp", FETCH),
        ("app/copy.cpp", PENDING),
        ("blocking/copy.cpp", &waiting()),
    ]);
    assert_eq!(folder.findings("app/main.cpp"), NONE);
    folder.write("blocking/main.cpp", "int main() {}");
    assert_eq!(rules(&folder, "app/main.cpp"), ["missing-wait"]);
}

#[test]
fn two_ports_that_borrow_a_header_share_no_definition() {
    let folder = Folder::new(&[
        ("a-sycl/main.cpp", MAIN),
        ("a-cuda/main.cu", "int main() {}"),
        ("a-cuda/fetch.hpp", FETCH),
        ("a-omp/main.cpp", "int main() {}"),
        ("a-omp/copy.cpp", PENDING),
    ]);
    assert_eq!(folder.findings("a-sycl -Ia-cuda"), NONE);
    folder.write("a-cuda/copy.cpp", PENDING);
    assert_eq!(rules(&folder, "a-sycl -Ia-cuda"), ["missing-wait"]);
}

fn database(entries: &[(&str, &str)]) -> String {
    let entry = |(file, flags): &(&str, &str)| {
        format!(
            r#"{{"directory": ".", "file": "{file}", "command": "icpx -fsycl {flags} -c {file}"}}"#
        )
    };
    format!("[{}]", Vec::from_iter(entries.iter().map(entry)).join(","))
}

#[test]
fn a_database_says_which_definition_exists_and_gives_each_file_its_macros() {
    let either = PENDING.replace("64);", "64)\n#ifdef BLOCKING\n.wait()\n#endif\n;");
    let folder = program(&[("a.cpp", &either), ("b.cpp", &waiting())]);
    let found = |entries: &[(&str, &str)]| {
        folder.write("compile_commands.json", database(entries));
        rules(&folder, "main.cpp")
    };
    assert_eq!(
        found(&[("main.cpp", "-DBLOCKING"), ("a.cpp", "")]),
        ["missing-wait"]
    );
    assert_eq!(found(&[("main.cpp", ""), ("a.cpp", "-DBLOCKING")]), NONE);
    assert_eq!(found(&[("main.cpp", ""), ("b.cpp", "")]), NONE);
    assert_eq!(
        found(&[("main.cpp", ""), ("a.cpp", ""), ("b.cpp", "")]),
        NONE
    );
    assert_eq!(
        found(&[("main.cpp", ""), ("a.cpp", "-DA"), ("a.cpp", "-DBLOCKING")]),
        NONE
    );
    assert_eq!(
        found(&[("main.cpp", ""), ("a.cpp", "-DA"), ("a.cpp", "-DB")]),
        ["missing-wait"]
    );
    let (app, test) = ("-o CMakeFiles/app.dir/x.o", "-o CMakeFiles/test.dir/x.o");
    assert_eq!(
        found(&[("main.cpp", app), ("a.cpp", app), ("b.cpp", test)]),
        ["missing-wait"]
    );
}

#[test]
fn a_finding_must_hold_where_a_missing_header_decides_the_imported_code() {
    let either = PENDING.replace("64);", "64);\n#ifdef BLOCKING\nq.wait();\n#endif");
    let folder = program(&[("copy.cpp", &either)]);
    assert_eq!(rules(&folder, "main.cpp"), ["missing-wait"]);
    folder.write("copy.cpp", format!("#include \"generated.h\"\n{either}"));
    assert_eq!(folder.findings("main.cpp"), NONE);
}

#[test]
fn a_damaged_file_is_not_imported() {
    let folder = program(&[("copy.cpp", &format!("{PENDING}/* open"))]);
    assert_eq!(folder.findings("main.cpp"), NONE);
}

/// The last work-item writes past 64 elements, on line 4.
const CLEAR: &str = "#include <sycl/sycl.hpp>
void clear(int count) {
  sycl::queue q;
  int *p = sycl::malloc_device<int>(64, q); q.memset(p, 0, count * sizeof(int)).wait();
  sycl::free(p, q);
}
";
const PLAIN_MAIN: &str = "void clear(int count);\nint main() { clear(65); }\n";

#[test]
fn a_main_without_sycl_is_a_run() {
    let folder = Folder::new(&[("main.cpp", PLAIN_MAIN), ("clear.cpp", CLEAR)]);
    for path in ["main.cpp", "clear.cpp", "."] {
        assert_eq!(folder.findings(path), ["clear.cpp:4 error out-of-bounds"]);
    }
    folder.write("main.cpp", "void step();\nint main() { step(); }\n");
    folder.write(
        "step.c",
        "void clear(int);\nvoid step(void) { clear(65); }\n",
    );
    assert_eq!(
        folder.findings("main.cpp"),
        ["clear.cpp:4 error out-of-bounds"]
    );
}

#[test]
fn a_parameter_has_only_the_sizes_that_main_gives_it() {
    let launch = "q.parallel_for((count + 63) / 64 * 64, [=](sycl::id<1> i) { p[i] = 0; })";
    let rounded = (CLEAR.replace("(64, q)", "(count, q)"))
        .replace("q.memset(p, 0, count * sizeof(int))", launch);
    let folder = Folder::new(&[("clear.cpp", &rounded)]);
    assert_eq!(folder.findings("."), ["clear.cpp:4 warning out-of-bounds"]);
    folder.write("main.cpp", PLAIN_MAIN.replace("65", "64"));
    for path in ["main.cpp", "clear.cpp", "."] {
        assert_eq!(folder.findings(path), NONE, "{path}");
    }
}

#[test]
fn a_unit_with_imports_keeps_its_kernels_and_their_required_sizes() {
    let launch = "#include <sycl/sycl.hpp>
void launch(sycl::queue &q, size_t group) {
  q.parallel_for(sycl::nd_range<1>{64, group},
                 [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(16)]] {}).wait();
}";
    let main = "#include <sycl/sycl.hpp>\nvoid launch(sycl::queue &, size_t);\n\
        int main() { sycl::queue q; launch(q, 32); q.single_task([] {}).wait(); }";
    let folder = Folder::new(&[("main.cpp", main), ("launch.cpp", launch)]);
    assert_eq!(rules(&folder, "main.cpp"), ["invalid-launch"]);
    folder.run("main.cpp").told(1, "with 1 kernel");
    folder.run(".").told(1, "with 2 kernels");
}

#[test]
fn only_main_follows_a_costly_function_again_and_again() {
    let work = format!(
        "int count() {{ int n = 0; {} return 65; }}",
        "n += 1;".repeat(2000)
    );
    let calls = |name: &str, times: usize| {
        format!(
            "#include <sycl/sycl.hpp>\nint count();\nint {name}() {{ sycl::queue q; {}\n\
             char *p = sycl::malloc_device<char>(64, q); q.memset(p, 0, count()).wait();\n\
             sycl::free(p, q); return 0; }}",
            "count();".repeat(times)
        )
    };
    for (name, times, found) in [("main", 20, 1), ("entry", 1, 1), ("entry", 20, 0)] {
        let folder = Folder::new(&[("a.cpp", &calls(name, times)), ("count.cpp", &work)]);
        assert_eq!(folder.findings("a.cpp").len(), found, "{name} {times}");
    }
}

#[test]
fn a_suppression_in_the_other_file_works_and_is_not_called_unused() {
    let silenced = CLEAR.replace(".wait();", ".wait(); // NOLINT(out-of-bounds)");
    let folder = Folder::new(&[("main.cpp", PLAIN_MAIN), ("clear.cpp", &silenced)]);
    for path in ["main.cpp", "clear.cpp", "."] {
        assert_eq!(folder.findings(path), NONE, "{path}");
    }
    folder.write("main.cpp", PLAIN_MAIN.replace("65", "64"));
    assert_eq!(rules(&folder, "."), ["unused-suppression"]);
}

#[test]
fn a_baseline_holds_the_finding_whichever_file_is_checked() {
    let folder = Folder::new(&[("main.cpp", PLAIN_MAIN), ("clear.cpp", CLEAR)]);
    folder.run(". --write-baseline known.json");
    for path in ["main.cpp", "clear.cpp", "."] {
        let ran = folder.run(&format!("{path} --baseline known.json"));
        let ran = ran.told(0, "no findings");
        assert!(!ran.err.contains("no longer"), "{path}: {}", ran.err);
    }
    folder.write("main.cpp", PLAIN_MAIN.replace("65", "64"));
    folder.run(". --baseline known.json").told(0, "no longer");
}

fn filling_program(count: usize) -> String {
    includer(count).replace(
        "#include \"fill.hpp\"",
        "#include <sycl/sycl.hpp>\nvoid fill(sycl::queue &, sycl::buffer<int> &, size_t);",
    )
}

#[test]
fn a_fix_in_an_imported_file_must_hold_for_every_caller() {
    // Another program may fill only a part.
    let partial = HEADER.replace("inline ", "");
    let folder = Folder::new(&[("main.cpp", &filling_program(1024)), ("fill.cpp", &partial)]);
    for path in ["main.cpp", "."] {
        assert_eq!(
            folder.findings(path),
            ["fill.cpp:4 warning redundant-copy-in"]
        );
        folder.run(&format!("{path} --fix"));
        assert_eq!(folder.read("fill.cpp"), partial);
    }
    let whole = partial.replace("sycl::range<1>{n}", "buf.get_range()");
    folder.write("fill.cpp", &whole);
    folder
        .run("main.cpp --fix --unsafe-fixes")
        .told(0, "1 finding fixed");
    let fixed = whole.replace(ACCESSOR, "sycl::write_only, sycl::no_init};");
    assert_eq!(folder.read("fill.cpp"), fixed);
}

#[test]
fn the_sidecar_is_that_of_the_unit_alone_and_the_depfile_lists_the_imports() {
    let launching = PENDING.replace("  q.copy", "  q.single_task<class Other>([] {});\n  q.copy");
    let folder = program(&[("unrelated.cpp", "int f() { return 1; }")]);
    let sidecar = || {
        folder
            .run("metadata main.cpp -o out.json --depfile out.d")
            .told(0, "");
        folder.read("out.json")
    };
    let alone = sidecar();
    folder.write("copy.cpp", format!("#include \"detail.hpp\"\n{launching}"));
    folder.write("detail.hpp", "");
    assert_eq!(sidecar(), alone);
    let rule = folder.read("out.d");
    assert!(
        rule.contains("/copy.cpp") && rule.contains("/detail.hpp"),
        "{rule}"
    );
    assert!(!rule.contains("unrelated"), "{rule}");
}

fn step(function: &str, kernel: &str) -> String {
    format!(
        "#include <sycl/sycl.hpp>\nclass {kernel};\nvoid {function}(sycl::queue &q, int *p) {{\n  \
         q.single_task<{kernel}>([=] {{ *p = sizeof(\"{function}\"); }}).wait();\n}}\n"
    )
}

#[test]
fn kernels_clash_only_within_one_program() {
    let folder = Folder::new(&[
        ("a.cpp", &step("a", "Step")),
        ("b.cpp", &step("bb", "Step")),
    ]);
    assert_eq!(folder.findings("."), NONE);
    let clash = ["b.cpp:4 error duplicate-kernel-name"];
    let targets = |a, b| {
        folder.write(
            "compile_commands.json",
            database(&[("a.cpp", a), ("b.cpp", b)]),
        );
        folder.findings(".")
    };
    let (app, test) = ("-o CMakeFiles/app.dir/x.o", "-o CMakeFiles/test.dir/x.o");
    assert_eq!(targets(app, app), clash);
    assert_eq!(targets(app, test), NONE);
    std::fs::remove_file(folder.path("compile_commands.json")).unwrap();
    folder.write(
        "main.cpp",
        "#include <sycl/sycl.hpp>\nvoid a(sycl::queue &, int *), bb(sycl::queue &, int *);\n\
         int main() { sycl::queue q; int *p = sycl::malloc_shared<int>(1, q);\n\
         a(q, p); const int n = *p; bb(q, p); const int m = *p; sycl::free(p, q); return n + m; }",
    );
    for path in ["main.cpp", "."] {
        assert_eq!(folder.findings(path), clash, "{path}");
    }
    folder.write("b.cpp", step("bb", "Other"));
    assert_eq!(folder.findings("."), NONE);
}

#[test]
fn transfers_follows_the_program() {
    let folder = program(&[("copy.cpp", &waiting())]);
    let plan = folder.run("transfers main.cpp --format json").json();
    assert_eq!(plan["usm"]["bytes"], 256, "{plan}");
}

#[test]
fn a_limit_on_imported_files_is_told() {
    let calls = (0..101).map(|n| format!("void f{n}(); f{n}();"));
    let main = format!(
        "#include <sycl/sycl.hpp>\nint main() {{ {} }}",
        String::from_iter(calls)
    );
    let folder = Folder::new(&[("main.cpp", &main)]);
    (0..101).for_each(|n| folder.write(&format!("f{n}.cpp"), format!("void f{n}() {{}}")));
    let ran = folder.run("main.cpp");
    assert!((ran.out + &ran.err).contains("limit of 100 files"));
}

/// `no_init` is right for this call of `fill`, which covers the whole buffer.
const FILLS: &str = "#include <sycl/sycl.hpp>
void fill(sycl::queue &q, int *host, int count) {
  sycl::buffer<int> data(host, 64);
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells(data, h, sycl::write_only);
    h.parallel_for(count, [=](sycl::id<1> i) { cells[i] = 1; });
  });
}
int main() {
  sycl::queue q;
  int host[64] = {};
  fill(q, host, 64);
  return host[3];
}
";
const FILLS_HALF_AT_START: &str = "#include <sycl/sycl.hpp>
void fill(sycl::queue &q, int *host, int count);
static int last = [] { sycl::queue q; int host[64] = {}; fill(q, host, 32); return host[63]; }();
";

#[test]
fn a_source_that_nothing_calls_keeps_a_fix_unsafe_and_a_plan_inexact() {
    let folder = Folder::new(&[("main.cpp", FILLS)]);
    let verdicts = || {
        let found = folder.run("main.cpp --format json").json();
        let plan = folder.run("transfers main.cpp --format json").json();
        [&found["diagnostics"][0]["fixes"][0]["safe"], &plan["exact"]].map(Value::as_bool)
    };
    assert_eq!(verdicts(), [Some(true); 2]);
    folder.write("start.cpp", FILLS_HALF_AT_START);
    assert_eq!(verdicts(), [Some(false); 2]);
}

#[test]
fn a_main_without_sycl_reaches_it_by_any_kind_of_name() {
    let mains = [
        "int main() { void clear(int); clear(65); }\n",
        "void clear(int);\nvoid (*table[])(int) = {clear};\nint main() { table[0](65); }\n",
        "void clear(int);\nstruct Guard { ~Guard() { clear(65); } };
struct Outer { Guard guard; };\nusing Scope = Outer;\nint main() { Scope scope; }\n",
    ];
    for main in mains {
        let main = format!("void unrelated();\n{main}");
        let folder = Folder::new(&[("main.cpp", &main), ("clear.cpp", CLEAR)]);
        let wanted = ["clear.cpp:4 error out-of-bounds"];
        assert_eq!(folder.findings("main.cpp"), wanted, "{main}");
    }
}
