//! The `derivation` field: how the number of required periods came about.

use assurance_core::calendar::{Cadence, PeriodCalendar};
use assurance_core::filename::ParsedFilename;
use assurance_core::interval::Interval;
use assurance_core::range::{PeriodRange, RangeEnd};
use assurance_core::series::Series;
use assurance_core::text::{format_count, truncate_text};

use super::findings::{CheckedSeries, Findings};
use super::scan::DirectoryScan;

pub fn describe_derivation(findings: &Findings) -> String {
    let (scan, all_series) = (findings.scan, &findings.checked);
    if all_series.is_empty() {
        return String::new();
    }
    let sentences = [
        scan.periods.range.as_ref().map(|range| describe_declared_range(range, findings)),
        describe_inferred_ranges(all_series),
        describe_skipped_periods(findings),
        all_series.iter().find_map(|checked| describe_assumed_year(checked.series, scan)),
        all_series.iter().find_map(|checked| describe_fiscal_year(checked, scan)),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn describe_declared_range(range: &PeriodRange, findings: &Findings) -> String {
    let scan = findings.scan;
    let today = scan.periods.format_today();
    let meaning = match (range.get_fixed_bounds(), range.end) {
        (Some(hours), _) if range.is_fiscal() && scan.date_options.fiscal_year_start.is_some() => {
            format!(", which is {}", format_months(hours))
        }
        (_, RangeEnd::FinishedBy(_)) => format!(", to the last period that had finished on {today}"),
        (None, _) => ", with its open end inferred from filenames".into(),
        _ => String::new(),
    };
    let mut description =
        format!("Range declared: {}{meaning}.", truncate_text(scan.periods.range_text.as_deref().unwrap_or_default()));
    if findings.checked.iter().any(|checked| is_missing_unfinished_period(checked, scan.periods.parser.now)) {
        description += &format!(" Some missing periods were not yet over on {today}.");
    }
    description
}

fn is_missing_unfinished_period(checked: &CheckedSeries, current_hour: i64) -> bool {
    match (checked.series.axis.calendar(), checked.report.missing().intervals().last()) {
        (Some(calendar), Some(gap)) => checked.is_declared && gap.last > calendar.get_last_finished(current_hour),
        _ => false,
    }
}

fn describe_inferred_ranges(all_series: &[CheckedSeries]) -> Option<String> {
    let bounds = format_bounds(&all_series[0]);
    let [earliest, latest] = &bounds;
    Some(match all_series.iter().filter(|checked| !checked.is_declared).count() {
        0 => return None,
        count if count < all_series.len() => {
            format!("It does not apply to {count} of the series, whose range is inferred from filenames.")
        }
        1 if all_series[0].series.has_named_total => {
            format!("Range taken from the total in the filenames: {earliest} to {latest}.")
        }
        _ if all_series.iter().all(|other| format_bounds(other) == bounds) => {
            format!("Range inferred from filenames: earliest {earliest}, latest {latest}.")
        }
        _ => "Ranges inferred from filenames: each series from its own earliest to its own latest.".into(),
    })
}

fn format_bounds(checked: &CheckedSeries) -> [String; 2] {
    [checked.span.first, checked.span.last].map(|period| truncate_text(&checked.series.axis.format_key(period)))
}

fn describe_skipped_periods(findings: &Findings) -> Option<String> {
    let counts = findings.checked.iter().map(|checked| checked.span.count() - checked.report.required().count());
    let skipped_count = counts.fold(0, u64::saturating_add);
    (skipped_count > 0 || !findings.scan.periods.skips.is_empty())
        .then(|| format!("{} skipped as not expected.", format_count(skipped_count, "period")))
}

fn describe_assumed_year(series: &Series, scan: &DirectoryScan) -> Option<String> {
    let (default_period, member) = (scan.date_options.default_period?, series.members.first()?);
    let start = member.named_period?.start;
    let name = ParsedFilename::from_path(scan.get_path(member.file), &scan.periods.parser.date_options);
    let has_year = name.dates.iter().any(|date| date.period.start == start);
    (!has_year).then(|| format!("Names that hold no year were taken to be of {}.", default_period.format_key()))
}

fn describe_fiscal_year(checked: &CheckedSeries, scan: &DirectoryScan) -> Option<String> {
    let calendar = checked.series.axis.calendar()?;
    let start_month = scan.date_options.fiscal_year_start.and(calendar.fiscal_year_start)?;
    let years = PeriodCalendar { fiscal_year_start: Some(start_month), ..PeriodCalendar::new(Cadence::Yearly) };
    let last_year = years.get_index(calendar.get_hours(checked.span.last).first);
    Some(format!("{} is {}.", years.format_label(last_year), format_months(years.get_hours(last_year))))
}

fn format_months(hours: Interval) -> String {
    let months = PeriodCalendar::new(Cadence::Monthly);
    [hours.first, hours.last].map(|hour| months.format_label(months.get_index(hour))).join(" to ")
}
