//! Proofs of inequalities between sizes. `false` means only "not proved".

use super::{Atom, Operation, Size, Term, VariableKind};

const MAX_SUBSTITUTIONS: u32 = 2;

/// Whether a signed variable may be negative.
#[derive(Clone, Copy, PartialEq)]
enum Signs {
    AsDeclared,
    AllCounts,
}

impl Size {
    /// Proves `self <= other`, assuming that no variable is negative, as holds for the sizes,
    /// offsets and counts of a working program.
    pub fn at_most(&self, other: &Size) -> bool {
        match other.lead_over(self) {
            Some(lead) => lead >= 0,
            None => non_negative(&(other - self), Signs::AllCounts, MAX_SUBSTITUTIONS),
        }
    }

    /// Proves `self < other`, with the assumption of [`Size::at_most`].
    pub fn less_than(&self, other: &Size) -> bool {
        (self + &Size::from(1)).at_most(other)
    }

    /// Proves `self >= 0` without assuming that signed variables are non-negative.
    pub fn is_never_negative(&self) -> bool {
        non_negative(self, Signs::AsDeclared, MAX_SUBSTITUTIONS)
    }
}

fn non_negative(size: &Size, signs: Signs, depth: u32) -> bool {
    if plainly_non_negative(size, signs) {
        return true;
    }
    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    if has_unbounded_term(size, signs) {
        return false;
    }
    size.atoms()
        .filter(|atom| matches!(atom, Atom::Operation(_)))
        .take(3)
        .any(|atom| {
            lower_bounds(size, atom, signs)
                .iter()
                .any(|bound| non_negative(bound, signs, depth))
        })
}

/// Whether a term may be negative through a variable that no bound on an operation can cancel.
fn has_unbounded_term(size: &Size, signs: Signs) -> bool {
    let is_variable = |atom: &Atom| matches!(atom, Atom::Variable(_));
    let is_plain = |term: &&Term| term.factors.iter().all(is_variable);
    let is_free = |atom: &Atom| {
        let others = size.terms().iter().filter(|term| !is_plain(term));
        let mut factors = others.flat_map(|term| &term.factors);
        matches!(atom, Atom::Variable(own) if !factors.any(|it| it.any_variable(&mut |other| other == own)))
    };
    size.terms().iter().filter(is_plain).any(|term| {
        let mut factors = term.factors.iter();
        (term.coefficient < 0 || !factors.all(|atom| atom_non_negative(atom, signs)))
            && term.factors.iter().any(is_free)
    })
}

fn plainly_non_negative(size: &Size, signs: Signs) -> bool {
    size.constant >= 0
        && size.terms().iter().all(|term| term.coefficient > 0)
        && size.atoms().all(|atom| atom_non_negative(atom, signs))
}

fn atom_non_negative(atom: &Atom, signs: Signs) -> bool {
    match atom {
        Atom::Variable(variable) => {
            signs == Signs::AllCounts || variable.kind() != VariableKind::Signed
        }
        Atom::Operation(parts) => {
            let holds = |size| plainly_non_negative(size, signs);
            match parts.0 {
                _ if signs == Signs::AllCounts => true,
                Operation::Maximum => holds(&parts.1) || holds(&parts.2),
                Operation::Remainder => holds(&parts.1),
                Operation::Quotient | Operation::Minimum => holds(&parts.1) && holds(&parts.2),
            }
        }
    }
}

/// Lower bounds on `size`, found by replacing one operation with a bound on it.
fn lower_bounds(size: &Size, atom: &Atom, signs: Signs) -> Vec<Size> {
    let Atom::Operation(parts) = atom else {
        return Vec::new();
    };
    let (operation, left, right) = &**parts;
    let (slope, rest) = size.split_factor(atom);
    let rising = plainly_non_negative(&slope, signs);
    if !rising && !plainly_non_negative(&-&slope, signs) {
        return Vec::new();
    }
    let with = |bound: &Size| &(&slope * bound) + &rest;
    let one = Size::from(1);
    match (operation, rising) {
        (Operation::Minimum, false) | (Operation::Maximum, true) => vec![with(left), with(right)],
        _ if !atom_non_negative(atom, signs) => Vec::new(),
        (Operation::Remainder, false) if plainly_non_negative(right, signs) => {
            vec![with(&(right - &one)), with(left)]
        }
        (Operation::Quotient, _) => match slope.exact_quotient(right) {
            Some(times) if rising => vec![&(&times * &(&(left - right) + &one)) + &rest],
            Some(times) => vec![&(&times * left) + &rest],
            None if rising => Vec::new(),
            None => vec![with(left)],
        },
        _ => Vec::new(),
    }
}
