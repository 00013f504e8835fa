//! Files as people write and keep them, around the place of a finding and its fix.

use super::*;

const DECLARATION: &str = "sycl::accessor out{";

fn with_no_init(text: &[u8]) -> Vec<u8> {
    let tag = b"write_only";
    let end = text.windows(tag.len()).rposition(|at| at == tag).unwrap() + tag.len();
    [&text[..end], b", sycl::no_init", &text[end..]].concat()
}

/// The one finding's file, line and column.
fn place(folder: &Folder) -> (String, u64, u64) {
    let json = folder.run(". --format json").json();
    assert_eq!(json["summary"]["regions_skipped"], 0, "{json}");
    let [found] = &json["diagnostics"].as_array().unwrap()[..] else {
        panic!("not one finding: {json}");
    };
    assert_eq!(found["rule"], "redundant-copy-in");
    let [line, column] = ["line", "column"].map(|key| found[key].as_u64().unwrap());
    (found["file"].as_str().unwrap().into(), line, column)
}

#[test]
fn text_before_a_finding_moves_it_by_its_characters() {
    let (head, tail) = FILL.split_at(FILL.find(DECLARATION).unwrap());
    let (_, line, column) = place(&Folder::new(&[("a.cpp", FILL)]));
    let indent = 6;
    let cases: [(&[u8], u64, u64); 10] = [
        (b"\t\t", 0, 2),
        ("/*行列🙂*/".as_bytes(), 0, 7),
        (b"/*caf\xe9*/", 0, 8),
        // 行列の表 in Shift JIS, whose last byte is a backslash.
        (b"// \x8d\x73\x97\xf1\x82\xcc\x95\x5c\n", 1, 0),
        (b"/*\x8d\x73\x97\xf1*/", 0, 6),
        (b"// one \\\n two {\n", 2, 0),
        (b"in\\\nt k = 1;", 1, 8),
        (b"int k = 1'000; ", 0, 15),
        (b"auto s = R\"x(\"}\n// )\")x\"; ", 1, 10),
        ("auto größe = L'é'; ".as_bytes(), 0, 19),
    ];
    for (inserted, lines, characters) in cases {
        for line_end in [&b"\n"[..], b"\r\n"] {
            let text = [head.as_bytes(), inserted, tail.as_bytes()].concat();
            let text = text.split(|&byte| byte == b'\n').collect::<Vec<_>>();
            let text = text.join(line_end);
            let folder = Folder::new(&[]);
            folder.write("a.cpp", &text);

            let column = column + characters - if lines > 0 { indent } else { 0 };
            let shown = String::from_utf8_lossy(inserted);
            let expected = ("a.cpp".into(), line + lines, column);
            assert_eq!(place(&folder), expected, "{shown}");
            folder.run(". --fix").told(0, "1 finding fixed");
            let fixed = std::fs::read(folder.path("a.cpp")).unwrap();
            assert_eq!(fixed, with_no_init(&text), "{shown}");
        }
    }
}

#[test]
fn a_fix_keeps_a_continued_line_and_a_separated_number() {
    let text = (FILL.replace("1024", "1'024")).replace("{buf, h, ", "{bu\\\nf, h, \\\n");
    let folder = Folder::new(&[("a.cpp", &text)]);
    assert_eq!(place(&folder).1, 10);
    folder.run(". --fix").told(0, "1 finding fixed");
    assert_eq!(
        folder.read("a.cpp").as_bytes(),
        with_no_init(text.as_bytes())
    );
}

#[test]
fn a_header_is_found_and_fixed_as_windows_would_name_it() {
    let header = "my lib/größe/Fill.hpp";
    for name in [r"my lib\größe\Fill.hpp", "My Lib/größe/FILL.HPP"] {
        let source = includer(1024).replace("fill.hpp", name);
        let folder = Folder::new(&[("a.cpp", &source), (header, HEADER)]);
        let (file, line, _) = place(&folder);
        assert_eq!((file.as_str(), line), (header, 4));
        folder.run("a.cpp --fix").told(0, "1 finding fixed");
        let fixed = with_no_init(HEADER.as_bytes());
        assert_eq!(folder.read(header).as_bytes(), fixed);
    }
}

#[cfg(unix)]
#[test]
fn link_loops_pipes_and_devices_never_hang_it() {
    use std::os::unix::fs::symlink;

    let includes = ["pipe.hpp", "loop.hpp", "zero.hpp", "here/here/missing.hpp"];
    let includes = includes
        .map(|name| format!("#include \"{name}\"\n"))
        .concat();
    let folder = Folder::new(&[("a.cpp", &format!("{FILL}{includes}"))]);
    let made = Command::new("mkfifo").arg(folder.path("pipe.hpp")).status();
    assert!(made.unwrap().success());
    for (link, target) in [
        ("loop.hpp", "loop.hpp"),
        ("zero.hpp", "/dev/zero"),
        ("here", "."),
    ] {
        symlink(target, folder.path(link)).unwrap();
    }
    assert_eq!(folder.findings("."), ["a.cpp:10 warning redundant-copy-in"]);
    for flag in ["--config", "-p", "--baseline", "--board-spec"] {
        for file in ["pipe.hpp", "loop.hpp", "zero.hpp"] {
            folder.run(&format!("a.cpp {flag} {file}")).told(2, file);
        }
    }
}
