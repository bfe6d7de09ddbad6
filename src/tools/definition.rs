//! What a tool declares, and how an adapter runs it.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Context, JsonObject, Parameter, ToolError, build_input_schema, build_output_schema, list_parameters,
    parse_arguments,
};

/// Threads in one call. This is an estimate: additional threads only wait for the disk.
const MAX_THREADS_PER_CALL: usize = 8;

/// A check. Its MCP schemas, command-line flags and JSON result all derive from `Input` and `Output`.
pub trait Tool {
    /// The MCP name.
    const NAME: &'static str;
    /// The subcommand of `assurance`.
    const COMMAND: &'static str;
    const TITLE: &'static str;
    /// For a model: when to call the tool, and what to do with the result. Under 1,000 characters.
    const DESCRIPTION: &'static str;

    /// A struct with one field for each parameter. See [`Parameter`] for the attributes that it takes.
    type Input: DeserializeOwned + JsonSchema + Send;
    /// A struct. An absent field is skipped, because the portable schema subset has no `null`.
    type Output: Serialize + JsonSchema + Send;

    /// # Errors
    /// Fails if the call is invalid. Data that could not be checked is reported in `Output`.
    fn run_check(input: Self::Input, context: &Context) -> Result<Self::Output, ToolError>;
}

/// A [`Tool`] with its types erased, so that tools can be listed and found by name.
pub struct ToolDefinition {
    pub name: &'static str,
    pub command: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub list_parameters: fn() -> Vec<Parameter>,
    pub build_input_schema: fn() -> JsonObject,
    pub build_output_schema: fn() -> JsonObject,
    call_json: fn(JsonObject, &Context) -> Result<JsonObject, ToolError>,
}

impl ToolDefinition {
    pub const fn new<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            command: T::COMMAND,
            title: T::TITLE,
            description: T::DESCRIPTION,
            list_parameters: list_parameters::<T::Input>,
            build_input_schema: build_input_schema::<T::Input>,
            build_output_schema: build_output_schema::<T::Output>,
            call_json: call_json::<T>,
        }
    }

    /// Runs the tool on JSON arguments, and returns its output as JSON.
    ///
    /// # Errors
    /// As [`parse_arguments`] and [`run_tool`].
    pub fn call(&self, arguments: JsonObject, context: &Context) -> Result<JsonObject, ToolError> {
        (self.call_json)(arguments, context)
    }

    /// The message of `error`, with this tool's example values.
    pub fn format_error(&self, error: &ToolError, context: &Context) -> String {
        error.format_message(context.output_mode, &(self.list_parameters)())
    }
}

/// Runs a tool on a thread pool of its own. In a shared pool, a small call would queue behind a large one.
///
/// # Errors
/// As [`Tool::run_check`], or [`ToolError::Cancelled`].
pub fn run_tool<T: Tool>(input: T::Input, context: &Context) -> Result<T::Output, ToolError> {
    let thread_count = std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREADS_PER_CALL));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build()?;
    let output = pool.install(|| T::run_check(input, context));
    // A cancelled read looks like a damaged file, so the output of a cancelled call is discarded.
    context.task.check_cancelled()?;
    output
}

fn call_json<T: Tool>(arguments: JsonObject, context: &Context) -> Result<JsonObject, ToolError> {
    let output = run_tool::<T>(parse_arguments(arguments)?, context)?;
    match serde_json::to_value(output) {
        Ok(Value::Object(fields)) => Ok(fields),
        _ => unreachable!("the output of {} is a struct with string keys", T::NAME),
    }
}
