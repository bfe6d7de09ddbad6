//! JSON and JSON Lines.

use assurance_formats::integrity::Validation;
use assurance_formats::{Limit, ReadOptions, TableError};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::invariants::read_table;
use crate::{create_config, format_table, format_table_with, validate};

#[test]
fn each_common_export_shape_gives_the_same_table() {
    for text in [
        r#"[{"item":"ink","n":30},{"n":12,"item":"pen"}]"#,
        r#"{"count":2,"errors":[],"tags":["x"],"links":[{"rel":"next"}],"result":{"rows":[{"item":"ink","n":30},{"item":"pen","n":12}]}}"#,
        "{\"item\":\"ink\",\"n\":30}\r\n\r\n{\"item\":\"pen\",\"n\":12}",
        "{\n  \"item\": \"ink\",\n  \"n\": 30\n}\n{\n  \"item\": \"pen\",\n  \"n\": 12\n}\n",
        r#"[][{"item":"ink","n":30}][][{"item":"pen","n":12}]"#,
        r#"{"columns":["item","n"],"index":[0,1],"data":[["ink",30],["pen",12]]}"#,
        r#"{"rows":[["ink",30],["pen",12]],"columns":[{"name":"item"},{"name":"n"}]}"#,
        r#"{"schema":{"fields":[{"name":"item"},{"name":"n"}],"primaryKey":["item"]},"data":[{"item":"ink","n":30},{"item":"pen","n":12}]}"#,
        r#"{"range":"A1:B3","values":[["item","n"],["ink","30"],["pen","12"]]}"#,
        r#"{"item":["ink","pen"],"n":[30,12]}"#,
        r#"{"units":{"n":"box"},"daily":{"item":["ink","pen"],"none":[],"n":[30,12]}}"#,
    ] {
        assert_eq!(format_table("a.json", text).as_deref(), Ok("item|n / ink|30 / pen|12"), "{text}");
    }
}

#[test]
fn other_documents_become_the_table_that_they_hold() {
    for (text, expected) in [
        (r#"{"item":{"0":"ink","1":"pen"},"n":{"0":30,"1":12}}"#, "key|item|n / 0|ink|30 / 1|pen|12"),
        (r#"{"0":{"item":"ink","n":30},"1":{"item":"pen","n":12}}"#, "key|item|n / 0|ink|30 / 1|pen|12"),
        (r#"{"ink":{"key":1},"pen":{"key":2}}"#, "_key|key / ink|1 / pen|2"),
        (
            r#"{"base":"USD","rates":{"2024-03-04":1.5,"2024-03-05":1.6}}"#,
            "key|value / 2024-03-04|1.5 / 2024-03-05|1.6",
        ),
        (r#"{"base":"USD","rates":{"EUR":0.9,"GBP":0.8}}"#, "base|rates.EUR|rates.GBP / USD|0.9|0.8"),
        (
            r#"{"type":"FeatureCollection","bbox":[0,0,1,1],"features":[{"geometry":{"coordinates":[1,2]},"properties":{"n":3}}]}"#,
            "geometry.coordinates|properties.n / [1,2]|3",
        ),
        (r#"[[1709251200000,5],[1709337600000,6]]"#, "column 1|column 2 / 1709251200000|5 / 1709337600000|6"),
        (r#"{"change":{"1h":0.5,"24h":2}}"#, "change.1h|change.24h / 0.5|2"),
        (r#"["a", 7, null]"#, "value / a / 7 / "),
        (r#"{"ids":["a","b"],"errors":[]}"#, "ids / a / b"),
        (r#"{"date":"2024-03-05","alerts":[]}"#, ""),
        (r#"[{"a":null},{"a":{"b":1}},{},null,{"c":true}]"#, "a.b|c / | / 1| / | / | / |true"),
        (r#"[{"é":1},{"\u00e9":2}]"#, "é / 1 / 2"),
        (r#"[{"a":1,"a":2}]"#, "a / 2"),
    ] {
        assert_eq!(format_table("a.json", text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn numbers_keep_their_text_and_strings_are_decoded() {
    let text = r#"[9007199254740993, 0.10, -1.5E-7, NaN, -Infinity, "a\"\u00e9\\", "\ud83d\ude00"]"#;
    let expected = r#"value / 9007199254740993 / 0.10 / -1.5E-7 /  / -Infinity / a"é\ / 😀"#;
    assert_eq!(format_table("a.json", text).unwrap(), expected);
}

#[test]
fn among_several_lists_the_caller_selects_one() {
    let text = r#"{"id":7,"orders":[{"n":1}],"extra":{"refunds":[{"n":2}]}}"#;
    let read = |sheet| format_table_with("a.json", text, &ReadOptions { sheet, ..ReadOptions::default() });
    let paths = vec!["orders".to_owned(), "extra.refunds".into()];
    assert_eq!(read(None), Err(TableError::AmbiguousSheet(paths.clone())));
    assert_eq!(read(Some("extra.refunds")).unwrap(), "n / 2");
    assert_eq!(read(Some("$")).unwrap(), r#"id|orders|extra.refunds / 7|[{"n":1}]|[{"n":2}]"#);
    assert_eq!(read(Some("refunds")), Err(TableError::NoSuchSheet(paths)));
}

#[test]
fn a_long_list_is_data_under_any_key() {
    let text = json!({"nodes": [{"id": 1}], "links": vec![json!({"from": 1}); 11]}).to_string();
    assert_eq!(format_table("a.json", text), Err(TableError::AmbiguousSheet(vec!["nodes".into(), "links".into()])));
}

#[test]
fn a_field_that_first_appears_in_the_last_record_is_a_column() {
    let text = "{\"id\":1}\n".repeat(40_000) + r#"{"id":2,"refund":5}"#;
    for columns in [None, Some(&["Refund"][..])] {
        let table = read_table("a.jsonl", text.as_bytes(), &ReadOptions { columns, ..ReadOptions::default() }).unwrap();
        assert_eq!(table.names, ["id", "refund"]);
        assert_eq!((table.rows[40_000][1].as_str(), table.row_numbers[40_000]), ("5", 40_001));
    }
}

#[test]
fn a_token_may_span_two_reads() {
    const READ_BYTES: usize = 128 << 10;
    let tokens = r#""\ud83d\ude00",-1.5e-7,false,-Infinity]"#;
    for length in READ_BYTES - tokens.len()..READ_BYTES {
        let text = format!("[{}{tokens}", " ".repeat(length));
        assert_eq!(format_table("a.json", text).unwrap(), "value / 😀 / -1.5e-7 / false / -Infinity");
    }
}

#[test]
fn a_damaged_record_is_an_error_even_outside_the_projection() {
    let records = "{\"id\":1,\"a\":[2]}\n".repeat(20_000);
    let options = ReadOptions { columns: Some(&["id"]), ..ReadOptions::default() };
    for damage in ["{\"id\":1,\"a\":[2\n", "<h1>Bad Gateway</h1>\n", "\0\0\0\0"] {
        for text in [format!("{records}{damage}{records}"), format!("{records}{damage}")] {
            assert!(format_table_with("a.jsonl", text, &options).is_err(), "{damage}");
        }
    }
    for text in [r#"[{"id":1}] x"#, r#"{"data":[{"id":1}],"next":"#, r#"[{"id":1},]"#, r#"{"data":[{"id":1}]}}"#] {
        assert!(format_table("a.json", text).is_err(), "{text}");
    }
}

#[test]
fn documents_past_a_limit_are_refused() {
    let wide_record: Map<_, _> = (0..16_385).map(|index| (format!("c{index}"), json!(1))).collect();
    assert_eq!(format_table("a.json", json!([wide_record]).to_string()), Err(Limit::Columns.into()));
    for text in ["[".repeat(300_000), "{\"a\":".repeat(100_000)] {
        assert_eq!(format_table("a.json", &text), Err(Limit::Nesting.into()));
        assert_eq!(validate("a.json", &text), Err(Limit::Nesting.into()));
    }
}

#[test]
fn a_record_too_large_to_be_a_row_is_still_validated() {
    let text = format!("[[{}0]]", format!("\"{}\",", "x".repeat(10_000)).repeat(1_700));
    assert_eq!(format_table("a.json", &text), Err(Limit::RowBytes.into()));
    assert_eq!(validate("a.json", &text), Ok(Validation::Verified));
}

fn generate_record() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e6..1e6).prop_map(Value::from),
        "x[a\n\"\\\\,:}é]{0,6}x".prop_map(Value::from),
    ];
    let value = scalar.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[p-r]", inner), 0..3).prop_map(Value::from_iter),
        ]
    });
    prop::collection::vec(("[a-d]", value), 0..4)
        .prop_map(|fields| fields.into_iter().chain([("id".into(), json!(1))]).collect())
}

/// The reference for one cell: a lookup in a parsed `Value`.
fn assert_cell_matches(record: &Value, name: &str, cell: &str) {
    match name.split('.').try_fold(record, |value, key| value.get(key)) {
        None | Some(Value::Null | Value::Object(_)) => assert_eq!(cell, ""),
        Some(Value::String(text)) => assert_eq!(cell, text),
        Some(value) => assert_eq!(serde_json::from_str::<Value>(cell).unwrap().to_string(), value.to_string()),
    }
}

fn count_leaves(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.values().map(count_leaves).sum(),
        other => usize::from(!other.is_null()),
    }
}

proptest! {
    #![proptest_config(create_config(30))]

    /// The long lists span several chunks, which are parsed in parallel.
    #[test]
    fn streamed_cells_equal_those_of_serde_json(
        pattern in prop::collection::vec(generate_record(), 2..8),
        record_count in select(&[8, 8, 5_000][..]),
        (prefix, separator, suffix) in select(&[("", "\n", ""), ("", "", "\n"), ("[", ",\n", "]"), ("{\"data\":[", ",", "],\"n\":1}")][..]),
        is_indented: bool,
    ) {
        let records: Vec<_> = pattern.iter().cycle().take(record_count).collect();
        let texts: Vec<_> = records.iter().map(|record| if is_indented { format!("{record:#}") } else { record.to_string() }).collect();
        let text = format!("{prefix}{}{suffix}", texts.join(separator));
        let table = read_table("a.json", text.as_bytes(), &ReadOptions::default()).unwrap();
        prop_assert_eq!(table.rows.len(), record_count);
        for (record, cells) in records.iter().zip(&table.rows) {
            prop_assert_eq!(cells.iter().filter(|cell| !cell.is_empty()).count(), count_leaves(record));
            for (name, cell) in table.names.iter().zip(cells) {
                assert_cell_matches(record, name, cell);
            }
        }
    }
}
