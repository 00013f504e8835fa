//! Emits a kernel's code statement by statement. It knows nothing of C++.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::kernel_code::*;

pub const OPAQUE: Register = Register(0);
/// The destination for results that nothing reads.
pub const UNUSED: Register = Register(1);

#[derive(Default)]
pub struct Builder {
    pub code: Code,
    /// The statement list that is being written.
    statements: Vec<Statement>,
    /// For each register, whether it holds a temporary that a variable may take over.
    is_temporary: Vec<bool>,
    constants: FxHashMap<i64, Register>,
    queries: FxHashMap<Query, Register>,
    /// The registers assigned so far in the open branches and blocks.
    changed: Vec<Register>,
    left: Vec<Label>,
    /// The registers that are read outside the branch or block that created them.
    results: FxHashSet<Register>,
    labels: u32,
}

/// The start of a branch or a block.
pub struct Mark {
    registers: u32,
    changed: usize,
    left: usize,
    calls: u32,
    accesses: usize,
}

impl Builder {
    pub fn new() -> Builder {
        let mut builder = Builder::default();
        builder.register(Source::Opaque);
        builder.register(Source::Variable);
        builder
    }

    pub fn finish(mut self) -> Code {
        discard_writes_to_opaque(&mut self.statements, &self.code.registers);
        self.code.body = self.statements;
        self.code
    }

    pub fn register(&mut self, source: Source) -> Register {
        self.code.registers.push(source);
        self.is_temporary.push(false);
        Register(self.is_temporary.len() as u32 - 1)
    }

    pub fn temporary(&mut self) -> Register {
        let register = self.register(Source::Variable);
        self.is_temporary[register.0 as usize] = true;
        register
    }

    pub fn constant(&mut self, value: i64) -> Register {
        let known = self.constants.get(&value).copied();
        let register = known.unwrap_or_else(|| self.register(Source::Constant(value)));
        *self.constants.entry(value).or_insert(register)
    }

    pub fn query(&mut self, query: Query) -> Register {
        let known = self.queries.get(&query).copied();
        let register = known.unwrap_or_else(|| self.register(Source::Query(query)));
        *self.queries.entry(query).or_insert(register)
    }

    /// The address of a new memory.
    pub fn allocate(&mut self, memory: Memory) -> Register {
        self.code.memories.push(memory);
        let id = MemoryId(self.code.memories.len() as u32 - 1);
        self.register(Source::Address(id))
    }

    pub fn source(&self, register: Register) -> Source {
        self.code.registers[register.0 as usize]
    }

    pub fn known(&self, register: Register) -> Option<i64> {
        match self.source(register) {
            Source::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn push(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    pub fn position(&self) -> usize {
        self.statements.len()
    }

    pub fn insert(&mut self, position: usize, statement: Statement) {
        self.statements.insert(position, statement);
    }

    /// Whether control can't pass the last statement.
    pub fn has_left(&self) -> bool {
        matches!(
            self.statements.last(),
            Some(Statement::Leave(_) | Statement::Stop)
        )
    }

    pub fn compute(
        &mut self,
        operation: Operation,
        left: Register,
        right: Register,
        ty: Builtin,
    ) -> Register {
        if left == OPAQUE || right == OPAQUE {
            return OPAQUE;
        }
        let constants = self.known(left).zip(self.known(right));
        if let Some(value) = constants.and_then(|(a, b)| operation.apply(ty, a, b)) {
            return self.constant(value);
        }
        let to = self.temporary();
        self.push(Statement::Set {
            to,
            operation,
            left,
            right,
            ty,
        });
        to
    }

    /// A binary operation on `long`.
    pub fn binary(&mut self, operator: BinaryOperator, a: Register, b: Register) -> Register {
        self.compute(Operation::Binary(operator), a, b, Builtin::Long)
    }

    pub fn digest(&mut self, a: Register, b: Register) -> Register {
        self.compute(Operation::Digest, a, b, Builtin::Long)
    }

    pub fn advance(&mut self, pointer: Register, count: Register, stride: Register) -> Register {
        let bytes = self.binary(BinaryOperator::Multiply, count, stride);
        match self.known(bytes) {
            Some(0) => pointer,
            _ => self.compute(Operation::Advance, pointer, bytes, Builtin::Long),
        }
    }

    /// A new variable register, initialized with this value.
    pub fn variable(&mut self, from: Register) -> Register {
        if std::mem::take(&mut self.is_temporary[from.0 as usize]) {
            return from;
        }
        let to = self.register(Source::Variable);
        self.push(Statement::Copy { to, from });
        to
    }

    /// A variable that is read after the branch or block that is being written.
    pub fn result(&mut self, from: Register) -> Register {
        let to = self.register(Source::Variable);
        self.results.insert(to);
        self.assign(to, from);
        to
    }

    pub fn assign(&mut self, to: Register, from: Register) {
        if self.source(to) == Source::Variable {
            self.changed.push(to);
            self.push(Statement::Copy { to, from });
        }
    }

    /// Makes the register's value unknown throughout the kernel.
    pub fn make_opaque(&mut self, register: Register) {
        if self.source(register) == Source::Variable {
            self.code.registers[register.0 as usize] = Source::Opaque;
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn leave(&mut self, label: Label) {
        self.left.push(label);
        self.push(Statement::Leave(label));
    }

    pub fn mark(&self) -> Mark {
        Mark {
            registers: self.is_temporary.len() as u32,
            changed: self.changed.len(),
            left: self.left.len(),
            calls: self.code.calls.len() as u32,
            accesses: self.code.accesses.len(),
        }
    }

    /// Continues writing in another list, and returns the previous one.
    pub fn switch_to(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        std::mem::replace(&mut self.statements, statements)
    }

    pub fn end_if(
        &mut self,
        mark: Mark,
        condition: Register,
        arms: [Vec<Statement>; 2],
        span: Span,
    ) {
        let (contents, [then, otherwise]) = (self.contents_since(&mark), arms);
        self.push(Statement::If(Box::new(If {
            condition,
            span,
            then,
            otherwise,
            contents,
        })));
    }

    pub fn end_block(
        &mut self,
        mark: Mark,
        label: Label,
        repeats: bool,
        mut body: Vec<Statement>,
        span: Span,
    ) {
        let mut left = self.left.split_off(mark.left);
        let mut exits = left.iter().filter(|&&it| it == label).count();
        left.retain(|&it| it != label);
        self.left.extend(left);
        if !repeats && matches!(body.last(), Some(Statement::Leave(last)) if *last == label) {
            body.pop();
            exits -= 1;
        }
        let contents = self.contents_since(&mark);
        if !repeats && exits == 0 {
            return self.statements.extend(body);
        }
        self.push(Statement::Block(Box::new(Block {
            label,
            repeats,
            span,
            body,
            contents,
        })));
    }

    fn contents_since(&mut self, mark: &Mark) -> Contents {
        let mut changed = self.changed.split_off(mark.changed);
        changed.retain(|it| it.0 < mark.registers || self.results.contains(it));
        changed.sort_unstable();
        changed.dedup();
        self.changed.extend(&changed);
        Contents {
            changed,
            leaves: self.left[mark.left..].iter().min().copied(),
            calls: mark.calls..self.code.calls.len() as u32,
            has_accesses: self.code.accesses.len() > mark.accesses,
        }
    }

    /// Call it once the branch or block that computes this result has ended.
    pub fn end_result(&mut self, register: Register) {
        self.results.remove(&register);
    }
}

fn discard_writes_to_opaque(statements: &mut [Statement], registers: &[Source]) {
    for statement in statements {
        match statement {
            Statement::Set { to, .. } | Statement::Copy { to, .. } | Statement::Call { to, .. }
                if registers[to.0 as usize] == Source::Opaque =>
            {
                *to = UNUSED;
            }
            Statement::If(branch) => {
                discard_writes_to_opaque(&mut branch.then, registers);
                discard_writes_to_opaque(&mut branch.otherwise, registers);
            }
            Statement::Block(block) => discard_writes_to_opaque(&mut block.body, registers),
            _ => {}
        }
    }
}
