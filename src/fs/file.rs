//! Opens one file for reading, and detects changes to it during the read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assurance_core::task::TaskState;
use assurance_formats::source::{Reader, Source};
use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

use super::boundary::try_unicode_forms;
use super::{Directory, Entry, OpenError, expand_home, has_hidden_component};
use crate::limits;

pub struct OpenFile {
    storage: Storage,
    /// Whether a result over MCP must not quote the file's contents.
    is_hidden: bool,
    /// The directory and path by which an argument named the file.
    origin: Option<(Directory, PathBuf)>,
}

enum Storage {
    Disk { file: File, fingerprint: FileFingerprint },
    Pipe(Vec<u8>),
}

#[derive(PartialEq)]
struct FileFingerprint {
    size: u64,
    modified: Option<SystemTime>,
    /// Device and inode, on Unix.
    identity: Option<(u64, u64)>,
    /// The inode's change time, on Unix. Unlike `modified`, a program cannot set it back, and it also changes when
    /// the file is renamed, replaced or deleted.
    changed: Option<(i64, i64)>,
}

impl Directory {
    /// Opens a file whose contents may appear in a result.
    ///
    /// # Errors
    /// As [`Directory::open_allowing_hidden`], or [`OpenError::Hidden`].
    pub fn open(&self, name: &str) -> Result<OpenFile, OpenError> {
        let file = self.open_allowing_hidden(name)?;
        if file.is_hidden {
            return Err(OpenError::Hidden);
        }
        Ok(file)
    }

    /// Opens a file that may be hidden, for a caller that returns none of its contents.
    ///
    /// # Errors
    /// Fails if `name` is not a readable regular file inside the boundary.
    pub fn open_allowing_hidden(&self, name: &str) -> Result<OpenFile, OpenError> {
        if name == "-" && !self.is_confined {
            return OpenFile::from_pipe(io::stdin());
        }
        let path = expand_home(Path::new(name));
        Ok(OpenFile { origin: Some((self.clone(), path.clone())), ..self.open_path(&path)? })
    }

    /// Opens a file that a walk found. It may be hidden: see [`OpenFile::is_hidden`].
    ///
    /// # Errors
    /// Fails if the entry is no longer a readable regular file inside the boundary.
    pub fn open_entry(&self, entry: &Entry) -> Result<OpenFile, OpenError> {
        if entry.is_link() {
            return self.open_inside(entry.disk_path());
        }
        self.open_in(&self.dir, entry.disk_path(), entry.disk_path())
    }

    fn open_path(&self, path: &Path) -> Result<OpenFile, OpenError> {
        if self.is_confined {
            return self.open_inside(path);
        }
        try_unicode_forms(path.as_os_str(), |path| open_unconfined(&self.path.join(path)))
    }

    fn open_inside(&self, path: &Path) -> Result<OpenFile, OpenError> {
        let resolved = self.resolve_path(path)?;
        match &resolved.leaf {
            Some((name, metadata)) if metadata.is_file() => {
                self.open_in(&resolved.dir, name.as_ref(), &resolved.relative)
            }
            _ => Err(OpenError::NotAFile),
        }
    }

    pub(super) fn open_in(&self, dir: &Dir, name: &Path, relative_path: &Path) -> Result<OpenFile, OpenError> {
        // Non-blocking, because the file may have been replaced by a FIFO since its type was read.
        let mut options = OpenOptions::new();
        options.read(true).nonblock(true).follow(FollowSymlinks::No);
        let file = dir.open_with(name, &options)?.into_std();
        OpenFile::from_disk(file, self.is_confined && (self.is_hidden || has_hidden_component(relative_path)))
    }
}

/// The command line accepts a pipe, such as `<(git diff --name-only)`.
fn open_unconfined(path: &Path) -> Result<OpenFile, OpenError> {
    let file = File::open(path)?;
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&file.metadata()?.file_type()) {
        return OpenFile::from_pipe(file);
    }
    OpenFile::from_disk(file, false)
}

impl OpenFile {
    fn from_disk(file: File, is_hidden: bool) -> Result<Self, OpenError> {
        let fingerprint = FileFingerprint::from_file(&file)?;
        Ok(Self { storage: Storage::Disk { file, fingerprint }, is_hidden, origin: None })
    }

    fn from_pipe(pipe: impl Read) -> Result<Self, OpenError> {
        let mut bytes = Vec::new();
        if pipe.take(limits::MAX_PIPE_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::MAX_PIPE_BYTES {
            return Err(OpenError::PipeTooLong);
        }
        Ok(Self { storage: Storage::Pipe(bytes), is_hidden: false, origin: None })
    }

    /// Reads up to the size that the file had when it was opened.
    pub fn reader<'a>(&'a self, task: &'a TaskState) -> Reader<'a> {
        Reader::new(self, task)
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// Call this after reading: bytes from a file that has changed since prove nothing about it.
    ///
    /// # Errors
    /// Fails if the file was written, renamed or deleted, or if its path now leads to another file.
    pub fn check_unchanged(&self) -> Result<(), OpenError> {
        let Storage::Disk { file, fingerprint } = &self.storage else { return Ok(()) };
        if FileFingerprint::from_file(file)? != *fingerprint || !self.is_at_original_path() {
            return Err(OpenError::Changed);
        }
        Ok(())
    }

    /// A link or parent directory can be replaced without any change to the file itself.
    fn is_at_original_path(&self) -> bool {
        let Some((directory, path)) = &self.origin else { return true };
        directory.is_at_original_path() && directory.open_path(path).is_ok_and(|current| current.is_same_file(self))
    }

    /// Whether two paths led to one file. Where the system has no inodes, equal sizes and times count as that.
    pub fn is_same_file(&self, other: &Self) -> bool {
        match (&self.storage, &other.storage) {
            (Storage::Disk { fingerprint: first, .. }, Storage::Disk { fingerprint: second, .. }) => first == second,
            _ => false,
        }
    }
}

impl Source for OpenFile {
    fn size(&self) -> u64 {
        match &self.storage {
            Storage::Disk { fingerprint, .. } => fingerprint.size,
            Storage::Pipe(bytes) => bytes.len() as u64,
        }
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let length = self.size().saturating_sub(offset).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..length];
        match &self.storage {
            _ if buffer.is_empty() => Ok(0),
            Storage::Pipe(bytes) => bytes.as_slice().read_at(buffer, offset),
            #[cfg(unix)]
            Storage::Disk { file, .. } => std::os::unix::fs::FileExt::read_at(file, buffer, offset),
            #[cfg(windows)]
            Storage::Disk { file, .. } => std::os::windows::fs::FileExt::seek_read(file, buffer, offset),
        }
    }
}

impl FileFingerprint {
    fn from_file(file: &File) -> Result<Self, OpenError> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(OpenError::NotAFile);
        }
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            (Some((metadata.dev(), metadata.ino())), Some((metadata.ctime(), metadata.ctime_nsec())))
        };
        #[cfg(not(unix))]
        let (identity, changed) = (None, None);
        Ok(Self { size: metadata.len(), modified: metadata.modified().ok(), identity, changed })
    }
}
