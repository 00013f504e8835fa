//! The files that the command line names.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use syclcheck_analyzer::source::{MAX_FILE_BYTES, Overlay};
use syclcheck_project::{Error, Project};

use crate::output;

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
        let mut failures = Vec::new();
        let listed = paths.is_empty().then(|| project.database_files());
        let files = match listed.transpose()?.flatten() {
            Some(listed) => listed,
            None => {
                let here = [PathBuf::from(".")];
                let paths = if paths.is_empty() { &here } else { paths };
                let warnings = paths.iter().map(|path| project.check_database(path));
                let warnings: BTreeSet<_> = warnings.collect::<Result<_, _>>()?;
                warnings.into_iter().flatten().for_each(output::warning);
                project.discover(paths, &mut failures)?
            }
        };
        (project.absent_folders(&files)?.into_iter()).for_each(output::warning);
        Ok(Input {
            files,
            overlay: Overlay::on_disk(),
            stdin: None,
            failures,
        })
    }

    /// The files that are known to be inputs before any analysis. `paths` are those of the call.
    pub fn known_files(&self, project: &Project, paths: &[PathBuf]) -> Vec<PathBuf> {
        // This reads the board and the database. The analysis reports their errors.
        let _ = project.options(
            self.files
                .first()
                .map_or(Path::new("any.cpp"), PathBuf::as_path),
        );
        [&self.files, paths, &project.inputs()].concat()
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

/// The path whose configuration gives the keys that apply to a whole invocation.
pub fn leading_path<'a>(paths: &'a [PathBuf], stdin_filename: Option<&'a Path>) -> &'a Path {
    let first = paths.first().map(PathBuf::as_path);
    stdin_filename.or(first).unwrap_or(Path::new("."))
}
