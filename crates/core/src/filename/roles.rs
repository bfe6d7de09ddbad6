//! How the dates in one name relate to each other.

use super::tokens::LIST_SEPARATOR;
use super::words::is_range_connector;
use super::{Confidence, DateCandidate, DateRole, ParsedFilename, TokenSet};

impl ParsedFilename {
    pub(super) fn assign_date_roles(&mut self) {
        let mut enclosing_tokens = TokenSet::default();
        for index in 0..self.dates.len() {
            let date = self.relate_to_other_dates(self.dates[index]);
            if date.role == DateRole::Enclosing {
                enclosing_tokens = enclosing_tokens.union(date.tokens);
            }
            if date.is_plausible() {
                self.date_tokens = self.date_tokens.union(date.tokens);
            }
            self.dates[index] = date;
        }
        // If `2024-03` is the month of a date inside it, it is not a week.
        self.dates.retain(|date| date.is_plausible() || !enclosing_tokens.is_superset(date.tokens));
    }

    /// Returns `date` with its role, its ordinal and the length of its range.
    fn relate_to_other_dates(&self, date: DateCandidate) -> DateCandidate {
        let (mut related, mut earlier_starts) = (date, TokenSet::default());
        let precision = date.period.precision.without_time();
        for other in self.dates.iter().filter(|other| other.is_plausible() && other.tokens != date.tokens) {
            let (is_disjoint, other_precision) =
                (!other.tokens.intersects(date.tokens), other.period.precision.without_time());
            let is_alike = is_disjoint && other_precision == precision;
            let is_earlier = is_alike && other.tokens.ends_before(date.tokens.last());
            let is_longer =
                is_disjoint && other_precision > precision && !other.period.get_hours().contains(date.period.start);
            if self.is_enclosing(&date, other) {
                related.role = DateRole::Enclosing;
            } else if related.role == DateRole::Primary && (is_longer || is_earlier) {
                related.role = DateRole::Secondary;
            }
            if is_earlier {
                earlier_starts = earlier_starts.union(TokenSet::from_range(other.tokens.first(), 1));
            }
            if is_alike
                && let Some(days) =
                    self.count_range_days(&date, other).or_else(|| Some(-self.count_range_days(other, &date)?))
            {
                related.period.range_days = days;
            }
        }
        DateCandidate { ordinal: earlier_starts.count() as u8, ..related }
    }

    fn is_enclosing(&self, outer: &DateCandidate, inner: &DateCandidate) -> bool {
        inner.period.precision < outer.period.precision
            && inner.max_cadence.is_none()
            && (inner.confidence == Confidence::High || self.is_in_parent_directory(outer, inner))
            && outer.period.get_hours().contains(inner.period.start)
    }

    fn is_in_parent_directory(&self, outer: &DateCandidate, inner: &DateCandidate) -> bool {
        (outer.tokens.last()..inner.tokens.last()).any(|index| !self.is_in_same_segment(index + 1))
    }

    /// Whether only `end` or `end_date` is between the dates, as in `start=2024-01-01/end=2024-03-31`.
    fn has_end_label(&self, start: &DateCandidate, end: &DateCandidate) -> bool {
        let words = (start.tokens.last() + 1..end.tokens.first()).map(|index| self.get_text(index));
        words.clone().eq(["end"]) || words.eq(["end", "date"])
    }

    /// Counts the days from `start` to `end`, inclusive, if they are written as a range.
    fn count_range_days(&self, start: &DateCandidate, end: &DateCandidate) -> Option<i16> {
        let is_joined = match end.tokens.first().checked_sub(start.tokens.last())? {
            1 => self.tokens[end.tokens.first()].separator != LIST_SEPARATOR,
            2 => is_range_connector(self.get_text(start.tokens.last() + 1)),
            _ => false,
        };
        let is_adjacent = is_joined && !self.is_in_parent_directory(start, end);
        if !(is_adjacent || self.has_end_label(start, end))
            || start.order != end.order
            || start.period.start > end.period.start
        {
            return None;
        }
        ((end.period.get_hours().last - start.period.start) / 24 + 1).try_into().ok()
    }
}
