//! The folder that paths in reports for GitHub, GitLab and code scanning start at.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::CONFIG_NAMES;
use crate::files::Files;

/// Where GitHub and GitLab put a checkout, which may be an archive without `.git`.
const CHECKOUT_VARIABLES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];

pub struct ReportRoot(Files);

impl ReportRoot {
    /// The repository that holds the checked files. It is found from the files, so the working
    /// directory matters only if they are in several repositories, or nothing marks their project.
    pub fn of(files: &[PathBuf], working_directory: &Path) -> Self {
        let common = common_folder(files).unwrap_or(working_directory);
        let real_common = real(common);
        let holds_a_file = |root: &PathBuf| files.iter().any(|file| file.starts_with(root));
        let root = repository(&real_common)
            .or_else(|| repository(common))
            .or_else(|| repository(working_directory).filter(holds_a_file))
            .or_else(|| checkout(&real_common))
            .or_else(|| configured(&real_common));
        ReportRoot(Files::new(root.unwrap_or_else(|| working_directory.into())))
    }

    pub fn folder(&self) -> &Path {
        self.0.working_directory()
    }

    /// The file as the repository tracks it: without links, unless they lead out of it.
    pub fn tracked(&self, file: &Path) -> PathBuf {
        let real = real(file);
        match real.starts_with(self.folder()) {
            true => real,
            false => file.into(),
        }
    }

    /// The path of the tracked file from the root.
    pub fn name(&self, file: &Path) -> String {
        self.0.shown(&self.tracked(file))
    }

    /// The name that a check from the root shows, which keeps the links below the root.
    pub(crate) fn name_with_links(&self, file: &Path) -> String {
        match file.starts_with(self.folder()) {
            true => self.0.shown(file),
            false => self.name(file),
        }
    }
}

fn common_folder(files: &[PathBuf]) -> Option<&Path> {
    let mut folders = files.first()?.ancestors().skip(1);
    folders.find(|folder| files.iter().all(|file| file.starts_with(folder)))
}

/// The path without links, as far as it exists. Standard input may be named after a file that does
/// not.
fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let mut real = start.canonicalize().ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    });
    // On Windows, a canonical path has a prefix that no other path has.
    resolved
        .filter(|_| cfg!(unix))
        .unwrap_or_else(|| path.into())
}

fn configured(folder: &Path) -> Option<PathBuf> {
    let has_config = |folder: &&Path| CONFIG_NAMES.iter().any(|it| folder.join(it).exists());
    folder.ancestors().find(has_config).map(Path::to_path_buf)
}

fn nearest_with<'a>(folder: &'a Path, name: &str) -> Option<&'a Path> {
    folder.ancestors().find(|it| it.join(name).exists())
}

/// A submodule belongs to its superproject. A worktree, or a clone inside another, stands alone.
fn repository(folder: &Path) -> Option<PathBuf> {
    let mut root = nearest_with(folder, ".git")?;
    while let Some(outer) = root.parent().and_then(|it| nearest_with(it, ".git"))
        && has_submodule(outer, root)
    {
        root = outer;
    }
    Some(real(root))
}

fn has_submodule(repository: &Path, folder: &Path) -> bool {
    let modules = fs::read_to_string(repository.join(".gitmodules")).unwrap_or_default();
    let mut settings = modules.lines().filter_map(|line| line.split_once('='));
    settings.any(|(key, value)| {
        key.trim() == "path" && repository.join(value.trim().trim_matches('"')) == folder
    })
}

fn checkout(folder: &Path) -> Option<PathBuf> {
    let named = CHECKOUT_VARIABLES.iter().filter_map(env::var_os);
    let named = named.map(PathBuf::from).filter(|it| it.is_absolute());
    named.map(|it| real(&it)).find(|it| folder.starts_with(it))
}
