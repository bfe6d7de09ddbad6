//! The dates and numbers that a name could mean.

use super::lists::ListedPeriods;
use super::{NamedPeriod, ParsedFilename, TokenSet};
use crate::calendar::Cadence;

#[derive(Clone, Copy, Debug)]
pub struct DateCandidate {
    pub period: NamedPeriod,
    pub tokens: TokenSet,
    pub confidence: Confidence,
    /// Set if the same digits could be written in another order.
    pub order: Option<DateOrder>,
    pub has_short_year: bool,
    /// Set if the date is plausible only in a series of this cadence or a finer one.
    pub max_cadence: Option<Cadence>,
    pub role: DateRole,
    /// The number of dates of this precision before it in the name.
    pub ordinal: u8,
}

/// A number that could count the files of a series.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub value: i64,
    pub tokens: TokenSet,
    /// The M of `N-of-M`.
    pub total: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DateOrder {
    Ymd,
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// More often something else: `2403` or `2024-117` as a date, `(2)` as a counter.
    Low,
    /// A date if similar names are dates too: `2024-03`, `240305`.
    Medium,
    /// Nothing else is written this way: `2024-03-05`, `March 2024`.
    High,
}

/// How a date relates to the other dates in its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateRole {
    Primary,
    /// After a date of the same precision, or beside a longer period, as an export date is.
    Secondary,
    /// A period that contains a more precise date: the `2024` of `2024/2024-03-05.md`.
    Enclosing,
}

/// A date or a counter, as series detection compares them.
pub(crate) struct Candidate {
    pub value: PeriodValue,
    pub tokens: TokenSet,
    pub format: CandidateFormat,
    pub total: Option<i64>,
    pub listed: ListedPeriods,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PeriodValue {
    Date(NamedPeriod),
    Number(i64),
}

/// How a candidate is written. It is compact, because one is kept for each candidate of each file.
#[derive(Clone, Copy)]
pub(crate) struct CandidateFormat {
    pub first_token: u8,
    pub last_token: u8,
    pub token_count: u8,
    /// The byte offset of the first token in the path.
    pub start_offset: u16,
    pub first_token_length: u8,
    pub confidence: Confidence,
    pub order: Option<DateOrder>,
    pub has_short_year: bool,
    pub max_cadence: Option<Cadence>,
    pub role: DateRole,
    pub ordinal: u8,
}

impl ParsedFilename {
    pub(crate) fn count_candidates(&self) -> usize {
        self.dates.len() + self.counters.len()
    }

    /// Indexes the dates, followed by the counters.
    pub(crate) fn get_candidate(&self, index: usize) -> Candidate {
        let (value, tokens, format, total) = match self.dates.get(index) {
            Some(date) => {
                let DateCandidate { period, tokens, confidence, order, has_short_year, max_cadence, role, ordinal } =
                    *date;
                let format = CandidateFormat {
                    order,
                    has_short_year,
                    max_cadence,
                    role,
                    ordinal,
                    ..self.get_format(tokens, confidence)
                };
                (PeriodValue::Date(period), tokens, format, None)
            }
            None => {
                let Counter { value, tokens, total } = self.counters[index - self.dates.len()];
                let confidence =
                    if self.is_copy_counter(tokens.first()) { Confidence::Low } else { Confidence::Medium };
                (PeriodValue::Number(value), tokens, self.get_format(tokens, confidence), total)
            }
        };
        Candidate { value, tokens, format, total, listed: self.find_listed_periods(value, tokens) }
    }

    fn get_format(&self, tokens: TokenSet, confidence: Confidence) -> CandidateFormat {
        let first = self.tokens[tokens.first()];
        CandidateFormat {
            first_token: tokens.first() as u8,
            last_token: tokens.last() as u8,
            token_count: tokens.count() as u8,
            start_offset: first.source_range.0.try_into().unwrap_or(0),
            first_token_length: first.count_digits(),
            confidence,
            order: None,
            has_short_year: false,
            max_cadence: None,
            role: DateRole::Primary,
            ordinal: 0,
        }
    }
}

impl DateCandidate {
    pub(super) fn new(period: NamedPeriod, tokens: TokenSet, confidence: Confidence) -> Self {
        Self {
            period,
            tokens,
            confidence,
            order: None,
            has_short_year: false,
            max_cadence: None,
            role: DateRole::Primary,
            ordinal: 0,
        }
    }

    pub(super) fn is_plausible(&self) -> bool {
        self.confidence > Confidence::Low
    }

    /// Whether this is the name's date without any evidence from other names.
    pub(super) fn is_self_evident(&self) -> bool {
        // Six digits on their own are as likely an id.
        let could_be_id = self.has_short_year && self.tokens.count() == 1;
        self.is_plausible() && !could_be_id && self.role == DateRole::Primary && self.max_cadence.is_none()
    }
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Ymd, Self::Dmy, Self::Mdy];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|order| order.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ymd => "ymd",
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
        }
    }
}

impl PeriodValue {
    pub fn date(self) -> Option<NamedPeriod> {
        match self {
            Self::Date(date) => Some(date),
            Self::Number(_) => None,
        }
    }

    /// The first hour of a date, or the number.
    pub fn position(self) -> i64 {
        match self {
            Self::Date(date) => date.start,
            Self::Number(number) => number,
        }
    }

    /// Moves a date by `count` units of its precision, or a number by `count`.
    pub fn add_periods(self, count: i64) -> Self {
        match self {
            Self::Date(_) if count == 0 => self,
            Self::Date(date) => Self::Date(date.add_periods(count)),
            Self::Number(number) => Self::Number(number + count),
        }
    }
}
