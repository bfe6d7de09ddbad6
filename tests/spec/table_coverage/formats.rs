//! Planted gaps are recovered exactly, for every cadence and file format.

use std::collections::BTreeSet;

use assurance_core::file_format::Compression;
use jiff::civil::{DateTime, date};
use proptest::prelude::*;

use super::*;
use crate::builders::{build_parquet, build_rows, build_xlsx, compress};
use crate::support::create_seeded_config;

const PERIOD_COUNT: i64 = 14;
const GROUPS: [&str; 2] = ["east", "west"];
const CADENCES: [&str; 10] = [
    "hourly",
    "daily",
    "business_daily",
    "weekly",
    "fortnightly",
    "monthly",
    "quarterly",
    "half_yearly",
    "yearly",
    "numbered",
];
const FILE_NAMES: [&str; 7] = ["t.csv", "t.csv.gz", "t.tsv.zst", "t.json", "t.jsonl", "t.parquet", "t.xlsx"];

/// Returns a cell in the period `index`, and that period's key. It uses none of the product's calendar code.
fn build_period(cadence: &str, index: i64) -> (String, String) {
    let monday = date(2018, 1, 1).at(0, 30, 0, 0);
    let time: DateTime = match cadence {
        "numbered" => return (format!("INV-{:03}", 95 + index), format!("INV-{:03}", 95 + index)),
        "hourly" => monday + (17 + index).hours(),
        "daily" => monday + (50 + index).days(),
        "business_daily" => monday + (index / 5 * 7 + index % 5).days(),
        "weekly" => monday + (45 + index).weeks(),
        "fortnightly" => monday + (2 * index).weeks(),
        "monthly" => monday + index.months() + 20.days(),
        "quarterly" => monday + (3 * index).months() + 40.days(),
        "half_yearly" => monday + (6 * index).months() + 100.days(),
        _ => monday + index.years() + 200.days(),
    };
    let key = match cadence {
        "hourly" => time.strftime("%Y-%m-%dT%H").to_string(),
        "weekly" => time.strftime("%G-W%V").to_string(),
        "monthly" => time.strftime("%Y-%m").to_string(),
        "quarterly" => time.strftime("%Y-Q%q").to_string(),
        "half_yearly" => format!("{}-H{}", time.year(), (time.month() + 5) / 6),
        "yearly" => time.year().to_string(),
        _ => time.date().to_string(),
    };
    (time.to_string(), key)
}

fn encode_table(file_name: &str, rows: &[[String; 2]]) -> Vec<u8> {
    let csv = format_csv("key,group", rows.iter().map(|row| row.join(",")));
    let records = rows.iter().map(|[key, group]| json!({"key": key, "group": group}));
    match file_name {
        "t.csv" => csv.into(),
        "t.csv.gz" => compress(Compression::Gzip, csv),
        "t.tsv.zst" => compress(Compression::Zstd, csv.replace(',', "\t")),
        "t.json" => json!({"data": records.collect::<Vec<_>>()}).to_string().into(),
        "t.jsonl" => records.map(|record| record.to_string() + "\n").collect::<String>().into(),
        "t.parquet" => {
            let rows: Vec<_> = rows.iter().map(|row| row.to_vec()).collect();
            build_parquet("required binary key (UTF8); required binary group (UTF8);", &rows)
        }
        _ => {
            let cells: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
            build_xlsx(&[("Data", &build_rows(&cells.iter().map(Vec::as_slice).collect::<Vec<_>>()))])
        }
    }
}

proptest! {
    #![proptest_config(create_seeded_config(2))]

    #[test]
    fn exactly_the_planted_gaps_are_reported(
        gaps in prop::collection::btree_set((0..GROUPS.len(), 0..PERIOD_COUNT), 0..PERIOD_COUNT as usize),
        row_order in Just((0..GROUPS.len()).flat_map(|group| (0..PERIOD_COUNT).map(move |index| (group, index))).collect::<Vec<_>>()).prop_shuffle(),
    ) {
        let fixture = Fixture::new();
        for cadence in CADENCES {
            let present = row_order.iter().filter(|row| !gaps.contains(row));
            let rows: Vec<_> = present.map(|&(group, index)| [build_period(cadence, index).0, GROUPS[group].into()]).collect();
            let planted: BTreeSet<_> = gaps.iter().map(|&(group, index)| (GROUPS[group], build_period(cadence, index).1)).collect();
            let range = [0, PERIOD_COUNT - 1].map(|index| build_period(cadence, index).1).join("..");
            for file_name in FILE_NAMES {
                fixture.write(file_name, encode_table(file_name, &rows));
                let result = fixture.call(TABLE, json!({"source": file_name, "column": "key", "group_by": "group", "cadence": cadence, "period_range": range}));
                let missing = result["coverage"]["missing"].as_array().unwrap().iter();
                let reported: BTreeSet<_> = missing.map(|entry| (entry["series"].as_str().unwrap(), entry["key"].as_str().unwrap().to_owned())).collect();
                prop_assert_eq!((&reported, &result["complete"]), (&planted, &json!(planted.is_empty())), "{} {}: {}", cadence, file_name, result);
            }
        }
    }
}
