//! Usage errors and help.

use std::process::ExitCode;

use assurance_core::text::escape_controls;
use clap::builder::StyledStr;
use clap::error::ContextValue;

/// Prints clap's error or help, and returns its exit code.
pub fn report_usage_error(mut error: clap::Error) -> ExitCode {
    escape_arguments(&mut error);
    // If standard error is closed, the exit code is all that can be reported.
    let _ = error.print();
    // A client retries a Stop hook that exits 2 without end. It only displays the error of one that exits 1.
    let is_hook = std::env::args_os().any(|word| word == "--hook");
    let exit_code = if is_hook { error.exit_code().min(1) } else { error.exit_code() };
    ExitCode::from(exit_code as u8)
}

/// clap quotes arguments verbatim, and a shell glob can turn any file name into an argument.
fn escape_arguments(error: &mut clap::Error) {
    let context: Vec<_> = error.context().map(|(kind, value)| (kind, value.clone())).collect();
    for (kind, value) in context {
        let escaped = match value {
            ContextValue::String(text) => ContextValue::String(escape_controls(&text)),
            ContextValue::StyledStrs(tips) => ContextValue::StyledStrs(
                tips.iter().map(|tip| StyledStr::from(escape_controls(&tip.to_string()))).collect(),
            ),
            other => other,
        };
        error.insert(kind, escaped);
    }
}
