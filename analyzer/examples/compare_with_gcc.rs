//! Compares the preprocessor's tokens with those of `g++ -E`.
//!
//!     cargo run --profile quick --example compare_with_gcc -- FOLDER [EVERY_NTH_FILE]
//!
//! GCC gets our predefined macros, the folders in which we found the project's headers,
//! and an empty file for each header that we don't enter.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::{env, fs};

use syclcheck_analyzer::preprocess::{Options, Pass, Preprocessed, Preprocessor, Token};
use syclcheck_analyzer::source::{Disk, FileProvider, Overlay, Sources};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().ok_or("name a folder of C++ files")?;
    let step = arguments.next().map_or(Ok(1), |step| step.parse())?;
    let folder = fs::canonicalize(folder)?;
    let session = Preprocessor::new(Arc::new(Sources::new(Disk, &folder)));
    let scratch = env::temp_dir().join(format!("compare-with-gcc-{}", std::process::id()));
    let (mut files, mut tokens, mut different) = (0, 0, 0);
    for path in source_files(&folder).iter().step_by(step.max(1)) {
        let file = session.sources().load(path)?;
        let ours = session.run(file, &Options::default(), Pass::Host);
        fs::create_dir_all(&scratch)?;
        let theirs = gcc_tokens(session.sources(), &ours, path, &scratch);
        fs::remove_dir_all(&scratch)?;
        files += 1;
        tokens += ours.tokens.len();
        if let Some(report) = difference(session.sources(), &ours.tokens, &theirs?) {
            different += 1;
            println!("{}: {report}", session.sources().file(file).name());
        }
    }
    println!("{different} of {files} files differ ({tokens} tokens)");
    Ok(ExitCode::from(u8::from(different > 0)))
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let mut entries = Disk.entries(folder);
    entries.sort();
    let mut files = Vec::new();
    for entry in entries {
        let path = folder.join(entry.name);
        if entry.is_folder {
            files.extend(source_files(&path));
        } else if ["cpp", "cc", "cxx"]
            .iter()
            .any(|it| path.extension() == Some(it.as_ref()))
        {
            files.push(path);
        }
    }
    files
}

fn gcc_tokens(
    sources: &Sources,
    ours: &Preprocessed,
    path: &Path,
    scratch: &Path,
) -> Result<Vec<Token>> {
    // Deep enough that a name with `..` stays inside the scratch folder.
    let stubs = scratch.join("1/2/3/4/5/6/7/8");
    fs::create_dir_all(&stubs)?;
    let add_stub = |name: &str| -> Result<()> {
        let stub = sources.absolute(&stubs.join(name));
        if stub.starts_with(scratch) {
            fs::create_dir_all(stub.parent().unwrap_or(scratch))?;
            let is_sycl = ours.sycl_includes.iter().any(|it| it.name == name);
            fs::write(
                stub,
                if is_sycl {
                    "#include <sycl.macros>\n"
                } else {
                    "#include <standard.macros>\n"
                },
            )?;
        }
        Ok(())
    };
    write_macro_headers(&stubs)?;
    let gcc = |flags: &[&str]| {
        let mut command = Command::new("g++");
        command
            .args(["-std=gnu++20", "-nostdinc", "-undef", "-w", "-I"])
            .arg(&stubs);
        for folder in header_folders(sources, ours) {
            command.arg("-I").arg(folder);
        }
        command
            .args(["-imacros", "compiler.macros"])
            .args(flags)
            .arg(path)
            .output()
    };
    let closed = ours.sycl_includes.iter().map(|it| &it.name);
    for name in closed.chain(ours.missing_includes.iter().map(|it| &it.name)) {
        add_stub(name)?;
    }
    // The second round sees what the macros of the first round's stubs switch on.
    for _ in 0..2 {
        let rule = String::from_utf8_lossy(&gcc(&["-M", "-MG"])?.stdout).into_owned();
        for name in rule
            .split_whitespace()
            .skip(1)
            .filter(|name| !name.starts_with(['\\', '/']))
        {
            add_stub(name)?;
        }
    }
    let mut output = Overlay::in_memory();
    output.insert("/gcc.ii", gcc(&["-E", "-P"])?.stdout);
    let reader = Preprocessor::new(Arc::new(Sources::new(output, "/")));
    let file = reader.sources().load("/gcc.ii".as_ref())?;
    Ok(reader.run(file, &Options::default(), Pass::Host).tokens)
}

fn header_folders(sources: &Sources, ours: &Preprocessed) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for included in &ours.files {
        let Some(span) = included.included_at else {
            continue;
        };
        let name = Path::new(sources.slice(span).trim_matches(['"', '<', '>']));
        let path = sources.file(included.file).path();
        let is_beside =
            sources.absolute(&sources.file(span.file).path().with_file_name(name)) == path;
        if !is_beside || sources.slice(span).starts_with('<') {
            let depth = name
                .iter()
                .filter(|part| *part != "." && *part != "..")
                .count();
            folders.extend(path.ancestors().nth(depth).map(Path::to_path_buf));
        }
    }
    folders
}

fn write_macro_headers(folder: &Path) -> Result<()> {
    let compiler = include_str!("../front/src/preprocess/predefined/compiler.txt");
    let standard = include_str!("../front/src/preprocess/predefined/standard.txt");
    let sycl = include_str!("../front/src/preprocess/predefined/sycl.txt");
    let headers = [
        (
            "compiler",
            "#define __cplusplus 201703L\n",
            compiler,
            ["[compiler]", "[c++17]"],
        ),
        ("standard", "", standard, ["[standard library]", ""]),
        (
            "sycl",
            "#include <standard.macros>\n",
            sycl,
            ["[DPC++]", "[toolkits]"],
        ),
    ];
    for (name, first_line, table, groups) in headers {
        let mut text = format!("#pragma once\n{first_line}");
        let mut is_wanted = false;
        for line in table
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('/'))
        {
            if line.starts_with('[') {
                is_wanted = groups.contains(&line);
            } else if is_wanted {
                text += &format!("#define {line}\n");
            }
        }
        fs::write(folder.join(format!("{name}.macros")), text)?;
    }
    Ok(())
}

fn difference(sources: &Sources, ours: &[Token], theirs: &[Token]) -> Option<String> {
    // `__FILE__` is spelled from another folder.
    let file_name = |token: &Token| token.text.as_str().rsplit(['/', '"']).nth(1);
    let is_same = |(a, b): &(&Token, &Token)| {
        let is_made = a.span.expansion.is_some() && b.text.starts_with("\"/");
        a.text == b.text || (is_made && file_name(a) == file_name(b))
    };
    let same = ours.iter().zip(theirs).take_while(is_same).count();
    if same == ours.len().max(theirs.len()) {
        return None;
    }
    let excerpt = |tokens: &[Token]| {
        let near = tokens.iter().skip(same.saturating_sub(3)).take(10);
        near.map(|token| token.text.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let place = ours.get(same).map_or("the end".into(), |token| {
        let line = sources.position(token.span).line;
        format!("{}:{line}", sources.file(token.span.file).name())
    });
    Some(format!(
        "at {place}\n  ours: {}\n  g++:  {}",
        excerpt(ours),
        excerpt(theirs)
    ))
}
