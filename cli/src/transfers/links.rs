//! The page's links to the source, and the listings that they lead to.

use std::collections::BTreeMap;
use std::fmt::Write;

use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_analyzer::transfers::Transfer;

use super::html::escaped;
use super::words;

/// How many lines of source are shown around each linked line.
const CONTEXT_LINES: u32 = 150;

/// The lines that the page points to, which it must therefore hold.
pub struct Links<'a> {
    pub sources: &'a Sources,
    /// The folder of the first plan's file, which links leave out. It ends in `/`, or is empty.
    folder: &'a str,
    /// In the order of their first link; each line with the marks that follow it.
    files: Vec<(FileId, BTreeMap<u32, String>)>,
}

impl<'a> Links<'a> {
    pub fn new(sources: &'a Sources, main_file: &'a str) -> Self {
        Links {
            sources,
            folder: main_file.trim_end_matches(|letter| letter != '/'),
            files: Vec::new(),
        }
    }

    fn line(&mut self, span: Span) -> (String, &mut String) {
        let known = self.files.iter().position(|(file, _)| *file == span.file);
        let number = known.unwrap_or_else(|| {
            self.files.push((span.file, BTreeMap::new()));
            self.files.len() - 1
        });
        let line = self.sources.file(span.file).line(span.start);
        (
            format!("#f{number}-{line}"),
            self.files[number].1.entry(line).or_default(),
        )
    }

    /// The value of an `href`.
    pub fn to(&mut self, span: Span) -> String {
        self.line(span).0
    }

    pub fn link(&mut self, span: Span) -> String {
        let place = words::place(self.sources, span);
        let place = escaped(place.strip_prefix(self.folder).unwrap_or(&place));
        format!("<a href=\"{}\">{place}</a>", self.to(span))
    }

    pub fn annotate(&mut self, transfer: &Transfer) {
        let class = transfer.waste.as_ref().map_or("", |_| " class=\"wasted\"");
        let text = escaped(&format!("{} {}", transfer.subject, words::brief(transfer)));
        let (mark, marks) = (
            format!("<mark{class}>{text}</mark>"),
            self.line(transfer.span).1,
        );
        if !marks.contains(&mark) {
            marks.push_str(&mark);
        }
    }

    pub fn listings(&self) -> String {
        let mut html = String::new();
        for (number, (file, linked)) in self.files.iter().enumerate() {
            let file = self.sources.file(*file);
            let _ = write!(html, "<h3>{}</h3>\n<pre>", escaped(file.name()));
            let (text, starts) = (file.text(), file.line_starts());
            let ends = starts.iter().skip(1).copied().chain([text.len() as u32]);
            for (line, (&start, end)) in (1u32..).zip(starts.iter().zip(ends)) {
                let around = line.saturating_sub(CONTEXT_LINES)..=line + CONTEXT_LINES;
                if start == end || linked.range(around).next().is_none() {
                    continue;
                }
                let code = escaped(text[start as usize..end as usize].trim_end());
                let marks = linked.get(&line).map_or("", String::as_str);
                let _ = write!(
                    html,
                    "<span id=\"f{number}-{line}\" data-line=\"{line}\">{code}{marks}</span>"
                );
            }
            html.push_str("</pre>\n");
        }
        html
    }
}
