//! A kernel's captures: as objects for its code, and as the arguments of each launch.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::kernel_code::{Input, Memory, MemoryId, Source, Space};
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, AccessorKind, Graph, Target};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::models::Held;
use crate::sema::types::Type;

/// Where an argument of the kernel's code lies in the kernel object.
pub struct Parameter {
    /// The indices of the nested parts, outermost first.
    path: Vec<usize>,
    kind: Kind,
    name: Symbol,
    span: Span,
    element_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Pointer,
    Other,
    /// A part of an accessor: its space, the part's index, and the accessor's dimensions.
    Accessor(Space, usize, usize),
}

/// An object that the kernel captures, or a part of one.
#[derive(Clone)]
pub struct Holder<'h> {
    pub held: &'h Held,
    pub path: Vec<usize>,
    pub name: Symbol,
    pub span: Span,
}

impl<'h> Holder<'h> {
    pub fn part(&self, position: usize, name: Symbol) -> Holder<'h> {
        Holder {
            held: self.held.part(position),
            path: [&self.path[..], &[position]].concat(),
            name,
            span: self.span,
        }
    }
}

impl Recorder<'_, '_> {
    /// An object of the type whose numbers and pointers are arguments of the code.
    pub(super) fn import(&mut self, ty: Type, holder: &Holder) -> Object {
        if !self.charge() {
            return Object::Empty;
        }
        self.deeper(Object::Empty, |this| this.import_parts(ty, holder))
    }

    fn import_parts(&mut self, ty: Type, holder: &Holder) -> Object {
        if let Held::Closure(closure, _) = holder.held {
            for (position, (name, copy)) in closure.copies.iter().enumerate() {
                let object = self.import(copy.ty, &holder.part(position, *name));
                self.variables
                    .insert(copy.storage.0, Form::Variable(object));
            }
            let this = closure.this.as_ref().map(|this| {
                let part = holder.part(closure.copies.len(), holder.name);
                let form = match closure.owns_this {
                    true => Form::Variable(self.import(this.ty, &part)),
                    false => Form::Memory(OPAQUE),
                };
                Rc::new(Term::new(this.ty, form, holder.span))
            });
            return Object::Closure(closure.clone(), this);
        }
        if self.types().is_any_array(ty) || self.is_work_item(ty) || self.types().is_reference(ty) {
            let object = self.make_object(ty, None, holder.span);
            if let Object::Array(_) = object
                && let Some(memory) = self.out.code.memories.last_mut()
            {
                memory.name = Some(holder.name.to_string());
            }
            return object;
        }
        let Some(parts) = self.part_types(ty) else {
            let kind = match self.integer_type(ty) {
                _ if self.points(ty) => Kind::Pointer,
                Some(_) if !ty.is_unknown() => Kind::Integer,
                _ => Kind::Other,
            };
            return self.argument(kind, ty, holder);
        };
        if let Some(kind) = self.cpp.sema.accessor_kind(ty) {
            let space = if kind == AccessorKind::Local {
                Space::Local
            } else {
                Space::Global
            };
            let part =
                |at| self.argument(Kind::Accessor(space, at, parts.len() / 2 - 1), ty, holder);
            return Object::record((0..parts.len()).map(part));
        }
        let body = self.cpp.sema().body_of(ty);
        let part = |(position, &ty): (usize, &Type)| {
            let field = body
                .as_ref()
                .and_then(|it| it.fields.get(position.checked_sub(it.bases.len())?));
            self.import(
                ty,
                &holder.part(position, field.map_or(holder.name, |it| it.name)),
            )
        };
        Object::record(parts.iter().enumerate().map(part))
    }

    fn argument(&mut self, kind: Kind, ty: Type, holder: &Holder) -> Object {
        let element = self.types().element(ty);
        let parameter = Parameter {
            path: holder.path.clone(),
            kind,
            name: holder.name,
            span: holder.span,
            element_bytes: self.cpp.sema().size_of(element),
        };
        self.parameters.push(parameter);
        let argument = self
            .out
            .register(Source::Argument(self.parameters.len() - 1));
        Object::Scalar(self.out.variable(argument))
    }
}

/// Who supplies the code's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Launch,
    /// An unknown launch.
    Host,
    /// Unknown device code, whose pointers may point to private memory.
    Device,
}

/// Works out the arguments of one launch.
pub struct Arguments<'g> {
    graph: &'g Graph,
    caller: Caller,
    first_memory: usize,
    pub memories: Vec<Memory>,
}

impl<'g> Arguments<'g> {
    pub fn new(graph: &'g Graph, caller: Caller, first_memory: usize) -> Self {
        Arguments {
            graph,
            caller,
            first_memory,
            memories: Vec::new(),
        }
    }

    pub fn input(&mut self, parameter: &Parameter, kernel: &Held) -> Input {
        let held = (parameter.path.iter()).fold(kernel, |held, &at| held.part(at));
        let unknown = if self.caller == Caller::Launch {
            Input::Unknown
        } else {
            Input::Given
        };
        match (parameter.kind, held) {
            (Kind::Accessor(space, at, dimensions), &Held::Accessor(id))
                if self.graph[id].range.len() >= dimensions =>
            {
                self.accessor_part(parameter, id, space, at, dimensions)
            }
            (Kind::Accessor(space, at, dimensions), _) => match at {
                0 => Input::Pointer(self.add(parameter, space, None), Size::default()),
                1 => Input::Pointer(self.id(self.memories.len() - 1), Size::default()),
                _ if at == 2 * dimensions + 1 => {
                    Input::Number(parameter.element_bytes.unwrap_or(1).into())
                }
                _ => Input::Unknown,
            },
            (_, Held::Number(size)) => Input::Number(size.clone()),
            (_, Held::Truth(test)) => Input::Truth(syclcheck_graph::size::Test::clone(test)),
            (Kind::Pointer, Held::Pointer(target @ Target::Region(_), Some(offset))) => {
                Input::Pointer(
                    self.add(parameter, Space::Global, Some(*target)),
                    offset.clone(),
                )
            }
            (Kind::Pointer, _) => {
                let space = if self.caller == Caller::Device {
                    Space::Unknown
                } else {
                    Space::Global
                };
                Input::Pointer(self.add(parameter, space, None), Size::default())
            }
            (Kind::Integer, _) => unknown,
            (Kind::Other, _) => Input::Unknown,
        }
    }

    fn accessor_part(
        &mut self,
        parameter: &Parameter,
        id: AccessorId,
        space: Space,
        at: usize,
        dimensions: usize,
    ) -> Input {
        let (accessor, element) = (
            &self.graph[id],
            Size::from(parameter.element_bytes.unwrap_or(1)),
        );
        let whole = accessor
            .buffer
            .map_or(&accessor.range, |it| &self.graph[it].range);
        let stride = |dimension: usize| {
            (whole.iter().skip(dimension + 1)).fold(element.clone(), |all, it| &all * it)
        };
        let is_known = whole.len() == accessor.range.len()
            && (space == Space::Local || accessor.buffer.is_some());
        match at {
            0 => Input::Pointer(
                self.add(parameter, space, Some(Target::Accessor(id))),
                Size::default(),
            ),
            1 => {
                let offsets = accessor.offset.iter().enumerate();
                let start =
                    offsets.fold(Size::default(), |sum, (at, it)| &sum + &(it * &stride(at)));
                Input::Pointer(
                    self.add(parameter, space, Some(Target::Accessor(id))),
                    start,
                )
            }
            _ if at < 2 + dimensions => Input::Number(accessor.range[at - 2].clone()),
            _ if is_known || at == 2 * dimensions + 1 => Input::Number(stride(at - 2 - dimensions)),
            _ => Input::Unknown,
        }
    }

    fn id(&self, position: usize) -> MemoryId {
        MemoryId((self.first_memory + position) as u32)
    }

    /// Adds the parameter's memory. Two accessors of one buffer share one memory.
    fn add(&mut self, parameter: &Parameter, space: Space, target: Option<Target>) -> MemoryId {
        let graph = self.graph;
        let buffer = |target| match target {
            Some(Target::Accessor(id)) => graph[id].buffer,
            _ => None,
        };
        let is_same = |it: &Memory| {
            target.is_some() && it.target == target
                || buffer(target).is_some() && buffer(it.target) == buffer(target)
        };
        if let Some(position) = self.memories.iter().position(is_same) {
            return self.id(position);
        }
        let (span, bytes) = match target {
            Some(Target::Region(id)) => (graph[id].site.span, graph[id].bytes.clone()),
            Some(Target::Accessor(id)) if space == Space::Local => {
                let element = parameter.element_bytes.map(Size::from);
                let bytes =
                    element.map(|it| graph[id].range.iter().fold(it, |all, side| &all * side));
                (graph[id].site.span, bytes)
            }
            Some(Target::Accessor(id)) => (
                graph[id].site.span,
                graph[id].buffer.and_then(|it| graph[it].bytes()),
            ),
            None => (parameter.span, None),
        };
        self.memories.push(Memory {
            name: Some(parameter.name.to_string()).filter(|it| !it.is_empty()),
            span,
            space,
            target,
            bytes: bytes.filter(|_| parameter.element_bytes.is_some()),
            element_bytes: parameter.element_bytes,
        });
        self.id(self.memories.len() - 1)
    }
}
