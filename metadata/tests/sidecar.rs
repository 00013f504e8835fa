//! The files in `fixtures` were released: they are never edited, and must always open.

use serde_json::{Value, json};
use syclcheck_metadata::{
    AddressSpace, Allocation, Class, Kernel, MAX_BYTES, Parameter, Role, Sidecar, Target,
};

const MINIMAL: &str = include_str!("fixtures/schema-1-minimal.json");
const FULL: &str = include_str!("fixtures/schema-1.json");

/// Every role and every field of the released files.
fn full() -> Sidecar {
    let target = Target::Spir64Fpga;
    let pointer = |name, role, space| Parameter::pointer(name, role, space, target);

    let mut data = pointer("tile", Role::AccessorData, AddressSpace::GlobalDevice);
    data.path = Some("pair.tile".into());
    data.type_name = Some("float".into());
    (data.element_class, data.element_size) = (Some(Class::Float), Some(4));
    (data.read_only, data.no_alias, data.buffer_location) = (true, true, 2);
    let mut accessor = data.into_accessor(2);
    accessor[3].always_zero = Some(true);
    let mut annotated = pointer("out", Role::Annotated, AddressSpace::GlobalHost);
    annotated.allocation = Some(Allocation::Host);

    let mut parameters = accessor.to_vec();
    parameters.push(annotated);
    parameters.push(pointer("raw", Role::Usm, AddressSpace::Global));
    parameters.push(Parameter::value("on", Role::Capture, Class::Bool, 1, 1));
    parameters.extend(Parameter::stream("log", AddressSpace::GlobalDevice, target));
    parameters.push(pointer(
        "_specialization_constants_buffer",
        Role::SpecializationConstants,
        AddressSpace::Global,
    ));

    let mut kernels = [
        Kernel::complete(parameters),
        Kernel::incomplete("a reduction"),
    ];
    (kernels[0].name, kernels[0].symbol) = (Some("All".into()), Some("_ZTS3All".into()));
    for (kernel, line) in kernels.iter_mut().zip([3, 9]) {
        (kernel.file, kernel.line, kernel.column) = ("src/k.hpp".into(), line, 5);
        kernel.units = vec!["src/a.cpp".into(), "src/b.cpp".into()];
    }
    Sidecar::new(target, kernels.to_vec())
}

fn refusal(json: &str) -> String {
    Sidecar::from_json(json).unwrap_err().to_string()
}

fn minimal_with(edit: impl FnOnce(&mut Value)) -> String {
    let mut sidecar: Value = serde_json::from_str(MINIMAL).unwrap();
    edit(&mut sidecar["kernels"][0]);
    sidecar.to_string()
}

#[test]
fn schema_1_files_open() {
    assert_eq!(Sidecar::from_json(FULL).unwrap().kernels, full().kernels);
    let minimal = Sidecar::from_json(MINIMAL).unwrap();
    let data = &minimal.kernels[0].parameters[0];
    assert_eq!((data.buffer_location, data.read_only), (1, true));
    assert_eq!(data.address_space, Some(AddressSpace::Global));
}

#[test]
fn what_is_written_reads_back() {
    assert_eq!(Sidecar::from_json(&full().to_json()).unwrap(), full());
}

#[test]
fn images_samplers_and_lone_pointers_read_back_and_are_checked() {
    let pointer = |role, space| Parameter::pointer("p", role, space, Target::Spir64);
    let written = |parameters| Sidecar::new(Target::Spir64, vec![Kernel::complete(parameters)]);
    let sidecar = written(vec![
        Parameter::image("in", 2, true),
        Parameter::sampler("nearest"),
        pointer(Role::Buffer, AddressSpace::Global),
        pointer(Role::LocalMemory, AddressSpace::Local),
    ]);
    assert_eq!(Sidecar::from_json(&sidecar.to_json()).unwrap(), sidecar);
    for (parameter, message) in [
        (Parameter::image("in", 0, true), "without `dimensions`"),
        (pointer(Role::Buffer, AddressSpace::Local), "into local"),
        (
            pointer(Role::LocalMemory, AddressSpace::Global),
            "into global",
        ),
        (
            pointer(Role::Sampler, AddressSpace::Global),
            "role of a value",
        ),
        (
            Parameter::value("v", Role::Capture, Class::Opaque, 8, 8),
            "`class` opaque",
        ),
    ] {
        let error = refusal(&written(vec![parameter]).to_json());
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn unproved_facts_are_null_only_where_they_apply() {
    let json: Value = serde_json::from_str(&full().to_json()).unwrap();
    let parameters = &json["kernels"][0]["parameters"];
    assert_eq!(parameters[5].get("allocation"), Some(&Value::Null));
    assert_eq!(parameters[5].get("no_alias"), Some(&json!(false)));
    assert_eq!(parameters[0].get("allocation"), None);
    assert_eq!(parameters[1].get("always_zero"), None);
    assert_eq!(parameters[1].get("read_only"), None);
    assert_eq!(json["kernels"][1].get("symbol"), Some(&Value::Null));
}

#[test]
fn names_are_the_spellings_in_the_file() {
    for parameter in &full().kernels[0].parameters {
        assert_eq!(json!(parameter.role), parameter.role.name());
        let space = parameter.address_space;
        assert_eq!(json!(space), json!(space.map(AddressSpace::name)));
    }
    for &target in Target::ALL {
        assert_eq!(json!(target), target.name());
        assert_eq!(target.name().parse(), Ok(target));
    }
    let error = "x86".parse::<Target>().unwrap_err().to_string();
    assert!(error.contains("`x86`") && error.contains("spir64_fpga"));
}

#[test]
fn address_spaces_are_numbered_as_in_llvm() {
    use AddressSpace::*;
    let spaces = [
        Private,
        Global,
        Constant,
        Local,
        Generic,
        GlobalDevice,
        GlobalHost,
    ];
    let numbers = |target| spaces.map(|space| space.number(target));
    assert_eq!(numbers(Target::Spir64), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(numbers(Target::Spir64Fpga), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(numbers(Target::Nvptx64), [0, 1, 4, 3, 0, 1, 1]);
    assert_eq!(numbers(Target::Amdgcn), [5, 1, 4, 3, 0, 1, 1]);
}

#[test]
fn unknown_fields_and_a_byte_order_mark_are_ignored() {
    let extended = minimal_with(|kernel| kernel["parameters"][0]["later"] = json!([{}]));
    let read = Sidecar::from_json(&format!("\u{feff}{extended}")).unwrap();
    assert_eq!(read, Sidecar::from_json(MINIMAL).unwrap());
}

#[test]
fn a_newer_schema_is_refused_whatever_its_shape() {
    let error = Sidecar::from_json(r#"{"kernels": 7, "schema": 99}"#).unwrap_err();
    assert_eq!(error.newer_schema(), Some(99));
    assert!(error.to_string().contains("schema 99, newer"), "{error}");
}

#[test]
fn other_files_are_refused() {
    let deep = format!("{{\"schema\": {}", "[".repeat(100_000));
    for (json, message) in [
        (" \n", "is empty"),
        ("int main() {}", "not a sidecar"),
        (r#"[1, "spir64", []]"#, "not a sidecar"),
        (r#"{"diagnostics": []}"#, "not a sidecar"),
        (r#"{"schema": "1"}"#, "not a sidecar"),
        (r#"{"schema": 1}"#, "missing field `target`"),
        (r#"{"schema": 1, "target": "x86"}"#, "unknown variant `x86`"),
        (
            r#"{"schema": 0, "target": "spir64", "kernels": []}"#,
            "unknown schema 0",
        ),
        (&format!("{MINIMAL}{MINIMAL}"), "trailing characters"),
        (&deep, "recursion limit"),
    ] {
        assert!(refusal(json).contains(message), "{}", refusal(json));
    }
}

#[test]
fn every_truncation_is_refused() {
    for length in 1..MINIMAL.trim_end().len() {
        let message = refusal(&MINIMAL[..length]);
        assert!(message.starts_with("the sidecar is"), "{message}");
    }
    assert!(refusal(&MINIMAL[..100]).contains("cut short"));
}

#[test]
fn contradictions_are_refused_with_their_place() {
    for (index, field, value, message) in [
        (
            0,
            "buffer_location",
            json!(2),
            "`kernel_arg_buffer_location` differs",
        ),
        (0, "address_space", json!(null), "no `address_space`"),
        (
            0,
            "address_space_number",
            json!(3),
            "1, which is global on spir64",
        ),
        (0, "kind", json!("value"), "role of a pointer"),
        (0, "role", json!("usm"), "follows no `accessor-data`"),
        (0, "dimensions", json!(2), "don't fit its dimensions"),
        (1, "kind", json!("pointer"), "role of a value"),
        (2, "size", json!(16), "don't fit its dimensions"),
        (3, "role", json!("capture"), "not followed by its range"),
        (
            4,
            "size",
            json!(null),
            "parameter 4 (\"k\") is a value with no `size`",
        ),
        (4, "alignment", json!(3), "no power of two"),
        (
            4,
            "address_space",
            json!("local"),
            "value with an address space",
        ),
    ] {
        let error = refusal(&minimal_with(|k| k["parameters"][index][field] = value));
        assert!(error.contains(message), "{error}");
        assert!(error.contains("src/a.cpp:7:42"), "{error}");
    }
}

#[test]
fn an_endless_stream_is_refused() {
    let error = Sidecar::from_reader(std::io::repeat(b' ')).unwrap_err();
    let limit = format!("larger than {} MiB", MAX_BYTES >> 20);
    assert!(error.to_string().contains(&limit), "{error}");
}

#[test]
fn errors_name_the_file() {
    let error = Sidecar::read("missing.json").unwrap_err().to_string();
    assert!(error.starts_with("missing.json: can't read"), "{error}");
    let error = Sidecar::read("Cargo.toml").unwrap_err().to_string();
    assert!(error.starts_with("Cargo.toml: not a sidecar"), "{error}");
}

#[test]
fn a_file_from_before_the_launch_facts_has_them_all_null() {
    let json = json!(Sidecar::from_json(FULL).unwrap().kernels[0]);
    let parameters = &json["parameters"];
    for (owner, field) in [
        (&json, "launch"),
        (&json, "dimensions"),
        (&json, "required_work_group_size"),
        (&json, "required_sub_group_size"),
        (&parameters[0], "no_offset"),
        (&parameters[4], "properties"),
        (&parameters[6], "constant"),
    ] {
        assert_eq!(owner.get(field), Some(&Value::Null), "{field}");
    }
}

#[test]
fn launch_facts_that_can_not_hold_are_refused() {
    for (pointer, field, value) in [
        ("", "dimensions", json!(4)),
        ("", "required_work_group_size", json!([1, 0])),
        ("", "required_work_group_size", json!([1, 1, 1, 1])),
        ("/parameters/4", "constant", json!("many")),
        ("/parameters/4", "pointer_offsets", json!([0])),
        ("/parameters/1", "pointer_offsets", json!([u64::MAX])),
    ] {
        let json = minimal_with(|kernel| kernel.pointer_mut(pointer).unwrap()[field] = value);
        assert!(refusal(&json).contains(field), "{field}");
    }
}

#[test]
fn a_constant_has_the_bits_of_its_class_and_size() {
    for (class, size, text, bits) in [
        (Class::Signed, 1, "-128", Some(0x80)),
        (Class::Signed, 1, "128", None),
        (Class::Signed, 8, "-1", Some(u64::MAX)),
        (Class::Unsigned, 2, "-1", None),
        (Class::Unsigned, 8, "18446744073709551615", Some(u64::MAX)),
        (Class::Bool, 1, "true", Some(1)),
        (Class::Float, 4, "0.4", Some(0x3ecc_cccd)),
        (Class::Float, 8, "-0.0", Some(1 << 63)),
        (Class::Aggregate, 4, "1", None),
    ] {
        let mut value = Parameter::value("k", Role::Capture, class, size, size);
        value.constant = Some(text.into());
        assert_eq!(value.constant_bits(), bits, "{text}");
    }
}
