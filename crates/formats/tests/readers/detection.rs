//! Detection of formats, and decoding of text.

use assurance_core::file_format::{Compression, FileType, Format};
use assurance_formats::{Encoding, ReadOptions, TableError, detect_file_type};
use proptest::prelude::*;
use proptest::sample::select;

use crate::builders::{build_parquet, compress_gzip, encode_utf16};
use crate::{create_config, format_table, format_table_with, invariants, parse_rows};

#[test]
fn the_name_declares_a_format_and_a_compression() {
    for (file_name, format, compression) in [
        ("a.b/sales.CSV", Format::Delimited, None),
        ("a.csv/sales", Format::Unknown, None),
        ("events.2024-03-05.ndjson.zst", Format::JsonLines, Some(Compression::Zstd)),
        ("part-0.snappy.parquet", Format::Parquet, None),
        ("backup.tgz", Format::Tar, Some(Compression::Gzip)),
        ("access.log-20240305.bz2", Format::Log, Some(Compression::Bzip2)),
        ("app.log.2024-03-05.csv", Format::Delimited, None),
    ] {
        assert_eq!(FileType::from_file_name(file_name), FileType { format, compression }, "{file_name}");
    }
}

#[test]
fn the_bytes_take_precedence_over_the_name() {
    let cases: [(&str, &[u8], Format); _] = [
        ("a.csv", b"PK\x03\x04", Format::Xlsx),
        ("a.csv", b"PAR1\x15\x04", Format::Parquet),
        ("a.csv", b"PAR1,PAR2\n1,2\n", Format::Delimited),
        ("a.csv", b"BZh9,count\n1,2\n", Format::Delimited),
        ("a.csv", b"<TICKER>,<CLOSE>\nACME,5\n", Format::Delimited),
        ("a.csv", b"[Sheet]\nitem,amount\n", Format::Delimited),
        ("a.csv", b"item,amount\nbolt\0\0,10\n", Format::Delimited),
        ("a.csv", b"i\0t\0e\0m\0", Format::Unknown),
        ("a.csv", b"2024-03-05 14:00:07 job done\n", Format::Delimited),
        ("a.txt", b"[slug].tsx\n[id].tsx\n", Format::Text),
        ("a.txt", b"{9f0c1a}\n", Format::Text),
        ("a.txt", b" [1, 2, 3", Format::Json),
        ("a.txt", b"[2024-03-05 14:00:07] job done\n", Format::Log),
        ("a.txt", b"2024-03-05 14:00:07,north store,5\n2024-03-05 15:00:07,south store,6\n", Format::Text),
        ("a.txt", b"Minutes\nWe met on 2024-03-05 14:00 in the hall\nAll agreed\n", Format::Text),
        ("a.log", b"time,watts\n2024-03-05 14:00:07,5\n", Format::Text),
        ("a.log", b"2024-03-05 14:00:07,120 INFO a\n2024-03-05 14:00:08,340 INFO b\n", Format::Log),
        ("a.log", b"{\"time\": \"2024-03-05T14:00:07Z\"}\n", Format::JsonLines),
        ("a.xls", b"<?xml version='1.0'?><Workbook>", Format::Xml),
        ("a.md", b"<div>a</div>", Format::Markup),
    ];
    for (file_name, head, format) in cases {
        assert_eq!(detect_file_type(file_name, head).format, format, "{file_name}: {}", head.escape_ascii());
    }
}

#[test]
fn a_byte_order_mark_selects_the_encoding_in_each_text_format() {
    let latin1 = ReadOptions { encoding: Encoding::from_label("latin1"), ..ReadOptions::default() };
    // The padding takes the file past the bytes that are read for detection.
    for padding in [0, 70_000] {
        for (file_name, text) in [("a.csv", "größe,n\né,1\n"), ("a.json", r#"{"data": [{"größe": "é", "n": 1}]}"#)]
        {
            let text = text.to_owned() + &"\n".repeat(padding);
            let utf8 = format!("\u{feff}{text}").into_bytes();
            for bytes in [utf8, encode_utf16(&text, u16::to_le_bytes), encode_utf16(&text, u16::to_be_bytes)] {
                for options in [&ReadOptions::default(), &latin1] {
                    assert_eq!(format_table_with(file_name, &bytes, options).unwrap(), "größe|n / é|1");
                    assert_eq!(format_table_with(file_name, compress_gzip(&bytes), options).unwrap(), "größe|n / é|1");
                }
            }
        }
    }
}

#[test]
fn the_encoding_label_goes_to_the_decoder() {
    let cases: [(&str, &[u8], &str); _] = [
        ("windows-1252", b"item,\x80\na,1\n", "item|€ / a|1"),
        ("Shift_JIS", b"item,\x8b\xe0\x8a\x7a\na,1\n", "item|金額 / a|1"),
        ("utf-16le", b"a\0,\0b\0\n\0c\0,\x001\0\n\0", "a|b / c|1"),
    ];
    for (label, bytes, expected) in cases {
        let options = ReadOptions { encoding: Encoding::from_label(label), ..ReadOptions::default() };
        assert_eq!(format_table_with("a.csv", bytes, &options).unwrap(), expected);
    }
    assert_eq!(Encoding::from_label("ebcdic"), None);
}

#[test]
fn a_delimiter_makes_any_text_a_table() {
    assert_eq!(format_table("a.md", "item,n\na,1\n"), Err(TableError::NotATable));
    let options = ReadOptions { delimiter: Some(b','), ..ReadOptions::default() };
    assert_eq!(format_table_with("a.md", "item,n\na,1\n", &options).unwrap(), "item|n / a|1");
}

fn build_seeds() -> Vec<Vec<u8>> {
    vec![
        br#"{"meta":{"n":2},"data":[{"id":1,"a":{"b":"x\n"}},{"id":2.5e3,"c":[1,null]}]}"#.into(),
        br#"{"a":{"0":1,"1":2},"b":{"0":"x","1":"y"}}"#.into(),
        br#"{"columns":["a","b"],"rows":[[1,2],[3,4]],"t":[1,2],"u":[3,4]}"#.into(),
        b"{\"a\":1}\n{\"a\":2,\"b\":[]}\n[1]\n7\n".into(),
        b"Mar  5 14:00:07 host a b\n[05/Mar/2024:14:00:07 +0100] x\n1709647207.5 y\n".into(),
        br#"<row r="1"><c r="A1" t="s"><v>0</v></c></row><row r="2"><c r="A2" s="1"><f>B1</f><v>0</v></c></row>"#
            .into(),
        build_parquet(
            "optional binary a (STRING); repeated int64 b; optional double c;",
            &parse_rows("x|1 2|0.5 / ||"),
        ),
    ]
}

proptest! {
    #![proptest_config(create_config(600))]

    #[test]
    fn the_fuzz_invariants_hold_for_mutated_files(
        mut data in select(build_seeds()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), select(&b"\0\x01\x7f\xff\n \"\\,:[]{}09a<"[..])), 0..3),
    ) {
        for (index, byte) in edits {
            *index.get_mut(&mut data) = byte;
        }
        invariants::check(&data);
    }
}
