//! The Stop hook protocol of Claude Code, Codex, Gemini CLI and Copilot CLI.
//!
//! A hook never exits 2: a client takes that for "continue", and would run the hook again without end.

use assurance::tools::Context;
use assurance_core::text::{escape_controls, truncate_text_to};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::flags::read_text_file;
use crate::report::{Report, print_diagnostic};

/// Clients keep 10,000 characters of a hook's message.
const MAX_MESSAGE_BYTES: usize = 9_000;

/// What a client writes to the hook's standard input.
#[derive(Deserialize)]
pub struct StopEvent {
    #[serde(alias = "transcriptPath")]
    transcript_path: Option<String>,
    /// In a `SubagentStop` event, where `transcript_path` is the parent's.
    agent_transcript_path: Option<String>,
    hook_event_name: Option<String>,
    cwd: Option<String>,
    /// Whether the agent is continuing because a hook blocked it.
    #[serde(alias = "stopHookActive")]
    stop_hook_active: Option<bool>,
}

pub enum Decision {
    Allow,
    Block { reason: String },
}

/// How a hook tells the user that it checked nothing.
#[derive(Clone, Copy)]
pub enum ErrorChannel {
    /// With exit code 1.
    StandardError,
    /// With exit code 0. Codex discards the standard error of a hook that exits 1.
    SystemMessage,
}

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error("--hook takes a Stop event as JSON on standard input ({0}).")]
    InvalidEvent(#[from] serde_json::Error),
    #[error("The event has no {field}, so nothing was checked.")]
    NoLog { field: &'static str },
    /// The tool's own message.
    #[error("{0}")]
    Check(String),
}

impl StopEvent {
    /// The log of the agent that stopped. A sub-agent is never judged by its parent's log.
    pub fn get_log_path(&self) -> Result<&str, HookError> {
        match (self.agent_transcript_path.as_deref(), self.transcript_path.as_deref()) {
            (Some(path), _) if !path.is_empty() => Ok(path),
            _ if self.hook_event_name.as_deref() == Some("SubagentStop") => {
                Err(HookError::NoLog { field: "agent_transcript_path" })
            }
            (_, Some(path)) if !path.is_empty() => Ok(path),
            _ => Err(HookError::NoLog { field: "transcript_path" }),
        }
    }

    pub fn get_working_directory(&self) -> Option<&str> {
        self.cwd.as_deref()
    }
}

/// Reads the event and reports what `decide` returns. An agent that was blocked once is not checked again.
pub fn run_stop_hook(
    context: &Context,
    error_channel: ErrorChannel,
    decide: impl FnOnce(&StopEvent) -> Result<Decision, HookError>,
) -> Report {
    let decision = read_event(context).and_then(|event| match event.stop_hook_active {
        Some(true) => Ok(Decision::Allow),
        _ => decide(&event),
    });
    match (decision, error_channel) {
        (Ok(Decision::Allow), _) => Report { text: String::new(), is_all_clear: true },
        (Ok(Decision::Block { reason }), _) => {
            build_response(&json!({"decision": "block", "reason": format_message(&reason)}))
        }
        (Err(error), ErrorChannel::SystemMessage) => {
            build_response(&json!({"systemMessage": format_message(&format!("assurance: {error}"))}))
        }
        (Err(error), ErrorChannel::StandardError) => {
            print_diagnostic(&error.to_string());
            Report { text: String::new(), is_all_clear: false }
        }
    }
}

fn read_event(context: &Context) -> Result<StopEvent, HookError> {
    let text = read_text_file("-", "hook", context);
    Ok(serde_json::from_str(&text.map_err(|error| HookError::Check(error.format_message(context.output_mode, &[])))?)?)
}

/// Clients display the message in a terminal, and it holds file names.
fn format_message(message: &str) -> String {
    truncate_text_to(&escape_controls(message), MAX_MESSAGE_BYTES)
}

fn build_response(response: &Value) -> Report {
    Report { text: format!("{response}\n"), is_all_clear: true }
}
