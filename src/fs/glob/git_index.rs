//! Which files git tracks.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use assurance_core::task::TaskState;

use super::git_file::{GitFileError, read_git_file};
use super::index_format::{GitIndex, decode_index};
use crate::fs::{Directory, OpenError};

/// An index takes about 100 bytes for each file.
const MAX_INDEX_BYTES: u64 = 256 << 20;
/// The limit for a `.git` file, which holds one path.
const MAX_GIT_LINK_BYTES: u64 = 1 << 20;

/// Paths from the top of a work tree, with `/` between components.
type PathSet = BTreeSet<Vec<u8>>;
type LoadedIndex = Result<Arc<PathSet>, Arc<GitFileError>>;

/// Looks up paths in the index of the nearest enclosing repository, which is read on first use.
pub(super) struct TrackedFiles<'a> {
    directory: &'a Directory,
    task: &'a TaskState,
    /// By absolute path. `None` for a directory that is not the top of a work tree.
    work_trees: Mutex<HashMap<PathBuf, Option<LoadedIndex>>>,
}

impl<'a> TrackedFiles<'a> {
    pub fn new(directory: &'a Directory, task: &'a TaskState) -> Self {
        Self { directory, task, work_trees: Mutex::default() }
    }

    /// Returns whether git tracks the file at `path`, or a file below it. `path` is relative to the directory.
    pub fn contains(&self, path: &Path) -> Result<bool, Arc<GitFileError>> {
        let path = self.directory.path().join(path);
        for work_tree in path.ancestors().skip(1) {
            let Some(index) = self.get_index(work_tree) else { continue };
            let components = path.iter().skip(work_tree.iter().count()).map(|name| name.as_encoded_bytes());
            let index_path = components.collect::<Vec<_>>().join(&b'/');
            return Ok(has_entry_at_or_below(&*index?, &index_path));
        }
        Ok(false)
    }

    fn get_index(&self, work_tree: &Path) -> Option<LoadedIndex> {
        let mut work_trees = self.work_trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = work_trees.get(work_tree) {
            return index.clone();
        }
        let index = self.load_index(work_tree).map_err(Arc::new).transpose();
        work_trees.insert(work_tree.to_owned(), index.clone());
        index
    }

    fn load_index(&self, work_tree: &Path) -> Result<Option<Arc<PathSet>>, GitFileError> {
        let Some(git_directory) = self.find_git_directory(work_tree)? else { return Ok(None) };
        let mut index = match self.read_index(&git_directory.join("index")) {
            // A repository has no index until a file is added.
            Err(GitFileError::Open(OpenError::NotFound)) => return Ok(Some(Arc::default())),
            index => index?,
        };
        // Files that left a split index stay in the shared one until git rewrites it. That only adds expected files.
        if let Some(name) = index.shared_index_name {
            index.paths.extend(self.read_index(&git_directory.join(name))?.paths);
        }
        Ok(Some(Arc::new(BTreeSet::from_iter(index.paths))))
    }

    /// In a submodule or a linked work tree, `.git` is a file that holds the path of the git directory.
    fn find_git_directory(&self, work_tree: &Path) -> Result<Option<PathBuf>, GitFileError> {
        let path = work_tree.join(".git");
        match self.read_file(&path, MAX_GIT_LINK_BYTES) {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes);
                let target = text.strip_prefix("gitdir: ").ok_or(GitFileError::InvalidFormat)?;
                Ok(Some(work_tree.join(target.trim_end())))
            }
            Err(GitFileError::Open(OpenError::NotAFile)) => Ok(Some(path)),
            Err(GitFileError::Open(OpenError::NotFound)) => Ok(None),
            Err(GitFileError::Open(_)) if !work_tree.starts_with(self.directory.path()) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn read_index(&self, path: &Path) -> Result<GitIndex, GitFileError> {
        decode_index(&self.read_file(path, MAX_INDEX_BYTES)?)
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>, GitFileError> {
        // The repository may start above `folder`. Its index only decides which files inside `folder` are listed.
        let boundary = self.directory.root.as_deref().unwrap_or(self.directory);
        read_git_file(&boundary.open_allowing_hidden(&path.to_string_lossy())?, max_bytes, self.task)
    }
}

fn has_entry_at_or_below(tracked_paths: &PathSet, path: &[u8]) -> bool {
    let directory_prefix = [path, b"/"].concat();
    let next_path = tracked_paths.range(directory_prefix.clone()..).next();
    tracked_paths.contains(path) || next_path.is_some_and(|next_path| next_path.starts_with(&directory_prefix))
}
