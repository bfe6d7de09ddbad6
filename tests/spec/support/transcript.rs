//! Replays a transcript in `golden/`.
//!
//! A transcript is an insta snapshot that holds its own input: lines that start with `→` are
//! sent, lines that start with `#` are comments, and the rest is what came back. To add one, write
//! the first two kinds of line to `golden/NAME.snap`, run the tests with `INSTA_UPDATE=always`,
//! and read the result. Every replay also asserts that the server leaves its directories unchanged.

use std::fs;

use serde_json::Value;

use super::{Client, get_project_path, tree};

/// `masks` pairs each text that differs between runs with what stands for it in the transcript.
#[track_caller]
pub fn replay_transcript(name: &str, server: &mut Client, masks: &[(&str, &str)]) {
    let mut transcript = String::new();
    let before = tree::take_snapshot(&server.directories);
    for line in fs::read_to_string(get_project_path(&format!("golden/{name}.snap"))).unwrap().lines() {
        if line.starts_with('#') {
            transcript += &format!("\n{line}\n");
        } else if let Some(message) = line.strip_prefix("→ ") {
            transcript += &format!("{line}\n");
            server.send_line(message);
            let id = serde_json::from_str::<Value>(message).map_or(Value::Null, |message| message["id"].clone());
            if !id.is_null() {
                let response = std::iter::repeat_with(|| server.receive()).find(|reply| reply["id"] == id).unwrap();
                transcript += &format!("← {}\n", format_json(&remove_text_copy(response), 0));
            }
        }
    }
    transcript += &format!("exit {}\n", server.finish().code);
    assert_eq!(
        tree::list_changes(&before, &tree::take_snapshot(&server.directories)),
        [""; 0],
        "the session changed its folder"
    );
    for (text, mask) in masks.iter().chain(&[(env!("CARGO_PKG_VERSION"), "[version]")]) {
        transcript = transcript.replace(Value::from(*text).to_string().trim_matches('"'), mask);
    }
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(get_project_path("golden"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, transcript.trim_start()));
}

/// Clients pick the text or the structured content, so each must be the whole result.
fn remove_text_copy(mut response: Value) -> Value {
    if let Some(structured) = response.pointer("/result/structuredContent").cloned() {
        let text = &mut response["result"]["content"][0]["text"];
        assert_eq!(serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap(), structured);
        *text = "[structuredContent as text]".into();
    }
    response
}

/// Indented JSON, with whatever is short on one line.
fn format_json(value: &Value, depth: usize) -> String {
    let compact = value.to_string();
    let (open, entries, close): (_, Vec<_>, _) = match value {
        Value::Object(fields) if compact.len() > 100 => (
            '{',
            fields.iter().map(|(name, value)| format!("{name:?}: {}", format_json(value, depth + 1))).collect(),
            '}',
        ),
        Value::Array(items) if compact.len() > 100 => {
            ('[', items.iter().map(|item| format_json(item, depth + 1)).collect(), ']')
        }
        _ => return compact,
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", entries.join(&format!(",\n{indent}  ")))
}
