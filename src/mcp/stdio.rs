//! One session on standard input and output.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::framing::read_frame;
use super::responses::ResponseTracker;
use super::{Handler, ToolProvider};

/// How long the server waits for each further response after the end of input. A script that pipes in its
/// requests gets its responses, and a client that has exited leaves nothing running for long.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the final error responses may take to write.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);
const INPUT_BUFFER_BYTES: usize = 64 << 10;
const UNFINISHED_MESSAGE: &str =
    "The input ended before every call had finished. Keep standard input open until the response arrives.";

/// Serves until the end of input.
///
/// # Errors
/// Fails if the session does not open correctly, or ends with a call unfinished or a response unwritten.
pub fn serve(provider: impl ToolProvider) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let result = runtime.block_on(run_session(Handler::new(provider)));
    // A blocked read or write cannot be cancelled, so nothing may wait for it.
    runtime.shutdown_background();
    result
}

/// Prints the tools' names, one on each line, and then `status`.
///
/// # Errors
/// Fails if standard output is closed.
pub fn selftest(provider: &impl ToolProvider, status: &str) -> io::Result<()> {
    let names: String = provider.list_tools().iter().map(|tool| format!("{}\n", tool.name)).collect();
    io::stdout().write_all((names + status).as_bytes())
}

async fn run_session(handler: Handler<impl ToolProvider>) -> io::Result<()> {
    let tracker = Arc::new(ResponseTracker::start());
    let (sender, messages) = mpsc::channel(1);
    // A thread reads and parses, so that a long request delays neither responses nor progress.
    let reader_tracker = tracker.clone();
    let reader = tokio::task::spawn_blocking(move || read_messages(&reader_tracker, &sender));
    let transport = StdioTransport { messages, tracker: tracker.clone() };
    let result = tokio::select! {
        result = run_service(handler, transport) => result,
        result = async { reader.await?; wait_for_pending_responses(&tracker).await } => result,
    };
    if let Err(error) = &result {
        tracker.fail_pending_requests(&ErrorData::internal_error(error.to_string(), None));
        let _ = timeout(FLUSH_TIMEOUT, tracker.wait_until_idle()).await;
    }
    result
}

async fn run_service(handler: Handler<impl ToolProvider>, transport: StdioTransport) -> io::Result<()> {
    let service = handler.serve(transport).await.map_err(io::Error::other)?;
    service.waiting().await?;
    Err(io::Error::other("The session stopped before the end of input."))
}

/// Returns at the end of input.
fn read_messages(tracker: &ResponseTracker, sender: &mpsc::Sender<ClientJsonRpcMessage>) {
    let mut stdin = io::BufReader::with_capacity(INPUT_BUFFER_BYTES, io::stdin());
    while let Some(frame) = read_frame(&mut stdin) {
        for message in Handle::current().block_on(tracker.register_frame(frame)) {
            if sender.blocking_send(message).is_err() {
                return;
            }
        }
    }
}

async fn wait_for_pending_responses(tracker: &ResponseTracker) -> io::Result<()> {
    loop {
        tokio::select! {
            biased;
            () = tracker.wait_until_idle() => return Ok(()),
            () = tracker.wait_for_next_response() => {}
            () = sleep(SHUTDOWN_TIMEOUT) => return Err(io::Error::new(io::ErrorKind::TimedOut, UNFINISHED_MESSAGE)),
        }
    }
}

struct StdioTransport {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    tracker: Arc<ResponseTracker>,
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.tracker.send(message);
        std::future::ready(Ok(()))
    }

    /// Never reports the end of input, because rmcp would then discard late responses. [`run_session`] ends the session.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        match self.messages.recv().await {
            Some(message) => Some(message),
            None => std::future::pending().await,
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
