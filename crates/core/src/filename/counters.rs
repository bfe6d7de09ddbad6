//! The numbers in a name that could count files. Versions, sizes and random ids are excluded.

use super::words::{is_revision_tag, is_size_unit};
use super::{Confidence, Counter, DateCandidate, ParsedFilename, TokenSet};
use crate::calendar::DatePrecision;

/// In a name with more numbers than this, only the first and the last are counters.
const MAX_COUNTERS: usize = 8;

impl ParsedFilename {
    pub(super) fn find_counters(&mut self) {
        self.counters.clear();
        let mut used: TokenSet = self.dates.iter().filter(|date| is_certain(date)).map(|date| date.tokens).collect();
        let mut numbers: TokenSet = (0..self.tokens.len())
            .filter(|&index| self.get_number(index).is_some() && !used.contains(index))
            .map(|index| TokenSet::from_range(index, 1))
            .collect();
        if numbers.count() > MAX_COUNTERS {
            numbers = TokenSet::from_range(numbers.first(), 1).union(TokenSet::from_range(numbers.last(), 1));
        }
        for index in numbers.first()..=numbers.last() {
            let Some(value) = self.get_number(index).filter(|_| numbers.contains(index) && !used.contains(index))
            else {
                continue;
            };
            let total = self.get_total_after(index);
            if total.is_some() || !(self.is_version(index) || self.is_size(index) || self.starts_random_id(index)) {
                let tokens = TokenSet::from_range(index, if total.is_some() { 3 } else { 1 });
                used = used.union(tokens);
                self.counters.push(Counter { value, tokens, total });
            }
        }
    }

    /// Returns the M of an `N-of-M` that starts at token `index`.
    pub fn get_total_after(&self, index: usize) -> Option<i64> {
        let (number, total) = (self.get_number(index)?, self.get_number(index + 2)?);
        let is_one_segment = self.is_in_same_segment(index + 1) && self.is_in_same_segment(index + 2);
        (self.get_text(index + 1) == "of" && is_one_segment && number <= total).then_some(total)
    }

    /// `v2`, the numbers of `1.9.3`, `4_1_2` or `v1_31`, and a number just after them (`1.9.3-p5`).
    fn is_version(&self, index: usize) -> bool {
        if self.follows_version_tag(index) {
            return true;
        }
        // `scan.2024.001` and `part.0001.5` pad their numbers, which versions never do.
        if self.get_text(index).len() > 2 && self.get_text(index).starts_with('0') {
            return false;
        }
        let mut preceding = (0..index).rev().take(2).take_while(|&before| self.is_in_same_segment(before + 1));
        self.is_in_release_number(index)
            || preceding.any(|before| !self.date_tokens.contains(before) && self.is_in_release_number(before))
    }

    fn is_in_release_number(&self, index: usize) -> bool {
        if self.joins_numbers(index, b'.') || self.joins_numbers(index + 1, b'.') {
            return true;
        }
        let first = (0..=index).rfind(|&index| !self.joins_numbers(index, b'_')).unwrap_or(0);
        let last = (index..).find(|&index| !self.joins_numbers(index + 1, b'_')).unwrap_or(index);
        let follows_v = first > 0 && self.get_text(first - 1) == "v";
        let is_short_and_unpadded = |index: usize| matches!(self.get_text(index).as_bytes(), [_] | [b'1'..=b'9', _]);
        last - first + usize::from(follows_v) >= 2 && (first..=last).all(is_short_and_unpadded)
    }

    /// Whether token `index` and the one before it are numbers with `separator` between them.
    fn joins_numbers(&self, index: usize, separator: u8) -> bool {
        index > 0
            && self.get_number(index - 1).is_some()
            && self.get_number(index).is_some()
            && self.tokens[index].separator == separator
    }

    fn follows_version_tag(&self, index: usize) -> bool {
        let Some(tag) = index.checked_sub(1).filter(|_| self.is_in_same_segment(index)) else { return false };
        // `V7__add_index.sql` and `v211.go` are migrations: the letter starts the name.
        let is_migration =
            !self.is_in_same_segment(tag) && (self.is_in_same_segment(index + 1) || self.get_text(index).len() > 2);
        is_revision_tag(self.get_text(tag)) && !self.get_text(tag).starts_with("archive") && !is_migration
    }

    /// Whether the name starts with alternating digits and ASCII letters, as `2RG4T9AJK3` does.
    fn starts_random_id(&self, index: usize) -> bool {
        const MIN_ID_TOKENS: usize = 4;
        !self.is_in_same_segment(index)
            && (index + 1..index + MIN_ID_TOKENS).all(|next| self.is_adjacent(next) && self.get_text(next).is_ascii())
    }

    /// `16x16`, `logo@2x`, `128px`.
    fn is_size(&self, index: usize) -> bool {
        let is_height = index > 1
            && self.is_adjacent(index)
            && self.get_text(index - 1) == "x"
            && self.get_number(index - 2).is_some();
        is_height || (self.is_adjacent(index + 1) && is_size_unit(self.get_text(index + 1)))
    }
}

/// Whether the digits of `date` can be nothing else.
fn is_certain(date: &DateCandidate) -> bool {
    date.confidence == Confidence::High || (date.period.precision == DatePrecision::Hour && date.max_cadence.is_none())
}
