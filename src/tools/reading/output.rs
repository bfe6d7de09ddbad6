//! The result of the reading check.

use assurance_core::diff::ExcludedFile;
use assurance_core::interval::{Interval, IntervalSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::file_status::{Assessment, FileStatus, UnreadableFile};
use crate::tools::pagination::{Page, Paginated};
use crate::tools::set_report::{SetOutput, SetReport};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    pub set: SetOutput,
    pub lines_read: u64,
    pub lines_required: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_written: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_delegated: Option<u64>,
    pub partial: Vec<FileEntry>,
    pub partial_count: usize,
    pub changed: Vec<String>,
    pub changed_count: usize,
    pub unreadable: Vec<UnreadableEntry>,
    pub unreadable_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Vec<ExcludedEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<FileEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files_count: Option<usize>,
    pub evidence: EvidenceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records_understood: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records_not_understood: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
    // The list of files, or the diff, is valid and requires no file. A Stop hook then has nothing to report.
    #[serde(skip)]
    pub has_nothing_to_read: bool,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    Reported,
    Log,
}

#[derive(Serialize, JsonSchema)]
pub struct FileEntry {
    pub key: String,
    pub lines: u64,
    pub unread: Vec<LineRange>,
    pub unread_count: usize,
    #[serde(skip)]
    pub required: IntervalSet,
}

#[derive(Serialize, JsonSchema)]
pub struct LineRange {
    pub from: i64,
    pub to: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct UnreadableEntry {
    pub key: String,
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ExcludedEntry {
    pub key: String,
    pub reason: String,
}

impl Output {
    pub(super) fn new(
        report: &SetReport,
        assessment: &Assessment,
        lists_files: bool,
        has_nothing_to_read: bool,
        page: &mut Page,
    ) -> Self {
        let partial_files = assessment.list_partial_files();
        let changed_files: Vec<_> = partial_files.iter().filter(|file| file.is_changed).collect();
        let excluded_files = assessment.diff.map(|expected| &expected.diff.excluded);
        let listed_files = lists_files.then_some(&assessment.files);
        let log = assessment.evidence.as_log();
        Self {
            set: report.to_output(page),
            lines_read: assessment.count_read_lines(),
            lines_required: assessment.count_required_lines(),
            lines_written: log.map(|_| assessment.count_written_lines()),
            lines_delegated: log.map(|_| assessment.count_delegated_lines()),
            partial: page.select_nested(&partial_files, |page, file| FileEntry::new(page, file)),
            partial_count: partial_files.len(),
            changed: page.select(&changed_files, |file| file.path.to_owned()),
            changed_count: changed_files.len(),
            unreadable: page.select(&assessment.unreadable, UnreadableEntry::new),
            unreadable_count: assessment.unreadable.len(),
            excluded: excluded_files.map(|files| page.select(files, ExcludedEntry::new)),
            excluded_count: excluded_files.map(Vec::len),
            files: listed_files.map(|files| page.select_nested(files, FileEntry::new)),
            files_count: listed_files.map(Vec::len),
            evidence: if log.is_some() { EvidenceKind::Log } else { EvidenceKind::Reported },
            records_understood: log.map(|log| log.understood_record_count),
            records_not_understood: log.map(|log| log.unknown_record_count),
            more: None,
            has_nothing_to_read,
        }
    }
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl FileEntry {
    fn new(page: &mut Page, file: &FileStatus) -> Self {
        let ranges = file.unread.intervals();
        Self {
            key: file.path.to_owned(),
            lines: file.line_count,
            unread: page.select_inner(ranges, |&Interval { first, last }| LineRange { from: first, to: last }),
            unread_count: ranges.len(),
            required: file.required.clone(),
        }
    }
}

impl UnreadableEntry {
    fn new(file: &UnreadableFile) -> Self {
        Self { key: file.path.to_owned(), why: file.error.to_string() }
    }
}

impl ExcludedEntry {
    fn new(file: &ExcludedFile) -> Self {
        Self { key: file.path.clone(), reason: file.reason.to_string() }
    }
}
