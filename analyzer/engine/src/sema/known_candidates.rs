//! Caches the candidate that a function template yields for a call, since loops and recursion
//! repeat calls.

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

/// None where the function is not viable.
pub type KnownCandidates = FxHashMap<CallShape, Option<Candidate>>;

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn function_candidate<G: Given>(
        &mut self,
        function: FunctionId,
        explicit: &[Argument],
        operands: &[G],
    ) -> Option<Candidate> {
        let callee = Callee::Function(function);
        if self.entities[function].head.is_none() || operands.iter().any(|it| it.list().is_some()) {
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
            return self.charge(1 + operands.len()).then_some(known)?;
        }
        let candidate = self.candidate(callee, explicit, operands);
        let is_settled = |it: &Candidate| {
            it.is_surely_viable()
                && !it.parameters.iter().any(|&ty| self.types.is_vague(ty))
                && !it
                    .arguments
                    .iter()
                    .any(|it| self.types.is_vague_argument(it))
        };
        // A result that was computed while a class is incomplete, or without budget, may improve
        // later.
        if self.entities.open_classes == 0 && !self.out_of_budget()
            || candidate.as_ref().is_some_and(is_settled)
        {
            self.entities
                .known_candidates
                .insert(shape, candidate.clone());
        }
        candidate
    }
}
