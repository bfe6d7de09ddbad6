//! The lines of a file that a successful write put there.

use foldhash::HashSet;

use super::alignment::Aligner;
use super::candidates::Candidates;
use super::{EditedLine, LineMatcher, OutputMatches, ShownLines, StaleLine, WrittenLines};
use crate::interval::Interval;
use crate::task::Cancelled;
use crate::transcript::output_layout::{Block, normalize_line};
use crate::transcript::tool_call::Change;

/// Occurrences of an edit's new text that are examined.
const MAX_REPLACEMENT_OCCURRENCES: usize = 256;
/// Bytes of a file that are searched for an edit's new text. In a larger file, only whole lines are matched, through
/// the index, so that the time stays linear in the log.
const MAX_SEARCHED_FILE_BYTES: usize = 1 << 20;
/// Bytes of a line in which an edit of a part of it is recognized.
const MAX_EDITED_LINE_BYTES: usize = 4_096;

/// An occurrence of an edit's new text, with the rest of its first and last lines.
struct Replacement<'a> {
    first_number: i64,
    prefix: &'a str,
    suffix: &'a str,
}

impl LineMatcher<'_> {
    pub(super) fn match_write(
        &self,
        file_index: usize,
        change: &Change,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        match change {
            Change::Create(text) => self.match_written_block(file_index, &Block::from_text(Some(1), text), "", matches),
            Change::Replace { old_text, new_text, replaces_all } => {
                let replacements = self.find_replacements(file_index, new_text);
                let is_position_known = replacements.len() == 1 || *replaces_all;
                for replacement in &replacements {
                    match_replacement(file_index, replacement, (old_text, new_text), is_position_known, matches);
                }
                if replacements.is_empty() {
                    self.match_written_block(file_index, &Block::from_text(None, new_text), old_text, matches)?;
                }
                Ok(())
            }
        }
    }

    /// Aligns text that may have been edited since it was written.
    fn match_written_block(
        &self,
        file_index: usize,
        block: &Block,
        old_text: &str,
        matches: &mut OutputMatches,
    ) -> Result<(), Cancelled> {
        let candidates = Candidates::from_file(file_index);
        let runs = Aligner::new(&self.index, &candidates, self.task).align_block(block)?;
        let old_lines = collect_lines(old_text);
        for run in &runs {
            for (line, number) in block.lines[run.block_range()].iter().zip(run.line_numbers().first..) {
                add_whole_line(file_index, number, old_lines.contains(line), matches);
            }
        }
        matches.add_stale_lines(file_index, block, &runs);
        Ok(())
    }

    fn find_replacements(&self, file_index: usize, new_text: &str) -> Vec<Replacement<'_>> {
        let text = self.index.get_text(file_index);
        if new_text.trim().is_empty() || text.len() > MAX_SEARCHED_FILE_BYTES {
            return Vec::new();
        }
        let mut replacements = Vec::new();
        let (mut first_number, mut counted_bytes) = (1, 0);
        for start in memchr::memmem::find_iter(text.as_bytes(), new_text).take(MAX_REPLACEMENT_OCCURRENCES) {
            first_number += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_bytes..start]).count() as i64;
            counted_bytes = start;
            let prefix = text[..start].rsplit('\n').next().unwrap_or_default();
            let suffix = if new_text.ends_with('\n') {
                ""
            } else {
                text[start + new_text.len()..].lines().next().unwrap_or_default()
            };
            if prefix.len() + suffix.len() > MAX_EDITED_LINE_BYTES {
                return Vec::new();
            }
            replacements.push(Replacement { first_number, prefix, suffix });
        }
        replacements
    }
}

/// A line that the edit supplied whole counts if its position is known. Any other first or last line counts only if the
/// model was shown the line as it was before the edit.
fn match_replacement(
    file_index: usize,
    replacement: &Replacement,
    (old_text, new_text): (&str, &str),
    is_position_known: bool,
    matches: &mut OutputMatches,
) {
    let previous_text = [replacement.prefix, old_text, replacement.suffix].concat();
    let old_lines = collect_lines(&previous_text);
    let last_index = new_text.lines().count() - 1;
    for (line_index, line) in new_text.lines().enumerate() {
        let number = replacement.first_number + line_index as i64;
        let has_prefix = line_index == 0 && !replacement.prefix.trim().is_empty();
        let has_suffix = line_index == last_index && !replacement.suffix.trim().is_empty();
        if is_position_known && !has_prefix && !has_suffix {
            add_whole_line(file_index, number, old_lines.contains(normalize_line(line)), matches);
            continue;
        }
        let previous_line = match line_index {
            0 => previous_text.lines().next(),
            _ if line_index == last_index => previous_text.lines().next_back(),
            _ => None,
        };
        if let Some(previous_line) = previous_line {
            let previous_text = StaleLine::new(file_index, normalize_line(previous_line));
            matches.edited_lines.push(EditedLine { file_index, number, previous_text, is_position_known });
        }
    }
}

/// A line that an edit only repeats as context is known to the model, but not written by it.
fn add_whole_line(file_index: usize, number: i64, is_context: bool, matches: &mut OutputMatches) {
    let lines = Interval::from_point(number);
    if is_context {
        return matches.shown.push(ShownLines { file_index, lines, output_index: 0 });
    }
    match matches.written.last_mut() {
        Some(last) if last.file_index == file_index && last.lines.last + 1 == number => {
            last.lines.last = number;
        }
        _ => matches.written.push(WrittenLines { file_index, lines }),
    }
}

fn collect_lines(text: &str) -> HashSet<&str> {
    text.lines().map(normalize_line).collect()
}
