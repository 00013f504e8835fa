use syclcheck_front::headers::{Implementation, Shape};
use syclcheck_graph::{ListKind, Owner, PropertyKind, Site};

use super::properties;
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "library-layout",
    Group::Layout,
    Level::Error,
    "An accessor has a property list, and the SYCL library declares a type that this needs in a \
     form that can't be interpreted.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
A compiler finds an accessor's location by position: the accessor's sixth template argument is a \
property list, and one of the list's arguments holds the number. Where a known implementation's \
headers are found (through
`--sycl-include`, `-I` or the compile database), syclcheck checks the declarations that this rests on:

| declaration | expected |
|---|---|
| `accessor` | a sixth template parameter, which is a type |
| `accessor_property_list` | exactly one parameter, a pack of types |
| `property::buffer_location::instance` | exactly one parameter, an integer |

A five-parameter accessor that is given no such list is fine. After this error `syclcheck metadata` writes
nothing, and the other rules of the `layout` group report nothing.",
    bad: "
// flags: -I include
void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list bank{sycl::ext::intel::buffer_location<1>};
    sycl::accessor<int> cells{data, h, bank};
    h.single_task([=] { cells[0] += 1; });
  });
}
// file: include/sycl/sycl.hpp
#define SYCL_IMPLEMENTATION_ONEAPI
namespace sycl {
template <typename T, int Dims, access_mode Mode, target Target, access::placeholder P>
class accessor;
}",
    good: "
// flags: -I include
void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor<int> cells{data, h};
    h.single_task([=] { cells[0] += 1; });
  });
}
// file: include/sycl/sycl.hpp
#define SYCL_IMPLEMENTATION_ONEAPI
namespace sycl {
template <typename T, int Dims, access_mode Mode, target Target, access::placeholder P>
class accessor;
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let library = cx.library;
    // Without the declaration of `accessor`, too little of the headers was read to judge them.
    if library.implementation == Implementation::Unrecognised
        || matches!(library.accessor_list_parameter, Shape::Absent)
    {
        return Vec::new();
    }
    let uses = accessor_lists(cx).into_iter();
    uses.filter_map(|(site, kinds)| judge(cx, site, &kinds))
        .collect()
}

/// Each accessor that has an `accessor_property_list`, in its constructor or its type.
pub(super) fn accessor_lists<'a>(cx: &Context<'a>) -> Vec<(&'a Site, Vec<PropertyKind>)> {
    let given = (cx.graph.properties.uses.iter())
        .filter(|(list, owner, _)| *owner == Owner::Accessor && list.kind == ListKind::Accessor)
        .map(|(list, _, site)| (site, properties::kinds(list)));
    let declared = (cx.graph.accessors.iter())
        .filter(|accessor| !accessor.deduced && !accessor.declared.properties().is_empty())
        .map(|accessor| (&accessor.site, accessor.declared.properties().to_vec()));
    given.chain(declared).collect()
}

fn judge(cx: &Context, site: &Site, kinds: &[PropertyKind]) -> Option<Finding> {
    let library = cx.library;
    let has_location = (kinds.iter()).any(|kind| matches!(kind, PropertyKind::Location(_)));
    let needed = [
        ("accessor", &library.accessor_list_parameter, true),
        ("accessor_property_list", &library.property_list, true),
        ("buffer_location", &library.buffer_location, has_location),
    ];
    let (name, shape, _) = (needed.into_iter())
        .find(|(_, shape, is_needed)| *is_needed && !matches!(shape, Shape::Expected(_)))?;
    let implementation = library.implementation.name();
    let start = "this accessor's property list can't be interpreted";
    let finding = match shape {
        Shape::Malformed { why, at } => Finding::new(site, format!("{start}: {why}"))
            .label(*at, format!("{implementation} declares `{name}` here")),
        _ => Finding::new(
            site,
            format!("{start}: these {implementation} headers declare no `{name}`"),
        ),
    };
    let help = "use the headers of a DPC++ release, or leave out the list";
    Some(finding.help(help).blaming(Cause::Library))
}
