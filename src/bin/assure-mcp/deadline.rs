//! The deadline of one tool call, and sleeps that end early when the call is cancelled.

use std::thread;
use std::time::{Duration, Instant};

use assurance_core::task::{Cancelled, TaskState};

use crate::retry::RequestKind;
use crate::settings::Settings;

/// Time that no delay may use, so that the request after it can complete. This is an estimate.
const REQUEST_MARGIN: Duration = Duration::from_secs(2);
/// How long the API may hold a submission open. A client that disconnects sooner loses the `check_id`.
const MAX_SUBMISSION_HOLD: Duration = Duration::from_secs(20);
/// How often a sleep checks for cancellation.
const POLL_INTERVAL: Duration = Duration::from_millis(25);

pub struct Deadline<'a> {
    pub task: &'a TaskState,
    expires_at: Instant,
    simulates_sleep: bool,
}

impl<'a> Deadline<'a> {
    pub fn new(settings: &Settings, task: &'a TaskState) -> Self {
        Self { task, expires_at: Instant::now() + settings.call_timeout, simulates_sleep: settings.simulates_sleep }
    }

    pub fn get_remaining_time(&self) -> Duration {
        self.expires_at.saturating_duration_since(Instant::now())
    }

    /// The longest delay that leaves time for `next_request`.
    pub fn get_max_delay(&self, next_request: RequestKind) -> Duration {
        let reserved_time = match next_request {
            RequestKind::Submit => REQUEST_MARGIN + MAX_SUBMISSION_HOLD,
            _ => REQUEST_MARGIN,
        };
        self.get_remaining_time().saturating_sub(reserved_time)
    }

    /// Repeats `attempt` until it returns a value, the call is cancelled or no time remains for a request.
    pub fn wait_for<T>(&self, attempt: impl Fn() -> Option<T>) -> Option<T> {
        loop {
            if let Some(value) = attempt() {
                return Some(value);
            }
            if self.task.check_cancelled().is_err() || self.get_remaining_time() <= REQUEST_MARGIN {
                return None;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    pub fn sleep(&mut self, delay: Duration) -> Result<(), Cancelled> {
        if self.simulates_sleep {
            self.expires_at -= delay;
            return Ok(());
        }
        let end = Instant::now() + delay;
        while let Some(remaining) = end.checked_duration_since(Instant::now()) {
            self.task.check_cancelled()?;
            thread::sleep(remaining.min(POLL_INTERVAL));
        }
        Ok(())
    }
}
