//! Reads that stopped early and were never completed.

use assurance_core::transcript::{ReadScanner, SessionCandidates, TurnScope};

use super::*;

/// Each finding as `Kind path ranges`, with `; ` between them. Every file has 100 lines.
fn find_in_scope(records: &[Value], scope: TurnScope) -> String {
    let text = generate_code(1, 100);
    let files = ["a.rs", "b.rs", "docs/plan.md", "skills/SKILL.md", "Cargo.lock"].map(|path| (path, &*text));
    let log = to_json_lines(records);
    let scan = replay_batches(&[log.as_bytes()], &ReadScanner);
    let findings = with_matcher(&files, &TaskState::default(), |matcher| {
        SessionCandidates::from_transcript(&scan, scope)
            .list_findings(&replay_batches(&[log.as_bytes()], matcher), matcher)
    });
    let findings = findings.iter().map(|finding| {
        format!("{:?} {} {}", finding.kind, files[finding.file_index].0, format_ranges(&finding.unread))
    });
    findings.collect::<Vec<_>>().join("; ")
}

fn find_incomplete_reads(records: &[Value]) -> String {
    find_in_scope(records, TurnScope::All)
}

fn build_truncated_cat() -> Vec<Value> {
    build_shell("cat a.rs", &(generate_code(1, 20) + "let…9 tokens truncated…(80);\n" + &generate_code(81, 100)))
}

#[test]
fn truncated_output_is_reported_until_the_lines_are_shown() {
    assert_eq!(find_incomplete_reads(&build_truncated_cat()), "TruncatedOutput a.rs 21-80");
    let find_after = |later: Vec<Value>| find_incomplete_reads(&[build_truncated_cat(), later].concat());
    assert_eq!(find_after(build_read(generate_page(21, 50))), "TruncatedOutput a.rs 51-80");
    assert_eq!(find_after(build_read(generate_page(21, 80))), "");
    assert_eq!(find_after(vec![json!({"type": "compacted"})]), "TruncatedOutput a.rs 21-80");
}

#[test]
fn markers_of_other_agents_are_reported_as_truncation() {
    for marker in ["...60 lines truncated...", "...900 bytes truncated...", "<response clipped>"] {
        let output = format!("{}{marker}\n{}", generate_code(1, 20), generate_code(81, 100));
        assert_eq!(find_incomplete_reads(&build_shell("cat a.rs", &output)), "TruncatedOutput a.rs 21-80", "{marker}");
    }
}

#[test]
fn truncation_is_measured_against_the_request() {
    let preview = format!("<persisted-output>\nPreview:\n{}...\n</persisted-output>", generate_code(11, 20));
    for (command, expected) in [
        ("sed -n '11,60p' a.rs", "TruncatedOutput a.rs 21-60"),
        ("head -60 a.rs | tail -50", "TruncatedOutput a.rs 21-60"),
        ("tail -n +11 a.rs; head -5 b.rs", "TruncatedOutput a.rs 21-100; TruncatedOutput b.rs 1-5"),
        ("sed -n '11,20p' a.rs; cargo test", ""),
        ("grep value a.rs", ""),
    ] {
        assert_eq!(find_incomplete_reads(&build_shell(command, &preview)), expected, "{command}");
    }
}

#[test]
fn a_first_page_is_a_finding_only_if_the_client_chose_it() {
    let page = build_read(generate_page(1, 40));
    assert_eq!(find_incomplete_reads(&page), "");
    let notice = json!({"type": "attachment", "attachment": {"type": "read_truncation_notice", "toolUseID": "t1"}});
    for records in [
        build_read(generate_page(1, 40) + "[Truncated: PARTIAL view]"),
        set_fields(&json!({"toolUseResult": {"file": {"truncatedByTokenCap": true}}}), page.clone()),
        [page, vec![notice]].concat(),
    ] {
        assert_eq!(find_incomplete_reads(&records), "TruncatedOutput a.rs 41-100");
    }
    let banner = format!("IMPORTANT: The file content has been truncated.\n{}", generate_code(1, 40));
    let range = json!({"file_path": "a.rs", "start_line": 1, "end_line": 40});
    assert_eq!(find_incomplete_reads(&build_claude_call("/app", "read_file", range, banner)), "");
}

#[test]
fn a_diff_that_stops_inside_a_hunk_is_reported_until_the_rest_is_shown() {
    let diff = build_new_file_diff("a.rs", &generate_code(1, 100));
    let head = build_shell("git diff | head -34", &select_lines(&diff, 1, 34));
    assert_eq!(find_incomplete_reads(&head), "TruncatedDiff a.rs 31-100");
    for later in [build_shell("git diff | tail -70", &select_lines(&diff, 35, 104)), build_read(generate_page(31, 100))]
    {
        assert_eq!(find_incomplete_reads(&[head.clone(), later].concat()), "");
    }
    let truncated = select_lines(&diff, 1, 34) + "+let…9 tokens truncated…(80);\n" + &select_lines(&diff, 85, 104);
    assert_eq!(find_incomplete_reads(&build_shell("git diff", &truncated)), "TruncatedDiff a.rs 31-80");
    assert_eq!(find_incomplete_reads(&build_shell("git diff", &diff)), "");
}

#[test]
fn missing_context_a_filtered_diff_and_a_lock_file_are_no_findings() {
    let hunk = format!("--- a/a.rs\n+++ b/a.rs\n@@ -1,3 +1,5 @@\n{}", prefix_lines("+", &generate_code(1, 2)));
    assert_eq!(find_incomplete_reads(&build_shell("git diff | head -5", &hunk)), "");
    let head = |path: &str| select_lines(&build_new_file_diff(path, &generate_code(1, 100)), 1, 9);
    assert_eq!(find_incomplete_reads(&build_shell("git diff | grep -B9 value_5", &head("a.rs"))), "");
    assert_eq!(find_incomplete_reads(&build_shell("git diff | head -9", &head("Cargo.lock"))), "");
}

#[test]
fn an_instruction_file_is_reported_if_it_was_read_in_part() {
    let find_after = |command: &str, output: String| find_incomplete_reads(&build_shell(command, &output));
    assert_eq!(
        find_after("head -60 skills/SKILL.md", generate_code(1, 60)),
        "PartialInstructionFile skills/SKILL.md 61-100"
    );
    assert_eq!(find_after("head -220 skills/SKILL.md", generate_code(1, 100)), "");
    assert_eq!(find_after("grep value_12 skills/SKILL.md", generate_code(12, 12)), "");
    assert_eq!(find_after("head skills/SKILL.md", "Permission denied".into()), "");
}

#[test]
fn a_prose_file_is_reported_only_if_the_prompt_names_it() {
    let find_after = |prompt: &str| {
        find_incomplete_reads(
            &[build_prompt(prompt), build_shell("head -60 docs/plan.md", &generate_code(1, 60))].concat(),
        )
    };
    for prompt in ["Summarize plan.md.", "Follow @docs/plan.md now", "See `./docs/Plan.md`", "Read /app/docs/plan.md"] {
        assert_eq!(find_after(prompt), "PartialNamedFile docs/plan.md 61-100", "{prompt}");
    }
    for prompt in
        ["Make a plan", "Read old-plan.md", "Read other/plan.md", "Read plan.mdx", "<task-notification>plan.md"]
    {
        assert_eq!(find_after(prompt), "", "{prompt}");
    }
    assert_eq!(find_incomplete_reads(&[build_prompt("Fix a.rs"), build_read(generate_page(1, 60))].concat()), "");
}

#[test]
fn the_latest_turn_ignores_earlier_reads_but_keeps_their_lines() {
    let earlier = [build_prompt("First"), build_truncated_cat(), build_prompt("Second")].concat();
    assert_eq!(find_in_scope(&earlier, TurnScope::Latest), "");
    assert_eq!(find_in_scope(&earlier, TurnScope::All), "TruncatedOutput a.rs 21-80");
    let records =
        [build_prompt("First"), build_read(generate_page(1, 50)), build_prompt("Second"), build_truncated_cat()];
    assert_eq!(find_in_scope(&records.concat(), TurnScope::Latest), "TruncatedOutput a.rs 51-80");
}

#[test]
fn a_file_that_the_agent_edited_is_no_finding() {
    for command in ["sed -i s/x/y/ a.rs", "python3 - <<END\nopen('a.rs', 'w').write(text)\nEND"] {
        assert_eq!(find_incomplete_reads(&[build_truncated_cat(), build_shell(command, "")].concat()), "", "{command}");
    }
    let build_edit =
        |path: &str| build_claude_call("/app", "Edit", json!({"file_path": path, "new_string": "x"}), "Updated.");
    assert_eq!(find_incomplete_reads(&[build_truncated_cat(), build_edit("a.rs")].concat()), "");
    assert_eq!(
        find_incomplete_reads(&[build_truncated_cat(), build_edit("b.rs")].concat()),
        "TruncatedOutput a.rs 21-80"
    );
}

#[test]
fn in_a_turn_that_commits_only_a_diff_that_the_client_truncated_is_a_finding() {
    let head = select_lines(&build_new_file_diff("a.rs", &generate_code(1, 100)), 1, 34);
    let find_before_commit = |output: &str| {
        find_incomplete_reads(&[build_shell("git diff | head -99", output), build_shell("git commit -a", "")].concat())
    };
    assert_eq!(find_before_commit(&head), "");
    assert_eq!(find_before_commit(&(head + "... [70 lines truncated] ...")), "TruncatedDiff a.rs 31-100");
}

#[test]
fn a_file_that_grew_after_a_whole_read_is_no_finding() {
    let output = generate_page(1, 60) + "61\t";
    assert_eq!(
        find_incomplete_reads(&build_claude_call("/app", "Read", json!({"file_path": "skills/SKILL.md"}), output)),
        ""
    );
}

#[test]
fn in_a_turn_that_commits_a_passage_of_a_document_is_no_finding() {
    let passage = build_shell("sed -n 41,60p skills/SKILL.md", &generate_code(41, 60));
    assert_eq!(find_incomplete_reads(&passage), "PartialInstructionFile skills/SKILL.md 1-40,61-100");
    assert_eq!(find_incomplete_reads(&[passage, build_shell("git commit -a", "")].concat()), "");
}

#[test]
fn the_next_page_completes_a_diff_of_a_branch_that_is_not_checked_out() {
    let diff = build_new_file_diff("a.rs", &generate_code(201, 300));
    let build_page = |first, last| build_shell("gh pr diff 7 | ./page", &select_lines(&diff, first, last));
    assert_eq!(find_incomplete_reads(&[build_page(1, 34), build_page(35, 104)].concat()), "");
    assert_eq!(find_incomplete_reads(&[build_page(1, 34), build_page(55, 104)].concat()), "TruncatedDiff a.rs 31-100");
}

#[test]
fn in_a_turn_that_commits_a_truncated_file_that_the_agent_returned_to_is_no_finding() {
    let records = [build_truncated_cat(), build_read(generate_page(41, 50)), build_shell("git commit -a", "")];
    assert_eq!(find_incomplete_reads(&records[..2].concat()), "TruncatedOutput a.rs 21-40,51-80");
    assert_eq!(find_incomplete_reads(&records.concat()), "");
}
