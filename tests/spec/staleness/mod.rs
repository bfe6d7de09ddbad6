//! `check_staleness_tool`: totals are exact, and `current` means that every claim was checked.
//! The rules of table structure are specified in `crates/formats/tests/structure`.

mod claims;
mod command;
mod containers;
mod facts;
mod limits;
mod properties;
mod sheets;
mod sources;
mod unchecked;

use serde_json::{Value, json};

use crate::support::{Fixture, transcript};

const TOOL: &str = "check_staleness_tool";

/// Calls the tool on a file with these contents.
#[track_caller]
fn check_file(name: &str, contents: impl AsRef<[u8]>, mut arguments: Value) -> Value {
    let fixture = Fixture::new();
    fixture.write(name, contents);
    arguments["source"] = name.into();
    fixture.call(TOOL, arguments)
}

/// Returns arguments that claim a total of the column `amount`.
fn claim_amount(total: impl Into<Value>) -> Value {
    json!({"recorded_facts": {"numeric": [{"name": "amount", "total": total.into()}]}})
}

/// Asserts that the file has two rows, whose `amount` totals 1194.50 and not a cent more.
#[track_caller]
fn assert_standard_totals(name: &str, contents: impl AsRef<[u8]>) {
    let numeric = [1194.5, 1194.51].map(|total| json!({"name": "amount", "total": total}));
    let result = check_file(name, &contents, json!({"recorded_facts": {"rows": 2, "numeric": numeric}}));
    let divergence = json!({"measure": "amount total", "claimed": 1194.51, "current": 1194.5, "delta": -0.01});
    assert_eq!(
        (&result["matched"], &result["divergences"]),
        (&json!(["rows", "amount total"]), &json!([divergence])),
        "{name}: {result}"
    );
}

/// Asserts that a claim that `amount` totals 30 is unchecked, for a reason that contains `expected_reason`.
#[track_caller]
fn assert_unchecked(name: &str, contents: impl AsRef<[u8]>, expected_reason: &str) {
    let result = check_file(name, &contents, claim_amount(30));
    assert!(
        result["verdict"] == "uncheckable" && result["unchecked"][0]["why"].as_str().unwrap().contains(expected_reason),
        "{:.200}: {result}",
        String::from_utf8_lossy(contents.as_ref()).escape_debug().to_string()
    );
}

#[test]
fn results_match_the_golden_transcript() {
    let fixture = Fixture::new();
    fixture.write(
        "sales.csv",
        "Sales, March\n\nitem;quantity;amount\na;3;1.234,50 €\nb;1;(40,00 €)\nTotal;4;1.194,50 €\n",
    );
    fixture.write("summary.csv", "item,amount\na,1234.50\nb,-39\n");
    fixture.write("rough.csv", "item,amount,weight\na,10,1\nb,about 20,2\n");
    fixture.write("doubtful.csv", "item;amount\na;1.234\n");
    fixture.write("note.md", "Sales were good.\n");
    fixture.write("2024/01.csv", "status,amount\nPaid,10.50\nVoid,100.00\n");
    fixture.write("2024/02.csv", "amount,status\n20.25,Paid\nNA,Paid\n");
    transcript::replay_transcript("stale", &mut fixture.start_server(), &[]);
}
