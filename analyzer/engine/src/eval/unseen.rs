//! Calls of code that is not seen.

pub(super) mod hidden_copies;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Name, Symbol};
use syclcheck_graph::{Event, ObstacleKind, Wait};

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Effect;
use crate::machine::ClosureUses;
use crate::machine::value::{ClosureValue, Operand, Place};
use crate::models::{Origin, Throws, UnseenCall};
use crate::sema::Holds;
use crate::sema::entities::{Constness, Entity};
use crate::sema::scope::ScopeId;
use crate::sema::types::Type;

const CLOCKS: &[&str] = &[
    "now",
    "clock",
    "time",
    "gettimeofday",
    "clock_gettime",
    "timespec_get",
    "omp_get_wtime",
    "MPI_Wtime",
    "QueryPerformanceCounter",
    "__rdtsc",
];

impl Evaluator<'_> {
    /// The single policy for unseen code: a call does everything to all that it can reach, except
    /// what its described effects rule out.
    pub(super) fn call_unseen(&mut self, call: UnseenCall<'_>) {
        let UnseenCall {
            origin,
            operands,
            effects,
            name,
            span,
        } = call;
        self.machine.taint(Constness::Unknown);
        if CLOCKS.contains(&name) && self.machine.command.is_none() {
            self.machine.emit(Event::ReadClock, span);
        }
        // The destructors of untracked elements are called without a name.
        if origin == Origin::Program && name.is_empty() {
            hidden_copies::note_destructors(self, span);
        }
        if origin == Origin::Library {
            self.note_library_call(name, operands, span);
        } else if self.machine.command.is_some() {
            let kind = match origin {
                _ if self.out_of_budget() => ObstacleKind::LongKernel,
                Origin::Text => ObstacleKind::NotUnderstood,
                _ => ObstacleKind::UnseenCall,
            };
            self.machine.note_blind_spot(kind, name, span);
        }
        let (first_step, mut holds, mut keeps) = (self.machine.steps.len(), Holds::Data, false);
        let in_kernel = self.machine.command.as_ref().is_some_and(|it| it.is_kernel);
        for (position, operand) in operands.iter().enumerate() {
            let effect = match effects.get(position) {
                // A library uses an object of the program's class through that class's functions.
                Some(&effect)
                    if effect >= Effect::Keep
                        || self.sema.class_of(operand.ty).is_none()
                        || self.sema().holds(operand.ty) < Holds::Code =>
                {
                    effect
                }
                _ => Effect::Any,
            };
            keeps |= effect >= Effect::Keep;
            if effect >= Effect::Keep
                && origin == Origin::Library
                && !in_kernel
                && self.machine.mode.is_live()
            {
                holds = holds.max(self.operand_holds(operand));
            }
            if origin != Origin::Library || effects.is_empty() {
                self.machine.hide(operand);
            }
            self.models().apply(effect, operand);
        }
        match (origin, holds) {
            (Origin::Library, Holds::Data) => {}
            (Origin::Library, Holds::Handles) => self.machine().unseen_library_runs(span),
            (Origin::Library, Holds::Code) => {
                self.machine.kept.code = true;
                self.machine().unseen_code_runs(span);
            }
            (Origin::Program, _) => self.machine().unseen_code_runs(span),
            (Origin::Text, _) => {
                self.machine
                    .restrict_for_good(syclcheck_graph::Condition::Unknown);
                self.machine().unseen_code_runs(span);
                match &mut self.machine.command {
                    Some(command) => command.traces.unknown_control = true,
                    None => self.machine.emit(Event::Wait(Wait::Unknown), span),
                }
            }
        }
        if origin != Origin::Library {
            self.machine.hide_lost();
        }
        self.models().note_unseen_graph_use(origin, operands);
        if (keeps || origin != Origin::Library) && self.machine.steps.len() > first_step {
            self.note_unseen_call(origin, name, span);
            self.may_throw(Throws::OnFailure, span);
        }
    }

    fn operand_holds(&mut self, operand: &Operand) -> Holds {
        match operand.list() {
            Some(elements) => elements
                .iter()
                .map(|it| self.operand_holds(it))
                .fold(Holds::Data, Holds::max),
            None if self.machine.is_inert(operand) => Holds::Data,
            None => self.sema().holds(operand.ty),
        }
    }

    /// Skipped text has its own note, added where it was skipped.
    fn note_unseen_call(&mut self, origin: Origin, name: &str, span: Span) {
        let why = match origin {
            Origin::Library => "has no model",
            Origin::Program if self.out_of_budget() => "is not followed",
            Origin::Program => "has no body in this translation unit",
            Origin::Text => return,
        };
        self.ledger.note_call(span, || match name {
            "" => "what this calls is not known, so all that it can reach counts as unknown".into(),
            _ => format!("`{name}` {why}, so all that it can reach counts as unknown"),
        });
    }

    /// A call that may go to any of the program's code, and take each operand by reference.
    pub(super) fn unknown_call(
        &mut self,
        name: &str,
        operands: &[Operand],
        result: Type,
        span: Span,
    ) -> Operand {
        self.call_unseen(UnseenCall::new(Origin::Program, name, operands, span));
        self.machine().unknown_result(result, span)
    }

    /// Applies the effects of skipped text, which may use these names, as looked up from the
    /// current scope, and these places.
    pub(super) fn skip_text(
        &mut self,
        names: &[Symbol],
        more: impl IntoIterator<Item = Place>,
        span: Span,
    ) {
        // A variable of the program that is named `buffer` does no SYCL work.
        let mut working = names.to_vec();
        working.retain(|&name| {
            name != "buffer"
                || !matches!(self.find(name), Some(Entity::Local(local))
                    if self.sema().holds(local.ty) == Holds::Data)
        });
        self.note_unfollowed(&working, span);
        let named = self.places_named(names.iter().copied(), self.scope, self.frame.this.clone());

        let all = named
            .into_iter()
            .chain(more.into_iter().map(|place| (place, true)));
        let operand = |(place, writable): (Place, bool)| {
            Operand::place(Type::UNKNOWN.const_if(!writable), place, span)
        };
        let operands = &Vec::from_iter(all.map(operand));
        self.call_unseen(UnseenCall::new(Origin::Text, "", operands, span));
    }

    /// Text that was not read may use anything in scope.
    pub(super) fn skip_unread_text(&mut self, span: Span) {
        let mut names = self.sema.scopes.local_names(self.scope);
        names.extend(["this", "submit"].map(Symbol::from));
        self.skip_text(&names, [], span);
    }

    /// The live variables and temporaries, from this index among the cleanups on.
    pub(super) fn live_places(&self, first: usize) -> Vec<Place> {
        self.machine
            .cleanups
            .iter()
            .skip(first)
            .map(|it| Place::Cell(it.cell))
            .collect()
    }

    pub(super) fn skip_if_unread_macro(&mut self, name: &Name) {
        if self.machine.mode.is_live()
            && !self.machine.mode.constant_required
            && name
                .simple()
                .is_some_and(|it| self.may_be_unread_macro(it, self.scope))
        {
            let reason =
                "may be a macro of a missing header, so all that is in scope counts as unknown";
            self.ledger
                .note_call(name.span, || format!("`{}` {reason}", name.last()));
            self.machine.blind_spots.has_unread_name = true;
            self.skip_unread_text(name.span);
        }
    }

    /// An undeclared name that is spelled like a macro may be a macro of a missing header.
    pub(super) fn may_be_unread_macro(&mut self, name: Symbol, scope: ScopeId) -> bool {
        self.misses_headers
            && is_macro_like(&name)
            && self.sema().find(scope, name, false).is_none()
    }

    pub(super) fn skip_closure(&mut self, closure: &ClosureValue, span: Span) -> ClosureUses {
        let mut names = self.names_in_closure(closure.id);
        self.note_unfollowed(&names, span);
        let goes_further = closure.this.is_some()
            || names.iter().any(|&name| {
                matches!(
                    self.sema().find(closure.scope, name, false),
                    Some(Entity::Functions(_) | Entity::Static(_))
                )
            });
        names.retain(|name| closure.copies.iter().all(|(copy, _)| copy != name));
        ClosureUses {
            places: self.places_named(names, closure.scope, closure.this.clone()),
            goes_further,
        }
    }

    /// The variables that the names denote, each with whether it may be written.
    fn places_named(
        &mut self,
        names: impl IntoIterator<Item = Symbol>,
        scope: ScopeId,
        this: Option<Operand>,
    ) -> Vec<(Place, bool)> {
        let (mut places, mut uses_this) = (Vec::new(), false);
        let mut names = Vec::from_iter(names);
        if names
            .iter()
            .any(|&name| self.may_be_unread_macro(name, scope))
        {
            names.extend(self.sema.scopes.local_names(scope));
            uses_this = true;
        }
        for name in names {
            let entities = match self.sema().find(scope, name, false) {
                Some(Entity::Pack(elements)) => elements.to_vec(),
                other => other.into_iter().collect(),
            };
            uses_this |= name == "this";
            for entity in entities {
                match entity {
                    Entity::Local(local) => {
                        let is_const = self.sema.types.referee(local.ty).is_const();
                        places.push((self.machine.place_of(&local).clone(), !is_const));
                    }
                    Entity::Field(..) => uses_this = true,
                    Entity::Functions(all) => {
                        uses_this |= all.iter().any(|&id| self.sema.entities[id].class.is_some())
                    }
                    _ => {}
                }
            }
        }
        let this = this.filter(|_| uses_this).and_then(|this| this.as_place());
        places.extend(this.map(|place| (place, true)));
        places
    }
}

pub(super) fn is_macro_like(name: &str) -> bool {
    name.len() > 1 && !name.contains(|c: char| c.is_ascii_lowercase())
}
