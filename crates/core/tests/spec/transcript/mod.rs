//! What a client's log proves was shown.

#[path = "../../../../../fuzz/invariants/log.rs"]
mod invariants;
#[path = "../../../../../tests/spec/support/logs.rs"]
mod logs;

mod alignment;
mod clients;
mod commands;
mod diffs;
mod history;
mod properties;
mod session;
mod writes;

use assurance_core::interval::IntervalSet;
use assurance_core::keys::{KeyNormalizer, KeySet};
use assurance_core::task::TaskState;
use assurance_core::transcript::{LineMatcher, LogCoverage, UndeterminedReason};
use serde_json::{Value, json};

use invariants::replay_batches;
use logs::{build_claude_call, build_codex_call, build_response_item, generate_code, number_lines, to_json_lines};

/// The expected files, under `/app`, with their present text.
type Files<'a> = &'a [(&'a str, &'a str)];

fn with_matcher<T>(files: Files, task: &TaskState, run: impl FnOnce(&LineMatcher) -> T) -> T {
    let normalizer = KeyNormalizer::from_base_directories(["/app", "/home/user/app"]);
    let (names, texts): (Vec<_>, Vec<_>) = files.iter().copied().unzip();
    run(&LineMatcher::new(&KeySet::new(names, &normalizer), &texts, task))
}

/// Sub-agents are counted.
fn match_log(files: Files, log: &str, count_compacted: bool) -> LogCoverage {
    with_matcher(files, &TaskState::default(), |matcher| {
        LogCoverage::from_transcript(&replay_batches(&[log.as_bytes()], matcher), matcher, count_compacted)
    })
}

fn format_ranges(lines: &IntervalSet) -> String {
    lines.intervals().iter().map(|range| format!("{}-{}", range.first, range.last)).collect::<Vec<_>>().join(",")
}

/// The lines that count, as `1-20,81-100`, with `|` between files. A changed file ends in `*`.
fn match_files(files: Files, records: &[Value]) -> String {
    let coverage = match_log(files, &to_json_lines(records), false);
    let files = coverage.files.iter().map(|file| format_ranges(&file.read) + if file.is_changed { "*" } else { "" });
    files.collect::<Vec<_>>().join("|")
}

/// [`match_files`] for one file, `a.rs`, of 100 lines.
fn match_records(records: &[Value]) -> String {
    match_files(&[("a.rs", &generate_code(1, 100))], records)
}

fn build_read(output: impl Into<Value>) -> Vec<Value> {
    build_claude_call("/app", "Read", json!({"file_path": "/app/a.rs"}), output)
}

fn build_shell(command: &str, output: &str) -> Vec<Value> {
    build_codex_call("/app", command, output)
}

fn build_prompt(text: &str) -> Vec<Value> {
    vec![json!({"type": "user", "message": {"content": text}})]
}

fn generate_page(first: usize, last: usize) -> String {
    number_lines(first, &generate_code(first, last))
}

fn prefix_lines(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

/// The diff that creates `path` with `text`.
fn build_new_file_diff(path: &str, text: &str) -> String {
    let header =
        format!("diff --git a/{path} b/{path}\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{} @@\n", text.lines().count());
    header + &prefix_lines("+", text)
}

/// Lines `first` to `last` of `text`.
fn select_lines(text: &str, first: usize, last: usize) -> String {
    text.split_inclusive('\n').take(last).skip(first - 1).collect()
}

/// `records`, each with `fields` set.
fn set_fields(fields: &Value, mut records: Vec<Value>) -> Vec<Value> {
    for record in &mut records {
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    records
}
