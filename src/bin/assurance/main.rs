//! The local tools at the command line, for people and CI.

mod directory;
mod flags;
mod hook;
mod markdown;
mod progress;
mod reading;
mod report;
mod session;
mod sets;
mod stale;
mod table;
mod usage;

use std::io::{self, Write};
use std::process::ExitCode;

use assurance::fs::Access;
use assurance::sandbox::{self, ReadScope};
use assurance::tools::{self, Context, ToolDefinition, ToolError};
use assurance_core::task::TaskState;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use jiff::tz::TimeZone;

use report::{Report, print_diagnostic};

const EXIT_INCOMPLETE: u8 = 1;
const EXIT_INVALID_INPUT: u8 = 2;

/// The command-line adapter of one tool.
struct Subcommand {
    /// The [`ToolDefinition::command`] of the tool.
    name: &'static str,
    /// Adds positional arguments, further flags and an example to the flags that derive from the tool's input.
    extend: fn(Command) -> Command,
    run: fn(&ToolDefinition, &ArgMatches, &Context) -> Result<Report, ToolError>,
}

fn list_subcommands() -> impl Iterator<Item = (&'static Subcommand, &'static ToolDefinition)> {
    let all = [
        directory::SUBCOMMANDS,
        table::SUBCOMMANDS,
        sets::SUBCOMMANDS,
        reading::SUBCOMMANDS,
        session::SUBCOMMANDS,
        stale::SUBCOMMANDS,
    ];
    all.into_iter().flatten().filter_map(|subcommand| {
        Some((subcommand, tools::list_tools().into_iter().find(|tool| tool.command == subcommand.name)?))
    })
}

fn main() -> ExitCode {
    let command = build_command();
    let words = flags::join_boolean_values(&command, std::env::args_os());
    let matches = match command.try_get_matches_from(words) {
        Ok(matches) => matches,
        Err(error) => return usage::report_usage_error(error),
    };
    let time_zone = TimeZone::system();
    sandbox::confine(ReadScope::Anywhere);
    for (subcommand, tool) in list_subcommands() {
        if let Some(matches) = matches.subcommand_matches(subcommand.name) {
            return run_subcommand(subcommand, tool, matches, &time_zone);
        }
    }
    match matches.subcommand_matches("completions").and_then(|matches| matches.get_one::<Shell>("shell")) {
        Some(&shell) => print_completions(shell),
        None => ExitCode::from(EXIT_INVALID_INPUT),
    }
}

fn build_command() -> Command {
    let completions = Command::new("completions")
        .about("Print a shell completion script")
        .arg(Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
        .after_help("Example:\n  assurance completions bash > ~/.local/share/bash-completion/completions/assurance");
    Command::new("assurance")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Check, by arithmetic, whether all of the data is there")
        .after_help("Exit 0: complete or current. 1: any other result. 2: invalid usage or input.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(list_subcommands().map(|(subcommand, tool)| (subcommand.extend)(flags::build_subcommand(tool))))
        .subcommand(completions)
}

fn run_subcommand(
    subcommand: &Subcommand,
    tool: &ToolDefinition,
    matches: &ArgMatches,
    time_zone: &TimeZone,
) -> ExitCode {
    let task = TaskState::default();
    let output_mode = flags::get_output_mode(matches);
    let context = Context { access: &Access::Anywhere, output_mode, time_zone, task: &task, session_id: None };
    match progress::run_with_spinner(&task, || (subcommand.run)(tool, matches, &context)) {
        Ok(report) if report.is_all_clear || matches.get_flag("exit_zero") => {
            print_output(&report.text, ExitCode::SUCCESS)
        }
        Ok(report) => print_output(&report.text, ExitCode::from(EXIT_INCOMPLETE)),
        Err(error) => {
            print_diagnostic(&tool.format_error(&error, &context));
            ExitCode::from(EXIT_INVALID_INPUT)
        }
    }
}

fn print_completions(shell: Shell) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut build_command(), "assurance", &mut script);
    print_output(&String::from_utf8_lossy(&script), ExitCode::SUCCESS)
}

/// Returns `exit_code` if `text` was written, or if a reader such as `head` closed the pipe.
fn print_output(text: &str, exit_code: ExitCode) -> ExitCode {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            print_diagnostic(&format!("cannot write to standard output: {error}"));
            ExitCode::from(EXIT_INVALID_INPUT)
        }
        _ => exit_code,
    }
}
