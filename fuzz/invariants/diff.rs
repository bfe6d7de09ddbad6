//! Invariants of the diff parser.

use assurance_core::diff::parse_diff;

/// `data` is a diff, optionally followed by NUL and the text of every file.
pub fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (diff_text, file_text) = text.split_once('\0').unwrap_or((&text, ""));
    let Ok(diff) = parse_diff(diff_text, |path| path.len() % 2 == 0) else { return };
    let line_count = file_text.lines().count() as i64;
    assert!(diff.changes.is_sorted_by(|first, second| first.path < second.path), "each path occurs once");
    for change in &diff.changes {
        assert!(diff.excluded.iter().all(|file| file.path != change.path), "no file is both required and excluded");
        let Ok(required) = change.get_required_lines(file_text) else { continue };
        let is_in_file = required.intervals().iter().all(|range| range.first >= 1 && range.last <= line_count);
        assert!(is_in_file, "every required line exists");
    }
}
