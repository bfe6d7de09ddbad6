//! The layouts in which tools print a file's lines: with line numbers, as search results, and as a diff.

pub mod diff;
pub mod numbered;
pub mod search;

use super::tool_call::OutputSources;
use crate::text::strip_byte_order_mark;

/// Lines of an output that were consecutive in their file, without their prefixes.
#[derive(Debug)]
pub struct Block<'a> {
    /// The number that the output gives to the first line, if it gives one.
    pub first_number: Option<usize>,
    /// The index of the first line in the output.
    pub output_index: usize,
    pub lines: Vec<&'a str>,
}

impl<'a> Block<'a> {
    pub fn new(first_number: Option<usize>, output_index: usize) -> Self {
        Self { first_number, output_index, lines: Vec::new() }
    }

    pub fn from_text(first_number: Option<usize>, text: &'a str) -> Self {
        Self { first_number, output_index: 0, lines: text.lines().map(normalize_line).collect() }
    }

    /// The number of the line that would continue the block.
    fn get_next_number(&self) -> Option<usize> {
        self.first_number?.checked_add(self.lines.len())
    }
}

/// The lines of `output`. If it is a diff or another call's output that was read back with line numbers, they are
/// removed.
pub fn split_lines<'a>(output: &'a str, sources: &OutputSources, is_diff: bool) -> Vec<&'a str> {
    let lines: Vec<&str> = output.lines().collect();
    if !sources.is_saved_output && !is_diff {
        return lines;
    }
    let numbered_count = lines.iter().filter(|line| numbered::parse_numbered_line(line).is_some()).count();
    if numbered_count * 2 <= lines.len() {
        return lines;
    }
    lines.into_iter().map(|line| numbered::parse_numbered_line(line).map_or(line, |(_, text)| text)).collect()
}

/// The form in which lines are compared. Clients trim trailing whitespace, and may keep or drop a byte order mark.
pub fn normalize_line(line: &str) -> &str {
    let text_length = strip_byte_order_mark(line.as_bytes()).len();
    line[line.len() - text_length..].trim_end()
}
