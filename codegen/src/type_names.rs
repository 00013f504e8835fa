//! Names each kernel's Rust type, so that edits elsewhere in the source don't rename it.

use std::collections::{BTreeSet, HashMap};

use heck::ToUpperCamelCase;
use syclcheck_metadata::{Function, Kernel};

use crate::names::{Scope, ascii};
use crate::select::Known;

const MAX_LENGTH: usize = 56;

/// The template arguments that tell unnamed kernels apart come last, after a long function's name.
const MAX_UNNAMED_LENGTH: usize = 160;

/// The lines and columns of the unnamed kernels in each function of each file.
type Places<'a> = HashMap<(&'a str, &'a Function), BTreeSet<(u32, u32)>>;

/// A distinct `CamelCase` name for each of `emitted`, which are some of `all`.
///
/// All kernels that want one name get a hash of their symbol. Were they numbered, a new
/// instantiation could silently take over the name of an old one.
pub fn distinct(all: &[Kernel], emitted: &[Known<'_>]) -> Vec<String> {
    let mut places = Places::new();
    for kernel in all.iter().filter(|kernel| kernel.name.is_none()) {
        if let Some(function) = &kernel.function {
            let known = places.entry((&kernel.file, function)).or_default();
            known.insert((kernel.line, kernel.column));
        }
    }
    let wanted: Vec<_> = emitted.iter().map(|k| wanted(k.kernel, &places)).collect();
    let mut demand: HashMap<&str, usize> = HashMap::new();
    for name in &wanted {
        *demand.entry(name).or_default() += 1;
    }
    let mut scope = Scope::default();
    let claim = |(name, known): (&String, &Known<'_>)| match demand.get(name.as_str()) {
        Some(1) => scope.claim(name, ""),
        _ => scope.claim(&format!("{name}H{:08x}", fnv1a(known.symbol)), ""),
    };
    wanted.iter().zip(emitted).map(claim).collect()
}

fn wanted(kernel: &Kernel, places: &Places<'_>) -> String {
    match (&kernel.name, &kernel.function) {
        (Some(name), _) => identifier(name, MAX_LENGTH),
        (None, Some(function)) => {
            let siblings = &places[&(kernel.file.as_str(), function)];
            let number = siblings.range(..=(kernel.line, kernel.column)).count();
            let ending = match siblings.len() {
                1 => String::new(),
                _ => format!("Kernel{number}"),
            };
            let arguments = function.template_arguments.join(" ");
            identifier(
                &format!("{} {arguments}", function.name),
                MAX_UNNAMED_LENGTH,
            ) + &ending
        }
        (None, None) => {
            let file = kernel.file.rsplit('/').next().unwrap_or_default();
            let stem = file.split('.').next().unwrap_or_default();
            identifier(&format!("{stem} line {}", kernel.line), MAX_LENGTH)
        }
    }
}

fn identifier(words: &str, max_length: usize) -> String {
    let mut name = ascii(words).to_upper_camel_case();
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) || name == "Self" {
        name.insert_str(0, "Kernel");
    }
    name.truncate(max_length);
    // Clippy takes `ABC` for an acronym.
    if name.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return name.to_upper_camel_case();
    }
    name
}

/// The standard library's hashes may change between releases, and these names must not.
fn fnv1a(text: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step)
}
