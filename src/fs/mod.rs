//! The only code that opens files. It never opens one for writing, and for the server it never
//! leaves the directory that a call names.

mod boundary;
mod file;
mod filter;
mod glob;
mod inventory;
mod listing;
mod listing_file;
pub mod logs;
mod roots;
mod walk;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;

pub use file::OpenFile;
pub use inventory::{FileInventory, FileSize, WalkError};
pub use listing::{Entry, EntryKind, Listing, UnlistedReason};
pub use listing_file::{ListingFile, ListingFileError};
pub use roots::{Access, DirectoryError, GrantError, Roots};

use crate::limits;

/// An open directory: the boundary of one call.
#[derive(Clone)]
pub struct Directory {
    dir: Arc<Dir>,
    /// Canonical: absolute and without links.
    path: PathBuf,
    /// Other absolute paths of this directory that the user gave, which contain links.
    aliases: Vec<PathBuf>,
    /// False at the command line, where an argument may name any file.
    is_confined: bool,
    /// Whether a component of `path` below the root is hidden.
    is_hidden: bool,
    /// The granted root that this directory was opened from. `None` for a root, and at the command line.
    root: Option<Arc<Directory>>,
}

/// Why a path was not opened. Nothing in it depends on what exists outside the boundary.
#[derive(Clone, Debug, thiserror::Error)]
pub enum OpenError {
    #[error("does not exist")]
    NotFound,
    #[error("is outside the folder, or is a link that leaves it")]
    Outside,
    #[error("is hidden (a part of its path starts with a dot), and hidden files are never shown")]
    Hidden,
    #[error("is not a regular file")]
    NotAFile,
    #[error("is not a folder")]
    NotADirectory,
    #[error("is a loop of links")]
    LinkLoop,
    #[error("is a pipe of more than {} MiB, which is the limit: save it to a file first", limits::MAX_PIPE_BYTES >> 20)]
    PipeTooLong,
    #[error("changed while it was read: try again once it is written")]
    Changed,
    #[error("could not be read ({0})")]
    Io(io::ErrorKind),
}

impl From<io::Error> for OpenError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::NotFound,
            kind => Self::Io(kind),
        }
    }
}

impl Directory {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The last component of the path, for summaries.
    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or(self.path.as_os_str());
        name.to_string_lossy().into_owned()
    }

    /// Every known absolute path of this directory, the canonical one first.
    pub fn list_absolute_paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.path).chain(&self.aliases).map(PathBuf::as_path)
    }
}

fn has_hidden_component(path: &Path) -> bool {
    path.iter().any(|component| component.as_encoded_bytes().starts_with(b"."))
}

/// Clients start servers without a shell, so `~` arrives unexpanded.
fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
