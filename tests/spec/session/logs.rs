//! A client's log as a file. The core crate's tests specify what counts within one.

use super::*;
use crate::support::Client;

fn check_log(fixture: &Fixture, expected: &[&str]) -> Value {
    fixture.call(READING, json!({"expected": expected, "log": "log.jsonl"}))
}

#[test]
fn a_whole_read_stops_counting_when_the_file_changes() {
    let fixture = create_session(100);
    assert_coverage(&check_log(&fixture, &["a.rs"]), 1, 1, &[]);
    fixture.write("a.rs", generate_code(1, 49) + "launch();\n" + &generate_code(51, 100));
    let result = check_log(&fixture, &["a.rs"]);
    assert_coverage(&result, 0, 1, &[]);
    assert_eq!(
        (&result["changed"], &result["partial"][0]["unread"]),
        (&json!(["a.rs"]), &json!([{"from": 50, "to": 50}]))
    );
}

#[test]
fn a_file_read_again_after_it_changed_is_read() {
    let fixture = create_session(0);
    let read = |text: &str| {
        build_claude_call(get_directory_path(&fixture), "Read", json!({"file_path": "b.rs"}), number_lines(1, text))
    };
    fixture.write("log.jsonl", to_json_lines(&[read(&generate_code(7, 9)), read(&generate_code(1, 3))].concat()));
    let result = check_log(&fixture, &["b.rs"]);
    assert_coverage(&result, 1, 1, &[]);
    assert_eq!(result["changed_count"], 0);
}

#[test]
fn a_log_with_no_understood_record_is_undetermined() {
    let fixture = create_session(0);
    for log in [&b""[..], b"{\"role\": \"user\"}\n", b"\x28\xb5\x2f\xfd\n"] {
        fixture.write("log.jsonl", log);
        let result = check_log(&fixture, &["a.rs"]);
        assert_undetermined(&result, "No record of the log was understood");
        assert_eq!([&result["read"], &result["missing_count"], &result["partial_count"]], [0; 3]);
    }
}

#[test]
fn a_call_and_its_result_may_be_megabytes_apart_and_the_last_line_may_be_half_written() {
    let fixture = create_session(0);
    let mut records = build_codex_call(get_directory_path(&fixture), "cat b.rs", &generate_code(1, 3));
    records.insert(2, json!({"type": "of-a-later-version", "padding": "x".repeat(5 << 20)}));
    fixture.write("log.jsonl", to_json_lines(&records).replace('\n', "\r\n") + r#"{"type": "resp"#);
    let result = check_log(&fixture, &["b.rs"]);
    assert_coverage(&result, 1, 1, &[]);
    assert_eq!([&result["records_understood"], &result["records_not_understood"]], [4, 0]);
}

#[test]
fn no_log_can_show_a_file_that_is_not_text() {
    let fixture = create_session(100);
    fixture.write("a.png", b"\x89PNG\0");
    let result = check_log(&fixture, &["a.rs", "a.png"]);
    assert_coverage(&result, 1, 2, &[]);
    assert_contains(&result["unreadable"][0]["why"], "is not text");
}

#[test]
fn nothing_of_a_logs_text_is_returned() {
    let fixture = create_session(0);
    let records = [
        build_codex_call(
            get_directory_path(&fixture),
            "head -5 a.rs; cat secret.rs",
            &(generate_code(1, 5) + "secret\n"),
        ),
        vec![json!({"type": "secret"})],
    ];
    fixture.write("log.jsonl", to_json_lines(&records.concat()));
    let result = check_log(&fixture, &["a.rs"]);
    assert_eq!(result["lines_read"], 5);
    assert!(!result.to_string().contains("secret") && !result.to_string().contains("compute"), "{result}");
}

#[test]
fn a_directory_granted_for_logs_is_reached_by_no_other_argument() {
    let fixture = create_session(100);
    let logs = fixture.outside.join(".client");
    std::fs::create_dir(&logs).unwrap();
    let log = logs.join("log.jsonl");
    std::fs::rename(fixture.directory.join("log.jsonl"), &log).unwrap();
    let arguments = json!({"folder": fixture.directory, "expected": ["a.rs"], "log": log});
    assert_contains(&fixture.start_server().call(READING, arguments.clone())["content"][0]["text"], "--logs");

    let mut server =
        Client::spawn(Client::create_server_command().arg("--root").arg(&fixture.directory).arg("--logs").arg(&logs))
            .initialize();
    assert_coverage(&server.call(READING, arguments)["structuredContent"], 1, 1, &[]);
    for (tool, arguments) in [
        (SETS, json!({"expected_file": log, "found": []})),
        (SETS, json!({"folder": logs, "expected_glob": "*", "found": []})),
        (READING, json!({"expected": ["a.rs"], "log": logs.join("../other.jsonl")})),
        (READING, json!({"expected": [log], "reads": []})),
    ] {
        assert_contains(&server.call(tool, arguments)["content"][0]["text"], "outside");
    }
}

#[test]
#[cfg(unix)] // Elsewhere a sparse file may use disk space.
fn a_log_with_a_record_over_the_limit_is_refused() {
    let fixture = create_session(100);
    let log = std::fs::File::options().write(true).open(fixture.directory.join("log.jsonl")).unwrap();
    log.set_len(131 << 20).unwrap();
    assert_contains(
        fixture.call_expecting_error(READING, json!({"expected": ["a.rs"], "log": "log.jsonl"})),
        "limit of 128 MiB",
    );
}

#[test]
fn files_over_the_memory_limits_never_count_as_read() {
    let fixture = create_session(100);
    fixture.write("long.rs", vec![b' '; (64 << 20) + 1]);
    let result = check_log(&fixture, &["a.rs", "long.rs"]);
    assert_coverage(&result, 1, 2, &[]);
    assert_contains(&result["unreadable"][0]["why"], "over the limit of 64 MiB");
    // A line in memory costs 32 bytes besides its text, so either file alone would fit.
    for name in ["c.rs", "d.rs"] {
        fixture.write(name, vec![b'\n'; 16 << 20]);
    }
    assert_contains(
        fixture.call_expecting_error(READING, json!({"expected": ["c.rs", "d.rs"], "log": "log.jsonl"})),
        "more than 1024 MiB",
    );
}

#[test]
fn a_completely_rewritten_file_is_changed_and_not_missing() {
    let fixture = create_session(100);
    fixture.write("a.rs", generate_code(201, 210));
    let result = check_log(&fixture, &["a.rs", "b.rs"]);
    assert_coverage(&result, 0, 2, &["b.rs"]);
    assert_eq!((get_keys(&result["partial"]), &result["changed"]), (vec!["a.rs"], &json!(["a.rs"])));
    assert_contains(
        &result["summary"],
        "not in the log: b.rs — changed since read: a.rs (unread: 1-10) — 0 of 13 lines",
    );
}
