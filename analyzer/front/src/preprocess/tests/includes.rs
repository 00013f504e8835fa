use super::*;

/// What `src/app/main.cpp` gets for one include, among files that each hold their own path.
fn found(include: &str, paths: &[&str], include_dirs: &[&str]) -> String {
    let main = format!("#include {include}");
    let texts: Vec<_> = paths.iter().map(|path| format!("\"{path}\"")).collect();
    let mut files = vec![("src/app/main.cpp", main.as_str())];
    files.extend(paths.iter().copied().zip(texts.iter().map(String::as_str)));
    let mut project = Project::new(&files);
    project.options.include_dirs = include_dirs.iter().map(Into::into).collect();
    let unit = project.run();
    match (unit.missing_includes.len(), unit.sycl_includes.len()) {
        (0, 0) => joined(&unit).replace('"', ""),
        (0, _) => "(sycl)".into(),
        _ => "(missing)".into(),
    }
}

#[test]
fn the_compilers_order_comes_first() {
    let paths = ["src/app/a.h", "one/a.h", "two/a.h"];
    assert_eq!(found("\"a.h\"", &paths, &["two", "one"]), "src/app/a.h");
    assert_eq!(found("<a.h>", &paths, &["two", "one"]), "two/a.h");
    assert_eq!(found("\"../../one/a.h\"", &paths, &[]), "one/a.h");
    assert_eq!(found("\"/p/two/a.h\"", &paths, &[]), "two/a.h");
}

#[test]
fn the_nearest_suffix_wins_and_a_tie_is_missing() {
    assert_eq!(
        found("<a.h>", &["a.h", "src/x/y/a.h", "src/x/y/z/a.h"], &[]),
        "src/x/y/a.h"
    );
    assert_eq!(
        found("\"../u/a.h\"", &["src/a.h", "src/mu/a.h", "far/u/a.h"], &[]),
        "far/u/a.h"
    );
    assert_eq!(found("<a.h>", &["x/a.h", "y/a.h"], &[]), "(missing)");
    assert_eq!(
        found("<a.h>", &["../outside/a.h", ".cache/a.h"], &[]),
        "(missing)"
    );
    let equal = Project::new(&[("m.cpp", "#include <a.h>"), ("x/a.h", "a"), ("y/a.h", "a")]);
    assert_eq!(equal.text(), "a");
}

#[test]
fn a_name_that_starts_with_the_projects_own_folder_is_a_last_resort() {
    let (private, public) = ("src/app/a.h", "include/p/src/app/a.h");
    assert_eq!(found("<p/src/app/a.h>", &[private, public], &[]), public);
    assert_eq!(found("<p/src/app/a.h>", &[private], &[]), private);
}

#[test]
fn a_toolkit_reads_its_own_headers() {
    let (own, copy) = ("include/oneapi/math.hpp", "other/include/oneapi/math.hpp");
    assert_eq!(found("<oneapi/math.hpp>", &[own], &[]), own);
    assert_ne!(found("<oneapi/math.hpp>", &[copy], &[]), copy);
}

#[test]
fn a_projects_algorithmic_c_headers_are_read() {
    let name = "<sycl/ext/intel/ac_types/ac_int.hpp>";
    let own = "lib/sycl/ext/intel/ac_types/ac_int.hpp";
    assert_eq!(found(name, &[own], &[]), own);
    assert_eq!(found(name, &[own], &["lib"]), own);
    assert_eq!(found(name, &[], &[]), "(sycl)");
}

#[test]
fn the_repository_bounds_the_search_unless_a_root_is_given() {
    let mut project = Project::new(&[
        ("../repo/src/m.cpp", "#include <a.h>"),
        ("../repo/.git/HEAD", ""),
        ("../repo/include/a.h", "a"),
    ]);
    assert_eq!(project.text(), "a");
    project.options.project_root = Some("/repo/src".into());
    assert_eq!(project.run().missing_includes[0].name, "a.h");
}

#[test]
fn backslashes_and_letter_case_are_tolerated() {
    assert_eq!(
        found(r#""Util\new.H""#, &["src/app/util/New.h"], &[]),
        "src/app/util/New.h"
    );
    assert_eq!(found("<a.h>", &["src/A.h"], &[]), "src/A.h");
    assert_eq!(found("<a.h>", &["src/A.h", "far/a.h"], &[]), "far/a.h");
    let project = Project::new(&[
        ("src/Tuple.h", "#include \"tuple.h\""),
        ("lib/tuple.h", "t"),
    ]);
    assert_eq!(project.text(), "t");
}

#[test]
fn standard_and_sycl_headers_are_neither_entered_nor_guessed() {
    let paths = [
        "x/vector",
        "x/math.h",
        "x/sycl/sycl.hpp",
        "x/dpct/dpct.hpp",
        "x/unistd.h",
    ];
    for include in ["<vector>", "<unistd.h>", "<Windows.h>"] {
        assert_eq!(found(include, &paths, &[]), "");
    }
    assert_eq!(found("\"math.h\"", &paths, &[]), "");
    for include in [
        "<sycl/sycl.hpp>",
        "\"sycl/sycl.hpp\"",
        "<sycl/usm.hpp>",
        "<dpct/dpct.hpp>",
    ] {
        assert_eq!(found(include, &paths, &[]), "(sycl)");
        assert_eq!(found(include, &paths, &["x"]), "(sycl)");
    }
}

#[test]
fn a_project_may_use_the_libraries_names() {
    for name in ["memory.h", "math.h", "net/socket.h"] {
        let path = format!("x/{name}");
        assert_eq!(found(&format!("<{name}>"), &[&path], &["x"]), path);
    }
    assert_eq!(found("<string.h>", &["x/String.h"], &["x"]), "");
    assert_eq!(found("<mpi.h>", &["../kit/mpi.h"], &["../kit"]), "");
    let library = ["x/array", "x/cmath", "x/list", "x/map", "x/set", "x/vector"];
    assert_eq!(found("<vector>", &library, &["x"]), "");
    assert_eq!(
        found("\"math.h\"", &["src/app/math.h"], &[]),
        "src/app/math.h"
    );
    assert_eq!(
        found("\"sycl.hpp\"", &["src/app/sycl.hpp"], &[]),
        "src/app/sycl.hpp"
    );
    assert_eq!(
        found("\"sycl/gemm.hpp\"", &["lib/sycl/gemm.hpp"], &[]),
        "lib/sycl/gemm.hpp"
    );
    assert_eq!(
        found("<sycl/gemm.hpp>", &["lib/sycl/gemm.hpp"], &["lib"]),
        "lib/sycl/gemm.hpp"
    );
    assert_eq!(
        found("<dpct/dpct.hpp>", &["lib/dpct/dpct.hpp"], &["lib"]),
        "lib/dpct/dpct.hpp"
    );
}

#[test]
fn the_library_in_use_decides_the_feature_macros() {
    let mut project = Project::new(&[
        (
            "m.cpp",
            "#include <CL/sycl.hpp>\nSYCL_EXT_INTEL_FPGA_REG __ACPP__",
        ),
        ("acpp/sycl/sycl.hpp", "#define SYCL_IMPLEMENTATION_ACPP"),
    ]);
    assert_eq!(project.text(), "1 __ACPP__");
    project.options.sycl_include = Some("acpp".into());
    assert_eq!(project.text(), "SYCL_EXT_INTEL_FPGA_REG 1");
}

#[test]
fn guards_once_and_computed_names() {
    let project = Project::new(&[
        (
            "m.cpp",
            "#define ANGLED(n) <n.h>\n#include \"all.h\"\n#include ANGLED(all)",
        ),
        ("all.h", "#include \"guard.h\"\n#include \"./once.h\"\nall"),
        (
            "guard.h",
            "#ifndef G\n#define G\n#include \"guard.h\"\nguard\n#endif",
        ),
        ("once.h", "#pragma once\nonce"),
    ]);
    assert_eq!(project.text(), "guard once all all");
    let sources = project.sources();
    let includes = project
        .run()
        .files
        .into_iter()
        .map(|it| it.included_at.map(|at| sources.slice(at)));
    let expected = [
        None,
        Some("\"all.h\""),
        Some("\"guard.h\""),
        Some("\"./once.h\""),
    ];
    assert_eq!(includes.collect::<Vec<_>>(), expected);
}

#[test]
fn include_next_and_forced_includes() {
    let mut project = Project::new(&[
        ("m.cpp", "#include <a.h>\nmain"),
        ("one/a.h", "one\n#include_next <a.h>"),
        ("two/a.h", "two"),
        ("first.h", "first"),
        ("second.h", "second"),
    ]);
    project.options.include_dirs = vec!["one".into()];
    project.options.system_dirs = vec!["two".into()];
    project.options.forced_includes = vec!["first.h".into(), "vector".into(), "second.h".into()];
    assert_eq!(project.text(), "first second one two main");
}

#[test]
fn the_scan_finds_every_way_to_sycl() {
    for (text, may_reach, reaches) in [
        (
            "#include <vector>\n// #include <sycl/sycl.hpp>\nint mysycl::x;",
            false,
            false,
        ),
        ("#include \"plain.h\"", false, false),
        ("/* */ #  include\"deep.h\"", true, true),
        ("#inc\\\nlude <sycl/sycl.hpp>", true, true),
        ("#define H <CL/sycl.hpp>\n#include H", true, true),
        ("#include <oneapi/dpl/execution>", true, true),
        ("void f(sycl::queue);", true, true),
        ("using namespace sycl;", true, true),
        (
            "#include \"declares.h\"\nvoid f(sycl::queue *);",
            false,
            false,
        ),
        (
            "#include \"declares.h\"\nvoid f(sycl::event *);",
            true,
            true,
        ),
        (
            "#include \"declares.h\"\nvoid f(sycl::handler &);",
            true,
            true,
        ),
        (
            "#include \"declares.h\"\nvoid f(sycl::queue *q) { q->submit(g); }",
            true,
            true,
        ),
        ("#include \"declares.h\"\n// submit it", true, false),
        ("namespace sycl { class queue {}; }", true, true),
        ("using namespace cl::sycl;", true, true),
        ("#if 0\n#include \"deep.h\"\n#endif", true, false),
    ] {
        let project = Project::new(&[
            ("m.cpp", text),
            ("plain.h", "#pragma once\n#include \"plain.h\""),
            ("deep.h", "#include <inner.h>"),
            (
                "declares.h",
                "namespace sycl { inline namespace _V1 { class queue; /* ! */ } }",
            ),
            ("far/inner.h", "#include <sycl/sycl.hpp>"),
        ]);
        let scanned = project
            .preprocessor
            .may_reach_sycl("m.cpp".as_ref(), &project.options);
        assert_eq!(
            (scanned, project.run().reaches_sycl),
            (Ok(may_reach), reaches),
            "{text}"
        );
    }
}

#[test]
fn the_scan_lists_included_files() {
    let project = Project::new(&[
        ("m.cpp", "#include \"b.h\"\n#include <none.h>"),
        ("b.h", "#include <a.h>\n#include \"m.cpp\""),
        ("x/a.h", ""),
    ]);
    let files = project
        .preprocessor
        .included_files("m.cpp".as_ref(), &project.options)
        .found;
    assert_eq!(files, [Path::new("/p/b.h"), Path::new("/p/x/a.h")]);
}

#[test]
fn a_makefile_settles_a_tie() {
    let text = |makefile: &str| {
        let headers = [("x/a.h", "x"), ("y/a.h", "y")];
        let own = [("app/m.cpp", "#include <a.h>"), ("app/Makefile", makefile)];
        let unit = Project::new(&[own, headers].concat()).run();
        unit.missing_includes.is_empty().then(|| joined(&unit))
    };
    assert_eq!(text("FLAGS = -I../y").as_deref(), Some("y"));
    assert_eq!(text("FLAGS = -I../y -I../x"), None);
}
