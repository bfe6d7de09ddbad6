//! The reading result as plain text.

use assurance::tools::reading::{FileEntry, Output};
use assurance_core::text::escape_controls;

use crate::sets::{format_lines, join_lines};

pub fn format_text(output: &Output) -> String {
    let mut lines = format_lines(&output.set);
    for file in &output.partial {
        lines.push(format!("  unread   {}:{}", escape_controls(&file.key), format_unread_ranges(file, ",")));
    }
    join_lines(lines, output.more.as_deref())
}

/// `21-80,95-100`, followed by `…` if the list of ranges was truncated.
pub fn format_unread_ranges(file: &FileEntry, separator: &str) -> String {
    let mut ranges: Vec<String> = file.unread.iter().map(|range| format!("{}-{}", range.from, range.to)).collect();
    if ranges.len() < file.unread_count {
        ranges.push("…".to_owned());
    }
    ranges.join(separator)
}
