//! Ranges of keys, compared with the lists of their keys.

use assurance_core::keys::{KeyRange, KeyRangeError};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

fn parse_range(text: &str) -> Result<KeyRange, KeyRangeError> {
    let (first, last) = text.split_once("..").unwrap();
    KeyRange::parse(first, last)
}

#[track_caller]
fn assert_range_has_keys(text: &str, keys: &[impl AsRef<str>]) {
    let range = parse_range(text).unwrap();
    assert_eq!(range.count(), keys.len() as u64, "{text}");
    for (key, position) in keys.iter().zip(0..) {
        assert_eq!((range.key(position).as_str(), range.position(key.as_ref())), (key.as_ref(), Some(position)));
    }
}

/// Asserts that the range from the first of `keys` to the last consists of `keys`.
#[track_caller]
fn assert_consecutive(keys: &[impl AsRef<str>]) {
    assert_range_has_keys(&format!("{}..{}", keys[0].as_ref(), keys[keys.len() - 1].as_ref()), keys);
}

#[test]
fn numbers_keep_their_padding_and_the_text_around_them() {
    assert_consecutive(&["8", "9", "10"]);
    assert_consecutive(&["INV-0099", "INV-0100"]);
    assert_consecutive(&["v2/part-09-of-64.mp3", "v2/part-10-of-64.mp3", "v2/part-11-of-64.mp3"]);
    assert_consecutive(&["2023", "2024", "2025"]);
    assert_consecutive(&["only-7"]);
}

#[test]
fn dates_step_by_their_finest_part() {
    assert_consecutive(&["2023-12", "2024-01"]);
    assert_consecutive(&["202312", "202401"]);
    assert_consecutive(&["1999-12-31", "2000-01-01"]);
    assert_consecutive(&["2023-Q4", "2024-Q1", "2024-Q2"]);
    assert_consecutive(&["2023H2", "2024H1", "2024H2"]);
    assert_consecutive(&["2020-W52", "2020-W53", "2021-W01"]);
    assert_consecutive(&["2024-02-29T23", "2024-03-01T00"]);
    assert_consecutive(&["2024022923", "2024030100"]);
    assert_consecutive(&["year=2023/month=12/day=31", "year=2024/month=1/day=1"]);
    assert_consecutive(&["jahr=2023/monat=12", "jahr=2024/monat=01"]);
    assert_consecutive(&["2023年12月31日", "2024年01月01日"]);
}

#[test]
fn a_number_next_to_a_date_is_not_part_of_it() {
    assert_consecutive(&["2024-01-31_v1", "2024-02-01_v1"]);
    assert_consecutive(&["2023-12.mp3", "2024-01.mp3"]);
    assert_consecutive(&["report_2023_v1", "report_2024_v1"]);
    assert_consecutive(&["s3/2024-01-31/part-0", "s3/2024-02-01/part-0"]);
    assert_consecutive(&["2024-01-31-001", "2024-02-01-001"]);
}

#[test]
fn a_counter_that_resembles_a_date_steps_by_one() {
    assert_consecutive(&["INV-2024-12", "INV-2024-13"]);
    assert_consecutive(&["INV-2024-02-32", "INV-2024-02-33"]);
    assert_consecutive(&["INV-2024-02-00", "INV-2024-02-01"]);
    assert_consecutive(&["INV-2024-13-30", "INV-2024-13-31"]);
    assert_consecutive(&["2024-01-01-23", "2024-01-01-24"]);
    assert_eq!(parse_range("302312..302401").unwrap().count(), 90);
}

#[test]
fn another_spelling_of_a_key_is_not_in_the_range() {
    let numbers = parse_range("INV-0002..INV-0500").unwrap();
    for key in
        ["INV-0001", "INV-0501", "INV-7", "INV-00007", "inv-0007", "INV-0007x", "INV-", "INV-99999999999999999999"]
    {
        assert_eq!(numbers.position(key), None, "{key}");
    }
    let days = parse_range("20230101..20231231").unwrap();
    for key in ["20230229", "2023011", "2023-01-01", "2023é101", "2023+101"] {
        assert_eq!(days.position(key), None, "{key}");
    }
}

#[test]
fn an_invalid_range_is_rejected_with_the_cause() {
    for (text, cause) in [
        ("5..4", "ends before it starts"),
        ("2024-03-01..2024-02-01", "ends before it starts"),
        ("2023-02-01..2023-02-29", r#""2023-02-29" has no such day"#),
        ("2024-04-31..2024-05-02", r#""2024-04-31" has no such day"#),
        ("a..b", "must differ only in"),
        ("INV-1..ORD-5", "must differ only in"),
        ("INV-0001..0500", "must differ only in"),
        ("a1-1..a2-2", "must differ only in"),
        ("2024-Q1..2024-W09", "must differ only in"),
        ("1..99999999999999999999", "must differ only in"),
    ] {
        let error = parse_range(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_length_of_a_range_costs_no_time() {
    let range = parse_range("1..9000000000000000000").unwrap();
    assert_eq!(range.position("8999999999999999999"), Some(8_999_999_999_999_999_998));
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn dated_ranges_agree_with_counting_day_by_day(
        start in 0..11_000_i32,
        days in 1..120_usize,
        format in prop::sample::select(&["dt=%Y-%m-%d", "%Y%m%d", "%Y/%m/%d/a.csv", "%Y-%m", "%G-W%V"][..]),
    ) {
        let first: Date = date(1999, 1, 1) + start.days();
        let mut keys: Vec<_> = first.series(1.day()).take(days).map(|day| day.strftime(format).to_string()).collect();
        keys.dedup();
        assert_consecutive(&keys);
    }

    #[test]
    fn numbered_ranges_agree_with_counting(prefix in "[A-Z_]{0,3}", first in 0..1_200, extra_count in 0..30, width in 0..6_usize) {
        assert_consecutive(&(first..=first + extra_count).map(|number| format!("{prefix}{number:0width$}")).collect::<Vec<_>>());
    }

    #[test]
    fn the_bounds_of_any_range_are_its_first_and_last_keys(first in "(20)?[0-9WQé-]{1,8}", last in "(20)?[0-9WQé-]{1,8}") {
        for last in [last, first.replacen('1', "2", 1)] {
            if let Ok(range) = parse_range(&format!("{first}..{last}")) {
                prop_assert_eq!((range.key(0), range.key(range.count() - 1)), (first.clone(), last));
            }
        }
    }
}
