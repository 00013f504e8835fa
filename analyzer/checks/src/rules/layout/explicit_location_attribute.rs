use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "explicit-location-attribute",
    Group::Layout,
    Level::Error,
    "A buffer location is spelled as an attribute, which DPC++ ignores.",
    MANUAL,
    check,
)
.yielding_to(&["library-layout"]);

const MANUAL: Manual = Manual {
    text: "
Only the compiler may attach `buffer_location` or `kernel_arg_buffer_location` to a kernel parameter. Written
in source, in any attribute syntax, they draw a warning at most, and the parameter gets location \
-1, which means no location.",
    bad: "
struct Clear {
  [[intel::buffer_location(1)]] int *cells;
  void operator()() const { cells[0] = 0; }
};",
    good: "
namespace oneapi = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::experimental;

struct Clear {
  oneapi::annotated_arg<int *, decltype(oneapi::properties{intel::buffer_location<1>})> cells;
  void operator()() const { cells[0] = 0; }
};",
};

fn check(cx: &Context) -> Vec<Finding> {
    let attributes = cx.attributes.iter();
    attributes
        .filter_map(|attribute| {
            // GNU attributes may be wrapped in double underscores.
            let name = attribute.name.as_str().trim_matches('_');
            matches!(name, "buffer_location" | "kernel_arg_buffer_location").then(|| {
                let message = format!(
                    "only the compiler may attach `{name}`: DPC++ ignores this attribute, and \
                     the kernel gets no location"
                );
                Finding::at(attribute.span, message)
                    .help(
                        "put `buffer_location<N>` in an accessor's `accessor_property_list`, or \
                         in the properties of an `annotated_arg`",
                    )
                    .blaming(Cause::Library)
            })
        })
        .collect()
}
