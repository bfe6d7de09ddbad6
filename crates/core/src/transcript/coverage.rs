//! Combines the matches of all outputs into the lines that count for each file.

use foldhash::{HashMap, HashSet};

use super::conversation::OutputStatus;
use super::line_matcher::{EditedLine, LineMatcher, OutputMatches};
use super::replay::{AnalyzedOutput, Transcript};
use crate::interval::{Interval, IntervalSet};
use crate::text::format_count;

#[derive(Debug, PartialEq)]
pub struct LogCoverage {
    /// In the order of the matcher's files.
    pub files: Vec<FileCoverage>,
    pub understood_record_count: u64,
    pub unknown_record_count: u64,
    /// Outputs that would add lines if compacted outputs were counted.
    pub compacted_output_count: u64,
    /// Any entry prevents an all-clear.
    pub undetermined: Vec<UndeterminedReason>,
}

/// Sets of line numbers, which count from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCoverage {
    pub read: IntervalSet,
    /// The part of `read` that an agent wrote.
    pub written: IntervalSet,
    /// The part of `read` that only a sub-agent was shown.
    pub delegated: IntervalSet,
    /// Whether a read showed text that the file no longer holds.
    pub is_changed: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UndeterminedReason {
    #[error(
        "No record of the log was understood. Give an uncompressed log of Claude Code, Codex, Gemini CLI or Copilot \
         CLI, or a JSON array of messages."
    )]
    NoRecordUnderstood,
    #[error("The log's format holds no tool output, so it cannot show what was read.")]
    NoToolOutput,
    #[error(
        "The log has {} of an unknown type or with invalid JSON that may have removed earlier reads from the context.",
        format_count(*record_count, "record")
    )]
    UnknownContextRecords { record_count: u64 },
    #[error("The session is a fork, and the log that holds its earlier reads could not be found.")]
    MissingParentLog,
    #[error("{} of sub-agents could not be read.", format_count(*log_count, "log"))]
    UnreadableSubagentLogs { log_count: u64 },
}

impl UndeterminedReason {
    /// Whether the log says nothing about any file, so that no file is known to be unread.
    pub fn has_no_evidence(&self) -> bool {
        matches!(self, Self::NoRecordUnderstood | Self::NoToolOutput)
    }
}

type Output = AnalyzedOutput<OutputMatches>;

impl LogCoverage {
    /// Counts every sub-agent's output in `transcript`. [`Transcript::remove_subagents`] excludes them.
    pub fn from_transcript(
        transcript: &Transcript<OutputMatches>,
        matcher: &LineMatcher,
        count_compacted: bool,
    ) -> Self {
        let is_counted = |output: &&Output| match output.state.status {
            OutputStatus::InContext | OutputStatus::Uncertain => true,
            OutputStatus::Compacted => count_compacted,
            OutputStatus::Discarded => false,
        };
        let outputs: Vec<&Output> = transcript.outputs.iter().filter(is_counted).collect();
        let files = combine_outputs(&outputs, matcher);
        let counts = transcript.counts;

        let mut undetermined = Vec::from_iter(transcript.find_missing_evidence());
        if counts.unknown_removal > 0 && depends_on_uncertain_outputs(&files, &outputs, matcher) {
            undetermined.push(UndeterminedReason::UnknownContextRecords { record_count: counts.unknown_removal });
        }
        let compacted_outputs =
            transcript.outputs.iter().filter(|output| output.state.status == OutputStatus::Compacted);
        Self {
            understood_record_count: if counts.known == 0 { 0 } else { counts.known + counts.metadata },
            unknown_record_count: counts.unknown + if counts.known == 0 { counts.metadata } else { 0 },
            compacted_output_count: compacted_outputs.filter(|output| has_uncounted_lines(output, &files)).count()
                as u64,
            files,
            undetermined,
        }
    }
}

fn combine_outputs(outputs: &[&Output], matcher: &LineMatcher) -> Vec<FileCoverage> {
    let mut files = collect_lines(outputs.iter().copied(), matcher);
    if outputs.iter().any(|output| output.is_delegated) {
        let own_files = collect_lines(outputs.iter().copied().filter(|output| !output.is_delegated), matcher);
        for (file, own_file) in files.iter_mut().zip(own_files) {
            file.delegated = file.read.subtract(&own_file.read);
        }
    }
    files
}

fn collect_lines<'a>(outputs: impl Iterator<Item = &'a Output>, matcher: &LineMatcher) -> Vec<FileCoverage> {
    let outputs: Vec<&OutputMatches> = outputs.map(|output| &output.analysis).collect();
    let mut shown = vec![Vec::<Interval>::new(); matcher.file_count()];
    let mut written = shown.clone();
    let mut changed_files = HashSet::default();
    for matches in &outputs {
        matches.shown.iter().for_each(|lines| shown[lines.file_index].push(lines.lines));
        matches.written.iter().for_each(|lines| written[lines.file_index].push(lines.lines));
        changed_files.extend(matches.changed_files.iter().copied());
    }
    let shown: Vec<IntervalSet> = shown.into_iter().map(IntervalSet::from_iter).collect();
    for line in list_known_edited_lines(&outputs, &shown) {
        written[line.file_index].push(Interval::from_point(line.number));
    }
    let build_coverage = |(file_index, (shown, written)): (usize, (IntervalSet, Vec<Interval>))| FileCoverage {
        read: matcher.add_blank_gaps(file_index, &shown.intervals().iter().chain(&written).copied().collect()),
        written: written.into_iter().collect(),
        delegated: IntervalSet::default(),
        is_changed: changed_files.contains(&file_index),
    };
    shown.into_iter().zip(written).enumerate().map(build_coverage).collect()
}

/// The partly edited lines whose previous text was shown. Of several equal lines that one edit may have produced, it
/// produced the one that was not shown. If more than one was not, none counts.
fn list_known_edited_lines<'a>(outputs: &[&'a OutputMatches], shown: &[IntervalSet]) -> Vec<&'a EditedLine> {
    if outputs.iter().all(|matches| matches.edited_lines.is_empty()) {
        return Vec::new();
    }
    let stale_lines: HashSet<_> = outputs.iter().flat_map(|matches| &matches.stale_lines).collect();
    let mut known_lines = Vec::new();
    for matches in outputs {
        let mut alternatives = HashMap::<_, Vec<&EditedLine>>::default();
        for line in matches.edited_lines.iter().filter(|line| stale_lines.contains(&line.previous_text)) {
            if line.is_position_known {
                known_lines.push(line);
            } else if !shown[line.file_index].contains(line.number) {
                alternatives.entry(line.previous_text).or_default().push(line);
            }
        }
        known_lines.extend(alternatives.into_values().filter(|lines| lines.len() == 1).flatten());
    }
    known_lines
}

fn depends_on_uncertain_outputs(files: &[FileCoverage], outputs: &[&Output], matcher: &LineMatcher) -> bool {
    let certain_outputs = outputs.iter().copied().filter(|output| output.state.status != OutputStatus::Uncertain);
    files.iter().zip(collect_lines(certain_outputs, matcher)).any(|(file, certain)| file.read != certain.read)
}

fn has_uncounted_lines(output: &Output, files: &[FileCoverage]) -> bool {
    let shown = output.analysis.shown.iter().map(|shown| (shown.file_index, shown.lines));
    let written = output.analysis.written.iter();
    shown
        .chain(written.map(|write| (write.file_index, write.lines)))
        .any(|(file_index, lines)| IntervalSet::from_iter([lines]).subtract(&files[file_index].read).count() > 0)
}
