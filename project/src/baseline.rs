//! The findings that a project has accepted for now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use syclcheck_analyzer::rules::{self, Level};
use syclcheck_analyzer::source::Sources;

use crate::files::Files;
use crate::fingerprint::CodeReader;
use crate::program::UnseenCallers;
use crate::{Error, Finding, Outcome, Project};

const VERSION: u64 = 1;
const LIMIT_MIB: u64 = 64;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    findings: Vec<Entry>,
}

/// One entry silences one finding.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    /// The path, relative to the baseline's folder.
    file: String,
    rule: String,
    code: String,
    /// Used only to decide which of several identical findings is the new one.
    #[serde(default)]
    context: String,
}

/// An entry whose finding no longer occurs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StaleEntry {
    /// The path as output shows it.
    pub file: String,
    pub rule: String,
    pub code: String,
}

pub struct Baseline {
    folder: PathBuf,
    entries: Vec<Entry>,
}

impl Baseline {
    pub fn read(path: &Path, project: &Project) -> Result<Baseline, Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `version` and `findings`")]
        struct Header {
            version: u64,
        }
        let files = &project.files;
        let text = files.text(path, LIMIT_MIB)?;
        let damaged = |error: serde_json::Error| {
            let message = format!("not a baseline: {error}");
            files.error(path, message).at_line(error.line())
        };
        let Header { version } = serde_json::from_str(&text).map_err(damaged)?;
        if version != VERSION {
            let message = format!(
                "the baseline has version {version}, and this syclcheck reads version {VERSION}"
            );
            return Err(files.error(path, message));
        }
        let stored: Stored = serde_json::from_str(&text).map_err(damaged)?;
        Ok(Baseline {
            folder: folder_of(path, project),
            entries: stored.findings,
        })
    }

    /// The text of a baseline at `path` that holds the outcome's findings, and how many they are.
    pub fn record(
        path: &Path,
        project: &Project,
        outcome: &Outcome,
        sources: &Sources,
    ) -> Result<(String, usize), Error> {
        let entries = entries(outcome, sources, &folder_of(path, project));
        let mut findings: Vec<Entry> = entries.into_iter().flatten().collect();
        findings.sort();
        let stored = Stored {
            version: VERSION,
            findings,
        };
        let text = serde_json::to_string_pretty(&stored).map_err(Error::new)? + "\n";
        Ok((text, stored.findings.len()))
    }

    /// Removes the recorded findings from the outcome, and returns the entries that are left over.
    pub fn apply(
        &self,
        project: &Project,
        outcome: &mut Outcome,
        sources: &Sources,
    ) -> Vec<StaleEntry> {
        let current = entries(outcome, sources, &self.folder);
        let mut is_known = vec![false; current.len()];
        let mut left = self.entries.clone();
        // Findings in unchanged surroundings take their entries first.
        for with_context in [true, false] {
            let key = |entry: &Entry| Entry {
                context: if with_context {
                    entry.context.clone()
                } else {
                    String::new()
                },
                ..entry.clone()
            };
            let mut unused: BTreeMap<Entry, Vec<Entry>> = BTreeMap::new();
            for entry in left {
                unused.entry(key(&entry)).or_default().push(entry);
            }
            for (entry, is_known) in current.iter().zip(&mut is_known) {
                let take = |entry| unused.get_mut(&key(entry))?.pop();
                *is_known = *is_known || entry.as_ref().and_then(take).is_some();
            }
            left = unused.into_values().flatten().collect();
        }
        let mut is_known = is_known.into_iter();
        outcome.findings.retain(|_| is_known.next() != Some(true));
        outcome.summary.baselined = current.len() - outcome.findings.len();
        self.stale(left, project, outcome, sources)
    }

    /// The leftover entries that are really stale. An entry is not stale if this check did not
    /// cover it: its file was not checked or hit a limit, or its rule is off.
    fn stale(
        &self,
        left: Vec<Entry>,
        project: &Project,
        outcome: &Outcome,
        sources: &Sources,
    ) -> Vec<StaleEntry> {
        // A unit that was not analysed may be the one that finds any header's entry.
        if !outcome.is_whole() {
            return Vec::new();
        }
        let reports = outcome.analyses.iter().map(|analysis| &analysis.report);
        let cut_short: BTreeSet<&Path> = reports
            .filter(|report| report.is_cut_short())
            .flat_map(|report| report.all_files())
            .map(|file| sources.file(file).path())
            .collect();
        let callers = UnseenCallers::new(project, outcome, sources);
        let stale = |entry: Entry| {
            let path = project.absolute(&self.folder.join(&entry.file));
            let file = project.shown(&path);
            let was_checked =
                outcome.files.binary_search(&path).is_ok() && !cut_short.contains(&*path);
            let is_off = rules::find(&entry.rule)
                .is_some_and(|rule| project.level(rule, &path) == Ok(Level::Off));
            (was_checked && !is_off && !callers.may_reach(&path) || !path.exists()).then_some(
                StaleEntry {
                    file,
                    rule: entry.rule,
                    code: entry.code,
                },
            )
        };
        left.into_iter().filter_map(stale).collect()
    }
}

fn folder_of(path: &Path, project: &Project) -> PathBuf {
    let path = project.absolute(path);
    path.parent().unwrap_or(&path).to_path_buf()
}

/// One entry for each finding. None for an unchecked file, whose entry would silence all that is in
/// it.
fn entries(outcome: &Outcome, sources: &Sources, folder: &Path) -> Vec<Option<Entry>> {
    let from_folder = Files::new(folder.to_path_buf());
    let mut reader = CodeReader::new(sources);
    let entry = |finding: &Finding| {
        let span = finding.diagnostic.span;
        (!finding.is_unchecked_file()).then(|| Entry {
            file: from_folder.shown(sources.file(span.file).path()),
            rule: finding.rule.name.to_string(),
            code: reader.code(span),
            context: reader.context(span),
        })
    };
    outcome.findings.iter().map(entry).collect()
}
