//! Decides what to record: each kernel that is launched, then the device code that none reaches.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast;
use syclcheck_graph::kernel_code::{Code, Invocation, MAX_RECORDED_STEPS};
use syclcheck_graph::size::Size;
use syclcheck_graph::{CommandId, CommandKind, Event, Graph, Kernel, Launch, Step};

use super::builder::OPAQUE;
use super::inputs::{Arguments, Caller, Holder, Parameter};
use super::objects::{Form, Object, Term};
use super::{Recorder, unreached};
use crate::eval::Evaluator;
use crate::eval::entry_points::headers;
use crate::ledger::{Cancel, Ledger, Metered};
use crate::library::Class;
use crate::machine::{CommandContext, Execution};
use crate::models::{Held, KernelObject};
use crate::sema::entities::{Callee, FunctionId, InstanceId};
use crate::sema::types::Type;

/// The most launches of one kernel whose arguments are computed.
const MAX_LAUNCHES: usize = 16;

/// The work-group size and the sub-group size that a kernel with these properties requires.
pub type Requirements = fn(&mut Evaluator<'_>, Type, &[Type]) -> (Vec<u64>, Option<u64>);

struct Recorded {
    code: Rc<Code>,
    parameters: Vec<Parameter>,
    launches: usize,
}

struct Roots<'e, 'a> {
    cpp: &'e mut Evaluator<'a>,
    requirements: Requirements,
    inlined: FxHashSet<*const ast::Function>,
    steps: usize,
}

/// Fills `graph.invocations`. Templates in the file `own` are recorded even if nothing instantiates
/// them.
pub fn record_kernels(
    cpp: &mut Evaluator<'_>,
    own: FileId,
    cancel: Cancel,
    requirements: Requirements,
) {
    let Some(launched) = cpp
        .launches
        .objects
        .take()
        .filter(|_| !cpp.is_near_unit_limit())
    else {
        return;
    };
    // Use a throwaway ledger, since the runs have already noted what isn't understood.
    let ledger = std::mem::replace(&mut cpp.ledger, Ledger::new(cancel));
    let command = cpp.machine.command.replace(CommandContext::default());
    cpp.machine().sandbox(Execution::Unevaluated, |cpp| {
        let mut roots = Roots {
            cpp,
            requirements,
            inlined: FxHashSet::default(),
            steps: 0,
        };
        roots.record_launched(&launched);
        roots.record_unreached(own);
    });
    (cpp.ledger, cpp.machine.command) = (ledger, command);
}

impl<'a> Roots<'_, 'a> {
    fn record(
        &mut self,
        kernel: Type,
        lists: &[Type],
        write: impl FnOnce(&mut Recorder<'_, 'a>),
    ) -> Option<Recorded> {
        if self.steps >= MAX_RECORDED_STEPS {
            let span = self.cpp.sema().kernel_span(kernel);
            let first = &mut self.cpp.machine.graph.unrecorded_kernel;
            *first = first.or(span);
            return None;
        }
        self.cpp.begin_run_budget();
        let required = (self.requirements)(self.cpp, kernel, lists);
        let mut recorder = Recorder::new(self.cpp);
        write(&mut recorder);
        self.steps += recorder.steps;
        self.inlined.extend(recorder.inlined);
        let mut code = recorder.out.finish();
        // A fence beside a barrier may order the memory that the barrier doesn't.
        for call in code.calls.iter_mut().filter(|_| recorder.has_fence) {
            (call.fences_local, call.fences_global) = (true, true);
        }
        (code.work_group_size, code.sub_group_size) = required;
        Some(Recorded {
            code: Rc::new(code),
            parameters: recorder.parameters,
            launches: 0,
        })
    }

    fn record_launched(&mut self, objects: &[KernelObject]) {
        let submitted = submitted(&self.cpp.machine.graph);
        let mut known: FxHashMap<(Type, usize), Option<Recorded>> = FxHashMap::default();
        for kernel in objects.iter().filter(|it| submitted.contains(&it.command)) {
            let CommandKind::Kernel(Kernel {
                launch,
                range: Some(range),
                ..
            }) = &self.cpp.machine.graph[kernel.command].kind
            else {
                continue;
            };
            let (range, has_groups) = (range.clone(), *launch == Launch::WorkGroups);
            let dimensions = range.global.len();
            let recorded = known.entry((kernel.ty, dimensions)).or_insert_with(|| {
                self.record(kernel.ty, &kernel.property_lists, |it| {
                    it.launched(kernel, has_groups, dimensions)
                })
            });
            let Some(recorded) = recorded.as_mut().filter(|it| it.launches < MAX_LAUNCHES) else {
                continue;
            };
            recorded.launches += 1;
            let invocation = Invocation {
                command: Some(kernel.command),
                global: range.global.to_vec(),
                local: if has_groups {
                    range.local.to_vec()
                } else {
                    Vec::new()
                },
                offset: range.offset.to_vec(),
                ..self.invocation(recorded, Caller::Launch, &kernel.held)
            };
            self.cpp.machine.graph.invocations.push(invocation);
        }
    }

    fn invocation(&self, recorded: &Recorded, caller: Caller, held: &Held) -> Invocation {
        let mut arguments = Arguments::new(
            &self.cpp.machine.graph,
            caller,
            recorded.code.memories.len(),
        );
        Invocation {
            command: None,
            is_helper: caller == Caller::Device,
            code: recorded.code.clone(),
            global: Vec::new(),
            local: Vec::new(),
            offset: Vec::new(),
            arguments: (recorded.parameters.iter())
                .map(|it| arguments.input(it, held))
                .collect(),
            memories: arguments.memories,
        }
    }

    fn record_unreached(&mut self, own: FileId) {
        for (id, used) in unreached::functions(self.cpp, own, &self.inlined) {
            let (syntax, before) = (self.cpp.sema.entities[id].syntax, self.steps);
            if !self.inlined.contains(&std::ptr::from_ref(syntax))
                && headers::is_own_job(self.cpp, syntax, own, used.is_none())
            {
                let instance =
                    used.unwrap_or_else(|| self.cpp.instance_with_unknowns(Callee::Function(id)));
                self.record_function(id, instance);
                headers::count(self.cpp, syntax, own, (self.steps - before) as u64);
            }
        }
    }

    fn record_function(&mut self, id: FunctionId, instance: InstanceId) -> Option<()> {
        let function = self.cpp.sema.entities[id];
        let parameters = self.cpp.sema.entities[instance].parameters.clone();
        let class = function.class.map(|it| self.cpp.sema.entities[it].ty);
        let body = class.and_then(|ty| self.cpp.sema().body_of(ty));
        let fields = body
            .iter()
            .flat_map(|body| body.fields.iter().map(|it| it.ty));
        let types = &self.cpp.sema.types;
        let mut held = parameters
            .iter()
            .copied()
            .chain(fields)
            .map(|ty| types.referee(ty));
        let dimensions = held.find_map(|ty| match types.library_class(ty)? {
            Class::NdItem | Class::Group => types.value_argument(ty, 0),
            Class::SubGroup => Some(1),
            _ => None,
        });
        let dimensions = dimensions.filter(|it| (1..=3).contains(it))? as usize;
        let takes_item = matches!(parameters[..], [only] if types.library_class(types.referee(only)) == Some(Class::NdItem));
        let is_kernel = function.syntax.name.last() == "operator()" && takes_item;
        let span = function.syntax.name.span;
        let recorded = self.record(
            class.filter(|_| is_kernel).unwrap_or(Type::UNKNOWN),
            &[],
            |recorder| {
                let this = class.map(|ty| recorder.given(ty, Default::default(), span));
                let written = function.syntax.signature.parameters.iter();
                let arguments = (written.zip(parameters.iter()))
                    .map(|(it, &ty)| recorder.given(ty, it.name.unwrap_or_default(), it.span))
                    .collect();
                recorder.inline(instance, this, None, arguments, None, span);
            },
        )?;
        let caller = if is_kernel {
            Caller::Host
        } else {
            Caller::Device
        };
        let unknown = || (0..dimensions).map(|_| Size::unknown_count()).collect();
        let invocation = Invocation {
            global: unknown(),
            local: unknown(),
            offset: vec![Size::default(); dimensions],
            ..self.invocation(&recorded, caller, &Held::Unknown)
        };
        self.cpp.machine.graph.invocations.push(invocation);
        Some(())
    }
}

impl Recorder<'_, '_> {
    fn launched(&mut self, kernel: &KernelObject, has_groups: bool, dimensions: usize) {
        let span = self.cpp.sema().kernel_span(kernel.ty).unwrap_or_default();
        let holder = Holder {
            held: &kernel.held,
            path: Vec::new(),
            name: Default::default(),
            span,
        };
        let object = Term::new(
            kernel.ty,
            Form::Variable(self.import(kernel.ty, &holder)),
            span,
        );
        let mut sema = self.cpp.sema();
        let item = if has_groups {
            "sycl::nd_item"
        } else {
            "sycl::item"
        };
        let mut terms = vec![Term::value(
            sema.dimensioned(item, dimensions),
            Object::Empty,
            span,
        )];
        let reducer = Term::new(
            sema.library("sycl::reducer", &[]),
            Form::Memory(OPAQUE),
            span,
        );
        terms.extend(std::iter::repeat_n(reducer, kernel.reducers));
        if kernel.takes_kernel_handler {
            terms.push(Term::opaque(
                sema.library("sycl::kernel_handler", &[]),
                span,
            ));
        }
        self.call_object(&object, &terms, span);
    }

    /// A parameter that an unknown caller supplies.
    fn given(&mut self, ty: Type, name: ast::Symbol, span: Span) -> Term {
        let (ty, held) = (self.types().referee(ty), Held::Unknown);
        let holder = Holder {
            held: &held,
            path: Vec::new(),
            name,
            span,
        };
        let object = match self.types().is_any_array(ty) {
            true => Object::Array(OPAQUE),
            false => self.import(ty, &holder),
        };
        Term::new(ty, Form::Variable(object), span)
    }
}

/// The commands that the runs reach. The graph also holds those of discarded attempts.
fn submitted(graph: &Graph) -> FxHashSet<CommandId> {
    let mut open: Vec<&[Step]> = graph.runs.iter().map(|run| &run.steps[..]).collect();
    let mut commands = FxHashSet::default();
    while let Some(steps) = open.pop() {
        for step in steps {
            match step {
                &Step::Event(Event::Submit(id), _) => drop(commands.insert(id)),
                Step::Branch(branch) => open.extend(branch.arms.iter().map(Vec::as_slice)),
                Step::Loop(repeat) => open.push(&repeat.body),
                Step::Scope(_, body) => open.push(body),
                _ => {}
            }
        }
    }
    commands
}
