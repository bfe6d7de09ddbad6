//! Running balances within and across files.

use super::*;

/// Checks the files, each given as its name and its `Date;Amount;Balance` rows.
fn check_statements(files: &[(&str, &[&str])], arguments: Value) -> Value {
    let fixture = Fixture::new();
    for (name, rows) in files {
        fixture.write(name, format_csv("Date;Amount;Balance", *rows));
    }
    let base =
        json!({"source_glob": "*.csv", "column": "Date", "amount_column": "Amount", "balance_column": "Balance"});
    fixture.call(TABLE, merge_arguments(base, arguments))
}

fn check_rows(rows: &[&str]) -> Value {
    check_statements(&[("a.csv", rows)], json!({}))
}

#[track_caller]
fn assert_reconciled(result: &Value) {
    assert_eq!(result["complete"], true, "{result}");
}

#[track_caller]
fn assert_breaks(result: &Value, breaks: &[(&str, u64)]) {
    let entries = result["balance_breaks"].as_array().unwrap().iter();
    let locations: Vec<_> =
        entries.map(|entry| (entry["file"].as_str().unwrap(), entry["row"].as_u64().unwrap())).collect();
    assert_eq!((&result["complete"], locations.as_slice()), (&json!(false), breaks), "{result}");
}

const JANUARY: &[&str] = &["2024-01-05;100;100", "2024-01-20;-30;70"];
const FEBRUARY: &[&str] = &["2024-02-05;5;75", "2024-02-20;-15;60"];
const MARCH_NEWEST_FIRST: &[&str] = &["2024-03-20;-2;65", "2024-03-05;7;67"];

#[test]
fn a_break_gives_its_row_and_the_unexplained_amount_in_either_order() {
    let mut rows = ["2024-01-01;10.10;10.10", "2024-01-02;-0.20;9.90", "2024-01-04;1.00;8.65", "2024-01-05;2.00;10.65"];
    for row in [4, 3] {
        let result = check_rows(&rows);
        assert_breaks(&result, &[("a.csv", row)]);
        let entry = &result["balance_breaks"][0];
        assert_eq!([entry["expected"].as_f64(), entry["actual"].as_f64()], [Some(10.9), Some(8.65)]);
        assert_contains(&result["summary"], "-2.25 unexplained");
        rows.reverse();
    }
}

#[test]
fn files_are_ordered_by_their_dates_and_each_has_its_own_direction() {
    let files = [("c.csv", JANUARY), ("b.csv", FEBRUARY), ("a.csv", MARCH_NEWEST_FIRST), ("no rows.csv", &[])];
    assert_reconciled(&check_statements(&files, json!({})));
    assert_breaks(&check_statements(&[files[0], files[2]], json!({})), &[("a.csv", 3)]);
    assert_contains(&check_statements(&files, json!({"column": null}))["summary"], "To order the files by date");
}

#[test]
fn without_a_date_column_files_are_ordered_by_the_numbers_in_their_names() {
    let files = [("page 1.csv", JANUARY), ("page 2.csv", FEBRUARY), ("page 10.csv", MARCH_NEWEST_FIRST)];
    assert_reconciled(&check_statements(&files, json!({"column": null})));
}

#[test]
fn a_statement_that_was_downloaded_twice_is_a_break() {
    let result = check_statements(&[("a.csv", JANUARY), ("a (1).csv", JANUARY)], json!({}));
    assert_eq!(result["balance_breaks_count"], 1);
    assert_contains(&result["summary"], "overlap in time");
}

#[test]
fn a_cadence_adds_the_check_of_periods() {
    let result = check_statements(
        &[("a.csv", JANUARY), ("b.csv", FEBRUARY)],
        json!({"cadence": "monthly", "period_range": "Q1 2024"}),
    );
    assert_missing(&result, 3, &["2024-03"]);
    assert_contains(&result["summary"], "3 of 3 balances reconciled");
}

#[test]
fn amounts_are_read_as_banks_write_them() {
    for amounts_and_balances in [
        ["$1,000.00;$1,000.00", "($1,250.50);-$250.50", "+$0.50;$-250.00"],
        ["1.000,00;1.000,00", "1.250,50-;-250,50", "0,50;-250"],
        ["1,000;1,000", "-1,250;-250", "50;-200"],
        ["1.125;1.125", "0.875;2", "0.5;2.5"],
        ["100.00 Cr;100.00 Cr", "150.00 Dr;50.00 DR", "60.00CR;10.00 Cr."],
        ["5;5", "2;7", "-7;-"],
        ["0.1;0.1", "0.2;0.30000000000000004", "0.6;0.9"],
    ] {
        let rows: Vec<_> =
            (1..).zip(amounts_and_balances).map(|(day, cells)| format!("2024-01-0{day};{cells}")).collect();
        assert_reconciled(&check_rows(&rows.iter().map(String::as_str).collect::<Vec<_>>()));
    }
}

#[test]
fn the_smallest_difference_in_exact_decimals_is_a_break() {
    for rows in [
        ["2024-01-01;1;90071992547409.92", "2024-01-02;1.00;90071992547410.93"],
        ["2024-01-01;1;1.000000000000000001", "2024-01-02;1;2.000000000000000002"],
    ] {
        assert_breaks(&check_rows(&rows), &[("a.csv", 3)]);
    }
}

#[test]
fn rows_without_a_balance_add_to_the_next_balance() {
    let mut rows =
        vec![";;100", "2024-01-02;-10;", ";-20;70", "2024-01-03;5;", "2024-01-03;6;81", "Closing balance;;81"];
    assert_reconciled(&check_rows(&rows));
    rows.remove(3);
    assert_breaks(&check_rows(&rows), &[("a.csv", 5)]);
}

#[test]
fn a_balance_that_cannot_be_checked_is_not_complete() {
    assert_undetermined(&check_rows(&["2024-01-01;5;5"]), "two balances");
    assert_undetermined(&check_rows(&["2024-01-01;5;", "2024-01-02;6;"]), "two balances");
    assert_undetermined(&check_rows(&["2024-01-01;5;5", "2024-01-02;6;11", "2024-01-03;7;"]), "after the last balance");
    let result = check_rows(&["2024-01-01;5;5", "2024-01-02;six;11", "2024-01-03;7;18"]);
    assert_eq!(
        (&result["complete"], &result["invalid_rows_count"], &result["balance_breaks_count"]),
        (&json!(false), &json!(1), &json!(0))
    );
}

#[test]
fn an_ambiguous_date_order_matters_only_if_the_files_do_not_join() {
    let files: [(_, &[&str]); 2] = [("a.csv", &["01/02/2024;5;5"]), ("b.csv", &["02/01/2024;6;11"])];
    assert_undetermined(&check_statements(&files, json!({})), "date_order");
    assert_reconciled(&check_statements(&files, json!({"date_order": "mdy"})));
    assert_reconciled(&check_rows(&["01/02/2024;5;5", "02/02/2024;6;11"]));
}

#[test]
fn a_card_statement_names_the_argument_that_reverses_the_sign() {
    let files: [(_, &[&str]); 1] =
        [("a.csv", &["2024-01-01;-5;5", "2024-01-02;-6;11", "2024-01-03;2;9", "2024-01-04;-4;13"])];
    assert_contains(&check_statements(&files, json!({}))["summary"], "debit_column");
    assert_reconciled(&check_statements(&files, json!({"amount_column": null, "debit_column": "Amount"})));
}

#[test]
fn debits_may_be_positive_or_negative_and_each_account_has_its_own_balance() {
    for sign in ["", "-"] {
        let fixture = Fixture::new();
        let rows = [
            "A,,100,100".into(),
            "B,,7,7".into(),
            format!("A,{sign}30,,70"),
            format!("B,{sign}2,0,5"),
            format!("B,{sign}1,,3"),
        ];
        fixture.write("a.csv", format_csv("Account,Out,In,Balance", rows));
        let arguments = json!({"source": "a.csv", "group_by": "Account", "debit_column": "Out", "credit_column": "In", "balance_column": "Balance"});
        let breaks = json!([{"file": "a.csv", "row": 6, "expected": 4, "actual": 3, "group": "B"}]);
        assert_eq!(fixture.call(TABLE, arguments)["balance_breaks"], breaks);
    }
}

#[test]
fn a_closing_balance_below_the_table_is_checked_in_either_order() {
    for rows in [JANUARY.to_vec(), JANUARY.iter().rev().copied().collect()] {
        assert_reconciled(&check_rows(&[&rows[..], &["", "Closing balance;;70"]].concat()));
        assert_breaks(&check_rows(&[&rows[..], &["", "Closing balance;;55"]].concat()), &[("a.csv", 5)]);
        assert_breaks(&check_rows(&[&rows[..], &["", "Endsaldo;;55"]].concat()), &[("a.csv", 5)]);
    }
    let closing_equals_column_sum = ["2024-01-01;5;5", "2024-01-02;6;11", "Closing balance;;16"];
    assert_breaks(&check_rows(&closing_equals_column_sum), &[("a.csv", 4)]);
}

#[test]
fn the_rows_of_each_day_may_be_in_the_opposite_order_to_the_days() {
    let mut rows = vec![
        "2024-01-09;-3;70",
        "2024-01-06;-2;78",
        "2024-01-06;-5;73",
        "2024-01-04;-5;84",
        "2024-01-04;-4;80",
        "2024-01-03;-10;90",
        "2024-01-03;-1;89",
    ];
    for _ in 0..2 {
        assert_reconciled(&check_statements(&[("a.csv", &rows), ("b.csv", FEBRUARY)], json!({})));
        for index in 2..5 {
            let mut incomplete_rows = rows.clone();
            incomplete_rows.remove(index);
            assert_eq!(check_rows(&incomplete_rows)["complete"], false, "{incomplete_rows:?}");
        }
        rows.reverse();
    }
}

#[test]
fn a_closing_balance_is_checked_with_groups_or_a_filter_if_its_account_is_known() {
    let check_accounts = |rows: &str, arguments: Value| {
        let fixture = Fixture::new();
        fixture.write("a.csv", format!("Date,Account,Amount,Balance\n2024-01-01,A,5,5\n2024-01-02,A,6,11\n{rows}"));
        let base = json!({"source": "a.csv", "column": "Date", "amount_column": "Amount", "balance_column": "Balance"});
        fixture.call(TABLE, merge_arguments(base, arguments))
    };
    let second_account = "2024-01-01,B,1,1\n2024-01-02,B,2,3\n";
    for arguments in [json!({"group_by": "Account"}), json!({"filter": ["Account=A"]})] {
        assert_reconciled(&check_accounts("\nClosing balance,,,11\n", arguments.clone()));
        assert_breaks(&check_accounts("\nClosing balance,,,20\n", arguments.clone()), &[("a.csv", 5)]);
        assert_reconciled(&check_accounts(&format!("{second_account}\nClosing balance,,,14\n"), arguments));
    }
    let rows = format!("{second_account}\nClosing balance,A,,11\nClosing balance,B,,9\n");
    assert_breaks(&check_accounts(&rows, json!({"group_by": "Account"})), &[("a.csv", 8)]);
}
