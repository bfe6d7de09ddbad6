//! What a call receives besides its arguments.

use assurance_core::task::TaskState;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::ToolError;
use crate::fs::{Access, Directory};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub access: &'a Access,
    pub output_mode: OutputMode,
    /// Loaded at start-up, before the sandbox blocks the time zone database.
    pub time_zone: &'a TimeZone,
    pub task: &'a TaskState,
    /// The client's session id, if the request carries one. Codex sends it there and not in the environment.
    pub session_id: Option<&'a str>,
}

/// Where a result goes. It decides the default list limit and the syntax of arguments in advice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputMode {
    Mcp,
    /// The command line, for a person.
    Text,
    /// The command line with `--json`.
    Json,
    /// The command line with `--format markdown`.
    Markdown,
}

/// The `folder` parameter, which every tool that opens a file flattens into its input.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct DirectoryInput {
    /// Default: the granted root.
    #[schemars(example = &"reports", extend("x-placeholder" = "DIR"))]
    pub folder: Option<String>,
}

impl DirectoryInput {
    /// # Errors
    /// Fails if `folder` is not a directory inside the granted roots.
    pub fn open(&self, context: &Context) -> Result<Directory, ToolError> {
        Ok(context.access.open_directory(self.folder.as_deref())?)
    }
}

impl OutputMode {
    /// A parameter's name in this caller's syntax: `` `period_range` `` or `--period-range`.
    pub fn format_parameter(self, parameter: &str) -> String {
        match self {
            Self::Mcp => format!("`{parameter}`"),
            Self::Text | Self::Json | Self::Markdown => format!("--{}", parameter.replace('_', "-")),
        }
    }

    /// An argument in this caller's syntax: `sheet: "Q 1"` or `--sheet 'Q 1'`.
    pub fn format_argument(self, parameter: &str, value: impl Into<Value>) -> String {
        match (self, value.into()) {
            (Self::Mcp, value) => format!("{parameter}: {value}"),
            (_, Value::Array(items)) => {
                let flags: Vec<String> = items.iter().map(|item| self.format_flag(parameter, item)).collect();
                flags.join(" ")
            }
            (_, value) => self.format_flag(parameter, &value),
        }
    }

    fn format_flag(self, parameter: &str, value: &Value) -> String {
        let word = match value {
            Value::String(text) => quote_for_shell(text),
            other => quote_for_shell(&other.to_string()),
        };
        format!("{} {word}", self.format_parameter(parameter))
    }
}

fn quote_for_shell(text: &str) -> String {
    if text.chars().all(|character| character.is_alphanumeric() || "._-/=:,".contains(character)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
