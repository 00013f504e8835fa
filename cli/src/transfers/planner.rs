//! Finds the program that the command line names, and computes its transfer plans.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use syclcheck_analyzer::rules::{self, Level};
use syclcheck_analyzer::transfers::Plan;
use syclcheck_analyzer::{Options, Session};
use syclcheck_project::{DATABASE_NAME, Error, Outcome, Project, Request, is_header};

use super::{Assumption, words};
use crate::output;

/// At most this many files with a `main` are analysed, since an `#if` may leave all but one out.
const MAX_TRIED_MAINS: usize = 4;
const MAX_LISTED_MAINS: usize = 20;

pub struct Planner {
    pub project: Project,
    pub session: Session,
    pub files: Vec<PathBuf>,
    /// All the files that were named, once `files` is only the one with `main`.
    pub program_files: Arc<[PathBuf]>,
    pub command_line: Option<Vec<String>>,
}

/// The compile database that a path names, or that its folder holds.
pub fn database_at(path: &Path) -> Option<PathBuf> {
    let database = match path.extension().is_some_and(|it| it == "json") {
        true => path.to_path_buf(),
        false => path.join(DATABASE_NAME),
    };
    database.is_file().then_some(database)
}

impl Planner {
    /// Keeps the file with `main`, from which the others are followed. Without one, all stay.
    pub fn choose_main(&mut self) -> Result<(), Error> {
        if self.files.len() < 2 {
            return Ok(());
        }
        let mut mains = self.project.programs(&self.session, &self.files);
        if (2..=MAX_TRIED_MAINS).contains(&mains.len()) {
            let outcome = self.analyse_files(&mains, &[])?;
            mains.retain(|file| {
                let mut own = outcome.analyses.iter().filter(|it| it.unit == *file);
                own.any(|it| {
                    it.report.unchecked().next().is_some()
                        || it.report.plans.iter().any(|plan| plan.is_main)
                })
            });
        }
        match mains.len() {
            0 => {}
            1 => {
                let all = std::mem::replace(&mut self.files, mains);
                self.program_files = all.iter().map(|it| self.project.absolute(it)).collect();
            }
            _ => return Err(self.several(&mains)),
        }
        Ok(())
    }

    fn several(&self, mains: &[PathBuf]) -> Error {
        let mut message = format!(
            "{} files define `main`, so this is not one program; name one of them:",
            mains.len()
        );
        let names = mains.iter().take(MAX_LISTED_MAINS);
        let names = Vec::from_iter(names.map(|file| self.project.shown(file)));
        message += &format!(" {}", names.join(", "));
        if mains.len() > names.len() {
            message += &format!(" and {} more", mains.len() - names.len());
        }
        Error::new(message)
    }

    pub fn analyse(&self, assumptions: &[Assumption]) -> Result<Outcome, Error> {
        self.analyse_files(&self.files, assumptions)
    }

    fn analyse_files(
        &self,
        files: &[PathBuf],
        assumptions: &[Assumption],
    ) -> Result<Outcome, Error> {
        let adjust = |options: &mut Options| {
            options.transfers = true;
            options.program_files = Arc::clone(&self.program_files);
            options.assumptions = assumptions.to_vec();
            options.arguments.clone_from(&self.command_line);
        };
        let request = Request {
            files,
            // A header's functions are shown for themselves, not as part of an includer's `main`.
            includers: files.iter().any(|file| is_header(file)).then_some(&[]),
            adjust: Some(&adjust),
            ..Request::default()
        };
        let mut outcome = self.project.check(&self.session, request)?;
        match outcome.failures.pop() {
            Some(failure) => Err(failure),
            None => Ok(outcome),
        }
    }

    /// Warns of assumptions that have no effect. Most likely the name is misspelt, or is a
    /// constant's.
    pub fn tell_idle_assumptions(&self, all: &[Assumption], plans: &[Plan]) -> Result<(), Error> {
        for (position, (name, value)) in all.iter().enumerate() {
            let others = [&all[..position], &all[position + 1..]].concat();
            if shown(&self.analyse(&others)?) == plans {
                let open = words::variables(plans)
                    .map_or(String::new(), |names| format!("; they depend on {names}"));
                output::warning(format!(
                    "`--assume {name}={value}` changes nothing: the copies depend on no run-time \
                     integer named `{name}`{open}"
                ));
            }
        }
        Ok(())
    }

    pub fn unmark_rules_that_are_off(&self, plans: &mut [Plan]) -> Result<(), Error> {
        for transfer in plans.iter_mut().flat_map(|plan| &mut plan.transfers) {
            let file: &Path = self.session.sources().file(transfer.span.file).path();
            if let Some(rule) = transfer.waste.as_ref().and_then(|it| rules::find(it.rule))
                && self.project.level(rule, file)? == Level::Off
            {
                transfer.waste = None;
            }
        }
        Ok(())
    }
}

/// `main` alone where there is one; else each function that copies, or that may. A file that is
/// built in several ways is shown in the first.
pub fn shown(outcome: &Outcome) -> Vec<Plan> {
    let mut analyses = Vec::from_iter(&outcome.analyses);
    analyses.dedup_by_key(|analysis| &analysis.unit);
    let plans = analyses.iter().flat_map(|it| &it.report.plans);
    if let Some(main) = plans.clone().find(|plan| plan.is_main) {
        return vec![main.clone()];
    }
    let mut shown: Vec<Plan> = Vec::new();
    for analysis in analyses {
        // Several units may hold a header's function.
        let earlier = Vec::from_iter(shown.iter().map(|plan| plan.span));
        let own = analysis.report.plans.iter().filter(|plan| {
            (!plan.transfers.is_empty() || !plan.doubts.is_empty()) && !earlier.contains(&plan.span)
        });
        shown.extend(own.cloned());
    }
    shown
}
