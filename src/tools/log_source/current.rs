//! Resolves `log: "current"`.

use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};

use assurance_core::task::Cancelled;

use super::reader::Log;
use super::related::{get_file_name, is_log_of_session};
use super::{CURRENT_LOG, PARAMETER};
use crate::fs::logs::{LogFile, LogSearch, list_session_ids};
use crate::fs::{Access, Directory};
use crate::tools::{Context, ToolError};

pub const GRANT_ADVICE: &str =
    r#"To grant logs, add "--logs", "~/.claude/projects" or "~/.codex/sessions" to this server's "args""#;
/// Reaches `sessions/<year>/<month>/<day>/<log>` from `~/.codex`.
const MAX_LOG_DEPTH: usize = 5;
/// Gemini CLI's logs state no working directory. This file, beside their directory, does.
const GEMINI_PROJECT_FILE: &str = ".project_root";
const MAX_PROJECT_FILE_BYTES: u64 = 4_096;

#[derive(Debug, thiserror::Error)]
enum CurrentLogError {
    #[error("needs a granted log directory. {GRANT_ADVICE}")]
    GrantMissing,
    #[error("needs a session id, and this client gives none. Give the log's path")]
    SessionIdMissing,
    #[error(
        "was not found: no granted log directory has a log of this session. {GRANT_ADVICE}, or give the log's path"
    )]
    SessionLogNotFound,
    #[error("was not found: no client has a log of this session or directory. Give the log's path")]
    DirectoryLogNotFound,
}

/// Over MCP only the session's id selects a log: the newest one may be that of another session.
pub fn find_current_log(directory: &Directory, context: &Context) -> Result<PathBuf, ToolError> {
    let session_ids = context.session_id.map_or_else(list_session_ids, |id| vec![id.to_owned()]);
    if !session_ids.is_empty() {
        // A reverted Codex thread continues in a file whose name adds a suffix to the id.
        let is_match = |path: &Path| {
            session_ids.iter().any(|id| is_log_of_session(path, id) || get_file_name(path).contains(&format!("-{id}_")))
        };
        if let Some(log) = list_newest_first(&is_match, directory, context)?.into_iter().next() {
            return Ok(log.path);
        }
    }
    let error = match context.access {
        Access::Anywhere => {
            let mut paths = list_newest_first(&|_| true, directory, context)?.into_iter().map(|log| log.path);
            match paths.find(|path| is_main_log_of_directory(path, directory, context)) {
                Some(path) => return Ok(path),
                None => CurrentLogError::DirectoryLogNotFound,
            }
        }
        Access::Granted { .. } if context.access.log_directories().is_empty() => CurrentLogError::GrantMissing,
        Access::Granted { .. } if session_ids.is_empty() => CurrentLogError::SessionIdMissing,
        Access::Granted { .. } => CurrentLogError::SessionLogNotFound,
    };
    Err(ToolError::invalid_argument(PARAMETER, CURRENT_LOG, error).with_example("session.jsonl"))
}

fn list_newest_first(
    is_match: &dyn Fn(&Path) -> bool,
    directory: &Directory,
    context: &Context,
) -> Result<Vec<LogFile>, Cancelled> {
    let search = LogSearch { max_depth: MAX_LOG_DEPTH, is_match, task: context.task };
    let mut logs = Vec::new();
    for root in context.access.list_log_roots() {
        logs.extend(context.access.list_logs(directory, &root, &search)?);
    }
    logs.sort_by_key(|log| Reverse(log.modified));
    Ok(logs)
}

fn is_main_log_of_directory(path: &Path, directory: &Directory, context: &Context) -> bool {
    let Ok(Log { header, .. }) = Log::open(path, directory, context) else { return false };
    let working_directory = header.working_directory.or_else(|| read_gemini_project_path(path, directory, context));
    header.session.parent_id.is_none()
        && working_directory
            .is_some_and(|logged| directory.list_absolute_paths().any(|path| path == Path::new(&logged)))
}

fn read_gemini_project_path(log_path: &Path, directory: &Directory, context: &Context) -> Option<String> {
    let path = log_path.parent()?.with_file_name(GEMINI_PROJECT_FILE);
    let file = context.access.open_log(directory, path.to_str()?).ok()?;
    let text = std::io::read_to_string(file.reader(context.task).take(MAX_PROJECT_FILE_BYTES)).ok()?;
    Some(text.trim_end().to_owned())
}
