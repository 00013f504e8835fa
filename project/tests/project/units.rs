use syclcheck_analyzer::Session;
use syclcheck_project::Request;

use super::*;

const SYCL: &str = "#pragma once\n#include <sycl/sycl.hpp>\n";

fn discovered(tree: &Tree, paths: &[&str]) -> Vec<String> {
    let (project, paths) = (
        tree.project(),
        Vec::from_iter(paths.iter().map(PathBuf::from)),
    );
    let files = project.discover(&paths, &mut Vec::new()).unwrap();
    files.iter().map(|file| project.shown(file)).collect()
}

/// The units analysed for these files; one that is only context is in brackets.
fn units(tree: &Tree, files: &[&str]) -> Vec<String> {
    let (project, files) = (
        tree.project(),
        Vec::from_iter(files.iter().map(PathBuf::from)),
    );
    let request = Request {
        files: &files,
        ..Request::default()
    };
    let outcome = project
        .check(&Session::new(Disk, &tree.root), request)
        .unwrap();
    let name = |analysis: &Analysis| match analysis.is_context {
        true => format!("[{}]", project.shown(&analysis.unit)),
        false => project.shown(&analysis.unit),
    };
    outcome.analyses.iter().map(name).collect()
}

#[test]
fn folders_honour_gitignore_and_exclude_but_named_files_do_not() {
    let tree = Tree::new(&[
        (".gitignore", "build/"),
        ("syclcheck.toml", "exclude = ['./vendor', '*.gen.cpp']"),
    ]);
    for name in [
        "a.cpp",
        "b.HPP",
        "include/dpct/dpct.hpp",
        "c.txt",
        "d.gen.cpp",
        ".hidden/e.cpp",
        "build/f.cpp",
        "vendor/g.cpp",
        "x/vendor/h.cc",
    ] {
        tree.write(name, "");
    }
    assert_eq!(
        discovered(&tree, &[".", "x/../a.cpp"]),
        ["a.cpp", "b.HPP", "x/vendor/h.cc"]
    );
    assert_eq!(
        discovered(&tree, &["vendor/g.cpp", "c.txt"]),
        ["c.txt", "vendor/g.cpp"]
    );
}

#[cfg(unix)]
#[test]
fn link_loops_pipes_and_second_names_are_passed_over() {
    let tree = Tree::new(&[("a.cpp", "")]);
    for (target, link) in [
        (".", "loop"),
        ("self.cpp", "self.cpp"),
        ("a.cpp", "alias.cpp"),
        ("pipe.cpp", "piped.cpp"),
    ] {
        std::os::unix::fs::symlink(target, tree.root.join(link)).unwrap();
    }
    assert!(
        std::process::Command::new("mkfifo")
            .arg(tree.root.join("pipe.cpp"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(discovered(&tree, &["."]), ["a.cpp"]);
}

#[test]
fn a_header_is_analysed_alone_only_if_nothing_includes_it() {
    let tree = Tree::new(&[
        ("src/a.cpp", "#include \"used.hpp\""),
        ("src/plain.cpp", "int main() {}"),
        ("lib/used.hpp", SYCL),
        ("lib/inner.hpp", SYCL),
        ("lib/outer.hpp", "#include \"inner.hpp\""),
        ("lib/ping.hpp", &format!("{SYCL}#include \"pong.hpp\"")),
        ("lib/pong.hpp", &format!("{SYCL}#include \"ping.hpp\"")),
    ]);
    let all = discovered(&tree, &["."]);
    let all = Vec::from_iter(all.iter().map(String::as_str));
    assert_eq!(
        units(&tree, &all),
        ["src/a.cpp", "lib/outer.hpp", "lib/ping.hpp"]
    );
    assert_eq!(units(&tree, &["lib/used.hpp"]), ["[src/a.cpp]"]);
}
