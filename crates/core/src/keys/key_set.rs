//! An ordered set of distinct keys.

use std::hash::BuildHasher;

use rayon::prelude::*;

use super::{KeyNormalizer, trim_key};

/// Keys whose candidate matches are fetched together, so that the memory reads overlap.
const LOOKUP_BATCH_SIZE: usize = 256;

/// Distinct keys in their declared order, each as it was first written.
///
/// Long lists are joined by merging their sorted hashes. A hash table makes three dependent memory reads for each
/// key, and takes about four times as long for a million keys.
pub struct KeySet<'a> {
    keys: Vec<&'a str>,
    /// Sorted.
    entries: Vec<HashEntry>,
    duplicates: Vec<(&'a str, u64)>,
    hasher: foldhash::fast::RandomState,
    normalizer: &'a KeyNormalizer,
}

/// 32 bits of a key's hash, followed by the key's index. Equal hashes are always confirmed by comparing the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HashEntry(u64);

impl HashEntry {
    fn new(hash: u32, index: usize) -> Self {
        Self((u64::from(hash) << 32) + index as u64)
    }

    fn hash(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

impl<'a> KeySet<'a> {
    /// Trims the keys, drops blank ones and merges equal ones.
    pub fn new(keys: Vec<&'a str>, normalizer: &'a KeyNormalizer) -> Self {
        Self::with_distinct_files(keys, normalizer, |_, _| false)
    }

    /// Like [`Self::new`], but two spellings of one key both stay, untrimmed, if `are_distinct_files` says that they
    /// name two files.
    pub fn with_distinct_files(
        mut keys: Vec<&'a str>,
        normalizer: &'a KeyNormalizer,
        are_distinct_files: impl Fn(&str, &str) -> bool,
    ) -> Self {
        keys.retain(|key| trim_key(key).is_some());
        let mut set = Self::from_file_paths(keys, normalizer);
        set.merge_equal_keys(are_distinct_files);
        set
    }

    /// Keeps every path as it is written. Paths that differ only by outer whitespace, Unicode form or a backslash are
    /// different files, and so different keys.
    pub fn from_file_paths(keys: Vec<&'a str>, normalizer: &'a KeyNormalizer) -> Self {
        let mut set =
            Self { keys, entries: Vec::new(), duplicates: Vec::new(), hasher: Default::default(), normalizer };
        set.entries = set.build_entries(&set.keys);
        set
    }

    pub fn keys(&self) -> &[&'a str] {
        &self.keys
    }

    pub fn normalizer(&self) -> &'a KeyNormalizer {
        self.normalizer
    }

    /// The keys that were declared more than once, in order, with their counts.
    pub fn duplicates(&self) -> &[(&'a str, u64)] {
        &self.duplicates
    }

    /// Returns the index of the key that equals `key` after trimming and normalization. If several files do, only the
    /// one that `key` spells literally matches.
    pub fn position(&self, key: &str) -> Option<usize> {
        let hash = self.hash_key(key);
        let entries = &self.entries[self.entries.partition_point(|entry| entry.hash() < hash)..];
        let indexes = entries.iter().take_while(|entry| entry.hash() == hash).map(|entry| entry.index());
        let mut candidates = indexes.filter(|&index| self.are_equal(self.keys[index], key)).peekable();
        let first = candidates.next()?;
        if candidates.peek().is_none() {
            return Some(first);
        }
        let literal = self.normalizer.normalize_literally(key);
        std::iter::once(first)
            .chain(candidates)
            .find(|&index| self.normalizer.normalize_literally(self.keys[index]) == literal)
    }

    /// [`Self::position`] for each of many keys.
    pub fn find_positions(&self, keys: &[&str]) -> Vec<Option<u32>> {
        let mut positions = self.join_by_hash(keys);
        let batches = positions.par_chunks_mut(LOOKUP_BATCH_SIZE).zip(keys.par_chunks(LOOKUP_BATCH_SIZE));
        batches.for_each(|(positions, keys)| self.confirm_positions(positions, keys));
        positions
    }

    /// Returns, for each key, the index of the first key of the set that has its hash.
    fn join_by_hash(&self, keys: &[&str]) -> Vec<Option<u32>> {
        let mut positions = vec![None; keys.len()];
        let mut own_entries = self.entries.iter().peekable();
        for entry in self.build_entries(keys) {
            while own_entries.next_if(|own| own.hash() < entry.hash()).is_some() {}
            if let Some(own) = own_entries.peek().filter(|own| own.hash() == entry.hash()) {
                positions[entry.index()] = Some(own.index() as u32);
            }
        }
        positions
    }

    fn confirm_positions(&self, positions: &mut [Option<u32>], keys: &[&str]) {
        let candidates: Vec<_> = positions.iter().map(|index| index.map(|index| self.keys[index as usize])).collect();
        for ((position, &key), candidate) in positions.iter_mut().zip(keys).zip(candidates) {
            if candidate.is_some_and(|candidate| candidate != key) {
                *position = self.position(key).map(|index| index as u32);
            }
        }
    }

    fn merge_equal_keys(&mut self, are_distinct_files: impl Fn(&str, &str) -> bool) {
        // 0 for a key that is merged into an earlier one.
        let mut counts = vec![1_u32; self.keys.len()];
        let mut is_verbatim = vec![false; self.keys.len()];
        let mut retained: Vec<usize> = Vec::new();
        for collisions in self.entries.chunk_by(|a, b| a.hash() == b.hash()).filter(|chunk| chunk.len() > 1) {
            retained.clear();
            'keys: for index in collisions.iter().map(|entry| entry.index()) {
                let key = self.keys[index];
                for &earlier in retained.iter().filter(|&&earlier| self.are_equal(self.keys[earlier], key)) {
                    if self.keys[earlier] == key || !are_distinct_files(self.keys[earlier], key) {
                        counts[earlier] += 1;
                        counts[index] = 0;
                        continue 'keys;
                    }
                    (is_verbatim[earlier], is_verbatim[index]) = (true, true);
                }
                retained.push(index);
            }
        }
        for (index, key) in self.keys.iter_mut().enumerate() {
            if !is_verbatim[index] {
                *key = trim_key(key).unwrap_or(key);
            }
            if counts[index] > 1 {
                self.duplicates.push((key, counts[index].into()));
            }
        }
        if !self.duplicates.is_empty() {
            let mut counts = counts.into_iter();
            self.keys.retain(|_| counts.next() != Some(0));
            self.entries = self.build_entries(&self.keys);
        }
    }

    fn build_entries(&self, keys: &[&str]) -> Vec<HashEntry> {
        let mut entries: Vec<_> =
            keys.par_iter().enumerate().map(|(index, key)| HashEntry::new(self.hash_key(key), index)).collect();
        entries.par_sort_unstable();
        entries
    }

    fn hash_key(&self, key: &str) -> u32 {
        self.hasher.hash_one(self.normalizer.normalize(trim_key(key).unwrap_or(key))) as u32
    }

    fn are_equal(&self, a: &str, b: &str) -> bool {
        let normalize = |key| self.normalizer.normalize(trim_key(key).unwrap_or(key));
        a == b || normalize(a) == normalize(b)
    }
}
