//! Hovers on accessors, buffers, USM and kernels, and on what was not analysed.

use std::ops::Range;

use lsp_types::{Hover, HoverContents, HoverParams};
use syclcheck_analyzer::insights::{AccessorInsight, AllocationInsight, BufferInsight, Insights};
use syclcheck_analyzer::source::Span;
use syclcheck_analyzer::transfers::Amount;

use super::{copies, distinct, kernels};
use crate::check::{Checked, offsets};

/// A template may have many instantiations, and a buffer many copies.
const MAX_VARIANTS: usize = 4;
const MAX_COPIES: usize = 20;

/// The text that a description is about, and the description.
type Candidate = (Range<usize>, String);

struct Cursor<'a> {
    checked: &'a Checked,
    offset: usize,
    word: Range<usize>,
}

pub fn hover(checked: &Checked, params: &HoverParams) -> Option<Hover> {
    let text = checked.text();
    let offset = text.offset(params.text_document_position_params.position);
    let cursor = Cursor {
        checked,
        offset,
        word: text.word(offset),
    };
    let mut candidates = kernels::descriptions(checked, offset);
    for report in checked.reports() {
        candidates.extend(cursor.objects(&report.insights));
    }
    if candidates.is_empty() {
        candidates.extend(cursor.skipped());
    }
    let ranges = candidates.iter().map(|(range, _)| range);
    let innermost = ranges.min_by_key(|range| range.len())?.clone();
    candidates.retain(|(range, _)| *range == innermost);
    let mut variants = distinct(candidates.into_iter().map(|(_, text)| text));
    shorten(&mut variants, MAX_VARIANTS);
    let markup = checked.subject.client.markup;
    Some(Hover {
        contents: HoverContents::Markup(markup.content(variants.join(markup.separator()))),
        range: Some(text.range(innermost)),
    })
}

impl Cursor<'_> {
    fn objects(&self, insights: &Insights) -> Vec<Candidate> {
        let accessors = insights.accessors.iter().filter_map(|it| {
            let range = self.on_object(it.name.as_deref(), it.span, it.statement, &it.uses)?;
            Some((range, accessor(self.checked, it, insights)))
        });
        let buffers = insights.buffers.iter().filter_map(|it| {
            let range = self.on_object(it.name.as_deref(), it.span, it.statement, &it.uses)?;
            Some((range, buffer(self.checked, it, insights)))
        });
        let allocations = insights.allocations.iter().filter_map(|it| {
            let range = self.on_allocation(it)?;
            Some((range, allocation(self.checked, it, insights)))
        });
        accessors.chain(buffers).chain(allocations).collect()
    }

    /// A hover shows an allocation on the call that allocates it, and on its name before that call
    /// or in a use.
    fn on_allocation(&self, allocation: &AllocationInsight) -> Option<Range<usize>> {
        let (text, made) = (self.checked.text().as_str(), offsets(allocation.span));
        let is_name = allocation.name.as_deref() == Some(&text[self.word.clone()]);
        let is_assigned = self.checked.holds(allocation.span)
            && (text.get(self.word.end..made.start)).is_some_and(|gap| !gap.contains([';', '{']));
        if is_name && (is_assigned || allocation.uses.iter().any(|&span| self.is_in(span))) {
            return Some(self.word.clone());
        }
        self.is_in(allocation.span).then_some(made)
    }

    /// A hover shows an object on its name in a use, and on all of its declaration.
    fn on_object(
        &self,
        name: Option<&str>,
        made: Span,
        statement: Option<Span>,
        uses: &[Span],
    ) -> Option<Range<usize>> {
        let is_name = name == Some(&self.checked.text().as_str()[self.word.clone()]);
        let mut uses = uses.iter().filter(|&&span| self.is_in(span));
        if !self.word.is_empty() && uses.any(|it| is_name || offsets(*it).start == self.word.start)
        {
            return Some(self.word.clone());
        }
        let declaration = statement
            .into_iter()
            .chain([made])
            .find(|&it| self.is_in(it))?;
        Some(match is_name {
            true => self.word.clone(),
            false => offsets(declaration),
        })
    }

    fn skipped(&self) -> impl Iterator<Item = Candidate> {
        let skipped = self.checked.outcome.skipped.iter();
        skipped.filter(|it| self.is_in(it.span)).map(|it| {
            let text = format!("Not analysed by syclcheck: {}.", it.reason);
            (offsets(it.span), text)
        })
    }

    fn is_in(&self, span: Span) -> bool {
        let range = offsets(span);
        let touches = range.contains(&self.offset) || self.word.end == range.end;
        touches && self.checked.holds(span)
    }
}

fn accessor(checked: &Checked, accessor: &AccessorInsight, insights: &Insights) -> String {
    let kind = checked.subject.client.markup.bold(accessor.kind);
    let mut title = format!("{kind}{}", named(&accessor.name));
    if let Some(buffer) = &accessor.buffer {
        title += &format!(" of buffer `{buffer}`");
    }
    let mode = accessor
        .mode
        .map_or("unknown".into(), |it| format!("`{it}`"));
    let no_init = if accessor.no_init { ", `no_init`" } else { "" };
    let space = accessor.address_space.map_or("host", |space| space.name());
    let facts = [
        format!("mode: {mode}{no_init}"),
        format!("range: {}", extents(&accessor.range, " × ")),
        format!("offset: {}", extents(&accessor.offset, ", ")),
        format!(
            "location: {}",
            accessor.location.as_deref().unwrap_or("none")
        ),
        format!("address space: {space}"),
    ];
    let copies = copy_list(checked, &accessor.transfers, insights);
    format!("{title}\n\n{}\n\n{copies}", facts.join(" · "))
}

fn buffer(checked: &Checked, buffer: &BufferInsight, insights: &Insights) -> String {
    let kind = checked.subject.client.markup.bold("buffer");
    let title = format!("{kind}{}, from {}", named(&buffer.name), buffer.origin);
    let element = buffer.element_type.as_ref();
    let element = element.map_or(String::new(), |name| format!(" of `{name}`"));
    let (range, bytes) = (extents(&buffer.range, " × "), buffer.bytes.as_bytes());
    let mut copies = copy_list(checked, &buffer.transfers, insights);
    if buffer.escapes {
        copies += "\n\nCode that was not analysed may use it, and cause more copies.";
    }
    format!("{title}\n\nrange: {range}{element} · size: {bytes}\n\n{copies}")
}

fn allocation(checked: &Checked, allocation: &AllocationInsight, insights: &Insights) -> String {
    let kind = checked.subject.client.markup.bold(allocation.kind);
    let mut facts = format!("size: {}", allocation.bytes.as_bytes());
    if let Some(location) = &allocation.location {
        facts += &format!(" · location: {location}");
    }
    let mut copies = copy_list(checked, &allocation.transfers, insights);
    if allocation.escapes {
        copies += "\n\nIts pointer is not followed everywhere, so there may be more copies.";
    }
    format!("{kind}{}\n\n{facts}\n\n{copies}", named(&allocation.name))
}

fn copy_list(checked: &Checked, indices: &[usize], insights: &Insights) -> String {
    let found = indices.iter().filter_map(|&at| insights.transfers.get(at));
    let line = |copy| {
        let (label, why) = (
            copies::label(copy),
            copies::explanation(copy, checked.subject.client.markup),
        );
        format!("- {label} at {}, {why}", checked.place(copy.span))
    };
    let mut lines: Vec<String> = found.map(line).collect();
    shorten(&mut lines, MAX_COPIES);
    match lines.is_empty() {
        true => "No copies were found.".into(),
        false => lines.join("\n"),
    }
}

fn named(name: &Option<String>) -> String {
    name.as_ref().map_or(String::new(), |it| format!(" `{it}`"))
}

pub(super) fn extents(amounts: &[Amount], separator: &str) -> String {
    let words = amounts.iter().map(|amount| match amount {
        Amount::Symbolic(expression) => format!("`{expression}`"),
        Amount::Known(value) => value.to_string(),
        Amount::Unknown => "unknown".into(),
    });
    match amounts {
        [] => "unknown".into(),
        _ => words.collect::<Vec<_>>().join(separator),
    }
}

fn shorten(items: &mut Vec<String>, limit: usize) {
    if items.len() > limit {
        let rest = items.split_off(limit);
        items.push(format!("… and {} more", rest.len()));
    }
}
