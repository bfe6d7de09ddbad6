//! Fixtures and assertions for the directory tools.

use jiff::ToSpan;
use jiff::civil::{Date, date};
pub use serde_json::{Value, json};

pub use crate::support::Fixture;

pub const CHECK: &str = "check_coverage_tool";
const FAULT_LISTS: [&str; 3] = ["unreadable", "ambiguous", "suspect"];

/// Returns a table with a row for each of the first 28 days of a month of 2024.
pub fn format_month_rows(month: u32) -> String {
    format_dated_rows(list_days(month).into_iter().take(28))
}

pub fn format_dated_rows(days: impl IntoIterator<Item = Date>) -> String {
    format_table("date,amount", days.into_iter().map(|day| format!("{day},{}.50", day.day())))
}

pub fn format_table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |table, row| table + &row + "\n")
}

/// Returns the days of a month of 2024. Month 0 is December 2023.
pub fn list_days(month: u32) -> Vec<Date> {
    let first_day = date(2023, 12, 1) + i64::from(month).months();
    first_day.series(1.day()).take(first_day.days_in_month() as usize).collect()
}

/// Creates a small, distinct table at each of `paths`.
pub fn create_fixture(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Fixture {
    let fixture = Fixture::new();
    for (index, path) in paths.into_iter().enumerate() {
        fixture.write(path.as_ref(), format!("item,amount\nwidget,{index}\n"));
    }
    fixture
}

/// Creates `r_2024-MM.EXTENSION` for each month.
pub fn create_year<Bytes: AsRef<[u8]>>(extension: &str, get_contents: impl Fn(u32) -> Bytes) -> Fixture {
    let fixture = Fixture::new();
    for month in 1..=12 {
        fixture.write(&format!("r_2024-{month:02}.{extension}"), get_contents(month));
    }
    fixture
}

/// Creates `r_2024-03-DD.EXTENSION` for each day of March 2024, which starts on a Friday.
pub fn create_month<Bytes: AsRef<[u8]>>(extension: &str, get_contents: impl Fn(Date) -> Bytes) -> Fixture {
    let fixture = Fixture::new();
    for day in list_days(3) {
        fixture.write(&format!("r_{day}.{extension}"), get_contents(day));
    }
    fixture
}

pub fn list_monthly_names(prefix: &str, months: impl IntoIterator<Item = u32>) -> Vec<String> {
    months.into_iter().map(|month| format!("{prefix}_2024-{month:02}.csv")).collect()
}

pub fn get_keys(result: &Value, list_name: &str) -> Vec<String> {
    let entries = result["coverage"][list_name].as_array().unwrap();
    entries.iter().map(|entry| entry["key"].as_str().unwrap().into()).collect()
}

/// Returns the key and `reason` of each period that has files and is not read, in order of key.
pub fn list_faults(result: &Value) -> Vec<(String, String)> {
    let entries = FAULT_LISTS.iter().flat_map(|list_name| result["coverage"][list_name].as_array().unwrap());
    let mut faults: Vec<(String, String)> = entries
        .map(|entry| (entry["key"].as_str().unwrap().into(), entry["reason"].as_str().unwrap().into()))
        .collect();
    faults.sort();
    faults
}

/// Runs the check and asserts that its counts and its verdict agree.
#[track_caller]
pub fn run_check(fixture: &Fixture, arguments: Value) -> Value {
    let result = fixture.call(CHECK, arguments);
    let get_count = |name: &str| result["coverage"][name].as_u64().unwrap();
    let faulty_count: u64 = FAULT_LISTS.iter().map(|list_name| get_count(&format!("{list_name}_count"))).sum();
    let unread_count = faulty_count + get_count("missing_count");
    assert_eq!(get_count("read") + unread_count, get_count("required"), "{result}");
    assert_eq!(result["complete"], unread_count == 0 && result.get("undetermined").is_none(), "{result}");
    assert_eq!(result["complete"], result["coverage"]["complete"]);
    result
}

/// Returns `read` and `required`.
#[track_caller]
pub fn get_ratio(fixture: &Fixture, arguments: Value) -> (u64, u64) {
    let coverage = &run_check(fixture, arguments)["coverage"];
    (coverage["read"].as_u64().unwrap(), coverage["required"].as_u64().unwrap())
}

#[track_caller]
pub fn assert_complete(fixture: &Fixture) {
    let result = run_check(fixture, json!({}));
    assert_eq!(result["complete"], true, "{}", result["coverage"]);
}

/// Asserts that exactly the periods whose keys end in `expected_numbers` are faulty, each for `expected_reason`.
#[track_caller]
pub fn assert_faults(fixture: &Fixture, expected_reason: &str, expected_numbers: impl IntoIterator<Item = u32>) {
    let result = run_check(fixture, json!({"limit": 100}));
    let faults = list_faults(&result);
    let actual: Vec<_> =
        faults.iter().map(|(key, reason)| (key[key.len() - 2..].parse().unwrap(), reason.as_str())).collect();
    let expected: Vec<(u32, _)> = expected_numbers.into_iter().map(|number| (number, expected_reason)).collect();
    assert_eq!(actual, expected, "{}", result["coverage"]);
}

#[track_caller]
pub fn assert_contains(text: &Value, expected: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(expected)), "{expected:?} is not in {text}");
}
