//! Each content check, with the intact data that resembles its fault.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};

use super::*;

fn format_full_month(month: u32) -> String {
    format_dated_rows(list_days(month))
}

fn format_days(month: u32, is_included: impl Fn(Date) -> bool) -> String {
    format_dated_rows(list_days(month).into_iter().filter(|day| is_included(*day)))
}

fn format_hours(day: Date, hours: std::ops::Range<u32>) -> String {
    format_table(
        "time,visitors",
        hours.flat_map(|hour| [0, 30].map(|minute| format!("{day} {hour:02}:{minute:02},{hour}"))),
    )
}

/// Returns an undated table whose rows depend on `version`.
fn format_snapshot(version: i64, row_count: i64) -> String {
    format_table("sku,quantity", (0..row_count).map(|index| format!("K{index},{}", version * 7 + index)))
}

fn is_weekend(day: Date) -> bool {
    matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

fn get_day_number(day: Date) -> i64 {
    day.day().into()
}

#[test]
fn stale_months_are_reported_however_many_there_are() {
    for last_current in [11, 8, 4, 1] {
        let fixture = create_year("csv", |month| {
            format_full_month(month.min(last_current)) + &format!("2024-{:02}-01,{month}\n", month.min(last_current))
        });
        assert_faults(&fixture, "wrong_period", last_current + 1..=12);
        assert_eq!(get_ratio(&fixture, json!({"period_range": "2024-12"})), (0, 1));
    }
}

#[test]
fn identical_files_with_one_periods_rows_are_copies_even_if_none_matches_its_name() {
    assert_faults(&create_year("csv", |_| format_full_month(0)), "copy", 2..=12);
}

#[test]
fn of_two_copies_the_one_that_matches_its_name_is_read() {
    assert_faults(
        &create_year("csv", |month| format_full_month(if month == 4 { 5 } else { month })),
        "wrong_period",
        [4],
    );
}

#[test]
fn a_wrong_period_is_found_in_every_spelling_of_dates() {
    type DateFormatter = fn(Date) -> String;
    let cases: [(&str, DateFormatter); _] = [
        ("day", |day| day.strftime("%d.%m.%Y").to_string()),
        ("day", |day| day.strftime("%m/%d/%Y 02:30 PM").to_string()),
        ("day", |day| day.strftime("%d %b %Y").to_string()),
        ("day", |day| day.strftime("%Y%m%d").to_string()),
        ("time", |day| (day.duration_since(date(1970, 1, 1)).as_secs() + 60).to_string()),
        ("time", |day| day.duration_since(date(1970, 1, 1)).as_millis().to_string()),
        ("time", |day| format!("{:.9e}", day.duration_since(date(1970, 1, 1)).as_millis() as f64).replace('e', "e+")),
        ("Order Date", |day| (day.duration_since(date(1899, 12, 30)).as_hours() / 24).to_string()),
        ("Year,Month,Day", |day| format!("{},{},{}", day.year(), day.month(), day.day())),
        ("Tag,Monat,Jahr", |day| day.strftime("%d,%B,%Y").to_string()),
        ("year,month", |day| day.strftime("%Y,%m").to_string()),
    ];
    for (header, format_date) in cases {
        let fixture = create_year("csv", |month| {
            let days = list_days(if month == 4 { 3 } else { month });
            let rows = days.iter().map(|day| format!("{},{}.5", format_date(*day), month + day.day() as u32));
            format_table(&format!("{header},amount"), rows)
        });
        assert_faults(&fixture, "wrong_period", [4]);
    }
}

#[test]
fn a_feed_that_lags_by_a_constant_is_complete_until_one_file_repeats() {
    assert_complete(&create_year("csv", |month| format_full_month(month - 1)));
    assert_faults(&create_year("csv", |month| format_full_month(month.min(5) - 1)), "wrong_period", 6..=12);
    let formats: [fn(Date) -> String; _] = [
        |day| format_hours(day - 1.day(), 0..24),
        |day| format_dated_rows((1..=7).map(|offset| day - offset.days())),
        |day| format_dated_rows((0..14).map(|offset| day + offset.days())),
        |day| format_dated_rows(date(2024, 1, 1).series(1.day()).take_while(|row_day| *row_day < day)),
    ];
    for format_day in formats {
        assert_complete(&create_month("csv", format_day));
        let fixture = create_month("csv", |day| format_day(if day.day() == 13 { day - 1.day() } else { day }));
        assert_faults(&fixture, "wrong_period", [13]);
    }
}

#[test]
fn business_days_may_hold_the_previous_business_day() {
    let fixture = Fixture::new();
    let days: Vec<_> = list_days(3).into_iter().filter(|day| !is_weekend(*day)).collect();
    for pair in days.windows(2) {
        fixture.write(&format!("r_{}.csv", pair[1]), format_hours(pair[0], 9..17));
    }
    assert_complete(&fixture);
    fixture.write("r_2024-03-13.csv", format_hours(date(2024, 3, 11), 9..17));
    assert_faults(&fixture, "wrong_period", [13]);
}

#[test]
fn a_file_may_hold_more_than_its_period() {
    let get_days = |month: u32| if month == 4 { [2, 3, 4].map(list_days).concat() } else { list_days(month) };
    assert_complete(&create_year("csv", |month| format_dated_rows(get_days(month))));
}

#[test]
fn dates_that_are_unrelated_to_the_names_are_ignored() {
    let list_signups = |month: u32| date(2019, 1, 1).series((40 + i64::from(month)).days()).take(20);
    assert_complete(&create_year("csv", |month| format_dated_rows(list_signups(month))));
    assert_complete(&create_year("csv", |_| format_dated_rows(list_signups(1))));
    let format_tariff = |day: Date| {
        let valid_from = day - (get_day_number(day) % 4).days();
        format_table(
            "valid_from,plan,price",
            ["basic", "plus"].map(|plan| format!("{valid_from},{plan},{}", valid_from.day())),
        )
    };
    assert_complete(&create_month("csv", format_tariff));
}

#[test]
fn a_fresh_export_date_does_not_hide_stale_rows() {
    let fixture = create_year("csv", |month| {
        format_table("exported,date", list_days(month.min(3)).iter().map(|day| format!("2024-{month:02}-28,{day}")))
    });
    assert_faults(&fixture, "wrong_period", 4..=12);
}

#[test]
fn partial_months_are_reported_however_many_there_are() {
    for first_partial in [12, 9, 2, 1] {
        let fixture = create_year("csv", |month| format_days(month, |day| month < first_partial || day.day() <= 3));
        assert_faults(&fixture, "partial_period", first_partial..=12);
    }
}

#[test]
fn a_partial_day_is_measured_against_the_usual_opening_hours() {
    let get_hours = |day: Date| if day.weekday() == Weekday::Saturday { 8..11 } else { 8..18 };
    assert_complete(&create_month("csv", |day| format_hours(day, get_hours(day))));
    let fixture = create_month("csv", |day| format_hours(day, if day.day() == 13 { 8..11 } else { get_hours(day) }));
    assert_faults(&fixture, "partial_period", [13]);
}

#[test]
fn a_column_of_times_completes_a_column_of_dates() {
    let fixture = create_month("csv", |day| {
        let hour_count = if day.day() == 13 { 3 } else { 24 };
        format_table("date,time,celsius", (0..hour_count).map(|hour| format!("{day},{hour}:00,5")))
    });
    assert_faults(&fixture, "partial_period", [13]);
}

#[test]
fn a_missing_week_is_reported_however_many_months_lack_one() {
    for first_damaged in [11, 6, 2] {
        let fixture = create_year("csv", |month| {
            format_days(month, |day| month < first_damaged || !(12..19).contains(&day.day()))
        });
        assert_faults(&fixture, "missing_days", first_damaged..=12);
    }
    let fixture = create_year("csv", |month| {
        format_days(month, |day| !is_weekend(day) && (month != 7 || !(8..15).contains(&day.day())))
    });
    assert_faults(&fixture, "missing_days", [7]);
}

#[test]
fn one_missing_day_counts_only_if_the_data_has_no_days_off() {
    let is_holiday = |day: Date| day == date(2024, 7, 4);
    assert_faults(&create_year("csv", |month| format_days(month, |day| !is_holiday(day))), "missing_days", [7]);
    assert_complete(&create_year("csv", |month| format_days(month, |day| !is_holiday(day) && !is_weekend(day))));
    assert_complete(&create_year("csv", |month| format_days(month, |day| day != date(2024, 12, 25))));
}

#[test]
fn rows_that_were_loaded_twice_are_reported() {
    let format_twice = |month: u32, day_count: usize| {
        format_dated_rows([&list_days(month)[..], &list_days(month)[..day_count]].concat())
    };
    assert_faults(
        &create_year("csv", |month| format_twice(month, if month == 5 { 7 } else { 0 })),
        "repeated_rows",
        [5],
    );
    assert_faults(
        &create_year("csv", |month| format_twice(month, if month > 1 { 29 } else { 0 })),
        "repeated_rows",
        2..=12,
    );
    assert_complete(&create_year("csv", |month| format_twice(month, if month == 5 { 2 } else { 0 })));
    assert_complete(&create_year("csv", |month| format_twice(month, 5 + month as usize)));
}

#[test]
fn a_part_that_was_loaded_twice_is_reported() {
    let fixture = Fixture::new();
    for day in list_days(3) {
        fixture.write(&format!("dt={day}/part-0.csv"), format_snapshot(get_day_number(day), 10));
    }
    fixture.write("dt=2024-03-09/part-1.csv", format_snapshot(99, 10));
    assert_complete(&fixture);
    fixture.write("dt=2024-03-09/part-1.csv", format_snapshot(9, 10));
    assert_faults(&fixture, "repeated_rows", [9]);
}

#[test]
fn a_row_count_collapses_only_against_steady_neighbours() {
    let create_counts = |get_count: &dyn Fn(Date) -> i64| {
        create_month("csv", |day| format_snapshot(get_day_number(day), get_count(day)))
    };
    assert_faults(
        &create_counts(&|day| if day.day() == 13 { 25 } else { 50 + get_day_number(day) % 3 }),
        "collapsed_row_count",
        [13],
    );
    let weekly_pattern = |day: Date| if is_weekend(day) { 8 } else { 60 + get_day_number(day) };
    assert_complete(&create_counts(&weekly_pattern));
    assert_faults(
        &create_counts(&|day| if day.day() == 13 { 3 } else { weekly_pattern(day) }),
        "collapsed_row_count",
        [13],
    );
    assert_complete(&create_counts(&|day| 5 + get_day_number(day).pow(3) % 97));
    assert_complete(&create_counts(&|day| if day.day() < 16 { 10 } else { 50 }));
    assert_complete(&create_counts(&|day| if day.weekday() == Weekday::Monday { 90 } else { 10 }));
    let fixture = create_year("csv", |month| format_snapshot(month.into(), if month > 3 { 5 } else { 50 }));
    assert_faults(&fixture, "collapsed_row_count", 4..=12);
}

#[test]
fn the_last_numbered_batch_may_be_short() {
    let fixture = Fixture::new();
    for number in 1..=8 {
        fixture.write(&format!("batch_{number:02}.csv"), format_snapshot(number, if number == 8 { 3 } else { 40 }));
    }
    assert_complete(&fixture);
    fixture.write("batch_04.csv", format_snapshot(4, 3));
    assert_faults(&fixture, "collapsed_row_count", [4]);
}

#[test]
fn missing_columns_are_reported_unless_the_change_lasts() {
    let create_schemas = |is_narrow: &dyn Fn(u32) -> bool| {
        create_year("csv", |month| match is_narrow(month) {
            true => format_full_month(month),
            false => format_full_month(month).replace("amount", "amount,store").replace(".50", ".50,north"),
        })
    };
    let fixture = create_schemas(&|month| month == 4);
    assert_faults(&fixture, "missing_columns", [4]);
    assert_contains(&run_check(&fixture, json!({}))["coverage"]["suspect"][0]["why"], "store");
    assert_faults(&create_schemas(&|month| [3, 4, 8].contains(&month)), "missing_columns", [3, 4, 8]);
    assert_faults(&create_schemas(&|month| month == 12), "missing_columns", [12]);
    for first_changed in [2, 4, 7, 11] {
        assert_complete(&create_schemas(&|month| month >= first_changed));
        assert_complete(&create_schemas(&|month| month < first_changed));
    }
    assert_complete(&create_schemas(&|month| month != 4));
}

#[test]
fn optional_json_fields_are_not_missing_columns() {
    let format_weather = |day: Date| match day.day() % 9 {
        0 => json!({"celsius": day.day(), "wind": 3, "humidity": 50}),
        _ => json!({"celsius": day.day(), "wind": 3, "humidity": 50, "rain": 1}),
    };
    let fixture = create_month("json", |day| format_weather(day).to_string());
    assert_complete(&fixture);
    fixture.write("r_2024-03-13.json", json!({"retry_in": 30}).to_string());
    assert_faults(&fixture, "missing_columns", [13]);
}

#[test]
fn undated_copies_are_reported_where_files_usually_differ() {
    let create_versions =
        |get_version: &dyn Fn(Date) -> i64| create_month("csv", |day| format_snapshot(get_version(day), 8));
    assert_faults(&create_versions(&|day| get_day_number(day).min(10)), "copy", 11..=31);
    assert_faults(&create_versions(&|day| if day.day() == 20 { 5 } else { get_day_number(day) }), "copy", [20]);
    assert_complete(&create_versions(&|day| get_day_number(day) / 3));
    assert_complete(&create_versions(&|day| get_day_number(day) / 20));
    assert_complete(&create_versions(&|_| 1));
    let get_last_weekday =
        |day: Date| get_day_number(day) - i64::from(day.weekday().to_monday_zero_offset() - 4).max(0);
    assert_complete(&create_versions(&get_last_weekday));
    assert_faults(&create_versions(&|day| if day.day() == 13 { 12 } else { get_last_weekday(day) }), "copy", [13]);
}

#[test]
fn monthly_documents_differ_unless_all_are_identical() {
    let format_pdf = |version: u32| format!("%PDF-1.4\n% statement {version:02}\n%%EOF\n");
    assert_faults(&create_year("pdf", |month| format_pdf(month.min(2))), "copy", 3..=12);
    assert_complete(&create_year("pdf", |_| format_pdf(1)));
}

#[test]
fn files_that_differ_only_in_the_middle_are_not_copies() {
    let padding = vec![1; 20_000];
    assert_complete(&create_year("bin", |month| {
        [&padding[..], &[month as u8], &padding, &[u8::from(month == 1)]].concat()
    }));
}

#[test]
fn text_in_place_of_a_table_is_reported() {
    for extension in ["csv", "txt"] {
        let fixture = create_year(extension, |month| {
            if month > 3 { "Closed for\nmaintenance\n".into() } else { format_full_month(month) }
        });
        assert_faults(&fixture, "error_response", 4..=12);
    }
    assert_complete(&create_year("csv", |month| format!("name\nwidget\n{}\n", "gadget".repeat(month as usize))));
    let fixture = create_year("txt", |month| format_full_month(month).replace("04-05,", "04-05,\""));
    assert_faults(&fixture, "error_response", [4]);
}

#[test]
fn an_empty_record_list_is_a_fault_only_where_lists_have_records() {
    let create_lists = |get_length: &dyn Fn(Date) -> i64| {
        create_month("json", |day| {
            let records: Vec<_> =
                (0..get_length(day)).map(|index| json!({"id": get_day_number(day) * 100 + index})).collect();
            json!({"date": day.to_string(), "records": records}).to_string()
        })
    };
    assert_faults(&create_lists(&|day| if day.day() == 13 { 0 } else { 20 }), "no_records", [13]);
    assert_complete(&create_lists(&|day| get_day_number(day) % 3));
    assert_complete(&create_lists(&|day| if is_weekend(day) { 0 } else { 20 }));
}

#[test]
fn a_missing_part_is_reported_however_many_periods_lack_it() {
    for first_damaged in [12, 9, 2] {
        let names = (1..=12).flat_map(|month| (1..=3).map(move |part| (month, part)));
        let names = names.filter(|(month, part)| *part != 2 || *month < first_damaged);
        let fixture = create_fixture(names.map(|(month, part)| format!("r_2024-{month:02}_part{part}.csv")));
        assert_faults(&fixture, "missing_part", first_damaged..=12);
    }
}

#[test]
fn quarterly_names_with_one_month_of_rows_are_undetermined() {
    let fixture = Fixture::new();
    for month in [3, 6, 9, 12] {
        fixture.write(&format!("r_2024-{month:02}.csv"), format_full_month(month));
    }
    assert_contains(&run_check(&fixture, json!({}))["undetermined"], r#"cadence: "monthly""#);
    assert_eq!(get_ratio(&fixture, json!({"cadence": "monthly", "period_range": "2024"})), (4, 12));
    for month in [3, 6, 9, 12] {
        fixture.write(
            &format!("r_2024-{month:02}.csv"),
            format_dated_rows([month - 2, month - 1, month].map(list_days).concat()),
        );
    }
    assert_complete(&fixture);
}

#[test]
fn a_file_for_several_periods_is_compared_with_all_of_them() {
    let fixture = Fixture::new();
    let days = [1, 2, 3, 4].map(list_days).concat();
    let write_range = |range: &[Date], rows: &[Date]| {
        fixture
            .write(&format!("r_{}_{}.csv", range[0], range[range.len() - 1]), format_dated_rows(rows.iter().copied()));
    };
    for range in [&days[..20], &days[20..70], &days[70..80], &days[80..]] {
        write_range(range, range);
    }
    assert_complete(&fixture);
    write_range(&days[70..80], &days[20..70]);
    assert_eq!(get_ratio(&fixture, json!({})), (111, 121));
}

#[test]
fn a_fault_outside_the_declared_range_does_not_count() {
    let fixture = create_year("csv", |month| format_full_month(if month == 4 { 3 } else { month }));
    assert_eq!(get_ratio(&fixture, json!({"period_range": "May to June 2024"})), (2, 2));
}

#[test]
fn a_feed_that_pauses_at_weekends_may_pause_on_a_holiday() {
    let format_positions = |day: Date, as_of: Date| {
        format_table("as_of,fund,value", (0..4).map(|fund| format!("{as_of},F{fund},{}", day.day())))
    };
    let get_last_weekday = |day: Date| day - i64::from(day.weekday().to_monday_zero_offset() - 4).max(0).days();
    let fixture = create_month("csv", |day| {
        format_positions(day, if day.day() == 13 { day - 1.day() } else { get_last_weekday(day) })
    });
    assert_complete(&fixture);
    fixture.write("r_2024-03-13.csv", format_positions(date(2024, 3, 12), date(2024, 3, 12)));
    assert_faults(&fixture, "wrong_period", [13]);
}

#[test]
fn a_quiet_weekday_may_have_the_row_count_of_a_weekend() {
    let get_count =
        |day: Date| if is_weekend(day) || day.day() == 13 { 20 } else { 85 + get_day_number(day) * 13 % 31 };
    assert_complete(&create_month("csv", |day| format_snapshot(get_day_number(day), get_count(day))));
}

#[test]
fn scattered_missing_days_count_only_where_activity_is_regular() {
    let create_activity = |get_step: &dyn Fn(u32) -> i8| {
        create_year("csv", |month| format_days(month, |day| day.day() % get_step(month) != 0))
    };
    assert_faults(&create_activity(&|month| if month > 8 { 2 } else { 99 }), "missing_days", 9..=12);
    assert_complete(&create_activity(&|month| [99, 99, 5, 5, 2][month as usize % 5]));
}

#[test]
fn a_copy_of_a_json_document_with_a_short_list_is_reported() {
    let format_weather = |day: Date| json!({"celsius": day.day(), "tags": ["dry", "calm"]}).to_string();
    assert_faults(
        &create_month("json", |day| format_weather(if day.day() == 13 { day - 1.day() } else { day })),
        "copy",
        [13],
    );
}

#[test]
fn missing_hours_are_reported_unless_the_gap_is_short_or_weekly() {
    let create_fixture_with_gap = |has_gap: fn(Date) -> bool, gap: std::ops::Range<u32>| {
        create_month("csv", |day| {
            let hours = (0..24).filter(|hour| !has_gap(day) || !gap.contains(hour));
            format_table("time,visitors", hours.map(|hour| format!("{day} {hour:02}:15,{hour}")))
        })
    };
    assert_faults(&create_fixture_with_gap(|day| day.day() == 12, 9..13), "partial_period", [12]);
    assert_complete(&create_fixture_with_gap(|day| day.day() == 12, 9..12));
    assert_complete(&create_fixture_with_gap(|day| day.weekday() == Weekday::Sunday, 9..13));
}
