//! Narrows a long list of declarations to the few that may fit, so that thousands of explicit
//! specialisations or overloads aren't each matched against each use.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use syclcheck_front::syntax::ast::{Symbol, TemplateHead};

use super::entities::*;
use super::overload::{Candidate, Given, Resolution};
use super::scope::{ScopeId, ScopeKind};
use super::templates::Pattern;
use super::types::{Argument, Type};
use super::{Constants, Sema};
use crate::ledger::Metered;

/// A list up to this long is matched one by one, without a sieve.
const MAX_UNSIFTED: usize = 16;
/// This many hash comparisons count as one step.
const HASHES_PER_STEP: usize = 256;

/// Identifies a list of declarations that only grows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    ClassSpecializations(TemplateId),
    VariableSpecializations(StaticId),
    /// A member's definitions outside its class template, for all of the template's instances.
    OutsideMembers(TemplateId, Symbol),
    /// The outside definitions that belong to one class, as found when `OutsideMembers` had this
    /// many entries.
    OutsideFunctions(ClassId, Symbol, usize),
    Functions(ScopeId, Symbol),
}

/// An index of a family's declarations by key.
#[derive(Default)]
struct Sieve {
    sorted: usize,
    by_key: FxHashMap<u64, Vec<usize>>,
    /// The declarations without a key, which may fit anything.
    open: Vec<usize>,
    is_sorting: bool,
}

#[derive(Default)]
pub struct Sieves {
    families: FxHashMap<Family, Sieve>,
    /// The key of each function's parameters, once it is computed.
    parameter_keys: Vec<Option<Option<u64>>>,
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The positions, in order, of the patterns that may match the arguments.
    pub fn sift_patterns(
        &mut self,
        family: Family,
        count: usize,
        heads: &[&'a TemplateHead],
        arguments: &[Argument],
        pattern_at: impl Fn(&Self, usize) -> Option<Pattern<'a>>,
    ) -> Vec<usize> {
        let wanted = (count > MAX_UNSIFTED).then(|| self.key(&Argument::flatten(arguments)));
        let Some(wanted) = wanted.flatten() else {
            return (0..count).collect();
        };
        self.sift(family, count, &[wanted], |this, position| {
            let (_, written, home) =
                pattern_at(this, position).filter(|(head, ..)| has_no_parameters(*head))?;
            let given = this.resolve_arguments(written, home);
            if heads.is_empty() {
                return this.key(&given);
            }
            let (completed, _) = this.complete_arguments(heads, &given, home)?;
            this.key(&Argument::flatten(&completed))
        })
    }

    /// The positions, in order, of the declarations that may be of the chosen function.
    pub(super) fn sift_declarations(
        &mut self,
        family: Family,
        count: usize,
        chosen: &Candidate,
    ) -> Vec<usize> {
        if count <= MAX_UNSIFTED {
            return (0..count).collect();
        }
        // A specialisation may leave any number of its last template arguments to deduction.
        let arguments = Argument::flatten(&chosen.arguments);
        let wanted: Vec<u64> = (0..=arguments.len())
            .filter_map(|written| self.signature_key(&chosen.parameters, &arguments[..written]))
            .collect();
        self.sift(family, count, &wanted, |this, position| {
            let function = this.entities[this.entities.declarations[&family][position]];
            has_no_parameters(function.head).then_some(())?;
            let written = function.syntax.name.last_arguments().unwrap_or_default();
            let arguments = this.resolve_arguments(written, function.scope);
            let parameters = this.plain_parameters(function);
            this.signature_key(&parameters, &arguments)
        })
    }

    fn sift(
        &mut self,
        family: Family,
        count: usize,
        wanted: &[u64],
        key_at: impl Fn(&mut Self, usize) -> Option<u64>,
    ) -> Vec<usize> {
        let slot = self.entities.sieves.families.entry(family).or_default();
        // Computing a key has recursed into this family.
        if slot.is_sorting {
            return (0..count).collect();
        }
        let mut sieve = std::mem::take(slot);
        slot.is_sorting = true;
        for position in std::mem::replace(&mut sieve.sorted, count)..count {
            match key_at(self, position) {
                Some(key) => sieve.by_key.entry(key).or_default().push(position),
                None => sieve.open.push(position),
            }
        }
        let keyed = wanted.iter().filter_map(|key| sieve.by_key.get(key));
        let mut found: Vec<usize> = keyed.flatten().chain(&sieve.open).copied().collect();
        found.sort_unstable();
        self.entities.sieves.families.insert(family, sieve);
        found
    }

    /// In a large overload set, the non-template function that takes exactly the operands' types.
    /// One that takes other types can't be better.
    pub(super) fn exact_overload<G: Given>(
        &mut self,
        functions: &[FunctionId],
        object: Option<Type>,
        operands: &[G],
    ) -> Option<Candidate> {
        (functions.len() > MAX_UNSIFTED && self.charge(functions.len() / HASHES_PER_STEP))
            .then_some(())?;
        let types: Vec<Type> = operands.iter().map(Given::ty).collect();
        let wanted = self.signature_key(&types, &[])?;
        let mut few = functions.to_vec();
        few.retain(|&id| self.parameter_key(id).is_none_or(|key| key == wanted));
        (few.len() <= MAX_UNSIFTED).then_some(())?;
        let Resolution::Chosen(chosen) = self.resolve_overload(&few, None, object, operands) else {
            return None;
        };
        let Callee::Function(id) = chosen.callee else {
            return None;
        };
        let takes_object =
            !object.is_some_and(Type::is_const) || self.entities[id].syntax.signature.is_const;
        (self.parameter_key(id).is_some() && takes_object && chosen.fits_exactly())
            .then_some(chosen)
    }

    /// None for a template, and for a function that takes more than one number of arguments.
    fn parameter_key(&mut self, id: FunctionId) -> Option<u64> {
        if let Some(&Some(known)) = self.entities.sieves.parameter_keys.get(id.0) {
            return known;
        }
        let function = self.entities[id];
        let signature = &function.syntax.signature;
        let is_plain = function.head.is_none()
            && !signature.variadic
            && signature.parameters.iter().all(|it| it.default.is_none());
        let key = is_plain.then_some(function).and_then(|function| {
            let parameters = self.plain_parameters(function);
            let types: Vec<_> = parameters
                .iter()
                .map(|&ty| self.types.referee(ty))
                .collect();
            self.signature_key(&types, &[])
        });
        let keys = &mut self.entities.sieves.parameter_keys;
        keys.resize(keys.len().max(id.0 + 1), None);
        keys[id.0] = Some(key);
        key
    }

    fn plain_parameters(&mut self, function: Function<'a>) -> Vec<Type> {
        let scope = self.scopes.open(function.scope, ScopeKind::Parameters);
        self.parameter_types(&function.syntax.signature.parameters, &[], scope)
    }

    fn signature_key(&self, parameters: &[Type], arguments: &[Argument]) -> Option<u64> {
        let types = parameters.iter().map(|ty| Argument::Type(ty.unqualified()));
        self.key(&Vec::from_iter(types.chain(arguments.iter().cloned())))
    }

    /// A hash that is equal for equal argument lists. None if something in the list is unknown.
    fn key(&self, arguments: &[Argument]) -> Option<u64> {
        let hash = |argument: &Argument| match argument {
            _ if self.types.is_vague_argument(argument) => None,
            Argument::Value(_, value) => Some(FxBuildHasher.hash_one(value)),
            other => Some(FxBuildHasher.hash_one(other)),
        };
        let hashes: Option<Vec<u64>> = arguments.iter().map(hash).collect();
        Some(FxBuildHasher.hash_one(hashes?))
    }
}

fn has_no_parameters(head: Option<&TemplateHead>) -> bool {
    head.is_none_or(|head| head.parameters.is_empty())
}
