//! Finds the hours, weekdays or months that never occur in a series.

use super::CadenceFit;
use crate::calendar::{Cadence, Cycle, Recurrence};
use crate::ratio::Ratio;

/// The number of periods that show an absence to be systematic.
pub(super) const MIN_PERIODS_FOR_SCHEDULE: usize = 8;
/// The number of times that a position must have been absent, at least for some positions of its cycle.
const MIN_CYCLES: u64 = 3;
/// Fewer absent months are reported as ordinary gaps.
const MIN_ABSENT_MONTHS: usize = 4;
/// The share of the remaining periods that must be present.
const MIN_SCHEDULED_DENSITY: Ratio = Ratio::new(4, 5);

/// Returns the recurring times that have no file, if the series is dense without them.
pub(super) fn infer_schedule(fit: &CadenceFit) -> Vec<Recurrence> {
    let cycles: &[Cycle] = match fit.calendar.cadence {
        Cadence::Hourly => &[Cycle::HourOfDay, Cycle::DayOfWeek],
        Cadence::Daily | Cadence::BusinessDaily => &[Cycle::DayOfWeek],
        Cadence::Monthly => &[Cycle::MonthOfYear],
        Cadence::Weekly | Cadence::Fortnightly | Cadence::Quarterly | Cadence::HalfYearly | Cadence::Yearly => &[],
    };
    if fit.observed.count() < MIN_PERIODS_FOR_SCHEDULE || !fit.observed.has_gaps() {
        return Vec::new();
    }
    let schedule: Vec<_> = cycles.iter().filter_map(|&cycle| find_absent_positions(fit, cycle)).collect();
    if schedule.is_empty() || !is_dense_on_schedule(fit, &schedule) {
        return Vec::new();
    }
    schedule
}

fn find_absent_positions(fit: &CadenceFit, cycle: Cycle) -> Option<Recurrence> {
    let (calendar, span) = (fit.calendar, fit.observed.span());
    let length = if calendar.cadence == Cadence::BusinessDaily { 5 } else { cycle.length() };
    let units =
        if calendar.cadence == Cadence::Hourly && cycle == Cycle::DayOfWeek { span.count() / 24 } else { span.count() };
    if units <= (MIN_CYCLES - 1) * length as u64 + 1 {
        return None;
    }
    let present =
        Recurrence::new(cycle, fit.observed.iter().map(|period| cycle.get_position(calendar.get_hours(period).first)));
    let absent = Recurrence::new(cycle, (0..length).filter(|&position| !present.has_position(position)));
    let min_absent = if cycle == Cycle::MonthOfYear { MIN_ABSENT_MONTHS } else { 1 };
    // A single present position is a coarser cadence.
    (absent.positions().count() >= min_absent && present.positions().count() > 1).then_some(absent)
}

fn is_dense_on_schedule(fit: &CadenceFit, schedule: &[Recurrence]) -> bool {
    let span = fit.observed.span();
    let is_due = |period: &i64| !schedule.iter().any(|absent| absent.contains(fit.calendar.get_hours(*period).first));
    // Counting stops once the density is out of reach, so a long, empty span costs little.
    let due_count = (span.first..=span.last).filter(is_due).take(2 * fit.observed.count()).count();
    MIN_SCHEDULED_DENSITY.is_reached_by(fit.observed.count(), due_count)
}
