//! Creating accessors: constructors, deduction guides and `get_access`.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::*;

use super::buffers::spelling;
use super::indices::zeros;
use super::{CallSite, Language, Models};
use crate::library::{Class, mode, target};
use crate::machine::value::{Operand, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// What each operand of an accessor's constructor is for.
    fn roles(&mut self, operands: &[Operand]) -> Vec<Role> {
        let mut ranges = [Role::Range, Role::Offset].into_iter();
        let role =
            |(position, operand): (usize, &Operand)| match self.types().library_class(operand.ty) {
                Some(Class::Buffer) => Role::Buffer,
                Some(Class::Handler) => Role::Handler,
                Some(Class::Tag(..)) => Role::Tag,
                _ if self.is_properties(operand) => Role::Properties,
                Some(Class::Range | Class::Id) => ranges.next().unwrap_or(Role::Other),
                _ if operand.list().is_some_and(|list| !list.is_empty())
                    || self.sema().arithmetic_type(operand.ty).is_some() =>
                {
                    ranges.next().unwrap_or(Role::Other)
                }
                _ if position == 0 && operand.ty.is_unknown() => Role::Buffer,
                _ => Role::Other,
            };
        operands.iter().enumerate().map(role).collect()
    }

    pub(super) fn deduce_accessor(&mut self, class: Class, operands: &[Operand]) -> Vec<Argument> {
        let roles = self.roles(operands);
        let with_role = |role| operand_with(role, operands, &roles).map(|operand| operand.ty);
        let buffer = self
            .types()
            .library_arguments(with_role(Role::Buffer).unwrap_or(Type::UNKNOWN));
        let is_vague = has_vague_operand(operands, &roles);

        let (mode, target) =
            match with_role(Role::Tag).and_then(|tag| self.types().library_class(tag)) {
                Some(Class::Tag(mode, target)) => (Argument::int(mode), Argument::int(target)),
                _ if is_vague => (Argument::Unknown, Argument::Unknown),
                _ => (
                    Argument::int(mode::READ_WRITE),
                    Argument::int(target::DEVICE),
                ),
            };
        let part = |position: usize| buffer.get(position).cloned().unwrap_or(Argument::Unknown);
        let mut arguments = vec![part(0), part(1), mode];
        if class == Class::Accessor {
            arguments.extend([
                target,
                Argument::int(with_role(Role::Handler).is_none().into()),
            ]);
            let tag = roles.iter().position(|&role| role == Role::Tag);
            let after_tag = tag.is_some_and(|at| has_vague_operand(&operands[at..], &roles[at..]));
            match with_role(Role::Properties) {
                Some(list)
                    if self.types().library_class(list) == Some(Class::AccessorPropertyList) =>
                {
                    arguments.push(Argument::Type(list.unqualified()))
                }
                None if after_tag || is_vague && with_role(Role::Tag).is_none() => {
                    arguments.push(Argument::Unknown)
                }
                _ => {}
            }
        }
        arguments
    }

    pub(super) fn get_access(
        &mut self,
        buffer: &Operand,
        on_host: bool,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let all = [std::slice::from_ref(buffer), operands].concat();
        let roles = self.roles(&all);
        let has = |role| roles.contains(&role);
        let forwards = on_host
            || explicit.is_empty()
                && (!has(Role::Handler)
                    || has(Role::Tag)
                    || has(Role::Properties)
                    || has(Role::Other));
        let ty = if forwards {
            let (class, path) = if on_host {
                (Class::HostAccessor, "sycl::host_accessor")
            } else {
                (Class::Accessor, "sycl::accessor")
            };
            let arguments = self.deduce_accessor(class, &all);
            self.sema().library(path, &arguments)
        } else {
            let own = self.types().library_arguments(buffer.ty);
            let default_target = match has(Role::Handler) {
                false
                    if operands
                        .first()
                        .is_some_and(|first| first.ty.is_unknown() && first.list().is_none()) =>
                {
                    Argument::Unknown
                }
                false => Argument::int(target::HOST_BUFFER),
                true => Argument::int(target::DEVICE),
            };
            let part = |position: usize| own.get(position).cloned().unwrap_or(Argument::Unknown);
            let (mode, target) = (
                explicit
                    .first()
                    .cloned()
                    .unwrap_or(Argument::int(mode::READ_WRITE)),
                explicit.get(1).cloned().unwrap_or(default_target),
            );
            self.sema()
                .library("sycl::accessor", &[part(0), part(1), mode, target])
        };
        let site = CallSite {
            is_deduced: true,
            ..*site
        };
        let value = self.construct_accessor(ty, &all, &site);
        if let Value::Accessor(id) = value
            && let Some(spelling) = &mut self.graph[id].spelling
        {
            spelling.form = if forwards {
                SpellingForm::GetAccessForwarding
            } else {
                SpellingForm::GetAccessWithMode
            };
            spelling.arguments.remove(0);
        }
        self.machine().temporary(ty, value, site.span)
    }

    /// The type of `image.get_access<Pixel, Mode>(operands)`. Accesses through it aren't modelled.
    pub(super) fn image_accessor_type(
        &mut self,
        image: Type,
        explicit: &[Argument],
        operands: &[Operand],
    ) -> Option<Type> {
        self.types()
            .library_item(image)
            .filter(|it| it.path() == "sycl::image")?;
        let ([pixel, mode], own) = (explicit, self.types().library_arguments(image)) else {
            return None;
        };
        let target = if operands.is_empty() {
            target::HOST_IMAGE
        } else {
            target::IMAGE
        };
        let dimensions = own.first().cloned().unwrap_or(Argument::Unknown);
        let arguments = [
            pixel.clone(),
            dimensions,
            mode.clone(),
            Argument::int(target),
        ];
        Some(self.sema().library("sycl::accessor", &arguments))
    }

    pub(super) fn construct_accessor(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Value {
        let span = site.span;
        if let [other] = operands
            && self.tables().accessor_kind(other.ty).is_some()
        {
            return self.convert_accessor(other, ty, span);
        }
        let (declared, mut roles) = (self.tables().accessor_list(ty), self.roles(operands));
        let kind = self.tables().accessor_kind(ty);
        let given = self.accessor_properties(ty, &declared, operands, span);
        if kind == Some(AccessorKind::Local) && roles.first() == Some(&Role::Buffer) {
            roles[0] = Role::Range;
        }
        let is_vague = has_vague_operand(operands, &roles);
        let Some(kind) =
            kind.filter(|_| !is_vague && !operands.is_empty() && self.command.is_none())
        else {
            self.decline_construction(ty, operands, span);
            return if operands.is_empty() {
                Value::Empty
            } else {
                Value::Unknown
            };
        };
        let with_role = |role| operand_with(role, operands, &roles);
        let buffer = match with_role(Role::Buffer).map(|buffer| self.machine().peek(buffer)) {
            Some(Value::Buffer(buffer)) => Some(buffer),
            _ => None,
        };
        let group = match with_role(Role::Handler).map(|handler| self.machine().peek(handler)) {
            Some(Value::Handler(group)) => Some(group),
            Some(_) => Some(self.unknown_group()),
            None => None,
        };
        // A host accessor that is given a handler belongs to a host task.
        let kind = if kind == AccessorKind::Host && group.is_some() {
            AccessorKind::HostTask
        } else {
            kind
        };
        let range = self.accessor_range(ty, with_role(Role::Range), buffer);
        let offset = with_role(Role::Offset)
            .map_or_else(
                || zeros(range.len()),
                |offset| self.sizes(offset, range.len()),
            )
            .to_vec();
        let mode = self.tables().accessor_mode(ty);
        let no_init = match &given {
            _ if mode.is_some_and(AccessMode::discards) => Some(true),
            Some(list) => list.holds(|kind| *kind == PropertyKind::NoInit),
            None => Some(false),
        };
        let arguments = roles
            .iter()
            .zip(operands)
            .map(|(role, operand)| (*role, operand.span))
            .collect();
        let element = self.types().element(ty);
        let accessor = Accessor {
            name: None,
            site: self.site(span),
            kind,
            buffer,
            group,
            mode,
            no_init,
            range,
            offset,
            element_bytes: self.sema().size_of(element),
            declared,
            given,
            deduced: site.is_deduced,
            spelling: spelling(site, arguments),
        };
        Value::Accessor(self.add_accessor(accessor, span))
    }

    fn accessor_properties(
        &mut self,
        ty: Type,
        declared: &TypeList,
        operands: &[Operand],
        span: Span,
    ) -> Option<PropertyList> {
        let owner = match self.tables().accessor_kind(ty) {
            Some(AccessorKind::Local) => Owner::LocalAccessor,
            _ if self.types().library_class(ty) == Some(Class::HostAccessor) => Owner::HostAccessor,
            _ => Owner::Accessor,
        };
        let braces = match declared {
            TypeList::Absent => ListKind::Plain,
            _ => ListKind::Accessor,
        };
        self.given_properties(operands, owner, braces, span)
    }

    fn accessor_range(
        &mut self,
        ty: Type,
        given: Option<&Operand>,
        buffer: Option<BufferId>,
    ) -> Vec<Size> {
        let dimensions = self.buffer_dimensions(ty);
        match (given, buffer) {
            (Some(range), _) => self.sizes(range, dimensions).to_vec(),
            _ if self.types().value_argument(ty, 1) == Some(0) => vec![1.into()],
            (None, Some(buffer)) => self.graph[buffer].range.clone(),
            (None, None) => self.unknown_index(dimensions).unwrap_or_default().to_vec(),
        }
    }

    pub(super) fn add_accessor(&mut self, accessor: Accessor, span: Span) -> AccessorId {
        let (id, kind, group) = (
            AccessorId(self.graph.accessors.len()),
            accessor.kind,
            accessor.group,
        );
        self.graph.accessors.push(accessor);
        if kind == AccessorKind::Host {
            self.count_host_accessor(id);
        }
        self.emit(Event::CreateAccessor(id), span);
        group.into_iter().for_each(|group| self.require(group, id));
        id
    }

    fn convert_accessor(&mut self, source: &Operand, to: Type, span: Span) -> Value {
        let value = self.cpp.take(source);
        if let Value::Accessor(accessor) = value {
            let (from, to) = (
                self.tables().accessor_list(source.ty),
                self.tables().accessor_list(to),
            );
            let conversion = Conversion {
                site: self.site(span),
                accessor,
                from,
                to,
            };
            self.graph.properties.conversions.push(conversion);
        }
        value
    }
}

fn operand_with<'o>(role: Role, operands: &'o [Operand], roles: &[Role]) -> Option<&'o Operand> {
    operands.get(roles.iter().position(|&own| own == role)?)
}

/// Whether some operand's role is unknown.
fn has_vague_operand(operands: &[Operand], roles: &[Role]) -> bool {
    let mut all = operands.iter().zip(roles);
    all.any(|(operand, role)| *role == Role::Other && operand.list().is_none())
}
