//! What the rules of this group need to know about single properties.

use syclcheck_front::headers::Shape;
use syclcheck_graph::{PropertyKind, PropertyList};

use crate::rules::Context;

pub(super) fn kinds(list: &PropertyList) -> Vec<PropertyKind> {
    let properties = list.properties.iter();
    properties.map(|property| property.kind.clone()).collect()
}

/// Whether the property takes effect through a type, so that a run-time list can't carry it.
pub(super) fn is_compile_time(kind: &PropertyKind) -> bool {
    is_location(kind) || matches!(kind, PropertyKind::NoAlias | PropertyKind::NoOffset)
}

/// Whether the property is either compile-time form of `buffer_location`.
pub(super) fn is_location(kind: &PropertyKind) -> bool {
    matches!(
        kind,
        PropertyKind::Location(_) | PropertyKind::AnnotatedLocation(_)
    )
}

/// Whether the library declares accessor lists and locations so that they mean what they do in DPC++.
pub(super) fn lists_are_understood(cx: &Context) -> bool {
    cx.library
        .shapes()
        .iter()
        .all(|shape| !matches!(shape, Shape::Malformed { .. }))
}

/// The property as it is written, in backticks.
pub(super) fn spelled(kind: &PropertyKind) -> String {
    match kind {
        PropertyKind::NoInit => "`no_init`".into(),
        PropertyKind::NoAlias => "`no_alias`".into(),
        PropertyKind::NoOffset => "`no_offset`".into(),
        PropertyKind::Location(Some(location)) => format!("`buffer_location<{location}>`"),
        PropertyKind::Location(None) => "`buffer_location`".into(),
        PropertyKind::AnnotatedLocation(_) => "`experimental::buffer_location`".into(),
        PropertyKind::UsmLocation(_) => "`usm::buffer_location`".into(),
        PropertyKind::Other(path) => format!("`{path}`"),
        PropertyKind::Unknown => "this property".into(),
    }
}
