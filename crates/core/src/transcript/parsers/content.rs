//! Message content as the Anthropic and OpenAI APIs define it: a string, or a list of blocks.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::transcript::event::{Event, ToolOutput};

pub enum Content<'a> {
    Text(String),
    Blocks(Vec<Block<'a>>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    text: Option<Content<'a>>,
    id: Option<String>,
    name: Option<String>,
    input: Option<&'a RawValue>,
    tool_use_id: Option<String>,
    /// Unparsed, because blocks of other types hold an object here.
    content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

impl Content<'_> {
    /// The string, or the text of the blocks with a newline between them.
    pub fn into_text(self) -> String {
        let blocks = match self {
            Self::Text(text) => return text,
            Self::Blocks(blocks) => blocks,
        };
        let texts = blocks.into_iter().filter_map(|block| block.text).map(Content::into_text);
        texts.reduce(|joined, text| joined + "\n" + &text).unwrap_or_default()
    }

    /// Removes the `tool_use` and `tool_result` blocks, and returns them as events.
    pub fn take_tool_events(&mut self) -> Vec<Event> {
        let Self::Blocks(blocks) = self else { return Vec::new() };
        let tool_blocks = blocks.extract_if(.., |block| matches!(&*block.r#type, "tool_use" | "tool_result"));
        tool_blocks.filter_map(Block::into_tool_event).collect()
    }
}

impl Block<'_> {
    fn into_tool_event(self) -> Option<Event> {
        if self.r#type == "tool_use" {
            let input = self.input.and_then(parse_json).unwrap_or_default();
            return Some(Event::Call { id: self.id?, tool: self.name.unwrap_or_default(), input });
        }
        let output = ToolOutput { text: parse_text(self.content), is_error: self.is_error == Some(true) };
        Some(Event::Output { call_id: self.tool_use_id?, output })
    }
}

pub fn parse_json<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}

/// The text of a [`Content`]. Any other value has none.
pub fn parse_text(json: Option<&RawValue>) -> String {
    json.and_then(parse_json).map(Content::into_text).unwrap_or_default()
}

/// A call's arguments, which OpenAI's formats store as JSON inside a string. Any other string stays a string.
pub fn parse_arguments(json: Option<&RawValue>) -> Value {
    match json.and_then(parse_json).unwrap_or_default() {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        value => value,
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // As bytes, serde_json accepts the unpaired surrogate that a JavaScript client leaves when it cuts a string.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of content blocks")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned);
        Ok(Content::Text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let mut blocks = Vec::new();
        while let Some(block) = sequence.next_element()? {
            blocks.push(block);
        }
        Ok(Content::Blocks(blocks))
    }
}
