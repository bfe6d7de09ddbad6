//! A table has the same totals in every format, compression and encoding.

use assurance_core::file_format::Compression;
use serde_json::json;

use super::{assert_standard_totals, assert_unchecked, check_file, claim_amount};
use crate::builders::{build_parquet, compress, compress_gzip, encode_utf16};

const TABLE: &str = "item,amount\na,1234.50\nb,-40\n";

#[test]
fn compression_and_byte_order_marks_are_detected_from_the_bytes() {
    for contents in [
        "\u{feff}\"amount\",item\n1234.50,a\n-40,b\n".into(),
        b"item,amount\ncaf\xe9,1234.50\nb,-40\n\x1a".to_vec(),
        encode_utf16(TABLE, u16::to_le_bytes),
        encode_utf16(TABLE, u16::to_be_bytes),
        compress_gzip(encode_utf16(TABLE, u16::to_le_bytes)),
        [compress_gzip(&TABLE[..15]), compress_gzip(&TABLE[15..])].concat(),
        compress(Compression::Zstd, TABLE),
    ] {
        ["s.csv", "s.csv.gz", "s.xlsx", "export"].iter().for_each(|name| assert_standard_totals(name, &contents));
    }
}

#[test]
fn json_records_are_totalled_and_none_is_taken_for_a_total_row() {
    assert_standard_totals("s.json", r#"{"data": [{"amount": 1234.5}, {"item": "b", "amount": "-40"}]}"#);
    assert_standard_totals(
        "s.jsonl",
        "{\"item\": \"a\", \"amount\": 597.25}\n{\"item\": \"Total\", \"amount\": 597.25}\n",
    );
}

#[test]
fn parquet_integers_stay_exact_with_and_without_a_filter() {
    let rows = [["a", "9007199254740993", "1.5"], ["b", "2", "2.5"]].map(|row| row.map(String::from).to_vec());
    let contents =
        build_parquet("optional binary item (STRING); optional int64 amount; optional binary fee (STRING);", &rows);
    for (filter, amount, fee) in
        [(json!([]), "9007199254740995", json!(4)), (json!(["item=a"]), "9007199254740993", json!(1.5))]
    {
        let result = check_file("s.parquet", &contents, json!({"filter": filter}));
        assert_eq!(
            result["facts"]["numeric"],
            json!([{"name": "amount", "total": amount}, {"name": "fee", "total": fee}])
        );
    }
}

#[test]
fn text_that_was_not_decoded_names_the_encoding_argument_and_is_not_recorded() {
    for (contents, encoding) in [
        (&b"item,amount\na,\xa310\nb,\xa320\n"[..], "windows-1252"),
        (b"item,amount\na,10\nb,20\n\x8d\x87\x8cv,30\n", "shift_jis"),
    ] {
        assert_unchecked("s.csv", contents, "encoding");
        let mut arguments = claim_amount(30);
        arguments["encoding"] = encoding.into();
        assert_eq!(check_file("s.csv", contents, arguments)["verdict"], "current");
    }
    let result = check_file("s.csv", b"item,D\xe9bit,fee\na,10,1\n", json!({}));
    assert_eq!(result["facts"]["numeric"], json!([{"name": "fee", "total": 1}]));
    assert!(
        result["sentence"].to_string().contains("encoding") && !result.to_string().contains('\u{fffd}'),
        "{result}"
    );
}
