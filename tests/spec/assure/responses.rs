//! The API's responses are returned unchanged, and invalid responses are errors.

use std::io::Write;

use wiremock::ResponseTemplate;

use super::double::{create_envelope, create_gateway_response, create_json_response};
use super::*;

#[test]
fn unknown_fields_and_large_numbers_are_preserved() {
    let mut session = Session::new();
    let body = r#"{"z":123456789012345678901234567890,"credit_usd":0.10000000000000000001,"new":[null,{"a":1.0}]}"#;
    session.api.queue_responses(1, ResponseTemplate::new(200).set_body_string(format!("{body}\n")));
    let result = session.client.call("assure_usage", json!({}));
    assert_eq!(result["content"][0]["text"], body);
    assert_eq!(result["structuredContent"].to_string(), body);
}

#[test]
fn red_verdict_and_no_verdict_are_successful_and_not_truncated() {
    let mut session = Session::new();
    assert_eq!(session.call_ok("assure_check", create_check_arguments("insecure"))["colour"], "red");
    let long = json!({"schema": "assure.serve.verdict/v1", "outcome": "no_verdict", "rows": vec!["row"; 20_000]});
    session.api.queue_responses(1, create_json_response(200, long.clone()));
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}")), long);
}

#[test]
fn failure_envelopes_are_returned_unchanged_and_not_retried() {
    let mut session = Session::new();
    for (status, outcomes) in [
        (200, "checker_error"),
        (400, "bad_input"),
        (401, "unauthenticated key_expired"),
        (402, "credit_exhausted allowance_exhausted overage_ceiling daily_report_cap job_ceiling"),
        (403, "tier_excludes tier_required forbidden"),
        (404, "unknown_profile not_found"),
        (409, "rotate_too_early an_outcome_of_next_year"),
        (413, "oversize_input"),
        (422, "profile_refused input_too_large collector_refused secret_in_input"),
        (429, "rate_limited"),
        (500, "checker_error server_fault"),
        (503, "profile_not_servable engine_digest_mismatch store_unavailable billing_unavailable not_configured"),
        (504, "checker_timeout checker_cpu_limit checker_memory_limit"),
    ] {
        for outcome in outcomes.split(' ') {
            let sent = with_field(create_envelope(outcome), "upgrade", json!({"line": "More."}));
            for (tool, mut arguments) in list_example_calls() {
                if tool == "assure_check" {
                    arguments["resubmit"] = true.into();
                }
                session.api.queue_responses(1, create_json_response(status, sent.clone()));
                assert_eq!(session.call_error(tool, arguments), sent);
                assert_eq!(session.api.take_requests().len(), 1, "{tool} {outcome}");
            }
        }
    }
}

#[test]
fn invalid_response_is_an_api_error() {
    let mut session = Session::new();
    let bytes = |body: &[u8]| ResponseTemplate::new(200).set_body_bytes(body);
    for (response, attempt_count) in [
        (create_gateway_response(200), 3),
        (create_gateway_response(502), 3),
        (create_gateway_response(403), 1),
        (create_json_response(500, json!({"message": "Gateway"})), 3),
        (create_json_response(429, json!({"message": "Gateway"})), 1),
        (create_json_response(200, json!([])), 3),
        (create_json_response(202, json!({})), 1),
        (ResponseTemplate::new(204), 1),
        (bytes(b"{\"tier\":\"fr"), 3),
        (bytes(b"{\"tier\":\"\xff\"}"), 3),
        (bytes(&b"{\"a\":".repeat(50_000)), 3),
    ] {
        session.api.queue_responses(9, response);
        let failure = session.call_error("assure_usage", json!({}));
        assert_eq!(failure["outcome"], "api_error");
        assert!(!failure.to_string().contains("Gateway"));
        assert_eq!(session.api.take_requests().len(), attempt_count, "{failure}");
    }
}

#[test]
fn response_with_another_schema_or_check_id_is_rejected() {
    let mut session = Session::new();
    let tree = |top: &str, header: &str| json!({"schema": "assure.proof-tree/v1", "check_id": top, "header": {"check_id": header}});
    let [_, profiles, check, feedback, tree_call] = list_example_calls();
    for ((tool, arguments), body) in [
        (check, json!({"schema": "assure.serve.lint/v1", "ok": true})),
        (profiles, json!({"message": "Sign in"})),
        (feedback, json!({})),
        (tree_call.clone(), tree(FIRST_CHECK_ID, "other")),
        (tree_call.clone(), tree("other", FIRST_CHECK_ID)),
        (tree_call, with_field(tree(FIRST_CHECK_ID, FIRST_CHECK_ID), "schema", json!("other"))),
    ] {
        session.api.queue_responses(1, create_json_response(200, body));
        assert_eq!(session.call_error(tool, arguments)["outcome"], "api_error");
    }
    session.api.lock_state().pending_response_count = 1;
    let unrelated =
        create_json_response(200, json!({"schema": "assure.serve.verdict/v1", "check_id": "other", "colour": "green"}));
    session.api.lock_state().response_queue = [None, Some(unrelated)].into();
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}"))["outcome"], "api_error");
}

/// A session whose API reads the request headers, sends `response` and closes the connection.
fn start_with_raw_response(response: String) -> Session {
    let address = start_tcp_server(move |mut stream| {
        read_http_headers(&stream);
        _ = stream.write_all(response.as_bytes());
    });
    Session::with_variable("ASSURE_API", &format!("http://{address}"))
}

#[test]
fn oversized_response_is_an_error() {
    let mut session = start_with_raw_response("HTTP/1.1 200 OK\r\nContent-Length: 134217729\r\n\r\n{}".into());
    assert_contains(&session.call_error("assure_usage", json!({}))["reason"], "larger than 134217728 bytes");

    let mut session = Session::new();
    let receipt = json!({"schema": "assure.serve.feedback/v1", "related": "a".repeat(65_536)});
    session.api.queue_responses(1, create_json_response(200, receipt).insert_header("transfer-encoding", "chunked"));
    assert_contains(&session.call_error("assure_feedback", json!({"text": "a"}))["reason"], "larger than 65536 bytes");
}

#[test]
fn truncated_response_is_an_error_even_if_it_parses() {
    let mut session = start_with_raw_response("HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n{}".into());
    assert_eq!(session.call_error("assure_usage", json!({}))["outcome"], "api_unreachable");
}

#[test]
fn early_rejection_of_a_large_upload_is_returned() {
    let body = create_envelope("credit_exhausted").to_string();
    let mut session =
        start_with_raw_response(format!("HTTP/1.1 402 No\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
    assert_eq!(
        session.call_error("assure_check", create_check_arguments(&"a".repeat(4 << 20))),
        create_envelope("credit_exhausted")
    );
}

#[test]
fn key_expiry_warning_follows_the_result() {
    let mut session = Session::new();
    session.api.queue_responses(
        1,
        create_json_response(200, json!({})).insert_header("assure-key-warning", "The key expires soon."),
    );
    let result = session.client.call("assure_usage", json!({}));
    assert_eq!(result["structuredContent"], json!({}));
    assert_eq!(result["content"][1]["text"], "The key expires soon.");
}

#[test]
fn verdict_from_a_development_build_is_rejected() {
    let mut session = Session::new();
    let create_verdict = |kind: &str| {
        let verdict = json!({"schema": "assure.serve.verdict/v1", "check_id": FIRST_CHECK_ID, "colour": "green"});
        Some(create_json_response(200, with_field(verdict, "build", json!({"kind": kind}))))
    };
    let accepted = Some(create_json_response(202, json!({"check_id": FIRST_CHECK_ID, "status": "running"})));
    for responses in [vec![create_verdict("development")], vec![accepted, create_verdict("development")]] {
        session.api.lock_state().response_queue = responses.into();
        let failure = session.call_error("assure_check", create_check_arguments("{}"));
        assert_contains(&failure["reason"], "development build");
        assert_eq!(failure["check_id"], FIRST_CHECK_ID);
        assert!(!failure.to_string().contains("green"));
    }
    session.api.lock_state().response_queue = [create_verdict("release")].into();
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["colour"], "green");
}
