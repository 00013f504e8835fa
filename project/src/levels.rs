//! Which level a rule has, after the configuration and the `-W` flags.

use std::str::FromStr;

use serde::Deserialize;
use syclcheck_analyzer::rules::{self, Group, Level, Rule};

use crate::unknown_name;

const SETS: [(&str, Selector); 3] = [
    ("everything", Selector::Everything),
    ("all", Selector::OnByDefault),
    ("extra", Selector::OffByDefault),
];

/// A rule, a group, or all rules. The more specific sorts later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Selector {
    Everything,
    OnByDefault,
    OffByDefault,
    Group(Group),
    /// A rule, by its index in the registry.
    Rule(usize),
}

impl Selector {
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        let rules = rules::all().iter().map(|rule| rule.name);
        (rules.chain(Group::ALL.map(Group::name))).chain(SETS.map(|(name, _)| name))
    }

    pub(crate) fn holds(self, rule: &Rule) -> bool {
        match self {
            Selector::Everything => true,
            Selector::OnByDefault => rule.level != Level::Off,
            Selector::OffByDefault => rule.level == Level::Off,
            Selector::Group(group) => rule.group == group,
            Selector::Rule(index) => rules::all()[index].name == rule.name,
        }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let rule = rules::all().iter().position(|rule| rule.name == name);
        let group = Group::find(name);
        let set = SETS.iter().find(|(own, _)| *own == name);
        (rule.map(Selector::Rule))
            .or(group.map(Selector::Group))
            .or(set.map(|&(_, selector)| selector))
            .ok_or_else(|| unknown_name("rule", name, Selector::names()))
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// A `-W` flag or `-w`, with Clang's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningFlag {
    Enable(Selector),
    Disable(Selector),
    Error(Selector),
    NoError(Selector),
    /// `-Werror` and `-Wno-error`.
    AllErrors(bool),
    /// `-w`.
    NoWarnings,
}

/// Parses what follows `-W`.
impl FromStr for WarningFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(name) = text.strip_prefix("error=") {
            return name.parse().map(WarningFlag::Error);
        }
        if let Some(name) = text.strip_prefix("no-error=") {
            return name.parse().map(WarningFlag::NoError);
        }
        match (text, text.parse(), text.strip_prefix("no-")) {
            ("error", ..) => Ok(WarningFlag::AllErrors(true)),
            ("no-error", ..) => Ok(WarningFlag::AllErrors(false)),
            // Some rules' own names start with `no-`.
            (_, Err(_), Some(name)) => name.parse().map(WarningFlag::Disable),
            (_, selector, _) => selector.map(WarningFlag::Enable),
        }
    }
}

/// The level of `rule`, which the configuration gave as `configured`.
pub(crate) fn level_of(
    rule: &Rule,
    configured: Level,
    mut all_errors: bool,
    flags: &[WarningFlag],
) -> Level {
    let mut enabled = configured != Level::Off;
    let mut is_error = None;
    let mut no_warnings = false;
    for flag in flags {
        match *flag {
            WarningFlag::Enable(rules) if rules.holds(rule) => enabled = true,
            WarningFlag::Disable(rules) if rules.holds(rule) => enabled = false,
            WarningFlag::Error(rules) if rules.holds(rule) => {
                (enabled, is_error) = (true, Some(true))
            }
            WarningFlag::NoError(rules) if rules.holds(rule) => is_error = Some(false),
            WarningFlag::AllErrors(on) => all_errors = on,
            WarningFlag::NoWarnings => no_warnings = true,
            _ => {}
        }
    }
    let own_level = match configured {
        Level::Off => rule.level,
        level => level,
    };
    match is_error.unwrap_or(own_level == Level::Error || all_errors) {
        _ if !enabled => Level::Off,
        // As in Clang, `-w` also drops a warning that a flag made an error.
        true if own_level == Level::Error || !no_warnings => Level::Error,
        _ if no_warnings => Level::Off,
        _ => Level::Warning,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn level(rule: &str, flags: &str) -> Level {
        let rule = rules::find(rule).unwrap();
        let flags: Vec<_> = (flags.split_whitespace())
            .map(|flag| {
                flag.strip_prefix("-W")
                    .map_or(Ok(WarningFlag::NoWarnings), str::parse)
            })
            .map(Result::unwrap)
            .collect();
        level_of(rule, rule.level, false, &flags)
    }

    #[test]
    fn flags_mean_what_they_do_in_clang() {
        use Level::{Error, Off, Warning};
        for (rule, flags, expected) in [
            ("unused-buffer", "", Warning),
            ("unused-buffer", "-Wno-unused-buffer", Off),
            ("unused-buffer", "-Wno-copies -Wunused-buffer", Warning),
            ("unused-buffer", "-Wunused-buffer -Wno-copies", Off),
            ("unused-buffer", "-Wno-everything", Off),
            ("unused-buffer", "-Werror", Error),
            ("unused-buffer", "-Werror -Wno-error", Warning),
            ("unused-buffer", "-Wno-error=copies -Werror", Warning),
            ("unused-buffer", "-Wno-copies -Werror=unused-buffer", Error),
            ("unused-buffer", "-w", Off),
            ("unused-buffer", "-w -Werror", Off),
            ("unused-buffer", "-Wno-everything -Wall", Warning),
            ("unused-buffer", "-Wno-all -Wextra", Off),
            ("no-offset-violation", "-Wall -Wextra", Error),
            ("zero-offset-argument", "-Wall", Off),
            ("zero-offset-argument", "-Wall -Wextra", Warning),
            ("zero-offset-argument", "-Werror", Off),
            (
                "zero-offset-argument",
                "-Wno-error=zero-offset-argument",
                Off,
            ),
            ("zero-offset-argument", "-Wzero-offset-argument", Warning),
            ("zero-offset-argument", "-Woffsets -Werror", Error),
            ("no-offset-violation", "-w", Error),
            ("no-offset-violation", "-Wno-offset-violation", Error),
            ("no-offset-violation", "-Wno-no-offset-violation", Off),
            (
                "no-offset-violation",
                "-Wno-error=no-offset-violation",
                Warning,
            ),
        ] {
            assert_eq!(level(rule, flags), expected, "{rule} with {flags}");
        }
    }

    #[test]
    fn a_misspelled_rule_gets_the_nearest_name() {
        let error = "no-unused-bufer".parse::<WarningFlag>().unwrap_err();
        assert_eq!(
            error,
            "unknown rule `unused-bufer`; the nearest is `unused-buffer`"
        );
    }
}
