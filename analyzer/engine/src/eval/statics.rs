//! Globals, static members and static locals, each initialised when it is first named.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Expr, ExprKind, Symbol, Variable};
use syclcheck_graph::{BufferId, BufferSource, Event, RegionKind};

use super::Evaluator;
use super::companions::{self, Touched};
use super::unseen::hidden_copies;
use crate::ledger::{Budget, Metered};
use crate::library::Class;
use crate::machine::Execution;
use crate::machine::value::{CellId, Place, Value};
use crate::sema::entities::{Constness, Entity, Local, StaticId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::sieve::Family;
use crate::sema::templates::Selection;
use crate::sema::types::{Argument, Type};

type StaticInstance = (StaticId, Rc<[Argument]>);

#[derive(Default)]
pub struct StaticStore {
    /// An entry is `None` while its initializer runs.
    known: FxHashMap<StaticInstance, Option<Rc<Local>>>,
    /// The variables that may have been assigned since unseen code last ran.
    changeable: Vec<Rc<Local>>,
    /// No unseen code has run yet, so each variable still has its initial value.
    pristine: bool,
    /// The names that a global's initializer may reach, and so change before `main` starts.
    pub touched_before_main: FxHashSet<Symbol>,
    /// What the initializers of the whole program may change. Computed when first needed.
    touched_by_program: Option<Touched>,
    /// An initializer calls into another unit, and so may change that unit's variables.
    pub calls_out_before_main: bool,
    /// A destructor or a callback of the program runs after `main`.
    pub has_exit_code: bool,
}

impl StaticStore {
    pub fn begin_run(&mut self, is_main: bool) {
        self.known.retain(|_, local| {
            local
                .as_ref()
                .is_some_and(|local| local.constness == Constness::Constant)
        });
        self.changeable.clear();
        self.pristine = is_main;
    }
}

impl<'a> Evaluator<'a> {
    pub fn static_variable(
        &mut self,
        id: StaticId,
        arguments: Option<&[Argument]>,
        span: Span,
    ) -> Option<Rc<Local>> {
        let key = (id, Rc::from(arguments.unwrap_or_default()));
        if let Some(known) = self.statics.known.get(&key) {
            return known.clone();
        }
        self.statics.known.insert(key.clone(), None);
        let validity = self.sema.validity.take();
        let local = self.deeper(span, None, |this| {
            let (syntax, scope) = this.static_definition(id, &key.1)?;
            this.initialize_static(syntax, scope)
        });
        self.sema.validity = validity;
        self.statics.known.insert(key, local.clone());
        local
    }

    fn static_definition(
        &mut self,
        id: StaticId,
        given: &[Argument],
    ) -> Option<(&'a Variable, ScopeId)> {
        let (syntax, home) = (self.sema.entities[id].syntax, self.sema.entities[id].scope);
        if syntax.templates.is_empty()
            && let Some(definition) = self.sema().linked_variable(id)
        {
            self.absorb_joined_units();
            return Some(definition);
        }
        let Some(head) = syntax.templates.last() else {
            return Some((syntax, home));
        };
        let (arguments, scope) = self.sema().complete_arguments(&[head], given, home)?;
        let pattern = |it: &'a Variable| {
            let written = it.name.last_arguments().unwrap_or_default();
            (it.templates.last(), written, home)
        };
        let count = self.sema.entities[id].specializations.len();
        let positions = self.sema().sift_patterns(
            Family::VariableSpecializations(id),
            count,
            &[head],
            &arguments,
            |sema, position| Some(pattern(sema.entities[id].specializations[position])),
        );
        let all = &self.sema.entities[id].specializations;
        let specializations: Vec<_> = positions.into_iter().map(|at| all[at]).collect();
        let patterns: Vec<_> = specializations.iter().copied().map(pattern).collect();
        match self
            .sema()
            .select_specialization(&[head], &patterns, &arguments)
        {
            Selection::Primary => Some((syntax, scope)),
            Selection::Specialization(position, scope) => Some((specializations[position], scope)),
            Selection::Unknown => None,
        }
    }

    fn initialize_static(&mut self, syntax: &'a Variable, scope: ScopeId) -> Option<Rc<Local>> {
        let (mark, regions, buffers) = (
            self.machine.store.mark(),
            self.machine.regions.len(),
            self.machine.graph.buffers.len(),
        );
        let (queues, own_queue) = (self.machine.graph.queues.len(), self.machine.kept.own_queue);
        let (command, call) = (self.machine.command.take(), self.machine.call.take());
        let (mode, this) = (self.machine.mode, self.frame.this.take());
        // The variable is initialised once, whichever expression first names it.
        self.machine.mode.constant_required = false;
        self.machine.mode.probing = false;
        let budget = Budget::Initializer {
            in_command: command.is_some(),
        };
        let (first_step, mut copies) = (self.machine.steps.len(), false);
        let (ty, place, constness) = self.within(budget, |this| {
            this.without_handlers(|this| {
                this.machine().sandbox(Execution::Live, |this| {
                    let made = this.in_scope(scope, |this| this.initialize_variable(syntax, None));
                    copies = this.machine.planning.is_on
                        && hidden_copies::may_copy(&this.machine.steps[first_step..]);
                    made
                })
            })
        });
        (self.machine.command, self.machine.call) = (command, call);
        (self.machine.mode, self.frame.this) = (mode, this);
        self.machine.kept.own_queue = own_queue;
        self.machine
            .planning
            .copying_initializers
            .extend(copies.then_some(syntax.span));
        self.make_external(regions, buffers, ty);
        self.machine.graph.queues[queues..]
            .iter_mut()
            .for_each(|queue| queue.is_global = true);
        self.statics.has_exit_code |= self.sema().has_own_destructor(ty);
        let is_declared_only = syntax.initializer.is_none()
            && (syntax.specifiers.is_extern
                || matches!(self.sema.scopes.kind(scope), ScopeKind::Class(_)));
        if let Place::Cell(cell) = place {
            let is_number = self.sema.is_scalar(ty)
                && syntax.initializer.is_some()
                && !is_literal(syntax)
                && constness != Constness::Constant;
            let keeps_value = !is_declared_only
                && !self.memos.marked.is_weak(syntax.name.last())
                && (ty.is_const()
                    || self.statics.pristine
                        && !is_number
                        && (self.sema.is_own(scope)
                            || !self.may_be_set_by_other_units(syntax, ty))
                        && !self
                            .statics
                            .touched_before_main
                            .contains(&syntax.name.last())
                        && !self.is_touched_by_companions(syntax, ty, scope));
            self.set_first_value(cell, ty, keeps_value);
        }
        self.machine.store.backdate(mark, 0, !ty.is_const());
        let Entity::Local(local) =
            self.machine()
                .local(syntax.name.last(), ty, place, constness, syntax.span)
        else {
            return None;
        };
        if !ty.is_const() {
            self.statics.changeable.push(local.clone());
        }
        Some(local)
    }

    /// Whether an initializer in any file of the program may reach the variable, even in a file that
    /// no run goes into.
    fn is_touched_by_companions(&mut self, syntax: &Variable, ty: Type, scope: ScopeId) -> bool {
        // The initialisation order across files is unspecified, so such a global may not be
        // constructed yet.
        let class = self.sema.types.library_class(ty);
        let is_global = self.sema.is_namespace(scope);
        if is_global && class.is_some_and(|it| !matches!(it, Class::Vector | Class::Array)) {
            return false;
        }
        if self.statics.touched_by_program.is_none() {
            self.statics.touched_by_program = Some(companions::touched(self));
        }
        let is_external = is_global && !syntax.specifiers.is_internal
            || matches!(self.sema.scopes.kind(scope), ScopeKind::Class(_));
        (self.statics.touched_by_program.iter())
            .any(|it| it.names.contains(&syntax.name.last()) || it.is_open && is_external)
    }

    /// Whether another unit's initializer may change an imported variable before `main`. One that
    /// starts empty may be a registry, filled by files that no run enters.
    fn may_be_set_by_other_units(&mut self, syntax: &Variable, ty: Type) -> bool {
        let parts = match self.sema.class_of(ty) {
            Some(_) => self.sema().part_types(ty).unwrap_or_default(),
            None => vec![ty],
        };
        let types = &self.sema.types;
        let is_plain = self.sema.class_of(ty).is_none() && types.library_class(ty).is_none();
        let is_list = |&part: &Type| types.library_class(part) == Some(Class::Vector);
        let is_zero = |it: &Expr| matches!(it.kind, ExprKind::Integer(0, _) | ExprKind::Null);
        self.statics.calls_out_before_main
            || syntax.initial_values().iter().all(is_zero)
                && (is_plain || parts.iter().any(is_list))
    }

    /// A unit that is imported late may have changed, before `main`, a variable whose initial value
    /// is already in use.
    pub(super) fn doubt_first_values(&mut self, touched: &FxHashSet<Symbol>) {
        let known = self.statics.known.iter();
        let changeable = known.filter(|(_, it)| it.as_ref().is_some_and(|it| !it.ty.is_const()));
        let variables = changeable.map(|((id, _), _)| self.sema.entities[*id].syntax);
        let first = (variables.filter(|it| touched.contains(&it.name.last())))
            .min_by_key(|it| (it.name.last().as_str(), it.span.start));
        if let Some(variable) = first {
            self.clobber_statics(variable.span);
        }
    }

    /// Sets a static variable's initial value. Unless it `keeps_value`, it may have changed since
    /// the program began.
    fn set_first_value(&mut self, cell: CellId, ty: Type, keeps_value: bool) {
        match self.machine.store[cell].value {
            Value::Uninitialized if keeps_value && !self.sema.types.is_pointer(ty) => {
                self.machine.store[cell].value = Value::number(0)
            }
            Value::Uninitialized => self.machine.store[cell].value = Value::Unknown,
            Value::Container(region)
                if !keeps_value && self.sema.types.library_class(ty) != Some(Class::Vector) =>
            {
                self.machine.regions[region.0].is_given = true;
                self.machine.store[self.machine.regions[region.0].contents].value = Value::Unknown;
            }
            _ if !keeps_value => self.machine.store[cell].value = Value::Unknown,
            _ => {}
        }
    }

    /// Marks as external the regions and buffers that a global's initializer created, whose events
    /// are in no run.
    fn make_external(&mut self, first_region: usize, first_buffer: usize, ty: Type) {
        for region in &mut self.machine.graph.regions[first_region..] {
            (region.external, region.initialized) = (true, true);
            // A constant is compiled into the device's code too.
            if ty.is_const() {
                region.kind = RegionKind::Unknown;
            }
        }
        for buffer in first_buffer..self.machine.graph.buffers.len() {
            (
                self.machine.graph.buffers[buffer].external,
                self.machine.graph.buffers[buffer].source,
            ) = (true, BufferSource::Unknown);
            self.machine.forget_buffer_count(BufferId(buffer));
        }
    }

    pub fn clobber_statics(&mut self, span: Span) {
        if !self.machine.mode.is_live() {
            return;
        }
        self.statics.pristine = false;
        let changeable = std::mem::take(&mut self.statics.changeable);
        for local in &changeable {
            let Some(cell) = self.machine.place_of(local).cell() else {
                continue;
            };
            match self.machine.store[cell].value {
                Value::Unknown | Value::Empty | Value::Closure(_) => {}
                Value::Queue(_) => self.machine().escape_place(&Place::Cell(cell), true, span),
                Value::Container(region)
                    if self.sema.types.library_class(local.ty) != Some(Class::Vector) =>
                {
                    self.machine().forget_contents(region, span)
                }
                _ => self.machine().clobber(cell, span),
            }
        }
        self.statics.changeable.extend(changeable);
    }

    /// Models the end of `main`: globals and statics are destroyed, and `atexit` callbacks run.
    pub(super) fn run_exit_code(&mut self, span: Span) {
        if self.statics.has_exit_code || self.machine.kept.code {
            self.machine.emit(Event::UnknownCall, span);
            hidden_copies::note_destructors(self, span);
        }
    }
}

/// Whether the initializer names no variable, whose value might have changed since the program began.
fn is_literal(syntax: &Variable) -> bool {
    let names = |value| Node::Expr(value).any_name(|_| true);
    !syntax.initial_values().iter().any(names)
}
