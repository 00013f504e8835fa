//! Replacing a file atomically.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Keeps the file's permissions, and a symbolic link stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    holding_signals(|| {
        // The default would be private to the user; `create_new` follows the umask.
        let mut file = tempfile::Builder::new()
            .prefix(".syclcheck-")
            .make_in(path.parent().unwrap_or(&path), |name| {
                fs::File::create_new(name)
            })?;
        if let Some(existing) = existing {
            // Only a privileged user may keep another's ownership.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
            }
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    })
}

/// Blocks Ctrl-C and other signals to this thread until the work is done. A thread that the work
/// starts never receives one.
pub fn holding_signals<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let before = {
        use nix::sys::signal::{SigSet, SigmaskHow};
        SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)
    };
    let result = work();
    #[cfg(unix)]
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}
