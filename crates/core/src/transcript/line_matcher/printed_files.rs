//! Text that does not state its file: the output of a read tool, `cat`, `sed`, `nl` or a search in one file.

use foldhash::{HashMap, HashSet};

use super::alignment::{Aligner, Run};
use super::candidates::Candidates;
use super::{LineMatcher, MIN_UNAMBIGUOUS_LINE_COUNT, OutputMatches, is_truncated_line};
use crate::task::Cancelled;
use crate::transcript::output_layout::numbered::{has_colon_separator, remove_separator_space, split_numbered_blocks};
use crate::transcript::output_layout::{Block, normalize_line};
use crate::transcript::tool_call::Selection;

/// Lines of a client's own text, such as `...`, that may lie between a run and the marker or end that stopped it.
const MAX_TRAILER_LINES: usize = 3;

struct AlignedBlock<'a> {
    block: Block<'a>,
    runs: Vec<Run>,
}

impl LineMatcher<'_> {
    pub(super) fn match_printed_files(
        &self,
        lines: &[&str],
        candidates: &Candidates,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        let mut aligner = Aligner::new(&self.index, candidates, self.task);
        let mut blocks = align_numbered_blocks(lines, &mut aligner)?;
        let plain_blocks = align_remaining_lines(lines, &blocks, candidates, &mut aligner)?;
        if plain_blocks.iter().any(|aligned| !aligned.runs.is_empty()) {
            // The numbers were part of the text, so these blocks are no sign of a change.
            blocks.retain(|aligned| !aligned.runs.is_empty());
        }
        blocks.extend(plain_blocks);
        if candidates.has_other_source {
            self.remove_ambiguous_runs(&mut blocks, lines, candidates, &aligner);
        }
        for aligned in &blocks {
            matches.add_runs(&aligned.block, &aligned.runs);
            detect_changes(aligned, candidates, matches);
        }
        Ok(())
    }

    /// The call also printed a file that is not expected, which may share imports or a licence header with one that is.
    /// A file keeps only runs that its own part of the call explains.
    fn remove_ambiguous_runs(
        &self,
        blocks: &mut [AlignedBlock],
        lines: &[&str],
        candidates: &Candidates,
        aligner: &Aligner,
    ) {
        let mut matched_line_counts = HashMap::<usize, u64>::default();
        for run in blocks.iter().flat_map(|aligned| &aligned.runs) {
            *matched_line_counts.entry(run.file_index).or_default() += run.line_numbers().count();
        }
        let is_mostly_matched = |&(file_index, matched_count): &(usize, u64)| {
            let requested_count: u64 =
                candidates.list_requested_ranges(file_index, &self.index).iter().map(|range| range.count()).sum();
            let is_only_searched = candidates.list_selections(file_index).all(Selection::is_search);
            let is_long = matched_count >= MIN_UNAMBIGUOUS_LINE_COUNT as u64 && !is_only_searched;
            is_long || (requested_count > 0 && matched_count * 4 >= requested_count * 3)
        };
        let explained_files: HashSet<usize> =
            matched_line_counts.into_iter().filter(is_mostly_matched).map(|(file_index, _)| file_index).collect();
        for AlignedBlock { block, runs } in blocks {
            let searched_files: HashSet<usize> = runs
                .iter()
                .filter(|run| block.first_number.is_some() && aligner.matches_search(**run))
                .map(|run| run.file_index)
                .collect();
            runs.retain(|&run| {
                let is_read = !candidates.list_selections(run.file_index).all(Selection::is_search);
                explained_files.contains(&run.file_index)
                    || aligner.covers_request(run)
                    || aligner.matches_search(run)
                    || (searched_files.contains(&run.file_index) && run.length * 2 >= block.lines.len())
                    || (is_read && is_bounded_by_truncation(run, block, lines))
            });
        }
    }
}

fn align_numbered_blocks<'a>(lines: &[&'a str], aligner: &mut Aligner) -> Result<Vec<AlignedBlock<'a>>, Cancelled> {
    let mut blocks = Vec::new();
    for block in split_numbered_blocks(lines) {
        let mut aligned = AlignedBlock { runs: aligner.align_block(&block)?, block };
        if aligned.runs.is_empty()
            && has_colon_separator(lines[aligned.block.output_index])
            && let Some(block) = remove_separator_space(&aligned.block)
            && let runs @ [_, ..] = &aligner.align_block(&block)?[..]
        {
            aligned = AlignedBlock { runs: runs.to_vec(), block };
        }
        blocks.push(aligned);
    }
    Ok(blocks)
}

/// Aligns, as plain text, the stretches of `lines` outside the numbered blocks that matched. A block that did not may be
/// a file's own numbered list, or rows that start with a number.
fn align_remaining_lines<'a>(
    lines: &[&'a str],
    numbered_blocks: &[AlignedBlock],
    candidates: &Candidates,
    aligner: &mut Aligner,
) -> Result<Vec<AlignedBlock<'a>>, Cancelled> {
    let matched_blocks = numbered_blocks.iter().filter(|aligned| !aligned.runs.is_empty());
    let boundaries = matched_blocks.map(|aligned| (aligned.block.output_index, aligned.block.lines.len()));
    let mut blocks = Vec::new();
    let mut start = 0;
    for (end, skipped_count) in boundaries.chain([(lines.len(), 0)]) {
        if start < end {
            let block_lines = lines[start..end].iter().map(|line| normalize_line(line)).collect();
            let block = Block { first_number: None, output_index: start, lines: block_lines };
            let mut runs = aligner.align_block(&block)?;
            runs.retain(|run| !candidates.list_selections(run.file_index).all(Selection::is_numbered_search));
            blocks.push(AlignedBlock { block, runs });
        }
        start = end + skipped_count;
    }
    Ok(blocks)
}

/// Whether a truncation marker, or the end of the output, explains why `run` is only a part of what was requested.
fn is_bounded_by_truncation(run: Run, block: &Block, lines: &[&str]) -> bool {
    let start = block.output_index + run.block_start;
    let following_lines = &lines[start + run.length..];
    let is_marker = |line: &&str| is_truncated_line(line) || *line == "...";
    following_lines.is_empty()
        || following_lines.iter().take(MAX_TRAILER_LINES).any(is_marker)
        || lines[..start].iter().rev().take(MAX_TRAILER_LINES).any(is_marker)
}

/// Finds the lines of a read that its file no longer holds.
fn detect_changes(AlignedBlock { block, runs }: &AlignedBlock, candidates: &Candidates, matches: &mut OutputMatches) {
    let is_read = |file_index: usize| {
        let mut selections = candidates.list_selections(file_index);
        selections.next().is_some_and(|selection| !selection.is_search()) && selections.next().is_none()
    };
    let only_file = candidates.get_only_file();
    if let Some(file_index) = only_file.or(runs.first().map(|run| run.file_index)) {
        matches.add_stale_lines(file_index, block, runs);
    }
    if let Some(file_index) = only_file.filter(|&file_index| block.first_number.is_some() && is_read(file_index)) {
        // A preview stops in the middle of its last line.
        let checked_lines = &block.lines[..block.lines.len() - 1];
        let is_matched = |line_index: usize| {
            runs.get(runs.partition_point(|run| run.block_range().end <= line_index))
                .is_some_and(|run| run.block_start <= line_index)
        };
        let is_stale = |(line_index, line): (usize, &&str)| {
            !line.is_empty() && !is_truncated_line(line) && !is_matched(line_index)
        };
        if checked_lines.iter().enumerate().any(is_stale) {
            matches.changed_files.push(file_index);
        }
        return;
    }
    for [run, next_run] in runs.array_windows() {
        let between = &block.lines[run.block_range().end..next_run.block_start];
        let has_other_text =
            between.iter().any(|line| !line.is_empty()) && !between.iter().any(|line| is_truncated_line(line));
        let is_one_range = candidates.list_selections(run.file_index).all(Selection::is_contiguous);
        if run.file_index == next_run.file_index
            && has_other_text
            && is_read(run.file_index)
            && is_one_range
            && !candidates.has_other_source
        {
            matches.changed_files.push(run.file_index);
        }
    }
}
