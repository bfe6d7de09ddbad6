//! The API's failure envelope, which this program also uses for its own failures.

use assurance_core::task::Cancelled;
use serde::Serialize;
use serde_json::{Value, json};

use crate::withholding::{Rejection, RejectionReason};

const FAILURE_SCHEMA: &str = "assure.serve.failure/v1";

#[derive(Clone, Debug)]
pub enum Failure {
    /// The API's envelope, unchanged.
    Api(Box<Value>),
    /// A failure of this client. It has no `charged` field, because only the API knows that.
    Local { outcome: LocalOutcome, reason: String, action: String, check_id: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LocalOutcome {
    ApiError,
    ApiUnreachable,
    BadInput,
    Cancelled,
    NotConfigured,
    OversizeInput,
    SecretInInput,
    StillRunning,
    /// HTTP 504 for a submission, with an incomplete body: probably a charged checker timeout.
    #[serde(rename = "api_error")]
    TruncatedTimeoutResponse,
    Unauthenticated,
}

impl Failure {
    pub fn local(outcome: LocalOutcome, reason: impl Into<String>, action: impl Into<String>) -> Self {
        Self::Local { outcome, reason: reason.into(), action: action.into(), check_id: None }
    }

    pub fn bad_input(reason: impl Into<String>) -> Self {
        Self::local(LocalOutcome::BadInput, reason, "Nothing was sent. Correct the argument and call again.")
    }

    pub fn secret_in_input(reason: impl Into<String>) -> Self {
        Self::local(LocalOutcome::SecretInInput, reason, "Nothing was sent. Remove it from the call and call again.")
    }

    /// Whether a response is a failure envelope. The API adds outcomes over time, so any outcome is accepted.
    pub fn is_envelope(status: u16, body: &Value) -> bool {
        body["outcome"].is_string() && (body["schema"] == FAILURE_SCHEMA || status >= 400 && body["reason"].is_string())
    }

    /// The outcome, if the failure came from the API.
    pub fn get_api_outcome(&self) -> Option<&str> {
        match self {
            Self::Api(envelope) => envelope["outcome"].as_str(),
            Self::Local { .. } => None,
        }
    }

    /// Names the check that a local failure belongs to.
    pub fn with_check_id(mut self, id: &str) -> Self {
        if let Self::Local { check_id, .. } = &mut self {
            *check_id = Some(id.into());
        }
        self
    }

    pub fn into_envelope(self) -> Value {
        match self {
            Self::Api(envelope) => *envelope,
            Self::Local { outcome, reason, action, check_id } => {
                let mut envelope =
                    json!({"schema": FAILURE_SCHEMA, "outcome": outcome, "reason": reason, "action": action});
                if let Some(check_id) = check_id {
                    envelope["check_id"] = check_id.into();
                }
                envelope["detail"] = json!({"served_from": "client"});
                envelope
            }
        }
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        let reason = rejection.to_string();
        match rejection.reason {
            RejectionReason::Credential(_) | RejectionReason::LocalOnlyFile => Self::secret_in_input(reason),
            RejectionReason::TooLarge => {
                Self::local(LocalOutcome::OversizeInput, reason, "Nothing was sent. Send fewer or smaller files.")
            }
            _ => Self::bad_input(reason),
        }
    }
}

impl From<Cancelled> for Failure {
    fn from(cancelled: Cancelled) -> Self {
        Self::local(LocalOutcome::Cancelled, cancelled.to_string(), "Call again if the result is still needed.")
    }
}
