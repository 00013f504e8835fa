//! Parses the number at the start of a text, as C does. Each function also returns the length that
//! it used, which is zero if there is no number. It returns `None` if it can't compute the value.

/// A `base` of zero is inferred from the prefix.
pub(super) fn integer(text: &[u8], base: u32) -> Option<(i128, usize)> {
    let signed = text.trim_ascii_start();
    let unsigned = (signed.strip_prefix(b"-").or(signed.strip_prefix(b"+"))).unwrap_or(signed);
    let (base, digits) = match (base, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
            (16, &unsigned[2..])
        }
        (0, [b'0', ..]) => (8, unsigned),
        (0, _) => (10, unsigned),
        (2..=36, _) => (base, unsigned),
        _ => return None,
    };
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(base);
    let length = digits.iter().take_while(is_digit).count();
    if length == 0 {
        return Some((0, 0));
    }
    let value = i128::from_str_radix(str::from_utf8(&digits[..length]).ok()?, base).ok()?;
    let sign = if signed.starts_with(b"-") { -1 } else { 1 };
    Some((sign * value, text.len() - digits.len() + length))
}

pub(super) fn float(text: &[u8]) -> Option<(f64, usize)> {
    let signed = text.trim_ascii_start();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(*byte);
    let word = &signed[..signed.iter().take_while(is_part).count()];
    let word = str::from_utf8(word).ok()?;
    if word.contains("0x") || word.contains("0X") {
        return None;
    }
    let parsed = |length: usize| Some((word[..length].parse::<f64>().ok()?, length));
    match (1..=word.len()).rev().find_map(parsed) {
        Some((value, length)) => {
            (value.is_finite()).then_some((value, text.len() - signed.len() + length))
        }
        None => Some((0.0, 0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_ends_at_its_last_digit() {
        assert_eq!(integer(b" -12k", 10), Some((-12, 4)));
        assert_eq!(integer(b"0x1F", 0), Some((31, 4)));
        assert_eq!(integer(b"0x1F", 10), Some((0, 1)));
        assert_eq!(integer(b"010", 0), Some((8, 3)));
        assert_eq!(integer(b"1e6", 10), Some((1, 1)));
        assert_eq!(integer(b"-n", 10), Some((0, 0)));
    }

    #[test]
    fn a_float_takes_its_longest_form() {
        assert_eq!(float(b"1e6x"), Some((1e6, 3)));
        assert_eq!(float(b" 2.5e"), Some((2.5, 4)));
        assert_eq!(float(b"many"), Some((0.0, 0)));
        assert_eq!(float(b"0x10"), None);
    }
}
