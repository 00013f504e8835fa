//! What was not checked does not pass as clean.

use syclcheck_analyzer::source::MAX_FILE_BYTES;

use super::*;

const CONFLICT: &str = "<<<<<<< HEAD\nint a;\n=======\nint b;\n>>>>>>> topic\n";

/// Each text that can't be analysed, with the line and a part of the message.
fn damaged() -> Vec<(Vec<u8>, usize, &'static str)> {
    let utf16 = FILL.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let noise = (0..4096_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8);
    let after = FILL.lines().count() + 1;
    vec![
        (format!("\n/* {FILL}").into(), 2, "`/*` without `*/`"),
        (format!("{FILL}/\\\n*").into(), after, "`/*` without `*/`"),
        (format!("auto s = R\"(\n{FILL}").into(), 1, "raw string"),
        (format!("#if 0\n{FILL}").into(), 1, "#if without #endif"),
        (format!("#ifndef A\n{FILL}").into(), 1, "#ifndef without"),
        (format!("{FILL}{CONFLICT}").into(), after, "merge conflict"),
        (
            format!("{CONFLICT}{FILL}").replace('\n', "\r").into(),
            1,
            "merge conflict",
        ),
        (
            format!("#include __FILE__\n{FILL}").into(),
            1,
            "include depth",
        ),
        (utf16, 1, "not text"),
        (noise.collect(), 1, "not text"),
        (vec![0; 4096], 1, "not text"),
    ]
}

fn database(files: &[&str]) -> String {
    let entry = |file| serde_json::json!({"directory": ".", "file": file, "command": "icpx -c"});
    Value::from_iter(files.iter().map(entry)).to_string()
}

#[test]
fn a_damaged_source_is_an_error_at_the_cause_and_the_others_go_on() {
    let folder = Folder::new(&[("b.cpp", FILL)]);
    for (text, line, cause) in damaged() {
        folder.write("a.cpp", text);
        let error = format!("a.cpp:{line} error unchecked-file");
        assert_eq!(
            folder.findings("."),
            [&error, "b.cpp:10 warning redundant-copy-in"],
            "{cause}"
        );
        for format in ["clang", "rich", "short", "sarif", "github", "gitlab"] {
            let ran = folder
                .run(&format!("a.cpp -w --format {format}"))
                .told(1, "1 error");
            assert!(ran.out.contains(cause), "{}", ran.out);
        }
    }
}

#[test]
fn damage_in_a_header_costs_its_includers_even_if_it_is_excluded() {
    let source = format!("#include \"lib/h.hpp\"\n{FILL}");
    let folder = Folder::new(&[("a.cpp", &source), ("b.cpp", &source)]);
    for config in ["", "exclude = ['lib']"] {
        folder.write("syclcheck.toml", config);
        for header in ["/* open", "#ifndef H\n#define H", CONFLICT] {
            folder.write("lib/h.hpp", header);
            assert_eq!(folder.findings("."), ["lib/h.hpp:1 error unchecked-file"]);
            assert!(
                folder
                    .run(".")
                    .out
                    .contains("2 sources, such as `a.cpp`, were not")
            );
        }
    }
}

#[test]
fn a_header_is_checked_although_its_only_includer_is_damaged() {
    let source = format!("{}/* open", includer(1024));
    let header = HEADER.replace("  q.submit", "  sycl::buffer<int> idle{4}; q.submit");
    let folder = Folder::new(&[("a.cpp", &source), ("fill.hpp", &header)]);
    let findings = folder.findings("fill.hpp");
    assert_eq!(findings[0], "fill.hpp:3 warning unused-buffer");
}

#[test]
fn what_compiles_or_holds_no_sycl_is_not_reported() {
    let folder = Folder::new(&[]);
    for text in [
        format!("{FILL}#if 0\n{CONFLICT}#endif"),
        format!("{FILL}/*\n{CONFLICT}*/ auto s = R\"(\n{CONFLICT}/*)\"; // /*"),
        format!("{FILL}// \0\n\x0c\x1a"),
        format!("{FILL}{}", "\0".repeat(4096)),
        format!("{CONFLICT}#if 1\n/* plain C++"),
        String::new(),
    ] {
        folder.write("a.cpp", &text);
        let ran = folder.run("a.cpp -Wno-copies").told(0, "");
        assert!(!ran.err.contains("analysed"), "{text}: {}", ran.err);
    }
}

#[test]
fn a_file_past_the_size_limit_is_an_error_and_so_is_its_includer() {
    let folder = Folder::new(&[("a.cpp", FILL), ("b.cpp", "#include \"huge.cpp\"")]);
    let huge = std::fs::File::create(folder.path("huge.cpp")).unwrap();
    huge.set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    assert_eq!(
        folder.findings("."),
        [
            "a.cpp:10 warning redundant-copy-in",
            "b.cpp:1 error unchecked-file",
            "huge.cpp:1 error unchecked-file"
        ]
    );
    let ran = folder.run("huge.cpp --format rich").told(1, "1 error");
    assert!(ran.out.contains("file size limit"));
}

#[test]
fn a_missing_entry_of_a_given_database_is_an_error() {
    let folder = Folder::new(&[
        ("src/a.cpp", "int a;"),
        (
            "compile_commands.json",
            &database(&["src/a.cpp", "src/gone.cpp", "a.o"]),
        ),
    ]);
    for arguments in ["-p .", "-p . src", "-p . ."] {
        assert_eq!(
            folder.findings(arguments),
            ["src/gone.cpp:1 error unchecked-file"]
        );
        let ran = folder.run(arguments).told(1, "1 error");
        assert!(
            ran.out
                .contains("in the compile database, and does not exist")
        );
    }
    for arguments in ["-p . src/a.cpp", "src"] {
        folder.run(arguments).told(0, "No SYCL found in 1 file");
    }
    folder.write("syclcheck.toml", "compile-commands = '.'");
    folder.run("src").told(1, "1 error");
    folder.write("syclcheck.toml", "exclude = ['gone.cpp']");
    folder.run("-p .").told(0, "No SYCL found in 1 file");
}

#[test]
fn a_given_database_for_another_tree_ends_the_run() {
    let moved = database(&["/another/tree/a.cpp"]);
    let folder = Folder::new(&[("a.cpp", FILL), ("build/compile_commands.json", &moved)]);
    let cause = "sources exists, such as /another/tree/a.cpp";
    for arguments in [
        "-p build",
        "-p build .",
        "metadata -p build",
        "transfers -p build a.cpp",
    ] {
        assert_eq!(folder.run(arguments).told(2, cause).out, "");
    }
    assert!(folder.run(".").told(0, cause).out.starts_with("a.cpp:10:"));
    folder.write("build/compile_commands.json", "[]");
    folder.run("-p build").told(2, "lists no file");
}

#[test]
fn nothing_is_written_or_called_stale_after_it() {
    let folder = Folder::new(&[("a.cpp", &includer(1024)), ("fill.hpp", HEADER)]);
    let calls = [
        "metadata . -w -o k.json --depfile k.d",
        ". --write-baseline b.json",
        "transfers a.cpp --max-bytes 9999 -o t.txt",
    ];
    calls
        .iter()
        .for_each(|call| _ = folder.run(call).told(0, ""));
    let written = || ["k.json", "k.d", "b.json", "t.txt"].map(|name| folder.read(name));
    let before = written();
    folder.write("a.cpp", format!("/* {}", includer(1024)));
    for call in calls {
        folder.run(call).told(1, "[-Wunchecked-file]");
    }
    assert_eq!(written(), before);
    for level in ["", "-Wno-coverage"] {
        let json = folder
            .run(&format!(". --baseline b.json --format json {level}"))
            .json();
        assert_eq!(json["stale_baseline"], serde_json::json!([]));
    }
    let lowered = "transfers a.cpp --max-bytes 9999 -Wno-coverage";
    folder.run(lowered).told(1, "not analysed as a whole");
}

#[test]
fn only_its_level_accepts_it() {
    let text = format!("// NOLINTNEXTLINE\n#if 1 // NOLINT(unchecked-file)\n{FILL}");
    let folder = Folder::new(&[("old/a.cpp", &text)]);
    assert_eq!(folder.findings("."), ["old/a.cpp:2 error unchecked-file"]);
    folder
        .run(". -Wno-error=unchecked-file --write-baseline b.json")
        .told(0, "Recorded 0");
    let entry = r##"{"file": "old/a.cpp", "rule": "unchecked-file", "code": "#if1"}"##;
    folder.write(
        "b.json",
        format!(r#"{{"version": 1, "findings": [{entry}]}}"#),
    );
    folder.run(". --baseline b.json").told(1, "1 error");
    folder
        .run(". -Wno-unchecked-file")
        .told(0, "note: not analysed: #if without");
    let config = "[[overrides]]\npaths = ['old']\nrules = { coverage = 'warning' }";
    folder.write("syclcheck.toml", config);
    assert_eq!(folder.findings("."), ["old/a.cpp:2 warning unchecked-file"]);
}

#[test]
fn strict_codegen_refuses_a_sidecar_without_kernels() {
    let folder = Folder::new(&[("a.cpp", "int a;"), ("k.rs", "earlier")]);
    folder.run("metadata a.cpp -o k.json").told(0, "No SYCL");
    folder
        .run("codegen k.json --emit rust --strict -o k.rs")
        .told(2, "no kernels");
    assert_eq!(folder.read("k.rs"), "earlier");
    folder.run("codegen k.json --emit rust").told(0, "");
}

#[test]
fn a_limit_that_costs_a_part_of_a_file_leaves_the_baseline_and_the_byte_limit_unproved() {
    let library = FILL.replace("main", "fill");
    let folder = Folder::new(&[("a.cpp", &library)]);
    folder
        .run(". --write-baseline b.json")
        .told(0, "Recorded 1");
    let (open, close) = ("{".repeat(300), "}".repeat(300));
    let deep = (library.replace("\n  {\n", &format!("\n  {open}\n")))
        .replace("\n  }\n", &format!("\n  {close}\n"));
    folder.write("a.cpp", deep);
    let ran = folder.run(". --baseline b.json").told(0, "bracket nesting");
    assert!(
        !ran.err.contains("in the baseline") && !ran.err.contains("no longer"),
        "{}",
        ran.err
    );
    folder
        .run("transfers a.cpp --max-bytes 9999")
        .told(1, "not analysed as a whole");
}

#[test]
fn an_entry_in_another_dialect_is_checked() {
    let database = database(&["a.cu", "gone.cu"]);
    let folder = Folder::new(&[("a.cu", FILL), ("compile_commands.json", &database)]);
    assert_eq!(
        folder.findings("-p ."),
        ["a.cu:10 warning redundant-copy-in"]
    );
}
