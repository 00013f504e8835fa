//! The features: each a function from a checked document to the protocol's types.

pub mod actions;
pub mod commands;
pub mod completion;
mod copies;
pub mod dataflow;
pub mod diagnostics;
pub mod hints;
pub mod hover;
pub mod kernels;
pub mod markup;
mod needs;
mod properties;
mod silence;

/// The items without duplicates, in order. The lists here are short.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
