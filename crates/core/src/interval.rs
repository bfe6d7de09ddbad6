//! Sets of integers stored as intervals, so that cost depends on the number of intervals and not on their length.

/// From `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub first: i64,
    pub last: i64,
}

/// Sorted intervals, none of which is empty, overlaps another or is adjacent to it.
///
/// ```
/// use assurance_core::interval::{Interval, IntervalSet};
///
/// let file = IntervalSet::from_iter([Interval::new(1, 100)]);
/// let read = IntervalSet::from_iter([Interval::new(81, 100), Interval::new(1, 20)]);
/// assert_eq!(file.subtract(&read).intervals(), [Interval::new(21, 80)]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IntervalSet(Vec<Interval>);

impl Interval {
    pub const fn new(first: i64, last: i64) -> Self {
        Self { first, last }
    }

    pub const fn from_point(number: i64) -> Self {
        Self::new(number, number)
    }

    /// Zero when `last` is before `first`.
    pub fn count(self) -> u64 {
        if self.last < self.first { 0 } else { self.last.abs_diff(self.first).saturating_add(1) }
    }

    /// The smallest interval that contains both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.first.min(other.first), self.last.max(other.last))
    }

    /// The result may be empty.
    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.first.max(other.first), self.last.min(other.last))
    }

    pub fn contains(self, number: i64) -> bool {
        (self.first..=self.last).contains(&number)
    }
}

impl FromIterator<Interval> for IntervalSet {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut intervals: Vec<_> = intervals.into_iter().filter(|interval| interval.count() > 0).collect();
        intervals.sort_unstable();
        intervals.dedup_by(|next, kept| {
            let is_adjacent = next.first <= kept.last.saturating_add(1);
            if is_adjacent {
                kept.last = kept.last.max(next.last);
            }
            is_adjacent
        });
        Self(intervals)
    }
}

impl IntervalSet {
    pub fn intervals(&self) -> &[Interval] {
        &self.0
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|interval| interval.count()).sum()
    }

    pub fn contains(&self, number: i64) -> bool {
        let candidate = self.0.partition_point(|interval| interval.last < number);
        self.0.get(candidate).is_some_and(|interval| interval.contains(number))
    }

    pub fn subtract(&self, removed: &Self) -> Self {
        let mut kept = Vec::new();
        for interval in &self.0 {
            let mut start = Some(interval.first);
            let first_index = removed.0.partition_point(|removed_interval| removed_interval.last < interval.first);
            for removed_interval in
                removed.0[first_index..].iter().take_while(|removed_interval| removed_interval.first <= interval.last)
            {
                kept.extend(
                    start.zip(removed_interval.first.checked_sub(1)).map(|(first, last)| Interval::new(first, last)),
                );
                start = removed_interval.last.checked_add(1);
            }
            kept.extend(start.map(|first| Interval::new(first, interval.last)));
        }
        kept.into_iter().collect()
    }

    /// Each number in order, after skipping `offset` of them in time proportional to the number of intervals.
    pub fn iter_from_offset(&self, mut offset: u64) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(move |interval| {
            let skipped_count = offset.min(interval.count());
            offset -= skipped_count;
            (skipped_count..interval.count()).map(|step| interval.first.saturating_add_unsigned(step))
        })
    }
}
