//! The values of `--reads`.

use assurance::tools::{Context, ToolError};
use assurance_core::line_ranges::parse_line_range;

use crate::flags::read_text_file;

/// Splits each value at line breaks, or else at commas. `-` stands for the lines of standard input.
pub fn split_reads(values: &[String], context: &Context) -> Result<Vec<String>, ToolError> {
    let mut reads = Vec::new();
    for value in values {
        if value == "-" {
            reads.extend(read_text_file(value, "reads", context)?.lines().map(str::to_owned));
        } else if value.contains('\n') {
            reads.extend(value.lines().map(str::to_owned));
        } else {
            reads.extend(split_at_commas(value));
        }
    }
    Ok(reads)
}

/// The commas between the ranges of `a.rs:1-9,20-29` do not separate reads.
fn split_at_commas(value: &str) -> Vec<String> {
    let mut reads: Vec<String> = Vec::new();
    for item in value.split(',') {
        match reads.last_mut() {
            Some(read) if read.contains(':') && parse_line_range(item).is_some() => read.extend([",", item]),
            _ => reads.push(item.to_owned()),
        }
    }
    reads
}
