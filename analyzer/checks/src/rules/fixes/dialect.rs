//! How a file spells SYCL's names.

use syclcheck_front::options::Runtime;
use syclcheck_graph::{Role, SpellingForm};

use super::arguments::{Call, is_path};

use super::tokens::{Code, Tokens, is_name};
use crate::rules::Context;

/// How many tokens before a call are searched for its handler.
const NEARBY_TOKENS: usize = 1000;

/// Whether the file is written in SYCL 1.2.1, which has neither tags nor `no_init`.
pub(super) fn is_legacy(cx: &Context, code: &Code) -> bool {
    !uses_2020_names(code)
        && (cx.options.runtime == Runtime::Legacy
            || code.has_legacy_header
            || code.contains(&["cl", "::", "sycl"]))
}

pub(super) fn uses_2020_names(code: &Code) -> bool {
    let names = ["read_only", "write_only", "no_init", "access_mode"];
    names.iter().any(|&name| code.contains(&[name]))
}

/// The qualifier for a SYCL name at this call: `sycl::`, an alias of it, or nothing.
pub(super) fn qualifier(call: &Call) -> String {
    let code = call.code;
    let class = match call.form() {
        SpellingForm::Deduced | SpellingForm::Typed => call.head(),
        SpellingForm::GetAccessWithMode | SpellingForm::GetAccessForwarding => None,
    };
    let nearby = [
        call.argument(Role::Tag),
        class,
        call.template_argument(0),
        handler_type(call),
    ];
    let mut written = (nearby.into_iter().flatten()).filter_map(|name| prefix_of(code, name));
    let found = written.find(|prefix| reaches_the_library(code, prefix));
    let fallback = || match code.contains(&["cl", "::", "sycl", "::"]) {
        true => "cl::sycl::",
        false if reaches_the_library(code, "") && !code.contains(&["sycl", "::"]) => "",
        false => "sycl::",
    };
    found.unwrap_or_else(|| fallback().into())
}

/// The name of the class in the nearest `handler &` before the call.
fn handler_type(call: &Call) -> Option<Tokens> {
    let code = call.code;
    let class = (call.open.saturating_sub(NEARBY_TOKENS)..call.open)
        .rfind(|&at| code.at(at) == "handler" && code.at(at + 1) == "&")?;
    let mut start = class;
    while code.before(start, 1) == "::" && is_name(code.before(start, 2)) {
        start -= 2;
    }
    Some(start..class + 1)
}

/// The qualifier before the first SYCL word in a name.
fn prefix_of(code: &Code, name: Tokens) -> Option<String> {
    const WORDS: [&str; 9] = [
        "handler",
        "accessor",
        "host_accessor",
        "buffer",
        "access",
        "access_mode",
        "read_only",
        "write_only",
        "read_write",
    ];
    let word = name.clone().find(|&at| WORDS.contains(&code.at(at)))?;
    let prefix = name.start + usize::from(code.at(name.start) == "const")..word;
    (prefix.is_empty() || is_path(code, prefix.clone())).then(|| code.words(prefix).concat())
}

/// Whether the prefix reaches all of SYCL's names. A using-declaration, or a namespace of the
/// project, may offer one name and lack another.
fn reaches_the_library(code: &Code, prefix: &str) -> bool {
    let spellings: [&[&str]; 3] = [
        &["sycl", ";"],
        &["::", "sycl", ";"],
        &["cl", "::", "sycl", ";"],
    ];
    let follows =
        |start: &[&str]| (spellings.iter()).any(|end| code.contains(&[start, end].concat()));
    match prefix.trim_start_matches("::") {
        "sycl::" | "cl::sycl::" => true,
        "" => follows(&["using", "namespace"]),
        alias => follows(&["namespace", alias.trim_end_matches("::"), "="]),
    }
}
