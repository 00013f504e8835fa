use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::preprocess::{Options, Pass};
use crate::source::{Overlay, Sources};

const DPCPP: &str = "#define SYCL_IMPLEMENTATION_ONEAPI\n";
const ACCESSOR: &str = "typename T, int D = 1, mode M = mode::read_write, target = target::device, \
    placeholder = placeholder::false_t, typename List = accessor_property_list<>";

fn library(accessor: &str, list: &str, instance: &str) -> String {
    format!(
        "namespace sycl {{ inline namespace _V1 {{
        namespace detail {{ template <typename T> class accessor {{}}; }}
        namespace property::buffer::detail {{ class buffer_location {{ int where; }}; }}
        namespace ext::intel::property {{
        struct UNKNOWN_MACRO(buffer_location) buffer_location {{
          template <{instance}> struct instance {{ bool operator==(int) const {{ return 1; }} }};
        }};
        }}
        namespace ext::oneapi {{ template <{list}> class accessor_property_list : base<int> {{}}; }}
        class queue {{ template <typename> friend class accessor; }};
        #if 0
        template <typename T> class accessor;
        #endif
        template <{accessor}> class EBO UNKNOWN_MACRO(accessor) accessor {{}};
        template <typename T> class accessor<T, 0> {{}};
        }} }}"
    )
}

fn sound() -> String {
    library(ACCESSOR, "typename... Props", "int A = 0")
}

fn facts_of(files: &[(&str, &str)]) -> (LibraryFacts, Arc<Sources>) {
    let mut overlay = Overlay::in_memory();
    overlay.insert("/p/main.cpp", "#include <sycl/sycl.hpp>\n");
    for (name, text) in files {
        overlay.insert(Path::new("/p").join(name), *text);
    }
    let sources = Arc::new(Sources::new(overlay, "/p"));
    let preprocessor = Preprocessor::new(Arc::clone(&sources));
    let options = Options {
        include_dirs: vec!["lib".into()],
        ..Options::default()
    };
    let main = sources.load(Path::new("main.cpp")).unwrap();
    let unit = preprocessor.run(main, &options, Pass::Host);
    (
        LibraryHeaders::default().facts(&preprocessor, &unit),
        sources,
    )
}

fn is_sound(facts: &LibraryFacts) -> bool {
    facts
        .shapes()
        .iter()
        .all(|it| matches!(it, Shape::Expected(Some(_))))
}

/// Each fault of a DPC++ with these parameters, as "text at the fault: why".
fn faults(accessor: &str, list: &str, instance: &str) -> String {
    let header = DPCPP.to_owned() + &library(accessor, list, instance);
    let (facts, sources) = facts_of(&[("lib/sycl/sycl.hpp", &header)]);
    let describe = |shape: &Shape| match shape {
        Shape::Expected(_) => String::new(),
        Shape::Absent => "absent".into(),
        Shape::Malformed { why, at } => format!("{}: {why}", sources.slice(*at)),
    };
    facts.shapes().map(describe).concat()
}

#[test]
fn dpcpp_is_assumed_without_a_header() {
    let (facts, _) = facts_of(&[(
        "elsewhere/sycl/sycl.hpp",
        "namespace sycl { class queue {}; }",
    )]);
    assert_eq!(
        (facts.implementation, facts.header),
        (Implementation::Dpcpp, None)
    );
    assert_eq!(facts.shapes(), [&Shape::Expected(None); 3]);
}

#[test]
fn declarations_are_found_behind_includes_of_any_name() {
    let (facts, sources) = facts_of(&[
        (
            "lib/sycl/sycl.hpp",
            "#include <sycl/a.hpp>\n#include <vector>",
        ),
        ("lib/sycl/a.hpp", "#include \"b.hpp\"\n#include \"a.hpp\""),
        ("lib/sycl/b.hpp", &sound()),
        ("lib/sycl/define_vendors.hpp", DPCPP),
    ]);
    assert!(is_sound(&facts), "{facts:?}");
    assert_eq!(facts.implementation, Implementation::Dpcpp);
    assert_eq!(
        sources.slice(facts.header.unwrap().included_at),
        "<sycl/sycl.hpp>"
    );
}

#[test]
fn accessor_faults() {
    let with = |accessor: &str| faults(accessor, "class...", "std::size_t");
    let five = "typename T, int D, mode M, target G, placeholder P";
    assert_eq!(with(&format!("{five}, class = list<pair<int, int>>")), "");
    assert_eq!(
        with(five),
        "accessor: 'accessor' has 5 template parameters, so none for a property list"
    );
    assert_eq!(
        with(&format!("{five}, unsigned Mask = (1 > 0)")),
        "unsigned Mask: the sixth template parameter of 'accessor' is not a type"
    );
    assert!(with(&format!("{five}, template <typename> class L")).ends_with("is not a type"));
    assert!(with(&format!("{five}, typename... L")).ends_with("is a pack, not one type"));
}

#[test]
fn list_faults() {
    let with = |list| faults(ACCESSOR, list, "unsigned");
    assert!(with("typename P = int").ends_with("'accessor_property_list' is not a pack"));
    assert!(with("int... P").ends_with("is a pack, but not of types"));
    assert!(
        with("typename H, typename... T").ends_with("2 template parameters, not one pack of types")
    );
}

#[test]
fn location_faults() {
    let with = |instance| faults(ACCESSOR, "typename...", instance);
    assert!(with("typename Point").ends_with("is a type, not an integer"));
    assert!(with("int A, int B").ends_with("2 template parameters, not one integer"));
    assert!(with("int... A").ends_with("is a pack, not one integer"));
    assert!(with("const char *Name").ends_with("is not an integer"));
    assert!(with("bank point").ends_with("is not an integer"));
    let renamed = sound().replace("struct instance", "struct value");
    let (facts, _) = facts_of(&[("lib/sycl/sycl.hpp", &renamed)]);
    assert!(
        matches!(facts.buffer_location, Shape::Malformed { why, .. } if why.contains("no member"))
    );
}

#[test]
fn other_implementations_lack_the_extensions() {
    let accessor = "namespace x::sycl { template <class T, int D = 1,
        mode M = (is_const_v<T> ? mode::read : mode::read_write)> class accessor; }";
    for (name, mark, implementation) in [
        (
            "hipSYCL/sycl/sycl.hpp",
            "SYCL_IMPLEMENTATION_ACPP",
            Implementation::AdaptiveCpp,
        ),
        (
            "triSYCL/sycl.hpp",
            "TRISYCL_SYCL_NAMESPACE",
            Implementation::TriSycl,
        ),
        ("simsycl/sycl.hh", "NOTHING", Implementation::SimSycl),
        ("pebble/sycl.hpp", "PEBBLE", Implementation::Unrecognised),
    ] {
        let (facts, _) = facts_of(&[
            ("lib/SYCL/sycl.hpp", &format!("#include \"../{name}\"")),
            (
                &format!("lib/{name}"),
                &format!("#define {mark}\n{accessor}"),
            ),
        ]);
        assert_eq!(facts.implementation, implementation);
        assert!(!facts.has_intel_properties, "{name}");
        assert_eq!(facts.shapes()[1..], [&Shape::Absent; 2]);
    }
}

#[test]
fn entered_headers_may_implement_sycl() {
    let (facts, sources) = facts_of(&[
        ("main.cpp", "#include \"wrapper.hpp\""),
        (
            "wrapper.hpp",
            "#include \"tiny.hpp\"\nnamespace sycl { template <> struct is_x<int> {}; }",
        ),
        ("tiny.hpp", "#include \"core.hpp\"\n#include \"buffer.hpp\""),
        ("core.hpp", &sound()),
        (
            "buffer.hpp",
            "namespace sycl { template <class T> struct buffer {}; }",
        ),
    ]);
    assert!(is_sound(&facts) && facts.has_intel_properties);
    assert_eq!(facts.implementation, Implementation::Unrecognised);
    assert_eq!(
        sources.slice(facts.header.unwrap().included_at),
        "\"tiny.hpp\""
    );
    let names: Vec<_> = facts
        .own_files
        .iter()
        .map(|&file| sources.file(file).name())
        .collect();
    assert_eq!(names, ["core.hpp", "buffer.hpp"]);
}

#[test]
fn a_wrapper_implements_nothing() {
    let wrapper = "#include <sycl/sycl.hpp>
        namespace sycl { class queue; template <> struct is_device_copyable<int> {}; }
        namespace mine::sycl { class queue {}; }";
    let (facts, _) = facts_of(&[("main.cpp", "#include \"w.hpp\""), ("w.hpp", wrapper)]);
    assert_eq!(
        (facts.implementation, facts.header),
        (Implementation::Dpcpp, None)
    );
}

#[test]
fn sycl_may_be_another_name_for_a_librarys_own_namespace() {
    let library = "namespace tiny { inline namespace v1 { namespace api { class queue {}; } } }";
    for (link, is_sycl) in [
        ("namespace sycl = tiny::api;", true),
        ("namespace sycl = ::tiny::v1::api;", true),
        (
            "namespace t = tiny::api; namespace cl { namespace sycl = t; }",
            true,
        ),
        ("namespace sycl { using namespace tiny::api; }", true),
        ("namespace sycl { using tiny::api::queue; }", true),
        ("namespace sycl { using tiny::api::helper; }", false),
        ("namespace mine { namespace sycl = tiny::api; }", false),
        ("namespace sycl = cl::sycl;", false),
        (
            "#include <sycl/sycl.hpp>\nnamespace sycl { using namespace tiny::api; }",
            false,
        ),
    ] {
        let main = format!("#include \"tiny.hpp\"\n{link}");
        let (facts, _) = facts_of(&[("main.cpp", &main), ("tiny.hpp", library)]);
        let is_unrecognised = facts.implementation == Implementation::Unrecognised;
        assert_eq!(is_unrecognised, is_sycl, "{link}");
    }
}

#[test]
fn a_known_library_behind_an_alias_stays_known() {
    let library = "namespace own::sycl { class queue {}; }";
    for (name, mark, implementation) in [
        ("v/simsycl/sycl.hh", "", Implementation::SimSycl),
        (
            "v/tri.hpp",
            "#define TRISYCL_SYCL_NAMESPACE sycl",
            Implementation::TriSycl,
        ),
    ] {
        let front = format!("{mark}\n#include \"{name}\"\nnamespace sycl = own::sycl;");
        let files = [
            ("main.cpp", "#include \"front.hpp\""),
            ("front.hpp", &front),
            (name, library),
        ];
        assert_eq!(facts_of(&files).0.implementation, implementation);
    }
}

#[test]
fn an_installed_library_may_be_entered_in_part() {
    let (facts, _) = facts_of(&[
        ("main.cpp", "#include \"lib/sycl/sycl.hpp\""),
        (
            "lib/sycl/sycl.hpp",
            "#include \"../simsycl/sycl.hh\"\nnamespace sycl = simsycl::sycl;",
        ),
        (
            "lib/simsycl/sycl.hh",
            "#include <simsycl/more.hh>\nnamespace simsycl::sycl { class queue {}; }",
        ),
        ("lib/simsycl/more.hh", ""),
    ]);
    assert_eq!(facts.implementation, Implementation::SimSycl);
    assert!(!facts.own_files.is_empty() && !facts.own_aliases.is_empty());
}
