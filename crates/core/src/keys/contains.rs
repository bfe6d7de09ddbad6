//! Finds expected keys inside found keys, at token boundaries.
//!
//! Each token start of a found key is tried with each length that an expected key has, so the time is linear in the
//! number of keys. An Aho-Corasick automaton would need every key of a range, which can exceed memory.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::near_miss::{Difference, NearMiss};
use super::{ExpectedSet, KeyNormalizer, KeySet, to_nfc};
use crate::text::truncate_text;

/// Bounds the number of lengths that are tried at each token.
pub const MAX_CONTAINED_KEY_BYTES: usize = 256;
/// An unpadded month, day and hour can each be one digit longer inside a range than at its bounds.
const MAX_UNPADDED_DIGITS: usize = 3;
/// A longer number after a key is a year, a date or another identifier.
const MAX_SUFFIX_DIGITS: usize = 3;
const DATE_BYTES: usize = "2024-12-01".len();
/// The first code point of the scripts that are written without spaces, such as Chinese and Japanese.
const FIRST_CJK_CHARACTER: char = '\u{2e80}';

#[derive(Debug, thiserror::Error)]
#[error("the expected key {:?} exceeds the limit of {MAX_CONTAINED_KEY_BYTES} bytes", truncate_text(.0))]
pub struct KeyTooLong(String);

/// Returns, for each found key, the indexes of the expected keys in it.
pub(super) fn find_contained_keys(expected: &ExpectedSet, found: &[&str]) -> Result<Vec<Vec<u64>>, KeyTooLong> {
    let lengths = list_key_lengths(expected)?;
    Ok(found.par_iter().map(|text| search_text(expected, &lengths, &to_nfc(text))).collect())
}

/// Returns the missing keys that an unexpected key contains with another case, punctuation or zero padding.
pub(super) fn find_near_misses<'a>(missing: &[Cow<'a, str>], unexpected: &[&'a str]) -> Vec<NearMiss<'a>> {
    let fold_all = |keys: Vec<&str>| keys.into_par_iter().map(fold_spelling).collect::<Vec<_>>();
    let (folded_missing, folded_unexpected) =
        (fold_all(missing.iter().map(AsRef::as_ref).collect()), fold_all(unexpected.to_vec()));
    let keys = KeySet::from_file_paths(folded_missing.iter().map(String::as_str).collect(), &KeyNormalizer::Exact);
    let texts: Vec<_> = folded_unexpected.iter().map(String::as_str).collect();
    let matches = find_contained_keys(&ExpectedSet::Listed(keys), &texts).unwrap_or_default();
    let mut found_by_index = vec![None; missing.len()];
    for (&found, indexes) in unexpected.iter().zip(matches) {
        for index in indexes {
            found_by_index[index as usize].get_or_insert(found);
        }
    }
    let pairs = missing.iter().zip(found_by_index).filter_map(|(expected, found)| Some((expected.clone(), found?)));
    pairs
        .map(|(expected, found)| NearMiss { difference: classify_substring(&expected, found), expected, found })
        .collect()
}

fn classify_substring(expected: &str, found: &str) -> Difference {
    let is_substring_after = |convert: fn(&str) -> String| convert(found).contains(&convert(expected));
    if !found.contains(expected) && is_substring_after(str::to_lowercase) {
        Difference::Case
    } else if is_substring_after(|text| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")) {
        Difference::Punctuation
    } else {
        Difference::NumberFormat
    }
}

/// Returns the words and numbers of `text` in lower case, without leading zeros, separated by spaces.
fn fold_spelling(text: &str) -> String {
    let characters: Vec<char> = text.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric());
    let mut folded = String::with_capacity(text.len());
    for run in runs.filter(|run| run[0].is_alphanumeric()) {
        if !folded.is_empty() {
            folded.push(' ');
        }
        let zero_count = run[..run.len() - 1].iter().take_while(|&&digit| digit == '0').count();
        folded.extend(&run[zero_count..]);
    }
    folded
}

/// Returns the byte lengths that an expected key can have, longest first.
fn list_key_lengths(expected: &ExpectedSet) -> Result<Vec<usize>, KeyTooLong> {
    let measure_key = |key: &str| match to_nfc(key).len() {
        length @ ..=MAX_CONTAINED_KEY_BYTES => Ok(length),
        _ => Err(KeyTooLong(key.to_owned())),
    };
    let lengths: BTreeSet<usize> = match expected {
        ExpectedSet::Listed(set) => set.keys().iter().map(|key| measure_key(key)).collect::<Result<_, _>>()?,
        ExpectedSet::Range(range, _) => {
            let longest = measure_key(&range.key(0))?.max(measure_key(&range.key(range.count() - 1))?);
            (1..=longest + MAX_UNPADDED_DIGITS).collect()
        }
    };
    Ok(lengths.into_iter().rev().filter(|&length| length > 0).collect())
}

/// Takes the longest key at each position, and continues after it: if `INV-12` and `INV-12-A` are both expected,
/// `INV-12-A.pdf` is evidence of the second only.
fn search_text(expected: &ExpectedSet, lengths: &[usize], text: &str) -> Vec<u64> {
    let mut indexes = Vec::new();
    let mut matched_end = 0;
    for (start, character) in text.char_indices() {
        if start < matched_end || character.is_whitespace() || !is_token_boundary(text, start) {
            continue;
        }
        let mut ends = lengths.iter().map(|length| start + length).filter(|&end| {
            is_token_boundary(text, end)
                && !is_date_field(text.as_bytes(), start, end)
                && !has_number_suffix(text.as_bytes(), start, end)
        });
        if let Some((index, end)) = ends.find_map(|end| Some((expected.position(&text[start..end])?, end))) {
            indexes.push(index);
            matched_end = end;
        }
    }
    indexes
}

/// Returns whether the number that ends `text[start..end]` has a further level: `INV-1.5` is not `INV-1`, and
/// `2024-1-5` is not `2024-1`. The separator is a point, or the one between the key's last two numbers.
fn has_number_suffix(text: &[u8], start: usize, end: usize) -> bool {
    let (key, [separator, rest @ ..]) = (&text[start..end], &text[end..]) else { return false };
    let number_length = key.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let suffix_length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_level_separator = *separator == b'.'
        || matches!(key[..key.len() - number_length], [.., b'0'..=b'9', inner @ (b'-' | b'_')] if inner == *separator);
    number_length > 0
        && is_level_separator
        && (1..=MAX_SUFFIX_DIGITS).contains(&suffix_length)
        && !rest.get(suffix_length).is_some_and(u8::is_ascii_alphabetic)
        && !is_date_field(text, end + 1, end + 1 + suffix_length)
}

/// Returns whether `text[start..end]` is one number of a date: the `12` of `2024-12-01` is not invoice 12.
fn is_date_field(text: &[u8], start: usize, end: usize) -> bool {
    let has_digit_at = |index: usize| text.get(index).is_some_and(u8::is_ascii_digit);
    let is_date_at = |offset: usize| {
        text[offset..].first_chunk().is_some_and(is_date)
            && !offset.checked_sub(1).is_some_and(has_digit_at)
            && !has_digit_at(offset + DATE_BYTES)
    };
    (start..end).all(has_digit_at) && (end.saturating_sub(DATE_BYTES)..=start).any(is_date_at)
}

/// Tests the shape only: `2024-12-01`, `01.12.2024`.
fn is_date(text: &[u8; DATE_BYTES]) -> bool {
    let (year, first, second) = match *text {
        [_, _, _, _, first @ (b'-' | b'.' | b'_'), _, _, second, _, _] => (&text[..4], first, second),
        [_, _, first @ (b'-' | b'.' | b'_'), _, _, second, ..] => (&text[6..], first, second),
        _ => return false,
    };
    first == second
        && matches!(year, [b'1', b'9', ..] | [b'2', b'0', ..])
        && text.iter().filter(|byte| byte.is_ascii_digit()).count() == DATE_BYTES - 2
}

fn is_token_boundary(text: &str, offset: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(offset) else { return false };
    match (before.chars().next_back(), after.chars().next()) {
        (Some(a), Some(b)) if a.is_alphanumeric() && b.is_alphanumeric() => {
            (a >= FIRST_CJK_CHARACTER) != (b >= FIRST_CJK_CHARACTER)
        }
        _ => true,
    }
}
