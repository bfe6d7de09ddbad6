//! `assurance diff` and `assurance retrieval`.

use super::*;
use crate::support::CommandOutput;

fn run_command(fixture: &Fixture, command_line: &str, input: &str) -> CommandOutput {
    fixture.run_with_input(&command_line.split(' ').collect::<Vec<_>>(), input)
}

#[test]
fn keys_come_from_a_file_a_pipe_or_a_comma_list() {
    let fixture = Fixture::new();
    fixture.write("all.txt", "a\nb\n");
    for command_line in [
        "--expected all.txt --found a",
        "--expected - --found a,",
        "--expected a,b --found a",
        "--expected a --expected b --found a",
    ] {
        let output = run_command(&fixture, &format!("diff --json {command_line}"), "a\r\nb\r\n");
        assert_coverage(&output.parse_json(), 1, 2, &["b"]);
        assert_eq!(output.code, 1);
    }
}

#[test]
fn the_exit_code_is_the_verdict() {
    let fixture = Fixture::new();
    for (command_line, code) in [
        ("diff --expected a --found a,b", 0),
        ("diff --expected a --found a,b --fail-on-unexpected", 1),
        ("diff --expected a --found b --fail-on-gap", 1),
        ("diff --expected a --found b --exit-zero", 0),
        ("diff --expected - --found a", 1),
        ("diff --expected - --found -", 2),
        ("diff --expected ids.txt --found ids.txt", 2),
        ("retrieval --expected-documents a --retrieved-chunks [\"a\"]", 0),
        ("retrieval --expected-documents a --retrieved-chunks [a", 2),
    ] {
        let output = run_command(&fixture, command_line, "");
        assert_eq!((output.code, output.stderr.is_empty()), (code, code < 2), "{command_line}: {output:?}");
    }
}

#[test]
fn json_lists_are_not_truncated_and_advice_names_flags() {
    let fixture = Fixture::new();
    assert_eq!(
        get_keys(&run_command(&fixture, "diff --expected-range 1..999 --found 5 --json", "").parse_json()["missing"])
            .len(),
        998
    );
    assert_contains(
        run_command(&fixture, "diff --expected-range 1..999 --found 5", "").stdout,
        "--offset 50 or --limit 998",
    );
    assert_contains(
        run_command(&fixture, "diff --expected - --found 5", "id,amount\n5,1\n").stderr,
        "For example: --expected-column order_id",
    );
}

#[test]
fn control_characters_in_keys_are_escaped() {
    let stdout =
        run_command(&Fixture::new(), "diff --expected - --found x\u{1b}c", "a\nb\nc\nd\u{1b}[2J\u{9b}\n").stdout;
    assert!(stdout.contains(r"d\u{1b}[2J\u{9b}") && stdout.contains(r"x\u{1b}c"), "{stdout}");
}

#[test]
fn chunks_may_be_json_lines_on_standard_input() {
    let chunks = "{\"metadata\": {\"source\": \"a\"}}\n{\"payload\": {\"source\": \"b\"}}\n";
    assert_coverage(
        &run_command(&Fixture::new(), "retrieval --expected-documents a,b,c --retrieved-chunks - --json", chunks)
            .parse_json(),
        2,
        3,
        &["c"],
    );
}

#[test]
fn a_boolean_flag_consumes_the_next_word_only_if_it_is_true_or_false() {
    let fixture = Fixture::new();
    (1..=3).for_each(|month| drop(fixture.write(&format!("in/2024-0{month}.csv"), "header only\n")));
    for (command_line, read) in [
        ("--open-files in 2024", 0),
        ("in --open-files 2024", 0),
        ("--open-files true in 2024", 0),
        ("--open-files false in 2024", 3),
        ("--open-files=false in 2024", 3),
    ] {
        let result = run_command(&fixture, &format!("check --json {command_line}"), "").parse_json();
        assert_eq!([&result["coverage"]["read"], &result["coverage"]["required"]], [read, 12], "{command_line}");
    }
}
