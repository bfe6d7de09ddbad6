//! Lines that the agent wrote count, if the write succeeded and they are still there.

use super::*;

/// The lines that count, and those of them that were written.
fn match_writes(text: &str, records: &[Value]) -> [String; 2] {
    let file = &match_log(&[("a.rs", text)], &to_json_lines(records), false).files[0];
    [format_ranges(&file.read), format_ranges(&file.written)]
}

fn build_edit(old_text: &str, new_text: &str) -> Vec<Value> {
    build_claude_call(
        "/app",
        "Edit",
        json!({"file_path": "/app/a.rs", "old_string": old_text, "new_string": new_text}),
        "Updated.",
    )
}

#[test]
fn a_written_file_counts_except_for_later_changes() {
    let text = generate_code(1, 9);
    let patch = format!("*** Begin Patch\n*** Add File: a.rs\n{}*** End Patch\n", prefix_lines("+", &text));
    for records in [
        build_claude_call("/app", "Write", json!({"file_path": "/app/a.rs", "content": text}), "Created."),
        build_claude_call("/app", "create", json!({"path": "a.rs", "file_text": text}), "Created."),
        build_claude_call("/app", "exec", json!(format!("await tools.apply_patch({})", json!(patch))), "{}"),
        build_shell(&format!("cat > a.rs <<'END'\n{text}END"), ""),
        build_shell(&format!("apply_patch <<'END'\n{patch}END"), ""),
    ] {
        assert_eq!(match_writes(&text, &records), ["1-9"; 2]);
        assert_eq!(match_writes(&text.replace("(5)", "(50)"), &records), ["1-4,6-9"; 2]);
    }
}

#[test]
fn a_failed_or_unanswered_write_gives_no_credit() {
    let text = generate_code(1, 9);
    let mut edit = build_edit("old", &text);
    assert_eq!(match_writes(&text, &edit[..1]), ["", ""]);
    edit[1]["message"]["content"][0]["is_error"] = json!(true);
    edit[1]["message"]["content"][0]["content"] = json!(format!("String not found:\n{text}"));
    assert_eq!(match_writes(&text, &edit), ["", ""]);

    let mut command = build_shell(&format!("cat > a.rs <<END\n{text}END"), "");
    command[2]["payload"]["output"] = json!("Process exited with code 1\nOutput:\nPermission denied\n");
    assert_eq!(match_writes(&text, &command), ["", ""]);
}

#[test]
fn context_lines_of_an_edit_are_read_but_not_written() {
    let text = generate_code(1, 9);
    let edit = build_edit(&(generate_code(3, 3) + "old();\n"), &generate_code(3, 5));
    assert_eq!(match_writes(&text, &edit), ["3-5", "4-5"]);
    let patch = format!(
        "*** Begin Patch\n*** Update File: a.rs\n@@\n {}-old();\n+{}*** End Patch",
        generate_code(3, 3),
        generate_code(4, 4)
    );
    assert_eq!(
        match_writes(&text, &build_claude_call("/app", "apply_patch", json!(patch), "Success.")),
        ["3-4", "4-4"]
    );
}

#[test]
fn an_edit_inside_a_line_counts_only_if_the_line_was_shown() {
    let text = generate_code(1, 9).replace("compute(5)", "compute(50)");
    assert_eq!(match_writes(&text, &build_edit("(5)", "(50)")), ["", ""]);
    assert_eq!(
        match_writes(&text, &[build_read(generate_page(1, 9)), build_edit("(5)", "(50)")].concat()),
        ["1-9", "5-5"]
    );

    let renamed = generate_code(1, 9).replace("compute", "run");
    let records = [build_read(generate_page(1, 4)), build_edit("compute", "run")].concat();
    assert_eq!(match_writes(&renamed, &records), ["1-4"; 2]);
}

#[test]
fn an_edit_whose_text_occurs_twice_credits_only_the_line_that_it_changed() {
    let text = "first();\nreturn 1;\nsecond();\nreturn 1;\n";
    let records = [build_read("1\tfirst();\n2\treturn 0;\n"), build_edit("return 0;", "return 1;")].concat();
    assert!(!match_log(&[("a.rs", text)], &to_json_lines(&records), false).files[0].read.contains(4));
    let whole_read = build_read(number_lines(1, &text.replacen("return 1", "return 0", 1)));
    assert_eq!(match_writes(text, &[whole_read, build_edit("return 0;", "return 1;")].concat()), ["1-4", "2-2"]);
}
