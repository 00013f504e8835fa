//! Values that are not polynomials, and the concrete evaluation of sizes.
//!
//! Proofs treat such a value as an opaque variable. Only concrete evaluation reads its formula.

use super::{Atom, Operation, Origin, Size, Test, Variable, VariableKind};

/// Past this a 32-bit value may have wrapped, which changes a quotient, a remainder or a shift.
const MAX_EXACT: i128 = i32::MAX as i128;

#[derive(Clone, Debug)]
pub enum Formula {
    Bits(BitOperation, Size, Size),
    /// The first size if the test holds, and otherwise the second.
    Choice(Test, Size, Size),
    /// 1 if the test holds, and otherwise 0.
    Truth(Test),
    Same(Size),
    /// The size if the test holds, and otherwise an unknown value.
    Provided(Test, Size),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOperation {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

impl Formula {
    fn operands(&self) -> impl Iterator<Item = &Size> {
        let (tested, own): (&[Size], _) = match self {
            Formula::Bits(_, left, right) => (&[], [Some(left), Some(right)]),
            Formula::Choice(test, a, b) => (&test.at_least_zero, [Some(a), Some(b)]),
            Formula::Truth(test) => (&test.at_least_zero, [None, None]),
            Formula::Same(size) => (&[], [Some(size), None]),
            Formula::Provided(test, size) => (&test.at_least_zero, [Some(size), None]),
        };
        tested.iter().chain(own.into_iter().flatten())
    }

    /// How many variables an evaluation may look at.
    pub(super) fn weight(&self) -> usize {
        let mut weight = 1;
        for size in self.operands() {
            size.any_variable(&mut |variable| {
                weight += variable.weight();
                false
            });
        }
        weight
    }

    pub(super) fn map(&self, change: &impl Fn(&Size) -> Size) -> Formula {
        let tested = |test: &Test| Test {
            at_least_zero: test.at_least_zero.iter().map(change).collect(),
            negated: test.negated,
        };
        match self {
            Formula::Bits(operation, a, b) => Formula::Bits(*operation, change(a), change(b)),
            Formula::Choice(test, a, b) => Formula::Choice(tested(test), change(a), change(b)),
            Formula::Truth(test) => Formula::Truth(tested(test)),
            Formula::Same(size) => Formula::Same(change(size)),
            Formula::Provided(test, size) => Formula::Provided(tested(test), change(size)),
        }
    }

    fn evaluate(&self, values: &mut impl FnMut(&Variable) -> Option<i128>) -> Option<i128> {
        match self {
            Formula::Bits(operation, left, right) => {
                operation.apply(left.evaluate(values)?, right.evaluate(values)?)
            }
            Formula::Choice(test, a, b) => match test.evaluate(values)? {
                true => a.evaluate(values),
                false => b.evaluate(values),
            },
            Formula::Truth(test) => test.evaluate(values).map(i128::from),
            Formula::Same(size) => size.evaluate(values),
            Formula::Provided(test, size) => {
                test.evaluate(values)?.then(|| size.evaluate(values))?
            }
        }
    }
}

impl BitOperation {
    /// None where the result depends on the operands' type.
    fn apply(self, left: i128, right: i128) -> Option<i128> {
        let shifts = (0..=MAX_EXACT).contains(&left) && (0..32).contains(&right);
        let result = match self {
            BitOperation::And => left & right,
            BitOperation::Or => left | right,
            BitOperation::Xor => left ^ right,
            BitOperation::ShiftLeft if shifts => left << right,
            BitOperation::ShiftRight if shifts => left >> right,
            _ => return None,
        };
        (0..=MAX_EXACT).contains(&result).then_some(result)
    }
}

impl Operation {
    /// None where the result depends on the operands' type.
    fn apply(self, left: i128, right: i128) -> Option<i128> {
        let is_exact = |value| (0..=MAX_EXACT).contains(&value);
        match self {
            Operation::Maximum => Some(left.max(right)),
            Operation::Minimum => Some(left.min(right)).filter(|least| *least >= 0),
            _ if !is_exact(left) || right <= 0 => None,
            Operation::Quotient => Some((left as u64 / u64::try_from(right).ok()?).into()),
            Operation::Remainder => Some((left as u64 % u64::try_from(right).ok()?).into()),
        }
    }
}

impl Size {
    /// Evaluates the size. `values` supplies its leaves, which are the variables that have no
    /// formula.
    pub fn evaluate(&self, values: &mut impl FnMut(&Variable) -> Option<i128>) -> Option<i128> {
        let mut sum = self.constant;
        for term in self.terms() {
            let mut product = term.coefficient;
            for atom in &term.factors {
                let factor = match atom {
                    Atom::Variable(variable) => match variable.formula() {
                        // An unsigned value below zero has wrapped.
                        Some(formula) => (formula.evaluate(values))
                            .filter(|it| *it >= 0 || variable.kind() == VariableKind::Signed)?,
                        None => values(variable)?,
                    },
                    Atom::Operation(parts) => {
                        (parts.0).apply(parts.1.evaluate(values)?, parts.2.evaluate(values)?)?
                    }
                };
                product = product.checked_mul(factor)?;
            }
            sum = sum.checked_add(product)?;
        }
        Some(sum)
    }

    /// Like [`Size::any_variable`], but looks inside formulas.
    pub fn any_leaf(&self, test: &mut dyn FnMut(&Variable) -> bool) -> bool {
        self.any_variable(&mut |variable| match variable.formula() {
            Some(formula) => formula.operands().any(|size| size.any_leaf(test)),
            None => test(variable),
        })
    }

    /// The inputs and parameters that the sizes depend on, each once.
    pub fn given_leaves<'s>(sizes: impl Iterator<Item = &'s Size>) -> Vec<Size> {
        let mut given = Vec::new();
        for size in sizes {
            size.any_leaf(&mut |leaf| {
                given.extend((leaf.origin() != Origin::Unknown).then(|| leaf.clone()));
                false
            });
        }
        given.sort_unstable();
        given.dedup();
        given.into_iter().map(Size::from).collect()
    }

    /// Whether the size contains a remainder or a mask, and so may rise and fall as a counter goes
    /// up.
    pub fn is_periodic(&self) -> bool {
        self.atoms().any(|atom| match atom {
            Atom::Operation(parts) => {
                parts.0 == Operation::Remainder || parts.1.is_periodic() || parts.2.is_periodic()
            }
            Atom::Variable(variable) => match variable.formula() {
                Some(Formula::Bits(BitOperation::And | BitOperation::Xor, ..)) => true,
                Some(formula) => formula.operands().any(Size::is_periodic),
                None => false,
            },
        })
    }

    /// Calls `visit` with each constant addend, factor and divisor in the size.
    pub fn each_constant(&self, visit: &mut dyn FnMut(i128)) {
        visit(self.constant);
        for term in self.terms() {
            visit(term.coefficient);
            visit(self.constant / term.coefficient);
        }
        for atom in self.atoms() {
            match atom {
                Atom::Variable(variable) => (variable.formula().into_iter())
                    .flat_map(Formula::operands)
                    .for_each(|size| size.each_constant(visit)),
                Atom::Operation(parts) => {
                    parts.1.each_constant(visit);
                    parts.2.each_constant(visit);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn computed(formula: Formula) -> Size {
        Variable::computed(VariableKind::Count, formula).into()
    }

    #[test]
    fn a_choice_follows_its_test() {
        let n = Size::unknown_count();
        let rest = computed(Formula::Bits(BitOperation::And, n.clone(), 63.into()));
        let padded = &(&n + &Size::from(64)) - &rest;
        let rounded = computed(Formula::Choice(Test::at_least_zero(-&rest), n, padded));
        assert_eq!(rounded.evaluate(&mut |_| Some(128)), Some(128));
        assert_eq!(rounded.evaluate(&mut |_| Some(129)), Some(192));
        assert_eq!(rounded.evaluate(&mut |_| None), None);
    }

    #[test]
    fn what_may_have_wrapped_has_no_value() {
        let (i, count) = (Size::unknown_count(), Size::from(8));
        let previous = (&i - &Size::from(1)).remainder(&count);
        assert_eq!(previous.evaluate(&mut |_| Some(10)), Some(1));
        assert_eq!(previous.evaluate(&mut |_| Some(0)), None);
        let hash = (&i * &Size::from(2_654_435_761)).quotient(&Size::from(1 << 24));
        assert_eq!(hash.evaluate(&mut |_| Some(2)), None);
    }
}
