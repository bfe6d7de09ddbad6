//! The changes that a diff makes to one file, checked against the file's present text.

use diffy::Line;

use crate::interval::{Interval, IntervalSet};
use crate::text::strip_byte_order_mark;

/// A file with changed lines.
#[derive(Debug)]
pub struct FileChange {
    pub path: String,
    pub(super) hunks: Vec<Hunk>,
}

/// The new side of a hunk.
#[derive(Debug)]
pub(super) struct Hunk {
    preceding_line_count: usize,
    /// The context and added lines, each ending in LF.
    text: String,
    /// The 1-based numbers of the added lines, and of the line after each pure deletion.
    changed_lines: Vec<usize>,
    reaches_end_of_file: bool,
}

/// The file's present text is not what the diff produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("differs from the diff at line {line_number}")]
pub struct LineMismatch {
    pub line_number: usize,
}

impl FileChange {
    /// Returns the 1-based numbers of the lines of `file_text` that a review must read: each added line, and the line
    /// after each deletion that adds nothing. For a deletion at the end of the file, that is the last line.
    ///
    /// # Errors
    /// [`LineMismatch`] if an added or context line is not at its line number in `file_text`, or if the file continues
    /// where the diff shows its end. Line endings and a byte-order mark are not compared.
    pub fn get_required_lines(&self, file_text: &str) -> Result<IntervalSet, LineMismatch> {
        let file_lines: Vec<&str> = file_text.lines().collect();
        for hunk in &self.hunks {
            hunk.verify_against(&file_lines)?;
        }
        let changed_lines = self.hunks.iter().flat_map(|hunk| &hunk.changed_lines);
        let existing_lines = changed_lines.map(|&number| number.min(file_lines.len())).filter(|&number| number > 0);
        Ok(existing_lines.map(|number| Interval::from_point(number as i64)).collect())
    }
}

impl Hunk {
    pub(super) fn new(hunk: &diffy::Hunk<[u8]>, is_new_file: bool) -> Self {
        // A hunk header gives the first line of a range, but the line before an empty range.
        let range = hunk.new_range();
        let preceding_line_count = if range.is_empty() { range.start() } else { range.start().saturating_sub(1) };
        let mut text = String::new();
        for line in iter_new_lines(hunk) {
            text.push_str(String::from_utf8_lossy(line).trim_end_matches('\n'));
            text.push('\n');
        }
        // Only the end of the file leaves a hunk with leading context but no trailing context.
        let lacks_trailing_context = matches!(hunk.lines(), [Line::Context(_), .., Line::Insert(_) | Line::Delete(_)]);
        Self {
            preceding_line_count,
            text,
            changed_lines: list_changed_lines(hunk.lines(), preceding_line_count),
            reaches_end_of_file: is_new_file || lacks_trailing_context,
        }
    }

    fn verify_against(&self, file_lines: &[&str]) -> Result<(), LineMismatch> {
        let mut index = self.preceding_line_count;
        if index > file_lines.len() {
            return Err(LineMismatch { line_number: file_lines.len() + 1 });
        }
        for diff_line in self.text.lines() {
            if file_lines.get(index).is_none_or(|file_line| trim_line(file_line) != trim_line(diff_line)) {
                return Err(LineMismatch { line_number: index + 1 });
            }
            index += 1;
        }
        if self.reaches_end_of_file && index < file_lines.len() {
            return Err(LineMismatch { line_number: index + 1 });
        }
        Ok(())
    }
}

/// Returns the context and added lines of `hunk`.
pub(super) fn iter_new_lines<'a>(hunk: &'a diffy::Hunk<[u8]>) -> impl Iterator<Item = &'a [u8]> {
    hunk.lines().iter().filter_map(|line| match *line {
        Line::Context(bytes) | Line::Insert(bytes) => Some(bytes),
        Line::Delete(_) => None,
    })
}

fn list_changed_lines(hunk_lines: &[Line<[u8]>], preceding_line_count: usize) -> Vec<usize> {
    let mut line_numbers = Vec::new();
    let mut next_number = preceding_line_count.saturating_add(1);
    for run in hunk_lines.chunk_by(|left, right| is_context(left) == is_context(right)) {
        let new_line_count = run.iter().filter(|line| !matches!(line, Line::Delete(_))).count();
        if !is_context(&run[0]) {
            line_numbers.extend(next_number..next_number.saturating_add(new_line_count.max(1)));
        }
        next_number = next_number.saturating_add(new_line_count);
    }
    line_numbers
}

fn is_context(line: &Line<[u8]>) -> bool {
    matches!(line, Line::Context(_))
}

fn trim_line(line: &str) -> &[u8] {
    strip_byte_order_mark(line.trim_end_matches('\r').as_bytes())
}
