//! Loading of the API key, and its confinement to the `Authorization` header.

use wiremock::ResponseTemplate;

use super::double::{create_envelope, create_json_response};
use super::*;

fn start_with_lane(lane: &str) -> Session {
    Session::with_command(|command, _| _ = command.env("ASSURE_KEY_FILE", "").env("ASSURE_LANE", lane))
}

#[track_caller]
fn assert_unauthenticated(session: &mut Session) {
    for (tool, arguments) in list_example_calls() {
        let failure = session.call_error(tool, arguments);
        assert_eq!(failure["outcome"], "unauthenticated");
        assert_contains(&failure["action"], "ASSURE_KEY_FILE");
    }
    assert!(session.api.take_requests().is_empty());
}

#[test]
fn missing_key_is_reported_by_every_tool_and_nothing_is_sent() {
    assert_unauthenticated(&mut Session::with_command(|command, _| _ = command.env_remove("ASSURE_KEY_FILE")));
    assert_unauthenticated(&mut Session::with_variable("ASSURE_KEY_FILE", "."));
}

#[test]
fn key_in_the_wrong_variable_is_not_printed() {
    assert_unauthenticated(&mut Session::with_variable("ASSURE_KEY_FILE", KEY));
    assert_unauthenticated(&mut start_with_lane(KEY));
    assert_eq!(
        Session::with_variable("ASSURE_WAIT_SECONDS", KEY).call_error("assure_usage", json!({}))["outcome"],
        "not_configured"
    );
}

#[test]
fn malformed_key_file_is_rejected() {
    let mut session = Session::new();
    for text in
        ["".into(), " \n".into(), format!("{KEY}\r\nHost: a"), format!("{KEY}é"), KEY.repeat(10), KEY.repeat(99)]
    {
        session.home.write("key", text);
        assert_unauthenticated(&mut session);
    }
}

#[test]
fn key_file_may_have_whitespace_a_bom_or_utf16() {
    let mut session = Session::with_variable("ASSURE_KEY_FILE", "~/key");
    let with_bom = format!("\u{feff}{KEY}\r\n");
    let utf16 = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [KEY.into(), format!("\n {KEY} \n\n").into_bytes(), with_bom.into_bytes(), utf16] {
        session.home.write("key", bytes);
        session.call_ok("assure_usage", json!({}));
    }
}

#[test]
fn rotated_key_works_without_a_restart() {
    let mut session = Session::new();
    session.api.lock_state().key = "the-next-key".into();
    assert_eq!(session.call_error("assure_usage", json!({})), create_envelope("unauthenticated"));
    session.home.write("key", "the-next-key");
    session.call_ok("assure_usage", json!({}));
}

#[test]
fn lane_cannot_be_a_path() {
    let mut session = start_with_lane("team-1");
    session.home.write(".assure-dogfood/team-1.key", KEY);
    session.call_ok("assure_usage", json!({}));
    for lane in ["../other", "below/other"] {
        let mut session = start_with_lane(lane);
        session.home.write(".assure-dogfood/below/other.key", KEY);
        session.home.write("other.key", KEY);
        assert_unauthenticated(&mut session);
    }
}

#[test]
fn missing_key_file_does_not_fall_back_to_the_lane() {
    let mut session =
        Session::with_command(|command, _| _ = command.env("ASSURE_KEY_FILE", "absent").env("ASSURE_LANE", "main"));
    session.home.write(".assure-dogfood/main.key", KEY);
    assert_unauthenticated(&mut session);
}

#[test]
fn key_is_sent_only_in_the_authorization_header() {
    let mut session = Session::new();
    for (tool, arguments) in list_example_calls() {
        session.call_ok(tool, arguments);
    }
    for mut request in session.api.lock_state().requests.drain(..) {
        request.headers.remove("authorization").unwrap();
        assert!(
            !format!("{} {:?} {}", request.url, request.headers, String::from_utf8_lossy(&request.body))
                .contains(SECRET)
        );
    }
}

#[test]
fn argument_that_contains_the_key_is_not_sent() {
    let mut session = Session::new();
    for (tool, arguments) in [
        ("assure_check", create_check_arguments(&format!("TOKEN={KEY}"))),
        ("assure_check", with_field(create_check_arguments(""), "files", json!({KEY: ""}))),
        ("assure_check", with_field(create_check_arguments(""), "fail_on", json!([KEY]))),
        ("assure_feedback", json!({"text": format!("My key ends in {SECRET}")})),
    ] {
        assert_eq!(session.call_error(tool, arguments)["outcome"], "secret_in_input");
    }
    assert!(session.api.take_requests().is_empty());
}

#[test]
fn key_in_a_response_is_redacted() {
    let mut session = Session::new();
    let escaped = KEY.replace('-', "\\u002d");
    let echo = format!(r#"{{"whole":"Bearer {KEY}","list":["{escaped}"],"{KEY}":{{"part":"{SECRET}"}}}}"#);
    session
        .api
        .queue_responses(1, ResponseTemplate::new(200).set_body_string(echo).insert_header("assure-key-warning", KEY));
    let redacted =
        json!({"whole": "Bearer [key removed]", "list": ["[key removed]"], "[key removed]": {"part": "[key removed]"}});
    assert_eq!(session.call_ok("assure_usage", json!({})), redacted);

    session.api.queue_responses(
        1,
        create_json_response(401, with_field(create_envelope("key_expired"), "reason", json!(KEY))),
    );
    assert_eq!(session.call_error("assure_usage", json!({}))["reason"], "[key removed]");
    session.api.queue_responses(1, ResponseTemplate::new(400).set_body_string(KEY));
    session.call_error("assure_usage", json!({}));
}

#[test]
#[should_panic(expected = "the key was printed")]
fn test_session_detects_a_printed_key() {
    let mut session = Session::new();
    // With another key in the file, the server does not redact this one.
    session.home.write("key", "the-next-key");
    session.api.queue_responses(1, create_json_response(200, json!({"planted": KEY})));
    session.call_ok("assure_usage", json!({}));
}
