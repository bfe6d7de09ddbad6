//! Files, arguments and limits.

use assurance_core::column::MAX_GROUPS;

use super::*;

#[test]
fn a_file_that_cannot_be_read_prevents_an_all_clear() {
    for contents in [
        "<!DOCTYPE html><html><body>Sign in</body></html>",
        "",
        "when,value\n2024-01-03,1\n",
        "day,value\n2024-01-03,\"1\n",
    ] {
        let fixture = Fixture::new();
        fixture.write("a.csv", "value,Day\n1,2024-01-01\n1,2024-01-02\n");
        fixture.write("b.csv", contents);
        let result = fixture.call(TABLE, json!({"source_glob": "*.csv", "column": "day", "cadence": "daily"}));
        assert_undetermined(&result, "b.csv");
        assert_eq!((&result["unreadable_files"][0]["file"], &result["coverage"]["read"]), (&json!("b.csv"), &json!(2)));
    }
}

#[test]
fn a_source_without_rows_is_never_complete() {
    let fixture = Fixture::new();
    fixture.write("header.csv", "day,value\n");
    fixture.write("a.csv", "day,value\n2024-01-01,1\n");
    let check =
        |arguments| fixture.call(TABLE, merge_arguments(json!({"column": "day", "cadence": "daily"}), arguments));
    assert_undetermined(&check(json!({"source": "header.csv"})), "No data rows");
    assert_undetermined(&check(json!({"source": "a.csv", "filter": "value=2"})), "No row satisfies");
    assert_undetermined(&check(json!({"source_glob": ["a.csv", "2025/*.csv"]})), "2025/*.csv");
    assert_missing(&check(json!({"source": "header.csv", "period_range": "2024-01-01"})), 1, &["2024-01-01"]);
}

#[test]
fn a_job_marker_beside_the_data_is_not_a_table() {
    let fixture = Fixture::new();
    fixture.write("out/part-0.csv", "n,value\n1,a\n2,b\n");
    fixture.write("out/_SUCCESS", "");
    assert_missing(&fixture.call(TABLE, json!({"source_glob": "out/*", "column": "n"})), 2, NONE);
}

#[test]
fn titles_totals_and_read_options_do_not_change_the_result() {
    let fixture = Fixture::new();
    for (contents, options) in [
        (&b"Sales 2024\n\nday;caf\xc3\xa9;amount\n2024-01-01;a;1\n\n2024-01-03;a;2\nTotal;;3\n"[..], json!({})),
        (b"day,caf\xe9,amount\n2024-01-01,\xe9,1\n2024-01-03,\xe9,2\n", json!({"encoding": "windows-1252"})),
        (b"a~b\nday~caf\xc3\xa9\n2024-01-01~a\n2024-01-03~a\n", json!({"delimiter": "~", "header_row": 2})),
    ] {
        fixture.write("a.csv", contents);
        let arguments = json!({"source": "a.csv", "column": "day", "group_by": "café", "cadence": "daily"});
        assert_missing(&fixture.call(TABLE, merge_arguments(arguments, options)), 3, &["2024-01-02"]);
    }
}

#[test]
fn no_argument_is_ignored() {
    let fixture = Fixture::new();
    fixture.write("a.csv", "day,amount,balance\n2024-01-01,1,1\n2024-01-02,1,2\n2024-01-03,1,3\n");
    let balance = json!({"amount_column": "amount", "balance_column": "balance"});
    for (arguments, message) in [
        (json!({"column": null}), "`column` or `balance_column` is required"),
        (json!({"column": "when"}), "no column \"when\" (it has day, amount, balance)"),
        (json!({"group_by": "store"}), "`group_by` cannot be used"),
        (json!({"group_by": "Day"}), "each needs its own column"),
        (json!({"filter": "store=1"}), "`filter` cannot be used"),
        (json!({"source": "absent.csv"}), "does not exist"),
        (json!({"amount_column": "amount"}), "`amount_column` needs balance_column"),
        (json!({"balance_column": "balance"}), "`amount_column` or `debit_column` is required"),
        (json!({"balance_column": "balance", "credit_column": "amount"}), "`credit_column` needs debit_column"),
        (merge_arguments(balance.clone(), json!({"debit_column": "out"})), "cannot be used together"),
        (merge_arguments(balance.clone(), json!({"column": null, "cadence": "daily"})), "`cadence` needs column"),
        (merge_arguments(balance, json!({"skip": "Sunday"})), "`skip` needs cadence"),
        (json!({"skip": "INV-7"}), "`skip`"),
    ] {
        let arguments = merge_arguments(json!({"source": "a.csv", "column": "day"}), arguments);
        assert_contains(fixture.call_expecting_error(TABLE, arguments), message);
    }
}

#[test]
fn too_many_groups_are_refused() {
    let fixture = Fixture::new();
    fixture.write("a.csv", format_csv("n,group", (0..=MAX_GROUPS).map(|group| format!("1,g{group}"))));
    let error = fixture.call_expecting_error(TABLE, json!({"source": "a.csv", "column": "n", "group_by": "group"}));
    assert_contains(error, "more than 100000 groups");
}

#[test]
fn a_result_with_many_findings_fits_a_context_window() {
    let fixture = Fixture::new();
    let rows = (0..2_000).map(|index| {
        format!("{},store {},{},{index}", index / 2 * 7, index % 100 / 2, if index % 9 == 0 { "x" } else { "1" })
    });
    fixture.write("a.csv", format_csv("n,store,amount,balance", rows));
    let arguments = json!({"source": "a.csv", "column": "n", "group_by": "store", "cadence": "numbered", "amount_column": "amount", "balance_column": "balance"});
    let result = fixture.call(TABLE, arguments);
    assert!(result.to_string().len() < 8_000 && result["more"].is_string(), "{result}");
    assert_eq!([&result["series_count"], &result["duplicates_count"], &result["invalid_rows_count"]], [50, 1_000, 223]);
}

/// The file is large enough to be split between threads.
#[test]
fn row_numbers_and_duplicates_are_right_across_parallel_parts() {
    let fixture = Fixture::new();
    let padding = "x".repeat(200);
    let rows = (1..=16_000)
        .filter(|&number| number != 12_000)
        .map(|number| format!("{},{padding},2,{}", number.min(15_999), 2 * number));
    fixture.write("a.csv", format_csv("n,note,amount,balance", rows.chain([format!("1,{padding},0,32000")])));
    let arguments = json!({"source": "a.csv", "column": "n", "cadence": "numbered", "amount_column": "amount", "balance_column": "balance"});
    let result = fixture.call(TABLE, arguments);
    assert_missing(&result, 15_999, &["12000"]);
    assert_eq!(
        result["balance_breaks"],
        json!([{"file": "a.csv", "row": 12_001, "expected": 24_000, "actual": 24_002}])
    );
    assert_eq!(get_keys(&result["duplicates"]), ["1", "15999"]);
}

#[test]
fn groups_that_differ_only_in_whitespace_or_unicode_form_are_one() {
    let fixture = Fixture::new();
    fixture.write("a.csv", "n,store\n1,Caf\u{e9} Nord\n2,Cafe\u{301} Nord\n3,Caf\u{e9}\u{a0} Nord\n");
    assert_missing(&fixture.call(TABLE, json!({"source": "a.csv", "column": "n", "group_by": "store"})), 3, NONE);
}
