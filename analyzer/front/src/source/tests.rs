use std::path::Path;

use super::*;

fn loaded(bytes: &[u8]) -> (Sources, FileId) {
    let mut overlay = Overlay::in_memory();
    overlay.insert("/p/a.cpp", bytes);
    let sources = Sources::new(overlay, "/p");
    let id = sources.load(Path::new("a.cpp")).unwrap();
    (sources, id)
}

/// Checks the decoded text and the column of `x`, and that an edit of `x` changes no other byte.
fn round_trip(encode: impl Fn(&str) -> Vec<u8>, comment: &str) {
    let text = |name: &str| format!("/* {comment} */\r\n/* {comment} */\t{name}; // {comment}");
    let (sources, id) = loaded(&encode(&text("x")));
    let file = sources.file(id);
    assert_eq!(file.text(), text("x"));
    let at = file.text().rfind("x;").unwrap() as u32;
    let column = comment.chars().count() as u32 + 8;
    assert_eq!(file.position(at), Position { line: 2, column });
    assert_eq!(
        file.edited_bytes([(at..at + 1, "y\nz")]),
        Ok(encode(&text("y\r\nz")))
    );
}

#[test]
fn unicode_survives_edits() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        move |text: &str| {
            let marked = format!("\u{feff}{text}");
            marked.encode_utf16().flat_map(order).collect()
        }
    };
    let comment = "é 漢 🙂";
    round_trip(|text| text.into(), comment);
    round_trip(|text| format!("\u{feff}{text}").into(), comment);
    round_trip(utf16(u16::to_le_bytes), comment);
    round_trip(utf16(u16::to_be_bytes), comment);
}

#[test]
fn legacy_encodings_are_told_apart_and_survive_edits() {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    for (encoding, comment) in [
        (WINDOWS_1252, "écrit à Zürich"),
        (WINDOWS_1252, "décembre"),
        (WINDOWS_1252, "it’s"),
        (WINDOWS_1252, "© Müller, 5 µs"),
        (WINDOWS_1251, "сложение двух векторов"),
        // The second byte of 表 and of ソ is a backslash.
        (SHIFT_JIS, "計算の結果の表"),
        (SHIFT_JIS, "ソースのバッファを計算"),
        (GBK, "计算两个向量的和"),
        (BIG5, "計算兩個向量的和"),
        (EUC_KR, "두 벡터의 합을 계산"),
    ] {
        round_trip(|text| encoding.encode(text).0.into(), comment);
    }
}

#[test]
fn a_file_that_leaves_its_encoding_is_not_edited() {
    let japanese = encoding_rs::SHIFT_JIS.encode("// 計算の結果の表\n").0;
    let (sources, id) = loaded(&[&japanese.repeat(10_000)[..], b"\xff x"].concat());
    let edited = sources.file(id).edited_bytes([(0..1, "")]);
    assert_eq!(edited, Err(EditError::Misencoded("Shift_JIS")));
}

#[test]
fn a_lone_carriage_return_is_read_as_a_line_feed_and_saved_as_it_was() {
    let (sources, id) = loaded(b"a\rb\r\nc\r");
    assert_eq!(sources.file(id).text(), "a\nb\r\nc\n");
    let edited = sources.file(id).edited_bytes([(2..3, "x\ny")]);
    assert_eq!(edited.unwrap(), b"a\rx\ry\r\nc\r");
}

#[test]
fn bytes_that_decode_to_nothing_are_kept() {
    let (sources, id) = loaded(b"\xff\xfe\x00\xd8a\x00b\x00\x07");
    let file = sources.file(id);
    let at = file.text().find('a').unwrap() as u32;
    let edited = file.edited_bytes([(at..at + 1, "c")]);
    assert_eq!(edited.unwrap(), b"\xff\xfe\x00\xd8c\x00b\x00\x07");
}

#[test]
fn edits_are_sorted_merged_and_checked() {
    let (sources, id) = loaded(b"caf\xe9");
    let file = sources.file(id);
    let edited = file.edited_bytes([(2..3, "C"), (0..0, "<"), (2..3, "C")]);
    assert_eq!(edited.unwrap(), b"<caC\xe9");
    for ranges in [[0..2, 1..3], [0..1, 3..4], [0..1, 9..9]] {
        assert_eq!(
            file.edited_bytes(ranges.map(|it| (it, ""))),
            Err(EditError::BadRange)
        );
    }
    let edited = file.edited_bytes([(0..1, "漢")]);
    assert_eq!(edited, Err(EditError::Unencodable("windows-1252")));
}

#[test]
fn every_line_end_counts_once() {
    let (sources, id) = loaded(b"a\nb\r\nc\rd");
    assert_eq!(sources.file(id).line_starts(), [0, 2, 5, 7]);
    assert_eq!(
        sources.file(id).position(99),
        Position { line: 4, column: 2 }
    );
}

#[test]
fn paths_are_shown_from_the_working_directory() {
    let sources = Sources::new(Overlay::in_memory(), "/home/p");
    let shown = |path: &str| sources.display_path(Path::new(path));
    assert_eq!(shown("./src/../a b/ü.cpp"), "a b/ü.cpp");
    assert_eq!(shown("/home/q/a.cpp"), "../q/a.cpp");
    assert_eq!(shown("/opt/a.hpp"), "/opt/a.hpp");
}

#[test]
fn symbols_are_equal_across_threads() {
    let theirs = std::thread::spawn(|| Symbol::from("shared"))
        .join()
        .unwrap();
    assert_eq!(theirs, Symbol::from("shared"));
    assert!(Symbol::from("b") > Symbol::from("a"));
}

#[cfg(unix)]
#[test]
fn odd_files_are_refused_and_links_are_followed() {
    use std::fs;
    use std::os::unix::fs::symlink;

    let root = std::env::temp_dir().join(format!("syclcheck-source-{}", std::process::id()));
    fs::create_dir_all(root.join("real/deep")).unwrap();
    fs::write(root.join("real/a.hpp"), "real").unwrap();
    fs::write(root.join("a.hpp"), "other").unwrap();
    let huge = fs::File::create(root.join("huge")).unwrap();
    huge.set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    symlink("real/deep", root.join("link")).unwrap();
    symlink("loop", root.join("loop")).unwrap();
    symlink("..", root.join("real/up")).unwrap();

    let sources = Sources::new(Overlay::on_disk(), &root);
    let text = |path: &str| {
        sources
            .load(Path::new(path))
            .map(|id| sources.file(id).text())
    };
    assert_eq!(text("link/../a.hpp"), Ok("real"));
    assert_eq!(text("huge"), Err(LoadError::TooLarge));
    assert_eq!(text("/dev/zero"), Err(LoadError::NotAFile));
    assert_eq!(text("real"), Err(LoadError::NotAFile));
    assert_eq!(text("none"), Err(LoadError::NotFound));
    assert!(matches!(text("loop"), Err(LoadError::Unreadable(_))));
    assert_eq!(
        FileSearch::default().by_suffix(&sources, &root, &root, "none"),
        None
    );
    fs::remove_dir_all(root).unwrap();
}
