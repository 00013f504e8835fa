//! Remembers what a function template came to for a call, since loops and recursion repeat calls.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entities::{Callee, FunctionId};
use super::overload::{Candidate, Given};
use super::types::{Argument, Type};
use super::{Constants, Sema};
use crate::ledger::Metered;

/// All that deduction and ranking see of a call.
#[derive(PartialEq, Eq, Hash)]
pub struct CallShape {
    function: FunctionId,
    explicit: Box<[Argument]>,
    operands: SmallVec<[(Type, [bool; 3]); 4]>,
}

pub type KnownCandidates = FxHashMap<CallShape, Candidate>;

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn function_candidate<G: Given>(
        &mut self,
        function: FunctionId,
        explicit: &[Argument],
        operands: &[G],
    ) -> Option<Candidate> {
        let callee = Callee::Function(function);
        if self.entities[function].head.is_none()
            || (operands.iter()).any(|it| it.list().is_some() || self.types.is_vague(it.ty()))
            || explicit.iter().any(|it| self.types.is_vague_argument(it))
        {
            return self.candidate(callee, explicit, operands);
        }
        let seen = |it: &G| {
            (
                it.ty(),
                [it.is_lvalue(), it.is_literal_zero(), it.may_convert()],
            )
        };
        let shape = CallShape {
            function,
            explicit: explicit.into(),
            operands: operands.iter().map(seen).collect(),
        };
        if let Some(known) = self.entities.known_candidates.get(&shape).cloned() {
            return self.charge(1 + operands.len()).then_some(known);
        }
        let candidate = self.candidate(callee, explicit, operands)?;
        // What is unknown while a class is being completed may be known later.
        if candidate.certain
            && candidate.ranks.iter().all(Option::is_some)
            && !candidate
                .parameters
                .iter()
                .any(|&ty| self.types.is_vague(ty))
            && !candidate
                .arguments
                .iter()
                .any(|it| self.types.is_vague_argument(it))
        {
            self.entities
                .known_candidates
                .insert(shape, candidate.clone());
        }
        Some(candidate)
    }
}
