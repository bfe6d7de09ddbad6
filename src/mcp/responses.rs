//! Tracks each request from its line of input until its response is written.
//!
//! A line holds permits for that whole time. When a client stops reading, the permits run out and the
//! server stops reading too, so its memory stays bounded.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, RequestId, ServerJsonRpcMessage};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc};

use super::framing::{Frame, IncomingMessage};

/// Each pending message takes one permit, and each [`BYTES_PER_PERMIT`] of its text another.
const PERMIT_COUNT: u32 = 2_048;
const BYTES_PER_PERMIT: usize = 64 << 10;

pub struct ResponseTracker {
    pending: Mutex<HashMap<RequestId, Arc<ResponseGroup>>>,
    permits: Arc<Semaphore>,
    output: mpsc::UnboundedSender<OutputLine>,
    response_written: Arc<Notify>,
}

/// The responses to one line of input. They are queued for output when the last reference is dropped, which is
/// when each request of the line has been answered or cancelled.
struct ResponseGroup {
    responses: Mutex<Vec<ServerJsonRpcMessage>>,
    is_batch: bool,
    permit: Option<OwnedSemaphorePermit>,
    output: mpsc::UnboundedSender<OutputLine>,
}

struct OutputLine {
    json: Vec<u8>,
    is_response: bool,
    _permit: Option<OwnedSemaphorePermit>,
}

impl ResponseTracker {
    /// Starts the thread that writes standard output.
    pub fn start() -> Self {
        let (output, lines) = mpsc::unbounded_channel();
        let response_written = Arc::new(Notify::new());
        let notify = response_written.clone();
        tokio::task::spawn_blocking(move || write_lines(lines, &notify));
        let permits = Arc::new(Semaphore::new(PERMIT_COUNT as usize));
        Self { pending: Mutex::default(), permits, output, response_written }
    }

    /// Waits for capacity, then returns the messages of `frame` that the service must handle.
    pub async fn register_frame(&self, frame: Frame) -> Vec<ClientJsonRpcMessage> {
        let permit_count = (frame.messages.len() + frame.byte_count / BYTES_PER_PERMIT).min(PERMIT_COUNT as usize);
        let permit = self.permits.clone().acquire_many_owned(permit_count as u32).await.ok();
        let (responses, output) = (Mutex::default(), self.output.clone());
        let group = Arc::new(ResponseGroup { responses, is_batch: frame.is_batch, permit, output });
        frame.messages.into_iter().filter_map(|message| self.register_message(message, &group)).collect()
    }

    fn register_message(&self, message: IncomingMessage, group: &Arc<ResponseGroup>) -> Option<ClientJsonRpcMessage> {
        let message = match message {
            IncomingMessage::Valid(message) => message,
            IncomingMessage::Rejected(response) => {
                group.add_response(response);
                return None;
            }
        };
        if let ClientJsonRpcMessage::Request(request) = &message {
            match lock(&self.pending).entry(request.id.clone()) {
                Entry::Vacant(entry) => drop(entry.insert(group.clone())),
                Entry::Occupied(_) => {
                    let error = ErrorData::invalid_request("A request with this id is still running.", None);
                    group.add_response(ServerJsonRpcMessage::error(error, Some(request.id.clone())));
                    return None;
                }
            }
        }
        if let Some(id) = get_cancelled_id(&message) {
            lock(&self.pending).remove(id);
        }
        Some(message)
    }

    /// Queues a message for output. The response to a cancelled request is discarded.
    pub fn send(&self, message: ServerJsonRpcMessage) {
        let id = match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            ServerJsonRpcMessage::Request(_) | ServerJsonRpcMessage::Notification(_) => None,
        };
        let Some(id) = id else { return self.send_notification(&message) };
        let group = lock(&self.pending).remove(id);
        if let Some(group) = group {
            group.add_response(message);
        }
    }

    /// The only notifications are progress reports, which are optional, so they are skipped when output is blocked.
    fn send_notification(&self, message: &ServerJsonRpcMessage) {
        if let (Ok(permit), Ok(json)) = (self.permits.clone().try_acquire_owned(), serde_json::to_vec(message)) {
            let _ = self.output.send(OutputLine { json, is_response: false, _permit: Some(permit) });
        }
    }

    /// Responds to every pending request with `error`.
    pub fn fail_pending_requests(&self, error: &ErrorData) {
        let pending = std::mem::take(&mut *lock(&self.pending));
        for (id, group) in pending {
            group.add_response(ServerJsonRpcMessage::error(error.clone(), Some(id)));
        }
    }

    /// Waits until no request is pending and every response is written.
    pub async fn wait_until_idle(&self) {
        let _ = self.permits.acquire_many(PERMIT_COUNT).await;
    }

    pub async fn wait_for_next_response(&self) {
        self.response_written.notified().await;
    }
}

impl ResponseGroup {
    fn add_response(&self, response: ServerJsonRpcMessage) {
        lock(&self.responses).push(response);
    }
}

impl Drop for ResponseGroup {
    fn drop(&mut self) {
        let json = match lock(&self.responses).as_slice() {
            [] => return,
            [response] if !self.is_batch => serde_json::to_vec(response),
            responses => serde_json::to_vec(responses),
        };
        if let Ok(json) = json {
            let _ = self.output.send(OutputLine { json, is_response: true, _permit: self.permit.take() });
        }
    }
}

fn get_cancelled_id(message: &ClientJsonRpcMessage) -> Option<&RequestId> {
    let ClientJsonRpcMessage::Notification(message) = message else { return None };
    let ClientNotification::CancelledNotification(cancellation) = &message.notification else { return None };
    cancellation.params.request_id.as_ref()
}

fn write_lines(mut lines: mpsc::UnboundedReceiver<OutputLine>, response_written: &Notify) {
    let mut stdout = io::stdout().lock();
    while let Some(mut line) = lines.blocking_recv() {
        line.json.push(b'\n');
        // A failed write means that the client has exited. The end of input follows, and stops the server.
        let _ = stdout.write_all(&line.json).and_then(|()| stdout.flush());
        if line.is_response {
            response_written.notify_waiters();
        }
    }
}

/// No critical section here can leave its value inconsistent, so a poisoned lock is still usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
