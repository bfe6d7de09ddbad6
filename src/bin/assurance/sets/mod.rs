//! `assurance diff` and `assurance retrieval`.

pub mod keys;

use assurance::tools::retrieval::RetrievalCoverageTool;
use assurance::tools::set_report::SetOutput;
use assurance::tools::sets::SetCoverageTool;
use assurance::tools::{Context, ToolDefinition, ToolError, parse_arguments, run_tool};
use assurance_core::text::{escape_controls, format_sample};
use clap::{ArgMatches, Command};
use serde_json::Value;

use crate::{Report, Subcommand, flags};

/// A summary names this many missing keys, so a shorter list is not printed again.
const SUMMARY_KEY_COUNT: u64 = 3;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { name: "diff", extend: extend_diff, run: run_diff },
    Subcommand { name: "retrieval", extend: extend_retrieval, run: run_retrieval },
];

/// Adds `--fail-on-unexpected`, and describes the flags in `list_parameters` as taking a file or a list.
pub fn add_key_flags(mut command: Command, list_parameters: &[&str]) -> Command {
    for parameter in list_parameters {
        let help = "A file of keys, - for standard input, or a comma list";
        command = command.mut_arg(parameter, |flag| flag.value_name("KEYS").help(help));
    }
    command.arg(flags::build_switch("fail_on_unexpected", "Exit 1 also when a key was not expected"))
}

/// Whether the command exits 0.
pub fn is_all_clear(output: &SetOutput, matches: &ArgMatches) -> bool {
    output.complete && !(output.unexpected_count > 0 && matches.get_flag("fail_on_unexpected"))
}

/// The summary, the unexpected keys and the missing keys, with control characters escaped.
pub fn format_lines(output: &SetOutput) -> Vec<String> {
    let mut lines = vec![escape_controls(&output.summary)];
    if output.unexpected_count > 0 {
        lines.push(format!("not expected: {}", format_sample(&output.unexpected, output.unexpected_count)));
    }
    lines.extend(format_missing_lines(output));
    lines
}

/// Joins `lines` and the advice on paging.
pub fn join_lines(lines: Vec<String>, more: Option<&str>) -> String {
    lines.into_iter().chain(more.map(escape_controls)).map(|line| line + "\n").collect()
}

fn format_missing_lines(output: &SetOutput) -> Vec<String> {
    if output.missing_count <= SUMMARY_KEY_COUNT {
        return Vec::new();
    }
    output.missing.iter().map(|missing| format!("  missing  {}", escape_controls(&missing.key))).collect()
}

fn extend_diff(command: Command) -> Command {
    add_key_flags(command, &["expected", "found"]).after_help(
        "Examples:\n  assurance diff --expected-range INV-0001..INV-0500 --found done.txt\n  \
         assurance diff --expected register.csv --expected-column invoice \\\n    --found-glob 'receipts/*' --match contains",
    )
}

fn extend_retrieval(command: Command) -> Command {
    add_key_flags(command, &["expected_documents"])
        .after_help("Example:\n  assurance retrieval --expected-glob 'contracts/*' --retrieved-chunks chunks.json")
}

fn run_diff(_: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    let mut input = flags::parse_input::<SetCoverageTool>(matches, context)?;
    let expected = &mut input.expected;
    keys::resolve_key_list("expected", &mut expected.expected, &mut expected.files.expected_file, &input.directory)?;
    keys::resolve_key_list("found", &mut input.found, &mut input.found_file, &input.directory)?;
    let output = run_tool::<SetCoverageTool>(input, context)?;
    Ok(Report::from_output(&output, is_all_clear(&output.set, matches), context, |output| {
        let mut lines = format_lines(&output.set);
        if output.duplicates_count > Some(SUMMARY_KEY_COUNT) {
            let duplicates = output.duplicates.iter().flatten();
            lines.extend(
                duplicates.map(|entry| format!("  repeated {} ({} times)", escape_controls(&entry.key), entry.count)),
            );
        }
        join_lines(lines, output.more.as_deref())
    }))
}

fn run_retrieval(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    let mut arguments = flags::collect_arguments(tool, matches, context)?;
    if let Some(chunks) = arguments.get_mut("retrieved_chunks") {
        *chunks = parse_chunks(chunks.as_str().unwrap_or_default())?;
    }
    let mut input: assurance::tools::retrieval::Input = parse_arguments(arguments)?;
    let (list, file) = (&mut input.expected_documents, &mut input.expected_files.expected_file);
    keys::resolve_key_list("expected_documents", list, file, &input.directory)?;
    keys::split_values(&mut input.retrieved_documents);
    let output = run_tool::<RetrievalCoverageTool>(input, context)?;
    Ok(Report::from_output(&output, is_all_clear(&output.set, matches), context, |output| {
        // The summary already names the documents that were not expected.
        let mut lines = vec![escape_controls(&output.set.summary)];
        lines.extend(format_missing_lines(&output.set));
        join_lines(lines, output.more.as_deref())
    }))
}

/// Parses one JSON value, or JSON Lines as an array.
fn parse_chunks(text: &str) -> Result<Value, ToolError> {
    let mut values: Vec<Value> = (serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>())
        .map_err(|error| ToolError::unusable_argument("retrieved_chunks", format!("is not valid JSON ({error})")))?;
    Ok(if values.len() == 1 { values.swap_remove(0) } else { values.into() })
}
