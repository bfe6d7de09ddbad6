//! The files of a directory tree, from a walk or from a listing file.

use std::io;
use std::path::Path;

use crate::limits;

#[derive(Debug, Default)]
pub struct Listing {
    /// Every entry that is not a directory, in no particular order.
    pub entries: Vec<Entry>,
    /// Directories that contain only skipped entries, or none.
    pub empty_directories: Vec<String>,
    /// Directories whose contents are unknown, each with the reason. Any of them prevents an all-clear.
    pub unlisted_directories: Vec<(String, UnlistedReason)>,
    /// Hidden entries, system files and links to directories.
    pub skipped_count: usize,
}

#[derive(Debug)]
pub struct Entry {
    /// Relative to the directory, with `/` between components.
    pub path: String,
    pub kind: EntryKind,
    pub(super) origin: EntryOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    File,
    /// A pipe, socket or device.
    Special,
    /// A link whose target does not exist.
    BrokenLink,
    /// A link whose target is outside the directory. The target is never accessed.
    ExternalLink,
}

#[derive(Debug)]
pub(super) enum EntryOrigin {
    /// `raw_path` is the path on disk, if that is not UTF-8.
    Disk {
        is_link: bool,
        raw_path: Option<Box<Path>>,
    },
    ListingFile {
        size: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum UnlistedReason {
    #[error("{0}")]
    Io(io::ErrorKind),
    #[error("deeper than the limit of {} levels: give it as the folder", limits::MAX_WALK_DEPTH)]
    TooDeep,
    #[error("the listing is not recursive: create it with --recursive")]
    NotRecursive,
}

impl Entry {
    pub(super) fn disk_path(&self) -> &Path {
        match &self.origin {
            EntryOrigin::Disk { raw_path: Some(raw_path), .. } => raw_path,
            _ => Path::new(&self.path),
        }
    }

    pub(super) fn is_link(&self) -> bool {
        matches!(self.origin, EntryOrigin::Disk { is_link: true, .. })
    }
}

/// Whether `name` is hidden, or is one that operating systems, tools and editors create among users' files.
pub(super) fn is_system_file(name: &str) -> bool {
    const SYSTEM_NAMES: [&str; 10] = [
        "node_modules",
        "__pycache__",
        "__MACOSX",
        "_temporary",
        "$RECYCLE.BIN",
        "#recycle",
        "Trash",
        "lost+found",
        "Thumbs.db",
        "desktop.ini",
    ];
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || SYSTEM_NAMES.iter().any(|system_name| name.eq_ignore_ascii_case(system_name))
}
