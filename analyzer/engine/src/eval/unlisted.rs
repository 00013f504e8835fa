//! The uses that may instantiate a kernel and can't be resolved. Each is a gap of the sidecar.

pub(super) mod hidden_calls;

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, Name, Symbol, Unparsed};

use super::{Evaluator, callbacks, launchers};
use crate::machine::value::Operand;
use crate::sema::entities::{Callee, Certainty, Entity, FunctionId};
use crate::sema::types::{Argument, Type, TypeKind};

impl Evaluator<'_> {
    /// Whether text with these names may instantiate a kernel that no other code does.
    pub fn may_instantiate(&self, names: &[Symbol]) -> bool {
        self.instantiation.launchers.may_instantiate(names)
    }

    /// Whether a launching function has run only with this unit's arguments, although a header
    /// declares it for other units too.
    pub fn has_exported_launcher(&self) -> bool {
        let (sema, runs) = (&self.sema, &self.machine.graph.runs);
        let entry_points = FxHashSet::from_iter(runs.iter().map(|it| it.span));
        sema.entities.instances.iter().any(|instance| {
            let Callee::Function(id) = instance.callee else {
                return false;
            };
            let (defined, name) = (sema.entities[id], &sema.entities[id].syntax.name);
            let specifiers = defined.syntax.specifiers;
            let is_in_header =
                |other: FunctionId| sema.entities[other].syntax.name.span.file != name.span.file;
            instance.ran
                && instance.arguments.is_empty()
                && !instance.parameters.is_empty()
                && !specifiers.is_internal
                && !specifiers.is_inline
                && sema.is_own(defined.scope)
                && !sema.is_in_template(defined.scope)
                && matches!(instance.declared, Callee::Function(declared) if is_in_header(declared))
                && self.may_launch(&[name.last()])
                && !entry_points.contains(&name.span)
        })
    }

    fn note_gap(&mut self, span: Span, reason: impl FnOnce() -> String) {
        if self.certainty() > Certainty::No {
            self.launches.note_gap(span, reason());
        }
    }

    /// Notes a call whose callee has this name but could not be resolved.
    pub(super) fn note_unknown_callee(&mut self, name: Symbol, operands: &[Operand], span: Span) {
        if self.may_instantiate(&[name]) {
            self.note_gap(span, || {
                format!("this call could not be resolved, and `{name}` may launch kernels")
            });
        }
        self.note_handed_over(operands, span);
    }

    pub(super) fn note_library_call(&mut self, name: &str, operands: &[Operand], span: Span) {
        if launchers::is_launch(name) {
            self.note_gap(span, || {
                "the kernel that this launches could not be identified".into()
            });
        }
        let is_visited = name == "visit"
            && operands
                .first()
                .is_some_and(|it| self.is_launching_callable(it))
            && callbacks::visit(self, operands, span).is_some();
        if !is_visited {
            self.note_handed_over(operands, span);
        }
        hidden_calls::note_call(self, name, operands, span);
    }

    /// Whether the current code is compiled, and a call of the operand may instantiate a launch.
    pub(super) fn is_launching_callable(&mut self, operand: &Operand) -> bool {
        self.certainty() > Certainty::No
            && !self.instantiation.launchers.is_empty()
            && self.calls_launching_template(operand.ty)
    }

    /// Notes a call that resolves to a template's declaration. Its definition is in another unit,
    /// unless this unit has one that could not be matched to it.
    pub(super) fn note_missing_definition(&mut self, id: FunctionId, span: Span) {
        let declared = self.sema.entities[id];
        let (name, signature) = (declared.syntax.name.last(), &declared.syntax.signature);
        if declared.is_specialization() || !self.may_instantiate(&[name]) {
            return;
        }
        let others = self.sema().other_definitions(id);
        let may_be_it = |&other: &FunctionId| {
            let other = self.sema.entities[other];
            self.instantiation.launchers.holds(other.syntax)
                && !other.is_specialization()
                && other.syntax.signature.parameters.len() == signature.parameters.len()
                && other.head.map(|it| it.parameters.len())
                    == declared.head.map(|it| it.parameters.len())
        };
        let is_generic = self.is_template(id) || self.sema.is_in_template(declared.scope);
        if is_generic && others.iter().any(may_be_it) {
            self.note_gap(span, || {
                format!("the definition of `{name}` could not be found, and may launch kernels")
            });
        }
    }

    /// The conversion may use a conversion template, whose arguments syclcheck does not deduce.
    pub(super) fn note_conversion(&mut self, all: &[FunctionId], span: Span) {
        let launchers = &self.instantiation.launchers;
        let launches = |&id: &FunctionId| {
            self.is_template(id) && launchers.holds(self.sema.entities[id].syntax)
        };
        if all.iter().any(launches) {
            self.note_gap(span, || {
                "this may use a conversion template that launches kernels".into()
            });
        }
    }

    /// An unseen template may call its arguments, with any types.
    pub(super) fn note_handed_over(&mut self, operands: &[Operand], span: Span) {
        if self.certainty() == Certainty::No || self.instantiation.launchers.is_empty() {
            return;
        }
        for operand in operands {
            if self.calls_launching_template(operand.ty) {
                self.note_gap(span, || {
                    "code that is not seen is given a template that launches kernels".into()
                });
            }
        }
    }

    /// Whether a call of an object of this type may instantiate a launch.
    fn calls_launching_template(&mut self, ty: Type) -> bool {
        // A class may take its call operators from lambdas.
        if let Some(body) = self.sema().body_of(ty)
            && body.bases.iter().any(|&it| {
                matches!(self.sema.types.kind(it), TypeKind::Closure(_))
                    && self.calls_launching_template(it)
            })
        {
            return true;
        }
        match *self.sema.types.kind(ty) {
            TypeKind::Closure(id) => {
                let lambda = self.sema.entities[id].syntax;
                let mut parameters = lambda.signature.parameters.iter();
                (lambda.template.is_some() || parameters.any(|it| it.ty.holds_auto()))
                    && self.may_instantiate(&self.names_in_closure(id))
            }
            TypeKind::Class(_) if self.may_instantiate(&["operator()".into()]) => {
                let Entity::Functions(all) = self.sema().find_in_type(ty, "operator()".into())
                else {
                    return false;
                };
                all.iter().any(|&id| self.is_launching_template(id))
            }
            TypeKind::Library(..) => self.constructs_launching_template(ty),
            _ => false,
        }
    }

    /// Whether a container of this type may instantiate a launch when it constructs an element.
    fn constructs_launching_template(&mut self, ty: Type) -> bool {
        let mut open = vec![ty];
        let mut seen = FxHashSet::default();
        while let Some(ty) = open.pop() {
            // A pointer makes no object.
            if (self.sema.types.library_item(ty)).is_some_and(|it| it.name.ends_with("_ptr")) {
                continue;
            }
            let arguments = self.sema.types.library_arguments(ty);
            open.extend(
                arguments
                    .iter()
                    .map(Argument::ty)
                    .filter(|&it| seen.insert(it)),
            );
            let entities = &self.sema.entities;
            let name = self
                .sema
                .class_of(ty)
                .and_then(|class| entities[entities[class].template].name);
            if self.may_instantiate(name.as_slice())
                && let Some(body) = self.sema().body_of(ty)
                && body
                    .constructors
                    .iter()
                    .any(|&id| self.is_launching_template(id))
            {
                return true;
            }
        }
        false
    }

    fn is_launching_template(&self, id: FunctionId) -> bool {
        let function = self.sema.entities[id];
        let is_generic = self.is_template(id) || self.sema.is_in_template(function.scope);
        let is_declared_only = matches!(function.syntax.body, ast::FunctionBody::Absent);
        is_generic && (is_declared_only || self.instantiation.launchers.holds(function.syntax))
    }

    pub(super) fn note_unparsed_code(&mut self, text: &Unparsed) {
        if self.may_instantiate(&text.identifiers) {
            self.note_gap(text.span, || UNPARSED.into());
        }
    }

    pub(super) fn note_open_name(&mut self, name: &Name) {
        if self.certainty() > Certainty::No && self.may_instantiate(&[name.last()]) {
            self.instantiation.open_names.insert(name.span);
        }
    }

    /// Marks the overloaded names in the span as resolved.
    pub(super) fn close_names_in(&mut self, span: Span) {
        let is_inside =
            |it: &Span| it.file == span.file && span.start <= it.start && it.end <= span.end;
        self.instantiation.open_names.retain(|it| !is_inside(it));
    }

    /// Notes the gaps that remain when the instantiation list is finished.
    pub(super) fn note_remaining_gaps(&mut self) {
        let list = &self.instantiation;
        let (launchers, mut gaps) = (&list.launchers, Vec::new());
        gaps.extend(launchers.unparsed.iter().map(|&span| (span, UNPARSED)));
        let implicit = launchers.called_implicitly.iter();
        gaps.extend(implicit.map(|&span| (span, CALLED_IMPLICITLY)));
        let launches = |member: &ast::Declaration| matches!(member, ast::Declaration::Function(it) if launchers.holds(it));
        let unplaced = self.sema.entities.unplaced_classes.iter();
        let unplaced = unplaced.filter(|it| it.members.iter().flatten().any(launches));
        gaps.extend(unplaced.map(|it| (it.span, UNDECLARED)));
        let open = "this function name could not be resolved, and may launch kernels";
        gaps.extend(list.open_names.iter().map(|&span| (span, open)));
        let plain = launchers.plain_functions.iter();
        let unseen = plain.filter(|(body, _)| !list.visited_bodies.contains(body));
        gaps.extend(
            unseen
                .filter(|_| !list.is_cut_short)
                .map(|&(_, span)| (span, UNDECLARED)),
        );
        for (span, reason) in gaps {
            self.launches.note_gap(span, reason.into());
        }
    }
}

const CALLED_IMPLICITLY: &str = "a literal may instantiate this template, which may launch kernels";
const UNDECLARED: &str = "this definition matches no declaration, and may launch kernels";
const UNPARSED: &str = "this could not be parsed, and may launch kernels";
