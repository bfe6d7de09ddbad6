//! The local tools. Each has a typed input and output, which MCP and the command line share.

mod arguments;
mod context;
mod definition;
pub mod directory;
mod error;
pub mod key_source;
pub mod log_source;
pub mod pagination;
mod parameter;
pub mod reading;
pub mod retrieval;
mod schema;
pub mod session;
pub mod set_report;
pub mod sets;
pub mod staleness;
pub mod table_coverage;
pub mod table_source;

pub use arguments::parse_arguments;
pub use context::{Context, DirectoryInput, OutputMode};
pub use definition::{Tool, ToolDefinition, run_tool};
pub use error::ToolError;
pub use parameter::{Parameter, ParameterKind, list_parameters};
pub use schema::{build_input_schema, build_output_schema};

pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// Every local tool, in the order of `tools/list`.
pub fn list_tools() -> Vec<&'static ToolDefinition> {
    [
        sets::TOOLS,
        retrieval::TOOLS,
        reading::TOOLS,
        session::TOOLS,
        directory::TOOLS,
        table_coverage::TOOLS,
        staleness::TOOLS,
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn find_tool(name: &str) -> Option<&'static ToolDefinition> {
    list_tools().into_iter().find(|tool| tool.name == name)
}
