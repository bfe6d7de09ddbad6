//! Whether a failed request is retried, and after what delay. The rules are those of the vendor's client,
//! except that the call's deadline replaces its 300 s budgets.

use std::time::Duration;

/// Attempts of one request, unless a rule in [`RetryState::get_next_delay`] allows more.
const MAX_ATTEMPTS: u32 = 3;
/// A longer `Retry-After` means the daily limit, which is reported to the caller at once.
const MAX_RATE_LIMIT_DELAY: Duration = Duration::from_secs(60);
const MAX_BACKOFF_SECONDS: u64 = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum RequestKind {
    Read,
    Submit,
    Poll,
    Feedback,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailureClass {
    /// A retry would fail in the same way, or could be charged again.
    Permanent,
    InvalidResponse,
    /// No response, or a gateway's error page.
    Outage,
    /// With the delay from `Retry-After`.
    RateLimited(Option<Duration>),
    Busy(Option<Duration>),
}

/// The failed attempts of one request.
#[derive(Default)]
pub struct RetryState {
    delivery_failure_count: u32,
    busy_count: u32,
}

impl RetryState {
    /// Records a failed attempt. Returns the delay before the next one, or `None` if there must be none.
    pub fn get_next_delay(&mut self, class: FailureClass, kind: RequestKind) -> Option<Duration> {
        // Feedback has no idempotency key.
        if kind == RequestKind::Feedback {
            return None;
        }
        match class {
            FailureClass::Permanent => None,
            FailureClass::RateLimited(retry_after) => retry_after.filter(|delay| *delay <= MAX_RATE_LIMIT_DELAY),
            FailureClass::Busy(retry_after) => {
                self.busy_count += 1;
                let is_unlimited = kind == RequestKind::Submit && retry_after.is_some();
                let delay = retry_after.unwrap_or(compute_backoff(self.busy_count - 1));
                (is_unlimited || self.busy_count < MAX_ATTEMPTS).then_some(delay)
            }
            FailureClass::InvalidResponse | FailureClass::Outage => {
                self.delivery_failure_count += 1;
                let is_unlimited =
                    class == FailureClass::Outage && matches!(kind, RequestKind::Submit | RequestKind::Poll);
                match self.delivery_failure_count.checked_sub(MAX_ATTEMPTS) {
                    None => Some(compute_backoff(self.delivery_failure_count - 1)),
                    Some(extra_attempt_count) => is_unlimited.then_some(compute_backoff(extra_attempt_count)),
                }
            }
        }
    }
}

/// The vendor's schedule for polls and outages: 1, 2, 4, 8, 15, 15… seconds.
pub fn compute_backoff(attempt_index: u32) -> Duration {
    Duration::from_secs(2u64.saturating_pow(attempt_index).min(MAX_BACKOFF_SECONDS))
}
