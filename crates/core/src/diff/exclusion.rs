//! Files of a diff that have no lines to review.

/// Files that a package manager generates to pin versions, apart from those named `*.lock` or `*.lockfile`.
const LOCK_FILE_NAMES: [&str; 11] = [
    ".terraform.lock.hcl",
    "Package.resolved",
    "bun.lockb",
    "cabal.project.freeze",
    "go.sum",
    "go.work.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "packages.lock.json",
    "pnpm-lock.yaml",
    "pylock.toml",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExcludedFile {
    pub path: String,
    pub reason: ExclusionReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExclusionReason {
    Deleted,
    Binary,
    LockFile,
    SymbolicLink,
    Submodule,
    /// A rename, a copy or a mode change without an edit, or an empty file.
    NoChangedLines,
}

impl std::fmt::Display for ExclusionReason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Deleted => "deleted",
            Self::Binary => "binary",
            Self::LockFile => "lock file",
            Self::SymbolicLink => "symbolic link",
            Self::Submodule => "submodule",
            Self::NoChangedLines => "no changed lines",
        })
    }
}

/// Returns whether `path` names a package manager's lock file.
///
/// ```
/// use assurance_core::diff::is_lock_file;
///
/// assert!(is_lock_file("web/package-lock.json"));
/// assert!(!is_lock_file("src/lock.rs"));
/// ```
pub fn is_lock_file(path: &str) -> bool {
    let file_name = path.rsplit_once('/').map_or(path, |(_, file_name)| file_name);
    file_name.ends_with(".lock") || file_name.ends_with(".lockfile") || LOCK_FILE_NAMES.contains(&file_name)
}
