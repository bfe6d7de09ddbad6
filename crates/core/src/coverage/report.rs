//! The state of every required period of one series.

use super::issue::PeriodIssue;
use crate::interval::{Interval, IntervalSet};

/// The fields are private so that `read + missing + issues = required` always holds.
#[derive(Debug)]
pub struct CoverageReport {
    required: IntervalSet,
    missing: IntervalSet,
    issues: Vec<PeriodIssue>,
}

/// One character of a strip, which stands for one or more consecutive periods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StripMark {
    Read,
    Missing,
    PartlyMissing,
    /// A period is present but unreadable, ambiguous or suspect.
    Faulty,
    NotRequired,
}

impl CoverageReport {
    /// Keeps the first of `issues` for each period that is both required and present.
    pub fn new(required: IntervalSet, present: &IntervalSet, mut issues: Vec<PeriodIssue>) -> Self {
        issues.retain(|issue| required.contains(issue.period) && present.contains(issue.period));
        issues.sort_by_key(|issue| issue.period);
        issues.dedup_by_key(|issue| issue.period);
        Self { missing: required.subtract(present), required, issues }
    }

    pub fn required(&self) -> &IntervalSet {
        &self.required
    }

    pub fn missing(&self) -> &IntervalSet {
        &self.missing
    }

    /// In order of period.
    pub fn issues(&self) -> &[PeriodIssue] {
        &self.issues
    }

    pub fn read_count(&self) -> u64 {
        self.required.count() - self.missing.count() - self.issues.len() as u64
    }

    pub fn is_complete(&self) -> bool {
        self.read_count() == self.required.count()
    }

    /// Draws `span` as at most `max_width` marks. Each mark shows the worst state among its periods.
    pub fn draw_strip(&self, span: Interval, max_width: u64) -> Vec<StripMark> {
        let periods_per_mark = span.count().div_ceil(max_width).max(1);
        let faulty: IntervalSet = self.issues.iter().map(|issue| Interval::from_point(issue.period)).collect();
        let mut marks = Vec::new();
        for first in (span.first..=span.last).step_by(periods_per_mark as usize) {
            let periods = Interval::new(first, first.saturating_add_unsigned(periods_per_mark - 1));
            let [required_count, missing_count, faulty_count] =
                [&self.required, &self.missing, &faulty].map(|set| count_within(set, periods));
            marks.push(match (required_count, missing_count, faulty_count) {
                (0, ..) => StripMark::NotRequired,
                (_, 0, 0) => StripMark::Read,
                (_, 0, _) => StripMark::Faulty,
                _ if required_count == missing_count => StripMark::Missing,
                _ => StripMark::PartlyMissing,
            });
        }
        marks
    }
}

impl StripMark {
    pub const ALL: [Self; 5] = [Self::Read, Self::Missing, Self::PartlyMissing, Self::Faulty, Self::NotRequired];

    pub fn symbol(self) -> char {
        match self {
            Self::Read => '█',
            Self::Missing => '·',
            Self::PartlyMissing => '░',
            Self::Faulty => '!',
            Self::NotRequired => ' ',
        }
    }
}

fn count_within(set: &IntervalSet, bounds: Interval) -> u64 {
    bounds.count() - IntervalSet::from_iter([bounds]).subtract(set).count()
}
