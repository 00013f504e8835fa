//! The reports for code scanning, GitHub and GitLab.

use super::*;

const FORMATS: [&str; 3] = ["sarif", "github", "gitlab"];

fn run_in(folder: &Folder, start: &str, arguments: &str) -> String {
    let mut command = folder.command(arguments);
    let output = command.current_dir(folder.path(start)).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn gitlab_paths(report: &str) -> Vec<String> {
    let issues: Vec<Value> = serde_json::from_str(report).unwrap();
    let path = |it: &Value| it["location"]["path"].as_str().unwrap().into();
    issues.iter().map(path).collect()
}

fn first_result(log: &str) -> Value {
    serde_json::from_str::<Value>(log).unwrap()["runs"][0]["results"][0].take()
}

#[test]
fn a_report_is_the_same_from_every_start_folder() {
    let folder = Folder::new(&[
        ("repo/.git/HEAD", ""),
        ("repo/.gitmodules", "[submodule \"x\"]\n\tpath = src/sub\n"),
        ("repo/src/sub/.git", "gitdir: ../../.git/modules/x"),
        ("repo/src/sub/a.cpp", FILL),
        ("repo/src/z.cpp", &includer(1024)),
        ("repo/src/z/fill.hpp", HEADER),
        (
            "repo/src/b.cpp",
            "#include <sycl/sycl.hpp>\n#include \"lost.hpp\"\n",
        ),
        ("elsewhere/.git/HEAD", ""),
    ]);
    for format in FORMATS {
        let expected = run_in(&folder, "repo", &format!("src --format {format}"));
        for name in ["\"src/sub/a.cpp\"", "\"src/z/fill.hpp\""] {
            let name = match format {
                "github" => format!("file={},", name.trim_matches('"')),
                _ => name.into(),
            };
            assert!(expected.contains(&name), "no {name} in {expected}");
        }
        for (start, path) in [
            ("repo/src", "."),
            ("repo/src/sub", ".."),
            ("repo/src/z", ".."),
            ("", "repo/src"),
            ("elsewhere", "../repo"),
        ] {
            let report = run_in(&folder, start, &format!("{path} --format {format}"));
            assert_eq!(report, expected, "{format} from {start}");
        }
    }
    let from_submodule = run_in(&folder, "repo/src/sub", "--format gitlab");
    assert_eq!(gitlab_paths(&from_submodule), ["src/sub/a.cpp"]);
}

#[test]
fn a_fingerprint_is_the_one_of_version_0_1_run_in_the_root() {
    let folder = Folder::new(&[(".git/HEAD", ""), ("src/fill.cpp", FILL)]);
    let result = first_result(&run_in(&folder, "src", "--format sarif"));
    assert_eq!(
        result["partialFingerprints"]["syclcheck/v1"],
        "cc7da29ba4ab0540"
    );
}

#[test]
fn a_worktree_a_configuration_or_the_ci_checkout_is_a_root_too() {
    for (marker, path) in [
        ("outer/tree/.git", "src/a.cpp"),
        ("outer/syclcheck.toml", "tree/src/a.cpp"),
        ("no marker", "a.cpp"),
    ] {
        let folder = Folder::new(&[("outer/tree/src/a.cpp", FILL), (marker, "")]);
        if marker.ends_with(".git") {
            folder.write("outer/.git/HEAD", "");
        }
        let report = run_in(&folder, "outer/tree/src", "--format gitlab");
        assert_eq!(gitlab_paths(&report), [path]);
    }
    let folder = Folder::new(&[("src/a.cpp", FILL)]);
    let mut command = folder.command("--format gitlab");
    command.current_dir(folder.path("src"));
    let output = command.env("CI_PROJECT_DIR", folder.path("")).output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert_eq!(gitlab_paths(&report), ["src/a.cpp"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_reported_as_the_file_that_the_repository_tracks() {
    let folder = Folder::new(&[("repo/.git/HEAD", ""), ("repo/a:[1] é|%41/a.cpp", FILL)]);
    for link in ["outer", "repo/inner"] {
        std::os::unix::fs::symlink(folder.path("repo/a:[1] é|%41"), folder.path(link)).unwrap();
        let result = first_result(&run_in(
            &folder,
            "",
            &format!("{link}/a.cpp --format sarif"),
        ));
        let file = &result["locations"][0]["physicalLocation"]["artifactLocation"];
        assert_eq!(file["uri"], "a%3A%5B1%5D%20%C3%A9%7C%2541/a.cpp");
        assert_eq!(file["uriBaseId"], "%SRCROOT%");
    }
}

#[test]
fn a_file_outside_the_repository_is_not_taken_for_one_in_it() {
    let folder = Folder::new(&[
        ("repo/.git/HEAD", ""),
        ("repo/src/a.cpp", &includer(1024)),
        ("library/.git/HEAD", ""),
        ("library/fill.hpp", HEADER),
    ]);
    let run = |format| {
        run_in(
            &folder,
            "repo/src",
            &format!("-I../../library --format {format}"),
        )
    };
    assert_eq!(gitlab_paths(&run("gitlab")), ["../library/fill.hpp"]);
    let result = first_result(&run("sarif"));
    let file = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    let uri = file["uri"].as_str().unwrap();
    assert!(uri.starts_with("file:///") && uri.ends_with("/library/fill.hpp"));
    assert_eq!(file["uriBaseId"], Value::Null);
}

#[test]
fn a_sarif_message_links_each_related_location_and_keeps_the_users_text() {
    let text = format!("#include \"{{0}}[a](1).hpp\"\n{FILL}");
    let log = Folder::new(&[("a.cpp", &text)])
        .run("--format sarif")
        .json();
    let note = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    let note = note["message"]["text"].as_str().unwrap();
    assert!(note.contains(r"`{{0}}\[a\](1).hpp`"), "{note}");

    let result = first_result(&Folder::new(&[("a.cpp", FILL)]).run("--format sarif").out);
    let message = result["message"]["text"].as_str().unwrap();
    let related = result["relatedLocations"].as_array().unwrap();
    assert!(!related.is_empty());
    for place in related {
        let text = place["message"]["text"].as_str().unwrap();
        assert!(
            message.contains(&format!("[{text}]({})", place["id"])),
            "{message}"
        );
    }
}

#[test]
fn a_checkout_of_syclcheck_in_the_project_is_left_out_unless_it_is_named() {
    let folder = Folder::new(&[
        ("a.cpp", FILL),
        ("tools/lint/action.yml", include_str!("../../../action.yml")),
        (
            "tools/lint/cmake/Syclcheck.cmake",
            include_str!("../../../cmake/Syclcheck.cmake"),
        ),
        ("tools/lint/fixtures/b.cpp", FILL),
    ]);
    assert_eq!(folder.findings("."), ["a.cpp:10 warning redundant-copy-in"]);
    assert_eq!(folder.findings("tools/lint").len(), 1);
}

#[test]
fn a_sarif_run_with_an_unchecked_file_did_not_succeed() {
    let folder = Folder::new(&[("a.cpp", FILL), ("b.cpp", &format!("{FILL}/*"))]);
    for (arguments, expected) in [
        ("a.cpp -Werror", true),
        (".", false),
        (". -Wno-error=unchecked-file", false),
    ] {
        let log = folder.run(&format!("{arguments} --format sarif")).json();
        let invocation = &log["runs"][0]["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], expected, "{arguments}");
    }
}

#[test]
fn a_third_party_header_is_blamed_on_one_source_from_every_start_folder() {
    let source = "#include <sycl/sycl.hpp>\n#include \"../other.hpp\"\n";
    let header = "namespace sycl { class handler {}; class queue {}; template <class T> class accessor {}; }\n";
    let folder = Folder::new(&[
        (".git/HEAD", ""),
        ("a/a.cpp", source),
        ("b/b.cpp", source),
        ("other.hpp", header),
    ]);
    for start in ["a", "b"] {
        let report = run_in(&folder, start, "../a ../b --format gitlab");
        assert_eq!(gitlab_paths(&report), ["a/a.cpp"], "{report}");
    }
}
