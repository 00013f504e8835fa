//! What the analysis of one translation unit hands to the command line and the editor.

use serde::{Deserialize, Deserializer, Serialize};
use syclcheck_checks::Diagnostic;
use syclcheck_checks::insights::Insights;
use syclcheck_checks::transfers::Plan;
use syclcheck_engine::{KernelGap, KernelReport};
use syclcheck_front::options::Options;
use syclcheck_front::source::{FileId, Span, StaticText, Symbol};
use syclcheck_graph::{CommandPlace, Skipped};

use crate::Imports;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The findings of every rule, those that are off by default too.
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<KernelReport>,
    /// The places that may make further kernels.
    pub kernel_gaps: Vec<KernelGap>,
    pub skipped: Vec<Skipped>,
    /// The places that are spelled as commands, each with whether this unit checks it.
    pub commands: Vec<CommandPlace>,
    /// Every file that was read, the unit first, each with the `#include` that first reached it.
    pub files: Vec<(FileId, Option<Span>)>,
    /// The other files that it depends on.
    pub imports: Imports,
    /// The branches that `#if` left out.
    pub inactive: Vec<Span>,
    pub uses_sycl: bool,
    /// Places where a buffer or accessor is made that a finding's fix would be wrong for: this unit
    /// runs them without that finding. A fix is dropped when any unit vetoes its rule and span.
    #[serde(deserialize_with = "vetoes")]
    pub vetoes: Vec<(StaticText, Span)>,
    /// With `Options::transfers`: `main` first, where there is one; then each function that nothing calls.
    #[serde(skip)]
    pub plans: Vec<Plan>,
    /// With `Options::insights`.
    #[serde(skip)]
    pub insights: Insights,
    /// With `Options::graph_dump`: the host pass's, then the device pass's where that differs.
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
        !(options.transfers || options.insights || options.graph_dump)
    }

    /// Why the unit could not be analysed as a whole; empty where it was.
    pub fn unchecked(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.iter().filter(|region| region.whole_unit)
    }

    /// Its own files, and those of the other units that were read for it.
    pub fn all_files(&self) -> impl Iterator<Item = FileId> {
        let own = self.files.iter().map(|&(file, _)| file);
        own.chain(self.imports.files.iter().copied())
    }

    /// Its text is no program, so whatever was found in it is a guess.
    pub fn is_damaged(&self) -> bool {
        self.unchecked().any(|region| !region.limit)
    }

    /// The places that are compared with those of other units.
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
