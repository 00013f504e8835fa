//! What a register holds while a kernel's code runs for one work-item.

use std::ops::{BitOr, BitOrAssign};

use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::kernel_code::{MemoryId, Operation};

/// What a value depends on, through data or through the branches that assigned it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(u8);

impl Origin {
    pub const NONE: Origin = Origin(0);
    /// A size that the user or a caller may choose.
    pub const INPUT: Origin = Origin(1);
    /// A number that is the same for all work-items, but may not take every value.
    pub const UNIFORM: Origin = Origin(2);
    pub const GROUP: Origin = Origin(4);
    pub const ITEM: Origin = Origin(8);
    pub const LOADED: Origin = Origin(16);
    /// A digest: the hash that represents a floating-point or other uninterpreted value.
    pub const DIGEST: Origin = Origin(32);
    /// Loaded by an atomic or volatile access, so another work-item may have sent it.
    pub const SIGNAL: Origin = Origin(64);
    /// Nothing is known about the value, not even whether two work-items agree on it.
    pub const OPAQUE: Origin = Origin(128);

    /// Whether this origin includes any of the flags in `any`.
    pub fn has(self, any: Origin) -> bool {
        self.0 & any.0 != 0
    }

    /// Whether the number is the one that the program computes, and not a placeholder.
    pub fn is_exact(self) -> bool {
        !self.has(Origin::LOADED | Origin::DIGEST | Origin::SIGNAL | Origin::OPAQUE)
    }
}

impl BitOr for Origin {
    type Output = Origin;

    fn bitor(self, other: Origin) -> Origin {
        Origin(self.0 | other.0)
    }
}

impl BitOrAssign for Origin {
    fn bitor_assign(&mut self, other: Origin) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// The integer, or a pointer's byte offset.
    pub number: i64,
    /// What `number` would be on the same path with other values for the unknown sizes and the
    /// data. Two values whose shadows also agree are equal by the program's arithmetic, and not by
    /// an accident of the chosen sizes.
    pub shadow: i64,
    pub memory: Option<MemoryId>,
    pub origin: Origin,
}

/// The placeholder numbers for loaded data and digests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    All(i64),
    /// Small numbers that differ from element to element.
    Mixed,
}

impl Data {
    /// The same identity gives the same value.
    pub fn value(self, identity: i64, origin: Origin) -> Value {
        let number = match self {
            Data::All(number) => number,
            Data::Mixed => identity >> 20 & 3,
        };
        Value {
            number,
            shadow: identity,
            memory: None,
            origin,
        }
    }
}

pub fn hash(parts: impl std::hash::Hash) -> i64 {
    use std::hash::BuildHasher;
    rustc_hash::FxBuildHasher.hash_one(parts) as i64
}

pub const SMALLEST_SHADOW: i64 = 1000;

/// A shadow value for an unknown size. The values for neighbouring seeds must have no linear
/// relation.
pub fn other_value(seed: impl std::hash::Hash) -> i64 {
    let mixed = hash(seed);
    SMALLEST_SHADOW + 2 * (hash(mixed ^ mixed >> 29) >> 8 & 0x3fff) + 1
}

impl Value {
    pub const OPAQUE: Value = Value::exact(0, Origin::OPAQUE);

    pub const fn exact(number: i64, origin: Origin) -> Value {
        Value {
            number,
            shadow: number,
            memory: None,
            origin,
        }
    }

    pub fn is_true(self) -> bool {
        self.number != 0 || self.memory.is_some()
    }

    /// Whether the two are known to differ.
    pub fn differs_from(self, other: Value) -> bool {
        !(self.origin | other.origin).has(Origin::OPAQUE) && self.identity() != other.identity()
    }

    pub fn identity(self) -> (i64, i64, Option<MemoryId>) {
        (self.number, self.shadow, self.memory)
    }

    pub fn apply(self, operation: Operation, right: Value, ty: Builtin, data: Data) -> Value {
        use BinaryOperator::*;
        let mut origin = self.origin | right.origin;
        let opaque = Value::exact(0, origin | Origin::OPAQUE);
        let memory = match (operation, self.memory, right.memory) {
            (Operation::Digest, ..) => {
                // A sum, as the order of the operands rarely matters. Its hash keeps digests from cancelling.
                let identity = hash(hash(self.identity()).wrapping_add(hash(right.identity())));
                return data.value(identity, origin | Origin::DIGEST);
            }
            // Each memory is taken to be well aligned, and far from the others.
            (Operation::Address, Some(memory), _) => {
                let start = i64::from(memory.0 + 1) << 40;
                let [number, shadow] = [self.number, self.shadow].map(|it| start.wrapping_add(it));
                return Value {
                    number,
                    shadow,
                    memory: None,
                    origin: origin | Origin::UNIFORM,
                };
            }
            (_, None, None) => None,
            (Operation::Advance, memory, None) => memory,
            (Operation::Binary(operator), a, b)
                if a == b && (operator == Subtract || operator.compares()) =>
            {
                None
            }
            (Operation::Binary(operator @ (Equal | NotEqual)), ..) => {
                return Value::exact((operator == NotEqual).into(), origin);
            }
            _ => return opaque,
        };
        let Some(number) = operation.apply(ty, self.number, right.number) else {
            return opaque;
        };
        if self.shadow == self.number && right.shadow == right.number {
            let has_wrapped = operation == Operation::Binary(Multiply)
                && origin.has(Origin::INPUT | Origin::UNIFORM)
                && ty.bytes() < 8
                && number != self.number.wrapping_mul(right.number);
            return if has_wrapped {
                opaque
            } else {
                Value {
                    number,
                    shadow: number,
                    memory,
                    origin,
                }
            };
        }
        // A size that is used as a divisor or a mask can't take every value.
        if right.shadow != right.number
            && matches!(operation, Operation::Binary(Divide | Remainder | BitAnd))
        {
            origin |= Origin::UNIFORM;
        }
        let shadow = match operation {
            // Two quotients of unknown sizes are both small, and would often seem equal.
            Operation::Binary(Divide)
                if right.shadow != right.number && !origin.has(Origin::ITEM | Origin::GROUP) =>
            {
                Some(other_value((self.shadow, right.shadow)))
            }
            _ => operation.apply(ty, self.shadow, right.shadow),
        };
        let shadow = shadow.unwrap_or_else(|| hash((self.shadow, right.shadow)));
        Value {
            number,
            shadow,
            memory,
            origin,
        }
    }
}
