//! Groups occurrences by template, once for each order of day and month that their names allow.

use foldhash::HashMap;
use rayon::prelude::*;

use super::cadence::fit_crowded_dates;
use super::group::{Fit, FreeText, Group, count_distinct_values, list_distinct_values};
use super::name_part::Key;
use super::occurrence::{Occurrence, Scope};
use super::titles::merge_titles;
use super::{DetectionOptions, Input, MIN_PERIODS};
use crate::calendar::{Cadence, DatePrecision, Sequence, hour_to_date};
use crate::filename::{DateOrder, NamedPeriod};
use crate::grouping::group_by_key;
use crate::ratio::Ratio;

/// A file name is standard if it is in this share of the dated directories between its first and its last.
const MIN_STANDARD_FILE_DENSITY: Ratio = Ratio::new(4, 5);
/// A file name is also expected if it is in this share of all dated directories.
const MIN_EXPECTED_FILE_SHARE: Ratio = Ratio::new(1, 2);
/// Dated directories have a fixed layout if this share of their files has a recurring name.
const MIN_RECURRING_FILE_SHARE: Ratio = Ratio::new(2, 3);
/// More fixed days in a month are a step in days, such as every second day.
const MAX_SLOTS_PER_MONTH: usize = 4;
const MIN_SLOT_DENSITY: Ratio = Ratio::new(4, 5);
/// The share of the dates that must be in regular slots.
const MIN_SLOT_COVERAGE: Ratio = Ratio::new(9, 10);

pub(super) fn build_groups<'a>(
    occurrences: &[&'a Occurrence],
    enclosed_counts: &HashMap<Key, usize>,
    input: &Input,
) -> Vec<Group<'a>> {
    let directories = group_by_key(occurrences.iter().copied(), |occurrence| {
        (occurrence.keys.get(Scope::Directory), occurrence.get_class())
    });
    let build_for_order = |(order, occurrences): (Option<DateOrder>, Vec<&'a Occurrence>)| {
        let mut groups = merge_titles(group_by_template(occurrences, enclosed_counts, &input.options), input);
        groups.retain(|group| {
            order.is_none() || group.occurrences.iter().any(|occurrence| occurrence.format.order.is_some())
        });
        groups
            .into_iter()
            .flat_map(|group| fit_frequent_dates(group, &input.options))
            .map(move |group| Group { order, ..group })
    };
    directories.into_par_iter().flat_map_iter(split_by_order).flat_map_iter(build_for_order).collect()
}

/// Returns the occurrences that hold under each date order. Those without an order hold under all.
pub(super) fn split_by_order(occurrences: Vec<&Occurrence>) -> Vec<(Option<DateOrder>, Vec<&Occurrence>)> {
    if occurrences.iter().all(|occurrence| occurrence.format.order.is_none()) {
        return vec![(None, occurrences)];
    }
    let orders = DateOrder::ALL.map(Some).into_iter().chain([None]);
    let used_orders = orders.filter(|&order| occurrences.iter().any(|occurrence| occurrence.format.order == order));
    let holds_under =
        |occurrence: &Occurrence, order| occurrence.format.order.is_none() || occurrence.format.order == order;
    used_orders
        .map(|order| (order, occurrences.iter().copied().filter(|occurrence| holds_under(occurrence, order)).collect()))
        .collect()
}

fn group_by_template<'a>(
    occurrences: Vec<&'a Occurrence>,
    enclosed_counts: &HashMap<Key, usize>,
    options: &DetectionOptions,
) -> Vec<Group<'a>> {
    let (in_directories, mut by_name): (Vec<&Occurrence>, Vec<&Occurrence>) =
        occurrences.into_iter().partition(|occurrence| occurrence.is_in_directory);
    let mut groups = Vec::new();
    for contents in group_by_key(in_directories, |occurrence| occurrence.keys.get(Scope::Segment)) {
        // `2024-03/` is no period if most of its files have dates of their own.
        if enclosed_counts.get(&contents[0].keys.get(Scope::Segment)).is_some_and(|&count| count > contents.len()) {
            continue;
        }
        match split_fixed_layout(&contents) {
            Some((expected, occasional)) => {
                by_name.extend(expected);
                groups.extend(
                    occasional
                        .into_iter()
                        .map(|file| Group { fit: None, ..Group::new(file, FreeText::DirectoryFile, options) }),
                );
            }
            None => groups.push(Group::new(contents, FreeText::DirectoryContents, options)),
        }
    }
    let templates = group_by_key(by_name, |occurrence| occurrence.keys.get(Scope::Whole));
    groups.par_extend(templates.into_par_iter().map(|occurrences| Group::new(occurrences, FreeText::None, options)));
    groups
}

/// If dated directories contain the same file names, returns the occurrences of the expected names,
/// and those of each occasional name.
fn split_fixed_layout<'a>(contents: &[&'a Occurrence]) -> Option<(Vec<&'a Occurrence>, Vec<Vec<&'a Occurrence>>)> {
    let mut files = group_by_key(contents.iter().copied(), |occurrence| occurrence.keys.get(Scope::Whole));
    if files.len() == 1 {
        return Some((files.pop()?, Vec::new()));
    }
    let directories = list_distinct_values(contents);
    files.retain(|file| file.len() >= MIN_PERIODS && count_distinct_values(file) >= MIN_PERIODS);
    let recurring_count = files.iter().map(Vec::len).sum();
    let (standard, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_standard_file(file, &directories));
    let mut expected = standard.concat();
    if !MIN_RECURRING_FILE_SHARE.is_reached_by(recurring_count, contents.len())
        || count_distinct_values(&expected) + MIN_PERIODS <= directories.len()
    {
        return None;
    }
    let (frequent, occasional): (Vec<_>, Vec<_>) = others
        .into_iter()
        .partition(|file| MIN_EXPECTED_FILE_SHARE.is_reached_by(count_distinct_values(file), directories.len()));
    expected.extend(frequent.into_iter().flatten());
    Some((expected, occasional))
}

fn is_standard_file(file: &[&Occurrence], directories: &[i64]) -> bool {
    let values = list_distinct_values(file);
    let span = directories.partition_point(|&value| value <= values[values.len() - 1])
        - directories.partition_point(|&value| value < values[0]);
    values.len() + 1 >= span || MIN_STANDARD_FILE_DENSITY.is_reached_by(values.len(), span)
}

/// Fits a group with several dates in each period: as one series for each slot, such as the 15th and
/// the end of the month, or else as a crowded series.
pub(super) fn fit_frequent_dates<'a>(mut group: Group<'a>, options: &DetectionOptions) -> Vec<Group<'a>> {
    let Some(precision) = group.first().get_precision() else { return vec![group] };
    let has_declared_cadence =
        options.sequence.and_then(Sequence::cadence).is_some_and(|cadence| precision.supports(cadence));
    if group.fit.is_some()
        || has_declared_cadence
        || precision > DatePrecision::Day
        || group.occurrences.len() < 2 * MIN_PERIODS
        || group.free_text == FreeText::DirectoryFile
        || group.has_low_confidence()
    {
        return vec![group];
    }
    let dates = group.list_dates();
    let slots = split_into_slots(&group, Cadence::Hourly, |date| date.seconds / 60, dates.len(), options)
        .or_else(|| split_into_slots(&group, Cadence::Monthly, get_month_slot, dates.len(), options));
    if let Some(slots) = slots {
        return slots;
    }
    group.fit = fit_crowded_dates(&dates, group.get_fit_options(None, MIN_PERIODS, options))
        .map(|fit| Fit::Calendar(Box::new(fit)));
    vec![group]
}

/// The day of the month, with one slot for the ends of all months.
fn get_month_slot(date: NamedPeriod) -> u16 {
    hour_to_date(date.start).day().min(28) as u16
}

fn split_into_slots<'a>(
    group: &Group<'a>,
    cadence: Cadence,
    get_slot: fn(NamedPeriod) -> u16,
    date_count: usize,
    options: &DetectionOptions,
) -> Option<Vec<Group<'a>>> {
    let slots = group_by_key(group.occurrences.iter().copied(), |occurrence| occurrence.value.date().map(get_slot));
    if slots.len() == 1 || (cadence == Cadence::Monthly && slots.len() > MAX_SLOTS_PER_MONTH) {
        return None;
    }
    let mut slots: Vec<_> =
        slots.into_iter().map(|occurrences| Group::new(occurrences, group.free_text, options)).collect();
    slots.retain(|slot| {
        slot.sequence().and_then(Sequence::cadence).is_some_and(|own| own >= cadence)
            && slot.observed().is_some_and(|observed| observed.has_density(MIN_SLOT_DENSITY))
    });
    MIN_SLOT_COVERAGE.is_reached_by(slots.iter().map(Group::count_periods).sum(), date_count).then_some(slots)
}
