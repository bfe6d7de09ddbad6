//! Invariants of delimited text, for any bytes: it is split as the `csv` crate splits it, every row is accounted for,
//! the vectorized sums equal the scalar ones, and threads change nothing.

use std::ops::ControlFlow;

use assurance_core::number::{ColumnSum, DecimalSeparator};
use assurance_core::task::TaskState;
use assurance_formats::aggregate::{TableProfile, profile_table};
use assurance_formats::source::Reader;
use assurance_formats::structure::{Layout, Parallelism, RowVisitor, ScanError, ScanOptions, scan_rows};
use assurance_formats::{ReadOptions, Row, TableError, open_table};

const FILE_NAME: &str = "any.csv";

type Cells = Vec<Vec<u8>>;

#[derive(Default)]
struct RowCollector {
    rows: Vec<(u64, Cells)>,
}

impl RowVisitor for RowCollector {
    fn visit_row(&mut self, row: Row) -> ControlFlow<()> {
        self.rows.push((row.number(), row.cells().map(|cell| cell.to_vec()).collect()));
        ControlFlow::Continue(())
    }
}

pub fn check(data: &[u8]) {
    assert_equals_reference(data);
    // Only the rows after the first batch and after the first 2,000 are divided among threads.
    assert_threads_change_nothing(&data.repeat(100_000 / data.len().max(1) + 1));
}

pub fn assert_threads_change_nothing(data: &[u8]) {
    let profile_with = |parallelism| profile(data, &ScanOptions { parallelism, ..ScanOptions::default() });
    assert_eq!(profile_with(Parallelism::Parallel { min_part_bytes: 3_000 }), profile_with(Parallelism::Sequential));
}

/// Returns whether the table could be read, so that its sums were compared too.
pub fn assert_equals_reference(data: &[u8]) -> bool {
    let (layout, rows) = match read_all_rows(data) {
        Ok(table) => table,
        Err(error) => {
            assert_eq!(profile(data, &ScanOptions::default()), Err(error.into()), "part of a table gives no totals");
            return false;
        }
    };
    assert!(rows.is_sorted_by(|above, below| above.0 < below.0));
    if layout.sheet.is_some() || layout.header.as_ref().is_some_and(|header| header.row == 0) {
        return false;
    }
    if is_standard_csv(data, layout.delimiter) {
        let expected = split_with_csv_crate(data, layout.delimiter.unwrap_or(0));
        let rows_below_header = &expected[expected.len().saturating_sub(rows.len())..];
        assert!(rows.iter().map(|(_, cells)| cells).eq(rows_below_header), "{rows:?} do not end {expected:?}");
    }
    DecimalSeparator::ALL.into_iter().all(|separator| assert_sums_equal_scalar_sums(data, &rows, separator))
}

/// Returns every row below the header, whether it is data or not.
fn read_all_rows(data: &[u8]) -> Result<(Layout, Vec<(u64, Cells)>), TableError> {
    let task = TaskState::default();
    let mut table = open_table(Reader::new(&data, &task), FILE_NAME, &ReadOptions::default())?;
    let mut collector = RowCollector::default();
    while let Some(batch) = table.read_batch()? {
        let _ = collector.visit_rows(batch, &batch.rows);
    }
    Ok((table.get_layout().clone(), collector.rows))
}

fn assert_sums_equal_scalar_sums(data: &[u8], all_rows: &[(u64, Cells)], separator: DecimalSeparator) -> bool {
    let options = ScanOptions {
        read: ReadOptions { decimal: Some(separator), ..ReadOptions::default() },
        ..ScanOptions::default()
    };
    let profile = match profile(data, &options) {
        Err(ScanError::Defect(_)) => return false,
        result => result.unwrap(),
    };
    let task = TaskState::default();
    let scan = scan_rows(Reader::new(&data, &task), FILE_NAME, &options, |_| Ok(RowCollector::default())).unwrap();
    assert_eq!(scan.report, profile.report, "every tool sees the same rows");
    let data_rows = scan.into_visitor().rows;

    let first_row = all_rows.first().map_or(u64::MAX, |(number, _)| *number);
    let skipped_count = profile.report.skipped_rows.iter().filter(|skipped| skipped.row >= first_row).count();
    assert_eq!(profile.report.row_count, data_rows.len() as u64);
    let counted_rows = data_rows.len() + skipped_count + profile.report.ignored_row_count as usize;
    assert!(counted_rows == all_rows.len() || profile.report.defect.is_some(), "every row is accounted for");

    for (index, column) in profile.columns.iter().enumerate() {
        let mut scalar_sum = ColumnSum::default();
        for (number, cells) in &data_rows {
            scalar_sum.add_cell(*number, cells.get(index).map_or(&[], Vec::as_slice));
        }
        let expected = scalar_sum.get_total(Some(separator), None);
        assert_eq!(
            column.total.as_ref().map(|total| total.to_plain_string()),
            expected.as_ref().map(|total| total.to_plain_string())
        );
        assert!(expected.is_err() || column.null_count == scalar_sum.get_null_count());
    }
    true
}

/// Returns whether `data` has none of our extensions to CSV: compression, UTF-16, a `sep=` line, the DOS end-of-file
/// marker, a quote that opens after spaces, and stray quotes in tab- or pipe-separated text.
fn is_standard_csv(data: &[u8], delimiter: Option<u8>) -> bool {
    let has_quote_after_space = data.windows(2).any(|pair| pair[1] == b'"' && b" \x0c\t".contains(&pair[0]));
    let may_be_unquoted = matches!(delimiter, Some(b'\t' | b'|')) && data.contains(&b'"');
    !has_quote_after_space
        && !may_be_unquoted
        && !data.iter().any(|byte| [0, 0x1a, 0x1f, 0xfd, 0xfe, 0xb5].contains(byte))
        && !data.windows(4).take(5).any(|keyword| keyword.eq_ignore_ascii_case(b"sep="))
}

fn split_with_csv_crate(data: &[u8], delimiter: u8) -> Vec<Cells> {
    let is_rule = |cell: &[u8]| {
        (cell.starts_with(b"---") || cell.starts_with(b"===")) && cell.iter().all(|byte| b"-=+".contains(byte))
    };
    let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(data);
    let rows =
        reader.into_byte_records().map(|row| row.unwrap().iter().map(|cell| cell.trim_ascii().to_vec()).collect());
    rows.filter(|cells: &Cells| cells.iter().any(|cell| !cell.is_empty() && !is_rule(cell))).collect()
}

fn profile(data: &[u8], options: &ScanOptions) -> Result<TableProfile, ScanError> {
    profile_table(Reader::new(&data, &TaskState::default()), FILE_NAME, options)
}
