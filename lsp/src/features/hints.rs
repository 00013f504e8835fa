//! Inlay hints with the direction and size of each copy.

use std::collections::BTreeMap;

use lsp_types::{InlayHint, InlayHintParams, InlayHintTooltip, Position};
use syclcheck_analyzer::transfers::Transfer;

use super::markup::Markup;
use super::{copies, distinct};
use crate::check::Checked;

/// The most hints at one position. A helper function may be called with many buffers.
const MAX_HINTS: usize = 4;

pub fn hints(checked: &Checked, params: &InlayHintParams) -> Vec<InlayHint> {
    let mut by_place: BTreeMap<Position, Vec<&Transfer>> = BTreeMap::new();
    let all = checked.reports().flat_map(|it| &it.insights.transfers);
    for copy in all {
        // A copy in a header shows at the call that leads there.
        let calls = copy.trace.iter().map(|call| call.span);
        let mut places = std::iter::once(copy.span).chain(calls);
        if let Some(span) = places.find(|&span| checked.holds(span)) {
            let position = checked.range(span).end;
            by_place.entry(position).or_default().push(copy);
        }
    }
    by_place.retain(|position, _| (params.range.start..=params.range.end).contains(position));
    (by_place.into_iter())
        .flat_map(|(position, copies)| {
            at_one_place(position, &copies, checked.subject.client.markup)
        })
        .collect()
}

fn at_one_place(position: Position, copies: &[&Transfer], markup: Markup) -> Vec<InlayHint> {
    let has_many_subjects = copies.windows(2).any(|it| it[0].subject != it[1].subject);
    let mut texts = distinct(copies.iter().map(|copy| {
        let label = match has_many_subjects {
            true => format!("{} {}", copies::label(copy), copy.subject),
            false => copies::label(copy),
        };
        (label, copies::explanation(copy, markup))
    }));
    texts.dedup_by(|a, b| a.0 == b.0);
    if texts.len() > MAX_HINTS {
        let rest = texts.split_off(MAX_HINTS - 1);
        let lines = rest.iter().map(|(label, why)| format!("- {label}, {why}"));
        let tooltip = lines.collect::<Vec<_>>().join("\n");
        texts.push((format!("+{} more", rest.len()), tooltip));
    }
    let hint = |(label, tooltip): (String, String)| InlayHint {
        position,
        label: label.into(),
        tooltip: Some(match markup {
            Markup::Markdown => InlayHintTooltip::MarkupContent(markup.content(tooltip)),
            Markup::Plain => InlayHintTooltip::String(tooltip),
        }),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    };
    texts.into_iter().map(hint).collect()
}
