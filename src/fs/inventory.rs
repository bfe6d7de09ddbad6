//! Where a directory check gets its file names and sizes.

use assurance_core::task::{Cancelled, TaskState};
use rayon::prelude::*;

use super::listing_file::ListingFileError;
use super::{Directory, Entry, Listing};
use crate::limits;

/// Files whose sizes are read through one open handle of their parent directory.
const SIZE_BATCH_LENGTH: usize = 512;

/// A source of paths and sizes: a [`Directory`] or a [`super::ListingFile`].
pub trait FileInventory: Sync {
    /// # Errors
    /// Fails if the listing would be partial, except for the directories that it reports as unlisted.
    fn list_files(&self, task: &TaskState) -> Result<Listing, WalkError>;

    /// The size of each of `entries`, which come from [`FileInventory::list_files`].
    fn get_file_sizes(&self, entries: &[&Entry], task: &TaskState) -> Vec<FileSize>;

    /// The directory from which entries can be opened. `None` if only names and sizes are available.
    fn get_directory(&self) -> Option<&Directory>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileSize {
    Bytes(u64),
    /// The listing file gives no size.
    Unknown,
    /// The entry is not a regular file, or was deleted after it was listed.
    Unavailable,
}

/// Why there is no listing at all.
#[derive(Debug, thiserror::Error)]
pub enum WalkError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(
        "The folder holds more than {0} files and folders, which is the limit. Check its subfolders one at a time."
    )]
    TooManyEntries(usize),
    #[error("The listing file {0}.")]
    ListingFile(#[from] ListingFileError),
}

impl FileInventory for Directory {
    fn list_files(&self, task: &TaskState) -> Result<Listing, WalkError> {
        self.walk(limits::MAX_WALK_ENTRIES, task)
    }

    /// Costs a system call for each file, which a caller that opens the file does not need.
    fn get_file_sizes(&self, entries: &[&Entry], task: &TaskState) -> Vec<FileSize> {
        let batches = entries.par_chunks(SIZE_BATCH_LENGTH).filter(|_| task.check_cancelled().is_ok());
        let sibling_groups = batches.flat_map_iter(|batch| batch.chunk_by(|first, second| are_siblings(first, second)));
        let mut sizes: Vec<FileSize> =
            sibling_groups.flat_map_iter(|siblings| self.read_sibling_sizes(siblings)).collect();
        sizes.resize(entries.len(), FileSize::Unavailable);
        sizes
    }

    fn get_directory(&self) -> Option<&Directory> {
        Some(self)
    }
}

fn are_siblings(first: &Entry, second: &Entry) -> bool {
    get_parent_path(&first.path) == get_parent_path(&second.path)
}

/// The part of `path` before its last `/`, or the empty string.
pub(super) fn get_parent_path(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Directory {
    fn read_sibling_sizes(&self, siblings: &[&Entry]) -> impl Iterator<Item = FileSize> {
        let parent_path = std::path::Path::new(".").join(siblings[0].disk_path().parent().unwrap_or("".as_ref()));
        let parent = self.dir.open_dir(parent_path).ok();
        siblings.iter().map(move |entry| match self.read_metadata(entry, parent.as_ref()) {
            Some(metadata) if metadata.is_file() => FileSize::Bytes(metadata.len()),
            _ => FileSize::Unavailable,
        })
    }

    fn read_metadata(&self, entry: &Entry, parent: Option<&cap_std::fs::Dir>) -> Option<cap_std::fs::Metadata> {
        if entry.is_link() {
            let (_, metadata) = self.resolve_path(entry.disk_path()).ok()?.leaf?;
            return Some(metadata);
        }
        parent?.symlink_metadata(entry.disk_path().file_name()?).ok()
    }
}
