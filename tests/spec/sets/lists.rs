//! The set tool with lists, ranges and match rules.

use super::*;

#[test]
fn keys_may_be_integers_of_any_size_and_lists_may_come_as_text() {
    let (fixture, large) = (Fixture::new(), serde_json::from_str::<Value>("9007199254740993000000").unwrap());
    assert_coverage(
        &fixture.call(SETS, json!({"expected": [101, 102, large], "found": ["101", large]})),
        2,
        3,
        &["102"],
    );
    assert_coverage(&fixture.call(SETS, json!({"expected": r#"["a", 7]"#, "found": "[7]"})), 1, 2, &["a"]);
    assert_coverage(
        &fixture.call(SETS, json!({"expected": ["a"], "found": "[]", "expected_glob": [], "scope": null})),
        0,
        1,
        &["a"],
    );
}

#[test]
fn an_empty_expected_set_is_never_complete() {
    let fixture = create_fixture(&["a.md"]);
    fixture.write("header.csv", "id,amount\n");
    fixture.write("empty.txt", "");
    for mut arguments in [
        json!({"expected": []}),
        json!({"expected": [" ", ""]}),
        json!({"expected_glob": "*.rs"}),
        json!({"expected_file": "empty.txt"}),
        json!({"expected_file": "header.csv", "expected_column": "id"}),
    ] {
        arguments["found"] = json!(["a.md"]);
        assert_undetermined(&fixture.call(SETS, arguments), "empty");
    }
}

#[test]
fn keys_are_compared_as_paths_only_with_match_path() {
    let fixture = Fixture::new();
    let mut arguments = json!({"expected": ["src/a.rs", "src/b.rs", "c"], "found": ["./src/a.rs", r"src\b.rs", fixture.directory.join("c")]});
    let exact = fixture.call(SETS, arguments.clone());
    assert_coverage(&exact, 0, 3, &["src/a.rs", "src/b.rs", "c"]);
    assert_eq!(
        exact["near_misses"][0],
        json!({"expected": "src/a.rs", "found": "./src/a.rs", "differs_by": "path spelling"})
    );
    arguments["match"] = "path".into();
    assert_coverage(&fixture.call(SETS, arguments), 3, 3, &[]);
}

#[test]
fn a_large_result_fits_a_context_window_and_paging_reaches_every_key() {
    let fixture = Fixture::new();
    let expected_keys: Vec<_> = (0..400).map(|number| format!("{}/{number}", "deep/".repeat(60))).collect();
    let found: Vec<_> = expected_keys.iter().map(|key| key.to_uppercase()).collect();
    let first =
        fixture.call(SETS, json!({"expected": expected_keys, "found": found, "derivation": "why ".repeat(5_000)}));
    assert!(first.to_string().len() < 8_000 && !get_keys(&first["missing"]).is_empty());
    assert_eq!([&first["missing_count"], &first["unexpected_count"], &first["near_misses_count"]], [400; 3]);
    let pages = [0, 150, 300, 450].map(|offset| {
        fixture.call(SETS, json!({"expected": expected_keys, "found": [], "offset": offset, "limit": 150}))
    });
    assert_eq!(pages.iter().flat_map(|page| get_keys(&page["missing"])).collect::<Vec<_>>(), expected_keys);
}

#[test]
fn a_range_names_its_step_and_may_exceed_memory() {
    let fixture = Fixture::new();
    let months = fixture.call(SETS, json!({"expected_range": "202311..202402", "found": [202311, 202402, 202313]}));
    assert_coverage(&months, 2, 4, &["202312", "202401"]);
    assert_eq!(months["derivation"], "expected from the range 202311..202402, by month");
    let last_page = json!({"expected_range": "1..1000000000000", "found": [2], "offset": 999_999_999_998_u64});
    assert_coverage(&fixture.call(SETS, last_page), 1, 1_000_000_000_000, &["1000000000000"]);
}

#[test]
fn no_argument_is_ignored() {
    let fixture = create_fixture(&["a.txt"]);
    for (arguments, message) in [
        (json!({"derivaton": "x"}), "`derivaton`. The nearest is derivation: "),
        (json!({"expectedGlob": "x"}), "The nearest is expected_glob: "),
        (json!({"range": "1..2"}), "The nearest is expected_range: "),
        (json!({"found_keys": []}), "The nearest is found: "),
        (json!({"threshold": 1}), "`threshold`. This tool takes: expected, expected_glob, "),
        (json!({"expected_range": "1..2"}), "`expected` and `expected_range` cannot be used together"),
        (json!({"found_file": "a.txt"}), "`found` and `found_file` cannot be used together"),
        (json!({"expected_filter": "a=b"}), "`expected_filter` needs expected_file: "),
        (json!({"where": "status = 'paid'"}), "To select rows, use expected_filter: "),
        (json!({"found_column": "id"}), "`found_column` needs found_file: "),
        (json!({"found": null}), "`found` or `found_glob` or `found_file` is required"),
        (json!({"found": "a, b"}), "`found` must be a list"),
        (json!({"found": [1.5]}), "not 1.5"),
        (json!({"match": "fuzzy"}), r#"one of "exact", "path""#),
        (json!({"folder": "absent"}), "does not exist"),
        (json!({"expected": null, "expected_range": "9..1"}), "ends before it starts. For example: expected_range: "),
    ] {
        let mut call = json!({"expected": ["a"], "found": ["a"]});
        call.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
        assert_contains(fixture.call_expecting_error(SETS, call), message);
    }
}

#[test]
fn an_empty_file_contains_no_key() {
    let fixture = create_fixture(&["receipts/INV-1_acme.pdf", "receipts/scan INV-123.pdf"]);
    fixture.write("receipts/INV-14.pdf", "");
    let expected = ["INV-1", "INV-12", "INV-14", "INV-123"];
    let result = fixture.call(SETS, json!({"expected": expected, "found_glob": "receipts/*", "match": "contains"}));
    assert_coverage(&result, 2, 4, &["INV-12", "INV-14"]);
    assert_contains(&result["summary"], "skipped 1 empty file: receipts/INV-14.pdf");
}

#[test]
fn sides_of_different_forms_name_the_argument_or_tool_to_use() {
    let fixture = Fixture::new();
    let get_summary = |expected: &str, found: &str| {
        fixture.call(SETS, json!({"expected": [expected], "found": [found]}))["summary"].clone()
    };
    for (expected, found, advice) in [
        ("INV-1", "receipts/INV-1_acme.pdf", r#"add match: \"contains\""#),
        ("receipts/INV-1_acme.pdf", "INV-1", "swap the sides"),
        ("src/a.rs", "./src/a.rs", r#"add match: \"path\""#),
        ("2024-03-01", "2024-03-01T08:15:00Z", "use check_table_coverage_tool"),
        ("2024-03-01", "03/01/2024", "use check_table_coverage_tool"),
        ("INV-1", "Acme Ltd", "`found_column`"),
    ] {
        assert_contains(get_summary(expected, found), advice);
    }
    assert_eq!(get_summary("INV-1", "INV-2"), "0 of 1 items — not in the found set: INV-1");
}

#[test]
#[cfg(target_os = "linux")]
fn two_files_with_similar_names_are_two_keys() {
    for names in [["a.txt", "a.txt "], ["\u{e9}.txt", "e\u{301}.txt"], ["a/b.txt", r"a\b.txt"]] {
        let fixture = create_fixture(&names);
        for (found, missing) in [(names[0], names[1]), (names[1], names[0])] {
            assert_coverage(&fixture.call(SETS, json!({"expected_glob": "**", "found": [found]})), 1, 2, &[missing]);
            let listed = json!({"expected": names, "found": [found], "match": "path"});
            assert_coverage(&fixture.call(SETS, listed), 1, 2, &[missing]);
        }
        fixture.write("list.txt", names.join("\n"));
        let from_file = json!({"expected_file": "list.txt", "found": [names[1]], "match": "path"});
        assert_coverage(&fixture.call(SETS, from_file), 1, 2, &[names[0]]);
        let chunks = json!({"expected_glob": ["**", "!list.txt"], "retrieved_chunks": [{"source": names[1]}]});
        assert_coverage(&fixture.call(RETRIEVAL, chunks), 1, 2, &[names[0]]);
        assert_eq!(fixture.call(SETS, json!({"expected": ["list.txt"], "found_glob": "**"}))["unexpected_count"], 2);
    }
}
