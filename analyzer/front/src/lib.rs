//! From files to a syntax tree. It knows nothing of types or rules.

pub mod command;
pub mod data_model;
mod hardware;
pub mod headers;
pub mod options;
pub mod preprocess;
pub mod source;
pub mod syntax;
