//! Combines tokens into the fields of dates: a number together with the word that labels it.

use std::ops::RangeInclusive;

use super::months::{CalendarWord, parse_calendar_word};
use super::words::{
    Unit, get_era_start, is_filler, is_ordinal_ending, parse_ordinal_unit, parse_unit_prefix, parse_unit_suffix,
};
use super::{MIN_YEAR, ParsedFilename, TokenKind, TokenSet};

const MAX_YEAR: i64 = 2199;
/// Two-digit years from this one on are in the 1900s, since files about the 1950s outnumber those about the 2050s.
const SHORT_YEAR_PIVOT: i64 = 50;

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub value: i64,
    /// 0 for a word, including the name of a month.
    pub digits: u8,
    pub unit: Option<Unit>,
    /// Whether the label is a letter with many meanings, which counts only beside a year.
    pub has_ambiguous_label: bool,
    pub separator: u8,
    pub tokens: TokenSet,
}

impl ParsedFilename {
    pub(super) fn find_fields(&mut self) {
        self.fields.clear();
        self.date_tokens = TokenSet::default();
        let mut index = 0;
        while index < self.tokens.len() {
            let calendar_word = self.parse_calendar_token(index);
            let (field, length) =
                self.parse_field_after_filler(index).unwrap_or_else(|| self.parse_field(index, calendar_word));
            let tokens = TokenSet::from_range(index, length);
            if field.is_month_name() || (field.is_word() && calendar_word.is_some()) {
                self.date_tokens = self.date_tokens.union(tokens);
            }
            self.fields.push(Field { separator: self.tokens[index].separator, tokens, ..field });
            index += length;
        }
    }

    fn parse_calendar_token(&self, index: usize) -> Option<CalendarWord> {
        if self.tokens[index].kind == TokenKind::Word { parse_calendar_word(self.get_text(index)) } else { None }
    }

    /// Parses the `de marzo` of `5 de marzo`.
    fn parse_field_after_filler(&self, index: usize) -> Option<(Field, usize)> {
        let follows_field = self.fields.last().is_some_and(|previous| !previous.is_word());
        if !follows_field || !is_filler(self.get_text_in_segment(index)) || !self.is_in_same_segment(index + 1) {
            return None;
        }
        let (field, length) = self.parse_field(index + 1, self.parse_calendar_token(index + 1));
        Some(if field.unit.is_some() || field.get_year().is_some() { (field, length + 1) } else { (Field::word(), 1) })
    }

    /// Returns the field that starts at token `index`, and its number of tokens.
    fn parse_field(&self, index: usize, calendar_word: Option<CalendarWord>) -> (Field, usize) {
        match (self.tokens[index].kind, calendar_word) {
            _ if self.is_copy_counter(index) => (Field::word(), 1),
            (TokenKind::Number { value, digits }, _) => self.parse_number_field(index, value, digits),
            (_, Some(CalendarWord::Month(month))) => (Field::new(month.into(), 0, Some(Unit::Month)), 1),
            _ => self.parse_word_field(index).unwrap_or((Field::word(), 1)),
        }
    }

    /// Parses a number with its ordinal ending and its label: `1st quarter`.
    fn parse_number_field(&self, index: usize, value: i64, digits: u8) -> (Field, usize) {
        let has_ending = digits <= 2 && self.is_adjacent(index + 1) && is_ordinal_ending(self.get_text(index + 1));
        let length = 1 + usize::from(has_ending);
        let label = index + length;
        let unit = parse_unit_suffix(self.get_text_in_segment(label), digits, self.is_adjacent(label))
            // In `Acct1 Quarter 2`, the label belongs to the number after it.
            .filter(|_| self.is_adjacent(label) || self.parse_labelled_field(label).is_none());
        match Field::new(value, digits, unit).validate_label(self.get_text(label)) {
            Some(field) => (field, length + 1),
            None => (Field::new(value, digits, None), length),
        }
    }

    fn parse_word_field(&self, index: usize) -> Option<(Field, usize)> {
        let word = self.get_text(index);
        if let (Some(era_start), Some(year), "年") =
            (get_era_start(word), self.get_number(index + 1), self.get_text(index + 2))
        {
            return Some((Field::new(era_start + year, 4, Some(Unit::Year)), 3));
        }
        if let Some((unit, value, length)) = parse_ordinal_unit(word, self.get_text_in_segment(index + 1)) {
            return Some((Field::new(value, 0, Some(unit)), length));
        }
        Some((self.parse_labelled_field(index)?, 2))
    }

    /// Parses a label and the number after it: `Q3`, `month=03`.
    fn parse_labelled_field(&self, index: usize) -> Option<Field> {
        let number = self.tokens.get(index + 1).filter(|_| self.is_in_same_segment(index + 1))?;
        let TokenKind::Number { value, digits } = number.kind else { return None };
        let label = self.get_text(index);
        let field = Field::new(value, digits, parse_unit_prefix(label, digits)).validate_label(label)?;
        // In `week 05-03-2024` the number starts a date, and in `s_31` the letter is only a name.
        let is_separate = field.has_ambiguous_label || (digits <= 2 && self.continues_as_date(index + 1));
        (matches!(number.separator, 0 | b'=') || !is_separate).then_some(field)
    }

    /// Whether two more numbers with equal separators follow token `index`.
    fn continues_as_date(&self, index: usize) -> bool {
        (index + 1..=index + 2).all(|next| self.get_number(next).is_some() && self.is_in_same_segment(next))
            && self.get_text(index + 1).len() <= 2
            && self.tokens[index + 1].separator == self.tokens[index + 2].separator
    }

    fn get_text_in_segment(&self, index: usize) -> &str {
        if self.is_in_same_segment(index) { self.get_text(index) } else { "" }
    }
}

impl Field {
    fn new(value: i64, digits: u8, unit: Option<Unit>) -> Self {
        Self { value, digits, unit, has_ambiguous_label: false, separator: 0, tokens: TokenSet::default() }
    }

    fn word() -> Self {
        Self::new(0, 0, None)
    }

    /// Returns the field if it has a unit, and its value is valid for that unit.
    fn validate_label(self, label: &str) -> Option<Self> {
        let values = match self.unit? {
            Unit::Year | Unit::FiscalYear => 0..=9999,
            Unit::Half => 1..=2,
            Unit::Quarter => 1..=4,
            Unit::Month => 1..=12,
            Unit::Week => 1..=53,
            Unit::Day => 1..=31,
            Unit::Hour => 0..=23,
        };
        let has_ambiguous_label = matches!(label, "s" | "t" | "m" | "d" | "se");
        values.contains(&self.value).then_some(Self { has_ambiguous_label, ..self })
    }

    pub fn is_word(self) -> bool {
        self.digits == 0 && self.unit.is_none()
    }

    pub fn is_month_name(self) -> bool {
        self.digits == 0 && self.unit == Some(Unit::Month)
    }

    /// Returns the value of an unlabelled number with this many digits.
    pub fn get_unlabelled(self, digits: RangeInclusive<u8>) -> Option<i64> {
        (self.unit.is_none() && digits.contains(&self.digits)).then_some(self.value)
    }

    /// Returns the value of a field that is labelled `unit`, or of a small number that could be one.
    pub fn get_as_unit(self, unit: Unit) -> Option<i64> {
        if self.unit == Some(unit) { Some(self.value) } else { self.get_unlabelled(1..=2) }
    }

    /// Returns a year that is labelled, or that has four digits.
    pub fn get_year(self) -> Option<i64> {
        match (self.unit, self.digits) {
            (Some(Unit::Year | Unit::FiscalYear), 2) => Some(expand_short_year(self.value)),
            (Some(Unit::Year | Unit::FiscalYear) | None, 4) => validate_year(self.value),
            _ => None,
        }
    }

    pub fn get_short_year(self) -> Option<i64> {
        self.get_unlabelled(2..=2).map(expand_short_year)
    }
}

pub(super) fn validate_year(year: i64) -> Option<i64> {
    (MIN_YEAR..=MAX_YEAR).contains(&year).then_some(year)
}

pub(super) fn expand_short_year(year: i64) -> i64 {
    year + if year < SHORT_YEAR_PIVOT { 2000 } else { 1900 }
}
