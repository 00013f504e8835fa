//! Executes a kernel's code for one work-item at a time.
//!
//! Ids, sizes and addresses are exact. Loaded data gets placeholder values, which are equal for the
//! same element.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::kernel_code::*;

use super::private::PrivateArrays;
use super::setting::{Setting, WorkItem};
use super::slice::Slice;
use super::trace::{Conditions, Decision, Meeting, MeetingPlace, Touch, Trace};
use super::value::{Origin, Value, hash, other_value};

/// The most statements that are executed for one work-item.
const MAX_STEPS: u64 = 12_000;
/// Replaces `MAX_STEPS` when loops are run to their end; see [`Patience`].
const MAX_PATIENT_STEPS: u64 = 300_000;
/// Past these limits, a loop gets only two iterations.
const STEPS_FOR_LONG_LOOPS: u64 = 2_500;
const MEETINGS_FOR_LONG_LOOPS: usize = 100;

/// The number of iterations after which the rest of a loop is skipped.
const TURNS_WITH_GROUP_CALLS: u32 = 12;
const TURNS_WITH_ACCESSES: u32 = 9;
const TURNS_ON_DATA: u32 = 3;
const OTHER_TURNS: u32 = 40;

/// Which long loops with group calls are run to their end.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    None,
    /// The loops whose count depends on the work-item. No access is recorded.
    OwnLoops,
    /// All loops whose count is known. Only the accesses at this site are recorded.
    AllLoops(u32),
}

/// The values that a work-item passes to the broadcast at each site, in order.
type Broadcasts = FxHashMap<u32, Vec<Value>>;

pub struct Runner<'a> {
    pub invocation: &'a Invocation,
    pub setting: &'a Setting,
    /// The statement before which a barrier is tried out.
    pub proposed_barrier: Option<Span>,
    pub patience: Patience,
    /// If set, this slice is executed in place of the whole code.
    pub slice: Option<&'a Slice>,
    /// The statements executed for all work-items so far.
    pub steps: u64,
    registers: Vec<Value>,
    queries: Vec<(usize, Query)>,
    /// The broadcast values of each source work-item.
    broadcasts: FxHashMap<WorkItem, Broadcasts>,
}

struct Run<'r, 'a> {
    runner: &'r mut Runner<'a>,
    code: &'a Code,
    registers: Vec<Value>,
    private: PrivateArrays,
    open: Vec<OpenBlock<'a>>,
    /// The origins of the conditions of the branches around the current statement.
    branches: Conditions,
    trace: Trace,
    broadcasts: Broadcasts,
    steps: u64,
    unseen: u32,
    /// How many work-group barriers so far have fenced local memory, global memory, and either.
    fences: [u32; 3],
    /// The work-item may have waited for another one since its last work-group barrier.
    is_waiting: bool,
}

struct OpenBlock<'a> {
    block: &'a Block,
    turn: u32,
    /// The origins of the branches so far that could have exited this block and no outer one.
    conditions: Conditions,
    /// The origins of all branches that could have exited this block.
    exits: Origin,
}

impl OpenBlock<'_> {
    /// Whether the loop has group calls and the work-item's id decides when it ends.
    fn is_own_loop(&self) -> bool {
        let is_known = self.exits.is_exact() && !self.exits.has(Origin::UNIFORM);
        is_known && self.exits.has(Origin::ITEM) && !self.block.contents.calls.is_empty()
    }
}

enum Flow {
    Next,
    Leave(Label),
    Stop,
}

impl<'a> Runner<'a> {
    pub fn new(invocation: &'a Invocation, setting: &'a Setting) -> Self {
        let mut queries = Vec::new();
        let start = |(position, source): (usize, &Source)| match *source {
            Source::Constant(number) => Value::exact(number, Origin::NONE),
            Source::Address(memory) => Value {
                memory: Some(memory),
                ..Value::exact(0, Origin::NONE)
            },
            Source::Argument(at) => setting.arguments[at],
            Source::Uniform => Value {
                shadow: other_value(position),
                ..Value::exact(256, Origin::UNIFORM)
            },
            Source::Query(query) => {
                queries.push((position, query));
                Value::OPAQUE
            }
            Source::Variable | Source::Opaque => Value::OPAQUE,
        };
        Runner {
            invocation,
            setting,
            proposed_barrier: None,
            patience: Patience::None,
            slice: None,
            steps: 0,
            registers: invocation
                .code
                .registers
                .iter()
                .enumerate()
                .map(start)
                .collect(),
            queries,
            broadcasts: FxHashMap::default(),
        }
    }

    pub fn run(&mut self, item: WorkItem) -> Trace {
        let mut registers = self.registers.clone();
        for &(position, query) in &self.queries {
            registers[position] = self.setting.answer(query, item);
        }
        let (code, slice) = (&*self.invocation.code, self.slice);
        let body = slice.map_or(&code.body, |it| &it.body);
        let mut run = Run {
            runner: self,
            code,
            registers,
            private: PrivateArrays::default(),
            open: Vec::new(),
            branches: Conditions::default(),
            trace: Trace {
                item,
                is_sliced: slice.is_some(),
                ..Trace::default()
            },
            broadcasts: Broadcasts::default(),
            steps: 0,
            unseen: 0,
            fences: [0; 3],
            is_waiting: false,
        };
        run.trace.is_complete = !matches!(run.statements(body), Flow::Stop);
        let Run {
            trace,
            broadcasts,
            steps,
            ..
        } = run;
        self.steps += steps + code.registers.len() as u64 / 8;
        if !broadcasts.is_empty() {
            self.broadcasts.insert(item, broadcasts);
        }
        trace
    }

    /// The value that `leader` passes to the broadcast at this site, after `earlier` broadcasts
    /// there.
    fn broadcast(&mut self, leader: WorkItem, site: u32, earlier: usize) -> Option<Value> {
        if let Entry::Vacant(unknown) = self.broadcasts.entry(leader) {
            unknown.insert(Broadcasts::default());
            self.run(leader);
        }
        self.broadcasts[&leader].get(&site)?.get(earlier).copied()
    }
}

impl<'a> Run<'_, 'a> {
    fn get(&self, register: Register) -> Value {
        self.registers[register.0 as usize]
    }

    fn set(&mut self, register: Register, value: Value) {
        self.registers[register.0 as usize] = value;
    }

    fn taint(&mut self, registers: &[Register], origin: Origin) {
        for register in registers {
            self.registers[register.0 as usize].origin |= origin;
        }
    }

    fn conditions(&self) -> Conditions {
        (self.open.iter()).fold(self.branches, |all, it| all.and(it.conditions))
    }

    fn statements(&mut self, statements: &'a [Statement]) -> Flow {
        self.steps += statements.len() as u64;
        for statement in statements {
            match statement {
                &Statement::Set {
                    to,
                    operation,
                    left,
                    right,
                    ty,
                } => {
                    let data = self.runner.setting.data;
                    self.set(
                        to,
                        self.get(left).apply(operation, self.get(right), ty, data),
                    );
                }
                &Statement::Copy { to, from } => self.set(to, self.get(from)),
                &Statement::Access {
                    site,
                    pointer,
                    value,
                } => self.access(site, self.get(pointer), value),
                &Statement::Call {
                    site,
                    to,
                    value,
                    source,
                } => {
                    let result = self.group_call(site, self.get(value), self.get(source));
                    self.set(to, result);
                }
                Statement::If(branch) => match self.branch(branch) {
                    Flow::Next => {}
                    other => return other,
                },
                Statement::Block(block) => match self.block(block) {
                    Flow::Next => {}
                    other => return other,
                },
                &Statement::Leave(label) => return Flow::Leave(label),
                &Statement::Place(place) => {
                    if self.runner.proposed_barrier == Some(self.code.places[place as usize].span) {
                        self.trace.is_invalid |=
                            self.conditions().all.has(Origin::ITEM | Origin::OPAQUE);
                        self.meet(MeetingPlace::ProposedBarrier, Scope::WorkGroup);
                    }
                }
                &Statement::Assume(condition) => {
                    let value = self.get(condition);
                    let is_sure = (value.origin | self.conditions().all).is_exact();
                    self.trace.is_invalid |= is_sure && !value.is_true();
                }
                Statement::Unseen => self.unseen += 1,
                Statement::Stop => return Flow::Stop,
            }
        }
        Flow::Next
    }

    fn branch(&mut self, branch: &'a If) -> Flow {
        let condition = self.get(branch.condition);
        let (taken, origin) = (condition.is_true(), condition.origin);
        let arm = if taken {
            &branch.then
        } else {
            &branch.otherwise
        };
        if origin == Origin::NONE {
            return self.statements(arm);
        }
        self.decide(&branch.contents, branch.span, taken, origin);
        let outer = self.branches;
        self.branches = outer.and(Conditions::of(origin));
        let flow = self.statements(arm);
        self.branches = outer;
        self.taint(&branch.contents.changed, origin);
        flow
    }

    /// Records that a condition with this origin decides whether these statements run, and whether
    /// the blocks that they exit continue.
    fn decide(&mut self, contents: &Contents, span: Span, taken: bool, origin: Origin) {
        let mut calls = contents.calls.clone();
        if let Some(label) = contents.leaves {
            for open in self.open.iter_mut().rev() {
                open.exits |= origin;
                calls.end = open.block.contents.calls.end;
                if open.block.repeats {
                    calls.start = open.block.contents.calls.start;
                }
                if open.block.label == label {
                    open.conditions = open.conditions.and(Conditions::of(origin));
                    break;
                }
            }
        }
        self.trace.has_used_data |= origin.has(Origin::LOADED | Origin::DIGEST);
        if origin.is_exact() && !origin.has(Origin::ITEM) {
            self.trace.has_used_group |= origin.has(Origin::GROUP);
            self.trace.has_used_flag |= !origin.has(Origin::GROUP);
        }
        if origin.has(Origin::SIGNAL) {
            (self.trace.has_waited, self.is_waiting) = (true, true);
        }
        if !calls.is_empty() {
            self.unseen += u32::from(origin.has(Origin::OPAQUE));
            self.trace.decisions.push(Decision {
                span,
                taken,
                origin,
                calls,
            });
        }
    }

    fn block(&mut self, block: &'a Block) -> Flow {
        let (depth, stores) = (self.open.len(), self.private.store_count());
        self.open.push(OpenBlock {
            block,
            turn: 1,
            conditions: Conditions::default(),
            exits: Origin::NONE,
        });
        let flow = loop {
            match self.statements(&block.body) {
                Flow::Leave(label) if label == block.label => break Flow::Next,
                Flow::Next if block.repeats => {}
                other => break other,
            }
            self.steps += 1;
            let is_hasty = self.runner.patience == Patience::None;
            if self.steps
                > if is_hasty {
                    MAX_STEPS
                } else {
                    MAX_PATIENT_STEPS
                }
            {
                break Flow::Stop;
            }
            if self.open[depth].turn >= self.allowed_turns(&self.open[depth]) {
                self.trace.has_cut_own_loop |= self.open[depth].is_own_loop();
                self.private.forget_since(stores);
                self.skip_turns(block);
                break Flow::Next;
            }
            self.open[depth].turn += 1;
        };
        let exits = self.open[depth].exits;
        self.open.pop();
        self.taint(&block.contents.changed, exits);
        flow
    }

    /// Work-items that synchronize in a loop must skip the same iterations, whatever else they have
    /// done.
    fn allowed_turns(&self, open: &OpenBlock) -> u32 {
        let contents = &open.block.contents;
        let is_alike = (self.runner.slice).is_some_and(|it| it.alike.contains(&open.block.label));
        let is_followed = match self.runner.patience {
            Patience::None => false,
            Patience::OwnLoops => open.is_own_loop(),
            Patience::AllLoops(_) => open.exits.is_exact(),
        };
        match contents.calls.is_empty() {
            false if is_followed => u32::MAX,
            false if is_alike && !open.exits.has(Origin::ITEM) => 2,
            false if self.trace.meetings.len() > MEETINGS_FOR_LONG_LOOPS => 2,
            true if self.steps > STEPS_FOR_LONG_LOOPS => 2,
            _ if !open.conditions.all.is_exact() => TURNS_ON_DATA,
            false => TURNS_WITH_GROUP_CALLS,
            true if contents.has_accesses => TURNS_WITH_ACCESSES,
            true => OTHER_TURNS,
        }
    }

    /// Assumes that the loop ends, and marks the registers that it changes as inexact.
    fn skip_turns(&mut self, block: &'a Block) {
        let contents = &block.contents;
        for register in &contents.changed {
            let value = &mut self.registers[register.0 as usize];
            if value.origin.is_exact() {
                value.origin |= Origin::OPAQUE;
            }
        }
        if contents.leaves.is_some() {
            let open = self.open.pop();
            let exits = open.as_ref().map_or(Origin::NONE, |it| it.exits);
            let origin = if exits.is_exact() {
                Origin::OPAQUE
            } else {
                exits
            };
            self.decide(contents, block.span, false, origin);
            self.open.extend(open);
        }
        let calls = &self.code.calls[contents.calls.start as usize..contents.calls.end as usize];
        if let Some(scope) = calls.iter().map(|it| it.scope).max() {
            self.meet(MeetingPlace::SkippedTurns(block.label), scope);
        }
    }

    fn meet(&mut self, at: MeetingPlace, scope: Scope) {
        let decisions = self.trace.decisions.len();
        self.trace.meetings.push(Meeting {
            at,
            scope,
            decisions,
        });
        if scope == Scope::WorkGroup {
            (self.unseen, self.is_waiting) = (0, false);
            let fenced = match at {
                MeetingPlace::Call(site) => {
                    let call = &self.code.calls[site as usize];
                    [call.fences_local, call.fences_global, true]
                }
                MeetingPlace::ProposedBarrier => [true; 3],
                MeetingPlace::SkippedTurns(_) => [false; 3],
            };
            self.fences = std::array::from_fn(|it| self.fences[it] + u32::from(fenced[it]));
        }
    }

    fn group_call(&mut self, site: u32, value: Value, source: Value) -> Value {
        let (call, setting, item) = (
            &self.code.calls[site as usize],
            self.runner.setting,
            self.trace.item,
        );
        self.meet(MeetingPlace::Call(site), call.scope);
        let (leader, origin) = match call.scope {
            Scope::SubGroup => (setting.sub_group_leader(item), Origin::GROUP | Origin::ITEM),
            _ => (
                WorkItem {
                    local: [0; 3],
                    ..item
                },
                Origin::GROUP,
            ),
        };
        let earlier = self.broadcasts.get(&site).map_or(0, Vec::len);
        let is_from_leader = source.number == 0 && source.origin == Origin::NONE;
        match call.result {
            GroupResult::Broadcast if is_from_leader => {
                self.broadcasts.entry(site).or_default().push(value);
                let given = match leader == item {
                    true => Some(value),
                    false => self.runner.broadcast(leader, site, earlier),
                };
                given.unwrap_or(Value::OPAQUE)
            }
            GroupResult::Uniform if !value.origin.has(Origin::OPAQUE) => {
                // Groups that are given the same values come to the same result.
                let is_own = value.origin.has(Origin::GROUP) || call.scope == Scope::SubGroup;
                let identity = hash((site, is_own.then_some(leader)));
                let signal = if value.origin.has(Origin::SIGNAL) {
                    Origin::SIGNAL
                } else {
                    Origin::NONE
                };
                setting
                    .data
                    .value(identity, origin | Origin::LOADED | signal)
            }
            _ => Value {
                origin: value.origin | Origin::OPAQUE,
                ..value
            },
        }
    }

    fn access(&mut self, site: u32, address: Value, register: Register) {
        let (access, item) = (&self.code.accesses[site as usize], self.trace.item);
        let stores = access.writes && access.atomic.is_none();
        let space = address
            .memory
            .map(|it| self.runner.invocation.memory(it).space);
        let element = address.identity();
        let mut origin = address.origin | Origin::LOADED;
        if access.atomic.is_some() || access.is_volatile && space != Some(Space::Private) {
            origin |= Origin::SIGNAL;
        }
        let data = self.runner.setting.data;
        let value = match (address.memory, space) {
            _ if stores => self.get(register),
            _ if access.writes => data.value(hash((element, item)), origin | Origin::ITEM),
            (Some(memory), Some(Space::Private)) => {
                match self.private.load(memory, address.number) {
                    Some(stored) => Value {
                        origin: stored.origin | origin,
                        ..stored
                    },
                    None => data.value(hash(element), origin),
                }
            }
            // Whether two groups have stored the same data in their local memory is unknown.
            (_, Some(Space::Local)) => data.value(hash(element), origin | Origin::GROUP),
            _ => data.value(hash(element), origin),
        };
        if !stores {
            self.set(register, value);
        }
        let Some(memory) = address.memory else {
            return;
        };
        let mut conditions = self.conditions();
        if stores && space == Some(Space::Private) {
            let origin = value.origin | conditions.all;
            self.private
                .store(memory, address.number, Value { origin, ..value });
        }
        // The "last block" idiom: one work-item increments an atomic counter, and tells its group
        // whether the other groups have finished.
        self.trace.has_waited |=
            stores && space == Some(Space::Local) && value.origin.has(Origin::SIGNAL);
        if ![Patience::None, Patience::AllLoops(site)].contains(&self.runner.patience) {
            return;
        }
        if self.is_waiting && !access.is_volatile {
            conditions.assumed |= Origin::SIGNAL;
        }
        let innermost = self.open.iter().rev().find(|it| it.block.repeats);
        self.trace.touches.push(Touch {
            site,
            memory,
            address,
            value,
            conditions,
            meetings: self.trace.meetings.len() as u32,
            decisions: self.trace.decisions.len() as u32,
            fences: self.fences[match space {
                Some(Space::Local) => 0,
                Some(Space::Global) => 1,
                _ => 2,
            }],
            unseen: self.unseen,
            turn: innermost.map_or(0, |it| it.turn),
        });
    }
}
