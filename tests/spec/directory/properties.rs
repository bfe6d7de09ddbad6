//! Invariants of the whole tool, over generated directories.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;

use super::*;
use crate::support::create_seeded_config;

const SERIES_NAMES: [&str; 3] = ["orders", "refunds", "visits"];
const MONTH_COUNT: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Csv,
    Json,
    JsonLines,
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    Delete,
    Empty,
    /// Keeps this many days, as a valid file.
    KeepFirstDays(usize),
    /// Cuts the file inside its third record.
    CutInsideRecord,
    /// Overwrites the file with the one that is this many months later, wrapping around.
    CopyFrom(usize),
    ErrorPage,
    ErrorObject,
}

impl Encoding {
    fn get_extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::JsonLines => "jsonl",
        }
    }

    fn encode(self, days: &[Date]) -> String {
        let records = days.iter().map(|day| json!({"date": day.to_string(), "amount": day.day()}));
        match self {
            Self::Csv => format_dated_rows(days.iter().copied()),
            Self::Json => json!({"data": records.collect::<Vec<_>>()}).to_string(),
            Self::JsonLines => records.map(|record| format!("{record}\n")).collect(),
        }
    }
}

fn generate_encoding() -> impl Strategy<Value = Encoding> {
    prop_oneof![Just(Encoding::Csv), Just(Encoding::Json), Just(Encoding::JsonLines)]
}

fn generate_damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        Just(Damage::Delete),
        Just(Damage::Empty),
        (2..10_usize).prop_map(Damage::KeepFirstDays),
        Just(Damage::CutInsideRecord),
        (1..MONTH_COUNT).prop_map(Damage::CopyFrom),
        Just(Damage::ErrorPage),
        Just(Damage::ErrorObject),
    ]
}

fn get_path(series_index: usize, month_index: usize, encoding: Encoding) -> String {
    format!("{}_2024-{:02}.{}", SERIES_NAMES[series_index], month_index + 1, encoding.get_extension())
}

fn apply_damage(fixture: &Fixture, series_index: usize, month_index: usize, encoding: Encoding, damage: Damage) {
    let path = get_path(series_index, month_index, encoding);
    let days = list_days(month_index as u32 + 1);
    let contents = match damage {
        Damage::Delete => return std::fs::remove_file(fixture.directory.join(path)).unwrap(),
        Damage::Empty => String::new(),
        Damage::KeepFirstDays(day_count) => encoding.encode(&days[..day_count]),
        Damage::CutInsideRecord => {
            let text = encoding.encode(&days);
            text[..text.find(&days[2].to_string()).unwrap() + 8].to_owned()
        }
        Damage::CopyFrom(offset) => {
            let source_path = get_path(series_index, (month_index + offset) % MONTH_COUNT, encoding);
            std::fs::read_to_string(fixture.directory.join(source_path)).unwrap_or_default()
        }
        Damage::ErrorPage => "<!DOCTYPE html><html><body>Please sign in</body></html>".into(),
        Damage::ErrorObject => r#"{"error": "rate limit exceeded"}"#.into(),
    };
    fixture.write(&path, contents);
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    /// Damages every file of up to three series, one at a time. A series whose files are all deleted leaves no
    /// evidence, so each series keeps one file, which is emptied in its place.
    #[test]
    fn damage_never_turns_incomplete_into_complete(
        encodings in prop::collection::vec(generate_encoding(), 1..=SERIES_NAMES.len()),
        order in Just((0..SERIES_NAMES.len() * MONTH_COUNT).collect::<Vec<_>>()).prop_shuffle(),
        damages in prop::collection::vec(generate_damage(), 1..4),
        damages_one_series in any::<bool>(),
    ) {
        let fixture = Fixture::new();
        for (series_index, &encoding) in encodings.iter().enumerate() {
            for month_index in 0..MONTH_COUNT {
                fixture.write(&get_path(series_index, month_index, encoding), encoding.encode(&list_days(month_index as u32 + 1)));
            }
        }
        let arguments = json!({"period_range": "2024-01..2024-08"});
        prop_assert_eq!(&run_check(&fixture, arguments.clone())["complete"], true);
        let damaged_series_count = if damages_one_series { 1 } else { encodings.len() };
        let mut remaining_counts = [MONTH_COUNT; SERIES_NAMES.len()];
        let targets = order.iter().map(|index| (index / MONTH_COUNT, index % MONTH_COUNT));
        let targets = targets.filter(|(series_index, _)| *series_index < damaged_series_count);
        for ((series_index, month_index), &damage) in targets.zip(damages.iter().cycle()) {
            let damage = match damage {
                Damage::Delete if remaining_counts[series_index] == 1 => Damage::Empty,
                damage => damage,
            };
            remaining_counts[series_index] -= usize::from(matches!(damage, Damage::Delete));
            apply_damage(&fixture, series_index, month_index, encodings[series_index], damage);
            let result = run_check(&fixture, arguments.clone());
            prop_assert_eq!(&result["complete"], false, "{:?} of month {}: {}", damage, month_index + 1, result["summary"]);
        }
    }

    /// Events occur at random, from a few a month to several a day.
    #[test]
    fn random_events_raise_no_alarm(
        intervals in (6_i64..200).prop_flat_map(|max_hours| prop::collection::vec(1..max_hours, 3_000)),
    ) {
        let mut time = date(2024, 1, 1).at(0, 0, 0, 0);
        let mut events = Vec::new();
        for hours in intervals.iter().cycle() {
            time += hours.hours();
            if time.year() > 2024 {
                break;
            }
            events.push(time);
        }
        let fixture = create_year("csv", |month| {
            let times = events.iter().filter(|time| time.month() as u32 == month);
            format_table("time,amount", times.map(|time| format!("{time},5")))
        });
        let result = run_check(&fixture, json!({}));
        prop_assert_eq!(&result["complete"], true, "{}", result["coverage"]);
    }
}
