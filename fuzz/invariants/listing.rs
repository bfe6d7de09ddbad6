//! Invariants of series detection. The input is one byte that may declare a cadence and a range, then one path a line.

use std::collections::BTreeSet;

use assurance_core::calendar::{Sequence, date_to_hour};
use assurance_core::filename::{FileKind, FileRole};
use assurance_core::range::RangeParser;
use assurance_core::series::{Detection, DetectionOptions, Template, detect_series};

pub fn check(data: &[u8]) {
    let Some((&flags, bytes)) = data.split_first() else { return };
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (now, sequence) = (date_to_hour(2027, 1, 1).unwrap(), Sequence::ALL.get(usize::from(flags % 16)).copied());
    let range =
        RangeParser::default().parse_range(if sequence == Some(Sequence::Numeric) { "1..20" } else { "2024" }).unwrap();
    let options =
        DetectionOptions { sequence, range: (flags >= 64).then_some(&range), now, ..DetectionOptions::default() };
    let mut paths = Vec::from_iter(BTreeSet::from_iter(text.lines().filter(|line| !line.is_empty())));
    let Ok(detection) = detect_series(&paths, &options) else { return };
    check_detection(&detection, &paths);

    // A path may contain a placeholder, and any printed pattern must be accepted.
    let printed =
        detection.series.iter().map(|series| Template::parse(&series.pattern).expect("a printed pattern parses"));
    let patterns: Vec<_> = printed.chain(paths.iter().filter_map(|path| Template::parse(path).ok())).collect();
    if let Ok(selected) = detect_series(&paths, &DetectionOptions { patterns: &patterns, ..options }) {
        check_detection(&selected, &paths);
    }

    let before = describe_detection(&detection, &paths);
    paths.reverse();
    assert_eq!(
        describe_detection(&detect_series(&paths, &options).unwrap(), &paths),
        before,
        "the order of paths is irrelevant"
    );
}

fn check_detection(detection: &Detection, paths: &[&str]) {
    let mut reported = BTreeSet::from_iter(detection.unmatched.iter().copied());
    for series in &detection.series {
        assert!(series.members.is_sorted_by_key(|member| member.period), "members are ordered by period");
        assert!(series.members.iter().any(|member| series.span.contains(member.period)), "the span has a member");
        let placements = BTreeSet::from_iter(series.members.iter().map(|member| (member.file, member.period)));
        assert_eq!(placements.len(), series.members.len(), "a file is in a period at most once");
        assert!(
            series.members.iter().all(|member| !detection.unmatched.contains(&member.file)),
            "no member is unmatched"
        );
        reported.extend(series.members.iter().map(|member| member.file));
    }
    for (file, path) in paths.iter().enumerate() {
        let is_marker = FileKind::from_path(path).role == FileRole::Marker;
        assert_ne!(reported.contains(&file), is_marker, "every file but a marker is reported: {path}");
    }
}

fn describe_detection(detection: &Detection, paths: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for series in &detection.series {
        lines.push(format!("{} {:?}", series.pattern, series.span));
        lines.extend(
            series
                .members
                .iter()
                .map(|member| format!("{} {}", series.axis.format_label(member.period), paths[member.file])),
        );
    }
    lines
}
