//! Hints that a missing key was found under another spelling. A hint never counts as a match.
//!
//! Keys are joined by the hashes of their folded forms, in linear time. Only short lists are also compared pairwise,
//! for typos.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use rayon::prelude::*;

use super::KeyNormalizer;

/// Pairs of keys that are compared for typos: about a millisecond of work.
const MAX_TYPO_PAIRS: usize = 2_500;
/// Byte lengths of keys that are compared for typos. Shorter keys all resemble each other, and the edit distance is
/// quadratic in the length.
const TYPO_KEY_LENGTHS: RangeInclusive<usize> = 5..=200;
const MAX_EXTENSION_LENGTH: usize = 7;

#[derive(Debug, PartialEq)]
pub struct NearMiss<'a> {
    pub expected: Cow<'a, str>,
    pub found: &'a str,
    pub difference: Difference,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    PathSpelling,
    Case,
    Punctuation,
    NumberFormat,
    Fragment,
    Extension,
    Directory,
    Typo,
}

impl Difference {
    /// The value of `differs_by` in a result.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PathSpelling => "path spelling",
            Self::Case => "case",
            Self::Punctuation => "punctuation",
            Self::NumberFormat => "number format",
            Self::Fragment => "fragment",
            Self::Extension => "extension",
            Self::Directory => "folder",
            Self::Typo => "one letter",
        }
    }

    fn classify(a: &str, b: &str) -> Self {
        let paths = KeyNormalizer::Path(Vec::new());
        let remove_punctuation = |key: &str| key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        if paths.normalize(a) == paths.normalize(b) {
            Self::PathSpelling
        } else if a.to_lowercase() == b.to_lowercase() {
            Self::Case
        } else if remove_punctuation(a) == remove_punctuation(b) {
            Self::Punctuation
        } else if have_same_folded_form(a.trim_end_matches(".0"), b.trim_end_matches(".0")) {
            Self::NumberFormat
        } else if have_same_stem(a, b) {
            if get_fragment(a).xor(get_fragment(b)).is_some() { Self::Fragment } else { Self::Extension }
        } else if is_path_suffix(a, b) {
            Self::Directory
        } else {
            Self::Typo
        }
    }
}

/// Hashes of the folded forms of a key. A collision can only lose a hint, because each hint is confirmed.
struct KeyHashes {
    stem: u64,
    file_stem: u64,
}

/// Returns at most one hint for each missing key, in the order of `missing`.
pub(super) fn find_near_misses<'a>(missing: &[Cow<'a, str>], unexpected: &[&'a str]) -> Vec<NearMiss<'a>> {
    if missing.is_empty() {
        return Vec::new();
    }
    let (missing_hashes, unexpected_hashes) = (hash_keys(missing), hash_keys(unexpected));
    let (by_stem, by_file_stem) = rayon::join(
        || join_hashes(&missing_hashes, &unexpected_hashes, |hashes| hashes.stem),
        || join_hashes(&missing_hashes, &unexpected_hashes, |hashes| hashes.file_stem),
    );
    let is_short = missing.len().saturating_mul(unexpected.len()) <= MAX_TYPO_PAIRS;
    let pairwise_candidates = if is_short { unexpected } else { &[] };
    let find_hint = |(index, key): (usize, &Cow<'a, str>)| {
        let get_candidate = |joined: &[Option<u32>]| Some(unexpected[joined[index]? as usize]);
        let found = get_candidate(&by_stem)
            .filter(|found| have_same_stem(key, found))
            .or_else(|| get_candidate(&by_file_stem).filter(|found| is_path_suffix(key, found)))
            .or_else(|| search_pairwise(key, pairwise_candidates))?;
        Some(NearMiss { expected: key.clone(), found, difference: Difference::classify(key, found) })
    };
    missing.par_iter().enumerate().filter_map(find_hint).collect()
}

fn search_pairwise<'a>(key: &str, candidates: &[&'a str]) -> Option<&'a str> {
    candidates.iter().copied().find(|candidate| is_path_suffix(key, candidate) || is_typo(key, candidate))
}

/// Returns, for each of `left`, the index of the first of `right` with the same hash. The loops do nothing else, so
/// that their cache misses overlap.
fn join_hashes(left: &[KeyHashes], right: &[KeyHashes], select: impl Fn(&KeyHashes) -> u64) -> Vec<Option<u32>> {
    let indexes: HashMap<u64, u32> =
        right.iter().enumerate().rev().map(|(index, hashes)| (select(hashes), index as u32)).collect();
    left.iter().map(|hashes| indexes.get(&select(hashes)).copied()).collect()
}

fn hash_keys(keys: &[impl AsRef<str> + Sync]) -> Vec<KeyHashes> {
    keys.par_iter().map(|key| hash_key(key.as_ref())).collect()
}

fn hash_key(key: &str) -> KeyHashes {
    let stem = hash_folded_form(get_stem(key));
    let file_name = get_file_name(key);
    let file_stem = if file_name.len() == key.len() { stem } else { hash_folded_form(get_stem(file_name)) };
    KeyHashes { stem, file_stem }
}

fn hash_folded_form(key: &str) -> u64 {
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let mut hash = 0_u64;
    visit_folded_form(key, |character| hash = hash.wrapping_mul(FNV_PRIME).wrapping_add(character.into()));
    hash
}

/// Visits the letters and digits of a key, without case, punctuation or leading zeros.
fn visit_folded_form(key: &str, mut visit: impl FnMut(char)) {
    let (mut is_in_number, mut is_significant) = (false, false);
    for character in key.chars() {
        if character.is_ascii_digit() {
            if !is_in_number {
                // Distinguishes 1-11 from 11-1.
                visit('#');
            }
            is_significant = character != '0' || (is_in_number && is_significant);
            if is_significant {
                visit(character);
            }
        } else if character.is_ascii_alphabetic() {
            visit(character.to_ascii_lowercase());
        } else if character.is_alphanumeric() {
            character.to_lowercase().for_each(&mut visit);
        }
        is_in_number = character.is_ascii_digit();
    }
}

fn have_same_folded_form(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|key| {
        let mut folded = String::with_capacity(key.len());
        visit_folded_form(key, |character| folded.push(character));
        folded
    });
    a == b && !a.is_empty()
}

fn get_file_name(key: &str) -> &str {
    memchr::memrchr2(b'/', b'\\', key.as_bytes()).map_or(key, |separator| &key[separator + 1..])
}

/// The text after an extension that points into the file: `a.md#p2`, `a.rs:12`, `a.pdf?page=3`.
fn get_fragment(key: &str) -> Option<&str> {
    let (_, suffix) = key.rsplit_once('.')?;
    Some(&suffix[suffix.find(['#', ':', '?'])?..])
}

/// The key without its extension and fragment, or without the `.0` that a data frame appends to an integer.
fn get_stem(key: &str) -> &str {
    let path = get_fragment(key).and_then(|fragment| key.strip_suffix(fragment)).unwrap_or(key);
    match path.rsplit_once('.') {
        Some((stem, suffix)) if suffix == "0" || is_extension(suffix) => stem,
        _ => key,
    }
}

fn is_extension(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.len() <= MAX_EXTENSION_LENGTH
        && text.chars().all(char::is_alphanumeric)
}

/// Two different fragments of one file are different keys.
fn have_same_stem(a: &str, b: &str) -> bool {
    have_same_folded_form(get_stem(a), get_stem(b))
        && get_fragment(a).zip(get_fragment(b)).is_none_or(|(a, b)| have_same_folded_form(a, b))
}

/// True for `docs/a.md` and `a.md`, and false for `acme/a.md` and `globex/a.md`.
fn is_path_suffix(a: &str, b: &str) -> bool {
    a.rsplit(['/', '\\']).zip(b.rsplit(['/', '\\'])).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// Keys with different digits are different keys, whatever their edit distance.
fn is_typo(a: &str, b: &str) -> bool {
    let has_typo_length = |key: &str| {
        TYPO_KEY_LENGTHS.contains(&get_stem(get_file_name(key)).len()) && TYPO_KEY_LENGTHS.contains(&key.len())
    };
    has_typo_length(a)
        && has_typo_length(b)
        && a.matches(char::is_numeric).eq(b.matches(char::is_numeric))
        && strsim::osa_distance(a, b) == 1
}
