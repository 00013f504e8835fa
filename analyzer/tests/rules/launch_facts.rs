//! What a sidecar entry says beyond the signature. The sizes are those in DPC++ 2025.3's SPIR-V.

use serde_json::{Value, json};
use syclcheck_metadata::Kernel;

use crate::signatures::kernels;

const ALIASES: &str = "namespace oe = ext::oneapi::experimental;
    namespace ie = ext::intel::experimental;\n";

fn each(text: &str, fact: impl Fn(&Kernel) -> Value) -> Value {
    let all = kernels(&format!("{ALIASES}{text}"));
    all.iter().map(fact).collect()
}

/// One field of the first kernel's parameters, by their names.
fn by_parameter(text: &str, field: &str) -> Value {
    let all = each(text, |kernel| json!(kernel));
    assert_eq!(all[0]["complete"], true, "{}", all[0]["reason"]);
    let parameters = all[0]["parameters"].as_array().unwrap().iter();
    let entry = |it: &Value| Some((it["name"].as_str()?.to_owned(), it.get(field)?.clone()));
    Value::Object(parameters.filter_map(entry).collect())
}

#[test]
fn the_kind_of_launch_comes_from_the_range_or_else_the_index() {
    let found = each(
        "struct Any { template <class I> void operator()(I) const {} };
         void f(queue &q, handler &h, Mystery m, int n, event e) {
           q.single_task([] {});
           q.parallel_for(n, e, [](auto) {});
           q.parallel_for({4, 4}, [](auto) {});
           q.parallel_for(range{1, 2, 3}, [](auto) {});
           q.parallel_for(nd_range<2>{{4, 4}, {2, 2}}, [](auto) {});
           q.parallel_for(m, [](nd_item<3>) {});
           oe::nd_launch(q, oe::launch_config{nd_range<1>{4, 4}}, [](nd_item<1>) {});
           h.parallel_for_work_group(range<2>{2, 2}, [](group<2>) {});
           q.parallel_for(m, [](auto) {});
           q.parallel_for(range<1>{1}, Any{});
           q.parallel_for(range<2>{1, 1}, Any{});
         }",
        |it| json!([it.launch, it.dimensions]),
    );
    let expected = json!([
        ["single-task", 0],
        ["range", 1],
        ["range", 2],
        ["range", 3],
        ["nd-range", 2],
        ["nd-range", 3],
        ["nd-range", 1],
        ["hierarchical", 2],
        [null, null],
        ["range", null],
    ]);
    assert_eq!(found, expected);
}

fn required(kernel: &Kernel) -> Value {
    json!([
        kernel.required_work_group_size,
        kernel.required_sub_group_size
    ])
}

#[test]
fn required_sizes_come_from_attributes_and_properties() {
    let found = each(
        "template <int N> struct Wide {
           [[sycl::reqd_work_group_size(N, 2, 1)]] void operator()(nd_item<3>) const {}
         };
         struct Derived : Wide<8> {};
         struct Outside { void operator()(nd_item<1>) const; };
         [[sycl::reqd_work_group_size(4)]] void Outside::operator()(nd_item<1>) const {}
         struct Gets {
           auto get(oe::properties_tag) const {
             return oe::properties{oe::work_group_size<2, 4>, oe::sub_group_size<8>};
           }
           void operator()(nd_item<2>) const {}
         };
         [[sycl::reqd_sub_group_size(16)]] void helper() {}
         void f(queue &q, nd_range<1> one, nd_range<2> two, nd_range<3> three) {
           constexpr int width = 16;
           q.parallel_for(one, [=](nd_item<1>) { helper(); });
           q.parallel_for(one, [=](nd_item<1>) [[sycl::reqd_sub_group_size(width / 2)]] {});
           q.parallel_for(three, [](nd_item<3>) __attribute__((reqd_work_group_size(8, 4, 2))) {});
           q.parallel_for(one, oe::properties{oe::work_group_size<8>}, [](nd_item<1>) {});
           q.parallel_for(three, Wide<4>{});
           q.parallel_for(three, Derived{});
           q.parallel_for(one, Outside{});
           q.parallel_for(two, Gets{});
         }",
        required,
    );
    let expected = json!([
        [[], 0],
        [[], 8],
        [[8, 4, 2], 0],
        [[8], 0],
        [[4, 2, 1], 0],
        [[8, 2, 1], 0],
        [[4], 0],
        [[2, 4], 8],
    ]);
    assert_eq!(found, expected);
}

#[test]
fn a_required_size_that_is_not_proved_is_null() {
    let found = each(
        "struct Two {
           [[sycl::reqd_work_group_size(4)]] void operator()(nd_item<1>) const {}
           void operator()(nd_item<2>) const {}
         };
         void f(queue &q, nd_range<1> r, Mystery m) {
           q.parallel_for(r, [](nd_item<1>) [[sycl::reqd_sub_group_size(elsewhere::width)]] {});
           q.parallel_for(r, oe::properties{m}, [](nd_item<1>) {});
           q.parallel_for(r, m, [](nd_item<1>) {});
           q.parallel_for(r, Two{});
         }",
        required,
    );
    let unknown = json!([null, null]);
    assert_eq!(found, json!([[[], null], unknown, unknown, unknown]));
    let found = each(
        "#include \"missing.hpp\"\nvoid f(queue &q) { q.single_task([] {}); }",
        required,
    );
    assert_eq!(found, json!([unknown]));
}

#[test]
fn an_unnamed_kernel_has_its_function_and_template_arguments() {
    let found = each(
        "namespace lib {
         template <class T> struct Stream { template <int N> void copy(queue &q); };
         template <class T> template <int N> void Stream<T>::copy(queue &q) {
           q.submit([&](auto &h) { h.single_task([] {}); });
         }
         template <class F, class = void> void launch(queue &q, F f) { q.single_task([=] { f(); }); }
         template <class T> void fill(queue &q) { launch(q, [] {}); }
         }
         int main() {
           queue q;
           lib::Stream<double>().copy<2>(q);
           lib::fill<int>(q);
           q.single_task<class Named>([] {});
         }",
        |it| json!(it.function),
    );
    let expected = json!([
        {"name": "lib::Stream::copy", "template_arguments": ["double", "2"]},
        {"name": "lib::launch", "template_arguments": ["lambda in lib::fill<int>"]},
        null,
    ]);
    assert_eq!(found, expected);
}

#[test]
fn the_types_of_accessors_and_annotated_parameters_give_their_properties() {
    let text = "struct K {
          accessor<int> plain;
          accessor<int, 1, access_mode::read, target::device, access::placeholder::false_t,
                   ext::oneapi::accessor_property_list<
                       ext::oneapi::property::no_offset::instance<>>> unshifted;
          oe::annotated_ptr<int> bare;
          oe::annotated_arg<int *, decltype(oe::properties{
              ie::buffer_location<1>, ie::dwidth<64>, ie::latency<0>, ie::maxburst<4>,
              ie::read_write_mode_write, oe::alignment<16>})> bus;
          oe::annotated_arg<int *, decltype(oe::properties{
              ie::read_write_mode<ie::read_write_mode_enum::read>, ie::wait_request<0>})> spelled;
          oe::annotated_arg<int, decltype(oe::properties{ie::conduit})> port;
          oe::annotated_arg<int *, decltype(oe::properties{ie::dwidth<mystery>})> vague;
          void operator()() const {}
        };
        void f(queue &q, K k) { q.single_task(k); }";
    let no_offset = json!({"plain": false, "unshifted": true});
    assert_eq!(by_parameter(text, "no_offset"), no_offset);
    let expected = json!({
        "bare": {},
        "bus": {"alignment": 16, "dwidth": 64, "latency": 0, "maxburst": 4,
                "read_write_mode": "write"},
        "spelled": {"read_write_mode": "read", "wait_request": false},
        "port": {"conduit": true},
        "vague": null,
    });
    assert_eq!(by_parameter(text, "properties"), expected);
}

#[test]
fn a_constant_has_the_value_that_the_compiler_rounds_it_to() {
    let found = by_parameter(
        "const double start = 0.4;
         void use(const int &, double);
         template <class T> void f(queue &q) {
           const T scalar = start;
           const double widened = 0.1f, third = 1.0 / 3;
           const float sum = 0.1f + 0.2f, chained = -T(2) * scalar;
           const double narrowed = static_cast<float>(third), whole = 7 / 2;
           const int odr_used = -3;
           q.submit([=](handler &h) {
             h.single_task([=] { use(odr_used, scalar + widened + third + sum + chained + narrowed + whole); });
           });
         }
         template void f<float>(queue &);",
        "constant",
    );
    let expected = json!({
        "scalar": "0.4", "widened": "0.10000000149011612", "third": "0.3333333333333333",
        "sum": "0.3", "chained": "-0.8", "narrowed": "0.3333333432674408", "whole": "3.0",
        "odr_used": "-3",
    });
    assert_eq!(found, expected);
}

#[test]
fn a_value_that_only_the_run_fixes_is_no_constant() {
    let found = by_parameter(
        "double global = 1;
         constexpr int n = 1;
         void f(queue &q, double *out, const double given, int count) {
           double changeable = 0.5;
           const double copied = changeable, read = global, scaled = 0.5 * count, root = sqrt(2.0);
           const double early = n;
           constexpr int n = 2;
           const double endless = 1e308 * 10;
           const int rounds = count;
           q.submit([=](handler &h) {
             h.single_task([=] { *out = given + changeable + copied + read + scaled + root + early + endless + rounds; });
           });
         }
         int main() { queue q; f(q, nullptr, 0.25, 4); }",
        "constant",
    );
    let all = found.as_object().unwrap();
    assert!(
        all.len() == 9 && all.values().all(Value::is_null),
        "{found}"
    );
}

const AGGREGATES: &str = "struct Empty {};
    struct Base { char tag; int *first; };
    struct View : Empty, Base { float *rows[2]; std::pair<short, Base> nested; };
    #pragma pack(1)
    struct Packed { char tag; int *at; };
    #pragma pack()
    union Either { int *pointer; long number; };
    struct Wrapper : Empty { struct { float only[1]; } inner; };
    struct alignas(8) Padded { float only; };
    struct K {
      View view; Packed packed; Either either; Wrapper wrapper; Padded padded;
      range<1> extent; half small;
      void operator()() const {}
    };
    void f(queue &q, K k) { q.single_task(k); }";

#[test]
fn the_pointers_in_an_aggregate_have_their_offsets() {
    let expected = json!({
        "view": [8, 16, 24, 48], "packed": [1], "either": null,
        "wrapper": [], "padded": [], "extent": [], "small": [],
    });
    assert_eq!(by_parameter(AGGREGATES, "pointer_offsets"), expected);
}

#[test]
fn an_aggregate_of_one_number_has_that_numbers_class() {
    let expected = json!({
        "view": "aggregate", "packed": "aggregate", "either": "aggregate",
        "wrapper": "float", "padded": "aggregate", "extent": "unsigned", "small": "float",
    });
    assert_eq!(by_parameter(AGGREGATES, "unwrapped_class"), expected);
}

#[test]
fn kernel_args_restrict_is_a_fact_of_the_kernel() {
    let found = each(
        "struct Apart { [[intel::kernel_args_restrict]] void operator()() const {} };
         void f(queue &q) {
           q.single_task(Apart{});
           q.single_task([]() [[intel::kernel_args_restrict]] {});
           q.single_task([] {});
         }",
        |it| json!(it.kernel_args_restrict),
    );
    assert_eq!(found, json!([true, true, false]));
}
