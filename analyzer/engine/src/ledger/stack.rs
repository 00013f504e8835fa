//! The last guard against a stack overflow.
//!
//! Calls and expressions count their depth. A walk over an object's parts or a chain of conversions
//! does not, and could reach the stack's end before the budget's.

use std::cell::Cell;

/// The stack that a thread needs to run the evaluator.
pub const STACK_BYTES: usize = 256 << 20;

/// The rest is for the callers, and for what runs between two checks.
const USABLE_BYTES: usize = STACK_BYTES / 8 * 7;

pub struct StackGuard {
    start: usize,
    ran_low: Cell<bool>,
}

impl StackGuard {
    pub fn here() -> Self {
        StackGuard {
            start: position(),
            ran_low: Cell::new(false),
        }
    }

    /// Whether the stack is low now, or was at any earlier check.
    pub fn ran_low(&self) -> bool {
        if self.start.abs_diff(position()) > USABLE_BYTES {
            self.ran_low.set(true);
        }
        self.ran_low.get()
    }
}

fn position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}
