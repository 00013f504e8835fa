//! The table that interns types, and queries on them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::syntax::ast::{Builtin, MEMBER_POINTER};

use super::{Argument, Type, TypeKind};
use crate::library::{Class, Item, Kind, target};

/// A type nested deeper than this is unknown, which bounds every recursion over types.
const MAX_TYPE_DEPTH: u16 = 256;

pub struct Types {
    kinds: Vec<TypeKind>,
    /// Whether anything in the type is unknown.
    vague: Vec<bool>,
    depths: Vec<u16>,
    indices: FxHashMap<TypeKind, u32>,
    /// Each stand-in, keyed by the type that it acts as and the one that it comes from.
    stand_ins: FxHashMap<(Type, Type), Type>,
    /// The reverse, by the stand-in's index.
    origins: FxHashMap<u32, (Type, Type)>,
    /// `T[]` by its element. It differs from an array whose length is not known.
    unbounded_arrays: FxHashMap<Type, Type>,
    /// The limit that has made a type unknown, until that is reported.
    pub exceeded_limit: Option<&'static str>,
}

impl Default for Types {
    fn default() -> Types {
        let special = [TypeKind::Unknown, TypeKind::Invalid, TypeKind::Null];
        let kinds: Vec<_> = special
            .into_iter()
            .chain(Builtin::ALL.iter().copied().map(TypeKind::Builtin))
            .collect();
        let vague = (0..kinds.len())
            .map(|index| Type::at(index as u32).is_unknown())
            .collect();
        Types {
            depths: vec![0; kinds.len()],
            kinds,
            vague,
            indices: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            origins: FxHashMap::default(),
            unbounded_arrays: FxHashMap::default(),
            exceeded_limit: None,
        }
    }
}

impl Types {
    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index as usize]
    }

    /// Interns any kind of type except a class, whose arguments only the caller knows.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let parts: Vec<Argument> = match &kind {
            _ if let Some(&index) = self.indices.get(&kind) => return Type::at(index),
            TypeKind::Pointer(inner)
            | TypeKind::Reference(inner)
            | TypeKind::RvalueReference(inner) => {
                vec![Argument::Type(*inner)]
            }
            TypeKind::Array(element, length) => {
                vec![
                    Argument::Type(*element),
                    length.map_or(Argument::Unknown, |_| Argument::Type(Type::SIZE)),
                ]
            }
            TypeKind::Function(result, parameters, _) => parameters
                .iter()
                .chain([result])
                .copied()
                .map(Argument::Type)
                .collect(),
            TypeKind::Library(_, arguments) => arguments.to_vec(),
            _ => Vec::new(),
        };
        self.intern_with_parts(kind, &parts)
    }

    pub fn intern_with_parts(&mut self, kind: TypeKind, parts: &[Argument]) -> Type {
        let parts = Argument::flatten(parts);
        let depth = parts
            .iter()
            .map(|part| self.depths[part.ty().index as usize] + 1)
            .max()
            .unwrap_or(0);
        if parts.iter().any(|part| part.ty().is_invalid()) {
            return Type::INVALID;
        }
        if depth > MAX_TYPE_DEPTH {
            self.exceeded_limit = Some("a type nests more than 256 deep");
            return Type::UNKNOWN;
        }
        let index = self.kinds.len() as u32;
        self.vague
            .push(parts.iter().any(|part| self.is_vague_argument(part)));
        self.depths.push(depth);
        self.kinds.push(kind.clone());
        self.indices.insert(kind, index);
        Type::at(index)
    }

    /// A distinct type that acts as `model`: the iterator of the container `origin`, which acts as
    /// a pointer, or the trait `origin`, which acts as its base class.
    pub fn stand_in(&mut self, model: Type, origin: Type) -> Type {
        let (model, origin) = (self.model_of(model), origin.unqualified());
        if model.is_unknown() {
            return model;
        }
        if let Some(&known) = self.stand_ins.get(&(model, origin)) {
            return known;
        }
        let (ty, at) = (Type::at(self.kinds.len() as u32), model.index as usize);
        self.kinds.push(self.kinds[at].clone());
        self.vague.push(self.vague[at]);
        self.depths.push(self.depths[at]);
        self.stand_ins.insert((model, origin), ty);
        self.origins.insert(ty.index, (model, origin));
        ty
    }

    /// None unless the type is a stand-in.
    pub fn origin_of(&self, ty: Type) -> Option<Type> {
        self.origins.get(&ty.index).map(|it| it.1)
    }

    /// What a stand-in acts as, or else the type itself. Either is without qualifiers.
    pub fn model_of(&self, ty: Type) -> Type {
        self.origins
            .get(&ty.index)
            .map_or(ty.unqualified(), |it| it.0)
    }

    pub fn is_iterator(&self, ty: Type) -> bool {
        self.is_pointer(ty) && self.origin_of(ty).is_some()
    }

    pub fn is_member_pointer(&self, ty: Type) -> bool {
        self.library_item(ty)
            .is_some_and(|it| it.name == MEMBER_POINTER)
    }

    pub fn is_vague(&self, ty: Type) -> bool {
        self.vague[ty.index as usize]
    }

    pub fn is_vague_argument(&self, argument: &Argument) -> bool {
        match argument {
            Argument::Type(ty) => self.is_vague(*ty),
            Argument::Pack(elements) => elements
                .iter()
                .any(|element| self.is_vague_argument(element)),
            Argument::Unknown => true,
            Argument::Value(..) | Argument::Address(..) | Argument::Template(_) => false,
        }
    }

    /// Whether the types are the same. None if an unknown part leaves that undecided.
    pub fn same(&self, a: Type, b: Type) -> Option<bool> {
        if !self.is_vague(a) && !self.is_vague(b) {
            return Some(a == b);
        }
        let different = match (self.kind(a), self.kind(b)) {
            _ if a.is_unknown() || b.is_unknown() => false,
            (TypeKind::Library(a, _), TypeKind::Library(b, _)) => a != b,
            (TypeKind::Array(a, _), TypeKind::Array(b, _)) => self.same(*a, *b) == Some(false),
            (a, b) => std::mem::discriminant(a) != std::mem::discriminant(b),
        };
        different.then_some(false)
    }

    pub fn pointer(&mut self, to: Type) -> Type {
        self.intern(TypeKind::Pointer(self.referee(to)))
    }

    pub fn reference(&mut self, to: Type) -> Type {
        self.intern(TypeKind::Reference(self.referee(to)))
    }

    pub fn rvalue_reference(&mut self, to: Type) -> Type {
        match self.is_reference(to) {
            true => to,
            false => self.intern(TypeKind::RvalueReference(to)),
        }
    }

    /// A parameter's top-level qualifiers are not part of a function's type.
    pub fn function(&mut self, result: Type, parameters: &[Type], is_plain: bool) -> Type {
        let parameters = parameters.iter().map(|it| it.unqualified());
        self.intern(TypeKind::Function(result, parameters.collect(), is_plain))
    }

    /// An array is as const as its elements.
    pub fn array(&mut self, element: Type, length: Option<u64>) -> Type {
        self.intern(TypeKind::Array(element.without_const(), length))
            .const_if(element.is_const())
    }

    /// `T[]` as a template argument.
    pub fn unbounded_array(&mut self, element: Type) -> Type {
        let (plain, open) = (element.without_const(), self.array(element, None));
        if open.is_unknown() || self.is_vague(plain) {
            return open;
        }
        let next = Type::at(self.kinds.len() as u32);
        let ty = *self.unbounded_arrays.entry(plain).or_insert(next);
        if ty == next {
            self.kinds.push(TypeKind::Array(plain, None));
            self.vague.push(false);
            self.depths.push(self.depths[open.index as usize]);
        }
        ty.const_if(element.is_const())
    }

    pub fn is_unbounded(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(_, None)) && !self.is_vague(ty)
    }

    pub fn is_reference(&self, ty: Type) -> bool {
        matches!(
            self.kind(ty),
            TypeKind::Reference(_) | TypeKind::RvalueReference(_)
        )
    }

    /// The type without its reference.
    pub fn referee(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Reference(inner) | TypeKind::RvalueReference(inner) => *inner,
            _ => ty,
        }
    }

    /// The type of a copy: what `auto` deduces.
    pub fn decay(&mut self, ty: Type) -> Type {
        let ty = self.referee(ty);
        match *self.kind(ty) {
            TypeKind::Array(element, _) => self.pointer(element.const_if(ty.is_const())),
            TypeKind::Function(..) => self.pointer(ty),
            _ => ty.unqualified(),
        }
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    /// A built-in array, or `std::array`.
    pub fn is_any_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..)) || self.library_class(ty) == Some(Class::Array)
    }

    pub fn library_class(&self, ty: Type) -> Option<Class> {
        match self.kind(ty) {
            TypeKind::Library(
                Item {
                    kind: Kind::Class(class),
                    ..
                },
                _,
            ) => Some(*class),
            _ => None,
        }
    }

    /// An `accessor` through which a kernel uses an `image`.
    pub fn is_image_accessor(&self, ty: Type) -> bool {
        self.library_class(ty) == Some(Class::Accessor)
            && matches!(
                self.value_argument(ty, 3),
                Some(target::IMAGE | target::IMAGE_ARRAY)
            )
    }

    pub fn library_item(&self, ty: Type) -> Option<&'static Item> {
        match self.kind(ty) {
            TypeKind::Library(item, _) => Some(item),
            _ => None,
        }
    }

    pub fn library_arguments(&self, ty: Type) -> Rc<[Argument]> {
        match self.kind(ty) {
            TypeKind::Library(_, arguments) => arguments.clone(),
            _ => Rc::default(),
        }
    }

    pub fn type_argument(&self, ty: Type, position: usize) -> Type {
        self.library_arguments(ty)
            .get(position)
            .map_or(Type::UNKNOWN, Argument::ty)
    }

    pub fn value_argument(&self, ty: Type, position: usize) -> Option<i64> {
        self.library_arguments(ty)
            .get(position)?
            .value()?
            .try_into()
            .ok()
    }

    /// What indexing a pointer, array, container or smart pointer gives.
    pub fn element(&self, ty: Type) -> Type {
        let first = || self.type_argument(ty, 0);
        match (self.kind(ty), self.library_class(ty)) {
            (TypeKind::Pointer(inner), _) => *inner,
            (TypeKind::Array(inner, _), _) => inner.const_if(ty.is_const()),
            (_, Some(Class::Vector | Class::Array | Class::Vec | Class::Marray)) => {
                first().const_if(ty.is_const())
            }
            (TypeKind::Library(item, _), Some(Class::Opaque)) if item.name == "optional" => {
                first().const_if(ty.is_const())
            }
            (_, Some(Class::InitializerList)) => first().constant(),
            (_, Some(Class::SharedPointer | Class::UniquePointer)) => match self.kind(first()) {
                TypeKind::Array(inner, _) => inner.const_if(first().is_const()),
                _ => first(),
            },
            (_, Some(Class::Annotated))
                if self
                    .library_item(ty)
                    .is_some_and(|item| item.name == "annotated_arg") =>
            {
                self.element(first())
            }
            (
                _,
                Some(
                    Class::MultiPtr
                    | Class::Annotated
                    | Class::Span
                    | Class::AtomicRef
                    | Class::Buffer,
                ),
            ) => first(),
            (_, Some(Class::Accessor | Class::HostAccessor | Class::LocalAccessor)) => first(),
            _ => Type::UNKNOWN,
        }
    }

    /// The type without its array bounds.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = *element;
        }
        ty
    }
}
