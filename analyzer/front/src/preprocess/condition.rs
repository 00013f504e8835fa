//! The arithmetic of `#if`.

use super::limits::{Limit, MAX_NESTING};
use super::{Token, TokenKind};
use crate::command::UNKNOWN_VALUE;

/// Evaluates tokens whose macros are expanded already. The error says what is wrong with them.
/// `None` where the result depends on an unknown value.
pub(super) fn evaluate(tokens: &[Token], unsigned_char: bool) -> Result<Option<bool>, String> {
    let mut parser = Parser {
        tokens,
        unsigned_char,
        depth: 0,
    };
    let value = parser.expression(COMMA, true)?;
    match parser.tokens.first() {
        Some(extra) => Err(format!("unexpected '{}'", extra.text)),
        None => Ok(value.truth()),
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
    is_known: bool,
}

impl Value {
    const UNKNOWN: Value = Value {
        bits: 0,
        is_unsigned: false,
        is_known: false,
    };

    fn known(bits: u64, is_unsigned: bool) -> Value {
        Value {
            bits,
            is_unsigned,
            is_known: true,
        }
    }

    fn signed(value: impl Into<i64>) -> Value {
        Value::known(value.into() as u64, false)
    }

    fn truth(self) -> Option<bool> {
        self.is_known.then_some(self.bits != 0)
    }

    fn widened(self, is_unsigned: bool) -> i128 {
        match is_unsigned {
            true => self.bits.into(),
            false => (self.bits as i64).into(),
        }
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => COMMA,
        "?" => CONDITIONAL,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | ">" | "<=" | ">=" => 9,
        "<<" | ">>" => 10,
        "+" | "-" => 11,
        "*" | "/" | "%" => 12,
        _ => return None,
    })
}

struct Parser<'a> {
    tokens: &'a [Token],
    unsigned_char: bool,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &'static str {
        self.tokens.first().map_or("", |token| token.text.as_str())
    }

    fn next(&mut self) -> Result<Token, String> {
        let token = self.tokens.split_off_first();
        token.copied().ok_or_else(|| "it ends too early".into())
    }

    fn expect(&mut self, text: &str) -> Result<(), String> {
        match self.next()?.text {
            found if found == text => Ok(()),
            found => Err(format!("expected '{text}', found '{found}'")),
        }
    }

    /// Where `is_live` is false the value is not used, and dividing by zero is no error.
    fn expression(&mut self, lowest: u8, is_live: bool) -> Result<Value, String> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Limit::Nesting.message());
        }
        let mut left = self.operand(is_live)?;
        while let Some(level) = precedence(self.peek()).filter(|&level| level >= lowest) {
            let operator = self.next()?.text.as_str();
            if operator == "?" {
                left = self.choice(left.truth(), is_live)?;
                continue;
            }
            let is_settled = settles(operator, left);
            let right = self.expression(level + 1, is_live && !is_settled)?;
            left = match apply(operator, left, right) {
                None if is_live => return Err("it divides by zero".into()),
                result => result.unwrap_or(left),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn choice(&mut self, condition: Option<bool>, is_live: bool) -> Result<Value, String> {
        let first = self.expression(COMMA, is_live && condition == Some(true))?;
        self.expect(":")?;
        let second = self.expression(CONDITIONAL, is_live && condition == Some(false))?;
        Ok(Value {
            is_unsigned: first.is_unsigned || second.is_unsigned,
            ..condition.map_or(Value::UNKNOWN, |holds| if holds { first } else { second })
        })
    }

    fn operand(&mut self, is_live: bool) -> Result<Value, String> {
        let token = self.next()?;
        let text = token.text.as_str();
        let literal = match (token.kind, text) {
            (_, "(") => {
                let value = self.expression(COMMA, is_live)?;
                return self.expect(")").map(|()| value);
            }
            (_, "+" | "-" | "~" | "!") => {
                let value = self.expression(UNARY, is_live)?;
                let bits = match text {
                    "!" => {
                        return Ok(value
                            .truth()
                            .map_or(Value::UNKNOWN, |it| Value::signed(!it)));
                    }
                    "-" => value.bits.wrapping_neg(),
                    "~" => !value.bits,
                    _ => value.bits,
                };
                Some(Value { bits, ..value })
            }
            (_, UNKNOWN_VALUE) => {
                if self.peek() == "(" {
                    self.skip_brackets()?;
                }
                Some(Value::UNKNOWN)
            }
            (TokenKind::Identifier, _) if self.peek() == "(" => {
                // The macro may come from a header that is not entered, which matters only if its
                // value is used.
                if is_live {
                    return Err(format!("'{text}' is no known function-like macro"));
                }
                self.skip_brackets()?;
                Some(Value::signed(0))
            }
            (TokenKind::Identifier, _) => Some(Value::signed(text == "true")),
            (TokenKind::Number, _) => integer(text),
            (TokenKind::Character, _) => character(text, self.unsigned_char),
            _ => None,
        };
        literal.ok_or_else(|| format!("'{text}' is no integer"))
    }

    fn skip_brackets(&mut self) -> Result<(), String> {
        let mut depth = 0;
        loop {
            match self.next()?.text.as_str() {
                "(" => depth += 1,
                ")" if depth == 1 => return Ok(()),
                ")" => depth -= 1,
                _ => {}
            }
        }
    }
}

/// Whether this operand alone decides the result.
fn settles(operator: &str, operand: Value) -> bool {
    matches!(
        (operator, operand.truth()),
        ("&&", Some(false)) | ("||", Some(true))
    )
}

/// `None` for a division by zero.
fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    if settles(operator, left) || settles(operator, right) {
        return Some(Value::signed(operator == "||"));
    }
    if !left.is_known || !right.is_known {
        return Some(Value::UNKNOWN);
    }
    let is_shift = matches!(operator, "<<" | ">>");
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let (a, b) = (left.widened(is_unsigned), right.widened(is_unsigned));
    let truth = |holds: bool| Some(Value::signed(holds));
    let result = match operator {
        "," => return Some(right),
        "||" => return truth(a != 0 || b != 0),
        "&&" => return truth(a != 0 && b != 0),
        "==" => return truth(a == b),
        "!=" => return truth(a != b),
        "<" => return truth(a < b),
        ">" => return truth(a > b),
        "<=" => return truth(a <= b),
        ">=" => return truth(a >= b),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << right.bits.min(64),
        ">>" => a >> right.bits.min(64),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Value::known(result as u64, is_unsigned))
}

fn integer(text: &str) -> Option<Value> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let number = text.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match number.as_bytes() {
        [b'0', b'x', ..] => (&number[2..], 16),
        [b'0', b'b', ..] => (&number[2..], 2),
        [b'0', ..] => (number, 8),
        _ => (number, 10),
    };
    let bits = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = text.contains('u') || i64::try_from(bits).is_err();
    Some(Value::known(bits, is_unsigned))
}

fn character(text: &str, unsigned_char: bool) -> Option<Value> {
    let (prefix, rest) = text.split_once('\'')?;
    let content = rest.strip_suffix('\'')?;
    let code = match content.as_bytes() {
        [b'\\', b'x' | b'u' | b'U', ..] => u32::from_str_radix(&content[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u32::from_str_radix(&content[1..], 8).ok()?,
        [b'\\', letter] => match b"abtnvfr".iter().position(|known| known == letter) {
            Some(index) => 7 + index as u32,
            None => (*letter).into(),
        },
        _ if prefix.is_empty() => content
            .bytes()
            .fold(0, |code, byte| code << 8 | u32::from(byte)),
        _ => content.chars().next()?.into(),
    };
    Some(match u8::try_from(code) {
        Ok(byte) if prefix.is_empty() && !unsigned_char => Value::signed(byte as i8),
        _ => Value::signed(code),
    })
}
