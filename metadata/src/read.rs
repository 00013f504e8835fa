//! Reading a sidecar that may be damaged, or newer than this crate.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Inconsistency, SCHEMA, Sidecar};

/// The largest sidecar that is read, in bytes.
pub const MAX_BYTES: u64 = 256 << 20;

/// Why a sidecar was refused.
#[derive(Debug)]
pub struct ReadError {
    path: Option<PathBuf>,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    Io(io::Error),
    TooLarge,
    Empty,
    NoSidecar,
    Newer(u64),
    Json(serde_json::Error),
    Inconsistent(Inconsistency),
}

impl ReadError {
    /// The file's `schema`, if it was refused for being newer than [`SCHEMA`].
    pub fn newer_schema(&self) -> Option<u64> {
        match self.cause {
            Cause::Newer(schema) => Some(schema),
            _ => None,
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        match &self.cause {
            Cause::Io(error) => write!(f, "can't read the sidecar: {error}"),
            Cause::TooLarge => write!(f, "the sidecar is larger than {} MiB", MAX_BYTES >> 20),
            Cause::Empty => f.write_str("the sidecar is empty"),
            Cause::NoSidecar => f.write_str(
                "not a sidecar: expected a JSON object with a `schema` number, \
                 as `syclcheck metadata` writes",
            ),
            Cause::Newer(schema) => write!(
                f,
                "the sidecar has schema {schema}, newer than the {SCHEMA} that this reader knows; \
                 update syclcheck and its crates"
            ),
            Cause::Json(error) if error.is_eof() => write!(f, "the sidecar is cut short: {error}"),
            Cause::Json(error) => write!(f, "the sidecar is damaged: {error}"),
            Cause::Inconsistent(error) => write!(f, "the sidecar is damaged: {error}"),
        }
    }
}

impl std::error::Error for ReadError {}

impl Sidecar {
    /// Reads and [validates](Self::validate) a file. Errors name its path.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let file = File::open(path).map_err(Cause::Io);
        file.and_then(read).map_err(|cause| ReadError {
            path: Some(path.to_owned()),
            cause,
        })
    }

    /// Reads and [validates](Self::validate) a stream, to its end.
    pub fn from_reader(reader: impl Read) -> Result<Self, ReadError> {
        read(reader).map_err(|cause| ReadError { path: None, cause })
    }

    /// Reads and [validates](Self::validate) a text.
    pub fn from_json(json: &str) -> Result<Self, ReadError> {
        parse(json.as_bytes()).map_err(|cause| ReadError { path: None, cause })
    }
}

fn read(reader: impl Read) -> Result<Sidecar, Cause> {
    let mut bytes = Vec::new();
    let mut limited = reader.take(MAX_BYTES + 1);
    limited.read_to_end(&mut bytes).map_err(Cause::Io)?;
    parse(&bytes)
}

fn parse(bytes: &[u8]) -> Result<Sidecar, Cause> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Cause::TooLarge);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    check_version(bytes)?;
    let sidecar: Sidecar = serde_json::from_slice(bytes).map_err(Cause::Json)?;
    sidecar.validate().map_err(Cause::Inconsistent)?;
    Ok(sidecar)
}

/// A pass of its own, because the rest of a newer file may have any shape.
fn check_version(bytes: &[u8]) -> Result<(), Cause> {
    #[derive(Deserialize)]
    struct Version {
        schema: Option<serde_json::Value>,
    }

    match bytes.trim_ascii_start().first() {
        None => return Err(Cause::Empty),
        Some(b'{') => {}
        Some(_) => return Err(Cause::NoSidecar),
    }
    let version: Version = serde_json::from_slice(bytes).map_err(Cause::Json)?;
    match version.schema.and_then(|schema| schema.as_u64()) {
        None => Err(Cause::NoSidecar),
        Some(schema) if schema > u64::from(SCHEMA) => Err(Cause::Newer(schema)),
        Some(_) => Ok(()),
    }
}
