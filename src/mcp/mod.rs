//! The protocol, for both servers. No other module knows MCP, and this one knows no tool's logic.

pub mod framing;
mod local;
mod responses;
mod stdio;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;

pub use local::LocalTools;
pub use stdio::{selftest, serve};

use crate::limits;
use crate::tools::JsonObject;
use assurance_core::task::TaskState;
use assurance_core::text::truncate_text;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// One `tools/call` request.
pub struct ToolCall<'a> {
    pub name: &'a str,
    pub arguments: JsonObject,
    /// The `threadId` that Codex sends in the request's `_meta`.
    pub session_id: Option<&'a str>,
    pub task: &'a TaskState,
}

/// What a server offers.
pub trait ToolProvider: Send + Sync + 'static {
    const NAME: &'static str;
    /// For a model. Clients truncate it at 2,048 characters.
    const INSTRUCTIONS: &'static str;

    fn list_tools(&self) -> Vec<Tool>;

    /// Runs on a thread of its own and may block. `None` means that there is no such tool.
    fn call_tool(&self, call: ToolCall) -> Option<CallToolResult>;
}

struct Handler<T> {
    provider: Arc<T>,
    call_permits: Arc<Semaphore>,
}

impl<T> Handler<T> {
    fn new(provider: T) -> Self {
        Self { provider: Arc::new(provider), call_permits: Arc::new(Semaphore::new(limits::MAX_CONCURRENT_CALLS)) }
    }
}

impl<T: ToolProvider> ServerHandler for Handler<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(T::NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(T::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.provider.list_tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let task = Arc::new(TaskState::default());
        let session_id = context.meta.get("threadId").and_then(|id| id.as_str()).map(str::to_owned);
        tokio::select! {
            biased;
            () = context.ct.cancelled() => {
                task.cancel();
                // rmcp sends nothing for a cancelled call.
                Err(ErrorData::internal_error("cancelled", None))
            }
            result = self.run_call(request, task.clone(), session_id) => result.map(CallToolResponse::from),
            never = report_progress(&context, &task) => never,
        }
    }
}

impl<T: ToolProvider> Handler<T> {
    async fn run_call(
        &self,
        request: CallToolRequestParams,
        task: Arc<TaskState>,
        session_id: Option<String>,
    ) -> Result<CallToolResult, ErrorData> {
        let permit = self.call_permits.clone().acquire_owned().await;
        let provider = self.provider.clone();
        let call = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let arguments = request.arguments.unwrap_or_default();
            let call = ToolCall { name: &request.name, arguments, session_id: session_id.as_deref(), task: &task };
            provider.call_tool(call).ok_or_else(|| {
                let names: Vec<_> = provider.list_tools().into_iter().map(|tool| tool.name).collect();
                let message =
                    format!("Unknown tool `{}`. The tools are: {}.", truncate_text(&request.name), names.join(", "));
                ErrorData::invalid_params(message, None)
            })
        });
        call.await.map_err(|_| ErrorData::internal_error("The tool failed. Nothing was checked.", None))?
    }
}

/// Never returns: the future is dropped with the call.
async fn report_progress<T>(context: &RequestContext<RoleServer>, task: &TaskState) -> T {
    if let Some(token) = context.meta.get_progress_token() {
        // The total is unknown and `progress` must increase, so it counts the reports.
        for report_count in 1..u32::MAX {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let progress =
                ProgressNotificationParam::new(token.clone(), report_count.into()).with_message(task.format_progress());
            if context.peer.notify_progress(progress).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}
