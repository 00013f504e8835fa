//! The kernels of a file that is part of a program, and is not analysed for itself.

use std::path::Path;

use syclcheck_checks::rules::duplicate_kernel_name::NamedKernel;
use syclcheck_engine::{Evaluator, KernelReport, Surroundings};
use syclcheck_front::headers::Implementation;
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::Pass;

use crate::session::preprocess_options;
use crate::{Session, kernels};

impl Session {
    /// Runs nothing, so the kernels have no facts about the host.
    pub fn list_kernels(&self, path: &Path, options: &Options) -> Vec<KernelReport> {
        let Ok(file) = self.sources().load(path) else {
            return Vec::new();
        };
        let mut unit = (self.preprocessor).run(file, &preprocess_options(options), Pass::Device);
        let library = self.headers.facts(&self.preprocessor, &unit);
        let (tree, text) = self.parse(&mut unit, &library);
        let surroundings = Surroundings {
            tree: &tree,
            misses_headers: !unit.missing_includes.is_empty(),
            is_dpcpp: library.implementation == Implementation::Dpcpp,
        };
        let mut evaluator = Evaluator::new(options, &text, self.cancel.clone());
        evaluator.list_kernels(&tree);
        let (mut kernels, _) = kernels::describe(&mut evaluator, file, &unit, &surroundings);
        for kernel in &mut kernels {
            kernel.span = self.sources().spelling(kernel.span);
        }
        kernels
    }
}

/// The kernels that the compiler certainly builds, and whose symbols are known.
pub fn named_kernels(kernels: &[KernelReport]) -> impl Iterator<Item = NamedKernel<'_>> {
    let complete = kernels.iter().filter(|kernel| kernel.entry.complete);
    complete.filter_map(|kernel| {
        Some(NamedKernel {
            symbol: kernel.entry.symbol.as_deref()?,
            name: kernel.entry.name.as_deref(),
            span: kernel.span,
        })
    })
}
