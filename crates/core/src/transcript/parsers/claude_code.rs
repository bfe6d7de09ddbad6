//! Claude Code's session log, and the records of its SDK and GitHub Action.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::TranscriptParser;
use super::content::{Content, parse_json};
use super::unknown::is_removal_type;
use crate::transcript::event::{Agent, Event, Record, SessionIdentity};

/// Frequent types that never affect the context. Listing them saves the other parsers' attempts.
const METADATA_TYPES: &[&str] = &[
    "agent-name",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "result",
    "summary",
];
/// The starts of `user` messages that the client generates. They start a turn, but the user named no file in them.
const GENERATED_MESSAGE_PREFIXES: [&str; 3] = ["<task-notification>", "<local-command-", "<bash-"];

pub struct ClaudeCodeParser;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogRecord<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    subtype: Option<Cow<'a, str>>,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    session_id: Option<String>,
    is_sidechain: Option<bool>,
    agent_id: Option<String>,
    /// The SDK's mark on a sub-agent's record.
    #[serde(rename = "parent_tool_use_id")]
    parent_tool_use_id: Option<String>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    cwd: Option<String>,
    message: Option<Message<'a>>,
    attachment: Option<&'a RawValue>,
    /// The client's own copy of an output. Only its truncation flag is used.
    tool_use_result: Option<&'a RawValue>,
    replacements: Value,
    microcompact_metadata: Value,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Content<'a>,
}

impl TranscriptParser for ClaudeCodeParser {
    fn parse_record(&self, json: &str) -> Option<Record> {
        let mut record: LogRecord = serde_json::from_str(json).ok()?;
        let events = match &*record.r#type {
            "assistant" => parse_assistant_message(record.message.take()?),
            "user" => parse_user_message(record.message.take()?, &record),
            "attachment" => parse_attachment(&parse_json(record.attachment?).unwrap_or_default()),
            "system" => parse_system_record(&record)?,
            "content-replacement" => {
                let replacements = record.replacements.as_array().into_iter().flatten();
                vec![Event::Replaced { call_ids: collect_strings(replacements.map(|entry| &entry["toolUseId"])) }]
            }
            other if METADATA_TYPES.contains(&other) => Vec::new(),
            _ => return None,
        };
        let agent = match (record.is_sidechain, record.parent_tool_use_id) {
            (Some(true), _) => Agent::Subagent { id: record.agent_id },
            (_, Some(call_id)) => Agent::Subagent { id: Some(call_id) },
            _ => Agent::Main,
        };
        let session = match agent {
            Agent::Main => SessionIdentity { id: record.session_id, ..SessionIdentity::default() },
            Agent::Subagent { .. } => SessionIdentity { parent_id: record.session_id, ..SessionIdentity::default() },
        };
        Some(Record { id: record.uuid, agent, working_directory: record.cwd, session, events })
    }
}

fn parse_assistant_message(mut message: Message) -> Vec<Event> {
    let mut events = message.content.take_tool_events();
    events.push(Event::Response);
    events
}

fn parse_user_message(mut message: Message, record: &LogRecord) -> Vec<Event> {
    let mut events = message.content.take_tool_events();
    if let [Event::Output { call_id, .. }] = &events[..]
        && record.tool_use_result.is_some_and(is_truncated_by_token_cap)
    {
        events.push(Event::Truncated { call_id: call_id.clone() });
    }
    if events.is_empty() && record.is_meta != Some(true) && record.is_compact_summary != Some(true) {
        let mut text = message.content.into_text();
        if GENERATED_MESSAGE_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
            text.clear();
        }
        events.push(Event::Prompt { text, parent_id: record.parent_uuid.clone() });
    }
    events
}

fn is_truncated_by_token_cap(result: &RawValue) -> bool {
    const FLAG: &str = "truncatedByTokenCap";
    // The search avoids parsing a copy of every file that was read.
    memchr::memmem::find(result.get().as_bytes(), FLAG.as_bytes()).is_some()
        && parse_json::<Value>(result).is_some_and(|result| result["file"][FLAG] == true)
}

fn parse_system_record(record: &LogRecord) -> Option<Vec<Event>> {
    match record.subtype.as_deref().unwrap_or_default() {
        "compact_boundary" => Some(vec![Event::Compacted]),
        "microcompact_boundary" => {
            let call_ids = record.microcompact_metadata["compactedToolIds"].as_array()?;
            Some(vec![Event::Cleared { call_ids: collect_strings(call_ids.iter()) }])
        }
        subtype if is_removal_type(subtype) => None,
        _ => Some(Vec::new()),
    }
}

fn parse_attachment(attachment: &Value) -> Vec<Event> {
    let content = &attachment["content"];
    let event = match attachment["type"].as_str().unwrap_or_default() {
        "file" => parse_excerpt(&attachment["filename"], &content["file"]["startLine"], &content["file"]["content"]),
        "selected_lines_in_ide" => parse_excerpt(&attachment["filename"], &attachment["lineStart"], content),
        "nested_memory" => parse_instruction_file(content),
        "instructions" => {
            return attachment["files"].as_array().into_iter().flatten().filter_map(parse_instruction_file).collect();
        }
        "edited_text_file" => parse_edit_snippet(attachment),
        "read_truncation_notice" => attachment["toolUseID"].as_str().map(|id| Event::Truncated { call_id: id.into() }),
        _ => None,
    };
    event.into_iter().collect()
}

fn parse_instruction_file(file: &Value) -> Option<Event> {
    parse_excerpt(&file["path"], &Value::Null, &file["content"])
}

fn parse_excerpt(path: &Value, first_number: &Value, text: &Value) -> Option<Event> {
    let first_number = first_number.as_u64().unwrap_or(1) as usize;
    Some(Event::from_file_excerpt(path.as_str()?.into(), first_number, text.as_str()?))
}

fn parse_edit_snippet(attachment: &Value) -> Option<Event> {
    Some(Event::Attachment {
        path: attachment["filename"].as_str()?.into(),
        text: attachment["snippet"].as_str()?.into(),
    })
}

fn collect_strings<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<String> {
    values.filter_map(Value::as_str).map(str::to_owned).collect()
}
