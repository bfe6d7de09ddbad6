//! Series detection through the directory tools.

mod arguments;
mod diagnostics;
mod listing;

use serde_json::{Value, json};

use crate::directory::{
    CHECK, assert_contains, create_fixture, format_month_rows, get_keys, get_ratio, list_monthly_names,
};
use crate::support::Fixture;

fn create_march_fixture(days: impl IntoIterator<Item = u32>) -> Fixture {
    create_fixture(days.into_iter().map(|day| format!("d_2024-03-{day:02}.csv")))
}

/// Asserts that the result is incomplete, and that `undetermined` contains `expected`.
#[track_caller]
fn assert_undetermined(fixture: &Fixture, arguments: Value, expected: &str) {
    let result = fixture.call(CHECK, arguments);
    assert_eq!(result["complete"], false, "{result}");
    assert_contains(&result["undetermined"], expected);
}

#[track_caller]
fn assert_complete(fixture: &Fixture, arguments: Value, period_count: u64) {
    let result = fixture.call(CHECK, arguments);
    assert_eq!((&result["complete"], &result["coverage"]["read"]), (&json!(true), &json!(period_count)), "{result}");
}
