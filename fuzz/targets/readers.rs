//! Any bytes as a configuration, a compile database, a board, a baseline and a sidecar.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use syclcheck_codegen::Emit;
use syclcheck_metadata::Sidecar;
use syclcheck_project::{Baseline, Flags, Project};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn project(set: impl FnOnce(&mut Flags)) -> Project {
    let mut flags = Flags::default();
    set(&mut flags);
    Project::new(FOLDER.path(), flags)
}

fn read_as_settings(input: &Path) {
    let source = Path::new("main.cpp");
    for project in [
        project(|flags| flags.config = Some(input.into())),
        project(|flags| flags.settings.compile_commands = Some(input.into())),
        project(|flags| flags.settings.board_spec = Some(input.into())),
    ] {
        if let Ok(ways) = project.options(source) {
            assert!(!ways.is_empty());
            project.is_excluded(source).unwrap();
        }
    }
}

fn read_as_sidecar(bytes: &[u8]) {
    if let Ok(sidecar) = Sidecar::from_reader(bytes) {
        assert_eq!(Sidecar::from_json(&sidecar.to_json()).unwrap(), sidecar);
        for emit in [Emit::Llvm, Emit::Rust] {
            let _ = syclcheck_codegen::generate(&sidecar, emit);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = FOLDER.path().join("input");
    std::fs::write(&input, bytes).unwrap();
    read_as_settings(&input);
    let _ = Baseline::read(&input, &project(|_| ()));
    read_as_sidecar(bytes);
});
