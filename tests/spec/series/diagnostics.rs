//! An undetermined result names the argument that resolves it, and that argument works.

use super::*;

#[test]
fn absent_weekday_names_skip_and_is_not_listed_as_missing() {
    let fixture = create_march_fixture((1..=30).filter(|day| day % 7 != 3 && *day != 20));
    assert_undetermined(&fixture, json!({}), r#"skip: ["Sunday"]"#);
    assert_eq!(get_keys(&fixture.call(CHECK, json!({})), "missing"), ["2024-03-20"]);
    assert_complete(&fixture, json!({"skip": ["Sunday", "2024-03-20, 2024-12-25"]}), 25);
    assert_eq!(get_ratio(&fixture, json!({"cadence": "daily"})), (25, 30));
}

#[test]
fn absent_hour_names_skip() {
    let hours = (1..=4).flat_map(|day| (0..24).filter(|hour| *hour != 3).map(move |hour| (day, hour)));
    let fixture = create_fixture(hours.map(|(day, hour)| format!("dt=2024-01-0{day}/hour={hour:02}/part-0.csv")));
    assert_undetermined(&fixture, json!({"open_files": false}), r#"skip: ["03:00"]"#);
    assert_complete(&fixture, json!({"open_files": false, "skip": ["03:00"]}), 92);
}

#[test]
fn rename_names_both_templates_and_a_pattern_that_joins_them() {
    let fixture =
        create_fixture([list_monthly_names("sales", 1..=6), list_monthly_names("sales_forecast", 7..=12)].concat());
    assert_undetermined(
        &fixture,
        json!({"period_range": "2024"}),
        "from sales_{month}.csv to sales_forecast_{month}.csv",
    );
    assert_undetermined(&fixture, json!({}), r#"pattern: ["sales_*{month}.csv"]"#);
    assert_complete(&fixture, json!({"pattern": ["sales_*{month}.csv"]}), 12);
    assert_eq!(get_ratio(&fixture, json!({"period_range": "2024", "pattern": ["sales_{period}.csv"]})), (6, 12));
}

#[test]
fn similar_files_under_a_range_name_pattern() {
    let others = ["north_2024-01.csv", "south_2024-02.csv", "west_2024-04.csv"].map(String::from);
    let fixture = create_fixture([list_monthly_names("r", 1..=6), others.into()].concat());
    assert_undetermined(&fixture, json!({"period_range": "H1 2024"}), "`pattern`");
    assert_complete(&fixture, json!({"period_range": "H1 2024", "pattern": "r_{period}.csv"}), 6);
}

#[test]
fn glob_or_pattern_without_matches_prevents_an_all_clear() {
    let fixture = create_fixture(list_monthly_names("r", 1..=6));
    assert_undetermined(&fixture, json!({"glob": ["r_*", "refunds_*"]}), "No file matches refunds_*");
    assert_undetermined(
        &fixture,
        json!({"pattern": ["r_{period}.csv", "refunds_{period}.csv"]}),
        "refunds_{period}.csv",
    );
    assert_undetermined(&fixture, json!({"pattern": ["refunds_{period}.csv"]}), "refunds_{period}.csv");
    assert_complete(&fixture, json!({"glob": ["r_*", "!refunds_*"]}), 6);
}

#[test]
fn one_absent_weekend_names_both_cadences() {
    let fixture = create_march_fixture([7, 8, 11, 12]);
    assert_undetermined(&fixture, json!({}), r#"cadence: "business_daily" or cadence: "daily""#);
    assert_eq!(
        ["business_daily", "daily"].map(|cadence| get_ratio(&fixture, json!({"cadence": cadence}))),
        [(4, 4), (4, 6)]
    );
}

#[test]
fn ambiguous_date_order_makes_a_complete_series_beside_it_undetermined() {
    let ambiguous = [1, 2, 3, 5].map(|month| format!("01-0{month}-2024.csv"));
    let fixture = create_fixture([list_monthly_names("r", 1..=4), ambiguous.into()].concat());
    assert_undetermined(&fixture, json!({}), r#"date_order: "dmy""#);
    assert_eq!(get_ratio(&fixture, json!({"date_order": "dmy"})), (8, 9));
}

#[test]
fn undated_downloads_and_single_files_name_the_table_check() {
    let fixture = create_fixture((1..=12).map(|copy| format!("transactions ({copy}).csv")));
    assert_undetermined(&fixture, json!({}), "check_table_coverage_tool");
    assert_undetermined(&fixture, json!({"period_range": "2024", "cadence": "monthly"}), "check_table_coverage_tool");
    let error = fixture.call_expecting_error(CHECK, json!({"folder": "transactions (1).csv"}));
    assert_contains(&error.into(), "check_table_coverage_tool");
}

#[test]
fn suffix_copy_is_a_conflict_only_if_its_contents_differ() {
    let fixture = create_fixture(["README.md"]);
    for month in 1..=6 {
        fixture.write(&format!("r_2024-{month:02}.csv"), format_month_rows(month));
    }
    fixture.write("r_2024-02 2.csv", format_month_rows(2));
    assert_complete(&fixture, json!({}), 6);
    fixture.write("r_2024-03.csv.1", format_month_rows(3) + "2024-03-28,99\n");
    assert_eq!(get_keys(&fixture.call(CHECK, json!({})), "ambiguous"), ["2024-03"]);
}

#[test]
fn file_that_lists_two_months_is_read_for_both() {
    let fixture = create_fixture(["README.md"]);
    for month in [1, 2, 5, 6] {
        fixture.write(&format!("r_2024-{month:02}.csv"), format_month_rows(month));
    }
    fixture.write("r_2024-03,04.csv", format_month_rows(3) + format_month_rows(4).split_once('\n').unwrap().1);
    assert_complete(&fixture, json!({}), 6);
}
