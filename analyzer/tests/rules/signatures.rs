//! The kernels' parameters against those that DPC++ built, and the facts that only the host code shows.

use std::path::PathBuf;

use syclcheck_analyzer::source::Overlay;
use syclcheck_metadata::{Allocation, Class, Kernel, Launch, Parameter, Role};

use crate::program::Program;

/// `NAME:SIZE` for a value, and `NAME:SPACE` for a pointer, with `R` where it is read-only.
fn describe(parameter: &Parameter) -> String {
    let parameter = serde_json::to_value(parameter).unwrap();
    let shape = match parameter["address_space"].as_str() {
        Some(space) if parameter["read_only"] == true => format!("{space}R"),
        Some(space) => space.into(),
        None => parameter["size"].to_string(),
    };
    format!("{}:{shape}", parameter["name"].as_str().unwrap())
}

#[test]
fn parameters_equal_the_compilers() {
    for path in crate::fixtures("signatures") {
        let analysis = Program::read(&path).analyse();
        let recorded = std::fs::read_to_string(path.with_extension("parameters")).unwrap();
        assert_eq!(
            analysis.report.kernels.len(),
            recorded.lines().count(),
            "{}",
            path.display()
        );
        for row in recorded.lines() {
            let mut words = row.split_whitespace();
            let line: u32 = words.next().unwrap().parse().unwrap();
            let wanted: Vec<&str> = words.collect();
            let kernel = analysis
                .report
                .kernels
                .iter()
                .find(|it| analysis.spelled_line(it.span) == line)
                .unwrap();
            let given: Vec<String> = kernel.entry.parameters.iter().map(describe).collect();
            // `?` stands for a size that the compiler didn't report.
            let agrees = |(given, wanted): (&String, &&str)| {
                given == wanted
                    || wanted
                        .strip_suffix('?')
                        .is_some_and(|name| given.starts_with(name))
            };
            let same = kernel.entry.complete
                && given.len() == wanted.len()
                && given.iter().zip(&wanted).all(agrees);
            assert!(same, "{}:{line}: {given:?}, not {wanted:?}", path.display());
        }
    }
}

pub fn kernels(text: &str) -> Vec<Kernel> {
    let (path, text) = (
        PathBuf::from("/program.cpp"),
        format!("#include <sycl/sycl.hpp>\nusing namespace sycl;\n{text}"),
    );
    let mut files = Overlay::in_memory();
    files.insert(&path, text.as_str());
    let report = Program { path, text, files }.analyse().report;
    report
        .kernels
        .into_iter()
        .map(|kernel| kernel.entry)
        .collect()
}

#[test]
fn an_allocation_is_named_only_where_every_launch_agrees() {
    let kernels = kernels(
        "void add(queue &q, int *to, int *from) { q.single_task([=] { *to += *from; }); }
         int main() {
           queue q;
           int *sum = malloc_device<int>(1, q);
           add(q, sum, malloc_host<int>(1, q));
           add(q, sum, malloc_shared<int>(1, q));
         }",
    );
    let allocations: Vec<_> = kernels[0]
        .parameters
        .iter()
        .map(|it| it.allocation)
        .collect();
    assert_eq!(allocations, [Some(Allocation::Device), None]);
}

#[test]
fn an_offset_is_always_zero_only_where_it_is_proved() {
    let kernels = kernels(
        "int main(int argc, char **) {
           queue q;
           buffer<int> b{64};
           q.submit([&](handler &h) {
             accessor whole{b, h}, part{b, h, range<1>{8}, id<1>(argc)};
             h.single_task([=] { whole[0] = part[0]; });
           });
         }",
    );
    let parameters = &kernels[0].parameters;
    assert_eq!(
        (parameters[3].always_zero, parameters[7].always_zero),
        (Some(true), None)
    );
}

#[test]
fn the_macro_puts_buffers_in_the_device_space_and_leaves_raw_pointers_global() {
    let kernels = kernels(
        "// flags: -D__ENABLE_USM_ADDR_SPACE__\n
         void f(handler &h, accessor<int> a, int *p) { h.single_task([=] { a[0] = *p; }); }",
    );
    let described: Vec<_> = kernels[0].parameters.iter().map(describe).collect();
    assert_eq!(
        described,
        ["a:global_device", "a:8", "a:8", "a:8", "p:global"]
    );
}

#[test]
fn kernels_that_never_run_are_listed_and_uninstantiated_ones_are_not() {
    let kernels = kernels(
        "template <class T> void launch(queue &q, T value) { q.single_task([=] { T copy = value; }); }
         template <class T> void unused(queue &q, T value) { q.single_task([=] { T copy = value; }); }
         struct Early { Early() { queue().single_task([] {}); } } early;
         int main() { queue q; if (false) launch(q, 1.0); return 0; launch(q, 'c'); }",
    );
    let mut described: Vec<Vec<_>> = kernels
        .iter()
        .map(|it| it.parameters.iter().map(describe).collect())
        .collect();
    described.sort();
    assert_eq!(described, [vec![], vec!["value:1"], vec!["value:8"]]);
}

#[test]
fn a_byte_and_the_librarys_enums_are_integers() {
    let kernels = kernels(
        "void f(queue &q, std::byte a, sycl::byte b, addressing_mode c, memory_order d, half e) {
           q.single_task([a, b, c, d, e] {});
         }",
    );
    let parameters = kernels[0].parameters.iter();
    let shapes: Vec<_> = parameters
        .map(|it| (it.class.unwrap(), it.size.unwrap()))
        .collect();
    use Class::*;
    assert_eq!(
        shapes,
        [
            (Unsigned, 1),
            (Unsigned, 1),
            (Unsigned, 4),
            (Signed, 4),
            (Aggregate, 2)
        ]
    );
}

#[test]
fn an_image_has_its_dimensions_and_direction() {
    let kernels = kernels(
        "void f(handler &h, image<3> &cube, accessor<int4, 1, access_mode::write, target::image_array> rows) {
           auto in = cube.get_access<float4, access_mode::read>(h);
           h.single_task([in, rows] {});
         }",
    );
    let parameters = kernels[0].parameters.iter();
    let shapes: Vec<_> = parameters
        .map(|it| (it.role, it.dimensions, it.read_only))
        .collect();
    assert_eq!(
        shapes,
        [(Role::Image, Some(3), true), (Role::Image, Some(2), false)]
    );
}

#[test]
fn call_operators_that_differ_in_esimd_leave_an_accessor_unknown() {
    let kernels = kernels(
        "struct Both { local_accessor<int> a; void operator()() const {} SYCL_ESIMD_KERNEL void operator()(id<1>) const {} };
         void f(handler &h, Both both) { h.single_task(both); }",
    );
    assert!(kernels[0].reason.as_ref().unwrap().contains("is ESIMD"));
}

#[test]
fn a_free_function_is_a_kernel_with_its_own_parameters_and_properties() {
    let kernels = kernels(
        "namespace x = ext::oneapi::experimental;
         struct Pair { int a, b; };
         template <class T, int N> SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((x::nd_range_kernel<N>))
         SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((x::work_group_size<4, 8>))
         void fill(T out[], Pair, x::work_group_memory<T> memory) {}
         void f(queue &q, nd_range<2> all, float *p, x::work_group_memory<float> m) {
           x::nd_launch(q, all, x::kernel_function<fill<float, 2>>, p, Pair{}, m);
         }",
    );
    let [kernel] = &kernels[..] else {
        panic!("{kernels:?}");
    };
    let described: Vec<_> = kernel.parameters.iter().map(describe).collect();
    assert_eq!(described, ["out:global", "_1:8", "memory:local"]);
    assert_eq!(kernel.name.as_deref(), Some("fill<float, 2>"));
    assert_eq!(
        (kernel.launch, kernel.dimensions),
        (Some(Launch::NdRange), Some(2))
    );
    assert_eq!(kernel.required_work_group_size, Some(vec![4, 8]));
}

#[test]
fn a_function_with_an_unknown_property_is_listed_as_incomplete() {
    let kernels = kernels("SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(mystery) void f(int *p) {}");
    assert!(
        kernels[0]
            .reason
            .as_ref()
            .unwrap()
            .contains("may make it a kernel")
    );
}

#[test]
fn a_function_with_another_attribute_of_the_compiler_is_no_kernel() {
    let attribute = r#"[[__sycl_detail__::add_ir_attributes_function("sycl-forceinline", true)]]"#;
    assert!(kernels(&format!("{attribute} void f(int *p) {{}}")).is_empty());
}

#[test]
fn an_unknown_capture_makes_the_kernel_incomplete() {
    let kernels =
        kernels("void f(queue &q, Mystery m, int *p) { q.single_task([=] { *p = m.x; }); }");
    assert_eq!(
        kernels[0].reason.as_deref(),
        Some("`m` has a type that is not known")
    );
    assert!(!kernels[0].complete && kernels[0].parameters.is_empty());
}

#[test]
fn a_body_from_a_missing_header_makes_the_kernel_incomplete() {
    let kernels = kernels(
        "namespace n {\n#include \"absent.h\"\nvoid f(queue &q, int *p) { q.single_task([=] {\n#include \"absent.inc\"\n}); q.single_task([=] { *p = 1; }); } }",
    );
    let complete: Vec<_> = kernels.iter().map(|kernel| kernel.complete).collect();
    assert_eq!(complete, [false, true]);
}

#[test]
fn a_captured_functor_is_unknown_if_another_function_launches_it() {
    let kernels = kernels(
        "struct Scale { int a, b; void operator()() const {} };
         void direct(queue &q, Scale scale) { q.single_task(scale); }
         void wrapped(queue &q, Scale scale) { q.single_task([=] { scale(); }); }",
    );
    let complete = Vec::from_iter(kernels.iter().map(|it| (it.name.as_deref(), it.complete)));
    assert_eq!(complete, [(Some("Scale"), true), (None, false)]);
}
