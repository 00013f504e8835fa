//! From a kernel object's members to the kernel's parameters.

use syclcheck_front::data_model::StandardLibrary;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::{AccessMode, AccessorKind, PropertyKind, TypeList};
use syclcheck_metadata::{AddressSpace, Class as ValueClass, Parameter, Role, Target};

use crate::eval::Evaluator;
use crate::library::{Class, target};
use crate::models::HostFacts;
use crate::sema::captures::Gap;
use crate::sema::types::{Type, TypeKind};

/// An array of accessors longer than this is not split.
const MAX_PARAMETERS: usize = 4096;

pub struct Builder<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub target: Target,
    /// `global_device` and `global_host` are told apart from `global`.
    pub usm_spaces: bool,
    pub facts: &'e HostFacts,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
struct Member {
    name: String,
    path: String,
    ty: Type,
    span: Span,
    /// It is a member of the kernel object itself, not a part of one.
    is_direct: bool,
}

impl Member {
    fn gap(&self, what: &str) -> Gap {
        Gap {
            reason: format!("`{}` {what}", self.path),
            span: self.span,
        }
    }
}

impl Builder<'_, '_> {
    pub fn kernel_object(&mut self, ty: Type, span: Span) -> Result<(), Gap> {
        let whole = Member {
            name: String::new(),
            path: String::new(),
            ty,
            span,
            is_direct: true,
        };
        self.members(&whole)?
            .iter()
            .try_for_each(|member| self.member(member))
    }

    /// The parts of accessors and streams are the library's types, which the flags change too.
    pub fn finish(mut self) -> Vec<Parameter> {
        let model = &self.evaluator.sema.model;
        for part in &mut self.parameters {
            let is_index = part.dimensions.is_some() && part.class == Some(ValueClass::Aggregate);
            if let Some(packing) = model.packing.filter(|_| is_index) {
                part.alignment = part.alignment.map(|bytes| bytes.min(packing.into()));
            }
            if model.unsigned_char && part.role == Role::Stream && part.element_size == Some(1) {
                part.element_class = Some(ValueClass::Unsigned);
            }
        }
        self.parameters
    }

    fn members(&mut self, whole: &Member) -> Result<Vec<Member>, Gap> {
        let member = |name: &str, ty, span| {
            let path = if whole.path.is_empty() {
                name.to_owned()
            } else {
                format!("{}.{name}", whole.path)
            };
            Member {
                name: name.to_owned(),
                path,
                ty,
                span,
                is_direct: whole.path.is_empty(),
            }
        };
        let element = self.evaluator.sema.types.element(whole.ty);
        let elements = |name: &str, length: u64| {
            let one = |at| Member {
                name: name.to_owned(),
                path: format!("{}[{at}]", whole.path),
                ty: element,
                span: whole.span,
                is_direct: false,
            };
            (0..length.min(MAX_PARAMETERS as u64 + 1))
                .map(one)
                .collect()
        };
        match (
            self.evaluator.sema.types.kind(whole.ty).clone(),
            self.evaluator.sema.types.value_argument(whole.ty, 1),
        ) {
            (TypeKind::Closure(id), _) => Ok(self
                .evaluator
                .captures(id)?
                .iter()
                .map(|it| member(&it.name, it.ty, it.span))
                .collect()),
            (TypeKind::Array(_, Some(length)), _) => Ok(elements(&whole.name, length)),
            (_, Some(length))
                if self.evaluator.sema.types.library_class(whole.ty) == Some(Class::Array) =>
            {
                match self.evaluator.sema.model.standard_library {
                    StandardLibrary::Libstdcxx => Ok(elements("_M_elems", length.unsigned_abs())),
                    StandardLibrary::Other => {
                        Err(whole.gap("is a `std::array` of another library than libstdc++"))
                    }
                }
            }
            _ => {
                let body = self
                    .evaluator
                    .sema()
                    .body_of(whole.ty)
                    .filter(|body| !body.is_damaged && !body.is_dynamic && !body.syntax.union);
                let reason = format!(
                    "the members of `{}` are not all known",
                    self.evaluator.sema.show_type(whole.ty)
                );
                let body = body.ok_or(Gap {
                    reason,
                    span: whole.span,
                })?;
                if let Some(field) = body
                    .fields
                    .iter()
                    .find(|field| field.syntax.bit_width.is_some())
                {
                    return Err(
                        member(&field.name, field.ty, field.syntax.span).gap("is a bit-field")
                    );
                }
                let bases = body
                    .bases
                    .iter()
                    .map(|&base| member("_base", base, body.syntax.span));
                Ok(bases
                    .chain(
                        body.fields
                            .iter()
                            .map(|field| member(&field.name, field.ty, field.syntax.span)),
                    )
                    .collect())
            }
        }
    }

    fn member(&mut self, member: &Member) -> Result<(), Gap> {
        let (ty, first) = (member.ty, self.parameters.len());
        if first > MAX_PARAMETERS {
            return Err(member.gap(&format!("makes more than {MAX_PARAMETERS} parameters")));
        }
        match (
            self.evaluator.sema.types.kind(ty).clone(),
            self.evaluator.sema.types.library_class(ty),
        ) {
            (TypeKind::Unknown | TypeKind::Invalid, _) => {
                return Err(member.gap("has a type that is not known"));
            }
            (TypeKind::Reference(_) | TypeKind::RvalueReference(_), _) => {
                return Err(member.gap("is held by reference, which a kernel can't do"));
            }
            (_, Some(Class::Accessor | Class::LocalAccessor)) => self.accessor(member)?,
            (_, Some(Class::Stream)) => self.parameters.extend(Parameter::stream(
                &member.name,
                self.buffer_space(),
                self.target,
            )),
            (_, Some(Class::Annotated)) => self.annotated(member)?,
            (TypeKind::Pointer(to), _) if member.is_direct => {
                self.usm_pointer(member, to, Role::Usm, AddressSpace::Global)
            }
            _ if self.is_split(member)? => {
                return self
                    .members(member)?
                    .iter()
                    .try_for_each(|part| self.member(part));
            }
            _ => self.value(member, ty, Role::Capture)?,
        }
        for parameter in self.parameters[first..]
            .iter_mut()
            .filter(|_| !member.is_direct)
        {
            parameter.path = Some(member.path.clone());
        }
        Ok(())
    }

    /// A struct, array or lambda is passed in parts only if it holds an accessor or a stream.
    fn is_split(&mut self, member: &Member) -> Result<bool, Gap> {
        let ty = member.ty;
        match (
            self.evaluator.sema.types.kind(ty).clone(),
            self.evaluator.sema.types.library_class(ty),
        ) {
            (
                _,
                Some(Class::Accessor | Class::LocalAccessor | Class::Stream | Class::Annotated),
            ) => Ok(true),
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => self.is_split(&Member {
                ty: self.evaluator.sema.types.element(ty),
                ..member.clone()
            }),
            (TypeKind::Class(_) | TypeKind::Closure(_), _)
                if self.evaluator.sema().layout(ty).is_none() =>
            {
                let parts = self.members(member)?;
                let too_deep = member.path.len() > MAX_PARAMETERS;
                parts
                    .iter()
                    .filter(|_| !too_deep)
                    .try_fold(false, |found, part| Ok(found || self.is_split(part)?))
            }
            _ => Ok(false),
        }
    }

    fn value(&mut self, member: &Member, ty: Type, role: Role) -> Result<(), Gap> {
        let text = self.evaluator.sema.show_type(ty.unqualified());
        let layout = self
            .evaluator
            .sema()
            .layout(ty)
            .ok_or_else(|| member.gap(&format!("is a `{text}`, whose size is not known")))?;
        let mut parameter = Parameter::value(
            &member.name,
            role,
            self.class(ty),
            layout.size,
            layout.alignment,
        );
        parameter.type_name = Some(text);
        self.parameters.push(parameter);
        Ok(())
    }

    fn class(&mut self, ty: Type) -> ValueClass {
        let builtin = match *self.evaluator.sema.types.kind(ty) {
            TypeKind::Enum(id) => self.evaluator.sema().underlying_type(id),
            TypeKind::Library(..) if self.evaluator.sema.is_scalar(ty) => Some(Builtin::Int),
            _ => ty.builtin(),
        };
        match builtin {
            None | Some(Builtin::Void) => ValueClass::Aggregate,
            Some(Builtin::Bool) => ValueClass::Bool,
            Some(builtin) if builtin.is_float() => ValueClass::Float,
            Some(builtin) if builtin.is_unsigned() => ValueClass::Unsigned,
            Some(_) => ValueClass::Signed,
        }
    }

    fn pointer(&mut self, member: &Member, to: Type, role: Role, space: AddressSpace) -> Parameter {
        let mut pointer = Parameter::pointer(&member.name, role, space, self.target);
        pointer.type_name = (!self.evaluator.sema.types.is_vague(to))
            .then(|| self.evaluator.sema.show_type(to.unqualified()));
        pointer.element_size = self
            .evaluator
            .sema()
            .size_of(to)
            .filter(|_| to.unqualified() != Type::VOID);
        pointer.element_class = pointer.element_size.map(|_| self.class(to));
        pointer
    }

    fn usm_pointer(&mut self, member: &Member, to: Type, role: Role, space: AddressSpace) {
        let mut pointer = self.pointer(member, to, role, space);
        pointer.allocation = self.facts.allocation(&member.path);
        self.parameters.push(pointer);
    }

    fn buffer_space(&self) -> AddressSpace {
        if self.usm_spaces {
            AddressSpace::GlobalDevice
        } else {
            AddressSpace::Global
        }
    }

    fn accessor(&mut self, member: &Member) -> Result<(), Gap> {
        let ty = member.ty;
        let unknown = |what: &str| member.gap(&format!("is an accessor whose {what} is not known"));
        let is_local = match self
            .evaluator
            .sema
            .accessor_kind(ty)
            .ok_or_else(|| unknown("target"))?
        {
            AccessorKind::Host => return Err(member.gap("is a host accessor")),
            kind => kind == AccessorKind::Local,
        };
        let dimensions = self
            .evaluator
            .sema
            .types
            .value_argument(ty, 1)
            .and_then(|count| u8::try_from(count).ok())
            .filter(|&count| count <= 3);
        let mode = self
            .evaluator
            .sema
            .accessor_mode(ty)
            .ok_or_else(|| unknown("mode"))?;
        let list = self.evaluator.sema.accessor_list(ty);
        let is_vague = |kind: &PropertyKind| {
            matches!(kind, PropertyKind::Unknown | PropertyKind::Location(None))
        };
        if matches!(list, TypeList::Unknown | TypeList::NotAList(_))
            || list.properties().iter().any(is_vague)
        {
            return Err(unknown("property list"));
        }
        let is_constant =
            self.evaluator.sema.types.value_argument(ty, 3) == Some(target::CONSTANT_BUFFER);
        let space = match (is_local, is_constant) {
            (true, _) => AddressSpace::Local,
            (_, true) => AddressSpace::Global,
            _ => self.buffer_space(),
        };
        let mut pointer = self.pointer(
            member,
            self.evaluator.sema.types.element(ty),
            Role::AccessorData,
            space,
        );
        pointer.read_only = mode == AccessMode::Read;
        pointer.no_alias = list.properties().contains(&PropertyKind::NoAlias);
        pointer.buffer_location = list
            .location()
            .map_or(Ok(-1), i32::try_from)
            .map_err(|_| unknown("location"))?;
        let mut parts =
            pointer.into_accessor(dimensions.ok_or_else(|| unknown("number of dimensions"))?);
        parts[3].always_zero = self.facts.always_zero(&member.path);
        self.parameters.extend(parts);
        Ok(())
    }

    fn annotated(&mut self, member: &Member) -> Result<(), Gap> {
        let types = &self.evaluator.sema.types;
        let (held, arguments) = (
            types.type_argument(member.ty, 0),
            types.library_arguments(member.ty),
        );
        let list = arguments.get(1).map_or(TypeList::Absent, |list| {
            self.evaluator.sema.list_of_type(list.ty())
        });
        let is_vague = |kind: &PropertyKind| {
            matches!(
                kind,
                PropertyKind::Unknown | PropertyKind::AnnotatedLocation(None)
            )
        };
        if held.is_unknown()
            || matches!(list, TypeList::Unknown | TypeList::NotAList(_))
            || list.properties().iter().any(is_vague)
        {
            return Err(member.gap("is annotated with a type or properties that are not known"));
        }
        let is_argument = types
            .library_item(member.ty)
            .is_some_and(|item| item.name == "annotated_arg");
        if is_argument && !types.is_pointer(held) {
            return self.value(member, held, Role::Annotated);
        }
        let has = |name: &str| {
            list.properties()
                .iter()
                .any(|kind| matches!(kind, PropertyKind::Other(path) if path.ends_with(name)))
        };
        let space = match (has("usm_kind_device_key"), has("usm_kind_host_key")) {
            (true, _) if self.usm_spaces => AddressSpace::GlobalDevice,
            (_, true) if self.usm_spaces => AddressSpace::GlobalHost,
            _ => AddressSpace::Global,
        };
        self.usm_pointer(member, types.element(member.ty), Role::Annotated, space);
        let location = list.properties().iter().find_map(|kind| match kind {
            PropertyKind::AnnotatedLocation(location) => i32::try_from((*location)?).ok(),
            _ => None,
        });
        self.parameters
            .last_mut()
            .into_iter()
            .for_each(|pointer| pointer.buffer_location = location.unwrap_or(-1));
        Ok(())
    }

    pub fn specialization_constants(&mut self) {
        let mut pointer = Parameter::pointer(
            "_specialization_constants_buffer",
            Role::SpecializationConstants,
            AddressSpace::Global,
            self.target,
        );
        pointer.type_name = Some("char".into());
        self.parameters.push(pointer);
    }
}
