//! The only code that opens a connection. It sends a request and returns JSON or a failure.

use std::io::ErrorKind;
use std::time::Duration;

use assurance_formats::source::Reader;
use serde_json::Value;
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Error, Proxy, RequestBuilder, SendBody};

use crate::deadline::Deadline;
use crate::failure::{Failure, LocalOutcome};
use crate::key::ApiKey;
use crate::retry::{FailureClass, RequestKind, RetryState};
use crate::settings::BaseUrl;

/// The API holds a submission open for up to 20 s, so a connection that is idle for longer is broken.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(30);
/// Twice the largest verdict that the API stores.
const MAX_RESPONSE_BYTES: u64 = 128 << 20;
/// Both feedback limits are those of the vendor's client.
const FEEDBACK_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_FEEDBACK_RESPONSE_BYTES: u64 = 64 << 10;
/// The API rejects a request for its size, rate or credit without reading the body. A body larger than the
/// socket buffers would then fail with a broken pipe and hide the rejection, so it uses `Expect: 100-continue`.
const EXPECT_CONTINUE_THRESHOLD_BYTES: usize = 1 << 20;
/// As in the vendor's client.
const MAX_RETRY_AFTER_DIGITS: usize = 6;

pub struct ApiClient<'a> {
    base_url: &'a BaseUrl,
    key: &'a ApiKey,
    agent: Agent,
    pub deadline: Deadline<'a>,
    /// The API's warning that the key expires soon.
    pub key_warning: Option<String>,
    /// The `Retry-After` of the last response, if that was an error.
    pub retry_after: Option<Duration>,
}

pub struct Request<'a> {
    pub kind: RequestKind,
    pub path: &'a str,
    pub query: &'a [(&'static str, String)],
    /// A request with a body is a POST.
    pub body: Option<&'a str>,
    pub idempotency_key: Option<&'a str>,
}

/// A JSON object that is not a failure envelope.
pub enum ApiResponse {
    /// HTTP 200.
    Done(Value),
    /// HTTP 202.
    Running(Value),
}

struct FailedAttempt {
    class: FailureClass,
    failure: Failure,
}

impl<'a> ApiClient<'a> {
    pub fn new(base_url: &'a BaseUrl, key: &'a ApiKey, deadline: Deadline<'a>) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(if base_url.is_loopback { None } else { Proxy::try_from_env() })
            // The system's roots, not bundled ones: corporate proxies sign with their own.
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            // The server may close an idle connection at the moment that it is reused.
            .max_idle_connections(0)
            .user_agent(concat!("assure-mcp/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .timeout_connect(Some(SOCKET_TIMEOUT))
            .timeout_per_read(Some(SOCKET_TIMEOUT))
            .timeout_per_write(Some(SOCKET_TIMEOUT));
        Self { base_url, key, agent: config.build().new_agent(), deadline, key_warning: None, retry_after: None }
    }

    /// Sends `request` with retries. Every attempt has the same body and idempotency key.
    pub fn send_request(&mut self, request: &Request) -> Result<ApiResponse, Failure> {
        let mut retry_state = RetryState::default();
        loop {
            self.deadline.task.check_cancelled()?;
            let attempt = match self.attempt_request(request) {
                Ok(response) => return Ok(response),
                Err(attempt) => attempt,
            };
            match retry_state.get_next_delay(attempt.class, request.kind) {
                Some(delay) if delay <= self.deadline.get_max_delay(request.kind) => self.deadline.sleep(delay)?,
                _ => return Err(attempt.failure),
            }
        }
    }

    fn attempt_request(&mut self, request: &Request) -> Result<ApiResponse, FailedAttempt> {
        self.retry_after = None;
        let mut response =
            self.send_http_request(request).map_err(|error| classify_transport_error(request, &error))?;
        let status = response.status();
        if let Some(warning) = get_header(&response, "assure-key-warning") {
            self.key_warning = Some(warning.into());
        }
        if !status.is_success() {
            self.retry_after = parse_retry_after(&response);
        }
        if status.is_redirection() {
            let reason = format!("The response was HTTP {}, a redirect, which is never followed.", status.as_u16());
            let failure = request.create_failure(LocalOutcome::ApiError, reason);
            return Err(FailedAttempt { class: FailureClass::Permanent, failure });
        }
        match read_body(request, response.body_mut()) {
            Ok(body) => self.parse_response(request, status.as_u16(), &body),
            // The lost body may have reported a checker timeout, and a retry would be charged again.
            Err(_) if status == StatusCode::GATEWAY_TIMEOUT && request.kind == RequestKind::Submit => {
                let failure = Failure::local(
                    LocalOutcome::TruncatedTimeoutResponse,
                    "The response was HTTP 504 with a truncated body.",
                    "The check probably timed out and was charged. assure_usage shows the charged checks.",
                );
                Err(FailedAttempt { class: FailureClass::Permanent, failure })
            }
            Err(error) => Err(classify_transport_error(request, &error)),
        }
    }

    /// A body that did not come from the API, such as a proxy's error page, is never quoted.
    fn parse_response(&self, request: &Request, status: u16, body: &[u8]) -> Result<ApiResponse, FailedAttempt> {
        let (class, problem) = match (status, serde_json::from_slice::<Value>(body)) {
            (_, Ok(envelope)) if Failure::is_envelope(status, &envelope) => {
                let class = match envelope["outcome"].as_str() {
                    Some("rate_limited") => FailureClass::RateLimited(self.retry_after),
                    Some("server_busy") => FailureClass::Busy(self.retry_after),
                    _ => FailureClass::Permanent,
                };
                return Err(FailedAttempt { class, failure: Failure::Api(envelope.into()) });
            }
            (200, Ok(body @ Value::Object(_))) => return Ok(ApiResponse::Done(body)),
            (202, Ok(body @ Value::Object(_))) => return Ok(ApiResponse::Running(body)),
            (200 | 202, _) => (FailureClass::InvalidResponse, "but not a JSON object"),
            (500.., Err(_)) => (FailureClass::Outage, "and not JSON"),
            (500.., Ok(_)) => (FailureClass::InvalidResponse, "with no failure envelope"),
            _ => (FailureClass::Permanent, "with no failure envelope"),
        };
        let reason = format!("The response was HTTP {status}, {problem}.");
        Err(FailedAttempt { class, failure: request.create_failure(LocalOutcome::ApiError, reason) })
    }

    fn send_http_request(&self, request: &Request) -> Result<Response<Body>, Error> {
        let url = format!("{}{}", self.base_url.text, request.path);
        let Some(body) = request.body else {
            return self.configure_request(self.agent.get(url), request).call();
        };
        let mut post = self.configure_request(self.agent.post(url), request).content_type("application/json");
        if let Some(key) = request.idempotency_key {
            post = post.header("idempotency-key", key);
        }
        if body.len() > EXPECT_CONTINUE_THRESHOLD_BYTES {
            post = post.header(header::EXPECT, "100-continue");
        }
        // Cancellation aborts an upload, and a partial upload starts no check. After a complete upload the
        // response is awaited regardless: its `check_id` prevents a later call from being charged again.
        let bytes = body.as_bytes();
        let mut upload = Reader::new(&bytes, self.deadline.task);
        post.header(header::CONTENT_LENGTH, bytes.len()).send(SendBody::from_reader(&mut upload))
    }

    fn configure_request<B>(&self, builder: RequestBuilder<B>, request: &Request) -> RequestBuilder<B> {
        let timeout = match request.kind {
            RequestKind::Feedback => self.deadline.get_remaining_time().min(FEEDBACK_TIMEOUT),
            _ => self.deadline.get_remaining_time(),
        };
        let query = request.query.iter().map(|(name, value)| (*name, value.as_str()));
        let builder = builder.header(header::AUTHORIZATION, self.key.to_authorization_header()).query_pairs(query);
        builder.config().timeout_global(Some(timeout)).build()
    }
}

impl<'a> Request<'a> {
    pub fn new(kind: RequestKind, path: &'a str) -> Self {
        Self { kind, path, query: &[], body: None, idempotency_key: None }
    }

    /// A failure without an envelope from the API, which may have processed the request nonetheless.
    pub fn create_failure(&self, outcome: LocalOutcome, reason: impl Into<String>) -> Failure {
        let action = match self.kind {
            RequestKind::Read => "Call again later.",
            RequestKind::Submit => {
                "The check may have started. Send the same call again: the API identifies it by its content."
            }
            RequestKind::Poll => "The check was accepted. Send the same call again to get its verdict.",
            RequestKind::Feedback => {
                "The note may have arrived. The same note, sent again on the same UTC day, counts once."
            }
        };
        Failure::local(outcome, reason, format!("{action} If the failure persists, check ASSURE_API and the network."))
    }

    /// The body of `response`, if it is final and `is_expected` accepts it. `expected` describes such a body.
    pub fn validate_response(
        &self,
        response: ApiResponse,
        expected: &str,
        is_expected: impl Fn(&Value) -> bool,
    ) -> Result<Value, Failure> {
        match response {
            ApiResponse::Done(body) if is_expected(&body) => Ok(body),
            _ => Err(self.create_failure(LocalOutcome::ApiError, format!("The response is not {expected}."))),
        }
    }
}

fn read_body(request: &Request, body: &mut Body) -> Result<Vec<u8>, Error> {
    let limit = if request.kind == RequestKind::Feedback { MAX_FEEDBACK_RESPONSE_BYTES } else { MAX_RESPONSE_BYTES };
    if body.content_length().is_some_and(|length| length > limit) {
        return Err(Error::BodyExceedsLimit(limit));
    }
    body.with_config().limit(limit).read_to_vec()
}

fn classify_transport_error(request: &Request, error: &Error) -> FailedAttempt {
    use FailureClass::{InvalidResponse, Outage};
    use LocalOutcome::{ApiError, ApiUnreachable};

    let (class, outcome, reason) = match error {
        Error::BodyExceedsLimit(limit) => {
            (InvalidResponse, ApiError, format!("The response is larger than {limit} bytes."))
        }
        Error::Timeout(_) => (Outage, ApiUnreachable, "The request to the API timed out.".into()),
        Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
            let advice = "A private certificate authority must be in the system's trust store.";
            (InvalidResponse, ApiUnreachable, format!("The TLS connection failed ({cause}). {advice}"))
        }
        _ => (Outage, ApiUnreachable, format!("No complete response came from the API ({error}).")),
    };
    FailedAttempt { class, failure: request.create_failure(outcome, reason) }
}

fn get_header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Only the form in seconds: the API never sends a date.
fn parse_retry_after(response: &Response<Body>) -> Option<Duration> {
    let digits = get_header(response, "retry-after").filter(|digits| digits.len() <= MAX_RETRY_AFTER_DIGITS)?;
    Some(Duration::from_secs(digits.parse::<u64>().ok()?.max(1)))
}
