//! Columns of sequence numbers.

use super::*;

#[test]
fn a_missing_number_is_spelled_like_its_neighbours() {
    for (cells, missing) in [
        (["7", "8", "10"], "9"),
        (["INV-0098", "inv 99", "INV-0101"], "INV-100"),
        (["INV-2024-011", "INV-2024-012", "INV-2024-014"], "INV-2024-013"),
        (["11/2024", "12/2024", "14/2024"], "13/2024"),
        (["2024.009", "2024.010", "2024.012"], "2024.011"),
        (["#1001", "#1002", "#1004"], "#1003"),
        (["999", "1,000", "1,002"], "1001"),
        (["41.0", "42.0", "44.0"], "43"),
        (["1900000001", "1900000002", "1900000004"], "1900000003"),
        (["45001", "45002", "45004"], "45003"),
    ] {
        let arguments = if missing == "13/2024" { json!({"cadence": "numbered"}) } else { json!({}) };
        assert_missing(&check_cells(cells, arguments), 4, &[missing]);
    }
}

#[test]
fn duplicates_are_listed_and_do_not_change_the_verdict() {
    let result = check_cells(["INV-01", "INV-02", "INV-03", "INV-02", "INV-2"], json!({}));
    assert_missing(&result, 3, NONE);
    assert_eq!(result["duplicates"], json!([{"key": "INV-2", "count": 3}]));
}

#[test]
fn each_prefix_is_a_series_and_never_fills_a_gap_of_another() {
    let cells = ["INV-1", "INV-3", "INV-4", "CN-2", "CN-3"];
    assert_missing(&check_cells(cells, json!({})), 6, &["INV-2"]);
    assert_missing(&check_cells(cells, json!({"period_range": "INV-1..INV-5", "skip": "INV-2"})), 6, &["INV-5"]);
    assert_missing(&check_cells(["CN-2", "CN-3"], json!({"period_range": "INV-1..INV-2"})), 4, &["INV-1", "INV-2"]);
}

#[test]
fn numbers_that_resemble_years_can_be_declared_as_a_range() {
    let result = check_cells(2001..=2300, json!({"period_range": "2000..2003"}));
    assert_missing(&result, 4, &["2000"]);
}

#[test]
fn identifiers_without_a_sequence_are_undetermined() {
    assert_undetermined(&check_cells(["A7X9", "K2P4", "Z9Q1", "B3M8"], json!({})), "no sequence");
    assert_undetermined(&check_cells(["INV-7"], json!({})), "no sequence");
    assert_undetermined(&check_cells(["north", "south"], json!({})), "no usable date or number");
}

#[test]
fn a_cell_without_a_number_prevents_an_all_clear() {
    for cell in ["void", "", "-2", "2.5", "1234567890123456789012"] {
        let result = check_cells(["1", "2", cell, "3"], json!({}));
        assert_eq!((&result["complete"], &result["invalid_rows_count"]), (&json!(false), &json!(1)), "{result}");
    }
}

#[test]
fn a_huge_gap_costs_no_time_and_paging_reaches_its_end() {
    let result = check_cells([1, 2, 900_000_000_000_000_u64], json!({"offset": 899_999_999_999_996_u64}));
    assert_eq!(get_keys(&result["coverage"]["missing"]), ["899999999999999"]);
}

#[test]
fn a_counter_that_continues_under_a_new_year_is_one_series() {
    let continued = ["INV-2023-448", "INV-2023-449", "INV-2023-450", "INV-2024-452", "INV-2024-453"];
    assert_missing(&check_cells(continued, json!({})), 6, &["INV-2023-451"]);
    let restarted = ["INV-2023-448", "INV-2023-449", "INV-2023-450", "INV-2024-001", "INV-2024-002"];
    assert_missing(&check_cells(restarted, json!({})), 5, NONE);
    assert_missing(&check_cells(["B1-0001", "B1-0002", "B1-0003", "B2-5001", "B2-5002"], json!({})), 5, NONE);
}
