//! Polls, retries, the deadline, progress and cancellation.
//!
//! Sleep is simulated, so the number of requests before the deadline shows the length of each delay.

use std::time::Duration;

use super::double::{create_envelope, create_failure_response, create_gateway_response, create_json_response};
use super::*;

#[test]
fn slow_check_is_still_running_and_the_same_call_resumes_it() {
    let mut session = Session::new();
    session.api.lock_state().pending_response_count = 10;
    let failure = session.call_error("assure_check", create_check_arguments("{}"));
    assert_eq!((&failure["outcome"], &failure["check_id"]), (&json!("still_running"), &json!(FIRST_CHECK_ID)));
    assert_contains(&failure["action"], "same call again");
    // The submission, then polls at 1, 3, 7, 15, 30, 45 and, on a fast enough machine, 48 s.
    assert!((7..=8).contains(&session.api.take_requests().len()));
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["check_id"], FIRST_CHECK_ID);
    assert!(session.api.take_requests().iter().all(|request| request.starts_with("GET")));
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build does not simulate sleep")]
fn call_timeout_is_configurable() {
    let mut session = Session::with_variable("ASSURE_WAIT_SECONDS", "280");
    session.api.lock_state().pending_response_count = 18;
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["outcome"], "verdict");
}

#[test]
fn expired_check_is_submitted_again() {
    let mut session = Session::new();
    session.api.queue_responses(1, create_json_response(202, json!({"check_id": "f".repeat(32), "status": "running"})));
    session.api.lock_state().response_queue.push_back(Some(create_failure_response(401, "key_expired")));
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}"))["outcome"], "key_expired");
    session.api.take_requests();
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["check_id"], FIRST_CHECK_ID);
    assert_eq!(session.api.take_requests(), [&format!("GET /v1/checks/{}", "f".repeat(32)), "POST /v1/checks"]);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build does not simulate sleep")]
fn rate_limit_and_busy_retries_follow_the_policy_and_the_deadline() {
    let mut session = Session::with_variable("ASSURE_WAIT_SECONDS", "200");
    let [usage, _, check, feedback, _] = list_example_calls();
    for ((tool, arguments), status, outcome, retry_after, attempt_count) in [
        (&usage, 429, "rate_limited", "60", 4),
        (&usage, 429, "rate_limited", "61", 1),
        (&usage, 429, "rate_limited", "Wed, 21 Oct 2026 07:28:00 GMT", 1),
        (&usage, 503, "server_busy", "1", 3),
        (&check, 503, "server_busy", "", 3),
        (&check, 503, "server_busy", "45", 4),
        (&check, 503, "server_busy", "999999", 1),
        (&check, 503, "server_busy", "18446744073709551615", 3),
        (&feedback, 429, "rate_limited", "1", 1),
        (&feedback, 503, "server_busy", "1", 1),
    ] {
        session
            .api
            .queue_responses(99, create_failure_response(status, outcome).insert_header("retry-after", retry_after));
        assert_eq!(session.call_error(tool, arguments.clone()), create_envelope(outcome));
        assert_eq!(session.api.take_requests().len(), attempt_count, "{tool} {outcome} {retry_after}");
    }
}

#[test]
fn check_is_retried_during_an_outage_and_feedback_is_not() {
    let mut session = Session::new();
    session.api.queue_responses(6, create_gateway_response(502));
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["outcome"], "verdict");
    session.api.queue_responses(3, create_gateway_response(200));
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}"))["outcome"], "api_error");
    session.api.queue_responses(1, create_gateway_response(502));
    assert_contains(&session.call_error("assure_feedback", json!({"text": "a"}))["action"], "may have arrived");
}

#[test]
fn outage_while_polling_reports_the_check_id() {
    let mut session = Session::new();
    session.api.lock_state().pending_response_count = 1;
    session.api.queue_responses(99, create_gateway_response(503));
    session.api.lock_state().response_queue.push_front(None);
    let failure = session.call_error("assure_check", create_check_arguments("{}"));
    assert_eq!((&failure["outcome"], &failure["check_id"]), (&json!("api_error"), &json!(FIRST_CHECK_ID)));
}

#[test]
fn request_times_out_at_the_deadline() {
    let mut session = Session::with_variable("ASSURE_WAIT_SECONDS", "1");
    session.api.queue_responses(1, create_json_response(200, json!({})).set_delay(Duration::from_secs(20)));
    let failure = session.call_error("assure_usage", json!({}));
    assert_eq!(failure["outcome"], "api_unreachable");
    assert_contains(&failure["reason"], "timed out");
}

#[test]
fn waiting_check_reports_progress_and_stops_when_cancelled() {
    let mut session = Session::with_command(|command, _| {
        _ = command.env_remove("ASSURE_SIMULATE_SLEEP").env("ASSURE_WAIT_SECONDS", "99")
    });
    session.api.queue_responses(99, create_failure_response(503, "server_busy").insert_header("retry-after", "40"));
    // Fill every call slot, so that one more call can run only if a cancelled call has stopped.
    let ids: Vec<_> = (0..assurance::limits::MAX_CONCURRENT_CALLS)
        .map(|token| {
            let call = json!({"name": "assure_check", "arguments": create_check_arguments(&token.to_string()), "_meta": {"progressToken": token}});
            session.client.send("tools/call", call)
        })
        .collect();
    loop {
        assert_eq!(session.client.receive()["method"], "notifications/progress");
        if session.api.lock_state().requests.len() == ids.len() {
            break;
        }
    }
    session.api.lock_state().response_queue.clear();
    ids.iter().for_each(|id| session.client.notify("notifications/cancelled", json!({"requestId": id})));
    let next = session.client.send("tools/call", json!({"name": "assure_usage", "_meta": {"progressToken": "next"}}));
    let mut progress_count = 0;
    let response = loop {
        let message = session.client.receive();
        progress_count += usize::from(message["params"]["progressToken"] == "next");
        assert!(progress_count < 60, "the cancelled calls are still sleeping");
        if !message["id"].is_null() {
            break message;
        }
    };
    assert_eq!((&response["id"], &response["result"]["structuredContent"]["checks"]), (&json!(next), &json!(0)));
    assert_eq!(session.api.take_requests().len(), ids.len() + 1);
}

#[test]
fn submission_is_retried_only_with_time_to_receive_its_id() {
    let mut session = Session::new();
    session.api.queue_responses(1, create_failure_response(429, "rate_limited").insert_header("retry-after", "29"));
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}")), create_envelope("rate_limited"));
    session.api.queue_responses(1, create_failure_response(429, "rate_limited").insert_header("retry-after", "29"));
    session.call_ok("assure_usage", json!({}));
}

#[test]
fn cancellation_aborts_an_upload() {
    // Larger than the socket buffers.
    const UPLOAD_BYTES: usize = 24 << 20;
    let (connections, accepted) = std::sync::mpsc::channel();
    let address = start_tcp_server(move |stream| _ = connections.send(stream));
    let mut session = Session::with_variable("ASSURE_API", &format!("http://{address}"));
    let call = json!({"name": "assure_check", "arguments": create_check_arguments(&"a".repeat(UPLOAD_BYTES))});
    let id = session.client.send("tools/call", call);
    let mut upload = accepted.recv().unwrap();
    session.client.notify("notifications/cancelled", json!({"requestId": id}));
    session.client.request("ping", json!({}));
    assert!(std::io::copy(&mut upload, &mut std::io::sink()).unwrap() < UPLOAD_BYTES as u64);
}

#[test]
fn retry_after_is_passed_to_the_caller_unless_the_retry_succeeded() {
    let mut session = Session::new();
    for response in [
        create_failure_response(429, "rate_limited"),
        create_failure_response(503, "server_busy"),
        create_gateway_response(429),
    ] {
        for (tool, arguments) in list_example_calls() {
            session.api.queue_responses(1, response.clone().insert_header("retry-after", "7200"));
            assert_contains(&session.client.call(tool, arguments)["content"][1]["text"], "7200 seconds");
        }
    }
    session.api.queue_responses(1, create_failure_response(429, "rate_limited").insert_header("retry-after", "1"));
    let result = session.client.call("assure_usage", json!({}));
    assert_eq!((&result["isError"], &result["content"][1]), (&json!(false), &Value::Null));
}
