use super::*;

fn holds(condition: &str) -> bool {
    let text = format!("#define TWO 2\n#define HAS defined(TWO)\n#if {condition}\nyes\n#endif");
    expanded(&text) == "yes"
}

#[test]
fn arithmetic_follows_the_language() {
    for condition in [
        "1 + TWO * 3 == 7 && 7 - 2 - 1 == 4",
        "-1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4",
        "0x10 + 010 + 0b11 + 1'0UL == 37",
        "18446744073709551615 + 1 == 0 && ~0u == 0xffffffffffffffff",
        "(1 | 6 ^ 3 & 2) == 5 and not false",
        r"'a' == 97 && '\n' == 10 && '\xff' < 0 && '\0' == 0 && L'é' == 233",
        "(0 ? 1 : 0 ? 2 : 3) == 3 && (0, true) && !UNKNOWN",
        "1 || 1 / 0",
        "!(defined(F) && F(1, (2)))",
        "defined TWO && !defined(THREE) && HAS",
        "(-9223372036854775807 - 1) / -1 && !(1 << 64)",
    ] {
        assert!(holds(condition), "{condition}");
        assert!(!holds(&format!("!({condition})")), "{condition}");
    }
}

#[test]
fn feature_tests_answer_as_dpcpp_does() {
    assert!(holds(
        "defined(__has_include) && __has_include(<vector>) && __has_include(<sycl/sycl.hpp>)"
    ));
    assert!(holds(
        "__has_include(\"main.cpp\") && !__has_include(<none.h>) && !__has_include(<windows.h>)"
    ));
    assert!(holds(
        "__has_builtin(__builtin_expect) && __has_attribute(aligned) \
         && !__has_feature(address_sanitizer)"
    ));
    assert!(holds(
        "__has_cpp_attribute(nodiscard) == 201907 && !__has_cpp_attribute(msvc::noinline)"
    ));
    assert!(holds(
        "__INTEL_LLVM_COMPILER >= 20250000 && __clang__ && !defined(_WIN32)"
    ));
}

#[test]
fn only_the_first_true_branch_is_read() {
    let text = "#if 0\n#if 1\na\n#else\n#error\n#endif\n#elifdef NO\nb\n\
                #elifndef NO\nc\n#elif 1/0\nd\n#else\ne\n#endif\nf";
    assert_eq!(expanded(text), "c f");
}

#[test]
fn skipped_branches_are_recorded() {
    let project = Project::of("#if 0\na\n#elif 1\nb\n#else\nc\n#endif");
    let inactive = project.run().inactive;
    let texts: Vec<_> = inactive
        .iter()
        .map(|&span| project.sources().slice(span))
        .collect();
    assert_eq!(texts, ["\na\n", "\nc\n"]);
}

#[test]
fn faults_are_reported_and_the_rest_is_read() {
    for (text, tokens, message) in [
        ("#if 1\na", "a", "#if without #endif"),
        ("a\n#else\nb", "a b", "#else without #if"),
        ("#error no  GPU\na", "a", "#error no GPU"),
        ("#inclde <a>\na", "a", "unknown directive '#inclde'"),
    ] {
        assert_eq!(with_problem(text), (tokens.into(), message.into()));
    }
}

#[test]
fn a_condition_that_is_not_understood_leaves_both_branches_unread() {
    let deep = format!("{}1{}", "(".repeat(300), ")".repeat(300));
    for (condition, why) in [
        ("1 / 0", "it divides by zero"),
        ("1 +", "it ends too early"),
        (&deep, "256"),
    ] {
        let unit = Project::of(&format!("#if {condition}\nyes;\n#else\nno;\n#endif\nrest")).run();
        let (text, message) = (joined(&unit), &unit.problems[0].message);
        assert!(message.contains(why), "{message}");
        assert!(
            !text.contains("yes") && !text.contains("no") && text.ends_with("rest"),
            "{text}"
        );
    }
}

#[test]
fn a_second_pass_is_needed_only_where_it_would_differ() {
    let project = Project::of("#ifdef __SYCL_DEVICE_ONLY__\ndevice\n#else\nhost\n#endif");
    assert!(project.run().depends_on_pass);
    assert_eq!(
        [project.text(), joined(&project.run_pass(Pass::Device))],
        ["host", "device"]
    );

    let mut project = Project::of("#if __NVPTX__\nptx\n#endif");
    assert!(!project.run().depends_on_pass);
    project.options.target = Target::Nvptx64;
    assert!(project.run().depends_on_pass);
    assert_eq!(joined(&project.run_pass(Pass::Device)), "ptx");
}

#[test]
fn usm_address_spaces_are_settled_when_sycl_is_included() {
    let (define, include) = (
        "#define __ENABLE_USM_ADDR_SPACE__\n",
        "#include <sycl/sycl.hpp>\n",
    );
    assert!(
        Project::of(&[define, include].concat())
            .run()
            .usm_address_spaces
    );
    let mut late = Project::of(&[include, define].concat());
    assert!(!late.run().usm_address_spaces);
    late.options.target = Target::Spir64Fpga;
    assert!(late.run().usm_address_spaces);
}
