//! The source locations that may instantiate kernels which are not listed.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::{FileId, Span};

use super::Signatures;

/// A source location that may contain or instantiate kernels that the report lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelGap {
    pub span: Span,
    pub reason: String,
}

impl Signatures<'_, '_> {
    /// The gaps in the code that was read. Call it before the kernels are taken.
    pub fn gaps(&mut self, unit: FileId) -> Vec<KernelGap> {
        let mut gaps = std::mem::take(&mut self.evaluator.launches.gaps);
        let launches = &self.evaluator.launches;
        for launch in launches.records.iter().take(launches.uninstantiated_from) {
            // Unknown arguments may differ, although they lead to one instance here.
            if (self.evaluator.sema.types).is_vague(launch.name.unwrap_or(launch.ty)) {
                let reason = "a template argument is not known, so this may launch several kernels";
                gaps.entry(launch.span).or_insert_with(|| reason.into());
            }
        }
        if self.evaluator.lacked_budget() {
            let start = Span {
                file: unit,
                ..Span::default()
            };
            let reason = "the evaluator's budget for the file is spent before all that it \
                instantiates was read";
            gaps.insert(start, reason.into());
        }
        let gaps = gaps.into_iter();
        gaps.map(|(span, reason)| KernelGap { span, reason })
            .collect()
    }
}
