//! Each format on one made-up finding, with text that has to be escaped.

use std::path::Path;

use syclcheck_analyzer::source::Overlay;
use syclcheck_analyzer::{Diagnostic, Edit, rules};

use super::*;

const HEADER: &str = "odd, name\x1b%.hpp";

fn rendered(format: Format, header_text: &str) -> String {
    let mut files = Overlay::in_memory();
    files.insert(
        "/p/main.cpp",
        "#include HEADER\nint main() {\n  fill(data);\n}\n",
    );
    files.insert(Path::new("/p").join(HEADER), header_text);
    let sources = Sources::new(files, "/p");
    let span = |name: &str, text: &str| {
        let file = sources.load(Path::new(name)).unwrap();
        let start = sources.file(file).text().find(text).unwrap() as u32;
        Span {
            file,
            start,
            end: start + text.len() as u32,
            expansion: None,
        }
    };
    let label = |message: &str, span| Label {
        message: message.into(),
        span,
    };
    let end = span(HEADER, "};");
    let edit = Edit {
        span: Span {
            end: end.start,
            ..end
        },
        replacement: ", no_init".into(),
    };
    let finding = Finding {
        rule: rules::find("redundant-copy-in").unwrap(),
        level: Level::Warning,
        diagnostic: Diagnostic {
            rule: "redundant-copy-in",
            is_conditional: false,
            message: "100% of `buf\u{9b}` is uploaded\nand never read".into(),
            span: span(HEADER, "out{buf, h}"),
            labels: vec![label(
                "the buffer is built here",
                span(HEADER, "buf{data,\r\n n}"),
            )],
            trace: vec![label(
                "in the call of `fill`",
                span("main.cpp", "fill(data)"),
            )],
            help: Some("add `no_init`".into()),
            fix: Some(Fix {
                title: "Add `no_init`".into(),
                safe: true,
                edits: vec![edit],
            }),
        },
        included_from: vec![span("main.cpp", "HEADER")],
    };
    let outcome = Outcome {
        findings: vec![finding],
        ..Outcome::default()
    };
    findings(format, &Results::new(&outcome, &sources))
}

const TEXT: &str =
    "buffer buf{data,\r\n n}\r\n\t/* 行列 \x1b[2J\u{202e} */ accessor out{buf, h};\r\n";

#[test]
fn each_format_is_as_recorded() {
    use Format::*;
    for format in [Clang, Rich, Short, Json, Sarif, Github, Gitlab] {
        let mut text = output::plain(&rendered(format, TEXT));
        if format == Sarif {
            let log: serde_json::Value = serde_json::from_str(&text).unwrap();
            text = to_json(&log["runs"][0]["results"]);
        }
        let name = format!("{format:?}.txt").to_lowercase();
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/data/formats")
            .join(name);
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(
            text,
            std::fs::read_to_string(&path).unwrap(),
            "UPDATE=1 records it"
        );
    }
}

#[test]
fn no_control_character_of_the_input_gets_out() {
    use Format::*;
    for format in [Clang, Rich, Short, Json, Sarif, Github, Gitlab] {
        let text = rendered(format, TEXT);
        let raw = ["\x1b[2J", "\x1b%", "\u{9b}", "\u{202e}", "\r"];
        assert_eq!(
            raw.iter().find(|raw| text.contains(**raw)),
            None,
            "{format:?}"
        );
    }
}

#[test]
fn a_very_long_line_is_cut_around_the_carets() {
    let filler = "é, ".repeat(100_000);
    for format in [Format::Clang, Format::Rich] {
        let text = rendered(
            format,
            &format!("buf{{data,\r\n n}} {filler} out{{buf, h}}; {filler}"),
        );
        assert!(
            text.len() < 4000 && text.contains("out{buf, h}"),
            "{format:?}"
        );
    }
}
