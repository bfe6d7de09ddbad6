//! The logs that belong to a session besides its own: those that it was forked from, and those of its sub-agents.

use std::path::{Path, PathBuf};

use assurance_core::task::Cancelled;

use super::reader::Log;
use crate::fs::Directory;
use crate::fs::logs::LogSearch;
use crate::tools::Context;

/// Forks of forks that are followed. The limit also ends a cycle.
const MAX_FORK_DEPTH: usize = 64;
/// Codex keeps logs in `sessions/<year>/<month>/<day>`.
const DATE_DIRECTORY_COUNT: usize = 3;
/// Levels of directories below `<session>/subagents`.
const MAX_SUBAGENT_DEPTH: usize = 4;
const CODEX_LOG_PREFIX: &str = "rollout-";
/// Older versions of Claude Code keep a sub-agent's log beside its parent's.
const CLAUDE_CODE_SUBAGENT_PREFIX: &str = "agent-";

/// Returns the logs that `log` continues, oldest first, and whether the oldest continues one that cannot be opened.
pub fn open_fork_parents(log: &Log, directory: &Directory, context: &Context) -> Result<(Vec<Log>, bool), Cancelled> {
    let mut parents = Vec::new();
    let mut fork_point = log.header.session.fork_point.clone();
    while let Some(point) = &fork_point
        && parents.len() < MAX_FORK_DEPTH
    {
        let is_parent = |path: &Path| path != log.path && is_log_of_session(path, &point.log_id);
        let paths = list_neighbouring_logs(&log.path, &is_parent, directory, context)?;
        let Some(mut parent) = paths.iter().find_map(|path| Log::open(path, directory, context).ok()) else { break };
        parent.byte_count = parent.byte_count.min(point.byte_count);
        fork_point = parent.header.session.fork_point.clone();
        parents.push(parent);
    }
    parents.reverse();
    Ok((parents, fork_point.is_some()))
}

pub fn list_subagent_logs(log: &Log, directory: &Directory, context: &Context) -> Result<Vec<PathBuf>, Cancelled> {
    let mut subagent_directories = vec![log.path.with_extension("").join("subagents")];
    let session_id = log.header.session.id.as_deref().filter(|id| is_valid_session_id(id));
    // Gemini CLI names the directory after the session, and the log after the time.
    if let Some(id) = session_id.filter(|id| log.path.file_stem() != Some(id.as_ref())) {
        subagent_directories.push(log.path.with_file_name(id));
    }
    let search = LogSearch { max_depth: MAX_SUBAGENT_DEPTH, is_match: &|_| true, task: context.task };
    let mut paths = Vec::new();
    for subagent_directory in subagent_directories {
        paths
            .extend(context.access.list_logs(directory, &subagent_directory, &search)?.into_iter().map(|log| log.path));
    }
    if let Some(id) = session_id {
        paths.extend(list_logs_by_parent_id(log, id, directory, context)?);
    }
    Ok(paths)
}

/// Whether the file at `path` is named after the session `id`, as Claude Code, Codex or Copilot CLI names it.
pub fn is_log_of_session(path: &Path, id: &str) -> bool {
    let is_in_session_directory = || path.parent().is_some_and(|parent| parent.ends_with(id));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = stem.strip_suffix(id).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(['-', '_']));
    is_valid_session_id(id) && (is_named || (stem == "events" && is_in_session_directory()))
}

/// An id from a log or from the environment is used in paths, so it may not contain a separator.
fn is_valid_session_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '-' | '_'))
}

/// The logs near `log` whose header names it, or one of its sub-agents, as the parent.
fn list_logs_by_parent_id(
    log: &Log,
    id: &str,
    directory: &Directory,
    context: &Context,
) -> Result<Vec<PathBuf>, Cancelled> {
    let log_name = get_file_name(&log.path);
    let is_candidate = |path: &Path| {
        let name = get_file_name(path);
        // The name of a Codex log starts with its start time, and a sub-agent starts after its parent.
        let is_later_rollout = name.starts_with(CODEX_LOG_PREFIX) && (get_start_time(name) >= get_start_time(log_name));
        name != log_name && (is_later_rollout || name.starts_with(CLAUDE_CODE_SUBAGENT_PREFIX))
    };
    let mut session_ids = vec![id.to_owned()];
    let mut paths = Vec::new();
    for path in list_neighbouring_logs(&log.path, &is_candidate, directory, context)? {
        context.task.check_cancelled()?;
        let Ok(Log { header, .. }) = Log::open(&path, directory, context) else { continue };
        if header.session.parent_id.is_some_and(|parent_id| session_ids.contains(&parent_id)) {
            session_ids.extend(header.session.id);
            paths.push(path);
        }
    }
    Ok(paths)
}

/// Searches the log's directory or, if that is a date directory, those of all dates.
fn list_neighbouring_logs(
    log_path: &Path,
    is_match: &dyn Fn(&Path) -> bool,
    directory: &Directory,
    context: &Context,
) -> Result<Vec<PathBuf>, Cancelled> {
    let parent = log_path.parent().unwrap_or(Path::new(""));
    let is_number = |path: &&Path| get_file_name(path).parse::<u16>().is_ok();
    let date_count = parent.ancestors().take(DATE_DIRECTORY_COUNT).take_while(is_number).count();
    // The widest directory may be outside the granted ones.
    for level in (0..=date_count).rev() {
        let search = LogSearch { max_depth: level + 1, is_match, task: context.task };
        let logs = context.access.list_logs(directory, parent.ancestors().nth(level).unwrap_or(parent), &search)?;
        if !logs.is_empty() {
            return Ok(logs.into_iter().map(|log| log.path).collect());
        }
    }
    Ok(Vec::new())
}

/// The `2027-01-08T14-44-03` of a Codex log's name, or an empty string for any other name.
fn get_start_time(file_name: &str) -> &str {
    const TIME_LENGTH: usize = "2027-01-08T14-44-03".len();
    file_name.strip_prefix(CODEX_LOG_PREFIX).and_then(|rest| rest.get(..TIME_LENGTH)).unwrap_or_default()
}

pub fn get_file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
