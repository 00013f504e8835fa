//! How a token came out of macros.

use std::num::NonZeroU32;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::memo::lock;
use super::{ExpansionId, Span, Symbol};

/// The last step on a token's way out of macros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expansion {
    pub(crate) name: Symbol,
    /// The token, or the parameter that it replaced, in the macro's definition. `None` if no file
    /// holds that.
    pub(crate) place: Option<Span>,
    /// For a token of an argument, where the whole argument starts and ends.
    pub(crate) argument: Option<(u32, u32)>,
    /// The expansion that produced the macro's name.
    pub(crate) parent: Option<ExpansionId>,
}

/// One "expanded from macro" note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroStep {
    pub name: &'static str,
    /// The span in the macro's definition.
    pub place: Span,
}

/// One translation unit's expansions, with unit-local ids.
///
/// Most are intermediate steps that no output token refers to, so they are not shared until the
/// unit is done.
#[derive(Default)]
pub(crate) struct DraftExpansions(Vec<Expansion>);

impl DraftExpansions {
    pub(crate) fn add(&mut self, expansion: Expansion) -> ExpansionId {
        self.0.push(expansion);
        id_at(self.0.len() - 1)
    }
}

#[derive(Default)]
pub(super) struct Expansions {
    ids: Mutex<FxHashMap<Expansion, ExpansionId>>,
    all: boxcar::Vec<Expansion>,
}

impl Expansions {
    /// Replaces draft ids with the session's.
    pub(super) fn adopt(
        &self,
        draft: &DraftExpansions,
        spans: &mut dyn Iterator<Item = &mut Span>,
    ) {
        let mut adopted: Vec<Option<ExpansionId>> = vec![None; draft.0.len()];
        let mut chain = Vec::new();
        let mut ids = lock(&self.ids);
        for span in spans.filter(|span| span.expansion.is_some()) {
            let mut next = span.expansion;
            while let Some(index) = next.map(index_of).filter(|&i| adopted[i].is_none()) {
                chain.push(index);
                next = draft.0[index].parent;
            }
            span.expansion = next.and_then(|id| adopted[index_of(id)]);
            while let Some(index) = chain.pop() {
                let step = Expansion {
                    parent: span.expansion,
                    ..draft.0[index]
                };
                span.expansion = Some(
                    *ids.entry(step)
                        .or_insert_with(|| id_at(self.all.push(step))),
                );
                adopted[index] = span.expansion;
            }
        }
    }

    pub(super) fn intern(&self, step: Expansion) -> ExpansionId {
        *(lock(&self.ids).entry(step)).or_insert_with(|| id_at(self.all.push(step)))
    }

    pub(super) fn get(&self, id: ExpansionId) -> Option<&Expansion> {
        self.all.get(index_of(id))
    }

    /// The expansions behind a span, innermost first.
    pub(super) fn of(&self, span: Span) -> impl Iterator<Item = &Expansion> {
        let get = |id: Option<ExpansionId>| self.get(id?);
        std::iter::successors(get(span.expansion), move |step| get(step.parent))
    }
}

fn id_at(index: usize) -> ExpansionId {
    ExpansionId(NonZeroU32::MIN.saturating_add(index as u32))
}

fn index_of(id: ExpansionId) -> usize {
    id.0.get() as usize - 1
}
