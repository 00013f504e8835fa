//! What the type of an `annotated_arg` or `annotated_ptr` promises of its pointer.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Annotation, Direction, HostView, Note, Part, Promise, RegionId, Traced};

use crate::library::Class;
use crate::machine::value::{Location, Place};
use crate::models::{Language, Models};
use crate::sema::types::{Type, Types};

/// The promise in the type. It is empty for any other type.
pub(super) fn promise_of(types: &Types, annotated: Type) -> Promise {
    let mut promise = Promise::default();
    if types.library_class(annotated) != Some(Class::Annotated) {
        return promise;
    }
    // A type that is deduced from bare properties has them in place of the list.
    let second = types.type_argument(annotated, 1);
    let list = match types.library_class(second) {
        Some(Class::Properties) => types.library_arguments(second),
        _ => types.library_arguments(annotated),
    };
    for property in list.iter().map(|it| it.ty()) {
        let name = types.library_item(property).map_or("", |it| it.name);
        match (name, types.value_argument(property, 0)) {
            ("buffer_location_key", number) => promise.location = number,
            ("alignment_key", Some(bytes @ 1..)) => promise.alignment = Some(bytes as u64),
            ("read_write_mode_read_key", _) | ("read_write_mode_key", Some(0)) => {
                promise.direction = Some(Direction::Read)
            }
            ("read_write_mode_write_key", _) | ("read_write_mode_key", Some(1)) => {
                promise.direction = Some(Direction::Write)
            }
            _ => {}
        }
    }
    promise
}

/// Where an annotated pointer of this type points, when it is constructed from `place`.
pub(in crate::models) fn annotate<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    ty: Type,
    place: Place,
    span: Span,
) -> Place {
    let promise = promise_of(models.types(), ty);
    if promise == Promise::default() {
        return place;
    }
    let view = match (&place, place.region()) {
        (Place::Memory(location), Some(region)) => Some(HostView {
            region,
            offset: byte_offset(models, region, location),
        }),
        _ => None,
    };
    models.note(Note::Annotation(Annotation { view, promise }), span);
    let stand_ins = &models.cpp.launches().contracts.stand_ins;
    (promise.direction)
        .and_then(|direction| stand_ins.get(Traced::Directed(direction)))
        .unwrap_or(place)
}

/// The location's byte offset in the region, even for a member of an element.
fn byte_offset<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    region: RegionId,
    location: &Location,
) -> Option<Size> {
    let (mut ty, mut offset) = (models.regions[region.0].element, location.offset.clone()?);
    if location.inside.is_none() {
        return Some(offset);
    }
    if location.member.is_empty() || models.sema().size_of(ty) != location.inside {
        return None;
    }
    for &part in &location.member {
        let (inner, at) = match part {
            Part::Member(position) => *models.sema().placed_parts(ty)?.get(position as usize)?,
            Part::Element(Some(0)) => (models.types().element(ty), 0),
            // The pointer may have been cast before it moved, so its step is not known.
            Part::Element(_) => return None,
        };
        (ty, offset) = (inner, &offset + &Size::from(at));
    }
    Some(offset)
}
