//! A kernel's body, unfolded: a small program on integer registers that can be run for one work-item.
//!
//! Calls are inlined, and objects are split into their members. A pointer is a memory with an offset
//! in bytes. What is no integer or pointer is only a digest of the values that it was computed from.

use std::ops::Range;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin, Symbol};

use crate::size::{Size, Test};
use crate::{CommandId, Site, Target};

/// The expressions and statements that are recorded for one unit.
pub const MAX_RECORDED_STEPS: usize = 400_000;

/// A kernel's code with what one launch gives it.
#[derive(Debug)]
pub struct Invocation {
    /// None for a function or functor that no known launch reaches.
    pub command: Option<CommandId>,
    /// It is a function that device code calls, so each work-item may have arguments of its own.
    pub is_helper: bool,
    /// Shared by the launches of one kernel.
    pub code: Rc<Code>,
    /// One for each dimension; empty for a single task. Unknown sizes where there is no command.
    pub global: Vec<Size>,
    /// Empty without work-groups.
    pub local: Vec<Size>,
    pub offset: Vec<Size>,
    /// For each `Source::Argument`.
    pub arguments: Vec<Input>,
    /// Numbered after the code's own.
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
    /// With its offset in bytes.
    Pointer(MemoryId, Size),
    /// A number that a caller who isn't seen may choose.
    Given,
    /// The same for all work-items.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemoryId(pub u32);

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: Option<String>,
    /// Where it is declared or allocated.
    pub span: Span,
    pub space: Space,
    /// The region, or the first accessor, that the kernel holds it by.
    pub target: Option<Target>,
    /// Of the whole region, buffer or array.
    pub bytes: Option<Size>,
    pub element_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    Private,
    /// A pointer from a caller that isn't seen.
    Unknown,
}

#[derive(Debug, Default)]
pub struct Code {
    pub body: Vec<Statement>,
    /// What each register starts with.
    pub registers: Vec<Source>,
    /// Private arrays, and local memory that the kernel allocates itself.
    pub memories: Vec<Memory>,
    pub accesses: Vec<AccessSite>,
    /// In the order of the text, with calls inlined.
    pub calls: Vec<GroupCall>,
    pub places: Vec<BarrierPlace>,
    /// Empty where none is required.
    pub work_group_size: Vec<u64>,
    pub sub_group_size: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);

/// Only a `Variable` is ever written.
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

/// What a work-item can ask about itself. A number is a dimension.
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

/// What is counted, and within what.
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
        /// The operands are converted to it first.
        ty: Builtin,
    },
    Copy {
        to: Register,
        from: Register,
    },
    /// Stores `value`, or loads into it. An atomic update does the latter.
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
    /// Ends the block around it that has this label.
    Leave(Label),
    /// A barrier could be written here: an index into `Code::places`.
    Place(u32),
    /// An assertion. Sizes that fail it are no witness.
    Assume(Register),
    /// Code that isn't seen, and may hold a barrier.
    Unseen,
    /// What the work-item does from here on is not known.
    Stop,
}

/// An outer block has a smaller one.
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
    /// It is a loop, which only a `Leave` ends.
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
    /// The outermost block around them that they leave.
    pub leaves: Option<Label>,
    /// Positions in `Code::calls`.
    pub calls: Range<u32>,
    pub has_accesses: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Never `&&`, `||` or the comma.
    Binary(BinaryOperator),
    Minimum,
    Maximum,
    /// A pointer and a number of bytes.
    Advance,
    /// The number that a pointer converts to.
    Address,
    /// Some function of the two, such as one on floating-point numbers.
    Digest,
}

impl Operation {
    /// None where the result is not defined. An unsigned number of 64 bits is given by its bits.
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
    /// One where the size of the type is not known.
    pub bytes: u64,
    /// The work-items among which it is atomic.
    pub atomic: Option<Scope>,
    pub is_volatile: bool,
    /// The innermost statement around it that a barrier could precede.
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
    /// The same for the whole group.
    Uniform,
    /// The value of one work-item.
    Broadcast,
    /// It may differ within the group, or not.
    Unknown,
}

/// The start of a statement in braces.
#[derive(Clone, Copy, Debug)]
pub struct BarrierPlace {
    pub span: Span,
    /// The function's `nd_item` parameter.
    pub item: Symbol,
    /// The statement around it, or the one that calls its function.
    pub outer: Option<u32>,
}
