//! Why code is being evaluated, which decides what effects it may have.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Execution {
    #[default]
    Live,
    /// Code that never runs is still compiled, so it is visited for its kernels and property lists.
    Dead,
    /// Only a type or a constant is wanted.
    Unevaluated,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub execution: Execution,
    /// Types are being inferred for a lambda's captures, so nothing evaluated counts as
    /// instantiated.
    pub probing: bool,
    /// The expression must be a constant, so every loop and call in it runs for real.
    pub constant_required: bool,
    /// How many `if constexpr` with an unknown condition are open. Their code may not be compiled.
    pub doubt: u32,
    /// Inside a call that has a `Budget::Helper`.
    pub in_helper: bool,
}

impl Mode {
    pub fn is_live(self) -> bool {
        self.execution == Execution::Live
    }

    pub fn is_unevaluated(self) -> bool {
        self.execution == Execution::Unevaluated
    }
}
