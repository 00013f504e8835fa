//! The properties in the type of an `annotated_arg` or `annotated_ptr`.

use syclcheck_metadata::{Allocation, Properties, ReadWriteMode};

use crate::library::Class;
use crate::sema::types::{Type, Types};

/// `None` unless each property and its value is known.
pub fn properties_of(types: &Types, annotated: Type) -> Option<Properties> {
    let mut found = Properties::default();
    let Some(list) = types.library_arguments(annotated).get(1).map(|it| it.ty()) else {
        return Some(found);
    };
    (types.library_class(list)? == Class::Properties).then_some(())?;
    for property in types.library_arguments(list).iter().map(|it| it.ty()) {
        let number = || u32::try_from(types.value_argument(property, 0)?).ok();
        match types.library_item(property)?.name.strip_suffix("_key")? {
            "buffer_location" => {}
            "alignment" => found.alignment = Some(number()?),
            "awidth" => found.awidth = Some(number()?),
            "dwidth" => found.dwidth = Some(number()?),
            "latency" => found.latency = Some(number()?),
            "maxburst" => found.maxburst = Some(number()?),
            "read_write_mode" => found.read_write_mode = Some(*MODES.get(number()? as usize)?),
            "read_write_mode_read" => found.read_write_mode = Some(ReadWriteMode::Read),
            "read_write_mode_write" => found.read_write_mode = Some(ReadWriteMode::Write),
            "read_write_mode_readwrite" => found.read_write_mode = Some(ReadWriteMode::ReadWrite),
            "wait_request" => found.wait_request = Some(number().filter(|&it| it <= 1)? == 1),
            "wait_request_requested" => found.wait_request = Some(true),
            "wait_request_not_requested" => found.wait_request = Some(false),
            "usm_kind_device" => found.usm_kind = Some(Allocation::Device),
            "usm_kind_host" => found.usm_kind = Some(Allocation::Host),
            "usm_kind_shared" => found.usm_kind = Some(Allocation::Shared),
            "conduit" => found.conduit = true,
            "register_map" => found.register_map = true,
            "stable" => found.stable = true,
            "unaliased" => found.unaliased = true,
            _ => return None,
        }
    }
    Some(found)
}

/// In the order of `read_write_mode_enum`.
const MODES: [ReadWriteMode; 3] = [
    ReadWriteMode::Read,
    ReadWriteMode::Write,
    ReadWriteMode::ReadWrite,
];
