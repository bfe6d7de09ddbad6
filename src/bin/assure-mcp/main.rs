//! The hosted Assure API as MCP tools, on standard input and output.
//!
//! All of the package's HTTP and API key code is in this directory, where the library cannot import it.

mod api;
mod check;
mod deadline;
mod failure;
mod key;
mod retry;
mod settings;
mod submission;
mod tools;
mod withholding;

use std::io::{self, Write};
use std::process::ExitCode;

use assurance::mcp;
use clap::Parser;

const ENVIRONMENT_HELP: &str = "\
Environment:
  ASSURE_KEY_FILE      The file that holds the API key
  ASSURE_LANE          Without ASSURE_KEY_FILE, the key is in ~/.assure-dogfood/<ASSURE_LANE>.key
  ASSURE_API           The base URL [default: https://api.symbolia.ai]
  ASSURE_WAIT_SECONDS  The timeout of one call [default: 50]";

/// MCP tools for the hosted Assure API. An independent client
#[derive(Parser)]
#[command(name = "assure-mcp", version, after_help = ENVIRONMENT_HELP)]
struct Options {
    /// Print the tools and exit, without reading the key or sending a request
    #[arg(long)]
    selftest: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let tools = tools::AssureTools::default();
    let result = if options.selftest { mcp::selftest(&tools, "") } else { mcp::serve(tools) };
    if let Err(error) = result {
        // `eprintln!` panics if standard error is closed.
        _ = writeln!(io::stderr(), "assure-mcp: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
