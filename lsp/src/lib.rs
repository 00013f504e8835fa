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
mod listings;
mod preview;
mod server;
mod sessions;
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

/// What the host program provides to the server.
#[derive(Clone, Copy)]
pub struct Services {
    pub page: PageRenderer,
    /// Has the allocator give the calling thread's free memory back to the system.
    pub release_memory: fn(),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked for `shutdown` first.
    Orderly,
    Abandoned,
}

/// Serves one client until it leaves. The flags of `project` hold in every workspace folder.
pub fn serve(
    project: Project,
    services: Services,
    input: impl Read + Send + 'static,
    output: impl Write + 'static,
) -> io::Result<Ending> {
    server::run(project, services, input, Box::new(output))
}
