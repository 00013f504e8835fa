//! Paths as `file:` URIs.

use std::path::Path;

use url::Url;

/// `None` for a relative path.
pub fn file_uri(path: &Path) -> Option<Url> {
    let mut uri = Url::from_file_path(path).ok()?;
    // `url` follows the browsers' standard. SARIF and LSP follow RFC 3986, which forbids these.
    let strict = [("[", "%5B"), ("]", "%5D"), ("^", "%5E"), ("|", "%7C")].iter();
    let strict = strict.fold(uri.path().to_string(), |path, (raw, escaped)| {
        path.replace(raw, escaped)
    });
    uri.set_path(&strict);
    Some(uri)
}
