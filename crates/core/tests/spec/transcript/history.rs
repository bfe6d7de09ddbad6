//! Only what is still in the context counts.

use super::*;

fn build_prompt_after(parent_id: &str) -> Vec<Value> {
    set_fields(&json!({"parentUuid": parent_id}), build_prompt("Continue."))
}

fn match_default_file(records: &[Value], count_compacted: bool) -> LogCoverage {
    match_log(&[("a.rs", &generate_code(1, 100))], &to_json_lines(records), count_compacted)
}

#[test]
fn a_subagents_reads_are_delegated_unless_the_log_is_its_own() {
    let own = build_read(generate_page(41, 100));
    for marker in [json!({"isSidechain": true, "agentId": "a1"}), json!({"parent_tool_use_id": "t0"})] {
        let delegated = set_fields(&marker, build_read(generate_page(1, 50)));
        let file = &match_default_file(&[delegated.clone(), own.clone()].concat(), false).files[0];
        assert_eq!([format_ranges(&file.read), format_ranges(&file.delegated)], ["1-100", "1-40"]);
        let file = &match_default_file(&delegated, false).files[0];
        assert_eq!([format_ranges(&file.read), format_ranges(&file.delegated)], ["1-50", ""]);
    }
    let echoes = own.iter().map(|record| json!({"type": "progress", "data": {"message": record}}));
    assert_eq!(match_records(&echoes.collect::<Vec<_>>()), "");
}

#[test]
fn compacted_reads_count_only_on_request() {
    for compaction in [
        json!({"type": "system", "subtype": "compact_boundary"}),
        json!({"type": "system", "subtype": "microcompact_boundary", "microcompactMetadata": {"compactedToolIds": ["t1"]}}),
        json!({"type": "compacted"}),
        json!({"type": "session.compaction_complete", "data": {"success": true}}),
        json!({"type": "session.truncation", "data": {}}),
        json!({"$set": {"messages": []}}),
    ] {
        let records = [build_read(generate_page(1, 50)), vec![compaction], build_read(generate_page(91, 100))].concat();
        let results = [false, true].map(|count_compacted| match_default_file(&records, count_compacted));
        assert_eq!(
            results.map(|result| (result.files[0].read.count(), result.compacted_output_count)),
            [(10, 1), (60, 0)]
        );
    }
}

#[test]
fn a_result_that_was_replaced_by_a_preview_never_counts() {
    for (id, line_count) in [("t1", 0), ("t2", 50)] {
        let replacement = json!({"type": "content-replacement", "replacements": [{"toolUseId": id}]});
        let records = [build_read(generate_page(1, 50)), vec![replacement]].concat();
        assert_eq!(match_default_file(&records, true).files[0].read.count(), line_count);
    }
}

#[test]
fn a_rewind_discards_the_reads_after_its_point() {
    let first = set_fields(&json!({"uuid": "u1"}), build_read(generate_page(1, 9)));
    let second = set_fields(&json!({"uuid": "u2"}), build_read(generate_page(21, 29)));
    let match_after = |record: Vec<Value>| {
        match_records(&[first.clone(), second.clone(), record, build_read(generate_page(41, 49))].concat())
    };
    assert_eq!(match_after(build_prompt_after("u1")), "1-9,41-49");
    assert_eq!(match_after(build_prompt_after("u2")), "1-9,21-29,41-49");
    assert_eq!(match_after(set_fields(&json!({"isMeta": true}), build_prompt_after("u1"))), "1-9,21-29,41-49");
    assert_eq!(match_after(vec![json!({"$rewindTo": "u2"})]), "1-9,41-49");
}

#[test]
fn a_rollback_discards_whole_turns() {
    let build_event = |payload: Value| json!({"type": "event_msg", "payload": payload});
    let build_turn = |first: usize| {
        let message = build_response_item(json!({"type": "message", "role": "user", "content": [{"text": "Read."}]}));
        let prompt = vec![message, build_event(json!({"type": "user_message", "message": "Read."}))];
        [prompt, build_shell("cat a.rs", &generate_code(first, first + 8))].concat()
    };
    let match_after = |turn_counts: &[u32]| {
        let rollbacks =
            turn_counts.iter().map(|count| build_event(json!({"type": "thread_rolled_back", "num_turns": count})));
        match_records(&[build_turn(1), build_turn(21), build_turn(41), rollbacks.collect(), build_turn(61)].concat())
    };
    assert_eq!(match_after(&[0]), "1-9,21-29,41-49,61-69");
    assert_eq!([match_after(&[2]), match_after(&[1, 1])], ["1-9,61-69"; 2]);
    assert_eq!(match_after(&[4]), "61-69");
}

#[test]
fn a_new_metadata_record_is_understood() {
    let metadata = vec![
        json!({"type": "of-a-later-version", "title": "Compact the parser", "truncated": false}),
        json!({"type": "world_state", "payload": {"full": true, "state": {}}}),
        json!({"type": "system", "subtype": "turn_duration"}),
        json!({"type": "assistant.turn_end", "data": {}}),
    ];
    let coverage = match_default_file(&[build_read(generate_page(1, 100)), metadata].concat(), false);
    assert_eq!(
        (coverage.understood_record_count, coverage.unknown_record_count, coverage.undetermined),
        (6, 0, vec![])
    );
}

#[test]
fn an_unknown_record_that_may_remove_earlier_reads_is_undetermined() {
    let files = [("a.rs", &*generate_code(1, 100))];
    let read = to_json_lines(&build_read(generate_page(1, 100)));
    for record in [
        r#"{"type": "context-pruned"}"#,
        r#"{"type": "system", "subtype": "snip_boundary"}"#,
        r#"{"type": "event_msg", "payload": {"type": "history_trimmed"}}"#,
        r#"{"type": "gc", "toolUseIds": ["t1"]}"#,
        r#"{"type": "system", "subtype": "compa"#,
    ] {
        let expected = [UndeterminedReason::UnknownContextRecords { record_count: 1 }];
        assert_eq!(match_log(&files, &format!("{read}{record}\n"), true).undetermined, expected, "{record}");
        assert_eq!(match_log(&files, &format!("{read}{record}\n{read}"), false).undetermined, [], "{record}");
    }
}

#[test]
fn unknown_content_is_counted_and_a_half_written_last_record_is_ignored() {
    let others = "\nnot json\n{\"type\":\"new\",\"message\":{}}\n{\"type\":\"user\",\"mess";
    let log = format!("\u{feff}{}{others}", to_json_lines(&build_read(generate_page(1, 5))));
    let coverage = match_log(&[("a.rs", &generate_code(1, 5))], &log, false);
    assert_eq!((coverage.understood_record_count, coverage.unknown_record_count), (2, 2));
    assert_eq!((coverage.files[0].read.count(), coverage.undetermined), (5, vec![]));
}
