//! The evaluation of a unit together with the files that it calls.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use syclcheck_checks::rules;
use syclcheck_engine::{Evaluator, Signatures, Wanted, defines_main, plausible_definers};
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::Doubt;
use syclcheck_front::source::{FileId, Sources, Span, Symbol};
use syclcheck_graph::{Graph, Skipped};

use super::cache::Imported;
use super::importer::{Loader, MAX_TOKENS, MAX_UNITS};
use super::{Imports, Request};
use crate::parsed_unit::ParsedUnit;
use crate::{Session, coverage};

#[derive(Default)]
pub(crate) struct Linking {
    /// With the regions that it skips. None where no other file was followed.
    pub graph: Option<(Graph, Vec<Skipped>)>,
    /// The limits that kept files out.
    pub notes: Vec<Skipped>,
    pub imports: Imports,
    /// What a second run must doubt in the imported files.
    pub doubt: Option<Doubt>,
    /// An imported file has other tokens in the other pass.
    pub differs_by_pass: bool,
    pub reaches_sycl: bool,
}

impl Linking {
    /// `missed` is what the unit's runs lacked when it was alone. The unit gains the text of the files
    /// that are followed.
    pub fn of(
        unit: &mut ParsedUnit,
        uses_sycl: bool,
        missed: &[Wanted],
        request: Request,
        session: &Session,
        options: &Options,
    ) -> Linking {
        let mut linking = Linking::default();
        let has_main = defines_main(&unit.tree);
        linking.imports.is_from_main = has_main;
        let loader = Loader::new(session, request, has_main);
        let is_defined = |wanted| !plausible_definers(&loader, wanted, has_main).is_empty();
        let mut note = |reason: String| {
            let span = Span {
                file: unit.file,
                ..Span::default()
            };
            linking.notes.push(Skipped {
                limit: true,
                ..Skipped::new(span, reason)
            });
        };
        let (mut joined, mut evaluated) = (Vec::<FileId>::new(), None);
        if missed.iter().any(is_defined) {
            let mut evaluator = Evaluator::new(options, &unit.text_coverage, unit.cancel.clone());
            evaluator.import_from(&loader);
            if rules::read_kernel_code(options) {
                evaluator.keep_kernel_objects();
            }
            evaluator.run_unit(&unit.tree, unit.file);
            joined = evaluator.imported_files();
            if evaluator.is_given_up() {
                joined.clear();
                note("its calls into other files, which spend the evaluator's budget".into());
            } else if !joined.is_empty() {
                Signatures::of(&mut evaluator).record_kernel_code(unit.file, unit.cancel.clone());
                let mut skipped = Vec::new();
                let graph =
                    coverage::finish(evaluator, unit.file, &unit.text_coverage, &mut skipped);
                evaluated = Some((graph, skipped));
            }
        }
        if loader.met_limit.get() {
            note(format!(
                "its calls into further files (limit of {MAX_UNITS} files or {MAX_TOKENS} tokens)"
            ));
        }
        let mut contested = loader.contested.take();
        let is_joined =
            |path: &PathBuf| (joined.iter()).any(|&it| session.sources().file(it).path() == path);
        contested.retain(|(_, paths)| !paths.iter().any(is_joined));
        linking
            .notes
            .extend(note_of_rivals(&contested, unit.file, session.sources()));
        let answers = loader.answers;
        let mut listed = FxHashSet::default();
        for passes in answers.all() {
            let other = answers.of_pass(passes);
            let files = other.files.iter().filter(|&&file| listed.insert(file));
            linking.imports.files.extend(files);
            if let Some(evaluated) = &mut evaluated
                && joined.contains(&other.unit.file)
            {
                linking.differs_by_pass |= !Arc::ptr_eq(&passes.host, &passes.device);
                if other.reaches_sycl && !linking.reaches_sycl && !uses_sycl {
                    unit.library = other.library.clone();
                }
                linking.reaches_sycl |= other.reaches_sycl;
                linking.doubt = linking.doubt.max(other.doubt);
                add_text(other, unit, evaluated);
            }
        }
        unit.other_units = evaluated.is_some().then_some(answers);
        (linking.imports.units, linking.graph) = (joined, evaluated);
        linking
    }
}

/// One note for all the names, since they mostly have one cure.
fn note_of_rivals(
    contested: &[(Symbol, Vec<PathBuf>)],
    file: FileId,
    sources: &Sources,
) -> Option<Skipped> {
    let ((name, paths), others) = contested.split_first()?;
    let folder = sources.file(file).path().parent()?;
    let common = (folder.ancestors()).find(|it| paths.iter().all(|path| path.starts_with(it)))?;
    let shown = |path: &PathBuf| {
        path.strip_prefix(common)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let more = match others.len() {
        0 => String::new(),
        count => format!(" (and {count} more)"),
    };
    let reason = format!(
        "`{name}`{more} has several possible definitions, as in {} and {}; a compile database, \
         `-I` or `exclude` tells which one is built",
        shown(paths.first()?),
        shown(paths.get(1)?),
    );
    let span = Span {
        file,
        ..Span::default()
    };
    Some(Skipped {
        is_call: true,
        ..Skipped::new(span, reason)
    })
}

/// The rules and fixes heed the gaps and the `#if` branches of an imported file like the unit's own.
fn add_text(other: &Imported, unit: &mut ParsedUnit, (graph, skipped): &mut (Graph, Vec<Skipped>)) {
    let known = FxHashSet::from_iter(unit.written.iter().map(|it| it.file));
    let written = other.written.iter().filter(|it| !known.contains(&it.file));
    unit.written.extend(written.cloned());
    let known = unit.text_coverage.gaps.iter().map(|it| (it.kind, it.span));
    let known = FxHashSet::from_iter(known);
    let gaps = other.coverage.gaps.iter();
    for &gap in gaps.filter(|it| !known.contains(&(it.kind, it.span))) {
        unit.text_coverage.gaps.push(gap);
        graph.coverage.gaps.push(gap);
    }
    graph.coverage.has_device_kit |= other.coverage.has_device_kit;
    skipped.extend(other.notes.iter().cloned());
}
