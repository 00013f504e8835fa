//! Work off the main loop, and surviving a panic in it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use syclcheck_analyzer::STACK_BYTES;

use super::Event;

type Job = Box<dyn FnOnce() -> Event + Send>;

/// Runs jobs in order. Nothing waits for it when the server ends.
pub struct Worker(Sender<Job>);

impl Worker {
    pub(super) fn start(events: Sender<Event>) -> io::Result<Worker> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let work = move || jobs.iter().try_for_each(|job| events.send(job()).ok());
        thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        Ok(Worker(sender))
    }

    pub(super) fn run(&self, job: impl FnOnce() -> Event + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }
}

/// `Err` describes a panic.
pub fn caught<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        let text = text.unwrap_or("panic");
        format!("internal error, which is a bug in syclcheck: {text}")
    })
}
