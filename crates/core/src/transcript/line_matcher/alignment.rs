//! Aligns a block of an output with the present files, by content.
//!
//! At each line, the aligner extends a bounded number of possible positions to runs of equal lines, takes the longest,
//! and continues after it. The time is therefore linear in the block. A line of the block is in at most one run.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::candidates::Candidates;
use super::file_index::{FileIndex, MAX_OCCURRENCES, Occurrence};
use crate::interval::Interval;
use crate::task::{Cancelled, TaskState};
use crate::transcript::output_layout::Block;

/// Letters and digits with which a single line is no coincidence. This is an estimate.
const MIN_DISTINCTIVE_CHARACTERS: usize = 16;
/// Lines with which a run identifies its position although each of them occurs elsewhere in the file.
const MIN_REPETITIVE_RUN_LENGTH: usize = 8;
/// Lines before a rejected run that a later run may still extend over.
const MAX_BACKTRACK_LINES: usize = 32;
/// The longest gap between two runs, in the block and in the file, in which single lines are matched.
const MAX_FILLED_GAP_LINES: usize = 64;

/// Consecutive lines of a block that equal consecutive lines of a file.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub file_index: usize,
    pub file_start: usize,
    pub block_start: usize,
    pub length: usize,
    /// Whether a line number, the call's request or the previous run predicted the position.
    is_predicted: bool,
}

/// A line of a file at which a line of the block may be.
#[derive(Clone, Copy)]
struct Position {
    file_index: usize,
    line_index: usize,
    is_predicted: bool,
}

/// Aligns the blocks of one output, in order.
pub struct Aligner<'a> {
    index: &'a FileIndex<'a>,
    candidates: &'a Candidates<'a>,
    task: &'a TaskState,
    matched_files: HashSet<usize>,
    previous_file: Option<usize>,
    /// For each file, how far its latest run has moved from the line number that the output states.
    shifts: HashMap<usize, isize>,
    /// The first line that is not blank of each range that the call asked for.
    requested_starts: Vec<Position>,
}

impl Run {
    pub fn line_numbers(self) -> Interval {
        Interval::new(self.file_start as i64 + 1, (self.file_start + self.length) as i64)
    }

    pub fn block_range(self) -> Range<usize> {
        self.block_start..self.block_start + self.length
    }

    fn file_end(self) -> usize {
        self.file_start + self.length
    }

    /// Whether the lines of `block` outside the run are all blank.
    pub fn covers_block(self, block: &Block) -> bool {
        is_blank(&block.lines[..self.block_start]) && is_blank(&block.lines[self.block_range().end..])
    }
}

impl<'a> Aligner<'a> {
    pub fn new(index: &'a FileIndex<'a>, candidates: &'a Candidates<'a>, task: &'a TaskState) -> Self {
        let mut requested_starts = Vec::new();
        for &file_index in candidates.list_first_named_files() {
            for range in candidates.list_requested_ranges(file_index, index) {
                let start = range.first as usize - 1;
                let lines = index.get_lines(file_index)[start..].iter().take(MAX_FILLED_GAP_LINES);
                let line_index = start + lines.take_while(|line| line.is_empty()).count();
                requested_starts.push(Position { file_index, line_index, is_predicted: true });
            }
        }
        requested_starts.truncate(MAX_OCCURRENCES);
        let (matched_files, shifts) = (HashSet::default(), HashMap::default());
        Self { index, candidates, task, matched_files, previous_file: None, shifts, requested_starts }
    }

    /// The runs of `block`, in its order.
    pub fn align_block(&mut self, block: &Block) -> Result<Vec<Run>, Cancelled> {
        if let Some(run) = self.match_unmoved_block(block) {
            self.record_run(run, block);
            return Ok(vec![run]);
        }
        let mut runs: Vec<Run> = Vec::new();
        // No run extends back before `floor`.
        let (mut cursor, mut floor) = (0, 0);
        while cursor < block.lines.len() {
            self.task.check_cancelled()?;
            let positions = self.list_positions(block, cursor, runs.last());
            let possible_runs: Vec<Run> = positions
                .into_iter()
                .filter_map(|position| self.extend_position(position, block, floor..cursor))
                .collect();
            let Some(run) = self.select_run(&possible_runs, runs.last()) else {
                cursor += 1;
                continue;
            };
            if self.is_position_certain(run, &possible_runs, block) {
                self.record_run(run, block);
                runs.push(run);
                floor = run.block_range().end;
            } else {
                floor = floor.max(cursor.saturating_sub(MAX_BACKTRACK_LINES));
            }
            cursor = run.block_range().end;
        }
        Ok(self.fill_gaps(&runs, block))
    }

    /// The common case, which needs no index: the only candidate has the whole block at the stated numbers.
    fn match_unmoved_block(&self, block: &Block) -> Option<Run> {
        let file_index = self.candidates.get_only_file()?;
        let file_start = block.first_number?.checked_sub(1)?;
        let file_lines = self.index.get_lines(file_index).get(file_start..)?;
        let length = count_equal_lines(block.lines.iter(), file_lines.iter());
        let run = Run { file_index, file_start, block_start: 0, length, is_predicted: true };
        // A final newline is shown as one more, empty line.
        (length > 0 && run.covers_block(block)).then_some(run)
    }

    fn list_positions(&self, block: &Block, cursor: usize, previous_run: Option<&Run>) -> Vec<Position> {
        let line = block.lines[cursor];
        if line.is_empty() {
            return Vec::new();
        }
        let mut positions = self.list_occurrences(line);
        if let Some(stated_index) = block.first_number.and_then(|number| (number + cursor).checked_sub(1)) {
            let found_files = positions.iter().map(|position| position.file_index);
            let named_files = self.candidates.list_first_named_files().iter().copied().chain(self.previous_file);
            let mut files: Vec<usize> = named_files.chain(found_files).collect();
            files.dedup();
            for file_index in files {
                let shifted_index =
                    self.shifts.get(&file_index).and_then(|&shift| stated_index.checked_add_signed(shift));
                let line_indices = [stated_index].into_iter().chain(shifted_index);
                positions.extend(line_indices.map(|line_index| Position {
                    file_index,
                    line_index,
                    is_predicted: true,
                }));
            }
        } else {
            positions.extend(&self.requested_starts);
        }
        if let Some(run) = previous_run.filter(|run| cursor - run.block_range().end <= MAX_FILLED_GAP_LINES) {
            let line_index = run.file_start + cursor - run.block_start;
            // Without numbers, the lines in between may be another command's output.
            positions.push(Position {
                file_index: run.file_index,
                line_index,
                is_predicted: block.first_number.is_some(),
            });
        }
        remove_duplicate_positions(positions)
    }

    fn list_occurrences(&self, line: &str) -> Vec<Position> {
        let mut occurrences: Vec<Occurrence> = Vec::new();
        if let Some(files) = self.candidates.list_separate_files() {
            let per_file = files.iter().map(|&file_index| self.index.find_in_file(file_index, line));
            occurrences.extend(per_file.filter(|found| found.len() <= MAX_OCCURRENCES).flatten());
        } else {
            let found = self.index.find_in_all_files(line);
            if found.len() <= MAX_OCCURRENCES {
                occurrences.extend(found);
            } else {
                // Many files may be identical. A glob prints them in order, so the next ones that start so are tried.
                let next_index =
                    found.partition_point(|occurrence| Some(occurrence.file_index()) <= self.previous_file);
                let following = found[next_index..].iter().take(MAX_OCCURRENCES);
                occurrences.extend(following.filter(|occurrence| occurrence.line_index() == 0));
            }
            occurrences.retain(|occurrence| self.candidates.contains(occurrence.file_index()));
        }
        let positions = occurrences.into_iter().map(|occurrence| Position {
            file_index: occurrence.file_index(),
            line_index: occurrence.line_index(),
            is_predicted: false,
        });
        positions.collect()
    }

    /// The run that has line `preceding.end` of the block at `position`. It may extend back over `preceding`.
    fn extend_position(&self, position: Position, block: &Block, preceding: Range<usize>) -> Option<Run> {
        let (file_before, file_after) =
            self.index.get_lines(position.file_index).split_at_checked(position.line_index)?;
        let forward_count = count_equal_lines(block.lines[preceding.end..].iter(), file_after.iter());
        if forward_count == 0 {
            return None;
        }
        let backward_count = count_equal_lines(block.lines[preceding.clone()].iter().rev(), file_before.iter().rev());
        Some(Run {
            file_index: position.file_index,
            file_start: position.line_index - backward_count,
            block_start: preceding.end - backward_count,
            length: backward_count + forward_count,
            is_predicted: position.is_predicted,
        })
    }

    /// Of identical texts in several files, each file gets its own copy, in the order of the call.
    fn select_run(&self, runs: &[Run], previous_run: Option<&Run>) -> Option<Run> {
        let rank = |(order, run): &(usize, &Run)| {
            let continues_file = previous_run
                .is_some_and(|previous| previous.file_index == run.file_index && previous.file_end() <= run.file_start);
            (
                run.length,
                run.is_predicted,
                continues_file,
                !self.matched_files.contains(&run.file_index),
                Reverse(*order),
            )
        };
        runs.iter().enumerate().max_by_key(rank).map(|(_, run)| *run)
    }

    fn is_position_certain(&self, run: Run, alternatives: &[Run], block: &Block) -> bool {
        let lines = &block.lines[run.block_range()];
        if self.covers_request(run) {
            return true;
        }
        let is_whole_block = run.covers_block(block);
        if run.is_predicted {
            return is_distinctive(lines) || (is_whole_block && block.first_number.is_some());
        }
        let is_tied = |other: &&Run| other.file_index == run.file_index && other.length == run.length;
        if alternatives.iter().filter(is_tied).count() > 1 {
            return false;
        }
        if is_whole_block && self.candidates.get_only_file().is_some() {
            return true;
        }
        let has_unique_line = || lines.iter().any(|line| self.index.find_in_file(run.file_index, line).len() == 1);
        (is_distinctive(lines) || self.matches_search(run))
            && (run.length >= MIN_REPETITIVE_RUN_LENGTH || has_unique_line())
    }

    /// Whether `run` is the whole file, or a whole range that the call asked for. A last page may be a single `}`.
    pub fn covers_request(&self, run: Run) -> bool {
        let file_lines = self.index.get_lines(run.file_index);
        let covers = |range: Range<usize>| {
            let (head, tail) = (range.start..run.file_start.max(range.start), run.file_end().min(range.end)..range.end);
            head.end < tail.start && is_blank(&file_lines[head]) && is_blank(&file_lines[tail])
        };
        let requested = self.candidates.list_requested_ranges(run.file_index, self.index);
        covers(0..file_lines.len())
            || requested.iter().any(|range| covers(range.first as usize - 1..range.last as usize))
    }

    /// Whether `run` contains a term that the call searched its file for.
    pub fn matches_search(&self, run: Run) -> bool {
        let lines = &self.index.get_lines(run.file_index)[run.file_start..run.file_end()];
        self.candidates.list_selections(run.file_index).any(|selection| selection.matches_any_line(lines))
    }

    fn record_run(&mut self, run: Run, block: &Block) {
        self.matched_files.insert(run.file_index);
        self.previous_file = Some(run.file_index);
        if let Some(first_number) = block.first_number {
            self.shifts.insert(
                run.file_index,
                (run.file_start + 1).cast_signed() - (first_number + run.block_start).cast_signed(),
            );
        }
    }

    /// Adds the lines, such as `}`, that edits separated from their neighbours. They are matched in order between two
    /// runs, and at the ends of a block that is known to come from one file.
    fn fill_gaps(&self, runs: &[Run], block: &Block) -> Vec<Run> {
        let is_single_source = block.first_number.is_some() && self.candidates.get_only_file().is_some();
        let mut filled = Vec::new();
        for (order, &run) in runs.iter().enumerate() {
            if order == 0 && is_single_source {
                let stated_start = block.first_number.map_or(0, |number| number.saturating_sub(1));
                let nearest_start = run.file_start.saturating_sub(run.block_start);
                let file_start = if nearest_start.abs_diff(stated_start) <= run.block_start {
                    nearest_start.min(stated_start)
                } else {
                    nearest_start
                };
                filled.extend(self.match_gap(block, 0..run.block_start, run.file_index, file_start..run.file_start));
            }
            filled.push(run);
            let (block_end, file_end) = match runs.get(order + 1) {
                Some(next) if next.file_index == run.file_index => (next.block_start, next.file_start),
                None if is_single_source => (block.lines.len(), run.file_start + block.lines.len() - run.block_start),
                _ => continue,
            };
            filled.extend(self.match_gap(
                block,
                run.block_range().end..block_end,
                run.file_index,
                run.file_end()..file_end,
            ));
        }
        filled
    }

    fn match_gap(
        &self,
        block: &Block,
        block_gap: Range<usize>,
        file_index: usize,
        mut file_gap: Range<usize>,
    ) -> Vec<Run> {
        let file_lines = self.index.get_lines(file_index);
        file_gap.end = file_gap.end.min(file_lines.len());
        let mut runs = Vec::new();
        if block_gap.len().max(file_gap.len()) > MAX_FILLED_GAP_LINES {
            return runs;
        }
        // What follows a truncation marker was not next to what precedes it.
        if block.lines[block_gap.clone()].iter().any(|line| super::is_truncated_line(line)) {
            return runs;
        }
        for block_start in block_gap.filter(|&line_index| !block.lines[line_index].is_empty()) {
            if let Some(file_start) =
                file_gap.clone().find(|&line_index| file_lines[line_index] == block.lines[block_start])
            {
                runs.push(Run { file_index, file_start, block_start, length: 1, is_predicted: true });
                file_gap.start = file_start + 1;
            }
        }
        runs
    }
}

/// Keeps the first of equal positions, as predicted if any of them is.
fn remove_duplicate_positions(positions: Vec<Position>) -> Vec<Position> {
    let mut distinct: Vec<Position> = Vec::with_capacity(positions.len());
    for position in positions {
        match distinct
            .iter_mut()
            .find(|known| (known.file_index, known.line_index) == (position.file_index, position.line_index))
        {
            Some(known) => known.is_predicted |= position.is_predicted,
            None => distinct.push(position),
        }
    }
    distinct
}

fn count_equal_lines<'a>(first: impl Iterator<Item = &'a &'a str>, second: impl Iterator<Item = &'a &'a str>) -> usize {
    first.zip(second).take_while(|(first, second)| first == second).count()
}

/// A lone `}` or `import os` proves nothing. It takes two lines with words, or one long line.
pub fn is_distinctive(lines: &[&str]) -> bool {
    let count_characters = |line: &&str| {
        line.chars().filter(|character| character.is_alphanumeric()).take(MIN_DISTINCTIVE_CHARACTERS).count()
    };
    let mut counts = lines.iter().map(count_characters).filter(|&count| count > 0);
    counts.next().is_some_and(|first| first == MIN_DISTINCTIVE_CHARACTERS || counts.next().is_some())
}

pub fn is_blank(lines: &[&str]) -> bool {
    lines.iter().all(|line| line.is_empty())
}
