//! Resolves a path without leaving a directory.
//!
//! cap-std alone would enforce the boundary, but it rejects an absolute link that stays inside and
//! does not return the resolved path. So links are followed here, one component at a time, and each
//! step is a cap-std call that follows none: a link that is swapped in concurrently fails that step.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};
use unicode_normalization::UnicodeNormalization;

use super::{Directory, OpenError};
use crate::limits;

pub(super) struct ResolvedPath {
    /// The parent of `leaf`, or the target itself if that is a directory.
    pub dir: Dir,
    pub leaf: Option<(OsString, Metadata)>,
    /// Relative to the boundary, without links.
    pub relative: PathBuf,
}

impl Directory {
    pub(super) fn resolve_path(&self, path: &Path) -> Result<ResolvedPath, OpenError> {
        let mut pending = reverse_components(path);
        let mut current_path = self.path.clone();
        // `None` above the boundary, where `current_path` is only text and the disk is never accessed.
        let mut dir = Some(self.dir.try_clone()?);
        let mut link_count = 0;
        while let Some(component) = pending.pop() {
            match (component.components().next(), &dir) {
                (Some(Component::Normal(name)), Some(parent)) => {
                    let (name, metadata) = find_child(parent, name)?;
                    if metadata.is_symlink() {
                        link_count += 1;
                        if link_count > limits::MAX_SYMLINKS_PER_PATH {
                            return Err(OpenError::LinkLoop);
                        }
                        pending.extend(reverse_components(&parent.read_link_contents(&name)?));
                    } else if metadata.is_dir() {
                        dir = Some(parent.open_dir_nofollow(&name)?);
                        current_path.push(name);
                    } else if pending.is_empty() {
                        current_path.push(&name);
                        return self.build_resolved_path(dir, Some((name, metadata)), &current_path);
                    } else {
                        return Err(OpenError::NotFound);
                    }
                }
                (Some(Component::CurDir) | None, _) => {}
                (Some(Component::ParentDir), _) => {
                    // Outside the boundary's ancestors a component may be a link, so `..` cannot be resolved.
                    if dir.is_none() && !self.path.starts_with(&current_path) {
                        return Err(OpenError::Outside);
                    }
                    current_path.pop();
                    dir = self.open_descendant(&current_path)?;
                }
                (Some(_), _) => {
                    current_path.push(&component);
                    if self
                        .list_absolute_paths()
                        .any(|absolute_path| are_equivalent_paths(absolute_path, &current_path))
                    {
                        current_path.clone_from(&self.path);
                    }
                    dir = self.open_descendant(&current_path)?;
                }
            }
        }
        self.build_resolved_path(dir, None, &current_path)
    }

    /// Opens a directory by its canonical path. Returns `None` if that is outside the boundary.
    fn open_descendant(&self, path: &Path) -> io::Result<Option<Dir>> {
        let Ok(relative) = path.strip_prefix(&self.path) else {
            return Ok(None);
        };
        let root = self.dir.try_clone()?;
        relative.iter().try_fold(root, |dir, name| dir.open_dir_nofollow(name)).map(Some)
    }

    fn build_resolved_path(
        &self,
        dir: Option<Dir>,
        leaf: Option<(OsString, Metadata)>,
        path: &Path,
    ) -> Result<ResolvedPath, OpenError> {
        match (dir, path.strip_prefix(&self.path)) {
            (Some(dir), Ok(relative)) => Ok(ResolvedPath { dir, leaf, relative: relative.to_owned() }),
            _ => Err(OpenError::Outside),
        }
    }
}

fn reverse_components(path: &Path) -> Vec<PathBuf> {
    path.iter().rev().map(PathBuf::from).collect()
}

fn are_equivalent_paths(first: &Path, second: &Path) -> bool {
    first == second || list_unicode_forms(second.as_os_str()).any(|second| first == Path::new(&second))
}

fn find_child(dir: &Dir, name: &OsStr) -> Result<(OsString, Metadata), OpenError> {
    try_unicode_forms(name, |name| Ok((name.to_owned(), dir.symlink_metadata(name)?)))
}

/// Runs `operation` on `name` and, if that does not exist, on its NFC and NFD forms: macOS stores accents
/// decomposed, and keyboards produce them composed.
pub(super) fn try_unicode_forms<T>(
    name: &OsStr,
    operation: impl Fn(&OsStr) -> Result<T, OpenError>,
) -> Result<T, OpenError> {
    match operation(name) {
        Err(OpenError::NotFound) => {
            list_unicode_forms(name).find_map(|name| operation(&name).ok()).ok_or(OpenError::NotFound)
        }
        result => result,
    }
}

fn list_unicode_forms(name: &OsStr) -> impl Iterator<Item = OsString> {
    let non_ascii = name.to_str().filter(|text| !text.is_ascii());
    non_ascii.into_iter().flat_map(|text| [text.nfc().collect::<String>(), text.nfd().collect()]).map(OsString::from)
}
