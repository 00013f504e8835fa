//! Messages on a byte stream. Unlike lsp-server's own reader, this one survives a bad message.

use std::io::{self, BufRead, BufReader, Read, Write};

use lsp_server::{ErrorCode, Message, RequestId};
use lsp_types::OptionalVersionedTextDocumentIdentifier;
use serde::Deserialize;
use serde_json::{Value, json};
use syclcheck_analyzer::source::MAX_FILE_BYTES;

const MAX_HEADER_BYTES: u64 = 4096;
/// Room for the largest file that is analysed, with JSON's escapes.
pub const MAX_MESSAGE_BYTES: usize = 3 * MAX_FILE_BYTES;
/// A parsed value takes up to a hundred times the room of its text.
const MAX_VALUES: usize = 500_000;

pub enum Incoming {
    Message(Message),
    Oversized(Oversized),
    Malformed(Malformed),
}

/// The id, method and document of a message that exceeds the limits. The rest of it is read and
/// discarded.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Oversized {
    pub id: Option<RequestId>,
    pub method: Option<String>,
    pub params: OversizedParams,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OversizedParams {
    pub text_document: Option<OptionalVersionedTextDocumentIdentifier>,
}

impl Oversized {
    fn read(body: impl Read) -> Self {
        serde_json::from_reader(BufReader::new(body)).unwrap_or_default()
    }

    pub fn cause() -> String {
        let mebibytes = MAX_MESSAGE_BYTES >> 20;
        format!("it is past the limit of {mebibytes} MiB or {MAX_VALUES} values for a message")
    }
}

/// A message that could not be understood.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    cause: String,
}

/// `None` at the end of the stream. After `Err`, nobody can tell where the next message starts.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = content_length(input)? else {
        return Ok(None);
    };
    let mut body = input.take(length);
    let message = if length > MAX_MESSAGE_BYTES as u64 {
        let message = Oversized::read(&mut body);
        io::copy(&mut body, &mut io::sink())?;
        Incoming::Oversized(message)
    } else {
        let mut bytes = Vec::with_capacity(length as usize);
        body.read_to_end(&mut bytes)?;
        match has_too_many_values(&bytes) {
            true => Incoming::Oversized(Oversized::read(bytes.as_slice())),
            false => parse(&String::from_utf8_lossy(&bytes))
                .map_or_else(Incoming::Malformed, Incoming::Message),
        }
    };
    Ok((body.limit() == 0).then_some(message))
}

/// Counts the JSON values without building them: each follows a comma or a bracket outside a
/// string.
fn has_too_many_values(json: &[u8]) -> bool {
    let (mut rest, mut in_string, mut values) = (json, false, 0);
    while let [byte, after @ ..] = rest {
        rest = after;
        match byte {
            b'\\' => rest = after.get(1..).unwrap_or_default(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > MAX_VALUES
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
