//! The promises of the format that its types can't express.

use std::fmt;

use crate::parameter::{ACCESSOR_VALUES, INDEX_BYTES};
use crate::{AddressSpace, Class, Kernel, Kind, Launch, Parameter, Role, SCHEMA, Sidecar, Target};

const HANDLES: [Role; 2] = [Role::Image, Role::Sampler];

/// A way in which a sidecar contradicts itself or its format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inconsistency(String);

impl fmt::Display for Inconsistency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Inconsistency {}

impl Sidecar {
    /// Checks that repeated facts agree, and that each complete kernel has a whole signature:
    /// sized values, pointers with an address space, and accessors of four parts in order.
    pub fn validate(&self) -> Result<(), Inconsistency> {
        if !(1..=SCHEMA).contains(&self.schema) {
            return Err(Inconsistency(format!("unknown schema {}", self.schema)));
        }
        self.kernels.iter().try_for_each(|kernel| {
            check_kernel(kernel, self.target).map_err(|fault| {
                let place = kernel.place().replace(char::is_control, "\u{fffd}");
                Inconsistency(format!("kernel at {place}: {fault}"))
            })
        })
    }
}

fn check_kernel(kernel: &Kernel, target: Target) -> Result<(), String> {
    if !kernel.complete {
        return Ok(());
    }
    check_launch(kernel)?;
    let locations = kernel.parameters.iter().map(|p| &p.buffer_location);
    if !locations.eq(&kernel.kernel_arg_buffer_location) {
        return Err(
            "`kernel_arg_buffer_location` differs from the parameters' `buffer_location`".into(),
        );
    }
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        check_parameter(parameter, target)
            .and_then(|()| check_accessor_part(&kernel.parameters, index))
            .map_err(|fault| format!("parameter {index} ({:?}) {fault}", parameter.name))?;
    }
    Ok(())
}

fn check_launch(kernel: &Kernel) -> Result<(), String> {
    let allowed = match kernel.launch {
        Some(Launch::SingleTask) => 0..=0,
        Some(_) => 1..=3,
        None => 0..=3,
    };
    if let Some(count) = kernel.dimensions.filter(|count| !allowed.contains(count)) {
        return Err(format!("its launch can't have {count} `dimensions`"));
    }
    let extents = kernel.required_work_group_size.as_deref().unwrap_or(&[]);
    if extents.len() > 3 || extents.contains(&0) {
        return Err("`required_work_group_size` must be at most 3 extents, none of them 0".into());
    }
    Ok(())
}

fn check_parameter(parameter: &Parameter, target: Target) -> Result<(), String> {
    match (parameter.kind, parameter.role) {
        (Kind::Pointer, role) if ACCESSOR_VALUES.contains(&role) || HANDLES.contains(&role) => {
            Err("is a pointer, but has the role of a value".into())
        }
        (
            Kind::Value,
            Role::AccessorData | Role::SpecializationConstants | Role::Buffer | Role::LocalMemory,
        ) => Err("is a value, but has the role of a pointer".into()),
        (Kind::Pointer, _) => check_pointer(parameter, target),
        (Kind::Value, _) => check_value(parameter),
    }
}

fn check_pointer(pointer: &Parameter, target: Target) -> Result<(), String> {
    let Some(space) = pointer.address_space else {
        return Err("is a pointer with no `address_space`".into());
    };
    if let Role::Buffer | Role::LocalMemory = pointer.role
        && (pointer.role == Role::LocalMemory) != (space == AddressSpace::Local)
    {
        return Err(format!("can't point into {space} memory in its role"));
    }
    let number = space.number(target);
    if pointer.address_space_number != Some(number) {
        return Err(format!(
            "needs the `address_space_number` {number}, which is {space} on {target}"
        ));
    }
    Ok(())
}

fn check_value(value: &Parameter) -> Result<(), String> {
    if value.address_space.is_some() || value.address_space_number.is_some() {
        return Err("is a value with an address space".into());
    }
    if value.size.is_none() {
        return Err("is a value with no `size`".into());
    }
    if HANDLES.contains(&value.role) != (value.class == Some(Class::Opaque)) {
        return Err(
            "must have the `class` opaque if it is an image or a sampler, and only then".into(),
        );
    }
    if value.role == Role::Image && !matches!(value.dimensions, Some(1..=3)) {
        return Err("is an image without `dimensions` from 1 to 3".into());
    }
    if value.constant.is_some() && value.constant_bits().is_none() {
        return Err("has a `constant` that is no value of its `class` and `size`".into());
    }
    let leaves_value = |offset: &u64| Some(offset.saturating_add(INDEX_BYTES)) > value.size;
    if value.pointer_offsets.iter().flatten().any(leaves_value) {
        return Err("has `pointer_offsets` beyond its `size`".into());
    }
    match value.alignment {
        Some(bytes) if !bytes.is_power_of_two() => Err(format!(
            "has the `alignment` {bytes}, which is no power of two"
        )),
        _ => Ok(()),
    }
}

fn check_accessor_part(parameters: &[Parameter], index: usize) -> Result<(), String> {
    let role_at = |index: usize| parameters.get(index).map(|parameter| parameter.role);
    let role = role_at(index);
    if let Some(position) = ACCESSOR_VALUES.iter().position(|&part| Some(part) == role) {
        let data = index.checked_sub(position + 1).and_then(role_at);
        if data != Some(Role::AccessorData) {
            return Err("is part of an accessor, but follows no `accessor-data`".into());
        }
    }
    match parameters.get(index..) {
        Some([data, rest @ ..]) if data.role == Role::AccessorData => check_accessor(data, rest),
        _ => Ok(()),
    }
}

fn check_accessor(data: &Parameter, rest: &[Parameter]) -> Result<(), String> {
    let Some(values) = rest
        .first_chunk::<3>()
        .filter(|values| values.each_ref().map(|value| value.role) == ACCESSOR_VALUES)
    else {
        return Err("is not followed by its range, memory range and offset".into());
    };
    let has_dimensions = |dimensions: u8| {
        let size = INDEX_BYTES * u64::from(dimensions.max(1));
        data.dimensions.is_none_or(|stated| stated == dimensions)
            && values.iter().all(|value| value.size == Some(size))
    };
    if !(0..=3).any(has_dimensions) {
        return Err("has ranges whose sizes don't fit its dimensions".into());
    }
    Ok(())
}
