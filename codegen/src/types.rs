//! What a sidecar proves about the type of a value or of a pointer's elements.

use syclcheck_metadata::{Class, Parameter, Role};

/// Far above any device's limit, and below what LLVM and Rust can lay out.
const MAX_SIZE: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Type {
    /// `None` where only the size is known.
    pub class: Option<Class>,
    /// In bytes.
    pub size: u64,
    pub alignment: Option<u64>,
}

impl Type {
    pub fn of_value(value: &Parameter) -> Result<Self, String> {
        let name = &value.name;
        let Some(size @ 1..=MAX_SIZE) = value.size else {
            return Err(format!("`{name}` has a size that no device can pass"));
        };
        if value.alignment.is_some_and(|bytes| bytes > MAX_SIZE) {
            return Err(format!("`{name}` has an alignment that no device can pass"));
        }
        if let Role::AccessorRange | Role::AccessorMemoryRange | Role::AccessorOffset = value.role {
            return Ok(Self {
                class: Some(Class::Aggregate),
                size,
                alignment: value.alignment.or(Some(8)),
            });
        }
        let built_in = built_in(value).filter(|&(_, bytes)| bytes == size);
        let too_odd_for_scalar = !size.is_power_of_two() || size > 16;
        let class = value.class.or(built_in.map(|(class, _)| class));
        Ok(Self {
            class: class.or(too_odd_for_scalar.then_some(Class::Aggregate)),
            size,
            alignment: value.alignment,
        })
    }

    /// `None` for `void`, and where the sidecar doesn't say.
    pub fn of_element(pointer: &Parameter) -> Option<Self> {
        let (class, size) = match pointer.element_size {
            Some(size) => (pointer.element_class, size),
            None => built_in(pointer).map(|(class, size)| (Some(class), size))?,
        };
        (1..=MAX_SIZE).contains(&size).then_some(Self {
            class,
            size,
            alignment: None,
        })
    }
}

/// `class` and `element_size` are optional, but a keyword can mean only one type.
/// Only the size of `long` depends on the host.
fn built_in(parameter: &Parameter) -> Option<(Class, u64)> {
    let name = parameter.type_name.as_deref()?;
    Some(match name.strip_prefix("const ").unwrap_or(name) {
        "bool" => (Class::Bool, 1),
        "char" | "signed char" => (Class::Signed, 1),
        "unsigned char" => (Class::Unsigned, 1),
        "short" => (Class::Signed, 2),
        "unsigned short" => (Class::Unsigned, 2),
        "int" => (Class::Signed, 4),
        "unsigned" | "unsigned int" => (Class::Unsigned, 4),
        "long long" => (Class::Signed, 8),
        "unsigned long long" => (Class::Unsigned, 8),
        "long" => (Class::Signed, parameter.size?),
        "unsigned long" => (Class::Unsigned, parameter.size?),
        "float" => (Class::Float, 4),
        "double" => (Class::Float, 8),
        _ => return None,
    })
}
