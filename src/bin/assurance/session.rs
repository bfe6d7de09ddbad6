//! `assurance session`.

use assurance::tools::session::{FindingEntry, Output, SessionTool};
use assurance::tools::{Context, Tool, ToolDefinition, ToolError, run_tool};
use assurance_core::text::escape_controls;
use clap::{ArgMatches, Command};

use crate::Subcommand;
use crate::flags::{build_switch, parse_input};
use crate::hook::{Decision, ErrorChannel, HookError, StopEvent, run_stop_hook};
use crate::report::Report;

pub const SUBCOMMANDS: &[Subcommand] =
    &[Subcommand { name: SessionTool::COMMAND, extend: extend_command, run: run_command }];

fn extend_command(command: Command) -> Command {
    let hook = build_switch("hook", "Act as a Stop hook: check the current turn of the event's log, and block once");
    command
        .arg(hook.conflicts_with_all(["json", "format", "log", "current_turn"]))
        .after_help("Example:\n  assurance session --log session.jsonl")
}

fn run_command(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    if matches.get_flag("hook") {
        return Ok(run_stop_hook(context, ErrorChannel::SystemMessage, |event| {
            decide_stop(event, tool, matches, context)
        }));
    }
    let output = run_tool::<SessionTool>(parse_input::<SessionTool>(matches, context)?, context)?;
    let is_all_clear = output.findings_count == 0 && output.undetermined.is_none();
    Ok(Report::from_output(&output, is_all_clear, context, render_text))
}

fn decide_stop(
    event: &StopEvent,
    tool: &ToolDefinition,
    matches: &ArgMatches,
    context: &Context,
) -> Result<Decision, HookError> {
    let convert_error = |error: ToolError| HookError::Check(tool.format_error(&error, context));
    let mut input = parse_input::<SessionTool>(matches, context).map_err(convert_error)?;
    input.log = Some(event.get_log_path()?.to_owned());
    input.current_turn = Some(true);
    input.directory.folder = input.directory.folder.or(event.get_working_directory().map(str::to_owned));
    let output = run_tool::<SessionTool>(input, context).map_err(convert_error)?;
    if let Some(reason) = output.undetermined {
        return Err(HookError::Check(reason));
    }
    if output.findings_count == 0 {
        return Ok(Decision::Allow);
    }
    let findings: Vec<String> = output.findings.iter().map(format_finding).collect();
    let reason =
        format!("Before you answer, read these lines, or tell the user that you did not: {}", findings.join("; "));
    Ok(Decision::Block { reason })
}

fn render_text(output: &Output) -> String {
    let findings = output.findings.iter().map(|finding| format!("  unread   {}", format_finding(finding)));
    let lines = std::iter::once(output.summary.clone()).chain(findings).chain(output.more.clone());
    lines.map(|line| escape_controls(&line) + "\n").collect()
}

/// `a.rs:21-80,95-99 (the client truncated the output)`
fn format_finding(finding: &FindingEntry) -> String {
    let ranges: Vec<String> = finding.unread.iter().map(|range| format!("{}-{}", range.from, range.to)).collect();
    format!("{}:{} ({})", finding.path, ranges.join(","), finding.reason)
}
