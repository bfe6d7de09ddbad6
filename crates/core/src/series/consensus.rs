//! Drops the interpretations that similar names rule out: `2024-07` is no month beside `2024-31`, and
//! `01-02-2024` is not month-first beside `25-02-2024`.

use foldhash::HashMap;

use super::Input;
use super::occurrence::Occurrence;
use crate::calendar::{DatePrecision, Sequence};
use crate::filename::{Confidence, DateOrder};
use crate::ratio::Ratio;

/// The share of the names of one shape that must allow a date format. One exception is always tolerated.
const MIN_AGREEMENT: Ratio = Ratio::new(9, 10);

/// The first and last token, precision and order of a date.
type DateFormat = (u8, u8, Option<DatePrecision>, Option<DateOrder>);

/// For one shape: the number of names, and the number that allow each date format.
#[derive(Default)]
struct Votes {
    name_count: usize,
    by_format: Vec<(DateFormat, usize)>,
}

/// Returns whether each of `occurrences`, which are ordered by file, is accepted.
pub(super) fn judge_occurrences(occurrences: &[Occurrence], input: &Input) -> Vec<bool> {
    let votes = count_votes(occurrences);
    let is_allowed = |occurrence: &Occurrence| !needs_votes(occurrence) || votes[&occurrence.shape].allow(occurrence);
    let keeps_date_digits = input.options.sequence == Some(Sequence::Numeric) || !input.options.patterns.is_empty();
    let is_accepted = |occurrence: &Occurrence, of_file: &[Occurrence]| {
        let has_allowed =
            |predicate: &dyn Fn(&Occurrence) -> bool| of_file.iter().any(|other| predicate(other) && is_allowed(other));
        match (occurrence.get_precision(), occurrence.format.order, input.options.date_options.date_order) {
            (None, ..) => keeps_date_digits || !has_allowed(&|date| is_inside_clear_date(occurrence, date)),
            // The declared order applies wherever the names allow it.
            (Some(DatePrecision::Hour | DatePrecision::Day), Some(order), Some(declared)) if order != declared => {
                is_allowed(occurrence) && !has_allowed(&|other| other.format.order == Some(declared))
            }
            _ => is_allowed(occurrence),
        }
    };
    let files = occurrences.chunk_by(|left, right| left.file == right.file);
    files.flat_map(|of_file| of_file.iter().map(move |occurrence| is_accepted(occurrence, of_file))).collect()
}

fn count_votes(occurrences: &[Occurrence]) -> HashMap<u32, Votes> {
    let mut votes: HashMap<u32, Votes> = HashMap::default();
    for occurrence in occurrences.iter().filter(|occurrence| needs_votes(occurrence)) {
        votes.entry(occurrence.shape).or_default();
    }
    for of_file in occurrences.chunk_by(|left, right| left.file == right.file) {
        if let Some(votes) = votes.get_mut(&of_file[0].shape) {
            votes.add_name(of_file);
        }
    }
    votes
}

impl Votes {
    fn add_name(&mut self, occurrences: &[Occurrence]) {
        self.name_count += 1;
        for format in occurrences.iter().filter(|occurrence| occurrence.value.date().is_some()).map(get_date_format) {
            match self.by_format.iter_mut().find(|(known, _)| *known == format) {
                Some((_, count)) => *count += 1,
                None => self.by_format.push((format, 1)),
            }
        }
    }

    fn allow(&self, occurrence: &Occurrence) -> bool {
        let format = get_date_format(occurrence);
        let count = self.by_format.iter().find(|(known, _)| *known == format).map_or(0, |(_, count)| *count);
        count + 1 >= self.name_count || MIN_AGREEMENT.is_reached_by(count, self.name_count)
    }
}

fn needs_votes(occurrence: &Occurrence) -> bool {
    occurrence.value.date().is_some() && occurrence.format.confidence != Confidence::High
}

fn get_date_format(occurrence: &Occurrence) -> DateFormat {
    let format = occurrence.format;
    (format.first_token, format.last_token, occurrence.get_precision(), format.order)
}

/// Whether `counter` is among the digits of a date that has a four-digit year and is more than a year.
fn is_inside_clear_date(counter: &Occurrence, date: &Occurrence) -> bool {
    let format = date.format;
    let is_clear = match date.get_precision() {
        None => false,
        Some(DatePrecision::Year) => format.token_count > 1,
        Some(_) => format.max_cadence.is_none(),
    };
    is_clear
        && format.confidence > Confidence::Low
        && !format.has_short_year
        && (format.first_token..=format.last_token).contains(&counter.format.first_token)
}
