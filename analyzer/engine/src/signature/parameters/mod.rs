//! From a kernel object's members to the kernel's parameters.

mod members;
mod special;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, Builtin, Declaration, Signature};
use syclcheck_metadata::{AddressSpace, Class as ValueClass, Parameter, Role, Target};

use super::held_pointers::pointer_offsets;
use super::launch_order::LaunchOrder;
use super::sole_scalar::unwrapped;
use crate::eval::Evaluator;
use crate::library::Class;
use crate::models::HostFacts;
use crate::sema::captures::Gap;
use crate::sema::entities::Entity;
use crate::sema::types::{Type, TypeKind};
use special::Special;

/// An array of accessors longer than this is not split.
const MAX_PARAMETERS: usize = 4096;

pub struct Builder<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    target: Target,
    /// `global_device` and `global_host` are distinct from `global`.
    usm_spaces: bool,
    facts: &'e HostFacts,
    order: &'e LaunchOrder,
    /// The lambda or functor; unknown for a free function.
    kernel: Type,
    parameters: Vec<Parameter>,
    /// An ESIMD kernel takes an accessor without its ranges. `None` where that is not known.
    is_esimd: Option<bool>,
}

#[derive(Clone)]
struct Member {
    name: String,
    path: String,
    ty: Type,
    span: Span,
    /// This is a direct member of the kernel object, not a part of one.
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

impl<'e, 'a> Builder<'e, 'a> {
    pub fn new(
        evaluator: &'e mut Evaluator<'a>,
        usm_spaces: bool,
        facts: &'e HostFacts,
        order: &'e LaunchOrder,
    ) -> Self {
        Builder {
            target: evaluator.options.target,
            evaluator,
            usm_spaces,
            facts,
            order,
            kernel: Type::UNKNOWN,
            parameters: Vec::new(),
            is_esimd: Some(false),
        }
    }

    /// Adds the parameters of a free function. `types` has a type for each element of a pack.
    pub fn function(&mut self, written: &[ast::Parameter], types: &[Type]) -> Result<(), Gap> {
        let extra = (types.len() + 1).saturating_sub(written.len());
        let each = written
            .iter()
            .flat_map(|it| std::iter::repeat_n(it, if it.pack { extra } else { 1 }));
        for (position, (parameter, &ty)) in each.zip(types).enumerate() {
            let name = parameter
                .name
                .map_or_else(|| format!("_{position}"), |it| it.to_string());
            self.member(&Member {
                path: name.clone(),
                name,
                ty,
                span: parameter.span,
                is_direct: true,
            })?;
        }
        Ok(())
    }

    pub fn kernel_object(&mut self, ty: Type, span: Span) -> Result<(), Gap> {
        (self.kernel, self.is_esimd) = (ty, self.has_explicit_simd(ty));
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

    /// Whether the kernel has `sycl_explicit_simd`. `None` if a functor's call operators disagree.
    fn has_explicit_simd(&mut self, kernel: Type) -> Option<bool> {
        let is_marked = |signature: &Signature| {
            (signature.attributes.iter()).any(|it| it.name == "sycl_explicit_simd")
        };
        let mut sema = self.evaluator.sema();
        if let &TypeKind::Closure(id) = sema.types.kind(kernel) {
            return Some(is_marked(&sema.entities[id].syntax.signature));
        }
        let Entity::Functions(operators) = sema.find_in_type(kernel, "operator()".into()) else {
            return None;
        };
        let mut found = None;
        for &id in operators.iter() {
            let operator = sema.entities[id];
            let outside = sema.outside_definitions(operator.class?, "operator()".into());
            let is_marked_outside = outside.iter().any(|(definition, ..)| {
                matches!(definition, Declaration::Function(it) if is_marked(&it.signature))
            });
            let own = match is_marked(&operator.syntax.signature) {
                false if is_marked_outside && operators.len() > 1 => return None,
                inside => inside || is_marked_outside,
            };
            if *found.get_or_insert(own) != own {
                return None;
            }
        }
        found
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

    fn member(&mut self, member: &Member) -> Result<(), Gap> {
        let (ty, first) = (member.ty, self.parameters.len());
        if first > MAX_PARAMETERS {
            return Err(member.gap(&format!("makes more than {MAX_PARAMETERS} parameters")));
        }
        match (
            self.evaluator.sema.types.kind(ty).clone(),
            Special::of(&self.evaluator.sema.types, ty),
        ) {
            (TypeKind::Unknown | TypeKind::Invalid, _) => {
                return Err(member.gap("has a type that is not known"));
            }
            (TypeKind::Reference(_) | TypeKind::RvalueReference(_), _) => {
                return Err(member.gap("is held by reference, which a kernel can't do"));
            }
            (_, Some(special)) => self.special(member, special)?,
            (TypeKind::Null, _) => {
                return Err(member.gap("is a `nullptr_t`, which is passed as a private pointer"));
            }
            (TypeKind::Pointer(to), _) if member.is_direct => {
                self.usm_pointer(member, to, Role::Usm, AddressSpace::Global)
            }
            _ if self.is_split(member)? || self.is_earlier_kernel(member)? => {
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

    fn value(&mut self, member: &Member, ty: Type, role: Role) -> Result<(), Gap> {
        let text = self.evaluator.sema.show_type(ty.unqualified());
        let types = &self.evaluator.sema.types;
        let why = match types.library_class(ty) {
            _ if types
                .library_item(ty)
                .is_some_and(|it| it.name == "_BitInt") =>
            {
                return Err(member.gap("is a `_BitInt`, a class of scalar that the sidecar lacks"));
            }
            Some(Class::ExactWidth) if types.value_argument(ty, 0).is_some() => {
                "may depend on a header that was not found"
            }
            _ => "is not known",
        };
        let layout = self
            .evaluator
            .sema()
            .layout(ty)
            .ok_or_else(|| member.gap(&format!("is a `{text}`, whose size {why}")))?;
        let mut parameter = Parameter::value(
            &member.name,
            role,
            self.class(ty),
            layout.size,
            layout.alignment,
        );
        parameter.type_name = Some(text);
        if parameter.class == Some(ValueClass::Aggregate) {
            parameter.pointer_offsets = pointer_offsets(self.evaluator, ty);
            parameter.unwrapped_class = unwrapped(self.evaluator, ty).map(|it| self.class(it));
        }
        self.parameters.push(parameter);
        Ok(())
    }

    fn class(&mut self, ty: Type) -> ValueClass {
        let builtin = match *self.evaluator.sema.types.kind(ty) {
            TypeKind::Enum(id) => self.evaluator.sema().underlying_type(id),
            TypeKind::Library(item, _) => item.underlying_type(),
            _ => ty.builtin(),
        };
        match builtin {
            None | Some(Builtin::Void) => ValueClass::Aggregate,
            Some(Builtin::Bool) if ty.builtin().is_none() => ValueClass::BoolEnum,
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
