//! The include folders that a Makefile names in plain text.

use std::path::{Path, PathBuf};

use crate::source::Sources;

/// In the order that `make` tries them.
const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Those of the nearest Makefile from `start` up to `root`.
pub(super) fn include_folders(sources: &Sources, root: &Path, start: &Path) -> Vec<PathBuf> {
    let provider = sources.provider();
    let above = start.ancestors().take_while(|it| it.starts_with(root));
    let mut paths = above.flat_map(|folder| NAMES.map(|name| folder.join(name)));
    let Some(makefile) = paths.find(|path| provider.is_file(path)) else {
        return Vec::new();
    };
    let bytes = provider.read(&makefile).unwrap_or_default();
    let mut folders: Vec<PathBuf> = operands(&String::from_utf8_lossy(&bytes))
        .map(|folder| sources.absolute(&makefile.with_file_name(folder)))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}

/// Of each `-I` that holds no variable.
fn operands(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter_map(|line| line.split('#').next());
    let mut words = lines.flat_map(|line| line.split([' ', '\t', '=', '\\']));
    std::iter::from_fn(move || {
        let joined = words.find_map(|word| word.strip_prefix("-I"))?;
        match joined {
            "" => words.find(|word| !word.is_empty()),
            _ => Some(joined),
        }
    })
    .filter(|folder| !folder.contains(['$', '`']))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_operands_count() {
        let text = "FLAGS=-I../a -I $(KIT)/b \\\n\t-O2 -I  ../c # -I../d\n# -I../e\n-I";
        assert_eq!(Vec::from_iter(super::operands(text)), ["../a", "../c"]);
    }
}
