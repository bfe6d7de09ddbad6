//! `assurance stale`.

use crate::support::Fixture;

#[test]
fn the_exit_code_distinguishes_current_from_other_verdicts_and_from_invalid_input() {
    let fixture = Fixture::new();
    fixture.write("s.csv", "item,amount\na,10\n");
    for (source, facts, expected_code) in [
        ("s.csv", r#"{"rows":1}"#, 0),
        ("s.csv", r#"{"rows":2}"#, 1),
        ("s.csv", "{}", 1),
        ("gone.csv", r#"{"rows":1}"#, 1),
        ("s.csv", r#"{"lines":1}"#, 2),
    ] {
        assert_eq!(fixture.run(&["stale", source, "--recorded-facts", facts]).code, expected_code, "{source} {facts}");
    }
    assert_eq!(fixture.run(&["stale", "gone.csv", "--record"]).code, 2);
}

#[test]
fn recording_reports_missing_totals_and_warnings_on_standard_error() {
    let record = |contents| Fixture::new().run_with_input(&["stale", "-", "--record"], contents);
    let output = record("item,amount\na,10\nb,\u{1b}[2J\n");
    assert_eq!((output.code, output.parse_json()["numeric"].as_array().map(Vec::len)), (0, Some(0)));
    assert!(output.stderr.contains("no total for amount") && !output.stderr.contains('\u{1b}'), "{output:?}");
    let output = record("item,amount\na,10\nb,25\nTotal,36\n");
    assert!(output.stderr.contains("row 4 is labelled as a total"), "{output:?}");
}

#[test]
fn a_glob_that_the_shell_expanded_is_an_error_that_names_source_glob() {
    let output = Fixture::new().run(&["stale", "a.csv", "b.csv"]);
    assert!(output.code == 2 && output.stderr.contains("--source-glob"), "{output:?}");
}

#[test]
fn the_source_and_its_facts_cannot_both_be_standard_input() {
    let output = Fixture::new().run_with_input(&["stale", "-", "--recorded-facts", "-"], r#"{"rows": 1}"#);
    assert!(output.code == 2 && output.stderr.contains("cannot both read standard input"), "{output:?}");
}
