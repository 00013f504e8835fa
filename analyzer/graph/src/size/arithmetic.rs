//! Sums and products of sizes, and the normal form that they keep.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Size, Term, Terms};

/// A polynomial past these limits costs more than it helps, and becomes an opaque symbol.
const MAX_TERMS: usize = 24;
const MAX_DEGREE: usize = 6;

impl Size {
    pub(super) fn from_terms(constant: i128, mut terms: Terms) -> Size {
        Size::normalize(constant, &mut terms).unwrap_or_else(Size::unknown)
    }

    fn normalize(mut constant: i128, terms: &mut Terms) -> Option<Size> {
        terms.sort_unstable();
        // Like terms are adjacent; add each one's coefficient into the next.
        for at in 0..terms.len() {
            let (term, later) = terms[at..].split_first_mut()?;
            let sum = match later.first_mut() {
                _ if term.factors.is_empty() => &mut constant,
                Some(next) if next.factors == term.factors => &mut next.coefficient,
                _ => continue,
            };
            *sum = sum.checked_add(std::mem::take(&mut term.coefficient))?;
        }
        terms.retain(|term| term.coefficient != 0);
        let is_tame = |term: &Term| {
            term.factors.len() <= MAX_DEGREE && small(Some(term.coefficient)).is_some()
        };
        terms.iter().all(is_tame).then_some(())?;
        Size::from_normal_terms(small(Some(constant))?, terms)
    }

    fn from_normal_terms(constant: i128, terms: &mut [Term]) -> Option<Size> {
        (terms.len() <= MAX_TERMS).then(|| Size {
            constant,
            terms: (!terms.is_empty()).then(|| terms.iter_mut().map(std::mem::take).collect()),
        })
    }

    /// `self + sign * other`.
    #[inline(always)]
    fn plus_multiple(&self, other: &Size, sign: i128) -> Option<Size> {
        let constant = small(self.constant.checked_add(other.constant.checked_mul(sign)?))?;
        if other.terms.is_none() || self.terms.is_none() && sign == 1 {
            let terms = self.terms.clone().or_else(|| other.terms.clone());
            return Some(Size { constant, terms });
        }
        self.merge_terms(other, sign, constant)
    }

    /// One pass over the two sorted lists of terms.
    fn merge_terms(&self, other: &Size, sign: i128, constant: i128) -> Option<Size> {
        let mut own = self.terms().iter().peekable();
        let mut sum = Terms::new();
        for term in other.terms() {
            while let Some(earlier) = own.next_if(|it| it.factors < term.factors) {
                sum.push(earlier.clone());
            }
            let like = own.next_if(|it| it.factors == term.factors);
            let before = like.map_or(0, |it| it.coefficient);
            let coefficient = small(Some(before + sign * term.coefficient))?;
            if coefficient != 0 {
                sum.push(Term {
                    factors: term.factors.clone(),
                    coefficient,
                });
            }
        }
        sum.extend(own.cloned());
        Size::from_normal_terms(constant, &mut sum)
    }

    /// The terms keep their order, so nothing has to be normalised.
    fn scaled(&self, factor: i128) -> Option<Size> {
        let constant = small(self.constant.checked_mul(factor))?;
        let terms = match (&self.terms, factor) {
            (None, _) | (_, 0) => None,
            (terms, 1) => terms.clone(),
            (Some(terms), _) => {
                if terms
                    .iter()
                    .any(|term| small(term.coefficient.checked_mul(factor)).is_none())
                {
                    return None;
                }
                Some(
                    terms
                        .iter()
                        .map(|term| Term {
                            factors: term.factors.clone(),
                            coefficient: term.coefficient * factor,
                        })
                        .collect(),
                )
            }
        };
        Some(Size { constant, terms })
    }

    fn product(&self, other: &Size) -> Option<Size> {
        let scaled = |term: &Term, by: i128| {
            Some(Term {
                factors: term.factors.clone(),
                coefficient: term.coefficient.checked_mul(by)?,
            })
        };
        let mut terms = Terms::new();
        for term in other.terms() {
            terms.push(scaled(term, self.constant)?);
        }
        for term in self.terms() {
            terms.push(scaled(term, other.constant)?);
            for factor in other.terms() {
                let mut product = scaled(term, factor.coefficient)?;
                product.factors.extend(factor.factors.iter().cloned());
                product.factors.sort_unstable();
                terms.push(product);
            }
        }
        Size::normalize(self.constant.checked_mul(other.constant)?, &mut terms)
    }
}

/// Rejects values so large that the sum of two could overflow.
fn small(value: Option<i128>) -> Option<i128> {
    value.filter(|value| value.unsigned_abs() < 1 << 100)
}

impl Add for &Size {
    type Output = Size;
    fn add(self, other: &Size) -> Size {
        self.plus_multiple(other, 1).unwrap_or_else(Size::unknown)
    }
}

impl Sub for &Size {
    type Output = Size;
    fn sub(self, other: &Size) -> Size {
        self.plus_multiple(other, -1).unwrap_or_else(Size::unknown)
    }
}

impl Mul for &Size {
    type Output = Size;
    fn mul(self, other: &Size) -> Size {
        let product = match (self.value(), other.value()) {
            (Some(factor), _) => other.scaled(factor),
            (_, Some(factor)) => self.scaled(factor),
            _ => self.product(other),
        };
        product.unwrap_or_else(Size::unknown)
    }
}

impl Neg for &Size {
    type Output = Size;
    fn neg(self) -> Size {
        self * &Size::constant(-1)
    }
}
