//! Properties of generated directories: a cadence, a naming scheme, gaps and unrelated files.

use std::collections::BTreeSet;

use assurance_core::calendar::{Cadence, Sequence};
use assurance_core::range::{PeriodRange, RangeParser};
use assurance_core::series::{Detection, DetectionOptions, Series, Template, detect_series};
use jiff::ToSpan;
use jiff::civil::{DateTime, Weekday, date};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use super::{find_gaps, get_now};
use crate::seeded::create_seeded_config;

const UNRELATED_FILES: [&str; 6] = [
    "README.md",
    "lookup.csv",
    "notes 2019-05-04.txt",
    "logo@2x.png",
    "party budget March 2021.csv",
    "docs/setup_v2.pdf",
];
const OTHER_WORDS: [&str; 5] = ["forecast", "draft", "north", "fixed", "backup"];

#[derive(Clone, Debug)]
struct Directory {
    sequence: Sequence,
    periods: Vec<Period>,
    /// Indexes into `periods` that have no file.
    gaps: BTreeSet<usize>,
    unrelated_files: Vec<&'static str>,
}

#[derive(Clone, Debug)]
struct Period {
    path: String,
    key: String,
}

/// Returns the format of a key and those of names, for `strftime` with `{h}` for the half and `{n}` for the number.
fn get_formats(sequence: Sequence) -> (&'static str, &'static [&'static str]) {
    let Sequence::Calendar(cadence) = sequence else { return ("{n}", &["{n}"]) };
    match cadence {
        Cadence::Hourly => {
            ("%Y-%m-%dT%H", &["%Y-%m-%dT%H", "%Y%m%d%H", "%Y/%m/%d/%H", "%Y%m%d_%H0000", "date=%F/hour=%H/data"])
        }
        Cadence::Daily | Cadence::BusinessDaily => {
            ("%F", &["%F", "%Y%m%d", "%d.%m.%Y", "%m-%d-%Y", "%-d %B %Y", "%Y/%m/%d", "%Y年%-m月%-d日", "%d%b%Y"])
        }
        Cadence::Weekly => ("%G-W%V", &["%G-W%V", "Week %-V %G", "%Gwk%V", "%F", "%d %b %Y"]),
        Cadence::Fortnightly => ("%F", &["%F", "%Y%m%d", "%b %-d, %Y"]),
        Cadence::Monthly => {
            ("%Y-%m", &["%Y-%m", "%Y%m", "%B %Y", "%b-%y", "%m.%Y", "%Y/%m", "%F", "year=%Y/month=%-m/data"])
        }
        Cadence::Quarterly => ("%Y-Q%q", &["%Y-Q%q", "Q%q %Y", "%qQ%y", "%Y/Q%q", "%Y-%m", "%F"]),
        Cadence::HalfYearly => ("%Y-H{h}", &["%Y-H{h}", "H{h} %Y", "{h}H%y", "%F"]),
        Cadence::Yearly => ("%Y", &["%Y", "FY%Y", "%Y-%m", "%Y%m%d"]),
    }
}

fn list_due_times(sequence: Sequence, start_day: i64) -> impl Iterator<Item = DateTime> {
    let cadence = sequence.cadence().unwrap_or(Cadence::Daily);
    let mut first = DateTime::from(date(if cadence == Cadence::Yearly { 1960 } else { 1995 }, 1, 1)) + start_day.days();
    if cadence.month_count().is_some() {
        first = first.with().day(first.day().min(28)).build().unwrap();
    }
    let get_time = move |step: i64| match cadence {
        Cadence::Hourly => first + (step + start_day % 24).hours(),
        Cadence::Weekly => first + step.weeks(),
        Cadence::Fortnightly => first + (2 * step).weeks(),
        _ => first + cadence.month_count().map_or(step.days(), |month_count| (step * month_count).months()),
    };
    (0..).map(get_time).filter(move |time| {
        cadence != Cadence::BusinessDaily || !matches!(time.weekday(), Weekday::Saturday | Weekday::Sunday)
    })
}

fn generate_directory() -> impl Strategy<Value = Directory> {
    let prefixes = select(&["", "sales_", "Bank Export ", "eu/ledger-"][..]);
    let naming = (select(&Sequence::ALL[..]), any::<Index>(), prefixes, select(&[".csv", ".pdf", "_all.json"][..]));
    let span = (0..5_000_i64, 24..40_usize, prop::collection::vec(any::<Index>(), 0..3));
    (naming, span, subsequence(&UNRELATED_FILES[..], 0..4)).prop_map(
        |((sequence, format_index, prefix, suffix), (start_day, count, gaps), unrelated_files)| {
            let (key_format, name_formats) = get_formats(sequence);
            let key_prefix = if sequence == Sequence::Numeric { prefix.rsplit('/').next().unwrap() } else { "" };
            let create_period = |(time, step): (DateTime, i64)| {
                let (half, number) = (((time.month() + 5) / 6).to_string(), format!("{:05}", start_day * 7 + step));
                let render =
                    |format: &str| time.strftime(&format.replace("{h}", &half).replace("{n}", &number)).to_string();
                Period {
                    path: [prefix, &render(format_index.get(name_formats)), suffix].concat(),
                    key: key_prefix.to_owned() + &render(key_format),
                }
            };
            let periods = list_due_times(sequence, start_day).zip(0..).take(count).map(create_period).collect();
            Directory {
                sequence,
                periods,
                gaps: gaps.iter().map(|gap| 1 + gap.index(count - 2)).collect(),
                unrelated_files,
            }
        },
    )
}

impl Directory {
    fn list_paths(&self) -> Vec<String> {
        let present = self.periods.iter().enumerate().filter(|(index, _)| !self.gaps.contains(index));
        present
            .map(|(_, period)| period.path.as_str())
            .chain(self.unrelated_files.iter().copied())
            .map(str::to_owned)
            .collect()
    }

    fn list_gap_keys(&self) -> Vec<String> {
        self.gaps.iter().map(|&index| self.periods[index].key.clone()).collect()
    }

    fn parse_full_range(&self) -> PeriodRange {
        let parser = RangeParser { is_numeric: self.sequence == Sequence::Numeric, ..RangeParser::default() };
        parser.parse_range(&format!("{}..{}", self.periods[0].key, self.periods[self.periods.len() - 1].key)).unwrap()
    }
}

fn detect(paths: &[String], options: DetectionOptions) -> Detection {
    detect_series(
        &paths.iter().map(String::as_str).collect::<Vec<_>>(),
        &DetectionOptions { now: get_now(), ..options },
    )
    .unwrap()
}

fn detect_only_series(paths: &[String], options: DetectionOptions) -> Series {
    let mut detection = detect(paths, options);
    assert_eq!((detection.series.len(), detection.diagnostics.len()), (1, 0), "{detection:?}");
    detection.series.remove(0)
}

fn list_missing_keys(series: &Series, range: Option<&PeriodRange>) -> Vec<String> {
    find_gaps(series, range).iter_from_offset(0).map(|period| series.axis.format_key(period)).collect()
}

/// The verdict on names alone.
fn is_complete(detection: &Detection, range: &PeriodRange) -> bool {
    let is_whole = |series: &Series| {
        find_gaps(series, Some(range)).count() == 0 && series.get_requirement(Some(range), &[]).unconfirmed.is_empty()
    };
    !detection.series.is_empty() && detection.diagnostics.is_empty() && detection.series.iter().all(is_whole)
}

/// Inserts `word` at the start of the file name or before its extension.
fn insert_word(path: &str, word: &str, is_leading: bool) -> String {
    let index = if is_leading { path.rfind('/').map_or(0, |slash| slash + 1) } else { path.rfind('.').unwrap() };
    let word = if is_leading { format!("{word}_") } else { format!("_{word}_data") };
    [&path[..index], &word, &path[index..]].concat()
}

proptest! {
    #![proptest_config(create_seeded_config(120))]

    #[test]
    fn detection_recovers_exactly_the_planted_gaps(directory in generate_directory()) {
        let series = detect_only_series(&directory.list_paths(), DetectionOptions::default());
        prop_assert_eq!(series.axis.sequence(), directory.sequence);
        prop_assert_eq!(list_missing_keys(&series, None), directory.list_gap_keys());
        prop_assert_eq!(series.span.count(), directory.periods.len() as u64);
    }

    #[test]
    fn pattern_of_a_result_selects_the_same_series(directory in generate_directory()) {
        let paths = directory.list_paths();
        let patterns = [Template::parse(&detect_only_series(&paths, DetectionOptions::default()).pattern).unwrap()];
        let series = detect_only_series(&paths, DetectionOptions { patterns: &patterns, ..Default::default() });
        prop_assert_eq!(list_missing_keys(&series, None), directory.list_gap_keys());
    }

    #[test]
    fn files_with_another_literal_word_never_remove_a_gap(
        directory in generate_directory(),
        (word, is_leading) in (select(&OTHER_WORDS[..]), any::<bool>()),
        extra_periods in prop::collection::vec(any::<Index>(), 0..30),
    ) {
        let mut paths = directory.list_paths();
        let extra_indexes = extra_periods.iter().map(|index| index.index(directory.periods.len()));
        let indexes: BTreeSet<_> = directory.gaps.iter().copied().chain(extra_indexes).collect();
        paths.extend(indexes.into_iter().map(|index| insert_word(&directory.periods[index].path, word, is_leading)));
        let detection = detect(&paths, DetectionOptions::default());
        let missing: BTreeSet<_> = detection.series.iter().flat_map(|series| list_missing_keys(series, None)).collect();
        prop_assert!(directory.list_gap_keys().iter().all(|key| missing.contains(key)), "{detection:?}");
    }

    /// Any share of one series is deleted, beside an intact series, down to the three files that inference needs.
    #[test]
    fn deleting_files_never_completes_a_declared_range(directory in generate_directory(), deletions in prop::collection::vec(any::<Index>(), 1..60)) {
        prop_assume!(directory.sequence != Sequence::Numeric);
        let range = directory.parse_full_range();
        let options = DetectionOptions { range: Some(&range), ..Default::default() };
        let intact: Vec<_> = directory.periods.iter().map(|period| insert_word(&period.path, "north", true)).collect();
        let mut damaged: Vec<_> = directory.periods.iter().map(|period| period.path.clone()).collect();
        prop_assert!(is_complete(&detect(&[intact.as_slice(), &damaged].concat(), options), &range));
        for deletion in deletions.iter().take(damaged.len() - 3) {
            damaged.remove(deletion.index(damaged.len()));
        }
        let detection = detect(&[intact.as_slice(), &damaged].concat(), options);
        prop_assert!(!is_complete(&detection, &range), "{damaged:?}");
    }

    /// With a pattern and a cadence, every deletion is a gap, down to the last file.
    #[test]
    fn each_deletion_from_a_declared_series_adds_its_gap(mut directory in generate_directory(), deletions in prop::collection::vec(any::<Index>(), 1..60)) {
        let patterns = [Template::parse(&detect_only_series(&directory.list_paths(), DetectionOptions::default()).pattern).unwrap()];
        let range = directory.parse_full_range();
        directory.gaps.extend(deletions.iter().map(|deletion| deletion.index(directory.periods.len())));
        let options = DetectionOptions { range: Some(&range), sequence: Some(directory.sequence), patterns: &patterns, ..Default::default() };
        let detection = detect(&directory.list_paths(), options);
        prop_assert!(!is_complete(&detection, &range));
        if let ([series], []) = (detection.series.as_slice(), detection.diagnostics.as_slice()) {
            prop_assert_eq!(find_gaps(series, Some(&range)).count(), directory.gaps.len() as u64);
        }
    }

    #[test]
    fn path_order_and_other_directories_change_nothing(directory in generate_directory(), rotation in any::<Index>()) {
        let mut paths = directory.list_paths();
        let before = detect_only_series(&paths, DetectionOptions::default());
        paths.extend(directory.gaps.iter().map(|&index| format!("other/{}", directory.periods[index].path)));
        paths.reverse();
        let rotation = rotation.index(paths.len());
        paths.rotate_left(rotation);
        let after = detect_only_series(&paths, DetectionOptions::default());
        prop_assert_eq!((after.span, list_missing_keys(&after, None), &after.pattern), (before.span, directory.list_gap_keys(), &before.pattern));
    }
}
