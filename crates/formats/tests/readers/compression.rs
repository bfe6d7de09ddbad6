//! Every format in every compression, against valid, truncated, empty and error contents.

use std::io::Read;

use assurance_core::file_format::Compression;
use assurance_core::task::TaskState;
use assurance_formats::integrity::ErrorResponse;
use assurance_formats::source::Reader;
use assurance_formats::{Limit, TableError, open_text};
use proptest::prelude::*;
use proptest::sample::select;

use crate::builders::{COMPRESSIONS, build_ods, build_parquet, build_rows, build_xlsx, build_zip, compress};
use crate::{check_and_format_table, create_config, format_table, parse_rows, validate};

const CSV: &str = "item,amount\nink,30\npen,12\n";
const TABLE: &str = "item|amount / ink|30 / pen|12";

/// Returns the extension, contents and expected table of a file in each format.
fn build_each_format() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let ods_rows = [("ink", 30), ("pen", 12)].map(|(item, amount)| {
        let item = format!("<table:table-cell><text:p>{item}</text:p></table:table-cell>");
        format!(r#"<table:table-row>{item}<table:table-cell office:value="{amount}"/></table:table-row>"#)
    });
    let parquet_fields = "required binary item (STRING); required int32 amount;";
    vec![
        ("csv", CSV.into(), TABLE),
        ("json", r#"[{"item":"ink","amount":30},{"item":"pen","amount":12}]"#.into(), TABLE),
        ("jsonl", "{\"item\":\"ink\",\"amount\":30}\n{\"item\":\"pen\",\"amount\":12}".into(), TABLE),
        ("parquet", build_parquet(parquet_fields, &parse_rows("ink|30 / pen|12")), TABLE),
        ("xlsx", build_xlsx(&[("Data", &build_rows(&[&["item", "amount"], &["ink", "30"], &["pen", "12"]]))]), TABLE),
        ("ods", build_ods(&ods_rows.concat()), TABLE),
        ("log", "2024-03-05 14:00:07 job done\n".into(), "timestamp|message / 2024-03-05T14:00:07|job done"),
    ]
}

/// Returns the name and bytes of `contents` in each compression and in a zip.
fn wrap_each_way(extension: &str, contents: &[u8]) -> Vec<(String, Vec<u8>)> {
    let compressed =
        COMPRESSIONS.map(|(kind, suffix)| (format!("data.{extension}.{suffix}"), compress(kind, contents)));
    let zipped = ("data.zip".into(), build_zip([(format!("export/data.{extension}"), contents)]));
    compressed.into_iter().chain([zipped]).collect()
}

fn read_text(file_name: &str, bytes: &[u8]) -> Result<Vec<u8>, TableError> {
    let mut text = Vec::new();
    open_text(Reader::new(&bytes, &TaskState::default()), file_name, None)?.read_to_end(&mut text)?;
    Ok(text)
}

/// Text that barely compresses, so that its compressed form is inflated on the second thread.
fn build_noise(byte_count: usize) -> Vec<u8> {
    let states =
        std::iter::successors(Some(1u64), |state| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1)));
    states.map(|state| b' ' + (state >> 58) as u8).take(byte_count).collect()
}

#[test]
fn each_format_reads_the_same_in_each_compression() {
    for (extension, contents, table) in build_each_format() {
        assert_eq!(check_and_format_table(&format!("data.{extension}"), &contents).as_deref(), Ok(table));
        for (file_name, bytes) in wrap_each_way(extension, &contents) {
            assert_eq!(check_and_format_table(&file_name, &bytes).as_deref(), Ok(table), "{extension} in {file_name}");
            assert!(validate(&file_name, &bytes).is_ok(), "{extension} in {file_name}");
        }
    }
}

#[test]
fn a_compressed_file_truncated_at_any_byte_is_rejected() {
    for (file_name, bytes) in wrap_each_way("csv", CSV.as_bytes()) {
        for length in 0..bytes.len() {
            let result = check_and_format_table(&file_name, &bytes[..length]);
            assert!(result.is_err(), "{file_name} at {length} of {} bytes: {result:?}", bytes.len());
            assert!(validate(&file_name, &bytes[..length]).is_err(), "{file_name} at {length} bytes");
        }
        let result = format_table(&file_name, &bytes[..bytes.len() / 2]);
        assert!(matches!(result, Err(TableError::Truncated { .. })), "{file_name}: {result:?}");
    }
}

#[test]
fn truncated_contents_are_rejected_inside_intact_compression() {
    for (extension, contents, _) in build_each_format().into_iter().filter(|(name, ..)| !["csv", "log"].contains(name))
    {
        let contents = &contents[..contents.len() - 1];
        for (file_name, bytes) in
            wrap_each_way(extension, contents).into_iter().chain([(format!("a.{extension}"), contents.into())])
        {
            let result = format_table(&file_name, &bytes);
            assert!(matches!(result, Err(TableError::Truncated { .. })), "{extension} in {file_name}: {result:?}");
            assert!(validate(&file_name, &bytes).is_err(), "{extension} in {file_name}");
        }
    }
}

#[test]
fn empty_contents_and_error_responses_are_rejected_in_each_format_and_compression() {
    let cases = [
        (&b""[..], TableError::Empty),
        (b"\xef\xbb\xbf \r\n", TableError::Empty),
        (&[0; 5000], TableError::Empty),
        (b"AccessDenied", TableError::ErrorResponse(ErrorResponse::PlainText)),
        (b"<!DOCTYPE html><form>Sign in</form>", TableError::ErrorResponse(ErrorResponse::WebPage)),
        (b"<Error><Code>NoSuchKey</Code></Error>", TableError::ErrorResponse(ErrorResponse::Xml)),
        (br#"{"error": "expired"}"#, TableError::ErrorResponse(ErrorResponse::Json)),
    ];
    for (contents, expected) in cases {
        for (extension, ..) in build_each_format() {
            for (file_name, bytes) in wrap_each_way(extension, contents) {
                for bytes in [&bytes[..], contents] {
                    assert_eq!(format_table(&file_name, bytes), Err(expected.clone()), "{file_name}");
                    assert_eq!(validate(&file_name, bytes), Err(expected.clone()), "{file_name}");
                }
            }
        }
    }
}

#[test]
fn concatenated_members_and_zero_padding_are_valid_and_trailing_text_is_not() {
    for (compression, suffix) in COMPRESSIONS {
        let file_name = format!("data.csv.{suffix}");
        let (first, second) = CSV.split_at(15);
        let padded = [compress(compression, first), vec![0; 3], compress(compression, second), vec![0; 1000]].concat();
        assert_eq!(format_table(&file_name, &padded).as_deref(), Ok(TABLE), "{suffix}");
        assert!(format_table(&file_name, [&padded[..], b"<h1>Bad Gateway</h1>"].concat()).is_err(), "{suffix}");
    }
}

#[test]
fn a_changed_checksum_is_rejected() {
    let mut gzip = compress(Compression::Gzip, CSV);
    let checksum_index = gzip.len() - 8;
    gzip[checksum_index] ^= 1;
    assert!(format_table("data.csv.gz", gzip).is_err());

    let mut zip = build_zip([("a.csv".into(), CSV), ("b.csv".into(), CSV)]);
    let directory_index = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap();
    zip[directory_index + 16] ^= 1;
    assert!(matches!(validate("data.zip", zip), Err(TableError::Corrupt(_))));
}

#[test]
fn a_zip_is_read_as_its_one_data_entry() {
    let with_entry = |name: &str| build_zip([(name.into(), "{}"), ("data.csv".into(), CSV)]);
    for name in ["README.md", "manifest.json", "LICENSE", "data.csv.sha256", "__MACOSX/._data.csv"] {
        assert_eq!(format_table("data.zip", with_entry(name)).as_deref(), Ok(TABLE), "{name}");
    }
    for name in ["other.csv", "manifest.csv", "report.pdf"] {
        assert_eq!(format_table("data.zip", with_entry(name)), Err(TableError::NotATable), "{name}");
    }
}

#[test]
fn inflation_past_the_limit_is_refused() {
    for compression in [Compression::Gzip, Compression::Zstd] {
        let bomb = compress(compression, vec![b'x'; 1 << 20]).repeat(100);
        assert_eq!(validate("data.bin", bomb), Err(Limit::Inflation.into()), "{compression:?}");
    }
}

#[test]
fn a_window_over_the_limit_is_refused() {
    // A zstd frame whose window descriptor asks for 1 GiB, with one empty block.
    let frame = [0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3, 1, 0, 0];
    assert!(matches!(validate("data.zst", frame), Err(TableError::Corrupt(_))));
}

#[test]
fn cancellation_is_not_reported_as_corruption() {
    let compressed = compress(Compression::Zstd, build_noise(3 << 20));
    let (bytes, task) = (&compressed[..], TaskState::default());
    let mut text = open_text(Reader::new(&bytes, &task), "data.zst", None).unwrap();
    task.cancel();
    let error = TableError::from(text.read_to_end(&mut Vec::new()).unwrap_err());
    assert!(matches!(error, TableError::Io(_)), "{error:?}");
}

proptest! {
    #![proptest_config(create_config(8))]

    /// The sizes lie on both sides of the size at which a second thread inflates.
    #[test]
    fn inflated_bytes_equal_the_original_and_a_truncated_file_fails(
        compression in select(&[Compression::Gzip, Compression::Zstd, Compression::Lz4][..]),
        byte_count in 200_000..1_500_000usize,
        kept_fraction in 0.1..1.0,
    ) {
        let text = build_noise(byte_count);
        let compressed = compress(compression, &text);
        prop_assert!(read_text("data", &compressed) == Ok(text));
        let truncated = &compressed[..(compressed.len() as f64 * kept_fraction) as usize];
        let is_truncated = matches!(read_text("data", truncated), Err(TableError::Truncated { .. }));
        prop_assert!(is_truncated);
    }
}
