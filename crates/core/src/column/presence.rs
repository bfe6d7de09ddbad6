//! The days, hours or numbers that occur in each series, as a sparse bitmap.
//!
//! Rows arrive in any order, so an interval set would need a search for each row. A block of 64 values costs one hash
//! lookup, and merging two parts finds their common values with one `&`.

use foldhash::HashMap;

const BLOCK_SIZE: i64 = u64::BITS as i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SeriesId {
    pub group: u32,
    /// For numbers, the index of their prefix and suffix. For dates, [`DAYS`] or [`HOURS`].
    pub template: u32,
}

pub(super) const DAYS: u32 = 0;
pub(super) const HOURS: u32 = 1;

#[derive(Default)]
pub(super) struct Presence {
    blocks: HashMap<(SeriesId, i64), u64>,
    /// For each value that [`Self::insert_counted`] received more than once, the occurrences after the first.
    repeats: HashMap<(SeriesId, i64), u64>,
}

impl Presence {
    /// Returns whether the value is new.
    #[inline]
    pub fn insert(&mut self, series: SeriesId, value: i64) -> bool {
        let block = self.blocks.entry((series, value.div_euclid(BLOCK_SIZE))).or_default();
        let bit = 1 << value.rem_euclid(BLOCK_SIZE);
        let is_new = *block & bit == 0;
        *block |= bit;
        is_new
    }

    pub fn insert_counted(&mut self, series: SeriesId, value: i64) {
        if !self.insert(series, value) {
            *self.repeats.entry((series, value)).or_default() += 1;
        }
    }

    /// Adds the values of `other`, whose ids `map_id` translates.
    pub fn merge(&mut self, other: Self, counts_repeats: bool, map_id: impl Fn(SeriesId) -> SeriesId) {
        for ((series, block_index), bits) in other.blocks {
            let series = map_id(series);
            let block = self.blocks.entry((series, block_index)).or_default();
            if counts_repeats {
                for value in iterate_block(block_index, *block & bits) {
                    *self.repeats.entry((series, value)).or_default() += 1;
                }
            }
            *block |= bits;
        }
        for ((series, value), count) in other.repeats {
            *self.repeats.entry((map_id(series), value)).or_default() += count;
        }
    }

    /// The number of hash table entries, which determines the memory in use.
    pub fn entry_count(&self) -> usize {
        self.blocks.len() + self.repeats.len()
    }

    /// Returns the values of each series, ordered by id.
    pub fn list_series(&self) -> Vec<SeriesValues> {
        let mut blocks: Vec<_> = self.blocks.iter().map(|(&(series, index), &bits)| (series, index, bits)).collect();
        blocks.sort_unstable();
        let to_values = |blocks: &[(SeriesId, i64, u64)]| SeriesValues {
            id: blocks[0].0,
            blocks: blocks.iter().map(|&(_, index, bits)| (index, bits)).collect(),
        };
        blocks.chunk_by(|a, b| a.0 == b.0).map(to_values).collect()
    }

    /// Returns each repeated value with its total number of occurrences.
    pub fn iterate_repeats(&self) -> impl Iterator<Item = (SeriesId, i64, u64)> {
        self.repeats.iter().map(|(&(series, value), count)| (series, value, count + 1))
    }
}

pub(super) struct SeriesValues {
    pub id: SeriesId,
    blocks: Vec<(i64, u64)>,
}

impl SeriesValues {
    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.blocks.iter().flat_map(|&(index, bits)| iterate_block(index, bits))
    }
}

fn iterate_block(block_index: i64, mut bits: u64) -> impl Iterator<Item = i64> {
    std::iter::from_fn(move || {
        let offset = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(block_index * BLOCK_SIZE + i64::from(offset))
    })
}
