//! Rows with more or fewer cells than the header, and whether their cells may have shifted.

use super::body::has_foreign_delimiter;
use super::cell::{has_digit, is_number};
use super::layout::Layout;
use super::report::RowDefect;
use crate::Row;
use crate::aggregate::TableSums;

#[derive(Clone, Copy)]
enum RowAnomaly {
    /// It has a value past the header's last cell.
    Long,
    /// It is one cell, and has another delimiter in it.
    ForeignDelimiter,
    /// It ends with delimiters that the other rows lack.
    Padded,
    /// It may have omitted its trailing empty cells, as some exports do.
    Short,
    /// It is short, and yet ends with an empty cell.
    ShortAndPadded,
    /// It is one cell, with digits in it.
    Unsplit,
    /// In a sheet, its last cell is blank and the cell after that is a number.
    ShiftedRight,
    /// In a sheet, it has its last cell and the cell after that, as if of an unnamed column.
    UnnamedColumn,
}

const ANOMALY_COUNT: usize = RowAnomaly::UnnamedColumn as usize + 1;

pub struct RowWidths {
    /// For each [`RowAnomaly`], the number and cell count of the first row that has it.
    first_rows: [Option<(u64, usize)>; ANOMALY_COUNT],
    /// The fewest cells in a [`RowAnomaly::Short`] row.
    min_short_cell_count: usize,
    /// The fewest cells in any data row.
    pub min_cell_count: usize,
}

/// Returns whether a row of a sheet has values only to the right of the table.
pub fn is_beside_table(layout: &Layout, row: Row) -> bool {
    !row.batch.is_delimited && (0..layout.column_count).all(|index| row.cell(index).is_empty())
}

impl RowWidths {
    pub fn new(layout: &Layout) -> Self {
        let cell_count = layout.min_cell_count;
        Self { first_rows: [None; ANOMALY_COUNT], min_short_cell_count: cell_count, min_cell_count: cell_count }
    }

    pub fn add_data_row(&mut self, layout: &Layout, row: Row) {
        if (layout.min_cell_count..=layout.max_cell_count).contains(&row.cell_count()) {
            return;
        }
        self.min_cell_count = self.min_cell_count.min(row.cell_count());
        let anomaly =
            if row.batch.is_delimited { classify_text_row(layout, row) } else { classify_sheet_row(layout, row) };
        let Some(anomaly) = anomaly else { return };
        if let RowAnomaly::Short = anomaly {
            self.min_short_cell_count = self.min_short_cell_count.min(row.cell_count());
        }
        self.first_rows[anomaly as usize].get_or_insert((row.number(), row.cell_count()));
    }

    /// Adds the rows of `later`, whose row numbers are `row_offset` too low.
    pub fn merge(&mut self, later: &Self, row_offset: u64) {
        self.min_short_cell_count = self.min_short_cell_count.min(later.min_short_cell_count);
        self.min_cell_count = self.min_cell_count.min(later.min_cell_count);
        for (first_row, later_row) in self.first_rows.iter_mut().zip(later.first_rows) {
            *first_row = first_row.or(later_row.map(|(row, cell_count)| (row + row_offset, cell_count)));
        }
    }

    pub fn has_anomalies(&self) -> bool {
        self.first_rows.iter().any(Option::is_some)
    }

    /// Returns the first row whose cells are certainly not under their names.
    pub fn find_shifted_row(&self, layout: &Layout) -> Option<RowDefect> {
        self.find_first(layout, [RowAnomaly::Long, RowAnomaly::ForeignDelimiter])
    }

    /// Returns the first row that may have lost a number, or have one under the wrong name. A total needs this
    /// stricter test, because it depends on every row's number.
    pub fn find_row_with_misplaced_number(&self, layout: &Layout, sums: &TableSums) -> Option<RowDefect> {
        let last_index = layout.column_count.checked_sub(1)?;
        let ends_with_numbers = sums.has_only_numbers(last_index);
        let has_unnamed_column = self.first_rows[RowAnomaly::UnnamedColumn as usize].is_some();
        let anomalies = [
            (RowAnomaly::Long, true),
            (RowAnomaly::ForeignDelimiter, true),
            (RowAnomaly::Padded, !ends_with_numbers || sums.has_blank_cell(last_index)),
            (RowAnomaly::Short, self.may_short_rows_lack_numbers(layout, sums)),
            (RowAnomaly::ShortAndPadded, true),
            (RowAnomaly::Unsplit, true),
            (RowAnomaly::ShiftedRight, ends_with_numbers && !has_unnamed_column),
        ];
        self.find_first(layout, anomalies.into_iter().filter(|(_, is_harmful)| *is_harmful).map(|(anomaly, _)| anomaly))
    }

    fn find_first(&self, layout: &Layout, anomalies: impl IntoIterator<Item = RowAnomaly>) -> Option<RowDefect> {
        let (row, cell_count) = anomalies.into_iter().filter_map(|anomaly| self.first_rows[anomaly as usize]).min()?;
        Some(RowDefect::ShiftedRow { row, cell_count, column_count: layout.column_count })
    }

    /// If a short row omits a column of numbers, only a ledger's pattern (debit or else credit) distinguishes omitted
    /// blank cells from a lost cell. Text among the numbers of the last cell that the row has also shows a lost cell.
    fn may_short_rows_lack_numbers(&self, layout: &Layout, sums: &TableSums) -> bool {
        let last_present = self.min_short_cell_count.saturating_sub(1);
        let first_omitted =
            (self.min_short_cell_count..layout.column_count).find(|&index| sums.has_only_numbers(index));
        let is_ledger = |index: usize| sums.has_blank_cell(index - 1) && !sums.has_blank_cell(layout.column_count - 1);
        let has_shifted_text =
            sums.get_columns().get(last_present).is_some_and(|column| column.has_numbers() && column.has_failed());
        first_omitted.is_some_and(|index| !is_ledger(index)) || has_shifted_text
    }
}

fn classify_text_row(layout: &Layout, row: Row) -> Option<RowAnomaly> {
    let cell_count = row.cell_count();
    if cell_count > layout.max_cell_count {
        if row.trimmed_cell_count() > layout.column_count {
            return Some(RowAnomaly::Long);
        }
        return (cell_count > layout.padded_cell_count).then_some(RowAnomaly::Padded);
    }
    // A line that continues the description of the row above it has no number that could be misplaced.
    if row.cell(0).is_empty() && !row.cells().any(|cell| is_number(&cell)) {
        return None;
    }
    Some(match cell_count {
        1 if has_foreign_delimiter(&row.cell(0)) || row.cell(0).iter().any(|byte| b";\t|".contains(byte)) => {
            RowAnomaly::ForeignDelimiter
        }
        1 if has_digit(&row.cell(0)) => RowAnomaly::Unsplit,
        _ if row.trimmed_cell_count() < cell_count => RowAnomaly::ShortAndPadded,
        _ => RowAnomaly::Short,
    })
}

fn classify_sheet_row(layout: &Layout, row: Row) -> Option<RowAnomaly> {
    let (last_cell, next_cell) = (row.cell(layout.column_count - 1), row.cell(layout.column_count));
    if !last_cell.is_empty() && !next_cell.is_empty() {
        return Some(RowAnomaly::UnnamedColumn);
    }
    is_number(&next_cell).then_some(RowAnomaly::ShiftedRight)
}
