//! From the protocol's URIs to paths.

use std::path::PathBuf;

use url::{Url, form_urlencoded};

/// A document that is not a local file, such as one that was never saved, gets a made-up name.
pub fn to_path(uri: &Url) -> PathBuf {
    match uri.to_file_path() {
        Ok(path) if uri.scheme() == "file" => path,
        _ => {
            let name = form_urlencoded::byte_serialize(uri.as_str().as_bytes());
            name.chain([".cpp"]).collect::<String>().into()
        }
    }
}
