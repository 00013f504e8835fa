//! The progress bar of a long run.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use syclcheck_analyzer::Session;
use syclcheck_project::{Error, Outcome, Project, Request};

/// A shorter run would only flicker.
const DELAY: Duration = Duration::from_millis(300);

/// Runs a request, with a bar on a terminal once it takes a while.
pub fn check(project: &Project, session: &Session, request: Request) -> Result<Outcome, Error> {
    let (start, bar) = (Instant::now(), OnceLock::new());
    let show = |done: usize, total: usize| {
        if start.elapsed() > DELAY {
            let bar = bar.get_or_init(new_bar);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    };
    let progress = std::io::stderr().is_terminal().then_some(&show as _);
    let outcome = project.check(
        session,
        Request {
            progress,
            ..request
        },
    );
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    outcome
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Checking [{bar:30}] {pos}/{len} files");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style.progress_chars("=> "))
}
