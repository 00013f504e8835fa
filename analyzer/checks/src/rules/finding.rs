//! What a rule says about one object of the graph.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::{AccessorId, BufferId, CommandId, Site};

use super::Cure;
use crate::Label;
use crate::order::Saving;

/// The most labels for further occurrences of the same bug.
pub(super) const MAX_LABELS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub site: Site,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub causes: Vec<Cause>,
    pub cure: Option<Cure>,
    /// The fix may change what the program computes, even if its builder considers it safe.
    pub risky: bool,
    /// Only some run-time sizes trigger the bug.
    pub is_conditional: bool,
}

/// What a finding blames. A rule yields to another only if their findings have a cause in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    /// A copy that the finding would save.
    Copy(Saving),
    Buffer(BufferId),
    Accessor(AccessorId),
    Command(CommandId),
    /// The copy repeats another. No rule yields on this cause.
    Repetition,
    /// Every finding has its own main span as a cause.
    Place(Span),
    /// Every finding of the layout group has this cause.
    Library,
}

impl Finding {
    pub fn new(site: &Site, message: impl Into<String>) -> Finding {
        Finding {
            site: site.clone(),
            message: message.into(),
            labels: Vec::new(),
            help: None,
            causes: vec![Cause::Place(site.span)],
            cure: None,
            risky: false,
            is_conditional: false,
        }
    }

    /// A finding with no call stack.
    pub fn at(span: Span, message: impl Into<String>) -> Finding {
        Finding::new(
            &Site {
                span,
                ..Site::default()
            },
            message,
        )
    }

    /// The labels of all findings at one source location are shown together, so each must make
    /// sense alone.
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Finding {
        if span != self.site.span && span != Span::default() {
            let message = message.into();
            self.labels.push(Label { message, span });
        }
        self
    }

    /// Labels the other sites that have the same bug, for the same cause.
    pub fn also_at<'a>(mut self, sites: impl IntoIterator<Item = &'a Site>) -> Finding {
        for site in sites {
            let known = self.labels.iter().any(|label| label.span == site.span);
            if !known && self.labels.len() < MAX_LABELS {
                self = self.label(site.span, "and here");
            }
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Finding {
        self.help = Some(help.into());
        self
    }

    pub fn blaming(mut self, cause: Cause) -> Finding {
        self.causes.push(cause);
        self
    }

    pub fn cure(mut self, cure: Cure) -> Finding {
        self.cure = Some(cure);
        self
    }

    pub fn risky_cure(self, cure: Cure) -> Finding {
        self.cure(cure).risky_if(true)
    }

    pub fn risky_if(mut self, risky: bool) -> Finding {
        self.risky = risky;
        self
    }

    pub fn conditional_if(mut self, is_conditional: bool) -> Finding {
        self.is_conditional = is_conditional;
        self
    }

    /// The calls that led to the finding, innermost first.
    pub fn trace(&self) -> Vec<Label> {
        let calls = self.site.calls().map(|call| Label {
            message: match call.is_template {
                true => format!("in the instantiation of `{}`, called here", call.callee),
                false => format!("in `{}`, called here", call.callee),
            },
            span: call.site.span,
        });
        calls.collect()
    }
}

/// Groups values by key: each key with its first value and the rest, in order of first appearance.
pub(super) fn grouped<K: Copy + Eq + Hash, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> Vec<(K, V, Vec<V>)> {
    let mut groups: Vec<(K, V, Vec<V>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (key, value) in pairs {
        let position = *positions.entry(key).or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, _, others)) => others.push(value),
            None => groups.push((key, value, Vec::new())),
        }
    }
    groups
}
