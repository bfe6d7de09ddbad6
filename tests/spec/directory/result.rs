//! The lists and counts of a result.

use std::collections::BTreeSet;

use super::*;

#[test]
fn many_gaps_and_many_series_fit_a_small_result_with_exact_counts() {
    let names =
        (0..60).flat_map(|store| list_monthly_names(&format!("a store with a long name {store}"), [1, 2, 4, 6, 7]));
    let fixture = create_fixture(names);
    let result = run_check(&fixture, json!({"period_range": "1900..2100"}));
    assert!(result.to_string().len() < 8_000);
    assert_eq!(result["series_count"], 60);
    assert_eq!(result["coverage"]["missing_count"], 60 * (201 * 12 - 5));
    let page = run_check(&fixture, json!({"limit": 3, "offset": 117}));
    assert_eq!(get_keys(&page, "missing"), ["2024-05", "2024-03", "2024-05"]);
    assert_eq!(page["coverage"]["missing"][2]["series"], "a store with a long name 9_{month}.csv");
}

#[test]
fn every_series_and_every_gap_is_on_some_page() {
    let list_names = |prefix: &'static str, is_present: fn(&usize) -> bool| {
        let days = [1, 2, 3].map(list_days).concat().into_iter().enumerate();
        days.filter(move |(index, _)| is_present(index)).map(move |(_, day)| format!("{prefix}_{day}.csv"))
    };
    let names =
        list_names("a", |index| index * index % 11 != 4).chain(list_names("b", |index| index * index % 13 != 9));
    let fixture = create_fixture(names.chain(list_names("c", |_| true)));
    let list_entries = |arguments: Value| {
        let mut entries = BTreeSet::new();
        for series in run_check(&fixture, arguments)["series"].as_array().unwrap() {
            entries.insert(series["pattern"].to_string());
            entries.extend(series["gaps"].as_array().unwrap().iter().map(|gap| format!("{} {gap}", series["pattern"])));
        }
        entries
    };
    let expected = list_entries(json!({"limit": 1_000}));
    assert!(expected.len() > 25, "{expected:?}");
    for limit in [1, 4] {
        let pages = (0..40).step_by(limit).flat_map(|offset| list_entries(json!({"limit": limit, "offset": offset})));
        assert_eq!(pages.collect::<BTreeSet<_>>(), expected);
    }
}

#[test]
fn cost_does_not_depend_on_the_length_of_the_range() {
    let fixture = create_fixture(["INV-1.csv", "INV-2.csv", "INV-3.csv"]);
    let arguments = json!({"period_range": "INV-1..INV-999999999999999999"});
    assert_eq!(get_ratio(&fixture, arguments), (3, 999_999_999_999_999_999));
}

#[test]
fn series_with_gaps_come_first() {
    let names = [list_monthly_names("a", 1..=4), list_monthly_names("b", 1..=4), list_monthly_names("c", [1, 2, 4])];
    let fixture = create_fixture(names.concat());
    fixture.write("b_2024-02.csv", "");
    let result = run_check(&fixture, json!({}));
    let examples: Vec<_> = result["series"].as_array().unwrap().iter().map(|series| &series["example"]).collect();
    assert_eq!(examples, ["c_2024-01.csv", "b_2024-01.csv", "a_2024-01.csv"]);
}

#[test]
fn an_outlier_makes_the_result_incomplete_until_a_range_is_declared() {
    let fixture = create_fixture([list_monthly_names("r", 1..=6), vec!["r_2042-03.csv".into()]].concat());
    let result = run_check(&fixture, json!({}));
    assert_eq!((&result["complete"], &result["outliers"]), (&json!(false), &json!(["r_2042-03.csv"])));
    assert_contains(&result["undetermined"], r#"period_range: "2024-01..2024-06""#);
    assert_eq!(run_check(&fixture, json!({"period_range": "2024-01..2024-06"}))["complete"], true);
    assert_eq!(run_check(&fixture, json!({"period_range": "2024-01.."}))["complete"], false);
}

#[test]
fn a_feed_that_stopped_is_named_and_a_range_counts_its_gap() {
    let fixture = create_fixture([list_monthly_names("a", 1..=6), list_monthly_names("b", 1..=4)].concat());
    assert_contains(&run_check(&fixture, json!({}))["summary"], "b_{month}.csv");
    assert_eq!(get_ratio(&fixture, json!({"period_range": "H1 2024"})), (10, 12));
}

#[test]
fn inspected_counts_the_files_of_required_periods_by_depth() {
    let fixture = create_year("csv", format_month_rows);
    assert!(!run_check(&fixture, json!({}))["summary"].to_string().contains("name_only"));
    for month in 1..=12 {
        fixture.write(&format!("statement_2024-{month:02}.pdf"), format!("%PDF-1.4\n% {month}\n%%EOF\n"));
        fixture.write(&format!("model_2024-{month:02}.weights"), [month; 40]);
    }
    let result = run_check(&fixture, json!({"period_range": "Q1 2024"}));
    assert_eq!(result["inspected"], json!({"rows": 3, "integrity": 3, "name_only": 3}));
    assert_contains(&result["summary"], "3 files could not be verified (name_only)");
    let result = run_check(&fixture, json!({"open_files": false}));
    assert_eq!(result["inspected"], json!({"rows": 0, "integrity": 0, "name_only": 36}));
}

#[test]
fn without_opening_files_sizes_still_count() {
    let fixture = create_year("csv", format_month_rows);
    fixture.write("r_2024-01.csv", "");
    fixture.write("r_2024-02.csv", "header only\n");
    fixture.write("r_2024-06 (1).csv", format_month_rows(6));
    let result = run_check(&fixture, json!({"open_files": false}));
    assert_eq!([get_keys(&result, "unreadable"), get_keys(&result, "ambiguous")], [["2024-01"], ["2024-06"]]);
    assert_contains(&result["summary"], "no file was opened");
}

#[test]
fn a_listing_file_cannot_be_combined_with_opening_files() {
    let fixture = Fixture::new();
    fixture.write("paths.txt", list_monthly_names("r", 1..=4).join("\n"));
    assert_eq!(run_check(&fixture, json!({"listing_file": "paths.txt"}))["inspected"]["name_only"], 4);
    let error = fixture.call_expecting_error(CHECK, json!({"listing_file": "paths.txt", "open_files": true}));
    assert_contains(&error.into(), "`open_files` and `listing_file` cannot be used together");
}

#[test]
fn nothing_is_quoted_from_a_hidden_directory() {
    let fixture = Fixture::new();
    for month in 1..=8 {
        let rows = format_month_rows(if month == 4 { 11 } else { month });
        let rows = if month == 6 { rows.replace("amount", "other") } else { rows.replace("amount", "secret") };
        fixture.write(&format!(".private/r_2024-0{month}.csv"), rows);
    }
    let result = run_check(&fixture, json!({"folder": ".private"}));
    assert_eq!(get_keys(&result, "suspect"), ["2024-04", "2024-06"]);
    assert!(!result.to_string().contains("2024-11") && !result.to_string().contains("secret"), "{result}");
}
