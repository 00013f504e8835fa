//! The compiler of a compile database decides macros, sizes and symbols.

use serde_json::json;

use super::*;

fn compiled_with(command: &str, source: &str) -> Folder {
    let database = json!([{"directory": ".", "file": "a.cpp", "command": command}]);
    let source = format!("#include <sycl/sycl.hpp>\n{source}");
    Folder::new(&[
        ("compile_commands.json", &database.to_string()),
        ("a.cpp", &source),
    ])
}

/// Whether the condition is proved to hold, by a subscript that is then out of bounds.
fn is_proved(command: &str, condition: &str) -> bool {
    let source = format!(
        "#if {condition}\nconstexpr int kCells = 8;\n#else\nconstexpr int kCells = 64;\n#endif
        int main() {{
          sycl::buffer<int> data{{sycl::range<1>{{kCells}}}};
          sycl::host_accessor cells{{data}};
          cells[32] = 1;
        }}"
    );
    let findings = compiled_with(command, &source).findings("a.cpp");
    findings.iter().any(|it| it.ends_with("out-of-bounds"))
}

#[test]
fn each_compiler_has_its_own_macros() {
    for (command, condition) in [
        (
            "icpx -fsycl",
            "__INTEL_LLVM_COMPILER && SYCL_IMPLEMENTATION_ONEAPI + 1 && !__ACPP__",
        ),
        (
            "clang++ -fsycl",
            "__clang__ && !__INTEL_LLVM_COMPILER && !__OPTIMIZE_SIZE__",
        ),
        (
            "g++",
            "defined(__GNUC__) && linux && !__clang__ && !SYCL_LANGUAGE_VERSION",
        ),
        (
            "acpp",
            "__ADAPTIVECPP__ && !__INTEL_LLVM_COMPILER && !defined(SYCL_IMPLEMENTATION_ONEAPI)",
        ),
        (
            "acpp --acpp-targets=omp",
            "defined(_OPENMP) && !__ACPP_ENABLE_CUDA_TARGET__",
        ),
        (
            "acpp --acpp-targets=generic",
            "__clang__ && !__SYCL_DEVICE_ONLY__ && SYCL_LANGUAGE_VERSION == 202003",
        ),
        (
            "syclcc-launcher --acpp-targets=cuda:sm_70 /usr/bin/c++",
            "__ACPP_ENABLE_CUDA_TARGET__ && !__SPIR__",
        ),
    ] {
        assert!(is_proved(command, condition), "{command}");
    }
}

#[test]
fn nothing_is_proved_under_a_macro_that_the_command_leaves_unknown() {
    for (command, name) in [
        ("icpx -fsycl -march=native", "__AVX2__"),
        ("icpx -fsycl @later.rsp", "LARGE"),
        ("icpx -fsycl -include-pch all.pch", "LARGE"),
        ("mpicxx -fsycl", "__INTEL_LLVM_COMPILER"),
        ("acpp", "__ACPP_ENABLE_CUDA_TARGET__"),
    ] {
        let conditions = [format!("defined({name})"), format!("!defined({name})")];
        assert_eq!(
            conditions.map(|it| is_proved(command, &it)),
            [false; 2],
            "{command}"
        );
    }
    assert!(is_proved(
        "icpx -fsycl -march=native",
        "__SSE2__ && !defined(LARGE)"
    ));
    let folder = compiled_with("icpx -fsycl -xHost", "#if __AVX__\nint x;\n#endif");
    folder
        .run("a.cpp -v")
        .told(0, "the compile command leaves this condition unknown");
}
