use syclcheck_graph::{ListKind, Owner, PropertyKind, Site};

use super::properties::{self, is_location};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "duplicate-buffer-location",
    Group::Layout,
    Level::Error,
    "One accessor or annotated pointer has two locations.",
    MANUAL,
    check,
)
.yielding_to(&["library-layout"]);

const MANUAL: Manual = Manual {
    text: "
A kernel parameter lies in one memory. DPC++ rejects a second location even if it equals the \
first. For an accessor, DPC++ does so only once a kernel captures the accessor. For \
`properties{...}`, its message names neither location.",
    bad: "
namespace intel = sycl::ext::intel;

void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list banks{intel::buffer_location<0>, intel::buffer_location<1>};
    sycl::accessor cells{data, h, sycl::read_write, banks};
    h.single_task([=] { cells[0] += 1; });
  });
}",
    good: "
namespace intel = sycl::ext::intel;

void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list bank{intel::buffer_location<1>};
    sycl::accessor cells{data, h, sycl::read_write, bank};
    h.single_task([=] { cells[0] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let facts = &cx.graph.properties;
    let understood = properties::lists_are_understood(cx);
    let mut findings = Vec::new();
    for (list, owner, site) in &facts.uses {
        let kinds = properties::kinds(list);
        let (holder, written) = match (owner, list.kind) {
            (Owner::Accessor, ListKind::Accessor) if understood => ("the accessor", &list.site),
            (Owner::Annotated, ListKind::Experimental) => {
                ("the annotated pointer", behind_type(cx, site, &kinds))
            }
            _ => continue,
        };
        let finding = judge(cx, written, &kinds);
        findings.extend(finding.map(|finding| finding.label(site.span, holder)));
    }
    // Such a list is an error in itself, whatever it is passed to.
    for list in (facts.lists.iter()).filter(|list| list.kind == ListKind::Experimental) {
        findings.extend(judge(cx, &list.site, &properties::kinds(list)));
    }
    for accessor in cx.graph.accessors.iter().filter(|_| understood) {
        let (site, kinds) = (&accessor.site, accessor.declared.properties());
        let given = accessor.given.as_ref().map(properties::kinds);
        if locations(&given.unwrap_or_default()).len() < 2 {
            let finding = judge(cx, behind_type(cx, site, kinds), kinds);
            findings.extend(finding.map(|finding| finding.label(site.span, "the accessor")));
        }
    }
    findings
}

/// Where the faulty list in a type is written: within the type, or else behind an alias.
fn behind_type<'a>(cx: &Context<'a>, holder: &'a Site, kinds: &[PropertyKind]) -> &'a Site {
    if locations(kinds).len() < 2 {
        return holder;
    }
    let lists = cx.graph.properties.lists.iter();
    let equal = lists.filter(|list| properties::kinds(list) == kinds);
    let outer = holder.span;
    let is_outside = |site: &&Site| {
        site.span.file != outer.file || !(outer.start..outer.end).contains(&site.span.start)
    };
    (equal.map(|list| &list.site).min_by_key(is_outside)).unwrap_or(holder)
}

fn locations(kinds: &[PropertyKind]) -> Vec<&PropertyKind> {
    kinds.iter().filter(|kind| is_location(kind)).collect()
}

fn judge(cx: &Context, site: &Site, kinds: &[PropertyKind]) -> Option<Finding> {
    let [first, second, ..] = locations(kinds)[..] else {
        return None;
    };
    let number = |kind: &PropertyKind| match kind {
        PropertyKind::Location(number) | PropertyKind::AnnotatedLocation(number) => *number,
        _ => None,
    };
    let which = match (number(first), number(second)) {
        (Some(a), Some(b)) if a == b => format!("{} twice", words::location(cx, a)),
        (Some(a), Some(b)) => {
            let (a, b) = (words::location(cx, a), words::location(cx, b));
            format!("both {a} and {b}")
        }
        _ => "two buffer locations".into(),
    };
    let message = format!("this list names {which}, and a kernel parameter can have only one");
    let finding = Finding::new(site, message).help("keep one `buffer_location`");
    Some(finding.blaming(Cause::Library))
}
