//! Turns a compiler's flags into long flags. clap would read `-isystem` as many short ones.

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

use clap::CommandFactory;
use syclcheck_project::{Error, flag_takes_next_word, unknown_name};

use super::Cli;

const LONG_FLAGS: [&str; 3] = ["isystem", "include", "std"];
const SHORT_FLAGS: [char; 11] = ['I', 'D', 'U', 'W', 'w', 'p', 'j', 'o', 'v', 'h', 'V'];
const SUBCOMMANDS_WITHOUT_CPP: [&str; 5] = ["codegen", "explain", "completions", "man", "help"];

/// The prefixes of the flags that only a compiler has. After `--`, any flag is a compiler's.
const COMPILER_FLAG_STARTS: &str = "-f -m -g -O -q -x -X -l -L -M -Wl, -Wp, -Wa, -iquote -idirafter \
    -imacros -isysroot -include-pch -nostd -stdlib -shared -static -pedantic --sysroot --offload \
    --cuda- --gcc- --acpp-";
const COMPILER_FLAGS: [&str; 6] = ["-c", "-S", "-E", "-ansi", "-pipe", "-pthread"];

pub fn translate(words: Vec<OsString>) -> Result<Vec<OsString>, Error> {
    let is_without_cpp = |word: &OsString| SUBCOMMANDS_WITHOUT_CPP.iter().any(|it| word == it);
    if words.get(1).is_some_and(is_without_cpp) {
        return Ok(words);
    }
    let mut words = words.into_iter();
    let mut translated = Vec::from_iter(words.next());
    while let Some(word) = words.next() {
        match word.to_str().unwrap_or_default() {
            "--" => translate_compilers_words(&mut words, &mut translated),
            // The values of these flags are other programs' flags.
            "--args" | "--extra-arg" => translated.extend([word].into_iter().chain(words.next())),
            flag if is_compilers(flag) => pass_on(flag, &mut words, &mut translated),
            flag if is_long_with_one_dash(flag) => {
                translated.push(long_form(flag).ok_or_else(|| unknown_flag(flag))?);
            }
            _ => translated.push(word),
        }
    }
    Ok(translated)
}

/// A word that names a file is still a path, whatever it starts with.
fn translate_compilers_words(
    words: &mut impl Iterator<Item = OsString>,
    translated: &mut Vec<OsString>,
) {
    let mut paths = vec![OsString::from("--")];
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        if text.len() < 2 || !text.starts_with(['-', '@']) || Path::new(text).exists() {
            paths.push(word);
            continue;
        }
        let own = ["-I", "-D", "-U"].iter().any(|it| text.starts_with(it));
        match own.then(|| word.clone()).or_else(|| long_form(text)) {
            Some(flag) if !is_compilers(text) => {
                translated.push(flag);
                translated.extend(flag_takes_next_word(text).then(|| words.next()).flatten());
            }
            _ => pass_on(text, words, translated),
        }
    }
    translated.extend(paths);
}

fn pass_on(flag: &str, rest: &mut impl Iterator<Item = OsString>, translated: &mut Vec<OsString>) {
    let value = flag_takes_next_word(flag).then(|| rest.next()).flatten();
    for word in [flag.into()].into_iter().chain(value) {
        translated.push(OsString::from_iter([OsString::from("--extra-arg="), word]));
    }
}

/// Whether the word is a compiler flag. `-fix` and `-format` are typos for syclcheck's own flags.
fn is_compilers(word: &str) -> bool {
    let mut starts = COMPILER_FLAG_STARTS.split_whitespace();
    let name = word.split('=').next().unwrap_or(word);
    (COMPILER_FLAGS.contains(&word) || starts.any(|start| word.starts_with(start)))
        && !OWN_LONG_FLAGS.contains(&format!("-{name}"))
}

fn is_long_with_one_dash(word: &str) -> bool {
    let name = word.strip_prefix('-').unwrap_or_default();
    name.len() > 1 && !name.starts_with('-') && !name.starts_with(SHORT_FLAGS)
}

fn long_form(flag: &str) -> Option<OsString> {
    let flag = flag.strip_prefix('-')?;
    let (name, value) =
        (LONG_FLAGS.iter()).find_map(|name| Some((name, flag.strip_prefix(name)?)))?;
    Some(match value.is_empty() || value.starts_with('=') {
        true => format!("--{name}{value}").into(),
        false => format!("--{name}={value}").into(),
    })
}

static OWN_LONG_FLAGS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let command = Cli::command();
    let of_subcommands = command.get_subcommands().flat_map(|it| it.get_arguments());
    let names = of_subcommands.filter_map(|argument| argument.get_long());
    names.map(|name| format!("--{name}")).collect()
});

fn unknown_flag(flag: &str) -> Error {
    let names = OWN_LONG_FLAGS.iter().map(String::as_str);
    Error::new(unknown_name("flag", flag, names))
}
