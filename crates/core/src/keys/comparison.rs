//! Compares an expected set with the found keys. The cost depends on the keys given, never on the length of a range.

use std::borrow::Cow;

use rayon::prelude::*;

use super::contains::{self, KeyTooLong};
use super::near_miss::{NearMiss, find_near_misses};
use super::{KeyNormalizer, KeyRange, KeySet, trim_key};
use crate::interval::{Interval, IntervalSet};

/// How many missing keys of a range are searched for near misses, beyond the number of unexpected keys.
const MAX_EXTRA_NEAR_MISS_CANDIDATES: usize = 10_000;

pub enum ExpectedSet<'a> {
    Listed(KeySet<'a>),
    /// The bounds of the range are normalized.
    Range(&'a KeyRange, &'a KeyNormalizer),
}

/// Only [`ExpectedSet`] constructs one, so each expected key is either matched or missing.
pub struct SetComparison<'a> {
    expected: &'a ExpectedSet<'a>,
    /// Indexes into the expected set.
    missing: IntervalSet,
    unexpected: Vec<&'a str>,
    is_substring_match: bool,
}

impl<'a> ExpectedSet<'a> {
    /// Matches each found key with the expected key that it equals.
    ///
    /// ```
    /// use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeySet};
    ///
    /// let expected = ExpectedSet::Listed(KeySet::new(vec!["a", "b"], &KeyNormalizer::Exact));
    /// let comparison = expected.compare(&["a", "c"]);
    /// assert_eq!((comparison.matched_count(), comparison.unexpected()), (1, &["c"][..]));
    /// ```
    pub fn compare(&'a self, found: &[&'a str]) -> SetComparison<'a> {
        let mut comparison = self.compare_file_paths(found);
        comparison.merge_unexpected_keys();
        comparison
    }

    /// Like [`Self::compare`], for the paths of distinct files: unexpected paths are neither trimmed nor merged.
    pub fn compare_file_paths(&'a self, found: &[&'a str]) -> SetComparison<'a> {
        let (missing, mut unexpected) = match self {
            Self::Listed(set) => {
                let positions = set.find_positions(found);
                (
                    self.find_missing(positions.iter().flatten().map(|&index| index.into())),
                    select_unmatched(found, &positions),
                )
            }
            Self::Range(..) => {
                let positions: Vec<_> = found.par_iter().map(|key| self.position(key)).collect();
                (self.find_missing(positions.iter().flatten().copied()), select_unmatched(found, &positions))
            }
        };
        unexpected.par_sort_unstable();
        SetComparison { expected: self, missing, unexpected, is_substring_match: false }
    }

    /// Matches each found key with the expected keys that it contains at token boundaries.
    ///
    /// # Errors
    /// If an expected key is too long to search for.
    pub fn compare_substrings(&'a self, found: &[&'a str]) -> Result<SetComparison<'a>, KeyTooLong> {
        let matches = contains::find_contained_keys(self, found)?;
        let missing = self.find_missing(matches.iter().flatten().copied());
        let unmatched = found.iter().zip(&matches).filter(|(_, indexes)| indexes.is_empty());
        let mut unexpected: Vec<_> = unmatched.map(|(&key, _)| key).collect();
        unexpected.par_sort_unstable();
        let mut comparison = SetComparison { expected: self, missing, unexpected, is_substring_match: true };
        comparison.merge_unexpected_keys();
        Ok(comparison)
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Listed(set) => set.keys().len() as u64,
            Self::Range(range, _) => range.count(),
        }
    }

    pub fn position(&self, key: &str) -> Option<u64> {
        match self {
            Self::Listed(set) => set.position(key).map(|index| index as u64),
            Self::Range(range, normalizer) => range.position(&normalizer.normalize(trim_key(key)?)),
        }
    }

    /// The key at `index`, which is below [`Self::count`].
    pub fn key(&self, index: u64) -> Cow<'a, str> {
        match self {
            Self::Listed(set) => set.keys()[index as usize].into(),
            Self::Range(range, _) => range.key(index).into(),
        }
    }

    /// The keys that were declared more than once, with their counts.
    pub fn duplicates(&self) -> &[(&'a str, u64)] {
        match self {
            Self::Listed(set) => set.duplicates(),
            Self::Range(..) => &[],
        }
    }

    fn normalizer(&self) -> &'a KeyNormalizer {
        match self {
            Self::Listed(set) => set.normalizer(),
            Self::Range(_, normalizer) => normalizer,
        }
    }

    fn find_missing(&self, matched_indexes: impl Iterator<Item = u64>) -> IntervalSet {
        match self {
            Self::Listed(set) => {
                let mut is_matched = vec![false; set.keys().len()];
                for index in matched_indexes {
                    is_matched[index as usize] = true;
                }
                let missing = (0..).zip(is_matched).filter(|(_, is_matched)| !is_matched);
                missing.map(|(index, _)| Interval::from_point(index)).collect()
            }
            Self::Range(range, _) => {
                let mut matched: Vec<_> = matched_indexes.map(u64::cast_signed).collect();
                matched.par_sort_unstable();
                let all = IntervalSet::from_iter([Interval::new(0, (range.count() - 1).cast_signed())]);
                all.subtract(&matched.into_iter().map(Interval::from_point).collect())
            }
        }
    }
}

impl<'a> SetComparison<'a> {
    pub fn required_count(&self) -> u64 {
        self.expected.count()
    }

    pub fn matched_count(&self) -> u64 {
        self.required_count() - self.missing_count()
    }

    pub fn missing_count(&self) -> u64 {
        self.missing.count()
    }

    /// The missing keys in declared order, without the first `offset`.
    pub fn missing_from(&self, offset: u64) -> impl Iterator<Item = Cow<'a, str>> {
        self.missing.iter_from_offset(offset).map(|index| self.expected.key(index.cast_unsigned()))
    }

    /// Sorted and distinct.
    pub fn unexpected(&self) -> &[&'a str] {
        &self.unexpected
    }

    pub fn find_near_misses(&self) -> Vec<NearMiss<'a>> {
        if self.unexpected.is_empty() {
            return Vec::new();
        }
        let candidate_count = match self.expected {
            ExpectedSet::Listed(set) => set.keys().len(),
            ExpectedSet::Range(..) => self.unexpected.len() + MAX_EXTRA_NEAR_MISS_CANDIDATES,
        };
        let missing: Vec<_> = self.missing_from(0).take(candidate_count).collect();
        if self.is_substring_match {
            contains::find_near_misses(&missing, &self.unexpected)
        } else {
            find_near_misses(&missing, &self.unexpected)
        }
    }

    fn merge_unexpected_keys(&mut self) {
        let keys = std::mem::take(&mut self.unexpected);
        self.unexpected = KeySet::new(keys, self.expected.normalizer()).keys().to_vec();
        // Trimming can change the order.
        self.unexpected.par_sort_unstable();
    }
}

fn select_unmatched<'a, Index>(keys: &[&'a str], positions: &[Option<Index>]) -> Vec<&'a str> {
    keys.iter().zip(positions).filter(|(_, position)| position.is_none()).map(|(&key, _)| key).collect()
}
