//! Whether a set of numbers is a series.

use super::{MAX_INLIER_DISTANCE, ObservedPeriods};
use crate::ratio::Ratio;

/// Codes and ids come in short runs by design, so numbers need longer runs than dates.
const MIN_MEAN_RUN_LENGTH: usize = 12;
/// Numbers that restart at a multiple of 100 this often are in blocks, such as `101..114` and `201..215`.
const MIN_BLOCK_RESTARTS: usize = 2;
/// At this density, blocks are one series with gaps.
const MIN_DENSITY_OF_JOINED_BLOCKS: Ratio = Ratio::new(1, 2);

/// `numbers` are sorted and distinct. A declared series needs no density.
pub fn fit_numbers(numbers: &[i64], is_declared: bool, min_periods: usize) -> Option<ObservedPeriods> {
    let observed = ObservedPeriods::without_outliers(numbers).filter(|observed| observed.count() >= min_periods)?;
    let is_regular = observed.is_dense(MIN_MEAN_RUN_LENGTH) && !observed.has_even_steps() && !is_in_blocks(&observed);
    (is_declared || is_regular).then_some(observed)
}

fn is_in_blocks(observed: &ObservedPeriods) -> bool {
    let restarts = observed
        .runs()
        .array_windows()
        .filter(|[run, next]| next.first.abs_diff(run.last) > MAX_INLIER_DISTANCE && next.first % 100 <= 1);
    restarts.count() >= MIN_BLOCK_RESTARTS && !observed.has_density(MIN_DENSITY_OF_JOINED_BLOCKS)
}
