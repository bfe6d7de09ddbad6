//! The invariants of the fuzz targets, on their seeds and on the corpus.

#[path = "../../../../../fuzz/invariants/listing.rs"]
mod listing;
#[path = "../../../../../fuzz/invariants/name.rs"]
mod name;
#[path = "../../../../../fuzz/invariants/range.rs"]
mod range;

use proptest::prelude::*;
use proptest::sample::select;

use super::{read_rows, resolve_project_path};
use crate::seeded::create_seeded_config;

const FRAGMENTS: [&str; 32] = [
    "2024",
    "2024-03",
    "20240305",
    "2024-01-31",
    "01",
    "02",
    "3",
    "12",
    "0007",
    "Q1",
    "Jul",
    "Aug",
    "W",
    "-",
    "_",
    ",",
    ".",
    "/",
    " to ",
    " and ",
    "-of-",
    "part",
    "final",
    "v",
    " (1)",
    "copy of ",
    "sales",
    ".csv",
    "*",
    "{period}",
    "é",
    "年",
];

proptest! {
    #![proptest_config(create_seeded_config(200))]

    /// The paths differ in one number, so that they often form a series.
    #[test]
    fn invariants_hold_for_generated_paths(
        flags in any::<u8>(),
        shapes in prop::collection::vec((prop::collection::vec(select(&FRAGMENTS[..]), 0..5), prop::collection::vec(select(&FRAGMENTS[..]), 0..5)), 1..4),
        numbers in prop::collection::vec(0..14_u8, 1..10),
    ) {
        let mut paths = Vec::new();
        for (prefix, suffix) in &shapes {
            paths.extend(numbers.iter().map(|number| format!("{}{number:02}{}", prefix.concat(), suffix.concat())));
        }
        name::check(paths[0].as_bytes());
        listing::check(&[&[flags], paths.join("\n").as_bytes()].concat());
    }
}

#[test]
fn name_invariants_hold() {
    replay_seeds("name", name::check);
    read_rows("corpus/names.txt").iter().for_each(|row| name::check(row[0].as_bytes()));
}

#[test]
fn listing_invariants_hold() {
    replay_seeds("listing", listing::check);
}

#[test]
fn range_invariants_hold() {
    replay_seeds("range", range::check);
    read_rows("corpus/ranges.txt").iter().for_each(|row| range::check(row[0].as_bytes()));
}

fn replay_seeds(target: &str, check: fn(&[u8])) {
    let seeds: Vec<_> = std::fs::read_dir(resolve_project_path(&format!("fuzz/seeds/{target}"))).unwrap().collect();
    assert!(!seeds.is_empty());
    seeds.into_iter().for_each(|seed| check(&std::fs::read(seed.unwrap().path()).unwrap()));
}
