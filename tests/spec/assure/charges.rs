//! Equal input is charged once, and different input never replays a verdict.

use std::cell::RefCell;
use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;

use super::double::{create_envelope, create_failure_response, create_gateway_response, create_json_response};
use super::*;
use crate::support::create_seeded_config;

#[test]
fn equal_files_are_charged_once_and_a_changed_byte_is_charged_again() {
    let mut session = Session::new();
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["replay"], false);
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["replay"], true);
    assert_eq!(session.api.lock_state().get_charge_count(), 1);
    assert_eq!(session.call_ok("assure_check", create_check_arguments("[}"))["replay"], false);
    assert_eq!(session.api.lock_state().get_charge_count(), 2);
}

#[test]
fn different_fail_on_replays_the_same_check() {
    let mut session = Session::new();
    assert_eq!(session.call_ok("assure_check", create_check_arguments("insecure"))["policy"]["exit"], 1);
    let lenient =
        session.call_ok("assure_check", with_field(create_check_arguments("insecure"), "fail_on", json!("never")));
    assert_eq!((&lenient["policy"]["exit"], session.api.lock_state().get_charge_count()), (&json!(0), 1));
}

#[test]
fn everything_that_the_api_compares_changes_the_idempotency_key() {
    let mut session = Session::new();
    let scoped =
        json!({"profile": "http-observed-baseline", "files": {"raw/a": ""}, "scope": ["a"], "scope_binding": {"a": 1}});
    let calls = [
        create_check_arguments(""),
        with_field(create_check_arguments(""), "allow_partial", json!(true)),
        with_field(create_check_arguments(""), "profile", json!("python-auth-declared-model")),
        with_field(scoped.clone(), "files", json!({"raw/b": ""})),
        with_field(scoped.clone(), "scope", json!(["b"])),
        with_field(scoped.clone(), "scope_binding", json!({"a": 2})),
        scoped,
    ];
    for call in &calls {
        assert_eq!(session.call_ok("assure_check", call.clone())["replay"], false, "{call}");
    }
    assert_eq!(session.api.lock_state().get_charge_count(), calls.len());
}

#[test]
fn files_arrive_byte_for_byte_and_their_order_is_irrelevant() {
    let session = RefCell::new(Session::new());
    let files = prop::collection::btree_map("raw/[a-cA-Cé\" ]{1,4}", "(?s).{0,30}", 1..6);
    let orders = files.prop_flat_map(|files| (Just(files.clone()), Just(Vec::from_iter(files)).prop_shuffle()));
    proptest!(create_seeded_config(40), |((files, shuffled) in orders)| {
        let mut session = session.borrow_mut();
        let call = |files: Value| {
            json!({"profile": "http-observed-baseline", "files": files, "scope": ["a"], "scope_binding": {"tokens": files}})
        };
        let first = session.call_ok("assure_check", call(json!(files)));
        let second = session.call_ok("assure_check", call(shuffled.into_iter().collect()));
        prop_assert_eq!((&second["check_id"], &second["replay"]), (&first["check_id"], &json!(true)));
        let sent: BTreeMap<_, _> = files.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
        prop_assert!(session.api.lock_state().checks.iter().any(|check| check.files == sent));
    });
}

#[test]
fn retry_after_a_lost_response_is_charged_once() {
    let mut session = Session::with_command(|command, api| {
        let upstream = api.get_url().replace("http://", "");
        let mut drops_response = true;
        let relay = start_tcp_server(move |client| {
            let server = TcpStream::connect(&upstream).unwrap();
            thread::scope(|scope| {
                scope.spawn(|| {
                    _ = io::copy(&mut &client, &mut &server);
                    _ = server.shutdown(Shutdown::Both);
                });
                if std::mem::take(&mut drops_response) {
                    read_http_headers(&server);
                } else {
                    _ = io::copy(&mut &server, &mut &client);
                }
                _ = client.shutdown(Shutdown::Both);
            });
        });
        command.env("ASSURE_API", format!("http://{relay}"));
    });
    assert_eq!(session.call_ok("assure_check", create_check_arguments("{}"))["replay"], true);
    assert_eq!(session.api.take_requests(), ["POST /v1/checks"; 2]);
    assert_eq!(session.api.lock_state().get_charge_count(), 1);
}

#[test]
fn charged_timeout_runs_again_only_with_resubmit() {
    let mut session = Session::new();
    session.api.lock_state().pending_response_count = 100;
    session.api.lock_state().times_out = true;
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}"))["detail"]["served_from"], "client");
    session.api.lock_state().checks[0].pending_response_count = 0;
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}")), create_envelope("checker_timeout"));
    assert_eq!(session.api.lock_state().get_charge_count(), 1);
    session.api.take_requests();
    let repeated =
        session.client.call("assure_check", with_field(create_check_arguments("{}"), "fail_on", json!("never")));
    assert_eq!(repeated["structuredContent"], create_envelope("checker_timeout"));
    assert_contains(&repeated["content"][1]["text"], "resubmit: true");
    assert!(session.api.take_requests().is_empty());
    // The second call resumes the check that the first one started.
    for _ in 0..2 {
        let failure =
            session.call_error("assure_check", with_field(create_check_arguments("{}"), "resubmit", json!(true)));
        assert_eq!(failure["outcome"], "still_running");
    }
    assert_eq!(session.api.lock_state().get_charge_count(), 2);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build does not simulate sleep")]
fn transient_faults_never_cause_a_second_charge() {
    let session = RefCell::new(Session::new());
    let create_delayed =
        |status, outcome| Some(create_failure_response(status, outcome).insert_header("retry-after", "20"));
    let faults = [
        None,
        Some(create_gateway_response(502)),
        Some(create_gateway_response(200)),
        create_delayed(429, "rate_limited"),
        create_delayed(503, "server_busy"),
    ];
    proptest!(create_seeded_config(40), |(response_queue in prop::collection::vec(0..faults.len(), 0..10), pending_response_count in 0..10usize, times_out: bool)| {
        let mut session = session.borrow_mut();
        let before = session.api.lock_state().get_charge_count();
        {
            let mut state = session.api.lock_state();
            (state.pending_response_count, state.times_out) = (pending_response_count, times_out);
            state.response_queue = response_queue.iter().map(|&fault| faults[fault].clone()).collect();
        }
        let ended = (0..20).any(|_| {
            let response = &session.client.call("assure_check", create_check_arguments(&before.to_string()))["structuredContent"];
            response["outcome"] == "verdict" || *response == create_envelope("checker_timeout")
        });
        prop_assert!(ended);
        prop_assert_eq!(session.api.lock_state().get_charge_count(), before + 1);
    });
}

#[test]
fn concurrent_equal_calls_share_one_check_even_with_resubmit() {
    let mut session = Session::new();
    session.api.queue_responses(1, create_failure_response(504, "checker_timeout").set_delay(Duration::from_secs(2)));
    let arguments = with_field(create_check_arguments("{}"), "resubmit", json!(true));
    for _ in 0..2 {
        session.client.send("tools/call", json!({"name": "assure_check", "arguments": arguments}));
    }
    for _ in 0..2 {
        assert_eq!(session.client.receive()["result"]["structuredContent"], create_envelope("checker_timeout"));
    }
    assert_eq!(session.api.take_requests().len(), 1);
}

#[test]
fn timeout_of_a_cancelled_call_is_reported_to_the_next_call() {
    let mut session = Session::new();
    session.api.queue_responses(1, create_failure_response(504, "checker_timeout").set_delay(Duration::from_secs(2)));
    let id =
        session.client.send("tools/call", json!({"name": "assure_check", "arguments": create_check_arguments("{}")}));
    while session.api.take_requests().is_empty() {
        thread::sleep(Duration::from_millis(5));
    }
    session.client.notify("notifications/cancelled", json!({"requestId": id}));
    thread::sleep(Duration::from_millis(2500));
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}")), create_envelope("checker_timeout"));
    assert!(session.api.take_requests().is_empty());
    assert_eq!(
        session.call_ok("assure_check", with_field(create_check_arguments("{}"), "resubmit", json!(true)))["outcome"],
        "verdict"
    );
}

#[test]
fn server_fault_during_a_poll_keeps_the_check_id() {
    let mut session = Session::new();
    (session.api.lock_state().pending_response_count, session.api.lock_state().times_out) = (1, true);
    let fault = with_field(create_envelope("server_fault"), "request_id", json!("00112233aabbccdd"));
    session.api.lock_state().response_queue = [None, Some(create_json_response(500, fault.clone()))].into();
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}")), fault);
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}")), create_envelope("checker_timeout"));
    assert_eq!(session.api.lock_state().get_charge_count(), 1);
}

#[test]
fn truncated_timeout_response_is_not_submitted_again() {
    let (requests, receiver) = std::sync::mpsc::channel();
    let address = start_tcp_server(move |mut stream| {
        requests.send(()).unwrap();
        read_http_headers(&stream);
        _ = stream.write_all(b"HTTP/1.1 504 No\r\nContent-Length: 50\r\n\r\n{");
        _ = stream.shutdown(Shutdown::Write);
        _ = io::copy(&mut stream, &mut io::sink());
    });
    let mut session = Session::with_variable("ASSURE_API", &format!("http://{address}"));
    for _ in 0..2 {
        assert_contains(&session.call_error("assure_check", create_check_arguments("{}"))["reason"], "504");
    }
    assert_eq!(receiver.try_iter().count(), 1);
}

#[test]
fn only_a_charged_resource_limit_requires_resubmit() {
    let mut session = Session::new();
    for (outcome, is_charged, expected_request_count) in [
        ("checker_timeout", true, 1),
        ("checker_cpu_limit", true, 1),
        ("checker_memory_limit", true, 1),
        ("checker_timeout", false, 2),
        // The API replays this one.
        ("checker_error", true, 2),
    ] {
        let envelope = with_field(create_envelope(outcome), "charged", is_charged.into());
        session.api.queue_responses(2, create_json_response(504, envelope.clone()));
        for _ in 0..2 {
            let arguments = create_check_arguments(&format!("{outcome} {is_charged}"));
            assert_eq!(session.call_error("assure_check", arguments), envelope);
        }
        assert_eq!(session.api.take_requests().len(), expected_request_count, "{envelope}");
    }
}

#[test]
fn resubmit_does_not_repeat_a_check_that_has_a_verdict() {
    let mut session = Session::new();
    session.call_ok("assure_check", create_check_arguments("{}"));
    let verdict = session.call_ok("assure_check", with_field(create_check_arguments("{}"), "resubmit", json!(true)));
    assert_eq!((&verdict["replay"], session.api.lock_state().get_charge_count()), (&json!(true), 1));
}
