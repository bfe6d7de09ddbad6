//! Converts the selected groups into series.

use foldhash::HashMap;
use rayon::prelude::*;

use super::cadence::MAX_INLIER_DISTANCE;
use super::copies::SuffixCopies;
use super::group::{Fit, FreeText, Group};
use super::name_part::Key;
use super::occurrence::{Occurrence, Scope};
use super::selection::Selection;
use super::template::{EXAMPLE_SEPARATOR, reparse};
use super::{Detection, Input, MIN_PERIODS, Member, Series, Template};
use crate::calendar::DatePrecision;
use crate::filename::{FileKind, FileRole, PeriodValue};
use crate::grouping::group_by_key;
use crate::interval::Interval;
use crate::range::{NumberFormat, PeriodAxis};
use crate::ratio::Ratio;

/// The most periods that the date ranges in names may cover, beyond one for each file.
pub const MAX_COVERED_PERIODS: u64 = 2_000_000;
/// Files with different serial numbers are different documents if this share of the periods has several.
const MIN_PERIODS_WITH_SEVERAL_SERIALS: Ratio = Ratio::new(1, 3);

/// The date ranges in the names cover more than [`MAX_COVERED_PERIODS`] periods.
#[derive(Debug, PartialEq)]
pub struct TooManyPeriods;

/// One occurrence in one period.
struct Placement<'a> {
    period: i64,
    occurrence: &'a Occurrence,
    /// The distance of a listed period from the one that the name gives in full.
    list_offset: i8,
    period_count: u16,
}

pub(super) fn assemble_detection(
    selection: Selection,
    copies: &SuffixCopies,
    markers: &[&Occurrence],
    input: &Input,
) -> Result<Detection, TooManyPeriods> {
    if selection.series.par_iter().map(count_extra_periods).sum::<u64>() > MAX_COVERED_PERIODS {
        return Err(TooManyPeriods);
    }
    let get_key = |marker: &&Occurrence| marker.keys.get(Scope::Segment);
    let markers: HashMap<_, _> = group_by_key(markers.iter().copied(), get_key)
        .into_iter()
        .map(|markers| (get_key(&markers[0]), markers))
        .collect();
    let mut series: Vec<_> =
        selection.series.into_par_iter().filter_map(|group| build_series(&group, copies, &markers, input)).collect();
    series.sort_by_key(|series| series.members[0].file);
    distinguish_equal_patterns(&mut series, input);

    let mut is_matched = vec![false; input.paths.len()];
    for member in series.iter_mut().flat_map(|series| &mut series.members) {
        is_matched[member.file] = true;
        member.file = input.get_original_index(member.file as u32);
    }
    let unmatched = (0..input.paths.len())
        .into_par_iter()
        .filter(|&file| !is_matched[file] && FileKind::from_path(input.paths[file]).role != FileRole::Marker)
        .map(|file| input.get_original_index(file as u32));
    Ok(Detection { series, diagnostics: selection.diagnostics, unmatched: unmatched.collect() })
}

fn count_extra_periods(group: &Group) -> u64 {
    let Some(fit) = &group.fit else { return 0 };
    let ranges =
        group.occurrences.iter().filter(|occurrence| occurrence.value.date().is_some_and(|date| date.range_days > 0));
    ranges.map(|occurrence| fit.get_covered_periods(occurrence.value).count().saturating_sub(1)).sum()
}

/// Results identify a series by its pattern, so the slots of one template each get an example.
fn distinguish_equal_patterns(series: &mut [Series], input: &Input) {
    let mut counts: HashMap<String, usize> = HashMap::default();
    for series in series.iter() {
        *counts.entry(series.pattern.clone()).or_default() += 1;
    }
    for series in series.iter_mut().filter(|series| counts[&series.pattern] > 1) {
        series.pattern.extend([EXAMPLE_SEPARATOR, input.paths[series.members[0].file]]);
    }
}

/// The members of the result have indexes into the sorted paths.
fn build_series(
    group: &Group,
    copies: &SuffixCopies,
    markers: &HashMap<Key, Vec<&Occurrence>>,
    input: &Input,
) -> Option<Series> {
    let fit = group.fit.as_ref()?;
    let placements = place_occurrences(group, fit);
    let mut span = fit.observed().span();
    let example = placements.iter().find(|placement| span.contains(placement.period))?.occurrence;
    for placement in placements.iter().filter(|placement| fit.is_in_span(placement.occurrence.value)) {
        span = span.hull(Interval::from_point(placement.period));
    }
    let own_markers = markers.get(&example.keys.get(Scope::Segment)).map_or(&[][..], Vec::as_slice);
    span = extend_to_markers(span, own_markers, example, fit, input.options.now);
    if let Some(total) = example.has_total.then(|| reparse(example, input).1.total).flatten() {
        let first = span.first.min(1);
        span = Interval::new(first, span.last.max(first + total - 1));
    }
    let calendar_fit = fit.calendar_fit();
    Some(Series {
        pattern: Template::from_group(group, input).to_string(),
        axis: match calendar_fit {
            Some(fit) => PeriodAxis::Calendar(fit.calendar),
            None => PeriodAxis::Numeric(find_number_format(&placements, span, group.free_text, input)),
        },
        span,
        order: group.order.filter(|_| example.get_precision() <= Some(DatePrecision::Day)),
        has_named_total: example.has_total,
        is_directory_series: group.free_text == FreeText::DirectoryContents,
        members: build_members(&placements, group, fit, copies),
        schedule: calendar_fit.map(|fit| fit.schedule.clone()).unwrap_or_default(),
    })
}

/// Returns the placements in order of period.
fn place_occurrences<'a>(group: &Group<'a>, fit: &Fit) -> Vec<Placement<'a>> {
    let mut placements = Vec::with_capacity(group.occurrences.len());
    let mut periods = Vec::new();
    for &occurrence in &group.occurrences {
        periods.clear();
        for offset in occurrence.listed.iter() {
            let covered = fit.get_covered_periods(occurrence.value.add_periods(offset));
            periods.extend((covered.first..=covered.last).map(|period| (period, offset as i8)));
        }
        periods.dedup_by_key(|(period, _)| *period);
        let period_count = periods.len().try_into().unwrap_or(u16::MAX);
        placements.extend(periods.iter().map(|&(period, list_offset)| Placement {
            period,
            occurrence,
            list_offset,
            period_count,
        }));
    }
    placements.sort_by_key(|placement| placement.period);
    placements
}

/// An empty directory or a job's marker just outside the span shows that data was due there.
fn extend_to_markers(span: Interval, markers: &[&Occurrence], example: &Occurrence, fit: &Fit, now: i64) -> Interval {
    let reach = Interval::new(span.first - MAX_INLIER_DISTANCE as i64, span.last + MAX_INLIER_DISTANCE as i64);
    markers
        .iter()
        .filter(|marker| {
            (marker.format.order, marker.format.confidence) == (example.format.order, example.format.confidence)
        })
        .filter(|marker| marker.value.date().is_none_or(|date| date.get_hours().last < now))
        .map(|marker| fit.get_covered_periods(marker.value))
        .filter(|covered| covered.count() > 0 && reach.contains(covered.first))
        .fold(span, Interval::hull)
}

fn build_members(placements: &[Placement], group: &Group, fit: &Fit, copies: &SuffixCopies) -> Vec<Member> {
    let are_serials_distinct = group.is_numeric() || has_several_serials_per_period(placements);
    let mut members = Vec::with_capacity(placements.len());
    for &Placement { period, occurrence, list_offset, period_count } in placements {
        let value = occurrence.value.add_periods(list_offset.into());
        let mut identity = occurrence.keys.get(Scope::Whole).with(get_offset_in_period(value, period, fit));
        if are_serials_distinct || (occurrence.is_in_directory && occurrence.part.is_none()) {
            identity = identity.with(occurrence.variable_values);
        }
        let (kind, part, named_period) = (occurrence.kind, occurrence.part, value.date());
        let member = Member {
            file: occurrence.file as usize,
            period,
            named_period,
            kind,
            identity: identity.0,
            part,
            period_count,
        };
        members.push(member);
        members.extend(
            copies.get(&occurrence.file).into_iter().flatten().map(|&copy| Member { file: copy as usize, ..member }),
        );
    }
    members
}

fn has_several_serials_per_period(placements: &[Placement]) -> bool {
    let periods = || placements.chunk_by(|left, right| left.period == right.period);
    let has_several = |period: &&[Placement]| {
        let first = period[0].occurrence;
        period.iter().any(|other| {
            other.occurrence.part == first.part && other.occurrence.variable_values != first.variable_values
        })
    };
    let count = periods().filter(has_several).count();
    count > 1 && MIN_PERIODS_WITH_SEVERAL_SERIALS.is_reached_by(count, periods().count())
}

/// Returns the hour and second of a date that names only a part of `period`.
fn get_offset_in_period(value: PeriodValue, period: i64, fit: &Fit) -> Option<(i64, u16)> {
    let (date, hours) = (value.date()?, fit.calendar_fit()?.calendar.get_hours(period));
    let named_hours = date.get_range_hours().unwrap_or_else(|| date.get_hours());
    let is_whole_period = named_hours.hull(hours) == named_hours && date.seconds == 0;
    (!is_whole_period).then_some((date.start, date.seconds))
}

/// Finds the text before each number in its path segment, and the least number of digits.
fn find_number_format(placements: &[Placement], span: Interval, free_text: FreeText, input: &Input) -> NumberFormat {
    let mut format = NumberFormat { prefixes: Vec::new(), width: usize::MAX, suffix: String::new() };
    for Placement { period, occurrence, .. } in placements.iter().filter(|placement| span.contains(placement.period)) {
        let before = input.get_path(occurrence.file).get(..occurrence.format.start_offset.into()).unwrap_or_default();
        let prefix =
            if free_text == FreeText::TitleAround { "" } else { before.rsplit('/').next().unwrap_or_default() };
        format.width = format.width.min(occurrence.format.first_token_length.into());
        if format.prefixes.last().is_none_or(|(_, last)| last != prefix) {
            format.prefixes.push((*period, prefix.to_owned()));
        }
    }
    // Text that changes with most files, such as a date, is no part of the prefix.
    if format.prefixes.len() >= MIN_PERIODS && 2 * format.prefixes.len() >= placements.len() {
        let suffix =
            find_common_suffix(&format.prefixes).trim_start_matches(|character: char| !character.is_alphabetic());
        return NumberFormat::new(suffix, format.width);
    }
    format
}

fn find_common_suffix(prefixes: &[(i64, String)]) -> &str {
    let first = &prefixes[0].1;
    let mut suffixes = first.char_indices().map(|(index, _)| &first[index..]);
    suffixes.find(|suffix| prefixes.iter().all(|(_, prefix)| prefix.ends_with(suffix))).unwrap_or_default()
}
