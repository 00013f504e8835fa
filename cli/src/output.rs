//! Writing to standard output and standard error.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use syclcheck_project::Error;

pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    write_all(io::stdout().lock(), bytes.as_ref())
}

/// Like `print`, for text with colours, which are dropped where they aren't wanted.
pub fn print_styled(text: &str) -> Result<(), Error> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => print(plain(text)),
        _ => write_all(anstream::stdout().lock(), text.as_bytes()),
    }
}

/// Writes text with colours to standard error.
pub fn tell(text: &str) {
    // There is nowhere left to report a failure.
    let _ = match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => io::stderr().write_all(plain(text).as_bytes()),
        _ => anstream::stderr().write_all(text.as_bytes()),
    };
}

pub fn error(message: impl Display) {
    tell(&status_line(RED, "error", message));
}

pub fn warning(message: impl Display) {
    tell(&status_line(YELLOW, "warning", message));
}

pub fn status_line(style: Style, level: &str, message: impl Display) -> String {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    format!(
        "syclcheck: {style}{level}{style:#}: {}\n",
        lines.join("\n  ")
    )
}

fn write_all(mut stream: impl Write, bytes: &[u8]) -> Result<(), Error> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).collect()
}

/// Whether the character could control a terminal, break a line or reorder the text.
fn is_unsafe(character: char) -> bool {
    let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_layout || character.is_control() && character != '\t'
}

/// A visible stand-in for an unsafe character, one for one so that columns stay.
pub fn printable_char(character: char) -> char {
    match character {
        _ if !is_unsafe(character) => character,
        '\0'..' ' => char::from_u32('␀' as u32 + character as u32).unwrap_or('�'),
        _ => '�',
    }
}

/// One line of text from a file or a file name, safe for a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    match text.contains(is_unsafe) {
        true => text.chars().map(printable_char).collect(),
        false => Cow::Borrowed(text),
    }
}

/// Escapes the unsafe characters that JSON allows in a string as they are.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character > '~' && is_unsafe(character) {
            true => _ = write!(escaped, "\\u{:04x}", character as u32),
            false => escaped.push(character),
        }
    }
    escaped
}

pub fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("every key is a string");
    printable_json(&json) + "\n"
}
