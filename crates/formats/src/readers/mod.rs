//! One [`TableReader`] for each format, and [`open_table`], which selects it.
//!
//! To add a format, add its extensions and magic bytes to `assurance_core::file_format`, write its reader in a module
//! here, and add one arm to [`open_table`].

pub mod batch;
pub(crate) mod csv;
pub(crate) mod json;
pub(crate) mod log_lines;
pub(crate) mod parquet;
mod workbook;

use assurance_core::file_format::Format;
use assurance_core::number::DecimalSeparator;
use jiff::civil::{Date, DateTime};

pub use batch::{Batch, Row, RowSpan};
pub use workbook::UNCALCULATED_FORMULA;

use crate::content::Content;
use crate::error::TableError;
use crate::integrity::check_head;
use crate::source::{Encoding, Reader};
use crate::{Layout, normalize_name};

/// The caller's overrides for reading a table. Every default is detected from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The name of a workbook's sheet, or the path of a list of records in a JSON document.
    pub sheet: Option<&'a str>,
    /// The decimal separator of numbers in text cells. Aggregations apply it; readers pass cells on unchanged.
    pub decimal: Option<DecimalSeparator>,
    /// The encoding of text that has no byte-order mark. Without it, bytes are passed on unchanged.
    pub encoding: Option<Encoding>,
    /// The field delimiter of delimited text.
    pub delimiter: Option<u8>,
    /// The 1-based number of the header row in delimited text or a sheet, or 0 if there is no header.
    pub header_row: Option<u64>,
    /// The names of the only columns that the caller reads. Cells of other columns may be blank.
    pub columns: Option<&'a [&'a str]>,
    /// Whether a sheet with only a few lines of prose is ignored when `sheet` is not given. A reader of keys must not
    /// set this, because a short list of names looks the same.
    pub skip_cover_sheets: bool,
    /// A date near the rows. It gives the year to log timestamps that have none.
    pub reference_date: Option<Date>,
}

impl ReadOptions<'_> {
    /// Whether the projection in `columns` includes the column named `name`.
    pub(crate) fn includes_column(&self, name: &str) -> bool {
        self.columns.is_none_or(|columns| {
            let key = normalize_name(name);
            columns.iter().any(|column| normalize_name(column) == key)
        })
    }
}

/// A stream of the data rows of one table.
pub trait TableReader {
    /// Returns the columns and the position of the header. They do not change while rows are read.
    fn get_layout(&self) -> &Layout;

    /// Returns the format that was detected. All delimited text is [`Format::Delimited`].
    fn get_format(&self) -> Format;

    /// Returns the next rows under the header, or `None` at the end. A batch may have no rows.
    ///
    /// # Errors
    /// An error can follow earlier batches, and those are then not the whole table.
    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError>;

    /// Lists the other sheets or JSON lists, hidden ones included, that may hold data.
    fn list_other_sheets(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// For uncompressed delimited text with rows after the current batch, returns the file offset and the row number
    /// of the first of them, so that the caller can read the rest in parallel.
    fn get_unread_range(&self) -> Option<(u64, u64)> {
        None
    }

    /// Returns what the file's metadata records about its rows, without reading them.
    fn get_statistics(&self) -> Option<TableStatistics> {
        None
    }

    /// Sums the columns that the format stores as numbers, over the whole table and without converting them to text.
    ///
    /// The result is indexed by column. A column with no entry or with `None` must be summed from the batches.
    ///
    /// # Errors
    /// Those of [`TableReader::read_batch`].
    fn sum_typed_columns(&self) -> Result<Vec<Option<TypedSum>>, TableError> {
        Ok(Vec::new())
    }

    /// Allows later batches to leave the column at `column_index` blank.
    fn skip_column(&mut self, _column_index: usize) {}
}

/// Facts from a file's metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableStatistics {
    pub row_count: u64,
    /// The earliest and latest value of each date or timestamp column, indexed by column.
    pub date_ranges: Vec<Option<(DateTime, DateTime)>>,
}

/// The exact sum of a column: `mantissa / 10^scale`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypedSum {
    pub mantissa: i128,
    pub scale: u32,
    pub value_count: u64,
    /// Nulls and NaNs.
    pub null_count: u64,
}

/// Opens the table in a file of any supported format and compression.
///
/// The bytes decide the format. `file_name` resolves only what they leave open.
///
/// ```
/// use assurance_formats::source::Reader;
/// use assurance_core::task::TaskState;
/// use assurance_formats::{ReadOptions, open_table};
///
/// let bytes = &br#"{"data": [{"item": "ink", "price": {"net": 1.50}}]}"#[..];
/// let task = TaskState::default();
/// let mut table = open_table(Reader::new(&bytes, &task), "sales.json", &ReadOptions::default())?;
/// let column_index = table.get_layout().find_column("price.net")?;
/// let row = table.read_batch()?.and_then(|batch| batch.rows().next());
/// assert_eq!(*row.unwrap().cell(column_index), *b"1.50");
/// # Ok::<(), assurance_formats::structure::ScanError>(())
/// ```
///
/// # Errors
/// [`TableError::Empty`], [`TableError::ErrorResponse`] or [`TableError::NotATable`] if the file holds no table, and
/// any error of reading its first rows. A header with no rows under it is not an error.
pub fn open_table<'a>(
    reader: Reader<'a>,
    file_name: &str,
    options: &ReadOptions,
) -> Result<Box<dyn TableReader + 'a>, TableError> {
    let mut content = Content::open(reader, file_name, options.encoding)?;
    check_head(&mut content)?;
    let format = match content.format {
        Format::Log | Format::Markup | Format::SourceText if options.delimiter.is_some() => Format::Delimited,
        format => format,
    };
    match format {
        Format::Xlsx | Format::Xls | Format::Ods => workbook::open(content.open_seekable()?, content.format, options),
        Format::Json => json::open(content, options),
        Format::Delimited | Format::Text | Format::JsonLines | Format::Parquet | Format::Log
            if options.sheet.is_some() =>
        {
            Err(TableError::NoSuchSheet(Vec::new()))
        }
        Format::Delimited | Format::Text => csv::open(content.open_text()?, options),
        Format::JsonLines => json::open(content, options),
        Format::Parquet => parquet::open(content.open_seekable()?, options),
        Format::Log => log_lines::open(content.open_text()?, options),
        _ => Err(TableError::NotATable),
    }
}
