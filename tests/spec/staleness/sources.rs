//! `source_glob` and `filter`.

use serde_json::{Value, json};

use super::{TOOL, claim_amount};
use crate::support::Fixture;

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("sales/01.csv", "status,amount\nPaid,$10.00\nVoid,$100.00\nTotal,$110.00\n");
    fixture.write("sales/02.csv", "Amount;Status\n20,00;PAID\n");
    fixture.write("sales/03.csv", "status,amount\n");
    fixture
}

fn check_sales(fixture: &Fixture, globs: &[&str]) -> Value {
    let mut arguments = claim_amount(30);
    (arguments["source_glob"], arguments["filter"]) = (json!(globs), json!(["status!=void"]));
    fixture.call(TOOL, arguments)
}

#[test]
fn globs_are_read_as_one_table_with_columns_matched_by_name() {
    let result = check_sales(&create_fixture(), &["sales/*.csv", "sales/01.csv"]);
    assert_eq!((&result["verdict"], &result["facts"]["rows"]), (&json!("current"), &json!(2)));
    assert_eq!((&result["read_as"]["files_count"], &result["read_as"]["filtered_rows"]), (&json!(3), &json!(1)));
    assert_eq!(
        result["read_as"]["left_out"],
        json!([{"file": "sales/01.csv", "row": 4, "why": "total of the rows above"}])
    );
}

#[test]
fn a_file_that_cannot_be_added_prevents_current() {
    for (contents, expected_reason) in [
        ("<html><body>Sign in</body></html>", "web page"),
        ("", "is empty"),
        ("status,value\nPaid,0\n", r#"sales/04.csv has no column "amount""#),
        ("state,amount\nPaid,0\n", r#"sales/04.csv has no column "status""#),
        ("status,amount\nPaid,€0\n", "in EUR, and an earlier file in $"),
        ("status,amount\nPaid,tbd\n", "not a number"),
    ] {
        let fixture = create_fixture();
        fixture.write("sales/04.csv", contents);
        let result = check_sales(&fixture, &["sales/*.csv"]);
        assert!(
            result["verdict"] == "uncheckable"
                && result["unchecked"][0]["why"].as_str().unwrap().contains(expected_reason),
            "{result}"
        );
    }
}

#[test]
fn a_glob_that_matches_nothing_prevents_current() {
    let result = check_sales(&create_fixture(), &["sales/*.csv", "refunds/*.csv"]);
    assert_eq!(result["unchecked"][0]["why"], "no file matches refunds/*.csv");
}

#[test]
fn the_digest_of_globs_detects_an_added_file() {
    let fixture = create_fixture();
    let mut arguments = json!({"source_glob": ["sales/*.csv"]});
    arguments["recorded_facts"] = fixture.call(TOOL, arguments.clone())["facts"].take();
    assert_eq!(fixture.call(TOOL, arguments.clone())["verdict"], "current");
    fixture.write("sales/04.csv", "status,amount\n");
    assert_eq!(fixture.call(TOOL, arguments)["divergences"][0]["measure"], "sha256");
}

#[test]
fn a_filter_that_rejects_every_row_is_reported() {
    let result = create_fixture().call(TOOL, json!({"source": "sales/01.csv", "filter": ["status=Payed"]}));
    assert!(result["facts"]["rows"] == 0 && result["sentence"].to_string().contains("no row satisfies"), "{result}");
}

#[test]
fn a_glob_or_a_directory_as_source_is_an_error_that_names_source_glob() {
    let fixture = create_fixture();
    for source in ["sales", "sales/", "sales/*.csv", "**/?.csv", "sales/{01,02}.csv"] {
        let error = fixture.call_expecting_error(TOOL, json!({"source": source}));
        assert!(error.contains("source_glob"), "{error}");
    }
    assert_eq!(fixture.call(TOOL, json!({"source": "sales/01 [1].csv"}))["verdict"], "source_gone");
}
