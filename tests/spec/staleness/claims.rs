//! The kinds of claim, and the verdict on each.

use serde_json::{Value, json};

use super::{TOOL, check_file, claim_amount};
use crate::support::Fixture;

const TABLE: &str = "item,amount\na,10\nb,20\n";
/// The output of `sha256sum` for [`TABLE`].
const DIGEST: &str = "e16df10b6e55afccc076ae74f4a4fe5dcd894d39af4a98d403471e37efdb6859";

fn get_verdict(table: &str, facts: Value) -> Value {
    check_file("s.csv", table, json!({"recorded_facts": facts}))["verdict"].take()
}

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("s.csv", TABLE);
    fixture
}

#[test]
fn malformed_facts_are_an_error_and_are_never_checked_in_part() {
    for (facts, expected_text) in [
        (json!({"rows": 2, "totals": {"amount": 999}}), "totals"),
        (json!({"rows": 2, "numeric": {"amount": 999}}), "numeric"),
        (json!({"numeric": [{"name": "amount", "total": 30, "mean": 99}]}), "mean"),
        (json!({"numeric": [{"name": "amount", "total": "30,000"}]}), "30,000"),
        (json!({"numeric": [{"name": "amount", "total": null}]}), "null"),
        (json!({"rows": 2.5}), "2.5"),
        (json!({"rows": -2}), "-2"),
        (json!({"sha256": "abc"}), "abc"),
        (json!({"rows": 2, "read_options": {"skip_rows": 1}}), "skip_rows"),
    ] {
        let error = create_fixture().call_expecting_error(TOOL, json!({"source": "s.csv", "recorded_facts": facts}));
        assert!(error.contains(expected_text) && error.contains("For example"), "{error}");
    }
}

#[test]
fn one_unchecked_claim_prevents_current_and_one_divergence_contradicts() {
    let tax = json!([{"name": "tax", "total": 3}]);
    assert_eq!(get_verdict(TABLE, json!({"rows": 2, "numeric": tax})), "uncheckable");
    assert_eq!(get_verdict(TABLE, json!({"rows": 3, "numeric": tax})), "contradicted");
    assert_eq!(get_verdict(TABLE, json!({"numeric": []})), "uncheckable");
    assert_eq!(get_verdict("item,amount\n", json!({"rows": 2})), "contradicted");
}

#[test]
fn small_rates_and_a_cent_among_large_values_both_count() {
    let rates = "item,amount\na,0.0012\nb,0.0031\n";
    assert_eq!(check_file("s.csv", rates, claim_amount(0.0012 + 0.0031))["verdict"], "current");
    assert_eq!(check_file("s.csv", rates, claim_amount(0.0021))["verdict"], "contradicted");
    let large = "amount\n9007199254740992.00\n0.01\n";
    assert_eq!(check_file("s.csv", large, claim_amount(9_007_199_254_740_992_u64))["verdict"], "contradicted");
    // As a JSON number, a client would round it.
    assert_eq!(check_file("s.csv", large, json!({}))["facts"]["numeric"][0]["total"], "9007199254740992.01");
}

#[test]
fn a_tolerance_applies_to_totals_and_never_to_the_row_count() {
    let check_with_tolerance =
        |facts| check_file("s.csv", TABLE, json!({"recorded_facts": facts, "tolerance": 1}))["verdict"].take();
    assert_eq!(check_with_tolerance(claim_amount(31)["recorded_facts"].take()), "current");
    assert_eq!(check_with_tolerance(claim_amount(31.01)["recorded_facts"].take()), "contradicted");
    assert_eq!(check_with_tolerance(json!({"rows": 3})), "contradicted");
}

#[test]
fn an_argument_that_cannot_be_used_is_an_error() {
    for (name, value) in [
        ("tolerance", json!(-1)),
        ("sheet", json!("Data")),
        ("decimal", json!(";")),
        ("encoding", json!("klingon")),
        ("delimiter", json!("ab")),
        ("header_row", json!(9)),
        ("filter", json!(["amount>5"])),
        ("filter", json!(["state=Paid"])),
        ("source_glob", json!(["*.csv"])),
    ] {
        assert!(create_fixture().call_expecting_error(TOOL, json!({"source": "s.csv", name: value})).contains(name));
    }
    let fixture = Fixture::new();
    fixture.write("s.json", r#"[{"amount": 1}]"#);
    for (name, value) in [("delimiter", json!(";")), ("header_row", json!(1))] {
        assert!(
            fixture.call_expecting_error(TOOL, json!({"source": "s.json", name: value})).contains("does not apply")
        );
    }
}

#[test]
fn the_digest_detects_changes_that_keep_the_totals_in_a_file_of_any_type() {
    let facts = check_file("s.csv", TABLE, json!({}))["facts"].take();
    assert_eq!(facts["sha256"], DIGEST);
    assert_eq!(get_verdict("item,amount\na,20\nb,10\n", facts), "contradicted");
    let facts = check_file("a.pdf", "%PDF-1.4 one", json!({}))["facts"].take();
    assert_eq!(facts.as_object().unwrap().keys().collect::<Vec<_>>(), ["sha256"]);
    assert_eq!(
        ["%PDF-1.4 one", "%PDF-1.4 two"].map(|file| get_verdict(file, facts.clone())),
        ["current", "contradicted"]
    );
}

#[test]
fn a_tabular_document_claims_its_rows_and_totals() {
    for (name, document, expected) in [
        ("copy.csv", "Amount;Item\n20,00;b\n10,00;a\n", "current"),
        ("copy.csv", "item,amount\na,10\nb,21\n", "contradicted"),
        ("copy.csv", "item,amount,tax\na,10,1\nb,20,2\n", "uncheckable"),
        ("copy.csv", "item,amount\na,10\nb,twenty\n", "uncheckable"),
        ("copy.csv", "item,amount\na,ten\nb,twenty\n", "uncheckable"),
        ("copy.csv", "item,amount\na,\nb,\n", "contradicted"),
        ("copy.csv", "item\na\nb\n", "current"),
        ("copy.csv", "town,river\nBonn,Rhine\nUlm,Danube\n", "uncheckable"),
        ("note.txt", "As agreed, sales rose.\nCosts, too.\n", "uncheckable"),
        ("copy.csv", "", "uncheckable"),
        ("note.md", TABLE, "uncheckable"),
        ("note.txt", "Dear all,\nsales were good, as hoped, in March.\nYours\n", "uncheckable"),
    ] {
        let fixture = create_fixture();
        fixture.write(name, document);
        assert_eq!(fixture.call(TOOL, json!({"source": "s.csv", "document": name}))["verdict"], expected, "{document}");
    }
}

#[test]
fn a_document_is_not_current_by_its_row_count_if_its_amounts_cannot_be_summed() {
    let get_verdict = |cells: [&[u8]; 2]| {
        let fixture = Fixture::new();
        for (name, cell) in ["d.csv", "s.csv"].into_iter().zip(cells) {
            fixture.write(name, [b"item;size\na;", cell, b"\n"].concat());
        }
        fixture.call(TOOL, json!({"source": "s.csv", "document": "d.csv"}))["verdict"].take()
    };
    let unchecked_pairs: [[&[u8]; 2]; _] = [
        [b"5 lb", b"6 lb"],
        [b"5,00 DR", b"6,00 DR"],
        [b"\xa35", b"\xa36"],
        [b"<5", b"<6"],
        [b"5 USD", b"5 CAD"],
        [b"5%", b"$5"],
    ];
    unchecked_pairs.into_iter().for_each(|cells| assert_eq!(get_verdict(cells), "uncheckable", "{cells:?}"));
    let current_pairs: [[&[u8]; 2]; _] = [
        [b"14C"; 2],
        [b"3M"; 2],
        [b"1st"; 2],
        [b"1 Jan"; 2],
        [b"9 Mill Lane"; 2],
        [b"2024-05-01"; 2],
        [b"INV-5"; 2],
        [b"$5", b"5"],
        ["5 €".as_bytes(), b"EUR 5"],
    ];
    current_pairs.into_iter().for_each(|cells| assert_eq!(get_verdict(cells), "current", "{cells:?}"));
}

#[test]
fn the_decimal_argument_applies_to_a_document_only_if_it_is_ambiguous() {
    for document in ["item;amount\na;1.234\n", "item,amount\na,1234.00\n"] {
        let fixture = Fixture::new();
        fixture.write("s.csv", "item;amount\nb;1.234\n");
        fixture.write("d.csv", document);
        assert_eq!(
            fixture.call(TOOL, json!({"source": "s.csv", "document": "d.csv", "decimal": ","}))["verdict"],
            "current"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_document_that_is_its_own_source_is_uncheckable() {
    let fixture = create_fixture();
    std::os::unix::fs::symlink("s.csv", fixture.directory.join("soft.csv")).unwrap();
    std::fs::hard_link(fixture.directory.join("s.csv"), fixture.directory.join("hard.csv")).unwrap();
    for document in ["s.csv", "./s.csv", "soft.csv", "hard.csv"] {
        let result = fixture.call(TOOL, json!({"source": "s.csv", "document": document}));
        assert!(result["verdict"] == "uncheckable" && result["sentence"].to_string().contains("its own source"));
    }
}
