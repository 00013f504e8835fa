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

/// `lower` refuses a kernel by giving the reason.
pub fn select<'a, T>(
    kernels: &'a [Kernel],
    lower: impl Fn(Known<'a>) -> Result<T, String>,
) -> (Vec<T>, Vec<LeftOut>) {
    let (mut lowered, mut left_out) = (Vec::new(), Vec::new());
    for kernel in kernels {
        match known(kernel).and_then(&lower) {
            Ok(item) => lowered.push(item),
            Err(reason) => left_out.push(LeftOut::new(kernel, reason)),
        }
    }
    (lowered, left_out)
}

/// Entries with equal symbols and locations are one kernel, seen in several translation units. If
/// one of them is incomplete it is the one kept, since its signature might differ.
pub fn merge_repeats(kernels: &[Kernel]) -> Result<Vec<Kernel>, Error> {
    let mut merged: Vec<Kernel> = Vec::new();
    let mut positions: HashMap<&str, usize> = HashMap::new();
    let mut first_complete: HashMap<&str, &Kernel> = HashMap::new();
    for kernel in kernels {
        let Some(symbol) = kernel.symbol.as_deref() else {
            merged.push(kernel.clone());
            continue;
        };
        let position = *positions.entry(symbol).or_insert(merged.len());
        if position == merged.len() {
            merged.push(kernel.clone());
        }
        let earlier = &mut merged[position];
        if earlier.place() != kernel.place() {
            return Err(Error::clash(symbol, earlier, kernel));
        }
        if kernel.complete {
            let complete = *first_complete.entry(symbol).or_insert(kernel);
            if signature(complete) != signature(kernel) {
                return Err(Error::clash(symbol, complete, kernel));
            }
            earlier.keep_agreed_facts(kernel);
        } else if earlier.complete {
            earlier.clone_from(kernel);
        }
    }
    Ok(merged)
}

fn signature(kernel: &Kernel) -> Vec<Parameter> {
    let mut kernel = kernel.clone();
    kernel.forget_optional_facts();
    kernel.parameters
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
