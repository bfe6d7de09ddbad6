//! Compares the required lines of each file with the lines that were read.

use assurance_core::diff::FileChange;
use assurance_core::interval::{Interval, IntervalSet};

use super::evidence::Evidence;
use super::expected_diff::ExpectedDiff;
use super::files::{FileError, LoadedFile};
use crate::fs::OpenError;
use crate::tools::log_source::FileCoverage;

pub(super) struct FileStatus<'a> {
    pub path: &'a str,
    pub line_count: u64,
    pub required: IntervalSet,
    /// A subset of `required`.
    pub unread: IntervalSet,
    /// Of the required lines.
    pub written_count: u64,
    pub delegated_count: u64,
    /// Lines are unread, and the log shows text that the file no longer holds.
    pub is_changed: bool,
}

pub(super) struct UnreadableFile<'a> {
    pub path: &'a str,
    pub error: FileError,
}

/// Every expected file is in `files` or in `unreadable`.
pub(super) struct Assessment<'a> {
    pub files: Vec<FileStatus<'a>>,
    pub unreadable: Vec<UnreadableFile<'a>>,
    pub diff: Option<&'a ExpectedDiff>,
    pub evidence: Evidence<'a>,
}

impl<'a> Assessment<'a> {
    /// `paths`, `loaded_files`, the changes of `diff` and the files of `evidence` are in the same order.
    pub fn new(
        paths: &[&'a str],
        loaded_files: Vec<LoadedFile>,
        diff: Option<&'a ExpectedDiff>,
        evidence: Evidence<'a>,
    ) -> Self {
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for (index, (&path, file)) in paths.iter().zip(loaded_files).enumerate() {
            let change = diff.map(|expected| &expected.diff.changes[index]);
            match FileStatus::new(path, file, change, evidence.get_file(index)) {
                Ok(status) => files.push(status),
                Err(error) => unreadable.push(UnreadableFile { path, error }),
            }
        }
        Self { files, unreadable, diff, evidence }
    }

    /// Returns the files that show that the diff does not describe the directory.
    pub fn list_outdated_files(&self) -> Vec<&UnreadableFile<'a>> {
        let is_outdated =
            |error: &FileError| matches!(error, FileError::Outdated(_) | FileError::Open(OpenError::NotFound));
        self.unreadable.iter().filter(|file| self.diff.is_some() && is_outdated(&file.error)).collect()
    }

    /// With a log that shows nothing, or an outdated diff, no line is known to be unread.
    fn can_name_unread_lines(&self) -> bool {
        let is_log_unusable =
            self.evidence.as_log().is_some_and(|log| log.undetermined.iter().any(|reason| reason.has_no_evidence()));
        !is_log_unusable && self.list_outdated_files().is_empty()
    }

    /// Returns the paths that are not reported as missing: the found side of the set comparison.
    pub fn list_found_paths(&self) -> Vec<&'a str> {
        let mut paths: Vec<&str> = self.iter_found_files().map(|file| file.path).collect();
        paths.extend(self.unreadable.iter().map(|file| file.path));
        if let Evidence::Reported { unexpected_paths, .. } = &self.evidence {
            paths.extend(unexpected_paths);
        }
        paths
    }

    /// Returns how many of the expected files are neither missing nor fully read.
    pub fn count_incomplete_files(&self) -> u64 {
        (self.iter_found_files().filter(|file| !file.is_fully_read()).count() + self.unreadable.len()) as u64
    }

    pub fn list_partial_files(&self) -> Vec<&FileStatus<'a>> {
        if !self.can_name_unread_lines() {
            return Vec::new();
        }
        self.iter_found_files().filter(|file| !file.is_fully_read()).collect()
    }

    fn iter_found_files(&self) -> impl Iterator<Item = &FileStatus<'a>> {
        let can_be_missing = self.can_name_unread_lines();
        self.files.iter().filter(move |file| !(can_be_missing && file.is_missing()))
    }

    pub fn count_required_lines(&self) -> u64 {
        self.files.iter().map(|file| file.required.count()).sum()
    }

    pub fn count_read_lines(&self) -> u64 {
        self.count_required_lines() - self.files.iter().map(|file| file.unread.count()).sum::<u64>()
    }

    pub fn count_written_lines(&self) -> u64 {
        self.files.iter().map(|file| file.written_count).sum()
    }

    pub fn count_delegated_lines(&self) -> u64 {
        self.files.iter().map(|file| file.delegated_count).sum()
    }
}

impl<'a> FileStatus<'a> {
    fn new(
        path: &'a str,
        file: LoadedFile,
        change: Option<&FileChange>,
        coverage: &FileCoverage,
    ) -> Result<Self, FileError> {
        let contents = file?;
        let required = match change {
            Some(change) => change.get_required_lines(&contents.text)?,
            None => IntervalSet::from_iter([Interval::new(1, contents.line_count as i64)]),
        };
        let unread = required.subtract(&coverage.read);
        Ok(Self {
            path,
            line_count: contents.line_count,
            written_count: count_common_lines(&required, &coverage.written),
            delegated_count: count_common_lines(&required, &coverage.delegated),
            is_changed: coverage.is_changed && unread.count() > 0,
            required,
            unread,
        })
    }

    fn is_fully_read(&self) -> bool {
        self.unread.count() == 0
    }

    /// A changed file was read, even if none of its present lines was.
    fn is_missing(&self) -> bool {
        !self.is_changed && !self.is_fully_read() && self.unread == self.required
    }
}

fn count_common_lines(first: &IntervalSet, second: &IntervalSet) -> u64 {
    first.count() - first.subtract(second).count()
}
