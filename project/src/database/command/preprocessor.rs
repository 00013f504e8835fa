//! The flags that name folders, files and macros for the preprocessor.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use syclcheck_analyzer::MacroFlag;
use syclcheck_analyzer::command::{Compiler, PreprocessorFlags, SearchFolders};

use super::flags::{Flag, Flags};

pub(super) fn read(
    flags: &Flags,
    compiler: Compiler,
    absolute: &dyn Fn(&Path) -> PathBuf,
) -> PreprocessorFlags {
    let path = |text: &str| PathBuf::from(text.replace('\\', "/"));
    let root = flags.last("-isysroot").or(flags.last("--sysroot"));
    let root = root.map(|flag| flag.value.as_str());
    let mut prefix = "";
    let mut named = Vec::new();
    for Flag { name, value, .. } in &flags.0 {
        let text = match (name.as_str(), value.strip_prefix('=').zip(root)) {
            ("-iprefix", _) => {
                prefix = value;
                continue;
            }
            ("-iwithprefix" | "-iwithprefixbefore", _) => format!("{prefix}{value}"),
            ("-iwithsysroot", _) => format!("{}{value}", root.unwrap_or_default()),
            (_, Some((below, root))) => format!("{root}/{below}"),
            _ => value.clone(),
        };
        // Only Intel's driver searches `/external:I` among the `/I` folders.
        let is_system = name == "-iexternal" && compiler != Compiler::Intel;
        named.push(Flag::new(
            if is_system { "-isystem" } else { name },
            &text,
            "",
        ));
    }
    let is_external: HashSet<_> = flags.values("-iexternal").collect();
    named.retain(|flag| !(flag.is("-I") && is_external.contains(flag.value.as_str())));
    let named = Flags(named);
    let folders = |groups: &[&str]| {
        let values = groups.iter().flat_map(|names| named.values(names));
        values.map(|text| absolute(&path(text))).collect()
    };
    // A file that isn't in the command's folder is left to the include search.
    let files = |name| {
        let found = |file: PathBuf| {
            Some(absolute(&file))
                .filter(|it| it.is_file())
                .unwrap_or(file)
        };
        flags.values(name).map(path).map(found).collect()
    };
    let as_macro = |flag: &Flag| match flag.is("-D") {
        true => MacroFlag::Define(flag.value.clone()),
        false => MacroFlag::Undefine(flag.value.clone()),
    };
    let standard = flags
        .last("-std --std -ansi")
        .map(|flag| match flag.is("-ansi") {
            true => "c++98".into(),
            false => flag.value.clone(),
        });
    PreprocessorFlags {
        folders: SearchFolders {
            quoted: folders(&["-iquote"]),
            angled: folders(&["-I -iexternal", "-iwithprefixbefore"]),
            external: folders(&["-iexternal"]),
            system: folders(&["-isystem -iwithsysroot", "-cxx-isystem"]),
            after: folders(&["-iwithprefix", "-idirafter"]),
        },
        macros: flags.all("-D -U").map(as_macro).collect(),
        macro_files: files("-imacros"),
        forced_includes: files("-include"),
        standard,
    }
}

/// A precompiled header can't be read. Build tools name its source with `-include` too.
pub(super) fn has_lone_pch(flags: &Flags) -> bool {
    flags.has("-include-pch") && !flags.has("-include")
}
