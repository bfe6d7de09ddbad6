//! Codex CLI's rollout file.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::TranscriptParser;
use super::content::{parse_json, parse_text};
use super::messages::Item;
use super::unknown::is_removal_type;
use crate::transcript::event::{Event, ForkPoint, Record, SessionIdentity};
use crate::transcript::string_literal::parse_string_literal;

/// Codex truncates each output again at this many tokens before it sends it, and logs the longer text.
/// Newer records state their own limit.
const DEFAULT_TOKEN_LIMIT: usize = 12_000;
const BYTES_PER_TOKEN: usize = 4;
/// Starts the message in which Codex sends `AGENTS.md`. The file's directory follows.
const INSTRUCTIONS_PREFIX: &str = "# AGENTS.md instructions for ";

pub struct CodexParser;

#[derive(Deserialize)]
struct LogRecord<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    payload: Option<&'a RawValue>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct TurnContext {
    cwd: Option<String>,
}

#[derive(Deserialize)]
struct EventMessage<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    message: Option<&'a RawValue>,
    num_turns: Option<usize>,
}

impl TranscriptParser for CodexParser {
    fn parse_record(&self, json: &str) -> Option<Record> {
        let record: LogRecord = serde_json::from_str(json).ok()?;
        let event = match &*record.r#type {
            "session_meta" => return Some(parse_session_metadata(&parse_json(record.payload?)?)),
            "turn_context" => {
                let context: TurnContext = parse_json(record.payload?)?;
                return Some(Record { working_directory: context.cwd, ..Record::default() });
            }
            "response_item" => {
                let token_limit = record.metadata["fallback_token_limit_override"].as_u64();
                let token_limit = token_limit.map_or(DEFAULT_TOKEN_LIMIT, |limit| limit as usize);
                let events = parse_json::<Item>(record.payload?)?.into_events()?;
                let events = events.into_iter().filter_map(|event| adapt_event(event, token_limit));
                return Some(Record::from_events(events.collect()));
            }
            "event_msg" => {
                let message: EventMessage = parse_json(record.payload?)?;
                match &*message.r#type {
                    "user_message" => Some(Event::Prompt { text: parse_text(message.message), parent_id: None }),
                    "agent_message" | "task_complete" | "turn_aborted" => Some(Event::Response),
                    "thread_rolled_back" => Some(Event::RolledBack { turn_count: message.num_turns? }),
                    // A `compacted` record precedes it.
                    "context_compacted" => None,
                    other if is_removal_type(other) => return None,
                    _ => None,
                }
            }
            "compacted" => Some(Event::Compacted),
            _ => return None,
        };
        Some(Record::from_events(event.into_iter().collect()))
    }
}

fn parse_session_metadata(payload: &Value) -> Record {
    let get_string = |value: &Value| value.as_str().map(str::to_owned);
    let spawn = &payload["source"]["subagent"]["thread_spawn"];
    let fork_point = get_string(&payload["history_base"]["thread_id"]).map(|log_id| ForkPoint {
        log_id,
        byte_count: payload["history_base"]["end_byte_offset"].as_u64().unwrap_or(0),
    });
    let session = SessionIdentity {
        id: get_string(&payload["id"]),
        parent_id: get_string(&payload["parent_thread_id"]).or_else(|| get_string(&spawn["parent_thread_id"])),
        fork_point,
    };
    Record { working_directory: get_string(&payload["cwd"]), session, ..Record::default() }
}

/// Applies what Codex does differently from the Responses API.
fn adapt_event(event: Event, token_limit: usize) -> Option<Event> {
    match event {
        Event::Output { call_id, mut output } => {
            output.is_error = !reports_success(&output.text);
            output.text = unwrap_results(truncate_middle(output.text, token_limit.saturating_mul(BYTES_PER_TOKEN)));
            Some(Event::Output { call_id, output })
        }
        Event::Prompt { text, .. } if text.starts_with(INSTRUCTIONS_PREFIX) => {
            let (directory, text) = text[INSTRUCTIONS_PREFIX.len()..].split_once('\n')?;
            Some(Event::Attachment { path: format!("{directory}/AGENTS.md"), text: text.into() })
        }
        Event::Prompt { text, .. } if text.starts_with("<skill>") => {
            let (path, text) = text.split_once("<path>")?.1.split_once("</path>")?;
            Some(Event::Attachment { path: path.into(), text: text.into() })
        }
        // Context that Codex generates, such as `<environment_context>`.
        Event::Prompt { text, .. } if text.starts_with('<') => None,
        other => Some(other),
    }
}

fn reports_success(text: &str) -> bool {
    const SUCCESS_LINES: [&str; 3] =
        ["Process exited with code 0", "Exit code: 0", "Success. Updated the following files:"];
    if text.starts_with("Script completed") {
        return !text.contains("\"rejected\"") && !text.contains("apply_patch verification failed");
    }
    if text.starts_with('{') {
        return serde_json::from_str::<Value>(text).is_ok_and(|result| result["metadata"]["exit_code"] == 0);
    }
    text.lines().take_while(|line| *line != "Output:").any(|line| SUCCESS_LINES.contains(&line))
}

fn truncate_middle(text: String, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    let head = &text[..text.floor_char_boundary(max_bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - max_bytes / 2)..];
    format!("{head}…{} chars truncated…{tail}", text.len() - head.len() - tail.len())
}

/// Decodes the `output` string of each result object, which older tools return and scripts print singly, in arrays or
/// indented. The text is scanned rather than parsed, because truncation leaves invalid JSON.
fn unwrap_results(text: String) -> String {
    const OUTPUT_KEY: &str = "\"output\":";
    let has_result_objects = text.contains("\"exit_code\":") || text.contains("\"session_id\":");
    let is_script = text.starts_with("Script ");
    if !(is_script || (text.starts_with('{') && has_result_objects)) {
        return text;
    }
    let mut unwrapped = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(key_offset) = rest.find(OUTPUT_KEY) {
        let (before, value) = rest.split_at(key_offset + OUTPUT_KEY.len());
        unwrapped += before;
        rest = value;
        if let Some((output, after)) = parse_string_literal(value.trim_start_matches(' '))
            && (has_result_objects || output.contains('\n'))
        {
            unwrapped.extend(["\n", &output, "\n"]);
            rest = after;
        }
    }
    unwrapped + rest
}
