//! Kernel launches: which operand is the kernel, and what it is called with.

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::TypeExpr;
use syclcheck_front::syntax::ast::{Signature, Symbol};
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, CommandId, CommandKind, GroupId};

use super::command_bodies::Body;
use super::contracts::{self, Contracts, Launched};
use super::holdings::Holdings;
use super::kernel_replay::Recordings;
use super::{CallSite, Held, HostFacts, KernelObject, Language, LaunchShape, Models};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::Use;
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::sema::entities::{Callee, Entity, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type, TypeKind};

/// A launch that the compiler sees, whether or not it runs.
pub struct LaunchRecord {
    /// The lambda's or functor's type.
    pub ty: Type,
    /// The name given as a template argument.
    pub name: Option<Type>,
    pub span: Span,
    pub shape: LaunchShape,
    pub has_reduction: bool,
    pub takes_kernel_handler: bool,
    /// The launch lies in code that may not be compiled.
    pub is_doubtful: bool,
    /// The enclosing function.
    pub function: Option<Symbol>,
    /// Its instance, unless the launch lies in a generic lambda, which is compiled separately.
    pub compiled_with: Option<InstanceId>,
    /// None if the launch doesn't run.
    pub facts: Option<HostFacts>,
    /// None if the launch doesn't run.
    pub command: Option<CommandId>,
}

pub struct Launches {
    pub records: Vec<LaunchRecord>,
    /// Some launch may run with arguments that no run shows.
    pub has_hidden: bool,
    /// The records from here on lie in templates that nothing is seen to instantiate.
    pub uninstantiated_from: usize,
    /// The source locations that may instantiate unrecorded kernels, each with the reason.
    pub gaps: FxHashMap<Span, String>,
    pub recordings: Recordings,
    pub(super) toolkits: super::summaries::Toolkits,
    pub contracts: Contracts,
    /// None where no kernel's code is wanted.
    pub objects: Option<Vec<KernelObject>>,
    /// This run has asked whether its device can use plain host memory.
    pub(super) may_use_host_memory: bool,
    /// Holds how many queues a `command_graph` is recording.
    pub(super) recording_queues: Option<CellId>,
    /// This run has built or used a `command_graph`.
    pub(super) has_graph: bool,
}

impl Default for Launches {
    fn default() -> Self {
        Launches {
            records: Vec::new(),
            has_hidden: false,
            uninstantiated_from: usize::MAX,
            gaps: FxHashMap::default(),
            recordings: Recordings::default(),
            toolkits: Default::default(),
            contracts: Contracts::default(),
            objects: None,
            may_use_host_memory: false,
            recording_queues: None,
            has_graph: false,
        }
    }
}

impl Launches {
    pub fn note_gap(&mut self, span: Span, reason: String) {
        if self.uninstantiated_from == usize::MAX {
            self.gaps.entry(span).or_insert(reason);
        }
    }

    /// What is evaluated from here on is not known to be compiled.
    pub fn end_compiled_code(&mut self) {
        self.uninstantiated_from = self.records.len();
    }
}

/// The operands of a launch, classified.
struct LaunchCall<'o> {
    method: &'o str,
    kernel: &'o Operand,
    /// The operands other than the kernel and its properties, with the iteration space first.
    others: Vec<&'o Operand>,
    reductions: Vec<&'o Operand>,
    /// How many reducers the kernel takes. An operand of unknown type may be a reduction too.
    reducers: usize,
    takes_kernel_handler: bool,
}

impl LaunchCall<'_> {
    fn has_reduction(&self) -> bool {
        self.reducers > 0 || !self.reductions.is_empty()
    }

    fn unknown_operands(&self) -> impl Iterator<Item = &Operand> {
        let after_range = self.others.iter().skip(1).copied();
        after_range.filter(|it| it.ty.is_unknown() && it.list().is_none())
    }
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Resets the state that the previous run has left.
    pub fn begin_run(&mut self) {
        let recording_queues = self.store.add(Type::INT, Value::number(0));
        let launches = self.cpp.launches();
        launches.recordings.clear();
        launches.toolkits = Default::default();
        launches.may_use_host_memory = false;
        launches.has_graph = false;
        launches.recording_queues = Some(recording_queues);
    }

    /// The signatures of a lambda, or of a functor's call operators.
    pub(super) fn call_signatures(&mut self, ty: Type) -> Vec<(&'a Signature, ScopeId)> {
        let callees = match (
            self.types().kind(ty).clone(),
            self.tables()
                .class_of(ty)
                .map(|class| self.sema().find_in_class(class, "operator()".into())),
        ) {
            (TypeKind::Closure(id), _) => vec![Callee::Closure(id)],
            (_, Some(Entity::Functions(all))) => {
                all.iter().copied().map(Callee::Function).collect()
            }
            _ => Vec::new(),
        };
        callees
            .into_iter()
            .map(|callee| self.tables().callee_parts(callee))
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
        let ty = self.sema().resolve_type(&parameter.ty, scope);
        Some(self.types().referee(ty))
    }

    pub(super) fn launch(
        &mut self,
        group: GroupId,
        method: &str,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) {
        let Some(call) = self.sort_operands(method, operands) else {
            return self.launch_unknown(group, operands, site.span);
        };
        let holdings = (self.mode.is_live()).then(|| self.held_by(call.kernel));
        let position = self.cpp.launches().records.len();
        if !self.mode.probing {
            if let TypeKind::Closure(id) = *self.types().kind(call.kernel.ty) {
                self.sema().entities[id].called = true;
            }
            if !self.mode.is_unevaluated() {
                self.graph.contracts.launches.insert(site.span);
            }
            let launch_record = LaunchRecord {
                ty: call.kernel.ty.unqualified(),
                name: explicit.first().map(Argument::ty),
                span: site.span,
                shape: LaunchShape::of(self, method, call.kernel.ty, operands),
                has_reduction: call.has_reduction(),
                takes_kernel_handler: call.takes_kernel_handler,
                is_doubtful: self.mode.doubt > 0,
                function: self.enclosing_function(),
                compiled_with: self.enclosing_body(),
                facts: holdings.as_ref().map(|it| it.facts.clone()),
                command: None,
            };
            self.cpp.launches().records.push(launch_record);
        }
        if let Some(holdings) = holdings {
            let is_kept = self.cpp.launches().objects.is_some() && method == "parallel_for";
            let held = is_kept.then(|| Held::of(call.kernel, self));
            self.run_kernel(group, &call, holdings, explicit.first(), site);
            let command = self.graph.commands.len().checked_sub(1).map(CommandId);
            let launches = self.cpp.launches();
            if let Some(record) = launches.records.get_mut(position) {
                record.command = command;
                if let (Some(objects), Some((command, held))) =
                    (&mut launches.objects, command.zip(held))
                {
                    objects.push(KernelObject {
                        command,
                        ty: record.ty,
                        held,
                        property_lists: record.shape.property_lists.clone(),
                        reducers: call.reducers,
                        takes_kernel_handler: call.takes_kernel_handler,
                    });
                }
            }
        }
    }

    /// The launches from this one on were part of a discarded trial, and prove nothing of the host.
    pub fn forget_launch_facts(&mut self, first: usize) {
        for launch in &mut self.cpp.launches().records[first..] {
            launch.facts = None;
        }
    }

    /// None where no operand is known to be a kernel.
    fn sort_operands<'o>(
        &mut self,
        method: &'o str,
        operands: &'o [Operand],
    ) -> Option<LaunchCall<'o>> {
        let position = operands.iter().rposition(|it| {
            matches!(
                self.types().kind(it.ty),
                TypeKind::Closure(_) | TypeKind::Class(_)
            )
        })?;
        let kernel = &operands[position];
        // The operands after a prebuilt kernel are its arguments, unless it comes first and is the
        // prebuilt form of the lambda or functor.
        if let Some(built) = operands[..position]
            .iter()
            .position(|it| self.is_built_elsewhere(it))
            && (built > 0
                || self.types().library_class(operands[0].ty) != Some(Class::HostOnly)
                || self.call_signatures(kernel.ty).is_empty())
        {
            return None;
        }
        let takes_kernel_handler = self
            .parameter_type(kernel.ty, true)
            .is_some_and(|ty| self.types().library_class(ty) == Some(Class::KernelHandler));
        let is = |operand: &Operand, class| self.types().library_class(operand.ty) == Some(class);
        let mut others: Vec<&Operand> = (operands[..position].iter())
            .chain(&operands[position + 1..])
            .filter(|it| !self.is_properties(it) && !is(it, Class::HostOnly))
            .collect();
        // Only a `sycl::kernel`, the prebuilt form of the same kernel, can precede the range.
        if let [first, second, ..] = others[..]
            && first.ty.is_unknown()
            && first.list().is_none()
            && (is(second, Class::Range)
                || is(second, Class::NdRange)
                || second.ty.builtin().is_some())
        {
            others.remove(0);
        }
        let reductions: Vec<_> = others
            .iter()
            .copied()
            .filter(|it| is(it, Class::Reducer))
            .collect();
        let mut call = LaunchCall {
            method,
            kernel,
            others,
            reducers: reductions.len(),
            reductions,
            takes_kernel_handler,
        };
        if call.unknown_operands().next().is_none() && call.reductions.is_empty() {
            call.takes_kernel_handler |= self.has_room_for_handler(kernel.ty, method);
        }
        if call.unknown_operands().next().is_some() {
            let fixed = usize::from(method != "single_task") + usize::from(takes_kernel_handler);
            call.reducers = self
                .parameter_count(kernel.ty)
                .unwrap_or(0)
                .saturating_sub(fixed);
        }
        Some(call)
    }

    /// The library passes a `kernel_handler` wherever the kernel can be called with one.
    fn has_room_for_handler(&mut self, kernel: Type, method: &str) -> bool {
        let count = 1 + usize::from(method != "single_task");
        let signatures = self.call_signatures(kernel);
        // Of several call operators, only one that names the class is sure to take it.
        let is_only = signatures.len() == 1;
        signatures.into_iter().any(|(signature, scope)| {
            let Some(last) = signature.parameters.last() else {
                return false;
            };
            match (last.pack, signature.parameters.len() == count) {
                // The handler is an rvalue, which `auto &...` can't take.
 (true, _) => is_only && last.ty.holds_auto() && !matches!(&last.ty, TypeExpr::Reference(to) if !matches!(**to, TypeExpr::Const(_))),
                (false, false) => false,
                (false, true) if is_only && last.default.is_none() => true,
                (false, true) => {
                    let ty = self.sema().resolve_type(&last.ty, scope);
                    let ty = self.types().referee(ty);
                    self.types().library_class(ty) == Some(Class::KernelHandler)
                }
            }
        })
    }

    /// Whether the operand is a prebuilt kernel: a `sycl::kernel`, or a free function's
    /// `kernel_function`.
    fn is_built_elsewhere(&self, operand: &Operand) -> bool {
        let item = self.types().library_item(operand.ty);
        item.is_some_and(|it| matches!(it.name, "kernel" | "kernel_function_s"))
    }

    fn launch_unknown(&mut self, group: GroupId, operands: &[Operand], span: Span) {
        let is_own_code = match operands {
            [] => false,
            [first, .., last] if self.is_built_elsewhere(first) => last.ty.is_unknown(),
            _ => !operands.iter().any(|it| self.is_built_elsewhere(it)),
        };
        if is_own_code && !self.mode.is_unevaluated() && !self.mode.probing {
            let reason = "the kernel that this launches could not be identified";
            self.cpp.launches().note_gap(span, reason.into());
            if !self.tables().is_vague_scope(self.cpp.scope()) {
                self.note_skipped(span, reason);
            }
        }
        self.decline_by_value("", operands, span);
        self.issue_plain(group, CommandKind::Unknown, span);
    }

    fn run_kernel(
        &mut self,
        group: GroupId,
        call: &LaunchCall,
        mut holdings: Holdings,
        name: Option<&Argument>,
        site: &CallSite<'a>,
    ) {
        let span = site.span;
        call.unknown_operands()
            .for_each(|unknown| self.machine().escape_operand(unknown));
        let (launch, range) = self.launch_range(call.method, call.kernel.ty, &call.others);
        let pointers = &std::mem::take(&mut holdings.pointer_cells);
        let mut description = self.describe_kernel(call.kernel, holdings, launch, name);
        description.has_reduction = call.has_reduction();
        description.range = range.clone();
        description.wrong_index = self.wrong_index(call.kernel.ty, &call.others);
        description.range_span = call.others.first().map_or(span, |it| it.span);
        let updates: Vec<(Value, Type)> = (call.reductions.iter())
            .map(|it| {
                (
                    self.machine().peek(it),
                    self.types().type_argument(it.ty, 0),
                )
            })
            .collect();
        let body = match call.has_reduction() || call.method == "parallel_for_work_group" {
            true => Body::OtherKernel,
            false => Body::Kernel(launch, range.as_ref()),
        };
        let run = |this: &mut Self, body: &Operand| {
            let item = this.work_item(launch, call.method, range.clone(), span);
            let arguments = this.kernel_arguments(item, call, span);
            this.call_body(body, &arguments, site);
            for (update, element) in &updates {
                this.reduce_into(update, *element, span);
            }
        };
        let mut effects = self.run_command(call.kernel, body, span, run);
        let launched = Launched {
            kernel: call.kernel,
            pointers,
            is_hierarchical: call.method == "parallel_for_work_group",
            others: &call.others,
        };
        *description.contract = contracts::of_launch(self, &launched, &mut effects, &run);
        description.casts = std::mem::take(&mut effects.casts);
        description.bounded_uses = std::mem::take(&mut effects.bounded_uses);
        self.issue_body(group, CommandKind::Kernel(description), effects, span);
    }

    fn kernel_arguments(
        &mut self,
        item: Option<Operand>,
        call: &LaunchCall,
        span: Span,
    ) -> Vec<Operand> {
        let mut arguments: Vec<Operand> = item.into_iter().collect();
        for _ in 0..call.reducers {
            let reducer = self.sema().library("sycl::reducer", &[]);
            let place = Place::Cell(self.store.add(reducer, Value::Empty));
            arguments.push(Operand::place(reducer, place, span));
        }
        if call.takes_kernel_handler {
            let handler = self.sema().library("sycl::kernel_handler", &[]);
            arguments.push(Operand::value(handler, Value::Empty, span));
        }
        arguments
    }

    fn enclosing_function(&self) -> Option<Symbol> {
        self.tables()
            .scopes
            .outwards(self.cpp.scope())
            .find_map(|scope| match self.tables().scopes.kind(scope) {
                ScopeKind::Call(instance)
                    if let Callee::Function(id) = self.tables().entities[instance].callee =>
                {
                    Some(self.tables().entities[id].syntax.name.last())
                }
                _ => None,
            })
    }

    fn enclosing_body(&self) -> Option<InstanceId> {
        let tables = self.tables();
        for scope in tables.scopes.outwards(self.cpp.scope()) {
            if let ScopeKind::Call(id) = tables.scopes.kind(scope) {
                match tables.entities[id].callee {
                    Callee::Function(_) => return Some(id),
                    Callee::Closure(_) if tables.entities[id].arguments.is_empty() => {}
                    Callee::Closure(_) => break,
                }
            }
        }
        None
    }

    fn reduce_into(&mut self, reduction: &Value, element: Type, span: Span) {
        let bytes = self.sema().size_of(element).map(Size::from);
        match reduction {
            Value::Reduction(place, from_identity) => {
                let kind = if *from_identity {
                    AccessKind::Write
                } else {
                    AccessKind::Update
                };
                self.machine().touch(place, Use::new(kind, bytes, span));
            }
            _ => self
                .machine()
                .touch(&Place::Unknown, Use::new(AccessKind::Unknown, None, span)),
        }
    }
}
