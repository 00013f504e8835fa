//! Work off the main loop.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use syclcheck_project::spawn_analyst;

use super::Event;

type Job = Box<dyn FnOnce() -> Event + Send>;

/// Runs jobs in order. Nothing waits for it when the server ends.
pub struct Worker {
    jobs: Sender<Job>,
    events: Sender<Event>,
    thread: JoinHandle<()>,
}

impl Worker {
    pub(super) fn start(events: Sender<Event>) -> io::Result<Worker> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let results = events.clone();
        let work = move || _ = jobs.iter().try_for_each(|job| results.send(job()).ok());
        Ok(Worker {
            jobs: sender,
            events,
            thread: spawn_analyst(work)?,
        })
    }

    /// Goes on in a new thread, which frees the old one's stack and caches, and then calls `then`.
    pub(super) fn renew(&mut self, then: impl FnOnce() + Send + 'static) {
        let new = Worker::start(self.events.clone());
        let old = new.map(|new| std::mem::replace(self, new).thread);
        self.run(move || {
            _ = old.map(JoinHandle::join);
            then();
            Event::Skipped
        });
    }

    pub(super) fn run(&self, job: impl FnOnce() -> Event + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
    }
}
