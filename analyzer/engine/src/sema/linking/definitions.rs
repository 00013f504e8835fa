//! Finds the definition of what a unit only declares, and imports the unit that holds it.

use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody};

use super::identity::is_definition;
use super::rivals::spelling;
use super::{Joined, OtherUnit, VariableDefinition, Wanted, plausible_definers};
use crate::ledger::Metered;
use crate::sema::entities::{Callee, FunctionId, InstanceId, StaticId};
use crate::sema::overload::Candidate;
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::sieve::Family;
use crate::sema::{Constants, Sema};

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The instance with the body that another unit defines, if this instance has no body and one
    /// does.
    pub fn linked_instance(&mut self, instance: InstanceId, chosen: &Candidate) -> InstanceId {
        let Callee::Function(id) = self.entities[instance].callee else {
            return instance;
        };
        if !matches!(self.entities[id].syntax.body, FunctionBody::Absent) {
            let first = self.links.later_copies.get(&id).copied();
            return first.map_or(instance, |first| self.instance_like(chosen, first));
        }
        if let Some(&known) = self.links.resolved.get(&instance) {
            return known;
        }
        let function = self.entities[id];
        let (name, specifiers) = (&function.syntax.name, function.syntax.specifiers);
        let home = match function.class {
            Some(_) => function.scope,
            None => self.namespace_around(function.scope),
        };
        let definition = self
            .wanted(name, specifiers, home, true)
            .and_then(|wanted| {
                let in_unit = |this: &mut Self, root| this.body_in(root, id, chosen);
                self.unwatched(|this| this.find_definition(wanted, in_unit))
            });
        let linked = definition.map_or(instance, |it| self.instance_like(chosen, it));
        self.links.resolved.insert(instance, linked);
        linked
    }

    fn instance_like(&mut self, chosen: &Candidate, function: FunctionId) -> InstanceId {
        let (arguments, parameters) = (chosen.arguments.clone(), chosen.parameters.clone());
        let callee = Callee::Function(function);
        self.instance_of(&Candidate::assumed(callee, arguments, parameters))
    }

    /// The definition of a global or a static member, if that is separate from its declaration.
    pub fn linked_variable(&mut self, id: StaticId) -> Option<VariableDefinition<'a>> {
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        let is_member = matches!(self.scopes.kind(home), ScopeKind::Class(_));
        let lacks_definition = match is_member {
            true => syntax.initializer.is_none() && !syntax.specifiers.is_inline,
            false => !is_definition(syntax) || self.is_first_met_elsewhere(id),
        };
        if !lacks_definition || self.links.unresolved_variables.contains(&id) {
            return None;
        }
        let root = self.scopes.root(home);
        if is_member && let own @ Some(_) = self.variable_in(root, id) {
            return own;
        }
        let wanted = self.wanted(&syntax.name, syntax.specifiers, home, false)?;
        let definition = self.find_definition(wanted, |this, root| this.variable_in(root, id));
        if definition.is_none() {
            self.links.unresolved_variables.insert(id);
        }
        definition
    }

    /// The first unit to define a global may prove not to be part of the program.
    fn is_first_met_elsewhere(&self, id: StaticId) -> bool {
        self.links.variable_definitions.contains_key(&id) && !self.is_own(self.entities[id].scope)
    }

    /// The name to search other units for. None if it has internal linkage or no linkage.
    fn wanted(
        &self,
        name: &ast::Name,
        specifiers: ast::Specifiers,
        home: ScopeId,
        is_function: bool,
    ) -> Option<Wanted> {
        let is_member = matches!(self.scopes.kind(home), ScopeKind::Class(_));
        let mut path = Vec::new();
        for scope in self.scopes.outwards(home) {
            match self.scopes.kind(scope) {
                _ if self.scopes.parent(scope).is_none() => {}
                ScopeKind::Namespace { name, .. } => path.push(name?),
                ScopeKind::Class(id) => path.push(self.entities[self.entities[id].template].name?),
                ScopeKind::Call(_) if is_member => return None,
                _ => {}
            }
        }
        path.reverse();
        (is_member || !specifiers.is_internal).then(|| Wanted {
            name: name.last(),
            path,
            is_function,
            is_member,
            has_c_linkage: specifiers.c_linkage && !is_member,
            declared_in: name.span.file,
        })
    }

    /// Searches the units that have joined the program. If none has the definition, the one other
    /// unit that does joins them.
    fn find_definition<T>(
        &mut self,
        wanted: Wanted,
        in_unit: impl Fn(&mut Self, ScopeId) -> Option<T>,
    ) -> Option<T> {
        let joined = self.links.joined.iter().map(|it| it.root);
        let roots = Vec::from_iter([Scopes::GLOBAL].into_iter().chain(joined));
        let known = roots.iter().find_map(|&root| in_unit(self, root));
        if known.is_some() {
            return known;
        }
        let Some(importer) = self.links.importer else {
            self.look_for_import(&wanted);
            return None;
        };
        let mut found = Vec::new();
        for unit in plausible_definers(importer, &wanted, self.links.has_main) {
            let root = self.declare_other_unit(unit);
            if !roots.contains(&root) {
                found.extend(in_unit(self, root).map(|it| (Joined { unit, root }, it)));
            }
        }
        let (joined, definition) = found.pop().filter(|_| found.is_empty())?;
        self.links.has_main |= joined.unit.has_main;
        self.links.joined.push(joined);
        Some(definition)
    }

    fn look_for_import(&mut self, wanted: &Wanted) {
        /// Far more than a unit's budget.
        const ALL_STEPS: usize = 1 << 30;
        if let Some(lookout) = self.links.lookout
            && !self.links.has_found_import
            && !plausible_definers(lookout, wanted, self.links.has_main).is_empty()
        {
            self.links.has_found_import = true;
            if self.links.stops_at_import {
                self.charge(ALL_STEPS);
            }
        }
    }

    fn declare_other_unit(&mut self, unit: &'a OtherUnit) -> ScopeId {
        if let Some(&root) = self.links.roots.get(&unit.file) {
            return root;
        }
        let root = self.scopes.open_root();
        self.links.roots.insert(unit.file, root);
        let count = |this: &Self| this.entities.classes.len() + this.entities.functions.len();
        let before = count(self).saturating_sub(self.links.declared_entities);
        self.declare_all(&unit.tree.declarations, root);
        self.links.declared_entities = count(self) - before;
        root
    }

    fn body_in(&mut self, root: ScopeId, id: FunctionId, chosen: &Candidate) -> Option<FunctionId> {
        let declared = self.entities[id];
        let mut others = match declared.class {
            Some(_) => self.other_declarations(id, chosen),
            None => self.external_functions(root, id),
        };
        others.retain(|&other| {
            let function = self.entities[other];
            !matches!(function.syntax.body, FunctionBody::Absent)
                && self.scopes.root(function.scope) == root
                && (function.is_specialization() || !declared.is_specialization())
                && self.spells_unknown_types_alike(function.syntax, declared.syntax, chosen)
                && self.is_same_function(other, id, chosen)
        });
        (others.into_iter()).min_by_key(|&other| !self.entities[other].is_specialization())
    }

    /// Two unknown types compare equal, so their spellings must decide.
    fn spells_unknown_types_alike(
        &self,
        a: &ast::Function,
        b: &ast::Function,
        chosen: &Candidate,
    ) -> bool {
        let pairs = a.signature.parameters.iter().zip(&b.signature.parameters);
        let mut all = pairs.zip(chosen.parameters.iter());
        all.all(|((a, b), &ty)| !self.types.is_vague(ty) || spelling(&a.ty) == spelling(&b.ty))
    }

    /// The unit's functions with this one's qualified name that other units can call.
    fn external_functions(&self, root: ScopeId, id: FunctionId) -> Vec<FunctionId> {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        let twin = self.twin(self.namespace_around(scope), root);
        let homes = [twin, syntax.specifiers.c_linkage.then_some(root)].into_iter();
        let family = |home| Family::Functions(home, syntax.name.last());
        let all = (homes.flatten()).find_map(|home| self.entities.declarations.get(&family(home)));
        let mut all = all.cloned().unwrap_or_default();
        // A definition need not repeat the `static` of its prototype.
        let is_static = |id: &FunctionId| self.entities[*id].syntax.specifiers.is_static;
        let is_prototype =
            |id: &&FunctionId| matches!(self.entities[**id].syntax.body, FunctionBody::Absent);
        let has_static_prototype = all.iter().filter(is_prototype).any(is_static);
        all.retain(|id| !has_static_prototype && !is_static(id));
        all
    }

    fn variable_in(&mut self, root: ScopeId, id: StaticId) -> Option<VariableDefinition<'a>> {
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        let definitions = match self.scopes.kind(home) {
            ScopeKind::Class(class) => {
                let outside = self.outside_definitions(class, syntax.name.last());
                let variables = outside.into_iter().filter_map(|found| match found {
                    (Declaration::Variable(variable), scope, _) => Some((variable, scope)),
                    _ => None,
                });
                variables.collect()
            }
            _ => self.links.variable_definitions.get(&id)?.clone(),
        };
        (definitions.into_iter()).find(|&(_, scope)| self.scopes.root(scope) == root)
    }
}
