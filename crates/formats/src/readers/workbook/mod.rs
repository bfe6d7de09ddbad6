//! Workbooks: opens one within the limits and selects its sheet.

mod cell;
mod memory_sheet;
mod ods;
mod sheet_reader;
mod xls;
mod xlsx;

use std::ops::ControlFlow;

use assurance_core::file_format::Format;

pub use cell::UNCALCULATED_FORMULA;
use cell::{CellCursor, CellValue};
use sheet_reader::SheetReader;

use super::{ReadOptions, TableReader};
use crate::archive::Archive;
use crate::error::TableError;
use crate::normalize_name;
use crate::source::Reader;
use crate::structure::HEADER_SAMPLE_ROWS;
use crate::structure::cell::is_number;

/// A text cell with at least this many words is prose.
const MIN_SENTENCE_WORDS: usize = 3;

/// The sheets of one workbook format.
trait Workbook<'a> {
    fn get_format(&self) -> Format;
    fn get_sheets(&self) -> &[SheetInfo];
    fn open_sheet(&mut self, sheet_index: usize) -> Result<Box<dyn CellCursor + 'a>, TableError>;
}

struct SheetInfo {
    name: String,
    is_visible: bool,
    /// False for a chart, dialog or macro sheet.
    is_worksheet: bool,
}

#[derive(PartialEq)]
enum SheetContent {
    Empty,
    /// A few lines in one column, with a sentence and no number among them.
    Prose,
    Data,
}

/// Opens the selected sheet. `format` only has to tell xls from the zip-based formats.
pub(super) fn open<'a>(
    file: Reader<'a>,
    format: Format,
    options: &ReadOptions,
) -> Result<Box<dyn TableReader + 'a>, TableError> {
    let task = file.task();
    let mut workbook = open_workbook(file, format)?;
    let sheet_index = match options.sheet {
        Some(name) => find_sheet(workbook.get_sheets(), name)?,
        None => select_only_sheet(&mut *workbook, options.skip_cover_sheets)?,
    };
    Ok(Box::new(SheetReader::open(workbook, sheet_index, options, task)?))
}

fn open_workbook<'a>(file: Reader<'a>, format: Format) -> Result<Box<dyn Workbook<'a> + 'a>, TableError> {
    if format == Format::Xls {
        return Ok(Box::new(xls::read_workbook(file)?));
    }
    let mut archive = Archive::open(file.clone())?;
    if archive.list_entries()?.iter().any(|entry| entry.name == ods::CONTENT_PATH) {
        return Ok(Box::new(ods::read_workbook(&mut archive, file.size())?));
    }
    Ok(Box::new(xlsx::Xlsx::open(archive)?))
}

/// An exact match takes precedence over one that differs in case or spacing.
fn find_sheet(sheets: &[SheetInfo], name: &str) -> Result<usize, TableError> {
    let key = normalize_name(name);
    sheets
        .iter()
        .position(|sheet| sheet.name == name)
        .or_else(|| sheets.iter().position(|sheet| normalize_name(&sheet.name) == key))
        .ok_or_else(|| TableError::NoSuchSheet(sheets.iter().map(|sheet| sheet.name.clone()).collect()))
}

/// Selects the one visible sheet that is not empty. A guess among several could check the wrong one.
fn select_only_sheet(workbook: &mut dyn Workbook<'_>, skip_cover_sheets: bool) -> Result<usize, TableError> {
    let sheet_count = workbook.get_sheets().len();
    let mut non_empty_indexes = Vec::new();
    let mut data_indexes = Vec::new();
    for sheet_index in 0..sheet_count {
        let sheet = &workbook.get_sheets()[sheet_index];
        if !sheet.is_visible || !sheet.is_worksheet {
            continue;
        }
        if sheet_count == 1 {
            return Ok(sheet_index);
        }
        let content = classify_sheet(workbook, sheet_index)?;
        if content != SheetContent::Empty {
            non_empty_indexes.push(sheet_index);
        }
        if content == SheetContent::Data {
            data_indexes.push(sheet_index);
        }
    }
    match (&non_empty_indexes[..], &data_indexes[..]) {
        ([], _) => Err(TableError::Empty),
        (&[sheet_index], _) => Ok(sheet_index),
        (_, &[sheet_index]) if skip_cover_sheets => Ok(sheet_index),
        _ => {
            let names = non_empty_indexes.iter().map(|&index| workbook.get_sheets()[index].name.clone());
            Err(TableError::AmbiguousSheet(names.collect()))
        }
    }
}

/// Classifies a sheet by its first cells.
fn classify_sheet(workbook: &mut dyn Workbook<'_>, sheet_index: usize) -> Result<SheetContent, TableError> {
    let mut cell_count = 0;
    let mut first_column = None;
    let mut has_sentence = false;
    let flow = workbook.open_sheet(sheet_index)?.visit_cells(&mut |position, value| {
        cell_count += 1;
        let is_in_first_column = position.column == *first_column.get_or_insert(position.column);
        match value {
            CellValue::Text(text)
                if is_in_first_column && cell_count <= HEADER_SAMPLE_ROWS && !is_number(text.as_bytes()) =>
            {
                has_sentence |= text.split_whitespace().count() >= MIN_SENTENCE_WORDS;
                Ok(ControlFlow::Continue(()))
            }
            _ => Ok(ControlFlow::Break(())),
        }
    })?;
    Ok(match cell_count {
        0 => SheetContent::Empty,
        _ if has_sentence && flow.is_continue() => SheetContent::Prose,
        _ => SheetContent::Data,
    })
}
