//! `check_session_tool`, `assurance session` and its hook. The core crate's tests specify what is a finding.

use super::*;
use crate::support::CommandOutput;

fn create_truncated_session() -> Fixture {
    let fixture = create_session(0);
    fixture.write("log.jsonl", to_json_lines(&build_truncated_read(&fixture, "a.rs")));
    fixture
}

fn run_hook(fixture: &Fixture, fields: &Value) -> CommandOutput {
    let mut event = json!({"cwd": fixture.directory, "transcript_path": fixture.directory.join("log.jsonl")});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let output = fixture.run_with_input(&["session", "--hook"], &event.to_string());
    assert_eq!((output.code, output.stderr.as_str()), (0, ""));
    output
}

#[test]
fn a_finding_has_its_kind_path_and_unread_lines() {
    let fixture = create_truncated_session();
    let finding = json!({"kind": "truncated_output", "path": "a.rs", "unread": [{"from": 21, "to": 80}], "reason": "the client truncated the output"});
    assert_eq!(
        fixture.call(SESSION, json!({"log": "log.jsonl"})),
        json!({"summary": "1 incomplete read: a.rs", "findings": [finding], "findings_count": 1})
    );
    let output = fixture.run(&["session", "--log", "log.jsonl"]);
    assert_eq!(
        (output.code, output.stdout.as_str()),
        (1, "1 incomplete read: a.rs\n  unread   a.rs:21-80 (the client truncated the output)\n")
    );
}

#[test]
fn the_command_exits_0_only_if_the_log_was_understood_and_has_no_finding() {
    let fixture = create_session(60);
    let output = fixture.run(&["session", "--log", "log.jsonl", "--json"]);
    assert_eq!((output.code, output.parse_json().get("complete")), (0, None));
    let output = fixture.run(&["session", "--log", "a.rs", "--json"]);
    assert_eq!(output.code, 1);
    assert_contains(&output.parse_json()["undetermined"], "No record of the log was understood");
}

#[test]
fn a_path_is_returned_only_if_it_names_a_file_that_the_server_may_open() {
    let fixture = create_session(0);
    let outside = fixture.outside.join("secret.rs");
    std::fs::write(&outside, generate_code(1, 100)).unwrap();
    let records =
        [build_truncated_read(&fixture, "secret-text"), build_truncated_read(&fixture, outside.to_str().unwrap())];
    fixture.write("log.jsonl", to_json_lines(&records.concat()));
    let result = fixture.call(SESSION, json!({"log": "log.jsonl"}));
    assert!(!result.to_string().contains("secret"), "{result}");
    assert_contains(&result["summary"], "1 read outside the folder not checked");
    assert_contains(fixture.run(&["session", "--log", "log.jsonl"]).stdout, "secret.rs:21-80");
}

#[test]
fn the_hook_blocks_once() {
    let fixture = create_truncated_session();
    let response = run_hook(&fixture, &json!({})).parse_json();
    assert_eq!(response["decision"], "block");
    assert_contains(&response["reason"], "a.rs:21-80");
    assert_eq!(run_hook(&fixture, &json!({"stop_hook_active": true})).stdout, "");
}

#[test]
fn the_hook_ignores_earlier_turns() {
    let fixture = create_session(0);
    let prompt = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Thanks."}});
    fixture.write("log.jsonl", to_json_lines(&[build_truncated_read(&fixture, "a.rs"), vec![prompt]].concat()));
    assert_eq!(run_hook(&fixture, &json!({})).stdout, "");
}

#[test]
fn the_hook_reports_its_own_errors_to_the_user_without_blocking() {
    let fixture = create_truncated_session();
    for (fields, message) in [
        (json!({"transcript_path": null}), "no transcript_path"),
        (json!({"hook_event_name": "SubagentStop", "agent_transcript_path": null}), "no agent_transcript_path"),
        (json!({"transcript_path": "absent.jsonl"}), "does not exist"),
        (json!({"transcript_path": "b.rs"}), "No record of the log was understood"),
        (json!({"cwd": 7}), "Stop event"),
    ] {
        let response = run_hook(&fixture, &fields).parse_json();
        assert_contains(&response["systemMessage"], message);
        assert_eq!(response.get("decision"), None);
    }
}
