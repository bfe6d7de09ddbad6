//! `assurance table`.

use assurance::tools::table_coverage::{Output, TableCoverageTool};
use assurance::tools::{Context, ToolDefinition, ToolError, run_tool};
use clap::{ArgMatches, Command};

use crate::directory::render::CoverageView;
use crate::{Report, Subcommand, flags};

pub const SUBCOMMANDS: &[Subcommand] = &[Subcommand { name: "table", extend, run }];

const EXAMPLES: &str = "Examples:
  assurance table sales.parquet --column day --group-by store
  assurance table register.xlsx --column 'Invoice No'
  assurance table --source-glob 'bank/*.csv' --column Date \\
    --amount-column Amount --balance-column Balance";

fn extend(command: Command) -> Command {
    command
        .arg(flags::build_positional("source", "FILE", "The table, or - for standard input"))
        .arg(flags::build_positional(
            "period_range",
            "RANGE",
            "The periods or numbers that should be there, such as 2024",
        ))
        .after_help(EXAMPLES)
}

fn run(_: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    let output = run_tool::<TableCoverageTool>(flags::parse_input::<TableCoverageTool>(matches, context)?, context)?;
    Ok(Report::from_output_with_markdown(
        &output,
        output.complete,
        context,
        |output| build_view(output).render_text(),
        |output| build_view(output).render_markdown(),
    ))
}

fn build_view(output: &Output) -> CoverageView<'_> {
    CoverageView {
        summary: &output.summary,
        headline: &output.headline,
        series: output.series.iter().map(|series| (series.name.as_str(), &series.counts)).collect(),
        series_count: output.series_count,
        coverage: &output.coverage,
        findings: list_findings(output),
        notes: output.notes.iter().map(String::as_str).collect(),
        more: output.more.as_deref(),
    }
}

fn list_findings(output: &Output) -> Vec<(&'static str, String)> {
    let format_group = |group: &Option<String>| group.as_ref().map(|group| format!(" ({group})")).unwrap_or_default();
    let mut findings = Vec::new();
    for entry in &output.balance_breaks {
        let location = format!("row {} of {}{}", entry.row, entry.file, format_group(&entry.group));
        findings.push(("break", format!("{location}: {}", entry.description)));
    }
    for entry in &output.duplicates {
        findings.push(("duplicate", format!("{}{}, {} times", entry.key, format_group(&entry.group), entry.count)));
    }
    for entry in &output.invalid_rows {
        findings.push(("invalid", format!("row {} of {}: {}", entry.row, entry.file, entry.why)));
    }
    findings.extend(output.unreadable_files.iter().map(|entry| ("unreadable", entry.why.clone())));
    findings
}
