//! Turns the accumulated days, hours or numbers into series with their required and missing periods.

use std::sync::Arc;

use super::date_series::build_date_series;
use super::number_series::build_number_series;
use super::{KeyFormat, TableAccumulator};
use crate::calendar::Sequence;
use crate::coverage::CoverageReport;
use crate::filename::DateOptions;
use crate::interval::{Interval, IntervalSet};
use crate::range::{PeriodAxis, PeriodRange, Requirement, Skip};

/// What the caller declares about the periods.
#[derive(Clone, Copy, Default)]
pub struct SeriesOptions<'a> {
    pub sequence: Option<Sequence>,
    pub range: Option<&'a PeriodRange>,
    pub skips: &'a [Skip],
    pub date_options: DateOptions,
}

#[derive(Default)]
pub struct SeriesSet<'a> {
    /// Those with missing periods first, then by group.
    pub series: Vec<ColumnSeries<'a>>,
    pub duplicates: Vec<Duplicate<'a>>,
    /// Weekdays, hours or months that never occur and are not skipped, as values for `skip`.
    pub unconfirmed: Vec<String>,
    /// Whether the cadence could be either daily or business-daily.
    pub is_weekend_ambiguous: bool,
}

pub struct ColumnSeries<'a> {
    pub group: Option<&'a str>,
    /// Shared by the groups.
    pub axis: Arc<PeriodAxis>,
    pub span: Interval,
    /// Whether the caller's range set `span`.
    pub is_declared: bool,
    pub report: CoverageReport,
}

/// A number that occurs more than once in its series.
pub struct Duplicate<'a> {
    pub group: Option<&'a str>,
    pub key: String,
    pub count: u64,
}

/// Why the column has no denominator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeriesError {
    NoValues,
    NoCadence,
    /// Most numbers are the only one with their prefix, as in random identifiers.
    NoSequence,
    /// The groups, times the runs of required periods between skips, exceed [`super::MAX_ENTRIES`].
    TooManyRuns,
}

/// # Errors
/// Fails if neither `options` nor the values determine the required periods.
pub fn build_series<'a>(table: &'a TableAccumulator, options: &SeriesOptions) -> Result<SeriesSet<'a>, SeriesError> {
    let values = table.presence.list_series();
    let mut set = match table.plan.key_format {
        _ if values.is_empty() => SeriesSet::default(),
        Some(KeyFormat::Dates(format)) => build_date_series(table, &values, format, options)?,
        _ => build_number_series(table, &values, options)?,
    };
    let lacks_declared_prefix =
        options.range.is_some_and(PeriodRange::is_numeric) && !set.series.iter().any(|series| series.is_declared);
    if set.series.is_empty() || lacks_declared_prefix {
        set.series.insert(0, build_empty_series(options).ok_or(SeriesError::NoValues)?);
    }
    set.series.sort_by_key(|series| (series.report.is_complete(), series.group));
    Ok(set)
}

impl<'a> ColumnSeries<'a> {
    pub(super) fn new(
        group: Option<&'a str>,
        axis: &Arc<PeriodAxis>,
        requirement: &Requirement,
        present: &IntervalSet,
    ) -> Self {
        let report = CoverageReport::new(requirement.periods.clone(), present, Vec::new());
        Self { group, axis: axis.clone(), span: requirement.span, is_declared: requirement.is_declared, report }
    }
}

/// The series that the caller declared, when no row belongs to it.
fn build_empty_series(options: &SeriesOptions) -> Option<ColumnSeries<'static>> {
    let range = options.range?;
    let axis = PeriodAxis::from_range(range, options.sequence, options.date_options.fiscal_year_start)?;
    let requirement = axis.get_requirement(axis.resolve_range(range, None)?, Some(range), options.skips);
    Some(ColumnSeries::new(None, &Arc::new(axis), &requirement, &IntervalSet::default()))
}

/// Joins ascending values into intervals as they arrive, so that memory follows the gaps.
pub(super) fn collect_intervals(values: impl Iterator<Item = i64>) -> IntervalSet {
    let mut intervals: Vec<Interval> = Vec::new();
    for value in values {
        match intervals.last_mut() {
            Some(last) if (last.first..=last.last + 1).contains(&value) => last.last = last.last.max(value),
            _ => intervals.push(Interval::from_point(value)),
        }
    }
    intervals.into_iter().collect()
}

pub(super) fn get_hull<'a>(sets: impl Iterator<Item = &'a IntervalSet>) -> Option<Interval> {
    sets.flat_map(IntervalSet::intervals).copied().reduce(Interval::hull)
}
