//! A kernel's body as a small program on integer registers, which can be executed for one
//! work-item.
//!
//! Calls are inlined, and objects are split into their members. A pointer is a memory id plus a
//! byte offset. Any value other than an integer or a pointer is a digest: a hash of the values that
//! it was computed from.

use std::ops::Range;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin, Symbol};

use crate::size::{Size, Test};
use crate::{CommandId, Site, Target};

/// The most expressions and statements that are recorded for one unit.
pub const MAX_RECORDED_STEPS: usize = 400_000;

/// A kernel's code with the ranges and arguments of one launch.
#[derive(Debug)]
pub struct Invocation {
    /// None for a function or functor that no known launch reaches.
    pub command: Option<CommandId>,
    /// The code is a device function and not a kernel, so each work-item may pass different
    /// arguments.
    pub is_helper: bool,
    /// Shared by the launches of one kernel.
    pub code: Rc<Code>,
    /// The global range; empty for a single task. The sizes are unknown if there is no command.
    pub global: Vec<Size>,
    /// The local range; empty for a launch without work-groups.
    pub local: Vec<Size>,
    pub offset: Vec<Size>,
    /// The value of each `Source::Argument`.
    pub arguments: Vec<Input>,
    /// The memories that the launch passes in. Their ids follow those of `Code::memories`.
    pub memories: Vec<Memory>,
}

impl Invocation {
    pub fn memory(&self, id: MemoryId) -> &Memory {
        let (own, at) = (&self.code.memories, id.0 as usize);
        own.get(at)
            .unwrap_or_else(|| &self.memories[at - own.len()])
    }

    pub fn memory_count(&self) -> usize {
        self.code.memories.len() + self.memories.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Number(Size),
    Truth(Test),
    /// A memory and a byte offset into it.
    Pointer(MemoryId, Size),
    /// A number that an unknown caller may choose freely.
    Given,
    /// An unknown value that is equal for all work-items.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemoryId(pub u32);

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: Option<String>,
    /// Where the memory is declared or allocated.
    pub span: Span,
    pub space: Space,
    /// The region, or the first accessor, through which the kernel reaches this memory.
    pub target: Option<Target>,
    /// The size of the whole region, buffer or array.
    pub bytes: Option<Size>,
    pub element_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    Private,
    /// The memory behind a pointer from an unknown caller.
    Unknown,
}

#[derive(Debug, Default)]
pub struct Code {
    pub body: Vec<Statement>,
    /// The initial value of each register.
    pub registers: Vec<Source>,
    /// Private arrays, and local memory that the kernel allocates itself.
    pub memories: Vec<Memory>,
    pub accesses: Vec<AccessSite>,
    /// The group calls in source order, after inlining.
    pub calls: Vec<GroupCall>,
    pub places: Vec<BarrierPlace>,
    /// The required work-group size; empty if there is none.
    pub work_group_size: Vec<u64>,
    pub sub_group_size: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

/// Where a register's initial value comes from. Only a `Variable` register is ever written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Variable,
    Constant(i64),
    Address(MemoryId),
    Query(Query),
    Argument(usize),
    /// Unknown, but the same for all work-items.
    Uniform,
    Opaque,
}

/// An index or range that a work-item can query. The number in a variant is a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Id(Level, usize),
    Range(Level, usize),
    LinearId(Level),
    LinearRange(Level),
    Offset(usize),
    /// The most work-items in a sub-group.
    SubGroupSize,
}

/// What an id or range counts, and within which enclosing level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Global,
    Local,
    Group,
    /// Sub-groups in the work-group.
    SubGroup,
    /// Work-items in the sub-group.
    Lane,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Set {
        to: Register,
        operation: Operation,
        left: Register,
        right: Register,
        /// The type that the operands are converted to first.
        ty: Builtin,
    },
    Copy {
        to: Register,
        from: Register,
    },
    /// Stores `value`, or loads into `value`. An atomic update is recorded as a load.
    Access {
        site: u32,
        pointer: Register,
        value: Register,
    },
    /// A barrier or a group algorithm.
    Call {
        site: u32,
        to: Register,
        value: Register,
        /// The work-item that a broadcast takes `value` from.
        source: Register,
    },
    If(Box<If>),
    Block(Box<Block>),
    /// Exits the enclosing block that has this label.
    Leave(Label),
    /// A position where a fix could insert a barrier, as an index into `Code::places`.
    Place(u32),
    /// An assertion. Sizes that fail it can't be a witness.
    Assume(Register),
    /// Code that was not analysed, and may contain a barrier.
    Unseen,
    /// What the work-item does from here on is not known.
    Stop,
}

/// Identifies a block. An outer block has a smaller label than the blocks inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Register,
    pub span: Span,
    pub then: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    pub contents: Contents,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub label: Label,
    /// The block is a loop, which only a `Leave` ends.
    pub repeats: bool,
    pub span: Span,
    pub body: Vec<Statement>,
    pub contents: Contents,
}

/// What the statements of a branch or a block may do.
#[derive(Clone, Debug)]
pub struct Contents {
    /// The registers that are assigned inside and read outside.
    pub changed: Vec<Register>,
    /// The outermost enclosing block that the statements exit.
    pub leaves: Option<Label>,
    /// The group calls inside, as indices into `Code::calls`.
    pub calls: Range<u32>,
    pub has_accesses: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Never `&&`, `||` or the comma.
    Binary(BinaryOperator),
    Minimum,
    Maximum,
    /// Adds a number of bytes to a pointer.
    Advance,
    /// Converts a pointer to an integer.
    Address,
    /// An uninterpreted function of the two operands, such as floating-point arithmetic.
    Digest,
}

impl Operation {
    /// None if the result is undefined. A 64-bit unsigned number is represented by its bit pattern.
    pub fn apply(self, ty: Builtin, left: i64, right: i64) -> Option<i64> {
        use BinaryOperator::*;
        let unused = 64 - 8 * ty.bytes().min(8) as u32;
        let is_unsigned = ty.is_unsigned();
        let wrap = |value: i64| match is_unsigned {
            true => ((value as u64) << unused >> unused) as i64,
            false => value << unused >> unused,
        };
        let (a, b) = (wrap(left), wrap(right));
        let order = || match is_unsigned {
            true => (a as u64).cmp(&(b as u64)),
            false => a.cmp(&b),
        };
        let shift = || u32::try_from(right).ok().filter(|&it| it < 64 - unused);
        Some(wrap(match self {
            Operation::Binary(Add) | Operation::Advance => a.wrapping_add(b),
            Operation::Binary(Subtract) => a.wrapping_sub(b),
            Operation::Binary(Multiply) => a.wrapping_mul(b),
            Operation::Binary(Divide) if is_unsigned => (a as u64).checked_div(b as u64)? as i64,
            Operation::Binary(Divide) => a.checked_div(b)?,
            Operation::Binary(Remainder) if is_unsigned => (a as u64).checked_rem(b as u64)? as i64,
            Operation::Binary(Remainder) => a.checked_rem(b)?,
            Operation::Binary(ShiftLeft) => a << shift()?,
            Operation::Binary(ShiftRight) if is_unsigned => (a as u64 >> shift()?) as i64,
            Operation::Binary(ShiftRight) => a >> shift()?,
            Operation::Binary(BitAnd) => a & b,
            Operation::Binary(BitOr) => a | b,
            Operation::Binary(BitXor) => a ^ b,
            Operation::Binary(Equal) => (a == b).into(),
            Operation::Binary(NotEqual) => (a != b).into(),
            Operation::Binary(Less) => order().is_lt().into(),
            Operation::Binary(LessEqual) => order().is_le().into(),
            Operation::Binary(Greater) => order().is_gt().into(),
            Operation::Binary(GreaterEqual) => order().is_ge().into(),
            Operation::Minimum if order().is_le() => a,
            Operation::Maximum if order().is_ge() => a,
            Operation::Minimum | Operation::Maximum => b,
            Operation::Binary(And | Or | Comma) | Operation::Address | Operation::Digest => {
                return None;
            }
        }))
    }
}

#[derive(Debug)]
pub struct AccessSite {
    pub site: Site,
    pub writes: bool,
    /// The width of the access; 1 if the size of the type is unknown.
    pub bytes: u64,
    /// The memory scope, if the access is atomic.
    pub atomic: Option<Scope>,
    pub is_volatile: bool,
    /// The innermost enclosing statement that a barrier could be inserted before.
    pub place: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    SubGroup,
    WorkGroup,
    Device,
}

#[derive(Debug)]
pub struct GroupCall {
    pub site: Site,
    pub name: Symbol,
    pub scope: Scope,
    pub fences_local: bool,
    pub fences_global: bool,
    pub result: GroupResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupResult {
    /// The result is equal for the whole group.
    Uniform,
    /// The result is the value that one work-item passed.
    Broadcast,
    /// The result may or may not differ within the group.
    Unknown,
}

/// The start of a statement in a braced block, where a fix could insert a barrier.
#[derive(Clone, Copy, Debug)]
pub struct BarrierPlace {
    pub span: Span,
    /// The function's `nd_item` parameter.
    pub item: Symbol,
    /// The enclosing statement, or the statement that calls this function.
    pub outer: Option<u32>,
}
