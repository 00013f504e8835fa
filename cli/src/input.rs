//! The files that a call names.

use std::io::Read;
use std::path::{Path, PathBuf};

use syclcheck_analyzer::source::{MAX_FILE_BYTES, Overlay};
use syclcheck_project::{Error, Project};

pub struct Input {
    /// Absolute and sorted.
    pub files: Vec<PathBuf>,
    pub overlay: Overlay,
    /// The path that standard input stands for, and its bytes.
    pub stdin: Option<(PathBuf, Vec<u8>)>,
    /// Folders that could not be listed.
    pub failures: Vec<Error>,
}

impl Input {
    /// With no path: the files of the database that `-p` names, or else the working directory.
    pub fn new(
        project: &Project,
        paths: &[PathBuf],
        stdin_filename: Option<&Path>,
    ) -> Result<Input, Error> {
        let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
        if stdin_filename.is_some() || paths.iter().any(is_stdin) {
            if !paths.iter().all(is_stdin) {
                return Err(Error::new(
                    "standard input can't be checked together with other paths",
                ));
            }
            return Input::from_stdin(project, stdin_filename.unwrap_or(Path::new("<stdin>")));
        }
        let defaults;
        let paths = match paths {
            [] => {
                defaults = project
                    .database_files()?
                    .unwrap_or_else(|| vec![".".into()]);
                &defaults
            }
            _ => paths,
        };
        let mut failures = Vec::new();
        Ok(Input {
            files: project.discover(paths, &mut failures)?,
            overlay: Overlay::on_disk(),
            stdin: None,
            failures,
        })
    }

    fn from_stdin(project: &Project, name: &Path) -> Result<Input, Error> {
        let mut bytes = Vec::new();
        let read = std::io::stdin()
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        read.map_err(|cause| Error::new(format!("standard input: {cause}")))?;
        let path = project.absolute(name);
        let mut overlay = Overlay::on_disk();
        overlay.insert(&path, bytes.clone());
        Ok(Input {
            files: Vec::from_iter((!project.is_forced_out(&path)?).then(|| path.clone())),
            overlay,
            stdin: Some((path, bytes)),
            failures: Vec::new(),
        })
    }
}

/// The path whose configuration gives the keys that hold for a whole run.
pub fn leading_path<'a>(paths: &'a [PathBuf], stdin_filename: Option<&'a Path>) -> &'a Path {
    let first = paths.first().map(PathBuf::as_path);
    stdin_filename.or(first).unwrap_or(Path::new("."))
}
