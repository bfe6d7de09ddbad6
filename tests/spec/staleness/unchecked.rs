//! Each file here would match a total of 30 if its fault were ignored.

use serde_json::json;

use super::{assert_unchecked, check_file, claim_amount};
use crate::builders::{build_rows, build_xlsx, compress_gzip};

#[track_caller]
fn assert_all_unchecked(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(contents, expected_reason)| assert_unchecked("s.csv", contents, expected_reason));
}

#[test]
fn a_missing_or_repeated_column_is_named() {
    assert_all_unchecked(&[
        ("item,value\na,10\nb,20\n", r#"no column "amount" (it has item, value)"#),
        ("item,amount (net)\na,10\nb,20\n", "no column"),
        ("amount,Amount \n10,1\n20,2\n", r#"more than one column named "amount": name one, as in "amount (1)""#),
    ]);
}

#[test]
fn a_cell_that_is_not_a_number_is_named_with_its_row() {
    assert_all_unchecked(&[
        ("item,amount\na,10\nb,20\nc,about 5\n", r#"row 4 holds "about 5""#),
        ("item,amount\nc,pending\na,10\nb,20\n", r#"row 2 holds "pending""#),
        ("item,amount\na,10\nb,20\n\nc,#N/A\n", r##"row 5 holds "#N/A""##),
        ("amount\n10\n20\n\nabout five more\n", "row 5"),
        ("item,amount\na,10\nb,20\nc,1e999\n", "limit of 400 digits"),
    ]);
}

#[test]
fn currencies_and_decimal_separators_must_agree() {
    assert_all_unchecked(&[
        ("item,amount\na,$10\nb,€20\n", "not in one currency"),
        ("item,amount\na,10 USD\nb,20 CAD\n", "not in one currency"),
        ("item,amount\na,10%\nb,20\n", "not in one currency or unit"),
        ("item;amount\na;10.5\nb;19,5\n", "the same decimal separator"),
        ("item;amount\na;10.000\nb;20.000\n", r#"add decimal: "." or decimal: ",""#),
        ("day;amount\n30.06;10.000\n01.07;20.000\n", "decimals or thousands"),
        ("clause\tamount\n4.1\t10.000\n4.10\t20.000\n", "decimals or thousands"),
        ("amount\n10,000\n20,000\n", "decimals or thousands"),
    ]);
}

#[test]
fn a_structural_fault_is_named_with_its_remedy() {
    assert_all_unchecked(&[
        ("item,amount\na,10\nb,20,500\n", "3 cells in row 3, so cells may have shifted: correct that row"),
        (
            "item,amount\na,10\nb,20\nStanding de",
            "ends in row 4, which lacks cells and a line ending: download it again",
        ),
        ("amount,item\n10,a\n20,\"b\n5,c\n", "quote in row 3"),
        ("item,amount\nc,5\n\nname,region,amount\na,x,10\nb,x,20\n", "header_row: 4"),
    ]);
}

#[test]
fn an_ambiguous_header_or_delimiter_names_its_argument() {
    for (contents, argument) in
        [("Filiale,Hafen\nWare,Erlös\nTee,20.5\n", "header_row: 1"), ("a~b\nx~1\n", r#"delimiter: "~""#)]
    {
        let result = check_file("s.csv", contents, json!({}));
        assert!(result["sentence"].as_str().unwrap().contains(argument), "{result}");
    }
}

#[test]
fn a_number_that_shifted_past_the_last_column_of_a_sheet_is_named() {
    let build_workbook = |extra_cell| {
        build_xlsx(&[(
            "Data",
            &build_rows(&[&["item", "amount"], &["a", "10"], &["b", "20", extra_cell], &["c", "", "7"]]),
        )])
    };
    assert_unchecked("s.xlsx", build_workbook(""), "3 cells in row 4");
    // With a cell beside a full row, it is an unnamed column.
    let result = check_file("s.xlsx", build_workbook("2"), claim_amount(30));
    assert_eq!(
        (&result["verdict"], &result["facts"]["numeric"][1]),
        (&json!("current"), &json!({"name": "column 3", "total": 9}))
    );
}

#[test]
fn a_file_that_is_not_a_complete_table_says_what_it_is() {
    assert_all_unchecked(&[
        ("", "is empty"),
        ("\u{feff}\n,\n", "is empty"),
        ("<!DOCTYPE html>\namount\n10\n20\n", "web page"),
        ("%PDF-1.4\namount\n10\n20\n", "is not a table"),
    ]);
    let compressed = compress_gzip("amount\n10\n20\n");
    assert_unchecked("s.csv.gz", &compressed[..compressed.len() - 3], "truncated");
}
