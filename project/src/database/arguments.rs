//! The flags of icpx, icx-cl, clang++ and acpp that matter here. All others are ignored.

use std::path::{Path, PathBuf};

use syclcheck_analyzer::MacroFlag;
use syclcheck_metadata::Target;

use crate::Settings;

#[derive(Clone, Copy)]
enum Meaning {
    Include,
    SystemInclude,
    Define,
    Undefine,
    ForcedInclude,
    Standard,
    Targets,
    /// Known only so that its value is not taken for a flag.
    Ignored,
}
use Meaning::*;

/// Each takes a value, joined or as the next word. Of two with one start, the longer comes first.
const FLAGS: &[(&str, Meaning)] = &[
    ("-I", Include),
    ("-iquote", Include),
    ("--include-directory", Include),
    ("-isystem", SystemInclude),
    ("-cxx-isystem", SystemInclude),
    ("-idirafter", SystemInclude),
    ("-D", Define),
    ("--define-macro", Define),
    ("-U", Undefine),
    ("--undefine-macro", Undefine),
    ("-include-pch", Ignored),
    ("-include", ForcedInclude),
    ("--include", ForcedInclude),
    ("-imacros", ForcedInclude),
    ("-std=", Standard),
    ("--std", Standard),
    ("-fsycl-targets=", Targets),
    ("--offload-targets=", Targets),
    ("--offload-arch=", Targets),
    ("--acpp-targets=", Targets),
    ("--hipsycl-targets=", Targets),
    ("--opensycl-targets=", Targets),
    ("-Xlinker", Ignored),
    ("-Xassembler", Ignored),
    ("-mllvm", Ignored),
];

/// After `/` or `-`, for a driver in the style of Microsoft's.
const CL_FLAGS: &[(&str, Meaning)] = &[
    ("I", Include),
    ("external:I", SystemInclude),
    ("imsvc", SystemInclude),
    ("D", Define),
    ("U", Undefine),
    ("FI", ForcedInclude),
    ("std:", Standard),
    ("Qstd=", Standard),
    ("Qstd:", Standard),
];

/// One layer for each device target of the command that compiles `file`.
pub(super) fn read(words: &[String], file: &Path) -> Vec<Settings> {
    let compiler = words.iter().find(|word| is_compiler(word));
    let is_cl = compiler.is_some_and(|compiler| is_cl(compiler))
        || words.iter().any(|word| word == "--driver-mode=cl");
    let mut settings = Settings {
        sycl_include: compiler.and_then(|compiler| library_beside(Path::new(compiler))),
        ..Settings::default()
    };
    let mut targets = Vec::new();
    // An absolute path can look like `/D...`.
    let words = words
        .iter()
        .filter(|&word| Some(word) != compiler && Path::new(word) != file);
    let mut words = words
        .flat_map(|word| unwrapped(word))
        .take_while(|&word| word != "--");
    while let Some(word) = words.next() {
        match word {
            "-fintelfpga" => targets.push(Target::Spir64Fpga),
            // Each hands the next word to a device compiler.
            _ if word.starts_with("-Xsycl-target-") || word == "-Xs" => _ = words.next(),
            _ => {
                let Some((meaning, joined)) = flag(word, is_cl) else {
                    continue;
                };
                let value = Some(joined).filter(|value| !value.is_empty());
                if let Some(value) = value.or_else(|| words.next()) {
                    apply(meaning, value, &mut settings, &mut targets);
                }
            }
        }
    }
    if targets.is_empty() {
        return vec![settings];
    }
    let with_target = |target| Settings {
        target: Some(target),
        ..settings.clone()
    };
    let distinct = Target::ALL
        .iter()
        .copied()
        .filter(|target| targets.contains(target));
    distinct.map(with_target).collect()
}

/// The flags that a word passes on to the preprocessor, or the word itself.
fn unwrapped(word: &str) -> Vec<&str> {
    if let Some(list) = word.strip_prefix("-Wp,") {
        return list.split(',').collect();
    }
    match word {
        "-Xclang" | "-Xpreprocessor" => Vec::new(),
        _ => {
            let wrapped = word
                .strip_prefix("/clang:")
                .or(word.strip_prefix("-clang:"));
            vec![wrapped.unwrap_or(word)]
        }
    }
}

fn flag(word: &str, is_cl: bool) -> Option<(Meaning, &str)> {
    fn find<'a>(table: &[(&str, Meaning)], word: &'a str) -> Option<(Meaning, &'a str)> {
        table.iter().find_map(|&(name, meaning)| {
            let value = word.strip_prefix(name)?;
            match name.starts_with("--") && !name.ends_with('=') && !value.is_empty() {
                true => Some((meaning, value.strip_prefix('=')?)),
                false => Some((meaning, value)),
            }
        })
    }
    let cl_word = word.strip_prefix(['/', '-']).filter(|_| is_cl);
    find(FLAGS, word).or_else(|| find(CL_FLAGS, cl_word?))
}

fn apply(meaning: Meaning, value: &str, settings: &mut Settings, targets: &mut Vec<Target>) {
    let path = || PathBuf::from(value.replace('\\', "/"));
    match meaning {
        Include => settings.include_dirs.push(path()),
        SystemInclude => settings.system_include_dirs.push(path()),
        Define => settings.macros.push(MacroFlag::Define(value.into())),
        Undefine => settings.macros.push(MacroFlag::Undefine(value.into())),
        ForcedInclude => settings.forced_includes.push(path()),
        Standard => settings.standard = Some(value.into()),
        Targets => targets.extend(value.split([',', ';']).filter_map(target)),
        Ignored => {}
    }
}

fn target(name: &str) -> Option<Target> {
    const PREFIXES: &[(&[&str], Target)] = &[
        (&["spir64_fpga"], Target::Spir64Fpga),
        (&["spir", "intel_gpu_"], Target::Spir64),
        (&["nvptx", "nvidia_gpu_", "cuda", "sm_"], Target::Nvptx64),
        (&["amdgcn", "amd_gpu_", "hip", "gfx"], Target::Amdgcn),
    ];
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let found = PREFIXES.iter().find(|(prefixes, _)| starts(prefixes));
    found.map(|&(_, target)| target)
}

fn program_name(word: &str) -> String {
    word.rsplit(['/', '\\'])
        .next()
        .unwrap_or(word)
        .to_lowercase()
}

/// Passes over launchers such as ccache, whatever their names and arguments.
fn is_compiler(word: &str) -> bool {
    const DRIVERS: [&str; 6] = ["icpx", "icx", "dpcpp", "acpp", "syclcc", "clang"];
    let name = program_name(word);
    let name = name.trim_end_matches(".exe");
    let stem = name.split('-').next().unwrap_or(name);
    !word.starts_with('-') && (name == "cl" || stem.ends_with("++") || DRIVERS.contains(&stem))
}

fn is_cl(compiler: &str) -> bool {
    let name = program_name(compiler);
    name == "icx.exe"
        || name
            .trim_end_matches(".exe")
            .split('-')
            .any(|part| part == "cl")
}

/// The SYCL headers that a SYCL compiler finds by itself.
fn library_beside(compiler: &Path) -> Option<PathBuf> {
    let name = program_name(compiler.to_str()?);
    let folder = match name.split(['-', '.']).next()? {
        "icpx" | "icx" | "dpcpp" | "clang" | "clang++" => "include",
        "acpp" => "include/AdaptiveCpp",
        _ => return None,
    };
    let include = compiler.parent()?.parent()?.join(folder);
    (include.is_absolute() && include.join("sycl/sycl.hpp").is_file()).then_some(include)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ways(command: &str) -> Vec<Settings> {
        let words: Vec<_> = command.split(' ').map(String::from).collect();
        read(&words, Path::new("/Data/a.cpp"))
    }

    fn define(text: &str) -> MacroFlag {
        MacroFlag::Define(text.into())
    }

    #[test]
    fn gnu_style_flags_are_read_behind_a_launcher() {
        let command = "ccache /usr/bin/clang++ -Ia -I b -isystem c -DX=1 -U X -Wp,-DY,-DZ -O2 \
             --include-directory=d -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h \
             -std=gnu++20 -Xsycl-target-backend -DNOT -fno-such-flag -o /Dir/a.o -c /Data/a.cpp";
        let expected = Settings {
            include_dirs: vec!["a".into(), "b".into(), "d".into()],
            system_include_dirs: vec!["c".into()],
            macros: vec![
                define("X=1"),
                MacroFlag::Undefine("X".into()),
                define("Y"),
                define("Z"),
            ],
            forced_includes: vec!["p.h".into()],
            standard: Some("gnu++20".into()),
            ..Settings::default()
        };
        assert_eq!(ways(command), [expected]);
    }

    #[test]
    fn cl_style_flags_are_read() {
        let command = r"sccache icx-cl /nologo /Iinc\sub -external:I ext /D X /FIp.h -Qstd:c++17 \
             /clang:-DY /EHsc /c /Data/a.cpp";
        let expected = Settings {
            include_dirs: vec!["inc/sub".into()],
            system_include_dirs: vec!["ext".into()],
            macros: vec![define("X"), define("Y")],
            forced_includes: vec!["p.h".into()],
            standard: Some("c++17".into()),
            ..Settings::default()
        };
        assert_eq!(ways(command), [expected]);
    }

    #[test]
    fn each_sycl_target_is_a_way_to_compile() {
        use Target::*;
        for (command, expected) in [
            ("icpx -fsycl -fintelfpga", vec![Some(Spir64Fpga)]),
            (
                "icpx -fsycl-targets=spir64_fpga-unknown-unknown",
                vec![Some(Spir64Fpga)],
            ),
            (
                "icpx -fsycl-targets=spir64_gen,nvptx64-nvidia-cuda,spir64",
                vec![Some(Spir64), Some(Nvptx64)],
            ),
            ("clang++ -fsycl-targets=amd_gpu_gfx90a", vec![Some(Amdgcn)]),
            (
                "acpp --acpp-targets=omp;cuda:sm_70,sm_80",
                vec![Some(Nvptx64)],
            ),
            ("acpp --acpp-targets=generic", vec![None]),
        ] {
            let targets: Vec<_> = ways(command).iter().map(|way| way.target).collect();
            assert_eq!(targets, expected, "{command}");
        }
    }
}
