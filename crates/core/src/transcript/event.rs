//! The events that every client's records are converted to.

use serde_json::Value;

/// One record of a log.
#[derive(Debug, Default)]
pub struct Record {
    /// What a later [`Event::Prompt`] or [`Event::RewoundBefore`] refers to.
    pub id: Option<String>,
    pub agent: Agent,
    /// Applies to this record and to the following ones.
    pub working_directory: Option<String>,
    pub session: SessionIdentity,
    pub events: Vec<Event>,
}

/// Whose context a record belongs to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Agent {
    #[default]
    Main,
    /// Older versions of Claude Code log a sub-agent's records among its parent's, without an id.
    Subagent { id: Option<String> },
}

/// What relates a log to other logs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionIdentity {
    /// Absent from a sub-agent's log if the client gives it the id of its parent.
    pub id: Option<String>,
    /// Present in a sub-agent's log.
    pub parent_id: Option<String>,
    pub fork_point: Option<ForkPoint>,
}

/// The prefix of another log that a forked session continues.
#[derive(Clone, Debug, PartialEq)]
pub struct ForkPoint {
    pub log_id: String,
    pub byte_count: u64,
}

#[derive(Debug)]
pub enum Event {
    /// A message from the user. A `parent_id` other than the latest record's rewinds the conversation to that record.
    Prompt {
        text: String,
        parent_id: Option<String>,
    },
    /// A message from the model. The next prompt starts a new turn.
    Response,
    Call {
        id: String,
        tool: String,
        input: Value,
    },
    Output {
        call_id: String,
        output: ToolOutput,
    },
    /// Text of a file that the client added to the context without a call.
    Attachment {
        path: String,
        text: String,
    },
    /// The client shortened this output, and says so only outside its text.
    Truncated {
        call_id: String,
    },
    /// Every earlier output left the context.
    Compacted,
    /// These outputs left the context.
    Cleared {
        call_ids: Vec<String>,
    },
    /// The model received a preview in place of these outputs.
    Replaced {
        call_ids: Vec<String>,
    },
    /// The latest turns were undone.
    RolledBack {
        turn_count: usize,
    },
    /// This record and all later ones were undone.
    RewoundBefore {
        record_id: String,
    },
    /// The record's format never stores tool output.
    OutputNotLogged,
}

/// A tool's result as the model received it. It is never the client's own copy, which can be longer.
#[derive(Debug)]
pub struct ToolOutput {
    pub text: String,
    pub is_error: bool,
}

impl Record {
    pub fn from_events(events: Vec<Event>) -> Self {
        Self { events, ..Self::default() }
    }
}

impl Event {
    /// An attachment whose `text` starts at line `first_number` of the file.
    pub fn from_file_excerpt(path: String, first_number: usize, text: &str) -> Self {
        let numbered_lines = (first_number..usize::MAX).zip(text.lines());
        Self::Attachment { path, text: numbered_lines.map(|(number, line)| format!("{number}\t{line}\n")).collect() }
    }
}
