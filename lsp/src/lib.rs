//! The language server: the command line's analysis, on an editor's unsaved text.
//!
//! One loop owns all state (`server`). A worker turns a `Snapshot` of it into a `Checked`
//! document, and each feature is a function from that to the protocol's types (`features`).

mod change;
mod check;
mod client;
mod disk;
mod document;
mod features;
mod server;
mod settled;
mod text;
mod transport;
mod uri;
mod workspace;

use std::io::{self, Read, Write};

use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::Plan;
use syclcheck_project::Project;

/// Renders the dataflow page.
pub type PageRenderer = fn(&[Plan], &Sources) -> String;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked for `shutdown` first.
    Orderly,
    Abandoned,
}

/// Serves one client until it leaves. The flags of `project` hold in every workspace folder.
pub fn serve(
    project: Project,
    page: PageRenderer,
    input: impl Read + Send + 'static,
    output: impl Write + 'static,
) -> io::Result<Ending> {
    server::run(project, page, input, Box::new(output))
}
