//! Removes case and accents from words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::numerals::parse_digit;

pub(super) fn fold_word(folded: &mut String, word: &str) {
    word.nfc().for_each(|character| fold_into(folded, character));
}

/// Lower case, without accents. Scripts past Cyrillic keep their marks, which distinguish words.
pub(super) fn fold_into(folded: &mut String, character: char) {
    match character {
        '０'..='９' => folded.extend(parse_digit(character).map(|digit| char::from(b'0' + digit))),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        ..'\u{530}' => decompose_canonical(character, |base| {
            if !is_combining_mark(base) {
                folded.extend(base.to_lowercase());
            }
        }),
        _ => folded.extend(character.to_lowercase()),
    }
}
