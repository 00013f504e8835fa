//! What the command line and the language server share: which files to analyse, with which flags,
//! and how the reports of many translation units become one list of findings.

mod aliases;
mod baseline;
mod board;
mod census;
mod check;
mod conclude;
mod config;
mod database;
mod discover;
mod error;
mod files;
mod fingerprint;
mod fix;
mod kernels;
mod levels;
mod listed;
mod merge;
mod outcome;
mod parallel;
mod project;
mod replace;
mod report_root;
mod settings;
mod suppress;
mod unchecked;
mod uri;
mod users;

pub use baseline::{Baseline, StaleEntry};
pub use census::CommonestCause;
pub use check::{Progress, Request};
pub use config::{CONFIG_NAME, Format, Preferences};
pub use database::DATABASE_NAME;
pub use discover::{is_c_family, is_header, is_source};
pub use error::{Error, unknown_name};
pub use fingerprint::fingerprints;
pub use fix::{FixedFile, Fixer, check_fixable};
pub use levels::WarningFlag;
pub use outcome::{Analysis, Finding, Outcome, Summary};
pub use parallel::{caught, spawn_analyst};
pub use project::Project;
pub use replace::{holding_signals, write_atomically};
pub use report_root::ReportRoot;
pub use settings::{Flags, Settings};
pub use uri::file_uri;
