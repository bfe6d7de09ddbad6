//! Reads one log file in batches of whole records.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use assurance_core::task::{Cancelled, TaskState};
use assurance_core::transcript::{LogHeader, OutputAnalyzer, TranscriptReplay, is_json_document};

use crate::fs::{Directory, OpenError, OpenFile};
use crate::tools::Context;

/// For one line of a JSON Lines log, or for a whole JSON document. Records with images reach tens of megabytes.
const MAX_RECORD_BYTES: u64 = 128 << 20;
/// Bytes that are parsed at once.
const BATCH_BYTES: u64 = 1 << 20;
/// Bytes that are searched for the session's id and working directory. Codex's first record holds its system prompt.
const HEADER_BYTES: u64 = 256 << 10;

pub(super) struct Log {
    pub path: PathBuf,
    pub header: LogHeader,
    /// The length of the prefix that is read.
    pub byte_count: u64,
    file: OpenFile,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LogError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("has a record over the limit of {} MiB", MAX_RECORD_BYTES >> 20)]
    RecordTooLarge,
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<io::Error> for LogError {
    fn from(error: io::Error) -> Self {
        Self::Open(error.into())
    }
}

impl Log {
    pub fn open(path: &Path, directory: &Directory, context: &Context) -> Result<Self, OpenError> {
        let file = context.access.open_log(directory, &path.to_string_lossy())?;
        let mut head = Vec::new();
        let reader = file.reader(context.task);
        let byte_count = reader.size();
        reader.take(HEADER_BYTES).read_to_end(&mut head)?;
        Ok(Self { path: path.to_owned(), header: LogHeader::from_head(&head), byte_count, file })
    }

    /// A log only grows, so it is no error if it changes during the read.
    pub fn feed_replay(
        &self,
        replay: &mut TranscriptReplay<impl OutputAnalyzer>,
        task: &TaskState,
    ) -> Result<(), LogError> {
        let mut reader = BufReader::new(self.file.reader(task).take(self.byte_count));
        let mut batch = Vec::with_capacity(self.byte_count.min(BATCH_BYTES * 2) as usize);
        if is_json_document(reader.fill_buf()?) {
            if self.byte_count > MAX_RECORD_BYTES {
                return Err(LogError::RecordTooLarge);
            }
            reader.read_to_end(&mut batch)?;
            return Ok(replay.feed_document(&batch)?);
        }
        while reader.by_ref().take(BATCH_BYTES).read_to_end(&mut batch)? > 0 {
            if reader.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', &mut batch)? as u64 == MAX_RECORD_BYTES {
                return Err(LogError::RecordTooLarge);
            }
            replay.feed_lines(&batch)?;
            batch.clear();
        }
        Ok(())
    }
}
