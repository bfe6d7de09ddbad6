//! The MCP side of the five tools: listing, argument parsing and results.

mod handlers;
mod inputs;
mod secrets;

use assurance::mcp::{ToolCall, ToolProvider};
use assurance::tools::{JsonObject, OutputMode, ToolError, build_input_schema, list_parameters, parse_arguments};
use assurance_core::task::TaskState;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use inputs::CheckInput;

use crate::api::ApiClient;
use crate::check::CheckRegistry;
use crate::deadline::Deadline;
use crate::failure::Failure;
use crate::key::ApiKey;
use crate::settings::Settings;

const TOOLS: &[ToolEntry] = &[
    ToolEntry::new::<handlers::UsageTool>(),
    ToolEntry::new::<handlers::ProfilesTool>(),
    ToolEntry::new::<handlers::CheckTool>(),
    ToolEntry::new::<handlers::FeedbackTool>(),
    ToolEntry::new::<handlers::TreeTool>(),
];

#[derive(Default)]
pub struct AssureTools {
    checks: CheckRegistry,
}

/// A tool whose result is the API's JSON. That has no output type, because the API adds fields between releases.
trait AssureTool {
    const NAME: &'static str;
    const TITLE: &'static str;
    const DESCRIPTION: &'static str;
    /// False for a tool that spends credit or stores a record.
    const IS_READ_ONLY: bool;

    type Input: DeserializeOwned + JsonSchema;

    fn handle_call(input: Self::Input, context: &mut CallContext) -> Result<Value, Failure>;
}

/// An [`AssureTool`] with its input type erased.
struct ToolEntry {
    name: &'static str,
    describe_tool: fn() -> Tool,
    call_tool: fn(JsonObject, &mut CallContext) -> Result<Value, Failure>,
}

struct CallContext<'a> {
    api: ApiClient<'a>,
    checks: &'a CheckRegistry,
    /// Text blocks that follow the API's JSON in the result.
    notices: Vec<String>,
}

impl ToolProvider for AssureTools {
    const NAME: &'static str = "assure-mcp";
    const INSTRUCTIONS: &'static str = "\
Tools for the hosted Assure API, which checks a system's files against a profile. What you pass is sent to that service. \
Call assure_profiles for the profile ids and the exact file names that each takes, then assure_check, which spends credit. \
Every answer is the API's own JSON. A verdict is not an error even when it is red, and green alone does not mean that \
anything was established: read policy.exit, counts and not_established. A failure has outcome, reason and action; do what \
action says. The server holds the API key: never put it in an argument.";

    fn list_tools(&self) -> Vec<Tool> {
        TOOLS.iter().map(|tool| (tool.describe_tool)()).collect()
    }

    fn call_tool(&self, ToolCall { name, arguments, task, .. }: ToolCall) -> Option<CallToolResult> {
        let tool = TOOLS.iter().find(|tool| tool.name == name)?;
        let result = self.run_tool(tool, arguments, task);
        Some(result.unwrap_or_else(|failure| CallToolResult::structured_error(failure.into_envelope())))
    }
}

impl AssureTools {
    /// Fails only on a configuration error. Any other failure is a result, with the key redacted.
    fn run_tool(&self, tool: &ToolEntry, arguments: JsonObject, task: &TaskState) -> Result<CallToolResult, Failure> {
        let key = ApiKey::load()?;
        let settings = Settings::from_environment()?;
        let api = ApiClient::new(&settings.base_url, &key, Deadline::new(&settings, task));
        let mut context = CallContext { api, checks: &self.checks, notices: Vec::new() };
        let result = secrets::reject_secrets(&arguments, &key).and_then(|()| (tool.call_tool)(arguments, &mut context));
        Ok(build_result(result, context, &key))
    }
}

impl ToolEntry {
    const fn new<T: AssureTool>() -> Self {
        Self { name: T::NAME, describe_tool: describe_tool::<T>, call_tool: call_tool::<T> }
    }
}

/// There is no output schema: a failure is structured content too, and some clients would validate it against one.
fn describe_tool<T: AssureTool>() -> Tool {
    let mut schema = build_input_schema::<T::Input>();
    if let Some(files) = schema["properties"].get_mut("files") {
        files["additionalProperties"] = json!({"type": "string"});
    }
    // Some model APIs reject an object schema without `properties`.
    for parameter in ["files", "scope_binding"] {
        if let Some(property) = schema["properties"].get_mut(parameter) {
            property["properties"] = json!({});
        }
    }
    // The API's replay of a check or a note expires, so neither is declared idempotent.
    let annotations = ToolAnnotations::new()
        .read_only(T::IS_READ_ONLY)
        .idempotent(T::IS_READ_ONLY)
        .destructive(false)
        .open_world(true);
    Tool::new(T::NAME, T::DESCRIPTION, schema).with_title(T::TITLE).with_annotations(annotations)
}

fn call_tool<T: AssureTool>(arguments: JsonObject, context: &mut CallContext) -> Result<Value, Failure> {
    let input = parse_arguments(arguments).map_err(create_argument_failure::<T::Input>)?;
    T::handle_call(input, context)
}

fn create_argument_failure<Input: JsonSchema>(error: ToolError) -> Failure {
    Failure::bad_input(error.format_message(OutputMode::Mcp, &list_parameters::<Input>()))
}

fn build_result(result: Result<Value, Failure>, context: CallContext, key: &ApiKey) -> CallToolResult {
    let CallContext { api, mut notices, .. } = context;
    if let Some(delay) = api.retry_after {
        notices.push(format!("Retry-After: wait {} seconds before the next call.", delay.as_secs()));
    }
    notices.extend(api.key_warning);

    let is_error = result.is_err();
    let mut body = result.unwrap_or_else(Failure::into_envelope);
    key.redact_json(&mut body);
    let mut result = if is_error { CallToolResult::structured_error(body) } else { CallToolResult::structured(body) };
    result.content.extend(notices.into_iter().map(|notice| ContentBlock::text(key.redact_text(notice))));
    result
}
