//! The evaluator's own state, beside `sema`'s tables and the machine.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::options::Options;
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{Attribute, Symbol};
use syclcheck_graph::{Coverage, Graph, Skipped};

use super::census::Census;
use super::entry_points::edited::EditedFunction;
use super::exceptions::Catching;
use super::imports::Imports;
use super::instantiation::Instantiation;
use super::invoke::Frame;
use super::loops::LoopMemory;
use super::relevance::Relevance;
use super::runs::Agenda;
use super::statics::StaticStore;
use super::unseen::hidden_copies::Destructors;
use crate::ledger::{Budget, Cancel, Ledger, Metered};
use crate::machine::State;
use crate::models::Launches;
use crate::sema::Tables;
use crate::sema::captures::Captures;
use crate::sema::entities::ClosureId;
use crate::sema::scope::{ScopeId, Scopes};

pub struct Evaluator<'a> {
    pub(crate) options: &'a Options,
    pub(crate) sema: Tables<'a>,
    pub(crate) machine: State,
    pub(super) ledger: Ledger,
    pub(crate) launches: Launches,
    pub(crate) agenda: Agenda,
    pub(super) instantiation: Instantiation,
    pub(super) relevance: Rc<Relevance>,
    pub(super) imports: Imports,
    pub(super) census: Census,
    pub(super) memos: Memos,
    pub(super) statics: StaticStore,
    /// Attributes with operands, in source order.
    pub(super) attributes: Vec<&'a Attribute>,
    pub(super) scope: ScopeId,
    pub(super) frame: Frame<'a>,
    /// How many times a known condition has skipped code.
    pub(super) untaken_code: u64,
    /// Where a bit-field was last named, and its width.
    pub(super) last_bit_field: Option<(Span, Option<i128>)>,
    /// Where a `printf` format was last written, and its conversions.
    pub(super) last_format: Option<(Span, Symbol)>,
    /// The innermost `try` that would catch an exception.
    pub(super) catching: Option<Catching>,
    /// A header of the unit was not found, so an undeclared name may be one of its macros.
    pub(super) misses_headers: bool,
}

/// Results that are computed once for each piece of syntax.
#[derive(Default)]
pub(super) struct Memos {
    pub captures: FxHashMap<ClosureId, Rc<Captures>>,
    pub loops: LoopMemory,
    pub destructors: Destructors,
    pub marked: super::attributes::Marked,
    /// How many literals each array's initializer holds, by the address of its variable.
    pub table_sizes: FxHashMap<usize, Option<usize>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(options: &'a Options, text: &Coverage, cancel: Cancel) -> Self {
        let mut machine = State::default();
        machine
            .variables
            .assumptions
            .clone_from(&options.assumptions);
        machine.planning.is_on = options.transfers;
        (machine.planning.command_line).clone_from(&options.arguments);
        machine.planning.has_device_kit = text.has_device_kit;
        if options.transfers {
            (machine.planning.parallel_regions).clone_from(&text.parallel_regions);
        }
        Evaluator {
            options,
            sema: Tables {
                model: options.command.data_model.clone(),
                ..Tables::default()
            },
            machine,
            ledger: Ledger::new(cancel),
            launches: Launches::default(),
            agenda: Agenda::default(),
            instantiation: Instantiation::default(),
            relevance: Rc::default(),
            imports: Imports::default(),
            census: Census::default(),
            memos: Memos::default(),
            statics: StaticStore::default(),
            attributes: Vec::new(),
            scope: Scopes::GLOBAL,
            frame: Frame::default(),
            untaken_code: 0,
            last_bit_field: None,
            last_format: None,
            catching: None,
            misses_headers: text.gaps.iter().any(|it| it.may_hide_macros()),
        }
    }

    /// Makes the runs keep the kernel objects that `Signatures::record_kernel_code` needs.
    pub fn keep_kernel_objects(&mut self) {
        self.launches.objects = Some(Vec::new());
    }

    /// The function that `Effort::Edited` has run.
    pub fn edited_function(&self) -> Option<EditedFunction> {
        self.agenda.entry_points.edited
    }

    /// A measure of the work so far that doesn't depend on the machine.
    pub fn steps(&self) -> u64 {
        self.steps_used()
    }

    /// Returns the graph, and adds the regions that were not analysed to `skipped`.
    pub fn finish(self, file: FileId, skipped: &mut Vec<Skipped>) -> Graph {
        let retained = self.retained();
        let has_run = !self.machine.graph.runs.is_empty();
        let notes = self.ledger.into_skipped(file, retained, has_run);
        let commands = (self.census).verdicts(&self.machine, &self.agenda.run_bodies, &notes);
        skipped.extend(notes);
        let mut graph = self.machine.graph;
        graph.coverage.commands = commands;
        graph
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = run(self);
        self.scope = outer;
        result
    }

    /// Notes a spent budget once. A kernel's spent budget is noted at its launch.
    pub(super) fn note_out_of_budget(&mut self, span: Span) {
        let mode = self.machine.mode;
        if self.machine.command.is_some() || mode.probing || !self.ledger.budgets.is_unreported() {
            return;
        }
        let of_call = match mode.in_helper {
            true => Some(Budget::Helper),
            false => (self.ledger.budgets.is_host_work_spent()).then_some(Budget::HostWork),
        };
        let reason = if mode.constant_required {
            format!(
                "this takes a constant expression past {} steps, so its value is unknown",
                Budget::CONSTANT.steps()
            )
        } else if let Some(budget) = of_call {
            format!(
                "this takes its function past {} steps, so all that it names counts as unknown",
                budget.steps()
            )
        } else {
            "calls and loops from here on are not followed: \
             the evaluator's budget for one run is spent"
                .into()
        };
        let is_of_run = !mode.constant_required && of_call.is_none();
        self.imports.has_spent_a_run |= is_of_run;
        self.ledger.note(span, &reason, is_of_run);
    }
}
