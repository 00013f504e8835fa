//! Reads the tables of macros. A line is lexed only when it is used.
//!
//! A heading such as `[windows, !device]` lists what must hold for the lines below it. A line is a
//! definition, `-NAME` for none, or `?NAME` or `?PREFIX*` for a macro that may or may not be
//! defined. Of several lines for one name, the last that applies wins.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::command::Compiler;
use crate::preprocess::{Implementation, Target};

const TEXTS: [&str; 5] = [
    include_str!("compiler.txt"),
    include_str!("standard.txt"),
    include_str!("variants.txt"),
    include_str!("windows.txt"),
    include_str!("sycl.txt"),
];

/// A condition under which macros are defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Group {
    AnyCompiler,
    Compiler(Compiler),
    /// The language standard of this date, and later ones.
    Since(u32),
    GnuExtensions,
    Windows,
    UnsignedChar,
    ShortWchar,
    Sycl,
    Device,
    Target(Target),
    StandardLibrary,
    Library(Implementation),
    Toolkits,
}

impl Group {
    fn named(name: &str) -> Option<Group> {
        Some(match name {
            "compiler" => Group::AnyCompiler,
            "icpx" => Group::Compiler(Compiler::Intel),
            "not clang" => Group::Compiler(Compiler::NotClang),
            "unknown compiler" => Group::Compiler(Compiler::Unknown),
            "c++17" => Group::Since(201703),
            "c++20" => Group::Since(202002),
            "c++23" => Group::Since(202302),
            "c++26" => Group::Since(202400),
            "gnu++" => Group::GnuExtensions,
            "windows" => Group::Windows,
            "unsigned char" => Group::UnsignedChar,
            "short wchar_t" => Group::ShortWchar,
            "sycl" => Group::Sycl,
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

pub(super) struct Line {
    /// An index into `Tables::headings`.
    pub(super) heading: usize,
    pub(super) text: &'static str,
}

#[derive(Default)]
pub(super) struct Tables {
    /// Each group, and whether the unit must be in it or outside it.
    pub(super) headings: Vec<Vec<(Group, bool)>>,
    pub(super) by_name: FxHashMap<&'static str, SmallVec<[Line; 1]>>,
    /// The `?PREFIX*` lines, without their `?`. They apply to names that no other line has.
    pub(super) unknown_families: Vec<Line>,
}

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables = Tables::default();
    tables.by_name.reserve(1000);
    for text in lines() {
        if let Some(heading) = text.strip_prefix('[') {
            let conditions = conditions(heading).into_iter().flatten();
            tables.headings.push(conditions.collect());
            continue;
        }
        let heading = tables.headings.len() - 1;
        let unmarked = text.trim_start_matches(['-', '?']);
        let name = unmarked.split([' ', '(']).next().unwrap_or(unmarked);
        if name.ends_with('*') {
            let text = name;
            tables.unknown_families.push(Line { heading, text });
        } else {
            let namesakes = tables.by_name.entry(name).or_default();
            namesakes.push(Line { heading, text });
        }
    }
    tables
});

fn lines() -> impl Iterator<Item = &'static str> {
    let all = TEXTS.iter().flat_map(|text| text.lines());
    all.filter(|line| !matches!(line.as_bytes(), [] | [b'/', ..]))
}

/// Parses a heading. `None` represents a name that is not a group.
fn conditions(heading: &str) -> Vec<Option<(Group, bool)>> {
    let names = heading.trim_matches(['[', ']']).split(", ");
    let condition = |name: &str| {
        let group = Group::named(name.trim_start_matches('!'))?;
        Some((group, !name.starts_with('!')))
    };
    names.map(condition).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{Macro, Predefined, tokenize};
    use super::*;

    #[test]
    fn every_line_of_the_tables_can_be_used() {
        for line in lines() {
            let is_usable = match line.starts_with('[') {
                true => conditions(line).iter().all(Option::is_some),
                false => Macro::parse(&tokenize(line.trim_start_matches(['-', '?'])))
                    .is_ok_and(|it| Predefined::may_hold(it.name)),
            };
            assert!(is_usable, "{line}");
        }
    }
}
