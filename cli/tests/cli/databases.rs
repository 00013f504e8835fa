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
    let findings = compiled_with(command, &source).findings("a.cpp -Wno-usm-leak");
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

fn only_kernel(command: &str, source: &str) -> Value {
    let sidecar = compiled_with(command, source).run("metadata a.cpp").json();
    sidecar["kernels"][0].clone()
}

/// A captured value's type, size, alignment and class; or why the kernel is incomplete.
fn captured(command: &str, declarations: &str, value: &str) -> String {
    let launch = format!("void f(sycl::queue &q) {{ auto x = {value}; q.single_task([x] {{}}); }}");
    let kernel = only_kernel(command, &format!("{declarations}\n{launch}"));
    let facts =
        ["type", "size", "alignment", "class"].map(|key| kernel["parameters"][0][key].to_string());
    kernel["reason"]
        .as_str()
        .map_or(facts.join(" ").replace('"', ""), String::from)
}

#[test]
fn types_have_the_sizes_of_the_commands_platform_and_flags() {
    let declarations = "enum E { e = -1 }; struct Bits { char a : 1; int b : 3; };
        struct Base { Base(); int i; char c; }; struct Derived : Base { char d; };
        struct alignas(32) Wide {}; struct Short : Wide { int i; }; struct After : Short { char c; };
        struct Mixed { char c; sycl::float4 v; };";
    for (flags, value, expected) in [
        ("icpx", "1L", "long 8 8 signed"),
        ("icx-cl", "1L", "long 4 4 signed"),
        ("icx-cl", "std::stol(\"1\")", "long 4 4 signed"),
        ("icx-cl", "0x80000000L", "unsigned long 4 4 unsigned"),
        ("icx-cl", "std::int64_t{}", "long long 8 8 signed"),
        (
            "icx-cl",
            "(unsigned __int64)1 + sizeof(int)",
            "unsigned long long 8 8 unsigned",
        ),
        ("icx-cl", "std::int_fast32_t{}", "int 4 4 signed"),
        ("icx-cl", "L'a'", "wchar_t 2 2 unsigned"),
        ("icpx", "Bits{}", "Bits 4 4 aggregate"),
        ("icx-cl", "Bits{}", "Bits 8 4 aggregate"),
        ("icpx", "Derived{}", "Derived 8 4 aggregate"),
        ("icx-cl", "Derived{}", "Derived 12 4 aggregate"),
        ("icpx", "After{}", "After 64 32 aggregate"),
        ("icpx -fpack-struct", "Bits{}", "Bits 1 1 aggregate"),
        ("icpx -fpack-struct", "Mixed{}", "Mixed 17 1 aggregate"),
        ("icx-cl /Zp1", "Mixed{}", "Mixed 32 16 aggregate"),
        ("icpx -fshort-enums", "e", "E 1 1 signed"),
        ("icpx -fshort-wchar", "wchar_t{}", "wchar_t 2 2 unsigned"),
        ("icpx -funsigned-char", "'a'", "char 1 1 unsigned"),
    ] {
        assert_eq!(
            captured(&format!("{flags} -fsycl"), declarations, value),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn a_layout_that_is_not_modelled_makes_a_kernel_incomplete() {
    let maybe_packed = "#if __AVX2__\n#pragma pack(1)\n#endif\nstruct S { char c; int i; };";
    let maybe_longer = "struct S { int i;\n#if __AVX2__\nint j;\n#endif\n};";
    let two_empty_bases = "struct A {}; struct B {}; struct S : A, B { int i; };";
    for (flags, declarations, reason) in [
        (
            "icpx -mms-bitfields",
            "using S = int;",
            "`-mms-bitfields` in its compile command",
        ),
        (
            "icx-cl /Zc:wchar_t-",
            "using S = int;",
            "`/Zc:wchar_t-` in its compile command",
        ),
        ("icx-cl", two_empty_bases, "whose size is not known"),
        (
            "icx-cl",
            "using S = std::tuple<char, int>;",
            "whose size is not known",
        ),
        (
            "icpx -march=native",
            maybe_packed,
            "whose size is not known",
        ),
        ("icpx -march=native", maybe_longer, "are not all known"),
    ] {
        let found = captured(&format!("{flags} -fsycl"), declarations, "S{}");
        assert!(found.contains(reason), "{flags}: {found}");
    }
}

#[test]
fn a_flag_that_is_not_modelled_hides_only_the_sizes_that_it_can_change() {
    for (flag, element, is_known) in [
        ("-m64", "long", true),
        ("-m32", "long", false),
        ("-m32", "double", true),
        ("-mms-bitfields", "long", true),
        ("-mms-bitfields", "S", false),
    ] {
        let source = format!(
            "struct S {{ double d; }};
            void f(sycl::queue &q) {{ q.fill(sycl::malloc_shared(64 * 4, q), {element}{{}}, 64).wait(); }}"
        );
        let findings =
            compiled_with(&format!("icpx -fsycl {flag}"), &source).findings("a.cpp -Wno-usm-leak");
        assert_eq!(!findings.is_empty(), is_known, "{flag} {element}");
    }
}

#[test]
fn a_symbol_is_that_of_the_commands_compiler_or_none() {
    let symbol = |command: &str, name: &str| {
        let source = format!(
            "template <class...> class K;\nvoid f(sycl::queue &q) {{ q.single_task<K<{name}>>([] {{}}); }}"
        );
        only_kernel(command, &source)["symbol"].clone()
    };
    let scalars = "size_t, long, int64_t, wchar_t";
    assert_eq!(symbol("icpx -fsycl", scalars), "_ZTS1KIJmllwEE");
    assert_eq!(symbol("icx-cl -fsycl", scalars), "_ZTS1KIJylxwEE");
    assert_eq!(
        symbol("icx-cl -fsycl", "sycl::marray<int, 2>"),
        "_ZTS1KIJN4sycl3_V16marrayIiLy2EEEEE"
    );
    for (command, name) in [
        ("icx-cl -fsycl", "std::string"),
        ("clang++ -fsycl -stdlib=libc++", "std::complex<float>"),
        ("icpx -fsycl -m32", "size_t"),
        ("acpp --acpp-targets=generic", "int"),
    ] {
        assert_eq!(symbol(command, name), Value::Null, "{command}");
    }
}
