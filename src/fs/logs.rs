//! Where clients keep their logs. Log directories are hidden, so an ordinary walk does not reach them.

use std::env::{home_dir, var_os};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assurance_core::task::{Cancelled, TaskState};
use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::{Access, Directory, expand_home};

/// For each client: the variable that moves its directory, that directory's name in the home directory, and the
/// subdirectory that holds its logs.
const CLIENT_DIRECTORIES: [(&str, &str, &str); 4] = [
    ("CLAUDE_CONFIG_DIR", ".claude", "projects"),
    ("CODEX_HOME", ".codex", "sessions"),
    ("", ".gemini", "tmp"),
    ("COPILOT_HOME", ".copilot", "session-state"),
];
/// In these, clients give the session's id to the processes that they start.
const SESSION_ID_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];

pub struct LogFile {
    /// As [`Access::open_log`] takes it.
    pub path: PathBuf,
    pub modified: Option<SystemTime>,
}

/// Selects the `.jsonl` files below a directory.
pub struct LogSearch<'a> {
    /// 1 for the directory's own files.
    pub max_depth: usize,
    pub is_match: &'a dyn Fn(&Path) -> bool,
    pub task: &'a TaskState,
}

impl Access {
    /// The directories granted with `--logs` or, at the command line, the clients' default ones.
    pub fn list_log_roots(&self) -> Vec<PathBuf> {
        match self {
            Self::Granted { .. } => self.log_directories().iter().map(|root| root.path.clone()).collect(),
            Self::Anywhere => CLIENT_DIRECTORIES.into_iter().filter_map(get_default_log_root).collect(),
        }
    }

    /// Lists logs below `path`, which is resolved as by [`Access::open_log`]. Links are not followed, and a directory
    /// that cannot be listed has no logs.
    ///
    /// # Errors
    /// Fails if the task is cancelled.
    pub fn list_logs(&self, directory: &Directory, path: &Path, search: &LogSearch) -> Result<Vec<LogFile>, Cancelled> {
        let path = expand_home(path);
        let mut logs = Vec::new();
        let mut boundaries = std::iter::once(directory).chain(self.log_directories());
        if let Some(dir) = boundaries.find_map(|boundary| boundary.open_log_directory(&path)) {
            search.collect_logs(&dir, &path, 1, &mut logs)?;
        }
        logs.sort_by(|first, second| first.path.cmp(&second.path));
        Ok(logs)
    }
}

impl Directory {
    /// Whether opening `path`, which comes from a log, could block on a pipe or a device.
    pub fn may_block_on(&self, path: &str) -> bool {
        !self.is_confined && !self.path.join(path).is_file()
    }

    fn open_log_directory(&self, path: &Path) -> Option<Dir> {
        if !self.is_confined {
            return Dir::open_ambient_dir(self.path.join(path), ambient_authority()).ok();
        }
        self.resolve_path(path).ok().filter(|resolved| resolved.leaf.is_none()).map(|resolved| resolved.dir)
    }
}

impl LogSearch<'_> {
    fn collect_logs(&self, dir: &Dir, dir_path: &Path, depth: usize, logs: &mut Vec<LogFile>) -> Result<(), Cancelled> {
        for entry in dir.entries().into_iter().flatten().flatten() {
            self.task.check_cancelled()?;
            let Ok(file_type) = entry.file_type() else { continue };
            let path = dir_path.join(entry.file_name());
            if file_type.is_file() && path.extension() == Some("jsonl".as_ref()) && (self.is_match)(&path) {
                let modified = entry.metadata().and_then(|metadata| metadata.modified()).ok();
                logs.push(LogFile { path, modified: modified.map(|time| time.into_std()) });
            } else if file_type.is_dir()
                && depth < self.max_depth
                && let Ok(subdirectory) = dir.open_dir_nofollow(entry.file_name())
            {
                self.collect_logs(&subdirectory, &path, depth + 1, logs)?;
            }
        }
        Ok(())
    }
}

/// The session ids in this process's environment. A client that another client started has both.
pub fn list_session_ids() -> Vec<String> {
    SESSION_ID_VARIABLES.into_iter().filter_map(|name| var_os(name)?.into_string().ok()).collect()
}

/// What `~` means in a logged command.
pub fn get_home_directory() -> Option<String> {
    home_dir()?.into_os_string().into_string().ok()
}

fn get_default_log_root((variable, name, subdirectory): (&str, &str, &str)) -> Option<PathBuf> {
    let configured = var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    Some(configured.or_else(|| Some(home_dir()?.join(name)))?.join(subdirectory))
}
