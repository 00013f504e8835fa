//! The files that output flags name. Writing them must not destroy a file that the user needs.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use syclcheck_analyzer::source::Identity;
use syclcheck_project::{CONFIG_NAMES, DATABASE_NAME, Error, is_c_family, write_atomically};

use crate::output;

/// The most symbolic links that are followed, as in Linux.
const MAX_LINKS: usize = 40;

/// Where one output goes.
pub struct Destination {
    flag: &'static str,
    /// The path as the user wrote it.
    name: PathBuf,
    sink: Sink,
}

enum Sink {
    StandardOutput,
    StandardError,
    /// A pipe, a device or an open descriptor, which is appended to.
    Stream,
    /// A file that is replaced. The path has no links, and the file need not exist.
    File(PathBuf),
}

impl Destination {
    /// Standard output where the flag is not given. Refuses what the path alone shows to be wrong.
    pub fn new(flag: &'static str, name: Option<&Path>) -> Result<Self, Error> {
        let mut destination = Destination {
            flag,
            name: name.unwrap_or(Path::new("-")).into(),
            sink: Sink::StandardOutput,
        };
        if destination.name.as_os_str() != "-" {
            destination.sink = destination.find_sink()?;
        }
        Ok(destination)
    }

    fn find_sink(&self) -> Result<Sink, Error> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let start = std::path::absolute(&self.name).map_err(|cause| self.failed(cause))?;
        let names = Vec::from_iter(std::iter::successors(Some(start), follow).take(MAX_LINKS));
        if names.iter().any(|name| is_c_family(name)) {
            return Err(self.refused("is a C or C++ file"));
        }
        let settings = [CONFIG_NAMES, [DATABASE_NAME, ".gitignore"]].concat();
        if (names.iter()).any(|name| settings.iter().any(|file| name.ends_with(file))) {
            return Err(self.refused("is a file that syclcheck reads"));
        }
        let existing = match self.name.metadata() {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(self.failed(cause)),
            found => found.ok(),
        };
        let is = |path: &Path, other: &str| Identity::of(path) == Identity::of(Path::new(other));
        let is_descriptor = |name: &PathBuf| name.parent().is_some_and(|it| is(it, "/dev/fd"));
        Ok(match existing {
            Some(found) if found.is_dir() => return Err(self.refused("is a folder")),
            // Opened again, these would have a position of their own, and overwrite the other's text.
            Some(_) if is(&self.name, "/dev/stdout") => Sink::StandardOutput,
            Some(_) if is(&self.name, "/dev/stderr") => Sink::StandardError,
            Some(found) if found.permissions().readonly() => {
                return Err(self.refused("is read-only"));
            }
            Some(found) if !found.is_file() || names.iter().any(is_descriptor) => Sink::Stream,
            _ => Sink::File(self.without_links(&names[names.len() - 1])?),
        })
    }

    fn without_links(&self, last: &Path) -> Result<PathBuf, Error> {
        let ends_as_folder = self
            .name
            .to_string_lossy()
            .ends_with(std::path::is_separator);
        match (last.parent(), last.file_name()) {
            (Some(folder), Some(name)) if !ends_as_folder => {
                let folder = folder.canonicalize().map_err(|cause| self.failed(cause))?;
                Ok(folder.join(name))
            }
            _ => Err(self.refused("names a folder")),
        }
    }

    /// Fails if both would replace one file.
    pub fn check_apart_from(&self, other: &Destination) -> Result<(), Error> {
        match (&self.sink, &other.sink) {
            (Sink::File(ours), Sink::File(theirs))
                if Identity::of(ours) == Identity::of(theirs) =>
            {
                Err(self.refused(format!("is also the file of {}", other.flag)))
            }
            _ => Ok(()),
        }
    }

    /// Fails if it is one of the inputs, or what standard input is redirected from. The inputs are
    /// asked for only where there is a file to lose.
    pub fn check_is_no_input<I: IntoIterator<Item = PathBuf>>(
        &self,
        inputs: impl FnOnce() -> I,
    ) -> Result<(), Error> {
        if self.name.as_os_str() == "-" || !self.name.is_file() {
            return Ok(());
        }
        let identity = Identity::of(&self.name);
        let mut inputs = inputs().into_iter().chain(["/dev/stdin".into()]);
        match inputs.any(|input| Identity::of(&input) == identity) {
            true => Err(self.refused("is an input of this run")),
            false => Ok(()),
        }
    }

    /// As the user wrote it, where it is a file that gets replaced.
    pub fn file(&self) -> Option<&Path> {
        matches!(self.sink, Sink::File(_)).then_some(&self.name)
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let bytes = bytes.as_ref();
        let written = match &self.sink {
            Sink::StandardOutput => return output::print(bytes),
            Sink::StandardError => io::stderr().write_all(bytes),
            Sink::Stream => (fs::File::options().append(true).open(&self.name))
                .and_then(|mut stream| stream.write_all(bytes)),
            Sink::File(path) => write_atomically(path, bytes),
        };
        written.map_err(|cause| self.failed(cause))
    }

    fn refused(&self, reason: impl Display) -> Error {
        let message = format!("{} does not write to it, as it {reason}", self.flag);
        Error::in_file(self.name.to_string_lossy(), message)
    }

    fn failed(&self, cause: io::Error) -> Error {
        let message = format!("can't be written: {cause}");
        Error::in_file(self.name.to_string_lossy(), message)
    }
}
