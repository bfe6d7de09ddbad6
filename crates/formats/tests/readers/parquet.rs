//! Parquet.

use assurance_core::task::TaskState;
use assurance_formats::source::Reader;
use assurance_formats::{Limit, ReadOptions, TableError, TableReader, open_table};
use bigdecimal::BigDecimal;
use jiff::civil::date;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};
use proptest::prelude::*;

use crate::builders::{build_parquet, build_parquet_with};
use crate::invariants::read_table;
use crate::{create_config, format_table, format_table_with, parse_rows};

fn use_reader<T>(bytes: &[u8], action: impl FnOnce(&mut dyn TableReader) -> T) -> T {
    let task = TaskState::default();
    action(&mut *open_table(Reader::new(&bytes, &task), "a.parquet", &ReadOptions::default()).unwrap())
}

#[test]
fn each_type_has_exact_text() {
    for (field, stored, expected) in [
        ("int64 a", "-9223372036854775808", "-9223372036854775808"),
        ("int64 a (INTEGER(64,false))", "-1", "18446744073709551615"),
        ("int32 a (UINT_32)", "-1", "4294967295"),
        ("int32 a (DECIMAL(9,2))", "-5", "-0.05"),
        ("int64 a (DECIMAL(18,4))", "123456789012345678", "12345678901234.5678"),
        ("fixed_len_byte_array(16) a (DECIMAL(38,2))", "-12345678901234567890123456", "-123456789012345678901234.56"),
        ("fixed_len_byte_array(3) a (DECIMAL(6,1))", "-129", "-12.9"),
        ("float a", "0.1", "0.1"),
        ("double a", "30", "30"),
        ("double a", "5.551115123125783e-17", "5.551115123125783e-17"),
        ("double a", "NaN", ""),
        ("fixed_len_byte_array(2) a (FLOAT16)", "62", "1.5"),
        ("boolean a", "true", "true"),
        ("binary a (STRING)", "é \"x\"", "é \"x\""),
        ("fixed_len_byte_array(16) a (UUID)", "255", "00000000-0000-0000-0000-0000000000ff"),
        ("int32 a (DATE)", "19787", "2024-03-05"),
        ("int32 a (DATE)", "2932896", "9999-12-31"),
        ("int32 a (TIME_MILLIS)", "50407500", "14:00:07.5"),
        ("int64 a (TIMESTAMP_MILLIS)", "-1", "1969-12-31T23:59:59.999"),
        ("int64 a (TIMESTAMP(MICROS,true))", "1709596800000000", "2024-03-05"),
        ("int64 a (TIMESTAMP(NANOS,false))", "1709647207000000001", "2024-03-05T14:00:07.000000001"),
        ("int96 a", "2460375:50407000000000", "2024-03-05T14:00:07"),
    ] {
        let file = build_parquet(&format!("optional {field};"), &parse_rows(&format!("{stored} / ")));
        assert_eq!(format_table("a.parquet", file).unwrap(), format!("a / {expected} / "), "{field}");
    }
}

#[test]
fn nested_fields_are_columns_and_a_list_is_one_cell() {
    let fields = "optional group price { optional double net; }
        optional group sizes (LIST) { repeated group list { optional int32 element; } }";
    let file = build_parquet(fields, &parse_rows("1.5|1 2 3 / | / 2|4"));
    assert_eq!(format_table("a.parquet", file).unwrap(), "price.net|sizes / 1.5|[1,2,3] / |[] / 2|[4]");
}

#[test]
fn each_codec_and_page_version_gives_the_same_rows() {
    let rows: Vec<_> = (0..2_500).map(|index| vec![index.to_string(), "x".repeat(index % 3)]).collect();
    for codec in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ] {
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            let properties = WriterProperties::builder()
                .set_compression(codec)
                .set_writer_version(version)
                .set_dictionary_enabled(version == WriterVersion::PARQUET_1_0);
            let file = build_parquet_with("required int64 id; optional binary a;", &rows, 2_000, properties.build());
            assert!(
                read_table("a.parquet", &file, &ReadOptions::default()).unwrap().rows == rows,
                "{codec} {version:?}"
            );
        }
    }
}

#[test]
fn columns_outside_the_projection_are_not_decoded() {
    let mut file = build_parquet("required int32 a; required int32 b;", &parse_rows("1|2 / 3|4"));
    // The first page header of column `a` follows the magic bytes.
    file[5..12].fill(0xff);
    assert!(matches!(format_table("a.parquet", &file), Err(TableError::Corrupt(_))));
    let options = ReadOptions { columns: Some(&["B"]), ..ReadOptions::default() };
    assert_eq!(format_table_with("a.parquet", &file, &options).unwrap(), "a|b / |2 / |4");
    use_reader(&file, |reader| {
        reader.skip_column(0);
        assert_eq!(reader.read_batch().unwrap().unwrap().rows().len(), 2);
    });
}

#[test]
fn the_footer_gives_the_row_count_and_date_ranges() {
    let rows = parse_rows("19787|1 / |2 / 19780|3");
    let file = build_parquet_with("optional int32 day (DATE); required int32 n;", &rows, 1, Default::default());
    let statistics = use_reader(&file, |reader| reader.get_statistics()).unwrap();
    assert_eq!(statistics.row_count, 3);
    assert_eq!(statistics.date_ranges, [Some((date(2024, 2, 27).into(), date(2024, 3, 5).into())), None]);
    assert_eq!(format_table("a.parquet", build_parquet("required int32 n;", &[])).unwrap(), "n");
}

#[test]
fn a_file_that_lost_its_end_or_its_middle_is_rejected() {
    let rows: Vec<_> = (0..100).map(|index| vec![index.to_string()]).collect();
    let file = build_parquet("required int64 a;", &rows);
    assert_eq!(format_table("a.parquet", &file[..file.len() - 1]), Err(TableError::Truncated { format: "Parquet" }));
    assert!(matches!(format_table("a.parquet", [&file[..100], &file[500..]].concat()), Err(TableError::Corrupt(_))));
}

#[test]
fn a_page_that_declares_a_huge_size_is_refused() {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
    let mut file = build_parquet_with("required binary a;", &parse_rows("abcdefgh"), 1, properties.build());
    // The snappy block has its length and a literal tag before the value's 4-byte length.
    let block_index = memchr::memmem::find(&file, b"\x0c\x2c\x08\0\0\0abcdefgh").unwrap();
    file[block_index..block_index + 5].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0x07]);
    assert_eq!(format_table("a.parquet", file), Err(Limit::Memory.into()));
}

#[test]
fn a_huge_count_of_string_lengths_is_rejected_before_it_is_allocated() {
    let properties =
        WriterProperties::builder().set_dictionary_enabled(false).set_encoding(Encoding::DELTA_LENGTH_BYTE_ARRAY);
    let mut file = build_parquet_with("required binary a;", &parse_rows("abcdefgh"), 1, properties.build());
    // The run has a block length of 128, 4 miniblocks, 1 value and the first value.
    let count_index = memchr::memmem::find(&file, b"\x80\x01\x04\x01\x10abcdefgh").unwrap() + 3;
    file[count_index..count_index + 7].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x07]);
    assert!(matches!(format_table("a.parquet", file), Err(TableError::Corrupt(_))));
}

#[test]
fn shared_prefixes_of_strings_count_toward_the_memory_limit() {
    let build_file = |values: &str| {
        let properties =
            WriterProperties::builder().set_dictionary_enabled(false).set_encoding(Encoding::DELTA_BYTE_ARRAY);
        build_parquet_with("required binary a;", &parse_rows(values), usize::MAX, properties.build())
    };
    let mut file = build_file("abcdefgh / abcdefgh");
    assert!(format_table("a.parquet", file.clone()).is_ok());
    // The prefix run has a block length of 128, 4 miniblocks, 2 values, the first value and a minimum delta of 8.
    let delta_index = memchr::memmem::find(&file, b"\x80\x01\x04\x02\x00\x10").unwrap() + 5;
    file[delta_index] = 0x01;
    assert_eq!(format_table("a.parquet", file), Err(Limit::Memory.into()));

    let varied: Vec<String> = (0..500).map(|index| format!("{}{index}", "x".repeat(index * 7 % 60))).collect();
    assert!(format_table("a.parquet", build_file(&varied.join(" / "))).unwrap().contains(&varied[499]));
}

#[test]
fn a_schema_nested_past_the_limit_is_refused() {
    let fields = format!("{}required int32 a;{}", "required group g {".repeat(200), "}".repeat(200));
    assert_eq!(format_table("a.parquet", build_parquet(&fields, &[])), Err(Limit::Nesting.into()));
}

#[test]
fn a_sum_that_cannot_be_exact_is_left_to_the_batches() {
    let fields = "required double a; required double b; required binary c; required int32 d (DATE);";
    let file = build_parquet(fields, &parse_rows("1e300|inf|5|1 / 0.5|1|6|2"));
    assert_eq!(use_reader(&file, |reader| reader.sum_typed_columns()), Ok(vec![None; 4]));
}

fn generate_row() -> impl Strategy<Value = Vec<String>> {
    let double = prop_oneof![
        4 => (-10_000_000..10_000_000i64, 0..5).prop_map(|(mantissa, scale)| mantissa as f64 / 10f64.powi(scale)),
        1 => 1.0..1e6,
        1 => 9e14..1.1e15,
        1 => Just(f64::NAN),
    ];
    (any::<i64>(), -999_999_999..999_999_999i64, double, 1.0..1e5f32, 0..5usize).prop_map(
        |(integer, decimal, double, float, null_index)| {
            let mut row = vec![integer.to_string(), decimal.to_string(), double.to_string(), float.to_string()];
            row.get_mut(null_index).into_iter().for_each(String::clear);
            row
        },
    )
}

proptest! {
    #![proptest_config(create_config(60))]

    /// The long tables span several decoding steps. The doubles include short decimals, which are not formatted.
    #[test]
    fn typed_sums_equal_the_decimal_sums_of_the_cells(
        pattern in prop::collection::vec(generate_row(), 1..6),
        (row_count, rows_per_group) in prop::sample::select(&[(6, 1), (6, 2), (6, 6), (300, 200), (300, 300), (4_200, 4_200)][..]),
    ) {
        let rows: Vec<_> = pattern.into_iter().cycle().take(row_count).collect();
        let fields = "optional int64 a; optional fixed_len_byte_array(5) b (DECIMAL(9,2)); optional double c; optional float d;";
        let file = build_parquet_with(fields, &rows, rows_per_group, Default::default());
        let table = read_table("a.parquet", &file, &ReadOptions::default()).unwrap();
        for (column_index, sum) in use_reader(&file, |reader| reader.sum_typed_columns()).unwrap().into_iter().enumerate() {
            let sum = sum.unwrap();
            let cells = table.rows.iter().map(|row| &row[column_index]).filter(|cell| !cell.is_empty());
            let values: Vec<BigDecimal> = cells.map(|cell| cell.parse().unwrap()).collect();
            prop_assert_eq!((sum.value_count, sum.null_count), (values.len() as u64, (row_count - values.len()) as u64));
            prop_assert_eq!(BigDecimal::new(sum.mantissa.into(), sum.scale.into()), values.iter().sum::<BigDecimal>());
        }
    }
}
