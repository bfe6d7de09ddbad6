//! `check_reading_tool`: which lines of the expected files were read.

mod evidence;
mod expected_diff;
mod file_status;
pub(super) mod files;
mod output;
mod summary;

use assurance_core::keys::{KeyNormalizer, KeySet};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::output::{EvidenceKind, ExcludedEntry, FileEntry, LineRange, Output, UnreadableEntry};

use self::evidence::EvidenceSource;
use self::expected_diff::ExpectedDiff;
use self::file_status::Assessment;
use super::key_source::{ExpectedInput, KeySource, build_path_normalizer};
use super::pagination::{PageInput, paginate};
use super::set_report::{SetReport, SummaryInput};
use super::{Context, DirectoryInput, Tool, ToolDefinition, ToolError};

/// Each expected file is opened, and a range can name more files than any disk holds.
const MAX_EXPECTED_FILES: u64 = 1_000_000;

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<ReadingTool>()];

pub struct ReadingTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub expected: ExpectedInput,
    /// A unified diff file. Its added lines are required.
    #[schemars(example = &"change.diff", extend("x-placeholder" = "FILE"))]
    pub expected_diff: Option<String>,
    /// What you were shown: path, or path:first-last.
    #[schemars(example = ["src/a.rs", "src/b.rs:1-200"], extend("x-placeholder" = "PATH[:LINES]"))]
    pub reads: Option<Vec<String>>,
    /// Instead of reads: "current", or a session log's path.
    #[schemars(example = &"current", extend("x-placeholder" = "FILE|current"))]
    pub log: Option<String>,
    /// Count reads before a compaction. Default with a diff.
    #[schemars(example = true)]
    pub count_compacted: Option<bool>,
    /// Count sub-agents' reads. Default with a diff.
    #[schemars(example = true)]
    pub count_subagents: Option<bool>,
    /// Also list every file.
    #[schemars(example = true)]
    pub list_files: Option<bool>,
    #[serde(flatten)]
    pub directory: DirectoryInput,
    #[serde(flatten)]
    pub summary: SummaryInput,
    #[serde(flatten)]
    pub page: PageInput,
}

impl Tool for ReadingTool {
    const NAME: &'static str = "check_reading_tool";
    const COMMAND: &'static str = "reading";
    const TITLE: &'static str = "Check which files, or which lines of a diff, were read";
    const DESCRIPTION: &'static str = "Reports the unread line ranges of the expected files, or of a diff's added \
        lines. Call it before you report on a review, audit or summary of files. Prefer `log`: a line then counts only \
        if you were shown its present text or wrote it. In `reads`, list the lines that came back, not those you \
        requested. If complete is false, read the rest and call again, or tell the user what you did not read.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let directory = input.directory.open(context)?;
        let normalizer = build_path_normalizer(&directory);
        let diff = ExpectedDiff::load(&input, &directory, context)?;
        let source = load_source(&input, diff.as_ref(), &normalizer, context)?;
        let evidence_source = EvidenceSource::from_input(&input)?;

        let expected_set = source.to_expected_set(&normalizer);
        if expected_set.count() > MAX_EXPECTED_FILES {
            let description = format!("More than {MAX_EXPECTED_FILES} files are expected, which is the limit.");
            return Err(ToolError::LimitExceeded { description, remedies: Vec::new() });
        }
        let paths: Vec<_> = (0..expected_set.count()).map(|index| expected_set.key(index)).collect();
        let paths = KeySet::from_file_paths(paths.iter().map(AsRef::as_ref).collect(), &normalizer);
        let needs_text = diff.is_some() || evidence_source.is_log();
        let files = files::load_files(&directory, paths.keys(), needs_text, context.task)?;
        let evidence = evidence_source.load(&directory, &paths, &files, context)?;
        let assessment = Assessment::new(paths.keys(), files, diff.as_ref(), evidence);

        let found_paths = assessment.list_found_paths();
        let comparison = expected_set.compare(&found_paths);
        let (scope, location) = summary::get_labels(&assessment);
        let mut report = SetReport::new(&comparison, &[&source], &input.summary, scope, location);
        summary::extend_report(&mut report, &assessment, context.output_mode);
        let has_nothing_to_read = paths.keys().is_empty() && is_empty_set_valid(&input, diff.as_ref());
        paginate(input.page, context.output_mode, |page| {
            Output::new(&report, &assessment, input.list_files == Some(true), has_nothing_to_read, page)
        })
    }
}

fn load_source(
    input: &Input,
    diff: Option<&ExpectedDiff>,
    normalizer: &KeyNormalizer,
    context: &Context,
) -> Result<KeySource, ToolError> {
    match diff {
        Some(diff) => Ok(KeySource::from_file_paths(diff.list_paths(), diff.format_derivation())),
        None => input.expected.load(&input.directory, normalizer, context),
    }
}

/// A script lists no files when none changed. A glob without matches, or a diff that was not parsed, is a mistake.
fn is_empty_set_valid(input: &Input, diff: Option<&ExpectedDiff>) -> bool {
    match diff {
        Some(diff) => diff.parse_error.is_none(),
        None => input.expected.files.expected_glob.is_empty(),
    }
}
