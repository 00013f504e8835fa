//! The `rich` format: all places of a finding in one frame.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use ariadne::{Cache, Color, Config, Label, LabelAttach, Report, ReportKind, Source};
use syclcheck_analyzer::rules::Level;
use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_project::Finding;

use super::excerpt::{Excerpt, WIDEST_PART, split_line};
use super::{Region, Results, clang, fix_offer, headline, related};
use crate::output::{BOLD, printable, printable_char};

type Place = (FileId, Range<usize>);

pub fn render(results: &Results) -> String {
    let mut files = Files {
        sources: results.sources,
        loaded: HashMap::new(),
    };
    let render = |finding| {
        frame(finding, &mut files).unwrap_or_else(|| clang::full(finding, results.sources)) + "\n"
    };
    results.outcome.findings.iter().map(render).collect()
}

/// `None` where a line is too long to be shown whole.
fn frame(finding: &Finding, files: &mut Files) -> Option<String> {
    let (diagnostic, sources) = (&finding.diagnostic, files.sources);
    let color = if finding.level == Level::Error {
        Color::Red
    } else {
        Color::Yellow
    };
    let main = files.place(diagnostic.span)?;
    let mut labels = vec![(main.clone(), finding.rule.name.to_string(), color)];
    for note in related(finding, sources) {
        labels.push((
            files.place(note.span)?,
            printable(&note.message).into_owned(),
            Color::Cyan,
        ));
    }
    // In the order of the text, or the frame would open the file again for each step back.
    labels.sort_by_key(|((file, range), ..)| {
        (*file != main.0, sources.file(*file).name(), range.start)
    });
    let labels = labels
        .into_iter()
        .map(|(place, message, color)| Label::new(place).with_message(message).with_color(color));
    let mut report = Report::build(ReportKind::Custom(finding.level.name(), color), main)
        .with_config(Config::new().with_label_attach(LabelAttach::Start))
        .with_message(format!("{BOLD}{}{BOLD:#}", headline(finding)))
        .with_labels(labels);
    let mut advice: Vec<String> = diagnostic
        .help
        .iter()
        .map(|help| printable(help).into_owned())
        .collect();
    if let Some(fix) = &diagnostic.fix {
        advice.push(fix_offer(fix));
        advice.extend(Excerpt::after_fix(fix, sources).map(highlighted));
    }
    if !advice.is_empty() {
        report.set_help(advice.join("\n"));
    }
    let includes = finding
        .included_from
        .iter()
        .map(|&span| format!("included from {}", Region::new(span, sources)));
    let includes: Vec<String> = includes.rev().collect();
    if !includes.is_empty() {
        report.set_note(includes.join("\n"));
    }
    let mut text = Vec::new();
    report.finish().write(files, &mut text).ok()?;
    String::from_utf8(text).ok()
}

fn highlighted(Excerpt { text, marked, .. }: Excerpt) -> String {
    let green = anstyle::AnsiColor::Green.on_default();
    let (before, new, after) = (
        &text[..marked.start],
        &text[marked.clone()],
        &text[marked.end..],
    );
    format!("  {}{green}{new}{green:#}{after}", before.trim_start())
}

/// Each file's text with its unsafe characters replaced.
struct Files<'a> {
    sources: &'a Sources,
    loaded: HashMap<FileId, Source>,
}

impl Files<'_> {
    fn load(&mut self, id: FileId) -> &Source {
        let safe = |character| {
            if matches!(character, '\n' | '\r') {
                character
            } else {
                printable_char(character)
            }
        };
        let text = self.sources.file(id).text();
        self.loaded
            .entry(id)
            .or_insert_with(|| Source::from(text.chars().map(safe).collect::<String>()))
    }

    /// The span's part of its first line, in characters.
    fn place(&mut self, span: Span) -> Option<Place> {
        let (line, parts) = split_line(span, self.sources);
        let [before, marked, after] = parts.map(|part| part.chars().count());
        let start = self.load(span.file).line(line - 1)?.offset() + before;
        (before + marked + after <= 2 * WIDEST_PART).then_some((span.file, start..start + marked))
    }
}

impl Cache<FileId> for Files<'_> {
    type Storage = String;

    fn fetch(&mut self, id: &FileId) -> Result<&Source, impl fmt::Debug> {
        Ok::<_, ()>(self.load(*id))
    }

    fn display<'a>(&self, id: &'a FileId) -> Option<impl fmt::Display + 'a> {
        Some(printable(self.sources.file(*id).name()).into_owned())
    }
}
