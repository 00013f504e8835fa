//! Applying fixes: in memory until nothing changes, then to the files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use syclcheck_analyzer::source::{Disk, FileId, FileProvider, Overlay, Sources, Span};
use syclcheck_analyzer::{Diagnostic, Edit};

use crate::{Error, Finding, write_atomically};

/// Far more passes than dependent findings need. It stops fixes that undo each other.
const MAX_PASSES: usize = 50;

/// Holds the edited files between passes. After each `pass` that returns true, check again
/// with a new session on `overlay()`.
pub struct Fixer {
    base: Overlay,
    unsafe_fixes: bool,
    files: BTreeMap<PathBuf, FixedFile>,
    passes: usize,
}

pub struct FixedFile {
    pub path: PathBuf,
    /// The path as output shows it.
    pub name: String,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// How many findings in it were fixed.
    pub fixes: usize,
}

impl Fixer {
    pub fn new(base: Overlay, unsafe_fixes: bool) -> Self {
        Fixer {
            base,
            unsafe_fixes,
            files: BTreeMap::new(),
            passes: 0,
        }
    }

    /// The files with every fix so far.
    pub fn overlay(&self) -> Overlay {
        let mut overlay = self.base.clone();
        for file in self.files.values() {
            overlay.insert(&file.path, file.after.clone());
        }
        overlay
    }

    /// Applies the fixes that don't conflict, and returns whether there were any.
    pub fn pass(&mut self, findings: &[Finding], sources: &Sources) -> Result<bool, Error> {
        let chosen = independent(findings, self.unsafe_fixes);
        if chosen.is_empty() {
            return Ok(false);
        }
        self.passes += 1;
        if self.passes > MAX_PASSES {
            let (rule, file) = (chosen[0].rule, sources.file(chosen[0].span.file).name());
            let message = format!(
                "the fixes for `{rule}` did not settle in {MAX_PASSES} passes, so no file \
                 was changed"
            );
            return Err(Error::in_file(file, message));
        }
        let mut by_file: BTreeMap<&str, (FileId, Vec<&Edit>, usize)> = BTreeMap::new();
        for fix in chosen.into_iter().flat_map(|diagnostic| &diagnostic.fix) {
            for (index, edit) in fix.edits.iter().enumerate() {
                let id = edit.span.file;
                let (_, edits, fixes) =
                    by_file
                        .entry(sources.file(id).name())
                        .or_insert((id, Vec::new(), 0));
                edits.push(edit);
                *fixes += usize::from(index == 0);
            }
        }
        let mut changed = false;
        for (id, edits, fixes) in by_file.into_values() {
            changed |= self.edit(id, &edits, fixes, sources)?;
        }
        Ok(changed)
    }

    fn edit(
        &mut self,
        id: FileId,
        edits: &[&Edit],
        fixes: usize,
        sources: &Sources,
    ) -> Result<bool, Error> {
        let source = sources.file(id);
        let refused = |cause| Error::in_file(source.name(), format!("can't apply a fix: {cause}"));
        let edits = edits
            .iter()
            .map(|edit| (edit.span.start..edit.span.end, edit.replacement.as_str()));
        let before = source.edited_bytes([]).map_err(refused)?;
        let after = source.edited_bytes(edits).map_err(refused)?;
        let changed = before != after;
        let file = self
            .files
            .entry(source.path().to_path_buf())
            .or_insert(FixedFile {
                path: source.path().to_path_buf(),
                name: source.name().to_string(),
                before,
                after: Vec::new(),
                fixes: 0,
            });
        file.after = after;
        file.fixes += fixes;
        Ok(changed)
    }

    /// The files that changed, by path.
    pub fn into_files(self) -> Vec<FixedFile> {
        self.files
            .into_values()
            .filter(|file| file.before != file.after)
            .collect()
    }
}

impl FixedFile {
    /// Replaces the file, unless it has changed since it was read.
    pub fn write(&self) -> Result<(), Error> {
        let failed =
            |cause: &dyn Display| Error::in_file(&self.name, format!("not fixed: {cause}"));
        let current = Disk.read(&self.path).map_err(|cause| failed(&cause))?;
        if current != self.before {
            return Err(failed(&"it changed after it was read"));
        }
        check_fixable(&self.path, &self.name)?;
        write_atomically(&self.path, &self.after).map_err(|cause| failed(&cause))
    }
}

/// Fails for a file that a fix must not replace. `name` is the path as output shows it.
pub fn check_fixable(path: &Path, name: &str) -> Result<(), Error> {
    let refused = |cause: &dyn Display| Error::in_file(name, format!("not fixed: {cause}"));
    let metadata = path.metadata().map_err(|cause| refused(&cause))?;
    if metadata.permissions().readonly() {
        return Err(refused(&"it is read-only"));
    }
    // Writing in place would keep the links, but also change a snapshot or a backup.
    #[cfg(unix)]
    if let links @ 2.. = std::os::unix::fs::MetadataExt::nlink(&metadata) {
        let cause = format!("it has {links} hard links, which replacing it would split");
        return Err(refused(&cause));
    }
    Ok(())
}

/// The findings whose fixes can be applied together. A fix waits for the next pass if it edits what
/// another's finding depends on, or the other way round: two copies that each make the other
/// redundant must not both go.
fn independent(findings: &[Finding], unsafe_fixes: bool) -> Vec<&Diagnostic> {
    let (mut edited, mut relied_on) = (SpanSet::default(), SpanSet::default());
    let mut chosen = Vec::new();
    for diagnostic in findings.iter().map(|finding| &finding.diagnostic) {
        let Some(fix) = diagnostic
            .fix
            .as_ref()
            .filter(|fix| fix.safe || unsafe_fixes)
        else {
            continue;
        };
        let edits = || fix.edits.iter().map(|edit| edit.span);
        let grounds = || {
            diagnostic
                .labels
                .iter()
                .map(|label| label.span)
                .chain([diagnostic.span])
        };
        if edits().chain(grounds()).any(|span| edited.touches(span))
            || edits().any(|span| relied_on.touches(span))
        {
            continue;
        }
        edits().for_each(|span| edited.insert(span));
        grounds().for_each(|span| relied_on.insert(span));
        chosen.push(diagnostic);
    }
    chosen
}

/// Disjoint ranges of each file, as pairs of end and start.
#[derive(Default)]
struct SpanSet(FxHashMap<FileId, BTreeSet<(u32, u32)>>);

impl SpanSet {
    fn first_touching(&self, span: Span) -> Option<(u32, u32)> {
        let next = self.0.get(&span.file)?.range((span.start, 0)..).next();
        next.copied().filter(|&(_, start)| start <= span.end)
    }

    fn touches(&self, span: Span) -> bool {
        self.first_touching(span).is_some()
    }

    fn insert(&mut self, mut span: Span) {
        while let Some((end, start)) = self.first_touching(span) {
            self.0.entry(span.file).or_default().remove(&(end, start));
            (span.start, span.end) = (span.start.min(start), span.end.max(end));
        }
        self.0
            .entry(span.file)
            .or_default()
            .insert((span.end, span.start));
    }
}
