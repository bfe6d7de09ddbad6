//! Keys from files.

use super::*;
use crate::builders::{compress_gzip, encode_utf16};

fn compare_file(name: &str, contents: &[u8], column: Option<&str>) -> Result<Value, String> {
    let fixture = Fixture::new();
    fixture.write(name, contents);
    fixture.try_call(SETS, json!({"expected_file": name, "expected_column": column, "found": ["007", "009"]}))
}

#[test]
fn a_list_gives_the_same_keys_however_it_was_saved() {
    for (name, contents) in [
        ("a.txt", "\u{feff}007\r\n\r\n008 \r\n009".into()),
        ("a.txt", encode_utf16("007\r\n008\r\n009\r\n", u16::to_le_bytes)),
        ("a.csv", "007\r008\r009\r".into()),
        ("a.json", "\u{feff}[\"007\", \"008\", \"009\"]".into()),
        ("a.jsonl", "{\"id\": \"007\"}\n{\"id\": \"008\"}\n\n{\"id\": \"009\"}\n".into()),
    ] {
        assert_coverage(&compare_file(name, &contents, None).unwrap(), 2, 3, &["008"]);
    }
}

#[test]
fn a_column_gives_the_same_keys_however_its_table_was_saved() {
    let table = "order_id,amount\n007,1\n008,2\n009,3\n";
    for (name, contents) in [
        ("a.csv", table.into()),
        ("a.csv", format!("{table}Total,6\nSource: the ledger\n").into()),
        ("a.csv", format!("{table}Total for 2024,6\n").into()),
        ("a.csv", format!("{table}\nPrinted on 2 May\n(3 rows)\n").into()),
        ("a.csv", table.replace("009", "order_id,amount\n009").into()),
        ("a.csv", table.replace("007", "=\"007\"").replace("009", r#""=""009""""#).into()),
        ("a.csv.gz", compress_gzip(table)),
        ("a.txt", encode_utf16(&table.replace(',', "\t"), u16::to_le_bytes)),
        ("a.csv", "[Orders of May]\n\nNote;Order_ID\n\"two\nlines\";\"007\"\n;\nb; 008\nc;009\n".into()),
        ("a.csv", "order_id\n007\n008\n009\n".into()),
        ("a.json", r#"{"rows": [{"id": 1, "order_id": "007"}, {"order_id": "008"}, {"order_id": "009"}]}"#.into()),
    ] {
        assert_coverage(&compare_file(name, &contents, Some("order_id")).unwrap(), 2, 3, &["008"]);
    }
}

#[test]
fn a_file_with_uncertain_keys_is_refused_with_the_cause() {
    for (name, contents, column, cause) in [
        ("a.csv", &b"id,amount\n007,1\n"[..], None, "`expected_column` is required"),
        ("a.csv", b"id\n007\n009\n", None, "looks like a table"),
        ("a.csv", b"id,amount\n007,1\n", Some("order"), "amount"),
        ("a.csv", b"id,note\n007,\"open\n008,b\n009,c\n", Some("id"), "quote"),
        ("a.csv", b"id,amount\ncaf\xe9,1\n", Some("id"), "encoding: "),
        ("a.txt", b"007\ncaf\xe9\n", None, "not UTF-8"),
        ("a.jsonl", b"{\"id\": \"007\"}\n{\"id\": \"00", None, "truncated"),
        ("a.csv", b"name,id\nAnn,007\nBe", Some("id"), "truncated"),
        ("a.csv", b"name,id\nAnn,007\nBea;008\n", Some("id"), "1 cell in row 3"),
        ("a.txt", b"<!DOCTYPE html>\n<title>Log in</title>\n", None, "web page"),
        (".env", b"KEY=secret\n", None, "is hidden"),
    ] {
        let error = compare_file(name, contents, column).unwrap_err();
        assert_contains(&error, cause);
        assert!(error.contains(name) && !error.contains("secret"), "{error}");
    }
}

#[test]
fn a_last_key_stays_unless_its_row_sums_the_rest() {
    for (table, last) in [("id,n\n007,1\n009,2\nTotal,4\n", "Total"), ("id\n007\n009\nAnn van Dyke\n", "Ann van Dyke")]
    {
        assert_coverage(&compare_file("a.csv", table.as_bytes(), Some("id")).unwrap(), 2, 3, &[last]);
    }
}

#[test]
fn a_line_under_the_table_is_a_key_unless_it_is_certainly_a_note() {
    for footer in ["(2 rows)\n", "Total,3\nChecked by audit\n"] {
        let result = compare_file("a.csv", format!("id,n\n007,1\n009,2\n{footer}").as_bytes(), Some("id")).unwrap();
        assert_coverage(&result, 2, 2, &[]);
        assert_contains(&result["summary"], "1 note (row");
    }
    let result = compare_file("a.csv", b"id,n\n007,1\n009,2\nKey rotation\n\nFire drill,\n", Some("id")).unwrap();
    assert_coverage(&result, 2, 4, &["Key rotation", "Fire drill"]);
}

#[test]
fn comment_lines_are_counted() {
    assert_contains(&compare_file("a.txt", b"# Terms\n007\n", None).unwrap()["summary"], r##"skipped 1 comment line"##);
}

#[test]
fn a_column_does_not_cover_itself_but_may_cover_another() {
    let fixture = Fixture::new();
    fixture.write("a.csv", "id,parent\n1,2\n2,3\n");
    let compare = |column: &str| {
        fixture.call(SETS, json!({"expected_file": "a.csv", "expected_column": "parent", "found_file": "./a.csv", "found_column": column}))
    };
    assert_undetermined(&compare("parent"), "proves nothing");
    assert_undetermined(&compare("Parent"), "proves nothing");
    assert_coverage(&compare("id"), 1, 2, &["3"]);
    assert_eq!(compare("id")["derivation"], "expected from column parent of a.csv; found from column id of ./a.csv");
}

#[test]
fn rows_with_no_key_are_counted_in_the_summary() {
    let fixture = Fixture::new();
    fixture.write("orders.csv", "id,amount\nA1,1\n,2\n\n ,5\nA2,4\n");
    let result = fixture.call(SETS, json!({"expected_file": "orders.csv", "expected_column": "id", "found": ["A1"]}));
    assert_coverage(&result, 1, 2, &["A2"]);
    assert!(result["summary"].as_str().unwrap().contains("orders.csv: 2 rows with no key"), "{result}");
}

#[test]
fn invalid_utf8_after_a_byte_order_mark_is_refused() {
    let fixture = Fixture::new();
    fixture.write("all.txt", b"\xef\xbb\xbfM\xfcller\nM\xf6ller\n");
    fixture.write("done.txt", b"\xef\xbb\xbfM\xfcller\n");
    assert_contains(
        fixture.call_expecting_error(SETS, json!({"expected_file": "all.txt", "found_file": "done.txt"})),
        "is not UTF-8",
    );
}

#[test]
fn json_gives_its_keys_in_any_usual_shape() {
    for (name, text, column) in [
        ("a.txt", r#" ["007", 12345678901234567890123, "009"]"#, None),
        ("a.json", r#"{"count": 3, "keys": ["007", "12345678901234567890123", "009"]}"#, None),
        ("a.json", r#"[{"name": "x", "id": "007"}, {"id": 12345678901234567890123}, {"id": "009"}]"#, None),
        (
            "a.json",
            r#"{"id": "page", "data": [{"id": "007"}, {"id": "009"}, {"id": 12345678901234567890123}], "errors": []}"#,
            None,
        ),
        (
            "a.jsonl",
            r#"{"case": {"n": "007"}} {"case": {"n": "009"}} {"case": {"n": 12345678901234567890123}}"#,
            Some("case.n"),
        ),
    ] {
        assert_coverage(&compare_file(name, text.as_bytes(), column).unwrap(), 2, 3, &["12345678901234567890123"]);
    }
    for name in ["a.ndjson", "a.txt"] {
        assert_coverage(&compare_file(name, br#"{"id": "007", "n": 1}"#, None).unwrap(), 1, 1, &[]);
    }
    assert_coverage(&compare_file("a.ndjson", br#"{"id": "007", "tags": ["b"]}"#, None).unwrap(), 1, 1, &[]);
    assert_coverage(&compare_file("a.txt", b"[slug].tsx\n007\n", None).unwrap(), 1, 2, &["[slug].tsx"]);
}

#[test]
fn json_with_one_uncertain_key_gives_none() {
    for (text, cause) in [
        (r#"[{"id": 1}, {"ref": 2, "to": 3}]"#, "record 2"),
        (r#"[{"ref": 2, "to": 3}]"#, "the fields ref, to"),
        (r#"{"id": "page", "data": ["007"], "more": ["008"]}"#, "data, more"),
        (r#"{"done": [{"id": "007"}], "open": [{"id": "008"}]}"#, "`expected_sheet` is required"),
        (r#"{"name": "007", "cases": {"a": 1}}"#, "holds no list"),
        ("[1, 2.5]", "record 2"),
        ("[1, 2", "truncated"),
        (r#"["007",]"#, "corrupt"),
        ("// exported\n[1]", "not a table"),
    ] {
        assert_contains(compare_file("a.json", text.as_bytes(), None).unwrap_err(), cause);
    }
}

#[test]
fn filters_select_the_rows_of_each_side_and_duplicates_are_listed() {
    let fixture = Fixture::new();
    fixture.write("all.csv", "id,status\nA1,paid\nA2,void\nA3,paid\nA3,paid\n");
    fixture.write("done.jsonl", "{\"id\": \"A1\", \"ok\": true}\n{\"id\": \"A3\", \"ok\": false}\n");
    let result = fixture.call(
        SETS,
        json!({"expected_file": "all.csv", "expected_column": "id", "expected_filter": "status!=void", "found_file": "done.jsonl", "found_filter": "ok=true"}),
    );
    assert_coverage(&result, 1, 2, &["A3"]);
    assert_eq!(result["duplicates"], json!([{"key": "A3", "count": 2}]));
    assert_contains(&result["derivation"], "all.csv where status!=void");
}

#[test]
fn two_filters_make_one_column_two_sources() {
    let fixture = Fixture::new();
    fixture.write("events.csv", "id,event\n1,start\n2,start\n1,end\n");
    let arguments = json!({
        "expected_file": "events.csv", "expected_column": "id", "expected_filter": "event=start",
        "found_file": "events.csv", "found_column": "id", "found_filter": "event=end",
    });
    assert_coverage(&fixture.call(SETS, arguments), 1, 2, &["2"]);
}

#[test]
fn read_options_apply_to_key_files_and_are_rejected_without_one() {
    let fixture = Fixture::new();
    fixture.write("a.csv", b"x~y\nname~n\nM\xfcller~1\nM\xf6ller~2\n");
    fixture.write("a.txt", b"M\xfcller\n");
    let arguments = json!({
        "expected_file": "a.csv", "expected_column": "name", "found_file": "a.txt",
        "encoding": "windows-1252", "delimiter": "~", "header_row": 2,
    });
    assert_coverage(&fixture.call(SETS, arguments), 1, 2, &["Möller"]);
    for (parameter, value) in [("encoding", "latin1"), ("delimiter", ";"), ("found_filter", "a=b")] {
        let error = fixture.call_expecting_error(SETS, json!({"expected": ["a"], "found": [], parameter: value}));
        assert_contains(error, &format!("`{parameter}` needs"));
    }
}
