use rustc_hash::FxHashSet;
use syclcheck_graph::AccessorKind::{Device, HostTask};
use syclcheck_graph::{Accessor, Conversion, ListKind, PropertyKind, PropertyList, TypeList};

use super::properties::{self, is_compile_time, is_location, spelled};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "invalid-property-list",
    Group::Layout,
    Level::Error,
    "An accessor's property list is of the wrong kind, or disagrees with its type.",
    MANUAL,
    check,
)
.yielding_to(&["library-layout"]);

const MANUAL: Manual = Manual {
    text: "
`buffer_location`, `no_alias` and `no_offset` reach a kernel only through the accessor's type.

| mistake | DPC++ |
|---|---|
| the type's list argument is no `accessor_property_list` | compile error |
| one of these properties in a plain `property_list`, or passed bare | compile error |
| the type has a property that the constructor's list lacks | compile error |
| the constructor's list has a property that the type lacks, or another location | silently uses \
the type's properties |
| a conversion to a type with another location | silently uses the target type's location |

Let the type be deduced from the list, and the two can't disagree.",
    bad: "
void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list bank{sycl::ext::intel::buffer_location<1>};
    sycl::accessor<int> cells{data, h, bank};
    h.single_task([=] { cells[0] += 1; });
  });
}",
    good: "
void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list bank{sycl::ext::intel::buffer_location<1>};
    sycl::accessor cells{data, h, sycl::read_write, bank};
    h.single_task([=] { cells[0] += 1; });
  });
}",
};

const USE_ACCESSOR_LIST: &str = "put it in an `ext::oneapi::accessor_property_list`";

fn check(cx: &Context) -> Vec<Finding> {
    if !properties::lists_are_understood(cx) {
        return Vec::new();
    }
    let graph = cx.graph;
    let mut findings: Vec<Finding> = (graph.accessors.iter())
        .filter_map(|accessor| {
            not_a_list(accessor)
                .or_else(|| given_plain_list(accessor))
                .or_else(|| disagreement(cx, accessor))
        })
        .collect();
    let given = graph.accessors.iter().filter_map(|a| a.given.as_ref());
    let judged: FxHashSet<_> = given.map(|list| list.site.span).collect();
    let others = (graph.properties.lists.iter()).filter(|list| !judged.contains(&list.site.span));
    findings.extend(others.filter_map(|list| {
        Some(Finding::new(&list.site, plain_list_fault(list)?).help(USE_ACCESSOR_LIST))
    }));
    let conversions = graph.properties.conversions.iter();
    findings.extend(conversions.filter_map(|conversion| changed_location(cx, conversion)));
    let blame = |finding: Finding| finding.blaming(Cause::Library);
    findings.into_iter().map(blame).collect()
}

fn not_a_list(accessor: &Accessor) -> Option<Finding> {
    let TypeList::NotAList(argument) = &accessor.declared else {
        return None;
    };
    let message =
        format!("the accessor's list argument `{argument}` is no `accessor_property_list`");
    let help = "write `ext::oneapi::accessor_property_list<...>`, with the properties' types in it";
    Some(Finding::new(&accessor.site, message).help(help))
}

fn plain_list_fault(list: &PropertyList) -> Option<String> {
    let mut kinds = list.properties.iter().map(|property| &property.kind);
    let kind = kinds.find(|kind| list.kind == ListKind::Plain && is_compile_time(kind))?;
    Some(format!(
        "{} is a compile-time property, which a plain `property_list` can't hold",
        spelled(kind)
    ))
}

fn given_plain_list(accessor: &Accessor) -> Option<Finding> {
    let list = accessor.given.as_ref()?;
    let finding = Finding::new(&accessor.site, plain_list_fault(list)?);
    Some((finding.label(list.site.span, "the list")).help(USE_ACCESSOR_LIST))
}

/// The compile-time properties, if all are known and no other rule reports this list.
fn fixed_properties(kinds: &[PropertyKind]) -> Option<Vec<PropertyKind>> {
    let unclear = |kind: &PropertyKind| {
        matches!(
            kind,
            PropertyKind::Unknown
                | PropertyKind::Location(None)
                | PropertyKind::AnnotatedLocation(_)
        )
    };
    let locations = kinds.iter().filter(|kind| is_location(kind)).count();
    let fixed = kinds.iter().filter(|kind| is_compile_time(kind));
    (locations <= 1 && !kinds.iter().any(unclear)).then(|| fixed.cloned().collect())
}

fn fixed_in_type(list: &TypeList) -> Option<Vec<PropertyKind>> {
    match list {
        TypeList::Absent | TypeList::List(_) => fixed_properties(list.properties()),
        TypeList::NotAList(_) | TypeList::Unknown => None,
    }
}

fn location_in(kinds: &[PropertyKind]) -> Option<i64> {
    kinds.iter().find_map(|kind| match kind {
        PropertyKind::Location(location) => *location,
        _ => None,
    })
}

fn disagreement(cx: &Context, accessor: &Accessor) -> Option<Finding> {
    let built_here = accessor.spelling.is_some() && accessor.buffer.is_some();
    if accessor.deduced || !built_here || !matches!(accessor.kind, Device | HostTask) {
        return None;
    }
    let declared = fixed_in_type(&accessor.declared)?;
    let given = match &accessor.given {
        Some(list) => fixed_properties(&properties::kinds(list))?,
        None => accessor.no_init.map(|_| Vec::new())?,
    };
    let message = if let (Some(kept), Some(lost)) = (location_in(&declared), location_in(&given))
        && kept != lost
    {
        let (kept, lost) = (words::location(cx, kept), words::location(cx, lost));
        format!(
            "the accessor's type says {kept} and its constructor's list says {lost}; the kernel \
             silently gets {kept}"
        )
    } else if let Some(lost) = given.iter().find(|kind| !declared.contains(kind)) {
        format!(
            "the constructor's list has {} and the accessor's type doesn't, so the kernel \
             silently goes without it",
            spelled(lost)
        )
    } else {
        let missing = declared.iter().find(|kind| !given.contains(kind))?;
        format!(
            "the accessor's type has {}, so its constructor needs an `accessor_property_list` \
             with the same",
            spelled(missing)
        )
    };
    let finding = Finding::new(&accessor.site, message)
        .help("use one list for both, or let the accessor's type be deduced from its arguments");
    Some(match &accessor.given {
        Some(list) => finding.label(list.site.span, "the constructor's list"),
        None => finding,
    })
}

fn changed_location(cx: &Context, conversion: &Conversion) -> Option<Finding> {
    let from = location_in(&fixed_in_type(&conversion.from)?);
    let to = location_in(&fixed_in_type(&conversion.to)?);
    let describe = |location: Option<i64>| {
        location.map_or("no location".into(), |number| words::location(cx, number))
    };
    let outcome = match to {
        _ if from == to => return None,
        Some(_) => "the kernel silently gets the latter",
        None => "DPC++ rejects that",
    };
    let (from, to) = (describe(from), describe(to));
    let message = format!("this converts an accessor with {from} to one with {to}; {outcome}");
    let finding = Finding::new(&conversion.site, message)
        .label(
            cx.graph[conversion.accessor].site.span,
            format!("built with {from}"),
        )
        .help("give both types the same list");
    Some(finding)
}
