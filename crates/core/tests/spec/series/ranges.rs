//! Declared ranges and skipped periods.

use assurance_core::calendar::{Cadence, PeriodCalendar, Sequence, date_to_hour};
use assurance_core::filename::{DateOptions, DateOrder, NamedPeriod};
use assurance_core::interval::{Interval, IntervalSet};
use assurance_core::range::{NumberFormat, PeriodAxis, PeriodRange, RangeError, RangeKind, RangeParser};

use super::{assert_no_failures, get_now, read_rows};

fn create_parser() -> RangeParser {
    let date_options = DateOptions { fiscal_year_start: Some(4), ..DateOptions::default() };
    RangeParser { date_options, now: get_now(), is_numeric: false }
}

fn parse_range(text: &str) -> PeriodRange {
    create_parser().parse_range(text).unwrap()
}

fn create_axis(cadence: &str, prefix: &str) -> PeriodAxis {
    match Sequence::from_name(cadence).unwrap() {
        Sequence::Calendar(cadence) => PeriodAxis::Calendar(PeriodCalendar::new(cadence)),
        Sequence::Numeric => PeriodAxis::Numeric(NumberFormat::new(prefix, 1)),
    }
}

/// Returns the periods from 2024-03-01 to the first of `last_month`, or the numbers from 1 to 9.
fn create_span(axis: &PeriodAxis, last_month: i64) -> Interval {
    let Some(calendar) = axis.calendar() else { return Interval::new(1, 9) };
    let [first, last] = [3, last_month].map(|month| calendar.get_index(date_to_hour(2024, month, 1).unwrap()));
    Interval::new(first, last)
}

fn format_span(axis: &PeriodAxis, span: Interval) -> String {
    match (span.count(), axis) {
        (0, _) => "none".into(),
        (_, PeriodAxis::Numeric(_)) => format!("{}..{}", span.first, span.last),
        (_, PeriodAxis::Calendar(_)) => format!("{}..{}", axis.format_key(span.first), axis.format_key(span.last)),
    }
}

fn describe_range(parser: RangeParser, text: &str, cadence: &str) -> String {
    let range = match parser.parse_range(text) {
        Ok(range) => range,
        Err(RangeError::Invalid) => return "not understood".into(),
        Err(RangeError::Reversed) => return "reversed".into(),
        Err(RangeError::AmbiguousOrder) => return "order".into(),
    };
    let axis = create_axis(cadence, if let RangeKind::Numbers { prefix, .. } = &range.kind { prefix } else { "" });
    axis.resolve_range(&range, Some(create_span(&axis, 9)))
        .map_or("the other kind".into(), |span| format_span(&axis, span))
}

#[test]
fn each_corpus_range_gives_its_periods_or_its_error() {
    let rows = read_rows("corpus/ranges.txt");
    let find_failure = |row: &Vec<String>| {
        let actual = describe_range(create_parser(), &row[0], &row[1]);
        (actual != row[2]).then(|| format!("{row:?}: actual {actual}"))
    };
    assert_no_failures(rows.iter().filter_map(find_failure).collect(), rows.len());
}

#[test]
fn range_reports_its_kind_and_its_open_ends() {
    assert!(
        ["FY24", "2023 to FY24", "FY23 to 2024", "last fiscal year", "fytd"]
            .iter()
            .all(|text| parse_range(text).is_fiscal())
    );
    assert!(!["2024", "last year", "ytd", "1..5"].iter().any(|text| parse_range(text).is_fiscal()));
    assert_eq!(parse_range("INV-008..INV-1200").kind, RangeKind::Numbers { prefix: "INV-".into(), width: 3 });
    assert_eq!(
        ["2024", "..2024", "2024..", "ytd"].map(|text| parse_range(text).get_open_ends()),
        [(false, false), (true, false), (false, true), (false, false)]
    );
    assert_eq!(
        ["Q2 2024", "FY24", "ytd", "1..5"]
            .map(|text| parse_range(text).get_enclosing_year().map(NamedPeriod::format_key)),
        [Some("2024".into()), None, None, None]
    );
    assert_eq!(parse_range("2024..").resolve(PeriodCalendar::new(Cadence::Monthly), None), None);
}

#[test]
fn open_bound_is_unlimited_for_membership() {
    let contains = |text, year| create_axis("yearly", "").is_in_range(year, &parse_range(text));
    assert_eq!([2022, 2023, 2024, 2025].map(|year| contains("2023..2024", year)), [false, true, true, false]);
    assert_eq!([1900, 2024, 2025].map(|year| contains("..2024", year)), [true, true, false]);
    assert_eq!([2023, 2024, 2100].map(|year| contains("2024..", year)), [false, true, true]);
}

#[test]
fn parser_options_resolve_an_ambiguous_range() {
    let date_options = DateOptions { date_order: Some(DateOrder::Mdy), ..DateOptions::default() };
    assert_eq!(
        describe_range(RangeParser { date_options, ..create_parser() }, "01/02/2024", "daily"),
        "2024-01-02..2024-01-02"
    );
    let numeric = RangeParser { is_numeric: true, ..create_parser() };
    assert_eq!(
        ["1990..2020", "2024-01..2024-06"].map(|text| describe_range(numeric, text, "numbered")),
        ["1990..2020", "1..6"]
    );
}

#[test]
fn relative_range_keeps_the_current_hour() {
    let parser = RangeParser { now: get_now() + 9, ..create_parser() };
    assert_eq!(describe_range(parser, "last 1 month", "hourly"), "2027-02-15T09..2027-03-15T08");
}

#[test]
fn overlong_text_is_rejected() {
    assert_eq!(create_parser().parse_range(&"1-".repeat(1_000_000)), Err(RangeError::Invalid));
    assert!(create_parser().parse_range(&format!("{:600}", "2024")).is_ok());
}

/// Returns the first two intervals that `text` skips, or `None` if it does not apply.
fn describe_skipped(text: &str, cadence: &str) -> Option<String> {
    let (axis, skip) = (create_axis(cadence, "INV-"), create_parser().parse_skip(text).unwrap());
    if !axis.accepts_skip(&skip) {
        return None;
    }
    let span = create_span(&axis, 4);
    let skipped = IntervalSet::from_iter([span]).subtract(&axis.get_requirement(span, None, &[skip]).periods);
    Some(skipped.intervals().iter().take(2).map(|&span| format_span(&axis, span)).collect::<Vec<_>>().join(" "))
}

#[test]
fn skip_removes_only_whole_periods() {
    const THIRD_HOURS: Option<&str> = Some("2024-03-01T03..2024-03-01T03 2024-03-02T03..2024-03-02T03");
    for (text, cadence, expected) in [
        ("2024-03-05", "daily", Some("2024-03-05..2024-03-05")),
        ("2024-03-05", "hourly", Some("2024-03-05T00..2024-03-05T23")),
        ("2024-03-09", "business_daily", Some("")),
        ("2024-03-01", "monthly", None),
        ("2024-03-31", "monthly", None),
        ("2024-02-10..2024-04-10", "monthly", Some("2024-03..2024-03")),
        ("2024-03-07", "weekly", Some("2024-W10..2024-W10")),
        ("2024-03-06", "weekly", Some("")),
        ("Sundays", "daily", Some("2024-03-03..2024-03-03 2024-03-10..2024-03-10")),
        ("fri", "hourly", Some("2024-03-01T00..2024-03-01T23 2024-03-08T00..2024-03-08T23")),
        ("weekends", "daily", Some("2024-03-02..2024-03-03 2024-03-09..2024-03-10")),
        ("Saturday..Monday", "daily", Some("2024-03-02..2024-03-04 2024-03-09..2024-03-11")),
        ("Monday", "business_daily", Some("2024-03-04..2024-03-04 2024-03-11..2024-03-11")),
        ("Monday", "weekly", None),
        ("April", "monthly", Some("2024-04..2024-04")),
        ("April", "quarterly", None),
        ("03:00", "hourly", THIRD_HOURS),
        ("3am", "hourly", THIRD_HOURS),
        ("hour=03", "hourly", THIRD_HOURS),
        ("03", "hourly", THIRD_HOURS),
        ("22:00..05:00", "hourly", Some("2024-03-01T00..2024-03-01T05 2024-03-01T22..2024-03-02T05")),
        ("03:00", "daily", None),
        ("24", "hourly", None),
        ("INV-6", "numbered", Some("6..6")),
        ("6", "numbered", Some("6..6")),
        ("inv 2..inv 4", "numbered", Some("2..4")),
        ("CN-6", "numbered", None),
        ("2024-03", "numbered", None),
        ("6", "daily", None),
    ] {
        assert_eq!(describe_skipped(text, cadence).as_deref(), expected, "{text} for {cadence}");
    }
    assert_eq!(
        ["holidays", "01/02/2024"].map(|text| create_parser().parse_skip(text).unwrap_err()),
        [RangeError::Invalid, RangeError::AmbiguousOrder]
    );
}
