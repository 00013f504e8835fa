//! Variables: where each one lives, and the names that they give to values.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::size::Size;
use syclcheck_graph::{RegionId, Target};

use super::inputs::LostInputs;
use super::value::{CellId, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::entities::{Constness, Entity, Local, Storage};
use crate::sema::types::Type;

#[derive(Default)]
pub struct Variables {
    pub choices: super::choices::Choices,
    /// Indexed by `Storage`.
    places: Vec<Place>,
    /// The values that `--assume` gives to run-time variables.
    pub assumptions: Vec<(String, i64)>,
    /// The number in each word of the command line, keyed by the word's position in `argv`.
    pub(super) arguments: FxHashMap<(RegionId, Size), Size>,
    pub lost: LostInputs,
}

impl State {
    pub fn add_storage(&mut self, place: Place) -> Storage {
        self.variables.places.push(place);
        Storage(self.variables.places.len() as u32 - 1)
    }

    fn name_region(&mut self, region: RegionId, name: Symbol) {
        let renames = self.planning.is_on && self.planning.variable_names(region, &self.call);
        if renames || self.graph[region].name.is_none() {
            self.graph[region].name = Some(name.to_string());
        }
    }

    /// Names a member's memory for transfer plans, which show it as `object.member`.
    pub fn name_member(&mut self, object: Option<CellId>, member: CellId, name: Symbol) {
        let region = match &self.store[member].value {
            Value::Record(_) => {
                self.store[member].name.get_or_insert(name);
                None
            }
            Value::Pointer(place) => place.region(),
            &Value::Container(region) | &Value::Owner(region) => Some(region),
            _ => None,
        };
        let Some(region) = region else { return };
        match object.and_then(|cell| self.store[cell].name) {
            Some(object) if self.planning.member_names(region, &self.call) => {
                self.graph[region].name = Some(format!("{object}.{name}"))
            }
            _ => _ = (self.graph[region].name).get_or_insert_with(|| name.to_string()),
        }
    }

    pub fn place_of(&self, local: &Local) -> &Place {
        &self.variables.places[local.storage.0 as usize]
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    pub fn local(
        &mut self,
        name: Symbol,
        ty: Type,
        place: Place,
        constness: Constness,
        span: Span,
    ) -> Entity {
        if let (&Place::Cell(cell), false) = (&place, name.is_empty()) {
            self.store[cell].name.get_or_insert(name);
            self.store[cell].declared.get_or_insert(span);
            let value = self.named(self.store[cell].value.clone(), &place);
            self.store[cell].value = value;
        }
        Entity::Local(Rc::new(Local {
            ty,
            declared: ty,
            is_const_copy: false,
            storage: self.add_storage(place),
            constness,
            span,
            serial: self.tables().scopes.serial(),
        }))
    }

    /// Gives the variable's name to a value that has none, or the value that the user assumed for it.
    pub fn named(&mut self, value: Value, place: &Place) -> Value {
        let Some(name) = place.cell().and_then(|cell| self.store[cell].name) else {
            return value;
        };
        let give_name =
            |known: &mut Option<String>| _ = known.get_or_insert_with(|| name.to_string());
        match &value {
            Value::Integer(size) if size.value().is_none() && !size.iterates() => {
                let assumed = self
                    .variables
                    .assumptions
                    .iter()
                    .find(|(assumed, _)| assumed == name.as_str());
                if let Some((_, number)) =
                    assumed.filter(|_| !self.control.is_widened(place.cell()))
                {
                    return Value::number((*number).into());
                }
                size.as_variable()
                    .into_iter()
                    .for_each(|variable| variable.name_if_unnamed(name));
            }
            Value::Pointer(Place::Memory(location))
                if let Target::Region(region) = location.target =>
            {
                self.name_region(region, name)
            }
            &Value::Container(region) | &Value::Owner(region) => self.name_region(region, name),
            &Value::Buffer(buffer) => give_name(&mut self.graph[buffer].name),
            &Value::Accessor(accessor) => give_name(&mut self.graph[accessor].name),
            _ => {}
        }
        value
    }
}
