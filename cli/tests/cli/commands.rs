//! How many commands were checked.

use super::*;

const TWO_FILLS: &str = "#include <sycl/sycl.hpp>
#include \"generated.hpp\"
void clear(sycl::queue &q, int *data) {
  q.memset(data, 0, 4).wait();
  q.memset(scratch(), 0, 4).wait();
}
";

#[test]
fn the_summary_names_the_commonest_cause_and_its_cure() {
    let folder = Folder::new(&[("a.cpp", TWO_FILLS)]);
    (folder.run(".").told(0, "1 of 2 commands checked"))
        .told(0, "the header `generated.hpp` was not found")
        .told(0, "build the header first");
    let summary = &folder.run("--format json").json()["summary"];
    assert_eq!([&summary["commands"], &summary["commands_checked"]], [2, 1]);
    assert_eq!(
        folder.findings("-Werror=unchecked-command"),
        ["a.cpp:5 error unchecked-command"]
    );
    folder.write("generated.hpp", "int *scratch();\n");
    folder.run(".").told(0, "describe the function");
}

/// Each launch takes some 7,000 steps, and the last function is right for the size that it gets.
fn dispatcher() -> String {
    let launches: String = (0..64).map(|n| format!("heavy<{n}>(q, data);\n")).collect();
    format!(
        "#include <sycl/sycl.hpp>
template <int Depth> int sum(const int *data, int at) {{
  if constexpr (Depth == 0) return data[at];
  else return sum<Depth - 1>(data, at) + sum<Depth - 1>(data, at + 1);
}}
template <int N> void heavy(sycl::queue &q, int *data) {{
  q.single_task([=] {{ data[0] = sum<7>(data, N); }}).wait();
}}
static void last(sycl::queue &q, int count) {{
  int *few = sycl::malloc_device<int>(16, q);
  q.parallel_for(count, [=](sycl::id<1> i) {{ few[i] = 0; }}).wait();
  sycl::free(few, q);
  q.memset(few, 0, 4).wait();
}}
void dispatch(sycl::queue &q, int *data) {{
{launches}last(q, 16);
}}
"
    )
}

#[test]
fn a_long_run_leaves_its_callees_to_runs_of_their_own() {
    let folder = Folder::new(&[("a.cpp", &dispatcher())]);
    let ran = folder
        .run("--verbose --format short")
        .told(1, "4 of 4 commands checked");
    assert!(
        ran.err.contains("is checked separately") && !ran.err.contains("budget"),
        "{}",
        ran.err
    );
    assert!(
        ran.out.contains("a.cpp:13:") && ran.out.lines().count() == 1,
        "{}",
        ran.out
    );
}
