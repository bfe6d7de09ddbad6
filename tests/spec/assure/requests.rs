//! The HTTP requests that the tools send, and argument validation.

use super::contract::get_header;
use super::*;

#[test]
fn idempotency_key_matches_the_vendor_test_vector() {
    let mut session = Session::new();
    session.call_ok("assure_check", create_check_arguments("{}\n"));
    let request = session.api.lock_state().requests[0].clone();
    assert_eq!(request.body, br#"{"files":{"raw/submission.json":"e30K"},"profile":"mysql-declared-model"}"#);
    assert_eq!(get_header(&request, "idempotency-key"), Some("f131faf83613ad3fc16f8516be79171a"));
    assert_eq!(get_header(&request, "accept"), Some("application/json"));
}

#[test]
fn policy_is_in_the_query_and_polls_repeat_only_fail_on() {
    let mut session = Session::new();
    session.api.lock_state().pending_response_count = 1;
    let call = with_field(create_check_arguments("{}"), "fail_on", json!([" Fails,deviates", "fails"]));
    session.call_ok("assure_check", with_field(call, "allow_partial", json!(true)));
    let poll = format!("GET /v1/checks/{FIRST_CHECK_ID}?fail_on=deviates%2Cfails");
    assert_eq!(session.api.take_requests(), ["POST /v1/checks?fail_on=deviates%2Cfails&allow_partial=1", &poll]);
}

#[test]
fn text_in_fail_on_cannot_add_a_parameter() {
    let mut session = Session::new();
    let refused = session.call_error(
        "assure_check",
        with_field(create_check_arguments("{}"), "fail_on", json!("fails&allow_partial=1#")),
    );
    assert_eq!(refused["detail"]["malformation"]["kind"], "fail_on");
}

#[test]
fn empty_options_and_stringified_files_make_the_same_check() {
    let mut session = Session::new();
    session.call_ok("assure_check", create_check_arguments("{}"));
    let call = json!({"profile": "mysql-declared-model", "files": r#"{"raw/submission.json": "{}"}"#,
        "fail_on": [], "allow_partial": false, "scope": [], "scope_binding": {}});
    assert_eq!(session.call_ok("assure_check", call)["replay"], true);
    assert_eq!(session.api.take_requests(), ["POST /v1/checks"; 2]);
}

#[test]
fn large_file_is_uploaded_completely() {
    let mut session = Session::new();
    let text = "0123456789".repeat(100_000);
    session.call_ok("assure_check", create_check_arguments(&text));
    assert!(session.api.lock_state().checks[0].files["raw/submission.json"] == text.as_bytes());
}

#[test]
fn feedback_sends_the_given_fields_and_defaults_to_friction() {
    let mut session = Session::new();
    let full = json!({"text": "é", "kind": "coverage_gap", "check_id": FIRST_CHECK_ID, "profile": "a", "profile_wanted": "b",
        "obligation": "C-1", "package": {"name": "d", "version": "1"}, "consent_follow_up": true});
    session.call_ok("assure_feedback", full.clone());
    session.call_ok("assure_feedback", json!({"text": "one\r\ntwo", "profile": null, "package": {}}));
    assert_eq!(session.api.lock_state().notes, [full, json!({"kind": "friction", "text": "one\ntwo"})]);
}

#[test]
fn invalid_argument_is_named_and_nothing_is_sent() {
    let mut session = Session::new();
    for (tool, arguments, expected_text) in [
        ("assure_usage", json!({"month": 1}), "`month`"),
        ("assure_check", json!({"files": {"raw/a": ""}}), "`profile` is required"),
        ("assure_check", with_field(create_check_arguments(""), "files", json!({})), "`files` is empty"),
        ("assure_check", with_field(create_check_arguments(""), "files", json!({"raw/a": {"b": 1}})), "\"raw/a\""),
        ("assure_check", with_field(create_check_arguments(""), "allow_partial", json!("maybe")), "`allow_partial`"),
        ("assure_feedback", json!({"text": "a", "kind": "praise"}), "`kind`"),
        ("assure_feedback", json!({"text": "a", "package": "flask"}), "`package`"),
        ("assure_tree", json!({"check_id": "../usage?"}), "`check_id`"),
        ("assure_tree", json!({"check_id": format!("../{}", &FIRST_CHECK_ID[3..])}), "`check_id`"),
        ("assure_tree", json!({"check_id": format!("{FIRST_CHECK_ID}0")}), "`check_id`"),
    ] {
        let failure = session.call_error(tool, arguments);
        assert_eq!(failure["outcome"], "bad_input");
        assert_contains(&failure["reason"], expected_text);
    }
    assert!(session.api.take_requests().is_empty());
}
