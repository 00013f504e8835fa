//! Groups a kernel's parameters into the values that a user passes.

use syclcheck_metadata::{AddressSpace, Class, Kind, Parameter, Role, Target};

use crate::names::{self, Scope};
use crate::types::Type;

pub struct Field<'a> {
    pub name: String,
    pub rust_type: String,
    /// What it is, as the subject of a sentence.
    pub noun: &'static str,
    pub first: &'a Parameter,
    /// `first` and those that follow it.
    pub parameters: &'a [Parameter],
}

impl Field<'_> {
    /// The binding passes a constant by itself, so the struct has no field for it.
    pub fn is_given(&self) -> bool {
        self.first.constant_bits().is_none()
    }

    pub fn borrows(&self) -> bool {
        self.rust_type.contains("'a")
    }
}

struct Shape {
    rust_type: String,
    noun: &'static str,
    parameter_count: usize,
}

pub fn group(mut rest: &[Parameter]) -> Result<Vec<Field<'_>>, String> {
    let mut scope = Scope::default();
    let mut fields = Vec::new();
    while let Some(first) = rest.first() {
        let unfit = || format!("`{}` has no form that OpenCL can pass", first.name);
        let shape = shape(first, rest)?.ok_or_else(unfit)?;
        let split = rest.split_at_checked(shape.parameter_count);
        let (parameters, after) = split.ok_or_else(unfit)?;
        fields.push(Field {
            name: scope.claim(&names::field(first), "_"),
            rust_type: shape.rust_type,
            noun: shape.noun,
            first,
            parameters,
        });
        rest = after;
    }
    Ok(fields)
}

/// The capture that starts at `first`, the first of `rest`.
fn shape(first: &Parameter, rest: &[Parameter]) -> Result<Option<Shape>, String> {
    use AddressSpace::{Constant, Global, GlobalDevice, GlobalHost, Local};

    let element = || Type::of_element(first).map_or("capture::Unknown".into(), rust_type);
    let range_size = rest.get(1).and_then(|range| range.size);
    let dimensions = range_size.unwrap_or_default() / 8;
    let (rust_type, noun, parameter_count) = match (first.role, first.address_space) {
        (Role::Stream, _) if starts_with_stream(rest) => {
            ("capture::Stream<'a>".into(), "stream", STREAM_PARAMETERS)
        }
        (Role::Stream, _) => return Ok(None),
        (Role::Image, _) => ("capture::Image<'a>".into(), "image", 1),
        (Role::Sampler, _) => ("capture::Sampler<'a>".into(), "sampler", 1),
        (Role::LocalMemory, _) => {
            let memory = format!("capture::LocalMemory<{}>", element());
            (memory, "local memory", 1)
        }
        (_, None) if first.kind == Kind::Value => (rust_type(Type::of_value(first)?), "value", 1),
        (Role::AccessorData, Some(Local)) => {
            let accessor = format!("capture::LocalAccessor<{}, {dimensions}>", element());
            (accessor, "local accessor", 4)
        }
        (Role::AccessorData, Some(Global | GlobalDevice | GlobalHost | Constant)) => {
            let accessor = format!("capture::Accessor<'a, {}, {dimensions}>", element());
            (accessor, "accessor", 4)
        }
        (_, Some(Global | GlobalDevice | GlobalHost | Constant)) => {
            (format!("capture::Pointer<'a, {}>", element()), "pointer", 1)
        }
        _ => return Ok(None),
    };
    Ok(Some(Shape {
        rust_type,
        noun,
        parameter_count,
    }))
}

const STREAM_PARAMETERS: usize = 13;

fn starts_with_stream(parameters: &[Parameter]) -> bool {
    let outline = |parameter: &Parameter| (parameter.role, parameter.kind, parameter.size);
    let stream = Parameter::stream("", AddressSpace::Global, Target::default());
    let found = parameters.iter().take(STREAM_PARAMETERS);
    found.map(outline).eq(stream.iter().map(outline))
}

/// OpenCL copies a value's bytes, so a type without a Rust twin needs only its size.
fn rust_type(of: Type) -> String {
    let bits = of.size * 8;
    match (of.class, of.size) {
        (Some(Class::Bool | Class::BoolEnum), 1) => "bool".into(),
        (Some(Class::Signed), 1 | 2 | 4 | 8) => format!("i{bits}"),
        (Some(Class::Unsigned), 1 | 2 | 4 | 8) => format!("u{bits}"),
        (Some(Class::Float), 4 | 8) => format!("f{bits}"),
        (_, size) => format!("capture::Bytes<{size}>"),
    }
}
