//! Stored facts: both formats load, and they carry what a later check needs.

use assurance::tools::find_tool;
use serde_json::{Value, json};

use super::{TOOL, check_file};
use crate::support::schema::find_schema_violation;

fn record_facts(contents: impl AsRef<[u8]>, arguments: Value) -> Value {
    check_file("s.csv", contents, arguments)["facts"].take()
}

fn remove_sha256(mut facts: Value) -> Value {
    facts.as_object_mut().unwrap().remove("sha256").unwrap();
    facts
}

fn get_verdict(contents: impl AsRef<[u8]>, facts: &Value) -> Value {
    check_file("s.csv", contents, json!({"recorded_facts": facts}))["verdict"].take()
}

#[test]
fn facts_of_format_1_still_load_and_verify() {
    // The output of `assurance stale --record` in version 0.1.0. Add entries, and never change one.
    for (contents, stored, claim_count) in [
        (
            "Sales, March\nitem;quantity;amount\ndesk;3;1.234,50 €\nrefund;1;(40,00 €)\nTotal;4;1.194,50 €\n",
            r#"{"rows":2,"numeric":[{"name":"quantity","total":4},{"name":"amount","total":1194.5}],"sha256":"f516b77eff747d1acf16d817f59cc0bad6dacf7c090e795d7c99dc17618db1d6"}"#,
            4,
        ),
        (
            "amount,rate\n9007199254740992.00,0.0012\n0.01,0.0031\n",
            r#"{"rows":2,"numeric":[{"name":"amount","total":"9007199254740992.01"},{"name":"rate","total":0.0043}],"sha256":"3e9a60ddf9e2151e1d8b0dea6d8cc2d5c948a8bdc678ec52a2299e4871f726ac"}"#,
            4,
        ),
        (
            "a,10\nb,20\n",
            r#"{"rows":2,"numeric":[{"name":"column 2","total":30}],"sha256":"d756f0d0363c300c933f63623ecfddf0a5e547feec0a5ed5a269b5170986b5e5"}"#,
            3,
        ),
        ("%PDF-1.4 one", r#"{"sha256":"64c6194b93b036820d781edd6122ec655c67a32859520173b3c92c8d0bbeb0c0"}"#, 1),
    ] {
        let facts: Value = serde_json::from_str(stored).unwrap();
        let result = check_file("s.csv", contents, json!({"recorded_facts": facts}));
        assert_eq!(
            (&result["verdict"], &result["matched_count"]),
            (&json!("current"), &json!(claim_count)),
            "{stored}"
        );
        assert_eq!(get_verdict(contents.replace(['0', 'n'], "7"), &facts), "contradicted", "{stored}");
    }
}

#[test]
fn figures_that_differ_in_an_unchanged_file_are_uncheckable() {
    // Version 0.1.0 counted the subtotal as data.
    let facts = json!({"rows":3,"numeric":[{"name":"amount","total":60}],"sha256":"75d6081eadf2907bd8e2e061b4a036d224006ff9188890ab4f256be1a77d5844"});
    let result =
        check_file("s.csv", "region,amount\nNorth,10\nNorth,20\nNorth Total,30\n", json!({"recorded_facts": facts}));
    assert_eq!((&result["verdict"], &result["unchecked_count"]), (&json!("uncheckable"), &json!(2)));
    assert!(result["sentence"].to_string().contains("record the facts again"), "{result}");
}

#[test]
fn facts_that_a_client_has_reformatted_still_load() {
    for stored in [
        r#"{"rows":"2","numeric":[{"name":"amount","total":"30"}]}"#,
        r#"{"rows":2.0,"numeric":[{"name":"amount","total":3.0e1,"unit":null}],"sha256":null,"read_options":null}"#,
    ] {
        assert_eq!(get_verdict("item,amount\na,10\nb,20\n", &serde_json::from_str(stored).unwrap()), "current");
    }
}

#[test]
fn recorded_read_options_and_filters_are_applied_again() {
    let contents = b"Printed~today\nstatus~D\xe9bit\nPaid~1.000\nVoid~5\n";
    let options =
        json!({"filter": ["status!=Void"], "decimal": ",", "encoding": "latin1", "delimiter": "~", "header_row": 2});
    let facts = remove_sha256(record_facts(contents, options.clone()));
    assert_eq!(facts, json!({"rows": 1, "numeric": [{"name": "Débit", "total": 1000}], "read_options": options}));
    assert_eq!(get_verdict(contents, &facts), "current");
    let overridden = check_file("s.csv", contents, json!({"recorded_facts": facts, "filter": ["status=Void"]}));
    assert_eq!(overridden["divergences"][0]["current"], 5);
}

#[test]
fn a_column_of_amounts_without_a_total_prevents_current_unless_the_digest_covers_it() {
    let contents = "item,amount\na,10 CR\nb,20 DR\n";
    let facts = record_facts(contents, json!({}));
    assert_eq!(facts["not_totalled"], json!(["amount"]));
    assert_eq!(get_verdict(contents, &facts), "current");
    assert_eq!(get_verdict(contents, &remove_sha256(facts)), "uncheckable");
}

#[test]
fn a_change_of_currency_is_not_current() {
    let facts = remove_sha256(record_facts("item,amount\na,€10\n", json!({})));
    assert_eq!(facts["numeric"], json!([{"name": "amount", "total": 10, "unit": "EUR"}]));
    for (cell, expected) in [("10 EUR", "current"), ("10", "current"), ("£10", "uncheckable")] {
        assert_eq!(get_verdict(format!("item,amount\na,{cell}\n"), &facts), expected, "{cell}");
    }
}

#[test]
fn a_recorded_total_detects_a_change_below_a_cent() {
    let facts = remove_sha256(record_facts("coin,amount\na,12.50000000\n", json!({})));
    assert_eq!(get_verdict("coin,amount\na,12.5\n", &facts), "current");
    assert_eq!(get_verdict("coin,amount\na,12.50000001\n", &facts), "contradicted");
}

#[test]
fn a_validating_client_can_send_facts_back_unchanged() {
    let contents = "status,amount,rate,weight\nPaid,$9007199254740992.01,0.125,5 kg\n";
    let facts = record_facts(contents, json!({"filter": ["status=Paid"]}));
    assert!(facts["numeric"][0]["total"].is_string() && facts["numeric"][1]["total"].is_number(), "{facts}");
    let schema = Value::Object((find_tool(TOOL).unwrap().build_input_schema)());
    assert_eq!(find_schema_violation(&json!({"source": "s.csv", "recorded_facts": facts}), &schema), None);
    assert_eq!(get_verdict(contents, &facts), "current");
}

#[test]
fn facts_of_a_wide_table_are_returned_only_without_claims() {
    let names: Vec<_> = (0..2_000).map(|index| format!("sensor {index}")).collect();
    let contents = format!("{}\n{}\n", names.join(","), ["1.5"; 2_000].join(","));
    let facts = record_facts(&contents, json!({}));
    assert_eq!(facts["numeric"].as_array().unwrap().len(), 2_000);
    let result = check_file("s.csv", &contents, json!({"recorded_facts": facts}));
    assert_eq!((&result["verdict"], &result["matched_count"]), (&json!("current"), &json!(2_002)));
    assert!(result.to_string().len() < 8_000 && result["sentence"].to_string().contains("call without claims"));
}
