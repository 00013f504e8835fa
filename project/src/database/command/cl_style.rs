//! Translates the flags of an MSVC-style driver to the equivalent Clang flags.

use super::flags::{Flag, Flags, read_one};

/// The flags, after `/` or `-`, that take a value, joined or as the next word.
const WITH_VALUE: &[(&str, &str)] = &[
    ("I", "-I"),
    ("external:I", "-iexternal"),
    ("imsvc", "-cxx-isystem"),
    ("D", "-D"),
    ("U", "-U"),
    ("FI", "-include"),
];

/// The flags that have a joined value.
const WITH_SUFFIX: &[(&str, &str)] = &[
    ("std:", "-std"),
    ("Qstd=", "-std"),
    ("Qstd:", "-std"),
    ("fp:", "-fp-model"),
    ("arch:", "-march"),
    ("Qx", "-march"),
    ("Zp", "-fpack-struct"),
    ("Qopenmp-version", "-fopenmp-version"),
    ("Qopenmp-targets", "-fopenmp-targets"),
    ("Qmkl", "-qmkl"),
];

const PLAIN: &[(&str, &str)] = &[
    ("J", "-funsigned-char"),
    ("GR", "-frtti"),
    ("GR-", "-fno-rtti-data"),
    ("GX", "-fexceptions"),
    ("GX-", "-fno-exceptions"),
    ("Od", "-O0"),
    ("O1 Os", "-Os"),
    ("O2 O3 Ox Ot", "-O2"),
    ("Ob0", "-fno-inline"),
    ("Ob1 Ob2 Ob3", "-finline"),
    ("Zi ZI Z7 debug debug:all debug:full", "-g"),
    ("MD", "-fms-runtime-lib=dll"),
    ("MDd", "-fms-runtime-lib=dll_dbg"),
    ("MT", "-fms-runtime-lib=static"),
    ("MTd", "-fms-runtime-lib=static_dbg"),
    ("LDd", "-LDd"),
    ("openmp openmp:experimental openmp:llvm", "-fopenmp"),
    ("openmp-", "-fno-openmp"),
    ("Qopenmp Qiopenmp", "-fiopenmp"),
    ("Qopenmp- Qiopenmp-", "-fno-iopenmp"),
    ("Qopenmp-simd Qiopenmp-simd", "-fiopenmp-simd"),
    ("Zc:char8_t", "-fchar8_t"),
    ("Zc:char8_t-", "-fno-char8_t"),
    ("Zc:wchar_t-", "-fno-wchar"),
    ("Qlong-double", "-mlong-double-80"),
    ("fast", "-fast"),
];

/// The prefixes of the Clang flags that an MSVC-style driver also accepts. It ignores the others.
const SHARED: &str = "-fsycl -fno-sycl -fintelfpga -Xsycl- -Xs -Xclang -Xoffload- --offload --target \
    -target -fms -fsanitize -fno-sanitize -ffast-math -fno-fast-math -fpreview- -fprofile- -m -g";

pub(super) fn read(words: &[String]) -> Flags {
    let mut words = words.iter().map(String::as_str);
    let (mut flags, mut for_clang) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let Some(option) = word.strip_prefix(['/', '-']) else {
            continue;
        };
        if matches!(option, "-" | "link") {
            break;
        } else if let Some(inner) = option.strip_prefix("clang:") {
            for_clang.push(inner.to_owned());
        } else if matches!(option, "o" | "Fo:" | "Fe:" | "Tp" | "Tc" | "QMF" | "QMT") {
            // An absolute path can look like `/D...`.
            words.next();
        } else if SHARED
            .split_ascii_whitespace()
            .any(|it| word.starts_with(it))
        {
            flags.extend(read_one(word, &mut words));
        } else {
            let flag = translate(option, &mut words);
            flags.extend(flag.map(|flag| Flag {
                written: word.into(),
                ..flag
            }));
        }
    }
    flags.extend(Flags::read(&for_clang).0);
    Flags(flags)
}

fn translate<'a>(option: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Option<Flag> {
    let starting = |table: &[(&str, &'static str)]| {
        (table.iter()).find_map(|&(start, name)| Some((name, option.strip_prefix(start)?)))
    };
    let plain = PLAIN
        .iter()
        .find(|(all, _)| all.split(' ').any(|it| it == option));
    let plain = plain.map(|&(_, meaning)| meaning);
    if let Some(meaning) = plain.or_else(|| exceptions(option.strip_prefix("EH")?)) {
        return read_one(meaning, &mut std::iter::empty());
    }
    if let Some((name, value)) = starting(WITH_SUFFIX) {
        return Some(Flag::new(name, value.trim_start_matches([':', '=']), ""));
    }
    let (name, joined) = starting(WITH_VALUE)?;
    let value = if joined.is_empty() {
        rest.next()?
    } else {
        joined
    };
    Some(match value.split_once('#') {
        Some((left, right)) if name == "-D" && !left.contains('=') => {
            Flag::new(name, &format!("{left}={right}"), "")
        }
        _ => Flag::new(name, value, ""),
    })
}

/// The Clang flag for the letters after `/EH`.
fn exceptions(letters: &str) -> Option<&'static str> {
    let from_last = &letters[letters.rfind(['s', 'a'])?..];
    Some(match from_last.as_bytes() {
        [_, b'-', ..] => "-fno-exceptions",
        [b'a', ..] => "-fasync-exceptions",
        _ => "-fexceptions",
    })
}
