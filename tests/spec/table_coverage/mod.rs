//! `check_table_coverage_tool` and `assurance table`.

mod balances;
mod command;
mod dates;
mod formats;
mod numbers;
mod sources;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::support::evidence::{Fixture, Value, assert_contains, assert_undetermined, get_keys, json};

const TABLE: &str = "check_table_coverage_tool";

/// Returns CSV text with `header` and one line for each of `rows`.
fn format_csv(header: &str, rows: impl IntoIterator<Item = impl ToString>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &row.to_string() + "\n")
}

fn list_days(first: &str, last: &str) -> Vec<Date> {
    let (first, last): (Date, Date) = (first.parse().unwrap(), last.parse().unwrap());
    first.series(1.day()).take_while(|&day| day <= last).collect()
}

fn merge_arguments(mut base: Value, extra: Value) -> Value {
    base.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    base
}

/// Checks a table whose column `key` holds `cells`.
fn check_cells(cells: impl IntoIterator<Item = impl ToString>, arguments: Value) -> Value {
    let fixture = Fixture::new();
    fixture.write(
        "table.csv",
        format_csv("key,value", cells.into_iter().map(|cell| format!("\"{}\",1", cell.to_string()))),
    );
    fixture.call(TABLE, merge_arguments(json!({"source": "table.csv", "column": "key"}), arguments))
}

/// Asserts the number of required periods, the missing keys, and the verdict that follows from them.
#[track_caller]
fn assert_missing(result: &Value, required: u64, missing: &[impl AsRef<str>]) {
    let (coverage, missing) = (&result["coverage"], missing.iter().map(AsRef::as_ref).collect::<Vec<_>>());
    assert_eq!(get_keys(&coverage["missing"]), missing, "{result}");
    assert_eq!([&coverage["read"], &coverage["required"]], [required - missing.len() as u64, required], "{result}");
    assert_eq!((&result["complete"], &result["undetermined"]), (&json!(missing.is_empty()), &Value::Null), "{result}");
    assert_eq!(result["invalid_rows_count"], 0, "{result}");
}

const NONE: &[&str] = &[];
