//! A file that lists paths in place of a walk, so that a check can cover an object store without a connection.

mod parse;
mod tree;

use std::io::{self, BufReader};

use assurance_core::task::TaskState;
use assurance_core::text::truncate_text;
use assurance_formats::TableError;
use assurance_formats::open_text;
use assurance_formats::source::Source;

use super::listing::EntryOrigin;
use super::{Directory, Entry, FileInventory, FileSize, Listing, OpenError, OpenFile, WalkError};
use crate::limits;

/// Bytes in a listing file, before and after decompression.
const MAX_LISTING_BYTES: u64 = 2 << 30;
/// Bytes in one line. An object's key has at most 1,024.
const MAX_LINE_BYTES: u64 = 64 << 10;
const READ_BUFFER_BYTES: usize = 256 << 10;

/// One path on each line, or the output of `aws s3 ls --recursive`, `gsutil ls -l` or `rclone lsjson`.
pub struct ListingFile {
    file: OpenFile,
    name: String,
}

/// Each message continues "The listing file".
#[derive(Debug, thiserror::Error)]
pub enum ListingFileError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Read(#[from] TableError),
    #[error("lists no files")]
    Empty,
    #[error("is larger than {} GiB, which is the limit. List one prefix at a time", MAX_LISTING_BYTES >> 30)]
    TooManyBytes,
    #[error("has more than {} entries, which is the limit. List one prefix at a time", limits::MAX_WALK_ENTRIES)]
    TooManyEntries,
    #[error("has more than {} KiB in line {line_number}, which is the limit", MAX_LINE_BYTES >> 10)]
    LineTooLong { line_number: u64 },
    #[error("is not UTF-8 text in line {line_number}")]
    InvalidText { line_number: u64 },
    #[error("is {format} output, but line {line_number} is not: {:?}", truncate_text(.line))]
    UnexpectedLine { format: &'static str, line_number: u64, line: String },
    #[error(
        "has columns of an unknown format in line {line_number}: {:?}. Give one path on each line, or the output of \
         `aws s3 ls --recursive`, `gsutil ls -l` or `rclone lsjson --recursive`",
        truncate_text(.line)
    )]
    UnknownFormat { line_number: u64, line: String },
    #[error("is JSON, but not the whole output of `rclone lsjson --recursive` ({})", truncate_text(&.0.to_string()))]
    InvalidJson(#[from] serde_json::Error),
}

impl From<io::Error> for ListingFileError {
    fn from(error: io::Error) -> Self {
        Self::Read(error.into())
    }
}

impl ListingFile {
    /// # Errors
    /// As [`Directory::open`].
    pub fn open(directory: &Directory, path: &str) -> Result<Self, OpenError> {
        Ok(Self { file: directory.open(path)?, name: path.into() })
    }

    fn read_listing(&self, task: &TaskState) -> Result<Listing, ListingFileError> {
        if self.file.size() > MAX_LISTING_BYTES {
            return Err(ListingFileError::TooManyBytes);
        }
        let text = BufReader::with_capacity(READ_BUFFER_BYTES, open_text(self.file.reader(task), &self.name, None)?);
        let records = parse::parse_records(text)?;
        self.file.check_unchanged()?;
        if records.is_empty() {
            return Err(ListingFileError::Empty);
        }
        task.add_files(records.len());
        Ok(tree::build_listing(records))
    }
}

impl FileInventory for ListingFile {
    fn list_files(&self, task: &TaskState) -> Result<Listing, WalkError> {
        Ok(self.read_listing(task)?)
    }

    fn get_file_sizes(&self, entries: &[&Entry], _: &TaskState) -> Vec<FileSize> {
        let sizes = entries.iter().map(|entry| match entry.origin {
            EntryOrigin::ListingFile { size: Some(bytes) } => FileSize::Bytes(bytes),
            _ => FileSize::Unknown,
        });
        sizes.collect()
    }

    fn get_directory(&self) -> Option<&Directory> {
        None
    }
}
