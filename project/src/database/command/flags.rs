//! A command's words as flags, each under one name whatever its spelling.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Flag {
    pub name: String,
    /// Empty if the flag has no value.
    pub value: String,
    /// The flag as written, for messages.
    pub written: String,
    /// The flag followed `-Xarch_device` or the like.
    pub is_for_one_pass: bool,
}

impl Flag {
    pub fn new(name: &str, value: &str, written: &str) -> Flag {
        Flag {
            name: name.into(),
            value: value.into(),
            written: written.into(),
            is_for_one_pass: false,
        }
    }

    /// `names` is separated by spaces.
    pub fn is(&self, names: &str) -> bool {
        names.split(' ').any(|name| name == self.name)
    }
}

/// The flags in the command's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Flags(pub Vec<Flag>);

/// These take a value, joined or as the next word. Each is followed by its other spellings. Of two
/// with a common prefix, the longer comes first.
const WITH_VALUE: &[&str] = &[
    "-I --include-directory",
    "-iquote",
    "-isystem-after",
    "-isystem",
    "-cxx-isystem",
    "-idirafter --include-directory-after",
    "-iprefix --include-prefix",
    "-iwithprefixbefore --include-with-prefix-before",
    "-iwithprefix --include-with-prefix --include-with-prefix-after",
    "-iwithsysroot",
    "-isysroot",
    "--sysroot",
    "-D --define-macro",
    "-U --undefine-macro",
    "-include-pch",
    "-include --include",
    "-imacros --imacros",
    "--std",
    "--target",
    "-x --language",
];

/// These take the next word, unless they have a value after `=`.
const BEFORE_VALUE: &[&str] = &["-target", "-fp-model", "-mllvm", "-o", "-MF", "-MT", "-MQ"];

/// These may have a value, and only a joined one.
const WITH_SUFFIX: &[&str] = &["-O", "-Wp,"];

impl Flags {
    pub fn read(words: &[String]) -> Flags {
        let mut words = words.iter().map(String::as_str);
        let mut flags = Vec::new();
        while let Some(word) = words.next().filter(|&word| word != "--") {
            flags.extend(read_one(word, &mut words));
        }
        Flags(flags)
    }

    /// `names` is separated by spaces, here and below.
    pub fn all<'a>(&'a self, names: &'a str) -> impl DoubleEndedIterator<Item = &'a Flag> {
        self.0.iter().filter(move |flag| flag.is(names))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.all(names).map(|flag| flag.value.as_str())
    }

    pub fn last(&self, names: &str) -> Option<&Flag> {
        self.0.iter().rfind(|flag| flag.is(names))
    }

    pub fn has(&self, names: &str) -> bool {
        self.last(names).is_some()
    }

    /// Whether the last of all these flags is one of `on`.
    pub fn switch(&self, on: &str, off: &str) -> Option<bool> {
        let last = self.0.iter().rfind(|flag| flag.is(on) || flag.is(off));
        last.map(|flag| flag.is(on))
    }
}

/// Whether the word is a compiler's flag whose value is the next word.
pub fn flag_takes_next_word(word: &str) -> bool {
    let mut rest = std::iter::once("");
    read_one(word, &mut rest);
    rest.next().is_none()
}

/// The words, with `change` applied to each file or folder that they name.
pub(crate) fn with_paths(words: &[String], change: &dyn Fn(&Path) -> PathBuf) -> Vec<String> {
    const WITH_PATH: &str = "-iquote -idirafter -cxx-isystem -imacros -isysroot --sysroot";
    let changed = |path: &str| change(Path::new(path)).to_string_lossy().into_owned();
    let mut words = words.iter().map(String::as_str);
    let mut all = Vec::new();
    while let Some(word) = words.next() {
        let value = flag_takes_next_word(word).then(|| words.next()).flatten();
        match (
            read_one(word, &mut value.into_iter()),
            word.strip_prefix('@'),
        ) {
            (Some(flag), _) if flag.is(WITH_PATH) => all.extend([flag.name, changed(&flag.value)]),
            (_, Some(response_file)) => all.push(format!("@{}", changed(response_file))),
            _ => all.extend([word].into_iter().chain(value).map(String::from)),
        }
    }
    all
}

/// `None` for a word that is not a flag.
pub(super) fn read_one<'a>(
    word: &'a str,
    rest: &mut impl Iterator<Item = &'a str>,
) -> Option<Flag> {
    if !word.starts_with('-') {
        return None;
    }
    let mut with_next = |name: &str| {
        let value = rest.next()?;
        Some(Flag::new(name, value, &format!("{word} {value}")))
    };
    // `-Xclang` and similar flags pass the next word to another tool. `-XsOPTION` has it joined.
    let is_joined = word.len() > 3 && word.starts_with("-Xs") && !word.starts_with("-Xsycl-");
    if word.starts_with("-X") && !is_joined || BEFORE_VALUE.contains(&word) {
        return with_next(word);
    }
    for spellings in WITH_VALUE {
        let name = spellings.split(' ').next().unwrap_or(spellings);
        for spelling in spellings.split(' ') {
            let joined = match word.strip_prefix(spelling) {
                Some("") => return with_next(name),
                Some(value) if spelling.starts_with("--") => value.strip_prefix('='),
                value => value,
            };
            if let Some(value) = joined {
                return Some(Flag::new(name, value, word));
            }
        }
    }
    let suffixed = (WITH_SUFFIX.iter()).find_map(|&name| Some((name, word.strip_prefix(name)?)));
    let (name, value) = suffixed.or(word.split_once('=')).unwrap_or((word, ""));
    Some(Flag::new(name, value, word))
}
