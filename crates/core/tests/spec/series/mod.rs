//! Calendars, file names, ranges and series detection.

mod calendar;
mod corpus;
mod generated;
mod invariants;
mod names;
mod ranges;

use std::path::{Path, PathBuf};

use assurance_core::calendar::date_to_hour;
use assurance_core::interval::{Interval, IntervalSet};
use assurance_core::range::PeriodRange;
use assurance_core::series::Series;

/// The current hour in every test: Monday, 2027-03-15.
pub fn get_now() -> i64 {
    date_to_hour(2027, 3, 15).unwrap()
}

fn resolve_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Reads the cases of a corpus file, each split at `|`.
fn read_rows(path: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(resolve_project_path(path)).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.split('|').map(|cell| cell.trim().to_owned()).collect()).collect()
}

fn find_gaps(series: &Series, range: Option<&PeriodRange>) -> IntervalSet {
    let present = series.members.iter().map(|member| Interval::from_point(member.period)).collect();
    series.get_requirement(range, &[]).periods.subtract(&present)
}

#[track_caller]
fn assert_no_failures(failures: Vec<String>, case_count: usize) {
    assert!(case_count > 0, "the corpus is empty");
    assert!(failures.is_empty(), "{} of {case_count} cases failed:\n{}", failures.len(), failures.join("\n"));
}
