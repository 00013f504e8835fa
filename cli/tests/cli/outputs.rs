//! No output flag destroys anything.

use std::collections::BTreeMap;

use super::*;

/// Each output flag of each subcommand, with `@` for its file.
const CALLS: [&str; 8] = [
    "-o @",
    "--fix -o @",
    "--diff -o @",
    "--write-baseline @",
    "metadata -o @",
    "metadata -o new.json --depfile @",
    "metadata --depfile new.d -o @",
    "transfers -o @",
];
const INPUTS: &str = "a.cpp --config my.toml -p db.json --board-spec board.xml";

fn project() -> Folder {
    let database = r#"[{"directory": ".", "file": "a.cpp", "command": "icpx @flags.rsp a.cpp"}]"#;
    let folder = Folder::new(&[
        ("a.cpp", &format!("{FILL}#include \"table.def\"\n")),
        ("table.def", "int table;"),
        ("other.c", "int other;"),
        ("my.toml", ""),
        ("db.json", database),
        ("flags.rsp", "-DA"),
        ("board.xml", "<board><global_mem/></board>"),
        ("syclcheck.toml", ""),
        ("locked.txt", "locked"),
    ]);
    let links = "ln -s a.cpp soft.txt; ln table.def hard.txt; ln -s . here; ln -s new.cpp dangling";
    folder
        .shell(&format!("{links}; chmod a-w locked.txt"))
        .told(0, "");
    folder
}

fn contents(folder: &Folder) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = folder.path("").read_dir().unwrap();
    (paths.map(|entry| entry.unwrap().path()))
        .map(|path| (path.clone(), std::fs::read(path).ok()))
        .collect()
}

#[test]
fn every_flag_refuses_inputs_sources_and_read_only_files_before_it_changes_anything() {
    let folder = project();
    let before = contents(&folder);
    for call in CALLS {
        for (file, cause) in [
            ("a.cpp", "C or C++ file"),
            ("other.c", "C or C++ file"),
            ("new.hpp", "C or C++ file"),
            ("soft.txt", "C or C++ file"),
            ("dangling", "C or C++ file"),
            ("table.def", "input"),
            ("hard.txt", "input"),
            ("here/./table.def", "input"),
            ("my.toml", "input"),
            ("db.json", "input"),
            ("flags.rsp", "input"),
            ("board.xml", "input"),
            ("syclcheck.toml", "reads"),
            ("locked.txt", "read-only"),
            ("here", "folder"),
            ("new/", "folder"),
            ("no/folder.txt", "can't be written"),
        ] {
            let call = format!("{} {INPUTS}", call.replace('@', file));
            assert!(
                folder.run(&call).told(2, cause).err.contains(file),
                "{call}"
            );
            assert_eq!(contents(&folder), before, "{call}");
        }
    }
}

#[test]
fn a_sidecar_a_baseline_and_redirected_input_are_inputs_too() {
    let folder = Folder::new(&[("a.cpp", FILL), ("kernel.txt", FILL)]);
    folder.run("metadata a.cpp -o k.json").told(0, "");
    folder.run("a.cpp --write-baseline b.json").told(0, "");
    let before = contents(&folder);
    for call in [
        "codegen k.json --emit rust -o ./k.json",
        "codegen - --emit rust -o k.json < k.json",
        "a.cpp --baseline b.json -o b.json",
        "kernel.txt -o kernel.txt",
        "- -o kernel.txt < kernel.txt",
    ] {
        folder.shell(&format!("\"$0\" {call}")).told(2, "input");
    }
    for call in ["codegen k.json --emit rust -o a.cpp", "--watch -o a.cpp"] {
        folder.run(call).told(2, "C or C++ file");
    }
    assert_eq!(contents(&folder), before);
    let renew = "a.cpp --baseline b.json --write-baseline b.json";
    folder.run(renew).told(0, "Recorded 1 finding");
}

#[test]
fn two_outputs_may_not_name_one_file() {
    let folder = project();
    for call in [
        "metadata a.cpp -o out --depfile here/out",
        "a.cpp -o out --write-baseline ./out",
    ] {
        folder.run(call).told(2, "is also the file of -o");
    }
    assert!(!folder.path("out").exists());
    let discarded = "metadata a.cpp -o /dev/null --depfile /dev/null";
    folder.run(discarded).told(0, "Described 1 kernel");
}

#[test]
fn an_output_is_replaced_through_its_link() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    folder.shell("ln -s real.txt link.txt").told(0, "");
    for _ in ["while it leads nowhere", "and then again"] {
        folder.run("a.cpp --format short -o link.txt").told(0, "");
        assert_eq!(folder.read("real.txt").lines().count(), 1);
        assert!(folder.path("link.txt").is_symlink());
    }
}

#[test]
fn a_redirected_stream_keeps_what_it_holds() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    for (call, part) in [
        ("a.cpp -o /dev/stdout >> log", "a.cpp:10:"),
        ("a.cpp -o /dev/stderr 2>> log", "a.cpp:10:"),
        ("a.cpp -o /dev/fd/3 3>> log", "a.cpp:10:"),
        ("a.cpp --write-baseline /dev/stdout >> log", "\"a.cpp\""),
        ("metadata a.cpp -o /dev/stdout >> log", "_ZTS4Fill"),
    ] {
        folder.write("log", "earlier\n");
        folder.shell(&format!("\"$0\" {call}")).told(0, "");
        let log = folder.read("log");
        assert!(
            log.starts_with("earlier\n") && log.contains(part),
            "{call}: {log}"
        );
    }
    folder.shell("\"$0\" a.cpp -o /dev/stdout > log 2>&1");
    let log = folder.read("log");
    assert!(
        log.starts_with("a.cpp:10:") && log.contains("1 warning"),
        "{log}"
    );
}

/// A limit on the size of files sends a signal just while the temporary file is being written.
#[test]
fn a_signal_during_a_write_leaves_no_temporary_file() {
    let folder = Folder::new(&[("a.cpp", FILL), ("out.txt", "earlier")]);
    let before = contents(&folder);
    for call in ["--fix", "-o out.txt"] {
        let script = format!("ulimit -c 0; ulimit -f 0; \"$0\" a.cpp {call}; kill -l $?");
        assert_eq!(folder.shell(&script).out.trim(), "XFSZ");
        assert_eq!(contents(&folder), before, "{call}");
    }
}

#[test]
fn ctrl_c_while_fixing_leaves_each_file_whole_and_no_other() {
    const FILES: usize = 100;
    let folder = Folder::new(&[]);
    (0..FILES).for_each(|index| folder.write(&format!("{index:03}.cpp"), FILL));
    let mut command = folder.command(". --fix");
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while folder.read("000.cpp") == FILL {
        assert!(child.try_wait().unwrap().is_none() || folder.read("000.cpp") != FILL);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    folder.shell(&format!("kill -INT {}", child.id()));
    child.wait().unwrap();
    let fixed = FILL.replace(ACCESSOR, "sycl::write_only, sycl::no_init};");
    let texts = Vec::from_iter(contents(&folder).into_values().flatten());
    assert_eq!(texts, vec![fixed.into_bytes(); FILES]);
}
