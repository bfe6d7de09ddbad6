//! `check_session_tool`: reads that stopped early and that the agent never completed.

mod output;

use assurance_core::keys::{KeyNormalizer, KeySet};
use assurance_core::transcript::{LineMatcher, ReadScanner, SessionCandidates, TurnScope};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::output::{FindingEntry, FindingKind, Output};

use self::output::SessionReport;
use super::key_source::build_path_normalizer;
use super::log_source::{CURRENT_LOG, SessionLog, UndeterminedReason};
use super::pagination::{PageInput, paginate};
use super::reading::files::{FileError, load_files};
use super::{Context, DirectoryInput, Tool, ToolDefinition, ToolError};
use crate::fs::{Directory, OpenError};

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<SessionTool>()];

pub struct SessionTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A session log's path. Default "current".
    #[schemars(example = &"session.jsonl", extend("x-placeholder" = "FILE|current"))]
    pub log: Option<String>,
    /// Only reads since the last prompt.
    #[schemars(example = true)]
    pub current_turn: Option<bool>,
    #[serde(flatten)]
    pub directory: DirectoryInput,
    #[serde(flatten)]
    pub page: PageInput,
}

impl Tool for SessionTool {
    const NAME: &'static str = "check_session_tool";
    const COMMAND: &'static str = "session";
    const TITLE: &'static str = "Find truncated reads in this session";
    const DESCRIPTION: &'static str = "Lists the lines you never saw of truncated file reads and diffs, and of \
        instruction files or user-named documents that you read in part. Needs no arguments. Call it before you \
        answer from long output, then read those lines or tell the user.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let directory = input.directory.open(context)?;
        let log = SessionLog::open(input.log.as_deref().unwrap_or(CURRENT_LOG), &directory, context)?;
        let scope = if input.current_turn == Some(true) { TurnScope::Latest } else { TurnScope::All };
        let report = check_session(&log, scope, &directory, context)?;
        paginate(input.page, context.output_mode, |page| report.render(page))
    }
}

fn check_session(
    log: &SessionLog,
    scope: TurnScope,
    directory: &Directory,
    context: &Context,
) -> Result<SessionReport, ToolError> {
    let scan = log.replay(&ReadScanner)?;
    let mut report =
        SessionReport { undetermined: Vec::from_iter(scan.find_missing_evidence()), ..SessionReport::default() };
    let candidates = SessionCandidates::from_transcript(&scan, scope);
    let normalizer = build_path_normalizer(directory);
    let candidate_paths = list_openable_paths(&candidates, &normalizer, directory);

    let candidate_paths: Vec<&str> = candidate_paths.iter().map(String::as_str).collect();
    let files = load_files(directory, &candidate_paths, true, context.task)?;
    // Only a path that names a file is returned. Any other is only text of the log.
    let (paths, texts): (Vec<&str>, Vec<&str>) = candidate_paths
        .iter()
        .zip(&files)
        .filter_map(|(&path, file)| Some((path, file.as_ref().ok()?.text.as_str())))
        .unzip();
    let is_outside = |path: &str| {
        let index = candidate_paths.binary_search(&&*normalizer.normalize(path));
        index.is_ok_and(|index| matches!(files[index], Err(FileError::Open(OpenError::Outside))))
    };
    report.outside_read_count = candidates.count_reads(is_outside);
    if paths.is_empty() {
        return Ok(report);
    }

    let paths = KeySet::from_file_paths(paths, &normalizer);
    let matcher = LineMatcher::new(&paths, &texts, context.task);
    let findings = candidates.list_findings(&log.replay(&matcher)?, &matcher);
    report.findings =
        findings.into_iter().map(|finding| (paths.keys()[finding.file_index].to_owned(), finding)).collect();
    if log.is_parent_missing() && !report.findings.is_empty() {
        report.undetermined.push(UndeterminedReason::MissingParentLog);
    }
    Ok(report)
}

/// Normalized, sorted and distinct.
fn list_openable_paths(
    candidates: &SessionCandidates,
    normalizer: &KeyNormalizer,
    directory: &Directory,
) -> Vec<String> {
    let mut paths: Vec<String> = candidates.list_paths().map(|path| normalizer.normalize(path).into_owned()).collect();
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| !directory.may_block_on(path));
    paths
}
