//! From files to a syntax tree. It knows nothing of types or rules.

pub mod headers;
pub mod options;
pub mod preprocess;
pub mod source;
pub mod syntax;
