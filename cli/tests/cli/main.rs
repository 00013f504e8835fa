//! The binary, as a user runs it.

mod abridged;
mod adoption;
mod cache;
mod calls;
mod commands;
mod databases;
#[cfg(unix)]
mod depfile;
mod fixes;
mod habits;
#[cfg(target_os = "linux")]
mod instances;
mod limits;
#[cfg(unix)]
mod outputs;
mod programs;
mod readme;
mod released;
mod reports;
mod saved;
#[cfg(unix)]
mod shared_files;
mod sidecar;
mod transfers;
mod unchecked;
mod usm_transfers;
mod watch;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// One finding: `redundant-copy-in` on line 10, with a safe fix.
const FILL: &str = include_str!("../data/fill.cpp");
const ACCESSOR: &str = "sycl::write_only};";

/// The same finding on line 4 of a header.
const HEADER: &str = "#include <sycl/sycl.hpp>
inline void fill(sycl::queue &q, sycl::buffer<int> &buf, size_t n) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{buf, h, sycl::write_only};
    h.parallel_for<class Fill>(sycl::range<1>{n}, [=](sycl::id<1> i) { out[i] = 1; });
  });
}
";

/// A program that fills `count` of its 1024 elements through the header.
fn includer(count: usize) -> String {
    format!(
        "#include \"fill.hpp\"\n#include <vector>\nint main() {{\n  std::vector<int> data(1024);\n  \
         sycl::queue q;\n  {{\n    sycl::buffer buf{{data}};\n    fill(q, buf, {count});\n  }}\n  \
         return data[0];\n}}\n"
    )
}

struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_syclcheck"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        Ran::from(child.wait_with_output().unwrap())
    }

    /// Runs a shell script, in which `$0` is the binary.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_syclcheck")]);
        Ran::from(shell.current_dir(self.0.path()).output().unwrap())
    }

    /// Each finding as `file:line level rule`.
    fn findings(&self, arguments: &str) -> Vec<String> {
        let json = self.run(&format!("{arguments} --format json")).json();
        let line = |found: &Value| {
            format!(
                "{}:{} {} {}",
                found["file"], found["line"], found["level"], found["rule"]
            )
            .replace('"', "")
        };
        json["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Ran {
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran {
            status: output.status.code().unwrap(),
            out,
            err,
        }
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("no JSON: {}{}", self.out, self.err))
    }

    /// Asserts the exit status, and a part of standard error.
    #[track_caller]
    fn told(self, status: i32, part: &str) -> Ran {
        let Ran { out, err, .. } = &self;
        assert!(
            self.status == status && err.contains(part),
            "status {}\n{out}{err}",
            self.status
        );
        self
    }
}
