//! The life cycle of a check from submission to verdict, which may span several tool calls.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::Value;

use crate::api::{ApiClient, ApiResponse, Request};
use crate::failure::{Failure, LocalOutcome};
use crate::retry::{RequestKind, compute_backoff};
use crate::submission::Submission;

const VERDICT_SCHEMA: &str = "assure.serve.verdict/v1";
/// The API charges for these and does not promise to replay them, so a second submission can be charged again.
const RESOURCE_LIMIT_OUTCOMES: &[&str] = &["checker_timeout", "checker_cpu_limit", "checker_memory_limit"];
/// These reject one HTTP request, and say nothing about the state of the check.
const REQUEST_LEVEL_OUTCOMES: &[&str] = &["rate_limited", "server_busy", "unauthenticated", "key_expired", "bad_input"];

/// 32 lower-case hex digits, and therefore safe in a URL path.
#[derive(Clone)]
pub struct CheckId(String);

/// The checks that are running or that timed out, by idempotency key.
///
/// A check that times out is charged and releases its key, so the key alone does not prevent a second charge.
/// Calls with equal input therefore run one at a time, and each continues from the state that the last one left.
#[derive(Default)]
pub struct CheckRegistry(Mutex<HashMap<String, Arc<Mutex<CheckState>>>>);

#[derive(Default)]
enum CheckState {
    /// New, or ended with a result that the API replays or did not charge for.
    #[default]
    SafeToSubmit,
    Running(CheckId),
    /// Ended with a failure for which [`requires_resubmit`] is true.
    TimedOut {
        failure: Failure,
        recorded_at: Instant,
    },
}

impl CheckId {
    pub fn parse(text: &str) -> Option<Self> {
        let is_valid = text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_valid.then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_url_path(&self) -> String {
        format!("/v1/checks/{}", self.0)
    }
}

impl CheckRegistry {
    /// Submits the check or resumes polling it. With `resubmit`, a check that timed out earlier runs again.
    pub fn run_check(&self, api: &mut ApiClient, submission: &Submission, resubmit: bool) -> Result<Value, Failure> {
        let started_at = Instant::now();
        let key = &submission.idempotency_key;
        let shared_state = lock(&self.0).entry(key.clone()).or_default().clone();
        let result = match api.deadline.wait_for(|| shared_state.try_lock().ok()) {
            Some(mut state) => {
                if resubmit {
                    state.clear_timeout_before(started_at);
                }
                state.advance(api, submission)
            }
            None => Err(create_still_running_failure()),
        };
        drop(shared_state);
        self.remove_if_finished(key);
        reject_development_build(result?)
    }

    fn remove_if_finished(&self, key: &str) {
        let mut states = lock(&self.0);
        let Some(unshared_state) = states.get_mut(key).and_then(Arc::get_mut) else { return };
        if matches!(*lock(unshared_state), CheckState::SafeToSubmit) {
            states.remove(key);
        }
    }
}

impl CheckState {
    /// A later timeout belongs to a concurrent call's submission, which `resubmit` cannot have referred to.
    fn clear_timeout_before(&mut self, instant: Instant) {
        if matches!(self, Self::TimedOut { recorded_at, .. } if *recorded_at <= instant) {
            *self = Self::SafeToSubmit;
        }
    }

    fn advance(&mut self, api: &mut ApiClient, submission: &Submission) -> Result<Value, Failure> {
        let result = match self {
            Self::TimedOut { failure, .. } => return Err(failure.clone()),
            Self::SafeToSubmit => self.submit_check(api, submission),
            Self::Running(id) => match poll_check(api, submission, id) {
                // The check has expired, or the key file now holds another account's key.
                Err(failure) if failure.get_api_outcome() == Some("not_found") => self.submit_check(api, submission),
                result => result,
            },
        };
        match &result {
            Err(failure) if requires_resubmit(failure) => {
                *self = Self::TimedOut { failure: failure.clone(), recorded_at: Instant::now() };
            }
            Err(failure) if !is_terminal_failure(failure) => {}
            _ => *self = Self::SafeToSubmit,
        }
        result
    }

    fn submit_check(&mut self, api: &mut ApiClient, submission: &Submission) -> Result<Value, Failure> {
        *self = Self::SafeToSubmit;
        let request = Request {
            query: &submission.query,
            body: Some(&submission.body),
            idempotency_key: Some(&submission.idempotency_key),
            ..Request::new(RequestKind::Submit, "/v1/checks")
        };
        let receipt = match api.send_request(&request)? {
            ApiResponse::Running(receipt) => receipt,
            done => return request.validate_response(done, "a verdict", |body| body["schema"] == VERDICT_SCHEMA),
        };
        let Some(id) = receipt["check_id"].as_str().and_then(CheckId::parse) else {
            return Err(request.create_failure(LocalOutcome::ApiError, "The HTTP 202 response has no valid check_id."));
        };
        *self = Self::Running(id.clone());
        sleep_before_poll(api, 0).map_err(|failure| failure.with_check_id(id.as_str()))?;
        poll_check(api, submission, &id)
    }
}

/// Whether the check was charged for and a second submission may be charged again.
pub fn requires_resubmit(failure: &Failure) -> bool {
    match failure {
        Failure::Api(envelope) => {
            RESOURCE_LIMIT_OUTCOMES.iter().any(|outcome| envelope["outcome"] == *outcome)
                && envelope["charged"] != false
        }
        Failure::Local { outcome, .. } => *outcome == LocalOutcome::TruncatedTimeoutResponse,
    }
}

/// Whether the failure is the result of the check, as opposed to that of one request. Only the latter has a
/// `request_id`, but the API does not guarantee that field.
fn is_terminal_failure(failure: &Failure) -> bool {
    let Failure::Api(envelope) = failure else { return false };
    !envelope["request_id"].is_string() && !REQUEST_LEVEL_OUTCOMES.iter().any(|outcome| envelope["outcome"] == *outcome)
}

fn poll_check(api: &mut ApiClient, submission: &Submission, id: &CheckId) -> Result<Value, Failure> {
    let path = id.to_url_path();
    let request = Request { query: &submission.poll_query, ..Request::new(RequestKind::Poll, &path) };
    let is_expected = |body: &Value| body["schema"] == VERDICT_SCHEMA && body["check_id"] == id.as_str();
    poll_until_done(api, &request)
        .and_then(|response| request.validate_response(response, "this check's verdict", is_expected))
        .map_err(|failure| failure.with_check_id(id.as_str()))
}

fn poll_until_done(api: &mut ApiClient, request: &Request) -> Result<ApiResponse, Failure> {
    let mut poll_count = 0;
    loop {
        poll_count += 1;
        match api.send_request(request)? {
            ApiResponse::Running(_) => sleep_before_poll(api, poll_count)?,
            done => return Ok(done),
        }
    }
}

/// The last delay is shortened, so that a call polls once more just before its deadline.
fn sleep_before_poll(api: &mut ApiClient, poll_count: u32) -> Result<(), Failure> {
    let delay = compute_backoff(poll_count).min(api.deadline.get_max_delay(RequestKind::Poll));
    if delay.is_zero() {
        return Err(create_still_running_failure());
    }
    Ok(api.deadline.sleep(delay)?)
}

fn create_still_running_failure() -> Failure {
    Failure::local(
        LocalOutcome::StillRunning,
        "The check is still running, and this call reached its deadline. There is no verdict yet.",
        "Send the same call again, unchanged. It waits for this check and starts no other.",
    )
}

/// An unreleased engine's verdict is not evidence. The vendor's client rejects it too.
fn reject_development_build(verdict: Value) -> Result<Value, Failure> {
    if verdict["build"]["kind"] != "development" {
        return Ok(verdict);
    }
    let failure = Failure::local(
        LocalOutcome::ApiError,
        "The verdict came from a development build of the checker (build.kind is \"development\"), so it is not used.",
        "Treat the files as not checked. Verify that ASSURE_API is the production API.",
    );
    Err(match verdict["check_id"].as_str() {
        Some(id) => failure.with_check_id(id),
        None => failure,
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
