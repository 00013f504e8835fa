//! Sizes and alignments, as the data model has them.

mod itanium;
mod microsoft;
mod record;

use rustc_hash::FxHashSet;
use syclcheck_front::data_model::{Abi, Changes, StandardLibrary};
use syclcheck_front::syntax::ast::{self, LayoutAttributes};

use super::entities::{ClassBody, ClassId};
use super::scope::ScopeId;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema};
use crate::ledger::Metered;
use crate::library::{Class, Item, Kind};
use record::{Base, EmptyParts, Field, Record};

/// A class whose empty bases cover more bytes or objects than this has no known layout.
const MAX_EMPTY_REACH: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// Where a derived class's members may start: short of `size` where tail padding is reused.
    data_size: u64,
    /// The type has an empty member or base, which may not share its address with another of its
    /// type.
    has_empty_part: bool,
    /// In Microsoft's ABI, the alignment that `alignas` requests anywhere in the type, which no
    /// packing lowers.
    required_alignment: u64,
    /// In Microsoft's ABI: the class itself has `alignas`.
    has_alignas: bool,
}

impl Layout {
    fn plain(size: u64, alignment: u64) -> Layout {
        Layout {
            size,
            alignment,
            data_size: size,
            has_empty_part: false,
            ..Layout::EMPTY
        }
    }

    fn scalar(size: u64) -> Layout {
        Layout::plain(size, size)
    }

    const EMPTY: Layout = Layout {
        size: 1,
        alignment: 1,
        data_size: 0,
        has_empty_part: true,
        required_alignment: 1,
        has_alignas: false,
    };

    pub fn is_empty(self) -> bool {
        self.data_size == 0
    }

    fn repeated(self, count: u64) -> Option<Layout> {
        let size = self.size.checked_mul(count)?;
        Some(Layout {
            size,
            data_size: size,
            ..self
        })
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn size_of(&mut self, ty: Type) -> Option<u64> {
        self.layout(ty).map(|layout| layout.size)
    }

    pub fn layout(&mut self, ty: Type) -> Option<Layout> {
        match self.types.kind(ty).clone() {
            TypeKind::Builtin(builtin) => self.model.bytes(builtin).map(Layout::scalar),
            TypeKind::Pointer(_)
            | TypeKind::Null
            | TypeKind::Reference(_)
            | TypeKind::RvalueReference(_) => self.word(),
            TypeKind::Array(element, length) => self.layout(element)?.repeated(length?),
            TypeKind::Enum(id) => {
                let underlying = self.underlying_type(id)?;
                self.model.bytes(underlying).map(Layout::scalar)
            }
            TypeKind::Class(id) => self.class_layout(id),
            TypeKind::Closure(id) => {
                let captures = self.host.captures(id).ok()?;
                self.layout_of_members(captures.iter().map(|capture| capture.ty))
            }
            TypeKind::Library(item, arguments) => match item.kind {
                Kind::Enum(_) if item.name == "read_write_mode_enum" => None,
                // All of SYCL's enumerations are scoped, which `-fshort-enums` leaves alone.
                Kind::Enum(_) if item.is_sycl() || !self.model.short_enums => {
                    Some(Layout::scalar(item.underlying_type()?.bytes()))
                }
                Kind::Class(class) => self.library_layout(ty, item, class, &arguments),
                _ => None,
            },
            TypeKind::Unknown | TypeKind::Invalid | TypeKind::Function(..) => None,
        }
    }

    /// The bases and members of a class, closure or `std::pair`, each with its offset in bytes.
    pub fn placed_parts(&mut self, ty: Type) -> Option<Vec<(Type, u64)>> {
        let mut offsets = Vec::new();
        let parts: Vec<Type> = match (self.types.kind(ty).clone(), self.body_of(ty)) {
            (TypeKind::Class(id), Some(body)) => {
                self.class_layout(id)?;
                let offsets = self.entities[id].offsets.iter().copied();
                let fields = body.fields.iter().map(|field| field.ty);
                let parts = body.bases.iter().copied().chain(fields);
                return Some(parts.zip(offsets).collect());
            }
            (TypeKind::Closure(id), _) => {
                let captures = self.host.captures(id).ok()?;
                captures.iter().map(|capture| capture.ty).collect()
            }
            _ if self.types.library_class(ty) == Some(Class::Pair) => {
                [0, 1].map(|at| self.types.type_argument(ty, at)).into()
            }
            _ => return None,
        };
        let fields = self.fields_of(parts.iter().copied())?;
        self.place(Record::plain(&fields), &mut offsets)?;
        Some(parts.into_iter().zip(offsets).collect())
    }

    /// The layout of a pointer or a `size_t`.
    fn word(&self) -> Option<Layout> {
        (self.model.bytes(ast::Builtin::UnsignedLong)).map(Layout::scalar)
    }

    /// The layout of a `_BitInt`, which is also all that Intel's `ac_int` and `ac_fixed` hold.
    fn bit_integer(&self, width: u64) -> Option<Layout> {
        let word = self.word().filter(|it| it.size == 8)?;
        match width {
            0 => None,
            1..=64 => Some(Layout::scalar(width.div_ceil(8).next_power_of_two())),
            _ => word.repeated(width.div_ceil(64)),
        }
    }

    fn place(&self, record: Record, offsets: &mut Vec<u64>) -> Option<Layout> {
        let record = Record {
            default_packing: self.model.packing.map(u64::from),
            ..record
        };
        match self.model.abi {
            _ if self.model.may_change(Changes::Classes) => None,
            Abi::Itanium => itanium::place(record, offsets),
            Abi::Microsoft => microsoft::place(record, offsets),
        }
    }

    fn layout_of_fields(&self, fields: &[Field]) -> Option<Layout> {
        self.place(Record::plain(fields), &mut Vec::new())
    }

    fn layout_of_members(&mut self, members: impl IntoIterator<Item = Type>) -> Option<Layout> {
        let fields = self.fields_of(members)?;
        self.layout_of_fields(&fields)
    }

    fn fields_of(&mut self, members: impl IntoIterator<Item = Type>) -> Option<Vec<Field>> {
        let field = |ty| self.layout(ty).map(Field::from);
        members.into_iter().map(field).collect()
    }

    /// The layout of a non-POD class with two members. A class that derives from it reuses its tail
    /// padding.
    fn layout_with_constructors(&mut self, members: [Type; 2]) -> Option<Layout> {
        let [first, second] = members.map(|ty| self.layout(ty).map(Field::from));
        let record = Record {
            fields: &[first?, second?],
            ..Record::default()
        };
        self.place(record, &mut Vec::new())
    }

    fn library_layout(
        &mut self,
        ty: Type,
        item: &Item,
        class: Class,
        arguments: &[Argument],
    ) -> Option<Layout> {
        let is_windows = self.model.is_windows();
        // Microsoft's standard library sets its own packing.
        if is_windows && !item.is_sycl() && self.model.packing.is_some_and(|bytes| bytes < 8) {
            return None;
        }
        let is_libstdcxx = self.model.standard_library == StandardLibrary::Libstdcxx;
        let first = self.types.type_argument(ty, 0);
        let count = |position: usize| u64::try_from(arguments.get(position)?.value()?).ok();
        let mut only: Field = match class {
            Class::Range | Class::Id => self.word()?.repeated(count(0)?)?,
            Class::NdRange => self.word()?.repeated(count(0)?.checked_mul(3)?)?,
            Class::Number(bytes) => Layout::scalar(bytes.into()),
            Class::Vec => (self.layout(first)?).repeated(count(1)?.checked_next_power_of_two()?)?,
            Class::Array if count(1) == Some(0) => is_libstdcxx.then_some(Layout::scalar(1))?,
            Class::Marray | Class::Array => self.layout(first)?.repeated(count(1)?)?,
            Class::Complex => self.layout(first)?.repeated(2)?,
            Class::MultiPtr => self.word()?,
            // A header that is missing may be the open-source one, whose classes hold `int`s.
            Class::ExactWidth if item.name != "_BitInt" && self.host.misses_headers() => {
                return None;
            }
            Class::ExactWidth => self.bit_integer(count(0)?)?,
            Class::Span if arguments.len() == 1 => self.word()?.repeated(2)?,
            // A span with a fixed extent stores no length.
            Class::Span if count(1).is_some_and(|extent| extent < 1 << 32) => self.word()?,
            Class::Pair => {
                return self.layout_with_constructors([first, self.types.type_argument(ty, 1)]);
            }
            Class::Opaque | Class::Inert => match item.name {
                "unsampled_image_handle" | "sampled_image_handle" => self.word()?,
                "reference_wrapper" => self.word()?,
                "image_sampler" => Layout::scalar(4).repeated(3)?,
                "string_view" => self.word()?.repeated(2)?,
                "optional" if is_libstdcxx => return self.layout_of_members([first, Type::BOOL]),
                "variant" if is_libstdcxx && arguments.len() < 255 => {
                    return self.variant_layout(arguments);
                }
                "bitset" if is_libstdcxx => self
                    .word()
                    .filter(|it| it.size == 8)?
                    .repeated(count(0).filter(|&it| it > 0)?.div_ceil(64))?,
                "reverse_iterator" | "move_iterator"
                    if self.types.is_pointer(first) && !self.types.is_iterator(first) =>
                {
                    self.word()?
                }
                _ => return None,
            },
            // No kernel may capture a string, but a library may choose how to launch by a functor's
            // size.
            Class::HostOnly if item.name == "string" && is_libstdcxx => {
                self.word().filter(|it| it.size == 8)?.repeated(4)?
            }
            Class::Tuple if is_libstdcxx => return self.tuple_layout(arguments),
            Class::Empty
            | Class::Marker
            | Class::IntegralConstant
            | Class::IntegerSequence
            | Class::Tag(..) => {
                return Some(Layout::EMPTY);
            }
            _ => return None,
        }
        .into();
        if class == Class::Vec {
            only.requested_alignment = Some(only.layout.size.clamp(1, 64));
        }
        let mut layout = self.layout_of_fields(&[only])?;
        // Some of these classes have empty bases, which matters only in Microsoft's ABI.
        layout.has_empty_part |= is_windows;
        Some(layout)
    }

    /// libstdc++ stores the last element first, each in a base class. An empty one takes no room.
    fn tuple_layout(&mut self, elements: &[Argument]) -> Option<Layout> {
        let (mut bases, mut empty_types, mut has_empty_element) = (Vec::new(), Vec::new(), false);
        for element in elements.iter().rev().map(Argument::ty) {
            let layout = self.layout(element)?;
            let is_final = self.body_of(element).is_some_and(|it| it.syntax.is_final);
            let parts = self.empty_parts(element, 1);
            empty_types.push(parts.map(|all| Vec::from_iter(all.into_iter().map(|it| it.0))));
            if layout.is_empty() && layout.size == 1 && !is_final {
                has_empty_element = true;
                continue;
            }
            let layout = Layout::plain(layout.size, layout.alignment);
            bases.push(Base {
                layout,
                has_bases: false,
                is_librarys: true,
            });
        }
        // Two empty objects of one type can't share an address.
        if has_empty_element {
            let all = empty_types
                .into_iter()
                .collect::<Option<Vec<_>>>()?
                .concat();
            (FxHashSet::from_iter(&all).len() == all.len()).then_some(())?;
        }
        let record = Record {
            bases: &bases,
            ..Record::default()
        };
        let layout = self.place(record, &mut Vec::new())?;
        Some(Layout {
            has_empty_part: has_empty_element || layout.has_empty_part,
            ..layout
        })
    }

    /// A union of the alternatives, then a byte for the index.
    fn variant_layout(&mut self, alternatives: &[Argument]) -> Option<Layout> {
        let fields = self.fields_of(alternatives.iter().map(Argument::ty))?;
        let record = Record {
            is_union: true,
            ..Record::plain(&fields)
        };
        let union = self.place(record, &mut Vec::new())?;
        let fields = [
            Layout::plain(union.size, union.alignment),
            Layout::scalar(1),
        ]
        .map(Field::from);
        self.place(
            Record {
                fields: &fields,
                ..Record::default()
            },
            &mut Vec::new(),
        )
    }

    fn class_layout(&mut self, id: ClassId) -> Option<Layout> {
        if let Some(known) = self.entities[id].layout {
            return known;
        }
        let body = self.class_body(id).filter(|body| !body.is_damaged)?;
        // Set in advance, so that a class that contains itself gets no size.
        self.entities[id].layout = Some(None);
        let mut offsets = Vec::new();
        let layout = self.place_members(&body, &mut offsets);
        (self.entities[id].layout, self.entities[id].offsets) = (Some(layout), offsets);
        layout
    }

    fn place_members(&mut self, body: &ClassBody<'a>, offsets: &mut Vec<u64>) -> Option<Layout> {
        let attributes = &body.syntax.layout;
        let own_packing = attributes.pack.map(u64::from).filter(|&pack| pack > 0);
        let is_packing_known = own_packing.is_none_or(u64::is_power_of_two);
        if body.is_dynamic || attributes.unknown || !is_packing_known {
            return None;
        }
        let mut bases = Vec::new();
        for &base in &body.bases {
            let (layout, own) = (self.layout(base)?, self.body_of(base));
            bases.push(Base {
                layout,
                is_librarys: own.is_none(),
                has_bases: own.is_some_and(|body| !body.bases.is_empty()),
            });
        }
        let mut fields = Vec::new();
        for field in &body.fields {
            let own = &field.syntax.layout;
            // Microsoft's ABI heeds the attribute under one of its two spellings only.
            let is_modelled = !body.syntax.union && !self.model.is_windows();
            let layout = self.layout(field.ty);
            let layout = layout.filter(|_| !own.unknown && (is_modelled || !own.may_overlap))?;
            let bit_width = match &field.syntax.bit_width {
                Some(width) => Some(
                    self.host
                        .constant_integer(width, body.scope)?
                        .try_into()
                        .ok()?,
                ),
                None => None,
            };
            fields.push(Field {
                layout,
                bit_width,
                is_named: !field.name.is_empty(),
                may_overlap: own.may_overlap,
                is_packed: own.packed
                    || attributes.packed && self.is_packed_with_class(field.ty, layout)?,
                requested_alignment: self.requested_alignment(own, body.scope)?,
            });
        }
        // Only an empty base or member overlaps other parts, and only this far into each.
        let overlapping = fields
            .iter()
            .filter(|it| it.may_overlap)
            .map(|it| it.layout);
        let overlapping = bases.iter().map(|it| it.layout).chain(overlapping);
        let reach = overlapping
            .filter(|it| it.is_empty())
            .fold(0u64, |sum, it| {
                sum.saturating_add(it.size).saturating_add(it.alignment)
            });
        let parts = body
            .bases
            .iter()
            .copied()
            .chain(body.fields.iter().map(|it| it.ty));
        let empty_parts = Vec::from_iter(
            parts
                .filter(|_| reach > 0)
                .map(|part| self.empty_parts(part, reach)),
        );
        let record = Record {
            bases: &bases,
            fields: &fields,
            empty_parts: &empty_parts,
            is_union: body.syntax.union,
            is_plain: self.is_plain_old_data(body),
            is_packed: attributes.packed,
            own_packing,
            default_packing: None,
            requested_alignment: self.requested_alignment(attributes, body.scope)?,
        };
        self.place(record, offsets)
    }

    /// The empty subobjects that start within `reach` bytes.
    fn empty_parts(&mut self, ty: Type, reach: u64) -> Option<EmptyParts> {
        let layout = self.layout(ty).filter(|_| self.charge(1))?;
        let mut found = Vec::from_iter(layout.is_empty().then_some((ty.unqualified(), 0)));
        if !layout.has_empty_part || layout.is_empty() && self.class_of(ty).is_none() {
            return Some(found);
        }
        let parts = match self.types.is_any_array(ty) {
            true => {
                let element = self.types.element(ty);
                let step = usize::try_from(self.size_of(element)?)
                    .ok()
                    .filter(|&it| it > 0)?;
                (0..reach.min(layout.size).min(MAX_EMPTY_REACH))
                    .step_by(step)
                    .map(|at| (element, at))
                    .collect()
            }
            false => self.placed_parts(ty)?,
        };
        for (part, start) in parts.into_iter().filter(|it| it.1 < reach) {
            let inner = self.empty_parts(part, reach - start)?;
            found.extend(inner.into_iter().map(|(ty, offset)| (ty, start + offset)));
        }
        (reach <= MAX_EMPTY_REACH && found.len() as u64 <= MAX_EMPTY_REACH).then_some(found)
    }

    /// Clang's Itanium layout applies a class's `packed` only to those members of class type that
    /// are POD or packed themselves. `None` if that is unknown.
    fn is_packed_with_class(&mut self, member: Type, layout: Layout) -> Option<bool> {
        if self.model.is_windows() || layout.alignment == 1 {
            return Some(true);
        }
        match self.body_of(member) {
            Some(body) => Some(body.syntax.layout.packed || self.is_plain_old_data(&body)),
            None => self.types.library_class(member).is_none().then_some(true),
        }
    }

    /// The alignment that `alignas` requests, if any. The outer `None` means that it is unknown.
    fn requested_alignment(
        &mut self,
        attributes: &'a LayoutAttributes,
        scope: ScopeId,
    ) -> Option<Option<u64>> {
        let mut all = attributes.alignments.iter();
        all.try_fold(None, |highest: Option<u64>, written| {
            let alignment = match self.resolve_argument(written, scope) {
                Argument::Value(_, value) => value.try_into().ok()?,
                other => self.layout(other.ty())?.alignment,
            };
            Some(highest.max(Some(alignment).filter(|&it| it > 0)))
        })
    }

    /// Whether the class is POD by the C++03 definition, which decides whether a derived class
    /// reuses the tail padding.
    fn is_plain_old_data(&mut self, body: &ClassBody<'a>) -> bool {
        let assigns = self.scopes.get(body.scope, "operator=".into()).is_some();
        let plain_field = |this: &mut Self, syntax: &ast::Variable, ty: Type| {
            let mut ty = ty;
            while this.types.is_any_array(ty) {
                ty = this.types.element(ty);
            }
            let plain_type = match (this.body_of(ty), this.types.library_item(ty)) {
                (Some(body), _) => this.is_plain_old_data(&body),
                (_, Some(item)) => is_plain_library_type(item, this.types.type_argument(ty, 0)),
                _ => this.is_scalar(ty),
            };
            plain_type && !syntax.specifiers.is_hidden && syntax.initializer.is_none()
        };
        body.bases.is_empty()
            && body.constructors.is_empty()
            && body.destructor.is_none()
            && !assigns
            && body
                .fields
                .iter()
                .all(|field| plain_field(self, field.syntax, field.ty))
    }
}

/// Whether a library type with this first argument is plain old data.
fn is_plain_library_type(item: &Item, first: Type) -> bool {
    match item.kind {
        Kind::Class(Class::IntegralConstant | Class::IntegerSequence) => true,
        Kind::Class(Class::ExactWidth) => item.name == "_BitInt",
        // The standard's function objects have a base class, unless they are transparent.
        Kind::Class(Class::Empty) if !item.is_sycl() => {
            first == Type::VOID && item.name != "allocator"
        }
        _ => {
            item.underlying_type().is_some()
                || matches!(item.name, "image_sampler" | "minimum" | "maximum")
        }
    }
}
