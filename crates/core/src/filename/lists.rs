//! Names that list several periods: `2024-07,08`, `July and August 2024`, `INV-0006+0007`.

use super::tokens::LIST_SEPARATOR;
use super::words::is_conjunction;
use super::{ParsedFilename, PeriodValue, TokenSet, parse_month_name};
use crate::calendar::{DatePrecision, hour_to_date};

/// The largest distance, in periods, between a listed period and the one that is written in full.
const MAX_OFFSET: i64 = 15;

/// The other periods that a name lists, as offsets from a candidate.
#[derive(Clone, Copy, Default)]
pub(crate) struct ListedOffsets(u32);

#[derive(Default)]
pub(crate) struct ListedPeriods {
    pub offsets: ListedOffsets,
    /// The tokens of the other periods, and of the conjunctions between them.
    pub tokens: TokenSet,
}

impl ListedOffsets {
    /// Returns the offsets in ascending order, including 0.
    pub fn iter(self) -> impl Iterator<Item = i64> {
        let mut bits = self.0 | 1 << MAX_OFFSET;
        std::iter::from_fn(move || {
            let index = bits.trailing_zeros();
            bits &= bits.checked_sub(1)?;
            Some(i64::from(index) - MAX_OFFSET)
        })
    }
}

impl ListedPeriods {
    fn add(&mut self, offset: i64, first_token: usize, last_token: usize) {
        self.offsets.0 |= 1 << (offset + MAX_OFFSET);
        self.tokens = self.tokens.union(TokenSet::from_range(first_token, last_token - first_token + 1));
    }
}

impl ParsedFilename {
    /// Finds the periods that are listed before or after `value`, which is written in `tokens`.
    pub(super) fn find_listed_periods(&self, value: PeriodValue, tokens: TokenSet) -> ListedPeriods {
        let mut listed = ListedPeriods::default();
        if value.date().is_some_and(|date| date.range_days != 0) {
            return listed;
        }
        let (mut last, mut previous_offset) = (tokens.last(), 0);
        while let Some((offset, end)) = self.parse_next_item(value, tokens, last)
            && (previous_offset + 1..=MAX_OFFSET).contains(&offset)
        {
            listed.add(offset, last + 1, end);
            (last, previous_offset) = (end, offset);
        }
        let (mut first, mut next_offset) = (tokens.first(), 0);
        while let Some((offset, start)) = self.parse_previous_item(value, tokens, first)
            && (-MAX_OFFSET..next_offset).contains(&offset)
        {
            listed.add(offset, start, first - 1);
            (first, next_offset) = (start, offset);
        }
        listed
    }

    /// Returns the offset and the last token of the item after token `last`.
    fn parse_next_item(&self, value: PeriodValue, tokens: TokenSet, last: usize) -> Option<(i64, usize)> {
        let start = last + 1 + usize::from(is_conjunction(self.get_text(last + 1)));
        if !(last + 1..=start).all(|index| self.is_in_same_segment(index)) {
            return None;
        }
        if start == last + 1 && self.tokens[start].separator != LIST_SEPARATOR && !self.are_consecutive_months(last) {
            return None;
        }
        let full_date = self.dates.iter().find(|date| {
            date.tokens.first() == start && Some(date.period.precision) == value.date().map(|own| own.precision)
        });
        if let Some(date) = full_date {
            let offset = (1..=MAX_OFFSET).find(|&offset| value.add_periods(offset).position() == date.period.start)?;
            return Some((offset, date.tokens.last()));
        }
        // The label may be repeated: `2024-Q1,Q2`.
        let has_label = tokens.last() > 0
            && self.get_number(start).is_none()
            && self.get_text(start) == self.get_text(tokens.last() - 1);
        let item = start + usize::from(has_label);
        Some((self.get_item_offset(value, tokens.last(), item, 1)?, item))
    }

    /// Returns the offset and the first token of the item before token `first`.
    fn parse_previous_item(&self, value: PeriodValue, tokens: TokenSet, first: usize) -> Option<(i64, usize)> {
        let before = first.checked_sub(1).filter(|_| self.is_in_same_segment(first) && value.date().is_some())?;
        let has_conjunction = is_conjunction(self.get_text(before)) && self.is_in_same_segment(before);
        if !has_conjunction && self.tokens[first].separator != LIST_SEPARATOR && !self.are_consecutive_months(before) {
            return None;
        }
        let item = before - usize::from(has_conjunction);
        let own_item = (tokens.first()..=tokens.last()).find(|&index| self.get_item_value(index).is_some())?;
        let offset = self.get_item_offset(value, own_item, item, -1)?;
        let has_label = item > 0 && own_item > tokens.first() && self.get_text(item - 1) == self.get_text(own_item - 1);
        Some((offset, item - usize::from(has_label)))
    }

    /// Returns the distance from token `own_item` to token `item`, if the former is the smallest unit of
    /// `value` and both are written alike. Months wrap around in `direction`.
    fn get_item_offset(&self, value: PeriodValue, own_item: usize, item: usize, direction: i64) -> Option<i64> {
        let (own_value, item_value) = (self.get_item_value(own_item)?, self.get_item_value(item)?);
        let [own_digits, item_digits] = [own_item, item].map(|index| self.tokens[index].count_digits());
        let gains_digit = own_digits == 1 && item_value >= 10;
        if own_value != get_smallest_unit(value)? || (own_digits != item_digits && !gains_digit) {
            return None;
        }
        let offset = item_value - own_value;
        let wraps = value.date().is_some_and(|date| date.precision == DatePrecision::Month) && offset * direction < 0;
        let offset = if wraps { offset + 12 * direction } else { offset };
        let is_valid = offset.abs() <= MAX_OFFSET && get_smallest_unit(value.add_periods(offset)) == Some(item_value);
        is_valid.then_some(offset)
    }

    fn get_item_value(&self, index: usize) -> Option<i64> {
        self.get_number(index).or_else(|| parse_month_name(self.get_text(index)).map(i64::from))
    }

    /// Whether token `index` and the next name consecutive months, as in `Jul-Aug`.
    fn are_consecutive_months(&self, index: usize) -> bool {
        let get_month =
            |index: usize| parse_month_name(self.get_text(index)).filter(|_| self.date_tokens.contains(index));
        self.get_number(index).is_none()
            && get_month(index).is_some_and(|month| get_month(index + 1) == Some(month % 12 + 1))
    }
}

/// Returns the day of the month, the month of the year, and so on.
fn get_smallest_unit(value: PeriodValue) -> Option<i64> {
    let Some(period) = value.date() else { return Some(value.position()) };
    let date = hour_to_date(period.start);
    Some(match period.precision {
        DatePrecision::Hour => return None,
        DatePrecision::Day => date.day().into(),
        DatePrecision::Week => date.iso_week_date().week().into(),
        DatePrecision::Month => date.month().into(),
        DatePrecision::Quarter => i64::from(date.month() + 2) / 3,
        DatePrecision::HalfYear => i64::from(date.month() + 5) / 6,
        DatePrecision::Year => date.year().into(),
    })
}
