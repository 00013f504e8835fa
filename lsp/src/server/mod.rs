//! The loop that owns all state. It never waits for an analysis, so it always hears the client.

mod documents;
mod notifications;
mod requests;
#[cfg(test)]
mod tests;
mod worker;

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use lsp_server::{Message, RequestId, ResponseError};
use lsp_types::notification::{LogMessage, Notification, PublishDiagnostics};
use lsp_types::{Diagnostic, LogMessageParams, MessageType, PublishDiagnosticsParams, Url};
use serde::Serialize;
use serde_json::Value;
use syclcheck_project::{Project, caught};

use crate::check::{Checked, Purpose, Subject};
use crate::client::Client;
use crate::features::{dataflow::Pages, diagnostics};
use crate::transport::{self, Incoming};
use crate::{Ending, Services, preview};
use documents::{Documents, Job};
use requests::{Reply, Waiting};
use worker::Worker;

/// How often the disk and the client's process are polled.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Answer<T = Value> = Result<T, ResponseError>;

enum Event {
    Received(Incoming),
    InputEnded(io::Result<()>),
    Checked(Arc<Checked>, Vec<Diagnostic>),
    Previewed(Box<Subject>, Option<Vec<Diagnostic>>),
    Answered(RequestId, Answer<Reply>),
    /// A job has no result, as when its request was cancelled before it started.
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialized,
    Serving,
    ShutDown,
}

struct Server {
    output: Box<dyn Write>,
    phase: Phase,
    /// Set when the loop is to end.
    end: Option<io::Result<()>>,
    client: Client,
    client_process: Option<i32>,
    documents: Documents,
    /// The requests without an answer yet, oldest first.
    waiting: Vec<Waiting>,
    requests_sent: i32,
    needs_refresh: bool,
    pages: Arc<Pages>,
    release_memory: fn(),
    /// A document was closed since memory was last given back.
    has_garbage: bool,
    checker: Worker,
    /// The worker for requests that analyse again, so that they don't delay diagnostics.
    answerer: Worker,
}

pub fn run(
    project: Project,
    services: Services,
    input: impl Read + Send + 'static,
    output: Box<dyn Write>,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let mut server = Server {
        output,
        phase: Phase::Uninitialized,
        end: None,
        client: Client::new(&Value::Null),
        client_process: None,
        documents: Documents::new(project),
        waiting: Vec::new(),
        requests_sent: 0,
        needs_refresh: false,
        pages: Arc::new(Pages::new(services.page)),
        release_memory: services.release_memory,
        has_garbage: false,
        checker: Worker::start(sender.clone())?,
        answerer: Worker::start(sender.clone())?,
    };
    std::thread::Builder::new().spawn(move || listen(input, &sender))?;
    let result = server.serve(&events);
    server.pages.remove();
    result.map(|()| match server.phase {
        Phase::ShutDown => Ending::Orderly,
        _ => Ending::Abandoned,
    })
}

fn listen(input: impl Read, events: &Sender<Event>) {
    let mut input = BufReader::new(input);
    let end = loop {
        match transport::read(&mut input) {
            Ok(Some(message)) => _ = events.send(Event::Received(message)),
            other => break other.map(drop),
        }
    };
    _ = events.send(Event::InputEnded(end));
}

impl Server {
    fn serve(&mut self, events: &Receiver<Event>) -> io::Result<()> {
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        loop {
            let due = self
                .documents
                .next_due()
                .filter(|_| self.phase == Phase::Serving);
            let next = due.map_or(next_poll, |due| due.min(next_poll));
            let first = events.recv_timeout(next.saturating_duration_since(Instant::now()));
            let mut batch: Vec<Event> = first.into_iter().chain(events.try_iter()).collect();
            // The client's edits go first: they may make a result stale.
            batch.sort_by_key(|event| {
                matches!(
                    event,
                    Event::Checked(..) | Event::Previewed(..) | Event::Answered(..)
                )
            });
            for event in batch {
                self.guarded(|server| server.handle(event));
                if let Some(end) = self.end.take() {
                    return end;
                }
            }
            if Instant::now() >= next_poll {
                if self.client_process.is_some_and(|id| !is_running(id)) {
                    return Ok(());
                }
                self.documents.look_at_disk();
                next_poll = Instant::now() + POLL_INTERVAL;
            }
            self.guarded(Server::advance);
        }
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Server)) {
        if let Err(panic) = caught(|| work(self)) {
            self.log(panic);
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Received(Incoming::Message(Message::Request(request))) => {
                self.on_request(request)
            }
            Event::Received(Incoming::Message(Message::Notification(note))) => {
                self.on_notification(note)
            }
            Event::Received(Incoming::Message(Message::Response(_))) | Event::Skipped => {}
            Event::Received(Incoming::Oversized(message)) => self.on_oversized(message),
            Event::Received(Incoming::Malformed(malformed)) => {
                let written = malformed.answer(&mut self.output);
                self.end_unless(written);
            }
            Event::InputEnded(end) => self.end = Some(end),
            Event::Checked(checked, diagnostics) => self.on_checked(checked, diagnostics),
            Event::Previewed(subject, diagnostics) => self.on_previewed(&subject, diagnostics),
            Event::Answered(id, answer) => self.on_answered(&id, answer),
        }
    }

    /// Starts what can be started. One check runs at a time, so the edits made meanwhile merge.
    fn advance(&mut self) {
        if self.phase != Phase::Serving {
            return;
        }
        // A preview may have answered the request that would start a whole check.
        self.answer_what_is_ready();
        let wanted = self.waiting.iter().map(|request| request.path.as_path());
        if let Some((subject, job)) = self.documents.start_check(wanted, self.client) {
            self.checker.run(move || {
                if let Job::Preview(shown) = job {
                    let diagnostics = caught(|| preview::of(&subject, &shown));
                    return Event::Previewed(Box::new(subject), diagnostics.ok().flatten());
                }
                let with_diagnostics = |checked: Checked| {
                    let diagnostics = diagnostics::all(&checked);
                    Event::Checked(Arc::new(checked), diagnostics)
                };
                caught(|| with_diagnostics(subject.check(Purpose::Typing)))
                    .unwrap_or_else(|panic| with_diagnostics(subject.failed(panic)))
            });
        }
        if self.documents.is_idle() && std::mem::take(&mut self.has_garbage) {
            self.give_memory_back();
        }
        if self.documents.is_idle() && std::mem::take(&mut self.needs_refresh) {
            for method in self.client.refresh_methods() {
                self.ask(method, ());
            }
        }
    }

    /// Each thread has a heap of its own. The checker may yet hold a closed document's session.
    fn give_memory_back(&mut self) {
        let (release, last) = (self.release_memory, self.documents.last_session.clone());
        self.checker.renew(move || {
            last.forget();
            release();
        });
        self.answerer.renew(release);
        release();
    }

    fn on_checked(&mut self, checked: Arc<Checked>, diagnostics: Vec<Diagnostic>) {
        if !self.documents.end_check(&checked) || self.phase != Phase::Serving {
            return;
        }
        let document = &checked.subject.document;
        self.publish(
            document.uri.clone(),
            diagnostics.clone(),
            Some(document.version),
        );
        self.needs_refresh |= self.documents.keep(checked, diagnostics);
    }

    fn on_previewed(&mut self, subject: &Subject, diagnostics: Option<Vec<Diagnostic>>) {
        let shown = self.documents.end_preview(subject, diagnostics);
        if let Some(shown) = shown.filter(|_| self.phase == Phase::Serving) {
            let (uri, version) = (subject.document.uri.clone(), subject.document.version);
            self.publish(uri, shown.diagnostics.clone(), Some(version));
        }
    }

    fn publish(&mut self, uri: Url, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        if !self.client.pulls_diagnostics {
            let params = PublishDiagnosticsParams::new(uri, diagnostics, version);
            self.notify::<PublishDiagnostics>(params);
        }
    }

    fn log(&mut self, message: String) {
        let typ = MessageType::ERROR;
        self.notify::<LogMessage>(LogMessageParams { typ, message });
    }

    fn notify<N: Notification>(&mut self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    /// Sends a request to the client. Nothing depends on its answer.
    fn ask(&mut self, method: &str, params: impl Serialize) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        let id = self.requests_sent.into();
        self.send(lsp_server::Request::new(id, method.into(), params));
    }

    fn send(&mut self, message: impl Into<Message>) {
        let mut bytes = Vec::new();
        let written = (message.into().write(&mut bytes))
            .and_then(|()| self.output.write_all(&bytes))
            .and_then(|()| self.output.flush());
        self.end_unless(written);
    }

    /// A client that can't be written to is gone.
    fn end_unless(&mut self, written: io::Result<()>) {
        if written.is_err() {
            self.end = Some(Ok(()));
        }
    }
}

#[cfg(unix)]
fn is_running(process: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let process = Pid::from_raw(process.max(0));
    process.is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

/// On this platform only the end of the input shows that the client is gone.
#[cfg(not(unix))]
fn is_running(_process: i32) -> bool {
    true
}
