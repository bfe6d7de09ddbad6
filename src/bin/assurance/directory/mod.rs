//! `assurance check` and `assurance list`: the periods in a directory.

pub mod render;

use assurance::tools::directory::coverage::{self, CoverageTool};
use assurance::tools::directory::list::{self, ListTool};
use assurance::tools::{Context, Tool, ToolDefinition, ToolError, parse_arguments, run_tool};
use assurance_core::text::escape_controls;
use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgMatches, Command};

use super::{Report, Subcommand, flags};
use render::CoverageView;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { name: CoverageTool::COMMAND, extend: extend_check, run: run_check },
    Subcommand { name: ListTool::COMMAND, extend: extend_list, run: run_list },
];

fn extend_check(command: Command) -> Command {
    add_range_arguments(command).after_help("Example:\n  assurance check reports 2024 --glob 'sales_*' --skip 2024-08")
}

fn extend_list(command: Command) -> Command {
    add_range_arguments(command).after_help("Example:\n  assurance list reports 'Q1 2024'")
}

fn add_range_arguments(command: Command) -> Command {
    let range_help = "The periods that should be there, such as 2024 or 'last 6 months'";
    command
        .mut_arg("cadence", |cadence| cadence.visible_alias("expect"))
        .arg(flags::build_positional("folder", "DIR", "The directory. Default: the current one"))
        .arg(flags::build_positional("period_range", "RANGE", range_help))
        .arg(build_bound_flag("from", "The first period that should be there"))
        .arg(build_bound_flag("to", "The last period that should be there"))
}

fn build_bound_flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name("PERIOD")
        .value_parser(NonEmptyStringValueParser::new())
        .conflicts_with_all(["period_range", "period_range_by_position"])
        .help(help)
}

/// Runs `T` with `--from` and `--to` joined into `period_range`.
fn run_with_bounds<T: Tool>(
    tool: &ToolDefinition,
    matches: &ArgMatches,
    context: &Context,
) -> Result<T::Output, ToolError> {
    let mut arguments = flags::collect_arguments(tool, matches, context)?;
    let bounds = ["from", "to"].map(|name| matches.get_one::<String>(name).map_or("", String::as_str));
    if bounds != ["", ""] {
        arguments.insert("period_range".into(), bounds.join("..").into());
    }
    run_tool::<T>(parse_arguments(arguments)?, context)
}

fn run_check(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    let output = run_with_bounds::<CoverageTool>(tool, matches, context)?;
    let render_text = |output: &coverage::Output| create_view(output).render_text();
    let render_markdown = |output: &coverage::Output| create_view(output).render_markdown();
    Ok(Report::from_output_with_markdown(&output, output.complete, context, render_text, render_markdown))
}

fn run_list(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    let output = run_with_bounds::<ListTool>(tool, matches, context)?;
    Ok(Report::from_output(&output, output.undetermined.is_none(), context, render_list))
}

fn create_view(output: &coverage::Output) -> CoverageView<'_> {
    CoverageView {
        summary: &output.summary,
        headline: &output.headline,
        series: output.series.iter().map(|series| (series.pattern.as_str(), &series.counts)).collect(),
        series_count: output.series_count,
        coverage: &output.coverage,
        findings: Vec::new(),
        notes: output.notes.iter().map(String::as_str).collect(),
        more: output.more.as_deref(),
    }
}

fn render_list(output: &list::Output) -> String {
    let mut lines = vec![output.summary.clone()];
    lines.extend(output.periods.iter().map(|period| format!("  {}  {}", period.key, period.files.join(", "))));
    lines.extend(output.unmatched.iter().map(|path| format!("  no period  {path}")));
    lines.extend(output.more.clone());
    lines.iter().map(|line| escape_controls(line) + "\n").collect()
}
