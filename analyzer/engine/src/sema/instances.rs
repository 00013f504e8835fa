//! From a chosen declaration to the definition that runs.

use syclcheck_front::syntax::ast::{Declaration, FunctionBody};

use super::deduce::Match;
use super::entities::*;
use super::overload::Candidate;
use super::scope::{ScopeId, ScopeKind};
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
        let defined = (callee, chosen.arguments.clone());
        let id = self
            .entities
            .instance_index
            .get(&defined)
            .copied()
            .unwrap_or_else(|| {
                self.entities.add_instance(Instance {
                    callee,
                    arguments: chosen.arguments.clone(),
                    parameters: chosen.parameters.clone(),
                    shown: None,
                    result: None,
                    visited: false,
                    ran: false,
                    is_idle: false,
                    active: 0,
                })
            });
        self.entities
            .instance_index
            .extend([(key, id), (defined, id)]);
        id
    }

    fn definition_of(&mut self, id: FunctionId, chosen: &Candidate) -> FunctionId {
        let declared = self.entities[id];
        let is_defined = !matches!(declared.syntax.body, FunctionBody::Absent);
        let mut definition = id;
        for other in self.other_declarations(id) {
            let function = self.entities[other];
            let is_specialization = function.head.is_some_and(|head| head.parameters.is_empty());
            let wanted = matches!(
                function.syntax.body,
                FunctionBody::Present(_) | FunctionBody::Defaulted
            ) && function.syntax.signature.is_const
                == declared.syntax.signature.is_const
                && function.head.is_some() == declared.head.is_some()
                && (is_specialization || !is_defined && definition == id);
            if wanted && self.has_signature(function, chosen) {
                definition = other;
            }
        }
        definition
    }

    fn other_declarations(&mut self, id: FunctionId) -> Vec<FunctionId> {
        let Function {
            syntax,
            scope,
            class,
            ..
        } = self.entities[id];
        let Some(class) = class else {
            return match self.scopes.get(scope, syntax.name.last()) {
                Some(Entity::Functions(all)) => all.to_vec(),
                _ => Vec::new(),
            };
        };
        let outside = self.outside_definitions(class, syntax.name.last());
        let declare = |(declaration, scope, spent_head): (&'a Declaration, ScopeId, bool)| {
            match declaration {
                Declaration::Function(syntax) => {
                    let head = syntax
                        .templates
                        .get(usize::from(spent_head)..)
                        .and_then(<[_]>::last);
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
