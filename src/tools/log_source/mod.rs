//! Opens a client's log, with the logs of its fork parents and sub-agents, and replays it. Nothing of a log's text
//! reaches a result or an error.

mod current;
mod reader;
mod related;

use assurance_core::keys::KeySet;
pub use assurance_core::transcript::{FileCoverage, LogCoverage, UndeterminedReason};
use assurance_core::transcript::{LineMatcher, OutputAnalyzer, Transcript, TranscriptReplay};

use self::reader::{Log, LogError};
use super::{Context, ToolError};
use crate::fs::logs::get_home_directory;
use crate::fs::{Directory, OpenError};

/// The value of `log` that means the caller's own.
pub const CURRENT_LOG: &str = "current";
const PARAMETER: &str = "log";

pub struct LogOptions<'a> {
    /// A path, or [`CURRENT_LOG`].
    pub log: &'a str,
    pub count_compacted: bool,
    pub count_subagents: bool,
}

/// One agent's log, open for any number of passes. Each sees the log at the length that it had when it was opened.
pub(super) struct SessionLog<'a> {
    /// The `log` argument.
    name: &'a str,
    log: Log,
    /// The prefixes of other logs that this one continues, oldest first.
    fork_parents: Vec<Log>,
    is_parent_missing: bool,
    context: &'a Context<'a>,
}

/// Finds the lines of `files` that a log shows. `texts` holds the present text of each file.
///
/// # Errors
/// Fails if the log cannot be found or read, or has a record over the size limit.
pub fn match_log(
    options: &LogOptions,
    directory: &Directory,
    files: &KeySet,
    texts: &[&str],
    context: &Context,
) -> Result<LogCoverage, ToolError> {
    let session = SessionLog::open(options.log, directory, context)?;
    let matcher = LineMatcher::new(files, texts, context.task);
    let mut transcript = session.replay(&matcher)?;
    let mut unreadable_log_count = 0;
    if options.count_subagents {
        for path in related::list_subagent_logs(&session.log, directory, context)? {
            let log = Log::open(&path, directory, context).map_err(LogError::from);
            match log.and_then(|log| replay_logs([&log], &matcher, context)) {
                Ok(subagent) => transcript.add_subagent(subagent),
                Err(_) => unreadable_log_count += 1,
            }
        }
    } else {
        transcript.remove_subagents();
    }
    let mut coverage = LogCoverage::from_transcript(&transcript, &matcher, options.count_compacted);

    // A log that is missing could only add lines.
    let is_log_missing = session.is_parent_missing || unreadable_log_count > 0;
    if is_log_missing
        && coverage.files.iter().zip(texts).any(|(file, text)| file.read.count() < text.lines().count() as u64)
    {
        if session.is_parent_missing {
            coverage.undetermined.push(UndeterminedReason::MissingParentLog);
        }
        if unreadable_log_count > 0 {
            coverage.undetermined.push(UndeterminedReason::UnreadableSubagentLogs { log_count: unreadable_log_count });
        }
    }
    Ok(coverage)
}

impl<'a> SessionLog<'a> {
    pub fn open(name: &'a str, directory: &Directory, context: &'a Context<'a>) -> Result<Self, ToolError> {
        let path = if name == CURRENT_LOG { current::find_current_log(directory, context)? } else { name.into() };
        let log = Log::open(&path, directory, context).map_err(|error| convert_error(name, error.into()))?;
        let (fork_parents, is_parent_missing) = related::open_fork_parents(&log, directory, context)?;
        Ok(Self { name, log, fork_parents, is_parent_missing, context })
    }

    pub fn is_parent_missing(&self) -> bool {
        self.is_parent_missing
    }

    pub fn replay<Analyzer: OutputAnalyzer>(
        &self,
        analyzer: &Analyzer,
    ) -> Result<Transcript<Analyzer::Analysis>, ToolError> {
        let logs = self.fork_parents.iter().chain([&self.log]);
        replay_logs(logs, analyzer, self.context).map_err(|error| convert_error(self.name, error))
    }
}

/// Replays `logs` as one conversation.
fn replay_logs<'a, Analyzer: OutputAnalyzer>(
    logs: impl IntoIterator<Item = &'a Log>,
    analyzer: &Analyzer,
    context: &Context,
) -> Result<Transcript<Analyzer::Analysis>, LogError> {
    let home_directory = get_home_directory();
    let mut replay = TranscriptReplay::new(analyzer, home_directory.as_deref(), context.task);
    for log in logs {
        log.feed_replay(&mut replay, context.task)?;
    }
    Ok(replay.finish())
}

fn convert_error(name: &str, error: LogError) -> ToolError {
    match error {
        LogError::Cancelled(_) => ToolError::Cancelled,
        LogError::Open(error @ OpenError::Outside) => {
            ToolError::invalid_argument(PARAMETER, name, format!("{error}. {}", current::GRANT_ADVICE))
        }
        LogError::Open(error) => ToolError::open_failed(PARAMETER, name, error),
        LogError::RecordTooLarge => ToolError::invalid_argument(PARAMETER, name, error),
    }
}
