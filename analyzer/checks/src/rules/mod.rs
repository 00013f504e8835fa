//! The rules, which read the program graph and nothing of syntax trees or files.

mod address_spaces;
mod context;
mod copies;
mod finding;
mod fixes;
mod geometry;
mod kernels;
mod layout;
mod lifetimes;
mod misuse;
mod offsets;
mod pages;
mod reach;
mod reached;
mod rule;
mod settle;
mod sizes;
mod surroundings;
pub mod unchecked_command;
mod unchecked_file;
mod unused_suppression;
mod words;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_graph::Skipped;

use crate::Diagnostic;
use finding::{Cause, Finding, grouped};
use fixes::{Cure, FixScope};
use rule::Manual;

pub use context::Context;
pub(crate) use copies::savings;
pub use kernels::read_kernel_code;
pub use layout::duplicate_kernel_name;
pub use pages::index_page;
pub use rule::{Group, Level, Rule};
pub use unchecked_file::RULE as UNCHECKED_FILE;
pub(crate) use words::location_name;

/// Every rule, group by group.
pub fn all() -> &'static [&'static Rule] {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        [
            layout::RULES,
            copies::RULES,
            offsets::RULES,
            address_spaces::RULES,
            misuse::RULES,
            lifetimes::RULES,
            kernels::RULES,
            &[&UNCHECKED_FILE, &unchecked_command::RULE],
            &[&unused_suppression::RULE],
        ]
        .concat()
    });
    &ALL
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().iter().copied().find(|rule| rule.name == name)
}

pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    /// The source locations where this unit vetoes a rule's fix.
    pub vetoes: Vec<(&'static str, Span)>,
    /// The definitions of functions with unknown callers. Some fix is unsafe only because these
    /// have no run with unknown arguments.
    pub open_functions: Vec<Span>,
}

/// The findings of the wanted rules, and of those that they yield to.
///
/// A rule that a limit has cut off adds a note to `skipped`, once for each run.
pub fn check(
    cx: &Context,
    is_wanted: impl Fn(&str) -> bool,
    skipped: &mut Vec<Skipped>,
) -> Checked {
    // Only the device pass can veto a fix in code that the host never sees.
    let edits_kernels = |rule: &Rule| matches!(rule.fix_scope, Some(FixScope::Accesses));
    let is_idle = |rule: &Rule| cx.options.idle_rules.contains(&rule.name);
    let wanted = || {
        all()
            .iter()
            .filter(|rule| is_wanted(rule.name) || edits_kernels(rule))
    };
    let needed: FxHashSet<&str> = (wanted().filter(|rule| !is_idle(rule)))
        .flat_map(|rule| rule.yields_to.iter().copied().chain([rule.name]))
        .collect();
    let mut run = |&rule: &&'static Rule| {
        let findings = (rule.check)(cx);
        let cutoffs = cx.orders.iter().filter_map(|order| order.cutoffs.take());
        skipped.extend(cutoffs.map(|(limit, span)| limit.note(&format!("`{}`", rule.name), span)));
        (rule, findings)
    };
    let needed_rules = all().iter().filter(|rule| needed.contains(rule.name));
    let mut found = Vec::from_iter(needed_rules.map(&mut run));
    // A bug makes a fix unsafe even if its rule is off.
    if (found.iter().flat_map(|(_, findings)| findings)).any(|it| it.cure.is_some()) {
        let others = wanted().filter(|rule| rule.finds_faults() && !needed.contains(rule.name));
        found.extend(others.map(run));
    }
    settle::settle(cx, found)
}
