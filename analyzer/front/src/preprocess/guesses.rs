//! Conditionals on macros that an unread header may define.
//!
//! A first pass guesses that such a macro is undefined, so that kernels and declarations are kept.
//! A pass with a `Doubt` leaves the same conditionals undecided.

use super::header_macros::{HeaderMacros, may_define_any_name};
use super::header_names::is_device_kit;
use super::lexed::LexedFile;
use super::limits::MAX_PROBLEMS;
use super::predefined::Predefined;
use super::unit::Unit;
use super::written::{is_harmless, may_define_implicit_callee};
use super::{Doubt, Guess, Symbol};
use crate::source::FileId;

/// These names are not reserved, but only a compiler or a build for that system defines them.
const PLATFORMS: [&str; 5] = ["WIN32", "WIN64", "linux", "unix", "sun"];

#[derive(Default)]
pub(super) struct Guesses {
    /// Some missing text so far may have defined any name that is not the compiler's.
    pub(super) misses_text: bool,
    closed_headers: HeaderMacros,
    pub(super) has_device_kit: bool,
    /// Whether the current condition is being tested without guessing.
    is_strict: bool,
    /// The first name of that condition that needs a guess.
    name: Option<Symbol>,
}

/// What follows from the name of a header that is not entered.
#[derive(Clone, Copy)]
pub(super) struct ClosedHeader {
    macros: HeaderMacros,
    is_device_kit: bool,
    may_define_any_name: bool,
}

impl Unit<'_> {
    pub(super) fn note_closed_header(&mut self, name: &str) {
        let header = self.session.closed_headers.get(name, || ClosedHeader {
            macros: HeaderMacros::of(name),
            is_device_kit: is_device_kit(name),
            may_define_any_name: may_define_any_name(name),
        });
        self.guesses.closed_headers.add(header.macros);
        self.guesses.has_device_kit |= header.is_device_kit;
        self.guesses.misses_text |= header.may_define_any_name;
    }

    /// Whether the branch that the directive opens is taken. `None` where that is not known.
    pub(super) fn decide(&mut self, lexed: &LexedFile, index: usize, file: FileId) -> Option<bool> {
        self.guesses.name = None;
        let guess = self.test_branch(lexed, index, file)?;
        let Some(name) = self.guesses.name else {
            return Some(guess);
        };
        if self.opens_guard(lexed, index) || is_harmless(lexed, index) {
            return Some(guess);
        }
        self.guesses.is_strict = true;
        let proved = self.test_branch(lexed, index, file);
        self.guesses.is_strict = false;
        if proved.is_some() {
            return proved;
        }
        if self.options.doubt.is_some() {
            // A hole can't represent a function that is called without being named. So this pass
            // reads the branch that the first pass did not, and a finding must hold in both.
            return may_define_implicit_callee(lexed, index).then_some(!guess);
        }
        let span = lexed.span(&lexed.directives[index], file);
        let (guesses, new) = (&mut self.output.guesses, Guess { span, name });
        if guesses.len() < MAX_PROBLEMS && !guesses.contains(&new) {
            guesses.push(new);
        }
        Some(guess)
    }

    /// Whether a name without a definition counts as unknown, as unread text may define it.
    pub(super) fn refuses_guess(&mut self, name: Symbol) -> bool {
        let needs_guess = self.may_be_defined_unread(name);
        if needs_guess {
            self.guesses.name.get_or_insert(name);
        }
        needs_guess && self.guesses.is_strict
    }

    fn may_be_defined_unread(&self, name: Symbol) -> bool {
        // Until SYCL is included, a missing header may be what includes it.
        let is_settled = self.macros.contains_key(&name)
            || Predefined::lists(&name) && !self.output.sycl_includes.is_empty();
        let is_compilers = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
            || PLATFORMS.contains(&name.as_str());
        let misses_text =
            self.guesses.misses_text || self.options.doubt == Some(Doubt::HeadersAndFlags);
        let headers = self.guesses.closed_headers;
        let may_hold = || headers.may_hold(&name);
        !is_settled
            && (misses_text && !is_compilers
                || self.session.header_macros.get(&(headers, name), may_hold))
    }
}
