//! Which lines were read, according to the caller or to a client's log.

use assurance_core::keys::{KeySet, trim_key};
use assurance_core::line_ranges::parse_read;

use super::Input;
use super::files::LoadedFile;
use crate::fs::Directory;
use crate::tools::log_source::{FileCoverage, LogCoverage, LogOptions, match_log};
use crate::tools::{Context, ToolError};

pub(super) enum EvidenceSource<'a> {
    Reported(&'a [String]),
    Log(LogOptions<'a>),
}

pub(super) enum Evidence<'a> {
    Reported {
        /// For each expected file. Its ranges may extend past the end of the file.
        files: Vec<FileCoverage>,
        /// Reads of files that are not expected.
        unexpected_paths: Vec<&'a str>,
    },
    Log(LogCoverage),
}

impl<'a> EvidenceSource<'a> {
    pub fn from_input(input: &'a Input) -> Result<Self, ToolError> {
        let Some(log) = &input.log else { return Self::from_reads(input) };
        // Models fill the lists that they do not use with [].
        if input.reads.as_ref().is_some_and(|reads| !reads.is_empty()) {
            return Err(ToolError::conflicting_arguments("reads", "log"));
        }
        // A review may be delegated and outlast a compaction. Otherwise the question is what is in the context now.
        let is_review = input.expected_diff.is_some();
        Ok(Self::Log(LogOptions {
            log,
            count_compacted: input.count_compacted.unwrap_or(is_review),
            count_subagents: input.count_subagents.unwrap_or(is_review),
        }))
    }

    fn from_reads(input: &'a Input) -> Result<Self, ToolError> {
        let reads = input.reads.as_ref().ok_or_else(|| ToolError::missing_argument(&["reads", "log"]))?;
        for (parameter, value) in
            [("count_compacted", input.count_compacted), ("count_subagents", input.count_subagents)]
        {
            if value == Some(true) {
                return Err(ToolError::dependent_argument(parameter, "log"));
            }
        }
        Ok(Self::Reported(reads))
    }

    pub fn is_log(&self) -> bool {
        matches!(self, Self::Log(_))
    }

    /// `files` has one entry for each of `paths`.
    pub fn load(
        &self,
        directory: &Directory,
        paths: &KeySet,
        files: &[LoadedFile],
        context: &Context,
    ) -> Result<Evidence<'a>, ToolError> {
        match self {
            Self::Reported(reads) => parse_reads(reads, paths),
            Self::Log(options) => {
                let texts: Vec<&str> = files.iter().map(|file| file.as_ref().map_or("", |file| &file.text)).collect();
                Ok(Evidence::Log(match_log(options, directory, paths, &texts, context)?))
            }
        }
    }
}

impl Evidence<'_> {
    pub fn get_file(&self, file_index: usize) -> &FileCoverage {
        match self {
            Self::Reported { files, .. } | Self::Log(LogCoverage { files, .. }) => &files[file_index],
        }
    }

    pub fn as_log(&self) -> Option<&LogCoverage> {
        match self {
            Self::Reported { .. } => None,
            Self::Log(log) => Some(log),
        }
    }
}

fn parse_reads<'a>(reads: &'a [String], paths: &KeySet) -> Result<Evidence<'a>, ToolError> {
    let mut ranges_by_file = vec![Vec::new(); paths.keys().len()];
    let mut unexpected_paths = Vec::new();
    for text in reads.iter().filter(|text| trim_key(text).is_some()) {
        let read = parse_read(text, |path| paths.position(path).is_some())
            .map_err(|error| ToolError::unusable_argument("reads", error))?;
        match paths.position(read.path) {
            Some(file_index) => ranges_by_file[file_index].extend(read.line_ranges),
            None => unexpected_paths.push(read.path),
        }
    }
    let to_coverage = |ranges: Vec<_>| FileCoverage { read: ranges.into_iter().collect(), ..FileCoverage::default() };
    Ok(Evidence::Reported { files: ranges_by_file.into_iter().map(to_coverage).collect(), unexpected_paths })
}
