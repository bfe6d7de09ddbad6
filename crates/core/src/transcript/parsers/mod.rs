//! Converts each client's records to events. To add a client, implement [`TranscriptParser`] in a new file and
//! register it in [`PARSERS`].

mod claude_code;
mod codex;
mod content;
mod copilot_cli;
mod gemini_cli;
mod messages;
mod unknown;

use super::event::Record;

/// One client's log format.
trait TranscriptParser: Sync {
    /// Converts one JSON object. Returns `None` unless its type and shape are ones that this client is known to write.
    fn parse_record(&self, json: &str) -> Option<Record>;
}

/// No two parsers accept the same record, so their order affects only speed.
const PARSERS: &[&dyn TranscriptParser] = &[
    &claude_code::ClaudeCodeParser,
    &codex::CodexParser,
    &gemini_cli::GeminiCliParser,
    &copilot_cli::CopilotCliParser,
    &messages::MessageParser,
];

pub(super) enum ParsedRecord {
    Known(Box<Record>),
    /// Of an unknown type, with no content and no sign that it affects the context.
    Metadata,
    Unknown {
        may_remove_context: bool,
    },
}

/// Parses records, trying first the parser that accepted the previous one.
#[derive(Default)]
pub(super) struct RecordParser {
    preferred_index: usize,
}

impl RecordParser {
    pub fn parse(&mut self, bytes: &[u8]) -> ParsedRecord {
        let json = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let json = json.trim_ascii();
        // Serde would also read an array as a struct.
        if !json.starts_with('{') {
            return ParsedRecord::Unknown { may_remove_context: json.contains('\0') };
        }
        for index in (self.preferred_index..PARSERS.len()).chain(0..self.preferred_index) {
            if let Some(record) = PARSERS[index].parse_record(json) {
                self.preferred_index = index;
                return ParsedRecord::Known(Box::new(record));
            }
        }
        unknown::classify_record(json)
    }
}
