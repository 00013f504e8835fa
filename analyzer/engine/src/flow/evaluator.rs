//! The evaluator's state, and its limits.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::HOLE;
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{Attribute, Symbol, Unparsed};
use syclcheck_graph::{Call, Event, Graph, Site, Skipped, Step};

use super::eval::{Frame, LoopMemory, StaticStore};
use super::models::{CommandContext, GroupState, Handles, LaunchRecord, Recordings};
use super::relevance::Relevance;
use super::stack::StackGuard;
use super::state::{Control, Path, RegionState, Store};
use super::value::CellId;
use crate::sema::entities::{ClosureId, Constness, Entities, InstanceId, LocalKey};
use crate::sema::scope::{ScopeId, Scopes};
use crate::sema::types::Types;
use crate::signature::Captures;

/// Calls and template instantiations, one inside another.
const MAX_DEPTH: u32 = 2_048;
/// Expressions and statements, one inside another, through all calls.
const MAX_NESTING: u32 = 16_384;
/// Expressions evaluated in one run before its calls are no longer followed.
pub const RUN_BUDGET: u64 = 1_000_000;
/// The same, in one launch of a kernel.
pub const KERNEL_BUDGET: u64 = 12_000;
/// The same, in one call of a host function that can do no SYCL work.
pub const HELPER_BUDGET: u64 = 12_000;
/// The same, in one constant expression.
pub const CONSTANT_BUDGET: u64 = 200_000;
/// Expressions evaluated in one unit before it is given up.
const UNIT_BUDGET: u64 = 5_000_000;
/// What stays in memory counts against it too.
const STEPS_PER_CELL: u64 = 3;
const STEPS_PER_INSTANCE: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// Code that never runs is still compiled: it is looked through for kernels and property lists.
    Dead,
    /// Only a type or a constant is wanted.
    Unevaluated,
}

pub struct Evaluator<'a> {
    pub options: &'a Options,
    pub types: Types,
    pub scopes: Scopes,
    pub entities: Entities<'a>,
    pub graph: Graph,
    pub launches: Vec<LaunchRecord>,
    pub skipped: Vec<Skipped>,
    pub captures: FxHashMap<ClosureId, Rc<Captures>>,
    /// Some launch may run with arguments that no run shows.
    pub hidden_launches: bool,
    /// Those that name something, in the order of their places.
    pub attributes: Vec<&'a Attribute>,
    /// The launches from here on lie in templates that nothing is seen to instantiate.
    pub uninstantiated_from: usize,

    pub scope: ScopeId,
    pub mode: Mode,
    /// Types are being worked out for a lambda's captures, so nothing met is really instantiated.
    pub probing: bool,
    pub(super) constant: ConstantContext,
    pub(super) store: Store,
    pub(super) regions: Vec<RegionState>,
    pub(super) handles: Handles,
    pub(super) groups: Vec<GroupState>,
    pub(super) statics: StaticStore,
    pub(super) path: Path,
    pub(super) control: Control,
    pub(super) steps: Vec<Step>,
    pub(super) frame: Frame<'a>,
    /// The variables and temporaries alive, oldest first.
    pub(super) cleanups: Vec<Cleanup>,
    pub(super) call: Option<Rc<Call>>,
    pub(super) command: Option<CommandContext>,
    pub(super) loops: LoopMemory,
    pub(super) recordings: Recordings,
    /// How many literals each array's initializer holds, by the address of its variable.
    pub(super) table_sizes: FxHashMap<usize, Option<usize>>,
    /// How often a known condition has left code out.
    pub(super) untaken_code: u64,
    /// Where a bit-field was last named, and its width.
    pub(super) last_bit_field: Option<(Span, Option<i128>)>,
    pub(super) seen_dead: FxHashSet<LocalKey>,
    /// Instances that are compiled, but whose calls were not followed.
    pub(super) deferred: Vec<InstanceId>,
    /// The names of calls that could not be resolved.
    pub unresolved: FxHashSet<Symbol>,
    pub(super) relevance: Relevance,
    /// The addresses of the functions whose bodies some run has gone through.
    pub(super) run_bodies: FxHashSet<usize>,
    pub(super) work: u64,
    /// The `work` at which calls are no longer followed.
    pub(super) work_limit: u64,
    /// Inside a call that has a `HELPER_BUDGET`.
    pub(super) in_helper: bool,
    budget_noted_at: u64,
    depth: u32,
    nesting: u32,
    skipped_spans: FxHashSet<Span>,
    stack: StackGuard,
}

#[derive(Clone, Copy)]
pub(super) struct ConstantContext {
    /// The expression must be a constant, so every loop and call in it runs for real.
    pub required: bool,
    pub constness: Constness,
    /// Locals declared before this lie outside the expression.
    pub first_serial: u32,
    /// The number of calls under way where the expression stands.
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Cleanup {
    pub cell: CellId,
    pub is_temporary: bool,
    /// Something else has taken over its value, and will destroy that.
    pub is_claimed: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(options: &'a Options) -> Self {
        Evaluator {
            options,
            types: Types::default(),
            scopes: Scopes::default(),
            entities: Entities::default(),
            graph: Graph::default(),
            launches: Vec::new(),
            skipped: Vec::new(),
            captures: FxHashMap::default(),
            hidden_launches: false,
            attributes: Vec::new(),
            uninstantiated_from: usize::MAX,
            relevance: Relevance::default(),
            run_bodies: FxHashSet::default(),
            scope: Scopes::GLOBAL,
            mode: Mode::Live,
            probing: false,
            constant: ConstantContext {
                required: false,
                constness: Constness::Constant,
                first_serial: 0,
                depth: 0,
            },
            store: Store::default(),
            regions: Vec::new(),
            handles: Handles::default(),
            groups: Vec::new(),
            statics: StaticStore::default(),
            path: Path::default(),
            control: Control::default(),
            steps: Vec::new(),
            frame: Frame::default(),
            cleanups: Vec::new(),
            call: None,
            command: None,
            loops: LoopMemory::default(),
            recordings: Recordings::default(),
            table_sizes: FxHashMap::default(),
            untaken_code: 0,
            last_bit_field: None,
            seen_dead: FxHashSet::default(),
            deferred: Vec::new(),
            unresolved: FxHashSet::default(),
            work: 0,
            work_limit: RUN_BUDGET,
            in_helper: false,
            budget_noted_at: 0,
            depth: 0,
            nesting: 0,
            skipped_spans: FxHashSet::default(),
            stack: StackGuard::here(),
        }
    }

    pub fn site(&self, span: Span) -> Site {
        Site {
            span,
            call: self.call.clone(),
        }
    }

    pub(super) fn emit(&mut self, event: Event, span: Span) {
        if self.mode == Mode::Live && !self.path.dead {
            self.steps.push(Step::Event(event, self.site(span)));
        }
    }

    pub fn in_scope<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = run(self);
        self.scope = outer;
        result
    }

    pub(super) fn taint(&mut self, constness: Constness) {
        self.constant.constness = self.constant.constness.max(constness);
    }

    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    /// Enters a call or an instantiation, or gives `fallback` past the limit.
    pub fn deeper<T>(&mut self, span: Span, fallback: T, run: impl FnOnce(&mut Self) -> T) -> T {
        if !self.can_go_deeper(span) {
            return fallback;
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        if let Some(limit) = self.types.exceeded_limit.take() {
            self.note_limit(span, limit);
        }
        result
    }

    pub(super) fn can_go_deeper(&mut self, span: Span) -> bool {
        self.work += 1;
        let allowed = self.depth < MAX_DEPTH && self.nesting < MAX_NESTING;
        if self.nesting >= MAX_NESTING {
            let reason = format!(
                "expressions and statements nest more than {MAX_NESTING} deep, through all calls"
            );
            self.note_limit(span, &reason);
        } else if !allowed {
            self.note_limit(
                span,
                &format!("calls and template instantiations nest more than {MAX_DEPTH} deep"),
            );
        }
        allowed && !self.gave_up()
    }

    /// Counts one expression or statement. The parser bounds their nesting within a function.
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.work += 1;
        self.nesting += 1;
        if self.nesting > 2 * MAX_NESTING {
            self.work += UNIT_BUDGET;
        }
        let result = run(self);
        self.nesting -= 1;
        result
    }

    pub(super) fn out_of_budget(&self) -> bool {
        self.work > self.work_limit
    }

    /// From here on nothing is evaluated, so no run may be trusted.
    pub fn gave_up(&self) -> bool {
        let made = self.entities.classes.len()
            + self.entities.instances.len()
            + self.entities.functions.len();
        self.work
            + STEPS_PER_CELL * u64::from(self.store.mark().cells)
            + STEPS_PER_INSTANCE * made as u64
            > UNIT_BUDGET
            || self.stack.ran_low()
    }

    /// Counts work that is no expression's. False once the unit's budget is spent.
    pub fn charge(&mut self, steps: usize) -> bool {
        self.work += steps as u64;
        !self.gave_up()
    }

    /// Gives the graph, and adds the places that were not analysed to `skipped`.
    pub fn finish(mut self, file: FileId, skipped: &mut Vec<Skipped>) -> Graph {
        skipped.append(&mut self.skipped);
        skipped.extend(self.gave_up().then(|| {
            Skipped {
                span: Span {
                    file,
                    ..Span::default()
                },
                reason: match self.stack.ran_low() {
                    true => {
                        "its objects or conversions nest deeper than the evaluator's stack allows"
                            .into()
                    }
                    false => format!(
                        "the file takes more than the evaluator's budget of {UNIT_BUDGET} steps"
                    ),
                },
                limit: true,
                whole_unit: true,
            }
        }));
        self.graph
    }

    /// Told once for each budget. A kernel's is told at its launch.
    pub(super) fn note_out_of_budget(&mut self, span: Span) {
        if self.command.is_some() || self.probing || self.budget_noted_at == self.work_limit {
            return;
        }
        self.budget_noted_at = self.work_limit;
        if self.constant.required {
            let reason = format!(
                "this takes a constant expression past {CONSTANT_BUDGET} steps, \
                 so its value is unknown"
            );
            self.note_skipped(span, &reason);
        } else if self.in_helper {
            let reason = format!(
                "this takes its function past {HELPER_BUDGET} steps, \
                 so all that it names counts as unknown"
            );
            self.note_skipped(span, &reason);
        } else {
            let reason = format!(
                "calls and loops from here on are not followed: \
                 the evaluator's budget of {RUN_BUDGET} steps for one run is spent"
            );
            self.note_limit(span, &reason);
        }
    }

    pub fn note_limit(&mut self, span: Span, reason: &str) {
        self.note(span, reason, true);
    }

    pub fn note_skipped(&mut self, span: Span, reason: &str) {
        self.note(span, reason, false);
    }

    pub fn skip_unparsed(&mut self, text: &Unparsed) {
        // The missing header has a note of its own.
        if text.identifiers == [HOLE] {
            return;
        }
        self.note(
            text.span,
            text.limit.unwrap_or("this could not be parsed"),
            text.limit.is_some(),
        );
    }

    fn note(&mut self, span: Span, reason: &str, limit: bool) {
        if self.skipped_spans.insert(span) {
            self.skipped.push(Skipped {
                span,
                reason: reason.into(),
                limit,
                whole_unit: false,
            });
        }
    }
}
