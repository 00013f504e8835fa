//! What `metadata` says of the kernels that it could and could not list.

use serde_json::json;

use super::*;

const LAUNCHER: &str = "#include <sycl/sycl.hpp>
template <int N> void k(sycl::queue &q) { q.single_task([] {}); }
";

#[test]
fn the_summary_counts_the_kernels_that_can_be_launched() {
    let text = format!(
        "{LAUNCHER}void f(sycl::queue &q, int *p) {{
           k<1>(q);
           Mystery m;
           q.single_task([=] {{ *p = m.x; }});
         }}
         void g(sycl::queue &q, Mystery) {{ q.single_task([] {{}}); }}"
    );
    let ran = Folder::new(&[("a.cpp", &text)]).run("metadata a.cpp").told(
        0,
        "Described 3 kernels in 1 file. Complete: 2; complete and with a symbol: 1.",
    );
    assert!(ran.json().get("gaps").is_none());
}

#[test]
fn an_undecided_condition_is_a_gap_where_it_may_instantiate_a_launch() {
    let text = format!(
        "{LAUNCHER}#define launch k<8>
         void f(sycl::queue &q, int &width) {{
         #ifdef __AVX512F__
           launch(q);
         #endif
         #ifdef __AVX2__
           width = 8;
         #endif
         }}"
    );
    let commands = r#"[{"directory": ".", "file": "a.cpp",
        "command": "icpx -fsycl -march=native -c a.cpp"}]"#;
    let folder = Folder::new(&[("a.cpp", &text), ("compile_commands.json", commands)]);
    let ran = folder
        .run("metadata -p .")
        .told(0, "Kernels may be missing at 1 place");
    let reason =
        "the compile command leaves this condition unknown, and its branches may launch kernels";
    assert_eq!(
        ran.json()["gaps"],
        json!([{"file": "a.cpp", "line": 5, "reason": reason}])
    );
}

#[test]
#[ignore = "too slow without optimisation; .ci/limits runs it"]
fn kernels_are_listed_past_the_limits_of_a_unit() {
    const INSTANCES: &str = include_str!("../../../fixtures/symbols/instances.cpp");
    const SYMBOLS: &str = include_str!("../../../fixtures/symbols/instances.symbols");
    let step = "p[i] += p[i + 1] * N + p[i + 2];\n".repeat(40);
    let mut text = format!(
        "{INSTANCES}
         template <int N> void heavy(sycl::queue &q, int *p) {{
           q.single_task([=] {{ for (int i = 0; i < 32; ++i) {{ {step} }} }});
         }}\n"
    );
    text.extend((0..20_000).map(|n| format!("template void heavy<{n}>(sycl::queue &, int *);\n")));
    let ran = Folder::new(&[("a.cpp", &text)])
        .run("metadata a.cpp")
        .told(0, "the file takes more than the evaluator's budget");
    let sidecar = ran.json();
    let kernels = sidecar["kernels"].as_array().unwrap();
    assert_eq!(kernels.len(), 20_000 + SYMBOLS.lines().count());
    assert!(
        kernels
            .iter()
            .all(|it| it["complete"] == true && it["symbol"].is_string())
    );
    assert!(ran.json().get("gaps").is_none());
}
