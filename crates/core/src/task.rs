//! The progress and cancellation flag that a running call shares with its caller.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct TaskState {
    cancelled: AtomicBool,
    files: AtomicU64,
    bytes: AtomicU64,
}

#[derive(Debug, thiserror::Error)]
#[error("The call was cancelled.")]
pub struct Cancelled;

impl TaskState {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Every loop whose length the input decides calls this.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) {
            return Err(Cancelled);
        }
        Ok(())
    }

    pub fn add_files(&self, count: usize) {
        self.files.fetch_add(count as u64, Relaxed);
    }

    pub fn add_bytes(&self, count: usize) {
        self.bytes.fetch_add(count as u64, Relaxed);
    }

    pub fn format_progress(&self) -> String {
        match (self.files.load(Relaxed), self.bytes.load(Relaxed) / 1_000_000) {
            (0, 0) => "working".into(),
            (0, megabytes) => format!("{megabytes} MB read"),
            (files, 0) => format!("{files} files listed"),
            (files, megabytes) => format!("{files} files listed, {megabytes} MB read"),
        }
    }
}
