//! The include folders that a Makefile names in plain text.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::source::Sources;

/// In the order that `make` tries them.
const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// The include folders of the nearest Makefile from `start` up to `root`.
pub(super) fn include_folders(sources: &Sources, root: &Path, start: &Path) -> Vec<PathBuf> {
    let provider = sources.provider();
    let above = start.ancestors().take_while(|it| it.starts_with(root));
    let mut paths = above.flat_map(|folder| NAMES.map(|name| folder.join(name)));
    let Some(makefile) = paths.find(|path| provider.is_file(path)) else {
        return Vec::new();
    };
    let bytes = provider.read(&makefile).unwrap_or_default();
    let mut folders: Vec<PathBuf> = plain_folders(&String::from_utf8_lossy(&bytes))
        .into_iter()
        .map(|folder| sources.absolute(&makefile.with_file_name(folder)))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}

/// The operand of each `-I`. It may start with a variable that is set once, to plain text.
fn plain_folders(text: &str) -> Vec<String> {
    let lines = || text.lines().filter_map(|line| line.split('#').next());
    let mut variables: FxHashMap<&str, Option<&str>> = FxHashMap::default();
    for (name, value) in lines().filter_map(|line| line.split_once('=')) {
        (variables.entry(name.trim_end_matches([':', '?', '+']).trim()))
            .and_modify(|known| *known = None)
            .or_insert(Some(value.trim()));
    }
    let mut words = lines().flat_map(|line| line.split([' ', '\t', '=', '\\']));
    let operands = std::iter::from_fn(|| {
        let joined = words.find_map(|word| word.strip_prefix("-I"))?;
        match joined {
            "" => words.find(|word| !word.is_empty()),
            _ => Some(joined),
        }
    });
    let expanded = operands.filter_map(|operand| {
        let variable = (operand.strip_prefix("$(").or(operand.strip_prefix("${")))
            .and_then(|rest| rest.split_once([')', '}']));
        match variable {
            Some((name, rest)) => Some(format!("{}{rest}", (*variables.get(name)?)?)),
            None => Some(operand.to_owned()),
        }
    });
    expanded.filter(|it| !it.contains(['$', '`'])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_operands_count() {
        let text = "FLAGS=-I../a -I $(KIT)/b \\\n\t-O2 -I  ../c # -I../d\n# -I../e\n-I";
        assert_eq!(super::plain_folders(text), ["../a", "../c"]);
    }

    #[test]
    fn a_variable_counts_if_it_is_set_once() {
        let text = "one := ../a\ntwo = b\ntwo = c\nFLAGS = -I$(one)/x -I${one} -I$(two)";
        assert_eq!(super::plain_folders(text), ["../a/x", "../a"]);
    }
}
