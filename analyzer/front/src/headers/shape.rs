//! Judges declarations against the layout that the analysis relies on.

use super::declarations::{Declaration, Parameter};
use super::{Implementation, LibraryFacts};
use crate::source::Span;

const LIST_PARAMETER: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The declaration is as expected. Holds the span of its name, if a header was read.
    Expected(Option<Span>),
    /// The library has no such declaration.
    Absent,
    /// `why` is a clause that names the declaration.
    Malformed { why: String, at: Span },
}

type Fault = (String, Span);

pub(super) fn facts(implementation: Implementation, declarations: &[Declaration]) -> LibraryFacts {
    let Layout {
        accessors,
        lists,
        locations,
        instances,
    } = Layout::of(declarations);
    let buffer_location = match judge(&instances, check_instance) {
        Shape::Absent => judge(&locations, |location| {
            let why = "'property::buffer_location' has no member template 'instance'";
            Err((why.into(), location.span))
        }),
        shape => shape,
    };
    let is_dpcpp = implementation == Implementation::Dpcpp;
    LibraryFacts {
        implementation,
        accessor_list_parameter: judge(&accessors, check_accessor),
        property_list: judge(&lists, check_list),
        has_intel_properties: is_dpcpp || buffer_location != Shape::Absent,
        buffer_location,
        ..LibraryFacts::default()
    }
}

/// Whether more headers could add nothing.
pub(super) fn is_complete(declarations: &[Declaration]) -> bool {
    let layout = Layout::of(declarations);
    let all = [&layout.accessors, &layout.lists, &layout.locations];
    all.iter()
        .all(|found| found.iter().any(|it| it.is_definition))
}

/// Every declaration of each class, with its definition first.
struct Layout<'a> {
    accessors: Vec<&'a Declaration>,
    lists: Vec<&'a Declaration>,
    locations: Vec<&'a Declaration>,
    instances: Vec<&'a Declaration>,
}

impl<'a> Layout<'a> {
    fn of(declarations: &'a [Declaration]) -> Self {
        let named = |name: &str, class: Option<&str>, is_home: fn(&str) -> bool| {
            let is_meant = |it: &&Declaration| {
                let namespace = it.namespaces.last().map_or("", |last| last.as_str());
                it.name == name && it.enclosing_class.as_deref() == class && is_home(namespace)
            };
            let mut found: Vec<_> = declarations.iter().filter(is_meant).collect();
            found.sort_by_key(|it| !it.is_definition);
            found
        };
        // A library may have a namespace of any name, and make `sycl` an alias of it.
        let mut accessors = named("accessor", None, |namespace| namespace.ends_with("sycl"));
        if accessors.is_empty() {
            accessors = named("accessor", None, |namespace| namespace != "detail");
        }
        // The properties of buffers and of USM have a `buffer_location` too, one namespace deeper.
        let is_property = |namespace: &str| namespace == "property";
        Layout {
            accessors,
            lists: named("accessor_property_list", None, |namespace| {
                namespace != "detail"
            }),
            locations: named("buffer_location", None, is_property),
            instances: named("instance", Some("buffer_location"), is_property),
        }
    }
}

fn judge(declarations: &[&Declaration], check: fn(&Declaration) -> Result<(), Fault>) -> Shape {
    match (
        declarations.first(),
        declarations.iter().find_map(|it| check(it).err()),
    ) {
        (None, _) => Shape::Absent,
        (_, Some((why, at))) => Shape::Malformed { why, at },
        (Some(first), None) => Shape::Expected(Some(first.span)),
    }
}

fn check_accessor(accessor: &Declaration) -> Result<(), Fault> {
    let parameters = accessor.parameters.as_deref().unwrap_or_default();
    let Some(list) = parameters.get(LIST_PARAMETER) else {
        let why = format!(
            "'accessor' has {}, so none for a property list",
            counted(parameters)
        );
        return Err((why, accessor.span));
    };
    let subject = "the sixth template parameter of 'accessor'";
    require(list.is_type(), list, subject, "is not a type")?;
    require(!list.is_pack(), list, subject, "is a pack, not one type")
}

fn check_list(list: &Declaration) -> Result<(), Fault> {
    let pack = only_parameter(list, "'accessor_property_list'", "one pack of types")?;
    let subject = "the template parameter of 'accessor_property_list'";
    require(pack.is_pack(), pack, subject, "is not a pack")?;
    require(pack.is_type(), pack, subject, "is a pack, but not of types")
}

fn check_instance(instance: &Declaration) -> Result<(), Fault> {
    let index = only_parameter(instance, "'buffer_location::instance'", "one integer")?;
    let subject = "the template parameter of 'buffer_location::instance'";
    require(
        !index.is_type(),
        index,
        subject,
        "is a type, not an integer",
    )?;
    require(
        !index.is_pack(),
        index,
        subject,
        "is a pack, not one integer",
    )?;
    require(index.is_integer(), index, subject, "is not an integer")
}

fn only_parameter<'a>(
    class: &'a Declaration,
    name: &str,
    wanted: &str,
) -> Result<&'a Parameter, Fault> {
    match class.parameters.as_deref().unwrap_or_default() {
        [only] => Ok(only),
        all => Err((
            format!("{name} has {}, not {wanted}", counted(all)),
            class.span,
        )),
    }
}

fn require(holds: bool, parameter: &Parameter, subject: &str, fault: &str) -> Result<(), Fault> {
    match holds {
        true => Ok(()),
        false => Err((format!("{subject} {fault}"), parameter.span())),
    }
}

fn counted(parameters: &[Parameter]) -> String {
    match parameters.len() {
        0 => "no template parameters".into(),
        1 => "1 template parameter".into(),
        count => format!("{count} template parameters"),
    }
}
