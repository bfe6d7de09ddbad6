//! Gemini CLI's chat recording: JSON Lines, or one document with a `messages` list.

use serde::Deserialize;
use serde_json::Value;

use super::TranscriptParser;
use crate::transcript::event::{Event, Record, SessionIdentity, ToolOutput};

const SHELL_TOOL: &str = "run_shell_command";
/// Precedes the first line of a command's output, on the same line.
const SHELL_OUTPUT_LABEL: &str = "Output: ";
/// Replaces an old output that was removed from the context.
const MASKED_OUTPUT_TAG: &str = "<tool_output_masked>";

pub struct GeminiCliParser;

/// The header, a message or an update.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogRecord {
    session_id: Option<String>,
    project_hash: Option<String>,
    messages: Option<Vec<LogRecord>>,
    id: Option<String>,
    r#type: Option<String>,
    content: Value,
    tool_calls: Vec<ToolCall>,
    #[serde(rename = "$set")]
    update: Option<Box<LogRecord>>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolCall {
    id: String,
    name: String,
    args: Value,
    status: String,
    result: Value,
}

impl TranscriptParser for GeminiCliParser {
    fn parse_record(&self, json: &str) -> Option<Record> {
        let record: LogRecord = serde_json::from_str(json).ok()?;
        if let Some(record_id) = record.rewind_to {
            return Some(Record::from_events(vec![Event::RewoundBefore { record_id }]));
        }
        if let Some(update) = record.update {
            return Some(Record::from_events(update.messages.map(parse_history).unwrap_or_default()));
        }
        if record.project_hash.is_some() {
            let session = SessionIdentity { id: record.session_id, ..SessionIdentity::default() };
            let events = record.messages.map(parse_history).unwrap_or_default();
            return Some(Record { session, events, ..Record::default() });
        }
        let id = Some(record.id.clone()?);
        Some(Record { id, events: parse_message(record)?, ..Record::default() })
    }
}

/// A list of messages replaces the whole history.
fn parse_history(messages: Vec<LogRecord>) -> Vec<Event> {
    std::iter::once(Event::Compacted).chain(messages.into_iter().filter_map(parse_message).flatten()).collect()
}

fn parse_message(message: LogRecord) -> Option<Vec<Event>> {
    match message.r#type.as_deref()? {
        "gemini" => Some(message.tool_calls.into_iter().flat_map(parse_tool_call).chain([Event::Response]).collect()),
        "user" => Some(vec![parse_user_message(&message.content)]),
        "info" | "warning" | "error" => Some(Vec::new()),
        _ => None,
    }
}

/// A user message is a prompt, or repeats the results that the preceding message already holds.
fn parse_user_message(content: &Value) -> Event {
    let parts = list_parts(content);
    if parts.iter().any(|part| part["functionResponse"].is_object()) {
        let masked =
            parts.iter().filter(|part| get_output(part).is_some_and(|text| text.starts_with(MASKED_OUTPUT_TAG)));
        let call_ids = masked.filter_map(|part| part["functionResponse"]["id"].as_str()).map(str::to_owned);
        return Event::Cleared { call_ids: call_ids.collect() };
    }
    let texts: Vec<&str> = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).collect();
    // The generated context lists the files of the working directory, which the user did not name.
    let texts: Vec<&str> = texts.into_iter().filter(|text| !text.starts_with("<session_context>")).collect();
    Event::Prompt { text: texts.join("\n"), parent_id: None }
}

/// A message is logged again whenever it changes, so each result first clears its earlier versions.
fn parse_tool_call(call: ToolCall) -> Vec<Event> {
    if call.result.is_null() {
        return Vec::new();
    }
    let texts: Vec<&str> = list_parts(&call.result).iter().filter_map(get_output).collect();
    let mut text = texts.join("\n");
    let mut is_error = call.status != "success";
    if call.name == SHELL_TOOL {
        text = text.replacen(SHELL_OUTPUT_LABEL, "Output:\n", 1);
        is_error |= text.lines().any(|line| line.strip_prefix("Exit Code: ").is_some_and(|code| code != "0"));
    }
    vec![
        Event::Cleared { call_ids: vec![call.id.clone()] },
        Event::Call { id: call.id.clone(), tool: call.name, input: call.args },
        Event::Output { call_id: call.id, output: ToolOutput { text, is_error } },
    ]
}

fn list_parts(content: &Value) -> &[Value] {
    content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice)
}

fn get_output(part: &Value) -> Option<&str> {
    part["functionResponse"]["response"]["output"].as_str().or(part["text"].as_str())
}
