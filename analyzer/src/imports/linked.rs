//! What a unit's report takes over from the files that were read for it.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use syclcheck_front::preprocess::Doubt;
use syclcheck_front::source::{FileId, Sources, Span, Symbol};
use syclcheck_graph::Skipped;

use super::Imports;
use super::cache::Imported;
use super::importer::{Loader, MAX_TOKENS, MAX_UNITS};
use crate::evaluation::Evaluation;
use crate::parsed_unit::ParsedUnit;

#[derive(Default)]
pub(crate) struct Linking {
    pub imports: Imports,
    /// What a second pass must doubt in the imported files.
    pub doubt: Option<Doubt>,
    /// An imported file has other tokens in the other pass.
    pub differs_by_pass: bool,
    pub reaches_sycl: bool,
}

impl Linking {
    /// Adds the text of the `joined` files to the unit. `joined` is `None` if the unit was
    /// evaluated alone.
    pub fn of(
        loader: Loader,
        joined: Option<Vec<FileId>>,
        unit: &mut ParsedUnit,
        evaluation: &mut Evaluation,
        uses_sycl: bool,
    ) -> Linking {
        let mut linking = Linking::default();
        linking.imports.is_from_main = loader.has_main;
        let (answers, mut listed) = (loader.answers, FxHashSet::default());
        for passes in answers.all() {
            let other = answers.of_pass(passes);
            let files = other.files.iter().filter(|&&file| listed.insert(file));
            linking.imports.files.extend(files);
            if joined.iter().flatten().any(|&it| it == other.unit.file) {
                linking.differs_by_pass |= !Arc::ptr_eq(&passes.host, &passes.device);
                if other.reaches_sycl && !linking.reaches_sycl && !uses_sycl {
                    unit.library = other.library.clone();
                }
                linking.reaches_sycl |= other.reaches_sycl;
                linking.doubt = linking.doubt.max(other.doubt);
                add_text(other, unit, evaluation);
            }
        }
        unit.other_units = joined.is_some().then_some(answers);
        linking.imports.units = joined.unwrap_or_default();
        linking
    }
}

impl Loader<'_> {
    /// Says which calls were not followed, and why.
    pub fn notes(
        &self,
        file: FileId,
        joined: Option<&[FileId]>,
        is_given_up: bool,
    ) -> Vec<Skipped> {
        let sources = self.session.sources();
        let limit = |reason: String| Skipped {
            limit: true,
            ..Skipped::new(start_of(file), reason)
        };
        if is_given_up {
            return vec![limit(
                "its calls into other files, which spend the evaluator's budget".into(),
            )];
        }
        let joined = joined.unwrap_or_default();
        let is_joined = |path: &PathBuf| joined.iter().any(|&it| sources.file(it).path() == path);
        let mut contested = self.contested.take();
        contested.retain(|(_, paths)| !paths.iter().any(is_joined));
        let further = self.met_limit.get().then(|| {
            limit(format!(
                "its calls into further files (limit of {MAX_UNITS} files or {MAX_TOKENS} tokens)"
            ))
        });
        (further
            .into_iter()
            .chain(note_of_rivals(&contested, file, sources)))
        .collect()
    }
}

fn start_of(file: FileId) -> Span {
    Span {
        file,
        ..Span::default()
    }
}

/// One note for all the ambiguous names, since one change usually resolves them all.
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
    Some(Skipped {
        is_call: true,
        ..Skipped::new(start_of(file), reason)
    })
}

/// The rules and fixes treat the gaps and the `#if` branches of an imported file like the unit's
/// own.
fn add_text(other: &Imported, unit: &mut ParsedUnit, evaluation: &mut Evaluation) {
    let Evaluation { graph, skipped, .. } = evaluation;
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
