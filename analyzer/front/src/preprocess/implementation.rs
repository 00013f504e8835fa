//! Tells SYCL implementations apart, since each defines its own macros.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::resolve::HeaderName;
use super::scan;
use crate::source::{Sources, ascii_compatible};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Implementation {
    #[default]
    Dpcpp,
    AdaptiveCpp,
    TriSycl,
    SimSycl,
    Unrecognised,
}

impl Implementation {
    pub fn name(self) -> &'static str {
        match self {
            Implementation::Dpcpp => "DPC++",
            Implementation::AdaptiveCpp => "AdaptiveCpp",
            Implementation::TriSycl => "triSYCL",
            Implementation::SimSycl => "SimSYCL",
            Implementation::Unrecognised => "an unrecognised SYCL implementation",
        }
    }

    /// Identifies the implementation by the macros that a header defines.
    pub(crate) fn of_header(path: &Path, text: &[u8]) -> Option<Implementation> {
        // SimSYCL's version macro exists only once it is built.
        if path.ends_with("simsycl/sycl.hh") {
            return Some(Implementation::SimSycl);
        }
        scan::defined_names(text).find_map(|name| match name {
            b"SYCL_IMPLEMENTATION_ONEAPI"
            | b"SYCL_IMPLEMENTATION_INTEL"
            | b"__LIBSYCL_MAJOR_VERSION"
            | b"__SYCL_COMPILER_VERSION" => Some(Implementation::Dpcpp),
            b"SYCL_IMPLEMENTATION_ACPP" | b"SYCL_IMPLEMENTATION_HIPSYCL" => {
                Some(Implementation::AdaptiveCpp)
            }
            b"TRISYCL_SYCL_NAMESPACE" | b"TRISYCL_CL_LANGUAGE_VERSION" => {
                Some(Implementation::TriSycl)
            }
            b"SIMSYCL_VERSION" => Some(Implementation::SimSycl),
            _ => None,
        })
    }
}

/// A SYCL library's headers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SyclLibrary {
    /// The folder that the library's include names start from.
    pub folder: Arc<Path>,
    /// Its `sycl.hpp`.
    pub header: Arc<Path>,
    pub implementation: Implementation,
}

/// The headers on the way from `sycl.hpp` to a fingerprint have these names.
const TELLING_NAMES: [&str; 5] = [
    "sycl",
    "version",
    "define_vendors",
    "config",
    "global_config",
];

/// DPC++'s `sycl.hpp` reaches these only through long chains of includes.
const DEEP_FINGERPRINTS: [&str; 3] = [
    "sycl/define_vendors.hpp",
    "sycl/version.hpp",
    "CL/sycl/version.hpp",
];

const MAX_FINGERPRINT_FILES: usize = 32;

impl SyclLibrary {
    pub(super) fn identify(sources: &Sources, folder: &Path, header: &Path) -> SyclLibrary {
        let mut library = SyclLibrary {
            folder: folder.into(),
            header: header.into(),
            implementation: Implementation::Unrecognised,
        };
        let deep = DEEP_FINGERPRINTS.iter().map(|name| folder.join(name));
        let mut starts = std::iter::once(header.to_path_buf()).chain(deep);
        let found = starts.find_map(|start| library.fingerprint_from(sources, start));
        library.implementation = found.unwrap_or(Implementation::Unrecognised);
        library
    }

    /// The file of this library that one of its headers includes.
    pub(crate) fn resolve(
        &self,
        sources: &Sources,
        includer: &Path,
        name: &HeaderName,
    ) -> Option<PathBuf> {
        let beside = includer.parent().filter(|_| !name.is_angled);
        let folders = beside.into_iter().chain([&*self.folder]);
        let mut paths = folders.map(|folder| sources.absolute(&folder.join(&name.path)));
        paths.find(|path| sources.provider().is_file(path))
    }

    fn fingerprint_from(&self, sources: &Sources, start: PathBuf) -> Option<Implementation> {
        let mut files = vec![start];
        for index in 0..MAX_FINGERPRINT_FILES {
            let path = files.get(index)?.clone();
            let Ok(bytes) = sources.provider().read(&path) else {
                continue;
            };
            let text = ascii_compatible(&bytes);
            if let Some(implementation) = Implementation::of_header(&path, &text) {
                return Some(implementation);
            }
            let is_telling = |name: &HeaderName| {
                let stem = Path::new(&name.path).file_stem();
                TELLING_NAMES
                    .iter()
                    .any(|telling| stem == Some(telling.as_ref()))
            };
            let names = scan::includes(&text).filter(is_telling);
            files.extend(names.filter_map(|name| self.resolve(sources, &path, &name)));
        }
        None
    }
}
