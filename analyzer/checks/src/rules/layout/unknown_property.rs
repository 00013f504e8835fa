use syclcheck_front::headers::Implementation;
use syclcheck_graph::{ListKind, Owner, Property, PropertyKind, PropertyList};

use super::properties::{is_compile_time, spelled};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "unknown-property",
    Group::Layout,
    Level::Warning,
    "A list holds a property that is not for that object, or that the implementation lacks.",
    MANUAL,
    check,
)
.yielding_to(&["library-layout"]);

const MANUAL: Manual = Manual {
    text: "
A `property_list` takes any property, so the compiler can't tell that `no_init` means nothing to a buffer. For
most such pairs DPC++ throws when the object is built; an accessor's compile-time property on a buffer or a
host accessor is silently lost.

If the program is built with the headers of another SYCL implementation, properties that only \
DPC++ has are reported too.",
    bad: "
void clear(sycl::queue &q, int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{64}, sycl::property_list{sycl::no_init}};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{data, h, sycl::write_only}, 0); });
}",
    good: "
void clear(sycl::queue &q, int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{64}};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{data, h, sycl::write_only, sycl::no_init}, 0); });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let facts = &cx.graph.properties;
    let lists = (facts.lists.iter()).chain(facts.uses.iter().map(|(list, ..)| list));
    let listed = lists.flat_map(|list| &list.properties);
    let mut findings: Vec<Finding> = listed.filter_map(|item| lacking(cx, item)).collect();
    for (list, owner, site) in &facts.uses {
        let misplaced = (list.properties.iter()).filter_map(|item| misplaced(list, item, *owner));
        let object = format!("given to {} here", article(*owner));
        findings.extend(misplaced.map(|finding| finding.label(site.span, &object)));
    }
    let blame = |finding: Finding| finding.blaming(Cause::Library);
    findings.into_iter().map(blame).collect()
}

fn lacking(cx: &Context, property: &Property) -> Option<Finding> {
    let library = cx.library;
    let is_extension = match &property.kind {
        PropertyKind::Other(path) => path.starts_with("ext::"),
        PropertyKind::UsmLocation(_) => true,
        kind => is_compile_time(kind),
    };
    let is_other = !matches!(
        library.implementation,
        Implementation::Dpcpp | Implementation::Unrecognised
    );
    (is_extension && is_other && !library.has_intel_properties).then(|| {
        let (name, implementation) = (spelled(&property.kind), library.implementation.name());
        let message = format!("{name} is a DPC++ extension that {implementation} lacks");
        Finding::new(&property.site, message)
            .help("leave it out, or put it under `#ifdef SYCL_IMPLEMENTATION_ONEAPI`")
    })
}

/// The objects that accept the property, the usual one first, and that one's name for messages.
fn owners(kind: &PropertyKind) -> Option<(&'static [Owner], &'static str)> {
    use Owner::*;
    let owners: &[Owner] = match kind {
        PropertyKind::NoInit => &[Accessor, HostAccessor, LocalAccessor],
        PropertyKind::NoAlias | PropertyKind::NoOffset | PropertyKind::Location(_) => &[Accessor],
        PropertyKind::AnnotatedLocation(_) => &[Annotated, Allocation],
        PropertyKind::UsmLocation(_) => &[Allocation],
        PropertyKind::Other(path) => match path.split_once("property::")?.1.split("::").next()? {
            "queue" => &[Queue],
            "buffer" => &[Buffer],
            "reduction" => &[Reduction],
            "usm" => &[Allocation],
            "image" => return Some((&[], "an image")),
            _ => return None,
        },
        PropertyKind::Unknown => return None,
    };
    Some((owners, article(*owners.first()?)))
}

fn misplaced(list: &PropertyList, property: &Property, owner: Owner) -> Option<Finding> {
    let kind = &property.kind;
    let (owners, usual) = owners(kind)?;
    // The second case is left to `invalid-property-list`.
    if owners.contains(&owner) || (list.kind == ListKind::Plain && is_compile_time(kind)) {
        return None;
    }
    let outcome = match kind {
        PropertyKind::AnnotatedLocation(_) => "DPC++ rejects it",
        _ if list.kind == ListKind::Experimental => "DPC++ rejects it",
        _ if is_compile_time(kind) => "it is silently lost",
        _ => "DPC++ throws for most such properties",
    };
    let (name, object) = (spelled(kind), article(owner));
    let message = format!("{name} is a property of {usual}, not of {object}; {outcome}");
    let help = match (kind, owner) {
        (PropertyKind::UsmLocation(_) | PropertyKind::AnnotatedLocation(_), Owner::Accessor) => {
            "write `ext::oneapi::accessor_property_list{ext::intel::buffer_location<N>}`".into()
        }
        _ => format!("give it to {usual}, or leave it out"),
    };
    Some(Finding::new(&property.site, message).help(help))
}

fn article(owner: Owner) -> &'static str {
    match owner {
        Owner::Accessor => "an accessor",
        Owner::HostAccessor => "a host accessor",
        Owner::LocalAccessor => "a local accessor",
        Owner::Buffer => "a buffer",
        Owner::Queue => "a queue",
        Owner::Allocation => "a USM allocation",
        Owner::Reduction => "a reduction",
        Owner::Annotated => "an annotated pointer",
    }
}
