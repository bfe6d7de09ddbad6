//! The local tools as an MCP server offers them.

use jiff::tz::TimeZone;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};

use super::{ToolCall, ToolProvider};
use crate::fs::Access;
use crate::tools::{self, Context, OutputMode, ToolDefinition};

pub struct LocalTools {
    pub access: Access,
    pub time_zone: TimeZone,
}

impl ToolProvider for LocalTools {
    const NAME: &'static str = "assurance-mcp";
    const INSTRUCTIONS: &'static str = "\
You cannot tell from the inside when you have seen only part of the data. These read-only tools tell you, by arithmetic. \
Call one before you say \"all\", \"every\", \"none\", a total, or \"still true\".
- Is a period missing from a folder of dated or numbered files? check_coverage_tool. Give period_range whenever the task \
names a period; without it, files missing at either end go unseen.
- Which files belong to which period? list_dated_files_tool.
- Is a day or number missing inside a table, or does a running balance break? check_table_coverage_tool.
- Was every known key (ids, files, rows, controls) handled? check_set_coverage_tool. Take each side from a glob, file or \
range, not from memory.
- Did the retriever return every document in scope? check_retrieval_coverage_tool.
- Was I shown every line of these files, or of this diff? check_reading_tool.
- Was anything that I read in this session truncated? check_session_tool.
- What are a table's exact totals, and do recorded figures still hold? check_staleness_tool.
Only complete: true and verdict \"current\" are an all-clear. For anything else, fetch or read what is named and call again, \
or give the user the summary with your answer. `undetermined` and \"uncheckable\" mean that the check could not be made, \
and say what would settle it. Counts are exact; lists are truncated, and `limit` and `offset` page them.";

    fn list_tools(&self) -> Vec<Tool> {
        tools::list_tools().into_iter().map(describe_tool).collect()
    }

    fn call_tool(&self, ToolCall { name, arguments, session_id, task }: ToolCall) -> Option<CallToolResult> {
        let tool = tools::find_tool(name)?;
        let context = Context {
            access: &self.access,
            output_mode: OutputMode::Mcp,
            time_zone: &self.time_zone,
            task,
            session_id,
        };
        Some(match tool.call(arguments, &context) {
            Ok(output) => CallToolResult::structured(output.into()),
            // Text only: one client hides the message of an error that has structured content.
            Err(error) => CallToolResult::error(vec![ContentBlock::text(tool.format_error(&error, &context))]),
        })
    }
}

fn describe_tool(tool: &ToolDefinition) -> Tool {
    let annotations = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
    Tool::new(tool.name, tool.description, (tool.build_input_schema)())
        .with_title(tool.title)
        .with_annotations(annotations)
        .with_raw_output_schema((tool.build_output_schema)().into())
}
