//! Between the protocol's URIs and paths.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Escapes what some clients leave raw, although no URI may hold it.
pub fn repaired(uri: &str) -> String {
    percent_encode(uri.as_bytes(), FORBIDDEN).to_string()
}

/// `None` for anything but a `file:` URI.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let bytes: Vec<u8> = percent_decode_str(uri.path().as_str()).collect();
    let host = uri.authority().map_or("", |authority| authority.as_str());
    Some(native(bytes, host)).filter(|path| path.is_absolute())
}

#[cfg(unix)]
fn native(bytes: Vec<u8>, _host: &str) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
fn native(bytes: Vec<u8>, host: &str) -> PathBuf {
    let path = String::from_utf8_lossy(&bytes);
    match host {
        "" | "localhost" => path.trim_start_matches('/').into(),
        _ => format!("//{host}{path}").into(),
    }
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let slash = |&byte: &u8| match char::from(byte) {
        MAIN_SEPARATOR => b'/',
        _ => byte,
    };
    let bytes: Vec<u8> = bytes.map(slash).collect();
    let prefix = match bytes.as_slice() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    let uri = format!("{prefix}{}", percent_encode(&bytes, ESCAPED));
    uri.parse().ok()
}

/// A file name for a document that is no file, such as one that was never saved.
pub fn stand_in_name(uri: &Uri) -> String {
    let name = percent_encode(uri.as_str().as_bytes(), NON_ALPHANUMERIC);
    format!("{name}.cpp")
}
