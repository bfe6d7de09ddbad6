//! Finds the lines of the expected files in each output. A line counts only if the text that was shown equals its
//! present text, apart from trailing whitespace, and the call or the output names its file.

mod alignment;
mod candidates;
mod file_index;
mod printed_files;
mod writes;

use foldhash::HashMap;

use super::event::ToolOutput;
use super::output_layout::diff::{DiffFile, has_hunk_header, split_hunk_blocks, strip_path_prefix};
use super::output_layout::search::split_search_blocks;
use super::output_layout::{Block, split_lines};
use super::replay::OutputAnalyzer;
use super::tool_call::{OutputSources, ToolCall, join_path};
use super::truncation::has_inline_marker;
use crate::interval::{Interval, IntervalSet};
use crate::keys::KeySet;
use crate::task::{Cancelled, TaskState};
use alignment::{Aligner, Run, is_blank, is_distinctive};
use candidates::Candidates;
use file_index::{FileIndex, hash_line};

/// Matching lines that show which file was printed, although another file may have been. Two files rarely share so
/// many. This is an estimate.
const MIN_UNAMBIGUOUS_LINE_COUNT: usize = 25;

pub struct LineMatcher<'a> {
    expected: &'a KeySet<'a>,
    index: FileIndex<'a>,
    task: &'a TaskState,
}

/// What one call and its output prove.
#[derive(Default)]
pub struct OutputMatches {
    pub(super) shown: Vec<ShownLines>,
    pub(super) written: Vec<WrittenLines>,
    pub(super) edited_lines: Vec<EditedLine>,
    pub(super) stale_lines: Vec<StaleLine>,
    pub(super) changed_files: Vec<usize>,
}

pub(super) struct ShownLines {
    pub file_index: usize,
    pub lines: Interval,
    /// The index of the first of the lines in the output.
    pub output_index: usize,
}

pub(super) struct WrittenLines {
    pub file_index: usize,
    pub lines: Interval,
}

/// A line that an edit may have changed in part. It counts only if the model was shown `previous_text`.
pub(super) struct EditedLine {
    pub file_index: usize,
    pub number: i64,
    pub previous_text: StaleLine,
    /// False if the edit's new text occurs in several places, of which it changed one.
    pub is_position_known: bool,
}

/// A line that was shown from a file that no longer holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StaleLine {
    file_index: usize,
    hash: u64,
}

impl OutputAnalyzer for LineMatcher<'_> {
    type Analysis = OutputMatches;

    fn analyze_output(&self, call: &ToolCall, output: &ToolOutput) -> Result<OutputMatches, Cancelled> {
        let mut matches = OutputMatches::default();
        // The error of a failed edit quotes the edit, not the file.
        if output.is_error && call.is_edit() {
            return Ok(matches);
        }
        for write in call.writes.iter().filter(|_| !output.is_error) {
            self.task.check_cancelled()?;
            if let Some(file_index) = self.expected.position(&write.path) {
                self.match_write(file_index, &write.change, &mut matches)?;
            }
        }
        self.match_output(&call.output, &output.text, &mut matches)?;
        Ok(matches)
    }
}

impl<'a> LineMatcher<'a> {
    /// `texts` holds the present text of each file of `expected`.
    pub fn new(expected: &'a KeySet<'a>, texts: &[&'a str], task: &'a TaskState) -> Self {
        Self { expected, index: FileIndex::new(texts), task }
    }

    pub(super) fn file_count(&self) -> usize {
        self.index.file_count()
    }

    pub(super) fn get_line_count(&self, file_index: usize) -> usize {
        self.index.get_lines(file_index).len()
    }

    pub(super) fn find_file(&self, path: &str) -> Option<usize> {
        self.expected.position(path)
    }

    /// Adds each gap in `lines` that is all blank, because clients trim blank lines from the ends of an output.
    pub(super) fn add_blank_gaps(&self, file_index: usize, lines: &IntervalSet) -> IntervalSet {
        let gaps = IntervalSet::from_iter([Interval::new(1, self.get_line_count(file_index) as i64)]).subtract(lines);
        let blank_gaps = gaps.intervals().iter().filter(|&&gap| self.are_lines_blank(file_index, gap));
        lines.intervals().iter().chain(blank_gaps).copied().collect()
    }

    /// False for line numbers that the file does not have.
    pub(super) fn are_lines_blank(&self, file_index: usize, lines: Interval) -> bool {
        let range = (lines.first as usize).saturating_sub(1)..lines.last as usize;
        self.index.get_lines(file_index).get(range).is_some_and(is_blank)
    }

    fn match_output(&self, sources: &OutputSources, text: &str, matches: &mut OutputMatches) -> Result<(), Cancelled> {
        let candidates = Candidates::from_sources(sources, self.expected);
        let may_hold_diff = !sources.directories.is_empty() && (sources.is_diff || has_hunk_header(text));
        if candidates.is_empty() && !sources.is_search && !may_hold_diff {
            return Ok(());
        }
        let lines = split_lines(text, sources, may_hold_diff);
        if sources.is_search {
            self.match_search_results(&lines, sources, matches)?;
        }
        if may_hold_diff {
            self.match_diff(&lines, sources, matches)?;
        }
        if candidates.is_empty() {
            return Ok(());
        }
        // An expected file may itself be a diff, and then its line numbers are needed.
        let lines = if may_hold_diff { split_lines(text, sources, false) } else { lines };
        self.match_printed_files(&lines, &candidates, matches)
    }

    fn match_search_results(
        &self,
        lines: &[&str],
        sources: &OutputSources,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        let mut file_indices = HashMap::default();
        let find_file = |path| {
            let mut paths = sources.directories.iter().map(|directory| join_path(directory, path));
            *file_indices.entry(path).or_insert_with(|| paths.find_map(|path| self.find_file(&path)))
        };
        self.match_named_blocks(&split_search_blocks(lines, find_file), matches)
    }

    fn match_diff(
        &self,
        lines: &[&str],
        sources: &OutputSources,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        let mut named_blocks = Vec::new();
        let mut file_indices = HashMap::default();
        for hunk in split_hunk_blocks(lines, sources.is_diff) {
            match hunk.file {
                DiffFile::Named(path) => {
                    let file_index = file_indices.entry(path).or_insert_with_key(|path| {
                        list_diff_paths(path, sources).iter().find_map(|path| self.find_file(path))
                    });
                    named_blocks.extend(file_index.map(|file_index| (file_index, hunk.block)));
                }
                DiffFile::Unknown => self.match_unnamed_hunk(&hunk.block, sources, matches)?,
                DiffFile::None => {}
            }
        }
        self.match_named_blocks(&named_blocks, matches)
    }

    fn match_named_blocks(&self, blocks: &[(usize, Block)], matches: &mut OutputMatches) -> Result<(), Cancelled> {
        for file_blocks in blocks.chunk_by(|first, second| first.0 == second.0) {
            let file_index = file_blocks[0].0;
            let candidates = Candidates::from_file(file_index);
            let mut aligner = Aligner::new(&self.index, &candidates, self.task);
            for (_, block) in file_blocks {
                let runs = aligner.align_block(block)?;
                matches.add_runs(block, &runs);
                matches.add_stale_lines(file_index, block, &runs);
            }
        }
        Ok(())
    }

    /// A hunk whose file header is not in the output counts for the file that holds all of it, or a long part of it.
    fn match_unnamed_hunk(
        &self,
        block: &Block,
        sources: &OutputSources,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        if !is_distinctive(&block.lines) {
            return Ok(());
        }
        let candidates = Candidates::any_file();
        let mut runs = Aligner::new(&self.index, &candidates, self.task).align_block(block)?;
        let matched_count: usize = runs.iter().map(|run| run.length).sum();
        // The first line may be the end of one that truncation split, and a preview stops inside its last line.
        let is_whole_hunk = matches!(runs[..], [run] if run.length + 1 >= block.lines.len() || run.covers_block(block));
        let is_one_file = runs.iter().all(|run| run.file_index == runs[0].file_index);
        if !is_whole_hunk && !(is_one_file && matched_count >= MIN_UNAMBIGUOUS_LINE_COUNT) {
            runs.retain(|run| run.length >= MIN_UNAMBIGUOUS_LINE_COUNT);
        }
        runs.retain(|run| self.is_in_repository(run.file_index, sources));
        matches.add_runs(block, &runs);
        Ok(())
    }

    /// Whether a diff that was printed in one of the call's directories can contain the file.
    fn is_in_repository(&self, file_index: usize, sources: &OutputSources) -> bool {
        let path = self.expected.normalizer().normalize(self.expected.keys()[file_index]);
        list_diff_paths(&path, sources).iter().any(|path| self.find_file(path) == Some(file_index))
    }
}

/// The files that `path` in a diff's header may mean. It is relative to the root of the repository, which is the
/// call's directory or one above it.
pub(super) fn list_diff_paths(path: &str, sources: &OutputSources) -> Vec<String> {
    /// Levels above the working directory that are tried.
    const MAX_PARENT_LEVELS: usize = 8;
    let mut paths = Vec::new();
    for directory in &sources.directories {
        let mut directory = directory.trim_end_matches('/');
        for _ in 0..=MAX_PARENT_LEVELS {
            paths.push(join_path(directory, strip_path_prefix(path)));
            match directory.rsplit_once(['/', '\\']) {
                Some((parent, name)) if !is_checkout_container(parent, name) => directory = parent,
                _ => break,
            }
        }
    }
    paths
}

/// Whether `name` or its parent holds other checkouts, as `.claude/worktrees` and `vendor` do. A diff there is not one
/// of the enclosing repository.
fn is_checkout_container(parent: &str, name: &str) -> bool {
    const CONTAINER_NAMES: [&str; 6] = ["worktrees", ".worktrees", "vendor", "third_party", "node_modules", ".."];
    CONTAINER_NAMES.contains(&name) || CONTAINER_NAMES.contains(&super::tool_call::get_file_name(parent))
}

/// Whether a client shortened `line` itself, or removed the lines around it.
fn is_truncated_line(line: &str) -> bool {
    line.ends_with("truncated]") || has_inline_marker(line)
}

impl OutputMatches {
    fn add_runs(&mut self, block: &Block, runs: &[Run]) {
        self.shown.extend(runs.iter().map(|run| ShownLines {
            file_index: run.file_index,
            lines: run.line_numbers(),
            output_index: block.output_index + run.block_start,
        }));
    }

    /// Records the lines of `block` outside `runs`.
    fn add_stale_lines(&mut self, file_index: usize, block: &Block, runs: &[Run]) {
        let mut start = 0;
        for matched in runs.iter().map(|run| run.block_range()).chain(std::iter::once(block.lines.len()..0)) {
            self.stale_lines
                .extend(block.lines[start..matched.start].iter().map(|line| StaleLine::new(file_index, line)));
            start = matched.end;
        }
    }
}

impl StaleLine {
    fn new(file_index: usize, line: &str) -> Self {
        Self { file_index, hash: hash_line(line) }
    }
}
