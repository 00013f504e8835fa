use super::*;

fn fixed(text: &str) -> String {
    text.replace("write_only}", "write_only, sycl::no_init}")
}

#[test]
fn a_diff_changes_nothing_and_a_fix_changes_the_file_once() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    let patch = folder
        .run("a.cpp --diff")
        .told(0, "Would fix 1 finding in 1 file.")
        .out;
    assert!(
        patch.starts_with("--- a/a.cpp\n+++ b/a.cpp\n@@ -7,7 +7,7 @@\n"),
        "{patch}"
    );
    assert!(
        patch.contains("\n+      sycl::accessor out{buf, h, sycl::write_only, sycl::no_init};\n")
    );
    assert_eq!(folder.read("a.cpp"), FILL);
    assert_eq!(
        folder
            .run("a.cpp --fix -Werror")
            .told(0, "1 finding fixed")
            .out,
        ""
    );
    assert_eq!(folder.read("a.cpp"), fixed(FILL));
    assert_eq!(folder.run("a.cpp --diff --unsafe-fixes").out, "");
}

#[test]
fn files_as_people_save_them_keep_their_columns_and_their_bytes() {
    let savers: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{}", text.trim_end()).into(),
        |text| {
            format!("\u{feff}{text}// é")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| [b"/* caf\xe9 */ ", text.as_bytes()].concat(),
        |text| [b"/* \x8d\x73\x97\xf1 */ ", text.as_bytes()].concat(),
    ];
    let folder = Folder::new(&[("my src/é.cpp", FILL)]);
    let expected = folder.run(". --format short").out;
    assert!(expected.starts_with("my src/é.cpp:10:"));
    for save in savers {
        folder.write("my src/é.cpp", save(FILL));
        assert_eq!(folder.run(". --format short").out, expected);
        assert!(
            folder
                .run(". --diff")
                .out
                .contains("write_only, sycl::no_init}")
        );
        folder.run(". --fix").told(0, "1 finding fixed");
        assert_eq!(
            std::fs::read(folder.path("my src/é.cpp")).unwrap(),
            save(&fixed(FILL))
        );
    }
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let folder = Folder::new(&[("a.cpp", "on disk")]);
    for text in [FILL.to_string(), fixed(FILL)] {
        assert_eq!(
            folder
                .run_with_input("--fix --stdin-filename a.cpp -", &text)
                .out,
            fixed(FILL)
        );
    }
    assert_eq!(folder.read("a.cpp"), "on disk");
}

#[test]
fn a_header_is_fixed_only_if_that_holds_for_every_includer_of_the_project() {
    let folder = Folder::new(&[
        ("whole.cpp", &includer(1024)),
        ("half.cpp", &includer(512)),
        ("fill.hpp", HEADER),
    ]);
    folder.run("whole.cpp --unsafe-fixes").told(0, "1 warning");
    assert_eq!(folder.read("fill.hpp"), HEADER);
    folder.write("half.cpp", includer(1024));
    folder
        .run("whole.cpp --unsafe-fixes")
        .told(0, "1 finding fixed");
    assert_eq!(folder.read("fill.hpp"), fixed(HEADER));
}

#[test]
fn only_reported_findings_are_fixed_and_unsafe_fixes_only_on_request() {
    let text = format!("{FILL}// NOLINT(missing-wait)\n");
    let folder = Folder::new(&[("a.cpp", &text)]);
    folder
        .run("a.cpp --fix -Wno-copies")
        .told(0, "1 fixable with --unsafe-fixes");
    assert_eq!(folder.read("a.cpp"), text);
    folder
        .run("a.cpp --fix --unsafe-fixes")
        .told(0, "2 findings fixed");
    assert_eq!(folder.read("a.cpp"), fixed(FILL));
}

#[test]
fn a_file_with_only_carriage_returns_gets_every_fix_and_a_patch_of_its_one_line() {
    let idle = "\n      // Never used.\n      sycl::accessor idle{spare, h, sycl::read_only};";
    let text = format!("// A comment.\n#define ONE 1\n{FILL}");
    let text = (text.replace(ACCESSOR, &format!("{ACCESSOR}{idle}")))
        .replace("buf{data};", "buf{data}, spare{data.begin(), data.end()};");
    let folder = Folder::new(&[("lf.cpp", &text), ("cr.cpp", &text.replace('\n', "\r"))]);
    let (before, patch) = (
        folder.read("cr.cpp"),
        folder.run("cr.cpp --diff --unsafe-fixes").out,
    );
    folder.run(". --unsafe-fixes").told(0, "4 findings fixed");
    let after = folder.read("cr.cpp");
    assert_eq!(after, folder.read("lf.cpp").replace('\n', "\r"));
    let end = "\n\\ No newline at end of file\n";
    let expected = format!("--- a/cr.cpp\n+++ b/cr.cpp\n@@ -1 +1 @@\n-{before}{end}+{after}{end}");
    assert_eq!(patch, expected);
}
