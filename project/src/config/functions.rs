//! `[[functions]]`: what the user says of functions that are not to be read.

use serde::Deserialize;
use syclcheck_analyzer::{DescribedFunction, check_description};
use toml::Spanned;

/// One overload of a function. docs/libraries.md explains the words.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct FunctionEntry {
    /// With all its namespaces and classes, such as `net::Link::send`.
    #[cfg_attr(test, schemars(with = "String"))]
    name: Spanned<String>,
    /// A role for each argument, such as `queue to from bytes`. A member's object comes first.
    #[cfg_attr(test, schemars(with = "String"))]
    arguments: Spanned<String>,
    /// What it gives, such as `event`, `queue` or `device-memory`. The default is `unknown`.
    returns: Option<String>,
    /// `nothing` (the default), `command`, `queue`, `global-queues` or `everything`.
    waits: Option<String>,
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|it: char| !it.is_ascii_digit())
        && word.chars().all(|it| it.is_alphanumeric() || it == '_')
}

impl FunctionEntry {
    /// An error comes with its offset in the text.
    pub fn checked(self) -> Result<DescribedFunction, (usize, String)> {
        let written = self.name.get_ref();
        let name = written.strip_prefix("::").unwrap_or(written);
        if !name.split("::").all(is_identifier) {
            let message = format!(
                "`{written}` is not a function's name; write it as `space::function`, \
                 without template arguments, parameters or wildcards"
            );
            return Err((self.name.span().start, message));
        }
        let offset = self.arguments.span().start;
        let function = DescribedFunction {
            name: name.into(),
            arguments: self.arguments.into_inner(),
            returns: self.returns.unwrap_or("unknown".into()),
            waits: self.waits.unwrap_or("nothing".into()),
        };
        match check_description(&function) {
            Ok(()) => Ok(function),
            Err(fault) => Err((offset, format!("in the description of `{name}`: {fault}"))),
        }
    }
}
