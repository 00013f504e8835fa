//! Kernel launches and host tasks: their bodies are run once, for any work-item.

use crate::flow::evaluator::KERNEL_BUDGET;
use crate::flow::graph::*;
use crate::flow::size::{Size, Variable};
use crate::flow::state::{Use, fold_command};
use crate::flow::value::{Operand, Place, Value};
use crate::flow::{CallSite, Evaluator, Mode};
use crate::library::Class;
use crate::sema::entities::{Callee, Entity};
use crate::sema::types::{Argument, Type, TypeKind};
use crate::signature::HostFacts;
use crate::source::Span;
use crate::syntax::ast::{CaptureMode, Signature, Symbol};

/// What is gathered while the body of a kernel or host task runs.
#[derive(Default)]
pub struct CommandContext {
    /// Regions from here on are the body's own variables.
    pub first_region: usize,
    pub first_range: usize,
    pub first_symbol: u32,
    pub unknown_accesses: bool,
    /// Something that was skipped may have left the body early.
    pub unknown_control: bool,
    pub synchronizes: bool,
    pub casts: Vec<(PointerCast, Site)>,
}

/// A launch that the compiler sees, whether or not it runs.
pub struct LaunchRecord {
    /// The lambda's or functor's type.
    pub ty: Type,
    /// The name given as a template argument.
    pub name: Option<Type>,
    pub span: Span,
    pub has_reduction: bool,
    pub takes_kernel_handler: bool,
    /// It lies in code that may not be compiled.
    pub is_doubtful: bool,
    /// The function that it stands in.
    pub function: Option<Symbol>,
    /// None where it doesn't run.
    pub facts: Option<HostFacts>,
}

impl<'a> Evaluator<'a> {
    /// The signatures of a lambda, or of a functor's call operators.
    fn call_signatures(&mut self, ty: Type) -> Vec<(&'a Signature, crate::sema::scope::ScopeId)> {
        let callees = match (
            self.types.kind(ty).clone(),
            self.class_of(ty)
                .map(|class| self.find_in_class(class, "operator()".into())),
        ) {
            (TypeKind::Closure(id), _) => vec![Callee::Closure(id)],
            (_, Some(Entity::Functions(all))) => {
                all.iter().copied().map(Callee::Function).collect()
            }
            _ => Vec::new(),
        };
        callees
            .into_iter()
            .map(|callee| self.callee_parts(callee))
            .map(|(_, signature, scope)| (signature, scope))
            .collect()
    }

    pub(super) fn parameter_count(&mut self, ty: Type) -> Option<usize> {
        self.call_signatures(ty)
            .first()
            .map(|(signature, _)| signature.parameters.len())
    }

    pub(super) fn parameter_type(&mut self, ty: Type, last: bool) -> Option<Type> {
        let (signature, scope) = *self.call_signatures(ty).first()?;
        let parameter = if last {
            signature.parameters.last()
        } else {
            signature.parameters.first()
        }?;
        let ty = self.resolve_type(&parameter.ty, scope);
        Some(self.types.referee(ty))
    }

    pub(super) fn launch(
        &mut self,
        group: GroupId,
        method: &str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) {
        let span = site.span;
        let Some(position) = operands.iter().rposition(|it| {
            matches!(
                self.types.kind(it.ty),
                TypeKind::Closure(_) | TypeKind::Class(_)
            )
        }) else {
            if operands.last().is_some_and(|last| last.ty.is_unknown())
                && self.mode != Mode::Unevaluated
                && !self.probing
                && !self.is_vague_scope(self.scope)
            {
                self.note_skipped(span, "the kernel that this launches could not be told");
            }
            self.unknown_library_call(operands, false, span);
            return self.issue_plain(group, CommandKind::Unknown, span);
        };
        let kernel = &operands[position];
        let is_plain = |this: &Self, it: &Operand| {
            !this.is_properties(it) && this.types.library_class(it.ty) != Some(Class::HostOnly)
        };
        let others: Vec<&Operand> = operands
            .iter()
            .enumerate()
            .filter(|&(at, it)| at != position && is_plain(self, it))
            .map(|(_, it)| it)
            .collect();
        let takes_kernel_handler = self
            .parameter_type(kernel.ty, true)
            .is_some_and(|ty| self.types.library_class(ty) == Some(Class::KernelHandler));
        let reductions: Vec<&Operand> = others
            .iter()
            .copied()
            .filter(|it| self.types.library_class(it.ty) == Some(Class::Reducer))
            .collect();
        let fixed = usize::from(method != "single_task") + usize::from(takes_kernel_handler);
        let has_unknown = others
            .iter()
            .skip(1)
            .any(|it| it.ty.is_unknown() && it.list().is_none());
        let reducers = if has_unknown {
            self.parameter_count(kernel.ty)
                .unwrap_or(0)
                .saturating_sub(fixed)
        } else {
            reductions.len()
        };
        let has_reduction = reducers > 0 || !reductions.is_empty();
        if !self.probing {
            let facts = (self.mode == Mode::Live).then(|| self.host_facts(kernel));
            let (ty, name) = (kernel.ty.unqualified(), explicit.first().map(Argument::ty));
            let is_doubtful = self.control.doubt > 0;
            self.launches.push(LaunchRecord {
                ty,
                name,
                span,
                has_reduction,
                takes_kernel_handler,
                is_doubtful,
                function: self.enclosing_function(),
                facts,
            });
        }
        if self.mode != Mode::Live {
            return;
        }
        others
            .iter()
            .skip(1)
            .filter(|it| it.ty.is_unknown() && it.list().is_none())
            .for_each(|unknown| self.escape_operand(unknown));
        let (launch, range) = self.launch_range(method, kernel.ty, &others);
        let mut description = self.describe_kernel(kernel, launch, explicit.first());
        description.has_reduction = has_reduction;
        let updates: Vec<(Value, Type)> = reductions
            .iter()
            .map(|it| (self.peek(it), self.types.type_argument(it.ty, 0)))
            .collect();
        let (accesses, context) = self.run_command(kernel, span, |this, body| {
            let mut arguments: Vec<Operand> = this
                .work_item(launch, method, range, span)
                .into_iter()
                .collect();
            let reducer = this.library("sycl::reducer", &[]);
            arguments.extend(vec![
                Operand::place(
                    reducer,
                    Place::Cell(this.store.add(reducer, Value::Empty)),
                    span
                );
                reducers
            ]);
            arguments.extend(takes_kernel_handler.then(|| {
                Operand::value(
                    this.library("sycl::kernel_handler", &[]),
                    Value::Empty,
                    span,
                )
            }));
            this.call_body(body, &arguments, site);
            updates
                .iter()
                .for_each(|(update, element)| this.reduce_into(update, *element, span));
        });
        description.casts = context.casts.clone();
        self.issue_body(
            group,
            CommandKind::Kernel(description),
            accesses,
            &context,
            span,
        );
    }

    fn enclosing_function(&self) -> Option<Symbol> {
        self.scopes
            .outwards(self.scope)
            .find_map(|scope| match self.scopes.kind(scope) {
                crate::sema::scope::ScopeKind::Call(instance)
                    if let Callee::Function(id) = self.entities[instance].callee =>
                {
                    Some(self.entities[id].syntax.name.last())
                }
                _ => None,
            })
    }

    fn reduce_into(&mut self, reduction: &Value, element: Type, span: Span) {
        let bytes = self.size_of(element).map(Size::from);
        match reduction {
            Value::Reduction(place, from_identity) => {
                let kind = if *from_identity {
                    AccessKind::Write
                } else {
                    AccessKind::Update
                };
                self.touch(place, Use::new(kind, bytes, span));
            }
            _ => self.touch(&Place::Unknown, Use::new(AccessKind::Unknown, None, span)),
        }
    }

    /// Without a frame of its own in the trace of calls.
    fn call_body(&mut self, body: &Operand, arguments: &[Operand], site: &CallSite<'a>) {
        self.full_expression(site.span, |this| {
            drop(this.call_object(body, arguments, site))
        });
    }

    /// Runs a command's own copy of the body, and gives what it does to memory.
    fn run_command(
        &mut self,
        body: &Operand,
        span: Span,
        run: impl FnOnce(&mut Self, &Operand),
    ) -> (Vec<Access>, CommandContext) {
        let (first_region, limit) = (self.regions.len(), self.work_limit);
        let start = self.begin_trial();
        // Copying the body reads the host's arrays in it; the copies are the command's own.
        let copy = self.take(&body.as_place().map_or(body.clone(), |place| {
            Operand::place(body.ty, place, body.span)
        }));
        let copy = Operand::place(
            body.ty.unqualified(),
            Place::Cell(self.object_cell(body.ty.unqualified(), copy)),
            body.span,
        );
        let host_steps = self.steps.len();
        let context = CommandContext {
            first_region,
            first_range: self.path.range_count(),
            first_symbol: Variable::next_number(),
            ..Default::default()
        };
        let (outer, before) = (self.command.replace(context), self.work);
        self.work_limit = self.work + KERNEL_BUDGET;
        self.path.forget_writes();
        run(self, &copy);
        self.work_limit = limit + (self.work - before);
        let context = std::mem::replace(&mut self.command, outer).unwrap_or_default();
        let steps = self.steps.split_off(host_steps);
        let changes = self.store.changes(start.mark);
        self.end_trial(&start);
        self.discard_jumps(&start);
        for (cell, value) in changes
            .into_iter()
            .filter(|(cell, _)| {
                self.store[*cell].name.is_some() || self.store[*cell].region.is_some()
            })
            .collect::<Vec<_>>()
        {
            if value != self.store[cell].value {
                self.clobber(cell, span);
            }
        }
        let mut accesses = Vec::new();
        for step in fold_command(steps) {
            match step {
                Step::Event(Event::Access(mut access), _) => {
                    access.certain &= !context.unknown_control;
                    access.dense &= !context.unknown_control;
                    accesses.push(access);
                }
                Step::Event(Event::Escape(_), _) => self.steps.push(step),
                _ => {}
            }
        }
        (accesses, context)
    }

    fn issue_body(
        &mut self,
        group: GroupId,
        kind: CommandKind,
        accesses: Vec<Access>,
        context: &CommandContext,
        span: Span,
    ) {
        let command = self.new_command(group, kind, span);
        self.issue(Command {
            accesses,
            unknown_accesses: context.unknown_accesses,
            synchronizes: context.synchronizes,
            ..command
        });
    }

    pub(super) fn host_task(&mut self, group: GroupId, task: &Operand, site: &CallSite<'a>) {
        let span = site.span;
        if self.mode != Mode::Live {
            return;
        }
        let held = self.held_by(task);
        let mut references = Vec::new();
        if let Value::Closure(closure) = self.peek(task) {
            let lambda = self.entities[closure.id].syntax;
            for capture in self
                .capture_list(closure.id)
                .fields
                .iter()
                .filter(|it| it.by_reference && !it.has_initializer)
            {
                let Some(Entity::Local(local)) = self.find(closure.scope, capture.name, false)
                else {
                    continue;
                };
                let written = lambda
                    .captures
                    .iter()
                    .find(|it| it.name == capture.name && it.mode == CaptureMode::Reference);
                let region = match local
                    .place
                    .cell()
                    .map(|cell| self.store[cell].value.clone())
                {
                    Some(Value::Container(region)) => Some(region),
                    _ => self.in_memory(&local.place, span).region(),
                };
                references.extend(region.map(|region| {
                    (
                        region,
                        self.site(written.map_or(lambda.introducer, |it| it.span)),
                    )
                }));
            }
        }
        let takes_interop = self.parameter_count(task.ty) == Some(1);
        let (accesses, context) = self.run_command(task, span, |this, body| {
            let interop = takes_interop
                .then(|| Operand::of_type(this.library("sycl::interop_handle", &[]), span));
            this.call_body(body, interop.as_slice(), site);
        });
        self.issue_body(
            group,
            CommandKind::HostTask(HostTask {
                accessors: held.accessors,
                references,
            }),
            accesses,
            &context,
            span,
        );
    }
}
