//! Distinguishes a use of SYCL from the forward declarations with which a header passes queues on
//! without including the library.

use std::ops::BitOrAssign;

/// The classes that such a header declares.
const HANDLES: [&str; 5] = ["queue", "event", "device", "context", "platform"];

/// The members that start work on a queue without naming anything else of SYCL.
pub(super) const WORK: [&str; 6] = [
    "submit",
    "parallel_for",
    "single_task",
    "malloc_device",
    "malloc_host",
    "malloc_shared",
];

/// A summary of the places that spell `sycl`. The sets have a bit for each of `HANDLES`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mentions {
    declared: u8,
    named: u8,
    /// Some mention is more than a declaration or the name of a handle.
    pub is_use: bool,
}

impl Mentions {
    /// Adds the `sycl` between the token `before` and those `after` it.
    pub fn add<'t>(&mut self, before: &str, mut after: impl Iterator<Item = &'t str>) {
        let is_handle = match (before, after.next()) {
            ("namespace", Some("{")) => self.add_declarations(after).is_some(),
            ("namespace", _) => false,
            (_, Some("::")) => after
                .next()
                .and_then(bit)
                .map(|it| self.named |= it)
                .is_some(),
            (before, _) => before != "::",
        };
        self.is_use |= !is_handle;
    }

    /// None unless the rest of the namespace only declares handles.
    fn add_declarations<'t>(&mut self, mut tokens: impl Iterator<Item = &'t str>) -> Option<()> {
        let mut depth = 1;
        while depth > 0 {
            match tokens.next()? {
                "{" => depth += 1,
                "}" => depth -= 1,
                "inline" | ";" => {}
                "namespace" => drop(tokens.next()),
                "class" | "struct" => {
                    self.declared |= bit(tokens.next()?)?;
                    (tokens.next()? == ";").then_some(())?;
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// Whether the text uses SYCL. `names_work` is called only if the text declares handles itself.
    pub fn reach_sycl(self, names_work: impl FnOnce() -> bool) -> bool {
        self.is_use || self.named & !self.declared != 0 || self.declared != 0 && names_work()
    }
}

impl BitOrAssign for Mentions {
    fn bitor_assign(&mut self, other: Mentions) {
        self.declared |= other.declared;
        self.named |= other.named;
        self.is_use |= other.is_use;
    }
}

fn bit(class: &str) -> Option<u8> {
    HANDLES.iter().position(|&it| it == class).map(|at| 1 << at)
}
