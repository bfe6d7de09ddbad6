//! One dated table in each format and compression that the check reads.

use std::io::Write;
use std::sync::Arc;

use jiff::civil::{Date, date};
use parquet::data_type::Int32Type;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::*;
use crate::builders::{build_rows, build_xlsx, build_zip, compress_gzip};

type Encoder = fn(&[Date]) -> Vec<u8>;
type Compressor = fn(&str, &[u8]) -> Vec<u8>;

/// Each format's extension, and a function that writes one row for each day.
pub const FORMATS: [(&str, Encoder); 8] = [
    ("csv", |days| format_dated_rows(days.iter().copied()).into()),
    ("tsv", |days| format_dated_rows(days.iter().copied()).replace(',', "\t").into()),
    ("txt", |days| format_dated_rows(days.iter().copied()).replace(',', "|").into()),
    ("json", |days| json!({"source": "ledger", "rows": list_records(days)}).to_string().into()),
    ("jsonl", |days| list_records(days).iter().map(|record| format!("{record}\n")).collect::<String>().into()),
    ("log", |days| {
        days.iter().map(|day| format!("{day} 09:30:00 INFO paid {}\n", day.day())).collect::<String>().into()
    }),
    ("parquet", encode_parquet),
    ("xlsx", |days| create_workbook(&[("Data", &format_dated_rows(days.iter().copied()))])),
];

/// Each compression's extension, and a function that compresses the named file.
pub const COMPRESSIONS: [(&str, Compressor); 7] = [
    ("", |_, bytes| bytes.into()),
    (".gz", |_, bytes| compress_gzip(bytes)),
    (".zst", |_, bytes| zstd::encode_all(bytes, 1).unwrap()),
    (".xz", |_, bytes| liblzma::encode_all(bytes, 0).unwrap()),
    (".bz2", |_, bytes| {
        write_bytes(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()), bytes).finish().unwrap()
    }),
    (".lz4", |_, bytes| write_bytes(lz4_flex::frame::FrameEncoder::new(Vec::new()), bytes).finish().unwrap()),
    (".zip", |file_name, bytes| create_zip(&[(file_name, bytes)])),
];

/// Creates a workbook from each sheet's name and comma-separated text.
pub fn create_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let convert_text = |text: &str| {
        let cells: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
        build_rows(&cells.iter().map(Vec::as_slice).collect::<Vec<_>>())
    };
    let contents: Vec<_> = sheets.iter().map(|(_, text)| convert_text(text)).collect();
    build_xlsx(&sheets.iter().zip(&contents).map(|((name, _), content)| (*name, content.as_str())).collect::<Vec<_>>())
}

pub fn create_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    build_zip(entries.iter().map(|(name, bytes)| (name.to_string(), bytes)))
}

fn write_bytes<Writer: Write>(mut encoder: Writer, bytes: &[u8]) -> Writer {
    encoder.write_all(bytes).unwrap();
    encoder
}

fn list_records(days: &[Date]) -> Vec<Value> {
    days.iter().map(|day| json!({"date": day.to_string(), "amount": day.day()})).collect()
}

fn encode_parquet(days: &[Date]) -> Vec<u8> {
    let schema = parse_message_type("message table { required int32 date (DATE); required int32 amount; }").unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    let mut row_group = writer.next_row_group().unwrap();
    let day_numbers: Vec<_> = days.iter().map(|day| (*day - date(1970, 1, 1)).get_days()).collect();
    let amounts: Vec<_> = days.iter().map(|day| i32::from(day.day())).collect();
    for values in [day_numbers, amounts] {
        let mut column = row_group.next_column().unwrap().unwrap();
        column.typed::<Int32Type>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    row_group.close().unwrap();
    writer.into_inner().unwrap()
}
