//! The project layer, with made-up reports wherever the findings themselves don't matter.

mod baseline;
mod fixes;
mod merging;
mod settings;
mod suppression;
mod units;

use std::path::{Path, PathBuf};

use syclcheck_analyzer::source::{Disk, Sources, Span};
use syclcheck_analyzer::{Diagnostic, Edit, Fix, Options, Report};
use syclcheck_project::{Analysis, Flags, Outcome, Project};

const RULE: &str = "redundant-copy-in";

/// A temporary project.
struct Tree {
    _folder: tempfile::TempDir,
    root: PathBuf,
    sources: Sources,
}

impl Tree {
    fn new(files: &[(&str, &str)]) -> Tree {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let sources = Sources::new(Disk, &root);
        let tree = Tree {
            _folder: folder,
            root,
            sources,
        };
        files.iter().for_each(|(name, text)| tree.write(name, text));
        tree
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn project(&self) -> Project {
        Project::new(&self.root, Flags::default())
    }

    /// Each place where the file has this text.
    fn spans(&self, name: &str, text: &str) -> Vec<Span> {
        let file = self.sources.load(Path::new(name)).unwrap();
        let found = self.sources.file(file).text().match_indices(text);
        found
            .map(|(at, _)| Span {
                file,
                start: at as u32,
                end: (at + text.len()) as u32,
                expansion: None,
            })
            .collect()
    }

    fn span(&self, name: &str, text: &str) -> Span {
        self.spans(name, text)[0]
    }

    /// Concludes from each unit's report.
    fn outcome(&self, units: Vec<(&str, Report)>) -> Outcome {
        let mut outcome = Outcome::default();
        for (name, mut report) in units {
            let unit = self.root.join(name);
            report
                .files
                .insert(0, (self.sources.load(&unit).unwrap(), None));
            outcome.files.push(unit.clone());
            outcome.analyses.push(Analysis {
                unit,
                options: Options::default(),
                report,
                is_context: false,
            });
        }
        self.project()
            .conclude(&self.sources, &mut outcome)
            .unwrap();
        outcome
    }

    /// Each finding as `file:line rule`.
    fn listed(&self, outcome: &Outcome) -> Vec<String> {
        let line = |found: &Diagnostic| {
            let file = self.sources.file(found.span.file);
            format!(
                "{}:{} {}",
                file.name(),
                file.position(found.span.start).line,
                found.rule
            )
        };
        outcome
            .findings
            .iter()
            .map(|finding| line(&finding.diagnostic))
            .collect()
    }
}

fn found(span: Span) -> Diagnostic {
    Diagnostic {
        rule: RULE,
        is_conditional: false,
        message: "found".into(),
        span,
        labels: Vec::new(),
        trace: Vec::new(),
        help: None,
        fix: None,
    }
}

fn fixable(span: Span, replacement: &str) -> Diagnostic {
    let edits = vec![Edit {
        span,
        replacement: replacement.into(),
    }];
    Diagnostic {
        fix: Some(Fix {
            title: "fix".into(),
            safe: true,
            edits,
        }),
        ..found(span)
    }
}

fn report(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Report {
    Report {
        diagnostics: diagnostics.into_iter().collect(),
        uses_sycl: true,
        ..Report::default()
    }
}
