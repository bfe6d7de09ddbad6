//! Fixtures and assertions for the tools that compare a declared set with evidence.

pub use serde_json::{Value, json};

pub use crate::support::Fixture;
pub use crate::support::logs::{build_claude_call, build_codex_call, generate_code, number_lines, to_json_lines};

pub const SETS: &str = "check_set_coverage_tool";
pub const RETRIEVAL: &str = "check_retrieval_coverage_tool";
pub const READING: &str = "check_reading_tool";

/// Asserts the ratio, the verdict that follows from it, and the missing keys.
#[track_caller]
pub fn assert_coverage(result: &Value, read: u64, required: u64, missing: &[&str]) {
    let counts = (&result["read"], &result["required"], &result["complete"]);
    assert_eq!(counts, (&json!(read), &json!(required), &json!(read == required)), "{result}");
    assert_eq!(get_keys(&result["missing"]), missing);
}

#[track_caller]
pub fn assert_undetermined(result: &Value, cause: &str) {
    assert_eq!(result["complete"], false, "{result}");
    assert_contains(&result["undetermined"], cause);
    assert_contains(&result["summary"], cause);
}

#[track_caller]
pub fn assert_contains(text: impl ToString, substring: &str) {
    let text = text.to_string();
    assert!(text.contains(substring), "{substring:?} is not in {text}");
}

pub fn get_keys(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| entry["key"].as_str().unwrap()).collect()
}

pub fn create_fixture(names: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    names.iter().for_each(|name| drop(fixture.write(name, "text\n")));
    fixture
}

/// `a.rs` of 100 lines and `b.rs` of 3, and a log in which the agent was shown `a.rs` up to line `last`.
pub fn create_session(last: usize) -> Fixture {
    let fixture = Fixture::new();
    let input = json!({"file_path": fixture.write("a.rs", generate_code(1, 100))});
    fixture.write("b.rs", generate_code(1, 3));
    fixture.write(
        "log.jsonl",
        to_json_lines(&build_claude_call(
            get_directory_path(&fixture),
            "Read",
            input,
            number_lines(1, &generate_code(1, last)),
        )),
    );
    fixture
}

pub fn get_directory_path(fixture: &Fixture) -> &str {
    fixture.directory.to_str().unwrap()
}
