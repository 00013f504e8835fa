//! The `clang` and `short` formats, which editors and build tools already parse.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{Ansi, Color, ColorSpec};
use codespan_reporting::term::{Chars, Config, Renderer, ShortDiagnostic, Styles, StylesWriter};
use syclcheck_analyzer::rules::Level;
use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_project::Finding;

use super::excerpt::Excerpt;
use super::{Region, fix_offer, headline, related};
use crate::output::printable;

/// The width of a line number.
const GUTTER: usize = 5;

pub fn short(finding: &Finding, sources: &Sources) -> String {
    let mut text = Vec::new();
    draw(&mut text, |out| {
        header(
            out,
            finding.diagnostic.span,
            severity(finding),
            &headline(finding),
            sources,
        )
    });
    String::from_utf8_lossy(&text).into_owned()
}

pub fn full(finding: &Finding, sources: &Sources) -> String {
    let diagnostic = &finding.diagnostic;
    let mut text = Vec::new();
    for &include in &finding.included_from {
        let Region { file, line, .. } = Region::new(include, sources);
        let _ = writeln!(text, "In file included from {}:{line}:", printable(file));
    }
    draw(&mut text, |out| {
        let place = |out: &mut Renderer, span, severity, message: &str| {
            header(out, span, severity, message, sources)?;
            snippet(
                out,
                &Excerpt::new(span, sources),
                severity,
                LabelStyle::Primary,
            )
        };
        place(out, diagnostic.span, severity(finding), &headline(finding))?;
        if let Some(help) = &diagnostic.help {
            out.render_snippet_note(GUTTER, &format!("help: {}", printable(help)))?;
        }
        if let Some(fix) = &diagnostic.fix {
            out.render_snippet_note(GUTTER, &fix_offer(fix))?;
            if let Some(fixed) = Excerpt::after_fix(fix, sources) {
                snippet(out, &fixed, Severity::Help, LabelStyle::Secondary)?;
            }
        }
        for note in related(finding, sources) {
            place(out, note.span, Severity::Note, &printable(&note.message))?;
        }
        Ok(())
    });
    String::from_utf8_lossy(&text).into_owned()
}

fn draw(text: &mut Vec<u8>, parts: impl FnOnce(&mut Renderer) -> Result<(), Error>) {
    let config = Config {
        chars: Chars {
            single_secondary_caret: '+',
            ..Chars::ascii()
        },
        ..Config::default()
    };
    let styles = Styles {
        secondary_label: ColorSpec::new().set_fg(Some(Color::Green)).clone(),
        ..Styles::default()
    };
    let mut writer = StylesWriter::new(Ansi::new(text), &styles);
    // Only the writer could fail, and memory doesn't.
    let _ = parts(&mut Renderer::new(&mut writer, &config));
}

fn severity(finding: &Finding) -> Severity {
    match finding.level {
        Level::Error => Severity::Error,
        _ => Severity::Warning,
    }
}

fn header(
    out: &mut Renderer,
    span: Span,
    severity: Severity,
    message: &str,
    sources: &Sources,
) -> Result<(), Error> {
    let label = Label::primary(span.file, span.start as usize..span.end as usize);
    let diagnostic = Diagnostic::new(severity)
        .with_message(message)
        .with_label(label);
    ShortDiagnostic::new(&diagnostic, false).render(&SessionFiles(sources), out)
}

fn snippet(
    out: &mut Renderer,
    excerpt: &Excerpt,
    severity: Severity,
    style: LabelStyle,
) -> Result<(), Error> {
    let gutter = GUTTER.max(excerpt.line.to_string().len());
    let labels = [(style, excerpt.marked.clone(), "")];
    out.render_snippet_source(
        gutter,
        excerpt.line,
        &excerpt.text,
        severity,
        &labels,
        0,
        &[],
    )
}

struct SessionFiles<'a>(&'a Sources);

impl<'a> Files<'a> for SessionFiles<'_> {
    type FileId = FileId;
    type Name = Cow<'a, str>;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<Self::Name, Error> {
        Ok(printable(self.0.file(id).name()))
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(self.0.file(id).text())
    }

    fn line_index(&'a self, id: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.0.file(id).position(offset as u32).line as usize - 1)
    }

    fn line_range(&'a self, id: FileId, index: usize) -> Result<Range<usize>, Error> {
        let file = self.0.file(id);
        let start = |index: usize| {
            file.line_starts()
                .get(index)
                .map_or(file.text().len(), |&at| at as usize)
        };
        Ok(start(index)..start(index + 1))
    }
}
