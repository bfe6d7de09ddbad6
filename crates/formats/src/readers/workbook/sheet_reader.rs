//! Collects the cells of a sheet into batches of rows.

use std::ops::ControlFlow;

use assurance_core::file_format::Format;

use super::cell::{CellCursor, CellPosition, CellValue};
use super::{SheetContent, Workbook, classify_sheet};
use crate::Layout;
use crate::error::{Limit, MAX_COLUMNS, MAX_ROW_BYTES, TableError};
use crate::readers::batch::{BATCH_BYTES, Batch, BlankCellBudget};
use crate::readers::{ReadOptions, TableReader};
use crate::structure::HEADER_SAMPLE_ROWS;
use assurance_core::task::TaskState;

pub(super) struct SheetReader<'a> {
    workbook: Box<dyn Workbook<'a> + 'a>,
    sheet_index: usize,
    /// `None` once every cell has been read.
    cursor: Option<Box<dyn CellCursor + 'a>>,
    builder: BatchBuilder,
    layout: Layout,
    /// Whether the batch that the layout was detected from is still to be returned.
    has_pending_batch: bool,
    task: &'a TaskState,
}

/// A batch is known to be complete only when the first cell of the next row arrives, so two are in use.
struct BatchBuilder {
    complete: Batch,
    partial: Batch,
    last_position: Option<CellPosition>,
    /// The rows that the next batch should have. The first batch is the sample for header detection.
    min_row_count: usize,
    blank_cells: BlankCellBudget,
}

impl<'a> SheetReader<'a> {
    pub fn open(
        mut workbook: Box<dyn Workbook<'a> + 'a>,
        sheet_index: usize,
        options: &ReadOptions,
        task: &'a TaskState,
    ) -> Result<Self, TableError> {
        let builder = BatchBuilder {
            complete: Batch::new(false),
            partial: Batch::new(false),
            last_position: None,
            min_row_count: HEADER_SAMPLE_ROWS + options.header_row.unwrap_or_default().min(u32::MAX.into()) as usize,
            blank_cells: BlankCellBudget::default(),
        };
        let cursor = Some(workbook.open_sheet(sheet_index)?);
        let layout = Layout::default();
        let mut reader = Self { workbook, sheet_index, cursor, builder, layout, has_pending_batch: true, task };
        if !reader.fill_batch()? {
            return Err(TableError::Empty);
        }
        reader.layout = Layout::detect(&mut reader.builder.complete, options)?;
        reader.layout.sheet = Some(reader.workbook.get_sheets()[sheet_index].name.clone());
        Ok(reader)
    }

    /// Reads the next complete batch. Returns whether it has rows.
    fn fill_batch(&mut self) -> Result<bool, TableError> {
        self.task.check_cancelled()?;
        let Some(cursor) = &mut self.cursor else { return Ok(false) };
        if cursor.visit_cells(&mut |position, value| self.builder.add_cell(position, value))?.is_continue() {
            self.cursor = None;
            self.builder.complete_batch();
        }
        Ok(!self.builder.complete.rows.is_empty())
    }
}

impl TableReader for SheetReader<'_> {
    fn get_layout(&self) -> &Layout {
        &self.layout
    }

    fn get_format(&self) -> Format {
        self.workbook.get_format()
    }

    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        let has_batch = std::mem::take(&mut self.has_pending_batch) || self.fill_batch()?;
        Ok(has_batch.then_some(&self.builder.complete))
    }

    fn list_other_sheets(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for sheet_index in 0..self.workbook.get_sheets().len() {
            if sheet_index != self.sheet_index
                && self.workbook.get_sheets()[sheet_index].is_worksheet
                && classify_sheet(&mut *self.workbook, sheet_index) != Ok(SheetContent::Empty)
            {
                names.push(self.workbook.get_sheets()[sheet_index].name.clone());
            }
        }
        names
    }
}

impl BatchBuilder {
    /// Adds a cell. Breaks if that completed a batch.
    fn add_cell(&mut self, position: CellPosition, value: CellValue) -> Result<ControlFlow<()>, TableError> {
        let previous_position = self.last_position.replace(position);
        if previous_position >= self.last_position {
            return Err(TableError::corrupt("the cells of the sheet are out of order"));
        }
        if position.column as usize >= MAX_COLUMNS {
            return Err(Limit::Columns.into());
        }
        let mut flow = ControlFlow::Continue(());
        let mut blank_count = position.column;
        match previous_position {
            Some(previous) if previous.row == position.row => blank_count -= previous.column + 1,
            _ => {
                if self.is_batch_full() {
                    self.complete_batch();
                    flow = ControlFlow::Break(());
                }
                self.partial.start_row(u64::from(position.row) + 1);
            }
        }
        self.blank_cells.spend(blank_count.into(), 1)?;
        for _ in 0..blank_count {
            self.partial.end_cell(0);
        }
        let terminator = value.format_into(&mut self.partial.bytes)?;
        self.partial.end_cell(terminator);
        if self.partial.bytes.len() > 2 * MAX_ROW_BYTES {
            return Err(Limit::RowBytes.into());
        }
        Ok(flow)
    }

    fn is_batch_full(&self) -> bool {
        let has_enough_rows = self.partial.rows.len() >= self.min_row_count;
        self.partial.bytes.len() > if has_enough_rows { BATCH_BYTES } else { MAX_ROW_BYTES }
    }

    fn complete_batch(&mut self) {
        std::mem::swap(&mut self.complete, &mut self.partial);
        self.partial.clear();
        self.min_row_count = 0;
    }
}
