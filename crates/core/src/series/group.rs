//! A group of occurrences that could be one series.

use super::cadence::{self, CadenceFit, FitOptions, ObservedPeriods};
use super::occurrence::Occurrence;
use super::{DetectionOptions, MIN_PERIODS, Template};
use crate::calendar::{Cadence, DatePrecision, Sequence, hour_to_date};
use crate::filename::{Confidence, DateOrder, NamedPeriod, PeriodValue};
use crate::interval::Interval;
use crate::ratio::Ratio;

/// The density at which digits that are rarely a date, such as `2403`, are taken for one.
const MIN_LOW_CONFIDENCE_DENSITY: Ratio = Ratio::new(4, 5);
/// Years for each file, below which a year before a serial number is part of an id: `CVE-2024-25126`.
const MIN_YEARS_PER_SERIAL_FILE: Ratio = Ratio::new(2, 3);

/// Date ranges cover several periods each, so two are enough for a series.
const MIN_DATE_RANGES: usize = 2;

#[derive(Clone)]
pub(super) struct Group<'a> {
    /// Ordered by file, with one occurrence for each.
    pub occurrences: Vec<&'a Occurrence>,
    /// `None` if the periods are too few or too irregular.
    pub fit: Option<Fit>,
    pub order: Option<DateOrder>,
    pub free_text: FreeText,
    /// Set if the template does not follow from the first occurrence.
    pub template: Option<Box<Template>>,
}

/// The text that differs between the names of a group, apart from variables.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum FreeText {
    None,
    /// None, but the file is in too few of the dated directories to be expected in all.
    DirectoryFile,
    /// The period is a directory, and its contents are arbitrary.
    DirectoryContents,
    TitleAfter,
    TitleAround,
}

#[derive(Clone)]
pub(super) enum Fit {
    Calendar(Box<CadenceFit>),
    Numeric(ObservedPeriods),
}

impl<'a> Group<'a> {
    /// Creates a group, and infers its cadence.
    pub fn new(mut occurrences: Vec<&'a Occurrence>, free_text: FreeText, options: &DetectionOptions) -> Self {
        occurrences.sort_by_key(|occurrence| occurrence.file);
        occurrences.dedup_by_key(|occurrence| occurrence.file);
        let mut group = Self { occurrences, fit: None, order: None, free_text, template: None };
        group.fit = if group.first().has_total && free_text == FreeText::None {
            // `N-of-M` declares a series, however few files are left.
            group.fit_periods(Some(Sequence::Numeric), 1, options)
        } else {
            group.fit_periods(options.sequence, MIN_PERIODS, options)
        };
        group
    }

    /// Returns the group as a series of `sequence` at any density, if it has `min_periods` periods.
    pub fn with_sequence(&self, sequence: Sequence, min_periods: usize, options: &DetectionOptions) -> Option<Self> {
        let fit = self.fit_periods(Some(sequence), min_periods, options).filter(|fit| fit.sequence() == sequence)?;
        Some(Self { fit: Some(fit), ..self.clone() })
    }

    pub fn first(&self) -> &'a Occurrence {
        self.occurrences[0]
    }

    pub fn is_numeric(&self) -> bool {
        self.first().value.date().is_none()
    }

    pub fn sequence(&self) -> Option<Sequence> {
        self.fit.as_ref().map(Fit::sequence)
    }

    pub fn observed(&self) -> Option<&ObservedPeriods> {
        self.fit.as_ref().map(Fit::observed)
    }

    pub fn count_periods(&self) -> usize {
        self.observed().map_or(0, ObservedPeriods::count)
    }

    pub fn has_majority(&self, predicate: impl Fn(&Occurrence) -> bool) -> bool {
        2 * self.occurrences.iter().filter(|occurrence| predicate(occurrence)).count() > self.occurrences.len()
    }

    pub fn has_low_confidence(&self) -> bool {
        self.has_majority(|occurrence| occurrence.format.confidence == Confidence::Low)
    }

    /// Returns the sorted, distinct dates.
    pub fn list_dates(&self) -> Vec<NamedPeriod> {
        let values = self.occurrences.iter().flat_map(|occurrence| occurrence.list_values());
        let mut dates: Vec<_> = values.filter_map(PeriodValue::date).collect();
        dates.sort_unstable_by_key(|date| (date.start, date.seconds, date.range_days, date.precision));
        dates.dedup_by_key(|date| (date.start, date.seconds, date.range_days.max(0)));
        dates
    }

    pub fn get_fit_options(
        &self,
        declared: Option<Cadence>,
        min_periods: usize,
        options: &DetectionOptions,
    ) -> FitOptions {
        let mut max_cadences = self.occurrences.iter().map(|occurrence| occurrence.format.max_cadence);
        let max_cadence = max_cadences.try_fold(Cadence::Hourly, |max, cadence| Some(max.max(cadence?)));
        FitOptions { declared, min_periods, max_cadence, fiscal_year_start: options.date_options.fiscal_year_start }
    }

    fn fit_periods(&self, declared: Option<Sequence>, min_periods: usize, options: &DetectionOptions) -> Option<Fit> {
        let are_months = declared.is_none() && self.occurrences.iter().all(|occurrence| could_be_month(occurrence));
        let has_range = self.first().value.date().is_some_and(|date| date.range_days > 0);
        let min_files = if has_range { min_periods.min(MIN_DATE_RANGES) } else { min_periods };
        if self.occurrences.len() < min_files || are_months {
            return None;
        }
        let fit = if self.is_numeric() {
            let values = self.occurrences.iter().flat_map(|occurrence| occurrence.list_values());
            let mut numbers: Vec<_> = values.map(PeriodValue::position).collect();
            numbers.sort_unstable();
            numbers.dedup();
            Fit::Numeric(cadence::fit_numbers(&numbers, declared == Some(Sequence::Numeric), min_periods)?)
        } else {
            let fit_options = self.get_fit_options(declared.and_then(Sequence::cadence), min_periods, options);
            Fit::Calendar(Box::new(cadence::fit_dates(&self.list_dates(), fit_options)?))
        };
        let is_plausible = match declared {
            Some(sequence) => sequence == fit.sequence() || !self.has_low_confidence(),
            None => self.is_plausible(&fit),
        };
        is_plausible.then_some(fit)
    }

    /// Rejects digits that fit a cadence by coincidence.
    fn is_plausible(&self, fit: &Fit) -> bool {
        if self.has_low_confidence() {
            return fit.observed().has_density(MIN_LOW_CONFIDENCE_DENSITY);
        }
        let has_year_in_id = fit.sequence() == Sequence::Calendar(Cadence::Yearly)
            && !MIN_YEARS_PER_SERIAL_FILE.is_reached_by(fit.observed().count(), self.occurrences.len())
            && self.has_majority(|occurrence| occurrence.has_serial_number && !occurrence.is_in_directory);
        !has_year_in_id
    }
}

/// Whether an unlabelled week number is small enough to be a month.
fn could_be_month(occurrence: &Occurrence) -> bool {
    let week = occurrence.value.date().filter(|date| date.precision == DatePrecision::Week);
    occurrence.format.confidence == Confidence::Low
        && week.is_some_and(|week| hour_to_date(week.start).iso_week_date().week() <= 12)
}

/// Counts the distinct dates or numbers.
pub(super) fn count_distinct_values<'a>(occurrences: impl IntoIterator<Item = &'a &'a Occurrence>) -> usize {
    list_distinct_values(occurrences).len()
}

/// Returns the sorted, distinct positions of the dates or numbers.
pub(super) fn list_distinct_values<'a>(occurrences: impl IntoIterator<Item = &'a &'a Occurrence>) -> Vec<i64> {
    let mut values: Vec<_> = occurrences.into_iter().map(|occurrence| occurrence.value.position()).collect();
    values.sort_unstable();
    values.dedup();
    values
}

impl Fit {
    pub fn observed(&self) -> &ObservedPeriods {
        match self {
            Self::Calendar(fit) => &fit.observed,
            Self::Numeric(observed) => observed,
        }
    }

    pub fn calendar_fit(&self) -> Option<&CadenceFit> {
        match self {
            Self::Calendar(fit) => Some(fit),
            Self::Numeric(_) => None,
        }
    }

    pub fn sequence(&self) -> Sequence {
        self.calendar_fit().map_or(Sequence::Numeric, |fit| Sequence::Calendar(fit.calendar.cadence))
    }

    pub fn get_nearest_period(&self, value: PeriodValue) -> i64 {
        self.calendar_fit().zip(value.date()).map_or(value.position(), |(fit, date)| fit.get_nearest_period(date))
    }

    /// Returns the periods that a file with this date or number covers, possibly none.
    pub fn get_covered_periods(&self, value: PeriodValue) -> Interval {
        match self.calendar_fit().zip(value.date()) {
            Some((fit, date)) => fit.get_covered_periods(date),
            None => Interval::from_point(value.position()),
        }
    }

    /// Whether `value` is no outlier.
    pub fn is_in_span(&self, value: PeriodValue) -> bool {
        self.observed().span().contains(self.get_nearest_period(value))
    }
}
