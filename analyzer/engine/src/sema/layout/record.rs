//! A class as an ABI sees it.

use super::Layout;
use crate::sema::types::Type;

/// Objects of empty classes, each with its offset. Two of one type can't share an address.
pub type EmptyParts = Vec<(Type, u64)>;

#[derive(Clone, Copy, Default)]
pub struct Record<'r> {
    pub bases: &'r [Base],
    pub fields: &'r [Field],
    /// For each base, then each field: the empty objects near its start, or none where they are not
    /// known. The list is left empty where no two parts can collide.
    pub empty_parts: &'r [Option<EmptyParts>],
    pub is_union: bool,
    /// The class is POD by the C++03 definition.
    pub is_plain: bool,
    /// The class has the `packed` attribute.
    pub is_packed: bool,
    /// From `#pragma pack`.
    pub own_packing: Option<u64>,
    /// From `-fpack-struct`.
    pub default_packing: Option<u64>,
    /// From `alignas`.
    pub requested_alignment: Option<u64>,
}

impl<'r> Record<'r> {
    pub fn plain(fields: &'r [Field]) -> Self {
        Record {
            fields,
            is_plain: true,
            ..Record::default()
        }
    }
}

#[derive(Clone, Copy)]
pub struct Base {
    pub layout: Layout,
    pub has_bases: bool,
    pub is_librarys: bool,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub layout: Layout,
    pub bit_width: Option<u64>,
    pub is_named: bool,
    /// The field has `no_unique_address`, and so is placed like a base.
    pub may_overlap: bool,
    /// The field is packed by its own attribute, or by its class's if the ABI applies that to it.
    pub is_packed: bool,
    /// From `alignas`.
    pub requested_alignment: Option<u64>,
}

impl From<Layout> for Field {
    fn from(layout: Layout) -> Field {
        Field {
            layout,
            bit_width: None,
            is_named: true,
            may_overlap: false,
            is_packed: false,
            requested_alignment: None,
        }
    }
}
