//! Splits a path into numbers and words, without case, accents or separators.

use unicode_normalization::char::is_combining_mark;

use super::folding::fold_word;
use super::months::measure_month_suffix;
use super::numerals::{parse_digit, parse_number};
use super::words::UNSPACED_UNITS;
use super::{ParsedFilename, TokenSet};

/// The separator of a token that follows `,`, `+` or `&`.
pub(super) const LIST_SEPARATOR: u8 = b',';
const MIN_HASH_LENGTH: usize = 7;
const UUID_SHAPE: &[u8] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// The separator before it: 0 for none, `/` for a new path segment, `,` for a list, `*` for several others.
    pub separator: u8,
    /// Its bytes in the path.
    pub source_range: (u32, u32),
    pub(super) folded_range: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Number {
        value: i64,
        digits: u8,
    },
    Word,
    /// A hash, a UUID or a number that is too long to count with.
    Opaque,
}

impl Token {
    pub(super) fn count_digits(self) -> u8 {
        if let TokenKind::Number { digits, .. } = self.kind { digits } else { 0 }
    }
}

impl ParsedFilename {
    pub(super) fn tokenize(&mut self, text: &str) {
        self.tokens.clear();
        self.folded.clear();
        // ASCII text is folded all at once, since its tokens keep their offsets.
        let is_ascii = text.is_ascii();
        if is_ascii {
            self.folded.push_str(text);
            self.folded.make_ascii_lowercase();
        }
        let (mut offset, mut separator) = (0, b'/');
        while let Some(character) = text[offset..].chars().next() {
            if !character.is_alphanumeric() {
                separator = combine_separators(separator, character);
                offset += character.len_utf8();
                continue;
            }
            let (kind, length) = self.measure_token(&text[offset..], separator == 0);
            let source_range = (offset as u32, (offset + length) as u32);
            let folded_range = if is_ascii { source_range } else { self.append_folded(&text[offset..offset + length]) };
            self.tokens.push(Token { kind, separator, source_range, folded_range });
            (offset, separator) = (offset + length, 0);
        }
        self.merge_excess_tokens();
    }

    fn append_folded(&mut self, word: &str) -> (u32, u32) {
        let start = self.folded.len();
        fold_word(&mut self.folded, word);
        (start as u32, self.folded.len() as u32)
    }

    /// Returns the kind and the byte length of the token that starts `text`.
    fn measure_token(&self, text: &str, is_adjacent: bool) -> (TokenKind, usize) {
        if !is_adjacent && let Some(length) = measure_opaque_token(text.as_bytes()) {
            return (TokenKind::Opaque, length);
        }
        let previous_word = if is_adjacent { self.get_text(self.tokens.len() - 1) } else { "" };
        parse_number(text, previous_word).unwrap_or_else(|| (TokenKind::Word, measure_word(text, is_adjacent)))
    }

    /// A [`TokenSet`] is one integer, so the start of a very deep path becomes a single word.
    fn merge_excess_tokens(&mut self) {
        let excess = self.tokens.len().saturating_sub(TokenSet::CAPACITY);
        if excess > 0 {
            let last = self.tokens[excess];
            self.tokens.drain(..excess);
            self.tokens[0] = Token {
                kind: TokenKind::Word,
                separator: b'/',
                source_range: (0, last.source_range.1),
                folded_range: (0, last.folded_range.1),
            };
        }
    }
}

fn combine_separators(previous: u8, character: char) -> u8 {
    match (previous, character) {
        (b'/', _) | (_, '/') => b'/',
        (LIST_SEPARATOR, _) | (_, ',' | '+' | '&') => LIST_SEPARATOR,
        (0, _) if character.is_ascii_graphic() => character as u8,
        (0, _) => b' ',
        _ => b'*',
    }
}

/// A word ends at a digit, at a separator, or where a capital letter starts the next word.
fn measure_word(text: &str, is_adjacent: bool) -> usize {
    if !text.as_bytes()[0].is_ascii()
        && (is_adjacent || text.starts_with('第'))
        && let Some(unit) = UNSPACED_UNITS.iter().find(|unit| text.starts_with(**unit))
    {
        return unit.len();
    }
    let mut follows_lowercase = false;
    let ends_word = |character: char| {
        let starts_next_word = follows_lowercase && character.is_uppercase();
        follows_lowercase = character.is_lowercase();
        starts_next_word || !is_word_character(character)
    };
    let length = text.find(ends_word).unwrap_or(text.len());
    if text[length..].starts_with(|next: char| next.is_ascii_digit()) {
        return length - measure_month_suffix(&text[..length]).unwrap_or(0);
    }
    length
}

fn is_word_character(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphabetic();
    }
    parse_digit(character).is_none() && (character.is_alphanumeric() || is_combining_mark(character))
}

/// Returns the length of the UUID or hexadecimal hash that starts `text`.
fn measure_opaque_token(text: &[u8]) -> Option<usize> {
    if !text.get(MIN_HASH_LENGTH - 1)?.is_ascii_hexdigit() {
        return None;
    }
    let hex = &text[..text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()];
    if hex.len() < MIN_HASH_LENGTH || text.get(hex.len()).is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let matches_shape =
        |(byte, shape): (&u8, &u8)| if *shape == b'-' { byte == shape } else { byte.is_ascii_hexdigit() };
    if text.len() >= UUID_SHAPE.len() && text.iter().zip(UUID_SHAPE).all(matches_shape) {
        return Some(UUID_SHAPE.len());
    }
    let runs = || hex.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    // `01dec2024` consists of hexadecimal digits too.
    let is_date_part = |run: &[u8]| {
        run.eq_ignore_ascii_case(b"feb")
            || run.eq_ignore_ascii_case(b"dec")
            || (run.len() == 8 && run.starts_with(b"20"))
    };
    let is_hash = match runs().count() {
        ..3 => false,
        3 => !runs().any(is_date_part),
        4.. => true,
    };
    is_hash.then_some(hex.len())
}
