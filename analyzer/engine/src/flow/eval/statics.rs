//! Globals, static members and static locals, each initialised when it is first named.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Declaration, Variable};
use syclcheck_graph::{BufferId, BufferSource, RegionKind};

use crate::flow::evaluator::KERNEL_BUDGET;
use crate::flow::value::{CellId, Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::library::Class;
use crate::sema::entities::{Constness, Entity, Local, StaticId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::templates::Selection;
use crate::sema::types::{Argument, Type};
use crate::sema::walk::Node;

type StaticInstance = (StaticId, Rc<[Argument]>);

#[derive(Default)]
pub struct StaticStore {
    /// None while its initializer runs.
    known: FxHashMap<StaticInstance, Option<Rc<Local>>>,
    /// Those that may have changed since unseen code last ran.
    changeable: Vec<Rc<Local>>,
    /// Nothing unseen has run yet, so a variable still has its first value.
    pristine: bool,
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
    pub(in crate::flow) fn static_variable(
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
        let local = self.deeper(span, None, |this| {
            let (syntax, scope) = this.static_definition(id, &key.1)?;
            this.initialize_static(syntax, scope)
        });
        self.statics.known.insert(key, local.clone());
        local
    }

    fn static_definition(
        &mut self,
        id: StaticId,
        given: &[Argument],
    ) -> Option<(&'a Variable, ScopeId)> {
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        if let (ScopeKind::Class(class), None) = (self.scopes.kind(home), &syntax.initializer) {
            let outside = self
                .outside_definitions(class, syntax.name.last())
                .into_iter()
                .find_map(|found| match found {
                    (Declaration::Variable(variable), scope, _) => Some((variable, scope)),
                    _ => None,
                });
            return outside.or(Some((syntax, home)));
        }
        let Some(head) = syntax.templates.last() else {
            return Some((syntax, home));
        };
        let (arguments, scope) = self.complete_arguments(&[head], given, home)?;
        let specializations = self.entities[id].specializations.clone();
        let patterns: Vec<_> = specializations
            .iter()
            .map(|it| {
                (
                    it.templates.last(),
                    it.name.last_arguments().unwrap_or_default(),
                    home,
                )
            })
            .collect();
        match self.select_specialization(&[head], &patterns, &arguments) {
            Selection::Primary => Some((syntax, scope)),
            Selection::Specialization(position, scope) => Some((specializations[position], scope)),
            Selection::Unknown => None,
        }
    }

    fn initialize_static(&mut self, syntax: &'a Variable, scope: ScopeId) -> Option<Rc<Local>> {
        let (mark, regions, buffers) = (
            self.store.mark(),
            self.regions.len(),
            self.graph.buffers.len(),
        );
        let (command, call, limit) = (self.command.take(), self.call.take(), self.work_limit);
        let required = std::mem::replace(&mut self.constant.required, false);
        let this = self.frame.this.take();
        let before = self.work;
        self.work_limit = self.work + KERNEL_BUDGET;
        let (ty, place, constness) = self.sandbox(Mode::Live, |this| {
            this.in_scope(scope, |this| this.initialize_variable(syntax, None))
        });
        (
            self.command,
            self.call,
            self.work_limit,
            self.constant.required,
            self.frame.this,
        ) = (command, call, limit, required, this);
        // The kernel that happens to name it first doesn't pay for it.
        if self.command.is_some() {
            self.work_limit += self.work - before;
        }

        self.make_external(regions, buffers, ty);
        let is_declared_only = syntax.initializer.is_none()
            && (syntax.specifiers.is_extern
                || matches!(self.scopes.kind(scope), ScopeKind::Class(_)));
        if let Place::Cell(cell) = place {
            let is_number = self.is_scalar(ty)
                && syntax.initializer.is_some()
                && !is_literal(syntax)
                && constness != Constness::Constant;
            let keeps_value =
                !is_declared_only && (ty.is_const() || self.statics.pristine && !is_number);
            self.set_first_value(cell, ty, keeps_value);
        }
        self.store.backdate(mark, 0, !ty.is_const());
        let Entity::Local(local) =
            self.local(syntax.name.last(), ty, place, constness, syntax.span)
        else {
            return None;
        };
        if !ty.is_const() {
            self.statics.changeable.push(local.clone());
        }
        Some(local)
    }

    /// Unless it `keeps_value`, it may have changed since the program began.
    fn set_first_value(&mut self, cell: CellId, ty: Type, keeps_value: bool) {
        match self.store[cell].value {
            Value::Uninitialized if keeps_value && !self.types.is_pointer(ty) => {
                self.store[cell].value = Value::number(0)
            }
            Value::Uninitialized => self.store[cell].value = Value::Unknown,
            Value::Container(region)
                if !keeps_value && self.types.library_class(ty) != Some(Class::Vector) =>
            {
                self.store[self.regions[region.0].contents].value = Value::Unknown;
            }
            _ if !keeps_value => self.store[cell].value = Value::Unknown,
            _ => {}
        }
    }

    /// The regions and buffers that a global's initializer made, whose events are part of no run.
    fn make_external(&mut self, first_region: usize, first_buffer: usize, ty: Type) {
        for region in &mut self.graph.regions[first_region..] {
            (region.external, region.initialized) = (true, true);
            // A constant is compiled into the device's code too.
            if ty.is_const() {
                region.kind = RegionKind::Unknown;
            }
        }
        for buffer in first_buffer..self.graph.buffers.len() {
            (
                self.graph.buffers[buffer].external,
                self.graph.buffers[buffer].source,
            ) = (true, BufferSource::Unknown);
            self.lose_buffer_count(BufferId(buffer));
        }
    }

    pub(in crate::flow) fn clobber_statics(&mut self, span: Span) {
        if self.mode != Mode::Live {
            return;
        }
        self.statics.pristine = false;
        let changeable = std::mem::take(&mut self.statics.changeable);
        for cell in changeable.iter().filter_map(|local| local.place.cell()) {
            match self.store[cell].value {
                Value::Unknown | Value::Queue(_) | Value::Buffer(_) | Value::Closure(_) => {}
                Value::Container(region) => self.forget_contents(region, span),
                _ => self.clobber(cell, span),
            }
        }
        self.statics.changeable.extend(changeable);
    }
}

/// Whether the initializer names no variable, whose value might have changed since the program began.
fn is_literal(syntax: &Variable) -> bool {
    let names = |value| Node::Expr(value).any_name(|_| true);
    !syntax.initial_values().iter().any(names)
}
