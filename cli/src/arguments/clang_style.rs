//! Clang's long flags with one dash, which clap would read as many short ones.

use std::ffi::OsString;

use clap::CommandFactory;
use syclcheck_project::{Error, unknown_name};

use super::Cli;

const LONG_FLAGS: [&str; 3] = ["isystem", "include", "std"];
const SHORT_FLAGS: [char; 11] = ['I', 'D', 'U', 'W', 'w', 'p', 'j', 'o', 'v', 'h', 'V'];

pub fn translate(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let mut translated = Vec::from_iter(words.next());
    while let Some(word) = words.next() {
        if word == "--" {
            translated.extend([word].into_iter().chain(words));
            break;
        }
        // Its value holds another program's flags.
        if word == "--args" {
            translated.extend([word].into_iter().chain(words.next()));
            continue;
        }
        let flag = word.to_str().and_then(|word| word.strip_prefix('-'));
        match flag.filter(|flag| {
            flag.len() > 1 && !flag.starts_with('-') && !flag.starts_with(SHORT_FLAGS)
        }) {
            Some(flag) => translated.push(long_form(flag)?.into()),
            None => translated.push(word),
        }
    }
    Ok(translated)
}

fn long_form(flag: &str) -> Result<String, Error> {
    let known = LONG_FLAGS
        .iter()
        .find_map(|name| Some((name, flag.strip_prefix(name)?)));
    match known {
        Some((name, value)) if value.is_empty() || value.starts_with('=') => {
            Ok(format!("--{name}{value}"))
        }
        Some((name, value)) => Ok(format!("--{name}={value}")),
        None => {
            let command = Cli::command();
            let names = command
                .get_arguments()
                .filter_map(|argument| argument.get_long());
            let names: Vec<String> = names.map(|name| format!("--{name}")).collect();
            let message = unknown_name(
                "flag",
                &format!("-{flag}"),
                names.iter().map(String::as_str),
            );
            Err(Error::new(message))
        }
    }
}
