//! Columns of dates and timestamps.

use super::*;

#[test]
fn every_spelling_of_a_date_gives_the_same_gaps() {
    let days: Vec<_> = list_days("2024-02-20", "2024-03-20").into_iter().filter(|day| day.day() != 29).collect();
    for format in [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%-m/%-d/%Y",
        "%d.%m.%y",
        "%-m/%-d/%y",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%B %-d, %Y",
        "%a, %d %b %Y",
        "%Y-%m-%dT23:59:59-08:00",
        "%Y-%m-%d 00:00:00",
        "%-m/%-d/%Y 11:45 PM",
        "%d.%m.%Y 07:10",
        "%Y年%-m月%-d日",
    ] {
        let result = check_cells(days.iter().map(|day| day.strftime(format)), json!({}));
        assert_eq!(get_keys(&result["coverage"]["missing"]), ["2024-02-29"], "{format}: {result}");
        assert_missing(&result, 30, &["2024-02-29"]);
    }
    let seconds = days
        .iter()
        .map(|day| day.at(8, 15, 0, 0).duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs());
    assert_missing(&check_cells(seconds.clone(), json!({})), 30, &["2024-02-29"]);
    assert_missing(&check_cells(seconds.map(|second| second * 1_000), json!({})), 30, &["2024-02-29"]);
    assert_missing(&check_cells([45_350, 45_352], json!({"cadence": "daily"})), 3, &["2024-02-29"]);
}

#[test]
fn cells_that_name_periods_have_that_cadence() {
    for (cells, missing) in [
        (&["2024-01", "2024-02", "2024-04", "2024-05"], "2024-03"),
        (&["Jan 2024", "Feb 2024", "Apr 2024", "May 2024"], "2024-03"),
        (&["202311", "202312", "202402", "202403"], "2024-01"),
        (&["2023-Q4", "2024-Q1", "2024-Q3", "2024-Q4"], "2024-Q2"),
        (&["2024-W01", "2024-W02", "2024-W04", "2024-W05"], "2024-W03"),
        (&["2019", "2020", "2022", "2023"], "2021"),
        (&["2024-01-31", "2024-02-29", "2024-04-30", "2024-05-31"], "2024-03"),
    ] {
        assert_missing(&check_cells(cells, json!({})), 5, &[missing]);
    }
}

#[test]
fn the_date_order_is_decided_by_a_cell_far_below_the_sample() {
    let cells = std::iter::repeat_n(["01/05/2024", "02/05/2024"], 1_500).flatten().chain(["04/13/2024"]);
    assert_missing(&check_cells(cells, json!({"cadence": "monthly"})), 4, &["2024-03"]);
}

#[test]
fn an_ambiguous_date_order_names_the_argument_that_decides_it() {
    let cells = ["01/01/2024", "02/01/2024", "03/01/2024", "05/01/2024"];
    assert_undetermined(&check_cells(cells, json!({"cadence": "monthly"})), "date_order");
    assert_missing(&check_cells(cells, json!({"date_order": "mdy"})), 5, &["2024-04"]);
    assert_missing(&check_cells(cells, json!({"date_order": "dmy", "cadence": "daily"})), 5, &["2024-01-04"]);
    assert_missing(&check_cells(["01/01/2021", "01/01/2022", "01/01/2023"], json!({})), 3, NONE);
}

#[test]
fn an_invalid_cell_prevents_an_all_clear() {
    for (cell, reason) in [
        ("pending", "is not a date"),
        ("", "is blank"),
        ("30/02/2024", "is not a date"),
        ("45300", "is not a date"),
        ("2024", "names a whole year"),
        ("01/19/2024", "is not a date in the order dmy"),
    ] {
        let mut cells: Vec<_> =
            list_days("2024-01-01", "2024-01-20").iter().map(|day| day.strftime("%d/%m/%Y").to_string()).collect();
        cells.insert(5, cell.into());
        let result = check_cells(cells, json!({}));
        assert_eq!(
            (&result["complete"], &result["invalid_rows_count"], &result["coverage"]["read"]),
            (&json!(false), &json!(1), &json!(20)),
            "{result}"
        );
        assert_eq!(result["invalid_rows"][0]["row"], 7);
        assert_contains(&result["invalid_rows"][0]["why"], reason);
    }
}

#[test]
fn a_month_does_not_cover_a_day() {
    let result = check_cells(["2024-01", "2024-02"], json!({"cadence": "daily"}));
    assert_eq!((&result["complete"], &result["invalid_rows_count"]), (&json!(false), &json!(2)));
}

#[test]
fn irregular_dates_need_a_cadence() {
    let days = list_days("2024-01-01", "2024-06-30");
    let cells: Vec<_> = days
        .iter()
        .enumerate()
        .filter(|(index, _)| index * index % 23 == 3 || index % 17 == 0)
        .map(|(_, day)| day)
        .collect();
    assert_undetermined(&check_cells(&cells, json!({})), "cadence");
    assert_missing(
        &check_cells(&cells, json!({"cadence": "monthly", "period_range": "2024-01..2024-07"})),
        7,
        &["2024-07"],
    );
}

#[test]
fn readings_on_the_hour_are_hourly_and_sparse_events_are_daily() {
    let days = list_days("2024-03-01", "2024-03-04");
    let readings = days.iter().flat_map(|day| (0..24).map(move |hour| format!("{day} {hour:02}:00")));
    assert_missing(&check_cells(readings.filter(|cell| cell != "2024-03-02 05:00"), json!({})), 96, &["2024-03-02T05"]);
    let events = days.iter().flat_map(|day| [format!("{day}T08:15:00Z"), format!("{day}T{}:41:00Z", 12 + day.day())]);
    assert_missing(&check_cells(events, json!({})), 4, NONE);
    let shifts = days.iter().flat_map(|day| [format!("{day} 08:00"), format!("{day} 17:00")]);
    assert_missing(&check_cells(shifts, json!({})), 4, NONE);
}

#[test]
fn a_weekend_row_does_not_cover_the_next_business_day() {
    let cells = ["2024-03-07", "2024-03-08", "2024-03-09", "2024-03-12"];
    assert_missing(&check_cells(cells, json!({"cadence": "business_daily"})), 4, &["2024-03-11"]);
    assert_missing(&check_cells(cells, json!({"cadence": "business_daily", "skip": ["2024-03-11"]})), 3, NONE);
}

#[test]
fn a_weekday_that_never_occurs_must_be_skipped_by_the_caller() {
    let days = list_days("2024-01-01", "2024-03-30");
    let cells: Vec<_> = days.iter().filter(|day| day.weekday() != jiff::civil::Weekday::Sunday).collect();
    assert_undetermined(&check_cells(&cells, json!({})), "Sunday");
    assert_missing(&check_cells(&cells, json!({"skip": ["Sunday"]})), 78, NONE);
}

#[test]
fn relative_and_fiscal_ranges_apply_as_for_directories() {
    let cells = ["2024-04-10", "2024-05-20", "2024-08-01", "2025-02-01"];
    let relative = json!({"cadence": "monthly", "period_range": "last 3 months", "as_of": "2024-07-15"});
    assert_missing(&check_cells(cells, relative), 3, &["2024-06"]);
    let fiscal = json!({"cadence": "quarterly", "period_range": "FY2025", "fiscal_year_start": 4});
    assert_missing(&check_cells(cells, fiscal.clone()), 4, &["2025-Q3"]);
    assert_missing(&check_cells(["FY2025 Q1", "FY2025 Q2", "FY2025 Q4"], fiscal), 4, &["2025-Q3"]);
}

#[test]
fn every_group_is_required_over_the_whole_range() {
    let fixture = Fixture::new();
    let days = list_days("2024-08-01", "2024-08-10");
    let rows = days.iter().flat_map(|day| ["east", "north", "west"].map(|store| (day, store)));
    let rows = rows.filter(|(day, store)| !matches!((*store, day.day()), ("north", 9..) | ("west", 1)));
    fixture.write("sales.csv", format_csv("day,store", rows.map(|(day, store)| format!("{day},{store}"))));
    let arguments = json!({"source": "sales.csv", "column": "day", "group_by": "store"});
    let result = fixture.call(TABLE, arguments.clone());
    assert_missing(&result, 30, &["2024-08-09", "2024-08-10", "2024-08-01"]);
    assert_eq!([0, 1, 2].map(|index| &result["series"][index]["group"]), ["north", "west", "east"]);
    assert_missing(&fixture.call(TABLE, merge_arguments(arguments, json!({"filter": "store=east"}))), 10, NONE);
}

#[test]
fn a_range_that_requires_nothing_is_not_complete() {
    let result = check_cells(["2024-03-01"], json!({"cadence": "daily", "skip": ["2024-03-01"]}));
    assert_undetermined(&result, "No period is required");
}
