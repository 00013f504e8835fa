//! What the template arguments of an accessor or a property list say.

use syclcheck_graph::*;

use super::Tables;
use super::types::Type;
use crate::library::{Class, mode, target};

impl Tables<'_> {
    pub fn accessor_kind(&self, ty: Type) -> Option<AccessorKind> {
        match (
            self.types.library_class(ty)?,
            self.types.value_argument(ty, 3),
        ) {
            (Class::HostAccessor, _) | (Class::Accessor, Some(target::HOST_BUFFER)) => {
                Some(AccessorKind::Host)
            }
            (Class::LocalAccessor, _) | (Class::Accessor, Some(target::LOCAL)) => {
                Some(AccessorKind::Local)
            }
            (Class::Accessor, Some(target::HOST_TASK)) => Some(AccessorKind::HostTask),
            (Class::Accessor, Some(target::DEVICE | target::CONSTANT_BUFFER)) => {
                Some(AccessorKind::Device)
            }
            _ => None,
        }
    }

    pub fn accessor_mode(&self, ty: Type) -> Option<AccessMode> {
        use AccessMode::*;
        if self.types.library_class(ty) == Some(Class::LocalAccessor) {
            return Some(ReadWrite);
        }
        let position = usize::try_from(self.types.value_argument(ty, 2)? - mode::READ).ok()?;
        [
            Read,
            Write,
            ReadWrite,
            DiscardWrite,
            DiscardReadWrite,
            Atomic,
        ]
        .get(position)
        .copied()
    }

    pub fn accessor_list(&self, ty: Type) -> TypeList {
        match self.types.library_class(ty) {
            Some(Class::Accessor) => self.list_of_type(self.types.type_argument(ty, 5)),
            _ => TypeList::Absent,
        }
    }

    pub fn property_of_type(&self, ty: Type) -> PropertyKind {
        let Some(item) = self
            .types
            .library_item(ty)
            .filter(|_| self.types.library_class(ty) == Some(Class::Property))
        else {
            return PropertyKind::Unknown;
        };
        let number = self.types.value_argument(ty, 0);
        match item.name {
            "no_init" => PropertyKind::NoInit,
            "no_alias" => PropertyKind::NoAlias,
            "no_offset" => PropertyKind::NoOffset,
            "buffer_location" if item.namespace.ends_with("usm") => PropertyKind::UsmLocation(None),
            "buffer_location" => PropertyKind::Location(
                number.filter(|_| self.types.library_arguments(ty).len() == 1),
            ),
            "buffer_location_key" => PropertyKind::AnnotatedLocation(number),
            _ => PropertyKind::Other(item.path().trim_start_matches("sycl::")),
        }
    }

    /// The properties in an `accessor_property_list` or `properties` type.
    pub fn list_of_type(&self, ty: Type) -> TypeList {
        match self.types.library_class(ty) {
            Some(Class::AccessorPropertyList | Class::Properties) => {
                let arguments = self.types.library_arguments(ty);
                let properties: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.property_of_type(argument.ty()))
                    .collect();
                if properties.is_empty() {
                    TypeList::Absent
                } else {
                    TypeList::List(properties)
                }
            }
            _ if ty.is_unknown() => TypeList::Unknown,
            _ => TypeList::NotAList(self.show_type(ty)),
        }
    }
}
