//! Which other files belong to a unit's program. See docs/programs.md for the rules.

mod callers;
mod duplicates;
mod index;
mod neighbours;
mod scan;

use std::path::PathBuf;

use syclcheck_analyzer::{Session, Surrounding};

pub(crate) use callers::UnseenCallers;
pub(crate) use duplicates::list_imported_kernels;
pub(crate) use index::{Index, KnownScans};
pub(crate) use neighbours::Neighbours;

use crate::{Project, is_header, parallel};

impl Project {
    /// The sources among `files` that define a `main` and may use SYCL, themselves or through the
    /// files that they call. It only scans, so an `#if` may yet leave a `main` out.
    pub fn programs(&self, session: &Session, files: &[PathBuf]) -> Vec<PathBuf> {
        let index = Index::new(self, session.sources());
        let files = Vec::from_iter(files.iter().map(|file| self.absolute(file)));
        let jobs = files.first().and_then(|file| self.jobs(file));
        let verdicts = parallel::map(&files, jobs, |file| {
            let ways = || self.options(file).unwrap_or_default();
            !is_header(file)
                && index.has_main(file)
                && (index.may_reach_sycl(file, session)
                    || (ways().iter())
                        .any(|it| Neighbours::new(&index, session, file, it).may_lead_to_sycl()))
        });
        let judged = files.into_iter().zip(verdicts);
        judged
            .filter_map(|(file, verdict)| (verdict == Ok(true)).then_some(file))
            .collect()
    }
}
