//! `--watch`.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecursiveMode, Watcher};
use syclcheck_project::{CONFIG_NAME, DATABASE_NAME, Error, is_header, is_source};

use super::{Arguments, Check};
use crate::{Status, output};

/// An editor's save, or a checkout, is many events.
const QUIET_TIME: Duration = Duration::from_millis(80);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Ends only with an error, or by a signal.
pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    if arguments.paths.iter().any(|path| path.as_os_str() == "-") {
        return Err(Error::new("standard input can't be watched"));
    }
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(failed)?;
    let roots = roots(arguments)?;
    // Before the first check, so that no change is missed.
    for root in &roots {
        let watched = match root.parent().filter(|_| !root.is_dir()) {
            Some(folder) => watcher.watch(folder, RecursiveMode::NonRecursive),
            None => watcher.watch(root, RecursiveMode::Recursive),
        };
        watched.map_err(failed)?;
    }
    loop {
        let read = check_once(arguments)?;
        // Folders, because a save often replaces the file.
        let folders: BTreeSet<&Path> = read.iter().filter_map(|file| file.parent()).collect();
        for folder in folders
            .into_iter()
            .filter(|folder| !roots.iter().any(|root| folder.starts_with(root)))
        {
            watcher
                .watch(folder, RecursiveMode::NonRecursive)
                .unwrap_or_else(|cause| output::warning(failed(cause)));
        }
        output::tell("Watching for changes. Ctrl-C ends it.\n");
        let is_change =
            |event: notify::Result<Event>| event.is_ok_and(|event| matters(&event, &read));
        while !is_change(events.recv().map_err(Error::new)?) {}
        let deadline = Instant::now() + QUIET_TIME * 10;
        while events.recv_timeout(QUIET_TIME).is_ok() && Instant::now() < deadline {}
    }
}

fn failed(cause: notify::Error) -> Error {
    Error::new(format!("can't watch for changes: {cause}"))
}

fn roots(arguments: &Arguments) -> Result<Vec<PathBuf>, Error> {
    let project = arguments.project.open()?;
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
    // A file's folder, watched later without its subfolders, would undo the wider watch.
    roots.sort_by_key(|root| root.is_dir());
    Ok(roots)
}

/// Returns the files that were read. A broken configuration is shown, and waited on like the rest.
fn check_once(arguments: &Arguments) -> Result<BTreeSet<PathBuf>, Error> {
    if std::io::stdout().is_terminal() {
        output::print(CLEAR_SCREEN)?;
    }
    let project = arguments.project.open()?;
    Ok(
        match Check::new(arguments, &project).and_then(|check| check.run()) {
            Ok((_, checked)) => project.files_read(&checked.session, &checked.outcome),
            Err(error) => {
                output::error(error);
                project.inputs().into_iter().collect()
            }
        },
    )
}

fn matters(event: &Event, read: &BTreeSet<PathBuf>) -> bool {
    let is_input = |path: &PathBuf| {
        let is_setting = [CONFIG_NAME, DATABASE_NAME, ".gitignore"]
            .iter()
            .any(|name| path.ends_with(name));
        // A folder that comes or goes brings no events for its files.
        let holds_read = read
            .range(path.clone()..)
            .next()
            .is_some_and(|file| file.starts_with(path));
        let is_new_folder = path.is_dir() && !path.iter().any(|part| part == ".git");
        is_setting || holds_read || is_new_folder || is_source(path) || is_header(path)
    };
    event.need_rescan()
        || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_input)
}
