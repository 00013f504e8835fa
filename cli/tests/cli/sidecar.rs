use serde_json::json;

use super::*;

#[test]
fn a_kernel_in_a_header_appears_once_with_its_units() {
    let folder = Folder::new(&[
        ("a.cpp", &includer(1024)),
        ("b.cpp", &includer(512)),
        ("fill.hpp", HEADER),
    ]);
    let ran = folder
        .run("metadata . -j1 --target spir64_fpga")
        .told(0, "Described 1 kernel in 3 files.");
    let sidecar = ran.json();
    let kernel = &sidecar["kernels"][0];
    assert_eq!(
        json!([
            sidecar["target"],
            kernel["file"],
            kernel["line"],
            kernel["column"],
            kernel["units"]
        ]),
        json!(["spir64_fpga", "fill.hpp", 5, 51, ["a.cpp", "b.cpp"]])
    );
    assert_eq!(
        folder.run("metadata . -j3 --target spir64_fpga").out,
        ran.out
    );
}

#[test]
fn a_kernel_from_a_macro_is_placed_where_it_is_spelled() {
    let program = "#include \"run.hpp\"\nint main() {\n  sycl::queue q;\n  RUN(q);\n}";
    let header = "#include <sycl/sycl.hpp>\n#define RUN(q) q.single_task([=] {})";
    let folder = Folder::new(&[("a.cpp", program), ("run.hpp", header)]);
    let kernel = &folder.run("metadata a.cpp").json()["kernels"][0];
    let place = json!([kernel["file"], kernel["line"], kernel["column"]]);
    assert_eq!(place, json!(["run.hpp", 2, 30]));
}

#[test]
fn a_layout_error_leaves_the_output_as_it_was() {
    let negative = "sycl::write_only, sycl::ext::oneapi::accessor_property_list{sycl::ext::intel::buffer_location<-2>}};";
    let folder = Folder::new(&[
        ("a.cpp", &FILL.replace(ACCESSOR, negative)),
        ("out.json", "earlier"),
    ]);
    folder
        .run("metadata a.cpp -o out.json")
        .told(1, "[-Winvalid-buffer-location]");
    assert_eq!(folder.read("out.json"), "earlier");
}

#[test]
fn the_depfile_lists_every_file_that_could_change_the_sidecar() {
    let folder = Folder::new(&[
        ("src/a.cpp", &includer(1024)),
        ("src/plain.cpp", "#include \"plain.hpp\""),
        ("my inc/fill.hpp", HEADER),
        ("my inc/plain.hpp", ""),
        ("my inc/unread.hpp", ""),
        ("syclcheck.toml", ""),
    ]);
    folder
        .run("metadata src -o out.json --depfile out.d")
        .told(0, "");
    let root = folder.path("").canonicalize().unwrap();
    let rule = folder
        .read("out.d")
        .replace(&format!("{}/", root.display()), "")
        .replace("\\\n  ", "");
    assert_eq!(
        rule.lines().next().unwrap(),
        "out.json: my\\ inc/fill.hpp my\\ inc/plain.hpp src/a.cpp src/plain.cpp syclcheck.toml"
    );
}

#[test]
fn codegen_reads_the_sidecar_and_strict_refuses_to_leave_a_kernel_out() {
    let unknown = FILL
        .replace("out[i] = 1", "out[i] = mystery.x")
        .replace("sycl::queue q;", "sycl::queue q; Unknown mystery;");
    let folder = Folder::new(&[("a.cpp", FILL), ("unknown.cpp", &unknown)]);
    let sidecar = folder.run("metadata a.cpp").out;
    assert!(
        folder
            .run_with_input("codegen - --emit llvm", &sidecar)
            .out
            .contains("spir_kernel void @_ZTS4Fill")
    );
    folder
        .run("metadata unknown.cpp -o out.json")
        .told(0, "1 incomplete kernel");
    folder
        .run("codegen out.json --emit rust")
        .told(0, "is left out");
    folder
        .run("codegen out.json --emit rust --strict -o out.rs")
        .told(2, "unknown.cpp:11:");
    assert!(!folder.path("out.rs").exists());
}
