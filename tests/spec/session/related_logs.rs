//! Finding a log: the current one, a fork's parent, and sub-agents' logs.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::*;
use crate::support::Client;

/// A Codex log that prints lines `first` to `last` of `a.rs`, with `metadata` in its first record.
fn build_rollout(fixture: &Fixture, metadata: &Value, first: usize, last: usize) -> String {
    let mut records = build_codex_call(get_directory_path(fixture), "cat a.rs", &generate_code(first, last));
    records[0]["payload"].as_object_mut().unwrap().extend(metadata.as_object().unwrap().clone());
    to_json_lines(&records)
}

fn write_log(path: PathBuf, text: &str, age_seconds: u64) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    let modified = SystemTime::now() - Duration::from_secs(age_seconds);
    std::fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
}

/// A home directory with three logs, which show 10, 20 and 30 lines. The newest is of another directory.
fn create_home(fixture: &Fixture) -> PathBuf {
    let home = fixture.outside.join("home");
    write_log(home.join(".claude/projects/p/id-1.jsonl"), &build_rollout(fixture, &json!({}), 1, 10), 300);
    write_log(
        home.join(".codex/sessions/2027/01/08/rollout-T-id-2.jsonl"),
        &build_rollout(fixture, &json!({}), 1, 20),
        200,
    );
    write_log(
        home.join(".claude/projects/q/id-3.jsonl"),
        &build_rollout(fixture, &json!({"cwd": "/other"}), 1, 30),
        100,
    );
    home
}

fn run_with_current_log(fixture: &Fixture, home: &Path, variables: &[(&str, &str)]) -> std::process::Output {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_assurance"));
    command.env_clear().envs([("HOME", home), ("USERPROFILE", home)]).envs(variables.iter().copied());
    let arguments = ["reading", "--expected", "a.rs,", "--log", "current", "--json"];
    command.current_dir(&fixture.directory).args(arguments).output().unwrap()
}

#[test]
fn the_command_takes_the_sessions_log_or_else_the_newest_of_the_directory() {
    let fixture = create_session(0);
    let home = create_home(&fixture);
    for (variables, line_count) in
        [(&[("CLAUDE_CODE_SESSION_ID", "id-1")][..], 10), (&[("CODEX_THREAD_ID", "id-2")], 20), (&[], 20)]
    {
        let result: Value = serde_json::from_slice(&run_with_current_log(&fixture, &home, variables).stdout).unwrap();
        assert_eq!(result["lines_read"], line_count, "{variables:?}");
    }
    let output = run_with_current_log(&fixture, &fixture.root, &[]);
    assert_eq!(output.status.code(), Some(2));
    assert_contains(String::from_utf8(output.stderr).unwrap(), "no client has a log");
}

#[test]
fn the_server_takes_only_the_sessions_log_from_a_granted_directory() {
    let fixture = create_session(0);
    let home = create_home(&fixture);
    let call = |session_id: Option<&str>, is_granted: bool, metadata: Value| {
        let mut command = Client::create_server_command();
        command.env_clear().env("HOME", &home).envs(session_id.map(|id| ("CLAUDE_CODE_SESSION_ID", id)));
        command.arg("--root").arg(&fixture.directory);
        if is_granted {
            command.arg("--logs").arg(home.join(".claude/projects")).arg("--logs").arg(home.join(".codex"));
        }
        let request =
            json!({"name": READING, "arguments": {"expected": ["a.rs"], "log": "current"}, "_meta": metadata});
        Client::spawn(&mut command).initialize().request("tools/call", request).to_string()
    };
    assert_contains(call(Some("id-1"), true, json!({})), "10 of 100 lines");
    assert_contains(call(None, true, json!({"threadId": "id-2"})), "20 of 100 lines");
    assert_contains(call(Some("id-1"), false, json!({})), "--logs");
    assert_contains(call(None, true, json!({})), "needs a session id");
    for id in ["id-4", "../p/id-1", ""] {
        assert_contains(call(Some(id), true, json!({})), "was not found");
    }
}

#[test]
fn a_fork_counts_its_parents_reads_up_to_the_fork_point() {
    let fixture = create_session(0);
    let inherited = build_rollout(&fixture, &json!({"id": "p"}), 1, 40);
    let history_base = json!({"history_base": {"thread_id": "p", "end_byte_offset": inherited.len()}});
    fixture.write("sessions/2027/01/08/rollout-T-f.jsonl", build_rollout(&fixture, &history_base, 61, 100));
    let arguments = json!({"expected": ["a.rs"], "log": "sessions/2027/01/08/rollout-T-f.jsonl"});
    assert_contains(&fixture.call(READING, arguments.clone())["undetermined"], "is a fork");

    fixture.write("sessions/2026/12/31/rollout-T-p.jsonl", inherited + &build_rollout(&fixture, &json!({}), 41, 60));
    assert_eq!(fixture.call(READING, arguments)["partial"][0]["unread"], json!([{"from": 41, "to": 60}]));
}

#[test]
fn subagents_logs_count_only_on_request() {
    let (parent, child) = ("logs/08/rollout-2027-01-08T10-00-00-p.jsonl", json!({"id": "c", "parent_thread_id": "p"}));
    for (path, metadata, delegated_count) in [
        ("logs/08/rollout-2027-01-08T10-00-00-p/subagents/nested/agent-1.jsonl", json!({}), 60),
        ("logs/08/p/c.jsonl", json!({}), 60),
        ("logs/09/rollout-2027-01-09T00-00-01-c.jsonl", child, 60),
        ("logs/09/rollout-2027-01-09T00-00-01-c.jsonl", json!({"id": "c", "parent_thread_id": "q"}), 0),
    ] {
        let fixture = create_session(0);
        fixture.write(parent, build_rollout(&fixture, &json!({"id": "p"}), 1, 40));
        fixture.write(path, build_rollout(&fixture, &metadata, 31, 100));
        let result = fixture.call(READING, json!({"expected": ["a.rs"], "log": parent, "count_subagents": true}));
        assert_eq!(
            [&result["lines_read"], &result["lines_delegated"]],
            [40 + delegated_count, delegated_count],
            "{path}"
        );
        assert_eq!(fixture.call(READING, json!({"expected": ["a.rs"], "log": parent}))["lines_read"], 40);
    }
}
