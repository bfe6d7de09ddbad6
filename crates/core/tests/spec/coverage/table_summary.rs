use std::collections::BTreeSet;
use std::sync::Arc;

use assurance_core::calendar::{date_to_hour, hour_to_date};
use assurance_core::coverage::{Schema, TableSummary, TableSummaryBuilder};
use assurance_core::interval::Interval;
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

fn get_march_start() -> i64 {
    date_to_hour(2024, 3, 1).unwrap()
}

/// Summarizes rows of two cells, separated by `|`, in a file that is named for March 2024.
fn summarize_rows(rows: &[impl AsRef<str>]) -> TableSummary {
    let schema = Arc::new(Schema::new(vec!["a".into(), "b".into()], true, false));
    let march = Interval::new(get_march_start(), get_march_start() + 31 * 24 - 1);
    let mut builder = TableSummaryBuilder::new(schema, Some(march));
    for row in rows {
        builder.add_row(row.as_ref().as_bytes(), |index| row.as_ref().split('|').nth(index).unwrap_or_default());
    }
    builder.build()
}

fn count_dated_rows(rows: &[&str]) -> Vec<u64> {
    summarize_rows(rows).date_columns.iter().map(|column| column.dates.row_count).collect()
}

#[test]
fn a_date_column_is_found_after_rows_without_dates() {
    assert_eq!(count_dated_rows(&[vec!["a|pending"; 20], vec!["a|2024-03-05"; 30]].concat()), [30]);
    assert_eq!(count_dated_rows(&["a|2024-03-05", "a|", "a|"]), [0; 0]);
}

#[test]
fn one_unambiguous_cell_settles_the_order_of_day_and_month() {
    assert_eq!(count_dated_rows(&["05/03/2024", "06/03/2024"]), [2, 2]);
    assert_eq!(count_dated_rows(&["05/03/2024", "25/03/2024"]), [2]);
}

#[test]
fn the_share_of_repeated_rows_is_estimated_in_a_large_table() {
    let rows: Vec<_> = (0..20_000).chain(0..5_000).map(|index| format!("row {index}|x")).collect();
    let repeats = summarize_rows(&rows).repeats;
    assert!((20..=30).contains(&(100 * repeats.repeated_count / repeats.distinct_count)), "{repeats:?}");
}

proptest! {
    #![proptest_config(create_seeded_config(64))]

    #[test]
    fn a_summary_equals_a_plain_count_in_any_row_order(offsets in prop::collection::vec(-30_i64..60, 1..150)) {
        let first_day = get_march_start() / 24;
        let mut rows: Vec<_> = offsets.iter().map(|offset| hour_to_date((first_day + offset) * 24).to_string()).collect();
        let summary = summarize_rows(&rows);
        let dates = &summary.date_columns[0].dates;
        let expected_days: BTreeSet<_> = offsets.iter().map(|offset| first_day + offset).collect();
        prop_assert_eq!(summary.repeats.distinct_count, expected_days.len() as u64);
        prop_assert_eq!(dates.slots.iter_from_offset(0).collect::<BTreeSet<_>>(), expected_days);
        prop_assert_eq!(dates.inside_row_count, offsets.iter().filter(|offset| (0..31).contains(*offset)).count() as u64);
        rows.reverse();
        prop_assert_eq!(summarize_rows(&rows), summary);
    }
}
