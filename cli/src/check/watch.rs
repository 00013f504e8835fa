//! `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use syclcheck_project::{
    CONFIG_NAMES, DATABASE_NAME, Error, Project, holding_signals, is_c_family,
};

use super::{Arguments, Check};
use crate::{Status, output};

/// An editor's save, or a checkout, is many events.
const QUIET_TIME: Duration = Duration::from_millis(80);
/// No event tells that a missing folder is back, or that a folder above it was renamed.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Ends only with an error, or by a signal.
pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    if arguments.paths.iter().any(|path| path.as_os_str() == "-") {
        return Err(Error::new("standard input can't be watched"));
    }
    let project = arguments.project.open()?;
    let roots = roots(arguments, &project)?;
    // The files read by any check so far: a header that is missing now may come back.
    let mut read = BTreeSet::new();
    loop {
        // A watch ends with its folder, so each check gets new ones. They are set first, so that
        // no change is missed.
        let mut watches = Watches::new(&roots, project.working_directory())?;
        watches.add_folders_of(&read);
        read.extend(check_once(arguments, project.working_directory())?);
        watches.add_folders_of(&read);
        output::tell("Watching for changes. Ctrl-C ends it.\n");
        watches.wait_for_change(&read);
    }
}

struct Watches {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// The folders that are watched with all below them.
    trees: Vec<PathBuf>,
    watched: BTreeSet<PathBuf>,
    /// Each folder that matters, also a missing one, as it was before the check.
    folders: BTreeMap<PathBuf, Identity>,
}

impl Watches {
    fn new(roots: &[PathBuf], working_directory: &Path) -> Result<Self, Error> {
        let (sender, events) = mpsc::channel();
        let (trees, files): (Vec<_>, Vec<_>) = roots.iter().cloned().partition(|it| it.is_dir());
        let mut watches = Watches {
            // Ctrl-C must reach this thread, which puts it off while it replaces a file.
            watcher: holding_signals(|| notify::recommended_watcher(sender)).map_err(failed)?,
            events,
            trees: trees.clone(),
            watched: BTreeSet::new(),
            folders: BTreeMap::new(),
        };
        for tree in &trees {
            watches.add(tree, RecursiveMode::Recursive)?;
        }
        watches.add_folders_of(&files);
        for path in roots
            .iter()
            .map(PathBuf::as_path)
            .chain([working_directory])
        {
            watches.folders.entry(path.into()).or_insert(identity(path));
        }
        Ok(watches)
    }

    /// Folders, because a save often replaces the file.
    fn add_folders_of<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        for folder in files.into_iter().filter_map(|file| file.parent()) {
            if !self.trees.iter().any(|tree| folder.starts_with(tree)) {
                self.add(folder, RecursiveMode::NonRecursive)
                    .unwrap_or_else(output::warning);
            }
        }
    }

    fn add(&mut self, folder: &Path, mode: RecursiveMode) -> Result<(), Error> {
        if !self.watched.insert(folder.into()) {
            return Ok(());
        }
        self.folders
            .entry(folder.into())
            .or_insert(identity(folder));
        match self.watcher.watch(folder, mode) {
            Err(cause) if !is_not_found(&cause) => Err(failed(cause)),
            _ => Ok(()),
        }
    }

    fn wait_for_change(&self, read: &BTreeSet<PathBuf>) {
        let is_replaced = |(folder, then): (&PathBuf, &Identity)| identity(folder) != *then;
        while !self.hears_change(read) && !self.folders.iter().any(is_replaced) {}
        let deadline = Instant::now() + QUIET_TIME * 10;
        while self.events.recv_timeout(QUIET_TIME).is_ok() && Instant::now() < deadline {}
    }

    /// Listens until the next poll is due.
    fn hears_change(&self, read: &BTreeSet<PathBuf>) -> bool {
        let deadline = Instant::now() + POLL_INTERVAL;
        let next = || {
            let left = deadline.checked_duration_since(Instant::now())?;
            self.events.recv_timeout(left).ok()
        };
        std::iter::from_fn(next).flatten().any(|event| {
            let is_about_folder = event.paths.iter().any(|it| self.watched.contains(it));
            matters(&event, read) || is_about_folder && event.kind.is_remove()
        })
    }
}

/// Distinguishes a folder from another that replaced it. `None` if there is no folder.
type Identity = Option<(u64, Option<SystemTime>)>;

fn identity(folder: &Path) -> Identity {
    let metadata = folder.metadata().ok().filter(|found| found.is_dir())?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some((inode, metadata.created().ok()))
}

fn is_not_found(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(cause) => cause.kind() == std::io::ErrorKind::NotFound,
        kind => matches!(kind, notify::ErrorKind::PathNotFound),
    }
}

fn failed(cause: notify::Error) -> Error {
    Error::new(format!("can't watch for changes: {cause}"))
}

fn roots(arguments: &Arguments, project: &Project) -> Result<Vec<PathBuf>, Error> {
    let mut roots: Vec<PathBuf> = arguments
        .paths
        .iter()
        .map(|path| project.absolute(path))
        .collect();
    if let Some(missing) = roots.iter().find(|root| !root.exists()) {
        return Err(Error::in_file(
            project.shown(missing),
            "no such file or folder",
        ));
    }
    if roots.is_empty() {
        roots.push(project.working_directory().into());
    }
    Ok(roots)
}

/// Returns the files that were read. A broken configuration is shown, and waited on like the rest.
fn check_once(arguments: &Arguments, folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    if std::io::stdout().is_terminal() {
        output::print(CLEAR_SCREEN)?;
    }
    // The process would stay in a folder that was deleted or moved away.
    let entered = std::env::set_current_dir(folder)
        .map_err(|cause| Error::new(format!("the working directory: {cause}")));
    let Ok(project) = entered
        .and_then(|()| arguments.project.open())
        .map_err(output::error)
    else {
        return Ok(BTreeSet::new());
    };
    Ok(
        match Check::new(arguments, &project).and_then(|check| check.run()) {
            Ok((_, checked)) => {
                let mut read = project.files_read(&checked.session, &checked.outcome);
                read.extend(checked.outcome.searched_sources());
                read
            }
            Err(error) => {
                output::error(error);
                project.inputs().into_iter().collect()
            }
        },
    )
}

fn matters(event: &Event, read: &BTreeSet<PathBuf>) -> bool {
    let is_input = |path: &PathBuf| {
        let is_setting = [CONFIG_NAMES, [DATABASE_NAME, ".gitignore"]]
            .as_flattened()
            .iter()
            .any(|name| path.ends_with(name));
        // A folder that comes or goes brings no events for its files.
        let holds_read = read
            .range(path.clone()..)
            .next()
            .is_some_and(|file| file.starts_with(path));
        let is_new_folder = path.is_dir() && !path.iter().any(|part| part == ".git");
        is_setting || holds_read || is_new_folder || is_c_family(path)
    };
    event.need_rescan()
        || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_input)
}
