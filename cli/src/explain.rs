//! `syclcheck explain`.

use std::fmt::Write;

use syclcheck_analyzer::rules::{self, Group};
use syclcheck_project::{Error, unknown_name};

use crate::Status;
use crate::output::{self, BOLD};

pub fn run(name: Option<&str>) -> Result<Status, Error> {
    let text = match name {
        None => list(&Group::ALL),
        Some(name) => page(name)?,
    };
    output::print_styled(&text)?;
    Ok(Status::Clean)
}

fn page(name: &str) -> Result<String, Error> {
    if let Some(rule) = rules::find(name) {
        return Ok(rule
            .page()
            .lines()
            .map(
                |line| match line.starts_with("# ") || line.starts_with("## ") {
                    true => format!("{BOLD}{line}{BOLD:#}\n"),
                    false => format!("{line}\n"),
                },
            )
            .collect());
    }
    let group = Group::find(name);
    group.map(|group| list(&[group])).ok_or_else(|| {
        let names = rules::all().iter().map(|rule| rule.name);
        Error::new(unknown_name(
            "rule",
            name,
            names.chain(Group::ALL.map(Group::name)),
        ))
    })
}

fn list(groups: &[Group]) -> String {
    let width = rules::all()
        .iter()
        .map(|rule| rule.name.len())
        .max()
        .unwrap_or(0);
    let mut text = String::new();
    for &group in groups {
        let _ = writeln!(text, "{BOLD}{} ({}){BOLD:#}", group.title(), group.name());
        for rule in rules::all().iter().filter(|rule| rule.group == group) {
            let (level, fix) = (rule.level.name(), if rule.fixable { "fix" } else { "" });
            let _ = writeln!(
                text,
                "  {:width$}  {level:7}  {fix:3}  {}",
                rule.name, rule.summary
            );
        }
        text.push('\n');
    }
    text + "`syclcheck explain RULE` prints a rule's page.\n"
}
