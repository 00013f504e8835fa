//! The files in `data/released` were written by or for version 0.1.0. They are never edited, and
//! every later version must open them whole.

use std::path::Path;

use serde_json::json;
use syclcheck_analyzer::Runtime;
use syclcheck_analyzer::rules::{self, Level};
use syclcheck_metadata::{Sidecar, Target};
use syclcheck_project::{Flags, Format, Project};

use super::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/released");

fn run(arguments: &str) -> Ran {
    let mut command = Folder::new(&[]).command(arguments);
    Ran::from(command.current_dir(FOLDER).output().unwrap())
}

/// Whether `new` has every value of `old`. It may have more fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, old)| holds(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_sidecar_loses_no_value_and_gives_code() {
    let text = include_str!("../data/released/kernels.json");
    let read = Sidecar::from_json(text).unwrap().to_json();
    let [read, written] = [&read, text].map(|json| serde_json::from_str::<Value>(json).unwrap());
    assert!(holds(&read, &written), "{read:#}");
    let code = run("codegen kernels.json --emit llvm")
        .told(0, "left out")
        .out;
    assert!(code.contains("4Fill") && code.contains("5Scale"), "{code}");
}

/// The program is only there if every key that sets a macro or a folder is heeded.
#[test]
fn each_entry_of_the_baseline_excuses_its_finding() {
    let json = run("kernels.cpp -Wno-everything -Wredundant-copy-in -Wunused-buffer").json();
    assert_eq!(
        json!([
            json["summary"]["baselined"],
            json["diagnostics"],
            json["stale_baseline"]
        ]),
        json!([2, [], []])
    );
}

#[test]
fn each_key_of_the_configuration_keeps_its_meaning() {
    let (project, unit) = (
        Project::new(FOLDER, Flags::default()),
        Path::new("kernels.cpp"),
    );
    let options = project.options(unit).unwrap().remove(0);
    assert_eq!(
        (options.target, options.runtime),
        (Target::Spir64Fpga, Runtime::Legacy)
    );
    assert_eq!(options.base_alignment, 64);
    assert_eq!(options.board_memories.unwrap().len(), 2);
    assert!(options.sycl_include.unwrap().ends_with("system"));

    let preferences = project.preferences(unit).unwrap();
    assert_eq!(preferences.format, Some(Format::Json));
    assert_eq!(preferences.jobs.map(usize::from), Some(2));
    assert!(preferences.statistics && preferences.unsafe_fixes && preferences.verbose);
    assert!(project.is_forced_out(Path::new("a.generated.cpp")).unwrap());

    for (rule, file, expected) in [
        ("unused-buffer", "kernels.cpp", Level::Error),
        ("unused-buffer", "forced.h", Level::Off),
        ("redundant-copy-in", "forced.h", Level::Error),
        ("double-offset", "forced.h", Level::Off),
    ] {
        let (rule, file) = (
            rules::find(rule).unwrap(),
            project.absolute(Path::new(file)),
        );
        assert_eq!(project.level(rule, &file), Ok(expected), "{rule:?}");
    }
}
