//! The features: each a function from a checked document to the protocol's types.

pub mod actions;
pub mod completion;
mod copies;
pub mod dataflow;
pub mod diagnostics;
pub mod hints;
pub mod hover;
pub mod kernels;
mod properties;
mod silence;

use lsp_types::{MarkupContent, MarkupKind};

fn markdown(value: String) -> MarkupContent {
    let kind = MarkupKind::Markdown;
    MarkupContent { kind, value }
}

/// Each once, in order. The lists here are short.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

/// A Markdown table whose columns also line up as plain text.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let escaped = |row: [String; N]| row.map(|cell| cell.replace('|', "\\|"));
    let mut rows: Vec<_> = rows.into_iter().map(escaped).collect();
    rows.insert(0, head.map(String::from));
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.fold(3, usize::max)
    });
    rows.insert(1, widths.map(|width| format!(":{}", "-".repeat(width - 1))));
    let line = |row: &[String; N]| {
        let padded = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width - cell.chars().count()))
        };
        let cells: Vec<_> = row.iter().zip(widths).map(padded).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    rows.iter().map(line).collect()
}
