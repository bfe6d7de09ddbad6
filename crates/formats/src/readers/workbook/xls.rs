//! Excel 97-2003 workbooks, which calamine parses whole.

use std::io::BufReader;

use assurance_core::file_format::Format;
use calamine::{Data, Range, Reader as _, SheetType, SheetVisible, Xls, XlsError, XlsOptions};
use foldhash::HashMap;

use super::SheetInfo;
use super::cell::{CellValue, UNCALCULATED_FORMULA};
use super::memory_sheet::MemoryWorkbook;
use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::source::Reader;

/// calamine allocates 32 bytes for each cell, blank or not, and returns only a copy. Twice this many take 427 MiB.
const MAX_XLS_CELLS: usize = 7_000_000;

pub(super) fn read_workbook(file: Reader) -> Result<MemoryWorkbook, TableError> {
    if file.size() > MAX_MEMORY_BYTES {
        return Err(Limit::Memory.into());
    }
    let mut workbook = MemoryWorkbook::new(Format::Xls, file.size());
    let mut options = XlsOptions::default();
    options.max_cells = MAX_XLS_CELLS;
    let mut parsed = Xls::new_with_options(BufReader::new(file), options).map_err(convert_error)?;
    let sheets = parsed.sheets_metadata().to_vec();
    let mut cells_by_sheet: HashMap<_, _> = parsed.worksheets().into_iter().collect();
    for (name, cells) in &mut cells_by_sheet {
        mark_uncalculated_formulas(cells, &parsed.worksheet_formula(name).map_err(convert_error)?);
    }
    drop(parsed);
    for sheet in sheets {
        if let Some(cells) = cells_by_sheet.remove(&sheet.name) {
            add_rows(&mut workbook, &cells)?;
        }
        let (is_visible, is_worksheet) = (sheet.visible == SheetVisible::Visible, sheet.typ == SheetType::WorkSheet);
        workbook.end_sheet(SheetInfo { name: sheet.name, is_visible, is_worksheet })?;
    }
    Ok(workbook)
}

/// Libraries such as xlwt store an empty string as the result of every formula. An xls has no flag that says so, and
/// one empty string may be a real result, so only a sheet in which all results are empty counts as uncalculated.
fn mark_uncalculated_formulas(cells: &mut Range<Data>, formulas: &Range<String>) {
    let (first_row, first_column) = formulas.start().unwrap_or_default();
    let positions =
        formulas.used_cells().map(|(row, column, _)| (first_row + row as u32, first_column + column as u32));
    if positions
        .clone()
        .all(|position| matches!(cells.get_value(position), Some(Data::String(text)) if text.is_empty()))
    {
        for position in positions {
            cells.set_value(position, Data::String(UNCALCULATED_FORMULA.into()));
        }
    }
}

fn add_rows(workbook: &mut MemoryWorkbook, cells: &Range<Data>) -> Result<(), Limit> {
    let (first_row, first_column) = cells.start().unwrap_or_default();
    for (row, row_cells) in (first_row..).zip(cells.rows()) {
        for (column, data) in (first_column..).zip(row_cells) {
            let error_text;
            let value = match data {
                Data::Int(number) => Some(CellValue::Number(*number as f64)),
                Data::Float(number) => Some(CellValue::Number(*number)),
                Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => CellValue::from_text(text),
                Data::Bool(value) => Some(CellValue::from_bool(*value)),
                Data::DateTime(date_time) => Some(CellValue::DateTime(*date_time)),
                Data::Error(error) => {
                    error_text = error.to_string();
                    Some(CellValue::Text(&error_text))
                }
                Data::Empty => None,
            };
            if let Some(value) = value {
                workbook.add_cells(column..column + 1, value)?;
            }
        }
        workbook.end_rows(row..row + 1)?;
    }
    Ok(())
}

fn convert_error(error: XlsError) -> TableError {
    match error {
        XlsError::CellLimitExceeded { .. } => Limit::Memory.into(),
        error => TableError::corrupt(error),
    }
}
