//! Builds one series of numbers for each counter and group.

use std::sync::Arc;

use super::numbers::Template;
use super::presence::SeriesValues;
use super::series::{collect_intervals, get_hull};
use super::{ColumnSeries, Duplicate, MAX_ENTRIES, SeriesError, SeriesOptions, SeriesSet, TableAccumulator};
use crate::interval::{Interval, IntervalSet};
use crate::range::{NumberFormat, PeriodAxis, normalize_prefix};

/// The numbers that share a template, or that continue from one template to the next.
struct Counter<'a> {
    templates: Vec<(&'a Template, Interval)>,
    /// The numbers of each group, possibly in several entries.
    groups: Vec<(Option<&'a str>, IntervalSet)>,
}

/// Each counter has its own range, which all of its groups share.
pub(super) fn build_number_series<'a>(
    table: &'a TableAccumulator,
    values: &[SeriesValues],
    options: &SeriesOptions,
) -> Result<SeriesSet<'a>, SeriesError> {
    let mut set = SeriesSet { duplicates: list_duplicates(table), ..SeriesSet::default() };
    let (mut isolated_count, mut value_count, mut run_count) = (0, 0, 0);
    for counter in join_continued_counters(list_counters(table, values)) {
        let axis = Arc::new(counter.build_axis());
        let requirement = axis.get_requirement(counter.get_span(), options.range, options.skips);
        isolated_count += u64::from(requirement.span.count() == 1 && !requirement.is_declared);
        value_count += counter.count_values();
        for (group, present) in merge_groups(counter.groups) {
            run_count += requirement.periods.intervals().len();
            if run_count > MAX_ENTRIES {
                return Err(SeriesError::TooManyRuns);
            }
            set.series.push(ColumnSeries::new(group, &axis, &requirement, &present));
        }
    }
    if options.range.is_none() && 2 * isolated_count >= value_count {
        return Err(SeriesError::NoSequence);
    }
    Ok(set)
}

/// Returns one counter for each template.
fn list_counters<'a>(table: &'a TableAccumulator, values: &[SeriesValues]) -> Vec<Counter<'a>> {
    let mut groups_by_template = vec![Vec::new(); table.templates.len()];
    for values in values {
        groups_by_template[values.id.template as usize]
            .push((table.get_group(values.id.group), collect_intervals(values.iter())));
    }
    let to_counter = |(template, groups): (_, Vec<_>)| {
        let span = get_hull(groups.iter().map(|(_, present)| present))?;
        Some(Counter { templates: vec![(template, span)], groups })
    };
    table.templates.iter().zip(groups_by_template).filter_map(to_counter).collect()
}

/// Joins `2023-450` and `2024-452` into one counter, so that the gap between them is seen. The prefixes must differ
/// only in their digits, and the numbers must rise with them by less than the counter already holds. A counter that
/// restarts each year, or a branch with its own block of numbers, stays separate.
fn join_continued_counters(mut counters: Vec<Counter>) -> Vec<Counter> {
    counters.sort_by_cached_key(|counter| {
        let template = counter.templates[0].0;
        (get_family(template), normalize_prefix(&template.prefix))
    });
    let mut joined: Vec<Counter> = Vec::new();
    let mut joined_value_count = 0;
    for counter in counters {
        joined_value_count += counter.count_values();
        match joined.last_mut() {
            Some(previous) if previous.is_continued_by(&counter, joined_value_count) => {
                previous.templates.extend(counter.templates);
                previous.groups.extend(counter.groups);
            }
            _ => {
                joined_value_count = counter.count_values();
                joined.push(counter);
            }
        }
    }
    joined
}

/// The prefix without its digits, and the suffix.
fn get_family(template: &Template) -> (String, String) {
    (
        normalize_prefix(&template.prefix).replace(|character: char| character.is_ascii_digit(), "#"),
        normalize_prefix(&template.suffix),
    )
}

impl Counter<'_> {
    fn get_span(&self) -> Interval {
        self.templates[0].1.hull(self.templates[self.templates.len() - 1].1)
    }

    fn count_values(&self) -> u64 {
        self.groups.iter().map(|(_, present)| present.count()).sum()
    }

    fn is_continued_by(&self, next: &Self, max_step: u64) -> bool {
        let step = next.get_span().first - self.get_span().last;
        step > 0
            && step.cast_unsigned() <= max_step
            && get_family(self.templates[0].0) == get_family(next.templates[0].0)
    }

    fn build_axis(&self) -> PeriodAxis {
        PeriodAxis::Numeric(NumberFormat {
            prefixes: self.templates.iter().map(|(template, span)| (span.first, template.prefix.clone())).collect(),
            width: self.templates.iter().map(|(template, _)| template.width).min().unwrap_or_default(),
            suffix: self.templates[0].0.suffix.clone(),
        })
    }
}

fn merge_groups(mut groups: Vec<(Option<&str>, IntervalSet)>) -> Vec<(Option<&str>, IntervalSet)> {
    groups.sort_by_key(|&(group, _)| group);
    let chunks = groups.chunk_by(|a, b| a.0 == b.0);
    chunks.map(|sets| (sets[0].0, sets.iter().flat_map(|(_, set)| set.intervals()).copied().collect())).collect()
}

fn list_duplicates(table: &TableAccumulator) -> Vec<Duplicate<'_>> {
    let mut repeats: Vec<_> = (table.presence.iterate_repeats())
        .map(|(series, number, count)| (table.get_group(series.group), series.template, number, count))
        .collect();
    repeats.sort_unstable();
    let mut duplicates = Vec::with_capacity(repeats.len());
    for (group, template, number, count) in repeats {
        let Template { prefix, suffix, width } = &table.templates[template as usize];
        duplicates.push(Duplicate { group, key: format!("{prefix}{number:0width$}{suffix}"), count });
    }
    duplicates
}
