//! Messages of the Anthropic Messages, OpenAI Chat Completions and OpenAI Responses APIs.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::TranscriptParser;
use super::content::{Content, parse_arguments, parse_json, parse_text};
use crate::transcript::event::{Event, Record, ToolOutput};

/// Types of Responses items that hold no output of a local tool.
const IGNORED_ITEM_TYPES: &[&str] = &[
    "additional_tools",
    "agent_message",
    "ghost_snapshot",
    "image_generation_call",
    "reasoning",
    "tool_search_call",
    "tool_search_output",
    "web_search_call",
];

pub struct MessageParser;

/// A message, or another item of the Responses API.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item<'a> {
    #[serde(borrow)]
    r#type: Option<Cow<'a, str>>,
    role: Option<Cow<'a, str>>,
    content: Option<&'a RawValue>,
    tool_calls: Option<Vec<ChatToolCall<'a>>>,
    #[serde(alias = "tool_call_id")]
    call_id: Option<String>,
    name: Option<String>,
    #[serde(alias = "input", alias = "action")]
    arguments: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    /// Cursor nests the content here.
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ChatToolCall<'a> {
    id: String,
    #[serde(borrow, alias = "custom")]
    function: Item<'a>,
}

impl TranscriptParser for MessageParser {
    fn parse_record(&self, json: &str) -> Option<Record> {
        let item: Item = serde_json::from_str(json).ok()?;
        if item.r#type.is_none() && item.role.is_some() && item.message.is_some() {
            return Some(Record::from_events(vec![Event::OutputNotLogged]));
        }
        item.into_events().map(Record::from_events)
    }
}

impl Item<'_> {
    /// Returns `None` for an unknown type or shape.
    pub fn into_events(self) -> Option<Vec<Event>> {
        let event = match self.r#type.as_deref().unwrap_or("message") {
            "message" => return self.into_message_events(),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                let id = self.call_id.clone()?;
                self.into_call(id)
            }
            "function_call_output" | "custom_tool_call_output" | "local_shell_call_output" => {
                build_output(self.call_id?, self.output)
            }
            "compaction" => Event::Compacted,
            other => return IGNORED_ITEM_TYPES.contains(&other).then(Vec::new),
        };
        Some(vec![event])
    }

    fn into_message_events(self) -> Option<Vec<Event>> {
        let content = self.content.and_then(parse_json::<Content>);
        match self.role.as_deref()? {
            "tool" => Some(vec![build_output(self.call_id?, self.content)]),
            "assistant" => {
                let mut events = content.map(|mut content| content.take_tool_events()).unwrap_or_default();
                events.extend(self.tool_calls.into_iter().flatten().map(|call| call.function.into_call(call.id)));
                events.push(Event::Response);
                Some(events)
            }
            "user" => {
                let mut content = content?;
                let mut events = content.take_tool_events();
                if events.is_empty() {
                    events.push(Event::Prompt { text: content.into_text(), parent_id: None });
                }
                Some(events)
            }
            "system" | "developer" => Some(Vec::new()),
            _ => None,
        }
    }

    fn into_call(self, id: String) -> Event {
        Event::Call { id, tool: self.name.unwrap_or_default(), input: parse_arguments(self.arguments) }
    }
}

/// OpenAI's formats have no error flag, so the first line of the text decides.
fn build_output(call_id: String, content: Option<&RawValue>) -> Event {
    const ERROR_TERMS: [&str; 5] = ["error", "fail", "denied", "rejected", "not found"];
    let text = parse_text(content);
    let first_line = text.lines().next().unwrap_or_default().to_ascii_lowercase();
    let is_error = ERROR_TERMS.iter().any(|term| first_line.contains(term));
    Event::Output { call_id, output: ToolOutput { text, is_error } }
}
