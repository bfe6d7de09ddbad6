//! `list_dated_files_tool`.

use super::*;

const LIST: &str = "list_dated_files_tool";

fn list_periods(fixture: &Fixture, arguments: Value) -> Vec<String> {
    let result = fixture.call(LIST, arguments);
    assert_eq!(result["count"], result["periods_count"]);
    let period = |period: &Value| format!("{} {}", period["key"].as_str().unwrap(), period["files_count"]);
    result["periods"].as_array().unwrap().iter().map(period).collect()
}

fn create_mixed_fixture() -> Fixture {
    let others = ["memo 5 March 2023.txt", "Q4 2023 review.pdf", "README.md", "INV-9.pdf", "INV-10.pdf", "INV-11.pdf"];
    create_fixture(
        [list_monthly_names("a", 1..=3), list_monthly_names("old/b", 2..=4), others.map(String::from).into()].concat(),
    )
}

#[test]
fn periods_are_in_chronological_order_with_or_without_a_series() {
    let expected = [
        "2023-03-05 1",
        "2023-Q4 1",
        "2024-01 1",
        "2024-02 2",
        "2024-03 2",
        "2024-04 1",
        "INV-9 1",
        "INV-10 1",
        "INV-11 1",
    ];
    assert_eq!(list_periods(&create_mixed_fixture(), json!({})), expected);
    assert_eq!(create_mixed_fixture().call(LIST, json!({}))["unmatched"], json!(["README.md"]));
}

#[test]
fn a_range_a_glob_and_a_cadence_narrow_and_regroup_the_list() {
    let fixture = create_mixed_fixture();
    assert_eq!(
        list_periods(&fixture, json!({"period_range": "December 2023 to January 2024"})),
        ["2023-Q4 1", "2024-01 1"]
    );
    assert_eq!(list_periods(&fixture, json!({"period_range": "INV-10..INV-20"})), ["INV-10 1", "INV-11 1"]);
    assert_eq!(
        list_periods(&fixture, json!({"glob": "*.{csv,txt}", "cadence": "quarterly"})),
        ["2023-Q1 1", "2024-Q1 5", "2024-Q2 1"]
    );
    assert_contains(&fixture.call_expecting_error(LIST, json!({"period_range": "FY2024"})).into(), "fiscal_year_start");
}

#[test]
fn ambiguous_dates_are_not_guessed() {
    let fixture = create_fixture(["01-02-2024.csv", "01-03-2024.csv", "01-04-2024.csv"]);
    assert_contains(&fixture.call(LIST, json!({}))["undetermined"], "date_order");
    assert_eq!(list_periods(&fixture, json!({})), [""; 0]);
    assert_eq!(list_periods(&fixture, json!({"date_order": "dmy"})), ["2024-02 1", "2024-03 1", "2024-04 1"]);
}
