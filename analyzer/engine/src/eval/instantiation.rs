//! The worklist of what the compiler instantiates, whether or not it runs.
//!
//! Every use of a function adds to the list: a call in any branch, its address, an explicit
//! instantiation. Each entry is then visited once for its kernels. A use that can't be resolved is
//! a gap of the sidecar (`unlisted.rs`).

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_front::options::Effort;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Declaration, Symbol};

use super::Evaluator;
use super::entry_points::repeats;
use super::lambdas::collect_names;
use super::launchers::{self, Launchers};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::Execution;
use crate::machine::value::Operand;
use crate::sema::entities::{Callee, Certainty, ClosureId, Entity, FunctionId, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::special_members::{Provision, Special};
use crate::sema::types::{Argument, Type};

/// The library's classes whose destructor destroys objects of their arguments' types.
const OWNERS: &str =
    "vector array deque list map unordered_map unique_ptr optional pair tuple stack queue";

#[derive(Default)]
pub struct Instantiation {
    pub launchers: Rc<Launchers>,
    /// The instances that are used, and perhaps not yet visited.
    waiting: VecDeque<InstanceId>,
    /// The addresses of the launching functions of which some instance was visited.
    pub visited_bodies: FxHashSet<usize>,
    /// The mentions of overloaded launching functions that still wait for a target type to choose
    /// one.
    pub open_names: FxHashSet<Span>,
    /// The launching classes whose virtual functions are on the list.
    constructed: FxHashSet<(Type, Certainty)>,
    /// The same for the types that a container destroys.
    destroyed: FxHashSet<(Type, Certainty)>,
    /// Inside a discarded statement: its function, and whether that is compiled.
    discarded: Option<(Option<InstanceId>, Certainty)>,
    /// The instances that `extern template` leaves to another unit, and that so have no body here.
    pub external: FxHashSet<InstanceId>,
    /// The unit's budget ran out before the list was finished.
    pub is_cut_short: bool,
}

/// Adding to the list.
impl<'a> Evaluator<'a> {
    /// Whether the current code is compiled as host code.
    pub(super) fn certainty(&self) -> Certainty {
        match self.machine.mode.is_unevaluated() {
            true => Certainty::No,
            false => self.certainty_if_evaluated(),
        }
    }

    fn certainty_if_evaluated(&self) -> Certainty {
        let in_kernel = self.machine.command.as_ref().is_some_and(|it| it.is_kernel);
        match self.machine.mode.doubt {
            _ if in_kernel || self.machine.mode.probing => Certainty::No,
            0 => Certainty::Surely,
            _ => Certainty::Perhaps,
        }
    }

    pub(super) fn note_use(&mut self, instance: InstanceId, certainty: Certainty) {
        let entry = &mut self.sema.entities[instance];
        if entry.used < certainty {
            entry.used = certainty;
            self.instantiation.waiting.push_back(instance);
        }
    }

    /// For an arm that `if constexpr` discards outside a template. The compiler instantiates only
    /// some of the functions that it calls.
    pub(super) fn while_discarded(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.instantiation.discarded;
        let own = outer.filter(|it| it.0 == self.frame.instance);
        self.instantiation.discarded = own.or(Some((self.frame.instance, self.certainty())));
        self.machine.mode.doubt += 1;
        visit(self);
        self.machine.mode.doubt -= 1;
        self.instantiation.discarded = outer;
    }

    pub(super) fn note_closure(&mut self, id: ClosureId) {
        let certainty = self.certainty();
        let closure = &mut self.sema.entities[id];
        closure.made = closure.made.max(certainty);
        // A lambda's body is compiled even in a discarded statement.
        if let Some((function, compiled)) = self.instantiation.discarded
            && function == self.frame.instance
            && certainty > Certainty::No
            && !is_generic(closure.syntax)
            && self.may_closure_launch(id)
        {
            let instance = self.instance_with_unknowns(Callee::Closure(id));
            self.note_use(instance, compiled);
        }
    }

    /// A function whose result is deduced is instantiated even where only its type is wanted.
    pub(super) fn note_call(&mut self, instance: InstanceId, deduces: bool) {
        let certainty = match deduces {
            true => self.certainty_if_evaluated(),
            false => self.certainty(),
        };
        self.note_use(instance, certainty);
    }

    /// Marks the instance's body as visited. Constant expressions and commands don't count, since
    /// they skip untaken code.
    pub(super) fn note_visit(&mut self, instance: InstanceId) {
        let certainty = self.certainty();
        if self.machine.mode.constant_required
            || self.machine.command.is_some()
            || certainty <= self.sema.entities[instance].visited
        {
            return;
        }
        self.sema.entities[instance].visited = certainty;
        if let Callee::Function(id) = self.sema.entities[instance].callee {
            let body = launchers::address(self.sema.entities[id].syntax);
            self.instantiation.visited_bodies.insert(body);
        }
    }

    /// A static variable is initialised when it is first named, but compiled in any case.
    pub(super) fn note_local_static(&mut self, entity: &Entity) {
        if let &Entity::Static(id) = entity
            && self.certainty() > Certainty::No
        {
            let syntax = self.sema.entities[id].syntax;
            let mut names = Vec::new();
            let values = syntax.initial_values().iter().map(Node::Expr);
            for node in values.chain([Node::Type(&syntax.ty)]) {
                collect_names(node, &mut names);
            }
            if self.may_instantiate(&names) {
                self.static_variable(id, None, syntax.span);
            }
        }
    }

    /// Constructing an object uses all the virtual functions of its class.
    pub(super) fn note_construction(&mut self, ty: Type) {
        let certainty = self.certainty();
        if certainty == Certainty::No
            || self.instantiation.launchers.is_empty()
            || !self.instantiation.constructed.insert((ty, certainty))
        {
            return;
        }
        self.note_virtual_functions(ty, certainty);
        self.note_implicit_members(ty, false);
    }

    /// Uses the members that the compiler or the library may call although no run does. `is_policy`
    /// says that the class is passed to a library class as an allocator, a deleter or a comparator.
    fn note_implicit_members(&mut self, ty: Type, is_policy: bool) {
        let Some(body) = self
            .options
            .all_kernels
            .then(|| self.sema().body_of(ty))
            .flatten()
        else {
            return;
        };
        let mut members = self.sema().copy_constructors(&body);
        members.extend(body.destructor);
        let names: &[_] = match is_policy {
            true => &["operator()", "allocate", "deallocate", "destroy"],
            false => &["operator new", "operator delete"],
        };
        for &name in names {
            if let Entity::Functions(all) = self.sema().find_in_type(ty, name.into()) {
                members.extend(all.iter());
            }
        }
        for id in members {
            if !self.is_template(id) {
                let instance = self.instance_with_unknowns(Callee::Function(id));
                self.note_use(instance, Certainty::Perhaps);
            }
        }
    }

    /// A `std::function` uses the call operator of what it wraps.
    pub(super) fn note_wrapped_callable(&mut self, wrapper: Type, operands: &[Operand]) {
        self.note_policies(wrapper, operands);
        if let ([callable], Some(Class::Function)) =
            (operands, self.sema.types.library_class(wrapper))
        {
            self.use_members(callable.ty, "operator()".into(), self.certainty());
            if self.is_launching_callable(callable) {
                super::callbacks::wrap(self, wrapper, callable);
            }
        }
    }

    /// A container or a smart pointer uses the program's classes that it is made of.
    fn note_policies(&mut self, container: Type, operands: &[Operand]) {
        let types = &self.sema.types;
        if !self.options.all_kernels
            || self.certainty() == Certainty::No
            || self.instantiation.launchers.is_empty()
            || !matches!(
                types.library_class(container),
                Some(Class::Vector | Class::UniquePointer | Class::SharedPointer | Class::Opaque)
            )
        {
            return;
        }
        let arguments = types.library_arguments(container);
        self.note_destruction(container);
        let given = arguments
            .iter()
            .map(Argument::ty)
            .chain(operands.iter().map(|it| it.ty));
        for (position, ty) in given.enumerate() {
            self.note_implicit_members(ty, position > 0);
        }
    }

    /// A destructor that is instantiated uses the virtual functions of its class, as a constructor does.
    pub(super) fn note_destruction(&mut self, ty: Type) {
        let (ty, certainty) = (ty.unqualified(), self.certainty());
        if !self.options.all_kernels
            || certainty == Certainty::No
            || self.instantiation.launchers.is_empty()
            || self.sema.is_scalar(ty)
            || !self.instantiation.destroyed.insert((ty, certainty))
        {
            return;
        }
        let parts = match (self.sema().body_of(ty), self.sema.types.library_item(ty)) {
            (Some(body), _) => {
                let is_elsewhere = |id: FunctionId| {
                    matches!(
                        self.sema.entities[id].syntax.body,
                        ast::FunctionBody::Absent
                    )
                };
                if body.destructor.is_some_and(is_elsewhere)
                    || self.sema().special_member(ty, Special::Destructor) != Provision::NonTrivial
                {
                    return;
                }
                self.note_virtual_functions(ty, certainty);
                if let Some(id) = body.destructor {
                    let instance = self.instance_with_unknowns(Callee::Function(id));
                    self.note_use(instance, certainty);
                }
                self.sema().part_types(ty).unwrap_or_default()
            }
            (_, Some(item)) if OWNERS.split(' ').any(|it| it == item.name) && !item.is_sycl() => {
                self.sema
                    .types
                    .library_arguments(ty)
                    .iter()
                    .map(Argument::ty)
                    .collect()
            }
            _ => return,
        };
        parts
            .into_iter()
            .for_each(|part| self.note_destruction(part));
    }

    fn note_virtual_functions(&mut self, ty: Type, certainty: Certainty) {
        let Some(body) = self.sema().body_of(ty) else {
            return;
        };
        for member in body.syntax.members.iter().flatten() {
            let Declaration::Function(function) = member else {
                continue;
            };
            let name = function.name.last();
            let may_override = body
                .bases
                .iter()
                .any(|&base| self.sema().is_virtual(base, name));
            if (function.specifiers.is_virtual || may_override)
                && function.templates.is_empty()
                && let Some(Entity::Functions(all)) = self.sema.scopes.get(body.scope, name)
                && let Some(&id) = all
                    .iter()
                    .find(|&&id| std::ptr::eq(self.sema.entities[id].syntax, function))
            {
                let instance = self.instance_with_unknowns(Callee::Function(id));
                self.note_use(instance, certainty);
            }
        }
    }

    /// Uses the class's non-template functions of that name.
    fn use_members(&mut self, ty: Type, name: Symbol, certainty: Certainty) {
        if let Entity::Functions(all) = self.sema().find_in_type(ty, name) {
            for &id in all.iter() {
                if self.sema.entities[id].head.is_none() {
                    let instance = self.instance_with_unknowns(Callee::Function(id));
                    self.note_use(instance, certainty);
                }
            }
        }
    }

    /// The functions that the unit's explicit instantiations use.
    pub(super) fn explicit_instances(&mut self) -> Vec<InstanceId> {
        let mut all = Vec::new();
        for (declaration, scope) in self.sema.entities.explicit_instantiations.clone() {
            let Some((name, found)) = self.instances_named_by(declaration, scope) else {
                continue;
            };
            let is_class = matches!(declaration, Declaration::Class(_));
            if found.is_none() && (is_class || self.may_instantiate(&[name.last()])) {
                let reason = "what this instantiates could not be told";
                self.launches.note_gap(name.span, reason.into());
            }
            all.extend(found.into_iter().flatten());
        }
        all.extend(self.specialized_members());
        for &instance in &all {
            self.note_use(instance, Certainty::Surely);
        }
        all
    }

    /// The launching members that are specialised for one class, and so are no templates.
    fn specialized_members(&mut self) -> Vec<InstanceId> {
        let outside = self.sema.entities.outside_members.values().flatten();
        let mut all = Vec::from_iter(outside.filter_map(
            |&(declaration, scope)| match declaration {
                Declaration::Function(function)
                    if !function.templates.is_empty()
                        && function.templates.iter().all(|it| it.parameters.is_empty())
                        && self.instantiation.launchers.holds(function) =>
                {
                    Some((function, scope))
                }
                _ => None,
            },
        ));
        all.sort_by_key(|(function, scope)| (scope.point, function.name.span.start));
        let instance = |(function, scope)| self.instantiated_function(function, scope);
        all.into_iter().filter_map(instance).collect()
    }

    /// Finds the launching functions that `extern template` keeps the compiler from instantiating.
    pub(super) fn find_external_instances(&mut self) {
        let (entities, mut external) = (&self.sema.entities, FxHashSet::default());
        if entities.extern_instantiations.is_empty() || self.instantiation.launchers.is_empty() {
            return;
        }
        let declared = entities.extern_instantiations.iter().map(|&it| (it, true));
        let defined = entities
            .explicit_instantiations
            .iter()
            .map(|&it| (it, false));
        for ((declaration, scope), is_extern) in Vec::from_iter(declared.chain(defined)) {
            if matches!(declaration, Declaration::Function(it) if !self.may_instantiate(&[it.name.last()]) && it.name.segments.len() == 1)
            {
                continue;
            }
            let found = self
                .instances_named_by(declaration, scope)
                .and_then(|it| it.1);
            for instance in found.into_iter().flatten() {
                match is_extern && self.may_be_external(instance) {
                    true => external.insert(instance),
                    false => external.remove(&instance),
                };
            }
        }
        self.instantiation.external = external;
    }

    /// An inline function, or one whose result is deduced, is instantiated in spite of `extern`.
    fn may_be_external(&self, instance: InstanceId) -> bool {
        let entry = &self.sema.entities[instance];
        let (Callee::Function(defined), Callee::Function(declared)) =
            (entry.callee, entry.declared)
        else {
            return false;
        };
        let is_inline = |id: FunctionId| {
            let specifiers = self.sema.entities[id].syntax.specifiers;
            specifiers.is_inline || specifiers.is_constexpr
        };
        let function = self.sema.entities[defined];
        let is_in_class = function.class.is_some() && function.syntax.name.segments.len() == 1;
        self.is_launcher(defined)
            && !(is_inline(defined)
                || is_inline(declared)
                || is_in_class
                || function.is_specialization())
            && !function
                .syntax
                .signature
                .result
                .as_ref()
                .is_some_and(|it| it.holds_auto())
    }

    /// The name in an explicit instantiation, and the functions that it instantiates if those can
    /// be resolved.
    fn instances_named_by(
        &mut self,
        declaration: &'a Declaration,
        scope: ScopeId,
    ) -> Option<(&'a ast::Name, Option<Vec<InstanceId>>)> {
        match declaration {
            Declaration::Function(function) => {
                let instance = self.instantiated_function(function, scope);
                Some((&function.name, instance.map(|it| vec![it])))
            }
            Declaration::Class(class) if let Some(name) = &class.name => {
                let entity = self.sema().lookup(name, scope);
                let ty = self.sema().named_type(entity, name, scope);
                Some((name, self.instantiated_members(ty)))
            }
            _ => None,
        }
    }

    fn instantiated_function(
        &mut self,
        function: &'a ast::Function,
        scope: ScopeId,
    ) -> Option<InstanceId> {
        let (name, signature) = (&function.name, &function.signature);
        let mut home = scope;
        let mut all = match self.sema().lookup(name, scope) {
            Entity::Functions(all) if signature.result.is_some() => all.to_vec(),
            _ => {
                let count = name.segments.len().checked_sub(1)?;
                let Entity::Type(class) = self.sema().lookup_qualifier(name, count, scope) else {
                    return None;
                };
                self.sema().body_of(class)?.constructors.clone()
            }
        };
        all.retain(|&id| self.sema.entities[id].syntax.signature.is_const == signature.is_const);
        // What follows a member's name is looked up in its class.
        if let Some(member) = all.first().map(|&id| self.sema.entities[id])
            && member.class.is_some()
        {
            home = member.scope;
        }
        let explicit = self.in_scope(scope, |this| this.explicit_arguments(name));
        let mut types = (self.sema()).parameter_types(&signature.parameters, &[], scope);
        if types.iter().any(|&ty| self.sema.types.is_vague(ty)) {
            types = self
                .sema()
                .parameter_types(&signature.parameters, &[], home);
        }
        self.sema()
            .function_taking(&all, explicit.as_deref(), &types)
    }

    /// The member functions of a class and of its nested classes. None if the class is unknown.
    fn instantiated_members(&mut self, ty: Type) -> Option<Vec<InstanceId>> {
        if self.sema.types.library_item(ty).is_some() {
            return Some(Vec::new());
        }
        let body = self.sema().body_of(ty)?;
        let mut functions = body.constructors.clone();
        functions.extend(body.destructor);
        let mut all = Vec::new();
        for member in body.syntax.members.iter().flatten() {
            let name = match member {
                Declaration::Function(function) => function.name.last(),
                Declaration::Class(class) if let Some(name) = &class.name => name.last(),
                _ => continue,
            };
            match self.sema.scopes.get(body.scope, name).cloned() {
                Some(Entity::Functions(named)) => functions.extend(named.iter()),
                Some(Entity::Type(inner)) if inner != ty => {
                    all.extend(self.instantiated_members(inner).unwrap_or_default())
                }
                _ => {}
            }
        }
        functions.retain(|&id| !self.is_template(id));
        functions.sort_unstable_by_key(|id| id.0);
        functions.dedup();
        all.extend(
            (functions.into_iter()).map(|id| self.instance_with_unknowns(Callee::Function(id))),
        );
        Some(all)
    }

    pub(super) fn is_template(&self, id: FunctionId) -> bool {
        let function = self.sema.entities[id];
        let mut parameters = function.syntax.signature.parameters.iter();
        function.head.is_some_and(|it| !it.parameters.is_empty())
            || parameters.any(|it| it.ty.holds_auto())
    }
}

/// Working through the list.
impl<'a> Evaluator<'a> {
    /// Visits every compiled function that no run has evaluated.
    pub(super) fn visit_instances(&mut self) {
        let (mut next_function, mut next_closure) = (0, 0);
        while !self.instantiation.is_cut_short {
            if let Some(instance) = self.instantiation.waiting.pop_front() {
                self.visit_instance(instance);
            } else if next_function < self.sema.entities.functions.len() {
                self.use_if_plain(FunctionId(next_function));
                next_function += 1;
            } else if next_closure < self.sema.entities.closures.len() {
                self.use_if_uncalled(ClosureId(next_closure));
                next_closure += 1;
            } else {
                break;
            }
        }
        self.note_remaining_gaps();
    }

    /// Each visit gets a whole run's budget.
    fn visit_instance(&mut self, instance: InstanceId) {
        let entry = &self.sema.entities[instance];
        let certainty = entry.used;
        let (_, _, home) = self.sema.callee_parts(entry.callee);
        if entry.visited >= certainty || !self.sema.is_own(home) || !self.may_matter(instance) {
            return;
        }
        self.instantiation.is_cut_short = self.is_near_unit_limit();
        if !self.instantiation.is_cut_short {
            repeats::unless_spent(self, instance, false, |this| {
                this.run_root(instance, Execution::Dead, certainty)
            });
        }
    }

    /// A non-template function is compiled even if nothing uses it.
    fn use_if_plain(&mut self, id: FunctionId) {
        let function = self.sema.entities[id];
        if !self.sema.is_own(function.scope) || matches!(self.options.effort, Effort::Deferred(_)) {
            return;
        }
        self.note_part_destructors(id);
        let is_defined_outside = function.class.is_some()
            && matches!(function.syntax.body, ast::FunctionBody::Absent)
            && (self.instantiation.launchers).may_launch(&[function.syntax.name.last()]);
        let is_local = self.sema.scopes.instance(function.scope).is_some();
        if (self.is_launcher(id) || is_defined_outside || is_local)
            && !self.is_template(id)
            && self.class_arguments(function.scope).is_empty()
        {
            if function.is_specialization() && function.class.is_none() {
                // This gives the instance its template and its arguments.
                self.instantiated_function(function.syntax, function.scope);
            }
            let instance = self.instance_with_unknowns(Callee::Function(id));
            let owner = self.sema.scopes.instance(function.scope);
            let certainty = owner.map_or(Certainty::Surely, |it| self.sema.entities[it].visited);
            self.note_use(instance, certainty);
        }
    }

    /// A constructor or destructor of a plain class uses the destructors of the class's parts.
    fn note_part_destructors(&mut self, id: FunctionId) {
        let function = self.sema.entities[id];
        let Some(class) = function.class.filter(|_| {
            self.options.all_kernels
                && function.syntax.signature.result.is_none()
                && !self.is_template(id)
                && !self.sema.is_in_template(function.scope)
        }) else {
            return;
        };
        let name = function.syntax.name.last();
        if matches!(function.syntax.body, ast::FunctionBody::Present(_))
            || !self.sema().outside_definitions(class, name).is_empty()
        {
            let ty = self.sema.entities[class].ty;
            for part in self.sema().part_types(ty).unwrap_or_default() {
                self.note_destruction(part);
            }
        }
    }

    fn use_if_uncalled(&mut self, id: ClosureId) {
        if self.sema.entities[id].called || self.sema.entities[id].made == Certainty::No {
            return;
        }
        if self.may_closure_launch(id) {
            let closure = &self.sema.entities[id];
            // Only code that is not seen can instantiate a generic one.
            let certainty = match is_generic(closure.syntax) {
                true => Certainty::Perhaps,
                false => closure.made,
            };
            let instance = self.instance_with_unknowns(Callee::Closure(id));
            self.note_use(instance, certainty);
        }
    }

    fn may_closure_launch(&self, id: ClosureId) -> bool {
        let (names, closure) = (self.names_in_closure(id), &self.sema.entities[id]);
        let launchers = &self.instantiation.launchers;
        // A factory may construct its template's argument.
        let is_given_code = |instance: InstanceId| {
            (self.arguments_around(instance).iter()).any(|it| self.may_hold_code(it))
        };
        self.may_launch(&names)
            || launchers.may_launch(&names)
            || self.options.all_kernels
                && !launchers.is_empty()
                && !is_generic(closure.syntax)
                && (self.sema.scopes.instance(closure.scope)).is_some_and(is_given_code)
    }

    /// The instance's template arguments, and those of its classes.
    fn arguments_around(&self, instance: InstanceId) -> Vec<Argument> {
        let entry = &self.sema.entities[instance];
        let mut arguments = self.class_arguments(self.sema.callee_parts(entry.callee).2);
        arguments.extend(Argument::flatten(&entry.arguments));
        arguments
    }

    /// Whether the names in the instance, or the callables among its template arguments, may lead
    /// to SYCL work.
    fn may_matter(&self, instance: InstanceId) -> bool {
        let entry = &self.sema.entities[instance];
        let Callee::Function(id) = entry.callee else {
            return true;
        };
        let (function, launchers) = (self.sema.entities[id], &self.instantiation.launchers);
        let arguments = self.arguments_around(instance);
        self.may_work(&[function.syntax.name.last()])
            || self.is_launcher(id)
            || !launchers.is_empty()
                && (self.sema.scopes.instance(function.scope).is_some()
                    || arguments.iter().any(|it| self.may_hold_code(it)))
    }

    /// A member may use its class's fields, types and operators without naming the class.
    fn is_launcher(&self, id: FunctionId) -> bool {
        let (entities, launchers) = (&self.sema.entities, &self.instantiation.launchers);
        let class = (entities[id].class).and_then(|class| entities[entities[class].template].name);
        launchers.holds(entities[id].syntax) || launchers.may_instantiate(class.as_slice())
    }

    fn may_hold_code(&self, argument: &Argument) -> bool {
        match *argument {
            Argument::Type(ty) => {
                let mut ty = self.sema.types.referee(ty);
                while self.sema.types.is_pointer(ty) {
                    ty = self.sema.types.element(ty);
                }
                !self.sema.is_scalar(ty)
            }
            Argument::Value(..) => false,
            _ => true,
        }
    }

    /// The template arguments of the classes around the scope, up to the nearest function. An
    /// explicit specialisation contributes none.
    fn class_arguments(&self, scope: ScopeId) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for scope in self.sema.scopes.outwards(scope) {
            match self.sema.scopes.kind(scope) {
                ScopeKind::Class(class) => {
                    let class = &self.sema.entities[class];
                    let head = class
                        .body
                        .as_ref()
                        .and_then(|it| it.syntax.templates.last());
                    if head.is_none_or(|head| !head.parameters.is_empty()) {
                        arguments.extend(Argument::flatten(&class.arguments))
                    }
                }
                ScopeKind::Call(_) => break,
                _ => {}
            }
        }
        arguments
    }
}

fn is_generic(lambda: &ast::Lambda) -> bool {
    lambda.template.is_some() || (lambda.signature.parameters.iter()).any(|it| it.ty.holds_auto())
}
