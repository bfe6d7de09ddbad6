//! The first pass of the session check: what each call asked for, and where its output stops.

use std::ops::Range;
use std::sync::Arc;

use crate::interval::Interval;
use crate::task::Cancelled;
use crate::transcript::event::ToolOutput;
use crate::transcript::line_matcher::list_diff_paths;
use crate::transcript::output_layout::diff::{DiffFile, HunkBlock, HunkRemainder, split_hunk_blocks};
use crate::transcript::output_layout::numbered::parse_numbered_line;
use crate::transcript::output_layout::split_lines;
use crate::transcript::replay::OutputAnalyzer;
use crate::transcript::tool_call::{OutputSources, Selection, ToolCall};
use crate::transcript::truncation::{BANNER_LINE_COUNT, find_marker_lines, has_preview_banner};

/// Context lines that git prints after the last change of a hunk.
const TRAILING_CONTEXT_LINE_COUNT: usize = 3;

pub struct ReadScanner;

#[derive(Default)]
pub struct OutputScan {
    pub(super) reads: Vec<FileRead>,
    /// The indices of the output's lines from its first truncation marker to its last.
    pub(super) marker_lines: Option<Range<usize>>,
    /// Whether the client kept only the start of the output.
    pub(super) is_preview: bool,
    /// Whether a numbered read shows the empty line that follows a file's final newline.
    pub(super) reaches_end_of_file: bool,
    pub(super) hunks: Vec<ShownHunk>,
    /// The context and added lines with which a page of a diff starts, before its first header.
    pub(super) continued_line_count: Option<u64>,
    pub(super) written_paths: Vec<String>,
    pub(super) modifies_repository: bool,
}

/// A request for known lines of one file, as opposed to a search.
pub(super) struct FileRead {
    pub path: String,
    pub selection: Selection,
}

pub(super) struct ShownHunk {
    /// The files that the diff's header may mean.
    pub paths: Arc<[String]>,
    pub shown_lines: Interval,
    /// If the output stops inside the hunk: its remaining lines, with and without the trailing context.
    pub remainder: Option<(Interval, Interval)>,
}

impl FileRead {
    pub fn starts_at_first_line(&self) -> bool {
        matches!(&self.selection, Selection::Lines(lines) if lines.contains(1))
    }
}

impl OutputAnalyzer for ReadScanner {
    type Analysis = OutputScan;

    fn analyze_output(&self, call: &ToolCall, output: &ToolOutput) -> Result<OutputScan, Cancelled> {
        let sources = &call.output;
        let mut scan = OutputScan::default();
        // A page of a saved output is not a request for all that the original call asked for.
        if !sources.is_saved_output {
            let is_read = |selection: &Selection| matches!(selection, Selection::Lines(_) | Selection::LastLines(_));
            let files = sources.files.iter().filter(|file| file.is_known_file && is_read(&file.selection));
            scan.reads =
                files.map(|file| FileRead { path: file.path.clone(), selection: file.selection.clone() }).collect();
        }
        if !output.is_error {
            scan.written_paths = call.writes.iter().map(|write| write.path.clone()).collect();
        }
        scan.written_paths.extend_from_slice(&call.edited_paths);
        scan.modifies_repository = call.modifies_repository || !scan.written_paths.is_empty();
        if let [FileRead { selection, .. }] = &scan.reads[..] {
            let last_numbered_line = output.text.lines().rev().take(BANNER_LINE_COUNT).find_map(parse_numbered_line);
            scan.reaches_end_of_file =
                *selection == Selection::whole_file() && matches!(last_numbered_line, Some((_, "")));
        }
        if !scan.reads.is_empty() || sources.is_diff {
            scan.marker_lines = find_marker_lines(&output.text);
            scan.is_preview = has_preview_banner(&output.text);
        }
        if sources.is_diff {
            let hunks = split_hunk_blocks(&split_lines(&output.text, sources, true), true);
            let first_hunk = hunks.iter().find(|hunk| hunk.block.lines.iter().any(|line| !line.is_empty()));
            let continued_hunk = first_hunk.filter(|hunk| hunk.block.first_number.is_none());
            scan.continued_line_count = continued_hunk.map(|hunk| hunk.block.lines.len() as u64);
            scan.hunks = list_hunks(&hunks, sources);
        }
        Ok(scan)
    }
}

fn list_hunks(hunks: &[HunkBlock], sources: &OutputSources) -> Vec<ShownHunk> {
    let mut shown_hunks = Vec::new();
    for file_hunks in hunks.chunk_by(|first, second| first.file == second.file) {
        let DiffFile::Named(path) = &file_hunks[0].file else { continue };
        let paths: Arc<[String]> = list_diff_paths(path, sources).into();
        for hunk in file_hunks {
            let Some(first_number) = hunk.block.first_number else { continue };
            shown_hunks.push(ShownHunk {
                paths: paths.clone(),
                shown_lines: to_interval(first_number..first_number + hunk.block.lines.len()),
                // A search keeps only some lines of each hunk, by the agent's choice.
                remainder: hunk.remainder.as_ref().filter(|_| !sources.is_search).map(split_remainder),
            });
        }
    }
    shown_hunks
}

fn split_remainder(remainder: &HunkRemainder) -> (Interval, Interval) {
    let Range { start, end } = remainder.line_numbers;
    let context_count = remainder.old_line_count.min(TRAILING_CONTEXT_LINE_COUNT);
    (to_interval(start..end), to_interval(start..end.saturating_sub(context_count)))
}

fn to_interval(line_numbers: Range<usize>) -> Interval {
    Interval::new(line_numbers.start as i64, line_numbers.end as i64 - 1)
}
