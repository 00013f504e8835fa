//! Errors as the user reads them.

use std::fmt::{self, Display};

/// A failure that names its cause, and the file and line where there is one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error {
    /// The path as output shows it, relative to the working directory.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Error {
            file: None,
            line: None,
            message: message.to_string(),
        }
    }

    pub fn in_file(file: impl Into<String>, message: impl Display) -> Self {
        Error {
            file: Some(file.into()),
            ..Error::new(message)
        }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        Error {
            line: u32::try_from(line).ok().filter(|&line| line > 0),
            ..self
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(f, "{file}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// "unknown `what` `name`", with the nearest of the `known` names.
pub fn unknown_name<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const LONGEST_SHOWN: usize = 80;
    let name = &name[..name.floor_char_boundary(LONGEST_SHOWN)];
    let plain = name.to_lowercase().replace('_', "-");
    let distance = |known: &&str| {
        let is_part = plain.len() > 3 && known.contains(&plain);
        (!is_part, strsim::damerau_levenshtein(&plain, known))
    };
    match known.min_by_key(distance) {
        Some(nearest) => format!("unknown {what} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {what} `{name}`"),
    }
}
