//! Decides what to run: `main`, then what nothing calls, then what is only compiled.

use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, Symbol, TemplateHead};
use syclcheck_graph::Run;

use super::eval::collect_names;
use super::evaluator::RUN_BUDGET;
use super::relevance::Relevance;
use super::value::{Operand, Place, Value};
use super::{Evaluator, Mode};
use crate::sema::entities::{
    Callee, ClosureId, Entity, Function, FunctionId, InstanceId, StaticId, TemplateId,
};
use crate::sema::overload::{Candidate, Resolution};
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::types::{Argument, TemplateName, Type, TypeKind};
use crate::sema::walk::Node;

impl<'a> Evaluator<'a> {
    /// `own` is the unit's own file, whose templates are analysed even where nothing instantiates them.
    pub fn run_unit(&mut self, unit: &'a ast::Unit, own: FileId) {
        self.relevance = Relevance::of(unit);
        self.attributes = unit
            .attributes
            .iter()
            .filter(|it| !it.operands.is_empty())
            .collect();
        self.attributes.sort_by_key(|attribute| attribute.span);
        self.declare_all(&unit.declarations, Scopes::GLOBAL);
        let free = (0..self.entities.functions.len()).map(FunctionId);
        let mains: Vec<_> = free
            .filter(|&id| {
                self.entities[id].syntax.name.last() == "main"
                    && self.entities[id].scope == Scopes::GLOBAL
            })
            .collect();
        mains.into_iter().for_each(|main| self.run_function(main));
        for (declaration, scope) in self.entities.explicit_instantiations.clone() {
            self.run_instantiation(declaration, scope);
        }
        self.run_launching_initializers();
        self.complete_working_classes(|_| false);
        self.run_uncalled(
            |function| function.head.is_none_or(|head| head.parameters.is_empty()),
            true,
        );
        self.run_compiled();
        self.uninstantiated_from = self.launches.len();
        let is_own = |span: Span| span.file == own;
        self.complete_working_classes(|template| is_own(template.span));
        let unresolved = self.unresolved.clone();
        self.run_uncalled(
            |function| {
                is_own(function.syntax.name.span)
                    || unresolved.contains(&function.syntax.name.last())
            },
            false,
        );
    }

    /// A global's constructor may launch a kernel, though nothing names the global.
    fn run_launching_initializers(&mut self) {
        for id in (0..self.entities.statics.len()).map(StaticId) {
            let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
            if !self.is_namespace(scope)
                || !syntax.templates.is_empty()
                || syntax.specifiers.is_constexpr
            {
                continue;
            }
            let ty = self.resolve_type(&syntax.ty, scope);
            let class = self
                .class_of(ty)
                .and_then(|class| self.entities[self.entities[class].template].name);
            let mut names: Vec<Symbol> = class.into_iter().collect();
            syntax
                .initial_values()
                .iter()
                .for_each(|value| collect_names(Node::Expr(value), &mut names));
            if self.may_launch(&names) {
                self.static_variable(id, None, syntax.span);
            }
        }
    }

    /// Declares the members of the classes that do SYCL work: plain ones, and `wanted` templates.
    fn complete_working_classes(&mut self, wanted: impl Fn(&ast::Class) -> bool) {
        let mut next = 0;
        while let Some(template) = self.entities.templates.get(next) {
            let id = TemplateId(next);
            next += 1;
            let works = |member: &Declaration| match member {
                Declaration::Function(function) => self.relevance.may_work(function.name.last()),
                other => matches!(other, Declaration::Class(_)),
            };
            let Some(class) = template
                .definition
                .filter(|class| class.members.iter().flatten().any(works))
            else {
                continue;
            };
            let is_used = self
                .entities
                .classes
                .iter()
                .any(|instance| instance.template == id && instance.body.is_some());
            let is_local = self.scopes.instance(template.scope).is_some();
            if !is_used && !is_local && (template.heads.is_empty() || wanted(class)) {
                let ty = self.instantiate(
                    TemplateName::Class(id),
                    &unknown_arguments(template.heads.first().copied()),
                    class.span,
                );
                self.body_of(ty);
            }
        }
    }

    /// Those that no other function mentions go first, since they may call the rest.
    fn run_uncalled(&mut self, wanted: impl Fn(&Function<'a>) -> bool, only_compiled: bool) {
        for mentioned in [false, true] {
            for id in (0..self.entities.functions.len()).map(FunctionId) {
                let function = self.entities[id];
                let name = function.syntax.name.last();
                let is_working =
                    self.relevance.may_work(name) && self.relevance.is_mentioned(name) == mentioned;
                // A class template's members are compiled only where they are used, or virtual.
                let in_template =
                    self.is_in_template(function.scope) && !function.syntax.specifiers.is_virtual;
                let is_guide = matches!(function.syntax.body, FunctionBody::Absent)
                    && function.class.is_none();
                if is_working
                    && !is_guide
                    && wanted(&function)
                    && !(only_compiled && in_template)
                    && !self.has_run(function.syntax)
                {
                    self.run_function(id);
                }
            }
        }
    }

    fn has_run(&self, syntax: &ast::Function) -> bool {
        self.run_bodies
            .contains(&(std::ptr::from_ref(syntax) as usize))
    }

    fn run_instantiation(&mut self, declaration: &'a Declaration, scope: ScopeId) {
        match declaration {
            Declaration::Function(function) => self.run_instantiated_function(function, scope),
            Declaration::Class(class) if let Some(name) = &class.name => {
                self.run_instantiated_class(name, scope)
            }
            _ => {}
        }
    }

    fn run_instantiated_class(&mut self, name: &'a ast::Name, scope: ScopeId) {
        let entity = self.lookup(name, scope);
        let ty = self.named_type(entity, name, scope);
        let Some(class) = self
            .class_of(ty)
            .filter(|&class| self.class_body(class).is_some())
        else {
            return;
        };
        for id in (0..self.entities.functions.len()).map(FunctionId) {
            let function = self.entities[id];
            if function.class == Some(class)
                && function.head.is_none()
                && self.relevance.may_work(function.syntax.name.last())
            {
                self.run_function(id);
            }
        }
    }

    fn run_instantiated_function(&mut self, function: &'a ast::Function, scope: ScopeId) {
        let Entity::Functions(all) = self.lookup(&function.name, scope) else {
            return;
        };
        let explicit = self.in_scope(scope, |this| this.explicit_arguments(&function.name));
        let types = self.parameter_types(&function.signature.parameters, &[], scope);
        let operands: Vec<_> = types
            .into_iter()
            .map(|ty| Operand::place(self.types.referee(ty), Place::Unknown, function.name.span))
            .collect();
        if let Resolution::Chosen(chosen) =
            self.resolve_overload(&all, explicit.as_deref(), None, &operands)
        {
            let instance = self.instance_of(&chosen);
            self.run_root(instance, Mode::Live);
        }
    }

    fn run_function(&mut self, id: FunctionId) {
        let instance = self.instance_with_unknowns(Callee::Function(id));
        if !self.entities[instance].ran {
            self.run_root(instance, Mode::Live);
        }
    }

    fn instance_with_unknowns(&mut self, callee: Callee) -> InstanceId {
        let (head, signature, home) = self.callee_parts(callee);
        let mut arguments = unknown_arguments(head);
        let scope = self.scopes.open(home, ScopeKind::Parameters);
        if let Some(head) = head {
            let packed = head.parameters.iter().map(|it| {
                if it.pack {
                    Argument::Pack([Argument::Unknown].into())
                } else {
                    Argument::Unknown
                }
            });
            arguments = packed.collect();
            self.bind_parameters(head, &arguments, scope);
        }
        let parameters = self.parameter_types(&signature.parameters, &[], scope);
        arguments.extend(
            signature
                .parameters
                .iter()
                .filter(|it| it.ty.holds_auto())
                .map(|_| Argument::Unknown),
        );
        self.instance_of(&Candidate::assumed(
            callee,
            arguments.into(),
            parameters.into(),
        ))
    }

    /// Looks through what the compiler instantiates and no run has reached.
    fn run_compiled(&mut self) {
        let mut next_closure = 0;
        while !self.gave_up() {
            if let Some(instance) = self.deferred.pop() {
                let is_relevant = match self.entities[instance].callee {
                    Callee::Function(id) => {
                        self.relevance
                            .may_work(self.entities[id].syntax.name.last())
                            || !self.entities[instance].arguments.is_empty()
                    }
                    Callee::Closure(_) => true,
                };
                if is_relevant && !self.entities[instance].visited {
                    self.run_root(instance, Mode::Dead);
                }
            } else if let Some(closure) = self.entities.closures.get(next_closure) {
                let id = ClosureId(next_closure);
                next_closure += 1;
                if !closure.called && self.may_launch(&self.names_in_closure(id)) {
                    let instance = self.instance_with_unknowns(Callee::Closure(id));
                    self.run_root(instance, Mode::Dead);
                }
            } else {
                break;
            }
        }
    }

    fn run_root(&mut self, instance: InstanceId, mode: Mode) {
        let (name, span, this, closure) = match self.entities[instance].callee {
            Callee::Function(id) => {
                let function = self.entities[id];
                let class = function
                    .class
                    .filter(|_| !function.syntax.specifiers.is_static)
                    .map(|class| self.entities[class].ty);
                (
                    function.syntax.name.last(),
                    function.syntax.name.span,
                    class,
                    None,
                )
            }
            Callee::Closure(id) => (
                Symbol::default(),
                self.entities[id].syntax.introducer,
                self.entities[id].this,
                Some(id),
            ),
        };
        if self.body(instance).is_none() {
            return;
        }
        let is_main = name == "main";
        self.statics.begin_run(is_main);
        self.recordings.clear();
        self.work_limit = self.work + RUN_BUDGET;
        let steps = self.sandbox(mode, |evaluator| {
            let this = this
                .map(|ty: Type| Operand::place(ty, Place::Cell(evaluator.external_cell(ty)), span));
            let closure = closure
                .map(|id| evaluator.types.intern(TypeKind::Closure(id)))
                .map(|ty| evaluator.stand_in(ty, true, span));
            let closure = if let Some(Value::Closure(closure)) = &closure {
                Some(&**closure)
            } else {
                None
            };
            evaluator.run_instance(instance, this, closure, None, span);
            std::mem::take(&mut evaluator.steps)
        });
        if mode == Mode::Live && !self.gave_up() {
            self.graph.runs.push(Run {
                name: name.to_string(),
                span,
                is_main,
                steps,
            });
        }
    }
}

fn unknown_arguments(head: Option<&TemplateHead>) -> Vec<Argument> {
    vec![Argument::Unknown; head.map_or(0, |head| head.parameters.len())]
}
