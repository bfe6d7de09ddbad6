//! What a directory check could not determine, and what the caller can do next.

use assurance_core::calendar::{Cadence, DatePrecision, PeriodCalendar, Sequence};
use assurance_core::coverage::IssueKind;
use assurance_core::filename::{FileKind, NamedPeriod, ParsedFilename};
use assurance_core::range::PeriodRange;
use assurance_core::text::{format_count, format_sample, truncate_text};

use super::findings::{CheckedSeries, Findings};
use super::scan::{DirectoryScan, format_exclusion, format_table_tool};
use crate::fs::EntryKind;
use crate::tools::OutputMode;

/// The number of names from which an example range is taken.
const MAX_SAMPLED_NAMES: usize = 500;
/// A series of another cadence may end this many periods earlier, as a monthly report arrives after its month.
const MAX_LAG_BETWEEN_CADENCES: i64 = 2;

/// Each of these prevents an all-clear.
pub fn describe_uncertainties(findings: &Findings, mode: OutputMode) -> Vec<String> {
    [
        describe_unconfirmed_skips,
        describe_outliers,
        describe_external_links,
        describe_missing_series,
        describe_empty_requirement,
    ]
    .iter()
    .filter_map(|describe| describe(findings, mode))
    .collect()
}

/// None of these changes the verdict.
pub fn describe_hints(findings: &Findings, mode: OutputMode) -> Vec<String> {
    [describe_early_end, describe_conflict].iter().filter_map(|describe| describe(findings, mode)).collect()
}

fn describe_unconfirmed_skips(findings: &Findings, mode: OutputMode) -> Option<String> {
    let CheckedSeries { series, unconfirmed, .. } =
        findings.checked.iter().find(|checked| !checked.unconfirmed.is_empty())?;
    Some(format!(
        "{} never has a file for {}, which the counts omit. If none is due then, add {}; to count them as missing, add {}.",
        truncate_text(&series.pattern),
        format_sample(unconfirmed, unconfirmed.len() as u64),
        mode.format_argument("skip", unconfirmed.clone()),
        mode.format_argument("cadence", series.axis.sequence().name())
    ))
}

fn describe_outliers(findings: &Findings, mode: OutputMode) -> Option<String> {
    let scan = findings.scan;
    let has_outliers = |checked: &&CheckedSeries| checked.list_outliers(scan.periods.range.as_ref()).next().is_some();
    let CheckedSeries { series, span, .. } = findings.checked.iter().find(has_outliers)?;
    let files = findings.list_outliers();
    let paths = format_sample(files.iter().map(|&file| scan.get_path(file)), files.len() as u64);
    let range =
        truncate_text(&format!("{}..{}", series.axis.format_key(span.first), series.axis.format_key(span.last)));
    Some(format!(
        "Far from the other periods, and excluded from the range: {paths}. Correct the name, or declare a range such as {}.",
        mode.format_argument("period_range", range)
    ))
}

/// The target of a link that leaves the directory is never examined, so only its name shows that it is a period.
fn describe_external_links(findings: &Findings, mode: OutputMode) -> Option<String> {
    let scan = findings.scan;
    let requested_hours = scan.periods.range.as_ref().and_then(PeriodRange::get_hours);
    let is_requested_directory = |path: &&str| {
        let date = ParsedFilename::from_path(path, &scan.date_options).find_unambiguous_date();
        let is_requested =
            |date: NamedPeriod| requested_hours.is_none_or(|hours| hours.intersect(date.get_hours()).count() > 0);
        FileKind::from_path(path).format == 0 && date.is_some_and(is_requested)
    };
    let links =
        scan.detection.unmatched.iter().filter(|&&file| scan.listing.entries[file].kind == EntryKind::ExternalLink);
    let paths: Vec<_> = links.map(|&file| scan.get_path(file)).filter(is_requested_directory).collect();
    let exclusion = format_exclusion(paths.first()?, mode);
    Some(format!(
        "Links that leave the folder were not followed: {}. Check each target separately, and exclude it here with {exclusion}.",
        format_sample(&paths, paths.len() as u64)
    ))
}

fn describe_missing_series(findings: &Findings, mode: OutputMode) -> Option<String> {
    let scan = findings.scan;
    if findings.checked.iter().any(|checked| !checked.series.members.is_empty())
        || !scan.detection.diagnostics.is_empty()
    {
        return None;
    }
    let has_tables = scan.listing.entries.iter().any(|entry| FileKind::from_path(&entry.path).is_data);
    let table_advice =
        has_tables.then(|| format!("If the dates or numbers are in the rows, use {}.", format_table_tool(mode)));
    let sentences = match (findings.checked.is_empty(), scan.listing.entries.len() as u64) {
        (false, _) => return table_advice,
        (true, 0) => "The folder has no files.".to_owned(),
        (true, count) => format!(
            "No series was found among {}: a series needs three {}s with one naming pattern and a regular step.",
            format_count(count, "file"),
            scan.periods.sequence.map_or("period", Sequence::unit_name)
        ),
    };
    let sentences = format!("{sentences} If there should be one, set {}.", suggest_declaration(scan, mode));
    Some([Some(sentences), table_advice].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// Suggests the arguments that declare a series and that the caller has not given.
fn suggest_declaration(scan: &DirectoryScan, mode: OutputMode) -> String {
    let (cadence, range) = match sample_date_bounds(scan) {
        _ if scan.periods.sequence == Some(Sequence::Numeric) => (Cadence::Monthly, "1..100".to_owned()),
        Some([first, last]) => (
            first.precision.max(DatePrecision::Week).cadence(),
            format!("{}..{}", first.format_key(), last.format_key()),
        ),
        None => (Cadence::Monthly, "last 12 months".to_owned()),
    };
    let cadence = format!("how often a file is due (such as {})", mode.format_argument("cadence", cadence.name()));
    let range = format!("the expected periods (such as {})", mode.format_argument("period_range", range));
    match (scan.periods.sequence, &scan.periods.range) {
        (None, None) => format!("{cadence} and {range}"),
        (None, Some(_)) => cadence,
        (Some(_), _) => range,
    }
}

/// Returns the earliest and the latest date in a sample of the unmatched names.
fn sample_date_bounds(scan: &DirectoryScan) -> Option<[NamedPeriod; 2]> {
    let unmatched = &scan.detection.unmatched;
    let paths = unmatched.iter().step_by(unmatched.len() / MAX_SAMPLED_NAMES + 1).map(|&file| scan.get_path(file));
    let mut dates: Vec<_> =
        paths.filter_map(|path| ParsedFilename::from_path(path, &scan.date_options).find_unambiguous_date()).collect();
    dates.sort_by_key(|date| date.start);
    Some([*dates.first()?, *dates.last()?])
}

fn describe_empty_requirement(findings: &Findings, mode: OutputMode) -> Option<String> {
    let requested =
        findings.checked.iter().filter(|checked| checked.is_declared || findings.scan.periods.range.is_none());
    if requested.map(|checked| checked.report.required().count()).max()? > 0 {
        return None;
    }
    let (range, skip) = (mode.format_parameter("period_range"), mode.format_parameter("skip"));
    Some(format!(
        "No period is left to check: none is due in the range, or all are skipped. Widen {range}, or shorten {skip}."
    ))
}

/// Without a declared range, a series that stopped has no gap.
fn describe_early_end(findings: &Findings, mode: OutputMode) -> Option<String> {
    let inferred = findings.checked.iter().filter(|checked| !checked.is_declared);
    let dated: Vec<(&CheckedSeries, PeriodCalendar)> =
        inferred.filter_map(|checked| Some((checked, checked.series.axis.calendar()?))).collect();
    let last_periods =
        dated.iter().map(|(checked, calendar)| (calendar.get_hours(checked.span.last).first, calendar, checked));
    let (latest_hour, latest_calendar, latest) = last_periods.max_by_key(|(hour, ..)| *hour)?;
    let ends_early = |(checked, calendar): &&(&CheckedSeries, PeriodCalendar)| {
        let allowed_lag = if calendar.cadence == latest_calendar.cadence { 0 } else { MAX_LAG_BETWEEN_CADENCES };
        checked.span.last + allowed_lag < calendar.get_index(latest_hour)
    };
    let early: Vec<_> = dated
        .iter()
        .filter(ends_early)
        .map(|(checked, calendar)| format!("{} at {}", checked.series.pattern, calendar.format_key(checked.span.last)))
        .collect();
    if early.is_empty() {
        return None;
    }
    Some(format!(
        "The latest series ends at {}; ending earlier: {}. Set {} to count the difference as missing.",
        latest_calendar.format_key(latest.span.last),
        format_sample(&early, early.len() as u64),
        mode.format_parameter("period_range")
    ))
}

fn describe_conflict(findings: &Findings, mode: OutputMode) -> Option<String> {
    let file = *findings.find_first_issue(IssueKind::Ambiguous)?.files.first()?;
    Some(format!(
        "To resolve a conflict, exclude one of its files: {}.",
        format_exclusion(findings.scan.get_path(file), mode)
    ))
}
