//! What the registry knows of a rule.

use std::fmt;

use super::{Context, Finding, FixScope};

pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    /// The default level.
    pub level: Level,
    /// One sentence.
    pub summary: &'static str,
    pub fixable: bool,
    /// A finding's span is dead code, which an editor may fade.
    pub marks_unused: bool,
    /// The rules that take precedence, if a finding of theirs has a cause in common with one of
    /// this rule.
    pub(super) yields_to: &'static [&'static str],
    pub(super) fix_scope: Option<FixScope>,
    pub(super) manual: Manual,
    pub(super) check: fn(&Context) -> Vec<Finding>,
}

/// A rule's manual page. An example is a whole translation unit without the SYCL `#include`. A line
/// `// flags: ..` gives it options, and a line `// file: PATH` starts a header, after the unit.
pub(super) struct Manual {
    /// Markdown.
    pub text: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Group {
    Layout,
    Copies,
    Offsets,
    AddressSpaces,
    Misuse,
    Lifetimes,
    Kernels,
    Coverage,
    Suppressions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    Off,
    Warning,
    Error,
}

impl Group {
    pub const ALL: [Group; 9] = [
        Group::Layout,
        Group::Copies,
        Group::Offsets,
        Group::AddressSpaces,
        Group::Misuse,
        Group::Lifetimes,
        Group::Kernels,
        Group::Coverage,
        Group::Suppressions,
    ];

    /// The name used in flags and configuration files.
    pub fn name(self) -> &'static str {
        match self {
            Group::Layout => "layout",
            Group::Copies => "copies",
            Group::Offsets => "offsets",
            Group::AddressSpaces => "address-spaces",
            Group::Misuse => "misuse",
            Group::Lifetimes => "lifetimes",
            Group::Kernels => "kernels",
            Group::Coverage => "coverage",
            Group::Suppressions => "suppressions",
        }
    }

    pub fn find(name: &str) -> Option<Group> {
        Group::ALL.into_iter().find(|group| group.name() == name)
    }

    pub fn title(self) -> &'static str {
        match self {
            Group::Layout => "Layout and properties",
            Group::Copies => "Copies",
            Group::Offsets => "Offsets and sub-buffers",
            Group::AddressSpaces => "Address spaces",
            Group::Misuse => "Misuse",
            Group::Lifetimes => "USM lifetimes",
            Group::Kernels => "Inside kernels",
            Group::Coverage => "What was not checked",
            Group::Suppressions => "Suppressions",
        }
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Off => "off",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

impl Rule {
    /// Whether the rule reports bugs. No fix is safe for a buffer that such a rule blames.
    pub(super) fn finds_faults(&self) -> bool {
        self.group == Group::Misuse || self.level == Level::Error
    }

    pub(super) const fn new(
        name: &'static str,
        group: Group,
        level: Level,
        summary: &'static str,
        manual: Manual,
        check: fn(&Context) -> Vec<Finding>,
    ) -> Rule {
        Rule {
            name,
            group,
            level,
            summary,
            fixable: false,
            marks_unused: false,
            yields_to: &[],
            fix_scope: None,
            manual,
            check,
        }
    }

    pub(super) const fn yielding_to(mut self, rules: &'static [&'static str]) -> Rule {
        self.yields_to = rules;
        self
    }

    pub(super) const fn fixing(mut self, scope: FixScope) -> Rule {
        self.fixable = true;
        self.fix_scope = Some(scope);
        self
    }

    pub(super) const fn marking_unused(mut self) -> Rule {
        self.marks_unused = true;
        self
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
