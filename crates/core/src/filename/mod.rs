//! Parses one path into tokens, and into every date and number that it could mean.
//!
//! Nothing is decided here. `01-02-2024` has two dates, and `2024-03` has a month and two numbers.
//! [`crate::series`] chooses among them from all the names in a directory.

mod candidate;
mod compact;
mod counters;
mod dates;
mod fields;
mod file_kind;
mod folding;
mod forms;
mod lists;
mod months;
mod named_period;
mod nested;
mod numerals;
mod roles;
mod times;
mod token_set;
mod tokens;
mod words;

use std::cmp::Reverse;

pub(crate) use candidate::{Candidate, CandidateFormat, PeriodValue};
pub use candidate::{Confidence, Counter, DateCandidate, DateOrder, DateRole};
pub use file_kind::{FileKind, FileRole};
pub(crate) use file_kind::{get_extension_suffix, split_extensions};
pub(crate) use lists::ListedOffsets;
pub use months::{parse_month_name, parse_weekday_name};
pub use named_period::NamedPeriod;
pub(crate) use numerals::MAX_DIGITS;
pub use token_set::TokenSet;
pub use tokens::{Token, TokenKind};
pub(crate) use words::{is_part_word, is_range_connector, is_revision_tag, is_source_label, is_unit_label};

/// Smaller numbers are never years.
pub(crate) const MIN_YEAR: i64 = 1700;

/// A parsed path. Parsing another path into the same value reuses its allocations.
///
/// ```
/// use assurance_core::filename::{DateOptions, ParsedFilename};
///
/// let name = ParsedFilename::from_path("2024/Relevé Août.pdf", &DateOptions::default());
/// assert_eq!(name.find_unambiguous_date().unwrap().format_key(), "2024-08");
/// ```
#[derive(Default)]
pub struct ParsedFilename {
    pub tokens: Vec<Token>,
    pub dates: Vec<DateCandidate>,
    pub counters: Vec<Counter>,
    /// The tokens that belong to a plausible date, or name a month or a weekday.
    pub date_tokens: TokenSet,
    /// Whether the path ends in `/`.
    pub is_directory: bool,
    ends_in_bracket: bool,
    /// The text of the tokens, in lower case and without accents.
    folded: String,
    fields: Vec<fields::Field>,
}

/// What the caller knows that the names do not say.
#[derive(Clone, Copy, Debug, Default)]
pub struct DateOptions {
    pub date_order: Option<DateOrder>,
    pub fiscal_year_start: Option<i64>,
    /// The year or month for names that have none.
    pub default_period: Option<NamedPeriod>,
}

impl ParsedFilename {
    pub fn from_path(path: &str, options: &DateOptions) -> Self {
        let mut name = Self::default();
        name.parse(path, options);
        name
    }

    pub fn parse(&mut self, path: &str, options: &DateOptions) -> FileKind {
        let (stem, kind) = split_extensions(path);
        self.parse_text(stem, options);
        kind
    }

    /// Like [`Self::parse`], for text that has no extension.
    pub fn parse_text(&mut self, text: &str, options: &DateOptions) {
        self.is_directory = text.ends_with('/');
        self.ends_in_bracket = text.ends_with([')', ']']);
        self.tokenize(text);
        self.find_fields();
        self.find_dates(options);
        self.find_counters();
    }

    /// Returns the date of this name on its own, if there is exactly one way to read it.
    pub fn find_unambiguous_date(&self) -> Option<NamedPeriod> {
        let dates = || self.dates.iter().filter(|date| date.is_self_evident());
        let best = dates().min_by_key(|date| (Reverse(date.confidence), date.period.precision.without_time()))?;
        let has_other_order = dates()
            .any(|other| other.tokens == best.tokens && other.order != best.order && other.period != best.period);
        (!has_other_order).then_some(best.period)
    }

    /// Returns the folded text of token `index`, or the empty string past the end.
    pub fn get_text(&self, index: usize) -> &str {
        let Some(token) = self.tokens.get(index) else { return "" };
        &self.folded[token.folded_range.0 as usize..token.folded_range.1 as usize]
    }

    pub fn get_number(&self, index: usize) -> Option<i64> {
        match self.tokens.get(index)?.kind {
            TokenKind::Number { value, .. } => Some(value),
            TokenKind::Word | TokenKind::Opaque => None,
        }
    }

    /// Whether token `index` is the `(2)` that a browser or a file manager appends to a second copy.
    pub fn is_copy_counter(&self, index: usize) -> bool {
        self.ends_in_bracket
            && index + 1 == self.tokens.len()
            && self.get_number(index).is_some()
            && self.get_text(index).len() <= 2
    }

    /// Whether token `index` is in the same path segment as the token before it.
    pub fn is_in_same_segment(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.separator != b'/')
    }

    /// Whether token `index` follows the token before it without a separator.
    pub fn is_adjacent(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.separator == 0)
    }
}
