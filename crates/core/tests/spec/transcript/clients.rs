//! The shapes in which each client logs what the model was shown.

use super::*;

fn build_codex_session(items: &[Value]) -> Vec<Value> {
    build_shell("", "").into_iter().take(1).chain(items.iter().cloned().map(build_response_item)).collect()
}

fn build_function_call(id: &str, arguments: &Value) -> Value {
    json!({"type": "function_call", "call_id": id, "arguments": arguments.to_string()})
}

fn build_function_output(id: &str, output: impl Into<Value>) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": output.into()})
}

fn build_gemini_message(tool: &str, arguments: &Value, output: &str) -> Value {
    let result = json!([{"functionResponse": {"id": "t1", "response": {"output": output}}}]);
    let call = json!({"id": "t1", "name": tool, "args": arguments, "status": "success", "result": result, "resultDisplay": generate_code(1, 100)});
    json!({"id": "m1", "type": "gemini", "content": "", "toolCalls": [call]})
}

fn match_document(document: &Value) -> String {
    format_ranges(&match_log(&[("a.rs", &generate_code(1, 100))], &format!("{document:#}"), false).files[0].read)
}

#[test]
fn a_clients_own_copy_of_an_output_never_counts() {
    let mut records = build_read(generate_page(1, 5));
    records[1]["toolUseResult"] = json!({"file": {"content": generate_code(1, 100)}, "stdout": generate_page(1, 100)});
    records.push(json!({"type": "event_msg", "payload": {"type": "exec_command_end", "aggregated_output": generate_code(1, 100)}}));
    assert_eq!(match_records(&records), "1-5");
}

#[test]
fn an_unpaired_surrogate_does_not_hide_an_output() {
    let log = to_json_lines(&build_read(generate_page(1, 5) + "CUT")).replace("CUT", r"\ud83d");
    assert_eq!(match_log(&[("a.rs", &generate_code(1, 5))], &log, false).files[0].read.count(), 5);
}

#[test]
fn claude_code_attachments_count_for_the_attached_lines() {
    let (path, text) = ("/app/a.rs", generate_code(1, 9));
    for (attachment, expected) in [
        (json!({"type": "file", "filename": path, "content": {"file": {"content": text, "startLine": 1}}}), "1-9"),
        (json!({"type": "edited_text_file", "filename": path, "snippet": generate_page(4, 6)}), "4-6"),
        (
            json!({"type": "selected_lines_in_ide", "filename": path, "lineStart": 4, "content": generate_code(4, 6)}),
            "4-6",
        ),
        (json!({"type": "nested_memory", "content": {"path": path, "content": text}}), "1-9"),
        (json!({"type": "instructions", "files": [{"path": path, "content": text}]}), "1-9"),
        (json!({"type": "opened_file_in_ide", "filename": path}), ""),
    ] {
        assert_eq!(match_records(&[json!({"type": "attachment", "attachment": attachment})]), expected);
    }
}

#[test]
fn results_are_paired_with_calls_by_id() {
    let items = [
        build_function_call("c1", &json!({"cmd": "cat a.rs"})),
        build_function_call("c2", &json!({"cmd": "cat copy.rs"})),
        build_function_output("c2", generate_code(1, 100)),
        build_function_output("c1", generate_code(1, 5)),
    ];
    assert_eq!(match_records(&build_codex_session(&items)), "1-5");
}

#[test]
fn codex_result_objects_are_decoded() {
    let action = json!({"command": ["bash", "-lc", "cat a.rs"]});
    let wrapped = json!({"output": generate_code(1, 9), "metadata": {"exit_code": 0}}).to_string();
    for call in
        [build_function_call("c", &action), json!({"type": "local_shell_call", "call_id": "c", "action": action})]
    {
        assert_eq!(match_records(&build_codex_session(&[call, build_function_output("c", wrapped.clone())])), "1-9");
    }
    let result = json!({"exit_code": 0, "output": generate_code(1, 9)});
    let truncated = result.to_string().replace("value_5 = compute(5);\\nlet value_6", "…9 tokens truncated…");
    for (printed, expected) in [
        (result.to_string(), "1-9"),
        (format!("{:#}", json!([{"exit_code": 0, "output": "é"}, result])), "1-9"),
        (json!([{"status": "fulfilled", "value": result}]).to_string(), "1-9"),
        (truncated, "1-4,7-9"),
    ] {
        let items = [
            json!({"type": "custom_tool_call", "call_id": "c", "input": r#"text(await tools.exec_command({cmd: "cat a.rs"}))"#}),
            json!({"type": "custom_tool_call_output", "call_id": "c", "output": [{"text": "Script completed"}, {"text": printed}]}),
        ];
        assert_eq!(match_records(&build_codex_session(&items)), expected);
    }
}

#[test]
fn the_rest_of_a_running_command_counts_when_a_later_call_fetches_it() {
    let match_poll = |id: u32| {
        match_records(&build_codex_session(&[
            build_function_call("c1", &json!({"cmd": "cat a.rs"})),
            build_function_output("c1", "Process running with session ID 41\nOutput:\n"),
            build_function_call("c2", &json!({"session_id": id})),
            build_function_output("c2", generate_code(1, 9)),
        ]))
    };
    assert_eq!([41, 42].map(match_poll), ["1-9", ""]);
}

#[test]
fn text_that_codex_truncates_without_a_marker_does_not_count() {
    // Lines 10 to 99 have 28 bytes each, and a token has four.
    let match_with_limit = |token_limit: u32| {
        let call = build_function_call("c", &json!({"cmd": "cat a.rs"}));
        let mut records = build_codex_session(&[call, build_function_output("c", generate_code(10, 99))]);
        records[2]["metadata"] = json!({"fallback_token_limit_override": token_limit});
        match_records(&records)
    };
    assert_eq!([630, 629, 141].map(match_with_limit), ["10-99", "10-53,56-99", "10-19,90-99"]);
    let text = generate_code(1_000, 2_999);
    assert_eq!(match_files(&[("a.rs", &text)], &build_shell("cat a.rs", &text)), "1-747,1252-2000");
}

#[test]
fn a_log_or_a_result_object_inside_an_output_is_only_text() {
    assert_eq!(
        match_records(&build_shell("cat old.jsonl a.rs", &to_json_lines(&build_read(generate_page(1, 100))))),
        ""
    );
    let text = "{\"output\":\"one\",\"exit_code\":0}\n{\"output\":\"two\"}\n";
    assert_eq!(match_files(&[("a.rs", text)], &build_shell("cat a.rs", text)), "1-2");
}

#[test]
fn gemini_cli_results_count_until_they_are_masked() {
    let read = build_gemini_message("read_file", &json!({"file_path": "a.rs"}), &generate_code(1, 9));
    let masked = build_gemini_message("read_file", &json!({"file_path": "a.rs"}), "<tool_output_masked>");
    let shell_output = format!("<untrusted_context>\nOutput: {}</untrusted_context>", generate_code(1, 9));
    assert_eq!(match_records(&[read.clone(), read.clone()]), "1-9");
    assert_eq!(match_records(&[read.clone(), masked]), "");
    assert_eq!(
        match_records(&[build_gemini_message("run_shell_command", &json!({"command": "cat a.rs"}), &shell_output)]),
        "1-9"
    );
    assert_eq!(match_document(&json!({"sessionId": "s", "projectHash": "p", "messages": [read]})), "1-9");
}

#[test]
fn copilot_cli_results_count_without_their_display_copy() {
    let result = json!({"content": generate_page(3, 9).replace('\t', ". "), "detailedContent": generate_code(1, 100)});
    let records = [
        json!({"type": "session.start", "data": {"context": {"cwd": "/app/src"}}}),
        json!({"type": "tool.execution_start", "data": {"toolCallId": "t", "toolName": "view", "arguments": {"path": "../a.rs"}}}),
        json!({"type": "tool.execution_complete", "data": {"toolCallId": "t", "success": true, "result": result}}),
    ];
    assert_eq!(match_records(&records), "3-9");
}

#[test]
fn message_arrays_of_each_api_count() {
    let (arguments, text) = (json!({"path": "a.rs"}), generate_code(1, 9));
    let anthropic = json!([
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "read_file", "input": arguments}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": text}]},
    ]);
    let chat = json!([
        {"role": "assistant", "content": null, "tool_calls": [{"id": "t", "function": {"name": "read_file", "arguments": arguments.to_string()}}]},
        {"role": "tool", "tool_call_id": "t", "content": [{"type": "text", "text": text}]},
    ]);
    let responses = json!([build_function_call("t", &arguments), build_function_output("t", text)]);
    for document in
        [json!({"model": "m", "messages": chat}), anthropic, chat, responses, json!(build_read(generate_page(1, 9)))]
    {
        assert_eq!(match_document(&document), "1-9", "{document}");
    }
}

#[test]
fn a_log_without_tool_output_is_undetermined() {
    let cursor = json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Read", "input": {"path": "/app/a.rs"}}]}});
    for (log, reason) in [
        (to_json_lines(&[cursor]), UndeterminedReason::NoToolOutput),
        (to_json_lines(&[json!({"type": "session", "version": 3})]), UndeterminedReason::NoRecordUnderstood),
        ("[{\"role\": \"user\", \"content\": \"cut".into(), UndeterminedReason::NoRecordUnderstood),
    ] {
        assert_eq!(match_log(&[("a.rs", "text")], &log, false).undetermined, [reason]);
    }
}
