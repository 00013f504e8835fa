//! The macros of the compiler, and of the headers that are never entered.
//!
//! The tables are text, one definition a line under a `[group]`. A line is lexed when it is used.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builtin::Builtin;
use super::lexed::tokenize;
use super::macros::Macro;
use super::{Implementation, Options, Pass, Symbol, Target};

const TABLES: [&str; 3] = [
    include_str!("compiler.txt"),
    include_str!("standard.txt"),
    include_str!("sycl.txt"),
];

/// What brings a macro in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    Compiler,
    /// The compiler, from the language standard of this date on.
    Since(u32),
    Device,
    Target(Target),
    StandardLibrary,
    Library(Implementation),
    Toolkits,
}

impl Group {
    fn named(name: &str) -> Option<Group> {
        Some(match name {
            "compiler" => Group::Compiler,
            "c++17" => Group::Since(201703),
            "c++20" => Group::Since(202002),
            "c++23" => Group::Since(202302),
            "device" => Group::Device,
            "spir64" => Group::Target(Target::Spir64),
            "spir64_fpga" => Group::Target(Target::Spir64Fpga),
            "nvptx64" => Group::Target(Target::Nvptx64),
            "amdgcn" => Group::Target(Target::Amdgcn),
            "standard library" => Group::StandardLibrary,
            "DPC++" => Group::Library(Implementation::Dpcpp),
            "AdaptiveCpp" => Group::Library(Implementation::AdaptiveCpp),
            "triSYCL" => Group::Library(Implementation::TriSycl),
            "SimSYCL" => Group::Library(Implementation::SimSycl),
            "toolkits" => Group::Toolkits,
            _ => return None,
        })
    }
}

type Index = FxHashMap<&'static str, SmallVec<[(Group, &'static str); 1]>>;

/// Each name's lines. Of several that apply, the last wins.
static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::with_capacity_and_hasher(800, Default::default());
    let mut group = None;
    for line in TABLES.iter().flat_map(|table| table.lines()) {
        if let Some(heading) = line.strip_prefix('[') {
            group = Group::named(heading.trim_end_matches(']'));
        } else if let Some(group) = group
            && !matches!(line.as_bytes(), [] | [b'/', ..])
        {
            let name = line.split([' ', '(']).next().unwrap_or(line);
            index.entry(name).or_default().push((group, line));
        }
    }
    index
});

/// The predefined macros of one unit.
pub(super) struct Predefined {
    language_date: u32,
    target: Target,
    pass: Pass,
    included: Vec<Group>,
}

impl Predefined {
    pub(super) fn new(options: &Options, pass: Pass) -> Self {
        Predefined {
            language_date: options.language_date(),
            target: options.target,
            pass,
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
            [b'A'..=b'Z' | b'_', b'A'..=b'Z' | b'_', _, ..] | b"assert"
        )
    }

    /// Sets `depends_on_pass` where the other pass would answer otherwise.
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
        let Some(lines) = INDEX.get(name.as_str()) else {
            return Builtin::named(&name).map(|builtin| Macro::from_builtin(name, builtin));
        };
        let (group, line) = lines.iter().rfind(|(group, _)| self.applies(*group))?;
        let is_device_only = matches!(group, Group::Device | Group::Target(_));
        *depends_on_pass |= is_device_only;
        if is_device_only && self.pass == Pass::Host {
            return None;
        }
        parse(line)
    }

    fn applies(&self, group: Group) -> bool {
        match group {
            Group::Compiler | Group::Device => true,
            Group::Since(date) => self.language_date >= date,
            Group::Target(Target::Spir64) if self.target == Target::Spir64Fpga => true,
            Group::Target(target) => self.target == target,
            Group::StandardLibrary | Group::Library(_) | Group::Toolkits => {
                self.included.contains(&group)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_tables_can_be_used() {
        let lines = TABLES.iter().flat_map(|table| table.lines());
        let definitions = lines.filter(|line| !line.is_empty() && !line.starts_with(['/', '[']));
        let indexed = INDEX.values().map(|lines| lines.len());
        assert_eq!(indexed.sum::<usize>(), definitions.clone().count());
        for line in definitions {
            let parsed = Macro::parse(&tokenize(line));
            assert!(
                parsed.is_ok_and(|it| Predefined::may_hold(it.name)),
                "{line}"
            );
        }
    }
}
