//! Reads the files of git that affect glob expansion.

use std::io::Read;

use assurance_core::task::TaskState;

use crate::fs::{OpenError, OpenFile};

/// Why a `.gitignore` or a git index could not be used.
#[derive(Debug, thiserror::Error)]
pub enum GitFileError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("is over the limit of {} MiB", max_bytes >> 20)]
    TooLarge { max_bytes: u64 },
    #[error("has rules that are too complex to compile")]
    RulesTooComplex,
    #[error("is corrupt or has an unknown format")]
    InvalidFormat,
}

pub(super) fn read_git_file(file: &OpenFile, max_bytes: u64, task: &TaskState) -> Result<Vec<u8>, GitFileError> {
    let mut reader = file.reader(task);
    if reader.size() > max_bytes {
        return Err(GitFileError::TooLarge { max_bytes });
    }
    let mut bytes = Vec::with_capacity(reader.size() as usize);
    reader.read_to_end(&mut bytes).map_err(OpenError::from)?;
    file.check_unchanged()?;
    Ok(bytes)
}
