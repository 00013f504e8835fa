//! A fix in a file that other units use, or that has other names.

use super::*;

const DATABASE: &str = r#"[{"directory": ".", "file": "whole.cpp", "command": "icpx -c whole.cpp"},
    {"directory": ".", "file": "other.kernel", "command": "icpx -fsycl -x c++ -c other.kernel"}]"#;
const INCLUDE: &str = "#include \"fill.hpp\"";

/// A project whose header `whole.cpp` would have fixed, with another unit and a script's changes.
fn project(name: &str, other: &str, setup: &str) -> Folder {
    let folder = Folder::new(&[
        ("whole.cpp", &includer(1024)),
        ("fill.hpp", HEADER),
        (name, other),
    ]);
    folder.shell(setup).told(0, "");
    folder
}

fn fixed() -> String {
    HEADER.replace(ACCESSOR, "sycl::write_only, sycl::no_init};")
}

#[test]
fn every_user_of_a_header_has_its_say_however_it_gets_there() {
    let database = format!("echo '{DATABASE}' > compile_commands.json");
    let by_macro = "#define NAME(x) #x\n#include NAME(fill.hpp)";
    for (name, include, setup) in [
        (
            "other.cpp",
            "#include \"link.hpp\"",
            "ln -s fill.hpp link.hpp",
        ),
        ("other.cpp", "#include \"up/fill.hpp\"", "ln -s . up"),
        ("other.cpp", by_macro, ""),
        (
            "old/other.cpp",
            INCLUDE,
            "echo 'exclude = [\"old\"]' > syclcheck.toml",
        ),
        ("build/other.cpp", INCLUDE, "echo build > .gitignore"),
        (".hidden/other.cpp", INCLUDE, ""),
        ("other.cu", INCLUDE, ""),
        ("other.kernel", INCLUDE, &database),
    ] {
        for paths in [".", "whole.cpp", "fill.hpp"] {
            let other = |count| includer(count).replace(INCLUDE, include);
            let folder = project(name, &other(512), setup);
            folder
                .run(&format!("{paths} --unsafe-fixes"))
                .told(0, "1 warning");
            assert_eq!(folder.read("fill.hpp"), HEADER, "{paths}: {name} {include}");
            folder.write(name, other(1024));
            folder
                .run(&format!("{paths} --fix"))
                .told(0, "1 finding fixed");
            assert_eq!(folder.read("fill.hpp"), fixed());
        }
    }
}

#[test]
fn a_fix_is_not_safe_where_a_user_of_the_header_may_be_hidden() {
    let database = format!(
        "echo '{}' > compile_commands.json",
        DATABASE.replace(".kernel", "s.cpp")
    );
    for (other, setup, reason) in [
        ("#include KERNEL", "", "could not be followed"),
        (
            "#ifdef KERNEL\n#include KERNEL\n#endif",
            "",
            "could not be followed",
        ),
        (
            "#ifdef GPU\n#include \"fill.hpp\"\n#endif",
            "",
            "with other flags",
        ),
        (
            "#ifdef GPU\n#define H \"fill.hpp\"\n#else\n#define H <vector>\n#endif\n#include H",
            "",
            "with other flags",
        ),
        ("", &database, "`others.cpp` could not be read"),
    ] {
        let folder = project("other.cpp", other, setup);
        let ran = folder
            .run("whole.cpp --fix")
            .told(0, "1 fixable with --unsafe-fixes");
        assert!(ran.out.contains(reason), "{other}: {}", ran.out);
        assert_eq!(folder.read("fill.hpp"), HEADER);
        let json = folder.run("whole.cpp --format json").json();
        assert_eq!(json["diagnostics"][0]["fixes"][0]["safe"], false);
        folder
            .run("whole.cpp --unsafe-fixes")
            .told(0, "1 finding fixed");
    }
}

#[test]
fn units_that_cannot_reach_the_header_leave_its_fix_safe() {
    for other in [
        "#define H <vector>\n#include H",
        "#include \"gone.hpp\"",
        "/* open",
    ] {
        let folder = project("other.cpp", other, "ln -s loop.cpp loop.cpp");
        folder.run("whole.cpp --fix").told(0, "1 finding fixed");
    }
}

#[test]
fn a_source_that_another_includes_is_fixed_like_a_header() {
    let whole = includer(1024).replace(INCLUDE, HEADER);
    let whole = whole.replace("int main", "int whole");
    let test = includer(512).replace("fill.hpp", "whole.cpp");
    let folder = Folder::new(&[("whole.cpp", &whole), ("test.cpp", &test)]);
    folder.run("whole.cpp --unsafe-fixes").told(0, "1 warning");
    assert_eq!(folder.read("whole.cpp"), whole);
}

#[test]
fn a_header_with_two_names_has_one_finding_and_one_kernel() {
    let other = includer(1024).replace("fill.hpp", "a-link.hpp");
    let folder = project("a.cpp", &other, "ln -s fill.hpp a-link.hpp");
    for paths in [".", "a.cpp whole.cpp", "fill.hpp"] {
        assert_eq!(
            folder.findings(paths),
            ["fill.hpp:4 warning redundant-copy-in"]
        );
    }
    folder.run("metadata .").told(0, "Described 1 kernel");
}

#[test]
fn a_file_that_cannot_be_replaced_keeps_its_findings_and_the_others_are_fixed() {
    for (setup, cause) in [
        ("chmod a-w a.cpp", "a.cpp: not fixed: it is read-only"),
        ("ln a.cpp backup", "a.cpp: not fixed: it has 2 hard links"),
    ] {
        let folder = Folder::new(&[("a.cpp", FILL), ("b.cpp", FILL)]);
        folder.shell(setup).told(0, "");
        let ran = folder.run(". --fix --format short").told(2, cause);
        assert!(ran.out.starts_with("a.cpp:10:") && ran.out.lines().count() == 1);
        assert!(ran.err.contains("1 warning") && ran.err.contains("1 finding fixed"));
        assert_eq!(folder.read("a.cpp"), FILL);
        folder.run(". --diff").told(0, "Would fix 1 finding");
    }
}

#[test]
fn a_write_that_fails_keeps_the_findings() {
    let folder = Folder::new(&[("a.cpp", FILL)]);
    let ran = folder.shell("trap '' XFSZ; ulimit -f 0; \"$0\" a.cpp --fix");
    assert!(ran.told(2, "a.cpp: not fixed").out.starts_with("a.cpp:10:"));
    assert_eq!(folder.read("a.cpp"), FILL);
}

#[test]
fn a_unit_that_is_only_consulted_adds_no_finding() {
    let idle = "inline void idle() {\n#ifdef OLD\n  sycl::buffer<int> spare{4};\n#endif\n}";
    let other = format!("#define OLD\n{}", includer(1024));
    let folder = project("old/other.cpp", &other, "echo old > .gitignore");
    folder.write("fill.hpp", format!("{HEADER}{idle}"));
    assert_eq!(
        folder.findings("."),
        ["fill.hpp:4 warning redundant-copy-in"]
    );
    assert_eq!(folder.findings(". old/other.cpp").len(), 2);
}
