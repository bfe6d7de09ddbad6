//! `expected_diff`.

use std::collections::BTreeMap;

use super::git::{commit_all, run_git};
use super::*;

fn check_diff(fixture: &Fixture, reads: &[&str]) -> Value {
    fixture.call(READING, json!({"expected_diff": "change.diff", "reads": reads, "list_files": true}))
}

/// Commits a base version and stages a change of every kind that has no pure deletion.
#[cfg(unix)]
fn create_staged_change() -> Fixture {
    let fixture = Fixture::new();
    let path = |name: &str| fixture.directory.join(name);
    for (index, name) in ["edited.rs", "old name.rs", "moved.rs", "deleted.rs", "Cargo.lock"].iter().enumerate() {
        fixture.write(name, generate_code(100 * index + 1, 100 * index + 40));
    }
    fixture.write("crlf.txt", "a\r\nb\r\n");
    fixture.write("unterminated.txt", "a\nb");
    std::os::unix::fs::symlink("edited.rs", path("link")).unwrap();
    std::os::unix::fs::symlink("edited.rs", path("was_link")).unwrap();
    commit_all(&fixture);

    for name in ["old name.rs", "deleted.rs", "link", "was_link"] {
        std::fs::remove_file(path(name)).unwrap();
    }
    std::fs::rename(path("moved.rs"), path("moved again.rs")).unwrap();
    std::os::unix::fs::symlink("crlf.txt", path("link")).unwrap();
    fixture.write(
        "edited.rs",
        [
            generate_code(1, 5),
            generate_code(901, 903),
            generate_code(6, 29),
            generate_code(904, 904),
            generate_code(31, 40),
        ]
        .concat(),
    );
    fixture.write("b/new name.rs", generate_code(101, 142));
    fixture.write("crlf.txt", "a\r\ninserted\r\nb\r\n");
    fixture.write("unterminated.txt", "a\nb\nc");
    fixture.write("Cargo.lock", generate_code(401, 441));
    fixture.write("image.png", b"\x89PNG\0");
    fixture.write("empty.txt", "");
    for name in ["was_link", "résumé \"1\".md", "tab\there", "-", "~", "a/b/c.rs", "trailing ", "trailing"] {
        fixture.write(name, format!("diff --git a/{name} b/{name}\n++ second\n"));
    }
    run_git(&fixture, &["add", "--all"]);
    fixture
}

#[cfg(unix)]
#[test]
fn required_lines_equal_the_added_lines_that_git_counts() {
    let fixture = create_staged_change();
    let excluded = json!([
        {"key": "Cargo.lock", "reason": "lock file"},
        {"key": "deleted.rs", "reason": "deleted"},
        {"key": "empty.txt", "reason": "no changed lines"},
        {"key": "image.png", "reason": "binary"},
        {"key": "link", "reason": "symbolic link"},
        {"key": "moved again.rs", "reason": "no changed lines"},
    ]);
    fixture.write("change.diff", run_git(&fixture, &["diff", "--cached"]));
    let numstat = run_git(&fixture, &["apply", "--numstat", "-z", "change.diff"]);
    let mut added_line_counts = BTreeMap::new();
    for record in numstat.split_terminator('\0') {
        let [added_count, _, path] = record.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{record}") };
        if !get_keys(&excluded).contains(&path) {
            *added_line_counts.entry(path).or_default() += added_count.parse::<usize>().unwrap();
        }
    }
    assert_eq!(added_line_counts.len(), 12);

    for options in [
        &["diff"][..],
        &["diff", "--unified=0"],
        &["diff", "--function-context"],
        &["diff", "--no-prefix"],
        &["diff", "--binary", "--stat"],
        &["-c", "diff.mnemonicPrefix=true", "-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=true", "diff"],
    ] {
        fixture.write("change.diff", run_git(&fixture, &[options, &["--cached", "--patch"]].concat()));
        let result = check_diff(&fixture, &[]);
        let files = result["files"].as_array().unwrap().iter();
        let counts: BTreeMap<_, _> =
            files.map(|file| (file["key"].as_str().unwrap(), list_unread_lines(file).len())).collect();
        assert_eq!((&counts, &result["excluded"]), (&added_line_counts, &excluded), "{options:?}: {result}");
    }
}

#[test]
fn only_changed_lines_decide_the_verdict() {
    let fixture = create_session(0);
    write_diff(&fixture);
    assert_coverage(&check_diff(&fixture, &["a.rs:41-50"]), 1, 1, &[]);
    assert_coverage(&check_diff(&fixture, &["a.rs:1-40,51-"]), 0, 1, &["a.rs"]);
    let result = check_diff(&fixture, &["a.rs:1-48"]);
    assert_coverage(&result, 0, 1, &[]);
    assert_eq!(list_unread_lines(&result["partial"][0]), [49, 50]);
    assert_eq!([get_count(&result, "lines_read"), get_count(&result, "lines_required")], [8, 10]);
}

#[test]
fn reads_a_diff_that_powershell_saved_as_utf16() {
    let fixture = create_session(0);
    let text = format!("\u{feff}{}", write_diff(&fixture).replace('\n', "\r\n"));
    fixture.write("change.diff", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_coverage(&check_diff(&fixture, &["a.rs:41-50"]), 1, 1, &[]);
}

#[test]
fn unusable_diff_is_undetermined_even_if_everything_was_read() {
    let fixture = create_session(0);
    let diff = write_diff(&fixture);
    for (text, cause) in [
        ("\n", "is empty"),
        ("fatal: bad revision\n", "has no file headers"),
        (&diff[..diff.len() / 2], "is truncated or corrupt in the section that starts at line 1"),
        (&diff.replace("value_45", "older_45"), "a.rs differs from the diff at line 45"),
        (&format!("{diff}{}", diff.replace("a.rs", "absent.rs")), "absent.rs does not exist"),
        (&diff.replace("a.rs", "Cargo.lock"), "Every file of the diff in change.diff is excluded"),
    ] {
        fixture.write("change.diff", text);
        for reads in [&["a.rs"][..], &[]] {
            let result = check_diff(&fixture, reads);
            assert_undetermined(&result, cause);
            assert_eq!(result["missing_count"], 0, "{result}");
        }
    }
}

#[test]
fn never_opens_a_path_of_the_diff_outside_the_directory() {
    let fixture = Fixture::new();
    std::fs::write(fixture.root.join("outside.rs"), "text\n").unwrap();
    fixture.write(
        "change.diff",
        "diff --git a/../outside.rs b/../outside.rs\n--- /dev/null\n+++ b/../outside.rs\n@@ -0,0 +1 @@\n+text\n",
    );
    let result = check_diff(&fixture, &["../outside.rs"]);
    assert_coverage(&result, 0, 1, &[]);
    assert_contains(&result["unreadable"][0]["why"], "is outside");
}

#[test]
fn rejects_a_diff_over_the_size_limit() {
    let fixture = Fixture::new();
    std::fs::File::create(fixture.directory.join("change.diff")).unwrap().set_len((64 << 20) + 1).unwrap();
    let message = fixture.call_expecting_error(READING, json!({"expected_diff": "change.diff", "reads": []}));
    assert_contains(message, "limit of 64 MiB");
}

#[test]
fn counts_subagents_by_default_only_for_a_diff() {
    let fixture = create_session(44);
    write_diff(&fixture);
    let input = json!({"file_path": fixture.directory.join("a.rs")});
    let mut records =
        build_claude_call(get_directory_path(&fixture), "Read", input, number_lines(1, &generate_code(1, 100)));
    for record in &mut records {
        record["isSidechain"] = true.into();
    }
    fixture.write("log/subagents/agent-a1.jsonl", to_json_lines(&records));
    for (mut arguments, lines_read, lines_delegated) in [
        (json!({"expected_diff": "change.diff"}), 10, 6),
        (json!({"expected_diff": "change.diff", "count_subagents": false}), 4, 0),
        (json!({"expected": ["a.rs"]}), 44, 0),
        (json!({"expected": ["a.rs"], "count_subagents": true}), 100, 56),
    ] {
        arguments["log"] = "log.jsonl".into();
        let result = fixture.call(READING, arguments);
        assert_eq!(json!([result["lines_read"], result["lines_delegated"]]), json!([lines_read, lines_delegated]));
    }
}

#[test]
fn counts_compacted_reads_by_default_only_for_a_diff() {
    let fixture = create_session(100);
    write_diff(&fixture);
    let log = std::fs::read_to_string(fixture.directory.join("log.jsonl")).unwrap();
    fixture.write("log.jsonl", log + &to_json_lines(&[json!({"type": "system", "subtype": "compact_boundary"})]));
    for (mut arguments, lines_read) in [
        (json!({"expected_diff": "change.diff"}), 10),
        (json!({"expected_diff": "change.diff", "count_compacted": false}), 0),
        (json!({"expected": ["a.rs"]}), 0),
    ] {
        arguments["log"] = "log.jsonl".into();
        assert_eq!(fixture.call(READING, arguments)["lines_read"], lines_read);
    }
}

#[test]
fn lines_written_counts_only_required_lines() {
    let fixture = create_session(0);
    write_diff(&fixture);
    let input = json!({"file_path": fixture.directory.join("a.rs"), "content": generate_code(1, 100)});
    fixture.write(
        "log.jsonl",
        to_json_lines(&build_claude_call(get_directory_path(&fixture), "Write", input, "The file was created.")),
    );
    let result = fixture.call(READING, json!({"expected_diff": "change.diff", "log": "log.jsonl"}));
    assert_contains(&result["summary"], "10 of 10 changed lines, according to the log, 10 written by the agent");
    assert_eq!(result["lines_written"], 10);
}
