//! Keeps each unit's report between invocations. A report is reused while the binary and the
//! options are unchanged, and the file system gives the same answers to all that its analysis
//! asked.

mod folder;
mod inquiry;

use std::hash::Hash;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use syclcheck_analyzer::source::{LoadError, Places, Question, Trail, stable_hash};
use syclcheck_analyzer::{Options, Report, Session, Surrounding};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Project;
use folder::Folder;
use inquiry::{Inquiry, Recorder};

/// Where reports are kept between runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CachePlace {
    #[default]
    Nowhere,
    /// The folder that the configuration names, or else the user's cache folder.
    Usual,
    Folder(PathBuf),
}

/// For one check, and shared by its threads.
pub(crate) struct ReportCache<'a> {
    session: &'a Session,
    folder: Folder,
    /// Identifies this build of syclcheck.
    binary: u64,
}

/// An entry's last line. The two before it hold the inquiries and the report, with spans.
#[derive(Serialize, Deserialize)]
struct Inputs<Q> {
    questions: Vec<Q>,
    /// A hash of all the answers.
    answers: u64,
    places: Places,
}

impl Project {
    /// As for the number of threads, the first file's configuration holds for the whole run.
    pub(crate) fn cache<'a>(
        &self,
        session: &'a Session,
        first_file: &Path,
    ) -> Option<ReportCache<'a>> {
        let folder = match (
            &self.flags.cache,
            &self.config(first_file).ok()?.preferences,
        ) {
            (CachePlace::Nowhere, _) => return None,
            (CachePlace::Folder(folder), _) => Folder::new(folder, false),
            (CachePlace::Usual, configured) if configured.no_cache => return None,
            (CachePlace::Usual, configured) => match &configured.cache_dir {
                Some(folder) => Folder::new(folder, false),
                None => {
                    let users = etcetera::choose_base_strategy().ok()?.cache_dir();
                    Folder::new(&users.join("syclcheck"), true)
                }
            },
        };
        let binary = std::env::current_exe()
            .and_then(|path| path.metadata())
            .ok()?;
        Some(ReportCache {
            session,
            folder,
            binary: stable_hash(&(
                env!("CARGO_PKG_VERSION"),
                binary.len(),
                binary.modified().ok()?,
            )),
        })
    }
}

impl ReportCache<'_> {
    pub fn analyze(
        &self,
        unit: &Path,
        options: &Options,
        surrounding: &dyn Surrounding,
    ) -> Result<Report, LoadError> {
        if !Report::can_be_stored(options) {
            return self.session.analyze_in(unit, options, Some(surrounding));
        }
        let key = self.key(unit, options);
        if let Some(report) = self.load(key, surrounding) {
            return Ok(report);
        }
        let recorder = Recorder::new(surrounding);
        let (report, trail) =
            Trail::record(|| self.session.analyze_in(unit, options, Some(&recorder)));
        let report = report?;
        if !self.session.is_cancelled()
            && let Ok(entry) = self.entry(&report, &trail, &recorder.inquiries.borrow())
        {
            self.folder.write(key, entry);
        }
        Ok(report)
    }

    /// Messages name files relative to the working directory, so that is part of the key.
    fn key(&self, unit: &Path, options: &Options) -> u128 {
        let mut hasher = Xxh3Default::new();
        let folder = self.session.sources().working_directory();
        (self.binary, folder, unit, options).hash(&mut hasher);
        hasher.digest128()
    }

    fn entry(
        &self,
        report: &Report,
        trail: &Trail,
        inquiries: &[Inquiry],
    ) -> serde_json::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let (written, places) = Places::of(self.session.sources(), || {
            serde_json::to_writer(&mut bytes, inquiries)?;
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, report)
        });
        written?;
        let observations = trail.observations();
        let inputs = Inputs {
            questions: observations.iter().map(|it| &it.question).collect(),
            answers: stable_hash(&Vec::from_iter(observations.iter().map(|it| it.answer))),
            places,
        };
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, &inputs)?;
        Ok(bytes)
    }

    fn load(&self, key: u128, surrounding: &dyn Surrounding) -> Option<Report> {
        let text = String::from_utf8(self.folder.read(key)?).ok()?;
        let (inquiries, rest) = text.split_once('\n')?;
        let (report, inputs) = rest.rsplit_once('\n')?;
        let inputs: Inputs<Question> = serde_json::from_str(inputs).ok()?;
        let answers = inputs.questions.iter().map(|it| self.session.answer(it));
        if stable_hash(&answers.collect::<Option<Vec<u64>>>()?) != inputs.answers {
            return None;
        }
        inputs.places.restore(self.session.sources(), || {
            let inquiries: Vec<Inquiry> = serde_json::from_str(inquiries).ok()?;
            let holds = inquiries.iter().all(|it| it.has_same_answer(surrounding));
            holds.then(|| serde_json::from_str(report).ok())?
        })?
    }
}
