//! Reads as a caller reports them.

use assurance_core::line_ranges::{LineRangeError, parse_read};

const END: i64 = i64::MAX;

#[test]
fn parses_path_and_line_ranges() {
    for (text, path, ranges) in [
        ("a.rs", "a.rs", vec![(1, END)]),
        ("a.rs:7", "a.rs", vec![(7, 7)]),
        ("a.rs:1-20, 31-40", "a.rs", vec![(1, 20), (31, 40)]),
        ("a.rs: 3–4 ", "a.rs", vec![(3, 4)]),
        ("a.rs:201-", "a.rs", vec![(201, END)]),
        ("a.rs#L5-L9", "a.rs", vec![(5, 9)]),
        (r"C:\b.rs", r"C:\b.rs", vec![(1, END)]),
        ("log 12:30", "log 12:30", vec![(1, END)]),
        ("log 12:30:1-2", "log 12:30", vec![(1, 2)]),
    ] {
        let read = parse_read(text, |path| ["a.rs", "log 12:30"].contains(&path)).unwrap();
        let actual_ranges: Vec<_> = read.line_ranges.iter().map(|range| (range.first, range.last)).collect();
        assert_eq!((read.path, actual_ranges), (path, ranges));
    }
}

#[test]
fn rejects_invalid_ranges_instead_of_counting_the_whole_file() {
    for text in ["a.rs:20-19", "a.rs:", "a.rs:-5", "a.rs:all", "a.rs:1-2,", "a.rs:1-99999999999999999999"] {
        assert_eq!(parse_read(text, |path| path == "a.rs"), Err(LineRangeError { read: text.into() }));
    }
}
