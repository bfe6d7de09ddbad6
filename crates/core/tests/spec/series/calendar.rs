//! Each cadence against a reference calendar that counts days without a library.

use assurance_core::calendar::{Cadence, Cycle, PeriodCalendar, date_to_hour, get_weekday, iso_week_to_hour};
use assurance_core::interval::Interval;

#[derive(Clone, Copy)]
struct Day {
    year: i64,
    month: i64,
    day: i64,
    /// Monday is 0.
    weekday: i64,
}

/// Every day of 2019 to 2021, which contain a leap day and a week 53, and of 2099 to 2100, which contain no leap day.
fn list_reference_days() -> [Vec<Day>; 2] {
    let next = |today: &Day| {
        let is_leap = today.year % 4 == 0 && today.year % 100 != 0;
        let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][today.month as usize - 1];
        let weekday = (today.weekday + 1) % 7;
        Some(match (today.day == length, today.month == 12) {
            (false, _) => Day { day: today.day + 1, weekday, ..*today },
            (true, false) => Day { month: today.month + 1, day: 1, weekday, ..*today },
            (true, true) => Day { year: today.year + 1, month: 1, day: 1, weekday },
        })
    };
    [(2018, 12, 31, 1100), (2098, 12, 29, 500)].map(|(year, month, day, count)| {
        std::iter::successors(Some(Day { year, month, day, weekday: 0 }), next).take(count).collect()
    })
}

/// `days` start on the Monday of a week 1.
fn get_reference_key(cadence: Cadence, days: &[Day], day_index: usize) -> Option<String> {
    let Day { year, month, day, weekday } = days[day_index];
    Some(match cadence {
        Cadence::Daily => format!("{year}-{month:02}-{day:02}"),
        Cadence::BusinessDaily if weekday < 5 => format!("{year}-{month:02}-{day:02}"),
        Cadence::Weekly => {
            let thursday = day_index - weekday as usize + 3;
            let year = days.get(thursday)?.year;
            format!("{year}-W{:02}", (3..=thursday).step_by(7).filter(|&other| days[other].year == year).count())
        }
        Cadence::Monthly => format!("{year}-{month:02}"),
        Cadence::Quarterly => format!("{year}-Q{}", (month + 2) / 3),
        Cadence::HalfYearly => format!("{year}-H{}", (month + 5) / 6),
        Cadence::Yearly => year.to_string(),
        _ => return None,
    })
}

#[test]
fn each_cadence_agrees_with_a_day_by_day_reference() {
    for (days, cadence) in list_reference_days().iter().flat_map(|days| Cadence::ALL.map(|cadence| (days, cadence))) {
        let (calendar, mut previous) = (PeriodCalendar::new(cadence), None::<(i64, i64, String)>);
        for (day_index, day) in days.iter().enumerate() {
            let Some(key) = get_reference_key(cadence, days, day_index) else { continue };
            let hour = date_to_hour(day.year, day.month, day.day).unwrap();
            let index = calendar.get_index(hour);
            assert_eq!(
                (calendar.format_key(index), calendar.get_index(hour + 23), get_weekday(hour / 24)),
                (key.clone(), index, day.weekday)
            );
            assert!(calendar.get_hours(index).contains(hour) && calendar.get_hours(index).contains(hour + 23), "{key}");
            assert_eq!(calendar.get_last_finished(hour), index - 1, "{key}");
            if let Some((before, last_hour, _)) = previous.filter(|(.., before)| *before != key) {
                assert_eq!(
                    (index, calendar.get_hours(before).last, calendar.get_hours(index).first),
                    (before + 1, last_hour, hour),
                    "{key}"
                );
            }
            previous = Some((index, hour + 23, key));
        }
    }
}

#[test]
fn hours_and_fortnights_are_consecutive() {
    let (hours, start) = (PeriodCalendar::new(Cadence::Hourly), date_to_hour(2024, 2, 29).unwrap());
    assert_eq!(
        [23, 24].map(|step| hours.format_key(hours.get_index(start + step))),
        ["2024-02-29T23", "2024-03-01T00"]
    );
    let fortnights = PeriodCalendar { due_day: start / 24 % 14, ..PeriodCalendar::new(Cadence::Fortnightly) };
    let key = |days: i64| fortnights.format_key(fortnights.get_index(start + days * 24));
    assert_eq!([-7, -6, 7, 8].map(key), ["2024-02-15", "2024-02-29", "2024-02-29", "2024-03-14"]);
    let due_in = |first: i64, last: i64| fortnights.get_periods_in(Interval::new(start + first, start + last)).count();
    assert_eq!([due_in(0, 0), due_in(23, 14 * 24), due_in(24, 14 * 24 - 1), due_in(-24, -1)], [1, 2, 0, 0]);
    let finished = |hours: i64| fortnights.format_key(fortnights.get_last_finished(start + hours));
    assert_eq!([-1, 0, 14 * 24 - 1].map(finished), ["2024-02-01", "2024-02-15", "2024-02-15"]);
}

#[test]
fn a_fiscal_year_is_named_for_the_year_in_which_it_ends() {
    let label = |cadence, start, month| {
        let calendar = PeriodCalendar { fiscal_year_start: Some(start), ..PeriodCalendar::new(cadence) };
        let index = calendar.get_index(date_to_hour(2023, month, 1).unwrap());
        assert_eq!(calendar.get_hours(index).first, date_to_hour(2023, month, 1).unwrap());
        calendar.format_label(index)
    };
    assert_eq!(label(Cadence::Yearly, 4, 4), "FY2024");
    assert_eq!(label(Cadence::Yearly, 1, 1), "FY2023");
    assert_eq!(label(Cadence::Quarterly, 10, 7), "Q4 FY2023");
    assert_eq!(label(Cadence::HalfYearly, 2, 8), "H2 FY2024");
    assert_eq!(label(Cadence::Monthly, 4, 4), "April 2023");
}

#[test]
fn labels_are_formatted_for_display() {
    let hour = date_to_hour(2024, 8, 5).unwrap() + 7;
    let labels = Cadence::ALL
        .iter()
        .map(|&cadence| PeriodCalendar::new(cadence))
        .map(|calendar| calendar.format_label(calendar.get_index(hour)));
    let expected = [
        "2024-08-05 07:00",
        "2024-08-05",
        "2024-08-05",
        "Week 32, 2024",
        "2024-08-01",
        "August 2024",
        "Q3 2024",
        "H2 2024",
        "2024",
    ];
    assert_eq!(labels.collect::<Vec<_>>(), expected);
    assert_eq!([0, 6].map(|weekday| Cycle::DayOfWeek.format_position(weekday)), ["Monday", "Sunday"]);
}

#[test]
fn nonexistent_dates_have_no_hour() {
    assert_eq!(
        [date_to_hour(2023, 2, 29), date_to_hour(2024, 13, 1), date_to_hour(1 << 40, 1, 1), iso_week_to_hour(2021, 53)],
        [None; 4]
    );
    assert_eq!(iso_week_to_hour(2020, 53), date_to_hour(2020, 12, 28));
}
