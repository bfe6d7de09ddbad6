//! The cells of a sheet, and their text.

use std::io::{self, Write};
use std::ops::ControlFlow;

use calamine::ExcelDateTime;

use crate::error::TableError;
use crate::readers::batch::TYPED_NUMBER_TERMINATOR;

/// The text of a formula cell whose stored result is missing or a placeholder. Its value is unknown, not zero.
pub const UNCALCULATED_FORMULA: &str = "=(a formula that was never calculated)";

/// Spreadsheets show this many significant digits. Further digits are rounding error of binary arithmetic.
const SIGNIFICANT_DIGITS: i32 = 15;
const MAX_FRACTION_DIGITS: i32 = 20;
/// Numbers of this magnitude keep all their digits, since rounding them could drop cents.
const MIN_UNROUNDED_MAGNITUDE: f64 = 1e12;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// A 0-based position. Positions are ordered by row, then by column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellPosition {
    pub row: u32,
    pub column: u32,
}

/// The value of a cell that is not blank.
#[derive(Clone, Copy)]
pub(super) enum CellValue<'a> {
    Text(&'a str),
    Number(f64),
    DateTime(ExcelDateTime),
}

pub(super) type CellVisitor<'a> = dyn FnMut(CellPosition, CellValue) -> Result<ControlFlow<()>, TableError> + 'a;

/// A position in the cells of one sheet.
pub(super) trait CellCursor {
    /// Visits cells until the sheet ends, which returns `Continue`, or until `visit` breaks. The next call resumes
    /// after the last visited cell.
    fn visit_cells(&mut self, visit: &mut CellVisitor) -> Result<ControlFlow<()>, TableError>;
}

impl<'a> CellValue<'a> {
    /// Returns `None` for blank text.
    pub fn from_text(text: &'a str) -> Option<Self> {
        (!text.trim_ascii().is_empty()).then_some(Self::Text(text))
    }

    pub fn from_bool(value: bool) -> Self {
        Self::Text(if value { "TRUE" } else { "FALSE" })
    }

    /// Appends the cell's text to `output`, and returns the byte that terminates it in a batch.
    pub fn format_into(self, output: &mut Vec<u8>) -> io::Result<u8> {
        match self {
            Self::Text(text) => output.extend(text.as_bytes()),
            Self::DateTime(date_time) => format_date_time(date_time, output)?,
            Self::Number(number) => {
                format_number(number, output)?;
                return Ok(TYPED_NUMBER_TERMINATOR);
            }
        }
        Ok(0)
    }
}

fn format_date_time(date_time: ExcelDateTime, output: &mut Vec<u8>) -> io::Result<()> {
    if date_time.is_duration() {
        return write!(output, "PT{:.0}S", date_time.as_f64() * SECONDS_PER_DAY);
    }
    let (year, month, day, hour, minute, second, _) = date_time.to_ymd_hms_milli();
    if date_time.as_f64() < 1.0 {
        write!(output, "{hour:02}:{minute:02}:{second:02}")
    } else if (hour, minute, second) == (0, 0, 0) {
        write!(output, "{year:04}-{month:02}-{day:02}")
    } else {
        write!(output, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
    }
}

/// Formats `number` as a spreadsheet shows it, without an exponent.
fn format_number(number: f64, output: &mut Vec<u8>) -> io::Result<()> {
    let start = output.len();
    // zmij is several times faster than `write!`, but uses an exponent for very large and very small numbers.
    match zmij::Buffer::new().format(number) {
        text if text.as_bytes().contains(&b'e') => write!(output, "{number}")?,
        text => output.extend(text.strip_suffix(".0").unwrap_or(text).as_bytes()),
    }
    let has_excess_digits = output.len() - start > SIGNIFICANT_DIGITS as usize + ".".len();
    if has_excess_digits && number.abs() < MIN_UNROUNDED_MAGNITUDE {
        output.truncate(start);
        let integer_digits = number.abs().log10().floor() as i32 + 1;
        let precision = (SIGNIFICANT_DIGITS - integer_digits).min(MAX_FRACTION_DIGITS) as usize;
        output.extend(format!("{number:.precision$}").trim_end_matches('0').trim_end_matches('.').as_bytes());
    }
    Ok(())
}
