//! The worklist of what the compiler instantiates, whether or not it runs.
//!
//! Every use of a function adds to the list: a call in any branch, its address, an explicit
//! instantiation. Each entry is then visited once for its kernels. A use that can't be resolved is
//! a gap of the sidecar (`unlisted.rs`).

pub(super) mod explicit;
pub(super) mod implicit;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_front::options::Effort;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast;

use super::Evaluator;
use super::entry_points::repeats;
use super::lambdas::collect_names;
use super::launchers::{self, Launchers};
use crate::ledger::Metered;
use crate::machine::Execution;
use crate::sema::entities::{Callee, Certainty, ClosureId, Entity, FunctionId, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type};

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

    /// Whether a sidecar is wanted, and the current code may add a kernel to it.
    pub(super) fn may_add_kernels(&self) -> bool {
        self.options.all_kernels
            && self.certainty() > Certainty::No
            && !self.instantiation.launchers.is_empty()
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
        implicit::note_part_destructors(self, id);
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
                explicit::instantiated_function(self, function.syntax, function.scope);
            }
            let instance = self.instance_with_unknowns(Callee::Function(id));
            let owner = self.sema.scopes.instance(function.scope);
            let certainty = owner.map_or(Certainty::Surely, |it| self.sema.entities[it].visited);
            self.note_use(instance, certainty);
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
        launchers.holds(entities[id].syntax)
            || launchers.may_instantiate(class.as_slice())
            || launchers.is_everywhere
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
