//! `assurance stale`: total a table, record its facts, and check them later.

use assurance::tools::staleness::{Output, ReadAs, StalenessTool};
use assurance::tools::{Context, ToolDefinition, ToolError, run_tool};
use assurance_core::number::Verdict;
use assurance_core::text::escape_controls;
use clap::{Arg, ArgMatches, Command};

use super::report::{format_json, print_diagnostic};
use super::{Report, Subcommand, flags};

pub const SUBCOMMANDS: &[Subcommand] = &[Subcommand { name: "stale", extend, run }];

fn extend(command: Command) -> Command {
    let record = flags::build_switch("record", "Print only the source's facts, to be saved for --recorded-facts");
    command
        .arg(flags::build_positional("source", "SOURCE", "The file to total or to check"))
        .arg(Arg::new("extra_sources").num_args(1..).hide(true))
        .arg(record.conflicts_with_all(["recorded_facts", "document", "tolerance", "limit", "offset"]))
        .after_help(
            "Examples:\n  \
             assurance stale --source-glob 'sales/*.csv' --filter 'status!=Void'\n  \
             assurance stale sales.csv --record > sales.facts.json\n  \
             assurance stale sales.csv --recorded-facts sales.facts.json",
        )
}

fn run(_: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    if matches.contains_id("extra_sources") {
        let reason = "is needed for several files, in quotes so that the shell does not expand it";
        return Err(ToolError::unusable_argument("source_glob", reason));
    }
    let output = run_tool::<StalenessTool>(flags::parse_input::<StalenessTool>(matches, context)?, context)?;
    if matches.get_flag("record") {
        return record_facts(&output);
    }
    Ok(Report::from_output(&output, output.verdict == Verdict::Current, context, render_text))
}

/// Prints what the facts omit, and every warning, on standard error.
fn record_facts(output: &Output) -> Result<Report, ToolError> {
    let Some(facts) = &output.facts else {
        return Err(ToolError::unusable_argument(
            "record",
            format!("has nothing to record: {}", output.sentence.trim_end_matches('.')),
        ));
    };
    match &output.read_as {
        None => print_diagnostic(&format!("only the sha256 was recorded. {}", output.sentence)),
        Some(read_as) => {
            let caveats = list_missing_totals(read_as).chain(read_as.warnings.iter().cloned());
            caveats.chain(output.more.clone()).for_each(|line| print_diagnostic(&line));
        }
    }
    Ok(Report { text: format_json(facts), is_all_clear: true })
}

fn render_text(output: &Output) -> String {
    let mut lines = vec![format!("{}: {}", output.verdict.as_str(), output.sentence)];
    for divergence in &output.divergences {
        lines.push(format!(
            "  differs    {}: was {}, is {}",
            divergence.measure, divergence.claimed, divergence.current
        ));
    }
    lines.extend(output.unchecked.iter().map(|entry| format!("  unchecked  {}: {}", entry.measure, entry.why)));
    lines.extend(output.matched.iter().map(|measure| format!("  holds      {measure}")));
    let facts = output.facts.as_ref().filter(|_| !output.has_claims());
    for total in facts.iter().flat_map(|facts| facts.get_totals()) {
        lines.push(format!("  total      {}: {}", total.name, total.total));
    }
    if let Some(read_as) = &output.read_as {
        for entry in &read_as.left_out {
            let file = entry.file.as_ref().map(|file| format!("{file}, ")).unwrap_or_default();
            lines.push(format!("  left out   {file}row {}: {}", entry.row, entry.why));
        }
        lines.extend(read_as.warnings.iter().map(|warning| format!("  warning    {warning}")));
        if facts.is_some() {
            lines.extend(list_missing_totals(read_as).map(|line| format!("  {line}")));
        }
    }
    if facts.is_some() {
        lines.push(
            "To save the facts, add --record > facts.json. To check them later: --recorded-facts facts.json".into(),
        );
    }
    lines.extend(output.more.clone());
    lines.iter().map(|line| escape_controls(line) + "\n").collect()
}

fn list_missing_totals(read_as: &ReadAs) -> impl Iterator<Item = String> {
    read_as.not_totalled.iter().map(|column| format!("no total for {}: {}", column.name, column.why))
}
