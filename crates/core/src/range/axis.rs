//! The periods or numbers that a series counts, and which of them are required.

use super::{PeriodRange, RangeKind, Skip, normalize_prefix};
use crate::calendar::{Cycle, PeriodCalendar, Recurrence, Sequence};
use crate::interval::{Interval, IntervalSet};

/// Maps the integer periods of a series to keys, ranges and skips.
#[derive(Clone, Debug, PartialEq)]
pub enum PeriodAxis {
    Calendar(PeriodCalendar),
    Numeric(NumberFormat),
}

/// How the keys of a numbered series are written: `INV-0042`.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberFormat {
    /// Each prefix, with the first number that has it, in ascending order.
    pub prefixes: Vec<(i64, String)>,
    /// The minimum number of digits.
    pub width: usize,
    /// The text after the digits, as in `42/2024`.
    pub suffix: String,
}

/// The denominator of one series.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub span: Interval,
    /// Whether the caller's range set `span`.
    pub is_declared: bool,
    /// `span`, without the periods that are skipped or never due.
    pub periods: IntervalSet,
    /// Hours, weekdays or months that never occur, and that the caller has not skipped, as values for
    /// `skip`. They are not in `periods`, so the result is undetermined unless this is empty.
    pub unconfirmed: Vec<String>,
}

impl PeriodAxis {
    /// The axis of a series that has no data, if `range` and `sequence` determine one.
    pub fn from_range(range: &PeriodRange, sequence: Option<Sequence>, fiscal_year_start: Option<i64>) -> Option<Self> {
        Some(match &range.kind {
            RangeKind::Numbers { prefix, width } => Self::Numeric(NumberFormat::new(prefix, *width)),
            RangeKind::Dates { is_fiscal } => {
                let calendar = PeriodCalendar::new(sequence?.cadence()?);
                Self::Calendar(PeriodCalendar {
                    fiscal_year_start: fiscal_year_start.filter(|_| *is_fiscal),
                    ..calendar
                })
            }
        })
    }

    pub fn calendar(&self) -> Option<PeriodCalendar> {
        match self {
            Self::Calendar(calendar) => Some(*calendar),
            Self::Numeric(_) => None,
        }
    }

    pub fn sequence(&self) -> Sequence {
        self.calendar().map_or(Sequence::Numeric, |calendar| Sequence::Calendar(calendar.cadence))
    }

    pub fn format_key(&self, period: i64) -> String {
        match self {
            Self::Calendar(calendar) => calendar.format_key(period),
            Self::Numeric(format) => format.format_number(period),
        }
    }

    pub fn format_label(&self, period: i64) -> String {
        match self {
            Self::Calendar(calendar) => calendar.format_label(period),
            Self::Numeric(format) => format.format_number(period),
        }
    }

    /// A date range applies to every calendar axis. A numeric range applies to the axes with its
    /// prefix, so `INV-1..INV-9` says nothing about `CN-4`.
    pub fn is_selected_by(&self, range: &PeriodRange) -> bool {
        match (self, &range.kind) {
            (Self::Calendar(_), RangeKind::Dates { .. }) => true,
            (Self::Numeric(format), RangeKind::Numbers { prefix, .. }) => format.has_prefix(prefix),
            (Self::Calendar(_), RangeKind::Numbers { .. }) | (Self::Numeric(_), RangeKind::Dates { .. }) => false,
        }
    }

    /// Returns the periods of `range`, if it applies. An open bound is taken from `observed`.
    pub fn resolve_range(&self, range: &PeriodRange, observed: Option<Interval>) -> Option<Interval> {
        if !self.is_selected_by(range) {
            return None;
        }
        match self {
            Self::Calendar(calendar) => range.resolve(*calendar, observed),
            Self::Numeric(_) => range.resolve_numbers(observed),
        }
    }

    pub fn is_in_range(&self, period: i64, range: &PeriodRange) -> bool {
        self.resolve_range(range, Some(Interval::from_point(period))).is_some_and(|span| span.contains(period))
    }

    /// Whether `skip` can remove whole periods of this axis.
    pub fn accepts_skip(&self, skip: &Skip) -> bool {
        skip.get_periods(self, Interval::from_point(0)).is_some()
    }

    /// Returns the periods of `range`, or else of `observed`, without those of `skips`.
    pub fn get_requirement(&self, observed: Interval, range: Option<&PeriodRange>, skips: &[Skip]) -> Requirement {
        let declared = range.and_then(|range| self.resolve_range(range, Some(observed)));
        let span = declared.unwrap_or(observed);
        let skipped = skips.iter().filter_map(|skip| skip.get_periods(self, span)).flatten().collect();
        let periods = IntervalSet::from_iter([span]).subtract(&skipped);
        Requirement { span, is_declared: declared.is_some(), periods, unconfirmed: Vec::new() }
    }
}

impl NumberFormat {
    pub fn new(prefix: &str, width: usize) -> Self {
        Self { prefixes: vec![(0, prefix.to_owned())], width, suffix: String::new() }
    }

    fn format_number(&self, number: i64) -> String {
        let index = self.prefixes.partition_point(|(first, _)| *first <= number).saturating_sub(1);
        let prefix = self.prefixes.get(index).map_or("", |(_, prefix)| prefix);
        format!("{prefix}{number:0width$}{}", self.suffix, width = self.width)
    }

    fn has_prefix(&self, prefix: &str) -> bool {
        let prefix = normalize_prefix(prefix);
        self.prefixes.iter().any(|(_, own_prefix)| normalize_prefix(own_prefix).ends_with(&prefix))
    }
}

impl Requirement {
    /// Removes the periods at the recurring times that never occur in the data.
    pub fn apply_schedule(&mut self, calendar: PeriodCalendar, schedule: &[Recurrence]) {
        // Regular absences come first, so that a weekend does not make its hours unconfirmed.
        let (regular, irregular): (Vec<_>, Vec<_>) = schedule.iter().copied().partition(|&absent| is_regular(absent));
        for absent in regular {
            self.remove_recurrence(calendar, absent);
        }
        for absent in irregular {
            let removed = self.remove_recurrence(calendar, absent);
            let positions =
                removed.iter_from_offset(0).map(|period| absent.cycle.get_position(calendar.get_hours(period).first));
            let unconfirmed = Recurrence::new(absent.cycle, positions).positions();
            self.unconfirmed.extend(unconfirmed.map(|position| absent.cycle.format_position(position)));
        }
    }

    /// Returns the required periods that were removed.
    fn remove_recurrence(&mut self, calendar: PeriodCalendar, recurrence: Recurrence) -> IntervalSet {
        let remaining = self.periods.subtract(&recurrence.get_periods(calendar, self.span).collect());
        std::mem::replace(&mut self.periods, remaining).subtract(&self.periods)
    }
}

/// Whether absent times need no confirmation: they are the weekend, or they leave hours at a constant step.
fn is_regular(absent: Recurrence) -> bool {
    if absent.cycle != Cycle::HourOfDay {
        return absent == Recurrence::WEEKEND;
    }
    let present: Vec<_> = (0..24).filter(|&hour| !absent.has_position(hour)).collect();
    present.array_windows().all(|[hour, next]| (next - hour) * present.len() as i64 == 24)
}
