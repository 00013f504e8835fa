//! The workspace folders, each with its configurations and compile databases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Url;
use syclcheck_project::{CONFIG_NAMES, DATABASE_NAME, Error, Project};

use crate::disk::Stamps;
use crate::uri;

pub struct Workspace {
    /// Has the command line's flags, and the folder that the server was started in.
    base: Project,
    folders: Vec<PathBuf>,
    /// By working directory.
    projects: BTreeMap<PathBuf, Arc<Project>>,
    /// The files that the projects have read, and those that they would read if they existed.
    inputs: Stamps,
}

impl Workspace {
    pub fn new(base: Project) -> Self {
        Workspace {
            base,
            folders: Vec::new(),
            projects: BTreeMap::new(),
            inputs: Stamps::default(),
        }
    }

    pub fn add_folder(&mut self, folder: &Url) {
        self.folders.push(self.path(folder));
    }

    pub fn remove_folder(&mut self, folder: &Url) {
        let folder = self.path(folder);
        self.folders.retain(|known| *known != folder);
    }

    /// The path that the analyzer knows a document by.
    pub fn path(&self, uri: &Url) -> PathBuf {
        self.base.absolute(&uri::to_path(uri))
    }

    /// The project that the command line would have if run in the innermost workspace folder that
    /// holds the file.
    pub fn project(&mut self, file: &Path) -> Arc<Project> {
        for folder in file.ancestors().skip(1) {
            for name in CONFIG_NAMES {
                self.inputs.note(&folder.join(name));
            }
            self.inputs.note(&folder.join(DATABASE_NAME));
            self.inputs.note(&folder.join("build").join(DATABASE_NAME));
        }
        let holders = self.folders.iter().filter(|it| file.starts_with(it));
        let innermost = holders.max_by_key(|folder| folder.as_os_str().len());
        let folder = innermost.map(PathBuf::as_path).or(file.parent());
        let folder = folder.unwrap_or(file);
        let project = self.projects.entry(folder.into());
        Arc::clone(project.or_insert_with(|| Arc::new(self.base.moved_to(folder))))
    }

    /// Watches the files that a project has read, and those that it failed to read.
    pub fn watch(&mut self, project: &Project, errors: &[Error]) {
        let blamed = errors.iter().flat_map(|error| &error.file);
        let blamed = blamed.map(|file| project.absolute(Path::new(file)));
        for path in project.inputs().into_iter().chain(blamed) {
            self.inputs.note(&path);
        }
    }

    pub fn is_outdated(&self, now: &mut Stamps) -> bool {
        self.inputs.changed(now).next().is_some()
    }

    pub fn reload(&mut self) {
        self.projects.clear();
        self.inputs = Stamps::default();
    }
}
