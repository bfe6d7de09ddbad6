//! Finds reads that stopped early and were never completed. No expected set is needed: each call states what it asked
//! for.
//!
//! The check has two passes over the log. [`ReadScanner`] lists the reads that may be incomplete, without any file's
//! text. The caller opens those files, and a [`LineMatcher`] pass then shows which of their lines were ever shown.

mod scanner;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::conversation::OutputStatus;
use super::coverage::{FileCoverage, LogCoverage};
use super::line_matcher::{LineMatcher, OutputMatches};
use super::replay::{AnalyzedOutput, Transcript};
use super::tool_call::{Selection, get_file_name};
use crate::diff::is_lock_file;
use crate::interval::{Interval, IntervalSet};
pub use scanner::ReadScanner;
use scanner::{FileRead, OutputScan};

const INSTRUCTION_FILE_NAMES: [&str; 4] = ["SKILL.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"];
/// Outputs after a page of a diff in which its next page is searched for.
const MAX_OUTPUTS_BETWEEN_PAGES: usize = 8;
const PROSE_EXTENSIONS: [&str; 8] = ["md", "markdown", "mdx", "txt", "rst", "adoc", "org", "tex"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnScope {
    All,
    Latest,
}

/// In order of precedence: a file has one finding for its reads, and one for its diffs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    TruncatedOutput,
    PartialInstructionFile,
    PartialNamedFile,
    TruncatedDiff,
}

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The index of the file in the matcher.
    pub file_index: usize,
    pub unread: IntervalSet,
}

/// The reads of a session that are findings unless their remaining lines were shown.
pub struct SessionCandidates<'a> {
    transcript: &'a Transcript<OutputScan>,
    candidates: Vec<Candidate<'a>>,
}

struct Candidate<'a> {
    /// The first of these that exists is the file.
    paths: &'a [String],
    output_index: usize,
    /// Whether the agent edits or commits in this turn.
    is_modifying_turn: bool,
    cause: Cause<'a>,
}

enum Cause<'a> {
    /// `marker_lines` are the indices of the output's lines between which text is missing.
    Truncation {
        selection: &'a Selection,
        marker_lines: Range<usize>,
    },
    PartialRead(FindingKind),
    /// The hunk's remaining lines. `changed_lines` is the same without its trailing context.
    IncompleteHunk {
        remaining_lines: Interval,
        changed_lines: Interval,
    },
}

impl<'a> SessionCandidates<'a> {
    pub fn from_transcript(transcript: &'a Transcript<OutputScan>, scope: TurnScope) -> Self {
        let mut candidates = Vec::new();
        let mut named_files = HashMap::default();
        let modifying_outputs = transcript.outputs.iter().filter(|output| output.analysis.modifies_repository);
        let modifying_turns: HashSet<usize> = modifying_outputs.map(|output| output.state.turn_number).collect();
        for (output_index, output) in transcript.outputs.iter().enumerate() {
            let turn_number = output.state.turn_number;
            let is_in_scope = scope == TurnScope::All || turn_number == transcript.prompts.len();
            if !is_in_scope || output.is_delegated || output.state.status == OutputStatus::Discarded {
                continue;
            }
            let is_modifying_turn = modifying_turns.contains(&turn_number);
            for read in &output.analysis.reads {
                // An agent that edits looks up passages in the middle of documents.
                if is_modifying_turn && !read.starts_at_first_line() && find_truncation(output).is_none() {
                    continue;
                }
                let prompt = turn_number.checked_sub(1).map_or("", |index| &transcript.prompts[index]);
                let is_named = || {
                    *named_files
                        .entry((turn_number, &read.path))
                        .or_insert_with(|| is_named_in_prompt(&read.path, prompt))
                };
                let paths = std::slice::from_ref(&read.path);
                candidates.extend(list_causes(read, output, is_named).map(|cause| Candidate {
                    paths,
                    output_index,
                    is_modifying_turn,
                    cause,
                }));
            }
            // An agent that edits or commits often samples its own change with `git diff | head`.
            if is_modifying_turn && find_truncation(output).is_none() {
                continue;
            }
            for hunk in &output.analysis.hunks {
                if let Some((remaining_lines, changed_lines)) = hunk.remainder
                    && !is_continued(remaining_lines, &transcript.outputs[output_index + 1..])
                {
                    let cause = Cause::IncompleteHunk { remaining_lines, changed_lines };
                    candidates.push(Candidate { paths: &hunk.paths, output_index, is_modifying_turn, cause });
                }
            }
        }
        candidates.retain(|candidate| !candidate.paths.first().is_some_and(|path| is_lock_file(path)));
        Self { transcript, candidates }
    }

    /// The paths of the files to open, as the log spells them. They repeat, and need not exist.
    pub fn list_paths(&self) -> impl Iterator<Item = &'a str> {
        self.candidates.iter().flat_map(|candidate| candidate.paths).map(String::as_str)
    }

    /// Counts the reads for which `is_match` is true of every possible path.
    pub fn count_reads(&self, is_match: impl Fn(&str) -> bool) -> u64 {
        self.candidates.iter().filter(|candidate| candidate.paths.iter().all(|path| is_match(path))).count() as u64
    }

    /// `matches` is the result of a pass of `matcher` over the same log.
    pub fn list_findings(&self, matches: &Transcript<OutputMatches>, matcher: &LineMatcher) -> Vec<Finding> {
        // A compaction is no reason to read a file again.
        let files = LogCoverage::from_transcript(matches, matcher, true).files;
        let diff_lines = self.collect_diff_lines(matcher);
        let mut findings = BTreeMap::<(usize, bool), (FindingKind, Vec<Interval>)>::new();
        // An agent reads a file that it edits only as far as the edit needs.
        let written_paths = self.transcript.outputs.iter().flat_map(|output| &output.analysis.written_paths);
        let written_files: HashSet<usize> = written_paths.filter_map(|path| matcher.find_file(path)).collect();
        let last_output_indices = collect_last_output_indices(matches);
        for candidate in &self.candidates {
            let file_index = find_first_file(candidate.paths, matcher).filter(|index| !written_files.contains(index));
            let Some(file_index) = file_index else { continue };
            let Some(output) = matches.outputs.get(candidate.output_index) else { continue };
            // An agent that edits and then returns to a truncated file has chosen the part that it needs.
            let is_revisited =
                last_output_indices.get(&file_index).is_some_and(|&index| index > candidate.output_index);
            if is_revisited && candidate.is_modifying_turn && matches!(candidate.cause, Cause::Truncation { .. }) {
                continue;
            }
            let file = FileState {
                file_index,
                line_count: matcher.get_line_count(file_index),
                coverage: &files[file_index],
                diff_lines: diff_lines.get(&file_index),
            };
            let (kind, unread) = candidate.cause.find_unread_lines(&file, &output.analysis);
            // Clients trim blank lines from the end of an output.
            if unread.intervals().iter().any(|&lines| !matcher.are_lines_blank(file_index, lines)) {
                let finding =
                    findings.entry((file_index, kind == FindingKind::TruncatedDiff)).or_insert((kind, Vec::new()));
                finding.0 = finding.0.min(kind);
                finding.1.extend(unread.intervals());
            }
        }
        let findings = findings.into_iter();
        findings
            .map(|((file_index, _), (kind, unread))| Finding { kind, file_index, unread: unread.into_iter().collect() })
            .collect()
    }

    /// The lines that any diff showed, by the numbers in its headers. The diff need not be of the version on disk.
    fn collect_diff_lines(&self, matcher: &LineMatcher) -> HashMap<usize, IntervalSet> {
        let mut lines_by_file = HashMap::<usize, Vec<Interval>>::default();
        for hunk in self.transcript.outputs.iter().flat_map(|output| &output.analysis.hunks) {
            if let Some(file_index) = find_first_file(&hunk.paths, matcher) {
                lines_by_file.entry(file_index).or_default().push(hunk.shown_lines);
            }
        }
        lines_by_file.into_iter().map(|(file_index, lines)| (file_index, lines.into_iter().collect())).collect()
    }
}

struct FileState<'a> {
    file_index: usize,
    line_count: usize,
    coverage: &'a FileCoverage,
    diff_lines: Option<&'a IntervalSet>,
}

impl Cause<'_> {
    fn find_unread_lines(&self, file: &FileState, output: &OutputMatches) -> (FindingKind, IntervalSet) {
        let read = &file.coverage.read;
        match self {
            Self::Truncation { selection, marker_lines } => {
                let requested = selection.to_line_numbers(file.line_count);
                let removed = requested
                    .intervals()
                    .iter()
                    .map(|&range| find_removed_lines(range, marker_lines, file.file_index, output));
                (FindingKind::TruncatedOutput, removed.collect::<IntervalSet>().subtract(read))
            }
            Self::PartialRead(kind) => (*kind, find_lines_outside_read(file, output).subtract(read)),
            Self::IncompleteHunk { remaining_lines, changed_lines } => {
                let find_unread = |lines: Interval| {
                    IntervalSet::from_iter([lines])
                        .subtract(read)
                        .subtract(file.diff_lines.unwrap_or(&IntervalSet::default()))
                };
                let has_unread_change = find_unread(*changed_lines).count() > 0;
                (
                    FindingKind::TruncatedDiff,
                    if has_unread_change { find_unread(*remaining_lines) } else { IntervalSet::default() },
                )
            }
        }
    }
}

/// The part of `requested` between its last line before the markers and its first line after them. Lines outside it
/// that do not count were edited later, not truncated.
fn find_removed_lines(
    requested: Interval,
    marker_lines: &Range<usize>,
    file_index: usize,
    output: &OutputMatches,
) -> Interval {
    let mut removed = requested;
    for shown in output
        .shown
        .iter()
        .filter(|shown| shown.file_index == file_index && shown.lines.intersect(requested).count() > 0)
    {
        if shown.output_index < marker_lines.start {
            removed.first = removed.first.max(shown.lines.last + 1);
        } else if shown.output_index >= marker_lines.end {
            removed.last = removed.last.min(shown.lines.first - 1);
        }
    }
    removed
}

/// The lines before and after those that `output` showed. Empty if it showed none, as when the read failed.
fn find_lines_outside_read(file: &FileState, output: &OutputMatches) -> IntervalSet {
    let shown = output.shown.iter().filter(|shown| shown.file_index == file.file_index).map(|shown| shown.lines);
    let Some(hull) = shown.reduce(Interval::hull) else { return IntervalSet::default() };
    IntervalSet::from_iter([Interval::new(1, hull.first - 1), Interval::new(hull.last + 1, file.line_count as i64)])
}

fn list_causes<'a>(
    read: &'a FileRead,
    output: &AnalyzedOutput<OutputScan>,
    is_named: impl FnOnce() -> bool,
) -> impl Iterator<Item = Cause<'a>> {
    let truncation =
        find_truncation(output).map(|marker_lines| Cause::Truncation { selection: &read.selection, marker_lines });

    let file_name = get_file_name(&read.path);
    let is_prose = file_name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| PROSE_EXTENSIONS.contains(&extension.to_ascii_lowercase().as_str()));
    let partial_read = if INSTRUCTION_FILE_NAMES.contains(&file_name) {
        Some(Cause::PartialRead(FindingKind::PartialInstructionFile))
    } else {
        (is_prose && is_named()).then_some(Cause::PartialRead(FindingKind::PartialNamedFile))
    };
    // Lines after the end that such a read showed were added later.
    let is_whole_read = output.analysis.reaches_end_of_file && truncation.is_none();
    truncation.into_iter().chain(partial_read.filter(|_| !is_whole_read))
}

/// Whether the next page of a diff starts with as many lines as remain of a hunk. The diff may be of a branch that is
/// not checked out, so the file cannot confirm them. Pages such as `1,400p` and `400,800p` overlap by one line.
fn is_continued(remaining_lines: Interval, later_outputs: &[AnalyzedOutput<OutputScan>]) -> bool {
    let later_outputs = later_outputs.iter().take(MAX_OUTPUTS_BETWEEN_PAGES);
    let mut line_counts = later_outputs.filter_map(|output| output.analysis.continued_line_count);
    line_counts.next().is_some_and(|count| count == remaining_lines.count() || count == remaining_lines.count() + 1)
}

/// The indices of the output's lines between which the client removed text.
fn find_truncation(output: &AnalyzedOutput<OutputScan>) -> Option<Range<usize>> {
    let preview_end = (output.analysis.is_preview || output.state.is_truncated).then_some(usize::MAX..usize::MAX);
    output.analysis.marker_lines.clone().or(preview_end)
}

/// Whether `prompt` holds the file's name or a longer suffix of its path, and not as a part of another path.
fn is_named_in_prompt(path: &str, prompt: &str) -> bool {
    let is_path_character = |character: char| character.is_alphanumeric() || "_-./".contains(character);
    let (path, prompt, file_name) = (path.to_lowercase(), prompt.to_lowercase(), get_file_name(path).to_lowercase());
    prompt.match_indices(&file_name).any(|(offset, _)| {
        let (before, after) = (&prompt[..offset], &prompt[offset + file_name.len()..]);
        let directory = before.rsplit(|character| !is_path_character(character)).next().unwrap_or_default();
        let mention = format!("/{}{file_name}", directory.trim_start_matches("./").trim_start_matches('/'));
        !after.trim_start_matches('.').starts_with(char::is_alphanumeric) && path.ends_with(&mention)
    })
}

/// For each file, the index of the last output that shows a line of it.
fn collect_last_output_indices(matches: &Transcript<OutputMatches>) -> HashMap<usize, usize> {
    let mut last_indices = HashMap::default();
    for (output_index, output) in matches.outputs.iter().enumerate() {
        last_indices.extend(output.analysis.shown.iter().map(|shown| (shown.file_index, output_index)));
    }
    last_indices
}

fn find_first_file(paths: &[String], matcher: &LineMatcher) -> Option<usize> {
    paths.iter().find_map(|path| matcher.find_file(path))
}
