//! `check_staleness_tool`: the exact row count and totals of a table, and whether recorded ones still hold.

mod claims;
mod comparison;
mod document;
mod facts;
mod output;
mod sentence;
mod source;
mod table;

use assurance_core::number::{BigDecimal, Tolerance, Verdict};
use assurance_core::text::truncate_text;
use assurance_formats::structure::{Parallelism, ScanOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use claims::Claims;
use comparison::Comparison;
use document::Document;
pub use facts::{Facts, RecordedOptions, RecordedTotal};
pub use output::{DivergenceEntry, MeasuredValue, NotTotalledEntry, Output, ReadAs, SkippedRowEntry, UncheckedEntry};
use sentence::Sentence;
use source::{Source, SourceContents};

use super::pagination::{PageInput, measure_json_bytes, paginate};
use super::table_source::{JsonDecimal, SourceInput, TableInput};
use super::{Context, DirectoryInput, OutputMode, Tool, ToolDefinition, ToolError};
use crate::fs::{Directory, OpenError};
use crate::limits;

/// In a result that has claims, `facts` may use half of the space.
const MAX_FACTS_BYTES: usize = limits::MAX_RESULT_BYTES / 2;

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<StalenessTool>()];

pub struct StalenessTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub directory: DirectoryInput,
    #[serde(flatten)]
    pub source: SourceInput,
    /// Earlier `facts`, or any of their keys.
    #[schemars(example = serde_json::json!({"rows": 2, "numeric": [{"name": "amount", "total": 30.5}]}))]
    pub recorded_facts: Option<Facts>,
    /// Or a table whose rows and totals are the claims.
    #[schemars(example = &"summary.csv", extend("x-placeholder" = "FILE"))]
    pub document: Option<String>,
    /// Allowed difference in a total. Default: under 0.005.
    #[schemars(with = "Option<f64>", example = 0.5, extend("x-placeholder" = "AMOUNT"))]
    pub tolerance: Option<JsonDecimal>,
    #[serde(flatten)]
    pub table: TableInput,
    #[serde(flatten)]
    pub page: PageInput,
}

/// A source that was read and compared with its claims.
struct Check {
    source: Source,
    /// The read options of the call, completed from its recorded facts.
    table_input: TableInput,
    contents: SourceContents,
    comparison: Comparison,
    /// Why a document gave no claims.
    absence_reason: Option<String>,
    has_total_claims: bool,
}

impl Tool for StalenessTool {
    const NAME: &'static str = "check_staleness_tool";
    const COMMAND: &'static str = "stale";
    const TITLE: &'static str = "Get exact totals, or check recorded ones against their source";
    const DESCRIPTION: &'static str = "Get the exact row count and column totals of CSV, Excel, JSON or Parquet files; never add them up yourself. \
Without claims it returns `facts`: store them unchanged, and send them as `recorded_facts` before you repeat a figure. \
Only the verdict \"current\" is an all-clear. On \"contradicted\", use the values in `divergences`. Otherwise say that the \
figure is unverified; `unchecked` gives the cause.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let check = compare_source(&input, context)?;
        let has_claims = check.comparison.count_claims() > 0;
        let verdict = if check.source.is_gone() { Verdict::SourceGone } else { check.comparison.get_verdict() };
        let table = check.contents.table.as_ref().ok();
        let warnings = table.map(|table| table.list_warnings(context)).unwrap_or_default();

        let mut sentence = build_sentence(&check, verdict, &warnings, &input, context);
        let mut facts = Facts::from_source(&check.contents, &check.table_input);
        let is_size_limited = has_claims && context.output_mode != OutputMode::Json;
        if facts.take_if(|facts| is_size_limited && measure_json_bytes(facts) > MAX_FACTS_BYTES).is_some() {
            sentence.add_clause("`facts` is omitted because of its size: call without claims to get it".into());
        }
        let sentence = sentence.finish();
        let output = paginate(input.page, context.output_mode, |page| Output {
            read_as: table.map(|table| ReadAs::new(table, &warnings, page)),
            // Without claims the facts are the result, so their size must not shorten the lists.
            facts: facts.as_ref().filter(|_| has_claims).cloned(),
            ..Output::new(verdict, &sentence, &check.comparison, page)
        })?;
        Ok(Output { facts, ..output })
    }
}

fn compare_source(input: &Input, context: &Context) -> Result<Check, ToolError> {
    let directory = input.directory.open(context)?;
    let tolerance = input.tolerance.as_ref().map(parse_tolerance).transpose()?;
    let recorded_facts = input.recorded_facts.as_ref().filter(|facts| facts.has_claims());
    let table_input =
        input.recorded_facts.as_ref().map_or_else(|| input.table.clone(), |facts| facts.complete_options(&input.table));
    let filter = table_input.parse_filter()?;
    let mut options = ScanOptions {
        read: table_input.to_read_options()?,
        filter: &filter,
        parallelism: Parallelism::AUTO,
        keeps_lone_cells: false,
    };
    let source = Source::resolve(&input.source, &directory, context)?;

    // With recorded facts, `document` only names what made them.
    let document_path = input.document.as_deref().filter(|_| recorded_facts.is_none());
    let document = document_path.map(|path| read_document(path, &source, &directory, &options, context)).transpose()?;
    // A document without a total may turn out to claim nothing, and the result then records all facts.
    let needs_sha256 = match recorded_facts {
        Some(facts) => facts.sha256.is_some(),
        None => !document.as_ref().is_some_and(Document::has_totals),
    };
    // `sheet` may be meant for the document alone.
    if document.as_ref().is_some_and(Document::is_workbook) && !source.may_have_sheets() {
        options.read.sheet = None;
    }
    let contents = source.read(&directory, &options, &input.table, needs_sha256, context)?;

    let mut claims = match (recorded_facts, document) {
        (Some(facts), _) => Claims::from_facts(facts),
        (None, Some(document)) => document.into_claims(contents.table.as_ref().ok()),
        (None, None) => Claims::default(),
    };
    let (absence_reason, has_total_claims) = (claims.absence_reason.take(), !claims.totals.is_empty());
    let mut comparison = claims.compare(&contents, tolerance.as_ref(), context);
    comparison.discount_divergences_of_unchanged_file("record the facts again");
    Ok(Check { source, table_input, contents, comparison, absence_reason, has_total_claims })
}

fn parse_tolerance(tolerance: &JsonDecimal) -> Result<Tolerance, ToolError> {
    if tolerance.0 < BigDecimal::default() {
        return Err(ToolError::invalid_argument("tolerance", tolerance, "is negative"));
    }
    Ok(Tolerance::Absolute(tolerance.0.clone()))
}

fn read_document(
    path: &str,
    source: &Source,
    directory: &Directory,
    options: &ScanOptions,
    context: &Context,
) -> Result<Document, ToolError> {
    let file = match directory.open(path) {
        Ok(file) => file,
        Err(error @ OpenError::NotFound) => {
            return Ok(Document::WithoutClaims(format!("{} {error}", truncate_text(path))));
        }
        Err(error) => return Err(ToolError::open_failed("document", path, error)),
    };
    if source.includes_file(&file, directory) {
        return Ok(Document::WithoutClaims("the document is its own source, and would always match".into()));
    }
    Ok(Document::read(&file, path, options, context))
}

fn build_sentence(check: &Check, verdict: Verdict, warnings: &[String], input: &Input, context: &Context) -> Sentence {
    let (source_name, table) = (&check.source.name, check.contents.table.as_ref());
    let mut sentence = match check.comparison.count_claims() {
        0 if verdict != Verdict::SourceGone => {
            Sentence::from_totals(table, source_name, check.absence_reason.as_deref(), context)
        }
        _ => Sentence::from_comparison(verdict, &check.comparison, source_name, input.document.as_deref()),
    };
    sentence.add_warnings(warnings);
    if input.tolerance.is_some() && !check.has_total_claims {
        let parameter = context.output_mode.format_parameter("tolerance");
        sentence.add_clause(format!("{parameter} applies to totals, and none was claimed"));
    }
    if let Some(clause) = table.ok().and_then(|table| table.describe_unread_sheets(context)) {
        sentence.add_clause(clause);
    }
    sentence
}
