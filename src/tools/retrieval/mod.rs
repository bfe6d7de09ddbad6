//! `check_retrieval_coverage_tool`: compares the documents that a question spans with those that chunks came from.

use assurance_core::keys::chunks::find_chunk_documents;
use assurance_core::text::{format_sample, truncate_text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::key_source::{ExpectedFileInput, SourceArguments, build_normalizer, check_read_options};
use super::pagination::{PageInput, Paginated, paginate};
use super::set_report::{SetOutput, SetReport, SummaryInput};
use super::{Context, DirectoryInput, Tool, ToolDefinition, ToolError};

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<RetrievalCoverageTool>()];

pub struct RetrievalCoverageTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Every document that the question spans.
    #[schemars(example = ["msa.md", "amendment.md"], extend("x-list-only" = true))]
    pub expected_documents: Option<Vec<String>>,
    /// Chunks or whole responses, as retrieved.
    #[schemars(example = json!([{"metadata": {"source": "msa.md"}}]), extend("items" = {"type": "object"}))]
    pub retrieved_chunks: Option<Vec<Value>>,
    // `retrieved_chunks` takes strings too, but a portable schema allows one type of item, and some clients enforce it.
    /// Or each chunk's document name, as a string.
    #[schemars(example = ["msa.md"], extend("x-list-only" = true, "x-placeholder" = "NAME"))]
    pub retrieved_documents: Option<Vec<String>>,
    /// Dotted path of the document's name in a chunk.
    #[schemars(example = &"metadata.source")]
    pub document_field: Option<String>,
    #[serde(flatten)]
    pub expected_files: ExpectedFileInput,
    #[serde(flatten)]
    pub directory: DirectoryInput,
    /// Default: path with a glob, else exact.
    #[serde(rename = "match")]
    #[schemars(example = &"path", extend("x-placeholder" = "RULE"))]
    pub match_rule: Option<MatchRule>,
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
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    pub set: SetOutput,
    /// The same keys as `unexpected`.
    pub out_of_scope: Vec<String>,
    pub out_of_scope_count: u64,
    /// The fields that named the documents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl Tool for RetrievalCoverageTool {
    const NAME: &str = "check_retrieval_coverage_tool";
    const COMMAND: &str = "retrieval";
    const TITLE: &str = "Check that retrieved chunks reach every expected document";
    const DESCRIPTION: &str = "Says which documents that a question spans have no retrieved chunk. Call it after a search, \
before you answer about all of them. Pass chunks as the retriever gave them; their text may be left out. One chunk reaches a \
document, which is not reading it. If complete is false, retrieve the missing documents or tell the user the summary.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        if input.retrieved_chunks.is_none() && input.retrieved_documents.is_none() {
            return Err(ToolError::missing_argument(&["retrieved_chunks", "retrieved_documents"]));
        }
        let has_glob = !input.expected_files.expected_glob.is_empty();
        let are_keys_paths = input.match_rule.map_or(has_glob, |rule| rule == MatchRule::Path);
        let normalizer = build_normalizer(are_keys_paths, &input.directory, context)?;
        let arguments = SourceArguments {
            source_parameters: &["expected_documents", "expected_glob", "expected_file"],
            list: input.expected_documents.as_deref(),
            ..input.expected_files.to_arguments()?
        };
        check_read_options(&[&arguments])?;
        let source = arguments.load(&input.directory, &normalizer, context)?;
        let expected = source.to_expected_set(&normalizer);
        let is_expected = |key: &str| expected.position(key).is_some();
        let documents = find_chunk_documents(
            input.retrieved_chunks.as_deref().unwrap_or_default(),
            input.document_field.as_deref(),
            is_expected,
        )
        .map_err(|error| {
            ToolError::unusable_argument("document_field", format!("must name a field of every chunk: {error}"))
        })?;
        let keys: Vec<_> =
            documents.keys.iter().chain(input.retrieved_documents.iter().flatten()).map(String::as_str).collect();
        let comparison = expected.compare(&keys);

        let mut report = SetReport::new(
            &comparison,
            &[&source],
            &input.summary,
            "documents this question spans",
            "the retrieved set",
        );
        let out_of_scope = comparison.unexpected();
        if !out_of_scope.is_empty() {
            let names = format_sample(out_of_scope, out_of_scope.len() as u64);
            report.clauses.push(format!("retrieved from outside the scope: {names}"));
        }
        paginate(input.page, context.output_mode, |page| Output {
            set: report.to_output(page),
            out_of_scope: page.select(out_of_scope, |&key| key.to_owned()),
            out_of_scope_count: out_of_scope.len() as u64,
            document_field: (!documents.fields.is_empty()).then(|| truncate_text(&documents.fields.join(", "))),
            more: None,
        })
    }
}
