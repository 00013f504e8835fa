//! What the analysis of one translation unit hands to the command line and the editor.

use serde::{Deserialize, Deserializer, Serialize};
use syclcheck_checks::Diagnostic;
use syclcheck_checks::insights::Insights;
use syclcheck_checks::transfers::Plan;
use syclcheck_engine::{EditedFunction, KernelGap, KernelReport};
use syclcheck_front::options::{Effort, Options};
use syclcheck_front::source::{FileId, Span, StaticText, Symbol};
use syclcheck_graph::{CommandPlace, Omitted, Skipped};

use crate::Imports;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The findings of every rule that ran, including rules that are off by default.
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<KernelReport>,
    /// The source locations that may instantiate further kernels.
    pub kernel_gaps: Vec<KernelGap>,
    pub skipped: Vec<Skipped>,
    /// The calls that are spelled as commands, each with whether this unit checks it.
    pub commands: Vec<CommandPlace>,
    /// Every file that was read, the unit first, each with the `#include` that first reached it.
    pub files: Vec<(FileId, Option<Span>)>,
    /// The other files that the report depends on.
    pub imports: Imports,
    /// The branches that `#if` left out.
    pub inactive: Vec<Span>,
    pub uses_sycl: bool,
    /// Empty with `Effort::Full`.
    pub omitted: Omitted,
    /// How much work its evaluation was.
    pub steps: u64,
    /// With `Effort::Edited`.
    #[serde(skip)]
    pub edited: Option<EditedFunction>,
    /// Source locations where this unit creates a buffer or accessor without a finding, so that the
    /// finding's fix would be wrong here. A fix is dropped if any unit vetoes its rule and span.
    #[serde(deserialize_with = "vetoes")]
    pub vetoes: Vec<(StaticText, Span)>,
    /// Filled with `Options::transfers`: `main` first, if there is one, then each function that
    /// nothing calls.
    #[serde(skip)]
    pub plans: Vec<Plan>,
    /// Filled with `Options::insights`.
    #[serde(skip)]
    pub insights: Insights,
    /// Filled with `Options::graph_dump`: the host pass's graph, then the device pass's if that
    /// differs.
    #[serde(skip)]
    pub graph_dump: String,
}

fn vetoes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(StaticText, Span)>, D::Error> {
    let vetoes = Vec::<(Symbol, Span)>::deserialize(deserializer)?.into_iter();
    Ok(vetoes.map(|(rule, span)| (rule.as_str(), span)).collect())
}

impl Report {
    /// Whether these options ask for nothing that serializing leaves out.
    pub fn can_be_stored(options: &Options) -> bool {
        let is_edited = matches!(options.effort, Effort::Edited(_));
        !(options.transfers || options.insights || options.graph_dump || is_edited)
    }

    /// Why the unit could not be analysed as a whole; empty where it was.
    pub fn unchecked(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.iter().filter(|region| region.whole_unit)
    }

    /// The unit's own files, and those of the other units that were read for it.
    pub fn all_files(&self) -> impl Iterator<Item = FileId> {
        let own = self.files.iter().map(|&(file, _)| file);
        own.chain(self.imports.files.iter().copied())
    }

    /// Whether the unit's text is not a valid program, so that any finding in it is a guess.
    pub fn is_damaged(&self) -> bool {
        self.unchecked().any(|region| !region.limit)
    }

    /// Whether a limit may have cost it a finding in any of its files.
    pub fn is_cut_short(&self) -> bool {
        self.omitted.calls || self.skipped.iter().any(|region| region.limit)
    }

    /// Adds the report on the functions that this one has deferred.
    pub fn add_deferred(&mut self, mut other: Report) {
        self.diagnostics.append(&mut other.diagnostics);
        self.vetoes.append(&mut other.vetoes);
        self.skipped.append(&mut other.skipped);
        self.commands.append(&mut other.commands);
        self.imports.add_files(&other.imports);
        self.imports.searched.append(&mut other.imports.searched);
        self.omitted.calls |= other.omitted.calls;
    }

    /// The spans that are compared with those of other units.
    pub fn shared_spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let of_diagnostics = self.diagnostics.iter_mut().flat_map(|found| {
            let labels = found.labels.iter_mut().chain(&mut found.trace);
            let edits = found.fix.iter_mut().flat_map(|fix| &mut fix.edits);
            (labels.map(|label| &mut label.span))
                .chain(edits.map(|edit| &mut edit.span))
                .chain([&mut found.span])
        });
        of_diagnostics
            .chain(self.vetoes.iter_mut().map(|(_, span)| span))
            .chain(self.kernels.iter_mut().map(|kernel| &mut kernel.span))
            .chain(self.kernel_gaps.iter_mut().map(|gap| &mut gap.span))
            .chain(self.skipped.iter_mut().map(|region| &mut region.span))
            .chain((self.commands.iter_mut()).flat_map(|it| [&mut it.span, &mut it.name]))
            .chain(&mut self.inactive)
    }
}
