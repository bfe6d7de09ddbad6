//! `assurance reading --hook`: blocks the agent once if required lines are unread.

use assurance::tools::reading::{FileEntry, Input, Output, ReadingTool};
use assurance::tools::{Context, ToolDefinition, ToolError};
use assurance_core::text::{truncate_text, truncate_text_to};
use clap::ArgMatches;

use super::text::format_unread_ranges;
use crate::flags::parse_input;
use crate::hook::{Decision, ErrorChannel, HookError, StopEvent, run_stop_hook};
use crate::report::Report;
use crate::sets::keys::split_values;

/// Leaves most of a hook's message for the unread ranges.
const MAX_SUMMARY_BYTES: usize = 3_000;

pub fn run_hook(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Report {
    run_stop_hook(context, ErrorChannel::StandardError, |event| {
        let log_path = event.get_log_path()?;
        let output = build_input(log_path, event, matches, context)
            .and_then(|input| super::run_with_all_files(input, context))
            .map_err(|error| HookError::Check(tool.format_error(&error, context)))?;
        decide(output)
    })
}

fn build_input(log_path: &str, event: &StopEvent, matches: &ArgMatches, context: &Context) -> Result<Input, ToolError> {
    for parameter in ["expected", "expected_file", "expected_diff"] {
        if matches.get_one::<String>(parameter).is_some_and(|value| value == "-") {
            let reason = "cannot be used with --hook, because standard input holds the event";
            return Err(ToolError::invalid_argument(parameter, "-", reason));
        }
    }
    let mut input = parse_input::<ReadingTool>(matches, context)?;
    // A script passes whichever files changed. Even a single one is a file to read, never a list of others.
    split_values(&mut input.expected.expected);
    input.log = Some(log_path.to_owned());
    input.directory.folder = input.directory.folder.or(event.get_working_directory().map(str::to_owned));
    Ok(input)
}

fn decide(output: Output) -> Result<Decision, HookError> {
    if output.set.complete || output.has_nothing_to_read {
        return Ok(Decision::Allow);
    }
    // The agent cannot fix any other problem by reading, so it goes to the user.
    if output.set.missing_count == 0 && output.partial_count == 0 {
        return Err(HookError::Check(output.set.summary));
    }
    let unread_files = output.files.iter().flatten().filter(|file| !file.unread.is_empty());
    let reason = format!(
        "{}. Before you answer, read these lines, or tell the user that you did not: {}",
        truncate_text_to(&output.set.summary, MAX_SUMMARY_BYTES),
        unread_files.map(describe_unread_lines).collect::<Vec<_>>().join("; ")
    );
    Ok(Decision::Block { reason })
}

fn describe_unread_lines(file: &FileEntry) -> String {
    match file.unread.as_slice() {
        [range] if range.from == 1 && range.to as u64 == file.lines => {
            format!("{} (all of it)", truncate_text(&file.key))
        }
        _ => format!("{}:{}", truncate_text(&file.key), format_unread_ranges(file, ",")),
    }
}
