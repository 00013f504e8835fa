//! The factors that a size is made of.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::preprocess::Symbol;

use super::{Formula, Size};

/// Lower numbers are reserved for an entry point's inputs, which must count as older than any of
/// its loops.
const FIRST_NUMBER: u32 = 1 << 28;

/// A value whose formula has more variables than this is treated as unknown.
const MAX_WEIGHT: usize = 200;
/// The weight that is reserved for a formula that is defined later.
const PENDING_WEIGHT: u8 = 24;

thread_local! {
    /// A unit is evaluated on one thread, and only the order of the numbers matters.
    static NEXT_NUMBER: Cell<u32> = const { Cell::new(FIRST_NUMBER) };
    static NEXT_GIVEN: Cell<u32> = const { Cell::new(0) };
    /// The variables' source names, by number. Most variables have no name, and so cost no
    /// allocation.
    static NAMES: RefCell<FxHashMap<u32, Symbol>> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    Variable(Variable),
    Operation(Rc<(Operation, Size, Size)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operation {
    Quotient,
    Remainder,
    Minimum,
    Maximum,
}

impl Atom {
    pub(super) fn any_variable(&self, test: &mut dyn FnMut(&Variable) -> bool) -> bool {
        match self {
            Atom::Variable(variable) => test(variable),
            Atom::Operation(parts) => parts.1.any_variable(test) || parts.2.any_variable(test),
        }
    }
}

/// A value that is known only at run time.
#[derive(Clone, Debug)]
pub struct Variable {
    number: u32,
    kind: VariableKind,
    origin: Origin,
    /// The weight of the variable's formula, or 1 if it has none.
    weight: u8,
    formula: Option<Rc<OnceCell<Formula>>>,
}

/// Where a variable without a formula comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Nothing is known: the value may vary freely, or may be a fixed constant.
    Unknown,
    /// The command line, a stream or a file.
    Input,
    /// A parameter of a function with no known caller.
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Signed,
    Count,
    /// A work-item's index or a loop's counter, from zero.
    Iteration,
}

impl VariableKind {
    pub fn of(is_unsigned: bool) -> VariableKind {
        match is_unsigned {
            true => VariableKind::Count,
            false => VariableKind::Signed,
        }
    }
}

impl Variable {
    pub fn fresh(kind: VariableKind) -> Variable {
        Variable {
            number: Variable::reserve(1),
            kind,
            origin: Origin::Unknown,
            weight: 1,
            formula: None,
        }
    }

    pub fn computed(kind: VariableKind, formula: Formula) -> Variable {
        Variable::fresh(kind).with_formula(formula)
    }

    /// Attaches a formula. No size may contain the variable yet.
    pub fn with_formula(mut self, formula: Formula) -> Variable {
        let weight = formula.weight();
        if weight <= MAX_WEIGHT {
            (self.weight, self.formula) = (weight as u8, Some(Rc::new(formula.into())));
        }
        self
    }

    /// A variable that sizes may contain before [`Variable::define`] gives it a formula.
    pub fn pending(kind: VariableKind) -> Variable {
        Variable {
            weight: PENDING_WEIGHT,
            formula: Some(Rc::default()),
            ..Variable::fresh(kind)
        }
    }

    pub fn is_pending(&self) -> bool {
        self.formula.as_ref().is_some_and(|it| it.get().is_none())
    }

    pub fn define(&self, formula: Formula) {
        if let Some(slot) = (self.formula.as_ref()).filter(|_| formula.weight() <= MAX_WEIGHT) {
            slot.get_or_init(|| formula);
        }
    }

    pub(super) fn with_origin(self, origin: Origin) -> Variable {
        Variable { origin, ..self }
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn formula(&self) -> Option<&Formula> {
        self.formula.as_ref()?.get()
    }

    pub(super) fn weight(&self) -> usize {
        self.weight.into()
    }

    /// Reserves `count` numbers that no fresh variable will get, and returns the first.
    pub(super) fn reserve(count: u32) -> u32 {
        NEXT_NUMBER.replace(Variable::next_number().wrapping_add(count))
    }

    /// Another variable of the same kind and name.
    pub(super) fn twin(&self, number: u32, formula: Option<Formula>) -> Variable {
        let formula = formula.map(|it| Rc::new(it.into()));
        let twin = Variable {
            number,
            formula,
            ..*self
        };
        if let Some(name) = self.name() {
            twin.name_if_unnamed(name);
        }
        twin
    }

    /// Calls `make`, numbering the variables that it creates as inputs of the entry point.
    pub fn as_given<T>(make: impl FnOnce() -> T) -> T {
        let next = NEXT_NUMBER.replace(NEXT_GIVEN.get());
        let made = make();
        NEXT_GIVEN.set(NEXT_NUMBER.replace(next));
        made
    }

    pub fn next_number() -> u32 {
        NEXT_NUMBER.get()
    }

    pub fn restart_numbering() {
        NEXT_NUMBER.set(FIRST_NUMBER);
        NEXT_GIVEN.set(0);
        NAMES.take();
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    pub fn kind(&self) -> VariableKind {
        self.kind
    }

    pub fn iterates(&self) -> bool {
        self.kind == VariableKind::Iteration
    }

    /// The name of the first source variable that held this value.
    pub fn name(&self) -> Option<Symbol> {
        NAMES.with_borrow(|names| names.get(&self.number).copied())
    }

    pub fn name_if_unnamed(&self, name: Symbol) {
        NAMES.with_borrow_mut(|names| _ = names.entry(self.number).or_insert(name));
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Variable {}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl Ord for Variable {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.number.cmp(&other.number)
    }
}

impl PartialOrd for Variable {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
