//! Analysing one open document, and mapping the result's spans to editor positions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::{Location, Range};
use syclcheck_analyzer::rules::Group;
use syclcheck_analyzer::source::{Sources, Span, lock};
use syclcheck_analyzer::{Cancel, Effort, Options, Report, Session};
use syclcheck_project::{Baseline, Error, Outcome, Project, Request, file_uri, is_header};

use crate::client::Client;
use crate::disk::{RecordingFiles, Stamps};
use crate::document::{Document, MAX_OPEN_BYTES, Snapshot};
use crate::sessions::LastSession;
use crate::settled::Settled;
use crate::text::Text;
use crate::transport::MAX_MESSAGE_BYTES;

/// While typing in a header, it is analysed through no more sources than this. Fixes are vetted
/// against all.
const MAX_INCLUDERS: usize = 4;

/// All that an analysis depends on, apart from the disk.
#[derive(Clone)]
pub struct Subject {
    pub path: PathBuf,
    pub document: Document,
    pub snapshot: Snapshot,
    pub project: Arc<Project>,
    pub client: Client,
    /// For a header: the open sources that include it.
    pub open_includers: BTreeSet<PathBuf>,
    /// For a header: the project's sources that may include it, searched for once.
    pub known_includers: Arc<OnceLock<Vec<PathBuf>>>,
    pub settled: Option<Arc<Settled>>,
    pub last_session: LastSession,
    /// Cancels a check for typing once an edit has made it obsolete.
    pub cancel: Cancel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Typing,
    /// Only the function that holds the bytes between these offsets.
    Preview(u32, u32),
    /// Every includer of a header can veto a fix there.
    Fixing,
    Dataflow,
}

impl Purpose {
    fn is_preview(self) -> bool {
        matches!(self, Purpose::Preview(..))
    }
}

pub struct Checked {
    pub subject: Subject,
    /// The texts that the outcome's spans point into.
    sources: Arc<Sources>,
    pub outcome: Outcome,
    /// Errors in the configuration, database, board or baseline.
    pub setup_errors: Vec<Error>,
    pub seen: Stamps,
    pub is_half_typed: bool,
    vetted: OnceLock<Box<Checked>>,
}

impl Subject {
    pub fn check(&self, purpose: Purpose) -> Checked {
        let seen = Arc::default();
        let session = match purpose {
            Purpose::Typing | Purpose::Preview(..) => {
                let files = RecordingFiles::new(self.snapshot.clone(), Arc::clone(&seen));
                let folder = self.project.working_directory();
                let session = self.last_session.successor(files, folder);
                let session = session.cancelled_by(self.cancel.clone());
                match purpose {
                    Purpose::Typing => session,
                    _ => session.partial(),
                }
            }
            Purpose::Fixing | Purpose::Dataflow => self.session(Arc::clone(&seen)),
        };
        let (mut outcome, setup_errors) = match self.outcome(&session, purpose) {
            Ok(outcome) => (outcome, Vec::new()),
            Err(error) => (Outcome::default(), vec![error]),
        };
        let left = self
            .left_version(&outcome)
            .filter(|_| setup_errors.is_empty() && !purpose.is_preview());
        if let Some(settled) = left {
            settled.restore(&self.path, &mut outcome, session.sources());
        }
        let seen = std::mem::take(&mut *lock(&seen));
        let checked = Checked {
            is_half_typed: left.is_some(),
            ..self.checked(&session, outcome, setup_errors, seen)
        };
        if purpose == Purpose::Typing || purpose.is_preview() {
            self.last_session.keep(session);
        }
        checked
    }

    /// The same document with another text.
    pub fn with_text(&self, text: String) -> Subject {
        let mut subject = self.clone();
        subject.document.text = Arc::new(Text::new(text, self.client.encoding));
        (subject.snapshot.documents).insert(self.path.clone(), subject.document.clone());
        subject
    }

    /// The result of a check that panicked.
    pub fn failed(&self, message: String) -> Checked {
        let mut outcome = Outcome::default();
        outcome.failures.push(Error::new(message));
        let session = self.session(Arc::default());
        self.checked(&session, outcome, Vec::new(), Stamps::default())
    }

    fn checked(
        &self,
        session: &Session,
        outcome: Outcome,
        setup_errors: Vec<Error>,
        seen: Stamps,
    ) -> Checked {
        Checked {
            subject: self.clone(),
            sources: session.shared_sources(),
            outcome,
            setup_errors,
            seen,
            is_half_typed: false,
            vetted: OnceLock::new(),
        }
    }

    fn session(&self, seen: Arc<Mutex<Stamps>>) -> Session {
        let files = RecordingFiles::new(self.snapshot.clone(), seen);
        Session::new(files, self.project.working_directory())
    }

    fn outcome(&self, session: &Session, purpose: Purpose) -> Result<Outcome, Error> {
        let project = &*self.project;
        if project.is_excluded(&self.path)? {
            return Ok(Outcome::default());
        }
        if self.document.is_dropped {
            return Err(Error::new(format!(
                "it is past the server's limits of {} MiB for a message and {} MiB for all open \
                 documents; close it and open it again once it fits",
                MAX_MESSAGE_BYTES >> 20,
                MAX_OPEN_BYTES >> 20
            )));
        }
        let mut includers = self.includers();
        let is_partial = purpose != Purpose::Fixing && includers.len() > MAX_INCLUDERS;
        if is_partial {
            includers.truncate(MAX_INCLUDERS);
        }
        let adjust = |options: &mut Options| {
            options.insights = purpose == Purpose::Typing;
            options.transfers = purpose == Purpose::Dataflow;
            if let Purpose::Preview(start, end) = purpose {
                options.effort = Effort::Edited(start..end);
            }
        };
        let open_documents = Vec::from_iter(self.snapshot.documents.keys().cloned());
        let request = Request {
            files: std::slice::from_ref(&self.path),
            includers: is_header(&self.path).then_some(includers.as_slice()),
            follow_callers: matches!(purpose, Purpose::Typing | Purpose::Fixing),
            vet_fixes: purpose == Purpose::Fixing,
            adjust: Some(&adjust),
            open_documents: &open_documents,
            ..Request::default()
        };
        let mut outcome = project.check(session, request)?;
        // A limit has a note of its own.
        let is_limit = |span| outcome.skipped.iter().any(|it| it.limit && it.span == span);
        (outcome.findings).retain(|it| !(it.is_unchecked_file() && is_limit(it.diagnostic.span)));
        if is_partial {
            // A source that was left out may need the suppression.
            (outcome.findings).retain(|finding| finding.rule.group != Group::Suppressions);
        }
        if let Some(path) = project.preferences(&self.path)?.baseline {
            Baseline::read(&path, project)?.apply(project, &mut outcome, session.sources());
        }
        Ok(outcome)
    }

    /// The last complete version, if this one is half typed. A version that could not be analysed
    /// at all, as with a merge conflict, doesn't count as half typed.
    fn left_version(&self, outcome: &Outcome) -> Option<&Settled> {
        let text = self.document.text.as_str();
        (self.settled.as_deref())
            .filter(|_| outcome.is_whole())
            .filter(|it| it.is_left_by(text, outcome))
    }

    /// The sources that include this header: the open ones first, then the nearest.
    fn includers(&self) -> Vec<PathBuf> {
        if !is_header(&self.path) {
            return Vec::new();
        }
        let known = self.known_includers.get_or_init(|| {
            let session = self.session(Arc::default());
            let header = std::slice::from_ref(&self.path);
            let mut found = self.project.includers(&session, header);
            found.sort_by_key(|source| self.path.ancestors().position(|it| source.starts_with(it)));
            found
        });
        let closed = known.iter().filter(|it| !self.open_includers.contains(*it));
        let closed = closed.filter(|source| source.is_file());
        self.open_includers.iter().chain(closed).cloned().collect()
    }
}

impl Checked {
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn text(&self) -> &Text {
        &self.subject.document.text
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.outcome.analyses.iter().map(|it| &it.report)
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        self.subject.path == path || self.seen.contains(path)
    }

    /// The same text, checked for fixing. That may search the project, so it is done on demand.
    pub fn vetted(&self) -> &Checked {
        (self.vetted).get_or_init(|| Box::new(self.subject.check(Purpose::Fixing)))
    }

    pub fn path_of(&self, span: Span) -> &Path {
        self.sources().file(span.file).path()
    }

    /// Whether a span lies in the document itself.
    pub fn holds(&self, span: Span) -> bool {
        self.path_of(span) == self.subject.path
    }

    /// The range of a span in the document itself.
    pub fn range(&self, span: Span) -> Range {
        self.text().range(offsets(span))
    }

    /// The open document that a span lies in.
    pub fn document_of(&self, span: Span) -> Option<&Document> {
        let (path, documents) = (self.path_of(span), &self.subject.snapshot.documents);
        documents.get(path).or_else(|| {
            let real = path.canonicalize().ok()?;
            documents.values().find(|open| open.real_path == real)
        })
    }

    pub fn text_of(&self, span: Span) -> Arc<Text> {
        match self.document_of(span) {
            Some(open) => Arc::clone(&open.text),
            None => {
                let text = self.sources().file(span.file).text();
                Arc::new(Text::new(text.into(), self.subject.client.encoding))
            }
        }
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        let open = self.document_of(span).map(|open| open.uri.clone());
        let uri = open.or_else(|| file_uri(self.path_of(span)))?;
        Some(Location::new(uri, self.text_of(span).range(offsets(span))))
    }

    /// "line 7" in the document itself, else "src/a.hpp:7".
    pub fn place(&self, span: Span) -> String {
        let file = self.sources().file(span.file);
        match self.holds(span) {
            true => format!("line {}", file.line(span.start)),
            false => format!("{}:{}", file.name(), file.line(span.start)),
        }
    }
}

pub fn offsets(span: Span) -> std::ops::Range<usize> {
    span.start as usize..span.end as usize
}
