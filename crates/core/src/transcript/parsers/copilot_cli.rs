//! GitHub Copilot CLI's `events.jsonl`.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::TranscriptParser;
use super::content::{parse_arguments, parse_json, parse_text};
use crate::transcript::event::{Agent, Event, Record, ToolOutput};

pub struct CopilotCliParser;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LogRecord<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    id: Option<String>,
    agent_id: Option<String>,
    data: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EventData<'a> {
    session_id: Option<String>,
    context: Value,
    cwd: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    tool_call_id: Option<String>,
    parent_tool_call_id: Option<String>,
    tool_name: String,
    arguments: Option<&'a RawValue>,
    success: Option<bool>,
    result: Option<ToolResult<'a>>,
}

/// Omits `detailedContent`, which only the display gets.
#[derive(Deserialize)]
struct ToolResult<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

impl TranscriptParser for CopilotCliParser {
    fn parse_record(&self, json: &str) -> Option<Record> {
        let log_record: LogRecord = serde_json::from_str(json).ok()?;
        let data: EventData = log_record.data.map_or_else(|| Some(EventData::default()), parse_json)?;
        let subagent_id = log_record.agent_id.or(data.parent_tool_call_id);
        let agent = subagent_id.map_or(Agent::Main, |id| Agent::Subagent { id: Some(id) });
        let mut record = Record { id: log_record.id, agent, ..Record::default() };
        match &*log_record.r#type {
            "session.start" | "session.resume" | "session.context_changed" => {
                record.working_directory = data.context["cwd"].as_str().map(str::to_owned).or(data.cwd);
                record.session.id = data.session_id;
            }
            "user.message" => record.events.push(Event::Prompt { text: parse_text(data.content), parent_id: None }),
            "assistant.message" => record.events.push(Event::Response),
            "tool.execution_start" => {
                let input = parse_arguments(data.arguments);
                record.events.push(Event::Call { id: data.tool_call_id?, tool: data.tool_name, input });
            }
            "tool.execution_complete" => {
                let text = parse_text(data.result.and_then(|result| result.content));
                let output = ToolOutput { text, is_error: data.success != Some(true) };
                record.events.push(Event::Output { call_id: data.tool_call_id?, output });
            }
            "session.compaction_complete" if data.success == Some(false) => {}
            // A truncation gives counts, not ids, so any earlier output may be gone.
            "session.compaction_complete" | "session.context_cleared" | "session.truncation" => {
                record.events.push(Event::Compacted);
            }
            "session.compaction_start" => {}
            _ => return None,
        }
        Some(record)
    }
}
