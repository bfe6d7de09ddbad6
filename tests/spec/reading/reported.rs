//! Whole files, against the reads that the caller reports.

use proptest::prelude::*;

use super::*;
use crate::support::create_seeded_config;

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn counts_every_file_and_line_exactly_once(
        line_counts in prop::collection::vec(1..12_u64, 1..4),
        reads in prop::collection::vec((0..4_usize, 1..14_u64, 0..12_u64), 0..8),
    ) {
        let fixture = Fixture::new();
        for (file_index, &line_count) in line_counts.iter().enumerate() {
            fixture.write(&format!("f{file_index}"), generate_code(1, line_count as usize));
        }
        let reported: Vec<_> = reads.iter().map(|(index, first, extra)| format!("f{index}:{first}-{}", first + extra)).collect();
        let result = fixture.call(READING, json!({"expected_glob": "*", "reads": reported, "list_files": true}));
        let (mut read_count, mut missing_count, mut lines_read) = (0, 0, 0);
        for (file_index, &line_count) in line_counts.iter().enumerate() {
            let file_reads = || reads.iter().filter(|(index, ..)| *index == file_index);
            let is_read = |line: &u64| file_reads().any(|&(_, first, extra)| (first..=first + extra).contains(line));
            let unread: Vec<u64> = (1..=line_count).filter(|line| !is_read(line)).collect();
            prop_assert_eq!(&list_unread_lines(&result["files"][file_index]), &unread);
            read_count += u64::from(unread.is_empty());
            missing_count += u64::from(unread.len() as u64 == line_count);
            lines_read += line_count - unread.len() as u64;
        }
        let partial_count = line_counts.len() as u64 - read_count - missing_count;
        let counts = ["read", "missing_count", "partial_count", "lines_read", "lines_required"].map(|field| get_count(&result, field));
        prop_assert_eq!(counts, [read_count, missing_count, partial_count, lines_read, line_counts.iter().sum()]);
        prop_assert_eq!(&result["complete"], read_count == line_counts.len() as u64);
    }
}

#[test]
fn merges_reads_under_any_spelling_of_a_path() {
    let fixture = create_session(0);
    let reads = ["./a.rs : 41-9999", &format!("{}/a.rs:1-50", get_directory_path(&fixture)), " b.rs", "c.rs:1-9"];
    let result = fixture.call(READING, json!({"expected_glob": "*.rs", "reads": reads}));
    assert_coverage(&result, 2, 2, &[]);
    assert_eq!(
        json!([result["lines_read"], result["unexpected"], result["evidence"]]),
        json!([103, ["c.rs"], "reported"])
    );
}

#[test]
fn counts_a_last_line_without_a_newline_and_no_line_in_an_empty_file() {
    for (text, line_count) in [("a\nb\n", 2), ("a\r\nb", 2), ("a\nb\n\n", 3), ("\u{feff}", 0), ("", 0)] {
        let fixture = Fixture::new();
        fixture.write("a", text);
        let result = fixture.call(READING, json!({"expected": ["a"], "reads": ["a:1"]}));
        assert_eq!(
            json!([result["lines_required"], result["complete"]]),
            json!([line_count, line_count == 0]),
            "{text:?}"
        );
    }
}

#[test]
fn never_counts_a_file_that_cannot_be_opened() {
    let fixture = create_fixture(&["src/a.rs"]);
    std::fs::write(fixture.root.join("outside.rs"), "").unwrap();
    let paths = ["absent.rs", "src", "../outside.rs"];
    let result = fixture.call(READING, json!({"expected": paths, "reads": paths}));
    assert_coverage(&result, 0, 3, &[]);
    assert_eq!(get_keys(&result["unreadable"]), paths);
    assert_contains(
        &result["summary"],
        "absent.rs does not exist, src is not a regular file, ../outside.rs is outside",
    );
}

#[test]
fn many_ranges_in_many_files_fit_the_result_limit() {
    let fixture = Fixture::new();
    let odd_lines = (1..200).step_by(2).map(|line| line.to_string()).collect::<Vec<_>>().join(",");
    let reads: Vec<_> = (10..70)
        .map(|number| format!("{}:{odd_lines}", fixture.write(&format!("f{number}"), generate_code(1, 200)).display()))
        .collect();
    let result = fixture.call(READING, json!({"expected_glob": "*", "reads": reads, "offset": 5}));
    assert!(result.to_string().len() < 8_000);
    let first_file = &result["partial"][0];
    assert_eq!(
        json!([result["partial_count"], first_file["key"], first_file["unread_count"], first_file["unread"][0]]),
        json!([60, "f15", 100, {"from": 2, "to": 2}])
    );
}

#[test]
fn rejects_missing_conflicting_and_invalid_arguments() {
    let fixture = create_session(100);
    for (mut arguments, message) in [
        (json!({}), "`reads` or `log` is required"),
        (json!({"reads": ["a.rs"], "log": "log.jsonl"}), "`reads` and `log` cannot be used together"),
        (json!({"reads": ["a.rs"], "count_compacted": true}), "`count_compacted` needs log"),
        (json!({"reads": ["a.rs"], "count_subagents": true}), "`count_subagents` needs log"),
        (json!({"reads": ["a.rs"], "expected_diff": "b.rs"}), "`expected` and `expected_diff` cannot be used together"),
        (json!({"reads": ["a.rs:9-1"]}), "of the form first-last"),
        (json!({"log": "absent.jsonl"}), "does not exist"),
    ] {
        arguments["expected"] = json!(["a.rs"]);
        assert_contains(fixture.call_expecting_error(READING, arguments), message);
    }
    let too_many_files = json!({"expected_range": "1..1000001", "reads": []});
    assert_contains(fixture.call_expecting_error(READING, too_many_files), "which is the limit");
}

#[test]
fn rejects_a_line_range_as_an_expected_file() {
    let fixture = create_session(0);
    for key in ["a.rs:1-20", "./a.rs#L7", "a.rs:1-2,9-"] {
        let message = fixture.call_expecting_error(READING, json!({"expected": ["b.rs", key], "reads": [key]}));
        assert_contains(&message, "only whole files can be expected");
        assert_contains(&message, "a.rs\"]");
    }
    fixture.write("a.rs#1", "text\n");
    let result = fixture.call(READING, json!({"expected": ["a.rs#1", "absent.rs:1-20"], "reads": ["a.rs#1"]}));
    assert_coverage(&result, 1, 2, &[]);
}

#[test]
fn suggests_expected_glob_for_a_directory_or_a_glob() {
    let fixture = create_fixture(&["src/a.rs"]);
    for (key, is_suggested) in [("src", true), ("src/*.rs", true), ("src/absent.rs", false)] {
        let result = fixture.call(READING, json!({"expected": [key], "reads": ["src/a.rs"]}));
        assert_eq!(result["summary"].to_string().contains("belongs in `expected_glob`"), is_suggested, "{result}");
    }
}
