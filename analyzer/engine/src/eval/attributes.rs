//! The attributes that change which code runs: `weak` and `cleanup`.

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Attribute, Symbol};

#[derive(Default)]
pub struct Marked {
    weak: FxHashSet<Symbol>,
    /// The names of the variables with `cleanup`, where they are declared.
    cleaned_up: Vec<Span>,
}

impl Marked {
    pub fn add(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            let declared = attribute.declared.iter();
            match (attribute.name.as_str(), &attribute.operands[..]) {
                // `#pragma weak` has its symbol as an operand.
                ("weak", &[name]) => _ = self.weak.insert(name),
                ("weak", _) => self.weak.extend(declared.map(|it| it.0)),
                _ => self.cleaned_up.extend(declared.map(|it| it.1)),
            }
        }
    }

    /// Whether the linker may take another file's definition in place of the one that is seen.
    pub fn is_weak(&self, name: Symbol) -> bool {
        self.weak.contains(&name)
    }

    /// Whether a function is called on the variable at the end of its scope.
    pub fn has_cleanup(&self, declaration: Span) -> bool {
        let Span {
            file, start, end, ..
        } = declaration;
        (self.cleaned_up.iter()).any(|it| it.file == file && start <= it.start && it.end <= end)
    }
}
