use super::*;

#[test]
fn a_finding_is_printed_as_clang_would_and_sets_the_exit_status() {
    let folder = Folder::new(&[("src/a.cpp", FILL)]);
    let ran = folder
        .run("src")
        .told(0, "Checked 1 file with 1 kernel: 1 warning.");
    let first = ran.out.lines().next().unwrap();
    assert!(
        first.starts_with("src/a.cpp:10:") && first.ends_with("[-Wredundant-copy-in]"),
        "{first}"
    );
    assert!(ran.out.contains("   10 |       sycl::accessor out{") && !ran.out.contains('\x1b'));
    assert_eq!(folder.run("check").out, ran.out);
    folder.run("src -Werror").told(1, "1 error");
    folder.run("src -Werror -Wno-copies").told(0, "no findings");
    assert!(folder.run("src --color always").out.contains('\x1b'));
    assert_eq!(
        folder.run("src --statistics").out,
        "    1  warning  redundant-copy-in (1 fixable)\n"
    );
}

#[test]
fn a_wrong_call_exits_2_and_names_the_cause() {
    let folder = Folder::new(&[("a.cpp", FILL), ("bad.xml", "<board>")]);
    for (arguments, cause) in [
        ("missing.cpp", "missing.cpp: no such file"),
        ("a.cpp --formt json", "--format"),
        ("a.cpp -fix", "the nearest is `--fix`"),
        (
            "a.cpp -Wno-redundant-copyin",
            "the nearest is `redundant-copy-in`",
        ),
        ("explain unused-bufer", "the nearest is `unused-buffer`"),
        ("a.cpp --target fpga", "spir64_fpga"),
        ("a.cpp --base-alignment 0", "--base-alignment"),
        ("a.cpp -p nowhere", "nowhere: no such file"),
        ("a.cpp --config none.toml", "none.toml: no such file"),
        ("a.cpp --baseline none.json", "none.json: no such file"),
        ("a.cpp --sycl-include nowhere", "nowhere: no such folder"),
        ("a.cpp --board-spec bad.xml", "not valid XML"),
        ("a.cpp -", "standard input"),
        ("a.cpp -o no/such/folder", "can't be written"),
        ("metadata a.cpp --depfile a.d", "--output"),
        ("codegen a.cpp --emit rust", "a.cpp"),
    ] {
        assert_eq!(folder.run(arguments).told(2, cause).out, "", "{arguments}");
    }
}

#[test]
fn a_folder_without_sycl_says_so() {
    let folder = Folder::new(&[("plain/a.cpp", "int main() {}"), ("text/a.txt", "")]);
    folder.run("plain").told(0, "No SYCL found in 1 file.");
    folder.run("text").told(0, "No C++ files found");
}

#[test]
fn what_was_not_analysed_is_counted_and_listed() {
    let folder = Folder::new(&[("a.cpp", &format!("#include \"gone.hpp\"\n{FILL}"))]);
    assert!(
        !folder
            .run("a.cpp")
            .told(0, "1 skipped region")
            .err
            .contains("gone.hpp")
    );
    folder
        .run("a.cpp --verbose")
        .told(0, "a.cpp:1:10: note: not analysed");
}

#[test]
fn compiler_flags_are_spelled_and_ordered_as_in_clang() {
    let guarded = "#if ON && FORCED && __cplusplus > 201703L\n#include <real.hpp>\n#endif\n";
    let folder = Folder::new(&[
        ("a.cpp", guarded),
        ("lib/real.hpp", FILL),
        ("forced.h", "#define FORCED 1"),
    ]);
    let count = |flags: &str| {
        folder
            .findings(&format!("a.cpp -include forced.h -std=c++20 {flags}"))
            .len()
    };
    assert_eq!(count("-Ilib -UON -D ON"), 1);
    assert_eq!(count("-I lib -DON=1 -U ON"), 0);
    assert_eq!(count("-isystem lib -DON"), 0);
}

#[test]
fn standard_input_takes_the_place_and_the_configuration_of_its_name() {
    let folder = Folder::new(&[
        ("src/syclcheck.toml", "[rules]\ncopies = 'error'"),
        ("src/a.cpp", ""),
    ]);
    assert!(
        folder
            .run_with_input("-", FILL)
            .told(0, "1 warning")
            .out
            .starts_with("<stdin>:10:")
    );
    let ran = folder
        .run_with_input("- --stdin-filename src/a.cpp", FILL)
        .told(1, "1 error");
    assert!(ran.out.starts_with("src/a.cpp:10:"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new(&[]);
    let mut child = folder.command("- --format sarif").spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(FILL.as_bytes())
        .unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_leave_room_under_a_memory_cap() {
    let folder = Folder::new(&[]);
    (0..32).for_each(|index| folder.write(&format!("{index}.cpp"), FILL));
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        r#"ulimit -v 2000000 && exec "$0" -j32"#,
        env!("CARGO_BIN_EXE_syclcheck"),
    ]);
    let output = shell.current_dir(folder.path("")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("32 warnings"),
        "{output:?}"
    );
}

#[test]
fn the_binary_documents_itself() {
    let folder = Folder::new(&[]);
    for (arguments, part) in [
        ("--version", env!("CARGO_PKG_VERSION")),
        ("--help", "Examples:"),
        ("explain", "missing-wait"),
        ("explain copies", "unused-buffer"),
        ("explain unused-buffer", "## Good"),
        ("completions bash", "--write-baseline"),
        ("man", "\\-\\-depfile"),
    ] {
        assert!(
            folder.run(arguments).told(0, "").out.contains(part),
            "{arguments}"
        );
    }
}
