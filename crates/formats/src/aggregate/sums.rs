//! The sums of all columns of a table.

use assurance_core::number::{ColumnSum, DecimalSeparator};

use super::shapes::ShapeSums;
use crate::structure::Layout;
use crate::{Batch, RowSpan};

/// Unnamed columns are summed this far to the right of the last named one. A stray far cell then costs nothing.
const MAX_UNNAMED_COLUMNS: usize = 64;

#[derive(Default)]
pub struct TableSums {
    /// They lack some rows until [`TableSums::flush`].
    columns: Vec<ColumnSum>,
    shapes: Vec<ShapeSums>,
}

impl TableSums {
    pub fn add_rows(&mut self, layout: &Layout, batch: &Batch, spans: &[RowSpan]) {
        // Short rows under a very wide header cost no more than their own cells.
        let max_cell_count = spans.iter().map(|span| span.cell_count as usize).max().unwrap_or_default();
        let column_count = max_cell_count.min(layout.column_count + MAX_UNNAMED_COLUMNS);
        self.reserve_columns(column_count);
        for (index, (column, shapes)) in self.columns.iter_mut().zip(&mut self.shapes).enumerate().take(column_count) {
            if !column.has_failed() {
                shapes.add_cells(column, batch, spans, index);
            }
        }
    }

    pub fn flush(&mut self) {
        self.shapes.iter_mut().zip(&mut self.columns).for_each(|(shapes, column)| shapes.flush(column));
    }

    /// Adds the rows of `later`, whose row numbers are `row_offset` too low.
    pub fn merge(&mut self, mut later: Self, row_offset: u64) {
        later.flush();
        self.reserve_columns(later.columns.len());
        for (index, (column, shapes)) in later.columns.into_iter().zip(later.shapes).enumerate() {
            self.columns[index].merge(column, row_offset);
            self.shapes[index].has_blank_cell |= shapes.has_blank_cell;
        }
    }

    /// Makes sure that there are at least `column_count` columns.
    pub fn reserve_columns(&mut self, column_count: usize) {
        if self.columns.len() < column_count {
            self.columns.resize_with(column_count, ColumnSum::default);
            self.shapes.resize_with(column_count, ShapeSums::default);
        }
    }

    pub fn get_columns(&self) -> &[ColumnSum] {
        &self.columns
    }

    pub fn get_column_mut(&mut self, index: usize) -> &mut ColumnSum {
        self.reserve_columns(index + 1);
        &mut self.columns[index]
    }

    pub fn has_only_numbers(&self, index: usize) -> bool {
        self.columns.get(index).is_some_and(ColumnSum::has_only_numbers)
    }

    /// A column is not read past its first text cell, so this is false for a column that has one.
    pub fn has_blank_cell(&self, index: usize) -> bool {
        self.shapes.get(index).is_some_and(|shapes| shapes.has_blank_cell) && !self.columns[index].has_failed()
    }

    /// Returns the separator that all columns with evidence agree on, by `get_separator`. Without evidence, a file
    /// that is delimited by commas has decimal points: locales with a decimal comma delimit with semicolons.
    pub fn infer_separator(
        &self,
        layout: &Layout,
        get_separator: fn(&ColumnSum) -> Option<DecimalSeparator>,
    ) -> Option<DecimalSeparator> {
        let mut separators = self.columns.iter().filter(|column| !column.has_failed()).filter_map(get_separator);
        match separators.next() {
            Some(first) => separators.all(|separator| separator == first).then_some(first),
            None => (layout.delimiter == Some(b',')).then_some(DecimalSeparator::Point),
        }
    }
}
