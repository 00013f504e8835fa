//! The dataflow page of a document's unsaved text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use lsp_types::{Command, Url};
use serde_json::json;
use syclcheck_analyzer::source::lock;
use syclcheck_project::{Error, file_uri, write_atomically};
use tempfile::TempDir;

use crate::PageRenderer;
use crate::check::{Checked, Purpose};

/// Opens the page in the user's browser. Its argument is the document's URI.
pub const COMMAND: &str = "syclcheck.openDataflow";
/// Returns the page, for an editor that shows it itself.
pub const METHOD: &str = "syclcheck/dataflow";

pub fn command(checked: &Checked, title: String) -> Command {
    let arguments = vec![json!(checked.subject.document.uri)];
    Command::new(title, COMMAND.into(), Some(arguments))
}

pub struct Pages {
    render: PageRenderer,
    /// Created on first use.
    folder: Mutex<Option<TempDir>>,
}

impl Pages {
    pub fn new(render: PageRenderer) -> Self {
        let folder = Mutex::default();
        Pages { render, folder }
    }

    pub fn html(&self, checked: &Checked) -> Result<String, Error> {
        let checked = checked.subject.check(Purpose::Dataflow);
        let mut errors = checked.setup_errors.iter().chain(&checked.outcome.failures);
        if let Some(error) = errors.next() {
            return Err(error.clone());
        }
        // A file that is compiled in several ways is shown in the first.
        let mut analyses: Vec<_> = checked.outcome.analyses.iter().collect();
        analyses.dedup_by_key(|analysis| &analysis.unit);
        let plans = analyses.iter().flat_map(|analysis| &analysis.report.plans);
        let plans: Vec<_> = plans.cloned().collect();
        Ok((self.render)(&plans, checked.sources()))
    }

    /// Writes the page. A document always has the same file, so that a browser can reload it.
    pub fn file(&self, checked: &Checked) -> Result<Url, Error> {
        let html = self.html(checked)?;
        let unwritten = |cause| Error::new(format!("the dataflow page was not written: {cause}"));
        let mut slot = lock(&self.folder);
        let folder = match slot.take().filter(|folder| folder.path().is_dir()) {
            Some(folder) => folder,
            None => private_folder().map_err(unwritten)?,
        };
        let mut hasher = DefaultHasher::new();
        checked.subject.path.hash(&mut hasher);
        let name = format!("dataflow-{:x}.html", hasher.finish());
        let path = slot.insert(folder).path().join(name);
        write_atomically(&path, html.as_bytes()).map_err(unwritten)?;
        file_uri(&path).ok_or_else(|| Error::new("the temporary folder has no URI"))
    }

    pub fn remove(&self) {
        lock(&self.folder).take();
    }
}

/// The pages quote the user's code.
fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("syclcheck-").tempdir()
}
