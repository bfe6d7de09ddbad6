//! `assurance reading --hook`. A client treats both exit code 2 and a `block` decision as a block.

use super::*;
use crate::support::CommandOutput;

fn run_hook(fixture: &Fixture, flags: &[&str], event_fields: Value) -> CommandOutput {
    let log_path = fixture.directory.join("log.jsonl");
    let mut event = json!({"cwd": fixture.directory, "transcript_path": log_path, "stop_hook_active": false});
    event.as_object_mut().unwrap().extend(event_fields.as_object().unwrap().clone());
    fixture.run_with_input(&[&["reading", "--hook"], flags].concat(), &event.to_string())
}

#[track_caller]
fn assert_not_blocked(output: CommandOutput, exit_code: i32, message: &str) {
    let actual = (output.code, output.stdout.as_str(), output.stderr.is_empty());
    assert_eq!(actual, (exit_code, "", message.is_empty()), "{output:?}");
    assert_contains(output.stderr, message);
}

#[test]
fn blocks_once_with_the_unread_ranges() {
    let fixture = create_session(60);
    let output = run_hook(&fixture, &["--expected-glob", "*.rs"], json!({}));
    assert_eq!((output.code, &output.parse_json()["decision"]), (0, &json!("block")));
    assert_contains(&output.parse_json()["reason"], "a.rs:61-100; b.rs (all of it)");
    assert_not_blocked(run_hook(&fixture, &["--expected-glob", "*.rs"], json!({"stop_hook_active": true})), 0, "");
}

#[test]
fn requests_only_the_changed_lines_of_a_diff() {
    let fixture = create_session(20);
    write_diff(&fixture);
    let decision = run_hook(&fixture, &["--expected-diff", "change.diff"], json!({})).parse_json();
    assert!(decision["reason"].as_str().unwrap().ends_with("did not: a.rs:41-50"), "{decision}");
}

#[test]
fn is_silent_when_nothing_is_unread() {
    let fixture = create_session(100);
    for paths in ["a.rs", "a.rs\n./a.rs\n", ""] {
        assert_not_blocked(run_hook(&fixture, &["--expected", paths], json!({})), 0, "");
    }
    for diff in [&write_diff(&fixture), "", "--- a/Cargo.lock\n+++ b/Cargo.lock\n@@ -1 +1 @@\n-a\n+b\n"] {
        fixture.write("change.diff", diff);
        assert_not_blocked(run_hook(&fixture, &["--expected-diff", "change.diff"], json!({})), 0, "");
    }
}

#[test]
fn checks_a_subagent_against_its_own_log() {
    let fixture = create_session(100);
    let subagent_log =
        fixture.write("agent.jsonl", to_json_lines(&build_codex_call(get_directory_path(&fixture), "ls", "a.rs")));
    let output = run_hook(&fixture, &["--expected", "a.rs"], json!({"agent_transcript_path": subagent_log}));
    assert_contains(output.stdout, "a.rs (all of it)");
}

#[test]
fn reports_errors_to_the_user_without_blocking() {
    let fixture = create_session(100);
    fixture.write("outdated.diff", write_diff(&fixture).replace("value_45", "older_45"));
    for (flags, event_fields, message) in [
        (&["--expected", "a.rs"][..], json!({"transcript_path": null}), "transcript_path"),
        (&["--expected", "a.rs"], json!({"transcript_path": "absent.jsonl"}), "does not exist"),
        (&["--expected", "a.rs"], json!({"transcript_path": "b.rs"}), "No record of the log was understood"),
        (&["--expected", "absent.rs"], json!({}), "absent.rs does not exist"),
        (&["--expected", "-"], json!({}), "standard input holds the event"),
        (&["--expected-diff", "-"], json!({}), "standard input holds the event"),
        (&["--expected-diff", "b.rs"], json!({}), "has no file headers"),
        (&["--expected-diff", "outdated.diff"], json!({}), "differs from the diff at line 45"),
        (&["--expected-glob", "scr/**"], json!({}), "no file matches scr/**"),
        (&["--expected-globs", "*.rs"], json!({}), "--expected-globs"),
        (&[], json!({}), "is required"),
    ] {
        assert_not_blocked(run_hook(&fixture, flags, event_fields), 1, message);
    }
    assert_not_blocked(fixture.run_with_input(&["reading", "--hook"], "not JSON"), 1, "Stop event");
}

#[test]
fn reason_fits_the_clients_message_limit() {
    let fixture = create_session(100);
    for number in 0..200 {
        fixture.write(&format!("{}{number}.md", "long/".repeat(40)), "text");
    }
    let decision = run_hook(&fixture, &["--expected-glob", "**/*.md"], json!({})).parse_json();
    assert!(decision["reason"].as_str().unwrap().len() < 10_000);
    assert_contains(&decision["reason"], "0 of 200 files");
}

#[test]
fn never_takes_a_single_expected_file_for_a_list() {
    let fixture = create_session(100);
    fixture.write("MANIFEST", "a.rs\n");
    assert_contains(run_hook(&fixture, &["--expected", "MANIFEST"], json!({})).stdout, "MANIFEST (all of it)");
}
