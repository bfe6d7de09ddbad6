//! The cells of one sheet.
//!
//! Cells in the form that nearly every writer uses are matched as bytes. Any other cell, and any that spans two
//! buffers, goes through the XML parser.

use std::ops::ControlFlow;
use std::rc::Rc;

use calamine::{ExcelDateTime, ExcelDateTimeType};
use quick_xml::events::Event;

use super::strings::{SharedStrings, TextKind, read_text};
use crate::error::{MAX_COLUMNS, TableError};
use crate::readers::workbook::cell::{CellCursor, CellPosition, CellValue, CellVisitor, UNCALCULATED_FORMULA};
use crate::xml::{TRUNCATED_XML, XmlReader, get_attribute};

/// The workbook-wide data that decides the value of a cell.
#[derive(Default)]
pub(super) struct WorkbookContext {
    pub shared_strings: SharedStrings,
    pub date_styles: Vec<Option<ExcelDateTimeType>>,
    pub is_1904: bool,
    /// Whether the workbook asks to be recalculated on load. Libraries that cannot evaluate formulas set this, and
    /// store 0 or an empty string as each result.
    pub needs_calculation: bool,
}

/// A `<c>` element. Absent attributes are empty.
#[derive(Default)]
struct RawCell<'a> {
    reference: &'a [u8],
    style: &'a [u8],
    cell_type: &'a [u8],
    /// `None` if the cell has no value element.
    text: Option<&'a [u8]>,
    has_formula: bool,
    /// The range that the cell's array formula fills.
    array_range: &'a [u8],
}

pub(super) struct SheetCursor<'a> {
    xml: XmlReader<'a>,
    state: SheetState,
    is_in_sheet_data: bool,
}

struct SheetState {
    context: Rc<WorkbookContext>,
    /// The 1-based number of the current row. A row or cell without a reference follows the previous one.
    row_number: u32,
    next_column: u32,
    /// For each column, the number of the last row that an array formula fills. Only its first cell has the formula.
    array_end_rows: Vec<u32>,
    /// Whether the visitor has asked to pause.
    is_paused: bool,
}

/// The children of a `<c>` element, from the XML parser.
#[derive(Default)]
struct CellChildren {
    text: Option<String>,
    has_formula: bool,
    array_range: String,
}

impl<'a> SheetCursor<'a> {
    pub fn new(xml: XmlReader<'a>, context: Rc<WorkbookContext>) -> Self {
        let state = SheetState { context, row_number: 0, next_column: 0, array_end_rows: Vec::new(), is_paused: false };
        Self { xml, state, is_in_sheet_data: false }
    }
}

impl CellCursor for SheetCursor<'_> {
    fn visit_cells(&mut self, visit: &mut CellVisitor) -> Result<ControlFlow<()>, TableError> {
        self.state.is_paused = false;
        while !self.state.is_paused {
            match self.xml.read_event()? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "sheetData" => self.is_in_sheet_data = true,
                    "row" if self.is_in_sheet_data => self.state.start_row(get_attribute(&tag, "r")?.as_bytes())?,
                    "c" if self.is_in_sheet_data => {
                        let (reference, style) = (get_attribute(&tag, "r")?, get_attribute(&tag, "s")?);
                        let cell_type = get_attribute(&tag, "t")?;
                        let children = read_cell_children(&mut self.xml, cell_type == "inlineStr")?;
                        let cell = RawCell {
                            reference: reference.as_bytes(),
                            style: style.as_bytes(),
                            cell_type: cell_type.as_bytes(),
                            text: children.text.as_ref().map(String::as_bytes),
                            has_formula: children.has_formula,
                            array_range: children.array_range.as_bytes(),
                        };
                        self.state.add_cell(cell, visit)?;
                    }
                    _ => {}
                },
                Event::End(tag) => self.is_in_sheet_data &= tag.local_name().as_ref() != "sheetData",
                Event::Eof if self.is_in_sheet_data => return Err(TRUNCATED_XML),
                // The part is read to its end because only then is its checksum verified.
                Event::Eof => return Ok(ControlFlow::Continue(())),
                _ => continue,
            }
            if self.is_in_sheet_data {
                self.xml.consume_raw(|bytes| self.state.add_common_cells(bytes, visit))?;
            }
        }
        Ok(ControlFlow::Break(()))
    }
}

fn read_cell_children(xml: &mut XmlReader, is_inline_string: bool) -> Result<CellChildren, TableError> {
    let mut children = CellChildren::default();
    loop {
        match xml.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "is" => read_text(xml, TextKind::Rich, children.text.get_or_insert_default())?,
                "v" if !is_inline_string => read_text(xml, TextKind::Plain, children.text.get_or_insert_default())?,
                name => {
                    children.has_formula |= name == "f";
                    if name == "f" && get_attribute(&tag, "t")? == "array" {
                        children.array_range = get_attribute(&tag, "ref")?;
                    }
                    read_text(xml, TextKind::Plain, &mut String::new())?;
                }
            },
            Event::End(_) | Event::Eof => return Ok(children),
            _ => {}
        }
    }
}

impl SheetState {
    /// Reads rows and cells while they have the common form. Returns the number of bytes consumed.
    fn add_common_cells(&mut self, bytes: &[u8], visit: &mut CellVisitor) -> Result<usize, TableError> {
        let mut rest = bytes;
        while !self.is_paused {
            if let Some((cell, after_cell)) = match_common_cell(rest) {
                self.add_cell(cell, visit)?;
                rest = after_cell;
            } else if let Some((row_number, after_tag)) = match_common_row(rest) {
                self.start_row(row_number)?;
                rest = after_tag;
            } else {
                break;
            }
        }
        Ok(bytes.len() - rest.len())
    }

    fn start_row(&mut self, reference: &[u8]) -> Result<(), TableError> {
        let row_number = if reference.is_empty() { self.row_number.checked_add(1) } else { parse_index(reference) };
        self.row_number = row_number.ok_or_else(create_reference_error)?;
        self.next_column = 0;
        Ok(())
    }

    #[inline(always)]
    fn add_cell(&mut self, mut cell: RawCell, visit: &mut CellVisitor) -> Result<(), TableError> {
        let position = match cell.reference {
            [] => self.row_number.checked_sub(1).map(|row| CellPosition { row, column: self.next_column }),
            reference => parse_reference(reference),
        };
        let position = position.ok_or_else(create_reference_error)?;
        self.next_column = position.column.saturating_add(1);
        if !cell.array_range.is_empty() {
            self.add_array_range(position, cell.array_range);
        }
        cell.has_formula |= self.array_end_rows.get(position.column as usize).is_some_and(|&end| position.row < end);
        if let Some(value) = self.context.get_value(&cell)? {
            self.is_paused = visit(position, value)?.is_break();
        }
        Ok(())
    }

    /// Records a range such as `C2:D9`, which starts at `first`.
    #[cold]
    fn add_array_range(&mut self, first: CellPosition, range: &[u8]) {
        let Some(last) = range.rsplit(|&byte| byte == b':').next().and_then(parse_reference) else { return };
        let end_column = (last.column as usize + 1).min(MAX_COLUMNS);
        if self.array_end_rows.len() < end_column {
            self.array_end_rows.resize(end_column, 0);
        }
        if let Some(end_rows) = self.array_end_rows.get_mut(first.column as usize..end_column) {
            end_rows.fill(last.row + 1);
        }
    }
}

impl WorkbookContext {
    #[inline(always)]
    fn get_value<'a>(&'a self, cell: &RawCell<'a>) -> Result<Option<CellValue<'a>>, TableError> {
        let bytes = cell.text.unwrap_or_default().trim_ascii();
        if cell.has_formula && self.is_placeholder(cell, bytes) {
            return Ok(Some(CellValue::Text(UNCALCULATED_FORMULA)));
        }
        let decode = || str::from_utf8(bytes).map_err(TableError::corrupt);
        match cell.cell_type {
            _ if bytes.is_empty() => Ok(None),
            b"" | b"n" => Ok(self.parse_number(decode()?, cell.style)),
            b"s" => {
                let text = parse_index(bytes).and_then(|index| self.shared_strings.get(index as usize));
                Ok(CellValue::from_text(text.ok_or_else(|| TableError::corrupt("a shared string is missing"))?))
            }
            b"b" => Ok(Some(CellValue::from_bool(!matches!(bytes, b"0" | b"false")))),
            _ => Ok(CellValue::from_text(decode()?)),
        }
    }

    /// Whether the stored `result` of a formula was never calculated.
    fn is_placeholder(&self, cell: &RawCell, result: &[u8]) -> bool {
        match cell.cell_type {
            _ if cell.text.is_none() => true,
            // An empty string is a real result of a string formula, as in `=IF(A1, "", "x")`.
            b"str" | b"inlineStr" => self.needs_calculation && matches!(result, b"" | b"0"),
            _ if result.is_empty() => true,
            b"" | b"n" => self.needs_calculation && result.iter().all(|byte| b"0.".contains(byte)),
            _ => false,
        }
    }

    #[inline(always)]
    fn parse_number<'a>(&self, text: &'a str, style: &[u8]) -> Option<CellValue<'a>> {
        let Ok(number) = text.parse() else { return CellValue::from_text(text) };
        Some(match parse_index(style).and_then(|index| *self.date_styles.get(index as usize)?) {
            Some(date_type) => CellValue::DateTime(ExcelDateTime::new(number, date_type, self.is_1904)),
            None => CellValue::Number(number),
        })
    }
}

/// Matches `</row><row r="7" spans="1:8">`. Returns the row number and the bytes after the tag.
fn match_common_row(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (row_number, rest) = split_at_byte(bytes.strip_prefix(b"</row><row r=\"")?, b'"')?;
    Some((row_number, split_at_byte(rest, b'>')?.1))
}

/// Matches `<c r="B7" s="1" t="s"><f>A7</f><v>12</v></c>`, in which any part may be absent. Returns the cell and the
/// bytes after it.
#[inline(always)]
fn match_common_cell(bytes: &[u8]) -> Option<(RawCell<'_>, &[u8])> {
    let mut cell = RawCell::default();
    let mut rest = bytes.strip_prefix(b"<c")?;
    let attributes = [(b" r=\"", &mut cell.reference), (b" s=\"", &mut cell.style), (b" t=\"", &mut cell.cell_type)];
    for (prefix, field) in attributes {
        if let Some(value) = rest.strip_prefix(prefix) {
            (*field, rest) = split_at_byte(value, b'"')?;
        }
    }
    if let Some(after_cell) = rest.strip_prefix(b"/>") {
        return Some((cell, after_cell));
    }
    rest = rest.strip_prefix(b">")?;
    if let Some(formula @ [b' ' | b'>', ..]) = rest.strip_prefix(b"<f") {
        rest = skip_common_formula(formula)?;
        cell.has_formula = true;
    }
    let (prefix, suffix): (&[u8], &[u8]) =
        if cell.cell_type == b"inlineStr" { (b"<is><t>", b"</t></is></c>") } else { (b"<v>", b"</v></c>") };
    let (text, rest) = split_plain_text(rest.strip_prefix(prefix)?)?;
    cell.text = Some(text);
    Some((cell, rest.strip_prefix(suffix)?))
}

/// Skips the rest of an `<f>` element, unless it is an array formula.
fn skip_common_formula(bytes: &[u8]) -> Option<&[u8]> {
    let (formula, rest) = bytes.split_at(memchr::memchr(b'<', bytes)?);
    if !formula.starts_with(b">") && !formula.starts_with(b" t=\"shared\"") {
        return None;
    }
    rest.strip_prefix(b"</f>").or(formula.ends_with(b"/>").then_some(rest))
}

/// Splits before the first tag, or before the first byte that may need decoding.
#[inline(always)]
fn split_plain_text(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(bytes.split_at(bytes.iter().position(|byte| matches!(byte, b'<' | b'&' | b'_' | b'\r'))?))
}

#[inline(always)]
fn split_at_byte(bytes: &[u8], delimiter: u8) -> Option<(&[u8], &[u8])> {
    let index = bytes.iter().position(|&byte| byte == delimiter)?;
    Some((&bytes[..index], &bytes[index + 1..]))
}

/// Parses a reference such as `B7`, which is row 6 and column 1.
fn parse_reference(reference: &[u8]) -> Option<CellPosition> {
    /// More letters would overflow the column index.
    const MAX_LETTERS: usize = 6;
    let letter_count = reference.iter().position(|byte| !byte.is_ascii_alphabetic())?;
    if letter_count > MAX_LETTERS {
        return None;
    }
    let (letters, digits) = reference.split_at(letter_count);
    let column_number = letters.iter().fold(0u32, |number, letter| number * 26 + u32::from(letter & 0x1f));
    Some(CellPosition { row: parse_index(digits)?.checked_sub(1)?, column: column_number.checked_sub(1)? })
}

/// Parses decimal digits several times faster than UTF-8 validation followed by `str::parse`.
fn parse_index(digits: &[u8]) -> Option<u32> {
    const MAX_DIGITS: usize = 9;
    if digits.len() > MAX_DIGITS {
        return None;
    }
    digits.iter().try_fold(0, |index, &digit| Some(index * 10 + char::from(digit).to_digit(10)?))
}

fn create_reference_error() -> TableError {
    TableError::corrupt("a cell or row has an invalid reference")
}
