//! The type and attributes of each parameter, as Clang lowers it for the target.

use syclcheck_metadata::{
    Allocation, Class, Kind, NO_LOCATION, Parameter, Properties, ReadWriteMode, Role, Target,
};

use crate::types::Type;

/// All that stands before the parameter's name. `is_restrict` is the kernel's.
pub fn declaration(
    parameter: &Parameter,
    target: Target,
    is_restrict: bool,
) -> Result<String, String> {
    let typed = match (parameter.kind, parameter.address_space_number) {
        (Kind::Pointer, Some(space)) => pointer(parameter, space, is_restrict),
        _ => value(parameter, Type::of_value(parameter)?, target)
            .map_err(|fault| format!("`{}` {fault}", parameter.name))?,
    };
    Ok(typed + &annotations(parameter))
}

fn pointer(parameter: &Parameter, space: u32, is_restrict: bool) -> String {
    let is_unaliased = parameter.properties.as_ref().is_some_and(|it| it.unaliased);
    let no_alias = match parameter.no_alias || is_unaliased || is_restrict {
        true => " noalias",
        false => "",
    };
    let read_only = if parameter.read_only { " readonly" } else { "" };
    format!("ptr addrspace({space}){no_alias}{read_only}")
}

fn value(parameter: &Parameter, of: Type, target: Target) -> Result<String, &'static str> {
    let class = of
        .class
        .ok_or("is not known to be a scalar or an aggregate")?;
    match (class, target) {
        (Class::Opaque, Target::Spir64 | Target::Spir64Fpga) => Ok(handle(parameter)),
        (Class::Opaque, _) => Err("is an image or a sampler, whose type is known only for SPIR"),
        (Class::Aggregate, Target::Amdgcn) => amd_aggregate(parameter, of),
        (Class::Aggregate, _) => {
            let by_value = format!("ptr byval([{} x i8])", of.size);
            match (of.alignment, target) {
                (Some(align), _) => Ok(format!("{by_value} align {align}")),
                (None, Target::Spir64 | Target::Spir64Fpga) => Ok(by_value),
                (None, _) => Err(NO_ALIGNMENT),
            }
        }
        // AMD's kernels read their arguments from memory, where nothing is extended.
        (_, Target::Amdgcn) => scalar(class, of.size),
        // DPC++ gives only a SPIR kernel its `bool` in memory form.
        (Class::Bool, Target::Spir64 | Target::Spir64Fpga) if of.size == 1 => Ok("i8".into()),
        (Class::Signed, _) if of.size < 4 => Ok(scalar(class, of.size)? + " signext"),
        (Class::Unsigned | Class::Bool | Class::BoolEnum, _) if of.size < 4 => {
            Ok(scalar(class, of.size)? + " zeroext")
        }
        _ => scalar(class, of.size),
    }
}

fn handle(parameter: &Parameter) -> String {
    match (parameter.role, parameter.dimensions) {
        (Role::Image, Some(dimensions)) => {
            let (shape, access) = (dimensions - 1, u8::from(!parameter.read_only));
            format!("target(\"spirv.Image\", void, {shape}, 0, 0, 0, 0, 0, {access})")
        }
        _ => "target(\"spirv.Sampler\")".into(),
    }
}

const NO_ALIGNMENT: &str = "has no known alignment, which decides its place among the arguments";

fn scalar(class: Class, size: u64) -> Result<String, &'static str> {
    Ok(match (class, size) {
        (Class::Bool | Class::BoolEnum, 1) => "i1".into(),
        (Class::Signed | Class::Unsigned, 1 | 2 | 4 | 8 | 16) => format!("i{}", size * 8),
        (Class::Float, 2) => "half".into(),
        (Class::Float, 4) => "float".into(),
        (Class::Float, 8) => "double".into(),
        _ => return Err("is a scalar of a size that devices don't have"),
    })
}

/// An aggregate that consists of a single number or pointer is passed as that number or pointer.
fn amd_aggregate(parameter: &Parameter, of: Type) -> Result<String, &'static str> {
    let is_index = !matches!(parameter.role, Role::Capture | Role::Annotated);
    match (of.size, parameter.unwrapped_class) {
        (8, _) if is_index => Ok("i64".into()),
        (8, _) if parameter.pointer_offsets.as_deref() == Some(&[0]) => {
            Ok("ptr addrspace(1)".into())
        }
        (size, Some(class)) if class != Class::Aggregate => scalar(class, size),
        // `amdgpu_kernel` forbids `byval`: its arguments lie in constant memory.
        (size, _) => {
            let align = of.alignment.ok_or(NO_ALIGNMENT)?;
            Ok(format!(
                "ptr addrspace(4) byref([{size} x i8]) align {align}"
            ))
        }
    }
}

/// The string attributes that DPC++ makes of an annotated parameter's properties.
fn annotations(parameter: &Parameter) -> String {
    if parameter.role != Role::Annotated {
        return String::new();
    }
    let none = Properties::default();
    let given = parameter.properties.as_ref().unwrap_or(&none);
    let location = Some(parameter.buffer_location).filter(|&index| index != NO_LOCATION);
    let mode = position(given.read_write_mode, &MODES);
    let number = |value: Option<u32>| value.map(|value| format!("=\"{value}\""));
    let flag = |is_set: bool| is_set.then(String::new);
    let all = [
        ("alignment", number(given.alignment)),
        ("awidth", number(given.awidth)),
        ("buffer-location", location.map(|it| format!("=\"{it}\""))),
        ("conduit", flag(given.conduit)),
        ("dwidth", number(given.dwidth)),
        ("latency", number(given.latency)),
        ("maxburst", number(given.maxburst)),
        ("read-write-mode", number(mode)),
        ("register-map", flag(given.register_map)),
        ("stable", flag(given.stable)),
        ("unaliased", flag(given.unaliased)),
        ("usm-kind", number(position(given.usm_kind, &USM_KINDS))),
        ("wait-request", number(given.wait_request.map(u32::from))),
    ];
    let spell = |(name, value): (&str, Option<String>)| Some(format!(" \"sycl-{name}\"{}", value?));
    all.into_iter().filter_map(spell).collect()
}

// In the order of DPC++'s enumerators.
const MODES: [ReadWriteMode; 3] = [
    ReadWriteMode::Read,
    ReadWriteMode::Write,
    ReadWriteMode::ReadWrite,
];
const USM_KINDS: [Allocation; 3] = [Allocation::Host, Allocation::Device, Allocation::Shared];

fn position<T: PartialEq>(value: Option<T>, all: &[T]) -> Option<u32> {
    let value = value?;
    (0..).zip(all).find(|(_, it)| **it == value).map(|it| it.0)
}
