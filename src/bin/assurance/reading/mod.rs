//! `assurance reading`.

mod hook;
mod lcov;
mod markdown;
mod reads;
mod text;

use assurance::tools::pagination::PageInput;
use assurance::tools::reading::{Input, Output, ReadingTool};
use assurance::tools::{Context, OutputMode, ToolDefinition, ToolError, run_tool};
use clap::{ArgMatches, Command};

use crate::Subcommand;
use crate::flags::{build_switch, parse_input};
use crate::report::{Report, print_diagnostic};
use crate::sets::keys::resolve_path_list;
use crate::sets::{add_key_flags, is_all_clear};

pub const SUBCOMMANDS: &[Subcommand] = &[Subcommand { name: "reading", extend: extend_command, run: run_command }];

const EXAMPLES: &str = "Examples:
  assurance reading --expected-glob 'src/**/*.rs' --log current
  git diff main | assurance reading --expected-diff - --log session.jsonl --format markdown";

fn extend_command(command: Command) -> Command {
    let hook = build_switch("hook", "Act as a Stop hook: read the event on standard input, and block the agent once");
    let lcov = build_switch("lcov", "Print line coverage in LCOV format");
    let expected_help = "The files to read: a comma list, a file that lists them, or - for standard input";
    add_key_flags(command, &[])
        .arg(hook.conflicts_with_all(["json", "format", "lcov", "log", "reads", "fail_on_unexpected", "list_files"]))
        .arg(lcov.conflicts_with_all(["json", "format", "limit", "offset"]))
        .mut_arg("expected", |flag| flag.value_name("PATHS").help(expected_help))
        .mut_arg("expected_diff", |flag| {
            flag.help("A unified diff, or - for standard input. Its added lines are required")
        })
        .after_help(EXAMPLES)
}

fn run_command(tool: &ToolDefinition, matches: &ArgMatches, context: &Context) -> Result<Report, ToolError> {
    if matches.get_flag("hook") {
        return Ok(hook::run_hook(tool, matches, context));
    }
    let mut input = parse_input::<ReadingTool>(matches, context)?;
    resolve_path_list(&mut input.expected, &input.directory, context);
    input.reads = input.reads.map(|values| reads::split_reads(&values, context)).transpose()?;
    if matches.get_flag("lcov") {
        let output = run_with_all_files(input, context)?;
        print_diagnostic(&output.set.summary);
        return Ok(Report { text: lcov::format_lcov(&output), is_all_clear: is_all_clear(&output.set, matches) });
    }
    let output = run_tool::<ReadingTool>(input, context)?;
    let is_all_clear = is_all_clear(&output.set, matches);
    Ok(Report::from_output_with_markdown(&output, is_all_clear, context, text::format_text, markdown::format_markdown))
}

/// Runs the check with every file listed, and no list truncated.
fn run_with_all_files(input: Input, context: &Context) -> Result<Output, ToolError> {
    let input = Input { list_files: Some(true), page: PageInput::default(), ..input };
    run_tool::<ReadingTool>(input, &Context { output_mode: OutputMode::Json, ..*context })
}
