//! The row count and the column totals of a table.

use std::ops::ControlFlow;

use assurance_core::file_format::{FileType, Format};
use assurance_core::number::{BigDecimal, ColumnSum, Decimal, DecimalSeparator, SumError, Unit};

use super::census::{Census, ColumnContent};
use super::sums::TableSums;
use crate::source::Reader;
use crate::structure::{Layout, RowDefect, RowVisitor, ScanError, ScanOptions, ScanReport, scan_with_sums};
use crate::{Batch, Row, RowSpan, TableError, TableReader, open_table};

#[derive(Debug, PartialEq)]
pub struct TableProfile {
    pub format: Format,
    pub layout: Layout,
    pub report: ScanReport,
    pub columns: Vec<ColumnTotal>,
    /// A row that makes every total unreliable, although the rows can be counted.
    pub shifted_row: Option<RowDefect>,
    /// The decimal separator, if the file has exactly one.
    pub decimal_separator: Option<DecimalSeparator>,
    /// The non-empty sheets that were not read.
    pub other_sheets: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct ColumnTotal {
    pub name: String,
    /// The sum of the rows that satisfy the filter, at the largest scale of any of their cells.
    pub total: Result<BigDecimal, SumError>,
    pub content: ColumnContent,
    pub unit: Option<Unit>,
    /// The number of null markers, such as `NA`.
    pub null_count: u64,
}

impl TableProfile {
    /// Returns the number of data rows that satisfy the filter.
    pub fn count_rows(&self) -> u64 {
        self.report.row_count - self.report.filtered_row_count
    }
}

/// Receives the rows that satisfy the filter.
struct ProfileVisitor {
    layout: Layout,
    census: Census,
    /// `None` without a filter, when the scan's own sums are the totals.
    filtered_sums: Option<TableSums>,
}

impl RowVisitor for ProfileVisitor {
    fn visit_row(&mut self, row: Row) -> ControlFlow<()> {
        self.visit_rows(row.batch, &[row.span])
    }

    fn visit_rows(&mut self, batch: &Batch, spans: &[RowSpan]) -> ControlFlow<()> {
        self.census.add_rows(&self.layout, batch, spans);
        if let Some(sums) = &mut self.filtered_sums {
            sums.add_rows(&self.layout, batch, spans);
        }
        ControlFlow::Continue(())
    }
}

/// What a pass over a table collects.
struct Accumulation {
    layout: Layout,
    report: ScanReport,
    census: Census,
    /// The sums of all rows, which have the most evidence of the decimal separator.
    all_sums: TableSums,
    filtered_sums: Option<TableSums>,
    shifted_row: Option<RowDefect>,
    has_irregular_rows: bool,
}

/// Counts the data rows of a table that satisfy `options.filter`, and sums their columns.
///
/// # Errors
/// The table cannot be read, or its rows cannot be counted because of a [`RowDefect`].
pub fn profile_table(reader: Reader, file_name: &str, options: &ScanOptions) -> Result<TableProfile, ScanError> {
    let mut table = open_table(reader.clone(), file_name, &options.read)?;
    let (format, other_sheets) = (table.get_format(), table.list_other_sheets());
    let is_declared = format != Format::Delimited
        || FileType::from_file_name(file_name).format == Format::Delimited
        || options.read.delimiter.is_some();
    let accumulation = match table.get_statistics() {
        Some(statistics) if options.filter.is_empty() => accumulate_columns(&mut *table, statistics.row_count)?,
        _ => accumulate_rows(table, reader, file_name, options)?,
    };
    let has_irregular_rows = accumulation.has_irregular_rows;
    let profile = accumulation.into_profile(format, options.read.decimal, other_sheets);
    // Prose has lines and commas too. Under any other extension, a table must have numbers or be regular.
    let has_amounts = profile.columns.iter().any(|column| column.content == ColumnContent::Amounts);
    let is_regular = profile.layout.column_count > 1 && profile.report.row_count > 1 && !has_irregular_rows;
    if !is_declared && !has_amounts && !is_regular {
        return Err(TableError::NotATable.into());
    }
    match profile.report.defect {
        None | Some(RowDefect::ShiftedRow { .. }) => Ok(profile),
        Some(defect) => Err(defect.into()),
    }
}

fn accumulate_rows(
    table: Box<dyn TableReader + '_>,
    reader: Reader,
    file_name: &str,
    options: &ScanOptions,
) -> Result<Accumulation, ScanError> {
    let create_visitor = |layout: &Layout, is_first_part: bool| ProfileVisitor {
        layout: layout.clone(),
        census: if is_first_part { Census::new(layout) } else { Census::completed() },
        filtered_sums: (!options.filter.is_empty()).then(TableSums::default),
    };
    let (scan, scan_sums) = scan_with_sums(table, reader, file_name, options, create_visitor)?;
    let mut parts = scan.parts.into_iter();
    let mut first = parts.next().expect("a scan has at least one part").visitor;
    if let Some(sums) = &mut first.filtered_sums {
        parts.for_each(|part| sums.merge(part.visitor.filtered_sums.unwrap_or_default(), part.row_offset));
        sums.flush();
    }
    Ok(Accumulation {
        layout: scan.layout,
        report: scan.report,
        census: first.census,
        all_sums: scan_sums.sums,
        filtered_sums: first.filtered_sums,
        shifted_row: scan_sums.misplaced_number,
        has_irregular_rows: scan_sums.has_irregular_rows,
    })
}

/// For a columnar format: sums typed columns in place, and decodes a text column only while it holds numbers.
fn accumulate_columns(table: &mut dyn TableReader, row_count: u64) -> Result<Accumulation, TableError> {
    let layout = table.get_layout().clone();
    let typed_sums = table.sum_typed_columns()?;
    let is_typed = |index: usize| typed_sums.get(index).is_some_and(Option::is_some);
    let (typed_columns, mut open_columns): (Vec<_>, Vec<_>) =
        (0..layout.column_count).partition(|&index| is_typed(index));
    typed_columns.into_iter().for_each(|index| table.skip_column(index));

    let (mut sums, mut census) = (TableSums::default(), Census::new(&layout));
    while !open_columns.is_empty()
        && let Some(batch) = table.read_batch()?
    {
        sums.add_rows(&layout, batch, &batch.rows);
        census.add_rows(&layout, batch, &batch.rows);
        if census.is_complete() {
            let failed_columns = open_columns.extract_if(.., |index| sums.get_column_mut(*index).has_failed());
            failed_columns.for_each(|index| table.skip_column(index));
        }
    }
    sums.flush();
    for (index, typed_sum) in typed_sums.iter().enumerate() {
        let Some(typed_sum) = typed_sum else { continue };
        // A reader may ignore `skip_column`, so what the batches added is discarded.
        let column = sums.get_column_mut(index);
        *column = ColumnSum::default();
        if typed_sum.value_count > 0 {
            column.add_typed_sum(Decimal::new(typed_sum.mantissa, typed_sum.scale));
        }
    }
    let report = ScanReport { row_count, ..ScanReport::default() };
    Ok(Accumulation {
        layout,
        report,
        census,
        all_sums: sums,
        filtered_sums: None,
        shifted_row: None,
        has_irregular_rows: false,
    })
}

impl Accumulation {
    fn into_profile(
        mut self,
        format: Format,
        declared: Option<DecimalSeparator>,
        other_sheets: Vec<String>,
    ) -> TableProfile {
        self.all_sums.reserve_columns(self.layout.column_count);
        let inferred = self.all_sums.infer_separator(&self.layout, ColumnSum::get_separator_for_file);
        let column_count = self.all_sums.get_columns().len();
        let mut columns: Vec<_> = (0..column_count).map(|index| self.total_column(index, declared, inferred)).collect();
        while columns.len() > self.layout.column_count
            && columns.pop_if(|column| column.content == ColumnContent::NoNumbers).is_some()
        {}
        let is_ambiguous = columns.iter().any(|column| matches!(column.total, Err(SumError::AmbiguousSeparator(_))));
        let observed = self.all_sums.infer_separator(&self.layout, ColumnSum::get_separator).filter(|_| !is_ambiguous);
        TableProfile {
            format,
            layout: self.layout,
            report: self.report,
            columns,
            shifted_row: self.shifted_row,
            decimal_separator: declared.or(inferred).or(observed),
            other_sheets,
        }
    }

    fn total_column(
        &self,
        index: usize,
        declared: Option<DecimalSeparator>,
        inferred: Option<DecimalSeparator>,
    ) -> ColumnTotal {
        let (whole_column, no_rows) = (&self.all_sums.get_columns()[index], ColumnSum::default());
        let column = match &self.filtered_sums {
            Some(sums) => sums.get_columns().get(index).unwrap_or(&no_rows),
            None => whole_column,
        };
        let whole_content = self.census.classify(&self.layout, index, whole_column);
        ColumnTotal {
            name: self.layout.get_name(index),
            total: column.get_total(declared, whole_column.get_separator().or(inferred)),
            content: if column.has_only_numbers() { ColumnContent::Amounts } else { whole_content },
            unit: column.get_unit(),
            null_count: column.get_null_count(),
        }
    }
}
