//! Conditions on sizes.

use super::{Formula, Size, Variable, VariableKind};

/// A conjunction: every size in `at_least_zero` is at least zero. If negated, at least one is
/// negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub at_least_zero: Vec<Size>,
    pub negated: bool,
}

impl Test {
    pub fn at_least_zero(size: Size) -> Test {
        Test {
            at_least_zero: vec![size],
            negated: false,
        }
    }

    /// A condition that nothing is known about.
    pub fn unknown() -> Test {
        Test::at_least_zero(Size::unknown())
    }

    pub fn negation(&self) -> Test {
        match self.at_least_zero.as_slice() {
            [only] if !self.negated => Test::at_least_zero(only.below_zero()),
            _ => Test {
                at_least_zero: self.at_least_zero.clone(),
                negated: !self.negated,
            },
        }
    }

    /// Sizes that are all at least zero exactly when the test holds, if the test has that form.
    pub fn inequalities(&self) -> Option<Vec<Size>> {
        match self.at_least_zero.as_slice() {
            all if !self.negated => Some(all.to_vec()),
            [only] => Some(vec![only.below_zero()]),
            _ => None,
        }
    }

    pub fn all(tests: impl IntoIterator<Item = Test>) -> Test {
        let parts =
            |test: Test| (test.inequalities()).unwrap_or_else(|| test.sealed().at_least_zero);
        Test {
            at_least_zero: tests.into_iter().flat_map(parts).collect(),
            negated: false,
        }
    }

    pub fn any(tests: impl IntoIterator<Item = Test>) -> Test {
        Test::all(tests.into_iter().map(|test| test.negation())).negation()
    }

    /// A size that is 1 if the test holds, and otherwise 0.
    pub fn as_number(&self) -> Size {
        Variable::computed(VariableKind::Count, Formula::Truth(self.clone())).into()
    }

    /// This test as a single inequality that is opaque to proofs.
    pub fn sealed(&self) -> Test {
        Test::at_least_zero(&self.as_number() - &Size::from(1))
    }

    /// None where the answer depends on a value that is not given.
    pub fn evaluate(&self, values: &mut impl FnMut(&Variable) -> Option<i128>) -> Option<bool> {
        let mut all = Some(true);
        for size in &self.at_least_zero {
            match size.evaluate(values) {
                Some(..0) => return Some(self.negated),
                Some(_) => {}
                None => all = None,
            }
        }
        all.map(|_| !self.negated)
    }
}

impl Size {
    /// A size that is at least zero exactly when this one is negative.
    pub fn below_zero(&self) -> Size {
        &Size::constant(-1) - self
    }

    /// Undoes [`Test::sealed`]: returns the inner test, and whether it must hold for this size to
    /// be at least zero.
    pub fn unsealed(&self) -> Option<(&Test, bool)> {
        let [term] = self.terms() else { return None };
        let [super::Atom::Variable(variable)] = term.factors.as_slice() else {
            return None;
        };
        let Formula::Truth(test) = variable.formula()? else {
            return None;
        };
        let (if_true, if_false) = (self.constant + term.coefficient >= 0, self.constant >= 0);
        (if_true != if_false).then_some((test, if_true))
    }
}
