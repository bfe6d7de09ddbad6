//! Streams the data rows of a table to a visitor, on several threads if the file is large.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::filter::{Condition, RowFilter};
use super::layout::Layout;
use super::partition::{RowRange, partition_rows};
use super::report::{RowDefect, ScanError, ScanReport};
use super::scanner::{ScanDepth, Scanner};
use crate::aggregate::TableSums;
use crate::readers::csv::RowSplitter;
use crate::source::Reader;
use crate::{Batch, ReadOptions, Row, RowSpan, TableError, TableReader, open_table};

/// The workbook is opened again for each sheet that is searched for a column.
const MAX_SEARCHED_SHEETS: usize = 8;

pub trait RowVisitor: Send {
    /// `Break` stops the scan.
    fn visit_row(&mut self, row: Row<'_>) -> ControlFlow<()>;

    /// Visits a row of the summary block at the end of the table, such as a closing balance, unless the filter
    /// removed a row.
    fn visit_summary_row(&mut self, _row: Row<'_>) {}

    /// Visits consecutive data rows. A visitor that works column by column overrides it.
    fn visit_rows(&mut self, batch: &Batch, spans: &[RowSpan]) -> ControlFlow<()> {
        spans.iter().try_for_each(|&span| self.visit_row(Row { batch, span }))
    }
}

#[derive(Clone, Copy, Default)]
pub struct ScanOptions<'a> {
    pub read: ReadOptions<'a>,
    pub filter: &'a [Condition],
    pub parallelism: Parallelism,
    /// Whether a row with one cell of plain words is data wherever it is. A reader of keys sets this, because
    /// skipping a key as a note or a section label could hide that it is missing.
    pub keeps_lone_cells: bool,
}

/// It changes no result.
#[derive(Clone, Copy, Debug, Default)]
pub enum Parallelism {
    /// One visitor receives every row.
    #[default]
    Sequential,
    /// Uncompressed delimited text is split into parts of at least this size, each with its own visitor.
    Parallel { min_part_bytes: u64 },
}

pub struct RowScan<V> {
    pub layout: Layout,
    /// The visitors in file order. There is at least one.
    pub parts: Vec<ScanPart<V>>,
    pub report: ScanReport,
}

pub struct ScanPart<V> {
    pub visitor: V,
    /// What must be added to [`Row::number`] in this part to get the row's number in the file.
    pub row_offset: u64,
}

/// What a scan that sums the columns knows besides its [`RowScan`].
pub(crate) struct ScanSums {
    /// The sums of all data rows, before the filter.
    pub sums: TableSums,
    /// The first row that may have a number under the wrong name.
    pub misplaced_number: Option<RowDefect>,
    pub has_irregular_rows: bool,
}

impl Parallelism {
    pub const AUTO: Self = Self::Parallel { min_part_bytes: 1 << 20 };
}

impl<V> RowScan<V> {
    /// Returns the first visitor, which is the only one in a [`Parallelism::Sequential`] scan.
    pub fn into_visitor(mut self) -> V {
        self.parts.swap_remove(0).visitor
    }
}

/// Visits the data rows that satisfy `options.filter`. `file_name` is a hint to the format.
///
/// If several sheets have data and only one has all of `options.read.columns`, that sheet is read.
///
/// `create_visitor` is called for each part, and again if a total row requires a second scan, so a visitor must
/// keep its state to itself. The caller must check [`ScanReport::defect`].
///
/// # Errors
/// The table cannot be read to its end, the filter names an unknown column, or `create_visitor` fails.
pub fn scan_rows<V: RowVisitor>(
    reader: Reader,
    file_name: &str,
    options: &ScanOptions,
    create_visitor: impl Fn(&Layout) -> Result<V, ScanError> + Sync,
) -> Result<RowScan<V>, ScanError> {
    let filter_columns = options.filter.iter().map(|condition| condition.column.as_str());
    let columns: Option<Vec<_>> =
        options.read.columns.map(|columns| columns.iter().copied().chain(filter_columns).collect());
    let options = ScanOptions { read: ReadOptions { columns: columns.as_deref(), ..options.read }, ..*options };
    let error = match open_table(reader.clone(), file_name, &options.read) {
        Ok(table) => return scan_table(table, reader, file_name, &options, create_visitor),
        Err(error) => error,
    };
    let Some(sheet) = find_only_sheet_with_columns(&error, &reader, file_name, options.read) else {
        return Err(error.into());
    };
    let options = ScanOptions { read: ReadOptions { sheet: Some(sheet), ..options.read }, ..options };
    scan_table(open_table(reader.clone(), file_name, &options.read)?, reader, file_name, &options, create_visitor)
}

/// Resolves an ambiguous sheet, if exactly one sheet has all of `options.columns` and the others can be read.
fn find_only_sheet_with_columns<'a>(
    error: &'a TableError,
    reader: &Reader,
    file_name: &str,
    options: ReadOptions,
) -> Option<&'a str> {
    let (TableError::AmbiguousSheet(sheets), Some(columns)) = (error, options.columns) else { return None };
    if sheets.len() > MAX_SEARCHED_SHEETS {
        return None;
    }
    let mut matches = Vec::new();
    for sheet in sheets {
        let table = open_table(reader.clone(), file_name, &ReadOptions { sheet: Some(sheet), ..options }).ok()?;
        let is_missing =
            |column: &&str| matches!(table.get_layout().find_column(column), Err(ScanError::NoSuchColumn { .. }));
        if !columns.iter().any(is_missing) {
            matches.push(sheet.as_str());
        }
    }
    matches.pop().filter(|_| matches.is_empty())
}

/// Like [`scan_rows`], for a `table` that was opened from `reader` with `options.read` and has not been read.
///
/// # Errors
/// As for [`scan_rows`].
pub fn scan_table<V: RowVisitor>(
    table: Box<dyn TableReader + '_>,
    reader: Reader,
    file_name: &str,
    options: &ScanOptions,
    create_visitor: impl Fn(&Layout) -> Result<V, ScanError> + Sync,
) -> Result<RowScan<V>, ScanError> {
    let create_visitor = |layout: &Layout, _| create_visitor(layout);
    let request = ScanRequest { reader, file_name, options, create_visitor };
    Ok(request.run(table, ScanDepth::Widths)?.0)
}

/// Like [`scan_table`], and also sums every column. `create_visitor` is told whether its part is the first.
pub(crate) fn scan_with_sums<V: RowVisitor>(
    table: Box<dyn TableReader + '_>,
    reader: Reader,
    file_name: &str,
    options: &ScanOptions,
    create_visitor: impl Fn(&Layout, bool) -> V + Sync,
) -> Result<(RowScan<V>, ScanSums), ScanError> {
    let create_visitor = |layout: &Layout, is_first_part| Ok(create_visitor(layout, is_first_part));
    ScanRequest { reader, file_name, options, create_visitor }.run(table, ScanDepth::Sums)
}

struct ScanRequest<'a, F> {
    reader: Reader<'a>,
    file_name: &'a str,
    options: &'a ScanOptions<'a>,
    create_visitor: F,
}

impl<V: RowVisitor, F: Fn(&Layout, bool) -> Result<V, ScanError> + Sync> ScanRequest<'_, F> {
    fn run(&self, mut table: Box<dyn TableReader + '_>, depth: ScanDepth) -> Result<(RowScan<V>, ScanSums), ScanError> {
        let layout = table.get_layout().clone();
        let filter = RowFilter::new(self.options.filter, &layout)?;
        let visitor = (self.create_visitor)(&layout, true)?;
        let mut scanner = Scanner::new(&layout, filter, self.options, depth, visitor);
        let mut parts = self.scan_body(&mut *table, &mut scanner)?;
        drop(table);
        if let Err(depth) = scanner.finish() {
            drop((scanner, parts));
            return self.run(open_table(self.reader.clone(), self.file_name, &self.options.read)?, depth);
        }
        let mut sums = scanner.sums.unwrap_or_default();
        sums.flush();
        let sums = ScanSums {
            misplaced_number: scanner.widths.find_row_with_misplaced_number(&layout, &sums),
            has_irregular_rows: scanner.widths.has_anomalies(),
            sums,
        };
        parts.push(ScanPart { visitor: scanner.visitor, row_offset: 0 });
        let report = scanner.report;
        Ok((RowScan { layout, parts, report }, sums))
    }

    /// Adds every row to `scanner`. Returns the visitors that precede the one that the scanner then has.
    fn scan_body(&self, table: &mut dyn TableReader, scanner: &mut Scanner<V>) -> Result<Vec<ScanPart<V>>, ScanError> {
        let mut parallelism = self.options.parallelism;
        while !scanner.is_stopped
            && let Some(batch) = table.read_batch()?
        {
            scanner.add_batch(batch);
            if let Parallelism::Parallel { min_part_bytes } = parallelism
                && scanner.can_fork()
            {
                parallelism = Parallelism::Sequential;
                if let Some(parts) = self.scan_in_parallel(table, scanner, min_part_bytes)? {
                    return Ok(parts);
                }
            }
        }
        Ok(Vec::new())
    }

    /// Returns `None`, with `scanner` unchanged, if the rest of the table must be read sequentially.
    fn scan_in_parallel(
        &self,
        table: &dyn TableReader,
        scanner: &mut Scanner<V>,
        min_part_bytes: u64,
    ) -> Result<Option<Vec<ScanPart<V>>>, ScanError> {
        let layout = table.get_layout();
        let Some((start, next_row)) = table.get_unread_range() else { return Ok(None) };
        let Some(ranges) = partition_rows(&self.reader, layout, start, min_part_bytes) else { return Ok(None) };
        let mut forks = Vec::new();
        for range in ranges {
            forks.push((scanner.fork((self.create_visitor)(layout, false)?), range));
        }
        let scanned =
            forks.into_par_iter().with_max_len(1).map(|(fork, range)| scan_range(&self.reader, layout, fork, range));
        let Some(scanned) = scanned.collect::<Option<Vec<_>>>() else { return Ok(None) };

        scanner.flush_footer_candidates(0);
        // The footer has the file's row numbers, so it needs a visitor of its own.
        let head_visitor = std::mem::replace(&mut scanner.visitor, (self.create_visitor)(layout, false)?);
        let mut parts = vec![ScanPart { visitor: head_visitor, row_offset: 0 }];
        let mut row_offset = next_row - 1;
        for (fork, line_count) in scanned {
            if scanner.is_stopped {
                break;
            }
            parts.push(ScanPart { visitor: scanner.merge(fork, row_offset), row_offset });
            row_offset += line_count;
        }
        Ok(Some(parts))
    }
}

/// Returns the scanner and the number of rows in `range`, empty ones included. Returns `None` on any error, which
/// may only mean that the range starts or ends inside a quoted cell.
fn scan_range<'a, V: RowVisitor>(
    reader: &Reader,
    layout: &Layout,
    mut scanner: Scanner<'a, V>,
    range: RowRange,
) -> Option<(Scanner<'a, V>, u64)> {
    let mut splitter = RowSplitter::resume(reader.at(range.start), range.end, layout).ok()?;
    while let Some(batch) = splitter.read_batch().ok()? {
        scanner.add_batch(batch);
    }
    // A footer that spans two ranges would be classified differently.
    if scanner.report.row_count == 0 {
        return None;
    }
    if range.end < reader.size() {
        scanner.flush_footer_candidates(0);
    }
    Some((scanner, splitter.count_finished_rows()))
}
