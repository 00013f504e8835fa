//! The library classes that the compiler passes by special rules, not as their bytes.

use syclcheck_graph::{AccessMode, AccessorKind, PropertyKind, TypeList};
use syclcheck_metadata::{AddressSpace, Parameter, Role};

use super::{Builder, Member};
use crate::library::{Class, Kind, target};
use crate::sema::captures::Gap;
use crate::sema::types::{Type, Types};
use crate::signature::annotations::properties_of;

#[derive(Clone, Copy)]
pub enum Special {
    Accessor,
    ImageAccessor,
    DynamicLocalAccessor,
    WorkGroupMemory,
    Sampler,
    Stream,
    Annotated,
}

impl Special {
    pub fn of(types: &Types, ty: Type) -> Option<Special> {
        let item = types.library_item(ty).filter(|item| item.is_sycl())?;
        Some(match (item.kind, item.name) {
            _ if types.is_image_accessor(ty) => Special::ImageAccessor,
            (Kind::Class(Class::Accessor | Class::LocalAccessor), _) => Special::Accessor,
            (Kind::Class(Class::Stream), _) => Special::Stream,
            (Kind::Class(Class::Annotated), _) => Special::Annotated,
            (_, "dynamic_local_accessor") => Special::DynamicLocalAccessor,
            (_, "work_group_memory" | "dynamic_work_group_memory") => Special::WorkGroupMemory,
            (_, "sampler") => Special::Sampler,
            _ => return None,
        })
    }
}

impl Builder<'_, '_> {
    pub(super) fn special(&mut self, member: &Member, special: Special) -> Result<(), Gap> {
        match special {
            Special::Accessor => return self.accessor(member),
            Special::ImageAccessor => return self.image(member),
            Special::Annotated => {
                let position = self.parameters.len();
                self.annotated(member)?;
                let properties = properties_of(&self.evaluator.sema.types, member.ty);
                self.parameters[position].properties = properties;
            }
            Special::DynamicLocalAccessor => {
                let arguments = self.evaluator.sema.types.library_arguments(member.ty);
                let ty = self
                    .evaluator
                    .sema
                    .library("sycl::local_accessor", &arguments);
                return self.accessor(&Member {
                    ty,
                    ..member.clone()
                });
            }
            Special::WorkGroupMemory => {
                let types = &self.evaluator.sema.types;
                let element = types.innermost_element(types.type_argument(member.ty, 0));
                let pointer = self.pointer(member, element, Role::LocalMemory, AddressSpace::Local);
                self.parameters.push(pointer);
            }
            Special::Sampler => self.parameters.push(Parameter::sampler(&member.name)),
            Special::Stream => {
                let parts = Parameter::stream(&member.name, self.buffer_space(), self.target);
                self.parameters.extend(parts);
            }
        }
        Ok(())
    }

    fn image(&mut self, member: &Member) -> Result<(), Gap> {
        let (sema, ty) = (&self.evaluator.sema, member.ty);
        let unknown = |what| member.gap(&format!("is an image accessor whose {what} is not known"));
        let read_only = match sema.accessor_mode(ty).ok_or_else(|| unknown("mode"))? {
            AccessMode::Read => true,
            AccessMode::Write | AccessMode::DiscardWrite => false,
            _ => return Err(member.gap("is an image accessor that both reads and writes")),
        };
        // An array of images is passed as one image with a dimension more.
        let is_array = sema.types.value_argument(ty, 3) == Some(target::IMAGE_ARRAY);
        let dimensions = (sema.types.value_argument(ty, 1))
            .and_then(|count| u8::try_from(count).ok()?.checked_add(is_array.into()))
            .filter(|count| (1..=3).contains(count))
            .ok_or_else(|| unknown("number of dimensions"))?;
        let mut image = Parameter::image(&member.name, dimensions, read_only);
        let pixel = sema.types.element(ty);
        image.type_name = (!sema.types.is_vague(pixel)).then(|| sema.show_type(pixel));
        self.parameters.push(image);
        Ok(())
    }

    fn buffer_space(&self) -> AddressSpace {
        if self.usm_spaces {
            AddressSpace::GlobalDevice
        } else {
            AddressSpace::Global
        }
    }

    fn accessor(&mut self, member: &Member) -> Result<(), Gap> {
        let ty = member.ty;
        let unknown = |what: &str| member.gap(&format!("is an accessor whose {what} is not known"));
        let is_local = match self
            .evaluator
            .sema
            .accessor_kind(ty)
            .ok_or_else(|| unknown("target"))?
        {
            AccessorKind::Host => return Err(member.gap("is a host accessor")),
            kind => kind == AccessorKind::Local,
        };
        let dimensions = self
            .evaluator
            .sema
            .types
            .value_argument(ty, 1)
            .and_then(|count| u8::try_from(count).ok())
            .filter(|&count| count <= 3);
        let mode = self
            .evaluator
            .sema
            .accessor_mode(ty)
            .ok_or_else(|| unknown("mode"))?;
        let list = self.evaluator.sema.accessor_list(ty);
        let is_vague = |kind: &PropertyKind| {
            matches!(kind, PropertyKind::Unknown | PropertyKind::Location(None))
        };
        if matches!(list, TypeList::Unknown | TypeList::NotAList(_))
            || list.properties().iter().any(is_vague)
        {
            return Err(unknown("property list"));
        }
        let is_constant =
            self.evaluator.sema.types.value_argument(ty, 3) == Some(target::CONSTANT_BUFFER);
        let space = match (is_local, is_constant) {
            (true, _) => AddressSpace::Local,
            (_, true) => AddressSpace::Global,
            _ => self.buffer_space(),
        };
        let mut pointer = self.pointer(
            member,
            self.evaluator.sema.types.element(ty),
            Role::AccessorData,
            space,
        );
        pointer.read_only = mode == AccessMode::Read;
        pointer.no_alias = list.properties().contains(&PropertyKind::NoAlias);
        pointer.buffer_location = list
            .location()
            .map_or(Ok(-1), i32::try_from)
            .map_err(|_| unknown("location"))?;
        let is_esimd = self.is_esimd.ok_or_else(|| {
            member.gap("is an accessor, and whether the call operator is ESIMD is not known")
        })?;
        if is_esimd {
            pointer.role = if is_local {
                Role::LocalMemory
            } else {
                Role::Buffer
            };
            self.parameters.push(pointer);
            return Ok(());
        }
        pointer.no_offset = Some(list.properties().contains(&PropertyKind::NoOffset));
        let mut parts =
            pointer.into_accessor(dimensions.ok_or_else(|| unknown("number of dimensions"))?);
        parts[3].always_zero = self.facts.always_zero(&member.path);
        self.parameters.extend(parts);
        Ok(())
    }

    fn annotated(&mut self, member: &Member) -> Result<(), Gap> {
        let types = &self.evaluator.sema.types;
        let (held, arguments) = (
            types.type_argument(member.ty, 0),
            types.library_arguments(member.ty),
        );
        let list = arguments.get(1).map_or(TypeList::Absent, |list| {
            self.evaluator.sema.list_of_type(list.ty())
        });
        let is_vague = |kind: &PropertyKind| {
            matches!(
                kind,
                PropertyKind::Unknown | PropertyKind::AnnotatedLocation(None)
            )
        };
        if held.is_unknown()
            || matches!(list, TypeList::Unknown | TypeList::NotAList(_))
            || list.properties().iter().any(is_vague)
        {
            return Err(member.gap("is annotated with a type or properties that are not known"));
        }
        let is_argument = types
            .library_item(member.ty)
            .is_some_and(|item| item.name == "annotated_arg");
        if is_argument && !types.is_pointer(held) {
            return self.value(member, held, Role::Annotated);
        }
        let has = |name: &str| {
            list.properties()
                .iter()
                .any(|kind| matches!(kind, PropertyKind::Other(path) if path.ends_with(name)))
        };
        let space = match (has("usm_kind_device_key"), has("usm_kind_host_key")) {
            (true, _) if self.usm_spaces => AddressSpace::GlobalDevice,
            (_, true) if self.usm_spaces => AddressSpace::GlobalHost,
            _ => AddressSpace::Global,
        };
        self.usm_pointer(member, types.element(member.ty), Role::Annotated, space);
        let location = list.properties().iter().find_map(|kind| match kind {
            PropertyKind::AnnotatedLocation(location) => i32::try_from((*location)?).ok(),
            _ => None,
        });
        self.parameters
            .last_mut()
            .into_iter()
            .for_each(|pointer| pointer.buffer_location = location.unwrap_or(-1));
        Ok(())
    }
}
