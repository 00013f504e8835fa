use syclcheck_front::headers::{Implementation, Shape};
use syclcheck_front::source::Span;

use super::library_layout::accessor_lists;
use crate::rules::{Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "third-party-header",
    Group::Layout,
    Level::Warning,
    "The SYCL names come from a header that is no known implementation.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
syclcheck knows DPC++, AdaptiveCpp, triSYCL and SimSYCL by the macros that their headers define. It gives the
names of any other SYCL header their standard meaning, and reads property lists where they are declared as in
DPC++. Where they are not, each kernel parameter gets location -1 (no location), and a note names \
the declaration.

The rule also applies if `sycl` is only an alias of the header's own namespace. A project header \
that only includes
SYCL and adds aliases is not reported.",
    bad: "
// flags: -I stubs
void idle(sycl::queue &q) { q.wait(); }
// file: stubs/sycl/sycl.hpp
namespace sycl {
class queue { public: void wait(); };
class handler {};
template <typename T, int Dims = 1> class buffer {};
template <typename T, int Dims = 1> class accessor {};
}",
    good: "
void idle(sycl::queue &q) { q.wait(); }",
};

fn check(cx: &Context) -> Vec<Finding> {
    let library = cx.library;
    let (Implementation::Unrecognised, Some(header)) = (&library.implementation, &library.header)
    else {
        return Vec::new();
    };
    let message = "this header is no known SYCL implementation, so its names are assumed to have \
        their standard meaning";
    let help = "if it is a stand-in, take it off the include path or name the real headers with \
        `--sycl-include`";
    let start = Span {
        file: header.file,
        ..Span::default()
    };
    let mut finding = Finding::at(header.included_at, message)
        .label(start, "the header")
        .help(help);
    if !accessor_lists(cx).is_empty() {
        for shape in library.shapes() {
            if let Shape::Malformed { why, at } = shape {
                finding = finding.label(*at, format!("{why}, so accessors get location -1"));
            }
        }
    }
    vec![finding]
}
