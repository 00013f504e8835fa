//! Decides what to record: each kernel that is launched, then the device code that none reaches.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, TypeExpr};
use syclcheck_graph::kernel_code::{Code, Invocation};
use syclcheck_graph::size::Size;
use syclcheck_graph::{CommandId, CommandKind, Event, Graph, Kernel, Launch, Step};

use super::Recorder;
use super::builder::OPAQUE;
use super::inputs::{Arguments, Caller, Holder, Parameter};
use super::objects::{Form, Object, Term};
use crate::eval::Evaluator;
use crate::ledger::{Cancel, Ledger, Metered};
use crate::library::Class;
use crate::machine::{CommandContext, Execution};
use crate::models::{Held, KernelObject};
use crate::sema::entities::{Callee, Certainty, FunctionId, InstanceId, TemplateId};
use crate::sema::types::{Argument, TemplateName, Type};

/// The recording steps of one unit. The kernels past them are left out.
const MAX_UNIT_STEPS: usize = 400_000;
/// How many launches of one kernel get their arguments worked out.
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

/// Fills `graph.invocations`. The templates of the file `own` count even without an instance.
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
    // What isn't understood here has been noted by the runs already.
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
        (self.steps < MAX_UNIT_STEPS).then_some(())?;
        self.cpp.begin_run_budget();
        let required = (self.requirements)(self.cpp, kernel, lists);
        let mut recorder = Recorder::new(self.cpp);
        write(&mut recorder);
        self.steps += recorder.steps;
        self.inlined.extend(recorder.inlined);
        let mut code = recorder.out.finish();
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

    /// Those that no other function mentions go first, since they may call the rest.
    fn record_unreached(&mut self, own: FileId) {
        self.complete_functors(own);
        let used = self.used_instances();
        let functions = (0..self.cpp.sema.entities.functions.len()).map(FunctionId);
        let mut functions: Vec<_> = functions
            .filter(|&id| {
                let function = self.cpp.sema.entities[id];
                takes_group(function.syntax)
                    && self.cpp.sema.is_own(function.scope)
                    && (function.syntax.name.span.file == own
                        || used.contains_key(&id)
                        || function.head.is_none() && !self.cpp.sema.is_in_template(function.scope))
            })
            .collect();
        functions.sort_by_key(|&id| {
            let name = self.cpp.sema.entities[id].syntax.name.last();
            let is_called = name != "operator()" && self.cpp.relevance.is_mentioned(name);
            (is_called, !used.contains_key(&id))
        });
        for id in functions {
            if !(self.inlined).contains(&std::ptr::from_ref(self.cpp.sema.entities[id].syntax)) {
                let instance = used.get(&id).copied();
                let instance = instance
                    .unwrap_or_else(|| self.cpp.instance_with_unknowns(Callee::Function(id)));
                self.record_function(id, instance);
            }
        }
    }

    /// The first instance that the program uses of each function that takes a group.
    fn used_instances(&self) -> FxHashMap<FunctionId, InstanceId> {
        let (entities, mut used) = (&self.cpp.sema.entities, FxHashMap::default());
        for (position, instance) in entities.instances.iter().enumerate() {
            if let (Callee::Function(id), Certainty::Surely) = (instance.callee, instance.used)
                && takes_group(entities[id].syntax)
            {
                used.entry(id).or_insert(InstanceId(position));
            }
        }
        used
    }

    /// Declares the members of the file's classes that take a group, where nothing has needed them.
    fn complete_functors(&mut self, own: FileId) {
        for id in (0..self.cpp.sema.entities.templates.len()).map(TemplateId) {
            let template = &self.cpp.sema.entities[id];
            let is_unreached = |member: &Declaration| matches!(member, Declaration::Function(it) if takes_group(it) && !self.inlined.contains(&std::ptr::from_ref(it)));
            let Some(class) = (template.definition)
                .filter(|it| it.span.file == own && it.members.iter().flatten().any(is_unreached))
            else {
                continue;
            };
            let count = template.heads.first().map_or(0, |it| it.parameters.len());
            let arguments = vec![Argument::Unknown; count];
            let ty = (self.cpp.sema()).instantiate(TemplateName::Class(id), &arguments, class.span);
            self.cpp.sema().body_of(ty);
        }
    }

    fn record_function(&mut self, id: FunctionId, instance: InstanceId) -> Option<()> {
        let function = self.cpp.sema.entities[id];
        let (types, parameters) = (
            &self.cpp.sema.types,
            self.cpp.sema.entities[instance].parameters.clone(),
        );
        let dimensions =
            parameters
                .iter()
                .find_map(|&ty| match types.library_class(types.referee(ty))? {
                    Class::NdItem | Class::Group => types.value_argument(types.referee(ty), 0),
                    Class::SubGroup => Some(1),
                    _ => None,
                });
        let dimensions = dimensions.filter(|it| (1..=3).contains(it))? as usize;
        let class = function.class.map(|it| self.cpp.sema.entities[it].ty);
        let is_kernel = function.syntax.name.last() == "operator()" && parameters.len() == 1;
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

/// By the written names, which costs no lookup. A `group` alone may be a hierarchical kernel's.
fn takes_group(function: &ast::Function) -> bool {
    let is_group = |parameter: &ast::Parameter| match parameter.ty.without_const_reference() {
        TypeExpr::Named(name) => matches!(name.last().as_str(), "nd_item" | "group" | "sub_group"),
        _ => false,
    };
    matches!(function.body, FunctionBody::Present(_))
        && function.signature.parameters.iter().any(is_group)
}
