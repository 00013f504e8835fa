//! Decides what to run: `main`, then what nothing calls, then what is only compiled.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_front::options::Effort;
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, Symbol, TemplateHead};
use syclcheck_graph::{Event, Run, Step};

use super::companions;
use super::entry_points::{self, EntryPoints, headers};
use super::instantiation::explicit;
use super::lambdas::collect_names;
use super::surveys::{SharedSurveys, working_functions};
use super::{Evaluator, relevance};
use crate::ledger::Metered;
use crate::machine::value::{Operand, Place, Value};
use crate::machine::{Execution, Kept};
use crate::sema::entities::{
    Callee, Certainty, Function, FunctionId, InstanceId, LocalKey, StaticId, TemplateId,
};
use crate::sema::linking::defines_main;
use crate::sema::overload::Candidate;
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::types::{Argument, TemplateName, Type, TypeKind};

/// What has been evaluated, and what is still to be.
#[derive(Default)]
pub struct Agenda {
    /// The addresses of the functions whose bodies some run has gone through.
    pub run_bodies: FxHashSet<usize>,
    /// The untaken code that has been visited.
    pub seen_dead: FxHashSet<(LocalKey, Certainty)>,
    /// The names of calls that could not be resolved.
    pub unresolved: FxHashSet<Symbol>,
    pub entry_points: EntryPoints,
    surveys: SharedSurveys,
    /// The unit reads dpct or syclcompat as source.
    pub has_own_compat: bool,
}

impl<'a> Evaluator<'a> {
    /// `own` is the unit's own file, whose templates are analysed even where nothing instantiates them.
    pub fn run_unit(&mut self, unit: &'a ast::Unit, own: FileId) {
        self.declare_unit(unit);
        match &self.options.effort {
            Effort::Deferred(_) => return self.run_deferred(own),
            Effort::Edited(bytes) => {
                self.complete_working_classes(|template| template.span.file == own);
                self.agenda.entry_points.edited = entry_points::edited::run(self, own, bytes);
                return;
            }
            Effort::Full | Effort::Abridged { .. } => {}
        }
        let free = (0..self.sema.entities.functions.len()).map(FunctionId);
        let mains: Vec<_> = free
            .filter(|&id| {
                self.sema.entities[id].syntax.name.last() == "main"
                    && self.sema.entities[id].scope == Scopes::GLOBAL
            })
            .collect();
        mains.into_iter().for_each(|main| self.run_function(main));
        for instance in explicit::explicit_instances(self) {
            let entry = &self.sema.entities[instance];
            if let (Callee::Function(id), false) = (entry.callee, entry.ran)
                && self.may_work(&[self.sema.entities[id].syntax.name.last()])
            {
                entry_points::run(self, instance, Certainty::Surely);
            }
        }
        self.complete_working_classes(|_| false);
        self.run_launching_initializers();
        self.run_uncalled(own, is_plain, true);
        entry_points::run_addressed(self);
        self.complete_launching_specializations();
        self.visit_instances();
        self.launches.end_compiled_code();
        let is_own = |span: Span| span.file == own;
        self.complete_working_classes(|template| is_own(template.span));
        let unresolved = self.agenda.unresolved.clone();
        self.run_uncalled(
            own,
            |function| {
                is_own(function.syntax.name.span)
                    || unresolved.contains(&function.syntax.name.last())
            },
            false,
        );
        companions::note_outside_calls(self);
    }

    /// Runs only the functions of headers that another evaluation has deferred.
    fn run_deferred(&mut self, own: FileId) {
        self.complete_working_classes(|_| false);
        self.run_uncalled(own, is_plain, true);
        entry_points::run_addressed(self);
        self.visit_instances();
        self.launches.end_compiled_code();
        self.run_uncalled(own, |_| true, false);
    }

    /// Finds the unit's kernels and runs nothing, which takes far fewer steps.
    pub fn list_kernels(&mut self, unit: &'a ast::Unit) {
        self.ledger.widen_for_listing();
        self.declare_unit(unit);
        explicit::explicit_instances(self);
        self.complete_working_classes(|_| false);
        self.complete_launching_specializations();
        self.run_launching_initializers();
        self.visit_instances();
    }

    /// Whether kernels may be missing, or incomplete, for want of steps.
    pub fn lacked_budget(&self) -> bool {
        !self.instantiation.launchers.is_empty()
            && (self.instantiation.is_cut_short || self.gave_up())
    }

    fn declare_unit(&mut self, unit: &'a ast::Unit) {
        let shared = self.agenda.surveys.clone();
        let surveys = shared.of(unit, self.options);
        (self.census, self.relevance) = (surveys.census.clone(), Rc::clone(&surveys.relevance));
        self.agenda.has_own_compat = super::described::has_own_compat(unit);
        self.instantiation.launchers = Rc::clone(&surveys.launchers);
        self.sema.links.own = Some(unit);
        self.sema.links.has_main = defines_main(unit);
        if self.sema.links.importer.is_some() {
            let known = working_functions(&self.census, self.options);
            self.imports.relevance.add(unit, known);
        }
        self.sema().declare_all(&unit.declarations, Scopes::GLOBAL);
        explicit::find_external_instances(self);
        self.survey_unit(unit, Scopes::GLOBAL, &surveys.touched_before_main);
    }

    /// Call it before `run_unit`, on each evaluation of one syntax tree.
    pub fn share_surveys(&mut self, surveys: &SharedSurveys) {
        self.agenda.surveys = surveys.clone();
    }

    /// Adds a run with unknown arguments for each function that is defined within one of these
    /// spans, which are sorted and apart.
    pub fn run_for_any_caller(&mut self, definitions: &[Span]) {
        let first = self.machine.graph.runs.len();
        for id in (0..self.sema.entities.functions.len()).map(FunctionId) {
            let name = self.sema.entities[id].syntax.name.span;
            let next =
                definitions.partition_point(|it| (it.file, it.end) <= (name.file, name.start));
            if definitions
                .get(next)
                .is_some_and(|it| it.file == name.file && it.start <= name.start)
            {
                let instance = self.instance_with_unknowns(Callee::Function(id));
                self.run_root(instance, Execution::Live, Certainty::Surely);
            }
        }
        for run in &mut self.machine.graph.runs[first..] {
            run.repeats_function = true;
        }
    }

    /// Notes a unit's attributes, and its code that runs before and after `main`.
    pub(super) fn survey_unit(
        &mut self,
        unit: &'a ast::Unit,
        root: ScopeId,
        touched: &FxHashSet<Symbol>,
    ) {
        let attributes = unit.attributes.iter();
        (self.attributes).extend(attributes.filter(|it| !it.operands.is_empty()));
        self.attributes.sort_by_key(|attribute| attribute.span);
        self.attributes.dedup_by_key(|it| (it.span, it.name));
        self.statics.has_exit_code |= unit.attributes.iter().any(|it| it.name == "destructor");
        self.memos.marked.add(&unit.attributes);
        for (syntax, scope) in self.sema.globals_of(root) {
            if let Some((ty, _)) = self.initializer_names(syntax, scope) {
                self.statics.has_exit_code |= self.sema().has_own_destructor(ty);
            }
        }
        if self.sema.links.importer.is_some() {
            self.statics.calls_out_before_main |= relevance::lacks_any_body(unit, touched);
            self.doubt_first_values(touched);
        }
        self.statics.touched_before_main.extend(touched);
    }

    /// The type of a global that is initialised at run time, and the names in its class and initializer.
    fn initializer_names(
        &mut self,
        syntax: &'a ast::Variable,
        scope: ScopeId,
    ) -> Option<(Type, Vec<Symbol>)> {
        if !self.sema.is_namespace(scope)
            || !syntax.templates.is_empty()
            || syntax.specifiers.is_constexpr
        {
            return None;
        }
        let ty = self.sema().resolve_type(&syntax.ty, scope);
        let entities = &self.sema.entities;
        let mut names = Vec::from_iter(
            self.sema
                .class_of(ty)
                .and_then(|class| entities[entities[class].template].name),
        );
        syntax
            .initial_values()
            .iter()
            .for_each(|value| collect_names(Node::Expr(value), &mut names));
        Some((ty, names))
    }

    /// A global's initializer may launch a kernel or take a launcher's address, though nothing names
    /// the global.
    fn run_launching_initializers(&mut self) {
        for id in (0..self.sema.entities.statics.len()).map(StaticId) {
            let (syntax, scope) = (self.sema.entities[id].syntax, self.sema.entities[id].scope);
            if !self.sema.is_own(scope) {
                continue;
            }
            let is_compiled = syntax.templates.is_empty()
                && !self.sema.is_in_template(scope)
                && self.sema.scopes.instance(scope).is_none();
            if is_compiled && (self.instantiation.launchers).may_launch(&[syntax.name.last()])
                || (self.initializer_names(syntax, scope)).is_some_and(|(_, names)| {
                    names.iter().any(|it| self.relevance.launching.contains(it))
                })
            {
                self.static_variable(id, None, syntax.span);
            }
        }
    }

    /// For the plan of `main`, which has run: a doubt for each global whose initializer may copy.
    fn copies_of_initializers(&mut self, main: Span) -> Vec<Step> {
        for id in (0..self.sema.entities.statics.len()).map(StaticId) {
            let (syntax, scope) = (self.sema.entities[id].syntax, self.sema.entities[id].scope);
            let initializer = self.initializer_names(syntax, scope);
            if initializer.is_some_and(|(_, names)| self.may_work(&names)) {
                self.static_variable(id, None, syntax.span);
            }
        }
        let mut spans = std::mem::take(&mut self.machine.planning.copying_initializers);
        spans.extend(companions::may_copy_before_main(self).then_some(main));
        let doubt = |span| Step::Event(Event::UnseenWork, self.machine.site(span));
        spans.into_iter().map(doubt).collect()
    }

    /// Declares the members of the classes that do SYCL work: plain ones, and `wanted` templates.
    fn complete_working_classes(&mut self, wanted: impl Fn(&ast::Class) -> bool) {
        let mut next = 0;
        while let Some(template) = self.sema.entities.templates.get(next) {
            let id = TemplateId(next);
            next += 1;
            let launchers = &self.instantiation.launchers;
            let works = |member: &Declaration| match member {
                Declaration::Function(function) => {
                    let name = [function.name.last()];
                    self.may_work(&name) || launchers.may_launch(&name)
                }
                Declaration::Variable(variable) => {
                    let names = [variable.name.last(), template.name.unwrap_or_default()];
                    launchers.may_launch(&names)
                }
                other => matches!(other, Declaration::Class(_)),
            };
            let Some(class) = template
                .definition
                .filter(|_| self.sema.is_own(template.scope))
                .filter(|class| class.members.iter().flatten().any(works))
            else {
                continue;
            };
            let head = template.heads.first().copied();
            let is_used = self
                .sema
                .entities
                .classes
                .iter()
                .any(|instance| instance.template == id && instance.body.is_some());
            let is_local = self.sema.scopes.instance(template.scope).is_some();
            if !is_used && !is_local && (head.is_none() || wanted(class)) {
                let ty = self.sema().instantiate(
                    TemplateName::Class(id),
                    &unknown_arguments(head),
                    class.span,
                );
                self.sema().body_of(ty);
            }
        }
    }

    /// An explicit specialisation of a class is no template, so its members are compiled.
    fn complete_launching_specializations(&mut self) {
        let templates = self.sema.entities.templates.iter();
        let all = templates.flat_map(|it| it.specializations.iter().copied());
        let launches = |member: &Declaration| {
            matches!(member, Declaration::Function(function)
            if self.instantiation.launchers.may_launch(&[function.name.last()]))
        };
        let is_wanted = |&(class, scope): &(&ast::Class, _)| {
            self.sema.is_own(scope)
                && class
                    .templates
                    .iter()
                    .all(|head| head.parameters.is_empty())
                && class.members.iter().flatten().any(launches)
        };
        for (class, scope) in all.filter(is_wanted).collect::<Vec<_>>() {
            if let Some(name) = &class.name {
                let entity = self.sema().lookup(name, scope);
                let ty = self.sema().named_type(entity, name, scope);
                self.sema().body_of(ty);
            }
        }
    }

    /// Those that no other function mentions go first, since they may call the rest.
    fn run_uncalled(
        &mut self,
        own: FileId,
        wanted: impl Fn(&Function<'a>) -> bool,
        only_compiled: bool,
    ) {
        for mentioned in [false, true] {
            for id in (0..self.sema.entities.functions.len()).map(FunctionId) {
                let function = self.sema.entities[id];
                let name = function.syntax.name.last();
                let is_working =
                    self.relevance.may_work(name) && self.relevance.is_mentioned(name) == mentioned;
                // A class template's members are compiled only where they are used, or virtual.
                let in_template = self.sema.is_in_template(function.scope)
                    && !function.syntax.specifiers.is_virtual;
                let is_guide = matches!(function.syntax.body, FunctionBody::Absent)
                    && function.class.is_none();
                if is_working
                    && !is_guide
                    && self.sema.is_own(function.scope)
                    && wanted(&function)
                    && !(only_compiled && in_template)
                    && !self.has_run(function.syntax)
                {
                    headers::unless_deferred(self, id, own, |this| this.run_function(id));
                }
            }
        }
    }

    pub(super) fn has_run(&self, syntax: &ast::Function) -> bool {
        self.agenda
            .run_bodies
            .contains(&(std::ptr::from_ref(syntax) as usize))
    }

    fn run_function(&mut self, id: FunctionId) {
        let instance = self.instance_with_unknowns(Callee::Function(id));
        // A class template's virtual function is compiled only where an object is made.
        let certainty = match self.sema.is_in_template(self.sema.entities[id].scope) {
            true => self.sema.entities[instance].used.max(Certainty::Perhaps),
            false => Certainty::Surely,
        };
        match self.sema.entities[id].syntax.name.last() == "main" {
            _ if self.sema.entities[instance].ran => {}
            true => self.run_root(instance, Execution::Live, certainty),
            false => entry_points::run(self, instance, certainty),
        }
    }

    pub fn instance_with_unknowns(&mut self, callee: Callee) -> InstanceId {
        let (head, signature, home) = self.sema.callee_parts(callee);
        let mut arguments = unknown_arguments(head);
        let scope = self.sema.scopes.open(home, ScopeKind::Parameters);
        if let Some(head) = head {
            let packed = head.parameters.iter().map(|it| {
                if it.pack {
                    Argument::Pack([Argument::Unknown].into())
                } else {
                    Argument::Unknown
                }
            });
            arguments = packed.collect();
            self.sema().bind_parameters(head, &arguments, scope);
        }
        let parameters = self
            .sema()
            .parameter_types(&signature.parameters, &[], scope);
        arguments.extend(
            signature
                .parameters
                .iter()
                .filter(|it| it.ty.holds_auto())
                .map(|_| Argument::Unknown),
        );
        self.sema().instance_of(&Candidate::assumed(
            callee,
            arguments.into(),
            parameters.into(),
        ))
    }

    pub(super) fn run_root(&mut self, instance: InstanceId, mode: Execution, compiled: Certainty) {
        let (name, span, this, closure) = match self.sema.entities[instance].callee {
            Callee::Function(id) => {
                let function = self.sema.entities[id];
                let class = function
                    .class
                    .filter(|_| !function.syntax.specifiers.is_static)
                    .map(|class| self.sema.entities[class].ty);
                (
                    function.syntax.name.last(),
                    function.syntax.name.span,
                    class,
                    None,
                )
            }
            Callee::Closure(id) => (
                Symbol::default(),
                self.sema.entities[id].syntax.introducer,
                self.sema.entities[id].this,
                Some(id),
            ),
        };
        if self.body(instance).is_none() {
            return;
        }
        let is_main = name == "main";
        self.statics.begin_run(is_main);
        self.imports.is_main_run = is_main;
        self.models().begin_run();
        self.machine.kept = Kept::default();
        self.machine.variables.lost = Default::default();
        self.begin_run_budget();
        self.machine.mode.doubt = u32::from(compiled < Certainty::Surely);
        let (first_cell, first_region) =
            (self.machine.store.mark().cells, self.machine.regions.len());
        let mut steps = self.machine().sandbox(mode, |evaluator| {
            let this = this.map(|ty: Type| {
                Operand::place(ty, Place::Cell(evaluator.machine.external_cell(ty)), span)
            });
            let closure = closure
                .map(|id| evaluator.sema.types.intern(TypeKind::Closure(id)))
                .map(|ty| evaluator.machine().stand_in(ty, true, span));
            let closure = if let Some(Value::Closure(closure)) = &closure {
                Some(&**closure)
            } else {
                None
            };
            evaluator.run_instance(instance, this, closure, None, span);
            if is_main {
                evaluator.run_exit_code(span);
            }
            evaluator.machine.hold_outside(first_cell, first_region);
            std::mem::take(&mut evaluator.machine.steps)
        });
        self.machine.mode.doubt = 0;
        if is_main && self.machine.planning.is_on {
            steps.splice(0..0, self.copies_of_initializers(span));
        }
        if mode == Execution::Live && !self.gave_up() {
            self.machine.graph.runs.push(Run {
                name: name.to_string(),
                span,
                is_main,
                repeats_function: false,
                steps,
            });
        }
    }
}

fn is_plain(function: &Function) -> bool {
    function.head.is_none_or(|head| head.parameters.is_empty())
}

fn unknown_arguments(head: Option<&TemplateHead>) -> Vec<Argument> {
    vec![Argument::Unknown; head.map_or(0, |head| head.parameters.len())]
}
