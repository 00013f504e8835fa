//! Maps the variables that an evaluation created to fresh ones, so that its result can be reused
//! without evaluating again.

use std::ops::Range;
use std::rc::Rc;

use super::{Atom, Size, Term, Variable};

/// The mapping preserves the variables' order, and so every size's normal form.
pub struct Renumbering {
    old: Range<u32>,
    first_new: u32,
}

impl Renumbering {
    /// The sizes that are renumbered must contain no variable created after those in `old`.
    pub fn of(old: Range<u32>) -> Renumbering {
        let first_new = Variable::reserve(old.len() as u32);
        Renumbering { old, first_new }
    }

    pub fn apply(&self, size: &Size) -> Size {
        if !size.has_symbol_since(self.old.start) {
            return size.clone();
        }
        let term = |term: &Term| Term {
            factors: term.factors.iter().map(|atom| self.atom(atom)).collect(),
            coefficient: term.coefficient,
        };
        Size {
            constant: size.constant,
            terms: Some(size.terms().iter().map(term).collect()),
        }
    }

    pub fn variable(&self, variable: &Variable) -> Variable {
        if !self.old.contains(&variable.number()) {
            return variable.clone();
        }
        let position = variable.number() - self.old.start;
        let formula = (variable.formula()).map(|it| it.map(&|size| self.apply(size)));
        variable.twin(self.first_new.wrapping_add(position), formula)
    }

    fn atom(&self, atom: &Atom) -> Atom {
        match atom {
            Atom::Variable(variable) => Atom::Variable(self.variable(variable)),
            Atom::Operation(parts) => {
                let (left, right) = (self.apply(&parts.1), self.apply(&parts.2));
                Atom::Operation(Rc::new((parts.0, left, right)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_given_variables_become_new_ones() {
        let given = Size::unknown_count();
        let first = Variable::next_number();
        let made = Size::unknown_count();
        let renumbering = Renumbering::of(first..Variable::next_number());
        let twin = renumbering.apply(&made);
        assert_ne!(twin, made);
        let size = |it: &Size| (&(it * &given) + &given).quotient(it);
        assert_eq!(renumbering.apply(&size(&made)), size(&twin));
    }
}
