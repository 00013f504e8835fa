//! Calls of code that is not seen.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::{Event, Wait};

use super::Evaluator;
use crate::machine::ClosureUses;
use crate::machine::value::{ClosureValue, Operand, Place};
use crate::sema::entities::{Constness, Entity};
use crate::sema::scope::ScopeId;
use crate::sema::types::Type;

impl Evaluator<'_> {
    /// A call of code that isn't seen, which may take each operand by reference.
    pub fn unknown_call(&mut self, operands: &[Operand], result: Type, span: Span) -> Operand {
        let operand = self.unknown_library_call(operands, true, span);
        self.machine().unseen_code_runs(span);
        self.machine().unknown_result(result, operand.span)
    }

    /// The same for code that can't see the program's globals.
    /// Unless it `may_assign`, plain variables keep their values.
    pub fn unknown_library_call(
        &mut self,
        operands: &[Operand],
        may_assign: bool,
        span: Span,
    ) -> Operand {
        self.machine.taint(Constness::Unknown);
        for operand in operands {
            match !may_assign && self.sema.is_scalar(operand.ty) {
                true => {
                    let value = self.machine().peek(operand);
                    self.machine().escape(&value, operand.span);
                }
                false => self.machine().escape_operand(operand),
            }
        }
        // A value of unknown type may be a queue or an event.
        if self.machine.command.is_none()
            && operands
                .iter()
                .any(|operand| operand.ty.is_unknown() && operand.is_lvalue())
        {
            self.machine.emit(Event::Wait(Wait::Unknown), span);
        }
        Operand::unknown(span)
    }

    /// Unseen code uses these names, as they are found from the current scope.
    pub fn escape_names(&mut self, names: impl IntoIterator<Item = Symbol>, span: Span) {
        let places = self.places_named(names, self.scope, self.frame.this.clone());
        self.machine().escape_places(&places, span);
        self.machine().unseen_code_runs(span);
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

    /// The variables that the names stand for, each with whether it may be written.
    fn places_named(
        &mut self,
        names: impl IntoIterator<Item = Symbol>,
        scope: ScopeId,
        this: Option<Operand>,
    ) -> Vec<(Place, bool)> {
        let (mut places, mut uses_this) = (Vec::new(), false);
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
