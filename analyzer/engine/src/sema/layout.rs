//! Sizes and alignments, by the Itanium ABI on a 64-bit target.

use syclcheck_front::syntax::ast::{self, LayoutAttributes};

use super::entities::{ClassBody, ClassId};
use super::scope::ScopeId;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema};
use crate::library::{Class, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// Where a derived class's members may start: short of `size` where tail padding is reused.
    data_size: u64,
    /// It has an empty member or base, which may not share its address with another of its type.
    has_empty_part: bool,
}

impl Layout {
    fn plain(size: u64, alignment: u64) -> Layout {
        Layout {
            size,
            alignment,
            data_size: size,
            has_empty_part: false,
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
    };

    pub fn is_empty(self) -> bool {
        self.data_size == 0
    }

    fn repeated(self, count: u64) -> Option<Layout> {
        Some(Layout {
            has_empty_part: self.has_empty_part,
            ..Layout::plain(self.size.checked_mul(count)?, self.alignment)
        })
    }
}

/// A record whose members are being placed.
#[derive(Default)]
struct Placement {
    bits: u64,
    alignment: u64,
    is_union: bool,
    has_empty_part: bool,
}

impl Placement {
    fn place(&mut self, member: Layout, occupied: u64) -> Option<()> {
        let start = if self.is_union {
            0
        } else {
            self.bits
                .div_ceil(8)
                .checked_next_multiple_of(member.alignment)?
        };
        self.bits = self.bits.max(start.checked_add(occupied)?.checked_mul(8)?);
        self.alignment = self.alignment.max(member.alignment);
        self.has_empty_part |= member.has_empty_part;
        Some(())
    }

    fn place_bits(&mut self, unit: Layout, width: u64, is_named: bool) -> Option<()> {
        let unit_bits = unit
            .size
            .checked_mul(8)
            .filter(|&bits| bits > 0 && width <= bits)?;
        let straddles = width == 0 || self.bits % unit_bits + width > unit_bits;
        let start = match (self.is_union, straddles) {
            (true, _) => 0,
            (false, true) => self.bits.checked_next_multiple_of(unit_bits)?,
            (false, false) => self.bits,
        };
        self.bits = self.bits.max(start.checked_add(width)?);
        self.alignment = self
            .alignment
            .max(if is_named { unit.alignment } else { 1 });
        Some(())
    }

    fn finish(self, is_plain: bool) -> Option<Layout> {
        let (used, alignment) = (self.bits.div_ceil(8), self.alignment.max(1));
        let size = used.max(1).checked_next_multiple_of(alignment)?;
        let data_size = if is_plain && used > 0 { size } else { used };
        Some(Layout {
            size,
            alignment,
            data_size,
            has_empty_part: self.has_empty_part || used == 0,
        })
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn size_of(&mut self, ty: Type) -> Option<u64> {
        self.layout(ty).map(|layout| layout.size)
    }

    pub fn layout(&mut self, ty: Type) -> Option<Layout> {
        match self.types.kind(ty).clone() {
            TypeKind::Builtin(builtin) => Some(Layout::scalar(builtin.bytes())),
            TypeKind::Pointer(_)
            | TypeKind::Null
            | TypeKind::Reference(_)
            | TypeKind::RvalueReference(_) => Some(Layout::scalar(8)),
            TypeKind::Array(element, length) => self.layout(element)?.repeated(length?),
            TypeKind::Enum(id) => Some(Layout::scalar(self.underlying_type(id)?.bytes())),
            TypeKind::Class(id) => self.class_layout(id),
            TypeKind::Closure(id) => {
                let members: Vec<Type> = self
                    .host
                    .captures(id)
                    .ok()?
                    .iter()
                    .map(|capture| capture.ty)
                    .collect();
                self.record_layout(&members)
            }
            TypeKind::Library(item, arguments) => match item.kind {
                Kind::Enum(_) => Some(Layout::scalar(4)),
                Kind::Class(class) => self.library_layout(ty, class, &arguments),
                _ => None,
            },
            TypeKind::Unknown | TypeKind::Invalid | TypeKind::Function(..) => None,
        }
    }

    fn record_layout(&mut self, members: &[Type]) -> Option<Layout> {
        let mut placement = Placement::default();
        for &member in members {
            let layout = self.layout(member)?;
            placement.place(layout, layout.size)?;
        }
        placement.finish(true)
    }

    fn library_layout(&mut self, ty: Type, class: Class, arguments: &[Argument]) -> Option<Layout> {
        let first = self.types.type_argument(ty, 0);
        let count = |position: usize| u64::try_from(arguments.get(position)?.value()?).ok();
        match class {
            Class::Range | Class::Id => Layout::scalar(8).repeated(count(0)?),
            Class::NdRange => Layout::scalar(8).repeated(count(0)?.checked_mul(3)?),
            Class::Number(bytes) => Some(Layout::scalar(bytes.into())),
            Class::Vec => {
                let size = self
                    .layout(first)?
                    .repeated(count(1)?.checked_next_power_of_two()?)?
                    .size;
                Some(Layout::plain(size, size.clamp(1, 64)))
            }
            Class::Array if count(1) == Some(0) => Some(Layout::plain(1, 1)),
            Class::Marray | Class::Array => self.layout(first)?.repeated(count(1)?),
            Class::Complex => self.layout(first)?.repeated(2),
            Class::MultiPtr => Some(Layout::scalar(8)),
            Class::Span if arguments.len() == 1 => Layout::scalar(8).repeated(2),
            Class::Pair => self.record_layout(&[first, self.types.type_argument(ty, 1)]),
            Class::Tuple => {
                // libstdc++ stores the last element first, each as a base class.
                let mut placement = Placement::default();
                for element in arguments.iter().rev() {
                    let layout = self
                        .layout(element.ty())
                        .filter(|it| !it.has_empty_part && it.data_size == it.size)?;
                    placement.place(layout, layout.size)?;
                }
                placement.finish(false)
            }
            Class::Empty | Class::IntegralConstant | Class::IntegerSequence | Class::Tag(..) => {
                Some(Layout::EMPTY)
            }
            _ => None,
        }
    }

    fn class_layout(&mut self, id: ClassId) -> Option<Layout> {
        if let Some(known) = self.entities[id].layout {
            return known;
        }
        let body = self.class_body(id).filter(|body| !body.is_damaged)?;
        // A class that holds itself has no size.
        self.entities[id].layout = Some(None);
        let layout = self.place_members(&body);
        self.entities[id].layout = Some(layout);
        layout
    }

    fn place_members(&mut self, body: &ClassBody<'a>) -> Option<Layout> {
        let attributes = &body.syntax.layout;
        if body.is_dynamic || attributes.unknown {
            return None;
        }
        let cap = attributes
            .pack
            .map(u64::from)
            .filter(|&pack| pack > 0)
            .unwrap_or(u64::MAX);
        let mut placement = Placement {
            is_union: body.syntax.union,
            ..Placement::default()
        };
        let mut empty_bases: Vec<Type> = Vec::new();
        let mut may_collide = false;
        for &base in &body.bases {
            let layout = self.layout(base)?;
            let is_leaf = layout.data_size == 0
                && self.body_of(base).is_none_or(|body| body.bases.is_empty());
            if layout.has_empty_part && (may_collide || !is_leaf && !empty_bases.is_empty()) {
                return None;
            }
            may_collide |= layout.has_empty_part && !is_leaf;
            match layout.data_size {
                0 => {
                    empty_bases.push(base);
                    placement.alignment = placement.alignment.max(layout.alignment);
                    placement.has_empty_part = true;
                }
                occupied => placement.place(
                    Layout {
                        alignment: layout.alignment.min(cap),
                        ..layout
                    },
                    occupied,
                )?,
            }
        }
        for field in &body.fields {
            let (own, mut layout) = (&field.syntax.layout, self.layout(field.ty)?);
            let packed = attributes.packed || own.packed;
            if own.unknown
                || layout.has_empty_part && placement.bits == 0 && !empty_bases.is_empty()
            {
                return None;
            }
            if let Some(width) = &field.syntax.bit_width {
                let width = self
                    .host
                    .constant_integer(width, body.scope)
                    .filter(|_| !packed && cap == u64::MAX)?;
                placement.place_bits(layout, width.try_into().ok()?, !field.name.is_empty())?;
                continue;
            }
            let natural = if packed { 1 } else { layout.alignment };
            layout.alignment = natural
                .max(self.requested_alignment(own, body.scope)?)
                .min(cap);
            placement.place(layout, layout.size)?;
        }
        placement.alignment = placement
            .alignment
            .max(self.requested_alignment(attributes, body.scope)?);
        let is_plain = self.is_plain_old_data(body);
        placement.finish(is_plain)
    }

    fn requested_alignment(
        &mut self,
        attributes: &'a LayoutAttributes,
        scope: ScopeId,
    ) -> Option<u64> {
        attributes
            .alignments
            .iter()
            .try_fold(1, |highest: u64, written| {
                let alignment = match self.resolve_argument(written, scope) {
                    Argument::Value(_, value) => value.try_into().ok()?,
                    other => self.layout(other.ty())?.alignment,
                };
                Some(highest.max(alignment))
            })
    }

    /// By the C++03 definition, which decides whether a derived class reuses the tail padding.
    fn is_plain_old_data(&mut self, body: &ClassBody<'a>) -> bool {
        let assigns = self.scopes.get(body.scope, "operator=".into()).is_some();
        let plain_field = |this: &mut Self, syntax: &ast::Variable, ty: Type| {
            let ty = this.types.innermost_element(ty);
            let plain_type = match this.body_of(ty) {
                Some(body) => this.is_plain_old_data(&body),
                None => this.is_scalar(ty) || this.types.library_class(ty) == Some(Class::Array),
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
