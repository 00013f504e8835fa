//! Symbolic integers: polynomials over what is known only at run time.

mod arithmetic;
mod atom;
mod condition;
mod display;
mod formula;
mod proof;
mod renumber;

use std::rc::Rc;

use smallvec::SmallVec;

pub use atom::{Atom, Operation, Origin, Variable, VariableKind};
pub use condition::Test;
pub use formula::{BitOperation, Formula};
pub use renumber::Renumbering;

/// Operations nested deeper than this become an opaque symbol.
const MAX_NESTING: usize = 5;

/// A symbolic integer, kept in a normal form. So `==` proves that two sizes are equal, and `!=`
/// proves nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Size {
    constant: i128,
    terms: Option<Rc<[Term]>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Term {
    factors: SmallVec<[Atom; 2]>,
    coefficient: i128,
}

type Terms = SmallVec<[Term; 6]>;

impl Size {
    pub fn constant(value: i128) -> Size {
        Size {
            constant: value,
            terms: None,
        }
    }

    /// A value that nothing is known about, not even its sign.
    pub fn unknown() -> Size {
        Size::from(Variable::fresh(VariableKind::Signed))
    }

    /// An unknown value that isn't negative.
    pub fn unknown_count() -> Size {
        Size::from(Variable::fresh(VariableKind::Count))
    }

    /// An input or a parameter of the entry point, which may have any value.
    pub fn given(origin: Origin, is_unsigned: bool) -> Size {
        Size::from(Variable::fresh(VariableKind::of(is_unsigned)).with_origin(origin))
    }

    pub fn value(&self) -> Option<i128> {
        self.terms.is_none().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.value() == Some(0)
    }

    /// `self - other`, if that is a constant.
    pub fn lead_over(&self, other: &Size) -> Option<i128> {
        (self.terms == other.terms).then(|| self.constant.checked_sub(other.constant))?
    }

    /// The variable, if the size consists of exactly one.
    pub fn as_variable(&self) -> Option<&Variable> {
        match self.terms() {
            [
                Term {
                    factors,
                    coefficient: 1,
                },
            ] if self.constant == 0 => match factors.as_slice() {
                [Atom::Variable(variable)] => Some(variable),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn any_variable(&self, test: &mut dyn FnMut(&Variable) -> bool) -> bool {
        self.atoms().any(|atom| atom.any_variable(test))
    }

    pub fn mentions(&self, variable: &Variable) -> bool {
        self.any_variable(&mut |other| other == variable)
    }

    /// Whether the size may differ between the iterations of a loop that began at this symbol
    /// number.
    pub fn has_symbol_since(&self, first_symbol: u32) -> bool {
        self.any_variable(&mut |variable| variable.number() >= first_symbol)
    }

    /// Whether the size contains a work-item's index or a loop's counter.
    pub fn iterates(&self) -> bool {
        self.any_variable(&mut Variable::iterates)
    }

    /// The terms that are equal for every work-item and loop iteration.
    pub fn fixed_part(&self) -> Size {
        let fixed = |term: &&Term| {
            !term
                .factors
                .iter()
                .any(|atom| atom.any_variable(&mut Variable::iterates))
        };
        Size::from_terms(
            self.constant,
            self.terms().iter().filter(fixed).cloned().collect(),
        )
    }

    /// `(a, b)` such that the size is `a * variable + b`, and neither mentions the variable.
    pub fn linear_in(&self, variable: &Variable) -> Option<(Size, Size)> {
        let mentions = |term: &Term| {
            term.factors
                .iter()
                .any(|it| it.any_variable(&mut |other| other == variable))
        };
        let mut with = self
            .terms()
            .iter()
            .enumerate()
            .filter(|(_, term)| mentions(term));
        // Fast path: with one such term, the others need no sorting.
        if let (Some((at, term)), None) = (with.next(), with.next())
            && let [Atom::Variable(_)] = term.factors.as_slice()
        {
            let others = self.terms()[..at].iter().chain(&self.terms()[at + 1..]);
            let terms = (self.terms().len() > 1).then(|| others.cloned().collect());
            return Some((
                Size::constant(term.coefficient),
                Size {
                    constant: self.constant,
                    terms,
                },
            ));
        }
        let (slope, rest) = self.split_factor(&Atom::Variable(variable.clone()));
        (!slope.mentions(variable) && !rest.mentions(variable)).then_some((slope, rest))
    }

    /// The quotient, if the divisor divides every term.
    pub fn exact_quotient(&self, divisor: &Size) -> Option<Size> {
        if self == divisor && !divisor.is_zero() {
            return Some(Size::constant(1));
        }
        if let (Some(value), Some(divisor)) = (self.value(), divisor.value()) {
            return (value.checked_rem(divisor)? == 0).then(|| Size::constant(value / divisor));
        }
        let (coefficient, factors) = match (divisor.constant, divisor.terms()) {
            (constant, []) => (constant, &[][..]),
            (0, [term]) => (term.coefficient, term.factors.as_slice()),
            _ => return None,
        };
        let mut quotient = self.clone();
        for factor in factors {
            let (multiple, rest) = quotient.split_factor(factor);
            quotient = rest.is_zero().then_some(multiple)?;
        }
        let divide =
            |value: i128| (value.checked_rem(coefficient)? == 0).then(|| value / coefficient);
        let terms = quotient.terms().iter().map(|term| {
            Some(Term {
                factors: term.factors.clone(),
                coefficient: divide(term.coefficient)?,
            })
        });
        Some(Size::from_terms(
            divide(quotient.constant)?,
            terms.collect::<Option<_>>()?,
        ))
    }

    /// The remainder by a positive modulus, if it doesn't depend on the variables.
    pub fn residue(&self, modulus: u64) -> Option<u64> {
        let modulus = i128::from(modulus);
        let fixed = modulus > 0
            && self
                .terms()
                .iter()
                .all(|term| term.coefficient % modulus == 0);
        fixed.then(|| self.constant.rem_euclid(modulus) as u64)
    }

    /// Division as in C++.
    pub fn quotient(&self, divisor: &Size) -> Size {
        match (self.value(), divisor.value()) {
            (Some(a), Some(b)) => a.checked_div(b).map_or_else(Size::unknown, Size::constant),
            _ => self
                .exact_quotient(divisor)
                .unwrap_or_else(|| Size::operation(Operation::Quotient, self, divisor)),
        }
    }

    pub fn remainder(&self, divisor: &Size) -> Size {
        match (self.value(), divisor.value()) {
            (Some(a), Some(b)) => a.checked_rem(b).map_or_else(Size::unknown, Size::constant),
            _ if self.exact_quotient(divisor).is_some() => Size::default(),
            _ => Size::operation(Operation::Remainder, self, divisor),
        }
    }

    pub fn smaller(&self, other: &Size) -> Size {
        match (
            (other - self).is_never_negative(),
            (self - other).is_never_negative(),
        ) {
            (true, _) => self.clone(),
            (_, true) => other.clone(),
            _ => Size::operation(Operation::Minimum, self.min(other), self.max(other)),
        }
    }

    pub fn larger(&self, other: &Size) -> Size {
        match (
            (other - self).is_never_negative(),
            (self - other).is_never_negative(),
        ) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Size::operation(Operation::Maximum, self.min(other), self.max(other)),
        }
    }

    fn operation(operation: Operation, left: &Size, right: &Size) -> Size {
        if left.nesting().max(right.nesting()) >= MAX_NESTING {
            return Size::unknown();
        }
        Size::from(Atom::Operation(Rc::new((
            operation,
            left.clone(),
            right.clone(),
        ))))
    }

    fn nesting(&self) -> usize {
        let of_atom = |atom: &Atom| match atom {
            Atom::Variable(_) => 0,
            Atom::Operation(parts) => 1 + parts.1.nesting().max(parts.2.nesting()),
        };
        self.atoms().map(of_atom).max().unwrap_or(0)
    }

    fn terms(&self) -> &[Term] {
        self.terms.as_deref().unwrap_or_default()
    }

    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.terms().iter().flat_map(|term| &term.factors)
    }

    /// `(a, b)` such that the size is `a * atom + b`, and the atom is no factor in `b`.
    fn split_factor(&self, atom: &Atom) -> (Size, Size) {
        let (mut with, mut without) = (Terms::new(), Terms::new());
        for mut term in self.terms().iter().cloned() {
            match term.factors.iter().position(|factor| factor == atom) {
                Some(position) => {
                    term.factors.remove(position);
                    with.push(term);
                }
                None => without.push(term),
            }
        }
        (
            Size::from_terms(0, with),
            Size::from_terms(self.constant, without),
        )
    }
}

impl From<u64> for Size {
    fn from(value: u64) -> Size {
        Size::constant(value.into())
    }
}

impl From<Atom> for Size {
    fn from(atom: Atom) -> Size {
        let term = Term {
            factors: smallvec::smallvec![atom],
            coefficient: 1,
        };
        Size {
            constant: 0,
            terms: Some(Rc::new([term])),
        }
    }
}

impl From<Variable> for Size {
    fn from(variable: Variable) -> Size {
        Size::from(Atom::Variable(variable))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Size {
        let variable = Variable::fresh(VariableKind::Count);
        variable.name_if_unnamed(name.into());
        variable.into()
    }

    #[test]
    fn equal_polynomials_have_one_form() {
        let (n, m) = (named("n"), named("m"));
        let square = &(&n + &m) * &(&n - &m);
        assert_eq!(square, &(&n * &n) - &(&m * &m));
        assert_eq!(
            (&(&n * &m) * &Size::from(4)).quotient(&m).to_string(),
            "4 * n"
        );
    }

    #[test]
    fn rounding_up_never_falls_short() {
        let (n, one) = (named("n"), Size::from(1));
        for step in [Size::from(64), named("step")] {
            let rounded = &(&(&n + &step) - &one).quotient(&step) * &step;
            assert!(n.at_most(&rounded));
            assert!(!rounded.at_most(&n));
        }
    }

    #[test]
    fn a_part_is_at_most_the_whole() {
        let n = named("n");
        assert!(n.quotient(&Size::from(2)).at_most(&n));
        assert!(n.smaller(&Size::from(256)).at_most(&Size::from(256)));
        assert!(n.remainder(&Size::from(8)).less_than(&Size::from(8)));
        assert!(!n.less_than(&n));
    }

    #[test]
    fn overflow_gives_an_unknown() {
        let huge = Size::from(u64::MAX);
        assert_eq!((&(&huge * &huge) * &huge).value(), None);
    }
}
