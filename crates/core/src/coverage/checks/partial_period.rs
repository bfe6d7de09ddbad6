//! Rows that span a small part of their period.

use super::baseline::{find_median, is_seasonal_low, reaches};
use super::check_each_group;
use crate::calendar::DatePrecision;
use crate::coverage::alignment::AlignmentKind;
use crate::coverage::cell_dates::{SECONDS_PER_DAY, SECONDS_PER_HOUR};
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::issue::IssueReason;
use crate::ratio::Ratio;

/// Spans are measured in thousandths of the period.
const SCALE: u64 = 1_000;
/// The reference must span this much of the period. Eight opening hours do; a job that logs for a minute does not.
const MIN_REFERENCE_SPAN: u64 = SCALE / 4;
/// A file is full if it reaches this share of the reference, and partial below the second share.
const MIN_FULL_SHARE: Ratio = Ratio::new(4, 5);
const MIN_ACCEPTED_SHARE: Ratio = Ratio::new(1, 2);
/// Spans are steady if this share of the neighbours is full.
const MIN_STEADY_SHARE: Ratio = Ratio::new(4, 5);
const MIN_STEADY_FILES: usize = 2;
/// Fewer events than this can all fall in half of a period by chance.
const MIN_CONCLUSIVE_ROWS: u64 = 15;
/// Rows are scheduled, not events, if this share of the neighbours has the same count, within one.
const MIN_SCHEDULED_SHARE: Ratio = Ratio::new(9, 10);
/// A file is dense if it has rows in this many days or hours, and in this share of those that it spans.
const MIN_DENSE_SLOTS: u64 = 5;
const MIN_DENSITY: Ratio = Ratio::new(3, 5);
/// If every file of a series stops within this much of its period, all are partial.
const MAX_UNIFORM_PARTIAL_SPAN: u64 = SCALE / 3;
const MIN_UNIFORM_PARTIAL_FILES: usize = 3;

pub(super) fn find_partial_periods(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let Some(alignment) = &contents.alignment else { return Vec::new() };
    if matches!(alignment.kind, AlignmentKind::Anchored(_)) {
        return Vec::new();
    }
    let spans: Vec<_> = contents.groups.iter().map(|group| measure_span(group, alignment.kind)).collect();
    let are_all_partial = contents.groups.len() >= MIN_UNIFORM_PARTIAL_FILES
        && !contents.has_finer_rows()
        && contents.groups.iter().all(holds_only_first_days);
    check_each_group(contents, |index| {
        let extent = contents.groups[index].dates.as_ref()?.extent;
        (are_all_partial || is_partial(contents, &spans, index))
            .then(|| IssueReason::PartialPeriod { extent: contents.quote(extent) })
    })
}

fn measure_span(group: &FileGroup, kind: AlignmentKind) -> Option<u64> {
    let dates = group.dates.as_ref()?;
    let extent = if kind == AlignmentKind::Direct { dates.inside_extent } else { dates.extent };
    Some((extent.count() * SCALE / group.seconds.count()).min(SCALE))
}

fn is_partial(contents: &SeriesContents, spans: &[Option<u64>], index: usize) -> bool {
    let Some(span) = spans[index].filter(|span| !reaches(*span, MIN_ACCEPTED_SHARE, SCALE)) else { return false };
    // A date without a time spans its whole day, which says nothing about a file that has times.
    let get_precision = |index: usize| contents.groups[index].dates.as_ref().map(|dates| dates.precision);
    let neighbours: Vec<_> = contents
        .list_neighbours(index)
        .filter(|&other| get_precision(other) == get_precision(index))
        .filter_map(|other| Some((&contents.groups[other], spans[other]?)))
        .collect();
    let references =
        [find_steady_span(&neighbours).filter(|_| are_spans_conclusive(&neighbours)), find_dense_span(&neighbours)];
    let is_short = |reference: u64| reference >= MIN_REFERENCE_SPAN && !reaches(span, MIN_ACCEPTED_SHARE, reference);
    references
        .into_iter()
        .flatten()
        .any(|reference| is_short(reference) && !is_seasonal_low(contents, spans, index, reference))
}

/// Returns the median span, if nearly all neighbours reach it.
fn find_steady_span(neighbours: &[(&FileGroup, u64)]) -> Option<u64> {
    let spans: Vec<_> = neighbours.iter().map(|(_, span)| *span).collect();
    let median = find_median(&spans)?;
    let full_count = spans.iter().filter(|span| reaches(**span, MIN_FULL_SHARE, median)).count();
    (full_count >= MIN_STEADY_FILES && MIN_STEADY_SHARE.is_reached_by(full_count, spans.len())).then_some(median)
}

/// Whether the neighbours have enough rows, or so steady a number of them, that their span is no accident.
fn are_spans_conclusive(neighbours: &[(&FileGroup, u64)]) -> bool {
    let row_counts: Vec<_> = neighbours.iter().filter_map(|(group, _)| Some(group.dates.as_ref()?.row_count)).collect();
    let Some(median) = find_median(&row_counts) else { return false };
    let steady_count = row_counts.iter().filter(|count| count.abs_diff(median) <= 1).count();
    median >= MIN_CONCLUSIVE_ROWS || MIN_SCHEDULED_SHARE.is_reached_by(steady_count, row_counts.len())
}

/// Returns the longest span, if the files that reach it are dense, however few they are. Sparse events, or spans
/// of every length, show that short spans are natural.
fn find_dense_span(neighbours: &[(&FileGroup, u64)]) -> Option<u64> {
    let max_span = neighbours.iter().map(|(_, span)| *span).max()?;
    let (mut dense_count, mut sparse_count, mut intermediate_count) = (0, 0, 0);
    for (group, span) in neighbours {
        if !reaches(*span, MIN_FULL_SHARE, max_span) {
            intermediate_count += usize::from(reaches(*span, MIN_ACCEPTED_SHARE, max_span));
        } else if is_dense(group) {
            dense_count += 1;
        } else {
            sparse_count += 1;
        }
    }
    let has_evidence = dense_count >= MIN_STEADY_FILES || reaches(max_span, MIN_FULL_SHARE, SCALE);
    (has_evidence && dense_count > sparse_count + intermediate_count / 2).then_some(max_span)
}

fn is_dense(group: &FileGroup) -> bool {
    let Some(dates) = &group.dates else { return false };
    let slot_seconds = if group.seconds.count() <= SECONDS_PER_DAY as u64 { SECONDS_PER_HOUR } else { SECONDS_PER_DAY };
    let spanned_slot_count = dates.extent.count().min(group.seconds.count()).div_ceil(slot_seconds as u64);
    (dates.row_count >= MIN_CONCLUSIVE_ROWS || dates.is_regular())
        && dates.slots.count() >= MIN_DENSE_SLOTS
        && reaches(dates.slots.count(), MIN_DENSITY, spanned_slot_count)
}

/// Whether a file for a month or longer has rows for its first few days, each of them, and for no others.
fn holds_only_first_days(group: &FileGroup) -> bool {
    let Some(dates) = &group.dates else { return false };
    let [days] = dates.slots.intervals() else { return false };
    group.seconds.count() >= 28 * SECONDS_PER_DAY as u64
        && dates.precision <= DatePrecision::Day
        && days.first * SECONDS_PER_DAY == group.seconds.first
        && days.count() > 1
        && dates.extent.count() * SCALE / group.seconds.count() < MAX_UNIFORM_PARTIAL_SPAN
}
