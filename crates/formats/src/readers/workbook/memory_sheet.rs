//! Workbooks that are parsed into memory: xls and ods. Repeated rows and cells are stored once.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use assurance_core::file_format::Format;
use calamine::ExcelDateTime;

use super::cell::{CellCursor, CellPosition, CellValue, CellVisitor};
use super::{SheetInfo, Workbook};
use crate::error::{Limit, MAX_CELLS, MAX_MEMORY_BYTES, TableError};

pub(super) struct MemoryWorkbook {
    format: Format,
    file_size: u64,
    sheets: Vec<SheetInfo>,
    contents: Vec<Rc<MemorySheet>>,
    /// The sheet that is being built.
    current: MemorySheet,
    /// The cells of the row that is being built, and the bytes of their text, with repeats counted.
    row_size: ExpandedSize,
    expanded_size: ExpandedSize,
    stored_bytes: u64,
}

#[derive(Default)]
struct ExpandedSize {
    cell_count: u64,
    text_bytes: u64,
}

#[derive(Default)]
struct MemorySheet {
    rows: Vec<RowRun>,
    cells: Vec<CellRun>,
    text: String,
}

/// Identical rows.
struct RowRun {
    rows: Range<u32>,
    cell_indexes: Range<u32>,
}

/// Identical cells in one row.
struct CellRun {
    columns: Range<u32>,
    value: StoredValue,
}

enum StoredValue {
    Text(Range<u32>),
    Number(f64),
    DateTime(ExcelDateTime),
}

impl MemoryWorkbook {
    pub fn new(format: Format, file_size: u64) -> Self {
        Self {
            format,
            file_size,
            sheets: Vec::new(),
            contents: Vec::new(),
            current: MemorySheet::default(),
            row_size: ExpandedSize::default(),
            expanded_size: ExpandedSize::default(),
            stored_bytes: 0,
        }
    }

    /// Adds `value` in each of `columns` to the current row.
    pub fn add_cells(&mut self, columns: Range<u32>, value: CellValue) -> Result<(), Limit> {
        let text_bytes = if let CellValue::Text(text) = value { text.len() } else { 0 };
        self.reserve(size_of::<CellRun>() + text_bytes)?;
        self.row_size.cell_count += columns.len() as u64;
        self.row_size.text_bytes += columns.len() as u64 * text_bytes as u64;
        let value = match value {
            CellValue::Number(number) => StoredValue::Number(number),
            CellValue::DateTime(date_time) => StoredValue::DateTime(date_time),
            CellValue::Text(text) => {
                let start = self.current.text.len() as u32;
                self.current.text += text;
                StoredValue::Text(start..self.current.text.len() as u32)
            }
        };
        self.current.cells.push(CellRun { columns, value });
        Ok(())
    }

    /// Ends the current row, which occupies each of `rows`.
    pub fn end_rows(&mut self, rows: Range<u32>) -> Result<(), Limit> {
        let row_size = std::mem::take(&mut self.row_size);
        if row_size.cell_count == 0 {
            return Ok(());
        }
        // Repeats cost no memory, but a few bytes of them could take hours to visit.
        let ExpandedSize { cell_count, text_bytes } = &mut self.expanded_size;
        *cell_count = cell_count.saturating_add(row_size.cell_count.saturating_mul(rows.len() as u64));
        *text_bytes = text_bytes.saturating_add(row_size.text_bytes.saturating_mul(rows.len() as u64));
        if *cell_count > MAX_CELLS {
            return Err(Limit::Cells);
        }
        Limit::check_inflation(self.file_size, *text_bytes)?;
        self.reserve(size_of::<RowRun>())?;
        let first_cell_index = self.current.rows.last().map_or(0, |run| run.cell_indexes.end);
        self.current.rows.push(RowRun { rows, cell_indexes: first_cell_index..self.current.cells.len() as u32 });
        Ok(())
    }

    pub fn end_sheet(&mut self, sheet: SheetInfo) -> Result<(), Limit> {
        self.reserve(size_of::<SheetInfo>() + size_of::<MemorySheet>() + sheet.name.len())?;
        self.sheets.push(sheet);
        self.contents.push(Rc::new(std::mem::take(&mut self.current)));
        Ok(())
    }

    fn reserve(&mut self, byte_count: usize) -> Result<(), Limit> {
        // The rest of the limit is for the parser's buffers and the batches.
        const MAX_STORED_BYTES: u64 = MAX_MEMORY_BYTES / 4 * 3;
        self.stored_bytes += byte_count as u64;
        if self.stored_bytes > MAX_STORED_BYTES { Err(Limit::Memory) } else { Ok(()) }
    }
}

impl<'a> Workbook<'a> for MemoryWorkbook {
    fn get_format(&self) -> Format {
        self.format
    }

    fn get_sheets(&self) -> &[SheetInfo] {
        &self.sheets
    }

    fn open_sheet(&mut self, sheet_index: usize) -> Result<Box<dyn CellCursor + 'a>, TableError> {
        let sheet = Rc::clone(&self.contents[sheet_index]);
        Ok(Box::new(MemoryCursor { sheet, row_run_index: 0, rows: 0..0, cell_indexes: 0..0, columns: 0..0, row: 0 }))
    }
}

/// Each range holds what is still to be visited at its level.
struct MemoryCursor {
    sheet: Rc<MemorySheet>,
    /// The index of the next row run.
    row_run_index: usize,
    rows: Range<u32>,
    cell_indexes: Range<u32>,
    columns: Range<u32>,
    row: u32,
}

impl MemoryCursor {
    /// Returns the next position, and the index of the cell run that covers it.
    fn advance(&mut self) -> Option<(CellPosition, usize)> {
        loop {
            if let Some(column) = self.columns.next() {
                return Some((CellPosition { row: self.row, column }, self.cell_indexes.start as usize - 1));
            }
            if let Some(cell_index) = self.cell_indexes.next() {
                self.columns = self.sheet.cells[cell_index as usize].columns.clone();
            } else if let Some(row) = self.rows.next() {
                self.row = row;
                self.cell_indexes = self.sheet.rows[self.row_run_index - 1].cell_indexes.clone();
            } else {
                self.rows = self.sheet.rows.get(self.row_run_index)?.rows.clone();
                self.row_run_index += 1;
            }
        }
    }
}

impl CellCursor for MemoryCursor {
    fn visit_cells(&mut self, visit: &mut CellVisitor) -> Result<ControlFlow<()>, TableError> {
        while let Some((position, cell_index)) = self.advance() {
            let value = match &self.sheet.cells[cell_index].value {
                StoredValue::Text(range) => CellValue::Text(&self.sheet.text[range.start as usize..range.end as usize]),
                StoredValue::Number(number) => CellValue::Number(*number),
                StoredValue::DateTime(date_time) => CellValue::DateTime(*date_time),
            };
            if visit(position, value)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
