//! The open documents, and which of their analyses still hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use lsp_types::Diagnostic;
use syclcheck_analyzer::Cancel;
use syclcheck_project::{Project, is_header};

use crate::check::{Checked, Subject};
use crate::client::Client;
use crate::disk::Stamps;
use crate::document::{Document, Snapshot};
use crate::preview::{self, Shown};
use crate::sessions::LastSession;
use crate::settled::Settled;
use crate::text::Text;
use crate::workspace::Workspace;

/// After a preview, the whole check waits so long for the next keystroke.
const PAUSE: Duration = Duration::from_millis(300);

pub struct Documents {
    pub workspace: Workspace,
    pub last_session: LastSession,
    now: Snapshot,
    states: BTreeMap<PathBuf, State>,
    last_edited: Option<PathBuf>,
    /// What changed since the running check began; `None` while none runs.
    meanwhile: Option<Changes>,
}

#[derive(Default)]
struct State {
    checked: Option<Arc<Checked>>,
    is_current: bool,
    known_includers: Arc<OnceLock<Vec<PathBuf>>>,
    settled: Option<Arc<Settled>>,
    shown: Option<Arc<Shown>>,
    previewed: Option<Previewed>,
}

/// The last attempt at a preview.
struct Previewed {
    text: Arc<Text>,
    /// When the whole check is to start, unless a request needs it sooner.
    due: Instant,
}

pub enum Job {
    Check,
    Preview(Arc<Shown>),
}

impl State {
    /// The attempt for this very text.
    fn previewed(&self, text: &Arc<Text>) -> Option<&Previewed> {
        (self.previewed.as_ref()).filter(|it| Arc::ptr_eq(&it.text, text))
    }

    fn job(&self, path: &Path, text: &Arc<Text>, client: Client) -> Job {
        let is_wanted = client.takes_corrections()
            && !is_header(path)
            && self.previewed(text).is_none()
            && self.checked.as_deref().is_some_and(preview::is_worthwhile);
        let outdated = (self.shown.as_ref()).filter(|it| is_wanted && !Arc::ptr_eq(&it.text, text));
        outdated.cloned().map_or(Job::Check, Job::Preview)
    }
}

struct Changes {
    /// The document that is being checked.
    subject: PathBuf,
    paths: BTreeSet<PathBuf>,
    /// Set once the check's result is sure to be stale.
    cancel: Cancel,
}

impl Documents {
    pub fn new(project: Project) -> Self {
        Documents {
            workspace: Workspace::new(project),
            last_session: LastSession::default(),
            now: Snapshot::default(),
            states: BTreeMap::new(),
            last_edited: None,
            meanwhile: None,
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.now.documents.get(path)
    }

    /// The document's analysis, unless that is stale.
    pub fn checked(&self, path: &Path) -> Option<&Arc<Checked>> {
        let state = self.states.get(path).filter(|state| state.is_current)?;
        state.checked.as_ref()
    }

    pub fn is_idle(&self) -> bool {
        self.states.values().all(|state| state.is_current)
    }

    /// Opens a document, or replaces its text.
    pub fn set(&mut self, path: PathBuf, document: Document) {
        self.changed(&document.real_path);
        self.changed(&path);
        self.states.entry(path.clone()).or_default();
        let is_new = self.now.documents.insert(path.clone(), document).is_none();
        // The new document may be a header that was missing, or hold a definition that was sought.
        if is_new && !path.exists() {
            let listers = self.states.iter().filter(|(_, state)| {
                (state.checked.as_ref()).is_none_or(|checked| checked.seen.has_listed)
            });
            for lister in Vec::from_iter(listers.map(|(path, _)| path.clone())) {
                self.changed(&lister);
            }
        }
        self.last_edited = Some(path);
        while let Some((path, document)) = self.now.largest_over_limit() {
            document.drop_text();
            let path = path.clone();
            self.changed(&path);
        }
    }

    pub fn close(&mut self, path: &Path) -> Option<Document> {
        self.states.remove(path);
        self.changed(path);
        self.now.documents.remove(path)
    }

    fn changed(&mut self, path: &Path) {
        for state in self.states.values_mut() {
            state.is_current &= state
                .checked
                .as_ref()
                .is_some_and(|it| !it.depends_on(path));
        }
        if let Some(changes) = &mut self.meanwhile {
            changes.paths.insert(path.into());
            let before = self
                .states
                .get(&changes.subject)
                .and_then(|it| it.checked.as_ref());
            if changes.subject == path || before.is_some_and(|it| it.depends_on(path)) {
                changes.cancel.set();
            }
        }
    }

    /// After files appeared or disappeared, any `#include` may lead elsewhere.
    pub fn forget_files(&mut self) {
        self.now.listings = Arc::default();
        for state in self.states.values_mut() {
            state.is_current = false;
            state.known_includers = Arc::default();
        }
        if let Some(changes) = &self.meanwhile {
            changes.cancel.set();
        }
    }

    pub fn reload(&mut self) {
        self.workspace.reload();
        self.settle();
        self.forget_files();
    }

    /// Treats the texts as complete, so that no findings are held back any more.
    pub fn settle(&mut self) {
        let mut unsettled = Vec::new();
        for (path, state) in &mut self.states {
            if !state.is_current || state.checked.iter().any(|it| it.is_half_typed) {
                state.settled = None;
                unsettled.push(path.clone());
            }
        }
        for path in unsettled {
            self.changed(&path);
        }
    }

    pub fn look_at_disk(&mut self) {
        let mut now = Stamps::default();
        if self.workspace.is_outdated(&mut now) {
            return self.reload();
        }
        let has_new_files = self.now.listings.refresh();
        for state in self.states.values_mut().filter(|state| state.is_current) {
            let Some(checked) = &state.checked else {
                continue;
            };
            let mut changed = checked.seen.changed(&mut now);
            state.is_current = changed.all(|path| self.now.documents.contains_key(path));
            state.is_current &= !(has_new_files && checked.seen.has_listed);
        }
        // The running check may have read a listing before it was refreshed.
        if let Some(changes) = self.meanwhile.as_ref().filter(|_| has_new_files) {
            changes.cancel.set();
        }
    }

    /// The stale document that the user waits for most, unless a check is running.
    pub fn start_check<'a>(
        &mut self,
        wanted: impl Iterator<Item = &'a Path>,
        client: Client,
    ) -> Option<(Subject, Job)> {
        if self.meanwhile.is_some() {
            return None;
        }
        let wanted: Vec<&Path> = wanted.collect();
        let now = Instant::now();
        let stale = self.states.iter().filter(|&(path, state)| {
            let is_due = self.due(path).is_none_or(|due| due <= now);
            !state.is_current && (is_due || wanted.contains(&path.as_path()))
        });
        let (path, state) = stale.min_by_key(|&(path, _)| {
            let is_edited = self.last_edited.as_ref() == Some(path);
            (
                !is_edited,
                !wanted.contains(&path.as_path()),
                is_header(path),
            )
        })?;
        let subject = Subject {
            path: path.clone(),
            document: self.get(path)?.clone(),
            snapshot: self.now.clone(),
            client,
            open_includers: self.open_includers(path),
            known_includers: Arc::clone(&state.known_includers),
            settled: state.settled.clone(),
            project: self.workspace.project(path),
            last_session: self.last_session.clone(),
            cancel: Cancel::default(),
        };
        let job = state.job(path, &subject.document.text, client);
        self.meanwhile = Some(Changes {
            subject: subject.path.clone(),
            paths: BTreeSet::new(),
            cancel: subject.cancel.clone(),
        });
        Some((subject, job))
    }

    fn due(&self, path: &Path) -> Option<Instant> {
        let state = self.states.get(path).filter(|state| !state.is_current)?;
        Some(state.previewed(&self.get(path)?.text)?.due)
    }

    /// When the next check that waits after a preview may start.
    pub fn next_due(&self) -> Option<Instant> {
        let all = self.states.keys().filter_map(|path| self.due(path));
        all.min().filter(|_| self.meanwhile.is_none())
    }

    /// Stores the result of the running preview, and returns it if it is one and still holds.
    pub fn end_preview(
        &mut self,
        subject: &Subject,
        diagnostics: Option<Vec<Diagnostic>>,
    ) -> Option<Arc<Shown>> {
        self.meanwhile.take().filter(|it| !it.cancel.is_set())?;
        let (state, text) = (self.states.get_mut(&subject.path)?, &subject.document.text);
        let pause = diagnostics.as_ref().map_or(Duration::ZERO, |_| PAUSE);
        state.previewed = Some(Previewed {
            text: Arc::clone(text),
            due: Instant::now() + pause,
        });
        let shown = Arc::new(Shown {
            text: Arc::clone(text),
            diagnostics: diagnostics?,
        });
        Some(Arc::clone(state.shown.insert(shown)))
    }

    /// The diagnostics for the document's text, while its whole check is still to come.
    pub fn preview(&self, path: &Path) -> Option<&[Diagnostic]> {
        self.due(path)?;
        let shown = self.states.get(path)?.shown.as_ref()?;
        Arc::ptr_eq(&shown.text, &self.get(path)?.text).then_some(&shown.diagnostics)
    }

    /// Whether the result of the running check still holds.
    pub fn end_check(&mut self, checked: &Checked) -> bool {
        self.meanwhile.take().is_none_or(|changes| {
            !changes.cancel.is_set() && !changes.paths.iter().any(|path| checked.depends_on(path))
        })
    }

    /// Stores a valid result. Returns whether the client already has an answer for that text.
    pub fn keep(&mut self, checked: Arc<Checked>, diagnostics: Vec<Diagnostic>) -> bool {
        (self.workspace).watch(&checked.subject.project, &checked.setup_errors);
        let Some(state) = self.states.get_mut(&checked.subject.path) else {
            return false;
        };
        state.is_current = true;
        let Document { text, version, .. } = &checked.subject.document;
        let is_correction = state
            .shown
            .as_ref()
            .is_some_and(|it| Arc::ptr_eq(&it.text, text))
            || (state.checked.as_ref()).is_some_and(|it| it.subject.document.version == *version);
        let text = Arc::clone(text);
        (state.shown, state.previewed) = (Some(Arc::new(Shown { text, diagnostics })), None);
        if !checked.is_half_typed {
            let text = Arc::clone(&checked.subject.document.text);
            let settled = Settled::new(
                &checked.subject.path,
                text,
                &checked.outcome,
                checked.sources(),
            );
            state.settled = Some(Arc::new(settled));
        }
        state.checked = Some(checked);
        self.notice_new_includers();
        is_correction
    }

    fn notice_new_includers(&mut self) {
        let has_new_includer = |path: &&PathBuf| {
            let used = self.checked(path).map(|it| &it.subject.open_includers);
            used.is_some_and(|used| !self.open_includers(path).is_subset(used))
        };
        let headers = self.states.keys().filter(has_new_includer);
        for header in headers.cloned().collect::<Vec<_>>() {
            self.states.entry(header).or_default().is_current = false;
        }
    }

    fn open_includers(&self, header: &Path) -> BTreeSet<PathBuf> {
        if !is_header(header) {
            return BTreeSet::new();
        }
        let checked = self.states.values().flat_map(|state| &state.checked);
        let includers = checked.filter(|it| !is_header(&it.subject.path) && it.depends_on(header));
        includers.map(|it| it.subject.path.clone()).collect()
    }
}
