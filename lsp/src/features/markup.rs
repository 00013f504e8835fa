//! Formatted text, as Markdown or for a client that shows it as it is.

use lsp_types::{MarkupContent, MarkupKind};

/// Both formats keep backticks around code, as the messages of findings do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Plain,
}

impl Markup {
    pub fn content(self, value: String) -> MarkupContent {
        let kind = match self {
            Markup::Markdown => MarkupKind::Markdown,
            Markup::Plain => MarkupKind::PlainText,
        };
        MarkupContent { kind, value }
    }

    pub fn bold(self, text: &str) -> String {
        match self {
            Markup::Markdown => format!("**{text}**"),
            Markup::Plain => text.into(),
        }
    }

    /// What stands between two sections.
    pub fn separator(self) -> &'static str {
        match self {
            Markup::Markdown => "\n\n---\n\n",
            Markup::Plain => "\n\n\n",
        }
    }

    /// The columns line up in Markdown too, since some editors show a table's source.
    pub fn table<const N: usize>(
        self,
        head: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> String {
        let mut rows = Vec::from_iter(std::iter::once(head.map(String::from)).chain(rows));
        if self == Markup::Markdown {
            for cell in rows.iter_mut().flatten() {
                *cell = cell.replace('|', "\\|");
            }
        }
        let widths: [usize; N] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.fold(3, usize::max)
        });
        if self == Markup::Markdown {
            rows.insert(1, widths.map(|width| format!(":{}", "-".repeat(width - 1))));
        }
        let line = |row: &[String; N]| {
            let padded = |(cell, width): (&String, usize)| {
                format!("{cell}{}", " ".repeat(width - cell.chars().count()))
            };
            let cells: Vec<_> = row.iter().zip(widths).map(padded).collect();
            match self {
                Markup::Markdown => format!("| {} |\n", cells.join(" | ")),
                Markup::Plain => format!("{}\n", cells.join("  ").trim_end()),
            }
        };
        rows.iter().map(line).collect()
    }
}
