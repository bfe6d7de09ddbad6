//! Which directories a program may open, and which one a call means.

use std::path::{Path, PathBuf};

use assurance_core::text::truncate_text;
use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::boundary::try_unicode_forms;
use super::{Directory, OpenError, OpenFile, expand_home, has_hidden_component};

const HOW_TO_GRANT: &str = r#"Add "args": ["--root", "/absolute/path/to/the/folder"] to this server's entry in the MCP client's configuration, then restart it."#;

pub enum Access {
    /// The command line reads any path that its arguments name.
    Anywhere,
    /// The server reads data inside `roots`, and client logs inside `logs` too.
    Granted { roots: Roots, logs: Roots },
}

/// Granted directories, opened once at start-up.
#[derive(Default)]
pub struct Roots {
    directories: Vec<Directory>,
    pub rejected: Vec<GrantError>,
}

/// Why a directory was not granted.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GrantError {
    #[error("{0:?} is a whole filesystem, which is never granted.")]
    FilesystemRoot(PathBuf),
    #[error("The granted directory {path:?} {source}.")]
    Open { path: PathBuf, source: OpenError },
    #[error("The start directory is a filesystem root, the home directory or above it, so it is not a root.")]
    WorkingDirectoryTooBroad,
}

/// Why the `folder` argument selects no directory.
#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    #[error("The folder {name:?} {source}.")]
    Open { name: String, source: OpenError },
    #[error("No folder is granted. {} {HOW_TO_GRANT}", format_grant_errors(.rejected))]
    NoRoots { rejected: Vec<GrantError> },
    #[error("Give `folder`: there are several roots, {}.", format_paths(.roots))]
    SeveralRoots { roots: Vec<PathBuf> },
    #[error(
        "The root {root:?} was moved, replaced or linked elsewhere after this server started, so it cannot be read. \
         Restart the server. If that happens often, grant its parent directory with --root."
    )]
    RootReplaced { root: PathBuf },
    #[error("`folder` {name:?} could be {first:?} or {second:?}. Give its absolute path.")]
    Ambiguous { name: String, first: PathBuf, second: PathBuf },
    #[error("`folder` {name:?} is outside the granted roots: {}. {HOW_TO_GRANT}", format_paths(.roots))]
    OutsideRoots { name: String, roots: Vec<PathBuf> },
    #[error("`folder` {name:?} {source}. Give a folder's absolute path, or its path from a root: {}.", format_paths(.roots))]
    OpenInRoots { name: String, source: OpenError, roots: Vec<PathBuf> },
}

impl DirectoryError {
    /// Whether `folder` names a file.
    pub fn is_not_a_directory(&self) -> bool {
        matches!(
            self,
            Self::Open { source: OpenError::NotADirectory, .. }
                | Self::OpenInRoots { source: OpenError::NotADirectory, .. }
        )
    }
}

fn format_paths(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("{path:?}")).collect::<Vec<_>>().join(", ")
}

fn format_grant_errors(errors: &[GrantError]) -> String {
    errors.iter().map(GrantError::to_string).collect::<Vec<_>>().join(" ")
}

impl Access {
    /// Opens the directory that a call's `folder` argument names.
    pub fn open_directory(&self, name: Option<&str>) -> Result<Directory, DirectoryError> {
        match self {
            Self::Granted { roots, .. } => roots.open_directory(name),
            Self::Anywhere => {
                let name = name.unwrap_or(".");
                open_ambient(Path::new(name), false)
                    .map_err(|source| DirectoryError::Open { name: name.into(), source })
            }
        }
    }

    /// The directories granted with `--logs`. The command line has none, because it may open any path.
    pub fn log_directories(&self) -> &[Directory] {
        match self {
            Self::Granted { logs, .. } => logs.directories(),
            Self::Anywhere => &[],
        }
    }

    /// Opens a client's log in `directory` or in a log directory. Clients keep logs in hidden directories,
    /// so the caller must return none of its text.
    pub fn open_log(&self, directory: &Directory, name: &str) -> Result<OpenFile, OpenError> {
        let mut result = directory.open_allowing_hidden(name);
        for log_directory in self.log_directories() {
            result = match result {
                Err(OpenError::Outside) => log_directory.open_allowing_hidden(name),
                Err(OpenError::NotFound) => log_directory.open_allowing_hidden(name).map_err(|_| OpenError::NotFound),
                _ => break,
            };
        }
        result
    }
}

impl Roots {
    pub fn from_paths(paths: &[PathBuf]) -> Self {
        let mut roots = Self::default();
        for path in paths {
            match open_ambient(path, true) {
                Ok(root) if root.path.parent().is_none() => {
                    roots.rejected.push(GrantError::FilesystemRoot(path.clone()))
                }
                Ok(root) => match roots.directories.iter_mut().find(|known| known.path == root.path) {
                    Some(known) => known.aliases.extend(root.aliases),
                    None => roots.directories.push(root),
                },
                Err(source) => roots.rejected.push(GrantError::Open { path: path.clone(), source }),
            }
        }
        roots
    }

    /// The working directory, unless it is too broad to be a choice: desktop clients start servers in `/` or
    /// in the home directory.
    pub fn from_working_directory() -> Self {
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let mut roots = Self::from_paths(&[".".into()]);
        roots.directories.retain(|root| !home.as_ref().is_some_and(|home| home.starts_with(&root.path)));
        if roots.directories.is_empty() {
            roots.rejected = vec![GrantError::WorkingDirectoryTooBroad];
        }
        roots
    }

    pub fn directories(&self) -> &[Directory] {
        &self.directories
    }

    fn list_paths(&self) -> Vec<PathBuf> {
        self.directories.iter().map(|root| root.path.clone()).collect()
    }

    fn open_directory(&self, name: Option<&str>) -> Result<Directory, DirectoryError> {
        let name = match (name, self.directories.as_slice()) {
            (_, []) => return Err(DirectoryError::NoRoots { rejected: self.rejected.clone() }),
            (Some(name), _) => name,
            (None, [_]) => ".",
            (None, _) => return Err(DirectoryError::SeveralRoots { roots: self.list_paths() }),
        };
        let path = expand_home(Path::new(name));
        let mut matches: Vec<Directory> = Vec::new();
        let mut open_error = OpenError::Outside;
        let mut replaced_root = None;
        for root in &self.directories {
            match root.open_subdirectory(&path) {
                Err(OpenError::Outside) => {}
                _ if !root.is_at_original_path() => replaced_root = Some(&root.path),
                Ok(directory) => match matches.iter_mut().find(|known| known.path == directory.path) {
                    // Roots may nest, and a hidden directory that is granted by name is not hidden.
                    Some(known) => known.is_hidden &= directory.is_hidden,
                    None => matches.push(directory),
                },
                Err(error) => open_error = error,
            }
        }
        // A relative name may refer to the new directory, so another root can serve only an absolute one.
        if let Some(root) = replaced_root
            && (matches.is_empty() || path.is_relative())
        {
            return Err(DirectoryError::RootReplaced { root: root.clone() });
        }
        let name = truncate_text(name);
        match (matches.pop(), matches.pop(), open_error) {
            (Some(directory), None, _) => Ok(directory),
            (Some(second), Some(first), _) => {
                Err(DirectoryError::Ambiguous { name, first: first.path, second: second.path })
            }
            (None, _, OpenError::Outside) => Err(DirectoryError::OutsideRoots { name, roots: self.list_paths() }),
            (None, _, source) => Err(DirectoryError::OpenInRoots { name, source, roots: self.list_paths() }),
        }
    }
}

impl Directory {
    /// Whether each of its absolute paths still leads to the open directory. If not, results would describe old files.
    /// A replaced root is not reopened, because the sandbox granted the old one.
    #[cfg(unix)]
    pub(super) fn is_at_original_path(&self) -> bool {
        use std::os::unix::fs::MetadataExt as _;

        use cap_std::fs::MetadataExt as _;
        let Ok(original) = self.dir.dir_metadata() else { return false };
        self.list_absolute_paths().all(|path| {
            try_unicode_forms(path.as_os_str(), |path| Ok(Path::new(path).metadata()?))
                .is_ok_and(|current| (current.dev(), current.ino()) == (original.dev(), original.ino()))
        })
    }

    /// On Windows an open directory cannot be moved, but a link to it can change.
    #[cfg(not(unix))]
    pub(super) fn is_at_original_path(&self) -> bool {
        self.list_absolute_paths().all(|path| dunce::canonicalize(path).is_ok_and(|current| current == self.path))
    }

    fn open_subdirectory(&self, path: &Path) -> Result<Self, OpenError> {
        let resolved = self.resolve_path(path)?;
        if resolved.leaf.is_some() {
            return Err(OpenError::NotADirectory);
        }
        let aliases =
            self.list_absolute_paths().flat_map(|root| [join_paths(root, &resolved.relative), join_paths(root, path)]);
        Ok(Self {
            path: join_paths(&self.path, &resolved.relative),
            aliases: aliases.collect(),
            is_confined: self.is_confined,
            is_hidden: has_hidden_component(&resolved.relative),
            dir: resolved.dir.into(),
            root: Some(self.clone().into()),
        })
    }
}

/// Joins without `.` components or a trailing separator.
fn join_paths(base: &Path, path: &Path) -> PathBuf {
    base.join(path).components().collect()
}

fn open_ambient(path: &Path, is_confined: bool) -> Result<Directory, OpenError> {
    let absolute_path = std::path::absolute(expand_home(path))?;
    let path = try_unicode_forms(absolute_path.as_os_str(), |path| Ok(dunce::canonicalize(path)?))?;
    if !path.is_dir() {
        return Err(OpenError::NotADirectory);
    }
    let dir = Dir::open_ambient_dir(&path, ambient_authority())?.into();
    Ok(Directory { dir, path, aliases: vec![absolute_path], is_confined, is_hidden: false, root: None })
}
