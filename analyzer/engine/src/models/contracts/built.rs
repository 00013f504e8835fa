//! The properties that objects are constructed with, and the calls that query one.

use syclcheck_front::source::Span;
use syclcheck_graph::{
    BufferSource, Built, Lack, ListKind, Note, Object, PropertyKind, Question, QueueId, RegionId,
    Site,
};

use crate::library::Class;
use crate::machine::value::{Form, Operand, Value};
use crate::models::{Language, Models};
use crate::sema::types::Argument;

const PROFILING: PropertyKind = PropertyKind::Other("property::queue::enable_profiling");

/// Records the properties of a queue or a buffer that was just constructed from these operands.
pub(in crate::models) fn note_built<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    value: &Value,
    operands: &[Operand],
    span: Span,
) {
    let object = match *value {
        Value::Queue(id) => Object::Queue(id),
        Value::Buffer(id)
            if matches!(
                models.graph[id].source,
                BufferSource::Range | BufferSource::Host { .. }
            ) =>
        {
            Object::Buffer(id)
        }
        _ => return,
    };
    if !operands
        .last()
        .is_some_and(|last| may_hide_properties(models, last))
    {
        let properties = properties_among(models, operands, span);
        record(models, object, properties, span);
    }
}

/// An annotated allocation may also have its properties as a template argument.
pub(in crate::models) fn note_allocation<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    region: RegionId,
    explicit: &[Argument],
    operands: &[Operand],
    span: Span,
) {
    let mut properties = properties_among(models, operands, span);
    if let Some(list) = explicit.get(1) {
        properties.extend_from_slice(models.tables().list_of_type(list.ty()).properties());
    }
    if !properties.is_empty() {
        record(models, Object::Region(region), properties, span);
    }
}

pub(in crate::models) fn construct_allocator<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    operands: &[Operand],
    span: Span,
) -> Value {
    let context = models.context_among(operands);
    let properties = properties_among(models, operands, span);
    let given = properties.iter().find_map(|property| match *property {
        PropertyKind::UsmLocation(number) => number,
        _ => None,
    });
    match given.or_else(|| location_of_allocator(models, operands.first()?)) {
        Some(location) => Value::Allocator(context, location),
        None => context.map_or(Value::Empty, Value::Context),
    }
}

/// Records the region's `buffer_location`, if the operand is a `usm_allocator` that has one.
pub(in crate::models) fn note_allocator<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    region: RegionId,
    allocator: &Operand,
    span: Span,
) {
    if let Some(location) = location_of_allocator(models, allocator) {
        let properties = vec![PropertyKind::UsmLocation(Some(location))];
        record(models, Object::Region(region), properties, span);
    }
}

fn location_of_allocator<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    allocator: &Operand,
) -> Option<i64> {
    if models.types().library_class(allocator.ty) != Some(Class::UsmAllocator) {
        return None;
    }
    match held_value(models, allocator) {
        Value::Allocator(_, location) => Some(location),
        _ => None,
    }
}

fn record<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    object: Object,
    properties: Vec<PropertyKind>,
    span: Span,
) {
    let site = models.site(span);
    (models.graph.contracts.built).insert(object, Built { properties, site });
}

fn properties_among<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    operands: &[Operand],
    span: Span,
) -> Vec<PropertyKind> {
    let Some(given) = operands.iter().find(|it| models.is_properties(it)) else {
        return Vec::new();
    };
    let typed = models.tables().list_of_type(given.ty);
    let list = models.list_from(ListKind::Plain, std::slice::from_ref(given), span);
    let values = list.properties.into_iter().map(|it| it.kind);
    values.chain(typed.properties().iter().cloned()).collect()
}

/// Whether the operand may be, or turn into, a property list that isn't recognised as one.
fn may_hide_properties<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    operand: &Operand,
) -> bool {
    match operand.list() {
        Some(elements) => elements.iter().any(|it| may_hide_properties(models, it)),
        None if operand.ty.is_unknown() => {
            !matches!(operand.form, Form::Value(Value::Functions(..)))
        }
        None => {
            models.tables().class_of(operand.ty).is_some()
                && models.call_signatures(operand.ty).is_empty()
        }
    }
}

/// Records a property query. Call it before any member of a library class is called.
pub(in crate::models) fn note_query<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    object: &Operand,
    method: &str,
    explicit: &[Argument],
    span: Span,
) {
    if !matches!(
        method,
        "has_property" | "get_property" | "get_profiling_info"
    ) || !models.mode.is_live()
        || models.command.is_some()
    {
        return;
    }
    let property = explicit.first().map_or(PropertyKind::Unknown, |it| {
        models.tables().property_of_type(it.ty())
    });
    let lack = match method {
        "has_property" => {
            let next_queue = QueueId(models.graph.queues.len());
            return models.note(Note::Asks(Question::Property(property), next_queue), span);
        }
        _ if models.cpp.is_in_try() => return,
        "get_property" => lack_of_object(models, object, property),
        _ => lack_of_event(models, object),
    };
    if let Some(lack) = lack {
        models.note(Note::Lacks(lack), span);
    }
}

/// The operand's value, without emitting a read event.
fn held_value<'a, L: Language<'a>>(models: &mut Models<'_, 'a, L>, operand: &Operand) -> Value {
    let place = operand.as_place();
    match place.and_then(|place| models.machine().tracked_cell(&place, operand.ty)) {
        Some(cell) => models.store[cell].value.clone(),
        None if let Form::Value(value) = &operand.form => value.clone(),
        None => Value::Unknown,
    }
}

fn lack_of_object<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    object: &Operand,
    property: PropertyKind,
) -> Option<Lack> {
    if !matches!(property, PropertyKind::NoInit | PropertyKind::Other(_)) {
        return None;
    }
    let value = held_value(models, object);
    let graph = &models.graph;
    let of = |object| built_without(graph.contracts.built.get(&object)?, &property);
    let (noun, built) = match value {
        Value::Queue(id) => ("queue", of(Object::Queue(id))?),
        Value::Buffer(id) => ("buffer", of(Object::Buffer(graph.root(id)))?),
        Value::Accessor(id) => {
            let given = graph[id].given.as_ref();
            let holds = given.map_or(Some(false), |list| list.holds(|it| *it == property));
            (
                "accessor",
                (holds == Some(false)).then(|| graph[id].site.clone())?,
            )
        }
        _ => return None,
    };
    Some(Lack {
        property,
        is_profiling: false,
        noun,
        built,
        is_by_elimination: false,
    })
}

fn lack_of_event<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    event: &Operand,
) -> Option<Lack> {
    if models.types().library_class(event.ty) != Some(Class::Event) {
        return None;
    }
    let value = held_value(models, event);
    let without = |queue| {
        let built = models.graph.contracts.built.get(&Object::Queue(queue))?;
        built_without(built, &PROFILING)
    };
    let sites: Option<Vec<Site>> = match &value {
        Value::Event(groups) => (groups.iter())
            .map(|&group| without(models.group(group).queue?))
            .collect(),
        _ => (0..models.graph.queues.len())
            .map(QueueId)
            .map(without)
            .collect(),
    };
    Some(Lack {
        property: PROFILING,
        is_profiling: true,
        noun: "queue",
        built: sites?.into_iter().next()?,
        is_by_elimination: !matches!(value, Value::Event(_)),
    })
}

fn built_without(built: &Built, property: &PropertyKind) -> Option<Site> {
    let is_another = |it: &PropertyKind| it != property && *it != PropertyKind::Unknown;
    (built.properties.iter().all(is_another)).then(|| built.site.clone())
}
