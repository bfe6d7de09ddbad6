//! Unified diffs: which lines of which files a review must read.

mod exclusion;
mod file_change;
mod parser;

pub use exclusion::{ExcludedFile, ExclusionReason, is_lock_file};
pub use file_change::{FileChange, LineMismatch};
pub use parser::{Diff, DiffError, parse_diff};
