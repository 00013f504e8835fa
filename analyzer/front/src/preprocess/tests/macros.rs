use super::*;

/// [cpp.scope] of the C++ standard.
#[test]
fn the_standards_example_of_rescanning() {
    let text = "#define x 3\n#define f(a) f(x * (a))\n#undef x\n#define x 2\n#define g f
        #define z z[0]\n#define h g(~\n#define m(a) a(w)\n#define w 0,1\n#define t(a) a
        #define p() int\n#define q(x) x\n#define r(x,y) x ## y\n#define str(x) # x
        f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);
        g(x+(3,4)-w) | h 5) & m\n(f)^m(m);
        p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };
        char c[2][6] = { str(hello), str() };";
    let expected = r#"f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);
        f(2 * (2+(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);
        int i[] = { 1, 23, 4, 5, };
        char c[2][6] = { "hello", "" };"#;
    assert_eq!(expanded(text), expanded(expected));
}

#[test]
fn stringifying() {
    let with = |call: &str| {
        expanded(&format!(
            "#define S(...) #__VA_ARGS__\n#define X(x) S(x)\n{call}"
        ))
    };
    assert_eq!(with(r#"S( a  +b, "c\n" )"#), r#""a +b, \"c\\n\"""#);
    assert_eq!(with("S(__LINE__) X(__LINE__)"), r#""__LINE__" "3""#);
    assert_eq!(with("#define HH # ## #\nX(x HH y)"), r#""x ## y""#);
}

#[test]
fn pasting() {
    let with = |call: &str| {
        expanded(&format!(
            "#define T(x,y,z) x ## y ## z\n#define AB 7\n{call}"
        ))
    };
    assert_eq!(
        with("T(1,2,3) T(,4,5) T(6,,7) T(8,9,) T(10,,) T(,,) T(,,1)"),
        "123 45 67 89 10 1"
    );
    assert_eq!(
        with("T(A,B,) T(AB,c,) T(x y,z,w v) T(<,<,=)"),
        "7 ABc x yzw v <<="
    );
    assert_eq!(with("T(a,.,b) T(/,/,)"), "a . b / /");
}

#[test]
fn variadic_macros() {
    let with = |body: &str| expanded(&format!("#define E\n#define F{body}\nF(1) F(1,E) F(1,2,3)"));
    assert_eq!(
        with("(a,...) (a __VA_OPT__(,) __VA_ARGS__)"),
        "( 1 ) ( 1 ) ( 1 , 2 , 3 )"
    );
    assert_eq!(
        with("(a,rest...) (a, ##rest)"),
        "( 1 ) ( 1 , ) ( 1 , 2 , 3 )"
    );
    assert_eq!(with("(a,...) x##__VA_OPT__(a a)##y"), "xy xy x1 1y");
    assert_eq!(with("(a,...) #__VA_OPT__((a))"), r#""" "" "(1)""#);
}

#[test]
fn recursion_stops_and_a_name_alone_is_no_call() {
    assert_eq!(
        expanded("#define A B\n#define B A\n#define I(x) x\nI(I(A)) I + I"),
        "A I + I"
    );
    assert_eq!(
        expanded("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)"),
        "2 * 9 * g"
    );
    assert_eq!(expanded("#define O (x) x\nO(1)"), "( x ) x ( 1 )");
}

#[test]
fn conditionals_work_inside_arguments() {
    let text = "#define I(x) x\nI(a\n#if I(0)\nb\n#else\nc\n#endif\n)";
    assert_eq!(expanded(text), "a c");
}

#[test]
fn a_bad_call_is_reported_and_kept() {
    let (tokens, message) = with_problem("#define F(a) a\nF(1,2) F(3)");
    assert_eq!(tokens, "F ( 1 , 2 ) 3");
    assert_eq!(message, "macro 'F' takes 1 argument, not 2");
    assert_eq!(with_problem("#define F(a) a\nF(1; x").0, "F ( 1 ; x");
    assert_eq!(with_problem("#define F(a,a) a\nF").0, "F");
}

#[test]
fn computed_macros() {
    let text = "#define TWICE(x) x x\nTWICE(__COUNTER__) __COUNTER__ __FILE__ __INCLUDE_LEVEL__";
    assert_eq!(expanded(text), r#"0 0 1 "main.cpp" 0"#);
}

#[test]
fn flags_apply_in_order() {
    let mut project = Project::of("A B C F(2) __linux__ __cplusplus __cpp_concepts");
    let define = |text: &str| MacroFlag::Define(text.into());
    let undefine = |text: &str| MacroFlag::Undefine(text.into());
    project.options.macros = vec![
        define("A"),
        undefine("B"),
        define("B=x=y"),
        define("C="),
        define("F(n)=n+1"),
        undefine("__linux__"),
    ];
    assert_eq!(
        project.text(),
        "1 x = y 2 + 1 __linux__ 201703L __cpp_concepts"
    );
    project.options.standard = Some("gnu++2a".into());
    assert!(
        project.text().ends_with("202002L 202002"),
        "{}",
        project.text()
    );
}

#[test]
fn headers_bring_their_macros() {
    let uses = "INT_MAX SYCL_EXT_INTEL_FPGA_REG SYCL_EXTERNAL SYCL_LANGUAGE_VERSION";
    let after = |header| expanded(&format!("{header}\n{uses}"));
    assert_eq!(after(""), "INT_MAX SYCL_EXT_INTEL_FPGA_REG 202012L");
    assert_eq!(
        after("#include <climits>"),
        "2147483647 SYCL_EXT_INTEL_FPGA_REG 202012L"
    );
    assert_eq!(after("#include <CL/sycl.hpp>"), "2147483647 1 202012L");
    assert_eq!(expanded("#include <cstdint>\nUINT64_C(1)"), "1UL");
}

#[test]
fn assert_stays_a_call_until_ndebug() {
    let text = "assert(a);\n#define NDEBUG\nassert(b);\n#undef NDEBUG\nassert(c);";
    assert_eq!(
        expanded(text),
        "assert ( a ) ; ( ( void ) 0 ) ; assert ( c ) ;"
    );
}

#[test]
fn macros_can_be_pushed_and_popped() {
    let text = r#"#define A 1
        #pragma push_macro("A")
        #undef A
        A _Pragma("pop_macro(\"A\")") A
        #pragma unroll 4"#;
    assert_eq!(expanded(text), "A 1");
}

#[test]
fn packing_reaches_the_parser_at_each_change() {
    let text = r#"#define N 4
        #define I(x) x
        #pragma pack(push, outer, N)
        #pragma pack(push)
        #pragma pack(2)
        #pragma pack(pop, outer)
        I(a _Pragma("pack(1)") b)
        #pragma pack()
        #pragma pack(pop)"#;
    let changes = expanded(text)
        .replace("__pragma_pack ( ", "")
        .replace(" )", "");
    assert_eq!(changes, "4 2 0 a 1 b 0");
}

#[test]
fn the_line_of_a_call_is_its_last_and_an_argument_has_its_own() {
    let text = "#define AT(x) __LINE__ x\nAT(\n__LINE__\n)";
    assert_eq!(expanded(text), "4 3");
}

#[test]
fn names_that_a_pragma_moves_to_a_device_go_to_an_unknown_call() {
    let text = "#pragma omp parallel for private(i)
        #pragma omp target data map(to: x[0:n]) use_device_ptr(a, b) use_device_addr(c[f(d, e):n])
        {}";
    let wanted = "if ( __pragma_rebinds ( & a , & b , & c ) , false ) ; else { }";
    assert_eq!(expanded(text), wanted);
}
