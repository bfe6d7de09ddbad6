//! The read options and the filter.

use assurance_core::number::DecimalSeparator;
use assurance_formats::structure::Condition;
use assurance_formats::{Encoding, ReadOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::ToolError;

/// The read options that apply to every table of a call.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct TextInput {
    /// Such as windows-1252.
    #[schemars(example = &"windows-1252", extend("x-placeholder" = "LABEL"))]
    pub encoding: Option<String>,
    /// One character, or "tab".
    #[schemars(example = &";", extend("x-placeholder" = "CHARACTER"))]
    pub delimiter: Option<String>,
    /// From 1. 0: no header.
    #[schemars(example = 3)]
    pub header_row: Option<u64>,
}

/// All read options and the filter, for a tool that reads one table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct TableInput {
    /// Column=value or Column!=value. All must hold.
    #[schemars(example = ["status!=Void"], extend("x-placeholder" = "COLUMN=VALUE"))]
    #[serde(default)]
    pub filter: Vec<String>,
    /// Needed if several sheets hold data.
    #[schemars(example = &"Data", extend("x-placeholder" = "NAME"))]
    pub sheet: Option<String>,
    /// The decimal separator, if ambiguous.
    #[schemars(example = &",", extend("x-placeholder" = "SEPARATOR"))]
    pub decimal: Option<DecimalInput>,
    #[serde(flatten)]
    pub text: TextInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum DecimalInput {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl TextInput {
    /// # Errors
    /// `encoding` is not a WHATWG label, or `delimiter` is not one usable ASCII character.
    pub fn to_read_options(&self) -> Result<ReadOptions<'static>, ToolError> {
        Ok(ReadOptions {
            encoding: self.encoding.as_deref().map(parse_encoding).transpose()?,
            delimiter: self.delimiter.as_deref().map(parse_delimiter).transpose()?,
            header_row: self.header_row,
            ..ReadOptions::default()
        })
    }
}

impl TableInput {
    /// # Errors
    /// As [`TextInput::to_read_options`].
    pub fn to_read_options(&self) -> Result<ReadOptions<'_>, ToolError> {
        Ok(ReadOptions {
            sheet: self.sheet.as_deref(),
            decimal: self.decimal.map(DecimalSeparator::from),
            skip_cover_sheets: true,
            ..self.text.to_read_options()?
        })
    }

    /// # Errors
    /// As [`parse_filter`].
    pub fn parse_filter(&self) -> Result<Vec<Condition>, ToolError> {
        parse_filter("filter", &self.filter)
    }
}

impl From<DecimalInput> for DecimalSeparator {
    fn from(input: DecimalInput) -> Self {
        match input {
            DecimalInput::Point => Self::Point,
            DecimalInput::Comma => Self::Comma,
        }
    }
}

/// # Errors
/// Fails, naming `parameter`, if a condition is neither `Column=value` nor `Column!=value`.
pub fn parse_filter(parameter: &'static str, conditions: &[String]) -> Result<Vec<Condition>, ToolError> {
    let parse_condition = |text: &String| {
        Condition::parse(text)
            .ok_or_else(|| ToolError::invalid_argument(parameter, text, "is neither Column=value nor Column!=value"))
    };
    conditions.iter().map(parse_condition).collect()
}

fn parse_encoding(label: &str) -> Result<Encoding, ToolError> {
    Encoding::from_label(label)
        .ok_or_else(|| ToolError::invalid_argument("encoding", label, "is not a WHATWG encoding label"))
}

fn parse_delimiter(text: &str) -> Result<u8, ToolError> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n\0".contains(&byte) => Ok(byte),
        _ => Err(ToolError::invalid_argument(
            "delimiter",
            text,
            "is not \"tab\" or one ASCII character other than a letter, a digit or a quote",
        )),
    }
}
