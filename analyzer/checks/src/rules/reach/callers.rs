//! Whether the runs show every way in which a source location can be reached.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::{DefinitionKind, Function, Symbol};
use syclcheck_front::source::Span;
use syclcheck_graph::{Call, Event};

use super::{DefinitionId, Definitions};
use crate::order::Order;
use crate::rules::Context;

/// The calls that the runs have followed, and the functions that they start from.
pub(in crate::rules) struct Calls {
    /// The sorted spans of the followed calls, keyed by the callee's name.
    followed: FxHashMap<Symbol, Vec<Span>>,
    /// The functions with a run that represents every caller.
    roots: FxHashMap<DefinitionId, Root>,
    has_main: bool,
    called_elsewhere: FxHashSet<Symbol>,
}

enum Root {
    /// The run is the function's only one, so the findings come from it.
    Only,
    /// An extra run with unknown types may miss code that real calls reach, so it counts only for
    /// these locations.
    Repeated(FxHashSet<Span>),
}

/// The callers that lead to one source location.
#[derive(Default)]
pub(in crate::rules) struct Callers {
    /// The function that contains the location, and all that call it, directly or not.
    pub functions: FxHashSet<DefinitionId>,
    /// The functions among those with unknown callers. A run with unknown arguments would represent
    /// such callers.
    pub open: Vec<Span>,
    /// The location may be reached in a way that no run can represent.
    pub is_unknown: bool,
}

impl Calls {
    pub fn new(cx: &Context) -> Calls {
        let mut followed: FxHashMap<Symbol, Vec<Span>> = FxHashMap::default();
        let (mut seen, mut recursive) = (FxHashSet::default(), FxHashSet::default());
        for (_, site) in &cx.reached.events {
            let calls = std::iter::successors(site.call.as_ref(), |call| call.site.call.as_ref());
            for call in calls.take_while(|call| seen.insert(Rc::as_ptr(call))) {
                let name = callee_name(call);
                followed.entry(name).or_default().push(call.site.span);
                if call.site.calls().any(|outer| outer.callee == call.callee) {
                    recursive.insert(name);
                }
            }
        }
        // Recursion is followed only to a limited depth.
        followed.retain(|name, _| !recursive.contains(name));
        for spans in followed.values_mut() {
            spans.iter_mut().for_each(|span| span.expansion = None);
            spans.sort();
            spans.dedup();
        }
        let all = &cx.definitions;
        let mut roots: FxHashMap<DefinitionId, Root> = FxHashMap::default();
        for order in &cx.orders {
            let Some((id, function)) = function_at(all, order.run.span) else {
                continue;
            };
            // If something names a template, its run may be that of one explicit instantiation.
            let is_unnamed =
                || (all.get(id).names.iter()).all(|&name| all.mentions(name).is_empty());
            if order.run.repeats_function {
                roots.insert(id, Root::Repeated(places_made(order)));
            } else if !(function.is_template || function.is_in_class_template) || is_unnamed() {
                roots.insert(id, Root::Only);
            }
        }
        Calls {
            followed,
            roots,
            has_main: cx.graph.runs.iter().any(|run| run.is_main),
            called_elsewhere: cx.graph.coverage.called_elsewhere.clone(),
        }
    }

    /// `lambda_calls` takes a location and the start of its function, and returns the calls of the
    /// lambdas in between, if those are known.
    pub fn leading_to(
        &self,
        target: Span,
        all: &Definitions,
        mut lambda_calls: impl FnMut(Span, u32) -> Option<Vec<Span>>,
    ) -> Callers {
        let mut callers = Callers::default();
        let (mut places, mut seen) = (vec![target], FxHashSet::default());
        while let Some(place) = places.pop().filter(|_| !callers.is_unknown) {
            if !seen.insert(place) {
                continue;
            }
            let holder = function_at(all, place);
            let calls = holder.and_then(|(id, _)| lambda_calls(place, all.get(id).bytes.start));
            let (Some((id, function)), Some(calls)) = (holder, calls) else {
                callers.is_unknown = true;
                continue;
            };
            places.extend(calls);
            if !callers.functions.insert(id) {
                continue;
            }
            if let Some(root) = self.roots.get(&id) {
                callers.is_unknown |=
                    matches!(root, Root::Repeated(made) if !made.contains(&target));
                continue;
            }
            match self.all_calls(id, function, all) {
                Some(calls) => places.extend(calls),
                None if function.is_in_class_template => callers.is_unknown = true,
                None => callers
                    .open
                    .push(all.by_file[&id.0].span(&all.get(id).bytes)),
            }
        }
        callers
    }

    /// The calls of a function, if they are all in this unit and all were followed.
    fn all_calls(
        &self,
        id: DefinitionId,
        function: Function,
        all: &Definitions,
    ) -> Option<Vec<Span>> {
        let names = &all.get(id).names;
        // Any file may call what a header declares, and so may the users of a library.
        let is_declared_elsewhere =
            |&name: &Symbol| all.named(name).iter().any(|other| other.0 != id.0);
        let has_other_users =
            !self.has_main || names.iter().any(|it| self.called_elsewhere.contains(it));
        let is_exported =
            !function.is_private && has_other_users || names.iter().any(is_declared_elsewhere);
        // Each unit that includes a header runs its functions, and so can veto their fixes. That
        // doesn't hold for templates.
        let is_shared_template = id.0 != all.files.first()?.file
            && (function.is_template || function.is_in_class_template);
        if function.is_virtual || is_exported || is_shared_template {
            return None;
        }
        let mut calls = Vec::new();
        for &name in names {
            let (mut open, mut macros) = (all.mentions(name).to_vec(), FxHashSet::default());
            let mut taken = FxHashSet::default();
            while let Some(mention) = open.pop() {
                match all.around(mention).next().map(|it| all.get(it)) {
                    Some(holder) if holder.kind == DefinitionKind::Macro => {
                        let names = holder.names.iter().filter(|&&it| macros.insert(it));
                        open.extend(names.flat_map(|&it| all.mentions(it)));
                    }
                    // A second mention within one call is an argument of it.
                    _ if taken.insert(self.call_at(name, mention)?) => calls.push(mention),
                    _ => return None,
                }
            }
        }
        (!calls.is_empty()).then_some(calls)
    }

    /// The followed call of this name that contains the mention, if any.
    fn call_at(&self, name: Symbol, mention: Span) -> Option<Span> {
        let calls = self.followed.get(&name)?;
        let later =
            calls.partition_point(|it| (it.file, it.start) <= (mention.file, mention.start));
        let call = calls[later.checked_sub(1)?];
        (call.file == mention.file && mention.end <= call.end).then_some(call)
    }
}

fn function_at(all: &Definitions, place: Span) -> Option<(DefinitionId, Function)> {
    let id = all.around(place).next()?;
    match all.get(id).kind {
        DefinitionKind::Function(function) => Some((id, function)),
        _ => None,
    }
}

/// The callee's name without its template arguments.
fn callee_name(call: &Call) -> Symbol {
    call.callee.split('<').next().unwrap_or_default().into()
}

/// Where the run creates a buffer or an accessor. Empty if unseen code may create some too.
fn places_made(order: &Order) -> FxHashSet<Span> {
    let mut places = FxHashSet::default();
    for point in 0..order.outline.len() {
        let span = match *order.outline.event(point) {
            Event::CreateBuffer(id) => order.graph[id].site.span,
            Event::CreateAccessor(id) => order.graph[id].site.span,
            Event::UnseenWork => return FxHashSet::default(),
            _ => continue,
        };
        places.insert(Span {
            expansion: None,
            ..span
        });
    }
    places
}
