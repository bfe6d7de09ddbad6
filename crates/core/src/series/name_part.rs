//! Classifies the tokens of a name, given the date or number that is taken as its period.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use super::Part;
use crate::calendar::hour_to_date;
use crate::filename::{
    Candidate, DateRole, ParsedFilename, PeriodValue, TokenKind, TokenSet, is_part_word, is_range_connector,
    is_revision_tag, is_unit_label,
};

/// A larger number after a revision tag is an identifier: `final_100`.
const MAX_REVISION_NUMBER: i64 = 99;

/// A hash of name parts. Templates are compared by hash, so that grouping allocates nothing for each name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(pub u64);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NamePart {
    Period,
    Word,
    /// A number, a hash or another date. Only the other names can tell whether it belongs to the template.
    Variable(VariableKind, i64),
    /// `part 2` or `2 of 3`.
    Part(Part),
    /// A part with the job ids that Spark and similar engines write after it.
    JobPart(Part, Key),
    /// Text that does not change the template: a revision tag, a copy counter, a directory for the
    /// year or month of the period, or further periods in a list.
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum VariableKind {
    Number,
    /// A number that directly follows the date and ends the name.
    TrailingNumber,
    /// The number of a directory that may be named after a month, a week or a quarter: `03/`, `week09/`, `Q1/`.
    DirectoryNumber,
    Date,
}

/// Iterates over the parts of a name, each with its tokens.
pub(super) struct NameParts<'a> {
    name: &'a ParsedFilename,
    candidate: &'a Candidate,
    /// The tokens of the period, and of any longer date that contains them.
    own_tokens: TokenSet,
    ignored_tokens: TokenSet,
    /// The tokens of the path segment in which the period ends.
    pub period_segment: Range<usize>,
    /// The first token of the last path segment.
    pub file_name_start: usize,
    next_index: usize,
}

impl Key {
    pub fn with(self, value: impl Hash) -> Self {
        Self(foldhash::fast::FixedState::default().hash_one((self.0, value)))
    }

    /// The hash does not depend on how `text` is split, so `sales_report` equals `salesreport`.
    pub fn with_text(self, text: &str) -> Self {
        const FNV_PRIME: u64 = 0x100_0000_01b3;
        Self(text.bytes().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
    }
}

impl<'a> NameParts<'a> {
    pub fn new(name: &'a ParsedFilename, candidate: &'a Candidate) -> Self {
        let (token_count, period_end) = (name.tokens.len(), candidate.tokens.last());
        let starts_segment = |index: &usize| !name.is_in_same_segment(*index);
        let segment_start = (0..=period_end).rfind(starts_segment).unwrap_or(0);
        let segment_end = (period_end + 1..token_count).find(starts_segment).unwrap_or(token_count);
        let (mut own_tokens, mut ignored_tokens) = (candidate.tokens, candidate.listed.tokens);
        if let PeriodValue::Date(period) = candidate.value {
            for date in name.dates.iter().filter(|_| candidate.format.role != DateRole::Enclosing) {
                if date.tokens.is_superset(candidate.tokens) {
                    own_tokens = own_tokens.union(date.tokens);
                } else if date.role == DateRole::Enclosing
                    && date.tokens.ends_before(segment_start)
                    && date.period.get_hours().contains(period.start)
                {
                    ignored_tokens = ignored_tokens.union(date.tokens);
                }
            }
        }
        Self {
            name,
            candidate,
            own_tokens,
            ignored_tokens,
            period_segment: segment_start..segment_end,
            file_name_start: (0..token_count).rfind(starts_segment).unwrap_or(0),
            next_index: 0,
        }
    }

    /// Returns the part that starts at token `index`, and the index after it.
    fn classify(&self, index: usize) -> (NamePart, usize) {
        let name = self.name;
        if self.candidate.tokens.contains(index) {
            return (NamePart::Period, index + 1);
        }
        if self.ignored_tokens.contains(index) || name.is_copy_counter(index) {
            return (NamePart::Ignored, index + 1);
        }
        if self.is_other_date(index) {
            return self.classify_other_date(index);
        }
        match name.tokens[index].kind {
            TokenKind::Number { value, .. } => self.classify_number(index, value),
            TokenKind::Opaque => self.classify_number(index, self.hash_tokens(index..index + 1).0 as i64),
            TokenKind::Word => self.classify_word(index),
        }
    }

    fn classify_number(&self, index: usize, value: i64) -> (NamePart, usize) {
        if let Some((part @ Part { total: Some(_), .. }, end)) = self.parse_part(index) {
            return (NamePart::Part(part), end);
        }
        let is_trailing = index + 1 == self.name.tokens.len()
            && index == self.candidate.tokens.last() + 1
            && self.candidate.value.date().is_some();
        let kind = if is_trailing {
            VariableKind::TrailingNumber
        } else if self.is_directory_number(index) {
            VariableKind::DirectoryNumber
        } else {
            VariableKind::Number
        };
        (NamePart::Variable(kind, value), index + 1)
    }

    /// Whether token `index` is all of a directory name above the period, apart from a calendar unit.
    fn is_directory_number(&self, index: usize) -> bool {
        let name = self.name;
        let has_unit = || !name.is_in_same_segment(index - 1) && is_unit_label(name.get_text(index - 1));
        index < self.period_segment.start
            && !name.is_in_same_segment(index + 1)
            && (!name.is_in_same_segment(index) || has_unit())
    }

    fn classify_word(&self, index: usize) -> (NamePart, usize) {
        let (name, word) = (self.name, self.name.get_text(index));
        if index == self.file_name_start && word == "copy" && name.get_text(index + 1) == "of" {
            return (NamePart::Ignored, index + 2);
        }
        if self.candidate.tokens.ends_before(index)
            && let Some(end) = self.find_end_of_trailing_tags(index)
        {
            return (NamePart::Ignored, end);
        }
        let is_range = self.candidate.value.date().is_some_and(|date| date.range_days > 0);
        if is_range && index == self.candidate.tokens.last() + 1 && is_range_connector(word) {
            return (NamePart::Ignored, index + 1);
        }
        let is_part =
            index >= self.period_segment.start && is_part_word(word) && self.get_free_number(index + 1).is_some();
        match self.parse_part(index + 1).filter(|_| is_part && name.is_in_same_segment(index + 1)) {
            Some((part, _)) if index == self.file_name_start && self.candidate.tokens.ends_before(index) => {
                (NamePart::JobPart(part, self.hash_tokens(index..name.tokens.len())), name.tokens.len())
            }
            Some((part, end)) => (NamePart::Part(part), end),
            None => (NamePart::Word, index + 1),
        }
    }

    fn classify_other_date(&self, index: usize) -> (NamePart, usize) {
        let mut end = index + 1;
        while self.name.is_in_same_segment(end) && self.is_other_date(end) {
            end += 1;
        }
        let kind =
            if end == index + 1 && self.is_unrelated_year(index) { VariableKind::Number } else { VariableKind::Date };
        (NamePart::Variable(kind, self.hash_tokens(index..end).0 as i64), end)
    }

    fn is_other_date(&self, index: usize) -> bool {
        // For the month in `2024-03_1`, the last token is a number, although it could also be a day.
        let extends_period = self.own_tokens.contains(index) && self.name.get_number(index).is_some();
        self.name.date_tokens.contains(index) && !self.candidate.tokens.contains(index) && !extends_period
    }

    /// Whether token `index` is a year so far from the period that it is probably an account number.
    fn is_unrelated_year(&self, index: usize) -> bool {
        match (self.name.get_number(index), self.candidate.value.date()) {
            (Some(year @ 1000..=9999), Some(date)) => (year - i64::from(hour_to_date(date.start).year())).abs() > 1,
            _ => false,
        }
    }

    /// Returns the number at `index`, unless it is the period or part of a date.
    fn get_free_number(&self, index: usize) -> Option<i64> {
        self.name.get_number(index).filter(|_| !self.candidate.tokens.contains(index) && !self.is_other_date(index))
    }

    /// Parses `2` or `2 of 3`.
    fn parse_part(&self, index: usize) -> Option<(Part, usize)> {
        let number = self.name.get_number(index)?.try_into().ok()?;
        let total = self.name.get_total_after(index).filter(|_| !self.candidate.tokens.contains(index + 2));
        let total = total.and_then(|total| total.try_into().ok());
        Some((Part { number, total }, index + if total.is_some() { 3 } else { 1 }))
    }

    /// Returns the end of the path segment if it has only revision tags from `start` on: `final v2.1 (1)`.
    fn find_end_of_trailing_tags(&self, start: usize) -> Option<usize> {
        let mut index = start;
        loop {
            let word = self.name.get_text(index);
            let is_tag = is_revision_tag(word) && (word != "v" || self.get_free_number(index + 1).is_some());
            let is_revision_number =
                index > start && self.get_free_number(index).is_some_and(|number| number <= MAX_REVISION_NUMBER);
            if !is_tag && !is_revision_number {
                return None;
            }
            index += 1;
            if !self.name.is_in_same_segment(index) {
                return Some(index);
            }
        }
    }

    fn hash_tokens(&self, tokens: Range<usize>) -> Key {
        tokens.fold(Key::default().with(0_u8), |key, index| key.with_text(self.name.get_text(index)))
    }
}

impl Iterator for NameParts<'_> {
    type Item = (NamePart, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.next_index;
        if start >= self.name.tokens.len() {
            return None;
        }
        let (part, end) = self.classify(start);
        self.next_index = end;
        Some((part, start..end))
    }
}
