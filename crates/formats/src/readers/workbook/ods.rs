//! OpenDocument spreadsheets.
//!
//! A few bytes of ods can repeat a cell millions of times. calamine allocates every repeat, so this reader stores the
//! runs instead. All sheets are in one XML part, which is parsed once.

use std::ops::Range;

use assurance_core::file_format::Format;
use foldhash::HashSet;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::SheetInfo;
use super::cell::{CellValue, UNCALCULATED_FORMULA};
use super::memory_sheet::MemoryWorkbook;
use crate::archive::Archive;
use crate::error::{Limit, MAX_COLUMNS, MAX_ROW_BYTES, TableError};
use crate::source::decode_text;
use crate::xml::{TRUNCATED_XML, XmlReader, append_text, get_attribute};

pub(super) const CONTENT_PATH: &str = "content.xml";

pub(super) fn read_workbook(archive: &mut Archive, file_size: u64) -> Result<MemoryWorkbook, TableError> {
    let content = archive.open_path(CONTENT_PATH)?.ok_or(TableError::NotATable)?;
    let mut xml = XmlReader::new(decode_text(content.bytes, None), content.size);
    let mut workbook = MemoryWorkbook::new(Format::Ods, file_size);
    let mut hidden_styles = HashSet::default();
    let mut style_name = String::new();
    let mut is_spreadsheet = false;
    let mut is_inside_spreadsheet = false;
    loop {
        match xml.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "style" => style_name = get_attribute(&tag, "name")?,
                "table-properties" if get_attribute(&tag, "display")? == "false" => {
                    hidden_styles.insert(std::mem::take(&mut style_name));
                }
                "spreadsheet" => (is_spreadsheet, is_inside_spreadsheet) = (true, true),
                "table" if is_inside_spreadsheet => {
                    let is_visible = !hidden_styles.contains(&get_attribute(&tag, "style-name")?);
                    let sheet = SheetInfo { name: get_attribute(&tag, "name")?, is_visible, is_worksheet: true };
                    read_sheet(&mut xml, &mut workbook)?;
                    workbook.end_sheet(sheet)?;
                }
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == "spreadsheet" => is_inside_spreadsheet = false,
            Event::Eof if is_inside_spreadsheet => return Err(TRUNCATED_XML),
            Event::Eof if is_spreadsheet => return Ok(workbook),
            Event::Eof => return Err(TableError::NotATable),
            _ => {}
        }
    }
}

/// Reads the rows of the table element that has just started.
fn read_sheet(xml: &mut XmlReader, workbook: &mut MemoryWorkbook) -> Result<(), TableError> {
    let mut rows = 0..0;
    let mut columns = 0..0;
    let mut cell = Cell::default();
    loop {
        match xml.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "table-row" => {
                    rows = get_next_range(&rows, parse_count(&get_attribute(&tag, "number-rows-repeated")?));
                    columns = 0..0;
                }
                "table-cell" | "covered-table-cell" => {
                    cell.parse_attributes(&tag)?;
                    cell.read_paragraphs(xml)?;
                    columns = get_next_range(&columns, cell.repeat_count);
                    let Some(value) = cell.get_value() else { continue };
                    if columns.end as usize > MAX_COLUMNS {
                        return Err(Limit::Columns.into());
                    }
                    if rows.end == u32::MAX {
                        return Err(Limit::Cells.into());
                    }
                    workbook.add_cells(columns.clone(), value)?;
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "table-row" => workbook.end_rows(rows.clone())?,
                "table" => return Ok(()),
                _ => {}
            },
            Event::Eof => return Err(TRUNCATED_XML),
            _ => {}
        }
    }
}

fn get_next_range(previous: &Range<u32>, length: u32) -> Range<u32> {
    previous.end..previous.end.saturating_add(length)
}

/// Parses a repeat count, which is 1 if it is absent.
fn parse_count(text: &str) -> u32 {
    text.parse::<u64>().map_or(1, |count| count.clamp(1, u32::MAX.into()) as u32)
}

/// One cell element. Its buffers are reused for the next.
#[derive(Default)]
struct Cell {
    repeat_count: u32,
    kind: ValueKind,
    /// The typed value from an attribute.
    value: String,
    /// The displayed text.
    text: String,
    has_formula: bool,
    has_paragraph: bool,
    is_error: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ValueKind {
    /// The cell has no value attribute, so its value is its displayed text.
    #[default]
    Displayed,
    Number,
    Boolean,
    /// A string, or an ISO 8601 date or duration.
    Text,
}

impl Cell {
    fn parse_attributes(&mut self, tag: &BytesStart) -> Result<(), TableError> {
        self.repeat_count = 1;
        self.kind = ValueKind::Displayed;
        (self.has_formula, self.has_paragraph, self.is_error) = (false, false, false);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(TableError::corrupt)?;
            let kind = match attribute.key.local_name().as_ref() {
                "value" => ValueKind::Number,
                "boolean-value" => ValueKind::Boolean,
                "string-value" | "date-value" | "time-value" => ValueKind::Text,
                name => {
                    self.parse_metadata(name, &attribute.value);
                    continue;
                }
            };
            self.kind = kind;
            self.value.clear();
            self.value += &attribute.normalized_value(XmlVersion::Explicit1_0).map_err(TableError::corrupt)?;
        }
        Ok(())
    }

    fn parse_metadata(&mut self, name: &str, value: &str) {
        match name {
            "number-columns-repeated" => self.repeat_count = parse_count(value),
            "formula" => self.has_formula = true,
            // LibreOffice marks a formula error in `calcext:value-type`, and may store 0 as its value.
            "value-type" => self.is_error |= value == "error",
            _ => {}
        }
    }

    /// Reads to the end of the cell element. Comments and drawings in the cell are not part of its text.
    fn read_paragraphs(&mut self, xml: &mut XmlReader) -> Result<(), TableError> {
        self.text.clear();
        let mut depth = 0usize;
        let mut is_in_paragraph = false;
        loop {
            match xml.read_event()? {
                Event::Start(tag) if depth == 0 => {
                    depth = 1;
                    is_in_paragraph = matches!(tag.local_name().as_ref(), "p" | "h");
                    if is_in_paragraph && std::mem::replace(&mut self.has_paragraph, true) {
                        self.text.push('\n');
                    }
                }
                Event::Start(tag) => {
                    depth += 1;
                    if is_in_paragraph {
                        self.append_whitespace(&tag)?;
                    }
                }
                Event::End(_) if depth == 0 => return Ok(()),
                Event::End(_) => depth -= 1,
                Event::Eof => return Err(TRUNCATED_XML),
                event if is_in_paragraph && depth > 0 => append_text(&event, &mut self.text)?,
                _ => {}
            }
            if self.text.len() > MAX_ROW_BYTES {
                return Err(Limit::RowBytes.into());
            }
        }
    }

    fn append_whitespace(&mut self, tag: &BytesStart) -> Result<(), TableError> {
        match tag.local_name().as_ref() {
            "s" => {
                let space_count = (parse_count(&get_attribute(tag, "c")?) as usize).min(MAX_ROW_BYTES + 1);
                self.text.extend(std::iter::repeat_n(' ', space_count));
            }
            "tab" => self.text.push('\t'),
            "line-break" => self.text.push('\n'),
            _ => {}
        }
        Ok(())
    }

    fn get_value(&self) -> Option<CellValue<'_>> {
        match self.kind {
            _ if self.is_error => CellValue::from_text(&self.text),
            // A calculated result has a displayed text, even if the result is an empty string or zero.
            ValueKind::Displayed if self.has_formula && !self.has_paragraph => {
                Some(CellValue::Text(UNCALCULATED_FORMULA))
            }
            ValueKind::Displayed => CellValue::from_text(&self.text),
            ValueKind::Text => CellValue::from_text(&self.value),
            ValueKind::Boolean => Some(CellValue::from_bool(self.value.eq_ignore_ascii_case("true"))),
            ValueKind::Number => match self.value.trim().parse() {
                Ok(0.0) if self.has_formula && !self.has_paragraph => Some(CellValue::Text(UNCALCULATED_FORMULA)),
                Ok(number) => Some(CellValue::Number(number)),
                Err(_) => CellValue::from_text(&self.value),
            },
        }
    }
}
