//! The `NOLINT` directives of one file.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use globset::{Glob, GlobMatcher};
use rustc_hash::FxHashMap;
use syclcheck_analyzer::preprocess::comments;
use syclcheck_analyzer::rules::{self, Rule};
use syclcheck_analyzer::source::SourceFile;

const KEYWORD: &str = "NOLINT";

/// The text of one directive.
#[derive(Clone)]
pub(super) struct Marker {
    pub comment: Range<usize>,
    /// The range from the keyword to the closing parenthesis.
    pub range: Range<usize>,
    /// `None` for a bare `NOLINT`, which silences every rule.
    pub names: Option<Vec<Range<usize>>>,
    /// The names of the rules that the directive silences.
    rules: Rc<[&'static str]>,
}

pub(super) struct Directive {
    pub marker: Marker,
    /// The `NOLINTEND` of a `NOLINTBEGIN`.
    pub end: Option<Marker>,
    /// The lines that the directive silences, or why it silences none.
    pub lines: Result<RangeInclusive<u32>, &'static str>,
}

pub(super) fn directives(file: &SourceFile) -> Vec<Directive> {
    let text = file.text();
    if !text.contains(KEYWORD) {
        return Vec::new();
    }
    let mut found: Vec<Directive> = Vec::new();
    // The open blocks, by their names: as in clang-tidy, an end repeats those of its beginning.
    let mut open: FxHashMap<Vec<&str>, Vec<usize>> = FxHashMap::default();
    let line_of = |marker: &Marker| file.line(marker.range.start as u32);
    for (suffix, marker) in markers(text) {
        let line = line_of(&marker);
        let names = || {
            marker
                .names
                .iter()
                .flatten()
                .map(|name| &text[name.clone()])
                .collect()
        };
        let lines = match suffix {
            "" => Ok(line..=line),
            "NEXTLINE" => Ok(line + 1..=line + 1),
            "BEGIN" => {
                open.entry(names()).or_default().push(found.len());
                Err("no `NOLINTEND` with the same names follows it")
            }
            "END" => match open.get_mut(&names()).and_then(Vec::pop) {
                Some(index) => {
                    let begin = &mut found[index];
                    begin.lines = Ok(line_of(&begin.marker)..=line);
                    begin.end = Some(marker);
                    continue;
                }
                None => Err("no `NOLINTBEGIN` with the same names comes before it"),
            },
            _ => continue,
        };
        found.push(Directive {
            marker,
            end: None,
            lines,
        });
    }
    found
}

/// Each marker, with the letters that follow its keyword.
fn markers(text: &str) -> Vec<(&str, Marker)> {
    let mut found = Vec::new();
    // A file repeats a few lists many times, and compiling a pattern is slow.
    let mut rules_by_list = FxHashMap::default();
    for comment in comments(text) {
        let mut at = comment.start;
        while let Some(offset) = text[at..comment.end].find(KEYWORD) {
            let start = at + offset;
            let rest = &text[start + KEYWORD.len()..comment.end];
            let (suffix, rest) =
                rest.split_at(rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
            at = comment.end - rest.len();
            let mut names = None;
            if let Some(list) = rest.strip_prefix('(') {
                // A list that is not closed names nothing, and so silences nothing.
                let length = list.find([')', '\n', '\r']).unwrap_or(list.len());
                let is_closed = list[length..].starts_with(')');
                names = Some(if is_closed {
                    name_ranges(&list[..length], at + 1)
                } else {
                    Vec::new()
                });
                at += 1 + length + usize::from(is_closed);
            }
            let list = names.as_ref().map(|names: &Vec<Range<usize>>| {
                Vec::from_iter(names.iter().map(|name| &text[name.clone()]))
            });
            let rules = rules_by_list
                .entry(list)
                .or_insert_with_key(|list| silenced_rules(list.as_deref()));
            found.push((
                suffix,
                Marker {
                    comment: comment.clone(),
                    range: start..at,
                    names,
                    rules: Rc::clone(rules),
                },
            ));
        }
    }
    found
}

fn name_ranges(list: &str, mut at: usize) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for name in list.split(',') {
        let start = at + name.len() - name.trim_start().len();
        ranges.push(start..start + name.trim().len());
        at += name.len() + 1;
    }
    ranges
}

impl Marker {
    pub fn covers(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule.name)
    }
}

/// As in clang-tidy, the last name that matches decides, and `-name` removes a rule again.
fn silenced_rules(names: Option<&[&str]>) -> Rc<[&'static str]> {
    let mut silenced = Vec::from_iter(rules::all().iter().map(|rule| (rule, names.is_none())));
    for &name in names.unwrap_or_default() {
        let pattern = name.strip_prefix('-').unwrap_or(name);
        let glob = glob(pattern);
        for (rule, is_silenced) in &mut silenced {
            let is_named = [rule.name, rule.group.name()].contains(&pattern);
            if is_named || glob.as_ref().is_some_and(|glob| glob.is_match(rule.name)) {
                *is_silenced = pattern == name;
            }
        }
    }
    silenced.retain(|&(_, is_silenced)| is_silenced);
    silenced.iter().map(|(rule, _)| rule.name).collect()
}

/// `None` for a plain name, and for a pattern that no rule's name can fit. Only `*` is special.
fn glob(pattern: &str) -> Option<GlobMatcher> {
    const LONGEST: usize = 128;
    let is_in_a_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    let can_fit = pattern
        .bytes()
        .all(|byte| is_in_a_name(byte) || byte == b'*');
    let is_glob = can_fit && pattern.contains('*') && pattern.len() <= LONGEST;
    Some(is_glob.then(|| Glob::new(pattern))?.ok()?.compile_matcher())
}
