//! Messages on a byte stream. Unlike lsp-server's own reader, this one outlives a bad message.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const MAX_HEADER_BYTES: u64 = 4096;

/// A message that could not be understood.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    cause: String,
}

/// `None` at the end of the stream. After `Err`, nobody can tell where the next message starts.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, Malformed>>> {
    let Some(length) = content_length(input)? else {
        return Ok(None);
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then(|| parse(&String::from_utf8_lossy(&body))))
}

fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(line.trim_ascii());
        if line.is_empty() && has_header {
            let missing = || io::Error::other("a message has no valid Content-Length header");
            return length.map(Some).ok_or_else(missing);
        }
        has_header |= !line.is_empty();
        if let Some((name, value)) = line.split_once(':')
            && name.eq_ignore_ascii_case("Content-Length")
        {
            length = value.trim().parse().ok();
        }
    }
}

fn parse(body: &str) -> Result<Message, Malformed> {
    let value = serde_json::from_str(body);
    let value = value.or_else(|_| serde_json::from_str(&without_lone_surrogates(body)));
    let value: Value = value.map_err(|cause| Malformed {
        id: Value::Null,
        code: ErrorCode::ParseError,
        cause: format!("the message is not JSON: {cause}"),
    })?;
    let id = value.get("id").cloned().unwrap_or_default();
    let message = match (value.get("method"), &id) {
        (None, _) => serde_json::from_value(value).map(Message::Response),
        (_, Value::Null) => serde_json::from_value(value).map(Message::Notification),
        _ => serde_json::from_value(value).map(Message::Request),
    };
    message.map_err(|cause| Malformed {
        id,
        code: ErrorCode::InvalidRequest,
        cause: format!("the message is not JSON-RPC: {cause}"),
    })
}

/// Editors that hold UTF-16 may send half a character. Losing that edit would spoil all later ones.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        repaired += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (&rest[..12], 12),
            (Some(0xD800..0xE000), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        repaired += kept;
        rest = &rest[length..];
    }
    repaired + rest
}

impl Malformed {
    /// lsp-server's `Response` can't hold the null id that this may need.
    pub fn answer(self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.cause });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}
