//! Checks the layering inside the crate, which the compiler can't enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each may import only those before it.
const LAYERS: [&str; 7] = [
    "ledger",
    "library",
    "sema",
    "machine",
    "models",
    "eval",
    "signature",
];
const MAX_EXTENDING_FILES: usize = 40;

fn sources(layer: &str) -> Vec<(PathBuf, String)> {
    let mut open = vec![
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src")
            .join(layer),
    ];
    let mut files = Vec::new();
    while let Some(path) = open.pop() {
        match path.read_dir() {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push((path.clone(), std::fs::read_to_string(path).unwrap())),
        }
    }
    files
}

#[test]
fn no_import_runs_backwards() {
    for (position, layer) in LAYERS.iter().enumerate() {
        for (path, text) in sources(layer) {
            for later in &LAYERS[position + 1..] {
                let import = format!("crate::{later}");
                assert!(!text.contains(&import), "{} has {import}", path.display());
            }
        }
    }
}

#[test]
fn no_type_is_extended_from_too_many_files() {
    let mut files: BTreeMap<&str, BTreeSet<PathBuf>> = BTreeMap::new();
    for (path, text) in LAYERS.into_iter().flat_map(sources) {
        for name in ["Tables", "Sema", "State", "Machine", "Models", "Evaluator"] {
            let names_it = |line: &str| line.split([' ', '<']).any(|word| word == name);
            if text
                .lines()
                .any(|line| line.starts_with("impl") && names_it(line))
            {
                files.entry(name).or_default().insert(path.clone());
            }
        }
    }
    assert_eq!(files.len(), 6, "a type was renamed");
    for (name, files) in files {
        assert!(
            files.len() <= MAX_EXTENDING_FILES,
            "{} files extend {name}",
            files.len()
        );
    }
}
