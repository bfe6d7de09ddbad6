//! The periods that have a file.

use crate::interval::{Interval, IntervalSet};
use crate::ratio::Ratio;
use crate::series::MIN_PERIODS;

/// An outlier is further from the other periods than this, and than their whole span.
pub const MAX_INLIER_DISTANCE: u64 = 10;
/// At most one period in this many is an outlier, but one outlier is always possible.
const PERIODS_PER_OUTLIER: usize = 10;
const MAX_OUTLIERS: usize = 20;
/// The number of periods that show a step of two, rather than a step of one with gaps.
pub(super) const MIN_PERIODS_FOR_DOUBLE_STEP: usize = 5;
const MIN_EVEN_STEPS: Ratio = Ratio::new(9, 10);

/// A non-empty set of periods.
#[derive(Clone, Debug, PartialEq)]
pub struct ObservedPeriods {
    periods: IntervalSet,
    count: usize,
}

impl ObservedPeriods {
    pub fn new(periods: IntervalSet) -> Option<Self> {
        let count = periods.count() as usize;
        (count > 0).then_some(Self { periods, count })
    }

    /// `periods` are sorted and distinct.
    pub fn without_outliers(periods: &[i64]) -> Option<Self> {
        let runs = trim_outliers(periods).chunk_by(|period, next| period + 1 == *next);
        Self::new(runs.map(|run| Interval::new(run[0], run[run.len() - 1])).collect())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn span(&self) -> Interval {
        let runs = self.runs();
        Interval::new(runs[0].first, runs[runs.len() - 1].last)
    }

    /// The runs of consecutive periods.
    pub fn runs(&self) -> &[Interval] {
        self.periods.intervals()
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.periods.iter_from_offset(0)
    }

    pub fn contains(&self, period: i64) -> bool {
        self.periods.contains(period)
    }

    pub fn has_gaps(&self) -> bool {
        self.runs().len() > 1
    }

    pub fn has_density(&self, density: Ratio) -> bool {
        density.is_reached_by(self.count, self.span().count())
    }

    /// Whether more than half of the span is present, or the runs are `min_mean_run_length` long on average.
    pub fn is_dense(&self, min_mean_run_length: usize) -> bool {
        self.count as u64 * 2 > self.span().count() || self.count >= self.runs().len() * min_mean_run_length
    }

    /// Whether nearly every step is even. The absent periods are then by design, and no gaps.
    pub fn has_even_steps(&self) -> bool {
        let even_count = self.runs().array_windows().filter(|[run, next]| (next.first - run.last) % 2 == 0).count();
        self.count >= MIN_PERIODS_FOR_DOUBLE_STEP && MIN_EVEN_STEPS.is_reached_by(even_count, self.count - 1)
    }
}

/// Returns the shortest slice whose few excluded periods are all far from it.
fn trim_outliers(periods: &[i64]) -> &[i64] {
    let count = periods.len();
    let max_outliers = (count / PERIODS_PER_OUTLIER).clamp(1, MAX_OUTLIERS).min(count.saturating_sub(MIN_PERIODS));
    for outlier_count in (1..=max_outliers).rev() {
        for first in 0..=outlier_count {
            let last = first + count - outlier_count - 1;
            let max_distance = periods[last].abs_diff(periods[first]).max(MAX_INLIER_DISTANCE);
            let is_far_from_next = |index: usize| periods[index].abs_diff(periods[index + 1]) - 1 > max_distance;
            if (first == 0 || is_far_from_next(first - 1)) && (last == count - 1 || is_far_from_next(last)) {
                return &periods[first..=last];
            }
        }
    }
    periods
}
