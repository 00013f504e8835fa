//! Reads the few declarations of a SYCL library that the layout check needs.

mod declarations;
mod entered;
mod installed;
mod shape;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use crate::preprocess::{Preprocessed, Preprocessor, SyclLibrary, Token};
use crate::source::{FileId, Memo, Span};

pub use crate::preprocess::Implementation;
pub use shape::Shape;

#[derive(Clone, Debug)]
pub struct LibraryFacts {
    pub implementation: Implementation,
    /// `None` where no header was found, and the compiler's own library is assumed.
    pub header: Option<LibraryHeader>,
    /// The entered headers that implement SYCL. The tables, not this code, define what its names
    /// mean.
    pub own_files: Vec<FileId>,
    /// The tokens of `namespace sycl = ...`, which would hide the tables' `sycl`.
    pub own_aliases: FxHashSet<Span>,
    /// The sixth template parameter of `accessor`.
    pub accessor_list_parameter: Shape,
    /// `accessor_property_list<typename...>`
    pub property_list: Shape,
    /// `property::buffer_location::instance<int>`
    pub buffer_location: Shape,
    pub has_intel_properties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryHeader {
    pub file: FileId,
    pub included_at: Span,
}

impl LibraryFacts {
    /// Takes the library's own code out of a unit's tokens.
    pub fn remove_own_code(&self, tokens: &mut Vec<Token>) {
        if !self.own_files.is_empty() {
            tokens.retain(|Token { span, .. }| {
                !self.own_files.contains(&span.file) && !self.own_aliases.contains(span)
            });
        }
    }

    /// The three declarations that an accessor's `buffer_location` depends on.
    pub fn shapes(&self) -> [&Shape; 3] {
        [
            &self.accessor_list_parameter,
            &self.property_list,
            &self.buffer_location,
        ]
    }
}

/// DPC++, assumed without reading its headers.
impl Default for LibraryFacts {
    fn default() -> Self {
        LibraryFacts {
            implementation: Implementation::Dpcpp,
            header: None,
            own_files: Vec::new(),
            own_aliases: FxHashSet::default(),
            accessor_list_parameter: Shape::Expected(None),
            property_list: Shape::Expected(None),
            buffer_location: Shape::Expected(None),
            has_intel_properties: true,
        }
    }
}

/// A cache for one session, so that each installed library is read once.
#[derive(Default)]
pub struct LibraryHeaders {
    installed: Memo<SyclLibrary, LibraryFacts>,
}

impl LibraryHeaders {
    /// The facts of the SYCL library that a unit uses.
    pub fn facts(&self, preprocessor: &Preprocessor, unit: &Preprocessed) -> LibraryFacts {
        let sources = preprocessor.sources();
        let installed = unit.library.as_ref().and_then(|(library, included_at)| {
            let file = sources.load(&library.header).ok()?;
            let read = || {
                let declarations = installed::declarations(preprocessor, library);
                shape::facts(library.implementation, &declarations)
            };
            Some(LibraryFacts {
                header: Some(LibraryHeader {
                    file,
                    included_at: *included_at,
                }),
                ..self.installed.get(library, read)
            })
        });
        match (installed, entered::facts(sources, unit)) {
            // An include by a relative path enters some headers of a library that is installed too.
            (Some(installed), Some(entered)) => LibraryFacts {
                own_files: entered.own_files,
                own_aliases: entered.own_aliases,
                ..installed
            },
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => match unit.assumed_implementation {
                Implementation::Dpcpp => LibraryFacts::default(),
                other => shape::facts(other, &[]),
            },
        }
    }
}
