use std::io::{BufRead, BufReader};
use std::sync::mpsc;
use std::time::Duration;

use super::*;

#[test]
fn a_header_is_reported_once_through_its_includers() {
    let folder = Folder::new(&[
        ("a.cpp", &includer(1024)),
        ("b.cpp", &includer(1024)),
        ("inc/fill.hpp", HEADER),
    ]);
    for arguments in [".", "a.cpp", "inc", "inc/fill.hpp"] {
        assert_eq!(
            folder.findings(arguments),
            ["inc/fill.hpp:4 warning redundant-copy-in"],
            "{arguments}"
        );
    }
    assert!(
        folder
            .run(".")
            .out
            .starts_with("In file included from a.cpp:1:\n")
    );
    assert_eq!(folder.run(". -j1").out, folder.run(". -j4").out);
}

#[test]
fn a_file_compiled_twice_is_checked_both_ways() {
    let database = r#"[{"directory": ".", "file": "../a.cpp", "command": "icpx -c ../a.cpp"},
                       {"directory": ".", "file": "../a.cpp", "command": "ccache icpx -DGPU -c ../a.cpp"},
                       {"directory": ".", "file": "../a.cpp", "command": "icpx -DGPU -DX -c ../a.cpp"}]"#;
    let folder = Folder::new(&[
        ("a.cpp", &format!("#ifdef GPU\n{FILL}#endif\n")),
        ("unbuilt.cpp", FILL),
        ("build/compile_commands.json", database),
    ]);
    for arguments in ["a.cpp", "-p build"] {
        assert_eq!(
            folder.findings(arguments),
            ["a.cpp:11 warning redundant-copy-in"]
        );
    }
}

#[test]
fn the_configuration_holds_flags_and_flags_win() {
    let config = "format = 'short'\nwarnings-as-errors = true\nexclude = ['old']";
    let folder = Folder::new(&[
        ("syclcheck.toml", config),
        ("a.cpp", FILL),
        ("old/b.cpp", FILL),
    ]);
    assert_eq!(folder.run(".").told(1, "1 error").out.lines().count(), 1);
    assert_eq!(
        folder.findings(". -Wno-error"),
        ["a.cpp:10 warning redundant-copy-in"]
    );
    assert_eq!(folder.findings("old/b.cpp").len(), 1);
    assert_eq!(folder.findings("old/b.cpp --force-exclude").len(), 0);
}

#[test]
fn a_comment_silences_a_finding_and_is_reported_when_that_is_gone() {
    let silenced = FILL.replace(
        ACCESSOR,
        &format!("{ACCESSOR} // NOLINT(redundant-copy-in)"),
    );
    let folder = Folder::new(&[("a.cpp", &silenced)]);
    folder.run("a.cpp -Werror").told(0, "1 silenced by NOLINT");
    assert_eq!(folder.findings("a.cpp -Wno-copies"), [""; 0]);
    folder.write(
        "a.cpp",
        silenced.replace("write_only", "write_only, sycl::no_init"),
    );
    assert_eq!(
        folder.findings("a.cpp"),
        ["a.cpp:10 warning unused-suppression"]
    );
}

#[test]
fn a_baseline_lets_only_new_findings_through() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    folder
        .run(". -Werror --write-baseline known.json")
        .told(0, "Recorded 1 finding in known.json.");
    let check = ". -Werror --baseline known.json";
    folder.write("a.cpp", format!("\n\n{}", FILL.replace(", ", ",\n\t")));
    folder.run(check).told(0, "1 in the baseline");
    let second = FILL
        .replace("int main", "int again")
        .replace("Fill", "Again");
    folder.write("a.cpp", format!("{FILL}{second}"));
    assert_eq!(folder.findings(check), ["a.cpp:25 error redundant-copy-in"]);
    folder.write("a.cpp", "");
    folder.run(check).told(0, "no longer occurs");
}

#[test]
fn watching_checks_again_after_a_header_or_the_configuration_changes() {
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            let _ = (self.0.kill(), self.0.wait());
        }
    }
    let folder = Folder::new(&[
        ("src/a.cpp", &includer(1024)),
        ("inc/fill.hpp", HEADER),
        ("syclcheck.toml", ""),
    ]);
    let mut running = Running(folder.command("src --watch").spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    let stderr = BufReader::new(running.0.stderr.take().unwrap());
    std::thread::spawn(move || {
        stderr
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    let await_run = |result: &str| {
        for part in [result, "Watching"] {
            while !lines
                .recv_timeout(Duration::from_secs(60))
                .expect(part)
                .contains(part)
            {}
        }
    };
    await_run("1 warning");
    folder.write("syclcheck.toml", "oops = 1");
    await_run("unknown key");
    folder.write("syclcheck.toml", "warnings-as-errors = true");
    await_run("1 error");
    folder.write(
        "inc/fill.hpp",
        HEADER.replace("write_only", "write_only, sycl::no_init"),
    );
    await_run("no findings");
}
