//! Estimates the share of repeated rows in constant memory.

/// Up to this many distinct rows, the counts are exact.
const MAX_SAMPLED_ROWS: usize = 1_024;

/// The rows whose hash is at most a threshold, which falls as rows arrive. A row and its repeats have one hash, so
/// they are sampled together.
pub(super) struct RowSample {
    max_hash: u64,
    /// Each hash with its number of occurrences.
    entries: Vec<(u64, u64)>,
}

/// Counts within a [`RowSample`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RepeatCounts {
    pub distinct_count: u64,
    /// Distinct rows that occur more than once.
    pub repeated_count: u64,
}

impl RowSample {
    pub fn new() -> Self {
        Self { max_hash: u64::MAX, entries: Vec::new() }
    }

    #[inline]
    pub fn add_row(&mut self, hash: u64) {
        if hash > self.max_hash {
            return;
        }
        self.entries.push((hash, 1));
        if self.entries.len() >= 2 * MAX_SAMPLED_ROWS {
            self.compact_entries();
        }
    }

    pub fn count_repeats(mut self) -> RepeatCounts {
        self.compact_entries();
        let repeated_count = self.entries.iter().filter(|(_, count)| *count > 1).count() as u64;
        RepeatCounts { distinct_count: self.entries.len() as u64, repeated_count }
    }

    fn compact_entries(&mut self) {
        self.entries.sort_unstable_by_key(|(hash, _)| *hash);
        self.entries.dedup_by(|next, kept| {
            let is_repeat = next.0 == kept.0;
            if is_repeat {
                kept.1 += next.1;
            }
            is_repeat
        });
        if self.entries.len() > MAX_SAMPLED_ROWS {
            self.entries.truncate(MAX_SAMPLED_ROWS);
            self.max_hash = self.entries[MAX_SAMPLED_ROWS - 1].0;
        }
    }
}
