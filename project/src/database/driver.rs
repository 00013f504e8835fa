//! Which compiler a command runs.

use std::path::{Path, PathBuf};

use syclcheck_analyzer::command::Compiler;

#[derive(Debug)]
pub(super) struct Driver {
    path: PathBuf,
    /// The name in lower case, without its folder and `.exe`.
    pub name: String,
    /// The target triple that starts a cross compiler's name.
    pub triple: Option<String>,
    pub compiler: Compiler,
    pub is_adaptive_cpp: bool,
    /// The driver takes MSVC-style flags.
    pub is_cl: bool,
    /// The driver needs no `-fsycl`.
    pub implies_sycl: bool,
    pub runs_on_windows: bool,
}

const INTEL: [&str; 5] = ["icpx", "icx", "dpcpp", "mpiicpx", "mpiicx"];
const ADAPTIVE_CPP: [&str; 2] = ["acpp", "syclcc"];

impl Driver {
    /// The driver and its index among the words. Launchers such as ccache are skipped, whatever
    /// their names.
    pub fn find(words: &[String], directory: &Path) -> (usize, Driver) {
        let is_value = |at: usize| {
            let before = at.checked_sub(1).map_or("", |before| &words[before]);
            before == "cd" || before.starts_with('-') && before != "--" && !before.contains('=')
        };
        let at = (0..words.len()).find(|&at| is_compiler(&words[at]) && !is_value(at));
        let at = at.unwrap_or(0);
        let mut driver = Driver::named(words.get(at).map_or("", |word| word));
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        driver.runs_on_windows |= is_windows_program(words.first().map_or("", |word| word))
            || has_drive(&directory.to_string_lossy());
        // On Windows `icx` is `icx-cl`.
        let is_windows_icx = driver.name == "icx"
            && (driver.runs_on_windows || has(&["/nologo", "/c", "/EHsc", "/TP"]));
        driver.is_cl |= is_windows_icx || has(&["--driver-mode=cl"]);
        driver.is_adaptive_cpp |= words.iter().any(|word| word.starts_with("--acpp-"));
        (at, driver)
    }

    pub fn named(program: &str) -> Driver {
        let name = program_name(program);
        let parts: Vec<_> = name.split('-').collect();
        let has = |wanted: &[&str]| parts.iter().any(|part| wanted.contains(part));
        let compiler = match () {
            // Intel's own build of Clang lies in a folder of this name.
            _ if has(&INTEL) || program.replace('\\', "/").contains("/bin/compiler/") => {
                Compiler::Intel
            }
            _ if has(&["clang", "clang++"]) => Compiler::Clang,
            _ if has(&["g++", "gcc", "cl"]) => Compiler::NotClang,
            _ => Compiler::Unknown,
        };
        let triple = parts
            .iter()
            .position(|part| is_tool(part))
            .filter(|&at| at >= 2);
        Driver {
            path: program.into(),
            triple: triple.map(|at| parts[..at].join("-")),
            compiler,
            is_adaptive_cpp: has(&ADAPTIVE_CPP),
            is_cl: has(&["cl"]),
            implies_sycl: has(&["dpcpp"]),
            runs_on_windows: is_windows_program(program),
            name,
        }
    }

    /// The driver's folder, if the command gives an absolute path.
    pub fn folder(&self) -> Option<&Path> {
        self.path.parent().filter(|folder| folder.is_absolute())
    }

    /// The SYCL headers that the driver finds by itself.
    pub fn library_dir(&self) -> Option<PathBuf> {
        let below = match self.compiler {
            _ if self.is_adaptive_cpp => "include/AdaptiveCpp",
            Compiler::Intel | Compiler::Clang => "include",
            Compiler::NotClang | Compiler::Unknown => return None,
        };
        let folder = self.folder()?;
        let root = folder
            .ancestors()
            .nth(if folder.ends_with("bin/compiler") {
                2
            } else {
                1
            })?;
        Some(root.join(below)).filter(|include| include.join("sycl/sycl.hpp").is_file())
    }
}

fn program_name(word: &str) -> String {
    let name = word
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(word)
        .to_lowercase();
    name.trim_end_matches(".exe").into()
}

fn is_tool(name: &str) -> bool {
    let is_listed = [&INTEL[..], &ADAPTIVE_CPP, &["clang", "gcc", "cl"]]
        .concat()
        .contains(&name);
    is_listed || name.ends_with("++") && !name.contains('.')
}

fn is_compiler(word: &str) -> bool {
    let name = program_name(word);
    // A version may follow a dot, but an extension makes it a source or an output.
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.parse::<u32>().is_err());
    !word.starts_with('-') && !word.contains('=') && !has_extension && name.split('-').any(is_tool)
}

fn has_drive(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]
    )
}

fn is_windows_program(word: &str) -> bool {
    has_drive(word) || word.to_lowercase().ends_with(".exe")
}
