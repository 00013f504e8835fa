//! The handler's members: requirements, copies and fills.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::*;

use super::indices::product;
use super::{CallSite, Language, Models};
use crate::machine::value::{Operand, Place, Value};
use crate::sema::entities::Entity;
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn handler_method(
        &mut self,
        handler: &Operand,
        method: &str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let span = site.span;
        let group = match self.machine().peek(handler) {
            Value::Handler(group) => group,
            _ => self.unknown_group(),
        };
        match (method, operands) {
            ("single_task" | "parallel_for" | "parallel_for_work_group", _) => {
                self.launch(group, method, explicit, operands, site)
            }
            ("host_task" | "codeplay_host_task" | "run_on_host_intel", [task, ..]) => {
                self.host_task(group, task, site)
            }
            ("depends_on", [events]) => self.depend_on(group, events),
            ("require", [accessor]) => match self.machine().peek(accessor) {
                Value::Accessor(accessor) => self.require(group, accessor),
                _ => self.escape_handler(group),
            },
            ("memcpy", [to, from, bytes, ..])
                if self.tables().points(to.ty) || self.tables().points(from.ty) =>
            {
                let bytes = self.cpp.integer(bytes);
                self.copy(group, from, to, Some(bytes), span);
            }
            ("copy", [from, to, rest @ ..]) => {
                let element = explicit
                    .first()
                    .map_or(self.types().element(from.ty), Argument::ty);
                let bytes = rest.first().and_then(|count| self.bytes_of(count, element));
                self.copy(group, from, to, bytes, span);
            }
            ("memset" | "fill", [to, pattern, rest @ ..]) => {
                self.publish(pattern);
                let element = if method == "fill" {
                    explicit.first().map_or(pattern.ty, Argument::ty)
                } else {
                    Type::VOID
                };
                let bytes = rest.first().and_then(|count| self.bytes_of(count, element));
                self.fill(group, to, bytes, span);
            }
            ("update_host", [_]) => {
                self.issue_plain(group, CommandKind::UpdateHost, span);
            }
            ("prefetch" | "mem_advise", _) => self.issue_plain(group, CommandKind::Nothing, span),
            ("ext_oneapi_barrier" | "barrier", _) => {
                operands
                    .iter()
                    .for_each(|events| self.depend_on(group, events));
                self.issue_plain(
                    group,
                    CommandKind::Barrier {
                        all: operands.is_empty(),
                    },
                    span,
                );
            }

            _ => return None,
        }
        Some(Operand::void(span))
    }

    fn bytes_of(&mut self, count: &Operand, element: Type) -> Option<Size> {
        let count = self.cpp.integer(count);
        Some(&count * &Size::from(self.sema().size_of(element)?))
    }

    pub(super) fn issue_plain(&mut self, group: GroupId, kind: CommandKind, span: Span) {
        let mut command = self.new_command(group, kind, span);
        command.unknown_accesses = matches!(command.kind, CommandKind::Unknown);
        self.issue(command);
    }

    fn side(&mut self, operand: &Operand, is_source: bool) -> CopySide {
        if self.tables().accessor_kind(operand.ty).is_some() {
            return if let Value::Accessor(id) = self.machine().peek(operand) {
                CopySide::Accessor(id)
            } else {
                CopySide::Unknown
            };
        }
        // A class of the program may convert itself to a pointer.
        if self.tables().class_of(operand.ty).is_some()
            && let Some(pointer) = self.as_pointer(operand)
        {
            return self.side(&pointer, is_source);
        }
        let place = self.machine().pointer(operand);
        if is_source {
            self.escape_copied_pointers(&place, self.types().element(operand.ty), operand.span);
        }
        // The command keeps a smart pointer's memory alive.
        if !self.tables().points(operand.ty) {
            self.machine().escape_operand(operand);
        }
        match self.machine().host_view(&place, operand.span) {
            Some(view) => CopySide::Memory(view),
            None => {
                self.machine()
                    .escape_place(&place, !is_source, operand.span);
                CopySide::Unknown
            }
        }
    }

    fn as_pointer(&mut self, object: &Operand) -> Option<Operand> {
        let conversions = self.sema().find_in_type(object.ty, "operator".into());
        matches!(conversions, Entity::Functions(all) if all.len() == 1).then(|| {
            let ty = self.types_mut().pointer(Type::VOID);
            self.cpp.cast(object.clone(), ty, object.span)
        })
    }

    fn accessor_bytes(&self, side: &CopySide) -> Option<Size> {
        let &CopySide::Accessor(id) = side else {
            return None;
        };
        let accessor = &self.graph[id];
        Some(
            &product(&accessor.range)
                * &Size::from(
                    accessor
                        .element_bytes
                        .filter(|_| !accessor.range.is_empty())?,
                ),
        )
    }

    fn copy(
        &mut self,
        group: GroupId,
        from: &Operand,
        to: &Operand,
        bytes: Option<Size>,
        span: Span,
    ) {
        let (from, to) = (self.side(from, true), self.side(to, false));
        let bytes = bytes
            .or_else(|| self.accessor_bytes(&from))
            .or_else(|| self.accessor_bytes(&to));
        let sides = [
            (from.clone(), AccessKind::Read),
            (to.clone(), AccessKind::Write),
        ];
        self.issue_transfer(
            group,
            CommandKind::Copy {
                from,
                to,
                bytes: bytes.clone(),
            },
            &sides,
            bytes,
            span,
        );
    }

    fn fill(&mut self, group: GroupId, to: &Operand, bytes: Option<Size>, span: Span) {
        let to = self.side(to, false);
        let bytes = bytes.or_else(|| self.accessor_bytes(&to));
        self.issue_transfer(
            group,
            CommandKind::Fill {
                to: to.clone(),
                bytes: bytes.clone(),
            },
            &[(to, AccessKind::Write)],
            bytes,
            span,
        );
    }

    fn issue_transfer(
        &mut self,
        group: GroupId,
        kind: CommandKind,
        sides: &[(CopySide, AccessKind)],
        bytes: Option<Size>,
        span: Span,
    ) {
        let mut command = self.new_command(group, kind, span);
        for (side, kind) in sides {
            let (target, extent) = match side {
                &CopySide::Accessor(id) if self.accessor_bytes(side) == bytes => {
                    (Target::Accessor(id), Interval::whole(&self.graph[id].range))
                }
                &CopySide::Accessor(id) => (Target::Accessor(id), Vec::new()),
                CopySide::Memory(view) => {
                    let interval = view
                        .offset
                        .clone()
                        .zip(bytes.as_ref())
                        .map(|(start, bytes)| Interval {
                            end: &start + bytes,
                            start,
                        });
                    (Target::Region(view.region), interval.into_iter().collect())
                }
                CopySide::Unknown => {
                    command.unknown_accesses = true;
                    continue;
                }
            };
            let (subscript, dense) = (
                extent
                    .iter()
                    .map(|interval| interval.start.clone())
                    .collect(),
                !extent.is_empty(),
            );
            let site = self.site(span);
            command.accesses.push(Access {
                target,
                kind: *kind,
                site,
                subscript,
                width: Size::default(),
                extent,
                certain: true,
                dense,
                through_pointer: false,
                member: MemberPath::new(),
                atomic: false,
            });
        }
        self.issue(command);
    }

    /// An accessor to the whole buffer that a library creates for itself.
    pub(super) fn hidden_accessor(
        &mut self,
        buffer: BufferId,
        group: GroupId,
        mode: AccessMode,
        span: Span,
    ) -> AccessorId {
        let range = self.graph[buffer].range.clone();
        let accessor = Accessor {
            name: None,
            site: self.site(span),
            kind: AccessorKind::Reduction,
            buffer: Some(buffer),
            group: Some(group),
            mode: Some(mode),
            no_init: Some(false),
            offset: vec![Size::default(); range.len()],
            range,
            element_bytes: self.graph[buffer].element_bytes,
            declared: TypeList::Absent,
            given: None,
            deduced: true,
            spelling: None,
        };
        self.add_accessor(accessor, span)
    }

    pub(super) fn make_reduction(&mut self, operands: &[Operand], span: Span) -> Operand {
        let list = self.given_properties(operands, Owner::Reduction, ListKind::Plain, span);
        let mut from_identity =
            list.is_some_and(|list| list.holds_named("initialize_to_identity") != Some(false));
        let Some(first) = operands.first() else {
            return Operand::unknown(span);
        };
        let element = self.types().element(first.ty);
        let place = match (
            self.machine().peek(first),
            operands.get(1).map(|handler| self.machine().peek(handler)),
        ) {
            (Value::Buffer(buffer), Some(Value::Handler(group))) => {
                let accessor = self.hidden_accessor(buffer, group, AccessMode::ReadWrite, span);
                Place::at(Target::Accessor(accessor), Some(Size::default()))
            }
            (Value::Accessor(accessor), _) => {
                from_identity |= self.graph[accessor].no_init != Some(false);
                Place::at(Target::Accessor(accessor), None)
            }
            (Value::View(Place::Memory(location), _), _) => Place::at(location.target, None),
            _ => {
                let place = self.machine().pointer(first);
                self.machine().in_memory(&place, span)
            }
        };
        Operand::value(
            self.sema()
                .library("sycl::reducer", &[Argument::Type(element)]),
            Value::Reduction(place, from_identity),
            span,
        )
    }
}
