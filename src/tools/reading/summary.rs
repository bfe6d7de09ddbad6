//! The sentences and clauses that the reading check adds to a set report.

use assurance_core::text::{format_count, format_sample};

use super::expected_diff::ExpectedDiff;
use super::file_status::{Assessment, FileStatus, UnreadableFile};
use super::files::FileError;
use crate::fs::OpenError;
use crate::tools::OutputMode;
use crate::tools::log_source::LogCoverage;
use crate::tools::set_report::SetReport;

/// Returns the default `scope` and the `where` of the result.
pub(super) fn get_labels(assessment: &Assessment) -> (&'static str, &'static str) {
    let scope = if assessment.diff.is_some() { "changed files reviewed" } else { "files read in full" };
    let location = if assessment.evidence.as_log().is_some() { "the log" } else { "the reads" };
    (scope, location)
}

pub(super) fn extend_report(report: &mut SetReport, assessment: &Assessment, output_mode: OutputMode) {
    report.incomplete_count = assessment.count_incomplete_files();
    if let Some(diff) = assessment.diff {
        // This is more specific than the set report's sentence for an empty set.
        report.undetermined = Vec::from_iter(describe_diff_problem(diff, assessment, output_mode));
    }
    report.clauses.extend(describe_partial_files(assessment));
    if assessment.list_outdated_files().is_empty() {
        report.clauses.extend(describe_unreadable_files(&assessment.unreadable, output_mode));
    }
    report.clauses.push(describe_line_counts(assessment));
    if let Some(expected) = assessment.diff {
        let excluded = &expected.diff.excluded;
        report.clauses.extend(format_clause("excluded", excluded, |file| format!("{} ({})", file.path, file.reason)));
    }
    if let Some(log) = assessment.evidence.as_log() {
        report.undetermined.extend(log.undetermined.iter().map(ToString::to_string));
        report.clauses.extend(describe_log(log, output_mode));
    }
}

fn describe_diff_problem(expected: &ExpectedDiff, assessment: &Assessment, output_mode: OutputMode) -> Option<String> {
    let ExpectedDiff { name, diff, parse_error } = expected;
    if let Some(error) = parse_error {
        return Some(format!("The diff in {name} {error}."));
    }
    if diff.changes.is_empty() && diff.excluded.is_empty() {
        return Some(format!("The diff in {name} is empty, so nothing was checked. Check its base commit."));
    }
    if diff.changes.is_empty() {
        return Some(format!("Every file of the diff in {name} is excluded, so nothing was checked."));
    }
    let mismatches =
        format_clause("does not match the files", &assessment.list_outdated_files(), |file| describe_error(file))?;
    let folder = output_mode.format_parameter("folder");
    Some(format!(
        "The diff in {name} {mismatches}. Create it again, and set {folder} to the directory that its paths start from."
    ))
}

fn describe_partial_files(assessment: &Assessment) -> impl Iterator<Item = String> {
    let (changed, unchanged): (Vec<&FileStatus>, Vec<_>) =
        assessment.list_partial_files().into_iter().partition(|file| file.is_changed);
    let clauses = [("read in part", unchanged), ("changed since read", changed)]
        .map(|(label, files)| format_clause(label, &files, |file| describe_unread_lines(file)));
    clauses.into_iter().flatten()
}

/// `a.rs (unread: 21-80)`
fn describe_unread_lines(file: &FileStatus) -> String {
    let ranges = file.unread.intervals();
    let formatted_ranges = ranges.iter().map(|range| format!("{}-{}", range.first, range.last));
    format!("{} (unread: {})", file.path, format_sample(formatted_ranges, ranges.len() as u64))
}

fn describe_unreadable_files(files: &[UnreadableFile], output_mode: OutputMode) -> Vec<String> {
    let mut clauses = Vec::from_iter(format_clause("could not be checked", files, describe_error));
    if files.iter().any(|file| file.path.contains('*') || matches!(file.error, FileError::Open(OpenError::NotAFile))) {
        clauses.push(format!("a directory or a glob belongs in {}", output_mode.format_parameter("expected_glob")));
    }
    clauses
}

fn describe_error(file: &UnreadableFile) -> String {
    format!("{} {}", file.path, file.error)
}

/// `30 of 40 changed lines, according to the log, 20 read by sub-agents`
fn describe_line_counts(assessment: &Assessment) -> String {
    let noun = if assessment.diff.is_some() { "changed line" } else { "line" };
    let required_lines = format_count(assessment.count_required_lines(), noun);
    let basis = if assessment.evidence.as_log().is_some() { "according to the log" } else { "as reported" };
    let mut clause = format!("{} of {required_lines}, {basis}", assessment.count_read_lines());
    for (count, label) in [
        (assessment.count_written_lines(), "written by the agent"),
        (assessment.count_delegated_lines(), "read by sub-agents"),
    ] {
        if count > 0 {
            clause += &format!(", {count} {label}");
        }
    }
    clause
}

fn describe_log(log: &LogCoverage, output_mode: OutputMode) -> Vec<String> {
    let mut clauses = Vec::new();
    if log.compacted_output_count > 0 {
        let argument = output_mode.format_argument("count_compacted", true);
        let reads = format_count(log.compacted_output_count, "read");
        clauses.push(format!("{reads} removed by compaction and not counted ({argument} counts them)"));
    }
    if log.unknown_record_count > 0 && log.understood_record_count > 0 {
        clauses.push(format!("{} of the log not understood", format_count(log.unknown_record_count, "record")));
    }
    clauses
}

/// `label: a, b, c and 4 more`, or `None` without items.
fn format_clause<Item>(label: &str, items: &[Item], describe: impl Fn(&Item) -> String) -> Option<String> {
    if items.is_empty() {
        return None;
    }
    Some(format!("{label}: {}", format_sample(items.iter().map(describe), items.len() as u64)))
}
