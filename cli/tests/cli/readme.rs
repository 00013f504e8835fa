//! The README's commands work, and its sample output is what the program prints.

use std::path::Path;

use crate::Folder;

const README: &str = include_str!("../../../README.md");

fn folder_with_examples() -> Folder {
    let (folder, root) = (
        Folder::new(&[]),
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(),
    );
    let mut folders = ["examples/usm", "examples/transfers", "examples/launch/sycl"]
        .map(String::from)
        .to_vec();
    while let Some(examples) = folders.pop() {
        for entry in root.join(&examples).read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{examples}/{}", entry.file_name().to_string_lossy());
            match entry.path().is_dir() {
                true => folders.push(name),
                false => folder.write(&name, std::fs::read(entry.path()).unwrap()),
            }
        }
    }
    folder
}

/// The arguments of each line that starts with the prefix.
fn commands(prefix: &str) -> Vec<&'static str> {
    let lines = README.lines().filter_map(|line| line.strip_prefix(prefix));
    lines
        .map(|line| line.split('#').next().unwrap().trim())
        .collect()
}

#[test]
fn the_first_command_prints_the_finding_shown() {
    let ran = folder_with_examples().run(commands("cargo run -q -- ")[0]);
    let shown = README
        .split("```text\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(ran.status, 0);
    assert!(ran.out.contains(shown), "{}", ran.out);
}

#[test]
fn every_command_gives_its_output() {
    let (folder, commands) = (folder_with_examples(), commands("syclcheck "));
    assert!(commands.len() > 3);
    for arguments in commands {
        let ran = folder.run(arguments);
        let expected = i32::from(arguments.ends_with("--diff"));
        assert!(ran.status <= expected, "{arguments}: {}", ran.err);
        assert!(
            !ran.out.is_empty() || arguments.contains(" -o "),
            "{arguments}"
        );
    }
}
