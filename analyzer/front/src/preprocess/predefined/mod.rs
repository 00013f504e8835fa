//! The macros of the compiler, and of the headers that are never entered.

mod tables;

use rustc_hash::FxHashMap;

use super::builtin::Builtin;
use super::header_names::fits;
use super::lexed::tokenize;
use super::macros::Macro;
use super::{MacroFlag, Options, Pass, Symbol, Target};
use crate::command::{Language, PreprocessorFlags};
pub(super) use tables::Group;
use tables::{Line, TABLES};

#[derive(Clone, Copy, PartialEq)]
enum Answer<'a> {
    /// Defined, with the text that follows `#define`.
    Defined(&'a str),
    /// Defined, with the text that follows `-D`.
    DefinedByFlag(&'a str),
    Undefined,
    Unknown,
    /// No table or flag names the macro.
    Unlisted,
}

/// The predefined macros of one unit.
pub(super) struct Predefined<'a> {
    options: &'a Options,
    pass: Pass,
    language_date: u32,
    has_gnu_extensions: bool,
    /// The macros that flags imply, for the host pass and the device pass.
    implied: [FxHashMap<&'a str, Answer<'a>>; 2],
    included: Vec<Group>,
}

impl<'a> Predefined<'a> {
    pub(super) fn new(options: &'a Options, flags: &PreprocessorFlags, pass: Pass) -> Self {
        let implied = |pass| {
            let flags = options.command.of(pass).implied_macros.iter();
            let answer = |flag: &'a MacroFlag| match flag {
                MacroFlag::Define(text) => {
                    let name = text.split(['=', '(']).next().unwrap_or(text);
                    (name, Answer::DefinedByFlag(text))
                }
                MacroFlag::Undefine(name) => (name.as_str(), Answer::Undefined),
            };
            flags.map(answer).collect()
        };
        Predefined {
            options,
            pass,
            language_date: flags.language_date(),
            has_gnu_extensions: flags.has_gnu_extensions(),
            implied: [Pass::Host, Pass::Device].map(implied),
            included: Vec::new(),
        }
    }

    /// Notes that a header of the group was included.
    pub(super) fn enable(&mut self, group: Group) {
        if !self.included.contains(&group) {
            self.included.push(group);
        }
    }

    /// A quick test that most names fail.
    #[inline]
    pub(super) fn may_hold(name: Symbol) -> bool {
        matches!(
            name.as_bytes(),
            [b'A'..=b'Z' | b'_', b'A'..=b'Z' | b'_', _, ..] | b"assert" | b"linux" | b"unix"
        )
    }

    /// Whether the tables say when this name is defined.
    pub(super) fn lists(name: &str) -> bool {
        TABLES.by_name.contains_key(name)
    }

    /// The predefined macro of this name. Sets `depends_on_pass` if the other pass would answer
    /// differently.
    pub(super) fn find(
        &self,
        name: Symbol,
        has_ndebug: impl FnOnce() -> bool,
        depends_on_pass: &mut bool,
    ) -> Option<Macro> {
        let parse = |line: &str| Macro::parse(&tokenize(line)).ok();
        if !Predefined::may_hold(name) {
            return None;
        }
        if name == "assert" {
            return has_ndebug().then(|| parse("assert(...) ((void)0)"))?;
        }
        if name == "__cplusplus" {
            return parse(&format!("__cplusplus {}L", self.language_date));
        }
        match self.in_this_pass(|pass| self.answer(&name, pass), depends_on_pass) {
            Answer::Defined(line) => parse(line),
            Answer::DefinedByFlag(flag) => Macro::from_flag(flag).ok(),
            Answer::Undefined | Answer::Unknown => None,
            Answer::Unlisted => Builtin::named(&name).map(|it| Macro::from_builtin(name, it)),
        }
    }

    /// Whether the compiler may define a name that `find` doesn't return.
    pub(super) fn is_unknown(&self, name: &str, depends_on_pass: &mut bool) -> bool {
        let is_unknown = |pass| match self.answer(name, pass) {
            Answer::Unlisted => {
                let mut families = TABLES.unknown_families.iter();
                self.options.command.has_unseen_flags
                    || self.is_left_unknown_by_flags(name, pass)
                    || families.any(|it| fits(name, it.text) && self.applies(it, pass))
            }
            answer => answer == Answer::Unknown,
        };
        self.in_this_pass(is_unknown, depends_on_pass)
    }

    fn in_this_pass<T: PartialEq>(&self, ask: impl Fn(Pass) -> T, depends: &mut bool) -> T {
        let (host, device) = (ask(Pass::Host), ask(Pass::Device));
        *depends |= host != device;
        match self.pass {
            Pass::Host => host,
            Pass::Device => device,
        }
    }

    fn answer(&self, name: &str, pass: Pass) -> Answer<'a> {
        if let Some(&implied) = self.implied[pass as usize].get(name) {
            return implied;
        }
        let Some(lines) = TABLES.by_name.get(name) else {
            return Answer::Unlisted;
        };
        if self.is_left_unknown_by_flags(name, pass) {
            return Answer::Unknown;
        }
        let line = lines.iter().rfind(|line| self.applies(line, pass));
        line.map_or(Answer::Undefined, |line| match line.text.as_bytes() {
            [b'-', ..] => Answer::Undefined,
            [b'?', ..] => Answer::Unknown,
            _ => Answer::Defined(line.text),
        })
    }

    fn is_left_unknown_by_flags(&self, name: &str, pass: Pass) -> bool {
        let patterns = &self.options.command.of(pass).unknown_macros;
        patterns.iter().any(|pattern| fits(name, pattern))
    }

    fn applies(&self, line: &Line, pass: Pass) -> bool {
        let mut conditions = TABLES.headings[line.heading].iter();
        conditions.all(|&(group, is_wanted)| self.is_in(group, pass) == is_wanted)
    }

    fn is_in(&self, group: Group, pass: Pass) -> bool {
        let (command, own_target) = (&self.options.command, self.options.target);
        let is_sycl = command.of(pass).language == Language::Sycl;
        let is_device = is_sycl && pass == Pass::Device;
        match group {
            Group::AnyCompiler => true,
            Group::Compiler(compiler) => command.of(pass).compiler == compiler,
            Group::Since(date) => self.language_date >= date,
            Group::GnuExtensions => self.has_gnu_extensions,
            Group::Windows => command.data_model.is_windows(),
            Group::UnsignedChar => command.data_model.unsigned_char,
            Group::ShortWchar => command.data_model.short_wchar,
            Group::Sycl => is_sycl,
            Group::Device => is_device,
            Group::Target(Target::Spir64) if own_target == Target::Spir64Fpga => is_device,
            Group::Target(target) => is_device && own_target == target,
            Group::StandardLibrary | Group::Library(_) | Group::Toolkits => {
                self.included.contains(&group)
            }
        }
    }
}
