//! Cached folder listings. Without them, a missing header would cost a walk of the project on each
//! keystroke.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use syclcheck_analyzer::source::{Disk, Entry, FileProvider, lock};
use syclcheck_project::is_c_family;

/// How many folders one refresh examines. The next continues from there.
const FOLDERS_PER_REFRESH: usize = 2_000;
/// A folder's modification time may not change on a second change this soon after the first.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Listings(Mutex<Known>);

#[derive(Debug, Default)]
struct Known {
    folders: BTreeMap<PathBuf, Listing>,
    last_refreshed: PathBuf,
}

#[derive(Debug)]
struct Listing {
    /// `None` if the time can't be trusted.
    modified: Option<SystemTime>,
    entries: Vec<Entry>,
}

impl Listings {
    pub fn entries(&self, folder: &Path) -> Vec<Entry> {
        let mut known = lock(&self.0);
        let listing = known.folders.entry(folder.into());
        listing
            .or_insert_with(|| Listing::of(folder))
            .entries
            .clone()
    }

    /// Lists the changed folders again. Returns whether a folder or a C or C++ file appeared or
    /// disappeared.
    pub fn refresh(&self) -> bool {
        let Known {
            folders,
            last_refreshed,
        } = &mut *lock(&self.0);
        let after = (
            Bound::Excluded(std::mem::take(last_refreshed)),
            Bound::Unbounded,
        );
        let mut has_changed = false;
        for (count, (folder, listing)) in (1..=FOLDERS_PER_REFRESH).zip(folders.range_mut(after)) {
            if listing.modified.is_none() || listing.modified != modified(folder) {
                let now = Listing::of(folder);
                has_changed |= now.code().ne(listing.code());
                *listing = now;
            }
            if count == FOLDERS_PER_REFRESH {
                last_refreshed.clone_from(folder);
            }
        }
        has_changed
    }
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > COARSEST_CLOCK);
        let modified = modified(folder).filter(is_settled);
        let mut entries = Disk.entries(folder);
        entries.sort();
        Listing { modified, entries }
    }

    /// A build's objects and an editor's swap files come and go all the time.
    fn code(&self) -> impl Iterator<Item = &Entry> {
        let is_hidden = |entry: &Entry| entry.name.as_encoded_bytes().starts_with(b".");
        let may_be_code = |entry: &Entry| entry.is_folder || is_c_family(entry.name.as_ref());
        (self.entries.iter()).filter(move |entry| !is_hidden(entry) && may_be_code(entry))
    }
}

fn modified(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.modified().ok()
}
