//! Numbers as names write them: in ASCII or full-width digits, or in Chinese numerals.

use super::TokenKind;

/// The number of digits that always fits an `i64`.
pub const MAX_DIGITS: usize = 18;
const HAN_DIGITS: &str = "一二三四五六七八九";

pub(super) fn parse_digit(character: char) -> Option<u8> {
    match character {
        '0'..='9' => Some(character as u8 - b'0'),
        '０'..='９' => Some((character as u32 - '０' as u32) as u8),
        _ => None,
    }
}

/// The number that `text` starts with, and its length in bytes. `previous_word` directly precedes it.
pub(super) fn parse_number(text: &str, previous_word: &str) -> Option<(TokenKind, usize)> {
    if text.starts_with(|character: char| character.is_ascii_alphabetic()) {
        return None;
    }
    let (mut value, mut digits, mut length) = (0_i64, 0, 0);
    for (digit, bytes) in text.chars().map_while(|character| Some((parse_digit(character)?, character.len_utf8()))) {
        (value, digits, length) = (value.wrapping_mul(10).wrapping_add(digit.into()), digits + 1, length + bytes);
    }
    match (digits, previous_word) {
        (0, _) => parse_han_number(text, previous_word),
        // `Q32024` is a quarter and its year.
        (5, "q" | "h") if matches!(value / 100 % 100, 19 | 20) => {
            Some((TokenKind::Number { value: value / 10_000, digits: 1 }, length / 5))
        }
        (..=MAX_DIGITS, _) => Some((TokenKind::Number { value, digits: digits as u8 }, length)),
        _ => Some((TokenKind::Opaque, length)),
    }
}

/// From 1 to 99. The same characters begin many words, so they count only after 第 or before a unit of time.
fn parse_han_number(text: &str, previous_word: &str) -> Option<(TokenKind, usize)> {
    let rest = text.trim_start_matches(|character: char| {
        !character.is_ascii() && (character == '十' || HAN_DIGITS.contains(character))
    });
    let numeral = Some(&text[..text.len() - rest.len()]).filter(|numeral| !numeral.is_empty())?;
    let parse_han_digit = |sign: &str| {
        (1_i64..).zip(HAN_DIGITS.chars()).find(|(_, digit)| sign.chars().eq([*digit])).map(|(value, _)| value)
    };
    let value = match numeral.split_once('十') {
        Some((tens, ones)) => {
            10 * if tens.is_empty() { 1 } else { parse_han_digit(tens)? }
                + if ones.is_empty() { 0 } else { parse_han_digit(ones)? }
        }
        None => parse_han_digit(numeral)?,
    };
    let is_number = previous_word == "第" || rest.starts_with(['月', '日', '季']);
    is_number.then_some((TokenKind::Number { value, digits: value.ilog10() as u8 + 1 }, numeral.len()))
}
