use super::{DefinitionKind, WrittenFile};
use crate::source::FileId;

fn outline(text: &str) -> Vec<String> {
    let file = WrittenFile::from_text(FileId::default(), text);
    let definitions = file.definitions().iter().filter(|it| !it.bytes.is_empty());
    let describe = |definition: &super::Definition| {
        let mut words: Vec<&str> = definition.names.iter().map(|it| it.as_str()).collect();
        match definition.kind {
            DefinitionKind::Macro => words.push("#"),
            DefinitionKind::Other => {}
            DefinitionKind::Function(function) => {
                let marks = [
                    (true, "()"),
                    (function.is_private, "private"),
                    (function.is_virtual, "virtual"),
                    (function.is_in_class_template, "generic"),
                ];
                words.extend(marks.iter().filter(|it| it.0).map(|it| it.1));
            }
        }
        words.join(" ")
    };
    definitions.map(describe).collect()
}

fn conditionals(text: &str) -> Vec<bool> {
    let file = WrittenFile::from_text(FileId::default(), text);
    Vec::from_iter(file.conditionals().iter().map(|it| it.includes_header))
}

#[test]
fn declarations_of_every_branch_are_named() {
    let text = "#if A\nconst int n = f(1), m{2};\n#else\nenum { n = 3 };\n#define M n\n#endif\n\
                namespace a::b { std::map<int, X> g(int) noexcept(true) { return {}; } }\n\
                namespace { void h() try {} catch (...) {} }\nusing T = decltype(g(0));";
    assert_eq!(
        outline(text),
        ["n m", "n", "g ()", "h () private", "T", "M #"]
    );
}

#[test]
fn members_are_definitions_of_their_own() {
    let text = "template <class T = V<int>> struct S final : B<T> { public: S() : x{1}, y(2) {} \
                void run() override {} bool operator<(S) const { return 1; } int x; } one;\n\
                template <class T> void S<T>::go() {}";
    assert_eq!(
        outline(text),
        [
            "S one",
            "S () private generic",
            "run () private virtual generic",
            "() private generic",
            "x",
            "go () private generic"
        ]
    );
}

#[test]
fn a_file_whose_brackets_have_no_partners_is_one_definition() {
    let text = "#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}\nvoid g() {}";
    assert_eq!(outline(text), [""]);
}

#[test]
fn every_prefix_is_split_without_a_panic() {
    let text = "template <class T> struct S : B { S() : x{1} {} operator int(); }; enum E { a }; \
                extern \"C\" { void f() try {} catch (...) {} } namespace n { int x = 1 < 2; }\n\
                #if A\n#elif\n#endif\n#else\n#ifndef B\n#define";
    for end in 0..=text.len() {
        let file = WrittenFile::from_text(FileId::default(), &text[..end]);
        assert!(file.definitions().len() + file.conditionals().len() <= end);
    }
}

#[test]
fn conditionals_that_touch_no_data_are_left_out() {
    for text in [
        "#ifndef G\n#define G\nint x;\n#endif",
        "#if 0\nx = 1;\n#else\nx = 2;\n#endif",
        "#ifndef __SYCL_DEVICE_ONLY__\nx = 1;\n#endif",
        "#if A\n#include <CL/sycl.hpp>\nnamespace sycl = cl::sycl;\n#else\n#pragma unroll\n#endif",
        "#if DEBUG\nstd::cout << \"failed\" << std::endl;\n#endif",
        "#if A\nauto s = sycl::ext::intel::fpga_selector_v;\n#else\ncpu_selector s{};\n#endif",
    ] {
        assert!(conditionals(text).is_empty(), "{text}");
    }
}

#[test]
fn other_conditionals_are_listed() {
    for text in [
        "#ifndef N\n#define N 1\n#endif",
        "#ifndef G\n#define G\n#if A\nint x;\n#if B\nint y;\n#endif\n#endif\n#endif",
        "#if 0\n#elif A\nx = 1;\n#endif",
        "#if DEBUG\nstd::cout << x;\n#endif",
        "#if A\nreturn;\n#endif",
        "n = 1\n#if A\n+ 1;\n#else\n;\n#endif",
    ] {
        assert_eq!(conditionals(text), [false], "{text}");
    }
    assert_eq!(conditionals("#if A\n#include \"a.h\"\n#endif"), [true]);
}
