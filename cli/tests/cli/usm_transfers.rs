//! `syclcheck transfers` on USM, whole programs and their command lines.

use serde_json::{Value, json};

use super::transfers::events;
use super::{Folder, Ran};

const PRELUDE: &str = include_str!("../../../fixtures/transfers/prelude.hpp");

/// `body` stands in `main`, after the queue `q`.
fn program(declarations: &str, body: &str) -> Folder {
    let source = format!(
        "#include \"prelude.hpp\"\n{declarations}\n\
         int main(int argc, char **argv) {{\nsycl::queue q;\n{body}\n}}\n"
    );
    Folder::new(&[("a.cpp", &source), ("prelude.hpp", PRELUDE)])
}

fn run(folder: &Folder, arguments: &str, command_line: &str) -> Ran {
    let mut command = folder.command(arguments);
    Ran::from(command.args(["--args", command_line]).output().unwrap())
}

fn plan(body: &str) -> Value {
    run(&program("", body), "transfers a.cpp --format json", "").json()
}

/// The format is described in fixtures/README.md.
fn check_cases(text: &str) {
    let mut faults = Vec::new();
    for case in text.strip_prefix("== ").unwrap().split("\n== ") {
        let (head, code) = case.split_once('\n').unwrap();
        let [name, command_line, bytes] = Vec::from_iter(head.split('|').map(str::trim))[..] else {
            panic!("a wrong heading: {head}");
        };
        let (declarations, body) = code.split_once("\n--\n").unwrap_or(("", code));
        let folder = program(declarations, body);
        let plan = run(&folder, "transfers a.cpp --format json", command_line).json();
        if plan["usm"]["bytes"].as_u64() != bytes.parse().ok() {
            faults.push(format!("{name}: {}, not {bytes}", plan["usm"]));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn command_lines_give_sizes() {
    check_cases(include_str!(
        "../../../fixtures/transfers/command_lines.txt"
    ));
}

#[test]
fn loops_give_sizes_and_counts() {
    check_cases(include_str!("../../../fixtures/transfers/loops.txt"));
}

#[test]
fn only_code_that_may_copy_raises_a_doubt() {
    check_cases(include_str!("../../../fixtures/transfers/host_code.txt"));
}

const MEMORY: &str = "std::vector<char> host(99); char *pinned = sycl::malloc_host<char>(99, q);
    char *a = sycl::malloc_device<char>(99, q), *b = sycl::malloc_device<char>(99, q);";

#[test]
fn only_copies_that_cross_the_bus_count_at_the_top() {
    let body = format!(
        "{MEMORY} q.memcpy(a, host.data(), 1); q.memcpy(b, a, 2); q.copy(b, pinned, 4).wait();
        q.memcpy(host.data(), pinned, 8).wait();"
    );
    let plan = plan(&body);
    assert_eq!(
        events(&plan, &["kind", "bytes"]),
        json!([["upload", 1], ["move", 2], ["download", 4], ["move", 8]])
    );
    assert_eq!(
        [
            &plan["upload_bytes"],
            &plan["download_bytes"],
            &plan["usm"]["bytes"]
        ],
        [1, 4, 15]
    );
    assert_eq!(plan["buffers"]["upload_bytes"], 0);
    let folder = program("", &body);
    folder.run("transfers a.cpp --max-bytes 5").told(0, "");
    (folder.run("transfers a.cpp --max-bytes 4")).told(1, "copies 5 bytes");
}

#[test]
fn swapped_pointers_keep_their_side() {
    let plan = plan(&format!(
        "{MEMORY} while (rand()) std::swap(a, b); q.memcpy(host.data(), a, 9).wait();"
    ));
    assert_eq!(
        events(&plan, &["kind", "kind_proved"]),
        json!([["download", true]])
    );
    assert_eq!(plan["download_bytes"], 9);
}

#[test]
fn any_pointer_of_an_array_keeps_its_side() {
    let plan = plan(&format!(
        "{MEMORY} char *both[] = {{a, b}}; q.memcpy(host.data(), both[rand() % 2], 9).wait();"
    ));
    assert_eq!(plan["download_bytes"], 9);
}

#[test]
fn a_total_that_is_not_exact_has_a_lower_bound() {
    let body = "send(q, 5); while (rand()) send(q, 7);";
    let plan = plan(body);
    assert_eq!(
        json!([plan["exact"], plan["upload_bytes"], plan["least_bytes"]]),
        json!([false, null, 5])
    );
    (program("", body).run("transfers a.cpp --max-bytes 4")).told(1, "at least 5 bytes");
}

#[test]
fn shared_memory_migrates_when_the_sides_take_turns() {
    let shared = "int *s = sycl::malloc_shared<int>(100, q);";
    let kernel = "q.single_task([=] { s[0] = 1; }).wait();";
    let turns = plan(&format!(
        "{shared} for (int i = 0; i < 50; i++) {{ s[1] = 0; {kernel} }}"
    ));
    let mut seen = events(&turns, &["cause", "kind", "count", "bytes"]);
    (seen.as_array_mut().unwrap()).sort_by_key(Value::to_string);
    assert_eq!(
        seen,
        json!([
            ["migration", "download", 49, 400],
            ["migration", "upload", 50, 400]
        ])
    );
    assert_eq!(
        json!([turns["exact"], turns["most_bytes"]]),
        json!([false, 39_600])
    );
    assert_eq!(plan(&format!("{shared} {kernel} {kernel}"))["exact"], true);
}

#[test]
fn a_location_has_the_boards_name() {
    let folder = program(
        "using sycl::ext::intel::experimental::property::usm::buffer_location;",
        "int host[4] = {}, *device = sycl::malloc_device<int>(4, q, {buffer_location(1)});
        q.copy(host, device, 4).wait();",
    );
    let board = r#"<board><global_mem name="DDR"/><global_mem name="HBM"/></board>"#;
    folder.write("board.xml", board);
    let plan = folder.run("transfers a.cpp --board-spec board.xml --format json");
    assert_eq!(plan.json()["events"][0]["to"]["location"], "1 (HBM)");
}

#[test]
fn a_command_line_that_is_refused_is_pointed_out() {
    let folder = program("", "if (argc != 2)\nreturn 1;\nsend(q, 4);");
    let ran = run(&folder, "transfers a.cpp", "1 2");
    assert!(
        ran.out.contains("a.cpp:6: note: every path ends"),
        "{}",
        ran.out
    );
    run(&folder, "transfers a.cpp", "'1").told(2, "a quote is not closed");
}

#[test]
fn the_named_folders_decide_between_back_ends() {
    let back_end = |bytes| {
        format!("#include \"../prelude.hpp\"\nvoid step(sycl::queue &q) {{ send(q, {bytes}); }}")
    };
    let folder = program("void step(sycl::queue &);", "step(q);");
    folder.write("one/step.cpp", back_end(1));
    folder.write("two/step.cpp", back_end(2));
    let bytes = |paths| {
        folder
            .run(&format!("transfers {paths} --format json"))
            .json()["upload_bytes"]
            .clone()
    };
    assert_eq!([bytes("a.cpp two"), bytes(".")], [json!(2), Value::Null]);
}

#[test]
fn a_folder_or_a_database_is_one_program() {
    let folder = program(
        "void step(sycl::queue &, int); int twice(int);",
        "step(q, twice(atoi(argv[1])));",
    );
    let step = "#include \"prelude.hpp\"\nvoid step(sycl::queue &q, int n) { send(q, n * SCALE); }";
    folder.write("step.cpp", step);
    folder.write("twice.cpp", "int twice(int n) { return 2 * n; }");
    let bytes = |arguments| run(&folder, arguments, "5").json()["upload_bytes"].clone();
    assert_eq!(bytes("transfers . -DSCALE=3 --format json"), 30);

    let entry = |file: &str| {
        let command = format!("icpx -fsycl -DSCALE=7 -c {file}");
        json!({ "directory": folder.path(""), "file": file, "command": command })
    };
    let database = Value::from_iter(["a.cpp", "step.cpp", "twice.cpp"].map(entry));
    folder.write("out/compile_commands.json", database.to_string());
    assert_eq!(
        bytes("transfers out/compile_commands.json --format json"),
        70
    );
    assert_eq!(bytes("transfers out --format json"), 70);
    assert_eq!(bytes("transfers -p out --format json"), 70);

    folder.write("other.cpp", "#include <sycl/sycl.hpp>\nint main() {}");
    (folder.run("transfers .")).told(2, "name one of them: a.cpp, other.cpp");
}
