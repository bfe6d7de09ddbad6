//! The local tools, over MCP on standard input and output.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use assurance::fs::{Access, Directory, Roots};
use assurance::mcp::{self, LocalTools};
use assurance::sandbox::{self, ReadScope};
use clap::Parser;
use jiff::tz::TimeZone;

/// Read-only MCP tools that tell an agent when it has read only part of the data
#[derive(Parser)]
#[command(name = "assurance-mcp", version)]
struct Options {
    /// Grant directories. ASSURANCE_MCP_ROOTS grants more. With neither, the start directory is the root
    #[arg(long, value_name = "DIR", num_args = 1..)]
    root: Vec<PathBuf>,
    /// Grant directories of client logs, which only the `log` argument can reach
    #[arg(long, value_name = "DIR", num_args = 1..)]
    logs: Vec<PathBuf>,
    /// Print the tools and the sandbox status, then exit
    #[arg(long)]
    selftest: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let roots = open_roots(options.root);
    let logs = Roots::from_paths(&options.logs);
    roots.rejected.iter().chain(&logs.rejected).for_each(print_diagnostic);
    let time_zone = TimeZone::system();
    let readable_paths: Vec<_> = roots.directories().iter().chain(logs.directories()).map(Directory::path).collect();
    let sandbox_status = sandbox::confine(ReadScope::Inside(&readable_paths));
    let tools = LocalTools { access: Access::Granted { roots, logs }, time_zone };

    let result =
        if options.selftest { mcp::selftest(&tools, &format!("{sandbox_status}\n")) } else { mcp::serve(tools) };
    if let Err(error) = result {
        print_diagnostic(error);
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn open_roots(mut paths: Vec<PathBuf>) -> Roots {
    let variable = std::env::var_os("ASSURANCE_MCP_ROOTS").unwrap_or_default();
    paths.extend(std::env::split_paths(&variable).filter(|path| !path.as_os_str().is_empty()));
    if paths.is_empty() { Roots::from_working_directory() } else { Roots::from_paths(&paths) }
}

/// Unlike `eprintln!`, this does not panic if standard error is closed.
fn print_diagnostic(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "assurance-mcp: {message}");
}
