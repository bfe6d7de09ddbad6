//! Splits a series whose periods come in several file formats, so that one format does not hide the gaps of another.

use foldhash::HashSet;

use super::group::{FreeText, Group};
use super::occurrence::Occurrence;
use super::{Input, MIN_PERIODS};
use crate::grouping::group_by_key;
use crate::ratio::Ratio;

/// Without a declared range, a second format is expected if it accompanies this share of the main format's periods.
const MIN_ACCOMPANIED_PERIODS: Ratio = Ratio::new(3, 4);
/// Under a declared range, it is expected if this share of its own periods has the main format too.
/// A lower share is a change of format.
const MIN_OVERLAP_UNDER_RANGE: Ratio = Ratio::new(2, 3);

pub(super) fn split_formats<'a>(group: Group<'a>, input: &Input) -> Vec<Group<'a>> {
    let first_format = group.first().kind.format;
    let has_one_format = group.occurrences.iter().all(|occurrence| occurrence.kind.format == first_format);
    let Some(fit) = group.fit.as_ref().filter(|_| !has_one_format && group.free_text != FreeText::DirectoryContents)
    else {
        return vec![group];
    };
    let list_periods = |occurrences: &[&Occurrence]| -> HashSet<i64> {
        occurrences.iter().map(|occurrence| fit.get_nearest_period(occurrence.value)).collect()
    };
    let mut formats = group_by_key(group.occurrences.iter().copied(), |occurrence| occurrence.kind.format);
    formats.sort_by_key(|occurrences| std::cmp::Reverse(occurrences.len()));
    let mut main = formats.remove(0);
    let (main_periods, is_main_data) = (list_periods(&main), main[0].kind.is_data);
    let mut parts = Vec::new();
    for occurrences in formats {
        let periods = list_periods(&occurrences);
        let shared_count = periods.intersection(&main_periods).count();
        let is_auxiliary = is_main_data && occurrences[0].kind.is_auxiliary;
        let is_expected_under_range = input.options.has_date_range()
            && group.free_text == FreeText::None
            && !occurrences[0].kind.is_auxiliary
            && MIN_OVERLAP_UNDER_RANGE.is_reached_by(shared_count, periods.len());
        let is_expected =
            MIN_ACCOMPANIED_PERIODS.is_reached_by(shared_count, main_periods.len()) || is_expected_under_range;
        if is_expected && shared_count >= MIN_PERIODS && periods != main_periods {
            parts.push(occurrences);
        } else if !is_auxiliary {
            main.extend(occurrences);
        }
    }
    if main.len() == group.occurrences.len() {
        return vec![group];
    }
    let refit = |occurrences| {
        let part = Group { order: group.order, ..Group::new(occurrences, group.free_text, &input.options) };
        if part.fit.is_some() { Some(part) } else { part.with_sequence(fit.sequence(), 1, &input.options) }
    };
    std::iter::once(main).chain(parts).filter_map(refit).collect()
}
