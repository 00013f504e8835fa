//! Work off the main loop.

use std::io;
use std::sync::mpsc::{self, Sender};

use syclcheck_project::spawn_analyst;

use super::Event;

type Job = Box<dyn FnOnce() -> Event + Send>;

/// Runs jobs in order. Nothing waits for it when the server ends.
pub struct Worker(Sender<Job>);

impl Worker {
    pub(super) fn start(events: Sender<Event>) -> io::Result<Worker> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let work = move || _ = jobs.iter().try_for_each(|job| events.send(job()).ok());
        spawn_analyst(work)?;
        Ok(Worker(sender))
    }

    pub(super) fn run(&self, job: impl FnOnce() -> Event + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }
}
