//! Slices a kernel's code down to what decides its group calls and its addresses in shared memory
//! that it writes.
//!
//! Most of a kernel only computes the values that it stores, which matter only once two accesses
//! collide.

use rustc_hash::FxHashSet;
use syclcheck_graph::kernel_code::*;

pub struct Slice {
    pub body: Vec<Statement>,
    /// For each access, whether it may touch shared memory that the kernel writes.
    pub may_race: Vec<bool>,
    /// The loops with group calls whose iterations all access the same elements.
    pub alike: Vec<Label>,
}

/// Past this many loops, a loop's iterations are assumed to differ.
const MAX_COMPARED_LOOPS: usize = 8;

struct Slicer<'a> {
    code: &'a Code,
    may_race: &'a [bool],
    /// Indexed by register.
    is_needed: Vec<bool>,
    kept_blocks: FxHashSet<Label>,
    has_grown: bool,
}

impl Slice {
    pub fn of(invocation: &Invocation) -> Slice {
        let (code, may_race) = (&*invocation.code, accesses_that_may_race(invocation));
        let mut slicer = Slicer {
            code,
            may_race: &may_race,
            is_needed: vec![false; code.registers.len()],
            kept_blocks: FxHashSet::default(),
            has_grown: false,
        };
        let body = loop {
            let body = slicer.keep(&code.body);
            if !std::mem::take(&mut slicer.has_grown) {
                break body;
            }
        };
        let mut loops = Vec::new();
        walk(&body, &mut |statement| match statement {
            Statement::Block(block) if block.repeats && !block.contents.calls.is_empty() => {
                loops.push(&**block)
            }
            _ => {}
        });
        loops.truncate(MAX_COMPARED_LOOPS);
        loops.retain(|it| has_alike_turns(it, &body, code));
        let alike = loops.iter().map(|it| it.label).collect();
        Slice {
            body,
            may_race,
            alike,
        }
    }
}

fn walk<'s>(statements: &'s [Statement], visit: &mut impl FnMut(&'s Statement)) {
    for statement in statements {
        visit(statement);
        match statement {
            Statement::If(branch) => {
                walk(&branch.then, visit);
                walk(&branch.otherwise, visit);
            }
            Statement::Block(block) => walk(&block.body, visit),
            _ => {}
        }
    }
}

/// Propagates each register's bits to the registers that are computed from it, ignoring statement
/// order.
fn spread(body: &[Statement], bits: &mut [u64], follows_numbers: bool) {
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        walk(body, &mut |statement| {
            let (to, sources) = match *statement {
                Statement::Set {
                    to, left, right, ..
                } if follows_numbers => (to, [left, right]),
                Statement::Set {
                    to,
                    left,
                    operation: Operation::Advance,
                    ..
                } => (to, [left; 2]),
                Statement::Copy { to, from }
                | Statement::Call {
                    to, value: from, ..
                } => (to, [from; 2]),
                _ => return,
            };
            let given = bits[sources[0].0 as usize] | bits[sources[1].0 as usize];
            has_grown |= given & !bits[to.0 as usize] != 0;
            bits[to.0 as usize] |= given;
        });
    }
}

fn accesses_that_may_race(invocation: &Invocation) -> Vec<bool> {
    let code = &*invocation.code;
    let bit =
        |id: MemoryId| u64::from(invocation.memory(id).space != Space::Private) << (id.0 % 64);
    let pointed_at = |source: &Source| match *source {
        Source::Address(id) => bit(id),
        Source::Argument(at) if let Input::Pointer(id, _) = invocation.arguments[at] => bit(id),
        _ => 0,
    };
    let mut memories = Vec::from_iter(code.registers.iter().map(pointed_at));
    spread(&code.body, &mut memories, false);
    let (mut touched, mut written) = (vec![0u64; code.accesses.len()], 0u64);
    walk(&code.body, &mut |statement| {
        if let Statement::Access { site, pointer, .. } = *statement {
            touched[site as usize] = memories[pointer.0 as usize];
            if code.accesses[site as usize].writes {
                written |= memories[pointer.0 as usize];
            }
        }
    });
    touched.into_iter().map(|it| it & written != 0).collect()
}

/// Whether the registers that the loop changes affect only its exit condition.
fn has_alike_turns(block: &Block, body: &[Statement], code: &Code) -> bool {
    let mut changes = vec![0u64; code.registers.len()];
    for register in &block.contents.changed {
        changes[register.0 as usize] = 1;
    }
    spread(body, &mut changes, true);
    let is_test = |branch: &If| {
        branch.then.is_empty()
            && matches!(branch.otherwise[..], [Statement::Leave(it)] if it == block.label)
    };
    let mut is_alike = block.contents.leaves.is_none();
    walk(body, &mut |statement| {
        let decider = match statement {
            Statement::Access { pointer, .. } => pointer,
            Statement::If(branch) if !is_test(branch) => &branch.condition,
            _ => return,
        };
        is_alike &= changes[decider.0 as usize] == 0;
    });
    is_alike
}

impl Slicer<'_> {
    /// Marks the operands as needed if the statement is kept.
    fn uses(&mut self, is_kept: bool, operands: &[Register]) -> bool {
        for operand in operands.iter().filter(|_| is_kept) {
            self.has_grown |= !std::mem::replace(&mut self.is_needed[operand.0 as usize], true);
        }
        is_kept
    }

    fn keep(&mut self, statements: &[Statement]) -> Vec<Statement> {
        let kept = statements.iter().rev().filter_map(|it| self.keep_one(it));
        let mut kept: Vec<Statement> = kept.collect();
        kept.reverse();
        kept
    }

    fn keep_one(&mut self, statement: &Statement) -> Option<Statement> {
        let is_kept = match *statement {
            Statement::Set {
                to, left, right, ..
            } => self.uses(self.is_needed[to.0 as usize], &[left, right]),
            Statement::Copy { to, from } => self.uses(self.is_needed[to.0 as usize], &[from]),
            Statement::Access {
                site,
                pointer,
                value,
            } => {
                let access = &self.code.accesses[site as usize];
                let is_used =
                    (!access.writes || access.atomic.is_some()) && self.is_needed[value.0 as usize];
                self.uses(is_used || self.may_race[site as usize], &[pointer])
            }
            Statement::Call {
                to, value, source, ..
            } => {
                self.uses(self.is_needed[to.0 as usize], &[value, source]);
                true
            }
            Statement::If(ref branch) => {
                let (then, otherwise) = (self.keep(&branch.then), self.keep(&branch.otherwise));
                let is_kept = self.uses(
                    !then.is_empty() || !otherwise.is_empty(),
                    &[branch.condition],
                );
                return is_kept.then(|| {
                    let (condition, span, contents) =
                        (branch.condition, branch.span, branch.contents.clone());
                    Statement::If(Box::new(If {
                        condition,
                        span,
                        then,
                        otherwise,
                        contents,
                    }))
                });
            }
            Statement::Block(ref block) => {
                let body = Some(self.keep(&block.body)).filter(|it| !it.is_empty())?;
                self.has_grown |= self.kept_blocks.insert(block.label);
                let (label, repeats, span, contents) = (
                    block.label,
                    block.repeats,
                    block.span,
                    block.contents.clone(),
                );
                return Some(Statement::Block(Box::new(Block {
                    label,
                    repeats,
                    span,
                    body,
                    contents,
                })));
            }
            Statement::Leave(label) => self.kept_blocks.contains(&label),
            Statement::Assume(condition) => self.uses(true, &[condition]),
            Statement::Stop => true,
            Statement::Place(_) | Statement::Unseen => false,
        };
        is_kept.then(|| statement.clone())
    }
}
