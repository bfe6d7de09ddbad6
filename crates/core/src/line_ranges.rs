//! Parses the reads that a caller reports, such as `src/a.rs:1-200`.

use crate::interval::Interval;
use crate::text::truncate_text;

const WHOLE_FILE: Interval = Interval::new(1, i64::MAX);

/// A path and the ranges of its lines that were read. A range may extend past the end of the file.
#[derive(Debug, PartialEq, Eq)]
pub struct ReportedRead<'a> {
    pub path: &'a str,
    pub line_ranges: Vec<Interval>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{:?} does not end in line ranges of the form first-last", truncate_text(read))]
pub struct LineRangeError {
    pub read: String,
}

/// Splits `read` into a path and line ranges. An expected path is never split, since it may contain `:` or `#`.
///
/// # Errors
/// [`LineRangeError`] if an expected path is followed by text that is not a list of line ranges.
///
/// ```
/// use assurance_core::interval::Interval;
/// use assurance_core::line_ranges::parse_read;
///
/// let read = parse_read("a.rs:1-20,31", |_| false)?;
/// assert_eq!((read.path, read.line_ranges), ("a.rs", vec![Interval::new(1, 20), Interval::new(31, 31)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_read(read: &str, is_expected: impl Fn(&str) -> bool) -> Result<ReportedRead<'_>, LineRangeError> {
    let whole_file = ReportedRead { path: read, line_ranges: vec![WHOLE_FILE] };
    if is_expected(read) {
        return Ok(whole_file);
    }
    let Some((path, ranges)) = read.rsplit_once([':', '#']) else { return Ok(whole_file) };
    match ranges.split(',').map(parse_line_range).collect() {
        Some(line_ranges) => Ok(ReportedRead { path, line_ranges }),
        None if is_expected(path) => Err(LineRangeError { read: read.to_owned() }),
        None => Ok(whole_file),
    }
}

/// Parses `7`, `1-200`, `L1-L200`, or `201-` for the rest of the file. Returns `None` for a reversed range.
pub fn parse_line_range(text: &str) -> Option<Interval> {
    let range = match text.trim().split_once(['-', '–']) {
        Some((first, "")) => Interval::new(parse_line_number(first)?, i64::MAX),
        Some((first, last)) => Interval::new(parse_line_number(first)?, parse_line_number(last)?),
        None => Interval::from_point(parse_line_number(text)?),
    };
    (range.count() > 0).then_some(range)
}

fn parse_line_number(text: &str) -> Option<i64> {
    text.trim().trim_start_matches('L').parse().ok()
}
