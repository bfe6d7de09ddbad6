//! `check_set_coverage_tool`: compares a declared set of keys with the found keys.

mod mismatch;

use assurance_core::keys::{ExpectedSet, SetComparison};
use assurance_core::text::format_sample;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::key_source::{ExpectedInput, KeySource, Side, SourceArguments, build_normalizer, check_read_options};
use super::pagination::{PageInput, Paginated, paginate};
use super::set_report::{SetOutput, SetReport, SummaryInput};
use super::{Context, DirectoryInput, OutputMode, Tool, ToolDefinition, ToolError};

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<SetCoverageTool>()];

pub struct SetCoverageTool;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub expected: ExpectedInput,
    /// Rows of expected_file: Column=value, Column!=value.
    #[serde(default)]
    #[schemars(example = ["status!=Void"], extend("x-placeholder" = "CONDITION"))]
    pub expected_filter: Vec<String>,
    /// The keys that were covered. May be empty.
    #[schemars(example = ["a.md"], extend("x-list-only" = true))]
    pub found: Option<Vec<String>>,
    /// As expected_glob.
    #[serde(default)]
    #[schemars(example = ["out/*.json"])]
    pub found_glob: Vec<String>,
    /// As expected_file.
    #[schemars(example = &"done.txt")]
    pub found_file: Option<String>,
    /// Its column or JSON field.
    #[schemars(example = &"order_id")]
    pub found_column: Option<String>,
    /// Its sheet.
    #[schemars(example = &"Done")]
    pub found_sheet: Option<String>,
    /// As expected_filter.
    #[serde(default)]
    #[schemars(example = ["status=done"], extend("x-placeholder" = "CONDITION"))]
    pub found_filter: Vec<String>,
    #[serde(flatten)]
    pub directory: DirectoryInput,
    /// contains finds INV-12 in scans/INV-12_acme.pdf. Default: path with a glob, else exact.
    #[serde(rename = "match")]
    #[schemars(example = &"contains", extend("x-placeholder" = "RULE"))]
    pub match_rule: Option<MatchRule>,
    /// Names the found side in the summary.
    #[serde(rename = "where")]
    #[schemars(example = &"the ledger", extend("x-placeholder" = "NAME"))]
    pub location: Option<String>,
    #[serde(flatten)]
    pub summary: SummaryInput,
    #[serde(flatten)]
    pub page: PageInput,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatchRule {
    Exact,
    Path,
    Contains,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    pub set: SetOutput,
    /// Keys that `expected_file` repeats. They do not change the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<Vec<DuplicateKey>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates_count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct DuplicateKey {
    pub key: String,
    pub count: u64,
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl Tool for SetCoverageTool {
    const NAME: &str = "check_set_coverage_tool";
    const COMMAND: &str = "diff";
    const TITLE: &str = "Check that every expected key was found";
    const DESCRIPTION: &str = "Compares the keys that should be covered (ids, paths, rows) with those that were. Call it \
before you say that a whole set was handled, or to match register rows to files. Give each side one source; prefer a glob, \
file or range to typing keys. near_misses never count. If complete is false, handle the missing keys or tell the user the summary.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let location = input.get_location(context.output_mode)?;
        let match_rule = input.get_match_rule();
        let normalizer = build_normalizer(match_rule == MatchRule::Path, &input.directory, context)?;
        let [expected_arguments, found_arguments] = input.to_source_arguments(match_rule)?;
        let (expected_source, found_source) = rayon::join(
            || expected_arguments.load(&input.directory, &normalizer, context),
            || found_arguments.load(&input.directory, &normalizer, context),
        );
        let (expected_source, found_source) = (expected_source?, found_source?);
        let (expected, found) =
            rayon::join(|| expected_source.to_expected_set(&normalizer), || found_source.list_keys());
        context.task.check_cancelled()?;
        let comparison = input.compare_keys(&expected, &found, match_rule)?;
        context.task.check_cancelled()?;

        let mut report =
            SetReport::new(&comparison, &[&expected_source, &found_source], &input.summary, "items", location);
        if input.has_same_sources(&expected_source, &found_source) {
            report
                .undetermined
                .push("Both sides are the same keys of one source, which proves nothing. Give two sources.".into());
        }
        if match_rule != MatchRule::Contains {
            let hint = mismatch::describe_form_mismatch(&comparison, report.has_near_misses(), context.output_mode);
            report.clauses.extend(hint);
        }
        let duplicates = input.expected.files.expected_file.is_some().then(|| expected.duplicates());
        report.clauses.extend(duplicates.and_then(describe_duplicates));
        paginate(input.page, context.output_mode, |page| Output {
            set: report.to_output(page),
            duplicates: duplicates
                .map(|list| page.select(list, |&(key, count)| DuplicateKey { key: key.into(), count })),
            duplicates_count: duplicates.map(|list| list.len() as u64),
            more: None,
        })
    }
}

impl Input {
    /// Models mistake `where` for an SQL clause.
    fn get_location(&self, output_mode: OutputMode) -> Result<&str, ToolError> {
        let Some(location) = &self.location else { return Ok("the found set") };
        if location.split('=').skip(1).any(|value| value.trim_start().starts_with(['\'', '"'])) {
            let filter = output_mode.format_argument("expected_filter", vec!["status=paid"]);
            let reason = format!("only names the found side in the summary. To select rows, use {filter}");
            return Err(ToolError::unusable_argument("where", reason));
        }
        Ok(location)
    }

    fn get_match_rule(&self) -> MatchRule {
        let has_glob = !self.expected.files.expected_glob.is_empty() || !self.found_glob.is_empty();
        self.match_rule.unwrap_or(if has_glob { MatchRule::Path } else { MatchRule::Exact })
    }

    fn to_source_arguments(&self, match_rule: MatchRule) -> Result<[SourceArguments<'_>; 2], ToolError> {
        let expected = SourceArguments { filter: &self.expected_filter, ..self.expected.to_arguments()? };
        let found = SourceArguments {
            side: Side::Found,
            source_parameters: &["found", "found_glob", "found_file"],
            list: self.found.as_deref(),
            globs: &self.found_glob,
            range: None,
            file: self.found_file.as_deref(),
            column: self.found_column.as_deref(),
            sheet: self.found_sheet.as_deref(),
            filter: &self.found_filter,
            read_options: expected.read_options,
            skips_empty_files: match_rule == MatchRule::Contains,
        };
        check_read_options(&[&expected, &found])?;
        Ok([expected, found])
    }

    fn compare_keys<'a>(
        &self,
        expected: &'a ExpectedSet<'a>,
        found: &[&'a str],
        match_rule: MatchRule,
    ) -> Result<SetComparison<'a>, ToolError> {
        if match_rule == MatchRule::Contains {
            let to_tool_error =
                |error| ToolError::invalid_argument("match", "contains", format!("cannot be used: {error}"));
            return expected.compare_substrings(found).map_err(|error| to_tool_error(error).with_example("exact"));
        }
        Ok(if self.found_glob.is_empty() { expected.compare(found) } else { expected.compare_file_paths(found) })
    }

    fn has_same_sources(&self, expected: &KeySource, found: &KeySource) -> bool {
        let has_same_globs = !self.found_glob.is_empty() && self.found_glob == self.expected.files.expected_glob;
        has_same_globs || expected.is_same_selection(found)
    }
}

fn describe_duplicates(duplicates: &[(&str, u64)]) -> Option<String> {
    let keys = duplicates.iter().map(|(key, count)| format!("{key} ({count} times)"));
    (!duplicates.is_empty())
        .then(|| format!("expected more than once: {}", format_sample(keys, duplicates.len() as u64)))
}
