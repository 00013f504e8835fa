//! A gap is reported where kernels can't be listed, and nowhere else.

use std::collections::BTreeSet;
use std::path::PathBuf;

use syclcheck_analyzer::source::Overlay;

use crate::program::Program;

const PRELUDE: &str = "// flags: metadata
#include <sycl/sycl.hpp>
using sycl::queue;
template <int N> void k(queue &q) { q.single_task([] {}); }
template <class T> void typed(queue &q, T *p) { q.single_task([=] { *p = 1; }); }
void plain(queue &q) { q.single_task([] {}); }
";

/// The lines that end in `// gap` must be exactly those with a gap. Returns whether each kernel is
/// complete.
#[track_caller]
fn check(text: &str) -> Vec<bool> {
    let (path, text) = (PathBuf::from("/program.cpp"), format!("{PRELUDE}{text}"));
    let lines = (1..).zip(text.lines());
    let wanted: BTreeSet<u32> = (lines.filter(|(_, line)| line.ends_with("// gap")))
        .map(|(number, _)| number)
        .collect();
    let mut files = Overlay::in_memory();
    files.insert(&path, text.as_str());
    let analysis = Program { path, text, files }.analyse();
    let gaps = &analysis.report.kernel_gaps;
    let given: BTreeSet<u32> = (gaps.iter())
        .map(|it| analysis.spelled_line(it.span))
        .collect();
    assert_eq!(given, wanted, "{gaps:?}");
    let kernels = analysis.report.kernels.iter();
    kernels.map(|it| it.entry.complete).collect()
}

#[test]
fn every_way_to_instantiate_a_launch_leaves_none() {
    for path in crate::fixtures("symbols") {
        if path.ends_with("instances.cpp") || path.ends_with("addresses.cpp") {
            let report = Program::read(&path).analyse().report;
            assert_eq!(report.kernel_gaps, []);
            assert!(report.kernels.iter().all(|it| it.entry.complete));
        }
    }
}

#[test]
fn arguments_that_are_not_known_may_differ() {
    check(
        "template <int N> void vague(queue &q) { q.single_task([] {}); } // gap
         template <int N> void named(queue &q) { k<1>(q); }
         void f(queue &q) { vague<first>(q); vague<second>(q); named<third>(q); }",
    );
}

#[test]
fn a_call_that_cannot_be_told_matters_only_for_a_template() {
    check(
        "template <class T> void either(queue &q, T *, int) { q.single_task([] {}); }
         template <class T> void either(queue &q, T *, char *) { q.single_task([] {}); }
         void plain(queue &q, int) { q.single_task([] {}); }
         void plain(queue &q, char *) { q.single_task([] {}); }
         void f(queue &q, Mystery m, int *p) {
           either(q, p, m); // gap
           plain(q, m);
           m.template k<1>(q); // gap
           m.other(q);
         }",
    );
}

#[test]
fn a_launch_of_something_unknown_is_one() {
    check(
        "void f(queue &q, Mystery m, sycl::kernel built) {
           q.single_task(m); // gap
           m.parallel_for(4, m.kernel); // gap
           q.submit([&](sycl::handler &h) { h.single_task(built); });
         }",
    );
}

#[test]
fn a_function_that_no_type_chooses_is_one() {
    check(
        "void f(Mystery m) {
           m.keep(k<1>);
           m.keep(typed); // gap
           m.keep(static_cast<void (*)(queue &, int *)>(typed));
         }",
    );
}

#[test]
fn the_library_may_call_a_generic_lambda_with_any_types() {
    check(
        "void f(queue &q, std::variant<int, float> v, std::list<int> all) {
           auto launch = [&](auto value) { typed(q, &value); };
           launch(1);
           std::visit(launch, v);
           std::for_each(all.begin(), all.end(), launch); // gap
           std::for_each(all.begin(), all.end(), [](auto) {});
         }",
    );
}

#[test]
fn text_that_is_not_read_matters_where_it_may_instantiate() {
    check(
        "#include \"absent.h\" // gap
         @ k<1>; // gap
         @ int unrelated;
         void f(queue &q) {
           @ k<2>(q); // gap
           @ plain(q);
         }
         template <int N> void never_instantiated(queue &q) { @ k<N>(q); }",
    );
}

#[test]
fn what_may_be_discarded_is_incomplete_unless_something_else_uses_it() {
    let complete = check(
        "template <class T> void choose(queue &q) { if constexpr (T::mystery()) k<1>(q); else k<2>(q); }
         void f(queue &q) { plain(q); if (false) choose<Mystery>(q); }
         template <int N> void later(queue &q) { k<N>(q); }
         void g(queue &q) { if (false) later<2>(q); }",
    );
    assert_eq!(complete, [true, false, true]);
}

#[test]
fn a_container_may_instantiate_the_constructor_of_its_elements() {
    check(
        "template <class T> struct Job { Job(queue &q, T *p) { q.single_task([=] { *p = 1; }); } };
        void start(queue &q, int *count, float *share, std::deque<Job<int>> &jobs) {
          jobs.emplace_back(q, count); // gap
          std::optional<Job<float>> job(std::in_place, q, share); // gap
          std::deque<int *> counts;
          counts.emplace_back(count);
        }",
    );
}

#[test]
fn the_library_may_instantiate_the_operators_of_elements() {
    check(
        "template <int N> struct Key {
          bool operator<(const Key &) const { queue q; k<N>(q); return true; }
        };
        template <int N> struct Cell { Cell &operator=(const Cell &) { queue q; k<N>(q); return *this; } };
        template <int N> struct Task { void operator()() const { queue q; k<N>(q); } };
        struct Row { Cell<2> cell; };
        void f(std::vector<Key<1>> &keys, std::vector<Row> &rows, Cell<3> *cells, int *numbers) {
          std::sort(keys.begin(), keys.end()); // gap
          bool is_less = keys < keys; // gap
          rows = rows; // gap
          rows.assign(2, {}); // gap
          std::copy(cells, cells + 1, cells + 1); // gap
          std::packaged_task<void()> task(Task<4>{}); // gap
          std::sort(numbers, numbers + keys.size());
          is_less = keys.begin() < keys.end();
          std::shared_ptr<Row> first, second;
          first = second;
        }",
    );
}

#[test]
fn a_constrained_operator_matters_only_for_the_classes_that_it_takes() {
    let complete = check(
        "struct Tensor { using is_expression = void; };
        struct Handle {};
        bool operator<(Handle, Handle);
        template <class E, class = typename E::is_expression>
        bool operator<(const E &, const E &) { queue q; k<sizeof(E)>(q); return true; }
        void f(Tensor *tensors, Handle *handles) {
          std::sort(tensors, tensors + 2); // gap
          std::sort(handles, handles + 2);
        }
        struct Wide : Tensor { int cells[2]; };
        bool g(Wide a) { return a < a; }",
    );
    // The prelude's kernel, and `k<8>`.
    assert_eq!(complete, [true, true]);
}

#[test]
fn a_rewritten_or_defaulted_comparison_may_instantiate_an_operator() {
    check(
        "template <int N> struct Key {
          bool operator==(const Key &) const { queue q; k<N>(q); return true; }
          auto operator<=>(const Key &) const { queue q; k<N + 10>(q); return 0 <=> 1; }
        };
        struct Row { Key<1> key; bool operator==(const Row &) const = default; };
        bool f(Row row) { return row == row; } // gap
        bool g(Key<2> key) { return key < key; } // gap",
    );
}

#[test]
fn the_library_at_most_converts_an_object_that_is_no_range() {
    let complete = check(
        "template <int N> struct Count {
          operator int() const { queue q; k<N>(q); return 1; }
          bool operator<(const Count &) const { queue q; k<N + 10>(q); return true; }
        };
        void f(std::vector<int> &cells) { cells.resize(Count<1>{}); }",
    );
    assert_eq!(complete.len(), 2);
}

#[test]
fn an_adapter_may_instantiate_the_members_of_a_class() {
    check(
        "template <int N> struct Job { Job(int) { queue q; k<N>(q); } };
        template <int N> struct List { void push_back(int) { queue q; k<N>(q); } };
        template <int N> struct Mutex { void lock() { queue q; k<N>(q); } void unlock(); };
        template <int N> struct Slot { Slot() { queue q; k<N>(q); } };
        void f(Job<1> *job) { std::construct_at(job, 1); } // gap
        void g() { std::make_optional<Job<2>>(1); } // gap
        void h(List<3> &list) { std::back_inserter(list); } // gap
        void i(Mutex<4> &mutex) { std::lock_guard guard(mutex); } // gap
        void j(std::map<int, Slot<5>> &slots) { slots[1]; } // gap
        void plain_data(int *number) { std::construct_at(number, 1); }",
    );
}

#[test]
fn calls_that_the_language_makes_are_listed() {
    let complete = check(
        "template <int N> struct Job { Job(int) { queue q; k<N>(q); } };
        void f(void (*pointer)(Job<1>), std::function<void(Job<2>)> wrapper) { pointer(1); wrapper(1); }
        template <int N> struct Own { int *begin(); int *end() { queue q; k<N>(q); return 0; } };
        template <int N> struct Free {};
        template <int N> int *begin(Free<N> &) { queue q; k<N>(q); return 0; }
        template <int N> int *end(Free<N> &);
        void g(Own<3> &own, Free<4> &free) { for (int cell : own) {} for (int cell : free) {} }
        struct Tensor { static constexpr int rank = 5; };
        template <class E, int = E::rank> int operator+(E, int) { queue q; k<E::rank>(q); return 0; }
        int sum = Tensor{} + 1;",
    );
    // With the prelude's kernel.
    assert_eq!(complete, [true; 6]);
}

#[test]
fn a_literal_may_instantiate_its_operator() {
    check(
        r#"template <char... C> int operator""_x() { queue q; k<sizeof...(C)>(q); return 0; } // gap
        template <char... C> int operator""_y() { return 0; }
        int f() { return 12_x + 3_y; }"#,
    );
}

#[test]
fn a_structured_binding_instantiates_the_get_of_a_tuple_like_class() {
    let class = "struct Pair { queue q; template <int I> int get() { k<I>(q); return I; } };";
    let traits = "template <> struct tuple_size<Pair> { static constexpr int value = 2; };
        template <size_t I> struct tuple_element<I, Pair> { using type = int; };";
    let user = "void f(Pair pair) { auto [first, second] = pair; }";
    let qualified = traits.replace("struct ", "struct std::");
    for traits in [qualified, format!("namespace std {{ {traits} }}")] {
        let kernels = check(&format!("{class}\n{traits}\n{user}"));
        assert_eq!(kernels, [true; 3]);
    }
    check(&format!("{class}\nvoid f(Pair pair) {{ pair.get<0>(); }}"));
}
