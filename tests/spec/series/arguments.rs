//! Each argument changes the result, or is rejected with a value that works.

use super::*;

#[test]
fn relative_range_counts_from_today_and_not_from_the_newest_file() {
    let fixture = create_fixture(list_monthly_names("r", 1..=12));
    assert_eq!(get_ratio(&fixture, json!({"period_range": "last 6 months", "as_of": "15 March 2025"})), (4, 6));
    assert_eq!(get_ratio(&fixture, json!({"period_range": "last 3 months"})), (0, 3));
    assert_undetermined(&fixture, json!({"period_range": "this month"}), "No period is left to check");
    assert_contains(
        &fixture.call(CHECK, json!({"period_range": "2025", "as_of": "2025-03-15"}))["derivation"],
        "2025-03-15",
    );
}

#[test]
fn skip_file_adds_to_skip_and_ignores_comments_and_blank_lines() {
    let fixture = create_march_fixture((1..=14).filter(|day| ![4, 8, 9, 12].contains(day)));
    fixture.write(
        "closed.txt",
        "\u{feff}# Closed\r\n2024-03-04  # inventory\r\n\r\nMarch 8, 2024\r\n2024-03-09\r\n2024-12-25\r\n",
    );
    assert_eq!(get_keys(&fixture.call(CHECK, json!({"skip_file": "closed.txt"})), "missing"), ["2024-03-12"]);
    let arguments = json!({"skip_file": "closed.txt", "skip": "2024-03-12"});
    assert_complete(&fixture, arguments.clone(), 10);
    assert_contains(&fixture.call(CHECK, arguments)["derivation"], "4 periods skipped");
    assert_undetermined(&fixture, json!({"skip": "2024"}), "all are skipped");
}

#[test]
fn listing_file_replaces_the_walk() {
    let fixture = create_fixture(list_monthly_names("local", 1..=3));
    let format_line =
        |day: u32| format!("2024-03-09 04:10:09 {:10} e/dt=2024-03-0{day}/part-0.parquet\n", u32::from(day != 2) * 900);
    fixture.write("listing.txt", [1, 2, 3, 5, 6].map(format_line).concat());
    let result = fixture.call(CHECK, json!({"listing_file": "listing.txt"}));
    assert_eq!([get_keys(&result, "missing"), get_keys(&result, "unreadable")], [["2024-03-04"], ["2024-03-02"]]);
    assert_eq!(result["series_count"], 1);
}

#[test]
fn glob_matches_names_at_any_depth_and_in_any_case() {
    let names =
        [list_monthly_names("old/a", 1..=3), list_monthly_names("old/A", [5]), list_monthly_names("b", [1, 2, 6, 7])];
    let fixture = create_fixture(names.concat());
    for glob in [json!("a_*.CSV"), json!(["old"]), json!(["./old/*"]), json!(["!b_*"]), json!(["*.{csv,tsv}", "!/b*"])]
    {
        assert_eq!(get_ratio(&fixture, json!({"glob": glob})), (4, 5), "{glob}");
    }
    assert_eq!(get_ratio(&fixture, json!({"glob": "/*.csv"})), (4, 7));
}

#[test]
fn declared_series_without_files_is_entirely_missing() {
    let fixture = create_fixture(["README.md"]);
    assert_eq!(get_ratio(&fixture, json!({"period_range": "2024", "cadence": "quarterly"})), (0, 4));
    assert_eq!(
        get_keys(&fixture.call(CHECK, json!({"period_range": "INV-09..INV-10"})), "missing"),
        ["INV-09", "INV-10"]
    );
    assert_undetermined(&fixture, json!({"period_range": "2024"}), r#"(such as cadence: "monthly")"#);
}

#[test]
fn range_of_years_means_numbers_if_all_series_are_numbered() {
    let fixture = create_fixture((1690..1712).map(|number| format!("PO{number}.csv")));
    assert_eq!(get_ratio(&fixture, json!({"period_range": "1705..1714"})), (7, 10));
}

#[test]
fn names_without_a_year_take_that_of_their_directory() {
    let fixture = create_fixture([
        "2023/January.csv",
        "2023/February.csv",
        "2023/April.csv",
        "2022/05/01.csv",
        "2022/05/02.csv",
        "2022/05/04.csv",
    ]);
    let result = fixture.call(CHECK, json!({"folder": "2023", "period_range": "Q1 2024"}));
    assert_eq!(result["coverage"]["read"], 0);
    assert_contains(&result["derivation"], "2023");
    assert_eq!(get_keys(&fixture.call(CHECK, json!({"folder": "2022/05"})), "missing"), ["2022-05-03"]);
}

#[test]
fn fiscal_result_states_its_months() {
    let fixture = create_fixture(list_monthly_names("r", 1..=12));
    let arguments = json!({"period_range": "FY2025", "fiscal_year_start": 4});
    assert_eq!(get_ratio(&fixture, arguments.clone()), (9, 12));
    assert_contains(&fixture.call(CHECK, arguments)["derivation"], "April 2024 to March 2025");
    let fiscal = create_fixture(["FY24 Q1.csv", "FY24 Q2.csv", "FY24 Q3.csv"]);
    assert_eq!(get_ratio(&fiscal, json!({"period_range": "FY24"})), (3, 4));
    assert_contains(&fiscal.call(CHECK, json!({"fiscal_year_start": 7}))["derivation"], "July 2023 to June 2024");
}

#[test]
fn argument_that_cannot_apply_is_rejected() {
    let monthly = create_fixture(list_monthly_names("r", 1..=6));
    monthly.write("invalid.txt", "2024-01\nEaster\n");
    monthly.write("days.txt", "2024-03-05\n");
    monthly.write("large.txt", "#".repeat((1 << 20) + 1));
    let invoices = create_fixture(["INV-1.csv", "INV-2.csv", "INV-3.csv"]);
    let day_first = create_fixture(["13-03-2024.csv", "14-03-2024.csv", "15-03-2024.csv"]);
    for (fixture, arguments, expected) in [
        (&monthly, json!({"cadence": "daily"}), r#"For example: cadence: "monthly""#),
        (&monthly, json!({"cadence": "often"}), "business_daily"),
        (&monthly, json!({"period_range": "INV-1..INV-5"}), r#"For example: period_range: "2024-01..2024-06""#),
        (&monthly, json!({"period_range": "2024-06..2024-01"}), "ends before it starts"),
        (&monthly, json!({"period_range": "01/02/2024"}), "date_order"),
        (&monthly, json!({"period_range": "1..5", "cadence": "monthly"}), "needs a range of its own kind"),
        (&monthly, json!({"period_range": "FY2024"}), "fiscal_year_start: 4"),
        (&monthly, json!({"skip": "FY2023"}), "fiscal_year_start: 4"),
        (&monthly, json!({"period_range": "2024", "fiscal_year_start": 4}), "written with FY"),
        (&monthly, json!({"period_range": "FY2024", "fiscal_year_start": 13}), "12"),
        (&monthly, json!({"as_of": "2024-05-01"}), "period_range"),
        (&monthly, json!({"as_of": "May 2024", "period_range": "ytd"}), r#"`as_of` "May 2024" was not understood"#),
        (&monthly, json!({"skip": "2024-03-05"}), r#"For example: skip: ["2024-01"]"#),
        (&monthly, json!({"skip": "03:00"}), "fits no series"),
        (&monthly, json!({"skip": "holidays"}), r#"`skip` "holidays" was not understood"#),
        (&monthly, json!({"skip": vec!["2024-01"; 10_001]}), "which is the limit"),
        (&monthly, json!({"skip_file": "absent.txt"}), r#"`skip_file` "absent.txt""#),
        (&monthly, json!({"skip_file": "invalid.txt"}), "line 2"),
        (&monthly, json!({"skip_file": "days.txt"}), "fits no series"),
        (&monthly, json!({"skip_file": "large.txt"}), "limit"),
        (&monthly, json!({"glob": "*.pdf"}), "For example: glob"),
        (&monthly, json!({"glob": "{a"}), "is not valid"),
        (&monthly, json!({"pattern": "r_*.csv"}), "has no {period}"),
        (&monthly, json!({"pattern": vec!["r_{period}.csv"; 1_001]}), "which is the limit"),
        (&monthly, json!({"listing_file": "absent.txt"}), r#"`listing_file` "absent.txt""#),
        (&day_first, json!({"period_range": "1700..2199", "skip": vec!["Sunday"; 300]}), "the limit is"),
        (&invoices, json!({"period_range": "CN-1..CN-3"}), r#"period_range: "INV-1..INV-3""#),
        (&invoices, json!({"period_range": "March 2024"}), "fits no series"),
        (&day_first, json!({"date_order": "mdy"}), r#"For example: date_order: "dmy""#),
    ] {
        assert_contains(&fixture.call_expecting_error(CHECK, arguments).into(), expected);
    }
}

#[test]
fn skip_file_error_does_not_repeat_the_file_contents() {
    let fixture = create_fixture(list_monthly_names("r", 1..=6));
    fixture.write("notes.txt", "confidential text\n");
    assert!(!fixture.call_expecting_error(CHECK, json!({"skip_file": "notes.txt"})).contains("confidential"));
}
