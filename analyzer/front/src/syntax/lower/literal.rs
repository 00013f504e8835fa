//! The values and types of literals.

use std::borrow::Cow;

use crate::syntax::ast::{Builtin, ExprKind, LiteralType};

/// For a longer string literal, only the length is kept.
const MAX_KEPT_TEXT: usize = 4096;

pub fn number(text: &str) -> ExprKind {
    let text = if text.bytes().any(|b| b == b'\'' || b.is_ascii_uppercase()) {
        Cow::Owned(text.replace('\'', "").to_ascii_lowercase())
    } else {
        Cow::Borrowed(text)
    };
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ => (10, &text[..]),
    };
    let length = rest.find(|c: char| !c.is_digit(radix));
    let (digits, suffix) = rest.split_at(length.unwrap_or(rest.len()));
    let value = match (radix, suffix.bytes().next()) {
        (10, Some(b'.' | b'e')) | (16, Some(b'.' | b'p')) => float(rest, radix),
        (10, _) if digits.starts_with('0') => integer(digits, 8, suffix),
        _ => integer(digits, radix, suffix),
    };
    value.unwrap_or(ExprKind::Opaque)
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Option<ExprKind> {
    use Builtin::*;
    let value = u64::from_str_radix(digits, radix).ok()?;
    let candidates: &[Builtin] = match suffix {
        "" if radix == 10 => &[Int, Long, LongLong, UnsignedLongLong],
        "" => &[
            Int,
            UnsignedInt,
            Long,
            UnsignedLong,
            LongLong,
            UnsignedLongLong,
        ],
        "u" => &[UnsignedInt, UnsignedLong, UnsignedLongLong],
        "l" if radix == 10 => &[Long, LongLong, UnsignedLongLong],
        "l" | "z" => &[Long, UnsignedLong, LongLong, UnsignedLongLong],
        "ul" | "lu" | "uz" | "zu" => &[UnsignedLong, UnsignedLongLong],
        "ll" => &[LongLong, UnsignedLongLong],
        "ull" | "llu" => &[UnsignedLongLong],
        _ => return None,
    };
    let first_fitting = |long_bits: u32| {
        let bits = |ty: Builtin| match ty {
            Int | UnsignedInt => 32,
            Long | UnsignedLong => long_bits,
            _ => 64,
        };
        let fits =
            |&ty: &Builtin| u128::from(value) >> (bits(ty) - u32::from(!ty.is_unsigned())) == 0;
        candidates
            .iter()
            .copied()
            .filter(|&ty| bits(ty) > 0)
            .find(fits)
    };
    let ty = LiteralType {
        with_wide_long: first_fitting(64)?,
        // `z` means the size of `size_t`, which a narrow `long` doesn't have.
        with_narrow_long: first_fitting(if suffix.contains('z') { 0 } else { 32 })?,
    };
    Some(ExprKind::Integer(value, ty))
}

fn float(text: &str, radix: u32) -> Option<ExprKind> {
    let suffixes = [
        ("f16", Builtin::Float16),
        ("f", Builtin::Float),
        ("l", Builtin::LongDouble),
        ("", Builtin::Double),
    ];
    let strip = |(suffix, ty)| Some((text.strip_suffix(suffix)?, ty));
    let (digits, ty) = suffixes.into_iter().find_map(strip)?;
    let value = match radix {
        16 => hexadecimal_float(digits)?,
        _ => digits.parse().ok()?,
    };
    Some(ExprKind::Float(value, ty))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut value = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        value = value * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let scale = 16f64.powi(-i32::try_from(fraction.len()).ok()?);
    Some(value * scale * f64::from(exponent.parse::<i32>().ok()?).exp2())
}

pub fn character(text: &str) -> ExprKind {
    character_value(text).unwrap_or(ExprKind::Opaque)
}

fn character_value(text: &str) -> Option<ExprKind> {
    let (prefix, rest) = text.split_once('\'')?;
    let ty = match prefix {
        "" => Builtin::Char,
        // Its type depends on the C++ version.
        "u8" => return None,
        "u" => Builtin::Char16,
        "U" => Builtin::Char32,
        _ => Builtin::WideChar,
    };
    let mut units = Vec::new();
    decode(rest.strip_suffix('\'')?, prefix, false, |u| units.push(u));
    Some(match units[..] {
        [unit] => ExprKind::Integer(unit.into(), ty.into()),
        _ => {
            let value = units.iter().fold(0, |all, unit| all << 8 | (unit & 0xff));
            ExprKind::Integer(value.into(), Builtin::Int.into())
        }
    })
}

pub fn string<'a>(parts: impl Iterator<Item = &'a str>) -> ExprKind {
    let (mut length, mut conversions, mut text) = (0, String::new(), Some(Vec::new()));
    for part in parts {
        let is_read = decode_string(part, |unit| {
            length += 1;
            text.take_if(|text| text.len() == MAX_KEPT_TEXT);
            text.iter_mut().for_each(|text| text.push(unit as u8));
        });
        // Only a string of `char` has a model.
        if is_read.is_none() || !part.starts_with(['"', 'R']) {
            return ExprKind::Opaque;
        }
        add_conversions(part, &mut conversions);
    }
    let text = text.and_then(|text| Some(str::from_utf8(&text).ok()?.into()));
    ExprKind::String(length, conversions.as_str().into(), text)
}

/// Adds a letter for each `printf` conversion. One that the literal cuts short, as before `PRId64`,
/// is `?`.
fn add_conversions(mut text: &str, conversions: &mut String) {
    while let Some((_, after)) = text.split_once('%') {
        let rest = after.trim_start_matches(|c| "0123456789+-#.*$ 'hljztL".contains(c));
        conversions.extend(after[..after.len() - rest.len()].matches(['*', '$']));
        let mut letters = rest.chars();
        match letters.next() {
            Some('%') => {}
            letter => conversions.push(letter.filter(char::is_ascii_alphabetic).unwrap_or('?')),
        }
        text = letters.as_str();
    }
}

fn decode_string(text: &str, emit: impl FnMut(u32)) -> Option<()> {
    let (prefix, rest) = text.split_once('"')?;
    let mut body = rest.strip_suffix('"')?;
    let encoding = prefix.trim_end_matches('R');
    let is_raw = encoding != prefix;
    if is_raw {
        body = body.split_once('(')?.1.rsplit_once(')')?.0;
    }
    decode(body, encoding, is_raw, emit);
    Some(())
}

/// Calls `emit` with each code unit of `body` in the encoding that `prefix` names.
fn decode(mut body: &str, prefix: &str, is_raw: bool, mut emit: impl FnMut(u32)) {
    while let Some(mut character) = body.chars().next() {
        body = &body[character.len_utf8()..];
        if character == '\\' && !is_raw {
            let is_universal = body.starts_with(['u', 'U']);
            let value;
            (value, body) = escape(body);
            match char::from_u32(value).filter(|_| is_universal) {
                Some(named) => character = named,
                None => {
                    emit(value);
                    continue;
                }
            }
        }
        match prefix {
            "" | "u8" => (character.encode_utf8(&mut [0; 4]).bytes()).for_each(|b| emit(b.into())),
            "u" => (character.encode_utf16(&mut [0; 2]).iter()).for_each(|&u| emit(u.into())),
            _ => emit(character.into()),
        }
    }
}

/// The value of the escape whose backslash came before `text`, and the text after it.
fn escape(text: &str) -> (u32, &str) {
    let Some(first) = text.chars().next() else {
        return ('\\'.into(), text);
    };
    let rest = &text[first.len_utf8()..];
    let (digits, radix, most) = match first {
        '0'..='7' => (text, 8, 3),
        'x' => (rest, 16, usize::MAX),
        'u' => (rest, 16, 4),
        'U' => (rest, 16, 8),
        'a' => return (7, rest),
        'b' => return (8, rest),
        't' => return (9, rest),
        'n' => return (10, rest),
        'v' => return (11, rest),
        'f' => return (12, rest),
        'r' => return (13, rest),
        'e' => return (27, rest),
        other => return (other.into(), rest),
    };
    let count = digits.chars().take(most).take_while(|c| c.is_digit(radix));
    let (digits, rest) = digits.split_at(count.count());
    (u32::from_str_radix(digits, radix).unwrap_or(0), rest)
}
