//! A stateful double of the API. It validates each request against the contract, stores checks by
//! idempotency key, counts charges, and can be slow, busy or broken.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::KEY;
use super::contract::{self, Validation, get_header};

const PROFILES: &[&str] =
    &["mysql-declared-model", "http-observed-baseline", "python-auth-declared-model", "postgresql-declared-model"];

pub struct ApiDouble {
    server: MockServer,
    state: Arc<Mutex<DoubleState>>,
}

#[derive(Default)]
pub struct DoubleState {
    /// The account's key.
    pub key: String,
    pub is_free_tier: bool,
    /// The number of HTTP 202 responses before a new check ends.
    pub pending_response_count: usize,
    /// New checks end in a checker timeout, which is charged and releases the idempotency key.
    pub times_out: bool,
    /// Responses that override the next requests. `None` handles a request normally.
    pub response_queue: VecDeque<Option<ResponseTemplate>>,
    pub requests: Vec<Request>,
    pub checks: Vec<Check>,
    pub notes: Vec<Value>,
    by_idempotency_key: HashMap<String, usize>,
}

pub struct Check {
    pub files: BTreeMap<String, Vec<u8>>,
    pub pending_response_count: usize,
    profile: String,
    times_out: bool,
    /// The body, byte for byte, and `allow_partial`: what a replayed request must repeat.
    fingerprint: (Vec<u8>, bool),
}

impl ApiDouble {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(DoubleState { key: KEY.into(), ..DoubleState::default() }));
        let shared = state.clone();
        let server = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let server = MockServer::builder().start().await;
            let respond = move |request: &Request| shared.lock().unwrap().handle_request(request);
            Mock::given(any()).respond_with(respond).mount(&server).await;
            server
        });
        Self { server, state }
    }

    pub fn get_url(&self) -> String {
        self.server.uri()
    }

    pub fn lock_state(&self) -> MutexGuard<'_, DoubleState> {
        self.state.lock().unwrap()
    }

    /// Replaces the queue with `count` copies of `response`.
    pub fn queue_responses(&self, count: usize, response: ResponseTemplate) {
        self.lock_state().response_queue = vec![Some(response); count].into();
    }

    /// The method and target of each request since the last call of this method.
    pub fn take_requests(&self) -> Vec<String> {
        let line = |request: Request| {
            let query = request.url.query().map(|query| format!("?{query}")).unwrap_or_default();
            format!("{} {}{query}", request.method, request.url.path())
        };
        self.lock_state().requests.drain(..).map(line).collect()
    }
}

pub fn create_envelope(outcome: &str) -> Value {
    json!({"schema": "assure.serve.failure/v1", "outcome": outcome, "reason": "The double says no.",
        "action": "Do otherwise.", "check_id": null, "detail": {"served_from": "handler"}, "simulation": true})
}

pub fn create_json_response(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body)
}

pub fn create_failure_response(status: u16, outcome: &str) -> ResponseTemplate {
    create_json_response(status, create_envelope(outcome))
}

pub fn create_gateway_response(status: u16) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_raw("<html><h1>Gateway</h1></html>", "text/html")
}

fn format_check_id(index: usize) -> String {
    format!("c{:031x}", index + 1)
}

impl DoubleState {
    pub fn get_charge_count(&self) -> usize {
        self.checks.len()
    }

    fn handle_request(&mut self, request: &Request) -> ResponseTemplate {
        self.requests.push(request.clone());
        if let Some(queued) = self.response_queue.pop_front().flatten() {
            return queued;
        }
        if get_header(request, "authorization") != Some(&format!("Bearer {}", self.key)) {
            return create_failure_response(401, "unauthenticated");
        }
        self.route_request(request).unwrap_or_else(|kind| {
            let mut envelope = create_envelope("bad_input");
            envelope["detail"]["malformation"] = json!({"kind": kind});
            create_json_response(400, envelope)
        })
    }

    fn route_request(&mut self, request: &Request) -> Validation<ResponseTemplate> {
        let path: Vec<_> = request.url.path().split('/').skip(1).collect();
        let find = |id: &str| (0..self.checks.len()).find(|&index| format_check_id(index) == id);
        let response = match (request.method.as_str(), path.as_slice()) {
            ("POST", ["v1", "checks"]) => return self.submit_check(request),
            ("GET", ["v1", "checks", id]) => {
                let query = contract::parse_query(request, &["fail_on"])?;
                return Ok(find(id).map_or(create_failure_response(404, "not_found"), |index| {
                    self.serve_check(index, &query, false)
                }));
            }
            ("GET", ["v1", "checks", _, "tree"]) if self.is_free_tier => create_failure_response(403, "tier_excludes"),
            ("GET", ["v1", "checks", id, "tree"]) if find(id).is_some() => create_json_response(
                200,
                json!({"schema": "assure.proof-tree/v1", "check_id": id, "header": {"check_id": id}, "goals": []}),
            ),
            ("GET", ["v1", "usage"]) => create_json_response(
                200,
                json!({"checks": self.get_charge_count(), "credit_usd": 0.5, "tier": "usd_20"}),
            ),
            ("GET", ["v1", "profiles"]) => {
                let rows: Vec<_> = PROFILES.iter().map(|id| json!({"id": id, "version": 1})).collect();
                create_json_response(200, json!({"limits": {"files": 2048}, "profiles": rows}))
            }
            ("POST", ["v1", "feedback"]) => {
                let note = contract::parse_feedback(request)?;
                let receipt = json!({"schema": "assure.serve.feedback/v1", "kind": note["kind"], "duplicate": self.notes.contains(&note)});
                self.notes.push(note);
                create_json_response(200, receipt)
            }
            _ => create_failure_response(404, "not_found"),
        };
        contract::parse_query(request, &[])?;
        Ok(response)
    }

    fn submit_check(&mut self, request: &Request) -> Validation<ResponseTemplate> {
        let query = contract::parse_query(request, &["fail_on", "allow_partial"])?;
        let key = contract::parse_idempotency_key(request)?;
        let (profile, files) = contract::parse_check(request)?;
        if !PROFILES.contains(&profile.as_str()) {
            return Ok(create_failure_response(404, "unknown_profile"));
        }
        let fingerprint = (request.body.clone(), query.get("allow_partial").is_some_and(|value| value == "1"));
        let stored = self.by_idempotency_key.get(key).map(|&index| (index, &self.checks[index]));
        match stored.filter(|(_, check)| check.pending_response_count > 0 || !check.times_out) {
            Some((_, check)) if check.fingerprint != fingerprint => Err("idempotency_key"),
            Some((_, check)) if check.pending_response_count > 0 => Ok(create_failure_response(503, "server_busy")),
            Some((index, _)) => Ok(self.serve_check(index, &query, true)),
            None => {
                self.by_idempotency_key.insert(key.into(), self.checks.len());
                self.checks.push(Check {
                    files,
                    profile,
                    fingerprint,
                    pending_response_count: self.pending_response_count,
                    times_out: self.times_out,
                });
                Ok(self.serve_check(self.checks.len() - 1, &query, false))
            }
        }
    }

    /// A check is red if one of its files says `insecure`.
    fn serve_check(&mut self, index: usize, query: &BTreeMap<String, String>, replay: bool) -> ResponseTemplate {
        let check = &mut self.checks[index];
        if check.pending_response_count > 0 {
            check.pending_response_count -= 1;
            return create_json_response(202, json!({"check_id": format_check_id(index), "status": "running"}));
        }
        if check.times_out {
            return create_failure_response(504, "checker_timeout");
        }
        let fail_on: Vec<_> = query.get("fail_on").map_or("fails", String::as_str).split(',').collect();
        let is_red = check.files.values().any(|bytes| String::from_utf8_lossy(bytes).contains("insecure"));
        let policy = json!({"allow_partial": check.fingerprint.1, "exit": u8::from(is_red && fail_on.contains(&"fails")), "fail_on": fail_on});
        let verdict = json!({"schema": "assure.serve.verdict/v1", "check_id": format_check_id(index), "profile": check.profile,
            "outcome": "verdict", "colour": if is_red { "red" } else { "green" }, "policy": policy, "charged": true, "replay": replay});
        create_json_response(200, verdict)
    }
}
