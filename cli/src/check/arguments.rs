//! The flags of `check`.

use std::path::PathBuf;

use anstream::ColorChoice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use syclcheck_project::{Format, Preferences};

use crate::arguments::ProjectArguments;

const FIXES: &str = "Fixes";
const BASELINE: &str = "Baseline";

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, or - for standard input [default: the files of -p, or .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print findings [default: rich on a terminal, else clang]
    #[arg(long, value_parser = format())]
    format: Option<Format>,
    /// Write the findings to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// When to use colour [default: auto, which follows the terminal and NO_COLOR]
    #[arg(long, value_name = "WHEN", value_parser = color())]
    pub color: Option<ColorChoice>,
    /// Count the findings by rule
    #[arg(long)]
    statistics: bool,
    /// List the code that was not analysed
    #[arg(short, long)]
    verbose: bool,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["stdin_filename", "write_baseline"])]
    pub watch: bool,
    /// Print the flags and rule levels of this file, with where each came from, and check nothing
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    pub show_settings: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,

    /// Apply the fixes that can't change a result
    #[arg(long, help_heading = FIXES)]
    fix: bool,
    /// Apply the other fixes too
    #[arg(long, help_heading = FIXES)]
    unsafe_fixes: bool,
    /// Show the fixes as a patch, and change no file
    #[arg(long, help_heading = FIXES)]
    pub diff: bool,

    /// Report only the findings that this baseline lacks
    #[arg(long, value_name = "FILE", help_heading = BASELINE)]
    baseline: Option<PathBuf>,
    /// Record today's findings as a baseline
    #[arg(long, value_name = "FILE", help_heading = BASELINE)]
    #[arg(conflicts_with_all = ["fix", "unsafe_fixes", "diff"])]
    pub write_baseline: Option<PathBuf>,

    #[command(flatten)]
    pub project: ProjectArguments,
}

impl Arguments {
    /// Whether files are to be changed. The configuration's `unsafe-fixes` alone changes none.
    pub fn fixes(&self) -> bool {
        (self.fix || self.unsafe_fixes) && !self.diff
    }

    pub fn over(&self, configured: Preferences) -> Preferences {
        Preferences {
            format: self.format.or(configured.format),
            baseline: self.baseline.clone().or(configured.baseline),
            statistics: self.statistics || configured.statistics,
            unsafe_fixes: self.unsafe_fixes || configured.unsafe_fixes,
            verbose: self.verbose || configured.verbose,
            ..configured
        }
    }
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new([
        "clang", "rich", "short", "json", "sarif", "github", "gitlab",
    ])
    .try_map(|name| Format::deserialize(StrDeserializer::<Error>::new(&name)))
}

fn color() -> impl TypedValueParser<Value = ColorChoice> {
    PossibleValuesParser::new(["auto", "always", "never"]).map(|name| match name.as_str() {
        "always" => ColorChoice::Always,
        "never" => ColorChoice::Never,
        _ => ColorChoice::Auto,
    })
}
