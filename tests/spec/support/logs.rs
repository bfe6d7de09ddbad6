//! Records as Claude Code and Codex log them.

use serde_json::{Value, json};

/// Lines `first` to `last` of a file in which every line is different.
pub fn generate_code(first: usize, last: usize) -> String {
    (first..=last).map(|number| format!("let value_{number} = compute({number});\n")).collect()
}

/// `text` as the Read tool shows it, starting at line `first`.
pub fn number_lines(first: usize, text: &str) -> String {
    text.lines().zip(first..).map(|(line, number)| format!("{number}\t{line}\n")).collect()
}

/// A call and its result.
pub fn build_claude_call(directory: &str, tool: &str, input: Value, output: impl Into<Value>) -> Vec<Value> {
    let call = json!({"type": "tool_use", "id": "t1", "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "content": output.into()});
    vec![
        json!({"type": "assistant", "cwd": directory, "message": {"content": [call]}}),
        json!({"type": "user", "cwd": directory, "message": {"content": [result]}}),
    ]
}

/// The session's first record, a command and its output.
pub fn build_codex_call(directory: &str, command: &str, output: &str) -> Vec<Value> {
    let arguments = json!({"cmd": command}).to_string();
    let output = format!("Chunk ID: ab12\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n{output}");
    vec![
        json!({"type": "session_meta", "payload": {"cwd": directory}}),
        build_response_item(
            json!({"type": "function_call", "name": "exec_command", "call_id": "c1", "arguments": arguments}),
        ),
        build_response_item(json!({"type": "function_call_output", "call_id": "c1", "output": output})),
    ]
}

pub fn build_response_item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

pub fn to_json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}
