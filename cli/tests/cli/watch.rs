//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::*;

struct Watching {
    process: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn new(folder: &Folder, start: &str, arguments: &str) -> Self {
        let mut command = folder.command(&format!("{arguments} --watch"));
        command.current_dir(folder.path(start));
        let mut process = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(process.stderr.take().unwrap());
        let mut told = stderr.lines().map_while(Result::ok);
        std::thread::spawn(move || told.try_for_each(|line| sender.send(line)));
        Watching { process, lines }
    }

    #[track_caller]
    fn await_run(&self, result: &str) {
        for part in [result, "Watching"] {
            let patience = Duration::from_secs(60);
            while !self
                .lines
                .recv_timeout(patience)
                .expect(part)
                .contains(part)
            {}
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

fn fixed(text: &str) -> String {
    text.replace("write_only", "write_only, sycl::no_init")
}

#[test]
fn it_checks_again_after_a_header_or_the_configuration_changes() {
    let folder = Folder::new(&[
        ("src/a.cpp", &includer(1024)),
        ("inc/fill.hpp", HEADER),
        ("syclcheck.toml", ""),
    ]);
    let watching = Watching::new(&folder, "", "src");
    watching.await_run("1 warning");
    folder.write("syclcheck.toml", "oops = 1");
    watching.await_run("unknown key");
    folder.write("syclcheck.toml", "warnings-as-errors = true");
    watching.await_run("1 error");
    folder.write("inc/fill.hpp", fixed(HEADER));
    watching.await_run("no findings");
}

#[test]
fn it_checks_again_after_another_source_gains_or_changes_a_definition() {
    let main = "#include <sycl/sycl.hpp>\nextern \"C\" int count();\nint main() { sycl::queue q;\n\
        char *p = sycl::malloc_device<char>(64, q); q.memset(p, 0, count()).wait(); sycl::free(p, q); }";
    let folder = Folder::new(&[("app/main.cpp", main), ("lib/sizes.c", "")]);
    let watching = Watching::new(&folder, "", "app/main.cpp");
    watching.await_run("no findings");
    folder.write("lib/sizes.c", "int count(void) { return 65; }");
    watching.await_run("1 error");
    folder.write("lib/sizes.c", "int count(void) { return 64; }");
    watching.await_run("no findings");
}

#[cfg(unix)]
#[test]
fn it_survives_its_folder_being_replaced() {
    for (start, path) in [("", "top/src"), ("", "top/src/a.cpp"), ("top/src", ".")] {
        let folder = Folder::new(&[("top/src/a.cpp", FILL)]);
        let watching = Watching::new(&folder, start, path);
        watching.await_run("1 warning");
        let follows_new_folder = || {
            folder.write("top/src/a.cpp", fixed(FILL));
            watching.await_run("no findings");
            folder.write("top/src/a.cpp", FILL);
            watching.await_run("1 warning");
        };
        fs::remove_dir_all(folder.path("top/src")).unwrap();
        follows_new_folder();
        fs::remove_dir_all(folder.path("top")).unwrap();
        watching.await_run("error");
        follows_new_folder();
        fs::rename(folder.path("top"), folder.path("old")).unwrap();
        follows_new_folder();
    }
}

#[test]
fn it_sees_a_folder_of_headers_come_back() {
    let folder = Folder::new(&[("src/a.cpp", &includer(1024)), ("inc/fill.hpp", HEADER)]);
    let watching = Watching::new(&folder, "", "src -Iinc");
    watching.await_run("1 warning");
    fs::remove_dir_all(folder.path("inc")).unwrap();
    watching.await_run("");
    folder.write("inc/fill.hpp", HEADER);
    watching.await_run("1 warning");
}
