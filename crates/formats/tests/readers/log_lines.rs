//! Timestamped log lines.

use assurance_formats::{ReadOptions, TableError};
use jiff::civil::date;

use crate::invariants::read_table;
use crate::{format_table, format_table_with};

#[test]
fn each_common_timestamp_is_converted_to_iso_8601() {
    let options = ReadOptions { reference_date: Some(date(2024, 3, 1)), ..ReadOptions::default() };
    for (line, fraction) in [
        ("2024-03-05T14:00:07Z started", ""),
        ("2024-03-05 14:00:07,120 INFO started", ".12"),
        ("[2024-03-05 14:00:07.123456+01:00] started", ".123456"),
        ("2024/03/05 14:00:07 [error] 7#7: started", ""),
        ("20240305T140007 started", ""),
        ("level=info ts=2024-03-05T14:00:07Z msg=started", ""),
        ("<34>1 2024-03-05T14:00:07Z host app - started", ""),
        (r#"192.0.2.1 - ann [05/Mar/2024:14:00:07 -0500] "GET / HTTP/1.1" 200 5"#, ""),
        ("05-Mar-2024 14:00:07.5 INFO [main] started", ".5"),
        ("1:M 05 Mar 2024 14:00:07 * started", ""),
        ("05.03.2024 14:00:07 started", ""),
        ("Mar  5 14:00:07 host cron[1]: started", ""),
        ("[Tue Mar 05 14:00:07.25 2024] [core:notice] started", ".25"),
        ("Tue Mar  5 14:00:07 UTC 2024 started", ""),
        ("Mar 05, 2024 2:00:07 PM org.Main run", ""),
        ("I0305 14:00:07.000001 1 main.go:5] started", ".000001"),
        ("1709647207.5 started", ".5"),
        ("[1709647207000] started", ""),
    ] {
        let table = read_table("a.log", line.as_bytes(), &options).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(table.rows[0][0], format!("2024-03-05T14:00:07{fraction}"), "{line}");
    }
}

#[test]
fn a_date_without_a_year_takes_the_year_nearest_to_the_reference_date() {
    let text = "Dec 31 23:59:59 a\nJan  1 00:00:01 b\n";
    let options = ReadOptions { reference_date: Some(date(2024, 1, 1)), ..ReadOptions::default() };
    let expected = "timestamp|message / 2023-12-31T23:59:59|a / 2024-01-01T00:00:01|b";
    assert_eq!(format_table_with("a.log", text, &options).unwrap(), expected);
    assert_eq!(format_table("a.log", text).unwrap(), "timestamp|message / --12-31T23:59:59|a / --01-01T00:00:01|b");
}

#[test]
fn the_order_of_day_and_month_is_left_to_the_column() {
    assert_eq!(format_table("a.log", "3/5/2024 2:00:07 PM a").unwrap(), "timestamp|message / 03/05/2024 14:00:07|a");
    assert_eq!(format_table("a.log", "24/03/05 14:0:7 a").unwrap(), "timestamp|message / 24/03/05 14:00:07|a");
}

#[test]
fn only_lines_with_a_timestamp_are_rows() {
    let text = "# started\r\n2024-03-05 14:00:07 failed\r\n\tat 2020-01-01 00:00:00\r\nCaused by: x\r\n2024-03-05 14:00:08 done";
    for line_ending in ["\r\n", "\n", "\r"] {
        let table = read_table("a.log", text.replace("\r\n", line_ending).as_bytes(), &ReadOptions::default());
        assert_eq!(table.unwrap().row_numbers, [2, 5]);
    }
    for text in ["compiling\nlinking\n", "2024-13-05 14:00:07 a", "2024-03-05 12.50 paid", "order 1709647207 paid"] {
        assert_eq!(format_table("a.log", text), Err(TableError::NotATable), "{text}");
    }
}

#[test]
fn a_log_that_ends_in_zeros_is_truncated() {
    let text = "2024-03-05 14:00:07 started\n".repeat(100) + &"\0".repeat(100);
    assert_eq!(format_table("a.log", text), Err(TableError::Truncated { format: "log" }));
}
