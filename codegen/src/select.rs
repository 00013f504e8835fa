//! Decides which kernels get code.

use std::collections::HashMap;

use syclcheck_metadata::{Kernel, Parameter};

use crate::{Error, LeftOut};

/// A complete kernel with a usable symbol.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub kernel: &'a Kernel,
    pub symbol: &'a str,
}

/// Lowers one kernel for each symbol. `lower` refuses a kernel by giving the reason.
pub fn select<'a, T>(
    kernels: &'a [Kernel],
    lower: impl Fn(Known<'a>) -> Result<T, String>,
) -> Result<(Vec<T>, Vec<LeftOut>), Error> {
    let (mut lowered, mut left_out) = (Vec::new(), Vec::new());
    for kernel in merge_repeats(kernels)? {
        match known(kernel).and_then(&lower) {
            Ok(item) => lowered.push(item),
            Err(reason) => left_out.push(LeftOut::new(kernel, reason)),
        }
    }
    Ok((lowered, left_out))
}

/// Entries with one symbol and one place are readings of one kernel by several units.
/// Of those, an incomplete one stands for all: its unit's signature might differ.
fn merge_repeats(kernels: &[Kernel]) -> Result<Vec<&Kernel>, Error> {
    let mut first: HashMap<&str, &Kernel> = HashMap::new();
    let mut first_complete: HashMap<&str, &Kernel> = HashMap::new();
    let mut first_incomplete: HashMap<&str, &Kernel> = HashMap::new();
    for kernel in kernels {
        let Some(symbol) = kernel.symbol.as_deref() else {
            continue;
        };
        let earlier = *first.entry(symbol).or_insert(kernel);
        if earlier.place() != kernel.place() {
            return Err(Error::clash(symbol, earlier, kernel));
        }
        if !kernel.complete {
            first_incomplete.entry(symbol).or_insert(kernel);
            continue;
        }
        let earlier = *first_complete.entry(symbol).or_insert(kernel);
        if !signature(earlier).eq(signature(kernel)) {
            return Err(Error::clash(symbol, earlier, kernel));
        }
    }
    let stands_for_all = |kernel: &&Kernel| {
        let symbol = kernel.symbol.as_deref();
        let chosen = symbol.and_then(|s| first_incomplete.get(s).or(first_complete.get(s)));
        chosen.is_none_or(|chosen| std::ptr::eq(*chosen, *kernel))
    };
    Ok(kernels.iter().filter(stands_for_all).collect())
}

/// The parameters without the facts about the host code, in which units may differ.
fn signature(kernel: &Kernel) -> impl Iterator<Item = Parameter> {
    kernel.parameters.iter().cloned().map(|mut parameter| {
        (parameter.allocation, parameter.always_zero) = (None, None);
        parameter
    })
}

fn known(kernel: &Kernel) -> Result<Known<'_>, String> {
    if !kernel.complete {
        return Err(match kernel.reason.as_deref().map(str::trim) {
            None | Some("") => "its signature is incomplete".into(),
            Some(reason) => format!("its signature is incomplete: {reason}"),
        });
    }
    match kernel.symbol.as_deref() {
        None if kernel.name.is_none() => Err("its symbol is not known; give it a name".into()),
        None => Err("its symbol is not known".into()),
        Some(symbol) if is_reserved(symbol) => Err(format!("{symbol:?} can't be a symbol")),
        Some(symbol) => Ok(Known { kernel, symbol }),
    }
}

/// No escape makes these inert: C ends a name at NUL, and LLVM gives the prefixes a meaning.
fn is_reserved(symbol: &str) -> bool {
    symbol.is_empty()
        || symbol.contains('\0')
        || symbol.starts_with('\u{1}')
        || symbol.starts_with("llvm.")
}
