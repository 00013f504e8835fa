//! From a chosen declaration to the definition that runs.

use syclcheck_front::syntax::ast::{Declaration, FunctionBody, Symbol};

use super::deduce::Match;
use super::entities::*;
use super::overload::Candidate;
use super::scope::{ScopeId, ScopeKind};
use super::sieve::Family;
use super::types::Argument;
use super::{Constants, Sema};

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The instance to run: that of the definition or explicit specialisation, where there is one.
    pub fn instance_of(&mut self, chosen: &Candidate) -> InstanceId {
        let key = (chosen.callee, chosen.arguments.clone());
        if let Some(&known) = self.entities.instance_index.get(&key) {
            return known;
        }
        let callee = match chosen.callee {
            Callee::Function(id) => Callee::Function(self.definition_of(id, chosen)),
            closure => closure,
        };
        // An explicit specialisation is one function, whether or not a call gives its arguments.
        let defined = match callee {
            Callee::Function(id) if self.entities[id].is_specialization() => (callee, [].into()),
            _ => (callee, chosen.arguments.clone()),
        };
        let id = self
            .entities
            .instance_index
            .get(&defined)
            .copied()
            .unwrap_or_else(|| {
                self.entities.add_instance(Instance {
                    callee,
                    declared: chosen.callee,
                    arguments: chosen.arguments.clone(),
                    parameters: chosen.parameters.clone(),
                    shown: None,
                    result: None,
                    used: Certainty::No,
                    visited: Certainty::No,
                    ran: false,
                    is_idle: false,
                    active: 0,
                })
            });
        if self.entities[id].arguments.len() < chosen.arguments.len() {
            self.entities[id].arguments = chosen.arguments.clone();
            self.entities[id].declared = chosen.callee;
        }
        self.entities
            .instance_index
            .extend([(key, id), (defined, id)]);
        id
    }

    fn definition_of(&mut self, id: FunctionId, chosen: &Candidate) -> FunctionId {
        let declared = self.entities[id];
        if declared.is_specialization() {
            return id;
        }
        let is_absent = |it: &Function| matches!(it.syntax.body, FunctionBody::Absent);
        let mut definition = id;
        for other in self.other_declarations(id, chosen) {
            let (function, best) = (self.entities[other], self.entities[definition]);
            // A specialisation that is only declared still takes the template's place.
            let is_better = match function.is_specialization() {
                true => !is_absent(&function) || !best.is_specialization(),
                false => definition == id && is_absent(&declared) && !is_absent(&function),
            };
            if is_better
                && self.is_same_unit(function.scope, declared.scope)
                && self.is_same_function(other, id, chosen)
            {
                definition = other;
            }
        }
        definition
    }

    /// Whether `other` declares or defines the chosen function, or its explicit specialisation.
    pub(super) fn is_same_function(
        &mut self,
        other: FunctionId,
        id: FunctionId,
        chosen: &Candidate,
    ) -> bool {
        let (function, declared) = (self.entities[other], self.entities[id]);
        let (signature, wanted) = (&function.syntax.signature, &declared.syntax.signature);
        !matches!(function.syntax.body, FunctionBody::Deleted)
            && (signature.is_const, signature.receiver) == (wanted.is_const, wanted.receiver)
            && function.head.is_some() == declared.head.is_some()
            && self.has_signature(function, chosen)
            && (function.is_specialization() || self.may_define(other, id, chosen))
    }

    /// The declarations of this function's name that were searched for its definition.
    pub fn other_definitions(&self, id: FunctionId) -> Vec<FunctionId> {
        let all = self.entities.declarations.get(&self.family_of(id));
        all.cloned().unwrap_or_default()
    }

    fn family_of(&self, id: FunctionId) -> Family {
        let (function, name) = (self.entities[id], self.entities[id].syntax.name.last());
        match function.class {
            Some(class) => Family::OutsideFunctions(class, name, self.outside_count(class, name)),
            None => Family::Functions(function.scope, name),
        }
    }

    /// The other declarations that may be of the chosen function.
    pub(super) fn other_declarations(
        &mut self,
        id: FunctionId,
        chosen: &Candidate,
    ) -> Vec<FunctionId> {
        let family = self.family_of(id);
        if let Family::OutsideFunctions(class, name, 1..) = family
            && !self.entities.declarations.contains_key(&family)
        {
            let functions = self.declare_outside_functions(class, name);
            self.entities.declarations.insert(family, functions);
        }
        let count = self.entities.declarations.get(&family).map_or(0, Vec::len);
        let positions = self.sift_declarations(family, count, chosen);
        let declaration = |position| self.entities.declarations[&family][position];
        positions.into_iter().map(declaration).collect()
    }

    fn declare_outside_functions(&mut self, class: ClassId, name: Symbol) -> Vec<FunctionId> {
        let outside = self.outside_definitions(class, name);
        let declare = |(declaration, scope, spent_heads): (&'a Declaration, ScopeId, usize)| {
            match declaration {
                Declaration::Function(syntax) => {
                    let head = syntax.templates.get(spent_heads..).and_then(<[_]>::last);
                    Some(self.entities.add_function(Function {
                        syntax,
                        scope,
                        head,
                        class: Some(class),
                    }))
                }
                _ => None,
            }
        };
        outside.into_iter().filter_map(declare).collect()
    }

    fn has_signature(&mut self, function: Function<'a>, chosen: &Candidate) -> bool {
        let scope = self.scopes.open(function.scope, ScopeKind::Parameters);
        let own = function.head.map_or(0, |head| head.parameters.len());
        if let Some(head) = function.head {
            self.bind_parameters(head, &chosen.arguments, scope);
        }
        let written = self.resolve_arguments(
            function.syntax.name.last_arguments().unwrap_or_default(),
            scope,
        );
        let autos = chosen.arguments.get(own..).unwrap_or_default();
        let parameters = self.parameter_types(&function.syntax.signature.parameters, autos, scope);
        parameters
            .iter()
            .map(|ty| ty.unqualified())
            .eq(chosen.parameters.iter().map(|ty| ty.unqualified()))
            && written
                .iter()
                .zip(Argument::flatten(&chosen.arguments))
                .all(|(a, b)| self.same_argument(a, &b) == Match::Yes)
    }
}
