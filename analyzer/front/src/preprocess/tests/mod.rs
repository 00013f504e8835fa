mod commands;
mod conditions;
mod guesses;
mod includes;
mod lexing;
mod limits;
mod macros;
mod origins;

use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::source::{Overlay, Sources};

/// Files below `/p`, the working directory. The first is the main file.
struct Project {
    preprocessor: Preprocessor,
    main: String,
    options: Options,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let mut overlay = Overlay::in_memory();
        for (name, text) in files {
            overlay.insert(Path::new("/p").join(name), *text);
        }
        Project {
            preprocessor: Preprocessor::new(Arc::new(Sources::new(overlay, "/p"))),
            main: files[0].0.to_owned(),
            options: Options::default(),
        }
    }

    fn of(text: &str) -> Project {
        Project::new(&[("main.cpp", text)])
    }

    fn sources(&self) -> &Sources {
        self.preprocessor.sources()
    }

    fn run_pass(&self, pass: Pass) -> Preprocessed {
        let main = self.sources().load(self.main.as_ref()).unwrap();
        self.preprocessor.run(main, &self.options, pass)
    }

    fn run(&self) -> Preprocessed {
        self.run_pass(Pass::Host)
    }

    /// The tokens of a pass that has no problem.
    fn text(&self) -> String {
        let unit = self.run();
        assert_eq!(unit.problems, []);
        joined(&unit)
    }
}

fn joined(unit: &Preprocessed) -> String {
    let texts: Vec<_> = unit
        .tokens
        .iter()
        .map(|token| token.text.as_str())
        .collect();
    texts.join(" ")
}

fn expanded(text: &str) -> String {
    Project::of(text).text()
}

/// The tokens, and the message of the only problem.
fn with_problem(text: &str) -> (String, String) {
    let unit = Project::of(text).run();
    assert_eq!(unit.problems.len(), 1, "{:?}", unit.problems);
    (joined(&unit), unit.problems[0].message.clone())
}
