//! A test program, and its analysis with the options that it asks for.

use std::path::{Path, PathBuf};

use syclcheck_analyzer::rules::{self, Level};
use syclcheck_analyzer::source::{Overlay, Sources, Span};
use syclcheck_analyzer::{
    BoardMemory, Device, Diagnostic, MacroFlag, Options, Report, Runtime, STACK_BYTES, Session,
};

#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    pub text: String,
    pub files: Overlay,
}

pub struct Analysis {
    pub report: Report,
    session: Session,
    path: PathBuf,
}

impl Program {
    pub fn read(path: &Path) -> Program {
        Program {
            path: path.into(),
            text: std::fs::read_to_string(path).unwrap(),
            files: Overlay::on_disk(),
        }
    }

    pub fn name(&self) -> String {
        let folder = self
            .path
            .parent()
            .filter(|_| self.path.ends_with(crate::FOLDER_CASE));
        let name = folder.unwrap_or(&self.path).file_name().unwrap();
        name.to_string_lossy().into()
    }

    /// The words of the program's `// KEY:` lines.
    pub fn header(&self, key: &str) -> Vec<&str> {
        let prefix = format!("// {key}:");
        let lines = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix(&prefix));
        lines.flat_map(str::split_whitespace).collect()
    }

    pub fn enables(&self, rule: &str) -> bool {
        let has = |flag: String| self.header("flags").contains(&flag.as_str());
        rules::find(rule).unwrap().level != Level::Off && !has(format!("-Wno-{rule}"))
            || has(format!("-W{rule}"))
    }

    fn options(&self) -> Options {
        let folder = self.path.parent().unwrap();
        let mut options = Options {
            project_root: Some(folder.into()),
            ..Options::default()
        };
        let mut flags = self.header("flags").into_iter();
        while let Some(flag) = flags.next() {
            let mut value = || flags.next().unwrap();
            match flag {
                "metadata" => options.all_kernels = true,
                "-I" => options.include_dirs.push(folder.join(value())),
                "--base-alignment" => options.base_alignment = value().parse().unwrap(),
                "--board-spec" => options.board_memories = Some(memories(&folder.join(value()))),
                "--device" => {
                    let (name, mut all) = (value(), Device::built_in().into_iter());
                    options
                        .devices
                        .push(all.find(|it| it.name == name).unwrap());
                }
                "--runtime" if value() == "legacy" => options.runtime = Runtime::Legacy,
                "--runtime" => options.runtime = Runtime::Current,
                _ if flag.starts_with("-D") => {
                    options.macros.push(MacroFlag::Define(flag[2..].into()))
                }
                _ if flag.starts_with("-std=") => options.standard = Some(flag[5..].into()),
                _ if flag.strip_prefix("-W").and_then(rules::find).is_some() => {}
                _ if flag.strip_prefix("-Wno-").and_then(rules::find).is_some() => {}
                _ => panic!("{}: unknown flag {flag}", self.name()),
            }
        }
        options
    }

    /// Analyses the program, keeping the findings of the rules that are on.
    pub fn analyse(&self) -> Analysis {
        let mut files = self.files.clone();
        files.insert(&self.path, self.text.clone());
        let (session, options) = (Session::new(files, crate::repository()), self.options());
        let mut report = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .name(self.name())
                .stack_size(STACK_BYTES);
            let analyse = || {
                session
                    .analyze(&self.path, &options)
                    .map_err(|e| e.to_string())
            };
            thread
                .spawn_scoped(scope, analyse)
                .unwrap()
                .join()
                .unwrap()
                .unwrap()
        });
        report.diagnostics.retain(|found| self.enables(found.rule));
        let path = self.path.clone();
        Analysis {
            report,
            session,
            path,
        }
    }
}

fn memories(board_spec: &Path) -> Vec<BoardMemory> {
    fn values<'t>(element: &'t str, start: &'t str) -> impl Iterator<Item = &'t str> {
        let rests = element.split(start).skip(1);
        rests.map(|rest| rest.split('"').next().unwrap())
    }
    let text = std::fs::read_to_string(board_spec).unwrap();
    let memory = |element| BoardMemory {
        name: values(element, " name=\"").next().unwrap().into(),
        bytes: values(element, " size=\"0x")
            .map(|size| u64::from_str_radix(size, 16).unwrap())
            .reduce(|sum, size| sum + size),
        allocation_types: values(element, " allocation_type=\"")
            .flat_map(|kinds| kinds.split(", ").map(String::from))
            .collect(),
    };
    Vec::from_iter(text.split("<global_mem").skip(1).map(memory))
}

impl Analysis {
    pub fn is_in_program(&self, span: Span) -> bool {
        self.session.sources().file(span.file).path() == self.path
    }

    pub fn sources(&self) -> &Sources {
        self.session.sources()
    }

    /// The line where the span's first token is written.
    pub fn spelled_line(&self, span: Span) -> u32 {
        let sources = self.session.sources();
        sources.position(sources.spelling(span)).line
    }

    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        let line = self.session.sources().position(diagnostic.span).line;
        format!("{} at line {line}: {}", diagnostic.rule, diagnostic.message)
    }
}
