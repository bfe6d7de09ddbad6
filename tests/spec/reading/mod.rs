//! `check_reading_tool`, and the glob expansion that it shares with the set tool.

mod command;
mod diff;
mod git;
mod globs;
mod golden;
mod hook;
mod reported;
mod tracked_files;

use crate::support::evidence::*;

fn get_count(result: &Value, field: &str) -> u64 {
    result[field].as_u64().unwrap_or_else(|| panic!("{field} is not a count in {result}"))
}

/// Returns the line numbers in the `unread` ranges of a file entry.
fn list_unread_lines(file: &Value) -> Vec<u64> {
    file["unread"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|range| get_count(range, "from")..=get_count(range, "to"))
        .collect()
}

/// Returns the files that `globs` expect, and the whole result.
fn expand_globs(fixture: &Fixture, globs: &[&str]) -> (Vec<String>, Value) {
    let result = fixture.call(SETS, json!({"expected_glob": globs, "found": []}));
    (get_keys(&result["missing"]).into_iter().map(String::from).collect(), result)
}

/// Writes `change.diff`, which inserts lines 41-50 into the `a.rs` of [`create_session`].
fn write_diff(fixture: &Fixture) -> String {
    let mark_lines = |mark: &str, text: String| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let hunk = [
        mark_lines(" ", generate_code(38, 40)),
        mark_lines("+", generate_code(41, 50)),
        mark_lines(" ", generate_code(51, 53)),
    ]
    .concat();
    let diff = format!("diff --git a/a.rs b/a.rs\n--- a/a.rs\n+++ b/a.rs\n@@ -38,6 +38,16 @@\n{hunk}");
    fixture.write("change.diff", &diff);
    diff
}
